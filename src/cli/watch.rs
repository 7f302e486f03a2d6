//! `--watch`. It polls a handful of files, which works alike on every file system and survives a tool
//! that deletes the package's folder and writes it again.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::{ManifestArgs, Ui};
use crate::build;
use crate::error::Result;
use crate::manifest::{self, Manifest};

const INTERVAL: Duration = Duration::from_millis(100);

/// Builds until the process is stopped. A failed build is reported, and watched like any other.
pub fn run(args: &ManifestArgs, build: impl Fn(&Manifest) -> Result<()>, ui: &Ui) -> Result<()> {
    let mut watched = vec![manifest::file_at(&args.manifest_path)];
    loop {
        // Stamped before anything is read, so that a change during the build is not missed.
        let before = stamps(&watched);
        let (manifest, profile_files) = Manifest::load_noting_files(&args.manifest_path);
        let mut read = manifest.as_ref().map(build::files_read).unwrap_or_default();
        read.extend(profile_files);
        read.retain(|path| !watched.contains(path));
        if !read.is_empty() {
            read.sort();
            read.dedup();
            watched.extend(read);
            continue;
        }
        if let Err(error) = manifest.and_then(|manifest| build(&manifest)) {
            ui.error(&error);
        }
        ui.status("Watching", "for changes; Ctrl-C stops");
        // A package is written file by file, so wait for a change and then for quiet.
        let mut last = before.clone();
        loop {
            sleep(INTERVAL);
            let now = stamps(&watched);
            if now != before && now == last {
                break;
            }
            last = now;
        }
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |path: &PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    };
    paths.iter().map(stamp).collect()
}
