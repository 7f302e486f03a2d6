//! An account of how each function's memory accesses are kept exact.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    pub total: Accesses,
    pub functions: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The function's index in the lowered module.
    pub index: u32,
    pub name: Option<String>,
    #[serde(flatten)]
    pub accesses: Accesses,
}

/// Each load or store instruction is counted once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accesses {
    /// Tested where it stands.
    pub guarded: u32,
    pub proven: Proven,
    /// Not tested, because the manifest says so.
    pub unguarded: u32,
}

/// Accesses with no test of their own, by the rule that makes one redundant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Proven {
    /// Every address that it can have is aligned and within the memory's initial size.
    pub in_range: u32,
    /// An access through the same pointer, reaching as far, has run on every path to it.
    pub dominated: u32,
    /// It shares the guard of an earlier access through the same pointer.
    pub merged: u32,
    /// Its pointer does not change in a loop, and is guarded before the loop.
    pub hoisted: u32,
}

impl std::ops::AddAssign for Accesses {
    fn add_assign(&mut self, other: Self) {
        self.guarded += other.guarded;
        self.unguarded += other.unguarded;
        self.proven.in_range += other.proven.in_range;
        self.proven.dominated += other.proven.dominated;
        self.proven.merged += other.proven.merged;
        self.proven.hoisted += other.proven.hoisted;
    }
}
