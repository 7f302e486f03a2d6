//! What a module uses, and where it and its rungs run.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::compress::Codec;
use super::index::{self, Index};
use super::{LARGEST_MODULE, find};
use crate::error::{Error, Result};
use crate::files;
use crate::manifest::engines::{self, Engine};
use crate::manifest::{Manifest, SHIPPED};
use crate::wasm::{Feature, Features, Module, Refusal, Scan};

#[derive(Serialize)]
pub struct Report {
    pub file: String,
    pub sizes: Sizes,
    pub functions: usize,
    pub imports: usize,
    pub exports: usize,
    pub features: Vec<Usage>,
    /// Uses of proposals that reach cannot lower.
    pub refused: Vec<String>,
    /// From `shipped` down: a folder's own, or the built-in ones.
    pub rungs: Vec<Rung>,
    /// These two only for a folder that reach built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<BTreeMap<String, index::File>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_services: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct Sizes {
    pub raw: u64,
    pub gzip: u64,
    pub brotli: u64,
    pub code: u64,
    pub data: u64,
    pub custom: u64,
}

#[derive(Serialize)]
pub struct Usage {
    pub name: Feature,
    pub count: u64,
    pub example: Option<String>,
}

#[derive(Serialize)]
pub struct Rung {
    pub name: String,
    /// By browser, the first version that runs it.
    pub oldest: BTreeMap<String, Option<String>>,
    /// By maker, the model years that run it and no rung above it.
    pub adds: BTreeMap<String, Vec<u32>>,
}

/// A rung's name and, unless it is JavaScript, the features that it needs.
type Needs = (String, Option<Features>);

pub fn report(path: &Path) -> Result<Report> {
    let built = path.join(index::FILE).is_file().then(|| Index::read(path)).transpose()?;
    let shipped = built.as_ref().and_then(|index| index.rungs.first()?.builds.first());
    let file = match shipped.filter(|build| files::is_contained(&build.file)) {
        Some(build) => path.join(&build.file),
        None => only_module(path)?,
    };
    let bytes = files::read(&file, LARGEST_MODULE)?;
    let module = Module::parse(&bytes).map_err(|error| error.in_file(file.display()))?;
    let scan = Scan::of(&module).map_err(|error| error.in_file(file.display()))?;
    let known = built.as_ref().zip(shipped).and_then(|(index, build)| index.files.get(&build.file));
    let (gzip, brotli) = known
        .and_then(|file| file.gzip.zip(file.brotli))
        .unwrap_or_else(|| rayon::join(|| Codec::Gzip(6).size(&bytes), || Codec::Brotli(5).size(&bytes)));

    let refused = Refusal::report(&module, &scan.refusals).err().into_iter().flat_map(|error| error.problems);
    let refused: Vec<String> =
        refused.map(|problem| Error { problems: vec![problem], ..Error::input("") }.to_string()).collect();
    let needs = match &built {
        Some(index) => index.rungs.iter().map(needs_of_build).collect(),
        None => needs_of_built_in(scan.features)?,
    };
    let usage = scan.usage.iter().map(|(feature, usage)| Usage {
        name: *feature,
        count: usage.count,
        example: usage.example.map(|func| module.describe_func(func)),
    });
    Ok(Report {
        file: file.display().to_string(),
        sizes: Sizes {
            raw: bytes.len() as u64,
            gzip,
            brotli,
            code: module.bodies.iter().map(|body| body.as_bytes().len() as u64).sum(),
            data: module.data.iter().map(|data| data.bytes.len() as u64).sum(),
            custom: module.customs.iter().map(|section| section.data().len() as u64).sum(),
        },
        functions: module.bodies.len(),
        imports: module.imports.len(),
        exports: module.exports.len(),
        features: usage.collect(),
        // The engine table does not have the refused proposals, so nothing can be promised.
        rungs: rungs(&needs, refused.is_empty()),
        refused,
        files: built.as_ref().map(|index| index.files.clone()),
        host_services: built.map(|index| index.host_services),
    })
}

fn only_module(path: &Path) -> Result<std::path::PathBuf> {
    let mut modules = find::modules(path)?;
    if modules.len() > 1 {
        let list: Vec<String> = modules.iter().map(|module| module.display().to_string()).collect();
        return Err(Error::input(format!("{} holds several modules\n{}", path.display(), list.join("\n")))
            .remedy("name one"));
    }
    Ok(modules.remove(0))
}

fn needs_of_build(rung: &index::Rung) -> Needs {
    let features = rung.builds.iter().fold(Features::MVP, |all, build| all.union(build.features));
    (rung.name.clone(), (!rung.is_javascript()).then_some(features))
}

fn needs_of_built_in(used: Features) -> Result<Vec<Needs>> {
    let derived = Manifest::built_in_rungs()?.into_iter().map(|rung| {
        let left = used.without(used.without(rung.value.features));
        (rung.name, (!rung.value.is_javascript()).then_some(left))
    });
    Ok([(SHIPPED.to_owned(), Some(used))].into_iter().chain(derived).collect())
}

fn rungs(needs: &[Needs], is_known: bool) -> Vec<Rung> {
    let runs = |engine: Engine, needs: Option<Features>| {
        needs.map_or(engine.typed_arrays, |needs| !engine.early && engine.runs(needs))
    };
    let first_on = |engine| needs.iter().position(|(_, needs)| is_known && runs(engine, *needs));
    let rung = |(index, (name, needs)): (usize, &Needs)| {
        let oldest = engines::browsers().map(|(_, browser)| {
            let version = needs.map_or(Some(browser.typed_arrays), |needs| browser.oldest_with(needs));
            (browser.title.clone(), version.filter(|_| is_known).map(|version| version.to_string()))
        });
        let adds = engines::televisions().map(|(_, set)| {
            let years = set.models().filter(|(_, engine)| first_on(*engine) == Some(index));
            (set.title.clone(), years.map(|(year, _)| year).collect())
        });
        Rung { name: name.clone(), oldest: oldest.collect(), adds: adds.collect() }
    };
    needs.iter().enumerate().map(rung).collect()
}
