//! Finds the instructions that matter: effects, and whatever reaches one, through variables too.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::ir::{Function, Op, Var};

/// Variables, by bit.
type Set = SmallVec<[u64; 4]>;

/// After this many passes over one nest of loops, every variable counts as live in its loops.
const MAX_PASSES: u32 = 12;

fn add_all(set: &mut Set, other: &Set) -> bool {
    let mut grew = false;
    for (word, &more) in set.iter_mut().zip(other) {
        grew |= more & !*word != 0;
        *word |= more;
    }
    grew
}

/// The outermost loop that the backward walk is in.
struct Nest {
    end: usize,
    live_after: Set,
    depth: u32,
    passes: u32,
    changed: bool,
}

/// Stands for the bit of a variable that nothing reads.
const UNREAD: u32 = u32::MAX;

fn place(bit: u32) -> (usize, u64) {
    (bit as usize / 64, 1 << (bit % 64))
}

pub fn needed(function: &Function) -> Vec<bool> {
    walk(function, |_, _| {}).0
}

/// Tells whether a variable may yet be read, just before the instruction at one of `positions`.
pub fn live_before(function: &Function, positions: Vec<usize>) -> impl Fn(usize, Var) -> bool + use<> {
    let mut sets: FxHashMap<usize, Set> =
        positions.into_iter().map(|position| (position, Set::new())).collect();
    let (_, bit_of) = walk(function, |position, live| {
        sets.get_mut(&position).into_iter().for_each(|set| set.clone_from(live))
    });
    move |position, var| {
        let (word, bit) = place(bit_of[var.index()]);
        sets[&position].get(word).is_some_and(|word| word & bit != 0)
    }
}

/// Gives what is needed, and each variable's bit. `observe` is last told the right set for each position.
fn walk(function: &Function, mut observe: impl FnMut(usize, &Set)) -> (Vec<bool>, Vec<u32>) {
    let mut bit_of = vec![UNREAD; function.vars as usize];
    let mut is_loop = vec![false; function.labels as usize];
    let mut bits = 0;
    for inst in &function.code {
        match inst.op {
            Op::Get(var) if bit_of[var.index()] == UNREAD => (bit_of[var.index()], bits) = (bits, bits + 1),
            Op::Loop(label) => is_loop[label.index()] = true,
            _ => {}
        }
    }
    let empty: Set = smallvec![0; bits.div_ceil(64) as usize];

    let mut needed: Vec<bool> = function.code.iter().map(|inst| inst.op.is_kept()).collect();
    let mut live = empty.clone();
    // What is live where a branch to each label lands. A block's is dropped once it is passed.
    let mut landing: Vec<Set> = vec![Set::new(); function.labels as usize];
    let mut else_entries: Vec<(u32, Set)> = Vec::new();
    let mut nest: Option<Nest> = None;
    let mut position = function.code.len();
    while position > 0 {
        position -= 1;
        let inst = &function.code[position];
        match inst.op {
            Op::Get(var) if needed[position] => {
                let (word, bit) = place(bit_of[var.index()]);
                live[word] |= bit;
            }
            Op::Set(var) if bit_of[var.index()] != UNREAD => {
                let (word, bit) = place(bit_of[var.index()]);
                needed[position] |= live[word] & bit != 0;
                live[word] &= !bit;
            }
            Op::End(label) if is_loop[label.index()] => {
                let start =
                    || Nest { end: position, live_after: live.clone(), depth: 0, passes: 0, changed: false };
                let nest = nest.get_or_insert_with(start);
                nest.depth += 1;
                let head = &mut landing[label.index()];
                head.resize(empty.len(), 0);
                if nest.passes == MAX_PASSES {
                    head.fill(u64::MAX);
                }
            }
            Op::Loop(label) => {
                let current = nest.as_mut().expect("the loop's end came first");
                current.changed |= add_all(&mut landing[label.index()], &live);
                current.depth -= 1;
                if current.depth == 0 {
                    if std::mem::take(&mut current.changed) {
                        current.passes += 1;
                        (position, live) = (current.end + 1, current.live_after.clone());
                        continue;
                    } else {
                        nest = None;
                    }
                }
            }
            Op::End(label) => landing[label.index()] = live.clone(),
            Op::Block(label) => landing[label.index()] = Set::new(),
            Op::Else(label) => {
                else_entries.push((label.0, std::mem::replace(&mut live, landing[label.index()].clone())));
            }
            Op::If(label) => {
                let after = std::mem::take(&mut landing[label.index()]);
                let else_entry = else_entries.pop_if(|(owner, _)| *owner == label.0);
                add_all(&mut live, &else_entry.map_or(after, |(_, entry)| entry));
            }
            Op::Br(label) => live.copy_from_slice(&landing[label.index()]),
            Op::BrIf(label) => drop(add_all(&mut live, &landing[label.index()])),
            Op::BrTable(list) => {
                live.fill(0);
                for label in &function.targets[list.range()] {
                    add_all(&mut live, &landing[label.index()]);
                }
            }
            Op::Return | Op::Unreachable => live.fill(0),
            _ => {}
        }
        observe(position, &live);
        if needed[position] {
            function.mark_operands(inst, &mut needed);
        }
    }
    (needed, bit_of)
}
