//! `manifest.json`: what is in an output folder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::graph::{Artifact, Digest};
use crate::manifest::Loader;
use crate::manifest::engines::Engine;
use crate::wasm::Features;
use crate::wasm::typedwasm::Certificate;
use crate::{files, glue};

pub const FILE: &str = "manifest.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Index {
    /// The version. It comes first, which is how reach knows the file for its own.
    pub reach: String,
    pub name: String,
    /// Which of wasm-bindgen's targets the glue is. `None` for a bare module.
    pub target: Option<glue::Target>,
    pub loader: Loader,
    /// The script that the WebAssembly rungs run under.
    pub runtime: String,
    /// By path below `shipped/`.
    pub inputs: BTreeMap<String, Digest>,
    /// The levels behind the sizes in `files`.
    pub compression: Compression,
    /// Every file but this one.
    pub files: BTreeMap<String, File>,
    /// In the loader's order of preference, from `shipped`.
    pub rungs: Vec<Rung>,
    pub profiles: BTreeMap<String, Profile>,
    /// The number of places where each glue patch applied.
    pub patches: BTreeMap<String, usize>,
    /// What the glue takes from its host, and reach does not supply.
    pub host_services: Vec<String>,
    /// The typed-wasm region imports that were checked against their producers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub certificates: Vec<Certificate>,
    /// The engines that `reach test` runs, with their pins.
    pub tools: BTreeMap<String, serde_json::Value>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Compression {
    pub gzip: u32,
    pub brotli: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct File {
    pub sha256: Digest,
    pub integrity: String,
    pub raw: u64,
    /// A `.gz` or `.br` file has neither size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gzip: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brotli: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rung {
    pub name: String,
    pub recipe: Recipe,
    /// As declared. For `shipped`, what the module uses.
    pub features: Features,
    pub builds: Vec<Build>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recipe {
    Copy,
    Wasm,
    JavaScript,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Build {
    /// `None` on a rung that is always the full module.
    pub profile: Option<String>,
    pub file: String,
    /// What an engine needs to run it. A script needs none.
    pub features: Features,
    pub dropped_sections: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    /// The names that a page can use.
    pub exports: Vec<String>,
    /// It leaves some of the package's names out.
    pub reduced: bool,
    pub early: bool,
}

impl File {
    pub(super) fn of(artifact: &Artifact) -> Self {
        let sha256 = artifact.sha256;
        Self { sha256, integrity: sha256.integrity(), raw: artifact.size, gzip: None, brotli: None }
    }
}

impl Rung {
    pub fn is_javascript(&self) -> bool {
        self.recipe == Recipe::JavaScript
    }

    /// What a page that asks for `profile` gets on this rung.
    pub fn build_for(&self, profile: &str) -> Option<&Build> {
        self.builds.iter().find(|build| build.profile.as_ref().is_none_or(|own| own == profile))
    }

    pub fn runs_on(&self, engine: Engine, profile: &str) -> bool {
        self.build_for(profile).is_some_and(|build| match self.recipe {
            Recipe::JavaScript => engine.typed_arrays,
            Recipe::Copy | Recipe::Wasm => !engine.early && engine.runs(build.features),
        })
    }
}

impl Index {
    /// Reads that of an output folder.
    pub fn read(dir: &Path) -> Result<Self> {
        let (path, remedy) = (dir.join(FILE), "name a folder that `reach make` wrote");
        if !path.is_file() {
            return Err(Error::input(format!("{} has no {FILE}", dir.display())).remedy(remedy));
        }
        serde_json::from_slice(&files::read(&path, super::inputs::LARGEST_SCRIPT)?).map_err(|error| {
            Error::input(format!("this is not reach's {FILE}: {error}"))
                .in_file(path.display())
                .remedy(remedy)
        })
    }

    /// The first rung that `engine` can run.
    pub fn first_rung(&self, engine: Engine, profile: &str) -> Option<&Rung> {
        self.rungs.iter().find(|rung| rung.runs_on(engine, profile))
    }
}
