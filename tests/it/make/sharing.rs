//! A profile's script takes functions from another's, and is the same for it.

use std::collections::BTreeSet;

use reach::js::{self, Precedent};
use reach::lower::{self, Target};
use reach::wasm::{Module, Scan};

use super::Project;
use crate::support;

/// Compiles two random parts of `wasm` and the whole, each alone and after each of the others. Returns how many
/// functions the parts have, and how many of those they took from the whole.
fn compile_in_every_order(wasm: &[u8], random: &mut fastrand::Rng) -> Option<[usize; 2]> {
    let module = Module::parse(wasm).ok()?;
    let (scan, target) = (Scan::of(&module).ok()?, Target { features: js::FEATURES, javascript: true });
    let mut options = js::Options::default();
    (options.names, options.verify) = (random.bool(), random.u8(..4) == 0);
    let mut part = |share: u8| {
        let names = module.exports.iter().map(|export| export.name.to_owned());
        Some(names.filter(|_| random.u8(..share) == 0).collect::<BTreeSet<_>>())
    };
    let builds = [None, part(2), part(5)].map(|exports| {
        let mut kept = lower::Options { exports, ..Default::default() };
        kept.custom_sections.keep.push("name".into());
        let wasm = lower::lower(&module, &scan, &target, &kept).ok()?.wasm;
        Some((js::compile(&wasm, &options).ok()?, wasm))
    });
    let (builds, mut counts) = (builds.into_iter().collect::<Option<Vec<_>>>()?, [0, 0]);
    for (ours, (alone, wasm)) in builds.iter().enumerate() {
        for (theirs, (other, other_wasm)) in builds.iter().enumerate().filter(|(theirs, _)| *theirs != ours) {
            let precedent = Precedent { wasm: other_wasm, script: &other.script, bounds: &other.bounds };
            let after = js::compile_after(wasm, &options, Some(precedent)).unwrap();
            assert!(after.script == alone.script, "seed {}: {ours} after {theirs}", random.get_seed());
            if theirs == 0 {
                counts = [counts[0] + after.bounds.len() - 1, counts[1] + after.reused];
            }
        }
    }
    Some(counts)
}

fn shares_most_functions(ids: &[&str]) {
    for id in ids {
        let wasm = std::fs::read(support::package(id).join(&support::corpus_entry(id).wasm)).unwrap();
        let [functions, reused] = compile_in_every_order(&wasm, &mut fastrand::Rng::with_seed(1)).unwrap();
        assert!(reused * 10 >= functions * 9, "{id}: {reused} of {functions}");
    }
}

#[test]
fn a_package_shares_most_functions_and_keeps_its_bytes() {
    shares_most_functions(&["blake3", "farmhash", "png"]);
}

mod gate_sharing {
    #[test]
    #[ignore = "compiles published packages nine times each"]
    fn larger_packages_do_too() {
        super::shares_most_functions(&["css-inline", "brotli", "rapier-simd", "automerge"]);
    }
}

#[test]
fn generated_modules_keep_their_bytes() {
    let counts = (0..150).filter_map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let noise: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(6000).collect();
        let config = wasm_smith::Config {
            min_funcs: 8,
            export_everything: true,
            max_memories: 2,
            max_tables: 3,
            gc_enabled: false,
            memory64_enabled: false,
            threads_enabled: false,
            wide_arithmetic_enabled: false,
            custom_page_sizes_enabled: false,
            ..Default::default()
        };
        let module = wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(&noise)).ok()?;
        compile_in_every_order(&module.to_bytes(), &mut random)
    });
    assert!(counts.map(|[_, reused]| reused).sum::<usize>() > 200);
}

#[test]
fn a_profile_has_the_same_bytes_whatever_else_is_built_or_cached() {
    let tables =
        "[profile.one]\nexports = ['hash']\n[profile.two]\nextends = 'one'\nexports = ['create_hasher']\n";
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.make();
    project.append(tables);
    let script = |args: &str| {
        _ = std::fs::remove_dir_all(project.path("dist"));
        project.reach(args).exits(0);
        project.dist().into_iter().find(|(file, _)| file.ends_with(".j.two.js")).unwrap().1
    };
    let alone = script("make J.two --no-cache");
    assert!(!project.dist().keys().any(|file| file.contains(".full.")));
    assert!(script("make") == alone && script("make --no-cache") == alone);
    project.append("[profile.full]\nenabled = false\n");
    assert!(script("make --no-cache") == alone);
}
