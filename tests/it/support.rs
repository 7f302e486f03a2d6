//! What the tests share: real engines, pinned packages, and the `reach` binary.

// Modules use different parts of this, and any one of them may be the last to.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, OnceLock};

use reach::conform::Tool;
use reach::conform::store::{Fetched, Store};
use reach::conform::tool::{Hashes, Source, platform};
use serde::Deserialize;

/// Each built-in Node's version and tool name, oldest first.
pub const NODES: [(&str, &str); 7] = [
    ("0.12.18", "node-0.12"),
    ("8.0.0", "node-8.0"),
    ("8.10.0", "node-8.10"),
    ("10.22.0", "node-10"),
    ("12.22.6", "node-12"),
    ("14.20.1", "node-14"),
    ("24.16.0", "node-24"),
];

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn fetch(name: &str, tool: &Tool) -> Fetched {
    let fetched = Store::of_user().and_then(|store| store.fetch(name, tool, &repo(""), &|_| {}));
    fetched.unwrap_or_else(|error| panic!("{error}"))
}

/// The program of one of [`NODES`], by its version.
pub fn node(version: &str) -> PathBuf {
    static PROGRAMS: [OnceLock<PathBuf>; NODES.len()] = [const { OnceLock::new() }; NODES.len()];
    let index = NODES.iter().position(|node| node.0 == version).expect("a version in NODES");
    let name = NODES[index].1;
    PROGRAMS[index].get_or_init(|| fetch(name, &Tool::with_built_in(&BTreeMap::new())[name]).program).clone()
}

pub fn current_node() -> PathBuf {
    node(NODES[NODES.len() - 1].0)
}

/// Unpacks an npm package, which must have the file `holds`, and returns its folder. Do not write to it.
pub fn npm_package(spec: &str, sha256: &str, holds: &str) -> PathBuf {
    let tool = Tool {
        npm: Some(Source::Everywhere(spec.to_owned())),
        sha256: Some(BTreeMap::from([(platform(), Hashes::One(sha256.to_owned()))])),
        bin: Some(holds.to_owned()),
        ..Tool::default()
    };
    fetch(spec, &tool).folder
}

/// An entry of `tests/corpus/corpus.json`. `glue` and `wasm` are paths below [`package`].
#[derive(Deserialize)]
pub struct CorpusEntry {
    pub id: String,
    pub npm: String,
    pub sha256: String,
    pub glue: String,
    pub wasm: String,
    pub target: String,
    pub wasm_bytes: u64,
    pub global: Option<String>,
    pub init: Option<String>,
}

pub static CORPUS: LazyLock<Vec<CorpusEntry>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../corpus/corpus.json")).unwrap());

pub fn corpus_entry(id: &str) -> &'static CorpusEntry {
    CORPUS.iter().find(|entry| entry.id == id).expect("an id in corpus.json")
}

impl CorpusEntry {
    /// Do not write to it.
    pub fn folder(&self) -> PathBuf {
        npm_package(&self.npm, &self.sha256, &self.wasm)
    }

    /// The `[package]` table that builds it, under its id.
    pub fn package_table(&self) -> String {
        let folder = self.folder();
        let [glue, wasm] = [&self.glue, &self.wasm].map(|file| toml_path(&folder.join(file)));
        let mut table = format!("[package]\nname = \"{}\"\nglue = {glue}\nwasm = {wasm}\n", self.id);
        if let (Some(global), Some(init)) = (&self.global, &self.init) {
            table += &format!("global = \"{global}\"\ninit = \"{init}\"\n");
        }
        table
    }
}

pub fn package(id: &str) -> PathBuf {
    corpus_entry(id).folder()
}

/// A TOML string for a path.
pub fn toml_path(path: &Path) -> String {
    toml::Value::from(path.to_str().unwrap()).to_string()
}

pub fn package_table(id: &str) -> String {
    corpus_entry(id).package_table()
}

/// The `reach` binary, to be run in `folder`.
pub fn reach(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reach"));
    command.current_dir(folder).env("NO_COLOR", "1");
    command
}

/// A finished process.
#[derive(Debug)]
pub struct Ran {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { code: status.code(), stdout, stderr }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "no {text:?} in\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }
}
