//! Removes the sign-extension instructions.
//!
//! `i32.extend8_s` becomes `i32.const 24; i32.shl; i32.const 24; i32.shr_s`.

use wasmparser::Operator;

use super::code::Code;

/// Says whether `op` was one of them.
pub fn lower(op: &Operator<'_>, code: &mut Code) -> bool {
    let mut emit = code.emit();
    match op {
        Operator::I32Extend8S => emit.i32_const(24).i32_shl().i32_const(24).i32_shr_s(),
        Operator::I32Extend16S => emit.i32_const(16).i32_shl().i32_const(16).i32_shr_s(),
        Operator::I64Extend8S => emit.i64_const(56).i64_shl().i64_const(56).i64_shr_s(),
        Operator::I64Extend16S => emit.i64_const(48).i64_shl().i64_const(48).i64_shr_s(),
        Operator::I64Extend32S => emit.i32_wrap_i64().i64_extend_i32_s(),
        _ => return false,
    };
    true
}
