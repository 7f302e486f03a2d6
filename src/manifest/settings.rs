//! The tables that stand once in a manifest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::source::{Place, Source};
use super::{Size, locate, names};
use crate::error::{Error, Result};

/// A file that the manifest names.
#[derive(Debug, Clone)]
pub struct Input {
    pub path: PathBuf,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    pub glue: Option<Input>,
    pub wasm: Input,
    pub global: Option<String>,
    pub init: Option<String>,
    /// The folder that the glue's imports must stay in, where that is not the glue's own.
    pub root: Option<Input>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PackageKeys {
    name: Spanned<String>,
    glue: Option<Spanned<String>>,
    wasm: Spanned<String>,
    global: Option<Spanned<String>>,
    init: Option<Spanned<String>>,
    root: Option<Spanned<String>>,
    /// TOML puts a top-level key here when it is written below `[package]`.
    pub targets: Option<Vec<Spanned<String>>>,
}

pub(super) fn input(path: &Spanned<String>, source: &Source, dir: &Path) -> Input {
    Input { path: locate(dir, path.get_ref()), place: source.place(path.span()) }
}

impl PackageKeys {
    pub(super) fn check(self, source: &Source, dir: &Path) -> Result<Package> {
        names::check("package name", self.name.get_ref(), "-.")
            .map_err(|error| source.place(self.name.span()).blame(error))?;
        if let (None, Some(key)) = (&self.glue, self.global.as_ref().or(self.init.as_ref())) {
            let error =
                source.place(key.span()).error("`global` and `init` describe glue, and there is none");
            return Err(error.remedy("add `glue`, or remove this key"));
        }
        Ok(Package {
            name: self.name.into_inner(),
            glue: self.glue.map(|glue| input(&glue, source, dir)),
            wasm: input(&self.wasm, source, dir),
            root: self.root.map(|root| input(&root, source, dir)),
            global: self.global.map(Spanned::into_inner),
            init: self.init.map(Spanned::into_inner),
        })
    }
}

#[derive(Debug, Clone, serde::Serialize, Deserialize)]
pub struct Loader {
    pub file: String,
    pub global: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LoaderKeys {
    file: Option<Spanned<String>>,
    global: Option<Spanned<String>>,
}

impl LoaderKeys {
    pub(super) fn check(self, package: &str, source: &Source) -> Result<Loader> {
        if let Some(file) = &self.file {
            let place = source.place(file.span());
            names::check("loader file", file.get_ref(), "-.").map_err(|error| place.blame(error))?;
            if ![".js", ".cjs"].iter().any(|extension| file.get_ref().ends_with(extension)) {
                return Err(place
                    .error("the loader is a classic script")
                    .remedy("end its name with .js or .cjs"));
            }
        }
        if let Some(global) = &self.global {
            let is_letter = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '$');
            let name = global.get_ref();
            if !name.starts_with(is_letter) || !name.chars().all(|c| is_letter(c) || c.is_ascii_digit()) {
                let error =
                    source.place(global.span()).error(format!("`{name}` is not a JavaScript identifier"));
                return Err(error.remedy("use only ASCII letters, digits, `_` and `$`, and no digit first"));
            }
        }
        Ok(Loader {
            file: self.file.map_or_else(|| format!("{package}-load.js"), Spanned::into_inner),
            global: self.global.map_or_else(|| names::loader_global(package), Spanned::into_inner),
        })
    }
}

/// `[output]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Output {
    gzip: Option<Level<9>>,
    brotli: Option<Level<11>>,
    /// Write `.gz` and `.br` beside each file.
    pub precompress: bool,
    pub check_page: bool,
}

impl Output {
    pub fn gzip_level(&self) -> u32 {
        self.gzip.map_or(if self.precompress { 9 } else { 6 }, |level| level.0)
    }

    pub fn brotli_level(&self) -> u32 {
        self.brotli.map_or(if self.precompress { 11 } else { 5 }, |level| level.0)
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
struct Level<const HIGHEST: u32>(u32);

impl<const HIGHEST: u32> TryFrom<i64> for Level<HIGHEST> {
    type Error = String;

    fn try_from(level: i64) -> Result<Self, String> {
        let level = u32::try_from(level).ok().filter(|level| (1..=HIGHEST).contains(level));
        level.map(Self).ok_or_else(|| format!("expected a level from 1 to {HIGHEST}"))
    }
}

/// `[cache]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cache {
    pub limit: Size,
}

impl Default for Cache {
    fn default() -> Self {
        Self { limit: Size(1_000_000_000) }
    }
}

/// `[typedwasm]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TypedWasmKeys {
    pub producers: BTreeMap<String, Spanned<String>>,
}

/// One entry of `targets`.
#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    pub engine: super::engines::Engine,
    pub place: Place,
}

pub(super) fn targets(names: Vec<Spanned<String>>, source: &Source) -> Result<Vec<Target>> {
    Error::collect(names.into_iter().map(|name| {
        let place = source.place(name.span());
        let engine = super::engines::Engine::parse(name.get_ref()).map_err(|error| place.blame(error))?;
        Ok(Target { name: name.into_inner(), engine, place })
    }))
}
