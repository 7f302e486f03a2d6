//! A profile keeps the glue, exports and imports behind its names, and no more.

use std::process::Command;

use super::{Package, read};
use crate::support::{current_node, run};

/// Which of `marks` the profile's J script still has.
fn kept<const N: usize>(package: Package, exports: &str, marks: [&str; N]) -> [bool; N] {
    let package = package.append("reach.toml", &format!("[profile.part]\nexports = [{exports}]\n"));
    package.make().exits(0);
    let script = read(&package.path("dist/demo.j.part.js"));
    marks.map(|mark| script.contains(mark))
}

#[test]
fn every_shape_is_pruned_to_a_fixed_point() {
    // The decoder is reached only through an import, which only an export reaches.
    let marks =
        ["not valid for encoding", "__wbindgen_throw", "__wbg_heard", "__wbindgen_malloc", "counter_new"];
    for shape in [
        "web",
        "no_modules_on_self",
        "umd_with_a_guarding_wrapper",
        "bundler_in_one_file",
        "nodejs_in_two_files",
        "deno",
    ] {
        assert_eq!(kept(Package::of_shape(shape), "'starts'", marks), [false; 5], "{shape}");
        assert_eq!(
            kept(Package::of_shape(shape), "'Counter'", marks),
            [true, true, false, false, true],
            "{shape}"
        );
    }
}

#[test]
fn glue_that_hands_out_the_exports_keeps_them_all() {
    for body in [
        "return wasm;",
        "return wasm[name]();",
        "const alias = wasm; console.log(alias);",
        "return { wasm };",
        "const pick = ({ starts }) => starts; return pick(wasm);",
    ] {
        let package =
            Package::of_shape("web").append("glue.js", &format!("export function raw(name) {{ {body} }}"));
        assert_eq!(kept(package, "'raw'", ["counter_new"]), [true], "{body}");
    }
}

#[test]
fn the_members_of_a_name_outside_the_profile_throw() {
    let package = Package::of_shape("web")
        .append("glue.js", "export const Mode = Object.freeze({ Fast: 0, '0': 'Fast' });")
        .append("reach.toml", "[profile.part]\nexports = ['echo']\n");
    package.make().exits(0);
    for (member, rung) in [("Mode.Fast", "J"), ("Counter.check", "L2")] {
        let script = format!(
            "require('./dist/demo-load.js').load({{ profile: 'part', force: '{rung}' }}, (e, r) => r.api.{member})"
        );
        let mut node = Command::new(current_node());
        run(node.args(["-e", &script]).current_dir(package.path(""))).exits(1).says("TypeError").says(member);
    }
}

#[test]
fn why_follows_the_glue_to_an_export() {
    let package = Package::of_shape("web").append("reach.toml", "[profile.part]\nexports = ['echo']\n");
    package.reach(&["why", "part", "__wbindgen_malloc"]).exits(0).says("echo").says("__wbindgen_malloc");
    package.reach(&["why", "part", "getString"]).exits(0).says("__wbg_heard_0123456789abcdef");
}
