//! The scripts that a page loads: the loader, and the wrappers around glue, adapters and J.
//!
//! `recipes/loader/handover.js` describes how the loader and those scripts talk.

mod companions;
mod loader;
mod plan;
mod probes;
mod scripts;
mod template;

pub use companions::{Companion, Workload, check_page};
pub use loader::{Core, loader};
pub use plan::{Build, LoaderPlan, Profile, Rung, Shipped, ShippedEntry};
pub use scripts::{JScript, j_script, runtime_script};
