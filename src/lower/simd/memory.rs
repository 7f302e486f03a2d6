//! Vector loads and stores, as several scalar ones on one address.

use wasm_encoder::{Instruction, ValType};
use wasmparser::{MemArg, MemArgTarget};

use super::scalar::Scalar;
use super::vector::View;
use super::writer::Writer;
use crate::lower::code::memarg;

/// An access of several equal pieces.
pub struct Access {
    address: Scalar,
    memarg: MemArg,
}

impl Access {
    /// Takes the address from the real stack.
    pub fn new(memarg: MemArg, bytes: usize, code: &mut Writer) -> Self {
        let address = code.pop(ValType::I32);
        // The last piece's offset would not fit in 32 bits, and no memory reaches that far.
        if memarg.offset + bytes as u64 > 1 << 32 {
            code.body.emit().unreachable();
            return Self { address, memarg: MemArg { offset: 0, ..memarg } };
        }
        Self { address, memarg }
    }

    fn piece(&self, index: usize, bytes: usize) -> wasm_encoder::MemArg {
        let (MemArgTarget::Memory(memory) | MemArgTarget::Array(memory)) = self.memarg.target;
        wasm_encoder::MemArg {
            offset: self.memarg.offset + (index * bytes) as u64,
            align: u32::from(self.memarg.align).min(bytes.ilog2()),
            ..memarg(memory, 0)
        }
    }

    pub fn load(&self, view: View, count: usize, code: &mut Writer) -> Vec<Scalar> {
        let instruction = match view {
            View::S8 => Instruction::I32Load8S,
            View::U8 | View::X8 => Instruction::I32Load8U,
            View::S16 => Instruction::I32Load16S,
            View::U16 | View::X16 => Instruction::I32Load16U,
            View::I32 => Instruction::I32Load,
            View::F32 => Instruction::F32Load,
            View::I64 => Instruction::I64Load,
            View::F64 => Instruction::F64Load,
        };
        let load = |index| {
            code.hold(
                self.address.clone().then(&instruction(self.piece(index, view.bytes()))).typed(view.ty()),
            )
        };
        (0..count).map(load).collect()
    }

    /// The highest piece goes first: if it is in bounds then all are, so a trap writes nothing.
    pub fn store(&self, pieces: &[Scalar], bytes: usize, code: &mut Writer) {
        for (index, piece) in pieces.iter().enumerate().rev() {
            let instruction = match (bytes, piece.ty) {
                (1, _) => Instruction::I32Store8,
                (2, _) => Instruction::I32Store16,
                (_, ValType::I32) => Instruction::I32Store,
                (_, ValType::F32) => Instruction::F32Store,
                (_, ValType::I64) => Instruction::I64Store,
                _ => Instruction::F64Store,
            };
            code.push(&self.address);
            code.push(piece);
            code.body.instruction(&instruction(self.piece(index, bytes)));
        }
    }
}
