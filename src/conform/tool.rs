//! `[tool.NAME]`: an engine, where it comes from, and what the loader should do on it.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};

use serde::{Deserialize, Serialize};

use crate::wasm::Features;

/// Every key is optional, so that a manifest's table can change one key of a built-in tool.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tool {
    pub enabled: Option<bool>,
    pub url: Option<Source>,
    /// `NAME=VERSION` or `NAME=VERSION=BUILD`, from conda-forge.
    pub conda: Option<Source>,
    pub npm: Option<Source>,
    /// An archive or a program. A bare name is also looked for on PATH.
    pub path: Option<Source>,
    /// By platform. Each source has its own archive, so a platform may list several.
    pub sha256: Option<BTreeMap<String, Hashes>>,
    /// The program inside the archive, below its top folder.
    pub bin: Option<String>,
    pub shell: Option<Shell>,
    pub args: Option<Vec<String>>,
    /// The lowest rung that the loader may choose here.
    pub rung: Option<String>,
    /// Everything that the engine has. With it, the loader's choice must be exact.
    pub features: Option<Features>,
    /// The engine has WebAssembly, but of the line that the loader avoids.
    pub early: Option<bool>,
    /// The engine runs the shipped build that all others are compared with, and every forced rung.
    pub reference: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a string, or a table of strings by platform")]
pub enum Source {
    Everywhere(String),
    ByPlatform(BTreeMap<String, String>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a SHA-256 in hexadecimal, or a list of them")]
pub enum Hashes {
    One(String),
    Several(Vec<String>),
}

/// How a program takes a script and reads files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    Node,
    Duktape,
    SpiderMonkey,
    JavaScriptCore,
}

/// This machine, as `sha256` names it: `linux-x86_64`, `macos-aarch64`.
pub fn platform() -> String {
    format!("{OS}-{ARCH}")
}

impl Source {
    pub fn here(&self) -> Option<&str> {
        match self {
            Self::Everywhere(source) => Some(source),
            Self::ByPlatform(sources) => sources.get(&platform()).map(String::as_str),
        }
    }
}

impl Tool {
    /// The built-in tools, changed and added to by a manifest's. Switched-off tools are included.
    pub fn with_built_in(declared: &BTreeMap<String, Tool>) -> BTreeMap<String, Tool> {
        let mut tools: BTreeMap<String, BTreeMap<String, Tool>> =
            toml::from_str(include_str!("../../recipes/tools.toml"))
                .expect("a test reads recipes/tools.toml");
        let mut tools = tools.remove("tool").unwrap_or_default();
        if declared.values().any(|tool| tool.reference == Some(true)) {
            tools.values_mut().for_each(|tool| tool.reference = None);
        }
        for (name, tool) in declared {
            let merged = tool.clone().over(tools.remove(name).unwrap_or_default());
            tools.insert(name.clone(), merged);
        }
        tools
    }

    /// Declaring a tool switches it on. A new source replaces all of the built-in ones, with their pins.
    fn over(self, built_in: Tool) -> Tool {
        let has_source =
            [&self.url, &self.conda, &self.npm, &self.path].iter().any(|source| source.is_some());
        let sources = if has_source { Tool::default() } else { built_in.clone() };
        Tool {
            enabled: self.enabled,
            url: self.url.or(sources.url),
            conda: self.conda.or(sources.conda),
            npm: self.npm.or(sources.npm),
            path: self.path.or(sources.path),
            sha256: self.sha256.or(sources.sha256),
            bin: self.bin.or(built_in.bin),
            shell: self.shell.or(built_in.shell),
            args: self.args.or(built_in.args),
            rung: self.rung.or(built_in.rung),
            features: self.features.or(built_in.features),
            early: self.early.or(built_in.early),
            reference: self.reference.or(built_in.reference),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    /// The hashes that an archive may have on this platform, in lower case.
    pub fn pins(&self) -> Vec<String> {
        let pins = match self.sha256.as_ref().and_then(|pins| pins.get(&platform())) {
            None => &[][..],
            Some(Hashes::One(pin)) => std::slice::from_ref(pin),
            Some(Hashes::Several(pins)) => pins,
        };
        pins.iter().map(|pin| pin.trim().to_ascii_lowercase()).collect()
    }
}
