//! What one lane of a result is, in scalar instructions.

use wasm_encoder::{Instruction, ValType};

use super::scalar::Scalar;
use super::vector::View;
use super::writer::Writer;

type Plain = &'static Instruction<'static>;

#[derive(Clone, Copy)]
pub enum Formula {
    /// The operand as it is.
    Same,
    /// One instruction on the one or two operands.
    Apply(Plain),
    /// All ones where the comparison holds.
    Compare(Plain),
    /// The first operand where the comparison holds, else the second.
    Choose(Plain),
    /// The instruction's exact result, clamped to the output lane.
    Saturate(Option<Plain>),
    /// Each operand is first widened to i64 by the instruction.
    WideProduct(Plain),
    /// `a * b + c`, rounded twice.
    AddProduct(Plain, Plain),
    /// `c - a * b`, rounded twice.
    SubtractProduct(Plain, Plain),
    Negate,
    Absolute,
    Average,
    Q15Product,
    /// Of the first half of the operands with the second.
    Dot,
    /// Two saturated dot products of two pairs, and an addend.
    DotAdd,
}

impl Formula {
    pub fn lane(self, operands: Vec<Scalar>, output: View, code: &mut Writer) -> Scalar {
        let mut rest = operands.into_iter();
        let first = rest.next().expect("a formula has an operand");
        let mut next = || rest.next().expect("the formula has another operand");
        let lane = match self {
            Self::Same => first,
            Self::Apply(instruction) => match rest.next() {
                Some(second) => first.with(second, instruction),
                None => first.then(instruction),
            },
            Self::Compare(instruction) => {
                let holds = first.with(next(), instruction).typed(ValType::I32);
                let mask = holds.alike(0) - holds;
                if output.bytes() == 8 { mask.then(&Instruction::I64ExtendI32S) } else { mask }
            }
            Self::Choose(comparison) => choose(first, next(), comparison, code),
            Self::Saturate(None) => saturate(first, output, code),
            Self::Saturate(Some(instruction)) => saturate(first.with(next(), instruction), output, code),
            Self::WideProduct(widen) => first.then(widen).with(next().then(widen), &Instruction::I64Mul),
            Self::AddProduct(multiply, add) => first.with(next(), multiply).with(next(), add),
            Self::SubtractProduct(multiply, subtract) => {
                let product = first.with(next(), multiply);
                next().with(product, subtract)
            }
            Self::Negate => first.alike(0) - first,
            Self::Absolute => {
                let [value, tested, negated] = code.copies(first);
                let less = if value.is_wide() { &Instruction::I64LtS } else { &Instruction::I32LtS };
                let zero = value.alike(0);
                (zero.clone() - negated).select(value, tested.with(zero, less))
            }
            Self::Average => (first + next() + 1) >> 1,
            Self::Q15Product => {
                let rounded = first * next() + 0x4000;
                let fifteen = rounded.alike(15);
                saturate(rounded.with(fifteen, &Instruction::I32ShrS), output, code)
            }
            Self::Dot => {
                let [a1, b0, b1] = [next(), next(), next()];
                saturate(first * b0 + a1 * b1, output, code)
            }
            Self::DotAdd => {
                let [a1, a2, a3, b0, b1, b2, b3, addend] = std::array::from_fn(|_| next());
                saturate(first * b0 + a1 * b1, View::S16, code)
                    + saturate(a2 * b2 + a3 * b3, View::S16, code)
                    + addend
            }
        };
        lane.typed(output.ty())
    }
}

fn choose(first: Scalar, second: Scalar, comparison: Plain, code: &mut Writer) -> Scalar {
    let ([first, left], [second, right]) = (code.copies(first), code.copies(second));
    first.select(second, left.with(right, comparison))
}

fn saturate(value: Scalar, output: View, code: &mut Writer) -> Scalar {
    let (least, most) = match output {
        View::S8 => (-128, 127),
        View::U8 => (0, 255),
        View::S16 => (-32768, 32767),
        View::U16 => (0, 65535),
        _ => return value,
    };
    let [least, most] = [least, most].map(|bound| value.alike(bound));
    let raised = choose(value, least, &Instruction::I32GtS, code);
    choose(raised, most, &Instruction::I32LtS, code)
}

/// Formulas that work on all the narrow lanes of a word at once.
#[derive(Clone, Copy)]
pub enum Packed {
    Add,
    Subtract,
    Equal,
    Unequal,
}

/// A word with `value` in each lane of `view`.
pub fn repeated(value: i64, view: View) -> i64 {
    value * (0xffff_ffff / ((1 << (view.bytes() * 8)) - 1))
}

/// A word with the top bit of each lane set.
pub fn top_bits(view: View) -> i64 {
    repeated(1 << (view.bytes() * 8 - 1), view)
}

/// Sets the top bit of each lane of `word` that is not zero, and clears the rest.
pub fn nonzero_lanes(word: Scalar, view: View, code: &mut Writer) -> Scalar {
    let top = top_bits(view);
    let [word, again] = code.copies(word);
    (((word & !top) + !top) | again) & top
}

impl Packed {
    pub fn word(self, first: Scalar, second: Scalar, view: View, code: &mut Writer) -> Scalar {
        let (top, width) = (top_bits(view), view.bytes() as i64 * 8);
        match self {
            // The top bits are left out of the sum, so that no carry crosses a lane, and then put right.
            Self::Add | Self::Subtract => {
                let ([a, a_again], [b, b_again]) = (code.copies(first), code.copies(second));
                let differing = (a_again ^ b_again) & top;
                match self {
                    Self::Add => ((a & !top) + (b & !top)) ^ differing,
                    _ => ((a | top) - (b & !top)) ^ differing ^ top,
                }
            }
            Self::Equal | Self::Unequal => {
                let unequal = nonzero_lanes(first ^ second, view, code);
                let flags = if matches!(self, Self::Equal) { unequal ^ top } else { unequal };
                (flags >> (width - 1)) * ((1 << width) - 1)
            }
        }
    }
}
