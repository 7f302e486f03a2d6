//! Constant expressions: the initial values of globals, and the offsets and items of segments.

use smallvec::{SmallVec, smallvec};
use wasmparser::{ConstExpr, Operator, RefType};

use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConstOp {
    I32(i32),
    I64(i64),
    /// Floats are held as bits, so that a NaN keeps its payload.
    F32(u32),
    F64(u64),
    V128([u8; 16]),
    Null(RefType),
    Func(u32),
    Global(u32),
    I32Add,
    I32Sub,
    I32Mul,
    I64Add,
    I64Sub,
    I64Mul,
    /// An instruction of a proposal that reach refuses.
    Refused,
}

/// Instructions in stack order, without the final `end`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Const(pub SmallVec<[ConstOp; 1]>);

impl From<ConstOp> for Const {
    fn from(op: ConstOp) -> Self {
        Self(smallvec![op])
    }
}

impl Const {
    pub(super) fn read(expr: &ConstExpr<'_>) -> Result<Self> {
        let mut ops = SmallVec::new();
        for op in expr.get_operators_reader() {
            ops.push(match op? {
                Operator::End => break,
                Operator::I32Const { value } => ConstOp::I32(value),
                Operator::I64Const { value } => ConstOp::I64(value),
                Operator::F32Const { value } => ConstOp::F32(value.bits()),
                Operator::F64Const { value } => ConstOp::F64(value.bits()),
                Operator::V128Const { value } => ConstOp::V128(*value.bytes()),
                Operator::RefNull { hty } => RefType::new(true, hty).map_or(ConstOp::Refused, ConstOp::Null),
                Operator::RefFunc { function_index } => ConstOp::Func(function_index),
                Operator::GlobalGet { global_index } => ConstOp::Global(global_index),
                Operator::I32Add => ConstOp::I32Add,
                Operator::I32Sub => ConstOp::I32Sub,
                Operator::I32Mul => ConstOp::I32Mul,
                Operator::I64Add => ConstOp::I64Add,
                Operator::I64Sub => ConstOp::I64Sub,
                Operator::I64Mul => ConstOp::I64Mul,
                _ => ConstOp::Refused,
            });
        }
        Ok(Self(ops))
    }

    /// The only instruction, unless the expression is an extended one.
    pub fn single(&self) -> Option<ConstOp> {
        match self.0[..] {
            [op] => Some(op),
            _ => None,
        }
    }

    /// The expression with all arithmetic on known values done.
    pub fn folded(&self) -> Self {
        use ConstOp::*;
        let mut ops: SmallVec<[ConstOp; 1]> = SmallVec::new();
        for &op in &self.0 {
            let value = match (&ops[..], op) {
                ([.., I32(a), I32(b)], I32Add) => I32(a.wrapping_add(*b)),
                ([.., I32(a), I32(b)], I32Sub) => I32(a.wrapping_sub(*b)),
                ([.., I32(a), I32(b)], I32Mul) => I32(a.wrapping_mul(*b)),
                ([.., I64(a), I64(b)], I64Add) => I64(a.wrapping_add(*b)),
                ([.., I64(a), I64(b)], I64Sub) => I64(a.wrapping_sub(*b)),
                ([.., I64(a), I64(b)], I64Mul) => I64(a.wrapping_mul(*b)),
                _ => {
                    ops.push(op);
                    continue;
                }
            };
            ops.truncate(ops.len() - 2);
            ops.push(value);
        }
        Self(ops)
    }

    /// The value as a segment's offset, where no import decides it.
    pub fn known_offset(&self) -> Option<u64> {
        match self.folded().single()? {
            ConstOp::I32(value) => Some(u64::from(value as u32)),
            _ => None,
        }
    }
}
