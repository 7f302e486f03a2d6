//! What the loader knows about an output folder. Paths are relative to it and separated by `/`.

use serde::{Deserialize, Serialize};

use crate::wasm::Features;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoaderPlan {
    /// The package's name, as given to `runtime_script` and `j_script`.
    pub name: String,
    /// The loader's own file.
    pub file: String,
    /// The global that the loader defines in a page or worker.
    pub global: String,
    /// The output of `runtime_script`.
    pub runtime: String,
    /// The package's glue; `None` for a bare module.
    pub glue: Option<Shipped>,
    pub profiles: Vec<Profile>,
    /// In order of preference, beginning with the one named `shipped`.
    pub rungs: Vec<Rung>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shipped {
    pub file: String,
    pub entry: ShippedEntry,
    /// The init function wants `{ module_or_path }`, and warns about a bare argument.
    pub init_takes_object: bool,
    /// The late built-ins that it names, as paths from the global object.
    pub needs: Vec<String>,
    /// The glue's TypeScript declarations, where the package has them.
    pub types: Option<String>,
}

/// How the package's own glue is loaded and initialised.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ShippedEntry {
    /// An ES module with an init function among its exports, usually `default`.
    Module { init: String },
    /// A classic script. Without `init`, the global is itself the init function.
    Script { global: String, init: Option<String> },
    /// A CommonJS module that reads its own wasm.
    CommonJs,
    /// Only a bundler can load it.
    Bundler,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    /// Small enough to take WebAssembly on an early engine.
    pub early: bool,
    /// The names of the package's API that this profile leaves out. `Class.member` names a static
    /// member or an enum's variant, and follows its `Class`.
    pub outside: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rung {
    pub name: String,
    /// Its files are outputs of `j_script`, not modules.
    pub javascript: bool,
    pub builds: Vec<Build>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Build {
    /// `None` for the one build of a rung that is always the full module.
    pub profile: Option<String>,
    pub file: String,
    /// What this file really uses.
    pub features: Features,
}

impl LoaderPlan {
    /// The loader's file without its extension, from which its companions take their names.
    pub(super) fn stem(loader_file: &str) -> &str {
        loader_file.strip_suffix(".js").or(loader_file.strip_suffix(".cjs")).unwrap_or(loader_file)
    }

    pub(super) fn entry(&self) -> Option<&ShippedEntry> {
        self.glue.as_ref().map(|glue| &glue.entry)
    }
}
