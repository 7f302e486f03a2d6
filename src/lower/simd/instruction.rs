//! The vector instructions, grouped by how they are lowered.

use wasmparser::{MemArg, Operator as Op};

use super::lanewise::{Lanewise, lanewise};
use super::vector::View::{self, *};

#[derive(Clone, Copy)]
pub enum Simd {
    Constant(u128),
    /// Reads this many bytes into the low end; the rest is zero.
    Load(MemArg, usize),
    LoadSplat(MemArg, View),
    LoadLane(MemArg, View, usize),
    /// Reads 8 bytes as lanes of this width, and doubles each, with its sign or not.
    LoadExtend(MemArg, View, bool),
    Store(MemArg),
    StoreLane(MemArg, View, usize),
    Splat(View),
    Extract(View, usize),
    Replace(View, usize),
    Shuffle([u8; 16]),
    Swizzle,
    Logic(Logic),
    Bitselect,
    /// Float negation, or the absolute value: both change one bit and keep a NaN's payload.
    Sign {
        view: View,
        negate: bool,
    },
    /// `pmin` and `pmax`, which give one operand unchanged.
    Pick {
        view: View,
        least: bool,
    },
    Shift(View, Shift),
    AnyTrue,
    AllTrue(View),
    Bitmask(View),
    Lanewise(Lanewise),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Logic {
    Not,
    And,
    AndNot,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    Left,
    Signed,
    Unsigned,
}

impl Simd {
    pub fn of(operator: &Op) -> Option<Self> {
        Self::of_memory(operator)
            .or_else(|| Self::of_lane(operator))
            .or_else(|| Self::of_whole(operator))
            .or_else(|| lanewise(operator).map(Self::Lanewise))
    }

    pub fn vector_operands(&self) -> usize {
        match self {
            Self::Constant(_)
            | Self::Load(..)
            | Self::LoadSplat(..)
            | Self::LoadExtend(..)
            | Self::Splat(_) => 0,
            Self::Logic(Logic::Not) => 1,
            Self::Shuffle(_) | Self::Swizzle | Self::Logic(_) | Self::Pick { .. } => 2,
            Self::Bitselect => 3,
            Self::Lanewise(lanewise) => lanewise.arity,
            _ => 1,
        }
    }

    fn of_memory(operator: &Op) -> Option<Self> {
        Some(match *operator {
            Op::V128Load { memarg } => Self::Load(memarg, 16),
            Op::V128Load32Zero { memarg } => Self::Load(memarg, 4),
            Op::V128Load64Zero { memarg } => Self::Load(memarg, 8),
            Op::V128Load8x8S { memarg } => Self::LoadExtend(memarg, S8, true),
            Op::V128Load8x8U { memarg } => Self::LoadExtend(memarg, U8, false),
            Op::V128Load16x4S { memarg } => Self::LoadExtend(memarg, S16, true),
            Op::V128Load16x4U { memarg } => Self::LoadExtend(memarg, U16, false),
            Op::V128Load32x2S { memarg } => Self::LoadExtend(memarg, I32, true),
            Op::V128Load32x2U { memarg } => Self::LoadExtend(memarg, I32, false),
            Op::V128Load8Splat { memarg } => Self::LoadSplat(memarg, U8),
            Op::V128Load16Splat { memarg } => Self::LoadSplat(memarg, U16),
            Op::V128Load32Splat { memarg } => Self::LoadSplat(memarg, I32),
            Op::V128Load64Splat { memarg } => Self::LoadSplat(memarg, I64),
            Op::V128Load8Lane { memarg, lane } => Self::LoadLane(memarg, X8, lane.into()),
            Op::V128Load16Lane { memarg, lane } => Self::LoadLane(memarg, X16, lane.into()),
            Op::V128Load32Lane { memarg, lane } => Self::LoadLane(memarg, I32, lane.into()),
            Op::V128Load64Lane { memarg, lane } => Self::LoadLane(memarg, I64, lane.into()),
            Op::V128Store { memarg } => Self::Store(memarg),
            Op::V128Store8Lane { memarg, lane } => Self::StoreLane(memarg, X8, lane.into()),
            Op::V128Store16Lane { memarg, lane } => Self::StoreLane(memarg, X16, lane.into()),
            Op::V128Store32Lane { memarg, lane } => Self::StoreLane(memarg, I32, lane.into()),
            Op::V128Store64Lane { memarg, lane } => Self::StoreLane(memarg, I64, lane.into()),
            _ => return None,
        })
    }

    fn of_lane(operator: &Op) -> Option<Self> {
        Some(match *operator {
            Op::I8x16Splat => Self::Splat(X8),
            Op::I16x8Splat => Self::Splat(X16),
            Op::I32x4Splat => Self::Splat(I32),
            Op::I64x2Splat => Self::Splat(I64),
            Op::F32x4Splat => Self::Splat(F32),
            Op::F64x2Splat => Self::Splat(F64),
            Op::I8x16ExtractLaneS { lane } => Self::Extract(S8, lane.into()),
            Op::I8x16ExtractLaneU { lane } => Self::Extract(U8, lane.into()),
            Op::I16x8ExtractLaneS { lane } => Self::Extract(S16, lane.into()),
            Op::I16x8ExtractLaneU { lane } => Self::Extract(U16, lane.into()),
            Op::I32x4ExtractLane { lane } => Self::Extract(I32, lane.into()),
            Op::I64x2ExtractLane { lane } => Self::Extract(I64, lane.into()),
            Op::F32x4ExtractLane { lane } => Self::Extract(F32, lane.into()),
            Op::F64x2ExtractLane { lane } => Self::Extract(F64, lane.into()),
            Op::I8x16ReplaceLane { lane } => Self::Replace(X8, lane.into()),
            Op::I16x8ReplaceLane { lane } => Self::Replace(X16, lane.into()),
            Op::I32x4ReplaceLane { lane } => Self::Replace(I32, lane.into()),
            Op::I64x2ReplaceLane { lane } => Self::Replace(I64, lane.into()),
            Op::F32x4ReplaceLane { lane } => Self::Replace(F32, lane.into()),
            Op::F64x2ReplaceLane { lane } => Self::Replace(F64, lane.into()),
            Op::I8x16Shuffle { lanes } => Self::Shuffle(lanes),
            Op::I8x16Swizzle | Op::I8x16RelaxedSwizzle => Self::Swizzle,
            _ => return None,
        })
    }

    fn of_whole(operator: &Op) -> Option<Self> {
        Some(match *operator {
            Op::V128Const { value } => Self::Constant(u128::from_le_bytes(*value.bytes())),
            Op::V128Not => Self::Logic(Logic::Not),
            Op::V128And => Self::Logic(Logic::And),
            Op::V128AndNot => Self::Logic(Logic::AndNot),
            Op::V128Or => Self::Logic(Logic::Or),
            Op::V128Xor => Self::Logic(Logic::Xor),
            Op::V128Bitselect
            | Op::I8x16RelaxedLaneselect
            | Op::I16x8RelaxedLaneselect
            | Op::I32x4RelaxedLaneselect
            | Op::I64x2RelaxedLaneselect => Self::Bitselect,
            Op::F32x4Neg => Self::Sign { view: F32, negate: true },
            Op::F32x4Abs => Self::Sign { view: F32, negate: false },
            Op::F64x2Neg => Self::Sign { view: F64, negate: true },
            Op::F64x2Abs => Self::Sign { view: F64, negate: false },
            Op::F32x4PMin => Self::Pick { view: F32, least: true },
            Op::F32x4PMax => Self::Pick { view: F32, least: false },
            Op::F64x2PMin => Self::Pick { view: F64, least: true },
            Op::F64x2PMax => Self::Pick { view: F64, least: false },
            Op::I8x16Shl => Self::Shift(X8, Shift::Left),
            Op::I8x16ShrS => Self::Shift(S8, Shift::Signed),
            Op::I8x16ShrU => Self::Shift(U8, Shift::Unsigned),
            Op::I16x8Shl => Self::Shift(X16, Shift::Left),
            Op::I16x8ShrS => Self::Shift(S16, Shift::Signed),
            Op::I16x8ShrU => Self::Shift(U16, Shift::Unsigned),
            Op::I32x4Shl => Self::Shift(I32, Shift::Left),
            Op::I32x4ShrS => Self::Shift(I32, Shift::Signed),
            Op::I32x4ShrU => Self::Shift(I32, Shift::Unsigned),
            Op::I64x2Shl => Self::Shift(I64, Shift::Left),
            Op::I64x2ShrS => Self::Shift(I64, Shift::Signed),
            Op::I64x2ShrU => Self::Shift(I64, Shift::Unsigned),
            Op::V128AnyTrue => Self::AnyTrue,
            Op::I8x16AllTrue => Self::AllTrue(X8),
            Op::I16x8AllTrue => Self::AllTrue(X16),
            Op::I32x4AllTrue => Self::AllTrue(I32),
            Op::I64x2AllTrue => Self::AllTrue(I64),
            Op::I8x16Bitmask => Self::Bitmask(X8),
            Op::I16x8Bitmask => Self::Bitmask(X16),
            Op::I32x4Bitmask => Self::Bitmask(I32),
            Op::I64x2Bitmask => Self::Bitmask(I64),
            _ => return None,
        })
    }
}

/// The widest lanes, in bytes, that a shuffle moves whole.
pub fn shuffle_width(indices: &[u8; 16]) -> usize {
    let moves_whole = |width: &usize| {
        let is_lane =
            |lane: &[u8]| usize::from(lane[0]) % width == 0 && lane.is_sorted_by(|a, b| a + 1 == *b);
        indices.chunks(*width).all(is_lane)
    };
    [8, 4, 2].into_iter().find(moves_whole).unwrap_or(1)
}
