//! Reading users' files within a limit, and replacing them whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::manifest::Size;

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |error| Error::io("read", path, error).remedy("check the path");
    let too_large = || {
        Error::input(format!("{} is larger than the limit of {}", path.display(), Size(limit)))
            .remedy("check that this is the right file")
    };
    let metadata = fs::metadata(path).map_err(failed)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a file", path.display())).remedy("give a file's path"));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

/// Gives an existing file new contents, all at once or not at all. A link to it stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let path = path.canonicalize()?;
        let mut staged = tempfile::Builder::new().prefix(".reach-").tempfile_in(folder_of(&path))?;
        staged.write_all(bytes)?;
        staged.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
        staged.as_file().sync_all()?;
        staged.persist(&path)?;
        Ok(())
    };
    attempt().map_err(|error| Error::io("write", path, error))
}

/// Unlike `Path::parent`, never the empty path, which cannot be opened.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a `/`-separated path stays below the folder that it is joined to.
pub fn is_contained(relative: &str) -> bool {
    let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', '\0']);
    relative.split('/').all(is_name) && !(cfg!(windows) && relative.contains(':'))
}

/// Escapes only what would end or change a URL's path, since bundlers match the rest literally.
pub fn url_path(relative: &str) -> String {
    relative.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}
