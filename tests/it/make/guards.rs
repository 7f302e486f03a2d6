//! J's ledger, and its unguarded functions.

use serde_json::{Value, json};

use super::Project;
use crate::support::{current_node, run};

const MODULE: &str = r#"(module (memory 1) (data (i32.const 0) "\01\02\03\04\05")
  (func (export "kept") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "loose") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "rules") (param $p i32) (param $q i32)
    (i32.store offset=4 (local.get $p) (i32.load (i32.const 0)))
    (i32.store (local.get $p) (i32.load8_u (local.get $p)))
    (loop (br_if 0 (i32.load (local.get $q))))))"#;

fn project(settings: &str) -> Project {
    let project = Project::calc(&format!("[rung.J]\nledger = true\n{settings}"));
    project.write("calc.wasm", wat::parse_str(MODULE).unwrap());
    project.make();
    project
}

fn entry(project: &Project, name: &str) -> Value {
    let ledger: Value = serde_json::from_str(&project.read("dist/calc.j.full.ledger.json")).unwrap();
    ledger["functions"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap().clone()
}

#[test]
fn the_ledger_names_the_rule_behind_each_access() {
    let rules = entry(&project(""), "rules");
    assert_eq!((&rules["guarded"], &rules["unguarded"]), (&json!(1), &json!(0)));
    assert_eq!(rules["proven"], json!({ "in-range": 1, "dominated": 1, "merged": 1, "hoisted": 1 }));
}

#[test]
fn only_the_named_function_loses_its_guards() {
    let project = project("unguarded = ['loose']");
    assert_eq!(
        [entry(&project, "kept"), entry(&project, "loose")].map(|entry| entry["unguarded"].clone()),
        [0, 1]
    );
    let script = "var api = require('./dist/calc.j.full.js')({}), outcome = [api.kept(1), api.loose(0)];
        api.loose(65536);
        try { api.kept(65533); } catch (error) { outcome.push(error.name); }
        console.log(outcome.join());";
    let ran =
        run(std::process::Command::new(current_node()).current_dir(project.path("")).args(["-e", script]));
    ran.exits(0).says(&format!("{},{},RuntimeError", 0x0504_0302, 0x0403_0201));
}
