//! A body's live instructions, with the types of the vectors that each moves.

use wasm_encoder::{RefType, ValType};
use wasmparser::{
    AbstractHeapType, FuncToValidate, FuncValidator, FunctionBody, HeapType, Operator, OperatorsReader,
    ValidatorResources,
};

use super::instruction::Simd;

pub struct Decoded<'a> {
    /// Parameters first.
    pub locals: Vec<ValType>,
    pub steps: Vec<Step<'a>>,
}

pub enum Step<'a> {
    Simd(Simd),
    Other(Other<'a>),
}

pub struct Other<'a> {
    pub operator: Operator<'a>,
    pub bytes: &'a [u8],
    /// The operands from the first vector on; empty if there is none.
    pub takes: Vec<ValType>,
    /// The same for the results.
    pub gives: Vec<ValType>,
}

pub fn vectors_in(types: &[ValType]) -> usize {
    types.iter().filter(|ty| **ty == ValType::V128).count()
}

pub fn opens_block(operator: &Operator) -> bool {
    use Operator::*;
    matches!(operator, Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. })
}

/// Ends a block, or one of its arms.
pub fn closes_arm(operator: &Operator) -> bool {
    use Operator::*;
    matches!(operator, End | Else | Catch { .. } | CatchAll | Delegate { .. })
}

pub fn decode<'a>(
    function: FuncToValidate<ValidatorResources>,
    body: &FunctionBody<'a>,
) -> wasmparser::Result<Decoded<'a>> {
    let mut validator = function.into_validator(Default::default());
    let mut reader = body.get_binary_reader();
    validator.read_locals(&mut reader)?;
    let locals = (0..validator.len_locals()).map(|local| encodable(validator.get_local_type(local))).collect();
    let mut reader = OperatorsReader::new(reader);
    let mut steps = Vec::new();
    // The depth of the block whose rest is dead code.
    let mut dead_in = None;
    while !reader.eof() {
        let (operator, offset) = reader.read_with_offset()?;
        let reached = dead_in.is_none();
        if !(reached || closes_arm(&operator) && dead_in == Some(validator.control_stack_height())) {
            validator.op(offset, &operator)?;
            continue;
        }
        if let Some(simd) = Simd::of(&operator) {
            validator.op(offset, &operator)?;
            steps.push(Step::Simd(simd));
            continue;
        }
        let (operands, results) = operator.operator_arity(&validator.visitor(offset)).unwrap_or_default();
        let takes = if reached { from_first_vector(&validator, operands) } else { Vec::new() };
        validator.op(offset, &operator)?;
        let frame = validator.get_control_frame(0);
        let gives = if frame.is_some() { from_first_vector(&validator, results) } else { Vec::new() };
        dead_in = frame.is_some_and(|frame| frame.unreachable).then(|| validator.control_stack_height());
        let [start, end] = [offset, reader.original_position()].map(|at| (at - body.range().start) as usize);
        steps.push(Step::Other(Other { operator, bytes: &body.as_bytes()[start..end], takes, gives }));
    }
    Ok(Decoded { locals, steps })
}

fn from_first_vector(validator: &FuncValidator<ValidatorResources>, count: u32) -> Vec<ValType> {
    let types = (0..count as usize).rev().map(|depth| encodable(validator.get_operand_type(depth).flatten()));
    types.skip_while(|ty| *ty != ValType::V128).collect()
}

/// A type that a local can have. The validator knows a `ref.func` by its exact signature.
fn encodable(ty: Option<wasmparser::ValType>) -> ValType {
    match ty {
        Some(wasmparser::ValType::Ref(reference)) => ValType::Ref(match reference.heap_type() {
            HeapType::Abstract { ty: AbstractHeapType::Extern, .. } => RefType::EXTERNREF,
            HeapType::Abstract { ty: AbstractHeapType::Exn, .. } => RefType::EXNREF,
            _ => RefType::FUNCREF,
        }),
        Some(wasmparser::ValType::V128) => ValType::V128,
        Some(wasmparser::ValType::I64) => ValType::I64,
        Some(wasmparser::ValType::F32) => ValType::F32,
        Some(wasmparser::ValType::F64) => ValType::F64,
        Some(wasmparser::ValType::I32) | None => ValType::I32,
    }
}
