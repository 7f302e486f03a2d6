//! The fuzz targets, on their seeds and on a few seeded mutations of each.

use std::fs;
use std::path::{Path, PathBuf};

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

fn text_modules(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = paths.flat_map(|path| if path.is_dir() { text_modules(&path) } else { vec![path] });
    let mut files: Vec<_> = below.filter(|path| path.extension().is_some_and(|end| end == "wat")).collect();
    files.sort();
    files
}

#[test]
fn module() {
    let seeds: Vec<_> =
        text_modules(&repo("tests/fixtures")).iter().filter_map(|file| wat::parse_file(file).ok()).collect();
    survives("module", targets::module, &seeds, 20);
}

#[test]
fn glue() {
    survives("glue", targets::glue, &[fs::read(repo("dist-record/demo.js")).unwrap()], 10);
}

#[test]
fn manifest() {
    let root = fs::read(repo("reach.toml")).unwrap();
    let recipes =
        ["rungs", "patches", "tools"].map(|name| fs::read(repo(&format!("recipes/{name}.toml"))).unwrap());
    let seeds: Vec<_> = recipes.iter().map(|recipe| [&root[..], recipe].concat()).collect();
    survives("manifest", targets::manifest, &seeds, 100);
}
