//! Packages that are broken, or reach too far.

use super::{Project, calc};

#[test]
fn a_bad_module_is_named_and_the_outputs_stay() {
    let project = Project::calc("");
    let before = project.make();
    let shared = wat::parse_str("(module (memory 1 1 shared))").unwrap();
    let mistyped = wat::parse_str("(module (func (result i32) (f32.const 0)))").unwrap();
    let component = wat::parse_str("(component)").unwrap();
    let object = wat::parse_str(r#"(module (@custom "linking" "\02"))"#).unwrap();
    for (bytes, cause) in [
        (&calc(1)[..60], "truncated"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"),
        (b"\x1f\x8b\x08\0\0\0\0\0", "gzip"),
        (&component, "component"),
        (&object, "object file"),
        (b"<!DOCTYPE html><title>404</title>", "HTML"),
        (&shared, "threads"),
        (&mistyped, "function 0"),
    ] {
        project.write("calc.wasm", bytes);
        project.reach("make").exits(2).says("--> calc.wasm").says(cause).says("help:");
        assert_eq!(project.dist(), before);
    }
}

fn importing(specifier: &str) -> Project {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    let import = format!("import {{ word }} from '{specifier}';\nexport function say() {{ return word; }}\n");
    project.write("pkg/blake3_js.js", import + &project.read("pkg/blake3_js.js"));
    project.write("outside.js", "export const word = 'outside';");
    project
}

#[test]
fn an_import_cannot_leave_the_package() {
    let project = importing("../outside.js");
    project.write("package.json", "{}");
    project.reach("make").exits(2).says("../outside.js");
    project.append("root = '.'\n");
    assert!(project.make().contains_key("shipped/pkg/blake3_js.js"));
    assert_eq!(project.evaluate("24.16.0", "{}", "api.say()"), "shipped outside");
}

#[test]
#[cfg(unix)]
fn a_link_cannot_lead_an_import_out_of_the_package() {
    let project = importing("./link.js");
    std::os::unix::fs::symlink("../outside.js", project.path("pkg/link.js")).unwrap();
    project.reach("make").exits(2).says("link.js");
    assert!(!project.path("dist").exists());
}

#[test]
fn glue_errors_name_the_file_from_the_working_directory() {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.edit("pkg/blake3_js.js", "export function hash(", "export function hash((");
    project.reach("make").exits(2).says("--> pkg/blake3_js.js:");
}
