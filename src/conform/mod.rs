//! Pinned engines, and the workloads that must give the same results on each of them.

mod archive;
mod choice;
mod job;
mod matrix;
mod process;
pub mod report;
mod scripts;
mod sources;
pub mod store;
pub mod tool;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use crate::build::index::Index;
use crate::error::{Error, Result};
pub use matrix::run;
pub use scripts::Original;
pub use sources::{Sources, read_tree, write_new};
pub use tool::Tool;

/// `[test]`. Paths are relative to the manifest.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Test {
    pub workloads: Vec<String>,
    /// ES modules that import the package and write files.
    pub scripts: Vec<String>,
    /// Files and folders that workloads and scripts read.
    pub fixtures: Vec<String>,
    /// Seconds that one run may take.
    pub timeout: Option<std::num::NonZeroU32>,
}

pub struct Options<'a> {
    /// The output folder, as an absolute path.
    pub dist: &'a Path,
    /// The engines to run on.
    pub tools: BTreeMap<String, Tool>,
    /// It runs the reference, even if it is not among `tools`.
    pub reference: (String, Tool),
    /// Each list narrows the runs, unless it is empty.
    pub rungs: &'a [String],
    pub profiles: &'a [String],
    pub limit: Duration,
    pub allow_newer: bool,
    pub original: Original<'a>,
    pub progress: &'a dyn Progress,
}

pub trait Progress: Sync {
    fn downloading(&self, engine: &str, source: &str);
    /// There are `count` more steps to take.
    fn planned(&self, count: usize);
    fn stepped(&self);
}

/// What every run shares.
struct Session<'a> {
    index: &'a Index,
    sources: &'a Sources,
    options: &'a Options<'a>,
    /// Holds the staged sources.
    scratch: TempDir,
}

fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().map_err(|error| Error::io("write in", &std::env::temp_dir(), error))
}
