//! Cuts a function that is too large for engines' optimisers into pieces that it calls.
//!
//! A piece takes the values and variables that it reads as arguments. It leaves those that are needed
//! later in variables of the script, and returns the number of the way by which it left.

mod border;
mod copy;
mod spans;

use super::ir::Function;
use border::Border;

/// V8 optimises at most 60 KB of bytecode, which is about this many instructions.
const MAX_WHOLE: u32 = 5000;

pub struct Split {
    pub rest: Function,
    /// Each is called by `Name::piece` of its index.
    pub pieces: Vec<Function>,
    /// How many of `Name::output` they use.
    pub outputs: u32,
}

pub fn split(function: &Function, needed: &[bool]) -> Option<Split> {
    if function.code.len() <= MAX_WHOLE as usize {
        return None;
    }
    let spans = spans::choose(function, needed);
    if spans.is_empty() {
        return None;
    }
    let borders: Vec<Border> = border::find(function, needed, &spans);
    let outputs = borders.iter().map(Border::outputs).max()? as u32;
    let pieces = borders.iter().map(|border| copy::piece(function, needed, border)).collect();
    Some(Split { rest: copy::rest(function, needed, &borders), pieces, outputs })
}
