//! Pinned engines, and the workloads that must give the same results on each of them.

mod archive;
pub mod store;
pub mod tool;

pub use tool::Tool;

/// `[test]`. Paths are relative to the manifest.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Test {
    pub workloads: Vec<String>,
    /// ES modules that import the package and write files.
    pub scripts: Vec<String>,
    /// Files and folders that the scripts read.
    pub fixtures: Vec<String>,
    /// Seconds that one run may take.
    pub timeout: Option<u64>,
}
