//! Fits the allocator to the size of a build.

use crate::manifest::Manifest;

const LARGE_MODULE: u64 = 500_000;

/// Call it while the pool is idle.
pub fn tune(manifest: &Manifest) {
    if manifest.package.wasm.path.metadata().is_ok_and(|module| module.len() >= LARGE_MODULE) {
        // Freed memory goes back to the system at once, which takes a third or more off the peak.
        // SAFETY: this stores one number, which no other thread is reading.
        unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_purge_delay, 0) };
    } else {
        // Clearing the allocator's 2 MiB pages took a quarter of a small build's time.
        // SAFETY: this sets a flag of the process, and takes no pointer.
        #[cfg(target_os = "linux")]
        unsafe {
            let [on, unused]: [libc::c_ulong; 2] = [1, 0];
            libc::prctl(libc::PR_SET_THP_DISABLE, on, unused, unused, unused);
        }
    }
}
