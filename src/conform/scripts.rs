//! Runs a user's ES-module script on the original package and on each rung, and compares the files it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::json;

use super::job::{Job, difference};
use super::report::{Case, Mode, Run};
use super::sources::{read_tree, write_new};
use super::{Session, process};
use crate::error::{Error, Result};

const ADAPTER: &str = include_str!("../../recipes/conform/adapter.mjs");

/// The package's own files, as a script finds them.
pub struct Original<'a> {
    pub glue: Option<&'a Path>,
    pub wasm: &'a Path,
    pub init: Option<&'a str>,
}

/// By path from the manifest's folder.
pub type Written = BTreeMap<String, Vec<u8>>;

/// With no `reference`, runs on the original package.
pub fn run(
    session: &Session,
    job: &Job,
    script: &str,
    reference: Option<&Written>,
) -> Result<(Run, Written)> {
    let (sources, original) = (session.sources, &session.options.original);
    let glue = original.glue.ok_or_else(|| {
        Error::input("[test] scripts import the package's glue, and this package has none")
            .remedy("test a bare module with `workloads`")
    })?;
    let real = |path: &Path| fs::canonicalize(path).map_err(|error| Error::io("read", path, error));
    let folder = super::temporary_folder()?;
    let (copy, adapter) = (real(folder.path())?.join("copy"), folder.path().join("adapter.mjs"));
    write_new(&adapter, ADAPTER.as_bytes())?;
    sources.stage(&copy)?;
    let wasm = fs::read(original.wasm).map_err(|error| Error::io("read", original.wasm, error))?;
    write_new(&sources.staged(&copy, real(original.wasm)?), &wasm)?;
    let home = sources.staged(&copy, "");
    fs::create_dir_all(&home).map_err(|error| Error::io("write", &home, error))?;
    let before = read_tree(&copy, "")?;

    let described = json!({
        "copy": copy.to_string_lossy(),
        "glue": real(glue)?.to_string_lossy(),
        "init": original.init,
        "loader": session.options.dist.join(&session.index.loader.file).to_string_lossy(),
        "profile": job.profile,
        "force": reference.map(|_| &job.rung.name),
        "withoutWasm": job.rung.is_javascript(),
    });
    let mut node = job.engine.command();
    node.arg("--import").arg(adapter).arg(sources.staged(&copy, script));
    let transcript =
        process::run(node.current_dir(&home).env("REACH_JOB", described.to_string()), session.options.limit)?;

    let home = format!("{}/", home.strip_prefix(&copy).unwrap_or(&home).display());
    let written = read_tree(&copy, "")?.into_iter().filter(|(name, bytes)| before.get(name) != Some(bytes));
    let written =
        written.map(|(name, bytes)| (name.strip_prefix(&home).unwrap_or(&name).to_owned(), bytes)).collect();
    let unused = || transcript.loaded.is_none().then(|| format!("it never imported {}", glue.display()));
    let fault = transcript.failure.clone().or_else(unused).or_else(|| first_difference(reference?, &written));
    let case = Case::judged(script, transcript.elapsed.as_millis() as u64, fault);
    Ok((Run { mode: Mode::Script, ..job.run_with(&transcript, vec![case]) }, written))
}

fn first_difference(reference: &Written, written: &Written) -> Option<String> {
    let name =
        reference.keys().chain(written.keys()).find(|name| reference.get(*name) != written.get(*name))?;
    Some(match (reference.get(name), written.get(name)) {
        (Some(wanted), Some(got)) => {
            let [wanted, got] = [wanted, got].map(|bytes| bytes.escape_ascii().to_string());
            format!("it wrote {name}, and {}", difference("reference", &wanted, &got))
        }
        (Some(_), None) => format!("it did not write {name}, as the reference did"),
        (None, _) => format!("it wrote {name}, and the reference did not"),
    })
}
