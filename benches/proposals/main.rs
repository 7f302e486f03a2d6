//! What lowering each proposal costs: in a loop that does nothing else, then in the corpus's sizes.
//! `docs/rungs.md` has the figures.
//!
//! `cargo bench --bench proposals`

#[path = "../../tests/it/support.rs"]
mod support;

use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use reach::js;
use reach::lower::{self, Options, Target};
use reach::wasm::Feature::{BulkMemory, MutableGlobals, NontrappingFptoint, SignExt};
use reach::wasm::{Features, Module, Scan};
use serde_json::{Value, json};
use support::{CORPUS, current_node, package, repo, run};

const L1: Target = Target {
    features: Features::of(&[MutableGlobals, SignExt, NontrappingFptoint, BulkMemory]),
    javascript: false,
};
const L2: Target = Target { features: Features::MVP, javascript: false };
const J: Target = Target { features: js::FEATURES, javascript: true };

fn main() {
    println!(
        "| Loop | Original (ns) | L1 | L2 | J | L2 bytes added | L2 adapter bytes |\n{}|",
        "|---".repeat(7)
    );
    let mut paths: Vec<_> =
        fs::read_dir(repo("benches/proposals")).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "wat")) {
        let wasm = wat::parse_file(path).unwrap();
        let [original, l1, l2, j] = time(&wasm);
        let (lowered, adapter) = derive(&wasm, &L2);
        let (name, added) = (path.file_stem().unwrap().display(), code_size(&lowered) - code_size(&wasm));
        let [l1, l2, j] = [l1, l2, j].map(|time| time / original);
        println!("| {name} | {original:.1} | {l1:.2} | {l2:.2} | {j:.2} | {added} | {} |", adapter.len());
    }
    println!("\n| Package | Bytes | L1 | L2 | L2 adapter bytes |\n{}|", "|---".repeat(5));
    for entry in CORPUS.iter() {
        let wasm = fs::read(package(&entry.id).join(&entry.wasm)).unwrap();
        let [(l1, _), (l2, adapter)] = [L1, L2].map(|target| derive(&wasm, &target));
        let [l1, l2] = [l1, l2].map(|lowered| lowered.len() as f64 / wasm.len() as f64);
        println!("| {} | {} | {l1:.2} | {l2:.2} | {} |", entry.id, wasm.len(), adapter.len());
    }
}

/// Without the names, which lowering trims.
fn code_size(wasm: &[u8]) -> i64 {
    let module = Module::parse(wasm).unwrap();
    module.custom("name").map_or(wasm.len() as i64, |names| names.range().start as i64)
}

fn derive(wasm: &[u8], target: &Target) -> (Vec<u8>, String) {
    let module = Module::parse(wasm).unwrap();
    let scan = Scan::of(&module).unwrap();
    let lowered = lower::lower(&module, &scan, target, &Options::default()).unwrap();
    (lowered.wasm, lower::adapter(&module, &scan, target).unwrap())
}

/// Nanoseconds an iteration: the original, L1, L2 and J.
fn time(wasm: &[u8]) -> [f64; 4] {
    let build = |target: &Target| match (derive(wasm, target), target.javascript) {
        ((wasm, adapter), false) => json!({ "wasm": BASE64_STANDARD.encode(wasm), "adapter": adapter }),
        ((wasm, adapter), true) => {
            json!({ "engine": js::compile(&wasm, &js::Options::default()).unwrap().script, "adapter": adapter })
        }
    };
    let original = json!({ "wasm": BASE64_STANDARD.encode(wasm) });
    let builds: Value = [original].into_iter().chain([L1, L2, J].iter().map(build)).collect();
    let job = tempfile::NamedTempFile::new().unwrap();
    fs::write(&job, builds.to_string()).unwrap();
    let mut node = Command::new(current_node());
    node.arg("--no-liftoff").arg(repo("benches/proposals/driver.js")).arg(job.path());
    serde_json::from_str(&run(&mut node).exits(0).stdout).unwrap()
}
