//! How fast each rung runs, against `wasm2js -O` and against the shipped build. `docs/performance.md`
//! has the method and the figures.
//!
//! `cargo bench --bench speed -- [PACKAGE...] [ENGINE...] [rungs] [polywasm] [ROUNDS]`

#[path = "../baseline/mod.rs"]
mod baseline;
mod builds;
mod engines;
#[path = "../report/mod.rs"]
mod report;
#[path = "../../tests/it/support.rs"]
mod support;

use builds::{Builds, brotli_size};
use engines::{CURRENT, ENGINES, Engine, Side, in_turns};
use reach::wasm::Feature;
use report::{geometric_mean, heading};
use support::{CORPUS, CorpusEntry, repo};

const HASHES: [&str; 2] = ["blake3", "farmhash"];
const SECTIONS: [&str; 2] = ["rungs", "polywasm"];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let rounds = words.iter().find_map(|word| word.parse().ok());
    let held_out: Vec<CorpusEntry> = serde_json::from_str(include_str!("held-out.json")).unwrap();
    let corpus = CORPUS.iter().map(|entry| (entry, "tests/corpus"));
    let mut packages: Vec<_> = corpus.chain(held_out.iter().map(|entry| (entry, "benches/speed"))).collect();
    let named_packages = packages.iter().filter(|(entry, _)| is_named(&entry.id)).count();
    let mut engines: Vec<Engine> = ENGINES.into_iter().filter(|engine| is_named(engine.name)).collect();
    let mut sections: Vec<&str> = SECTIONS.into_iter().filter(|section| is_named(section)).collect();
    let understood = named_packages + engines.len() + sections.len() + usize::from(rounds.is_some());
    assert_eq!(
        understood,
        words.len(),
        "name packages, rounds, {:?} or {SECTIONS:?}",
        ENGINES.map(|engine| engine.name)
    );
    if engines.is_empty() && sections.is_empty() {
        (engines, sections) = (ENGINES[..3].to_vec(), vec!["rungs"]);
    }
    packages.retain(|(entry, _)| named_packages == 0 || is_named(&entry.id));
    let builds: Vec<Builds> = (packages.into_iter())
        .map(|(entry, home)| Builds::of(entry, repo(&format!("{home}/workloads/{}.js", entry.id))))
        .collect();

    let rounds = rounds.unwrap_or(3);
    let translatable: Vec<&Builds> =
        builds.iter().filter(|builds| named_packages > 0 || builds.suits_binaryen()).collect();
    if !engines.is_empty() {
        against_wasm2js(&translatable, &engines, rounds);
    }
    if sections.contains(&"rungs") {
        rungs(&builds, rounds);
    }
    if sections.contains(&"polywasm") {
        against_polywasm(&translatable, rounds);
    }
}

fn against_wasm2js(packages: &[&Builds], engines: &[Engine], rounds: u32) {
    let columns = ["Package", "Engine", "J (ms)", "wasm2js (ms)", "Warm", "To first result", "Brotli size"];
    heading("J against wasm2js -O: times as fast, and J's share of the size", &columns);
    let mut rows = Vec::new();
    for builds in packages {
        let baseline = builds.wasm2js();
        let size = brotli_size(&builds.j) / brotli_size(&baseline);
        for &engine in engines {
            print!("| {} | {} | ", builds.id, engine.name);
            match &in_turns(engine, builds, &[Side::Script(&builds.j), Side::Script(&baseline)], rounds)[..] {
                [Ok(ours), Ok(theirs)] => {
                    let (warm, first) = (theirs.warm_ms / ours.warm_ms, theirs.first_ms / ours.first_ms);
                    println!(
                        "{:.0} | {:.0} | {warm:.2} | {first:.2} | {size:.2} |",
                        ours.warm_ms, theirs.warm_ms
                    );
                    rows.push((builds.id.as_str(), warm, first, size));
                }
                [Ok(ours), Err(reason)] => println!("{:.0} | {reason} | | | {size:.2} |", ours.warm_ms),
                failed => panic!("J {}", failed[0].as_ref().err().unwrap()),
            }
        }
    }
    let [warm, first, size] =
        [0, 1, 2].map(|column| geometric_mean(rows.iter().map(|row| [row.1, row.2, row.3][column])));
    println!("| geometric mean | | | | {warm:.2} | {first:.2} | {size:.2} |");
    let without_hashes = geometric_mean(rows.iter().filter(|row| !HASHES.contains(&row.0)).map(|row| row.1));
    println!("| the same without {} | | | | {without_hashes:.2} | | |", HASHES.join(" and "));
}

fn rungs(packages: &[Builds], rounds: u32) {
    heading(
        "Each rung's time over the shipped build's, on Node 24",
        &["Package", "Shipped (ms)", "L1", "L2", "J"],
    );
    for builds in packages {
        let timings = in_turns(CURRENT, builds, &["shipped", "L1", "L2", "J"].map(Side::Rung), rounds);
        let [shipped, l1, l2, j] = [0, 1, 2, 3].map(|side| timings[side].as_ref().unwrap().warm_ms);
        let note = if builds.features.has(Feature::Simd) { " (SIMD)" } else { "" };
        println!(
            "| {}{note} | {shipped:.1} | {:.2} | {:.2} | {:.1} |",
            builds.id,
            l1 / shipped,
            l2 / shipped,
            j / shipped
        );
    }
}

fn against_polywasm(packages: &[&Builds], rounds: u32) {
    heading("J against polywasm on Node 24: times as fast", &["Package", "Warm", "To first result"]);
    for builds in packages {
        match &in_turns(CURRENT, builds, &[Side::Script(&builds.j), Side::Polywasm], rounds)[..] {
            [Ok(ours), Ok(theirs)] => {
                println!(
                    "| {} | {:.2} | {:.2} |",
                    builds.id,
                    theirs.warm_ms / ours.warm_ms,
                    theirs.first_ms / ours.first_ms
                );
            }
            [Ok(_), Err(reason)] => println!("| {} | polywasm {reason} | |", builds.id),
            failed => panic!("J {}", failed[0].as_ref().err().unwrap()),
        }
    }
}
