//! `init`, `inspect`, `graph`, completions, and what goes to which stream.

use serde_json::{Value, json};

use super::{PACKAGE, Project, calc};
use crate::support;

#[test]
fn init_finds_the_one_module_and_never_overwrites() {
    let project = Project::empty();
    project.reach("init .").exits(2).says("no .wasm file");
    project.write("calc.wasm", calc(1000));
    project.write("calc.js", "console.log('not glue');");
    project.write("node_modules/other/other.wasm", calc(1));
    project.reach("init .").exits(0).says("a bare module");
    assert_eq!(project.read("reach.toml"), PACKAGE);
    project.make();
    project.reach("init .").exits(2).says("never overwrites");
    project.reach("init . --manifest-path again.toml").exits(0);
    assert_eq!(project.read("again.toml"), PACKAGE);
}

#[test]
fn init_lists_several_modules_and_takes_a_choice() {
    let (project, package) = (Project::empty(), support::package("blake3"));
    let ran = support::run(project.command("init").arg(&package)).exits(2).says("several modules");
    let first = ran.stderr.lines().find_map(|line| line.split_once("1. ")).unwrap().1;
    assert!(first.ends_with("web/blake3_js_bg.wasm") && !project.path("reach.toml").exists());
    support::run(project.command("init").arg(first)).exits(0);
    assert!(project.read("reach.toml").contains("web/blake3_js.js\""));
}

#[test]
fn init_finds_glue_by_its_contents_and_names_the_package_after_npm() {
    let project = Project::with_blake3();
    std::fs::rename(project.path("pkg/blake3_js_bg.wasm"), project.path("pkg/index_bg.wasm")).unwrap();
    project.write("pkg/package.json", "{ \"name\": \"@scope/quick.hash\" }");
    project.write("pkg/index.js", "export * from './elsewhere.js';");
    project.reach("init pkg").exits(0);
    let expected =
        "[package]\nname = \"quick-hash\"\nglue = \"pkg/blake3_js.js\"\nwasm = \"pkg/index_bg.wasm\"\n";
    assert_eq!(project.read("reach.toml"), expected);
}

#[test]
fn inspect_gives_features_engines_and_model_years() {
    let project = Project::calc("");
    project.reach("inspect calc.wasm").exits(0).says("sign-ext").says("`sign_byte`").says("2015-2019");
    let report: Value =
        serde_json::from_str(&project.reach("inspect calc.wasm --json").exits(0).stdout).unwrap();
    assert_eq!(
        report["features"][0],
        json!({ "name": "sign-ext", "count": 2, "example": "function 4 (`sign_byte`)" })
    );
    assert_eq!(
        report["rungs"][0]["oldest"],
        json!({ "Chrome": "86", "Firefox": "78", "Node": "15", "Safari": "14.1" })
    );
    let years: Vec<&Value> = (0..4).map(|rung| &report["rungs"][rung]["adds"]["Samsung Tizen"]).collect();
    assert_eq!(
        json!(years),
        json!([[2023, 2024, 2025, 2026], [2021, 2022], [2020], [2015, 2016, 2017, 2018, 2019]])
    );

    project.make();
    project.reach("inspect dist").exits(0).says("calc.j.full.js").says("Host services");
    project.reach("inspect reach.toml").exits(2).says("reach.toml");
}

#[test]
fn graph_prints_nodes_and_edges_and_builds_nothing() {
    let project = Project::calc("");
    let text = project.reach("graph").exits(0).stdout;
    let row: Vec<&str> =
        text.lines().find(|line| line.starts_with("  J.full ")).unwrap().split_whitespace().collect();
    assert_eq!(row, ["J.full", "calc.j.full.js", "J.full.wasm,", "J.adapter"]);
    assert!(project.reach("graph --dot").exits(0).stdout.contains("  \"scan\" -> \"L1\";\n"));
    assert_eq!(super::tree(&project.path("")).len(), 2);
}

#[test]
fn messages_go_to_standard_error_and_can_be_silenced_or_coloured() {
    let project = Project::calc("");
    let ran = project.reach("make").exits(0).says("building L1").says("Finished");
    assert!(ran.stdout.is_empty() && !ran.stderr.contains('\x1b'));
    assert_eq!(project.reach("make --quiet --no-cache").exits(0).stderr, "");
    project.reach("make --quiet absent").exits(2).says("error");
    let coloured = || {
        let mut command = project.command("make");
        command.env("CLICOLOR_FORCE", "1");
        command
    };
    assert!(!support::run(&mut coloured()).stderr.contains('\x1b'));
    assert!(support::run(coloured().env_remove("NO_COLOR")).stderr.contains('\x1b'));
}

#[test]
fn completions_and_usage_errors() {
    let project = Project::empty();
    project.reach("completions bash").exits(0).says("--manifest-path");
    project.reach("make -j 0").exits(2);
    project.reach("").exits(2).says("Usage");
}
