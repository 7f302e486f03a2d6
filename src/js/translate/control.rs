//! Blocks and branches.

use wasmparser::{BlockType, BrTable, Operator, ValType};

use super::{Translator, Value};
use crate::error::Result;
use crate::js::ir::{Id, Label, List, Op};

#[derive(PartialEq, Eq)]
enum Kind {
    Body,
    Block,
    Loop,
    /// An `if` before its else arm, with the parameters that both arms get.
    Then(Vec<Value>),
    Else,
}

pub(super) struct Frame<'a> {
    kind: Kind,
    label: Label,
    height: usize,
    /// The operator index of the next `else` or `end` of this construct.
    closer: usize,
    /// The slots that a branch to it fills.
    carriers: Vec<u32>,
    results: &'a [ValType],
    is_targeted: bool,
}

impl<'a> Translator<'a> {
    pub(super) fn open_body(&mut self, results: &'a [ValType]) {
        let label = self.code.new_label();
        let carriers = self.carriers(0, results);
        let closer = self.operators.len() - 1;
        self.frames.push(Frame {
            kind: Kind::Body,
            label,
            height: 0,
            closer,
            carriers,
            results,
            is_targeted: false,
        });
        self.code.control(Op::Block(label), &[]);
    }

    pub(super) fn control(&mut self, operator: &'a Operator<'a>) -> Result<bool> {
        match operator {
            Operator::Block { blockty } | Operator::Loop { blockty } | Operator::If { blockty } => {
                self.open(operator, blockty);
            }
            Operator::Else => self.open_else(),
            Operator::End => self.close(),
            Operator::Br { relative_depth } => self.branch(*relative_depth),
            Operator::BrIf { relative_depth } => self.branch_if(*relative_depth),
            Operator::BrTable { targets } => self.branch_table(targets)?,
            Operator::Return => self.branch(self.frames.len() as u32 - 1),
            Operator::Unreachable => self.stop(Op::Unreachable, &[]),
            _ => return Ok(false),
        }
        if !self.reachable
            && let Some(frame) = self.frames.last()
        {
            self.cursor = frame.closer - 1;
        }
        Ok(true)
    }

    fn carriers(&mut self, height: usize, types: &[ValType]) -> Vec<u32> {
        types
            .iter()
            .enumerate()
            .map(|(index, &ty)| self.slots.carrier(&mut self.code, height, index, ty))
            .collect()
    }

    fn open(&mut self, operator: &Operator, block_type: &'a BlockType) {
        let (params, results): (&[ValType], &[ValType]) = match block_type {
            BlockType::Empty => (&[], &[]),
            BlockType::Type(ty) => (&[], std::slice::from_ref(ty)),
            BlockType::FuncType(index) => {
                (self.context.ty(*index).params(), self.context.ty(*index).results())
            }
        };
        let condition = matches!(operator, Operator::If { .. }).then(|| self.pop_condition());
        if matches!(operator, Operator::Loop { .. }) {
            self.skip_turns(block_type);
        }
        let label = self.code.new_label();
        let height = self.stack.len() - params.len();
        let closer = self.slots.closer(self.cursor);
        let (kind, carriers);
        if matches!(operator, Operator::Loop { .. }) {
            (kind, carriers) = (Kind::Loop, self.carriers(height, params));
            self.carry(&carriers);
            self.slots.enter_loop(&mut self.code, self.operators, self.cursor);
            self.code.control(Op::Loop(label), &[]);
            for (value, &slot) in self.stack[height..].iter_mut().zip(&carriers) {
                *value = self.slots.reload(&mut self.code, slot, self.cursor + 1);
            }
        } else {
            carriers = match self.local_taking(results, closer) {
                Some(local) => vec![local],
                None => self.carriers(height, results),
            };
            kind = if condition.is_some() { Kind::Then(self.stack[height..].to_vec()) } else { Kind::Block };
            self.code.control(
                if condition.is_some() { Op::If(label) } else { Op::Block(label) },
                condition.as_slice(),
            );
        }
        self.frames.push(Frame { kind, label, height, closer, carriers, results, is_targeted: false });
    }

    /// The local that takes a construct's only result as soon as it ends, and so can carry it.
    /// A `br_table` fills the carriers of targets that it does not take, which a local cannot bear.
    fn local_taking(&self, results: &[ValType], closer: usize) -> Option<u32> {
        let end =
            if matches!(self.operators[closer], Operator::Else) { self.slots.closer(closer) } else { closer };
        match self.operators[end + 1] {
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index }
                if results.len() == 1 && !self.slots.has_br_table(self.cursor, end) =>
            {
                Some(local_index)
            }
            _ => None,
        }
    }

    /// Copies the top of the stack into `carriers`.
    fn carry(&mut self, carriers: &[u32]) {
        let values = &self.stack[self.stack.len() - carriers.len()..];
        for (&slot, &value) in carriers.iter().zip(values) {
            self.slots.write(&mut self.code, slot, value, self.cursor);
        }
    }

    /// Readies a branch to the frame at `index`, and gives its label.
    fn target(&mut self, index: usize) -> Label {
        let carriers = std::mem::take(&mut self.frames[index].carriers);
        self.carry(&carriers);
        let frame = &mut self.frames[index];
        (frame.carriers, frame.is_targeted) = (carriers, true);
        frame.label
    }

    fn open_else(&mut self) {
        let index = self.frames.len() - 1;
        if self.reachable {
            self.target(index);
        }
        let frame = &mut self.frames[index];
        self.stack.truncate(frame.height);
        if let Kind::Then(params) = std::mem::replace(&mut frame.kind, Kind::Else) {
            self.stack.extend(params);
        }
        frame.closer = self.slots.closer(self.cursor);
        self.code.control(Op::Else(frame.label), &[]);
        self.reachable = true;
    }

    fn close(&mut self) {
        let index = self.frames.len() - 1;
        if matches!(&self.frames[index].kind, Kind::Then(params) if !params.is_empty()) {
            self.open_else();
        }
        let frame = &self.frames[index];
        let merges = frame.kind != Kind::Loop && (frame.is_targeted || matches!(frame.kind, Kind::Then(_)));
        if merges && self.reachable {
            self.target(index);
        }
        let frame = self.frames.remove(index);
        self.code.control(Op::End(frame.label), &[]);
        if frame.kind == Kind::Loop {
            self.slots.leave_loop();
        }
        if merges {
            self.reachable = true;
            self.stack.truncate(frame.height);
            for &slot in &frame.carriers {
                self.stack.push(self.slots.read(&mut self.code, slot, self.cursor));
            }
        }
        if frame.kind == Kind::Body && self.reachable {
            self.leave(frame.results);
        }
    }

    pub(super) fn stop(&mut self, op: Op, operands: &[Id]) {
        self.code.control(op, operands);
        self.reachable = false;
    }

    fn branch(&mut self, depth: u32) {
        match self.frames.len() - 1 - depth as usize {
            0 => self.leave(self.frames[0].results),
            index => {
                let label = self.target(index);
                self.stop(Op::Br(label), &[]);
            }
        }
    }

    fn branch_if(&mut self, depth: u32) {
        let condition = self.pop_condition();
        let index = self.frames.len() - 1 - depth as usize;
        match self.code.function.constant(condition) {
            Some(0) => {}
            Some(_) => self.branch(depth),
            None if self.frames[index].carriers.is_empty() => {
                let label = self.target(index);
                self.code.control(Op::BrIf(label), &[condition]);
            }
            None => {
                let taken = self.code.new_label();
                self.code.control(Op::If(taken), &[condition]);
                self.branch(depth);
                self.code.control(Op::End(taken), &[]);
                self.reachable = true;
            }
        }
    }

    fn branch_table(&mut self, table: &BrTable) -> Result<()> {
        let selector: Id = self.pop_as();
        let start = self.code.function.targets.len() as u32;
        for depth in table.targets().chain([Ok(table.default())]) {
            let label = self.target(self.frames.len() - 1 - depth? as usize);
            self.code.function.targets.push(label);
        }
        self.stop(Op::BrTable(List { start, len: table.len() + 1 }), &[selector]);
        Ok(())
    }
}
