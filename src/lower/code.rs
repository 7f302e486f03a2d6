//! A function body being written.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wasm_encoder::{Encode, Ieee32, Ieee64, Instruction, InstructionSink, MemArg, MemArgTarget, ValType};

use super::program::{Body, zero};
use crate::error::{Error, Result};
use crate::wasm::{ConstOp, Facts};

pub struct Code {
    /// Runs of locals, after the parameters.
    pub locals: Vec<(u32, ValType)>,
    next_local: u32,
    scratch: FxHashMap<(ValType, u32), u32>,
    pub bytes: Vec<u8>,
}

impl Code {
    pub fn new(params: usize) -> Self {
        Self {
            locals: Vec::new(),
            next_local: params as u32,
            scratch: FxHashMap::default(),
            bytes: Vec::new(),
        }
    }

    pub fn emit(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn instruction(&mut self, instruction: &Instruction<'_>) {
        instruction.encode(&mut self.bytes);
    }

    pub fn add_local(&mut self, ty: ValType) -> u32 {
        self.add_locals(1, ty)
    }

    /// Returns the index of the first.
    pub fn add_locals(&mut self, count: u32, ty: ValType) -> u32 {
        match self.locals.last_mut() {
            Some((run, last)) if *last == ty => *run += count,
            _ => self.locals.push((count, ty)),
        }
        self.next_local += count;
        self.next_local - count
    }

    /// A local for passing use: the same one whenever `ty` and `slot` are the same.
    pub fn scratch(&mut self, ty: ValType, slot: u32) -> u32 {
        if let Some(local) = self.scratch.get(&(ty, slot)) {
            return *local;
        }
        let local = self.add_local(ty);
        self.scratch.insert((ty, slot), local);
        local
    }

    /// Pops values of `types` into the scratch locals of slots 0, 1, ..., and returns those.
    pub fn spill(&mut self, types: &[ValType]) -> Vec<u32> {
        let locals: Vec<_> = (0..).zip(types).map(|(slot, ty)| self.scratch(*ty, slot)).collect();
        for local in locals.iter().rev() {
            self.emit().local_set(*local);
        }
        locals
    }

    /// Pushes what `spill` popped.
    pub fn reload(&mut self, types: &[ValType]) {
        for (slot, ty) in (0..).zip(types) {
            let local = self.scratch(*ty, slot);
            self.emit().local_get(local);
        }
    }

    /// Pushes the first `count` parameters.
    pub fn forward(&mut self, count: usize) -> InstructionSink<'_> {
        for param in 0..count as u32 {
            self.emit().local_get(param);
        }
        self.emit()
    }

    pub fn zeros(&mut self, types: &[ValType]) -> Result<()> {
        for ty in types {
            self.instruction(&instruction_of(zero(*ty))?);
        }
        Ok(())
    }

    /// Ends the function.
    pub fn close(mut self) -> Result<Body<'static>> {
        self.emit().end();
        self.into_body()
    }

    /// For code that has its final `end` already.
    pub fn into_body(self) -> Result<Body<'static>> {
        let mut bytes = Vec::with_capacity(self.bytes.len() + 8);
        self.locals.len().encode(&mut bytes);
        for (count, ty) in &self.locals {
            count.encode(&mut bytes);
            ty.encode(&mut bytes);
        }
        bytes.extend_from_slice(&self.bytes);
        Body::new(bytes)
    }
}

impl Body<'static> {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let facts =
            Facts::of(&bytes).map_err(|error| Error::bug(format!("a lowered body is malformed: {error}")))?;
        Ok(Self { bytes: bytes.into(), facts: Cow::Owned(facts) })
    }
}

/// An access that promises no alignment.
pub fn memarg(memory: u32, offset: u64) -> MemArg {
    MemArg { offset, align: 0, target: MemArgTarget::Memory(memory), ordering: None }
}

pub fn instruction_of(op: ConstOp) -> Result<Instruction<'static>> {
    Ok(match op {
        ConstOp::I32(value) => Instruction::I32Const(value),
        ConstOp::I64(value) => Instruction::I64Const(value),
        ConstOp::F32(bits) => Instruction::F32Const(Ieee32::new(bits)),
        ConstOp::F64(bits) => Instruction::F64Const(Ieee64::new(bits)),
        ConstOp::V128(bytes) => Instruction::V128Const(i128::from_le_bytes(bytes)),
        ConstOp::Null(ty) => Instruction::RefNull(ty.heap_type().try_into()?),
        ConstOp::Func(func) => Instruction::RefFunc(func),
        ConstOp::Global(global) => Instruction::GlobalGet(global),
        ConstOp::I32Add => Instruction::I32Add,
        ConstOp::I32Sub => Instruction::I32Sub,
        ConstOp::I32Mul => Instruction::I32Mul,
        ConstOp::I64Add => Instruction::I64Add,
        ConstOp::I64Sub => Instruction::I64Sub,
        ConstOp::I64Mul => Instruction::I64Mul,
        ConstOp::Refused => return Err(Error::bug("a refused constant was kept")),
    })
}
