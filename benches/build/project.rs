//! A folder with a manifest, in which reach is timed.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::measure::{run, time};
use crate::support::{self, CorpusEntry};

pub struct Project {
    folder: TempDir,
    package: String,
}

impl Project {
    pub fn corpus(entry: &CorpusEntry) -> Self {
        Self::new(support::package_table(&entry.id))
    }

    pub fn bare(wasm: &[u8]) -> Self {
        let project = Self::new("[package]\nname = 'bare'\nwasm = 'bare.wasm'\n".to_owned());
        fs::write(project.path("bare.wasm"), wasm).unwrap();
        project
    }

    fn new(package: String) -> Self {
        let project = Self { folder: TempDir::new().unwrap(), package };
        project.declare("");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn dist(&self) -> PathBuf {
        self.path("dist")
    }

    /// Makes `tables` all that the manifest has beside `[package]`.
    pub fn declare(&self, tables: &str) {
        fs::write(self.path("reach.toml"), format!("{}{tables}", self.package)).unwrap();
    }

    pub fn reach(&self, args: &[&str]) -> Command {
        let mut command =
            Command::new(std::env::var_os("REACH_BIN").unwrap_or(env!("CARGO_BIN_EXE_reach").into()));
        command.args(args).current_dir(self.folder.path()).env_remove("REACH_CACHE_DIR");
        command
    }

    pub fn timed(&self, args: &[&str]) -> f64 {
        time(|| run(&mut self.reach(args)))
    }

    pub fn empty(&self) {
        _ = fs::remove_dir_all(self.dist());
        _ = fs::remove_dir_all(self.path(".reach-cache"));
    }

    /// The time of `reach make` with no outputs and an empty cache, which it fills.
    pub fn cold(&self, args: &[&str]) -> f64 {
        self.empty();
        self.timed(&[&["make"], args].concat())
    }
}
