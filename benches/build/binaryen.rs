//! The same three rungs and the same sizes, from binaryen and esbuild.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;

use reach::build::compress::Codec;
use tempfile::TempDir;

use crate::baseline::program;
use crate::support::{self, CorpusEntry};

/// The step that failed.
type Outcome = Result<(), &'static str>;

/// The three chains run side by side, and each file is measured as soon as it exists.
pub fn build(entry: &CorpusEntry) -> Outcome {
    let (package, scratch) = (support::package(&entry.id), TempDir::new().unwrap());
    let (wasm, glue) = (package.join(&entry.wasm), package.join(&entry.glue));
    let [l1, l2, j, minified, bundle] =
        ["l1.wasm", "l2.wasm", "j.js", "j.min.js", "glue.js"].map(|name| scratch.path().join(name));
    let wasm_opt = |passes: &[&str], output: &Path| {
        let mut command = program("wasm-opt");
        command.arg(&wasm).args(feature_flags(entry)).args(passes).arg("--legalize-js-interface");
        step("wasm-opt", command.arg("-o").arg(output))
    };
    let esbuild = |input: &Path, flags: &[&str], output: &Path| {
        let outfile = format!("--outfile={}", output.display());
        step(
            "esbuild",
            program("esbuild").arg(input).args(flags).args(["--minify", "--log-level=error", &outfile]),
        )
    };
    thread::scope(|scope| {
        let light = scope.spawn(|| {
            wasm_opt(&[], &l1)?;
            esbuild(&glue, &["--bundle", "--format=esm", "--platform=node", "--external:*.wasm"], &bundle)?;
            [&l1, &bundle, &wasm, &glue].into_iter().for_each(|file| measure(file));
            Ok(())
        });
        let lowerings =
            ["--signext-lowering", "--llvm-nontrapping-fptoint-lowering", "--llvm-memory-copy-fill-lowering"];
        // The last of them refuses to run on a module that has no bulk memory to lower.
        wasm_opt(&lowerings[..if uses(entry, "bulk-memory") { 3 } else { 2 }], &l2)?;
        scope.spawn(|| measure(&l2));
        step("wasm2js", program("wasm2js").arg(&l2).args(feature_flags(entry)).args(["-O", "-o"]).arg(&j))?;
        esbuild(&j, &[], &minified)?;
        measure(&minified);
        light.join().unwrap()
    })
}

fn features(entry: &CorpusEntry) -> Vec<String> {
    let corpus: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../../tests/corpus/corpus.json")).unwrap();
    let listed = corpus.into_iter().find(|listed| listed["id"] == *entry.id).unwrap();
    serde_json::from_value(listed["features"].clone()).unwrap()
}

fn uses(entry: &CorpusEntry, feature: &str) -> bool {
    features(entry).iter().any(|used| used == feature)
}

fn feature_flags(entry: &CorpusEntry) -> Vec<String> {
    let flag = |feature: &String| format!("--enable-{}", feature.replace("fptoint", "float-to-int"));
    features(entry).iter().map(flag).collect()
}

fn step(name: &'static str, command: &mut Command) -> Outcome {
    if support::run(command).code == Some(0) { Ok(()) } else { Err(name) }
}

fn measure(file: &Path) {
    let bytes = fs::read(file).unwrap();
    std::hint::black_box(rayon::join(|| Codec::Gzip(6).size(&bytes), || Codec::Brotli(5).size(&bytes)));
}
