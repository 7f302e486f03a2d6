//! Logic, shifts and tests, which work on whole words whatever the lanes.

use wasm_encoder::{Instruction, ValType};

use super::formula::{nonzero_lanes, repeated, top_bits};
use super::instruction::{Logic, Shift};
use super::scalar::Scalar;
use super::vector::{Vector, View};
use super::writer::Writer;

/// Applies `operation` to the bits of `operands`, at the width that the first one that varies has.
fn on_bits<const N: usize>(
    operands: [Vector; N],
    code: &mut Writer,
    operation: impl Fn([Scalar; N], &mut Writer) -> Scalar,
) -> Vector {
    let mut varying = operands.iter().filter(|operand| operand.constant_bits().is_none());
    let width = varying.next().map_or(4, |operand| operand.view.bytes());
    let agree = varying.all(|operand| operand.view.bytes() == width);
    let view = if agree && width > 1 { View::plain_of(width) } else { View::I32 };
    let mut lanes = operands.map(|operand| operand.viewed(view, code).into_iter());
    let lane = |_| operation(lanes.each_mut().map(|lanes| lanes.next().expect("the views are equal")), code);
    Vector::new(view, (0..view.lanes()).map(lane).collect())
}

pub fn not(vector: Vector, code: &mut Writer) -> Vector {
    on_bits([vector], code, |[lane], _| lane ^ -1)
}

pub fn logic(operands: [Vector; 2], logic: Logic, code: &mut Writer) -> Vector {
    on_bits(operands, code, |[a, b], _| match logic {
        Logic::And => a & b,
        Logic::AndNot => a & (b ^ -1),
        Logic::Or => a | b,
        Logic::Xor | Logic::Not => a ^ b,
    })
}

pub fn bitselect(operands: [Vector; 3], code: &mut Writer) -> Vector {
    on_bits(operands, code, |[a, b, mask], code| {
        let [b, again] = code.copies(b);
        ((a ^ b) & mask) ^ again
    })
}

pub fn shift(vector: Vector, count: Scalar, view: View, shift: Shift, code: &mut Writer) -> Vector {
    let width = view.bytes() as i64 * 8;
    let known = count.constant_bits().map(|count| count as i64 & (width - 1));
    if let Some(count) = known.filter(|_| width < 32 && shift != Shift::Signed && !vector.is_narrow()) {
        let kept = repeated(((1 << width) - 1) >> count, view);
        let word =
            |word: Scalar| if shift == Shift::Left { (word & kept) << count } else { (word >> count) & kept };
        return Vector::new(View::I32, vector.viewed(View::I32, code).into_iter().map(word).collect());
    }
    let count = code.share(match known {
        Some(count) => Scalar::constant(view.ty(), count as u64),
        None if width == 64 => count.then(&Instruction::I64ExtendI32U).typed(ValType::I64),
        None if width == 32 => count,
        None => count & (width - 1),
    });
    let lane = |lane: Scalar| match shift {
        Shift::Left => lane << count.clone(),
        Shift::Unsigned => lane >> count.clone(),
        Shift::Signed if width == 64 => lane.with(count.clone(), &Instruction::I64ShrS),
        Shift::Signed => lane.with(count.clone(), &Instruction::I32ShrS),
    };
    Vector::new(view, vector.viewed(view, code).into_iter().map(lane).collect())
}

fn fold(parts: impl IntoIterator<Item = Scalar>, operation: fn(Scalar, Scalar) -> Scalar) -> Scalar {
    parts.into_iter().reduce(operation).expect("a vector has lanes")
}

fn is_zero(value: Scalar) -> Scalar {
    let test = if value.is_wide() { Instruction::I64Eqz } else { Instruction::I32Eqz };
    value.then(&test).typed(ValType::I32)
}

pub fn any_true(vector: Vector, code: &mut Writer) -> Scalar {
    is_zero(is_zero(fold(vector.viewed(View::I32, code), |a, b| a | b)))
}

pub fn all_true(vector: Vector, view: View, code: &mut Writer) -> Scalar {
    if view.bytes() >= 4 {
        return is_zero(fold(vector.viewed(view, code).into_iter().map(is_zero), |a, b| a | b));
    }
    let words = vector.viewed(View::I32, code).into_iter().map(|word| nonzero_lanes(word, view, code));
    is_zero(fold(words, |a, b| a & b) ^ top_bits(view))
}

pub fn bitmask(vector: Vector, view: View, code: &mut Writer) -> Scalar {
    let words = vector.viewed(View::I32, code).into_iter();
    let signs: Vec<_> = match view.bytes() {
        // The product gathers each lane's top bit at the top of the word.
        1 => words.map(|word| ((word & top_bits(view)) * 0x0020_4081) >> 28).collect(),
        2 => words.map(|word| ((word & top_bits(view)) * 0x8001) >> 30).collect(),
        4 => words.map(|word| word >> 31).collect(),
        _ => words.skip(1).step_by(2).map(|word| word >> 31).collect(),
    };
    let each = (view.lanes() / signs.len()) as i64;
    let placed =
        (0..).zip(signs).map(|(index, signs)| if index == 0 { signs } else { signs << (index * each) });
    fold(placed, |a, b| a | b)
}
