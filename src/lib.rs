//! Derives builds of a WebAssembly package that give the same results on old engines.
//!
//! The product is the `reach` command; this library is its inside and promises no stable API.

pub mod build;
pub mod cli;
pub mod conform;
pub mod emit;
pub mod error;
pub mod files;
pub mod glue;
pub mod graph;
pub mod js;
pub mod lower;
pub mod manifest;
pub mod record;
pub mod script;
pub mod wasm;
