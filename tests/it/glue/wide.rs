//! Without BigInt, JavaScript that a 64-bit value reaches gives the original's result or throws.

use std::collections::BTreeMap;
use std::process::Command;

use super::{Package, fixture, read};
use crate::support::{current_node, node, run};

#[test]
fn hand_written_code_never_rounds() {
    let package = Package(tempfile::tempdir().unwrap());
    for section in read(&fixture("wide.txt")).split("//// ").skip(1) {
        let (path, text) = section.split_once('\n').unwrap();
        package.write(path, text);
    }
    package.write("module.wasm", wat::parse_file(package.path("module.wat")).unwrap());
    package.write("reach.toml", "[package]\nname = \"demo\"\nglue = \"glue.js\"\nwasm = \"module.wasm\"\n");
    package.make().exits(0);
    let results = |engine, rung| -> BTreeMap<String, Vec<String>> {
        let mut command = Command::new(engine);
        serde_json::from_str(
            &run(command.args(["main.js", rung]).current_dir(package.path(""))).exits(0).stdout,
        )
        .unwrap()
    };

    let mut expected = results(current_node(), "shipped");
    for (name, results) in &expected {
        assert!(results.iter().all(|result| result.ends_with("Error") == (name == "byZero")), "{expected:?}");
    }
    assert_eq!(results(current_node(), "J"), expected);
    for name in ["largeSums", "longTexts", "largeOthers"] {
        expected.get_mut(name).unwrap().fill("RangeError".into());
    }
    assert_eq!(results(node("0.12.18"), "J"), expected);
    assert_eq!(results(node("8.10.0"), "L2"), expected);
}
