//! More published packages, of other ages and targets than the corpus has, against their originals.

use std::fs;

use serde_json::Value;

use super::{fixture, read};
use crate::support::{CorpusEntry, npm_package, reach, run, toml_path};

#[test]
#[ignore = "fetches and builds 21 packages"]
fn each_gives_the_originals_results_on_old_nodes() {
    let packages: Vec<CorpusEntry> =
        serde_json::from_str(&read(&fixture("published/packages.json"))).unwrap();
    let expected: Value = serde_json::from_str(&read(&fixture("published/expected.json"))).unwrap();
    for CorpusEntry { id, npm, sha256, glue, wasm, .. } in packages {
        let package = npm_package(&npm, &sha256, &wasm);
        let workloads = fixture(&format!("published/workloads/{id}.js"));
        let [glue, wasm, workloads] =
            [package.join(glue), package.join(wasm), workloads].map(|path| toml_path(&path));
        let folder = tempfile::tempdir().unwrap();
        let manifest = format!(
            "[package]\nname = \"{id}\"\nglue = {glue}\nwasm = {wasm}\n[test]\nworkloads = [{workloads}]\n"
        );
        fs::write(folder.path().join("reach.toml"), manifest).unwrap();

        let args = ["test", "--no-cache", "--json", "--engine", "node-0.12", "--engine", "node-10"];
        let report: Value =
            serde_json::from_str(&run(reach(folder.path()).args(args)).exits(0).stdout).unwrap();
        let runs = report["runs"].as_array().unwrap();
        assert!(runs.len() >= 2, "{id}");
        for run in runs {
            let cases = &run["cases"].as_array().unwrap()[1..];
            let hashes: Value =
                cases.iter().map(|case| (case["name"].as_str().unwrap(), case["sha256"].clone())).collect();
            assert_eq!(hashes, expected[&id], "{id} on {}", run["engine"]);
        }
    }
}
