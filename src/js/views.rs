//! Keeps a function's busiest views of the first memory in locals, which interpreters read much faster
//! than a closure's variables. Each local shadows the view's name, and is read again after a call,
//! since that may grow memory.

use super::context::Context;
use super::helper::Helper;
use super::ir::{Callee, Form, Function, Op, View};
use super::names::Member;
use super::placement::{Place, Placement};

/// How many more times the body of a loop is taken to run.
const LOOP_WEIGHT: u64 = 8;

#[derive(Debug, Default)]
pub struct CachedViews(pub Vec<View>);

/// The view of the first memory that an instruction reads, and how often.
fn view_read(op: &Op) -> Option<(View, u64)> {
    match *op {
        Op::Load(access) if access.memory == 0 && access.form != Form::Unaligned => Some((access.view, 1)),
        Op::Store(access) if access.memory == 0 && access.form != Form::Unaligned => {
            Some((access.view, 1 + u64::from(access.is_tested())))
        }
        Op::Guard(guard) if guard.memory == 0 => Some((guard.view, 1)),
        Op::Probe(span) if span.memory == 0 => Some((View::U8, 1)),
        _ => None,
    }
}

pub fn may_replace_views(context: &Context, callee: Callee) -> bool {
    match callee {
        Callee::Helper(helper) => helper == Helper::MemoryGrow,
        Callee::Function(name) => {
            [Member::Copy, Member::Fill].iter().all(|&bulk| name != context.names.memory(0, bulk))
        }
        Callee::Indirect(_) => true,
    }
}

impl CachedViews {
    pub fn choose(context: &Context, function: &Function) -> Self {
        let (mut reads, mut calls) = ([0; View::ALL.len()], 0);
        let mut loops = Vec::new();
        for (position, inst) in function.code.iter().enumerate() {
            let weight = LOOP_WEIGHT.pow(loops.len().min(3) as u32);
            match inst.op {
                Op::Loop(label) => loops.push(label),
                Op::End(label) => drop(loops.pop_if(|open| *open == label)),
                Op::Call(callee, _) if may_replace_views(context, callee) => {
                    let returns =
                        function.code.get(position + 1).is_some_and(|next| next.op != Op::Unreachable);
                    calls += if returns { weight } else { 0 };
                }
                _ => view_read(&inst.op)
                    .into_iter()
                    .for_each(|(view, count)| reads[view as usize] += count * weight),
            }
        }
        Self(View::ALL.into_iter().filter(|&view| reads[view as usize] >= 12 + 8 * calls).collect())
    }

    /// By statement, whether it reads one of these views.
    pub fn readers(&self, function: &Function, placement: &Placement) -> Vec<bool> {
        let mut readers = vec![false; if self.0.is_empty() { 0 } else { function.code.len() }];
        for (position, inst) in function.code.iter().enumerate().take(readers.len()) {
            if view_read(&inst.op).is_some_and(|(view, _)| self.0.contains(&view)) {
                let is_inline = placement.places[position] == Place::Inline;
                readers[if is_inline { placement.last_use[position] as usize } else { position }] = true;
            }
        }
        readers
    }
}
