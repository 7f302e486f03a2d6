//! The instructions that move or select lanes without computing on them.

use wasm_encoder::{Instruction, ValType};

use super::formula::repeated;
use super::instruction::shuffle_width;
use super::scalar::Scalar;
use super::vector::{Vector, View, split};
use super::writer::Writer;

/// The view in which to move `bytes` at a time: words, unless the vector has 64-bit lanes already.
pub fn carrier(bytes: usize, held: View) -> View {
    if bytes < 4 {
        View::plain_of(bytes)
    } else if bytes >= held.bytes() && held.bytes() >= 4 {
        held
    } else {
        View::I32
    }
}

/// Repeats `pieces` of `view` to fill a vector.
pub fn splat(mut pieces: Vec<Scalar>, mut view: View, code: &mut Writer) -> Vector {
    if view.bytes() < 4 {
        let mask = (1 << (view.bytes() * 8)) - 1;
        let piece = pieces.remove(0);
        pieces.push(match piece.constant_bits() {
            Some(bits) => piece.alike(repeated(bits as i64 & mask, view)),
            None => (piece & mask) * repeated(1, view),
        });
        view = View::I32;
    }
    let pieces: Vec<_> = pieces.into_iter().map(|piece| code.share(piece)).collect();
    Vector::new(view, pieces.into_iter().cycle().take(view.lanes()).collect())
}

/// Puts `pieces` of `view` in place of as many lanes, at the `index`th such group.
pub fn replace(
    vector: Vector,
    index: usize,
    mut pieces: Vec<Scalar>,
    mut view: View,
    code: &mut Writer,
) -> Vector {
    if view.bytes() == 8 && vector.view.bytes() < 8 && vector.constant_bits().is_none() {
        (pieces, view) = (split(pieces.remove(0), View::I32, code), View::I32);
    }
    let mut lanes = vector.moved(view, code);
    lanes.splice(index * pieces.len()..(index + 1) * pieces.len(), pieces);
    Vector::new(view, lanes)
}

pub fn shuffle([first, second]: [Vector; 2], indices: &[u8; 16], code: &mut Writer) -> Vector {
    let view = carrier(shuffle_width(indices), first.view);
    let mut sources = [first.moved(view, code), second.moved(view, code)].concat();
    let picks: Vec<_> =
        indices.iter().step_by(view.bytes()).map(|byte| usize::from(*byte) / view.bytes()).collect();
    for (position, &pick) in picks.iter().enumerate() {
        if picks[..position].contains(&pick) {
            sources[pick] = code.share(sources[pick].clone());
        }
    }
    Vector::new(view, picks.into_iter().map(|pick| sources[pick].clone()).collect())
}

pub fn swizzle([table, indices]: [Vector; 2], code: &mut Writer) -> Vector {
    if let Some(bits) = indices.constant_bits() {
        let into_zeros = bits.to_le_bytes().map(|index| index.min(16));
        let [table, zeros] =
            [table.viewed(View::I32, code), vec![]].map(|words| Vector::new(View::I32, words));
        return shuffle([table, zeros], &into_zeros, code);
    }
    let words: Vec<_> = table.viewed(View::I32, code).into_iter().map(|word| code.share(word)).collect();
    let indices = indices.viewed(View::X8, code);
    let lookup = |index: Scalar| {
        let index = code.share(index);
        let pair = |low: usize| words[low + 1].clone().select(words[low].clone(), index.clone() & 4);
        let byte = pair(2).select(pair(0), index.clone() & 8) >> (index.clone() << 3);
        index.alike(0).select(byte, index & 0xf0)
    };
    Vector::new(View::X8, indices.into_iter().map(lookup).collect())
}

/// Takes each lane from `first` where its condition is not zero.
pub fn select(
    [first, second]: [Vector; 2],
    conditions: Vec<Scalar>,
    view: View,
    code: &mut Writer,
) -> Vector {
    let pairs = first.viewed(view, code).into_iter().zip(second.viewed(view, code));
    Vector::new(view, pairs.zip(conditions).map(|((a, b), condition)| a.select(b, condition)).collect())
}

pub fn sign(vector: Vector, view: View, negate: bool, code: &mut Writer) -> Vector {
    let top = i64::MIN >> (64 - view.bytes() * 8);
    let change = |lane: Scalar| match (lane.ty, negate) {
        (ValType::F32, true) => lane.then(&Instruction::F32Neg),
        (ValType::F32, false) => lane.then(&Instruction::F32Abs),
        (ValType::F64, true) => lane.then(&Instruction::F64Neg),
        (ValType::F64, false) => lane.then(&Instruction::F64Abs),
        (_, true) => lane ^ top,
        (_, false) => lane & !top,
    };
    Vector::new(view, vector.moved(view, code).into_iter().map(change).collect())
}

/// `pmin` or `pmax` of lanes of `view`. The result has floats if `shape` is `view`, and bits if not.
pub fn pick([first, second]: [Vector; 2], view: View, least: bool, shape: View, code: &mut Writer) -> Vector {
    let output = if shape == view { view } else { view.plain() };
    let comparison = match (view, least) {
        (View::F32, true) => Instruction::F32Gt,
        (View::F32, false) => Instruction::F32Lt,
        (_, true) => Instruction::F64Gt,
        (_, false) => Instruction::F64Lt,
    };
    let pairs = first.moved(view, code).into_iter().zip(second.moved(view, code));
    let lanes = pairs.map(|(a, b)| {
        let ([a, left], [b, right]) = (code.copies(a), code.copies(b));
        let takes_second = left.reinterpret(view.ty()).with(right.reinterpret(view.ty()), &comparison);
        b.reinterpret(output.ty()).select(a.reinterpret(output.ty()), takes_second)
    });
    Vector::new(output, lanes.collect())
}
