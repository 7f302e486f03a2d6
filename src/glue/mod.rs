//! Turns a package's wasm-bindgen glue into one ES5 function that serves every rung.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::wasm;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Files {
    pub entry: String,
    pub sources: BTreeMap<String, Vec<u8>>,
    pub unreadable: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub find: Option<String>,
    pub replace: Option<String>,
    pub structure: Option<String>,
    pub count: Option<usize>,
}

impl Patch {
    pub fn check(&self) -> Result<()> {
        Ok(())
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Settings {
    pub global: Option<String>,
    pub init: Option<String>,
    pub patches: Vec<(String, Patch)>,
    pub keep: Option<Kept>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Web,
    Bundler,
    Nodejs,
    NoModules,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Built {
    pub script: String,
    pub target: Target,
    pub global: Option<String>,
    pub init: Option<String>,
    pub init_takes_object: bool,
    pub patches: BTreeMap<String, usize>,
    pub api: Vec<String>,
    pub host_services: Vec<String>,
    pub links: Links,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub api: BTreeSet<String>,
    pub exports: BTreeSet<String>,
    pub imports: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    StartUp,
    Api(String),
    Import(String),
    Function(String),
    Export(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Links {}

pub type ImportsReached<'a> = dyn FnMut(&BTreeSet<String>) -> Result<BTreeSet<String>> + 'a;

impl Links {
    pub fn keep(&self, _api: &BTreeSet<String>, _imports_reached: &mut ImportsReached) -> Result<Kept> {
        Err(Error::input("glue is not supported yet"))
    }

    /// The shortest chain to `goal` from an API name or start-up or, failing those, from an import.
    pub fn why(&self, _kept: &Kept, _goal: &Step) -> Option<Vec<Step>> {
        None
    }
}

pub fn discover(
    _entry: &str,
    _module: &wasm::Module,
    _read: &mut dyn FnMut(&str) -> Result<Vec<u8>>,
) -> Result<Files> {
    Err(Error::input("glue is not supported yet"))
}

pub fn build(_files: &Files, _module: &wasm::Module, _settings: &Settings) -> Result<Built> {
    Err(Error::input("glue is not supported yet"))
}
