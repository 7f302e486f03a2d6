//! JavaScript programs compiled by Porffor, which leans on SIMD, exceptions and multi-value.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::derived::{CURRENT, Rung, drive};
use crate::support::{current_node, npm_package, repo, run};

const PORFFOR: &str = "8351061268da83197d1ad7493d8135c69bce63cb80715f2801bfdd0991f85349";
const ACORN: &str = "e46eae89bd9761f16d1d25563b837b55b4b78f3ece06ee0b9789cb2644f523b3";

fn compile(program: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut node = Command::new(current_node());
    node.arg(repo("tests/fixtures/porffor/compile.js"));
    node.arg(npm_package("porffor@0.61.13", PORFFOR, "runtime/index.js"));
    node.arg(npm_package("acorn@8.15.0", ACORN, "dist/acorn.mjs"));
    run(node.arg(folder.path()).arg(repo("tests/fixtures/porffor/programs").join(program))).exits(0);
    fs::read(folder.path().join("out.wasm")).unwrap()
}

#[test]
#[ignore = "fetches a compiler"]
fn programs_print_the_same_on_every_engine() {
    let modules = ["errors.js", "values.js"].map(compile);
    let job = |rung: Rung| modules.iter().map(|wasm| rung.derive(wasm)).collect::<Value>();
    let print = |engine, job: &Value| drive(engine, "porffor/driver.js", "porffor", job).unwrap();
    let expected = print(CURRENT, &job(Rung::Original));
    for part in ["bad 9", "outer", "uncaught exception", "POINT!!!"] {
        assert!(expected.to_string().contains(part), "{expected}");
    }
    let engines = [
        (Rung::L1, [CURRENT, "14.20.1", "12.22.6"]),
        (Rung::L2, [CURRENT, "10.22.0", "8.10.0"]),
        (Rung::J, [CURRENT, "8.0.0", "0.12.18"]),
    ];
    for (rung, engines) in engines {
        let job = job(rung);
        for engine in engines {
            assert_eq!(print(engine, &job), expected, "{rung:?} on {engine}");
        }
    }
}
