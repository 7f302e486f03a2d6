//! The content-addressed cache: a flat folder that holds no path, so it can be moved.
//!
//! `KEY.node` gives an output's hash, size and facts, `HASH.bytes` its bytes, and `HASH.keys` the keys of the
//! last build. Files are checked when read, so concurrent runs need no lock, and one that is damaged or half
//! written is a miss. A cache that cannot be written only costs time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::key::Key;
use super::{Artifact, Digest};
use crate::error::{Error, Result};

const STAGING_PREFIX: &str = ".reach-staged-";

const GITIGNORE: &str = "# reach's build cache\n*\n";

/// A staged file this old belongs to a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

pub struct Cache {
    dir: PathBuf,
    limit: u64,
    /// Tells this project's last build from others', where they share a cache.
    project: Digest,
    grew: AtomicBool,
    lost_bytes: AtomicBool,
}

struct Stored {
    path: PathBuf,
    size: u64,
    used: SystemTime,
    staged: bool,
}

impl Cache {
    pub fn new(dir: &Path, limit: u64, project: &str) -> Arc<Self> {
        let (grew, lost_bytes) = Default::default();
        Arc::new(Self { dir: dir.to_owned(), limit, project: Digest::of(project), grew, lost_bytes })
    }

    pub(super) fn get(self: &Arc<Self>, key: Digest) -> Option<Artifact> {
        let (sha256, size, facts): (Digest, u64, String) = self.read_json(key, "node")?;
        if let Some(inline) =
            facts.as_bytes().get(..size as usize).filter(|inline| Digest::of(inline) == sha256)
        {
            return Some(Artifact::new(Arc::new(inline.to_vec()), &facts));
        }
        let bytes = File::open(self.path(sha256, "bytes")).ok()?;
        touch(&bytes);
        (bytes.metadata().ok()?.len() == size).then(|| Artifact::cached(sha256, size, &facts, self.clone()))
    }

    pub(super) fn put(&self, key: Digest, artifact: &Artifact, bytes: &[u8]) {
        self.grew.store(true, Ordering::Relaxed);
        // Most nodes' bytes are their facts again, or empty, and need no file.
        let is_inline = artifact.facts.as_bytes().starts_with(bytes);
        if is_inline || self.write(&self.path(artifact.sha256, "bytes"), bytes).is_ok() {
            self.write_json(key, "node", &(artifact.sha256, artifact.size, &*artifact.facts));
        }
    }

    pub(super) fn read_bytes(&self, sha256: Digest) -> Option<Vec<u8>> {
        let path = self.path(sha256, "bytes");
        let bytes = fs::read(&path).ok().filter(|bytes| Digest::of(bytes) == sha256);
        if bytes.is_none() {
            self.lost_bytes.store(true, Ordering::Relaxed);
            _ = fs::remove_file(path);
        }
        bytes
    }

    /// Whether bytes that an entry promised turned out damaged or gone, since this was last asked.
    pub fn take_damage(&self) -> bool {
        self.lost_bytes.swap(false, Ordering::Relaxed)
    }

    pub(super) fn last_keys(&self) -> BTreeMap<String, Key> {
        self.read_json(self.project, "keys").unwrap_or_default()
    }

    pub(super) fn remember_keys(&self, keys: &BTreeMap<String, Key>) {
        self.write_json(self.project, "keys", keys);
    }

    /// Evicts what was used longest ago, until the cache is within its limit.
    pub fn trim(&self) {
        if !self.grew.swap(false, Ordering::Relaxed) {
            return;
        }
        let mut files = stored(&self.dir).unwrap_or_default();
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        let mut total = 0;
        for file in files {
            let abandoned = file.staged && file.used.elapsed().is_ok_and(|age| age > ABANDONED);
            total += if file.staged { 0 } else { file.size };
            if abandoned || !file.staged && total > self.limit {
                _ = fs::remove_file(file.path);
            }
        }
    }

    /// Removes the cache's own files from `dir`, and no others. Returns how many bytes that freed.
    pub fn clean(dir: &Path) -> Result<u64> {
        let files = match stored(dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
            listed => listed.map_err(|error| Error::io("read", dir, error))?,
        };
        for file in &files {
            match fs::remove_file(&file.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io("remove", &file.path, error));
                }
                _ => {}
            }
        }
        let gitignore = dir.join(".gitignore");
        if fs::read(&gitignore).is_ok_and(|text| text == GITIGNORE.as_bytes()) {
            _ = fs::remove_file(gitignore).and_then(|()| fs::remove_dir(dir));
        }
        Ok(files.iter().map(|file| file.size).sum())
    }

    fn path(&self, digest: Digest, kind: &str) -> PathBuf {
        self.dir.join(format!("{digest}.{kind}"))
    }

    /// The first line ties the contents to the file's name.
    fn read_json<T: DeserializeOwned>(&self, name: Digest, kind: &str) -> Option<T> {
        let file = File::open(self.path(name, kind)).ok()?;
        touch(&file);
        let text = io::read_to_string(file).ok()?;
        let (check, json) = text.split_once('\n')?;
        (check == checksum(name, json)).then(|| serde_json::from_str(json).ok())?
    }

    fn write_json(&self, name: Digest, kind: &str, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("cache entries are plain data");
        _ = self.write(&self.path(name, kind), format!("{}\n{json}", checksum(name, &json)).as_bytes());
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let created = File::create_new(path).or_else(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                return Err(error);
            }
            fs::create_dir_all(&self.dir)?;
            fs::write(self.dir.join(".gitignore"), GITIGNORE)?;
            File::create_new(path)
        });
        match created {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.replace(path, bytes),
            created => created?.write_all(bytes),
        }
    }

    /// By rename, since another run may be reading or writing the file that is there.
    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if fs::read(path).is_ok_and(|found| found == bytes) {
            return Ok(());
        }
        // Not `tempfile_in`, whose files only their owner can read.
        let mut staged = tempfile::Builder::new()
            .prefix(STAGING_PREFIX)
            .make_in(&self.dir, |path| File::create_new(path))?;
        staged.write_all(bytes)?;
        staged.persist(path)?;
        Ok(())
    }
}

fn checksum(name: Digest, json: &str) -> String {
    Digest::of_all([name, Digest::of(json)]).to_string()
}

/// Times order eviction and nothing else.
fn touch(file: &File) {
    _ = file.set_modified(SystemTime::now());
}

fn stored(dir: &Path) -> io::Result<Vec<Stored>> {
    let own = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let staged = name.starts_with(STAGING_PREFIX);
        let (digest, kind) = name.split_once('.')?;
        let is_entry =
            matches!(kind, "node" | "bytes" | "keys") && Digest::try_from(digest.to_owned()).is_ok();
        let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file() && (staged || is_entry))?;
        Some(Stored { path: entry.path(), size: metadata.len(), used: metadata.modified().ok()?, staged })
    };
    Ok(fs::read_dir(dir)?.filter_map(|entry| own(entry.ok()?)).collect())
}
