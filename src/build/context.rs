//! What the nodes borrow, and the questions about a package that need both its glue and its module.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::inputs::{self, Glue, LARGEST_MODULE, Package, rooted};
use crate::error::{Error, Result};
use crate::manifest::{Manifest, Profile};
use crate::wasm::Scan;
use crate::{glue, lower};

#[derive(Default, Serialize, Deserialize)]
pub struct Selection {
    pub kept: glue::Kept,
    /// The rest of the package's API, then its static members and variants as `Name.member`.
    pub outside: Vec<String>,
}

pub struct Context<'a> {
    pub manifest: &'a Manifest,
    pub package: Package<'a>,
    /// Filled by the node `scan`, before any node that reads it runs.
    pub scan: OnceLock<Scan>,
}

impl Context<'_> {
    pub fn with<T>(manifest: &Manifest, work: impl FnOnce(&Context<'_>) -> Result<T>) -> Result<T> {
        let wasm = Arc::new(inputs::read(&manifest.package.wasm, LARGEST_MODULE)?);
        work(&Context { manifest, package: Package::read(manifest, &wasm)?, scan: OnceLock::new() })
    }

    pub fn scan(&self) -> &Scan {
        self.scan.get().expect("a node that reads the scan has `scan` as an input")
    }

    pub fn in_module(&self, error: Error) -> Error {
        error.in_file(self.manifest.package.wasm.path.display())
    }

    pub fn module_size(&self) -> u64 {
        self.package.module.bytes.len() as u64
    }

    pub fn build_glue(&self, glue: &Glue, keep: Option<glue::Kept>) -> Result<glue::Built> {
        let (package, patches) = (&self.manifest.package, &self.manifest.patches);
        let settings = glue::Settings {
            global: package.global.clone(),
            init: package.init.clone(),
            patches: patches.iter().map(|patch| (patch.name.clone(), patch.value.clone())).collect(),
            keep,
        };
        glue::build(&glue.files, &self.package.module, &settings).map_err(|error| {
            let each = error.problems.into_iter().map(|problem| {
                let patch =
                    patches.iter().find(|patch| problem.cause.contains(&format!("patch `{}`", patch.name)));
                let mut error = Error { kind: error.kind, problems: vec![problem] };
                match patch {
                    Some(patch) if error.problems[0].excerpt.is_none() => {
                        error.problems[0].file = None;
                        patch.place.blame(error)
                    }
                    _ => rooted(error.in_file(&glue.files.entry), &glue.root),
                }
            });
            Error::all(each).expect_err("an error has a problem")
        })
    }

    /// The names that a page can use: the glue's, or a bare module's exports.
    pub fn api(&self, glue: Option<&glue::Built>) -> Vec<String> {
        let exports = || self.package.module.exports.iter().map(|export| export.name.to_owned()).collect();
        glue.map_or_else(exports, |glue| glue.api.clone())
    }

    /// What `profile` keeps of glue and module, each keeping more of the other until neither grows.
    pub fn select(&self, profile: &Profile, glue: Option<&glue::Built>) -> Result<Selection> {
        let (module, mut outside) = (&self.package.module, self.api(glue));
        let names = profile.select(&outside)?;
        let kept = match glue {
            None => glue::Kept { api: names.clone(), exports: names, ..glue::Kept::default() },
            Some(glue) => glue.links.keep(&names, &mut |exports| {
                let imports = lower::Reach::of(module, self.scan(), Some(exports))?.imports();
                Ok(imports.into_iter().map(|(_, name)| name).collect())
            })?,
        };
        outside.retain(|name| !kept.api.contains(name));
        let members =
            glue.iter().flat_map(|glue| &glue.members).filter(|(name, _)| !kept.api.contains(*name));
        outside
            .extend(members.flat_map(|(name, all)| all.iter().map(move |member| format!("{name}.{member}"))));
        Ok(Selection { kept, outside })
    }
}
