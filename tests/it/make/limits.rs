//! Input past each stated limit is refused, and input at one is built, under a cap on memory and time.

use std::fs::File;
use std::process::Command;

use wasm_encoder::{Encode, Module, RawSection, SectionId};

use super::Project;
use crate::support::{self, Ran};

/// The kernel ends the run past 512 MB of data or `seconds` of processor time, however busy the machine is.
fn make_within(project: &Project, seconds: u32) -> Ran {
    let script = format!("ulimit -d 524288; ulimit -t {seconds}; exec \"$0\" make --no-cache -j 2");
    let mut shell = Command::new("sh");
    support::run(shell.args(["-c", &script, env!("CARGO_BIN_EXE_reach")]).current_dir(project.path("")))
}

#[track_caller]
fn assert_refused(project: &Project, file: &str, cause: &str) {
    make_within(project, 10).exits(2).says(file).says(cause).says("help:");
}

/// Each section has `count` times one item.
fn module(sections: &[(SectionId, usize, &[u8])]) -> Vec<u8> {
    let mut module = Module::new();
    for &(id, count, item) in sections {
        let mut data = Vec::new();
        count.encode(&mut data);
        data.extend(item.repeat(count));
        module.section(&RawSection { id: id as u8, data: &data });
    }
    module.finish()
}

const NO_VALUES: (SectionId, usize, &[u8]) = (SectionId::Type, 1, b"\x60\0\0");

fn with_body(body: &[u8]) -> Vec<u8> {
    let mut code = Vec::new();
    body.encode(&mut code);
    let export = (SectionId::Export, 1, &b"\x01f\0\0"[..]);
    module(&[NO_VALUES, (SectionId::Function, 1, b"\0"), export, (SectionId::Code, 1, &code)])
}

#[test]
fn a_module_past_a_limit() {
    use SectionId::*;
    let project = Project::calc("");
    for wasm in [
        module(&[(Type, 1_000_001, b"\x60\0\0")]),
        module(&[NO_VALUES, (Import, 1_000_001, b"\0\0\0\0")]),
        module(&[NO_VALUES, (Function, 1_000_001, b"\0"), (Code, 1_000_001, b"\x02\0\x0b")]),
        module(&[(Global, 1_000_001, b"\x7f\0\x41\0\x0b")]),
        module(&[NO_VALUES, (Tag, 1_000_001, b"\0\0")]),
        module(&[(Memory, 101, b"\0\0")]),
        module(&[(Element, 100_001, b"\x01\0\0")]),
        module(&[(Data, 100_001, b"\x01\0")]),
        with_body(b"\x01\xff\xff\xff\xff\x07\x7f\x0b"),
        with_body(&[&[0][..], &vec![1; 7_654_320], &[0x0b]].concat()),
    ] {
        project.write("calc.wasm", wasm);
        assert_refused(&project, "calc.wasm", "past a limit");
    }
    File::create(project.path("calc.wasm")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_refused(&project, "calc.wasm", "larger than the limit");
}

#[test]
fn a_count_that_the_file_cannot_hold() {
    let project = Project::calc("");
    for id in [1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 13] {
        project.write("calc.wasm", [&b"\0asm\x01\0\0\0"[..], &[id], b"\x05\xff\xff\xff\xff\x0f"].concat());
        make_within(&project, 10).exits(2).says("calc.wasm").says("help:");
    }
}

#[test]
fn a_manifest_past_a_limit() {
    let profile = |name: &str| format!("[profile.{name}]\nexports = ['add']\n");
    let many: String = (0..257).map(|at| profile(&format!("p{at}"))).collect();
    for (tables, cause) in
        [(many, "256"), (profile(&"p".repeat(101)), "100"), ("#".repeat(1_000_001), "limit")]
    {
        assert_refused(&Project::calc(&tables), "reach.toml", cause);
    }
}

#[test]
fn glue_past_a_limit() {
    let project = Project::calc("glue = 'glue.js'\n");
    for (glue, cause) in [
        ("[".repeat(2001), "nests too deeply"),
        (format!("a{};", "+a".repeat(20_001)), "nests too deeply"),
        ("import './0.js';".to_owned(), "1000 files"),
    ] {
        if cause.ends_with("files") {
            (0..1000).for_each(|at| project.write(&format!("{at}.js"), format!("import './{}.js';", at + 1)));
        }
        project.write("glue.js", glue);
        assert_refused(&project, ".js", cause);
    }
    File::create(project.path("glue.js")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_refused(&project, "glue.js", "limit");
}

#[test]
fn glue_at_its_limits() {
    let project = Project::empty();
    project.write("empty.wasm", module(&[]));
    project.write("reach.toml", "[package]\nname = 'deep'\nglue = 'glue.js'\nwasm = 'empty.wasm'");
    let init = "export default async function init(bytes) { await WebAssembly.instantiate(bytes, {}); }";
    for value in [format!("a{}", "+a".repeat(19_900)), format!("{}a{}", "[".repeat(1990), "]".repeat(1990))] {
        project.write("glue.js", format!("{init}\nconst a = 1n;\nexport const deep = () => {value};"));
        make_within(&project, 30).exits(0);
    }
}

/// Anything quadratic in the depth would pass the cap.
#[test]
fn nesting_is_limited_only_by_the_size_of_a_body() {
    let (project, depth) = (Project::calc(""), 100_000);
    let blocks = b"\x02\x40\x20\0\x0d\0".repeat(depth);
    project.write("calc.wasm", with_body(&[&b"\x01\x01\x7f"[..], &blocks, &vec![0x0b; depth + 1]].concat()));
    make_within(&project, 30).exits(0);
}
