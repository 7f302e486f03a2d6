//! Removes the saturating float-to-integer conversions.
//!
//! Each becomes a call of a helper in `recipes/lower/saturating.wat`. An f32 is promoted first,
//! which is exact.

use wasmparser::Operator;

use super::code::Code;
use super::program::Program;
use crate::error::Result;

pub struct Saturating {
    i32_s: u32,
    i32_u: u32,
    i64_s: u32,
    i64_u: u32,
}

impl Saturating {
    pub fn new(program: &mut Program<'_>) -> Result<Self> {
        let library = program.add_library(include_str!("../../recipes/lower/saturating.wat"))?;
        Ok(Self {
            i32_s: library.get("i32_s")?,
            i32_u: library.get("i32_u")?,
            i64_s: library.get("i64_s")?,
            i64_u: library.get("i64_u")?,
        })
    }

    /// Says whether `op` was one of them.
    pub fn lower(&self, op: &Operator<'_>, code: &mut Code) -> bool {
        let mut emit = code.emit();
        match op {
            Operator::I32TruncSatF32S => emit.f64_promote_f32().call(self.i32_s),
            Operator::I32TruncSatF32U => emit.f64_promote_f32().call(self.i32_u),
            Operator::I64TruncSatF32S => emit.f64_promote_f32().call(self.i64_s),
            Operator::I64TruncSatF32U => emit.f64_promote_f32().call(self.i64_u),
            Operator::I32TruncSatF64S => emit.call(self.i32_s),
            Operator::I32TruncSatF64U => emit.call(self.i32_u),
            Operator::I64TruncSatF64S => emit.call(self.i64_s),
            Operator::I64TruncSatF64U => emit.call(self.i64_u),
            _ => return false,
        };
        true
    }
}
