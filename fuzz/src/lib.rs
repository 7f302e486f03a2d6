//! What each fuzz target does with its input. `tests/it/fuzz.rs` includes this file, so CI compiles it
//! and runs it briefly without libFuzzer.
//!
//! Any input may be refused. None may cause a panic, or an error that reach calls its own bug.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use reach::error::Result;
use reach::lower::{self, Target};
use reach::manifest::{Manifest, Source};
use reach::wasm::{Feature, Features, Module, Scan};
use reach::{glue, js, script};

static MODULES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let small = include_str!("../../tests/fixtures/glue/module.wat").replace("IMPORTS", "wbg");
    let [small, empty] = [&small, "(module)"].map(|text| wat::parse_str(text).expect("each is a module"));
    [include_bytes!("../../dist-record/demo_bg.wasm").to_vec(), small, empty]
});

/// With the built-in patches.
static SETTINGS: LazyLock<glue::Settings> = LazyLock::new(|| {
    let source = Source::new("reach.toml", "[package]\nname = 'a'\nglue = 'a.js'\nwasm = 'a.wasm'");
    let manifest = Manifest::parse(&source, Path::new("reach.toml")).expect("it is a manifest");
    let patches = manifest.patches.into_iter().map(|patch| (patch.name, patch.value)).collect();
    glue::Settings { patches, ..glue::Settings::default() }
});

fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.to_string().contains("a bug in reach"), "{error}")).ok()
}

pub fn module(bytes: &[u8]) {
    let Some(module) = accepted(Module::parse(bytes)) else { return };
    accepted(reach::wasm::typedwasm::check("module", bytes, &[("producer", bytes)].into()));
    let Some(scan) = accepted(Scan::of(&module)) else { return };
    let first = module.exports.iter().take(1).map(|export| export.name.to_owned()).collect();
    let profile = lower::Options { exports: Some(first), ..lower::Options::default() };
    accepted(lower::lower(&module, &scan, &Target { features: Features::MVP, javascript: false }, &profile));
    let l1 = [Feature::MutableGlobals, Feature::SignExt, Feature::NontrappingFptoint, Feature::BulkMemory];
    for (features, javascript) in [(Features::of(&l1), false), (Features::MVP, false), (js::FEATURES, true)] {
        let target = Target { features, javascript };
        let Some(lowered) = accepted(lower::lower(&module, &scan, &target, &lower::Options::default()))
        else {
            continue;
        };
        let adapter = accepted(lower::bare_adapter(&module, &scan, &target));
        let engine =
            javascript.then(|| accepted(js::compile(&lowered.wasm, &js::Options::default()))).flatten();
        for expression in adapter.into_iter().chain(engine.map(|engine| engine.script)) {
            script::check_es5(&format!("({expression});")).expect("reach emits ES5");
        }
    }
}

/// The input is glue, and also every file that it imports. Its module is the one whose import it names.
pub fn glue(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut modules = MODULES.iter().map(|wasm| Module::parse(wasm).expect("each is a module"));
    let module =
        modules.find(|module| module.imports.first().is_none_or(|import| text.contains(import.name)));
    let module = module.expect("the last has no imports");
    let mut reads = 0;
    let mut read = |_: &str| {
        reads += 1;
        Ok(if reads < 4 { bytes.to_vec() } else { Vec::new() })
    };
    let Some(files) = accepted(glue::discover("demo.js", &module, &mut read)) else { return };
    let Some(built) = accepted(glue::build(&files, &module, &SETTINGS)) else { return };
    let first: BTreeSet<_> = built.api.iter().take(1).cloned().collect();
    let keep = accepted(built.links.keep(&first, &mut |_| Ok(BTreeSet::new())));
    let profile = accepted(glue::build(&files, &module, &glue::Settings { keep, ..SETTINGS.clone() }));
    for built in profile.iter().chain([&built]) {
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
