//! Chooses the runs of statements that could become pieces.

use std::ops::Range;

use super::MAX_WHOLE;
use crate::js::ir::{Function, Op};

const MAX_PIECE: u32 = MAX_WHOLE * 2 / 3;
/// A `br_table` with more targets runs only a small share of the code around it.
const MAX_TARGETS: u32 = 8;
/// How many times a piece with a loop is taken to run through its code.
const LOOP_WEIGHT: u32 = 8;

pub struct Span {
    pub range: Range<usize>,
    /// About how many instructions one call would run.
    pub work: u32,
}

/// A construct, or any other one instruction.
#[derive(Clone, Copy, Default)]
struct Statement {
    length: u32,
    size: u32,
    has_loop: bool,
    /// It has a wide `br_table` outside its loops, so a call would cost more than it runs.
    dispatches: bool,
}

impl Statement {
    fn extend(&mut self, next: Self) {
        self.length += next.length;
        self.size += next.size;
        self.has_loop |= next.has_loop;
        self.dispatches |= next.dispatches;
    }
}

fn size(function: &Function, needed: &[bool], position: usize) -> u32 {
    u32::from(needed[position] && !function.code[position].op.is_constant())
}

/// By position, the statement that starts there.
fn statements(function: &Function, needed: &[bool]) -> Vec<Statement> {
    let mut statements = vec![Statement::default(); function.code.len()];
    let mut open: Vec<usize> = Vec::new();
    for (position, inst) in function.code.iter().enumerate() {
        statements[position] = Statement {
            length: 1,
            size: size(function, needed, position),
            has_loop: matches!(inst.op, Op::Loop(_)),
            dispatches: matches!(inst.op, Op::BrTable(list) if list.len > MAX_TARGETS),
        };
        let mut finished = statements[position];
        match inst.op {
            Op::Block(_) | Op::Loop(_) | Op::If(_) => {
                open.push(position);
                continue;
            }
            Op::End(_) => {
                let start = open.pop().expect("each end has its start");
                statements[start].extend(finished);
                statements[start].dispatches &= !matches!(function.code[start].op, Op::Loop(_));
                finished = statements[start];
            }
            _ => {}
        }
        open.last().into_iter().for_each(|&outer| statements[outer].extend(finished));
    }
    statements
}

/// In order, and none inside another.
pub fn choose(function: &Function, needed: &[bool]) -> Vec<Span> {
    let mut spans = Vec::new();
    if (0..function.code.len()).map(|position| size(function, needed, position)).sum::<u32>() <= MAX_WHOLE {
        return spans;
    }
    let statements = statements(function, needed);
    // The constant 0 stays first.
    let (mut position, mut run) = (1, Statement::default());
    while let Some(inst) = function.code.get(position) {
        let next = statements[position];
        let can_move =
            next.size <= MAX_PIECE && !next.dispatches && !matches!(inst.op, Op::Else(_) | Op::End(_));
        let follows_probe = matches!(inst.op, Op::Load(_) | Op::Store(_));
        if !can_move || (run.size + next.size > MAX_PIECE && !follows_probe) {
            let Statement { length, size, has_loop, .. } = std::mem::take(&mut run);
            let work = if has_loop { size * LOOP_WEIGHT } else { size };
            spans.extend((size > 0).then_some(Span { range: position - length as usize..position, work }));
        }
        if can_move {
            run.extend(next);
        }
        position += if can_move { next.length as usize } else { 1 };
    }
    spans
}
