//! Finds what each float local may be assigned, so that it keeps only the bits that it needs.

use wasmparser::{Operator, ValType};

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Sources: u8 {
        /// Results of arithmetic, whose NaNs have no payload to keep.
        const NUMBERS = 1;
        /// Values that were loaded or reinterpreted.
        const BITS = 2;
    }
}

/// By local. Only the operator before an assignment is read, so anything else counts as both.
pub fn sources(locals: &[ValType], params: usize, operators: &[Operator]) -> Vec<Sources> {
    use Operator::*;
    let is_float = |local: u32| matches!(locals[local as usize], ValType::F32 | ValType::F64);
    let mut sources = vec![Sources::empty(); locals.len()];
    if !(0..locals.len() as u32).any(is_float) {
        return sources;
    }
    sources[..params].fill(Sources::all());
    let mut copies = Vec::new();
    for pair in operators.windows(2) {
        let (LocalSet { local_index: to } | LocalTee { local_index: to }) = pair[1] else { continue };
        sources[to as usize] |= match pair[0] {
            _ if !is_float(to) => continue,
            LocalGet { local_index: from } | LocalTee { local_index: from } => {
                copies.push((from, to));
                continue;
            }
            F32Const { value } if !f32::from(value).is_nan() => continue,
            F64Const { value } if !f64::from(value).is_nan() => continue,
            F32Load { .. } | F64Load { .. } | F32ReinterpretI32 | F64ReinterpretI64 => Sources::BITS,
            F32Add | F32Sub | F32Mul | F32Div | F32Sqrt | F32Min | F32Max | F32Ceil | F32Floor | F32Trunc
            | F32Nearest | F32DemoteF64 | F32ConvertI32S | F32ConvertI32U | F32ConvertI64S
            | F32ConvertI64U | F64Add | F64Sub | F64Mul | F64Div | F64Sqrt | F64Min | F64Max | F64Ceil
            | F64Floor | F64Trunc | F64Nearest | F64PromoteF32 | F64ConvertI32S | F64ConvertI32U
            | F64ConvertI64S | F64ConvertI64U => Sources::NUMBERS,
            _ => Sources::all(),
        };
    }
    copies.sort_unstable();
    let mut changed: Vec<u32> = copies.chunk_by(|a, b| a.0 == b.0).map(|group| group[0].0).collect();
    while let Some(from) = changed.pop() {
        let (first, flowing) = (copies.partition_point(|copy| copy.0 < from), sources[from as usize]);
        for &(_, to) in copies[first..].iter().take_while(|copy| copy.0 == from) {
            if !sources[to as usize].contains(flowing) {
                sources[to as usize] |= flowing;
                changed.push(to);
            }
        }
    }
    sources
}
