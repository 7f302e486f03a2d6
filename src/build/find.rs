//! Finding the package in a folder, for `reach init`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Index, LARGEST_MODULE, LARGEST_SCRIPT};
use crate::error::{Error, Result};
use crate::manifest::Manifest;
use crate::wasm::Module;
use crate::{files, glue};

const DEEPEST_FOLDER: usize = 8;

/// A module, and what `[package]` should say of it.
#[derive(Debug, Default)]
pub struct Candidate {
    pub name: String,
    pub wasm: PathBuf,
    pub glue: Option<PathBuf>,
    /// Something that the user should check.
    pub doubt: Option<String>,
}

/// The modules at or below `path`, at least one, those for the web first.
pub fn modules(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).map_err(|error| Error::io("read", path, error).remedy("check the path"))?.is_dir()
    {
        return Ok(vec![path.to_owned()]);
    }
    let mut modules = Vec::new();
    walk(path, DEEPEST_FOLDER, &["wasm"], &mut modules);
    if modules.is_empty() {
        return Err(Error::input(format!("there is no .wasm file in {}", path.display())).remedy(
            "name the folder that wasm-pack or wasm-bindgen wrote, or the package's folder in node_modules",
        ));
    }
    let is_for_web = |module: &PathBuf| {
        module.strip_prefix(path).is_ok_and(|below| below.to_string_lossy().contains("web"))
    };
    modules.sort_by_key(|module| !is_for_web(module));
    Ok(modules)
}

/// Skips other packages, build folders and what reach itself wrote.
fn walk(dir: &Path, depth: usize, extensions: &[&str], found: &mut Vec<PathBuf>) {
    let mut entries: Vec<_> = fs::read_dir(dir).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_foreign = name == "node_modules" || name.as_encoded_bytes().starts_with(b".");
            if depth > 0 && !is_foreign && !path.join("CACHEDIR.TAG").exists() && Index::read(&path).is_err()
            {
                walk(&path, depth - 1, extensions, found);
            }
        } else if extensions.iter().any(|wanted| path.extension().is_some_and(|found| found == *wanted)) {
            found.push(path);
        }
    }
}

impl Candidate {
    /// Looks for the module's glue beside it, and then anywhere in `dir`, unless `glue` is given.
    pub fn of(wasm: &Path, dir: &Path, glue: Option<&Path>) -> Result<Self> {
        let bytes = files::read(wasm, LARGEST_MODULE)?;
        let module = Module::parse(&bytes).map_err(|error| error.in_file(wasm.display()))?;
        let stem = wasm.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.strip_suffix("_bg").unwrap_or(&stem);
        let mut candidate = Self { name: name(wasm, stem), wasm: wasm.to_owned(), ..Self::default() };

        let usual = ["js", "mjs", "cjs"].map(|extension| wasm.with_file_name(format!("{stem}.{extension}")));
        let mut scripts: Vec<PathBuf> = usual.into_iter().filter(|script| script.is_file()).collect();
        let is_ours = |name: &str| name.starts_with("__wbindgen") || name.starts_with("__wbg_");
        let is_bindgen = module.imports.iter().any(|import| is_ours(import.name))
            || module.exports.iter().any(|export| is_ours(export.name));
        if let Some(glue) = glue {
            files::read(glue, LARGEST_SCRIPT)?;
            scripts = vec![glue.to_owned()];
        } else if is_bindgen {
            walk(files::folder_of(wasm), 0, &["js", "mjs", "cjs"], &mut scripts);
            walk(dir, DEEPEST_FOLDER, &["js", "mjs", "cjs"], &mut scripts);
        }
        // Minifiers keep the names of imports and exports, so the glue is among the scripts that have one.
        let marker = module
            .imports
            .iter()
            .map(|import| import.name)
            .chain(module.exports.iter().map(|export| export.name));
        let marker = marker.filter(|name| is_ours(name)).max_by_key(|name| name.len()).unwrap_or_default();
        let mentions = |script: &Path, word: &str| {
            files::read(script, LARGEST_SCRIPT)
                .is_ok_and(|text| String::from_utf8_lossy(&text).contains(word))
        };
        let may_be_glue = |script: &&PathBuf| {
            glue.is_some() || script.file_stem().is_some_and(|own| own == stem) || mentions(script, marker)
        };
        // A hand-written entry has those names only through its imports, but it names the module's file.
        let file = wasm.file_name().unwrap_or_default().to_string_lossy();
        let entries = scripts.iter().filter(|script| !may_be_glue(script) && mentions(script, &file));
        let mut first_refusal = None;
        for script in scripts.iter().filter(may_be_glue).chain(entries) {
            match build_glue(wasm, script, &module) {
                Ok(()) => return Ok(Self { glue: Some(script.clone()), ..candidate }),
                Err(error) => _ = first_refusal.get_or_insert((script.clone(), error)),
            }
        }
        match first_refusal {
            Some((script, error)) if is_bindgen || glue.is_some() => {
                candidate.glue = Some(script);
                candidate.doubt =
                    Some(format!("`reach make` will refuse this glue as the manifest stands: {error}"));
            }
            None if is_bindgen => {
                candidate.doubt = Some(
                    "wasm-bindgen made this module, but its glue was not found; add `glue` to [package]"
                        .to_owned(),
                );
            }
            _ => {}
        }
        Ok(candidate)
    }
}

/// Tries the pair as `reach make` would.
fn build_glue(wasm: &Path, script: &Path, module: &Module<'_>) -> Result<()> {
    let path = |path: &Path| toml::Value::from(path.to_string_lossy().as_ref());
    let text = format!("package = {{ name = 'x', wasm = {}, glue = {} }}", path(wasm), path(script));
    let manifest =
        Manifest::parse(&crate::manifest::Source::new("reach.toml", &text), Path::new("reach.toml"))?;
    let entry = manifest.package.glue.as_ref().expect("it was just written");
    let files = super::Glue::read(&manifest, entry, module, &mut Vec::new())?.files;
    let patches = manifest.patches.iter().map(|patch| (patch.name.clone(), patch.value.clone())).collect();
    glue::build(&files, module, &glue::Settings { patches, ..glue::Settings::default() }).map(drop)
}

/// The module's own name or, where that says nothing, the npm package's or the folder's.
fn name(wasm: &Path, stem: &str) -> String {
    let wasm = std::path::absolute(wasm).unwrap_or_default();
    let folder = files::folder_of(&wasm);
    let package = || Some(package_json(folder)?["name"].as_str()?.rsplit('/').next()?.to_owned());
    let name = if matches!(stem, "index" | "wasm") { package() } else { None };
    let plain = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '_' | '-') { c } else { '-' };
    let name: String = name.as_deref().unwrap_or(stem).chars().map(plain).take(64).collect();
    Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("module").to_owned()
}

/// The nearest `package.json` with a name, at or above `folder`.
pub fn package_json(folder: &Path) -> Option<serde_json::Value> {
    let read = |folder: &Path| {
        serde_json::from_slice(&files::read(&folder.join("package.json"), LARGEST_SCRIPT).ok()?).ok()
    };
    folder.ancestors().filter_map(read).find(|package: &serde_json::Value| package["name"].is_string())
}
