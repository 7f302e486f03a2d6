//! Changes one value type to another wherever a program spells it out.

use wasm_encoder::{BlockType, Encode, FuncType, ValType};
use wasmparser::Operator;

use super::code::Code;
use super::program::{Program, zero};
use super::walk::Walk;
use crate::error::Result;

#[derive(Clone, Copy)]
pub struct Retype(pub fn(ValType) -> ValType);

impl Retype {
    pub fn signature(self, ty: &FuncType) -> FuncType {
        FuncType::new(ty.params().iter().copied().map(self.0), ty.results().iter().copied().map(self.0))
    }

    /// Types and globals. A global of a changed type must start as null.
    pub fn declarations(self, program: &mut Program<'_>) {
        program.types.map(|ty| self.signature(ty));
        for global in &mut program.globals {
            let ty = self.0(global.ty.val_type);
            if ty != global.ty.val_type {
                (global.ty.val_type, global.init) = (ty, zero(ty).into());
            }
        }
    }

    pub fn locals(self, code: &mut Code) {
        code.locals.iter_mut().for_each(|(_, ty)| *ty = self.0(*ty));
    }

    pub fn block(self, ty: wasmparser::BlockType) -> Result<BlockType> {
        Ok(match ty.try_into()? {
            BlockType::Result(result) => BlockType::Result(self.0(result)),
            ty => ty,
        })
    }

    /// Copies the instruction, with any type in it changed.
    pub fn keep(self, op: &Operator<'_>, walk: &Walk<'_>, code: &mut Code) -> Result<()> {
        match *op {
            Operator::Block { blockty } | Operator::Loop { blockty } | Operator::If { blockty } => {
                code.bytes.push(walk.raw()[0]);
                self.block(blockty)?.encode(&mut code.bytes);
            }
            Operator::TypedSelect { ty } => match self.0(ty.try_into()?) {
                ty @ ValType::Ref(_) => _ = code.emit().typed_select(ty),
                _ => _ = code.emit().select(),
            },
            Operator::RefNull { hty } => {
                let ty = wasm_encoder::RefType { nullable: true, heap_type: hty.try_into()? };
                code.zeros(&[self.0(ValType::Ref(ty))])?;
            }
            _ => walk.keep(code),
        }
        Ok(())
    }
}
