//! How long builds take, as whole processes. `docs/performance.md` has the method and the figures.
//!
//! `cargo bench --bench build -- [SECTION...] [PACKAGE...]`. `REACH_BIN` names another binary to time.

#[path = "../baseline/mod.rs"]
mod baseline;
mod binaryen;
mod measure;
mod project;
#[path = "../report/mod.rs"]
mod report;
mod scale;
#[path = "../../tests/it/support.rs"]
mod support;

use std::fs;

use measure::{in_turns, peak_bytes, time};
use project::Project;
use report::{geometric_mean, heading};
use support::{CORPUS, CorpusEntry};

type Section = fn(&[&CorpusEntry]);

const SECTIONS: [(&str, Section); 5] = [
    ("cold", cold),
    ("again", again),
    ("resources", resources),
    ("commands", commands),
    ("scale", scale::section),
];

/// A real use of part of a package.
const PROFILES: [(&str, &[&str]); 6] = [
    ("blake3", &["hash"]),
    ("brotli", &["decompress"]),
    ("farmhash", &["fingerprint32"]),
    ("png", &["decode"]),
    ("cedar", &["checkParsePolicySet"]),
    ("parquet", &["readSchema"]),
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if measure::serve_peak_request(&words) {
        return;
    }
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let mut packages: Vec<&CorpusEntry> = CORPUS.iter().filter(|entry| is_named(&entry.id)).collect();
    let mut sections: Vec<_> = SECTIONS.into_iter().filter(|(name, _)| is_named(name)).collect();
    assert_eq!(
        packages.len() + sections.len(),
        words.len(),
        "name corpus packages, or any of {:?}",
        SECTIONS.map(|s| s.0)
    );
    if packages.is_empty() {
        packages = CORPUS.iter().collect();
    }
    if sections.is_empty() {
        sections = SECTIONS.to_vec();
    }
    packages.sort_by_key(|entry| entry.wasm_bytes);
    sections.iter().for_each(|(_, section)| section(&packages));
}

fn cold(packages: &[&CorpusEntry]) {
    heading(
        "Cold builds (target: 20 times as fast, none under 10)",
        &["Package", "Module", "reach", "binaryen and esbuild", "Ratio"],
    );
    let mut ratios = Vec::new();
    for entry in packages {
        let (project, mut refusal) = (Project::corpus(entry), None);
        let mut theirs = || time(|| refusal = binaryen::build(entry).err());
        let [ours, theirs] = in_turns([&mut || project.cold(&[]), &mut theirs]);
        let (id, size) = (&entry.id, reach::manifest::Size(entry.wasm_bytes));
        match refusal {
            Some(step) => println!("| {id} | {size} | {ours:.3} s | {step} fails | |"),
            None => {
                ratios.push(theirs / ours);
                println!("| {id} | {size} | {ours:.3} s | {theirs:.2} s | {:.1} |", theirs / ours);
            }
        }
    }
    let mean = geometric_mean(ratios.into_iter());
    println!("| Geometric mean | | | | {mean:.1} |");
}

fn again(packages: &[&CorpusEntry]) {
    let columns = ["Package", "Nothing changed", "One profile added, of cold", "Four profiles, of one"];
    heading("Building again (targets: 50 ms up to 5 MB; 0.33; 1.6)", &columns);
    for entry in packages {
        let (plain, four) = (Project::corpus(entry), Project::corpus(entry));
        plain.cold(&[]);
        let index = reach::build::Index::read(&plain.dist()).unwrap();
        let api = &index.profiles["full"].exports;
        // Nested profiles of one, two and three names: the real one if there is one, and others evenly spread.
        let real = PROFILES.iter().find(|(id, _)| *id == entry.id).map(|(_, exports)| exports[0]);
        let names = [real.unwrap_or(&api[api.len() / 4]), &api[api.len() / 2], &api[api.len() * 3 / 4]];
        let profile = |count: usize| format!("[profile.p{count}]\nexports = {:?}\n", &names[..count]);
        four.declare(&[1, 2, 3].map(profile).concat());
        let mut added = || {
            plain.declare("");
            plain.cold(&[]);
            plain.declare(&profile(1));
            plain.timed(&["make"])
        };
        let mut one = || {
            plain.declare("");
            plain.cold(&[])
        };
        let [added, cold, unchanged, four] =
            in_turns([&mut added, &mut one, &mut || plain.timed(&["make"]), &mut || four.cold(&[])]);
        println!("| {} | {:.1} ms | {:.2} | {:.2} |", entry.id, unchanged * 1e3, added / cold, four / cold);
    }
}

fn resources(packages: &[&CorpusEntry]) {
    let columns = ["Package", "Two cores against one", "Peak memory", "Allowed"];
    heading("Cores and memory (targets: 1.8 on ruff; 50 MB plus 30 times the module)", &columns);
    for entry in packages {
        let project = Project::corpus(entry);
        let [one, two] = in_turns([&mut || project.cold(&["-j1"]), &mut || project.cold(&["-j2"])]);
        project.empty();
        let (peak, allowed) = (peak_bytes(&project.reach(&["make"])), 50_000_000 + 30 * entry.wasm_bytes);
        println!(
            "| {} | {:.2} | {} MB | {} MB |",
            entry.id,
            one / two,
            peak / 1_000_000,
            allowed / 1_000_000
        );
    }
}

fn commands(packages: &[&CorpusEntry]) {
    let columns = ["Package", "init", "inspect", "record", "verify", "test", "Of test, in the engines"];
    heading("The other commands", &columns);
    for entry in packages {
        let (project, wasm) = (Project::corpus(entry), support::package(&entry.id).join(&entry.wasm));
        let wasm = wasm.to_str().unwrap();
        let workloads = support::repo(&format!("tests/corpus/workloads/{}.js", entry.id));
        project.declare(&format!("[test]\nworkloads = [{}]\n", support::toml_path(&workloads)));
        // This builds, and fetches the engines.
        measure::run(&mut project.reach(&["test", "--rung", "shipped"]));
        // With one run at a time, what their times leave over is reach's own.
        let mut report = String::new();
        let serial =
            time(|| report = support::run(&mut project.reach(&["test", "-j1", "--json"])).exits(0).stdout);
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let engines: f64 =
            report["runs"].as_array().unwrap().iter().map(|run| run["ms"].as_f64().unwrap()).sum();
        let mut init = || {
            _ = fs::remove_file(project.path("new.toml"));
            project.timed(&["init", wasm, "--manifest-path", "new.toml"])
        };
        let times = in_turns([
            &mut init,
            &mut || project.timed(&["inspect", wasm]),
            &mut || project.timed(&["record"]),
            &mut || project.timed(&["verify", "dist"]),
            &mut || project.timed(&["test"]),
        ]);
        let times = times.map(|time| format!("{:.0} ms", time * 1e3)).join(" | ");
        println!("| {} | {times} | {:.0}% |", entry.id, engines / serial / 10.0);
    }
}
