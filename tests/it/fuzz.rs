//! The fuzz targets, on their seeds and on a few seeded mutations of each.

use std::fs;
use std::path::{Path, PathBuf};

use arbitrary::Unstructured;

use crate::differential::generated::config;
use crate::support::repo;

#[path = "../../fuzz/src/lib.rs"]
mod targets;

/// `fuzz/run` sets `REACH_FUZZ_SEEDS` to have the seeds written out for libFuzzer.
fn survives(name: &str, target: fn(&[u8]), seeds: &[Vec<u8>], rounds: usize) {
    assert!(!seeds.is_empty());
    let mut random = fastrand::Rng::with_seed(1);
    for (index, seed) in seeds.iter().enumerate() {
        if let Some(corpus) = std::env::var_os("REACH_FUZZ_SEEDS") {
            let folder = Path::new(&corpus).join(name);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
        }
        target(seed);
        for _ in 0..rounds {
            let (mut bytes, at) = (seed.clone(), random.usize(..seed.len()));
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => _ = bytes.remove(at),
                2 => bytes[at] ^= 1 << random.u8(..8),
                _ => bytes[at] = seed[random.usize(..seed.len())],
            }
            target(&bytes);
        }
    }
}

fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = paths.flat_map(|path| if path.is_dir() { files_below(&path, extension) } else { vec![path] });
    let mut files: Vec<_> =
        below.filter(|path| path.extension().is_some_and(|end| end == extension)).collect();
    files.sort();
    files
}

#[test]
fn module() {
    let seeds: Vec<_> = files_below(&repo("tests/fixtures"), "wat")
        .iter()
        .filter_map(|file| wat::parse_file(file).ok())
        .collect();
    let generated = (0..40).map(|seed| {
        let (mut random, mut entropy) = (fastrand::Rng::with_seed(seed), [0; 3000]);
        random.fill(&mut entropy);
        wasm_smith::Module::new(config(&mut random), &mut Unstructured::new(&entropy)).unwrap().to_bytes()
    });
    survives("module", targets::module, &[seeds, generated.collect()].concat(), 8);
}

#[test]
fn glue() {
    let read = |path: &str| fs::read_to_string(repo(path)).unwrap();
    let mut seeds = vec![read("dist-record/demo.js")];
    for shape in files_below(&repo("tests/fixtures/glue/shapes"), "txt") {
        let case =
            fs::read_to_string(shape).unwrap().replace("CORE\n", &read("tests/fixtures/glue/core.txt"));
        seeds.extend(case.split("//// ").skip(1).map(|file| file.split_once('\n').unwrap().1.to_owned()));
    }
    // Each function is a package of its own, so that one mutation counts for more.
    for file in files_below(&repo("tests/fixtures/glue/runtime"), "js") {
        let init = "export default async function init(bytes) { await WebAssembly.instantiate(bytes, {}); }";
        let text = fs::read_to_string(file).unwrap();
        seeds.extend(text.split("\nexport ").skip(1).map(|function| format!("{init}\nexport {function}")));
    }
    survives("glue", targets::glue, &seeds.into_iter().map(String::into_bytes).collect::<Vec<_>>(), 3);
}

#[test]
fn manifest() {
    let root = fs::read(repo("reach.toml")).unwrap();
    let recipes =
        ["rungs", "patches", "tools"].map(|name| fs::read(repo(&format!("recipes/{name}.toml"))).unwrap());
    let seeds: Vec<_> = recipes.iter().map(|recipe| [&root[..], recipe].concat()).collect();
    survives("manifest", targets::manifest, &seeds, 100);
}
