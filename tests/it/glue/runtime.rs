//! The runtime and the compiled syntax against a current engine's own, on seeded inputs.

use std::fs;

use super::fixture;
use crate::support::{reach, run, toml_path};

#[test]
fn equals_the_original_on_old_nodes_and_one_stripped_to_es5() {
    let folder = tempfile::tempdir().unwrap();
    let [glue, workloads] = ["runtime/glue.js", "workloads/runtime.js"].map(|path| toml_path(&fixture(path)));
    let manifest = format!(
        "[package]\nname = \"demo\"\nglue = {glue}\nwasm = \"empty.wasm\"\n[test]\nworkloads = [{workloads}]\n"
    );
    fs::write(folder.path().join("reach.toml"), manifest).unwrap();
    fs::write(folder.path().join("empty.wasm"), wat::parse_str("(module)").unwrap()).unwrap();
    // Node 12 and 14 have nearly all of it themselves, with faults of their own.
    let engines =
        ["node-0.12", "node-8.0", "node-10", "node-24"].into_iter().flat_map(|name| ["--engine", name]);
    run(reach(folder.path()).args(["test", "--no-cache"]).args(engines)).exits(0);
}
