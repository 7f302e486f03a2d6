//! What each fuzz target does with its input. `tests/it/fuzz.rs` includes this file, so CI compiles it
//! and runs it briefly without libFuzzer.
//!
//! Any input may be refused. None may cause a panic, or an error that reach calls its own bug.

use std::path::Path;

use reach::error::Result;
use reach::lower::{self, Target};
use reach::manifest::{Manifest, Source};
use reach::wasm::{Feature, Features, Module, Scan};
use reach::{glue, js, script};

const PACKAGE_OF_RECORD: &[u8] = include_bytes!("../../dist-record/demo_bg.wasm");

fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.to_string().contains("a bug in reach"), "{error}")).ok()
}

pub fn module(bytes: &[u8]) {
    let Some(module) = accepted(Module::parse(bytes)) else { return };
    accepted(reach::wasm::typedwasm::check("module", bytes, &[("producer", bytes)].into()));
    let Some(scan) = accepted(Scan::of(&module)) else { return };
    let l1 = [Feature::MutableGlobals, Feature::SignExt, Feature::NontrappingFptoint, Feature::BulkMemory];
    for (features, javascript) in [(Features::of(&l1), false), (Features::MVP, false), (js::FEATURES, true)] {
        let target = Target { features, javascript };
        let Some(lowered) = accepted(lower::lower(&module, &scan, &target, &lower::Options::default()))
        else {
            continue;
        };
        let adapter = accepted(lower::adapter(&module, &scan, &target));
        let engine =
            javascript.then(|| accepted(js::compile(&lowered.wasm, &js::Options::default()))).flatten();
        for expression in adapter.into_iter().chain(engine.map(|engine| engine.script)) {
            script::check_es5(&format!("({expression});")).expect("reach emits ES5");
        }
    }
}

/// The input is the glue of the package of record, and also every file that it imports.
pub fn glue(bytes: &[u8]) {
    let module = Module::parse(PACKAGE_OF_RECORD).expect("the package of record is a module");
    let mut reads = 0;
    let mut read = |_: &str| {
        reads += 1;
        Ok(if reads < 4 { bytes.to_vec() } else { Vec::new() })
    };
    let Some(files) = accepted(glue::discover("demo.js", &module, &mut read)) else { return };
    if let Some(built) = accepted(glue::build(&files, &module, &glue::Settings::default())) {
        script::check_es5(&format!("({});", built.script)).expect("reach emits ES5");
    }
}

pub fn manifest(bytes: &[u8]) {
    let source = Source::new("reach.toml", &String::from_utf8_lossy(bytes));
    if let Some(manifest) = accepted(Manifest::parse(&source, Path::new("reach.toml"))) {
        let api = ["verify_receipt", "decode_i64", "Hasher"].map(String::from);
        manifest.profiles.iter().for_each(|profile| _ = accepted(profile.select(&api)));
    }
}
