//! Rewrites a module for an engine that lacks some of its features. `docs/rungs.md` has the design.

pub mod code;
pub mod library;
mod live;
pub mod program;
mod prune;
mod renumber;
mod sections;
mod signatures;
pub mod simd;
pub mod walk;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::prune::Reach;
pub use self::sections::CustomSections;
use crate::error::{Error, Result};
use crate::wasm::{Features, Module, Scan};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub features: Features,
    /// The output is for `js::compile`.
    pub javascript: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Keep only these exports, and what they reach.
    pub exports: Option<BTreeSet<String>>,
    pub custom_sections: CustomSections,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lowered {
    pub wasm: Vec<u8>,
    /// What the output really uses.
    pub features: Features,
    /// The module and name of each import of the original that is still needed.
    pub imports: Vec<(String, String)>,
    pub dropped_sections: Vec<String>,
}

/// Everything that would stop `lower`, all together, without lowering a body.
pub fn check(module: &Module<'_>, scan: &Scan, exports: Option<&BTreeSet<String>>) -> Result<()> {
    check_reach(module, &Reach::of(module, scan, exports)?, exports)
}

fn check_reach(module: &Module<'_>, reach: &Reach<'_, '_>, exports: Option<&BTreeSet<String>>) -> Result<()> {
    let unknown = exports.and_then(|exports| prune::check_exports(module, exports).err());
    Error::all(unknown.into_iter().chain(reach.check().err()))
}

pub fn lower(module: &Module<'_>, scan: &Scan, target: &Target, options: &Options) -> Result<Lowered> {
    let reach = Reach::of(module, scan, options.exports.as_ref())?;
    check_reach(module, &reach, options.exports.as_ref())?;
    let (imports, _) = (reach.imports(), reach.keeps_all_imports());
    reach.into_program()?;
    if !scan.features.without(target.features).is_empty() {
        return Err(Error::input("lowering is not written yet"));
    }
    Ok(Lowered {
        wasm: module.bytes.to_vec(),
        features: scan.features,
        imports,
        dropped_sections: Vec::new(),
    })
}

/// An ES5 expression that makes a lowered module look like the original. It suits every profile.
pub fn adapter(_module: &Module<'_>, _scan: &Scan, _target: &Target) -> Result<String> {
    Ok(include_str!("../../recipes/boundary/unchanged.js").trim().trim_end_matches(';').to_owned())
}
