//! Lowers one vector instruction, given its vector operands.

use wasm_encoder::{Instruction, ValType};

use super::instruction::{Logic, Simd};
use super::memory::Access;
use super::scalar::Scalar;
use super::shapes::Choice;
use super::vector::{Vector, View};
use super::writer::Writer;
use super::{bitwise, moves};

fn exactly<const N: usize>(operands: Vec<Vector>) -> [Vector; N] {
    operands.try_into().unwrap_or_else(|_| unreachable!("`vector_operands` counts these"))
}

fn only(operands: Vec<Vector>) -> Vector {
    let [vector] = exactly(operands);
    vector
}

/// Gives the instruction's result if that is a vector. A scalar result goes on the real stack.
pub fn lower(simd: Simd, operands: Vec<Vector>, choice: Choice, code: &mut Writer) -> Option<Vector> {
    let load = |memarg, bytes: usize, code: &mut Writer| {
        let view = moves::carrier(bytes, choice.view);
        (Access::new(memarg, bytes, code).load(view, bytes / view.bytes(), code), view)
    };
    let store = |memarg, vector: Vector, bytes: usize, index: usize, code: &mut Writer| {
        let access = Access::new(memarg, bytes, code);
        let view = moves::carrier(bytes, vector.view);
        let (lanes, count) = (vector.moved(view, code), bytes / view.bytes());
        access.store(&lanes[index * count..][..count], view.bytes(), code);
        None
    };
    let scalar = |value: Scalar, code: &mut Writer| {
        code.push(&value);
        None
    };
    Some(match simd {
        Simd::Constant(bits) => Vector::constant(bits, View::I32),
        Simd::Load(memarg, bytes) => {
            let (lanes, view) = load(memarg, bytes, code);
            Vector::new(view, lanes)
        }
        Simd::LoadSplat(memarg, lane) => {
            let (pieces, view) = load(memarg, lane.bytes(), code);
            moves::splat(pieces, view, code)
        }
        Simd::LoadLane(memarg, lane, index) => {
            let (pieces, view) = load(memarg, lane.bytes(), code);
            moves::replace(only(operands), index, pieces, view, code)
        }
        Simd::LoadExtend(memarg, view, signed) => {
            let lanes = Access::new(memarg, 8, code).load(view, view.lanes() / 2, code);
            let widen = if signed { Instruction::I64ExtendI32S } else { Instruction::I64ExtendI32U };
            match view {
                View::S8 => Vector::new(View::S16, lanes),
                View::U8 => Vector::new(View::U16, lanes),
                View::I32 => Vector::new(
                    View::I64,
                    lanes.into_iter().map(|lane| lane.then(&widen).typed(ValType::I64)).collect(),
                ),
                _ => Vector::new(View::I32, lanes),
            }
        }
        Simd::Store(memarg) => return store(memarg, only(operands), 16, 0, code),
        Simd::StoreLane(memarg, lane, index) => {
            return store(memarg, only(operands), lane.bytes(), index, code);
        }
        Simd::Splat(view) => moves::splat(vec![code.pop(view.ty())], view, code),
        Simd::Extract(view, index) => {
            return scalar(only(operands).viewed(view, code).swap_remove(index), code);
        }
        Simd::Replace(view, index) => {
            moves::replace(only(operands), index, vec![code.pop(view.ty())], view, code)
        }
        Simd::Shuffle(indices) => moves::shuffle(exactly(operands), &indices, code),
        Simd::Swizzle => moves::swizzle(exactly(operands), code),
        Simd::Logic(Logic::Not) => bitwise::not(only(operands), code),
        Simd::Logic(logic) => bitwise::logic(exactly(operands), logic, code),
        Simd::Bitselect if choice.by_word => {
            let [first, second, mask] = exactly(operands);
            let view = moves::carrier(4, choice.view);
            moves::select([first, second], mask.viewed(View::I32, code), view, code)
        }
        Simd::Bitselect => bitwise::bitselect(exactly(operands), code),
        Simd::Sign { view, negate } => moves::sign(only(operands), view, negate, code),
        Simd::Pick { view, least } => moves::pick(exactly(operands), view, least, choice.view, code),
        Simd::Shift(view, shift) => bitwise::shift(only(operands), code.pop(ValType::I32), view, shift, code),
        Simd::AnyTrue => return scalar(bitwise::any_true(only(operands), code), code),
        Simd::AllTrue(view) => return scalar(bitwise::all_true(only(operands), view, code), code),
        Simd::Bitmask(view) => return scalar(bitwise::bitmask(only(operands), view, code), code),
        Simd::Lanewise(lanewise) => lanewise.apply(operands, code),
    })
}
