//! The loader in Node and in a bare shell, and the examples of its manual.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::derived::CURRENT;
use crate::support::{NODES, node, reach, repo, run};

const OLDEST: &str = NODES[0].0;

/// `dist` is the package of record with its check page, and `bare` a module with imports.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader");
    for input in ["dist-record", "profiles", "tests/workloads"] {
        copy_folder(&repo(input), &folder.join(input));
    }
    let manifest = fs::read_to_string(repo("reach.toml")).unwrap();
    let mut manifest: toml::Table = manifest.parse().unwrap();
    manifest.remove("record");
    manifest.insert("output".into(), toml::toml! { check-page = true }.into());
    fs::write(folder.join("reach.toml"), manifest.to_string()).unwrap();
    run(reach(&folder).args(["make", "--out", "out/dist"])).exits(0);

    fs::write(
        folder.join("counter.wasm"),
        wat::parse_file(repo("tests/fixtures/loader/counter.wat")).unwrap(),
    )
    .unwrap();
    fs::write(folder.join("bare.toml"), "[package]\nname = 'counter'\nwasm = 'counter.wasm'\n").unwrap();
    run(reach(&folder).args(["make", "--manifest-path", "bare.toml", "--out", "out/bare"])).exits(0);
    folder.join("out")
});

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

/// A copy of the built folders that a test may damage.
pub fn site() -> TempDir {
    let site = tempfile::tempdir().unwrap();
    copy_folder(&BUILT, site.path());
    site
}

/// The manual's code blocks in one language.
pub fn examples(language: &str) -> Vec<&'static str> {
    let blocks = include_str!("../../docs/loader.md").split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[track_caller]
fn holds(version: &str, scenario: &str, argument: &str) {
    let site = site();
    let mut command = Command::new(node(version));
    command.arg(repo("tests/fixtures/loader/scenarios.js")).args([scenario, argument]).current_dir(&site);
    let ran = run(&mut command);
    assert!(
        ran.code == Some(0) && ran.stdout == "ok\n",
        "{scenario} {argument} on {version}: {}",
        ran.stderr
    );
}

#[test]
fn each_engine_chooses_its_rung() {
    for ((version, _), rung) in NODES.into_iter().zip(["J", "J", "L2", "L2", "L1", "L1", "shipped"]) {
        holds(version, "chooses", rung);
    }
}

#[test]
fn probes_find_what_each_engine_has() {
    const WASM: &str = "typed-arrays webassembly";
    const L1: &str = "mutable-globals sign-ext nontrapping-fptoint bulk-memory";
    const LATER: &str = "multivalue bigint reference-types simd relaxed-simd exception-handling exnref tail-call \
                         extended-const multimemory";
    holds(OLDEST, "features", "typed-arrays");
    holds("8.0.0", "features", &format!("{WASM} early"));
    holds("10.22.0", "features", WASM);
    holds("14.20.1", "features", &format!("{WASM} {L1}"));
    holds(CURRENT, "features", &format!("{WASM} {L1} {LATER}"));
}

#[test]
fn a_reduced_profile_changes_the_choice() {
    holds(CURRENT, "profile", "verify shipped full");
    holds("12.22.6", "profile", "verify L2 verify");
    holds("8.0.0", "profile", "verify J verify");
    holds("8.0.0", "profile", "receipt L2 receipt");
}

#[test]
fn a_name_outside_the_profile_throws() {
    holds("8.10.0", "outside", "L2");
    holds(OLDEST, "outside", "J");
}

#[test]
fn an_impossible_request_says_why() {
    holds(CURRENT, "refuses", "");
}

#[test]
fn a_failed_rung_falls_to_the_next_and_is_not_remembered() {
    holds(CURRENT, "falls", "");
    holds(OLDEST, "retries", "");
}

#[test]
fn files_can_be_elsewhere() {
    holds(CURRENT, "moved", "");
}

#[test]
fn calls_share_one_download_and_instance() {
    holds("8.10.0", "shares", "");
}

#[test]
fn the_callbacks_own_error_is_not_a_load_failure() {
    holds(CURRENT, "callbackThrows", "shipped");
    holds(OLDEST, "callbackThrows", "J");
}

#[test]
fn a_shell_loads_through_its_host() {
    for rung in ["shipped", "L1", "J"] {
        holds(CURRENT, "shell", rung);
    }
}

#[test]
fn a_j_script_works_alone() {
    holds(OLDEST, "direct", "");
    holds(CURRENT, "direct", "");
}

#[test]
fn a_bare_module_takes_imports() {
    for (version, rung) in [(CURRENT, "shipped"), ("12.22.6", "L1"), ("8.10.0", "L2"), (OLDEST, "J")] {
        holds(version, "bare", rung);
    }
    holds(CURRENT, "bareFailsOnce", "");
}

/// An example's first line names its file, and its last comment is what it prints.
#[test]
fn the_manuals_examples_print_what_they_say() {
    let site = site();
    assert!(!examples("js").is_empty());
    for example in examples("js") {
        let file = example.lines().next().unwrap().trim_start_matches("// ");
        let printed = example.rsplit_once("; // ").unwrap().1.lines().next().unwrap();
        fs::write(site.path().join(file), example).unwrap();
        for version in if file.ends_with(".mjs") { &[CURRENT][..] } else { &[CURRENT, OLDEST] } {
            let ran = run(Command::new(node(version)).arg(file).current_dir(&site)).exits(0);
            assert_eq!(ran.stdout.trim(), printed, "{file} on {version}");
        }
    }
}

#[test]
fn the_module_entry_works_in_a_project_of_modules() {
    let site = site();
    fs::write(site.path().join("package.json"), r#"{ "type": "module" }"#).unwrap();
    let script = "import { load } from './dist/demo-load.mjs';
        for (const force of ['shipped', 'L1', 'L2', 'J']) console.log((await load({ force })).api.saturate(3));";
    fs::write(site.path().join("main.js"), script).unwrap();
    let ran = run(Command::new(node(CURRENT)).arg("main.js").current_dir(&site)).exits(0);
    assert_eq!(ran.stdout, "3\n".repeat(4));
}
