//! Gives the binary an identity for cache keys: a hash of everything that it is built from.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};

fn absorb(path: &Path, hasher: &mut Sha256) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| absorb(entry, hasher));
    }
    hasher.update(path.file_name().unwrap_or_default().as_encoded_bytes());
    hasher.update(Sha256::digest(fs::read(path)?));
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = Sha256::new();
    for root in ["src", "recipes", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={root}");
        absorb(Path::new(root), &mut hasher)?;
    }
    let id: String = hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    println!("cargo::rustc-env=REACH_BUILD={id}");
    Ok(())
}
