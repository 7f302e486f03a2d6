//! What reach knows about a module before it changes anything.

mod constant;
mod facts;
mod features;
mod identify;
pub mod instruction;
mod module;
mod refusal;
mod scan;
mod twins;
pub mod typedwasm;

pub use constant::{Const, ConstOp};
pub use facts::{Facts, Site, SiteKind, Traits, feature_of};
pub use features::{Feature, Features};
pub use identify::PAST_A_LIMIT;
pub use module::{Data, Element, Global, Mode, Module};
pub use refusal::{Proposal, Refusal};
pub use scan::{Scan, Usage, validate_declarations};
pub use twins::Twins;
