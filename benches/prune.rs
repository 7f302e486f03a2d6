//! The size of a profile's L2 module against what `wasm-metadce` leaves for the same exports.
//! `docs/performance.md` has the figures.
//!
//! `cargo bench --bench prune`

mod baseline;
#[path = "../tests/it/support.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use support::{corpus_entry, package, package_table, reach, run};

fn main() {
    let profiles: BTreeMap<String, Value> =
        serde_json::from_str(include_str!("../tests/corpus/profiles.json")).unwrap();
    println!(
        "| Package | Exports | Whole L2 | Profile's L2 | metadce on whole L2 | Ratio | metadce on the original | Ratio |"
    );
    println!("{}|", "|---".repeat(8));
    for (id, exports) in profiles {
        let folder = tempfile::tempdir().unwrap();
        let manifest = format!("{}[profile.part]\nexports = {exports}\n", package_table(&id));
        fs::write(folder.path().join("reach.toml"), manifest).unwrap();
        run(reach(folder.path()).args(["make", "--no-cache", "L2"])).exits(0);

        let [whole, part] =
            ["full", "part"].map(|name| folder.path().join(format!("dist/{id}_bg.l2.{name}.wasm")));
        let ours = size(&part);
        print!("| {id} | `{exports}` | {} | {ours} |", size(&whole));
        for module in [whole, package(&id).join(&corpus_entry(&id).wasm)] {
            let theirs = metadce(&module, &export_names(&part), folder.path());
            print!(" {theirs} | {:.3} |", ours as f64 / theirs as f64);
        }
        println!();
    }
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).unwrap().len()
}

fn export_names(module: &Path) -> Vec<String> {
    let bytes = fs::read(module).unwrap();
    reach::wasm::Module::parse(&bytes).unwrap().exports.iter().map(|export| export.name.to_owned()).collect()
}

/// The size of what is left of `module` when those of `exports` that it has are the roots.
fn metadce(module: &Path, exports: &[String], scratch: &Path) -> u64 {
    let roots = export_names(module).into_iter().filter(|name| exports.contains(name));
    let graph: Value =
        roots.map(|name| json!({ "name": format!("root {name}"), "export": name, "root": true })).collect();
    fs::write(scratch.join("graph.json"), graph.to_string()).unwrap();
    let mut command = baseline::program("wasm-metadce");
    command.arg(module).args(["--all-features", "--graph-file", "graph.json", "--output", "left.wasm"]);
    run(command.current_dir(scratch)).exits(0);
    size(&scratch.join("left.wasm"))
}
