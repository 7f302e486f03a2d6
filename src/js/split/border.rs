//! What passes into and out of each span, and whether the span is worth that.

use std::collections::BTreeSet;
use std::ops::Range;

use super::spans::Span;
use crate::js::ir::{Function, Id, Label, Op, Var};
use crate::js::liveness;

/// Old V8 does not optimise a function with more than 255 parameters.
const MAX_VALUES: usize = 240;
/// A span must run this many instructions for each value that passes, and for the call as if it passed `CALL`.
const WORK_PER_VALUE: usize = 6;
const CALL: usize = 50;

#[derive(Default)]
pub struct Border {
    pub range: Range<usize>,
    /// Constants are not among these: each side makes its own.
    pub values_in: BTreeSet<Id>,
    pub values_out: Vec<Id>,
    pub vars_in: BTreeSet<Var>,
    pub vars_out: BTreeSet<Var>,
    /// The labels outside it that it branches to.
    pub exits: BTreeSet<Label>,
    /// If it may return from the function, whether that is with a value.
    pub returns: Option<bool>,
}

impl Border {
    pub fn outputs(&self) -> usize {
        self.values_out.len() + self.vars_out.len() + usize::from(self.returns == Some(true))
    }
}

pub fn find(function: &Function, needed: &[bool], spans: &[Span]) -> Vec<Border> {
    let mut last_use = vec![0; function.code.len()];
    let mut landings = vec![usize::MAX; function.labels as usize];
    for (position, inst) in function.code.iter().enumerate().filter(|&(position, _)| needed[position]) {
        function.for_each_operand(inst, |_, operand| last_use[operand.index()] = position);
        if let Op::Loop(label) | Op::End(label) = inst.op {
            landings[label.index()] = landings[label.index()].min(position);
        }
    }
    let pays = |span: &Span, values: usize| span.work as usize >= WORK_PER_VALUE * (CALL + values);
    let mut borders: Vec<(&Span, Border)> = (spans.iter().filter(|span| pays(span, 0)))
        .map(|span| (span, touched(function, needed, &last_use, &landings, span.range.clone())))
        .collect();

    let ways_out = |border: &Border| {
        border.exits.iter().map(|label| landings[label.index()]).chain([border.range.end]).collect::<Vec<_>>()
    };
    let points =
        borders.iter().flat_map(|(_, border)| ways_out(border).into_iter().chain([border.range.start]));
    let live = liveness::live_before(function, points.collect());
    for (_, border) in &mut borders {
        let ways_out = ways_out(border);
        border.vars_in.retain(|&var| live(border.range.start, var));
        border.vars_out.retain(|&var| ways_out.iter().any(|&position| live(position, var)));
    }
    let is_worthwhile = |(span, border): &(&Span, Border)| {
        let inputs = border.values_in.len() + border.vars_in.len();
        inputs <= MAX_VALUES && pays(span, inputs + border.outputs())
    };
    borders.into_iter().filter(is_worthwhile).map(|(_, border)| border).collect()
}

/// The border of `range`, as if every variable were always live.
fn touched(
    function: &Function,
    needed: &[bool],
    last_use: &[usize],
    landings: &[usize],
    range: Range<usize>,
) -> Border {
    let mut border = Border { range: range.clone(), ..Border::default() };
    for position in range.clone().filter(|&position| needed[position]) {
        let inst = &function.code[position];
        function.for_each_operand(inst, |_, operand| {
            if operand.index() < range.start && !function[operand].op.is_constant() {
                border.values_in.insert(operand);
            }
        });
        if last_use[position] >= range.end && !inst.op.is_constant() {
            border.values_out.push(Id(position as u32));
        }
        match inst.op {
            Op::Get(var) => drop(border.vars_in.insert(var)),
            // It may keep its old value on some path.
            Op::Set(var) => drop((border.vars_in.insert(var), border.vars_out.insert(var))),
            Op::Return => border.returns = Some(inst.operands[0] != Id::NONE),
            _ => {}
        }
        let targets = function.targets_of(&inst.op).iter();
        border.exits.extend(targets.filter(|label| !range.contains(&landings[label.index()])));
    }
    border
}
