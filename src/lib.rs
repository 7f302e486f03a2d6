//! Derives builds of a WebAssembly package that give the same results on old engines.
//!
//! The product is the `reach` command; this library is its inside and promises no stable API.

pub mod conform;
pub mod emit;
pub mod error;
pub mod glue;
pub mod js;
pub mod script;

pub mod lower;
pub mod wasm;
