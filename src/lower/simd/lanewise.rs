//! The instructions that compute each lane of their result by one formula.
//!
//! A relaxed instruction has the meaning of the specification's deterministic profile.

use wasm_encoder::Instruction::{self, *};
use wasmparser::Operator as Op;

use super::formula::Formula::{self, *};
use super::formula::Packed;
use super::scalar::Scalar;
use super::vector::Vector;
use super::vector::View::{self, *};
use super::writer::Writer;
use Gather::*;

#[derive(Clone, Copy)]
pub struct Lanewise {
    pub arity: usize,
    input: View,
    pub output: View,
    gather: Gather,
    formula: Formula,
    /// Serves operands that are still whole words.
    packed: Option<Packed>,
}

/// Which input lanes make an output lane.
#[derive(Clone, Copy)]
enum Gather {
    /// Those in the same place. Where the output has more lanes, the rest are zero.
    Aligned,
    Low,
    High,
    /// The first operand's lanes, and then the second's.
    Joined,
}

impl Lanewise {
    pub fn input(&self, operand: usize) -> View {
        if matches!(self.formula, DotAdd) && operand == 2 { I32 } else { self.input }
    }

    /// Each word of the result is zero or all ones.
    pub fn gives_mask(&self) -> bool {
        matches!(self.formula, Compare(_)) && self.output.bytes() >= 4
    }

    pub fn apply(&self, operands: Vec<Vector>, code: &mut Writer) -> Vector {
        let packed = self.packed.filter(|_| !operands.iter().any(Vector::is_narrow));
        let view = |operand| if packed.is_some() { I32 } else { self.input(operand) };
        let mut inputs: Vec<_> = operands
            .into_iter()
            .enumerate()
            .map(|(index, operand)| operand.viewed(view(index), code))
            .collect();
        if let Some(packed) = packed {
            let pairs = inputs.remove(0).into_iter().zip(inputs.remove(0));
            return Vector::new(I32, pairs.map(|(a, b)| packed.word(a, b, self.input, code)).collect());
        }
        let half = self.output.lanes();
        match self.gather {
            Aligned => {}
            Low => inputs.iter_mut().for_each(|lanes| lanes.truncate(half)),
            High => inputs.iter_mut().for_each(|lanes| *lanes = lanes.split_off(half)),
            Joined => inputs = vec![inputs.concat()],
        }
        let count = inputs[0].len().min(self.output.lanes());
        let mut inputs: Vec<_> =
            inputs.into_iter().map(|lanes| (lanes.len() / count, lanes.into_iter())).collect();
        let lanes = (0..count).map(|_| {
            let operands: Vec<Scalar> =
                inputs.iter_mut().flat_map(|(each, lanes)| lanes.take(*each)).collect();
            self.formula.lane(operands, self.output, code)
        });
        Vector::new(self.output, lanes.collect())
    }
}

fn gather(gather: Gather, arity: usize, input: View, output: View, formula: Formula) -> Lanewise {
    Lanewise { arity, input, output, gather, formula, packed: None }
}

fn each(arity: usize, input: View, output: View, formula: Formula) -> Lanewise {
    gather(Aligned, arity, input, output, formula)
}

fn unary(view: View, instruction: &'static Instruction) -> Lanewise {
    each(1, view, view, Apply(instruction))
}

fn binary(view: View, instruction: &'static Instruction) -> Lanewise {
    each(2, view, view, Apply(instruction))
}

fn compare(view: View, instruction: &'static Instruction) -> Lanewise {
    let output = match view.plain() {
        X8 => S8,
        X16 => S16,
        whole => whole,
    };
    each(2, view, output, Compare(instruction))
}

fn packed(packed: Packed, unpacked: Lanewise) -> Lanewise {
    Lanewise { packed: Some(packed), ..unpacked }
}

pub fn lanewise(operator: &Op) -> Option<Lanewise> {
    Some(match operator {
        // Comparisons
        Op::I8x16Eq => packed(Packed::Equal, compare(U8, &I32Eq)),
        Op::I8x16Ne => packed(Packed::Unequal, compare(U8, &I32Ne)),
        Op::I8x16LtS => compare(S8, &I32LtS),
        Op::I8x16LtU => compare(U8, &I32LtU),
        Op::I8x16GtS => compare(S8, &I32GtS),
        Op::I8x16GtU => compare(U8, &I32GtU),
        Op::I8x16LeS => compare(S8, &I32LeS),
        Op::I8x16LeU => compare(U8, &I32LeU),
        Op::I8x16GeS => compare(S8, &I32GeS),
        Op::I8x16GeU => compare(U8, &I32GeU),
        Op::I16x8Eq => packed(Packed::Equal, compare(U16, &I32Eq)),
        Op::I16x8Ne => packed(Packed::Unequal, compare(U16, &I32Ne)),
        Op::I16x8LtS => compare(S16, &I32LtS),
        Op::I16x8LtU => compare(U16, &I32LtU),
        Op::I16x8GtS => compare(S16, &I32GtS),
        Op::I16x8GtU => compare(U16, &I32GtU),
        Op::I16x8LeS => compare(S16, &I32LeS),
        Op::I16x8LeU => compare(U16, &I32LeU),
        Op::I16x8GeS => compare(S16, &I32GeS),
        Op::I16x8GeU => compare(U16, &I32GeU),
        Op::I32x4Eq => compare(I32, &I32Eq),
        Op::I32x4Ne => compare(I32, &I32Ne),
        Op::I32x4LtS => compare(I32, &I32LtS),
        Op::I32x4LtU => compare(I32, &I32LtU),
        Op::I32x4GtS => compare(I32, &I32GtS),
        Op::I32x4GtU => compare(I32, &I32GtU),
        Op::I32x4LeS => compare(I32, &I32LeS),
        Op::I32x4LeU => compare(I32, &I32LeU),
        Op::I32x4GeS => compare(I32, &I32GeS),
        Op::I32x4GeU => compare(I32, &I32GeU),
        Op::I64x2Eq => compare(I64, &I64Eq),
        Op::I64x2Ne => compare(I64, &I64Ne),
        Op::I64x2LtS => compare(I64, &I64LtS),
        Op::I64x2GtS => compare(I64, &I64GtS),
        Op::I64x2LeS => compare(I64, &I64LeS),
        Op::I64x2GeS => compare(I64, &I64GeS),
        Op::F32x4Eq => compare(F32, &F32Eq),
        Op::F32x4Ne => compare(F32, &F32Ne),
        Op::F32x4Lt => compare(F32, &F32Lt),
        Op::F32x4Gt => compare(F32, &F32Gt),
        Op::F32x4Le => compare(F32, &F32Le),
        Op::F32x4Ge => compare(F32, &F32Ge),
        Op::F64x2Eq => compare(F64, &F64Eq),
        Op::F64x2Ne => compare(F64, &F64Ne),
        Op::F64x2Lt => compare(F64, &F64Lt),
        Op::F64x2Gt => compare(F64, &F64Gt),
        Op::F64x2Le => compare(F64, &F64Le),
        Op::F64x2Ge => compare(F64, &F64Ge),

        // Integer arithmetic
        Op::I8x16Abs => each(1, S8, U8, Absolute),
        Op::I8x16Neg => each(1, X8, X8, Negate),
        Op::I8x16Add => packed(Packed::Add, binary(X8, &I32Add)),
        Op::I8x16Sub => packed(Packed::Subtract, binary(X8, &I32Sub)),
        Op::I8x16AddSatS => each(2, S8, S8, Saturate(Some(&I32Add))),
        Op::I8x16AddSatU => each(2, U8, U8, Saturate(Some(&I32Add))),
        Op::I8x16SubSatS => each(2, S8, S8, Saturate(Some(&I32Sub))),
        Op::I8x16SubSatU => each(2, U8, U8, Saturate(Some(&I32Sub))),
        Op::I8x16MinS => each(2, S8, S8, Choose(&I32LtS)),
        Op::I8x16MinU => each(2, U8, U8, Choose(&I32LtU)),
        Op::I8x16MaxS => each(2, S8, S8, Choose(&I32GtS)),
        Op::I8x16MaxU => each(2, U8, U8, Choose(&I32GtU)),
        Op::I8x16AvgrU => each(2, U8, U8, Average),
        Op::I16x8Abs => each(1, S16, U16, Absolute),
        Op::I16x8Neg => each(1, X16, X16, Negate),
        Op::I16x8Add => packed(Packed::Add, binary(X16, &I32Add)),
        Op::I16x8Sub => packed(Packed::Subtract, binary(X16, &I32Sub)),
        Op::I16x8AddSatS => each(2, S16, S16, Saturate(Some(&I32Add))),
        Op::I16x8AddSatU => each(2, U16, U16, Saturate(Some(&I32Add))),
        Op::I16x8SubSatS => each(2, S16, S16, Saturate(Some(&I32Sub))),
        Op::I16x8SubSatU => each(2, U16, U16, Saturate(Some(&I32Sub))),
        Op::I16x8MinS => each(2, S16, S16, Choose(&I32LtS)),
        Op::I16x8MinU => each(2, U16, U16, Choose(&I32LtU)),
        Op::I16x8MaxS => each(2, S16, S16, Choose(&I32GtS)),
        Op::I16x8MaxU => each(2, U16, U16, Choose(&I32GtU)),
        Op::I16x8AvgrU => each(2, U16, U16, Average),
        Op::I8x16Popcnt => unary(U8, &I32Popcnt),
        Op::I16x8Mul => binary(X16, &I32Mul),
        Op::I16x8Q15MulrSatS | Op::I16x8RelaxedQ15mulrS => each(2, S16, S16, Q15Product),
        Op::I32x4Abs => each(1, I32, I32, Absolute),
        Op::I32x4Neg => each(1, I32, I32, Negate),
        Op::I32x4Add => binary(I32, &I32Add),
        Op::I32x4Sub => binary(I32, &I32Sub),
        Op::I32x4Mul => binary(I32, &I32Mul),
        Op::I64x2Abs => each(1, I64, I64, Absolute),
        Op::I64x2Neg => each(1, I64, I64, Negate),
        Op::I64x2Add => binary(I64, &I64Add),
        Op::I64x2Sub => binary(I64, &I64Sub),
        Op::I64x2Mul => binary(I64, &I64Mul),
        Op::I32x4MinS => each(2, I32, I32, Choose(&I32LtS)),
        Op::I32x4MinU => each(2, I32, I32, Choose(&I32LtU)),
        Op::I32x4MaxS => each(2, I32, I32, Choose(&I32GtS)),
        Op::I32x4MaxU => each(2, I32, I32, Choose(&I32GtU)),
        Op::I32x4DotI16x8S => each(2, S16, I32, Dot),
        Op::I16x8RelaxedDotI8x16I7x16S => each(2, S8, S16, Dot),
        Op::I32x4RelaxedDotI8x16I7x16AddS => each(3, S8, I32, DotAdd),

        // Changes of width
        Op::I8x16NarrowI16x8S => gather(Joined, 2, S16, S8, Saturate(None)),
        Op::I16x8NarrowI32x4S => gather(Joined, 2, I32, S16, Saturate(None)),
        Op::I16x8ExtAddPairwiseI8x16S => each(1, S8, S16, Apply(&I32Add)),
        Op::I32x4ExtAddPairwiseI16x8S => each(1, S16, I32, Apply(&I32Add)),
        Op::I16x8ExtendLowI8x16S => gather(Low, 1, S8, S16, Same),
        Op::I32x4ExtendLowI16x8S => gather(Low, 1, S16, I32, Same),
        Op::I64x2ExtendLowI32x4S => gather(Low, 1, I32, I64, Apply(&I64ExtendI32S)),
        Op::I16x8ExtMulLowI8x16S => gather(Low, 2, S8, S16, Apply(&I32Mul)),
        Op::I32x4ExtMulLowI16x8S => gather(Low, 2, S16, I32, Apply(&I32Mul)),
        Op::I64x2ExtMulLowI32x4S => gather(Low, 2, I32, I64, WideProduct(&I64ExtendI32S)),
        Op::I16x8ExtendHighI8x16S => gather(High, 1, S8, S16, Same),
        Op::I32x4ExtendHighI16x8S => gather(High, 1, S16, I32, Same),
        Op::I64x2ExtendHighI32x4S => gather(High, 1, I32, I64, Apply(&I64ExtendI32S)),
        Op::I16x8ExtMulHighI8x16S => gather(High, 2, S8, S16, Apply(&I32Mul)),
        Op::I32x4ExtMulHighI16x8S => gather(High, 2, S16, I32, Apply(&I32Mul)),
        Op::I64x2ExtMulHighI32x4S => gather(High, 2, I32, I64, WideProduct(&I64ExtendI32S)),
        Op::I8x16NarrowI16x8U => gather(Joined, 2, S16, U8, Saturate(None)),
        Op::I16x8NarrowI32x4U => gather(Joined, 2, I32, U16, Saturate(None)),
        Op::I16x8ExtAddPairwiseI8x16U => each(1, U8, U16, Apply(&I32Add)),
        Op::I32x4ExtAddPairwiseI16x8U => each(1, U16, I32, Apply(&I32Add)),
        Op::I16x8ExtendLowI8x16U => gather(Low, 1, U8, U16, Same),
        Op::I32x4ExtendLowI16x8U => gather(Low, 1, U16, I32, Same),
        Op::I64x2ExtendLowI32x4U => gather(Low, 1, I32, I64, Apply(&I64ExtendI32U)),
        Op::I16x8ExtMulLowI8x16U => gather(Low, 2, U8, U16, Apply(&I32Mul)),
        Op::I32x4ExtMulLowI16x8U => gather(Low, 2, U16, I32, Apply(&I32Mul)),
        Op::I64x2ExtMulLowI32x4U => gather(Low, 2, I32, I64, WideProduct(&I64ExtendI32U)),
        Op::I16x8ExtendHighI8x16U => gather(High, 1, U8, U16, Same),
        Op::I32x4ExtendHighI16x8U => gather(High, 1, U16, I32, Same),
        Op::I64x2ExtendHighI32x4U => gather(High, 1, I32, I64, Apply(&I64ExtendI32U)),
        Op::I16x8ExtMulHighI8x16U => gather(High, 2, U8, U16, Apply(&I32Mul)),
        Op::I32x4ExtMulHighI16x8U => gather(High, 2, U16, I32, Apply(&I32Mul)),
        Op::I64x2ExtMulHighI32x4U => gather(High, 2, I32, I64, WideProduct(&I64ExtendI32U)),

        // Floats
        Op::F32x4Ceil => unary(F32, &F32Ceil),
        Op::F32x4Floor => unary(F32, &F32Floor),
        Op::F32x4Trunc => unary(F32, &F32Trunc),
        Op::F32x4Nearest => unary(F32, &F32Nearest),
        Op::F32x4Sqrt => unary(F32, &F32Sqrt),
        Op::F32x4Add => binary(F32, &F32Add),
        Op::F32x4Sub => binary(F32, &F32Sub),
        Op::F32x4Mul => binary(F32, &F32Mul),
        Op::F32x4Div => binary(F32, &F32Div),
        Op::F32x4Min | Op::F32x4RelaxedMin => binary(F32, &F32Min),
        Op::F32x4Max | Op::F32x4RelaxedMax => binary(F32, &F32Max),
        Op::F32x4RelaxedMadd => each(3, F32, F32, AddProduct(&F32Mul, &F32Add)),
        Op::F32x4RelaxedNmadd => each(3, F32, F32, SubtractProduct(&F32Mul, &F32Sub)),
        Op::F64x2Ceil => unary(F64, &F64Ceil),
        Op::F64x2Floor => unary(F64, &F64Floor),
        Op::F64x2Trunc => unary(F64, &F64Trunc),
        Op::F64x2Nearest => unary(F64, &F64Nearest),
        Op::F64x2Sqrt => unary(F64, &F64Sqrt),
        Op::F64x2Add => binary(F64, &F64Add),
        Op::F64x2Sub => binary(F64, &F64Sub),
        Op::F64x2Mul => binary(F64, &F64Mul),
        Op::F64x2Div => binary(F64, &F64Div),
        Op::F64x2Min | Op::F64x2RelaxedMin => binary(F64, &F64Min),
        Op::F64x2Max | Op::F64x2RelaxedMax => binary(F64, &F64Max),
        Op::F64x2RelaxedMadd => each(3, F64, F64, AddProduct(&F64Mul, &F64Add)),
        Op::F64x2RelaxedNmadd => each(3, F64, F64, SubtractProduct(&F64Mul, &F64Sub)),
        Op::I32x4TruncSatF32x4S | Op::I32x4RelaxedTruncF32x4S => each(1, F32, I32, Apply(&I32TruncSatF32S)),
        Op::I32x4TruncSatF64x2SZero | Op::I32x4RelaxedTruncF64x2SZero => {
            each(1, F64, I32, Apply(&I32TruncSatF64S))
        }
        Op::F32x4ConvertI32x4S => each(1, I32, F32, Apply(&F32ConvertI32S)),
        Op::F64x2ConvertLowI32x4S => gather(Low, 1, I32, F64, Apply(&F64ConvertI32S)),
        Op::I32x4TruncSatF32x4U | Op::I32x4RelaxedTruncF32x4U => each(1, F32, I32, Apply(&I32TruncSatF32U)),
        Op::I32x4TruncSatF64x2UZero | Op::I32x4RelaxedTruncF64x2UZero => {
            each(1, F64, I32, Apply(&I32TruncSatF64U))
        }
        Op::F32x4ConvertI32x4U => each(1, I32, F32, Apply(&F32ConvertI32U)),
        Op::F64x2ConvertLowI32x4U => gather(Low, 1, I32, F64, Apply(&F64ConvertI32U)),
        Op::F32x4DemoteF64x2Zero => each(1, F64, F32, Apply(&F32DemoteF64)),
        Op::F64x2PromoteLowF32x4 => gather(Low, 1, F32, F64, Apply(&F64PromoteF32)),
        _ => return None,
    })
}
