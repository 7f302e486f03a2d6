//! Rewrites one function. Scalars stay on the real stack, and vectors wait on one of their own.

use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, ValType};
use wasmparser::Operator;

use super::decode::{Decoded, Other, Step};
use super::instruction::Simd;
use super::scalar::Scalar;
use super::shapes::{self, Choice};
use super::vector::{Vector, View};
use super::writer::Writer;
use super::{Layout, dispatch, moves, words};
use crate::lower::code::Code;
use crate::lower::walk::opens_block;

/// A longer expression is evaluated at once, which keeps copying linear and expressions shallow.
const LONGEST_EXPRESSION: usize = 160;
/// How many vectors may wait on variables, since each write of a variable searches them.
const MOST_UNSETTLED: usize = 32;

struct Rewriter<'a> {
    layout: &'a Layout,
    code: Writer,
    /// Each scalar local's type and new index.
    locals: Vec<(ValType, u32)>,
    /// The first of the locals that hold a vector local in one shape.
    banks: FxHashMap<(u32, ValType), u32>,
    stack: Vec<Vector>,
    /// The vectors below this height read no variable.
    settled: usize,
    /// The stack's height at the start of each open block.
    frames: Vec<usize>,
}

pub fn rewrite(body: &Decoded, layout: &Layout) -> Code {
    let mut banks = FxHashMap::default();
    let mut locals = Vec::with_capacity(body.locals.len());
    let mut next = 0;
    for (local, &ty) in (0..).zip(&body.locals[..body.parameters]) {
        locals.push((ty, next));
        banks.extend((ty == ValType::V128).then_some(((local, ValType::I32), next)));
        next += if ty == ValType::V128 { 4 } else { 1 };
    }
    let mut code = Writer::new(next);
    let declared = body.locals[body.parameters..].iter();
    locals.extend(declared.map(|&ty| (ty, if ty == ValType::V128 { 0 } else { code.body.add_local(ty) })));

    let mut rewriter = Rewriter { layout, code, locals, banks, stack: vec![], settled: 0, frames: vec![] };
    for (step, choice) in body.steps.iter().zip(shapes::choose(body)) {
        match step {
            Step::Simd(simd) => rewriter.simd(*simd, choice),
            Step::Other(other) => rewriter.other(other, choice.view),
        }
    }
    rewriter.code.body
}

impl Rewriter<'_> {
    fn push(&mut self, mut vector: Vector) {
        for lane in vector.lanes.iter_mut().filter(|lane| lane.code().len() > LONGEST_EXPRESSION) {
            *lane = self.code.hold(lane.clone());
        }
        self.stack.push(vector);
        if self.stack.len() - self.settled > MOST_UNSETTLED {
            self.settle_all();
        }
    }

    fn pop_many(&mut self, count: usize) -> Vec<Vector> {
        let operands = self.stack.split_off(self.stack.len() - count);
        self.settled = self.settled.min(self.stack.len());
        operands
    }

    fn pop<const N: usize>(&mut self) -> [Vector; N] {
        let mut operands = self.pop_many(N).into_iter();
        std::array::from_fn(|_| operands.next().expect("validation found these operands"))
    }

    /// Evaluates each waiting lane that reads a variable about to change.
    fn settle(&mut self, changes: impl Fn(&u32) -> bool) {
        for lane in self.stack[self.settled..].iter_mut().flat_map(|vector| &mut vector.lanes) {
            if lane.variables().iter().any(&changes) {
                *lane = self.code.hold(lane.clone());
            }
        }
    }

    fn settle_all(&mut self) {
        self.settle(|_| true);
        self.settled = self.stack.len();
    }

    fn simd(&mut self, simd: Simd, choice: Choice) {
        let operands = self.pop_many(simd.vector_operands());
        if let Some(result) = dispatch::lower(simd, operands, choice, &mut self.code) {
            self.push(result);
        }
    }

    fn other(&mut self, other: &Other, shape: View) {
        let moves_vectors = !other.takes.is_empty() || !other.gives.is_empty();
        match other.operator {
            Operator::LocalGet { local_index } if moves_vectors => self.get_vector(local_index, shape),
            Operator::LocalSet { local_index } if moves_vectors => self.set_vector(local_index, shape),
            Operator::LocalTee { local_index } if moves_vectors => {
                self.set_vector(local_index, shape);
                self.get_vector(local_index, shape);
            }
            Operator::LocalGet { local_index } => {
                let (ty, local) = self.locals[local_index as usize];
                self.code.push(&Scalar::variable(ty, local));
            }
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                let (ty, local) = self.locals[local_index as usize];
                self.settle(|variable| *variable == local);
                match other.operator {
                    Operator::LocalTee { .. } => self.code.tee(ty, local),
                    _ => _ = self.code.body.emit().local_set(local),
                }
            }
            Operator::I32Const { value } => self.code.push(&Scalar::constant(ValType::I32, value as u64)),
            Operator::F32Const { value } => {
                self.code.push(&Scalar::constant(ValType::F32, value.bits().into()))
            }
            Operator::Drop if moves_vectors => _ = self.pop::<1>(),
            Operator::Select | Operator::TypedSelect { .. } if moves_vectors => {
                let conditions = vec![self.code.pop(ValType::I32); shape.lanes()];
                let selected = moves::select(self.pop(), conditions, shape, &mut self.code);
                self.push(selected);
            }
            _ => self.pass_words(other),
        }
    }

    fn bank(&mut self, local: u32, shape: View) -> std::ops::Range<u32> {
        let lanes = shape.lanes() as u32;
        let first = *self
            .banks
            .entry((local, shape.ty()))
            .or_insert_with(|| self.code.body.add_locals(lanes, shape.ty()));
        first..first + lanes
    }

    fn get_vector(&mut self, local: u32, shape: View) {
        let lanes = self.bank(local, shape).map(|local| Scalar::variable(shape.ty(), local));
        self.push(Vector::new(shape, lanes.collect()));
    }

    fn set_vector(&mut self, local: u32, shape: View) {
        let [vector] = self.pop();
        let bank = self.bank(local, shape);
        self.settle(|variable| bank.contains(variable));
        let mut lanes = vector.viewed(shape, &mut self.code);
        for (lane, target) in lanes.iter_mut().zip(bank.clone()) {
            // It reads a lane that is written before it.
            if lane.variables().iter().any(|variable| (bank.start..target).contains(variable)) {
                *lane = self.code.hold(lane.clone());
            }
        }
        for (lane, target) in lanes.iter().zip(bank) {
            if !(lane.is_atom() && lane.variables() == [target]) {
                self.code.push(lane);
                self.code.body.emit().local_set(target);
            }
        }
    }

    /// Any other instruction takes and gives each vector as four words on the real stack.
    fn pass_words(&mut self, other: &Other) {
        let mut operands: Vec<_> = other.takes.iter().rev().map(|ty| self.take(*ty)).collect();
        while let Some(operand) = operands.pop() {
            operand.iter().for_each(|word| self.code.push(word));
        }
        if opens_block(&other.operator) {
            // A block may run in part or many times, so it is no place to evaluate what waits outside.
            self.settle_all();
            self.frames.push(self.stack.len());
        } else if matches!(other.operator, Operator::End | Operator::Else) {
            self.pop_many(self.stack.len() - self.frames.last().copied().unwrap_or(0));
            if matches!(other.operator, Operator::End) {
                self.frames.pop();
            }
        }
        self.emit_on_words(other);

        let mut results: Vec<_> =
            other.gives.iter().flat_map(words).rev().map(|ty| self.code.pop(*ty)).collect();
        for &ty in &other.gives {
            let mut value = results.split_off(results.len() - words(&ty).len());
            value.reverse();
            match ty {
                ValType::V128 => self.push(Vector::new(View::I32, value)),
                _ => self.code.push(&value[0]),
            }
        }
    }

    fn emit_on_words(&mut self, other: &Other) {
        const VECTOR: wasmparser::BlockType = wasmparser::BlockType::Type(wasmparser::ValType::V128);
        let block_type = BlockType::FunctionType(self.layout.block_type);
        let words_of = |global| self.layout.globals[&global]..self.layout.globals[&global] + 4;
        let mut code = self.code.body.emit();
        match other.operator {
            Operator::Block { blockty: VECTOR } => _ = code.block(block_type),
            Operator::Loop { blockty: VECTOR } => _ = code.loop_(block_type),
            Operator::If { blockty: VECTOR } => _ = code.if_(block_type),
            Operator::GlobalGet { global_index } if !other.gives.is_empty() => {
                words_of(global_index).for_each(|word| _ = code.global_get(word));
            }
            Operator::GlobalSet { global_index } if !other.takes.is_empty() => {
                words_of(global_index).rev().for_each(|word| _ = code.global_set(word));
            }
            _ => self.code.body.bytes.extend_from_slice(other.bytes),
        }
    }

    fn take(&mut self, ty: ValType) -> Vec<Scalar> {
        if ty != ValType::V128 {
            return vec![self.code.pop(ty)];
        }
        let [vector] = self.pop();
        vector.viewed(View::I32, &mut self.code)
    }
}
