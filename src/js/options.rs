//! The settings of a rung that compiles to JavaScript.

use serde::{Deserialize, Serialize};

use super::guards::Mode;
use crate::error::{Error, Result};
use crate::wasm::Module;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// Lists each function's accesses in the ledger.
    pub ledger: bool,
    /// Keeps the guards that were proven redundant, and throws if one would have fired.
    pub verify: bool,
    pub unguarded: Unguarded,
    /// Names JS functions after the module's `name` section. The build sets it.
    #[serde(skip_deserializing)]
    pub names: bool,
}

/// The functions whose memory accesses are not checked at all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "true, or a list of function names")]
pub enum Unguarded {
    All(bool),
    Named(Vec<String>),
}

impl Default for Unguarded {
    fn default() -> Self {
        Self::All(false)
    }
}

impl Options {
    /// Whether the lowered module must keep its function names.
    pub fn needs_names(&self) -> bool {
        self.names || self.ledger || matches!(self.unguarded, Unguarded::Named(_))
    }

    /// Checks the names against the original module, since a profile may drop a function.
    pub fn check(&self, module: &Module) -> Result<()> {
        let Unguarded::Named(names) = &self.unguarded else { return Ok(()) };
        let is_known =
            |name: &str| (0..module.funcs.len() as u32).any(|index| module.func_name(index) == Some(name));
        Error::all(names.iter().filter(|name| !is_known(name)).map(|name| {
            Error::input(format!("`unguarded` names {name:?}, which is not a function of the module"))
                .remedy("use a name from the ledger, which `ledger = true` writes")
        }))
    }

    pub(super) fn mode(&self, module: &Module, function: u32) -> Mode {
        let is_unguarded = match &self.unguarded {
            Unguarded::All(all) => *all,
            Unguarded::Named(names) => names.iter().any(|name| module.func_name(function) == Some(name)),
        };
        match (is_unguarded, self.verify) {
            (true, _) => Mode::Unguarded,
            (false, true) => Mode::Verified,
            (false, false) => Mode::Guarded,
        }
    }
}
