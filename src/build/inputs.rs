//! The package's files, read once before the graph is laid out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::graph::{Artifact, Digest};
use crate::manifest::{Input, Manifest};
use crate::wasm::Module;
use crate::{files, glue};

/// The most that engines accept.
pub const LARGEST_MODULE: u64 = 1 << 30;
pub const LARGEST_SCRIPT: u64 = 64_000_000;

pub struct Package<'a> {
    pub module: Module<'a>,
    pub glue: Option<Glue>,
    /// Every file of the package, by its path below `shipped/`.
    pub files: BTreeMap<String, Artifact>,
    /// The module's key in `files`.
    pub wasm: String,
    /// Where those files are.
    pub paths: Vec<PathBuf>,
}

pub struct Glue {
    pub files: glue::Files,
    /// What the paths in `files` start from.
    pub root: PathBuf,
    /// The key of its TypeScript declarations in `Package::files`.
    pub types: Option<String>,
}

pub fn read(input: &Input, limit: u64) -> Result<Vec<u8>> {
    files::read(&input.path, limit).map_err(|error| input.place.blame(error))
}

impl<'a> Package<'a> {
    pub fn read(manifest: &Manifest, wasm: &'a Arc<Vec<u8>>) -> Result<Self> {
        let wasm_path = &manifest.package.wasm.path;
        let parse = || {
            let module = Module::parse(wasm).map_err(|error| error.in_file(wasm_path.display()))?;
            let glue = manifest
                .package
                .glue
                .as_ref()
                .map(|entry| Glue::read(manifest, entry, &module, &mut Vec::new()));
            Ok::<_, Error>((module, glue.transpose()?))
        };
        let (parsed, wasm) = rayon::join(parse, || Artifact::new(wasm.clone(), ""));
        let (module, mut glue) = parsed?;

        let (mut files, mut paths) = (BTreeMap::new(), vec![wasm_path.clone()]);
        if let Some(glue) = &mut glue {
            let types = glue.declarations()?;
            glue.types = types.as_ref().map(|(name, _)| name.clone());
            for (name, bytes) in glue.files.sources.clone().into_iter().chain(types) {
                paths.push(glue.root.join(&name));
                files.insert(name, Artifact::new(Arc::new(bytes), ""));
            }
        }
        // Where it lies among the glue's files, the glue may look for it there.
        let among_glue = glue.as_ref().and_then(|glue| below(&glue.root, wasm_path));
        let name = among_glue
            .unwrap_or_else(|| wasm_path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        files.insert(name.clone(), wasm);
        Ok(Self { module, glue, files, wasm: name, paths })
    }

    pub fn digests(&self) -> BTreeMap<String, Digest> {
        self.files.iter().map(|(name, artifact)| (name.clone(), artifact.sha256)).collect()
    }
}

impl Glue {
    /// Uses the smallest folder that holds all of the package's files, so that `shipped/` is laid out alike
    /// wherever the package is. `tried` gains each path that it opens, there or not.
    pub fn read(
        manifest: &Manifest,
        entry: &Input,
        module: &Module<'_>,
        tried: &mut Vec<PathBuf>,
    ) -> Result<Self> {
        let entry_bytes = read(entry, LARGEST_SCRIPT)?;
        let limit = outermost_root(manifest, files::folder_of(&entry.path))?;
        let not_text =
            || entry.place.error("a folder above the glue is not named in Unicode").remedy("rename it");
        let name = below(&limit, &entry.path).ok_or_else(not_text)?;
        let found = glue::discover(&name, module, &mut |file| {
            tried.push(limit.join(file));
            if file == name { Ok(entry_bytes.clone()) } else { read_within(&limit, &limit.join(file)) }
        });
        let glue::Files { entry, sources, unreadable } = found.map_err(|error| rooted(error, &limit))?;

        let wasm = below(&limit, &manifest.package.wasm.path);
        let holds_all = |folder: &&str| {
            sources.keys().chain(unreadable.keys()).chain(&wasm).all(|path| path.starts_with(folder))
        };
        let folder = entry.rmatch_indices('/').map(|(at, _)| &entry[..=at]).find(holds_all).unwrap_or("");
        let shorten = |path: String| path[folder.len()..].to_owned();
        let files = glue::Files {
            entry: shorten(entry.clone()),
            sources: sources.into_iter().map(|(path, bytes)| (shorten(path), bytes)).collect(),
            unreadable: unreadable.into_iter().map(|(path, why)| (shorten(path), why)).collect(),
        };
        Ok(Self { files, root: limit.join(folder), types: None })
    }

    pub fn declarations_path(&self) -> Option<String> {
        let (stem, extension) = self.files.entry.rsplit_once('.')?;
        Some(format!("{stem}.d.{}", extension.replace("js", "ts")))
    }

    fn declarations(&self) -> Result<Option<(String, Vec<u8>)>> {
        let Some(name) = self.declarations_path() else { return Ok(None) };
        let path = self.root.join(&name);
        let is_own = path.symlink_metadata().is_ok_and(|found| found.is_file());
        is_own.then(|| Ok((name, files::read(&path, LARGEST_SCRIPT)?))).transpose()
    }
}

/// The glue's errors name files from its root; a person needs them from the working directory.
pub fn rooted(mut error: Error, root: &Path) -> Error {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let root = root.strip_prefix(here).unwrap_or(root);
    for file in error.problems.iter_mut().filter_map(|problem| problem.file.as_mut()) {
        *file = root.join(&*file).display().to_string();
    }
    error
}

/// The folder that imports may not leave: `root`, or that of the package's own `package.json`, or the glue's.
/// A `package.json` at or above the manifest is the user's project, whose files are not for shipping.
fn outermost_root(manifest: &Manifest, glue_folder: &Path) -> Result<PathBuf> {
    let glue_folder = real(glue_folder)?;
    if let Some(root) = &manifest.package.root {
        let folder = real(&root.path).map_err(|error| root.place.blame(error))?;
        let outside =
            || root.place.error("the glue is not inside `root`").remedy("name a folder above the glue");
        return if glue_folder.starts_with(&folder) { Ok(folder) } else { Err(outside()) };
    }
    let project = real(files::folder_of(&manifest.path))?;
    let own = glue_folder.ancestors().take_while(|folder| !project.starts_with(folder));
    let package = own.into_iter().find(|folder| folder.join("package.json").is_file());
    Ok(package.unwrap_or(&glue_folder).to_owned())
}

fn read_within(limit: &Path, path: &Path) -> Result<Vec<u8>> {
    if !real(path)?.starts_with(limit) {
        return Err(Error::input(format!("{} is a link that leads out of the package", path.display()))
            .remedy("put a copy in its place, or set `root` in [package] to a folder that holds both"));
    }
    files::read(path, LARGEST_SCRIPT)
}

fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| Error::io("read", path, error).remedy("check the path"))
}

/// The `/`-separated path of `file` in `folder`, if it is there.
fn below(folder: &Path, file: &Path) -> Option<String> {
    let path = files::folder_of(file).canonicalize().ok()?.join(file.file_name()?);
    let parts = path.strip_prefix(folder.canonicalize().ok()?).ok()?.iter().map(|part| part.to_str());
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}
