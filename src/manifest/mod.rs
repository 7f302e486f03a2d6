//! `reach.toml`, parsed and checked. The declarations in `recipes/` go through the same code.

mod declared;
pub mod engines;
mod names;
mod profile;
mod rung;
mod settings;
mod size;
mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::DeTable;

pub use declared::Declared;
pub use names::{nearest, suggest};
pub use profile::{Budget, FULL, Measure, Profile};
pub use rung::{Recipe, Rung, SHIPPED};
pub use settings::{Input, Loader, Output, Package, Target};
pub use size::Size;
pub use source::{Place, Source};

use crate::error::{Error, Result};
use crate::record::Record;
use crate::{conform, glue, lower};
use settings::{LoaderKeys, PackageKeys, TypedWasmKeys};

pub const FILE_NAME: &str = "reach.toml";

const BUILT_IN: &str = concat!(
    include_str!("../../recipes/rungs.toml"),
    "\n",
    include_str!("../../recipes/patches.toml"),
    "\n[profile.full]\n"
);

const KEYS: [&str; 13] = [
    "package",
    "targets",
    "profile",
    "rung",
    "patch",
    "loader",
    "output",
    "custom-sections",
    "typedwasm",
    "cache",
    "tool",
    "test",
    "record",
];

/// Rungs, patches and profiles that are switched off are left out.
#[derive(Debug, Clone)]
pub struct Manifest {
    pub path: PathBuf,
    /// What relative paths start from. Empty for the working directory.
    pub dir: PathBuf,
    /// The files that `from` names.
    pub profile_files: Vec<PathBuf>,
    pub package: Package,
    pub targets: Vec<Target>,
    pub profiles: Vec<Profile>,
    pub rungs: Vec<Declared<Rung>>,
    pub patches: Vec<Declared<glue::Patch>>,
    pub loader: Loader,
    pub output: Output,
    pub custom_sections: lower::CustomSections,
    /// The modules whose regions this one imports, by module name.
    pub producers: BTreeMap<String, Input>,
    pub cache_limit: Size,
    /// Only the manifest's own; see [`conform::Tool::with_built_in`].
    pub tools: BTreeMap<String, conform::Tool>,
    pub test: conform::Test,
    pub record: Option<Record>,
}

/// Keeps each table's error while the others are read, so that all are reported together.
#[derive(Default)]
struct Faults(Vec<Error>);

impl Faults {
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }
}

impl Manifest {
    /// `path` is the manifest, or the folder that holds it.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_noting_files(path).0
    }

    /// Also returns the profile files that it tried to read, even if it failed.
    pub fn load_noting_files(path: &Path) -> (Result<Self>, Vec<PathBuf>) {
        let (path, mut profile_files) = (file_at(path), Vec::new());
        let source = if path.exists() {
            Source::read(&path)
        } else {
            Err(Error::input(format!("there is no manifest at {}", path.display()))
                .remedy("write one with `reach init DIR`, or name it with --manifest-path"))
        };
        (source.and_then(|source| Self::read(&source, &path, &mut profile_files)), profile_files)
    }

    /// Reads no file but those that a profile's `from` names.
    pub fn parse(source: &Source, path: &Path) -> Result<Self> {
        Self::read(source, path, &mut Vec::new())
    }

    fn read(source: &Source, path: &Path, profile_files: &mut Vec<PathBuf>) -> Result<Self> {
        let dir = path.parent().unwrap_or(Path::new("")).to_owned();
        let built_in = Source::new("the built-in recipes", BUILT_IN);
        let (mut root, mut defaults) = (source.parse()?, built_in.parse()?);
        let mut faults = Faults(unknown_keys(&root, source));

        let mut merged = |kind| declared::merge(kind, [(&built_in, &mut defaults), (source, &mut root)]);
        let rungs = faults.note(merged("rung").and_then(rung::read));
        let patches = faults.note(merged("patch").and_then(|tables| {
            Error::collect(tables.into_iter().filter(|table| table.enabled).map(|table| {
                let patch = table.declare::<glue::Patch>()?;
                patch.value.check().map_err(|error| patch.place.blame(error))?;
                Ok(patch)
            }))
        }));
        let profiles =
            merged("profile").and_then(|tables| profile::read(tables, source, &dir, profile_files));
        let profiles = faults.note(profiles);
        if let (Some(rungs), Some(profiles)) = (&rungs, &profiles) {
            faults.note(check_budgets(profiles, rungs));
        }

        let mut targets: Vec<Spanned<String>> =
            faults.note(optional(&mut root, "targets", source)).unwrap_or_default();
        let package =
            faults.note(optional(&mut root, "package", source).and_then(|keys: Option<PackageKeys>| {
                let mut keys = keys.ok_or_else(|| {
                    Error::input("the manifest has no [package] table")
                        .in_file(&source.name)
                        .remedy("add one with `name` and `wasm`, as `reach init DIR` does")
                })?;
                targets.extend(keys.targets.take().into_iter().flatten());
                keys.check(source, &dir)
            }));
        let targets = faults.note(settings::targets(targets, source));
        let loader = faults.note(optional(&mut root, "loader", source).and_then(|keys: LoaderKeys| {
            keys.check(package.as_ref().map_or("", |package| &package.name), source)
        }));
        let custom_sections = faults.note(optional(&mut root, "custom-sections", source));
        let typedwasm = faults.note(optional::<TypedWasmKeys>(&mut root, "typedwasm", source));
        let cache = faults.note(optional::<settings::Cache>(&mut root, "cache", source));
        let output = faults.note(optional(&mut root, "output", source));
        let tools = faults.note(optional(&mut root, "tool", source));
        let test = faults.note(optional(&mut root, "test", source));
        let record = optional(&mut root, "record", source).map_err(|mut error| {
            error.problems[0].remedy =
                Some("restore [record], or delete it and run `reach record`".to_owned());
            error
        });
        let record = faults.note(record);

        faults.0.sort_by_key(|error| {
            error.problems[0].excerpt.as_ref().map_or(usize::MAX, |(_, span)| span.start)
        });
        Error::all(faults.0)?;
        let assemble = || {
            let producers = typedwasm?.producers.into_iter();
            Some(Self {
                path: path.to_owned(),
                producers: producers
                    .map(|(name, path)| (name, settings::input(&path, source, &dir)))
                    .collect(),
                dir,
                profile_files: profile_files.clone(),
                package: package?,
                targets: targets?,
                profiles: profiles?,
                rungs: rungs?,
                patches: patches?,
                loader: loader?,
                output: output?,
                custom_sections: custom_sections?,
                cache_limit: cache?.limit,
                tools: tools?,
                test: test?,
                record: record?,
            })
        };
        Ok(assemble().expect("a table is missing only where there is a fault"))
    }

    /// The rungs of a manifest that declares none.
    pub fn built_in_rungs() -> Result<Vec<Declared<Rung>>> {
        let source = Source::new("the built-in recipes", BUILT_IN);
        rung::read(declared::merge(
            "rung",
            [(&source, &mut source.parse()?), (&source, &mut DeTable::new())],
        )?)
    }

    pub fn profile(&self, name: &str) -> Result<&Profile> {
        self.profiles.iter().find(|profile| profile.name == name).ok_or_else(|| {
            Error::input(format!("there is no profile `{name}`"))
                .in_file(self.path.display())
                .remedy(suggest(name, self.profiles.iter().map(|profile| profile.name.as_str())))
        })
    }
}

/// The manifest that `--manifest-path` means, which may name its folder.
pub fn file_at(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() }
}

/// A path as a manifest gives it. `\` separates folders on every host, so that one manifest serves all.
pub fn locate(dir: &Path, path: &str) -> PathBuf {
    dir.join(path.replace('\\', "/"))
}

fn optional<T: DeserializeOwned + Default>(root: &mut DeTable<'_>, key: &str, source: &Source) -> Result<T> {
    root.remove(key).map_or_else(|| Ok(T::default()), |value| source.decode(value, &[]))
}

fn unknown_keys(root: &DeTable<'_>, source: &Source) -> Vec<Error> {
    let unknown = root.keys().filter(|key| !KEYS.contains(&key.get_ref().as_ref()));
    let refuse = |key: &Spanned<toml::de::DeString<'_>>| {
        let (name, place) = (key.get_ref().as_ref(), source.place(key.span()));
        place.error(format!("unknown key `{name}`")).remedy(match name {
            "name" | "glue" | "wasm" => "move it below the header [package]".to_owned(),
            _ => suggest(name, KEYS),
        })
    };
    unknown.take(Error::MOST_JOINED).map(refuse).collect()
}

/// A budget that names no rung would never fail.
fn check_budgets(profiles: &[Profile], rungs: &[Declared<Rung>]) -> Result<()> {
    let names = || rungs.iter().filter(|rung| rung.value.profiles).map(|rung| rung.name.as_str());
    Error::all(profiles.iter().flat_map(|profile| &profile.budgets).filter_map(|budget| {
        let rung = budget.rung.as_ref().filter(|rung| !names().any(|name| name == *rung))?;
        let error = budget.place.error(format!("`{rung}` is not a rung that is built for each profile"));
        Some(error.remedy(suggest(rung, names())))
    }))
}
