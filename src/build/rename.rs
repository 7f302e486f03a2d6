//! Several renames that all happen, even if this process is killed after the first.
//!
//! Otherwise a kill could leave new glue beside an old module. Swapping the whole folder would be atomic too,
//! but needs a sibling outside it, and strands a server or container that has the old one open.

use std::fs;
use std::io;
use std::path::PathBuf;

/// Renames each `(from, to)` in order, and stops at the first failure.
pub fn all(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    #[cfg(unix)]
    in_detached_child(moves)?;
    // What a child could not do is tried here, which also gives the error.
    moves.iter().filter(|(from, _)| from.exists()).try_for_each(|(from, to)| fs::rename(from, to))
}

/// The child has a session of its own, so no signal for this process or its group reaches it. It shares the
/// output folder's lock, so the next run waits for it.
#[cfg(unix)]
fn in_detached_child(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    use std::ffi::CString;

    let text = |path: &PathBuf| CString::new(path.as_os_str().as_encoded_bytes());
    let moves =
        moves.iter().map(|(from, to)| Ok((text(from)?, text(to)?))).collect::<io::Result<Vec<_>>>()?;
    // SAFETY: the child of a threaded process may make only async-signal-safe calls. This one allocates
    // nothing, and `setsid`, `rename` and `_exit` are such calls.
    unsafe {
        match libc::fork() {
            -1 => {}
            0 => {
                libc::setsid();
                let done = moves.iter().all(|(from, to)| libc::rename(from.as_ptr(), to.as_ptr()) == 0);
                libc::_exit(i32::from(!done));
            }
            child => _ = libc::waitpid(child, std::ptr::null_mut(), 0),
        }
    }
    Ok(())
}
