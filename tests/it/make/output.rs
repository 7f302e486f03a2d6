//! What `reach make` writes.

use std::fs;
use std::io::Read;
use std::process::Command;

use reach::build::compress::Codec;
use reach::graph::Digest;

use super::Project;
use crate::support;

#[test]
fn a_bare_module_runs_on_the_rung_that_each_engine_needs() {
    let project = Project::calc("");
    project.make();
    for (node, rung) in [("0.12.18", "J"), ("10.22.0", "L2"), ("14.20.1", "L1"), ("24.16.0", "shipped")] {
        let found = project.evaluate(node, "{}", "[api.add(1, 2), api.sign_byte(255), api.swap(1, 2)]");
        assert_eq!(found, format!("{rung} 1003,-1,2,1"));
    }
}

#[test]
fn an_exported_global_is_an_object_even_where_the_engine_would_give_a_number() {
    let project = Project::calc("");
    project.write("calc.wasm", wat::parse_str("(module (global (export \"g\") i32 (i32.const 7)))").unwrap());
    project.make();
    assert_eq!(project.evaluate("10.22.0", "{}", "api.g.value"), "L2 7");
}

#[test]
fn manifest_json_describes_every_other_file() {
    let project = Project::with_blake3();
    project.reach("init pkg --name b3").exits(0);
    let mut files = project.make();
    files.remove("manifest.json").unwrap();
    let index = project.index();
    assert_eq!(files, index.files.iter().map(|(name, file)| (name.clone(), file.sha256)).collect());
    for name in ["b3-load.js", "b3.reach.js", "b3_bg.l1.wasm", "b3_bg.l2.full.wasm", "b3.j.full.js"] {
        let file = &index.files[name];
        assert_eq!(file.raw, fs::metadata(project.path("dist").join(name)).unwrap().len());
        assert!(file.gzip.unwrap() < file.raw && file.brotli.unwrap() < file.raw, "{name}");
    }
    for name in ["blake3_js.js", "blake3_js_bg.wasm", "blake3_js.d.ts"] {
        let original = Digest::of_file(&project.path("pkg").join(name)).unwrap();
        assert_eq!((files[&format!("shipped/{name}")], index.inputs[name]), (original, original));
    }
    assert!(index.tools["node-0.12"]["sha256"]["linux-x86_64"].is_string());
    assert!(!index.patches.is_empty());
}

#[test]
fn integrity_values_are_base64_of_the_hash() {
    assert_eq!(Digest::of("abc").integrity(), "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=");
}

#[test]
fn a_manifest_adds_changes_and_switches_off_rungs() {
    let project = Project::calc(
        "[rung.L1]\nenabled = false\n[rung.L2]\nprofiles = false\n[rung.J]\nledger = true\n\
         [rung.Signed]\nrecipe = 'wasm'\nfeatures = ['sign-ext']\n[loader]\nfile = 'go.js'\nglobal = 'Go'\n",
    );
    let files = project.make();
    let rungs: Vec<String> = project.index().rungs.into_iter().map(|rung| rung.name).collect();
    assert_eq!(rungs, ["shipped", "Signed", "L2", "J"]);
    assert!(files.contains_key("calc_bg.l2.wasm") && files.contains_key("calc_bg.signed.full.wasm"));
    assert!(project.read("dist/calc.j.full.ledger.json").contains("\"quadruple\""));
    assert_eq!(project.evaluate("14.20.1", "{}", "api.sign_short(65535)"), "Signed -1");
}

#[test]
fn a_patch_applies_exactly_as_often_as_it_says() {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.append("[patch.answer]\nfind = 'export function hash('\n");
    project.append("replace = 'export function answer() { return 42; } export function hash('\ncount = 2\n");
    project.reach("make").exits(2).says("answer").says("reach.toml:");
    project.edit("reach.toml", "count = 2", "count = 1");
    project.make();
    assert_eq!(project.index().patches["answer"], 1);
    assert_eq!(project.evaluate("0.12.18", "{}", "api.answer()"), "J 42");
}

#[test]
fn precompressed_files_unpack_to_their_originals_and_go_with_the_setting() {
    let project = Project::calc("[output]\nprecompress = true\n");
    project.make();
    let index = project.index();
    assert_eq!((index.compression.gzip, index.compression.brotli), (9, 11));
    let read = |extension: &str| fs::read(project.path(&format!("dist/calc.j.full.js{extension}"))).unwrap();
    let (mut from_gzip, mut from_brotli) = (Vec::new(), Vec::new());
    flate2::read::GzDecoder::new(&read(".gz")[..]).read_to_end(&mut from_gzip).unwrap();
    brotli::Decompressor::new(&read(".br")[..], 4096).read_to_end(&mut from_brotli).unwrap();
    assert!(from_gzip == read("") && from_brotli == read(""));
    assert_eq!(index.files["calc.j.full.js"].brotli, Some(read(".br").len() as u64));
    project.declare("");
    assert_eq!(project.make(), Project::calc("").make());
}

#[test]
fn only_the_named_nodes_are_built() {
    let project = Project::calc("[profile.sum]\nexports = ['add']\n");
    project.reach("make L1 sum").exits(0).says("only part of the folder");
    let files: Vec<String> =
        project.dist().into_keys().filter(|file| !file.starts_with("shipped/")).collect();
    assert_eq!(files, ["calc.j.sum.js", "calc.reach.js", "calc_bg.l1.wasm", "calc_bg.l2.sum.wasm"]);
    project.reach("make loadr").exits(2).says("did you mean `loader`?");
}

#[test]
fn targets_build_only_the_rungs_that_they_need() {
    for (targets, rungs) in [
        ("'tizen 2018', 'webos 2020', 'safari 14'", "shipped L2 J"),
        ("'Tizen 2021'", "shipped L1"),
        ("'node 8.0'", "shipped J"),
        ("'chrome 120', 'firefox 130'", "shipped"),
    ] {
        let project = Project::calc(&format!("targets = [{targets}]\n"));
        project.make();
        let built: Vec<String> = project.index().rungs.into_iter().map(|rung| rung.name).collect();
        assert_eq!(built.join(" "), rungs, "{targets}");
        assert_eq!(project.evaluate("24.16.0", "{}", "api.add(1, 1)"), "shipped 1002");
    }
}

#[test]
fn an_uncovered_target_fails_the_build() {
    let project = Project::calc("[rung.J]\nenabled = false\n");
    project.edit("reach.toml", "[package]", "targets = ['safari 14', 'tizen 2018']\n[package]");
    let ran = project.reach("make").exits(1).says("no rung covers the target `tizen 2018`");
    assert!(!ran.stderr.contains("target `safari 14`") && !project.path("dist").exists());
}

#[test]
fn region_imports_are_checked_against_the_listed_producers() {
    let project = Project::calc("[typedwasm.producers]\nother = 'other.wasm'\n");
    project.write("other.wasm", crate::typedwasm::producer());
    project.write("calc.wasm", crate::typedwasm::consumer(&[("absent", "Region", &[])]));
    project.reach("make").exits(1).says("UnresolvedProducerModule");
    assert!(!project.path("dist").exists());
}

#[test]
fn the_check_page_holds_the_workloads() {
    let project = Project::calc("[output]\ncheck-page = true\n[test]\nworkloads = ['sum.js']\n");
    project.write("sum.js", "workload('first sum', {}, function (api) { return api.add(1, 2); });");
    project.make();
    project.edit("sum.js", "first", "second");
    project.make();
    assert!(project.read("dist/check.html").contains("second sum"));
}

#[test]
fn brotli_sizes_are_within_half_a_percent_of_the_c_encoders() {
    let script = "const zlib = require('zlib'), params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 5 };
        zlib.brotliCompressSync(require('fs').readFileSync(process.argv[1]), { params }).length";
    for id in ["png", "brotli"] {
        let file = support::package(id).join(&support::corpus_entry(id).wasm);
        let theirs = support::run(Command::new(support::current_node()).args(["-p", script]).arg(&file));
        let theirs: u64 = theirs.exits(0).stdout.trim().parse().unwrap();
        let ours = Codec::Brotli(5).size(&std::fs::read(file).unwrap());
        assert!(ours.abs_diff(theirs) * 200 <= theirs, "{id}: {ours} against {theirs}");
    }
}
