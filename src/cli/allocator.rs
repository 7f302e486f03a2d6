//! Fits the allocator to a build.

use mimalloc::sys::{mi_option_arena_max_object_size, mi_option_set};

/// In KiB, and above the table that brotli needs for each small file.
const LARGEST_POOLED_BLOCK: std::ffi::c_long = 1536;

/// Larger blocks are mapped one by one. The parts of them that nothing touches then cost nothing, and the rest
/// goes back to the system when freed. Call it before any thread starts.
pub fn tune() {
    // SAFETY: this stores one number, and there is no other thread to read it.
    unsafe { mi_option_set(mi_option_arena_max_object_size, LARGEST_POOLED_BLOCK) };
}
