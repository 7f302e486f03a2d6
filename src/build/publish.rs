//! Replacing the contents of the output folder, and losing nothing on the way.
//!
//! Changed files are written whole into a staging folder inside it, and only then renamed into place.
//! Files that already have the right bytes are not touched.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;

use super::{index, rename};
use crate::error::{Error, Result};
use crate::files;
use crate::graph::{Artifact, Digest};

const STAGING: &str = ".reach-staging";

pub struct Publication<'a> {
    pub out: &'a Path,
    pub package: &'a str,
    pub module: Digest,
    /// In the order in which they take their places.
    pub files: &'a [(&'a str, &'a Artifact)],
    /// Never overwritten or removed.
    pub inputs: &'a [PathBuf],
}

/// As much of the folder's `manifest.json` as says which files are reach's own.
#[derive(Default, Deserialize)]
struct Previous {
    name: String,
    inputs: BTreeMap<String, Digest>,
    files: BTreeMap<String, PreviousFile>,
}

#[derive(Deserialize)]
struct PreviousFile {
    sha256: Digest,
}

struct Change<'a> {
    file: &'a str,
    artifact: &'a Artifact,
    target: PathBuf,
    staged: PathBuf,
    /// Held open, so that the rename does not wait for its blocks to be freed.
    replaces: Option<File>,
}

impl Publication<'_> {
    /// Returns how many files it wrote.
    pub fn publish(&self) -> Result<usize> {
        let out = self.out;
        let unwritable = |error| Error::io("write to", out, error).remedy("choose another folder with --out");
        fs::create_dir_all(out).map_err(unwritable)?;
        let _lock = lock(out).map_err(unwritable)?;
        let root = out.canonicalize().map_err(unwritable)?;
        let staging = out.join(STAGING);
        // Only a run that was killed leaves one, since the lock is ours.
        _ = fs::remove_dir_all(&staging);

        let previous = self.previous()?;
        let changes = self.files.par_iter().enumerate().filter_map(|(index, &(file, artifact))| {
            let target = out.join(file);
            let existing = target.metadata().ok().filter(|found| found.is_file());
            if existing.as_ref().is_some_and(|found| found.len() == artifact.size)
                && has_digest(&target, artifact.sha256)
            {
                return None;
            }
            let replaces = existing.and_then(|_| File::open(&target).ok());
            Some(Change { file, artifact, target, staged: staging.join(index.to_string()), replaces })
        });
        let mut changes: Vec<Change<'_>> = changes.collect();
        if changes.is_empty() {
            return Ok(0);
        }
        // New files first: nothing names them until the loader changes.
        changes.sort_by_key(|change| (change.file == index::FILE, change.replaces.is_some()));
        let inputs: HashSet<PathBuf> = self.inputs.iter().flat_map(|input| identities(input)).collect();
        Error::all(changes.iter().filter_map(|change| self.check(change, &root, &inputs, &previous).err()))?;
        let stale = self.stale(&previous, &root, &inputs);

        fs::create_dir(&staging).map_err(unwritable)?;
        let result = changes
            .par_iter()
            .try_for_each(Change::stage)
            .and_then(|()| self.commit(&changes, &stale, &staging).map_err(unwritable));
        _ = fs::remove_dir_all(&staging);
        result.map(|()| changes.len())
    }

    fn previous(&self) -> Result<Previous> {
        let path = self.out.join(index::FILE);
        let bytes = if path.is_file() {
            fs::read(&path).map_err(|error| Error::io("read", &path, error))?
        } else {
            Vec::new()
        };
        let previous = serde_json::from_slice(&bytes).ok();
        // One of ours that was cut short or edited still opens as ours do.
        let opening: Vec<u8> =
            bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(9).collect();
        // One that is no longer JSON is of no use to anyone, if it lies among our files.
        let is_wreck = || {
            serde_json::from_slice::<serde::de::IgnoredAny>(
                bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes),
            )
            .is_err()
                && self.out.join(format!("{}.reach.js", self.package)).exists()
        };
        if previous.is_none() && !b"{\"reach\":".starts_with(&opening) && !is_wreck() {
            return Err(foreign(&path));
        }
        Ok(previous.unwrap_or_default())
    }

    fn check(
        &self,
        change: &Change<'_>,
        root: &Path,
        inputs: &HashSet<PathBuf>,
        previous: &Previous,
    ) -> Result<()> {
        let target = &change.target;
        let refuse = |why: &str| {
            Err(Error::input(format!("cannot write {}: {why}", target.display()))
                .remedy("move it, or choose another folder with --out"))
        };
        if !stays_within(target, root) {
            refuse("a link on the way leads out of the output folder")
        } else if target.is_dir() {
            refuse("a folder has that name")
        } else if identities(target).any(|identity| inputs.contains(&identity)) {
            refuse("that file is one of this build's inputs")
        } else if change.file == super::CHECK_PAGE
            && change.replaces.is_some()
            && !previous.files.contains_key(change.file)
        {
            // The other names are made from the package's; this one could be anybody's.
            Err(foreign(target))
        } else {
            Ok(())
        }
    }

    /// The files that the last build of this package wrote, that nobody has changed, and that this one lacks.
    fn stale(&self, previous: &Previous, root: &Path, inputs: &HashSet<PathBuf>) -> Vec<PathBuf> {
        let is_whole = self.files.iter().any(|(file, _)| *file == index::FILE);
        let same_package =
            previous.name == self.package || previous.inputs.values().any(|input| *input == self.module);
        if !is_whole || !same_package {
            return Vec::new();
        }
        let is_current = |old: &str| self.files.iter().any(|(file, _)| file.eq_ignore_ascii_case(old));
        let dropped =
            previous.files.iter().filter(|(file, _)| files::is_contained(file) && !is_current(file));
        let is_ours = |path: &Path, sha256| {
            stays_within(path, root)
                && path.symlink_metadata().is_ok_and(|found| found.is_file())
                && !identities(path).any(|identity| inputs.contains(&identity))
                && has_digest(path, sha256)
        };
        let paths = dropped.map(|(file, recorded)| (self.out.join(file), recorded.sha256));
        paths.filter(|(path, sha256)| is_ours(path, *sha256)).map(|(path, _)| path).collect()
    }

    fn commit(&self, changes: &[Change<'_>], stale: &[PathBuf], staging: &Path) -> io::Result<()> {
        let folders: BTreeSet<&Path> =
            changes.iter().map(|change| files::folder_of(&change.target)).collect();
        folders.into_iter().try_for_each(fs::create_dir_all)?;
        let arrivals = changes.iter().map(|change| (change.staged.clone(), change.target.clone()));
        let departures = stale
            .iter()
            .enumerate()
            .map(|(index, path)| (path.clone(), staging.join(format!("stale-{index}"))));
        let moves: Vec<_> = arrivals.chain(departures).collect();
        if changes.iter().all(|change| change.replaces.is_none()) {
            // Nothing that a page can load depends on files that are new.
            return moves.iter().try_for_each(|(from, to)| fs::rename(from, to));
        }
        rename::all(&moves)?;
        for path in stale {
            _ = path
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.out)
                .try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

impl Change<'_> {
    fn stage(&self) -> Result<()> {
        let bytes = self.artifact.bytes()?;
        let write = || {
            let mut file = File::create_new(&self.staged)?;
            file.write_all(&bytes)?;
            // Good bytes are given up only for bytes that are on the disk.
            if self.replaces.is_some() { file.sync_data() } else { Ok(()) }
        };
        write().map_err(|error| {
            Error::io("write", &self.target, error)
                .remedy("make room or fix the permissions; no output was replaced")
        })
    }
}

fn foreign(path: &Path) -> Error {
    Error::input(format!("{} was not written by reach, and would be overwritten", path.display()))
        .remedy("move it, or give reach a folder of its own with --out")
}

fn has_digest(path: &Path, sha256: Digest) -> bool {
    Digest::of_file(path).is_ok_and(|found| found == sha256)
}

/// The folder entry that `path` names and, where that is a link, the file behind it.
fn identities(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entry = files::folder_of(path).canonicalize().ok().zip(path.file_name());
    entry.map(|(folder, name)| folder.join(name)).into_iter().chain(path.canonicalize())
}

fn stays_within(path: &Path, root: &Path) -> bool {
    let nearest = files::folder_of(path).ancestors().find(|folder| folder.symlink_metadata().is_ok());
    nearest.and_then(|folder| folder.canonicalize().ok()).is_some_and(|folder| folder.starts_with(root))
}

/// Waits for any other run on this folder. The system releases the lock however the process ends.
fn lock(out: &Path) -> io::Result<File> {
    // Only Unix can lock the folder itself.
    let file = if cfg!(unix) { File::open(out)? } else { File::create(out.join(".reach-lock"))? };
    file.lock()?;
    Ok(file)
}
