//! Published packages, built from nothing but `[package]`, give `expected.json` on every engine and rung.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{CORPUS, NODES, corpus_entry, package_table, reach, repo, run, toml_path};

/// `.ci/run` takes the packages below this size.
const GATE_BYTES: u64 = 4_000_000;

fn read_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repo("tests/corpus").join(name)).unwrap()).unwrap()
}

/// The runs of a `reach test` that passed. Each equals the reference, so that is what `expected.json` checks.
fn test_package(id: &str, tables: &str, args: &[&str]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let workloads = toml_path(&repo(&format!("tests/corpus/workloads/{id}.js")));
    let manifest =
        format!("{}{tables}[test]\nworkloads = [{workloads}]\ntimeout = 3000\n", package_table(id));
    fs::write(folder.path().join("reach.toml"), manifest).unwrap();
    let ran =
        run(reach(folder.path()).args(["test", "--no-cache", "--deny-newer", "--json"]).args(args)).exits(0);
    let runs = serde_json::from_str::<Value>(&ran.stdout).unwrap()["runs"].as_array().unwrap().clone();
    for run in runs.iter().filter(|run| run["profile"] == "full") {
        let cases = &run["cases"].as_array().unwrap()[1..];
        let hashes: Value =
            cases.iter().map(|case| (case["name"].as_str().unwrap(), case["sha256"].clone())).collect();
        assert_eq!(hashes, read_json("expected.json")[id], "{id} on {}, {}", run["engine"], run["rung"]);
    }
    runs
}

fn rungs<'a>(runs: &'a [Value], mode: &str) -> Vec<(&'a str, &'a str)> {
    let runs = runs.iter().filter(|run| run["mode"] == mode);
    runs.map(|run| (run["engine"].as_str().unwrap(), run["rung"].as_str().unwrap())).collect()
}

fn passes_on_every_node(id: &str) {
    let runs = test_package(id, "", &[]);
    if corpus_entry(id).target == "bundler" {
        assert_eq!(runs[0]["reason"], "the original package");
    }
    let chosen = BTreeMap::from_iter(rungs(&runs, "chosen"));
    assert!(NODES.iter().all(|(_, name)| chosen.contains_key(name)), "{chosen:?}");
    assert_eq!([chosen["node-0.12"], chosen["node-8.0"], chosen["node-24"]], ["J", "J", "shipped"]);
    assert_eq!(rungs(&runs, "forced"), [("node-24", "L1"), ("node-24", "L2"), ("node-24", "J")]);
    assert_eq!(rungs(&runs, "stripped"), [("node-24", "J")]);
}

fn passes_in_its_profile(id: &str) {
    let tables = format!("[profile.part]\nexports = {}\n", read_json("profiles.json")[id]);
    let runs =
        test_package(id, &tables, &["--profile", "part", "--engine", "node-0.12", "--engine", "node-8.10"]);
    let reduced: Vec<_> = runs.into_iter().filter(|run| run["profile"] == "part").collect();
    assert!(reduced.iter().all(|run| run["cases"].as_array().unwrap().len() > 1), "a run had no workload");
    assert_eq!(rungs(&reduced, "chosen").len(), 2);
    // A package that needs nothing beyond the MVP ships whole there, so L2 is also forced.
    let runs = test_package(id, &tables, &["--profile", "part", "--engine", "node-24", "--rung", "L2"]);
    assert_eq!(rungs(&runs, "forced"), [("node-24", "L2")]);
}

fn passes_on_duktape(id: &str) {
    assert_eq!(rungs(&test_package(id, "", &["--engine", "duktape"]), "chosen"), [("duktape", "J")]);
}

fn passes_on_other_families(id: &str) {
    let runs = test_package(id, "", &["--engine", "js78", "--engine", "jsc"]);
    assert_eq!(rungs(&runs, "forced"), [("js78", "J"), ("jsc", "J")]);
}

/// A module with one ignored test for each package, and the list of their `IDS`.
macro_rules! each_package {
    ($module:ident, $check:ident: $($name:ident)*) => {
        mod $module {
            #[allow(dead_code)]
            pub const IDS: &[&str] = &[$(stringify!($name)),*];
            $(
                #[test]
                #[ignore = "builds a published package and runs it on real engines"]
                fn $name() {
                    super::$check(&stringify!($name).replace('_', "-"));
                }
            )*
        }
    };
}

each_package!(gate_nodes, passes_on_every_node: brotli farmhash png loro rapier_simd rregex css_inline automerge);
each_package!(full_nodes, passes_on_every_node: cedar ruff parquet);
each_package!(gate_profiles, passes_in_its_profile: brotli png farmhash css_inline);
each_package!(full_profiles, passes_in_its_profile: cedar);
each_package!(full_duktape, passes_on_duktape: blake3 brotli farmhash png loro cedar css_inline);
each_package!(full_families, passes_on_other_families:
    blake3 brotli farmhash png loro rapier_simd rregex cedar ruff css_inline automerge parquet);

#[test]
fn blake3() {
    passes_on_every_node("blake3");
}

#[test]
fn every_package_has_a_test_and_the_small_ones_gate() {
    let size = |name: &&str| corpus_entry(&name.replace('_', "-")).wasm_bytes;
    assert!(full_nodes::IDS.iter().all(|name| size(name) >= GATE_BYTES));
    assert_eq!(1 + gate_nodes::IDS.len() + full_nodes::IDS.len(), CORPUS.len());
}
