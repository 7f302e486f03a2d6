//! The command line, as users run it, in a temporary folder.

mod cache;
mod commands;
mod docs;
mod full_install;
mod guards;
mod inputs;
#[cfg(unix)]
mod limits;
mod manifest;
mod output;
mod profiles;
mod publish;
mod record;
mod sharing;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use reach::graph::Digest;
use tempfile::TempDir;

use crate::support::{self, Ran};

const PACKAGE: &str = "[package]\nname = \"calc\"\nwasm = \"calc.wasm\"\n";

/// `add(a, b)` gives `a + b + seed`.
fn calc(seed: u32) -> Vec<u8> {
    wat::parse_str(include_str!("../../fixtures/make/calc.wat").replace("1000", &seed.to_string())).unwrap()
}

/// Every file below `folder`, with its hash.
fn tree(folder: &Path) -> BTreeMap<String, Digest> {
    let files = reach::conform::read_tree(folder, "").unwrap();
    files.into_iter().map(|(name, bytes)| (name, Digest::of(bytes))).collect()
}

struct Project(TempDir);

impl Project {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The bare module `calc`, with `tables` below its `[package]`.
    fn calc(tables: &str) -> Self {
        let project = Self::empty();
        project.write("calc.wasm", calc(1000));
        project.declare(tables);
        project
    }

    /// A small wasm-bindgen package in `pkg/`, with no manifest.
    fn with_blake3() -> Self {
        let project = Self::empty();
        project.copy(&support::package("blake3").join("dist/wasm/web"), "pkg");
        project
    }

    fn copy(&self, folder: &Path, to: &str) {
        for (name, bytes) in reach::conform::read_tree(folder, "").unwrap() {
            self.write(&format!("{to}/{name}"), bytes);
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no {from:?} in {name}");
        self.write(name, text.replacen(from, to, 1));
    }

    fn declare(&self, tables: &str) {
        self.write("reach.toml", format!("{PACKAGE}{tables}"));
    }

    fn append(&self, tables: &str) {
        self.write("reach.toml", self.read("reach.toml") + tables);
    }

    fn command(&self, line: &str) -> Command {
        let mut command = support::reach(self.0.path());
        command.args(line.split_whitespace()).env_remove("REACH_CACHE_DIR");
        command
    }

    fn reach(&self, line: &str) -> Ran {
        support::run(&mut self.command(line))
    }

    /// Builds, and returns what `dist` then holds.
    #[track_caller]
    fn make(&self) -> BTreeMap<String, Digest> {
        self.reach("make").exits(0);
        self.dist()
    }

    fn dist(&self) -> BTreeMap<String, Digest> {
        tree(&self.path("dist"))
    }

    fn index(&self) -> reach::build::Index {
        reach::build::Index::read(&self.path("dist")).unwrap()
    }

    /// Loads `dist` on a Node, and returns the rung, a space, and the value or error of `expression`.
    #[track_caller]
    fn evaluate(&self, node: &str, options: &str, expression: &str) -> String {
        let script = format!(
            "require('./dist/{}').load({options}, function (error, r) {{ if (error) throw error; var api = r.api, value; \
             try {{ value = {expression}; }} catch (thrown) {{ value = thrown; }} console.log(r.rung + ' ' + value); }});",
            self.index().loader.file,
        );
        let mut node = Command::new(support::node(node));
        support::run(node.current_dir(self.0.path()).args(["-e", &script])).exits(0).stdout.trim().to_owned()
    }
}
