//! Modules from wasm-smith, with imports, for a random profile on a rung with random features.
//! `REACH_SEEDS=0..5000` sets the seeds.

use arbitrary::Unstructured;
use reach::lower::{Options, Target};
use reach::wasm::{Feature, Features, Module};
use serde_json::{Value, json};
use wasm_smith::Config;
use wasmparser::{ExternalKind, FuncType, ValType};

use super::derive;
use crate::derived::{CURRENT, Rung, drive};

fn generate(random: &mut fastrand::Rng) -> Vec<u8> {
    let config = Config {
        exceptions_enabled: random.bool(),
        tail_call_enabled: random.bool(),
        disallow_traps: random.bool(),
        max_memories: random.usize(1..3),
        simd_enabled: false,
        relaxed_simd_enabled: false,
        gc_enabled: false,
        threads_enabled: false,
        memory64_enabled: false,
        wide_arithmetic_enabled: false,
        custom_page_sizes_enabled: false,
        custom_descriptors_enabled: false,
        compact_imports_enabled: false,
        canonicalize_nans: true,
        export_everything: true,
        min_types: 3,
        min_funcs: 5,
        min_imports: 3,
        max_imports: 6,
        max_funcs: 12,
        max_globals: 8,
        max_tables: 3,
        max_tags: 3,
        max_data_segments: 1,
        max_element_segments: 2,
        max_elements: 6,
        max_table_elements: 20,
        table_max_size_required: true,
        max_memory32_bytes: 2 << 16,
        memory_max_size_required: true,
        ..Config::default()
    };
    let mut entropy = vec![0; 20_000];
    random.fill(&mut entropy);
    let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&entropy)).unwrap();
    module.ensure_termination(500).unwrap();
    module.to_bytes()
}

fn describe(module: &Module<'_>, kind: ExternalKind, index: u32) -> Value {
    let names = |types: &[ValType]| types.iter().map(ValType::to_string).collect::<Vec<_>>();
    let signature = |kind, ty: &FuncType| json!({ "kind": kind, "params": names(ty.params()), "results": names(ty.results()) });
    match kind {
        ExternalKind::Func | ExternalKind::FuncExact => signature("func", module.func_type(index)),
        ExternalKind::Tag => signature("tag", module.tag_type(index)),
        ExternalKind::Global => {
            let ty = module.globals[index as usize].ty;
            json!({ "kind": "global", "type": ty.content_type.to_string(), "mutable": ty.mutable })
        }
        ExternalKind::Table => {
            let ty = module.tables[index as usize];
            json!({ "kind": "table", "type": ty.element_type.to_string(), "initial": ty.initial, "maximum": ty.maximum })
        }
        ExternalKind::Memory => {
            let ty = module.memories[index as usize];
            json!({ "kind": "memory", "initial": ty.initial, "maximum": ty.maximum })
        }
    }
}

/// The entries of the original's job and the derived module's, unless JavaScript cannot supply the imports.
fn entries(seed: u64) -> Option<[Value; 2]> {
    let mut random = fastrand::Rng::with_seed(seed);
    let wasm = generate(&mut random);
    let module = Module::parse(&wasm).unwrap();
    let with = |mut entry: Value, key: &str, text: &str| {
        entry[key] = text.into();
        entry
    };
    let imports: Value = module
        .indexed_imports()
        .map(|(kind, index, it)| {
            with(with(describe(&module, kind, index), "name", it.name), "module", it.module)
        })
        .collect();
    let kept: Vec<_> = module.exports.iter().filter(|_| random.u8(..3) > 0).collect();
    let exports: Value =
        kept.iter().map(|it| with(describe(&module, it.kind, it.index), "name", it.name)).collect();
    let options =
        Options { exports: Some(kept.iter().map(|it| it.name.to_owned()).collect()), ..Options::default() };
    let share = random.u8(..=8);
    let features: Features = Feature::ALL.into_iter().filter(|_| random.u8(..8) < share).collect();
    let derived = derive(&wasm, &Target { features, javascript: false }, &options);

    let names: std::collections::BTreeSet<_> = module.imports.iter().map(|it| (it.module, it.name)).collect();
    let is_suppliable = names.len() == module.imports.len() && !imports.to_string().contains("exnref");
    let entry = |module| json!({ "seed": seed, "module": module, "imports": imports, "exports": exports });
    is_suppliable.then(|| [Rung::Original.derive(&wasm), derived].map(entry))
}

#[test]
fn any_profile_on_any_rung_agrees_with_the_original() {
    let range = std::env::var("REACH_SEEDS").unwrap_or("0..80".into());
    let (first, end) = range.split_once("..").expect("REACH_SEEDS is FIRST..END");
    let entries: Vec<_> = (first.parse().unwrap()..end.parse().unwrap()).filter_map(entries).collect();
    let [expected, seen] = [0, 1].map(|side| -> Vec<Vec<String>> {
        let job = entries.iter().map(|pair| pair[side].clone()).collect();
        serde_json::from_value(
            drive(CURRENT, "lower/generated.js", &format!("profiles-{side}"), &job).unwrap(),
        )
        .unwrap()
    });
    let mut differences = Vec::new();
    for (([entry, _], expected), seen) in entries.iter().zip(&expected).zip(&seen) {
        let mut lines = (0..expected.len().max(seen.len())).map(|at| (expected.get(at), seen.get(at)));
        differences
            .extend(lines.find(|(a, b)| a != b).map(|pair| format!("seed {}: {pair:?}", entry["seed"])));
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    let calls =
        expected.iter().flatten().filter(|line| line.starts_with("call") && !line.contains(" threw "));
    assert!(
        entries.len() < 20 || calls.count() > entries.len(),
        "the modules do too little to tell anything"
    );
}
