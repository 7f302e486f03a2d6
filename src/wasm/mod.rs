//! What reach knows about a module before it changes anything.

mod features;
pub mod typedwasm;

pub use features::{Feature, Features};
