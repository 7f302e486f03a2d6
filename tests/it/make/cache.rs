//! The cache, `--explain`, `--timings` and `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::{Project, calc, tree};
use crate::support;

/// Each node that ran, with the reason.
fn explain(project: &Project) -> Vec<(String, String)> {
    let text = project.reach("make --explain").exits(0).stderr;
    let ran = text.lines().filter_map(|line| line.split_once("  ran: "));
    ran.map(|(node, why)| (node.trim().to_owned(), why.to_owned())).collect()
}

#[test]
fn a_cached_build_runs_nothing_and_gives_the_uncached_bytes() {
    let project = Project::calc("");
    project.reach("make --no-cache").exits(0);
    assert!(!project.path(".reach-cache").exists());
    let uncached = project.dist();
    assert!(explain(&project).iter().all(|(_, why)| why == "it has not been built before"));
    fs::remove_dir_all(project.path("dist")).unwrap();
    assert_eq!(explain(&project), []);
    assert_eq!(project.dist(), uncached);
    project.reach("make").exits(0).says("(0 written, 0 nodes run)");
    project.reach("clean").exits(0);
    assert!(!project.path(".reach-cache").exists());
}

#[test]
fn a_new_profile_reruns_only_its_own_nodes_the_loader_and_the_index() {
    let project = Project::calc("");
    project.make();
    project.append("[profile.sum]\nexports = ['add']\n");
    let mut ran = explain(&project);
    ran.retain(|(node, _)| !node.starts_with("loader"));
    let nodes: Vec<&str> = ran.iter().map(|(node, _)| node.as_str()).collect();
    assert_eq!(nodes, ["scan", "sum.keep", "L2.sum", "J.sum.wasm", "J.sum", "manifest"]);
    assert_eq!(ran[0].1, "sum.keep needs it");
    assert_eq!(project.dist(), Project::calc("[profile.sum]\nexports = ['add']\n").make());
}

#[test]
fn explain_names_the_part_of_the_key_that_changed() {
    let project = Project::calc("");
    project.make();
    project.append("[rung.L2]\nfeatures = ['sign-ext']\n");
    assert!(explain(&project).contains(&("L2.full".into(), "its declaration changed".into())));
    project.write("calc.wasm", calc(7));
    assert!(explain(&project).contains(&("L1".into(), "shipped/calc.wasm changed".into())));
}

#[test]
fn an_edit_that_changes_no_upstream_bytes_still_reaches_the_outputs() {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.append("targets = ['chrome 120']\n[output]\ngzip = 8\n");
    fs::remove_file(project.path("pkg/blake3_js.d.ts")).unwrap();
    project.make();
    fs::rename(project.path("pkg/blake3_js.js"), project.path("pkg/b.js")).unwrap();
    for (from, to) in [("blake3_js.js", "b.js"), ("gzip = 8", "gzip = 9")] {
        project.edit("reach.toml", from, to);
        project.reach("make --no-cache --out fresh").exits(0);
        assert_eq!(project.make(), tree(&project.path("fresh")));
    }
}

#[test]
fn identical_outputs_are_built_and_compressed_once() {
    let project = Project::calc("[rung.Twin]\nrecipe = 'wasm'\nfeatures = []\n");
    let timings = project.reach("make --timings --no-cache").exits(0).says("critical path").stderr;
    let runs = |suffix| {
        ["L2", "Twin"].iter().filter(|rung| timings.contains(&format!("\n  {rung}.full{suffix} "))).count()
    };
    assert_eq!(["", ".gz", ".br"].map(runs), [1, 1, 1], "{timings}");
    let files = project.dist();
    assert_eq!(files["calc_bg.l2.full.wasm"], files["calc_bg.twin.full.wasm"]);
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_repaired() {
    let project = Project::calc("");
    let (expected, mut random) = (project.make(), fastrand::Rng::with_seed(7));
    for _ in 0..6 {
        for file in tree(&project.path(".reach-cache")).into_keys().map(|file| format!(".reach-cache/{file}"))
        {
            let mut bytes = fs::read(project.path(&file)).unwrap();
            match (random.u8(..12), random.usize(..bytes.len().max(1))) {
                (0, at) => bytes.truncate(at),
                (1 | 2, at) if at < bytes.len() => bytes[at] ^= 1,
                _ => {}
            }
            project.write(&file, bytes);
        }
        fs::remove_dir_all(project.path("dist")).unwrap();
        assert_eq!(project.make(), expected);
        assert_eq!(explain(&project), []);
    }
}

#[test]
fn the_cache_can_be_moved() {
    let (first, second) = (Project::calc(""), Project::calc(""));
    first.make();
    second.copy(&first.path(".reach-cache"), "moved");
    support::run(second.command("make").env("REACH_CACHE_DIR", "moved")).exits(0).says("0 nodes run");
    assert_eq!(second.dist(), first.dist());
}

#[test]
fn the_cache_stays_within_its_limit_and_clean_removes_only_its_own_files() {
    let project = Project::calc("[cache]\nlimit = '30 KB'\n");
    project.write("shared/notes.bytes", "mine");
    for seed in 0..3 {
        project.write("calc.wasm", calc(seed));
        project.reach("make --cache-dir shared").exits(0);
        let size: u64 = fs::read_dir(project.path("shared"))
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum();
        assert!((1000..=30_004).contains(&size), "{size}");
    }
    project.reach("clean --cache-dir shared").exits(0);
    assert_eq!(tree(&project.path("shared")).into_keys().collect::<Vec<_>>(), ["notes.bytes"]);
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let project = Project::calc("");
    project.write(".reach-cache", "a file in the way");
    assert_eq!(project.make(), Project::calc("").make());
}

#[test]
fn watch_follows_the_module_and_the_manifest_and_outlives_errors() {
    let project = Project::calc("");
    let mut child = project.command("make --watch").stderr(Stdio::piped()).spawn().unwrap();
    let (sender, idle) = mpsc::channel();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    std::thread::spawn(move || {
        lines.filter(|line| line.starts_with("Watching")).try_for_each(|_| sender.send(()))
    });
    let edits: [&dyn Fn(); 5] = [
        &|| {},
        &|| project.write("calc.wasm", "broken"),
        &|| project.write("calc.wasm", calc(7)),
        &|| project.append("[profile.sum]\nfrom = 'sum.toml'\n"),
        &|| project.write("sum.toml", "exports = ['add']"),
    ];
    let builds = edits.iter().take_while(|edit| {
        edit();
        idle.recv_timeout(Duration::from_secs(60)).is_ok()
    });
    let builds = builds.count();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(builds, edits.len());
    assert_eq!(project.evaluate("0.12.18", "{ profile: 'sum' }", "api.add(1, 1)"), "J 9");
}
