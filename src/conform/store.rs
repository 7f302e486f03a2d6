//! Fetches pinned tools and keeps them, one folder for each archive's SHA-256.
//!
//! `HASH/` is complete once `HASH.ok` exists, which holds the SHA-256 of the program in it. A lock for
//! each tool makes concurrent runs wait for one download.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sha2::{Digest, Sha256};

use super::archive;
use super::tool::{Source, Tool, platform};
use crate::error::{Error, Result};

pub struct Store {
    root: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Fetched {
    pub folder: PathBuf,
    pub program: PathBuf,
}

/// The inner error says why a source cannot be had, and the next one is tried. The outer one is final.
type Attempt<T> = Result<Result<T, String>>;

impl Store {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// `REACH_TOOLS_DIR`, or `reach/tools` in the user's cache folder.
    pub fn of_user() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let cache = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let root = variable("REACH_TOOLS_DIR").or_else(|| Some(cache()?.join("reach/tools")));
        let root = root.ok_or_else(|| {
            Error::input("there is no home folder to keep engines in")
                .remedy("set REACH_TOOLS_DIR to a folder")
        })?;
        std::path::absolute(&root).map(Self::at).map_err(|error| Error::io("use", &root, error))
    }

    /// Tries each source in order. `base` is the folder that a relative `path` starts from, and
    /// `downloading` hears of each source before it is asked.
    pub fn fetch(&self, name: &str, tool: &Tool, base: &Path, downloading: &dyn Fn(&str)) -> Result<Fetched> {
        let fetch =
            Fetch { root: &self.root, pins: tool.pins(), bin: tool.bin.as_deref().unwrap_or("bin/node") };
        fetch.run(tool, base, downloading).map_err(|error| error.at(format!("[tool.{name}]")))
    }
}

struct Fetch<'a> {
    root: &'a Path,
    pins: Vec<String>,
    bin: &'a str,
}

impl Fetch<'_> {
    fn run(&self, tool: &Tool, base: &Path, downloading: &dyn Fn(&str)) -> Result<Fetched> {
        type Client<'a> = fn(&Fetch<'a>, &str, &Path) -> Attempt<Fetched>;
        let clients: [(_, _, Client); 3] = [
            ("url", &tool.url, Self::url),
            ("conda", &tool.conda, Self::conda),
            ("npm", &tool.npm, Self::npm),
        ];
        let remotes: Vec<_> = clients
            .into_iter()
            .filter_map(|(key, source, client)| Some((key, source.as_ref()?.here()?, client)))
            .collect();
        if let Some(pin) =
            self.pins.iter().find(|pin| hex::decode(pin).map_or(true, |bytes| bytes.len() != 32))
        {
            return Err(
                Error::input(format!("`{pin}` is not a SHA-256")).remedy("give 64 hexadecimal digits")
            );
        }
        let _lock = self.pins.iter().min().map(|pin| self.lock(pin)).transpose()?;
        let mut reasons = Vec::new();
        if !remotes.is_empty() && self.pins.is_empty() {
            reasons.push(format!("it has no `sha256` for {}, so it is not downloaded", platform()));
        } else if !remotes.is_empty() {
            if let Some(fetched) = self.pins.iter().find_map(|pin| self.kept(pin)) {
                return Ok(fetched);
            }
            for (key, source, client) in remotes {
                downloading(source);
                let scratch = tempfile::tempdir_in(self.root)
                    .map_err(|error| Error::io("write in", self.root, error))?;
                match client(self, source, scratch.path())? {
                    Ok(fetched) => return Ok(fetched),
                    Err(reason) => reasons.push(format!("{key} {source}: {reason}")),
                }
            }
        }
        if let Some(path) = tool.path.as_ref().and_then(Source::here) {
            match find_file(path, base) {
                Some(file) => return self.local(&file),
                None => reasons.push(format!("path {path}: no such file")),
            }
        }
        if reasons.is_empty() {
            reasons.push(format!("it has no `url`, `conda`, `npm` or `path` for {}", platform()));
        }
        Err(Error::input(format!("the engine cannot be had: {}", reasons.join("; "))).remedy(
            "give it a source that works here, or leave it out with `--without NAME` or `enabled = false`",
        ))
    }

    fn lock(&self, name: &str) -> Result<File> {
        let path = self.root.join(format!("{name}.lock"));
        let locked = fs::create_dir_all(self.root).and_then(|()| File::create(&path));
        locked.and_then(|file| file.lock().map(|()| file)).map_err(|error| Error::io("lock", &path, error))
    }

    fn entry(&self, hash: &str) -> Fetched {
        let folder = self.root.join(hash);
        Fetched { program: folder.join(self.bin), folder }
    }

    /// A damaged entry is a miss.
    fn kept(&self, hash: &str) -> Option<Fetched> {
        let entry = self.entry(hash);
        let sealed = fs::read_to_string(entry.folder.with_extension("ok")).ok()?;
        (hash_file(&entry.program).ok()? == sealed).then_some(entry)
    }

    /// Replaces the entry with what `fill` puts in its folder, which does not exist yet.
    fn keep(&self, hash: &str, fill: impl FnOnce(&Path) -> Attempt<()>) -> Attempt<Fetched> {
        let entry = self.entry(hash);
        if entry.folder.exists() {
            fs::remove_dir_all(&entry.folder).map_err(|error| Error::io("remove", &entry.folder, error))?;
        }
        if let Err(reason) = fill(&entry.folder)? {
            return Ok(Err(reason));
        }
        let program = hash_file(&entry.program).map_err(|_| {
            Error::input(format!("the archive has no `{}`", self.bin))
                .remedy("set `bin` to the program's path below the archive's top folder")
        })?;
        let seal = entry.folder.with_extension("ok");
        fs::write(&seal, program).map_err(|error| Error::io("write", &seal, error))?;
        Ok(Ok(entry))
    }

    fn check(&self, file: &Path, source: &str) -> Result<String> {
        let hash = hash_file(file).map_err(|error| Error::io("read", file, error))?;
        if self.pins.contains(&hash) {
            return Ok(hash);
        }
        let pins = if self.pins.is_empty() { "missing".to_owned() } else { self.pins.join(" or ") };
        Err(Error::input(format!(
            "{source} has the SHA-256 {hash}, but its pin for {} is {pins}",
            platform()
        ))
        .remedy("it was not used; change `sha256` only if you trust this file"))
    }

    fn unpack(&self, file: &Path, source: &str) -> Attempt<Fetched> {
        let hash = self.check(file, source)?;
        if let Some(fetched) = self.kept(&hash) {
            return Ok(Ok(fetched));
        }
        self.keep(&hash, |folder| {
            archive::unpack(file, folder).map(Ok).map_err(|error| {
                Error::input(format!("cannot unpack {source}: {error}"))
                    .remedy("pin a well-formed .tar.gz or .tgz")
            })
        })
    }

    /// A program that is already on this machine needs no pin, but must meet one that is given.
    fn local(&self, file: &Path) -> Result<Fetched> {
        let source = file.display().to_string();
        let is_other_archive =
            [".xz", ".zip", ".bz2", ".zst", ".tar"].iter().any(|end| source.ends_with(end));
        if is_other_archive || archive::is_gzip(file).map_err(|error| Error::io("read", file, error))? {
            return self.unpack(file, &source)?.map_err(Error::input);
        }
        if !self.pins.is_empty() {
            self.check(file, &source)?;
        }
        Ok(Fetched { folder: file.parent().unwrap_or(file).to_owned(), program: file.to_owned() })
    }

    fn url(&self, url: &str, scratch: &Path) -> Attempt<Fetched> {
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--location", "--globoff", "--speed-time", "60"]);
        match finish(curl.args(["--output", "archive", "--url", url]).current_dir(scratch)) {
            Ok(()) => self.unpack(&scratch.join("archive"), url),
            Err(reason) => Ok(Err(reason)),
        }
    }

    fn npm(&self, package: &str, scratch: &Path) -> Attempt<Fetched> {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["pack", "--loglevel=error", "--ignore-scripts", "--", package]).current_dir(scratch);
        match finish(&mut npm).and_then(|()| find_archive(scratch, "")) {
            Ok(archive) => self.unpack(&archive, package),
            Err(reason) => Ok(Err(reason)),
        }
    }

    /// Downloads first and links afterwards, so that nothing from the package runs before its hash is
    /// checked. A conda prefix cannot be moved, so it is made in place.
    fn conda(&self, package: &str, _: &Path) -> Attempt<Fetched> {
        let Some(client) = ["micromamba", "mamba", "conda"].into_iter().find_map(find_on_path) else {
            return Ok(Err("none of micromamba, mamba and conda is on PATH".to_owned()));
        };
        let _lock = self.lock("conda")?;
        let packages = self.root.join("conda");
        let create = |prefix: &Path, mode| {
            let mut conda = Command::new(&client);
            conda.args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                mode,
            ]);
            finish(conda.arg("--prefix").arg(prefix).arg(package).env("CONDA_PKGS_DIRS", &packages))
        };
        let unused_prefix = self.root.join("conda-prefix");
        let downloaded = create(&unused_prefix, "--download-only");
        // Some clients make the prefix even so.
        let _ = fs::remove_dir_all(unused_prefix);
        match downloaded.and_then(|()| find_archive(&packages, &package.replace("==", "=").replace('=', "-")))
        {
            Ok(archive) => {
                self.keep(&self.check(&archive, package)?, |prefix| Ok(create(prefix, "--offline")))
            }
            Err(reason) => Ok(Err(reason)),
        }
    }
}

/// Runs a client to its end; on failure, says what it said.
fn finish(command: &mut Command) -> Result<(), String> {
    let client = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| format!("cannot run {client}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(format!("{client} failed: {}", said.lines().map(str::trim).take(3).collect::<Vec<_>>().join(" ")))
}

/// The archive whose name starts with `prefix`, at any depth that is not inside an unpacked package.
fn find_archive(folder: &Path, prefix: &str) -> Result<PathBuf, String> {
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if path.is_dir() && !path.join("info").exists() {
                folders.push(path);
            } else if name.starts_with(prefix)
                && [".tgz", ".conda", ".tar.bz2"].iter().any(|end| name.ends_with(end))
            {
                return Ok(path);
            }
        }
    }
    Err("the client left no archive of that name and version".to_owned())
}

fn find_file(path: &str, base: &Path) -> Option<PathBuf> {
    let beside = std::path::absolute(base.join(path)).ok().filter(|file| file.is_file());
    beside.or_else(|| find_on_path(path).filter(|_| Path::new(path).file_name() == Some(OsStr::new(path))))
}

fn find_on_path(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|file| file.is_file())
}

fn hash_file(file: &Path) -> io::Result<String> {
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 18, File::open(file)?), Sha256::new());
    loop {
        let bytes = reader.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hex::encode(hash.finalize()));
        }
        hash.update(bytes);
        reader.consume(length);
    }
}
