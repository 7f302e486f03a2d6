//! The JavaScript boundary: stubs on the module's side, and wrappers on the adapter's.
//!
//! A *split* signature crosses as a list of *parts*, with each i64 as two i32, low half first.
//! Parameters stay parameters. The first part of the results is returned, and part `n` travels in
//! the adapter's `box[n]`. A handle is good only while its function runs, so an export takes and
//! gives references through `box` too.

mod adapter;
mod check;
mod functions;
mod globals;
mod linking;
mod wrappers;

pub use adapter::adapter;
pub use check::check;
pub use linking::checked;

use super::host::Parcel;
use super::plan::Plan;
use super::program::Program;
use crate::error::Result;

/// Expects a program that no pass has changed, and leaves stubs that use the module's own features.
pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>, parcel: &Parcel) -> Result<()> {
    let accessors = globals::lower(plan, program)?;
    super::startup::defer(plan, program, &accessors.constants)?;
    functions::lower(plan, program, parcel, &accessors)
}
