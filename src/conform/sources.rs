//! The workloads, scripts and fixtures that `[test]` names, from the working tree or from a commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::Test;
use crate::error::{Error, Result};

/// A name and its bytes.
type File = (String, Vec<u8>);

/// Files are named by their paths from the manifest's folder.
#[derive(Default)]
pub struct Sources {
    pub workloads: Vec<String>,
    pub scripts: Vec<String>,
    pub fixtures: Vec<String>,
    /// What the manifest names and the commit lacks.
    pub absent: Vec<String>,
    pub folder: PathBuf,
    contents: BTreeMap<String, Vec<u8>>,
}

impl Sources {
    pub fn read(test: &Test, folder: &Path, commit: Option<&str>) -> Result<Self> {
        let folder = fs::canonicalize(folder.join(".")).map_err(|error| Error::io("read", folder, error))?;
        let commit = commit.map(|name| resolve_commit(&folder, name)).transpose()?;
        let mut sources = Self { folder, ..Self::default() };
        let mut read = |paths: &[String], endings: &[&str]| -> Result<Vec<String>> {
            let mut names = Vec::new();
            for path in paths {
                let (found, is_folder) = sources.add(path, commit.as_deref())?;
                names.extend(
                    found
                        .into_iter()
                        .filter(|name| !is_folder || endings.iter().any(|end| name.ends_with(end))),
                );
            }
            Ok(names)
        };
        let lists = (
            read(&test.workloads, &[".js"])?,
            read(&test.scripts, &[".js", ".mjs"])?,
            read(&test.fixtures, &[""])?,
        );
        (sources.workloads, sources.scripts, sources.fixtures) = lists;
        Ok(sources)
    }

    /// The workloads, and the fixtures.
    pub fn for_check_page(test: &Test, folder: &Path) -> Result<[Vec<File>; 2]> {
        let Self { workloads, fixtures, contents, .. } = Self::read(test, folder, None)?;
        let with_bytes = |name: String| (name.clone(), contents[&name].clone());
        Ok([workloads, fixtures].map(|names| names.into_iter().map(with_bytes).collect()))
    }

    /// Reads a file, or all the files below a folder, and returns their names and whether it was a folder.
    fn add(&mut self, path: &str, commit: Option<&str>) -> Result<(Vec<String>, bool)> {
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let mut names = Vec::new();
        if let Some(commit) = commit {
            let listing = git(&self.folder, &["ls-tree", "-r", "-z", "--name-only", commit, "--", path])?;
            for name in String::from_utf8_lossy(&listing).split_terminator('\0') {
                let bytes = git(&self.folder, &["cat-file", "blob", &format!("{commit}:./{name}")])?;
                self.contents.insert(name.to_owned(), bytes);
                names.push(name.to_owned());
            }
            if names.is_empty() {
                self.absent.push(path.to_owned());
            }
        } else {
            let files =
                read_tree(&self.folder, path).map_err(|error| error.remedy("correct the path in [test]"))?;
            names.extend(files.keys().cloned());
            self.contents.extend(files);
        }
        let is_folder = names.first().is_some_and(|name| name != path);
        Ok((names, is_folder))
    }

    /// Writes every file to its [`Self::staged`] path.
    pub fn stage(&self, root: &Path) -> Result<()> {
        self.contents.iter().try_for_each(|(name, bytes)| write_new(&self.staged(root, name), bytes))
    }

    /// The file's whole absolute path, below `root`: paths between files stay right, `..` included.
    pub fn staged(&self, root: &Path, name: impl AsRef<Path>) -> PathBuf {
        let mut below = PathBuf::new();
        for part in self.folder.join(name).components() {
            match part {
                Component::Normal(part) => below.push(part),
                Component::ParentDir => _ = below.pop(),
                _ => {}
            }
        }
        root.join(below)
    }
}

pub fn write_new(file: &Path, bytes: &[u8]) -> Result<()> {
    let created = file.parent().map_or(Ok(()), fs::create_dir_all);
    created.and_then(|()| fs::write(file, bytes)).map_err(|error| Error::io("write", file, error))
}

/// The file `path`, or the files below it, by their paths from `base`.
pub fn read_tree(base: &Path, path: &str) -> Result<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![path.to_owned()]);
    while let Some(name) = pending.pop() {
        let path = base.join(&name);
        let cannot_read = |error| Error::io("read", &path, error);
        if !path.is_dir() {
            files.insert(name, fs::read(&path).map_err(cannot_read)?);
            continue;
        }
        for entry in fs::read_dir(&path).map_err(cannot_read)? {
            let child = entry.map_err(cannot_read)?.file_name();
            pending.push(if name.is_empty() {
                child.display().to_string()
            } else {
                format!("{name}/{}", child.display())
            });
        }
    }
    Ok(files)
}

fn resolve_commit(folder: &Path, name: &str) -> Result<String> {
    let id = git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
    Ok(String::from_utf8_lossy(&id.map_err(|error| error.at(format!("--scripts-from {name}")))?)
        .trim()
        .to_owned())
}

fn git(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git").arg("--literal-pathspecs").args(args).current_dir(folder).output();
    let output = output.map_err(|error| Error::io("run", "git".as_ref(), error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::input(format!("git {} failed: {}", args[0], String::from_utf8_lossy(&output.stderr).trim()))
        .remedy(
            "name a commit of the repository that holds the manifest; a shallow clone must fetch it first",
        ))
}
