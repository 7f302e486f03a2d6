//! Gives variables and temporaries the fewest JS locals, by a linear scan.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ir::{Function, Op, View};
use super::names::LETTERS;
use super::placement::{Place, Placement};

pub const NO_REGISTER: u32 = u32::MAX;

pub struct Registers {
    /// By instruction, the local that holds its value, or that a `Set` assigns.
    pub of: Vec<u32>,
    pub of_var: Vec<u32>,
    /// The parameters are the first of these.
    pub count: u32,
    /// By register, the number of its name.
    pub names: Vec<u32>,
}

/// The positions between which each variable must keep its local.
fn lifetimes(function: &Function, placement: &Placement) -> Vec<(u32, u32)> {
    let mut lifetimes = vec![(u32::MAX, 0); function.vars as usize];
    let mut outermost: Option<(super::ir::Label, u32)> = None;
    let mut touched_in_loop = Vec::new();
    for (position, inst) in (0..).zip(&function.code) {
        let var = match (inst.op, placement.places[position as usize]) {
            (_, Place::Assigns(var) | Place::Reads(var)) | (Op::Set(var), Place::Statement) => Some(var),
            _ => None,
        };
        let copied =
            if let (Op::Get(source), true) = (inst.op, placement.places[position as usize].is_statement()) {
                Some((source, position))
            } else {
                None
            };
        let last_use = placement.last_use[position as usize].max(position);
        for (var, until) in var.map(|var| (var, last_use)).into_iter().chain(copied) {
            let (start, end) = &mut lifetimes[var.index()];
            (*start, *end) =
                ((*start).min(outermost.map_or(position, |(_, start)| start)), (*end).max(until));
            touched_in_loop.extend(outermost.map(|_| var));
        }
        match (inst.op, outermost) {
            (Op::Loop(label), None) => outermost = Some((label, position)),
            // A variable may carry its value round a loop.
            (Op::End(label), Some((open, _))) if label == open => {
                outermost = None;
                for var in touched_in_loop.drain(..) {
                    lifetimes[var.index()].1 = lifetimes[var.index()].1.max(position);
                }
            }
            _ => {}
        }
    }
    lifetimes
}

#[derive(Default)]
struct Pool {
    count: u32,
    free: BinaryHeap<Reverse<u32>>,
    /// Each local in use, after the position of its last use.
    busy: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Pool {
    /// A local that nothing needs at or after `from`, reserved until `until`.
    fn take(&mut self, from: u32, until: u32) -> u32 {
        while let Some(&Reverse((end, register))) = self.busy.peek()
            && end < from
        {
            self.busy.pop();
            self.free.push(Reverse(register));
        }
        let register = self.free.pop().map_or(self.count, |Reverse(register)| register);
        self.count = self.count.max(register + 1);
        self.busy.push(Reverse((until, register)));
        register
    }
}

pub fn allocate(function: &Function, placement: &Placement) -> Registers {
    let lifetimes = lifetimes(function, placement);
    let mut pool = Pool::default();
    let mut of_var = vec![NO_REGISTER; function.vars as usize];
    for param in &function.params {
        of_var[param.index()] = pool.take(0, lifetimes[param.index()].1);
    }
    let mut by_start: Vec<usize> = (0..lifetimes.len())
        .filter(|&var| of_var[var] == NO_REGISTER && lifetimes[var].0 != u32::MAX)
        .collect();
    by_start.sort_by_key(|&var| lifetimes[var].0);
    let mut starting = by_start.into_iter().peekable();

    let mut of = vec![NO_REGISTER; function.code.len()];
    for (index, inst) in function.code.iter().enumerate() {
        // A statement reads its operands before it assigns.
        let from = index as u32 + 1;
        while let Some(var) = starting.next_if(|&var| lifetimes[var].0 as usize == index) {
            of_var[var] = pool.take(from, lifetimes[var].1);
        }
        of[index] = match (inst.op, placement.places[index]) {
            (_, Place::Temporary) => pool.take(from, placement.last_use[index]),
            (_, Place::Assigns(var) | Place::Reads(var)) | (Op::Set(var), _) => of_var[var.index()],
            _ => NO_REGISTER,
        };
    }
    let names = name(function, placement, &of, pool.count);
    Registers { of, count: pool.count, of_var, names }
}

/// Names registers alike in every function, since the script then compresses better: parameters from
/// `a` up, and the others from `z` down, starting with the stack frame and its guard, then by use.
fn name(function: &Function, placement: &Placement, of: &[u32], count: u32) -> Vec<u32> {
    let params = function.params.len() as u32;
    let (mut uses, mut frame, mut guard) = (vec![0u32; count as usize], None, None);
    for (position, &register) in of.iter().enumerate().filter(|(_, register)| **register != NO_REGISTER) {
        let inst = &function.code[position];
        uses[register as usize] += u32::from(placement.uses[position]);
        if frame.is_none() {
            frame = function.is_stack_frame(inst).then_some(position);
        } else if guard.is_none() && Some(inst.operands[0].index()) == frame {
            guard = matches!(inst.op, Op::Guard(guard) if guard.view == View::I32).then_some(position);
        }
    }
    let mut locals: Vec<u32> = (params..count).collect();
    let [frame, guard] = [frame, guard].map(|position| position.map(|position| of[position]));
    locals.sort_by_key(|&local| (Some(local) != frame, Some(local) != guard, Reverse(uses[local as usize])));
    let free = (params..LETTERS).rev().chain(LETTERS.max(params)..);
    let mut names: Vec<u32> = (0..count).collect();
    for (local, name) in locals.into_iter().zip(free) {
        names[local as usize] = name;
    }
    names
}
