//! Wasm locals, and the slots that carry values along branches.
//!
//! A read gives the instruction that computed the value wherever that is certain, so constants,
//! known bits and guards see through locals. Only other reads touch a variable, and assignments
//! that no such read needs are removed later.

use rustc_hash::FxHashMap;
use wasmparser::{Operator, ValType};

use super::Value;
use super::float_locals::{self, Sources};
use crate::js::code::{Bits, Code, Float, Pair, Width};
use crate::js::dominance::Region;
use crate::js::ir::{Id, Op, Var};

const NEVER: u32 = u32::MAX;

/// A slot holds `value` from the operator `since`, wherever `region` dominates.
#[derive(Clone, Copy)]
struct Fact {
    value: Value,
    region: Region,
    since: usize,
}

struct Slot {
    ty: ValType,
    /// The first of its variables. A float has its number, then its high and low bits.
    var: Var,
    sources: Sources,
    fact: Option<Fact>,
    /// An operator that assigns it: the first at or after the cursor, once `is_set_before` ran.
    next_set: u32,
}

pub(super) struct Slots {
    slots: Vec<Slot>,
    /// By operator index. For an assignment, the next one to its local; for the start of a
    /// construct and for an `else`, the `else` or `end` that follows.
    links: Vec<u32>,
    /// By operator index, how many `br_table`s come before it.
    tables_before: Vec<u32>,
    /// The operator ranges of the open loops, outermost first.
    loops: Vec<(usize, usize)>,
    carriers: FxHashMap<(usize, usize, ValType), u32>,
}

impl Slots {
    pub fn new(code: &mut Code, locals: &[ValType], params: usize, operators: &[Operator]) -> Self {
        let mut this = Self {
            slots: Vec::with_capacity(locals.len()),
            links: vec![NEVER; operators.len()],
            tables_before: Vec::with_capacity(operators.len()),
            loops: Vec::new(),
            carriers: FxHashMap::default(),
        };
        let sources = float_locals::sources(locals, params, operators);
        for (index, &ty) in locals.iter().enumerate() {
            let slot = this.add(code, ty, sources[index]);
            if index < params {
                this.receive(code, slot);
            } else {
                let zero = Self::zero(code, ty);
                this.write(code, slot, zero, 0);
            }
        }
        this.link(operators);
        this
    }

    fn link(&mut self, operators: &[Operator]) {
        let mut closers = Vec::new();
        for (index, operator) in operators.iter().enumerate().rev() {
            match *operator {
                Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                    let next_set = &mut self.slots[local_index as usize].next_set;
                    self.links[index] = std::mem::replace(next_set, index as u32);
                }
                Operator::End => closers.push(index as u32),
                Operator::Else => {
                    self.links[index] = closers.pop().unwrap_or(NEVER);
                    closers.push(index as u32);
                }
                Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } => {
                    self.links[index] = closers.pop().unwrap_or(NEVER);
                }
                _ => {}
            }
        }
        let mut tables = 0;
        for operator in operators {
            self.tables_before.push(tables);
            tables += u32::from(matches!(operator, Operator::BrTable { .. }));
        }
    }

    /// The `else` or `end` that follows the construct or `else` at operator `index`.
    pub fn closer(&self, index: usize) -> usize {
        self.links[index] as usize
    }

    pub fn has_br_table(&self, start: usize, end: usize) -> bool {
        self.tables_before[start] != self.tables_before[end]
    }

    fn add(&mut self, code: &mut Code, ty: ValType, sources: Sources) -> u32 {
        let parts = match ty {
            ValType::F64 => 3,
            ValType::I64 | ValType::F32 => 2,
            _ => 1,
        };
        self.slots.push(Slot { ty, var: code.new_vars(parts), sources, fact: None, next_set: NEVER });
        self.slots.len() as u32 - 1
    }

    /// The slot for a label's value number `index`, where the label is at stack height `height`.
    /// Labels can share it, as it is written just before a branch and read just after.
    pub fn carrier(&mut self, code: &mut Code, height: usize, index: usize, ty: ValType) -> u32 {
        if let Some(&slot) = self.carriers.get(&(height, index, ty)) {
            return slot;
        }
        let slot = self.add(code, ty, Sources::all());
        self.carriers.insert((height, index, ty), slot);
        slot
    }

    fn zero(code: &mut Code, ty: ValType) -> Value {
        match ty {
            ValType::I64 => Value::Long(code.long(0)),
            ValType::F32 => Value::Float(Float::number(Width::Single, code.double(0.0))),
            ValType::F64 => Value::Float(Float::number(Width::Double, code.double(0.0))),
            ValType::Ref(_) => Value::Word(code.push(Op::Null, &[])),
            _ => Value::Word(code.int(0)),
        }
    }

    fn receive(&mut self, code: &mut Code, slot: u32) {
        let Slot { ty, var, .. } = self.slots[slot as usize];
        code.function.params.push(var);
        if ty == ValType::I64 {
            code.function.params.push(Var(var.0 + 1));
        }
        if let Value::Float(arrived) = self.reload(code, slot, 0) {
            let float = code.unboxed(arrived.width, arrived.number);
            self.write(code, slot, Value::Float(float), 0);
        }
    }

    pub fn enter_loop(&mut self, code: &mut Code, operators: &[Operator], start: usize) {
        let end = self.closer(start);
        // Reading what the loop does not assign before it starts lets guards move out of it.
        let mut index = start + 1;
        while index < end {
            match operators[index] {
                Operator::Loop { .. } => index = self.closer(index),
                Operator::LocalGet { local_index } if !self.is_set_before(local_index, start, end) => {
                    self.read(code, local_index, start);
                }
                _ => {}
            }
            index += 1;
        }
        self.loops.push((start, end));
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }

    fn is_set_before(&mut self, slot: u32, cursor: usize, end: usize) -> bool {
        let next_set = &mut self.slots[slot as usize].next_set;
        while (*next_set as usize) < cursor {
            *next_set = self.links[*next_set as usize];
        }
        (*next_set as usize) < end
    }

    fn known(&mut self, code: &Code, slot: u32, cursor: usize) -> Option<Value> {
        let fact = self.slots[slot as usize].fact.filter(|fact| code.dominance.dominates(fact.region))?;
        // A loop entered since may come round again after assigning the slot.
        let entered_since = self.loops.partition_point(|&(start, _)| start < fact.since);
        match self.loops.get(entered_since).copied() {
            Some((_, end)) if self.is_set_before(slot, cursor, end) => None,
            _ => Some(fact.value),
        }
    }

    pub fn read(&mut self, code: &mut Code, slot: u32, cursor: usize) -> Value {
        self.known(code, slot, cursor).unwrap_or_else(|| self.reload(code, slot, cursor))
    }

    /// Reads the slot's variables, whatever is known of them.
    pub fn reload(&mut self, code: &mut Code, slot: u32, cursor: usize) -> Value {
        let Slot { ty, var, sources, .. } = self.slots[slot as usize];
        let kept = |bits: Pair| match sources {
            Sources::BITS => Bits::Exact(bits),
            _ if sources.is_all() => Bits::Optional(bits),
            _ => Bits::Absent,
        };
        let mut get = |part: u32| code.push(Op::Get(Var(var.0 + part)), &[]);
        let value = match ty {
            ValType::I64 => Value::Long(Pair { low: get(0), high: get(1) }),
            ValType::F32 => {
                let (number, word) = (get(0), get(1));
                Value::Float(Float { width: Width::Single, number, bits: kept(code.single_bits(word)) })
            }
            ValType::F64 => {
                let (number, bits) = (get(0), Pair { high: get(1), low: get(2) });
                Value::Float(Float { width: Width::Double, number, bits: kept(bits) })
            }
            _ => Value::Word(get(0)),
        };
        self.learn(code, slot, value, cursor);
        value
    }

    pub fn write(&mut self, code: &mut Code, slot: u32, value: Value, cursor: usize) {
        // Carriers are assigned by branches, which `links` does not list.
        let fact = self.slots[slot as usize].fact;
        let is_current = |fact: Fact| self.loops.last().is_none_or(|&(start, _)| start < fact.since);
        if fact.is_some_and(|fact| {
            fact.value == value && code.dominance.dominates(fact.region) && is_current(fact)
        }) {
            return;
        }
        let parts = match value {
            Value::Word(word) => [word, Id::NONE, Id::NONE],
            Value::Long(pair) => [pair.low, pair.high, Id::NONE],
            Value::Float(float) => {
                let is_exact = self.slots[slot as usize].sources == Sources::BITS;
                let bits = if is_exact { code.bits(float) } else { code.optional_bits(float) };
                [float.number, bits.high, if float.width == Width::Double { bits.low } else { Id::NONE }]
            }
        };
        // Last part first: a high word is computed from the old low word more often than the reverse.
        for (part, id) in parts.into_iter().enumerate().rev().filter(|&(_, id)| id != Id::NONE) {
            code.push(Op::Set(Var(self.slots[slot as usize].var.0 + part as u32)), &[id]);
        }
        self.learn(code, slot, value, cursor);
    }

    fn learn(&mut self, code: &Code, slot: u32, value: Value, since: usize) {
        self.slots[slot as usize].fact = Some(Fact { value, region: code.dominance.current(), since });
    }
}
