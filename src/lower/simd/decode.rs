//! A body's instructions, with the types of the vectors that each moves.

use wasm_encoder::{FuncType, ValType};
use wasmparser::Operator;

use super::instruction::Simd;
use crate::error::Result;
use crate::lower::code::Code;
use crate::lower::program::Program;
use crate::lower::walk::Walk;

pub struct Decoded<'a> {
    /// Parameters first.
    pub locals: Vec<ValType>,
    pub parameters: usize,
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

struct Frame {
    ty: FuncType,
    is_loop: bool,
}

pub fn vectors_in(types: &[ValType]) -> usize {
    types.iter().filter(|ty| **ty == ValType::V128).count()
}

/// `declared` holds the body's own locals.
pub fn decode<'a>(program: &Program, walk: &mut Walk<'a>, declared: &Code) -> Result<Decoded<'a>> {
    let signature = program.func_type(walk.func);
    let mut locals = signature.params().to_vec();
    locals.extend(declared.locals.iter().flat_map(|&(count, ty)| std::iter::repeat_n(ty, count as usize)));
    let mut frames = vec![Frame { ty: FuncType::new([], signature.results().to_vec()), is_loop: false }];
    let mut steps = Vec::new();
    let mut reached = true;
    while let Some(operator) = walk.read()? {
        use Operator::*;
        if let Some(simd) = Simd::of(&operator) {
            steps.push(Step::Simd(simd));
            continue;
        }
        if let Block { blockty } | Loop { blockty } | If { blockty } = operator {
            frames.push(Frame {
                ty: program.types.of_block(blockty)?,
                is_loop: matches!(operator, Loop { .. }),
            });
        }
        let (takes, gives) = vectors_moved(&operator, program, walk, &locals, &frames);
        let takes = if reached { takes } else { Vec::new() };
        reached = !matches!(operator, Unreachable | Br { .. } | BrTable { .. } | Return);
        if matches!(operator, End) {
            frames.pop();
        }
        let gives = if frames.is_empty() { Vec::new() } else { gives };
        steps.push(Step::Other(Other { operator, bytes: walk.raw(), takes, gives }));
    }
    Ok(Decoded { locals, parameters: signature.params().len(), steps })
}

/// What an instruction takes and gives, as in [`Other`].
fn vectors_moved(
    operator: &Operator,
    program: &Program,
    walk: &Walk,
    locals: &[ValType],
    frames: &[Frame],
) -> (Vec<ValType>, Vec<ValType>) {
    use Operator::*;
    const NONE: &[ValType] = &[];
    const I32: &[ValType] = &[ValType::I32];
    let of = |takes: &[ValType], on_top: &[ValType], gives: &[ValType]| {
        let is_scalar = |ty: &&ValType| **ty != ValType::V128;
        let takes = takes.iter().chain(on_top).skip_while(is_scalar).copied().collect();
        (takes, gives.iter().skip_while(is_scalar).copied().collect())
    };
    let label = |depth: u32| {
        let frame = &frames[frames.len() - 1 - depth as usize];
        if frame.is_loop { frame.ty.params() } else { frame.ty.results() }
    };
    let local = |index: u32| &locals[index as usize..][..1];
    let global = |index: u32| [program.globals[index as usize].ty.val_type];
    let block = &frames[frames.len() - 1].ty;
    match *operator {
        LocalGet { local_index } => of(NONE, NONE, local(local_index)),
        LocalSet { local_index } => of(local(local_index), NONE, NONE),
        LocalTee { local_index } => of(local(local_index), NONE, local(local_index)),
        GlobalGet { global_index } => of(NONE, NONE, &global(global_index)),
        GlobalSet { global_index } => of(&global(global_index), NONE, NONE),
        Drop => of(walk.operand(0).as_slice(), NONE, NONE),
        Select | TypedSelect { .. } if walk.operand(1) == Some(ValType::V128) => {
            of(&[ValType::V128; 2], I32, &[ValType::V128])
        }
        Block { .. } | Loop { .. } => of(block.params(), NONE, block.params()),
        If { .. } => of(block.params(), I32, block.params()),
        Else => of(block.results(), NONE, block.params()),
        End => of(block.results(), NONE, block.results()),
        Br { relative_depth } => of(label(relative_depth), NONE, NONE),
        BrIf { relative_depth } => of(label(relative_depth), I32, label(relative_depth)),
        BrTable { ref targets } => of(label(targets.default()), I32, NONE),
        Return => of(frames[0].ty.results(), NONE, NONE),
        Call { function_index } => {
            let ty = program.func_type(function_index);
            of(ty.params(), NONE, ty.results())
        }
        CallIndirect { type_index, .. } => {
            of(program.types[type_index].params(), I32, program.types[type_index].results())
        }
        _ => Default::default(),
    }
}
