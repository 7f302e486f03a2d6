//! A deployed folder against the record.

use std::io::ErrorKind;
use std::path::Path;

use rayon::prelude::*;

use super::{Entry, Record};
use crate::error::{Error, Result};
use crate::files;
use crate::graph::Digest;

/// Returns the recorded files, all of which match. Other files in the folder are not its concern.
pub fn verify<'a>(record: &'a Record, dir: &Path) -> Result<Vec<&'a str>> {
    dir.read_dir().map_err(|error| Error::io("read", dir, error).remedy("name the deployed folder"))?;
    let recorded: Vec<(&str, &Entry)> =
        record.nodes.values().filter_map(|entry| Some((entry.file.as_deref()?, entry))).collect();
    if recorded.is_empty() {
        return Err(Error::input("the record lists no files").remedy("run `reach record`"));
    }
    let checks: Vec<Result<&str>> =
        recorded.par_iter().map(|(file, entry)| check(dir, file, entry).map(|()| *file)).collect();
    Error::collect(checks)
}

fn check(dir: &Path, file: &str, entry: &Entry) -> Result<()> {
    if !files::is_contained(file) {
        return Err(Error::input(format!("the record names `{file}`, which is outside the folder"))
            .remedy("run `reach record`"));
    }
    let path = dir.join(file);
    let fault = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            "is missing".to_owned()
        }
        Err(error) => return Err(Error::io("read", &path, error)),
        Ok(found) if !found.is_file() => "is not a file".to_owned(),
        Ok(found) if found.len() != entry.size => {
            format!("has {} bytes, and the record has {}", found.len(), entry.size)
        }
        Ok(_) => match Digest::of_file(&path).map_err(|error| Error::io("read", &path, error))? {
            found if found == entry.sha256 => return Ok(()),
            found => format!("has the SHA-256 {found}, and the record has {}", entry.sha256),
        },
    };
    Err(Error::check(format!("{} {fault}", path.display()))
        .remedy("deploy the output of `reach make --locked` again, byte for byte"))
}
