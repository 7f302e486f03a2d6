//! Chooses a form for each access, and a place for each guard, in one walk.

use rustc_hash::FxHashMap;

use super::{Mode, WINDOW};
use crate::js::context::Context;
use crate::js::dominance::{Dominance, Region};
use crate::js::ir::{Access, Binary, Effect, Form, Function, Guard, Id, Inst, Op, Span};
use crate::js::ledger::Accesses;

pub struct Plan {
    pub groups: Vec<Group>,
    /// One for each needed load and store, in order.
    pub parts: Vec<Part>,
    /// The probes that remain as checks, in order.
    pub checks: Vec<Check>,
    pub accesses: Accesses,
}

/// A guard and the accesses that share it.
pub struct Group {
    pub guard: Guard,
    pub base: Id,
    /// The guard goes just before the instruction at this position.
    pub before: u32,
    /// False while a single access could test itself more cheaply.
    pub is_worthwhile: bool,
    region: Region,
}

pub struct Part {
    /// Its offset counts from `base`.
    pub access: Access,
    pub base: Id,
    pub group: Option<usize>,
}

pub struct Check {
    pub probe: Id,
    pub base: Id,
    pub span: Span,
}

/// Wherever `region` dominates, the bytes up to `end` past some base are in bounds.
#[derive(Clone, Copy)]
struct Extent {
    region: Region,
    end: u64,
    epoch: u32,
    /// The check that showed it, if no access did.
    check: Option<usize>,
    /// The same base's previous extent, plus one.
    previous: u32,
}

#[derive(Clone, Copy)]
struct Address {
    base: Id,
    offset: u32,
    wraps: bool,
}

/// From the weakest to the strongest, so that an instruction is counted by its weakest part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rule {
    Guarded,
    Hoisted,
    Merged,
    Dominated,
    InRange,
    Unguarded,
}

struct Planner<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    needed: &'a [bool],
    mode: Mode,
    plan: Plan,
    dominance: Dominance,
    /// The open loops, outermost first: where each starts, and the region before it.
    loops: Vec<(u32, Region)>,
    /// Counts the effects passed. Traps within one epoch cannot be told apart.
    epoch: u32,
    extents: Vec<Extent>,
    /// By base, its latest extent plus one.
    latest_extent: Vec<u32>,
    /// By instruction, whether its value is used other than as an address.
    escapes: Vec<bool>,
    /// By base, memory, shift and origin.
    latest_group: FxHashMap<(Id, u8, u8, u32), usize>,
    /// The values before this position are the function's parameters.
    entry_end: Id,
}

pub fn plan(context: &Context, function: &Function, needed: &[bool], mode: Mode) -> Plan {
    let mut escapes = vec![false; function.code.len()];
    for (inst, _) in function.code.iter().zip(needed).filter(|(_, needed)| **needed) {
        if !matches!(inst.op, Op::Probe(_)) {
            function.mark_operands(inst, &mut escapes);
        }
    }
    let entry_end = function.code.iter().position(|inst| inst.op.effect() == Effect::Control).unwrap_or(0);
    let mut planner = Planner {
        context,
        function,
        needed,
        mode,
        plan: Plan {
            groups: Vec::new(),
            parts: Vec::new(),
            checks: Vec::new(),
            accesses: Accesses::default(),
        },
        dominance: Dominance::new(),
        loops: Vec::new(),
        epoch: 0,
        extents: Vec::new(),
        latest_extent: vec![0; function.code.len()],
        escapes,
        latest_group: FxHashMap::default(),
        entry_end: Id(entry_end as u32),
    };
    let mut open_loops = Vec::new();
    for (position, inst) in (0..).zip(&function.code) {
        match inst.op {
            Op::Probe(span) => planner.probe(Id(position), span),
            Op::Loop(label) => {
                open_loops.push(label);
                planner.loops.push((position, planner.dominance.current()));
            }
            Op::End(label) if open_loops.pop_if(|open| *open == label).is_some() => drop(planner.loops.pop()),
            _ => {}
        }
        let effect = inst.op.effect();
        planner.epoch += u32::from(effect >= Effect::Write);
        if effect == Effect::Control {
            planner.dominance.step(position, &inst.op, &function.targets);
        }
    }
    planner.plan
}

impl Planner<'_> {
    fn probe(&mut self, probe: Id, span: Span) {
        let (function, needed) = (self.function, self.needed);
        let parts = (probe.index() + 1..function.code.len())
            .map(|position| (position, &function.code[position]))
            .take_while(|(_, inst)| matches!(inst.op, Op::Load(_) | Op::Store(_)))
            .filter(|&(position, _)| needed[position])
            .filter_map(|(_, inst)| match inst.op {
                Op::Load(access) | Op::Store(access) => Some(access),
                _ => None,
            });
        let is_aligned = |access: Access| access.view.shift() <= span.align;
        let reaches_end = |access: Access| access.high || 1 << access.view.shift() == span.size;
        let checks_itself = parts.clone().all(is_aligned) && parts.clone().any(reaches_end);

        let address = self.address(function[probe].operands[0], span, checks_itself);
        let end = u64::from(address.offset) + u64::from(span.size);
        let proof = self.proof(address.base, span.memory, end, checks_itself);
        let mut rule = proof.unwrap_or(Rule::Unguarded);
        if proof.is_none() && !checks_itself {
            rule = self.check(probe, address, span);
        }
        for access in parts {
            let access =
                Access { memory: span.memory, wraps: address.wraps, offset: address.offset, ..access };
            let (part, part_rule) = if is_aligned(access) {
                self.aligned_part(probe, address.base, access, proof)
            } else {
                (
                    Part {
                        access: Access { form: Form::Unaligned, ..access },
                        base: address.base,
                        group: None,
                    },
                    rule,
                )
            };
            rule = rule.min(part_rule);
            self.plan.parts.push(part);
        }
        if proof.is_none() && checks_itself && !address.wraps {
            self.learn(address.base, span.memory, end, None);
        }
        let accesses = &mut self.plan.accesses;
        *match rule {
            Rule::Guarded => &mut accesses.guarded,
            Rule::Hoisted => &mut accesses.proven.hoisted,
            Rule::Merged => &mut accesses.proven.merged,
            Rule::Dominated => &mut accesses.proven.dominated,
            Rule::InRange => &mut accesses.proven.in_range,
            Rule::Unguarded => &mut accesses.unguarded,
        } += 1;
    }

    /// Moves a constant that is added to the pointer into the offset, so that more accesses share
    /// a base.
    fn address(&mut self, pointer: Id, span: Span, may_wrap: bool) -> Address {
        let plain = Address { base: pointer, offset: span.offset, wraps: false };
        let inst = self.function[pointer];
        let (base, addend) = match inst.op {
            Op::Int(addend) => (Id(0), addend),
            Op::Binary(Binary::Add) => {
                (inst.operands[0], self.function.constant(inst.operands[1]).unwrap_or(-1))
            }
            _ => return plain,
        };
        let Some(offset) = u32::try_from(addend).ok().and_then(|addend| span.offset.checked_add(addend))
        else {
            return plain;
        };
        let (base, offset) = self.within_pointer(base, offset, span).unwrap_or((base, offset));
        let is_pointer = self.extent(base, span.memory).is_some();
        // A sum that is kept anyway, as when a loop steps a pointer, is as good a base.
        if self.escapes[pointer.index()] && !is_pointer && base != Id(0) {
            return plain;
        }
        if offset % (1 << span.align) != 0 && base != Id(0) {
            plain
        } else if is_pointer || self.function[base].is_non_negative() {
            Address { base, offset, wraps: false }
        } else if may_wrap && span.offset == 0 && offset < WINDOW << span.align.min(2) {
            // A larger constant is often the address, and the base a negative index.
            Address { base, offset, wraps: true }
        } else {
            plain
        }
    }

    /// The same address from a pointer already used, if `base` is a field of it.
    fn within_pointer(&mut self, base: Id, offset: u32, span: Span) -> Option<(Id, u32)> {
        let Inst { op: Op::Binary(Binary::Add), operands: [pointer, addend, _], .. } = self.function[base]
        else {
            return None;
        };
        let addend = self.function.constant(addend).filter(|&addend| addend >= 0)?;
        let offset = addend.checked_add_unsigned(offset).filter(|offset| offset % (1 << span.align) == 0)?;
        self.extent(pointer, span.memory).map(|_| (pointer, offset as u32))
    }

    fn extent(&mut self, base: Id, memory: u8) -> Option<&mut Extent> {
        if memory != 0 {
            return None;
        }
        let latest = &mut self.latest_extent[base.index()];
        while *latest > 0 && !self.dominance.dominates(self.extents[*latest as usize - 1].region) {
            *latest = self.extents[*latest as usize - 1].previous;
        }
        self.extents.get_mut((*latest as usize).checked_sub(1)?)
    }

    fn learn(&mut self, base: Id, memory: u8, end: u64, check: Option<usize>) {
        if memory == 0 {
            let previous = self.latest_extent[base.index()];
            self.extents.push(Extent {
                region: self.dominance.current(),
                end,
                epoch: self.epoch,
                check,
                previous,
            });
            self.latest_extent[base.index()] = self.extents.len() as u32;
        }
    }

    /// Why the bytes up to `end` past `base` are known to be in bounds.
    fn proof(&mut self, base: Id, memory: u8, end: u64, is_aligned: bool) -> Option<Rule> {
        if self.mode == Mode::Unguarded {
            Some(Rule::Unguarded)
        } else if u64::from(self.function[base].mask) + end <= self.context.minimum_size(memory) {
            Some(Rule::InRange)
        } else {
            // A load of this epoch may yet move later. That is harmless before a typed array's
            // `undefined`, but a DataView would throw its own error first.
            let epoch = self.epoch;
            let has_run = |extent: &Extent| is_aligned || extent.check.is_some() || extent.epoch < epoch;
            self.extent(base, memory)
                .filter(|extent| end <= extent.end && has_run(extent))
                .map(|_| Rule::Dominated)
        }
    }

    /// Keeps a probe as a check, unless the last check on its base can reach further instead.
    fn check(&mut self, probe: Id, address: Address, span: Span) -> Rule {
        let span = Span { offset: address.offset, ..span };
        let (end, epoch) = (u64::from(span.offset) + u64::from(span.size), self.epoch);
        if let Some(extent) = self.extent(address.base, span.memory)
            && let Some(index) = extent.check.filter(|_| extent.epoch == epoch)
        {
            extent.end = end;
            self.plan.checks[index].span = span;
            return Rule::Merged;
        }
        self.learn(address.base, span.memory, end, Some(self.plan.checks.len()));
        self.plan.checks.push(Check { probe, base: address.base, span });
        Rule::Guarded
    }

    fn aligned_part(&mut self, probe: Id, base: Id, access: Access, proof: Option<Rule>) -> (Part, Rule) {
        let shift = access.view.shift();
        let low_bits = (1 << shift) - 1;
        let aligned = (self.function[base].mask | access.offset) & low_bits == 0;
        let origin = access.offset & !((WINDOW << shift) - 1) | access.offset & low_bits;
        let key = (base, access.memory, shift, origin);
        let existing = self.latest_group.get(&key).copied();
        let shared = existing.filter(|&index| self.dominance.dominates(self.plan.groups[index].region));
        match proof {
            Some(rule) if aligned || rule == Rule::Unguarded => {
                return (Part { access: Access { form: Form::Direct, ..access }, base, group: None }, rule);
            }
            _ => {}
        }
        let below_2_gib = self.function[base].is_non_negative() || self.extent(base, access.memory).is_some();
        let (index, mut rule) = match shared.or_else(|| existing.filter(|&index| self.lift(index))) {
            Some(index) => (index, Rule::Merged),
            None => {
                let guard = Guard { memory: access.memory, view: access.view, below_2_gib, last: 0, origin };
                let region = self.dominance.current();
                self.latest_group.insert(key, self.plan.groups.len());
                self.plan.groups.push(Group { guard, base, before: probe.0, is_worthwhile: false, region });
                (self.plan.groups.len() - 1, Rule::Guarded)
            }
        };
        let group = &mut self.plan.groups[index];
        let entered_since = self.loops.partition_point(|&(start, _)| start < base.0);
        if let Some(&(start, region)) =
            self.loops.get(entered_since).filter(|(start, _)| *start < group.before)
        {
            (group.before, group.region, rule) = (start, region, Rule::Hoisted);
            group.guard.below_2_gib = false;
        }
        group.is_worthwhile |= rule != Rule::Guarded || access.high;
        let element = ((access.offset - origin) >> shift) + u32::from(access.high);
        group.guard.last = group.guard.last.max(element as u16);
        (
            Part {
                access: Access { form: Form::Tested { below_2_gib }, ..access },
                base,
                group: Some(index),
            },
            rule,
        )
    }

    /// Moves a guard up until it dominates this point too. That runs it on paths with no access,
    /// so it is done only for a base that is likely to be a pointer there.
    fn lift(&mut self, index: usize) -> bool {
        let Group { base, guard, region, .. } = self.plan.groups[index];
        let is_stack_frame = self.function.is_stack_frame(&self.function[base]);
        if !(base < self.entry_end || is_stack_frame || self.extent(base, guard.memory).is_some()) {
            return false;
        }
        let region = self.dominance.common(region);
        let group = &mut self.plan.groups[index];
        (group.region, group.before) = (region, self.dominance.end(region));
        group.guard.below_2_gib = false;
        true
    }
}
