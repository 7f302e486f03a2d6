//! Which engine has which feature, from `recipes/engines.toml`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use super::nearest;
use crate::error::{Error, Result};
use crate::wasm::{Feature, Features};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../recipes/engines.toml")).expect("the built-in engine table is valid")
});

#[derive(Deserialize)]
struct Table {
    browser: BTreeMap<String, Browser>,
    television: BTreeMap<String, Television>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Browser {
    pub title: String,
    #[serde(default)]
    aliases: Vec<String>,
    pub typed_arrays: Version,
    wasm: Version,
    settled: Version,
    modern: Version,
    features: BTreeMap<Feature, Version>,
}

#[derive(Deserialize)]
pub struct Television {
    pub title: String,
    aliases: Vec<String>,
    years: Vec<(u32, String)>,
}

pub fn browsers() -> impl Iterator<Item = (&'static str, &'static Browser)> {
    TABLE.browser.iter().map(|(name, browser)| (name.as_str(), browser))
}

pub fn televisions() -> impl Iterator<Item = (&'static str, &'static Television)> {
    TABLE.television.iter().map(|(name, television)| (name.as_str(), television))
}

impl Browser {
    /// The oldest version that runs a module with these features, if any does.
    pub fn oldest_with(&self, features: Features) -> Option<Version> {
        features.iter().try_fold(self.wasm, |oldest, feature| Some(oldest.max(*self.features.get(&feature)?)))
    }

    fn at(&self, version: Version) -> Engine {
        let shipped = self.features.iter().filter(|(_, first)| **first <= version);
        Engine {
            typed_arrays: version >= self.typed_arrays,
            wasm: version >= self.wasm,
            early: version >= self.wasm && version < self.settled,
            modern: version >= self.modern,
            features: shipped.map(|(feature, _)| *feature).collect(),
        }
    }
}

impl Television {
    pub fn models(&self) -> impl Iterator<Item = (u32, Engine)> {
        self.years.iter().map(|(year, engine)| (*year, Engine::parse(engine).expect("a listed browser")))
    }
}

/// What one version of an engine can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Engine {
    pub typed_arrays: bool,
    pub wasm: bool,
    /// Has WebAssembly, but the loader prefers JavaScript on it.
    pub early: bool,
    /// Runs current wasm-bindgen glue as it is shipped.
    pub modern: bool,
    pub features: Features,
}

impl Engine {
    /// Reads "safari 14", "node 12.5" or "tizen 2018".
    pub fn parse(text: &str) -> Result<Self> {
        let lowercase = text.to_lowercase();
        let (family, number) = lowercase.split_at(lowercase.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let family = family.trim();
        let Some(version) = Version::parse(number).filter(|_| !family.is_empty()) else {
            return Err(Error::input(format!("`{text}` is not an engine and a version"))
                .remedy("write it like \"safari 14\", \"node 12.5\" or \"tizen 2018\""));
        };
        let is_named = |name: &str, aliases: &[String]| name == family || aliases.iter().any(|a| a == family);
        if let Some((_, browser)) = browsers().find(|(name, browser)| is_named(name, &browser.aliases)) {
            return Ok(browser.at(version));
        }
        if let Some((name, set)) = televisions().find(|(name, set)| is_named(name, &set.aliases)) {
            let (first, last) = (set.years[0].0, set.years[set.years.len() - 1].0);
            return set
                .models()
                .find(|(year, _)| *year == version.major)
                .map(|(_, engine)| engine)
                .ok_or_else(|| {
                    Error::input(format!("`{text}` is not a model year that reach knows"))
                        .remedy(format!("name a year from \"{name} {first}\" to \"{name} {last}\""))
                });
        }
        let known: Vec<&str> = browsers().map(|b| b.0).chain(televisions().map(|t| t.0)).collect();
        Err(Error::input(format!("unknown engine `{family}`")).remedy(match nearest(family, known.clone()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use one of {}", known.join(", ")),
        }))
    }

    /// Whether it runs a module that uses `features`.
    pub fn runs(&self, features: Features) -> bool {
        self.wasm && features.without(self.features).is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    major: u32,
    minor: u32,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let parts: Vec<u32> = text.trim().split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        Some(Self { major: parts[0], minor: parts.get(1).copied().unwrap_or(0) })
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a version")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.minor {
            0 => write!(f, "{}", self.major),
            minor => write!(f, "{}.{minor}", self.major),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(Engine::parse("node 8.9").unwrap().early);
        assert!(!Engine::parse("Node8.10.0").unwrap().early);
        assert!(!Engine::parse("node 12.4").unwrap().features.has(Feature::BulkMemory));
        assert!(Engine::parse("node 12.22").unwrap().features.has(Feature::BulkMemory));
    }

    #[test]
    fn televisions_get_reference_types_in_2024() {
        for (_, set) in televisions() {
            for (year, engine) in set.models() {
                assert_eq!(engine.wasm, year >= 2020);
                assert_eq!(engine.features.has(Feature::ReferenceTypes), year >= 2024);
            }
        }
    }
}
