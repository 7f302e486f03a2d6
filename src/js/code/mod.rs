//! Appends instructions to a function, simplifying each by constants and known bits.

mod float;
mod int32;
mod int64;

pub use float::{Bits, Float, Width};
pub use int64::Pair;

use super::dominance::Dominance;
use super::helper::Helper;
use super::ir::{ANY_BITS, Callee, Function, Id, Inst, Label, Op, Trap, Var};

pub struct Code {
    pub function: Function,
    pub dominance: Dominance,
    zero: Id,
}

impl Code {
    pub fn with_capacity(instructions: usize) -> Self {
        let mut code = Vec::with_capacity(instructions);
        code.push(Inst::new(Op::Int(0), &[], 0));
        Self { function: Function { code, ..Function::default() }, dominance: Dominance::new(), zero: Id(0) }
    }

    /// The position of the next instruction.
    pub fn here(&self) -> Id {
        Id(self.function.code.len() as u32)
    }

    #[inline]
    pub fn push_masked(&mut self, op: Op, operands: &[Id], mask: u32) -> Id {
        let id = self.here();
        self.function.code.push(Inst::new(op, operands, mask));
        id
    }

    #[inline]
    pub fn push(&mut self, op: Op, operands: &[Id]) -> Id {
        self.push_masked(op, operands, ANY_BITS)
    }

    pub fn control(&mut self, op: Op, operands: &[Id]) {
        let position = self.push(op, operands);
        self.dominance.step(position.0, &op, &self.function.targets);
    }

    pub fn call(&mut self, callee: Callee, operands: &[Id], arguments: &[Id]) -> Id {
        let list = self.function.list(arguments);
        self.push(Op::Call(callee, list), operands)
    }

    pub fn helper(&mut self, helper: Helper, arguments: &[Id]) -> Id {
        self.call(Callee::Helper(helper), &[], arguments)
    }

    pub fn trap_if(&mut self, trap: Trap, condition: Id) {
        if self.constant(condition) != Some(0) {
            self.push(Op::TrapIf(trap), &[condition]);
        }
    }

    pub fn new_vars(&mut self, count: u32) -> Var {
        self.function.vars += count;
        Var(self.function.vars - count)
    }

    pub fn new_label(&mut self) -> Label {
        self.function.labels += 1;
        Label(self.function.labels - 1)
    }

    fn constant(&self, id: Id) -> Option<i32> {
        self.function.constant(id)
    }

    fn mask(&self, id: Id) -> u32 {
        self.function[id].mask
    }
}
