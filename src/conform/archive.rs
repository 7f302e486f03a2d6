//! Unpacks a gzipped tar without writing outside its folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path};

use flate2::read::GzDecoder;

pub fn is_gzip(file: &Path) -> io::Result<bool> {
    let mut magic = Vec::new();
    File::open(file)?.take(2).read_to_end(&mut magic)?;
    Ok(magic == [0x1f, 0x8b])
}

/// Creates `folder`. An archive whose entries share one top folder, as npm's and Node's do, loses it.
pub fn unpack(archive: &Path, folder: &Path) -> io::Result<()> {
    let staging = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    let root = staging.path().join("root");
    fs::create_dir(&root)?;
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        // `unpack_in` also refuses to write through a link that leaves the folder.
        if !is_below || !entry.unpack_in(&root)? {
            return Err(io::Error::other(format!("its entry {} lies outside the archive", path.display())));
        }
    }
    let entries = fs::read_dir(&root)?.collect::<io::Result<Vec<_>>>()?;
    match &entries[..] {
        [top] if top.file_type()?.is_dir() && top.file_name() != "bin" => fs::rename(top.path(), folder),
        _ => fs::rename(root, folder),
    }
}
