//! The runtime and the compiled syntax against a current engine's own, on seeded inputs.

use std::fs;

use super::fixture;
use crate::support::{reach, run, toml_path};

#[test]
fn equals_the_original_on_every_node_and_one_stripped_to_es5() {
    let folder = tempfile::tempdir().unwrap();
    let [glue, workloads] = ["runtime/glue.js", "workloads/runtime.js"].map(|path| toml_path(&fixture(path)));
    let manifest = format!(
        "[package]\nname = \"demo\"\nglue = {glue}\nwasm = \"empty.wasm\"\n[test]\nworkloads = [{workloads}]\n"
    );
    fs::write(folder.path().join("reach.toml"), manifest).unwrap();
    fs::write(folder.path().join("empty.wasm"), wat::parse_str("(module)").unwrap()).unwrap();
    run(reach(folder.path()).args(["test", "--no-cache"])).exits(0);
}
