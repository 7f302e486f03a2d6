//! Decides how each memory access stays exact, and drops dead code on the way.
//!
//! Accesses through one pointer share a guard, which gives an element index or, for a pointer that
//! is misaligned or near the end, an object that makes each access exactly. A guard never traps,
//! and memory never shrinks, so it may move to any earlier place and it outlives calls.
//!
//! ```text
//! i32.load offset=4 p      g = typeof H[(_=(p>>>0)/4)+2]!="number" ? S(_) : _;  H[g+1]
//! i32.store offset=8 p     H[g+2] = v
//! ```

mod plan;
mod rewrite;

use super::context::Context;
use super::ir::Function;
use super::ledger::Accesses;

/// A guard serves accesses up to this many elements past its origin: `WINDOW` in `recipes/j/detours.js`.
const WINDOW: u32 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Guarded,
    /// Guarded, and each access also checks at run time that its guard or proof was right.
    Verified,
    Unguarded,
}

pub fn place(context: &Context, function: Function, needed: &[bool], mode: Mode) -> (Function, Accesses) {
    let plan = plan::plan(context, &function, needed, mode);
    let accesses = plan.accesses;
    (rewrite::rewrite(context, function, needed, plan, mode), accesses)
}
