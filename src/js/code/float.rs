//! Float operators and conversions.
//!
//! Engines change a NaN's bits in a JS number, and compilers move other data through float locals.
//! So a float that came from bits carries those bits beside its number. Each use takes the one
//! that it needs, and the other is removed as dead code. As an argument, a result or a global, a
//! NaN with bits travels in a box: see `recipes/j/nan.js`.

use super::int64::TWO_TO_32;
use super::{Code, Pair};
use crate::js::helper::Helper;
use crate::js::ir::{Arithmetic, Binary, Cast, Domain, Id, Inst, Op, Relation, Trap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Single,
    Double,
}

impl Width {
    pub fn words(self) -> usize {
        if self == Self::Single { 1 } else { 2 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Float {
    pub width: Width,
    pub number: Id,
    pub bits: Bits,
}

/// An f32 has only `high`, the word with the sign.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bits {
    /// The number says it all.
    Absent,
    Exact(Pair),
    /// Exact, unless the high word is zero: then the number says it all. Where a loaded value and a
    /// computed one meet, this spares the computed one a conversion.
    Optional(Pair),
}

impl Float {
    pub fn number(width: Width, number: Id) -> Self {
        Self { width, number, bits: Bits::Absent }
    }
}

impl Code {
    pub fn double(&mut self, value: f64) -> Id {
        self.push(Op::Float(value), &[])
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Id, b: Id) -> Id {
        self.push(Op::Arithmetic(op), &[a, b])
    }

    pub(super) fn arithmetic_constant(&mut self, op: Arithmetic, a: Id, constant: f64) -> Id {
        let b = self.double(constant);
        self.arithmetic(op, a, b)
    }

    pub(super) fn unsigned(&mut self, a: Id) -> Id {
        match self.constant(a) {
            Some(value) => self.double(f64::from(value as u32)),
            None if self.function[a].is_non_negative() => a,
            None => self.push(Op::Unsigned, &[a]),
        }
    }

    /// A double, rounded to `width`. For `+ - * /` and `sqrt`, rounding twice is exact.
    pub fn rounded(&mut self, width: Width, double: Id) -> Float {
        let number = if width == Width::Single { self.helper(Helper::Fround, &[double]) } else { double };
        Float::number(width, number)
    }

    /// The same number for a Float32Array, which rounds it itself.
    pub fn unrounded(&self, number: Id) -> Id {
        match self.function[number].op {
            Op::Call(crate::js::ir::Callee::Helper(Helper::Fround), list) => {
                self.function.arguments[list.start as usize]
            }
            _ => number,
        }
    }

    pub fn float_from_bits(&mut self, width: Width, bits: Pair) -> Float {
        let constant = match (width, self.constant(bits.low), self.constant(bits.high)) {
            (Width::Single, _, Some(word)) => Some(f32::from_bits(word as u32).into()),
            (Width::Double, Some(low), Some(high)) => {
                Some(f64::from_bits(u64::from(high as u32) << 32 | u64::from(low as u32)))
            }
            _ => None,
        };
        let number = match (constant, width) {
            (Some(value), _) => self.double(value),
            (None, Width::Single) => self.push(Op::Cast(Cast::BitsToF32), &[bits.high]),
            (None, Width::Double) => self.push(Op::Cast(Cast::BitsToF64), &[bits.low, bits.high]),
        };
        Float {
            width,
            number,
            bits: if constant.is_none_or(f64::is_nan) { Bits::Exact(bits) } else { Bits::Absent },
        }
    }

    pub fn single_bits(&self, word: Id) -> Pair {
        Pair { low: self.zero, high: word }
    }

    pub fn bits(&mut self, a: Float) -> Pair {
        match (a.bits, self.function[a.number].op, a.width) {
            (Bits::Exact(bits), ..) => bits,
            (Bits::Optional(bits), ..) => {
                let converted = self.bits(Float::number(a.width, a.number));
                self.select64(bits.high, bits, converted)
            }
            (_, Op::Float(value), Width::Single) => self.long(i64::from((value as f32).to_bits()) << 32),
            (_, Op::Float(value), Width::Double) => self.long(value.to_bits() as i64),
            (_, _, Width::Single) => {
                let word = self.push(Op::Cast(Cast::F32ToBits), &[a.number]);
                self.single_bits(word)
            }
            (_, _, Width::Double) => Pair {
                low: self.push(Op::Cast(Cast::F64ToLow), &[a.number]),
                high: self.push(Op::Cast(Cast::F64ToHigh), &[a.number]),
            },
        }
    }

    /// The pair for `Bits::Optional`.
    pub fn optional_bits(&mut self, a: Float) -> Pair {
        match a.bits {
            Bits::Absent => self.long(0),
            Bits::Exact(bits) | Bits::Optional(bits) => bits,
        }
    }

    pub fn is_nan(&mut self, number: Id) -> Id {
        self.compare(Relation::Ne, Domain::Float, number, number)
    }

    /// One JS value that holds all of `a`.
    pub fn boxed(&mut self, a: Float) -> Id {
        match (a.bits, self.function[a.number]) {
            (Bits::Absent, _) => a.number,
            (_, Inst { op: Op::Unbox, operands: [boxed, ..], .. }) => boxed,
            (Bits::Exact(bits) | Bits::Optional(bits), _) => {
                let is_nan = self.is_nan(a.number);
                let boxed = self.helper(Helper::BoxNan, &[bits.high, bits.low][..a.width.words()]);
                self.select(is_nan, boxed, a.number)
            }
        }
    }

    pub fn unboxed(&mut self, width: Width, boxed: Id) -> Float {
        let number = self.push(Op::Unbox, &[boxed]);
        let [high, low] = [true, false].map(|high| {
            let (is_nan, word) = (self.is_nan(number), self.push(Op::BoxedWord { high }, &[boxed]));
            self.select(is_nan, word, self.zero)
        });
        let bits = if width == Width::Single { self.single_bits(high) } else { Pair { low, high } };
        Float { width, number, bits: Bits::Optional(bits) }
    }

    fn with_sign_word(&mut self, a: Float, number: Id, op: Binary, mask: i32) -> Float {
        let bits = match a.bits {
            Bits::Absent => Bits::Absent,
            Bits::Exact(bits) => Bits::Exact(Pair { high: self.with_constant(op, bits.high, mask), ..bits }),
            Bits::Optional(bits) => {
                let changed = self.with_constant(op, bits.high, mask);
                Bits::Optional(Pair { high: self.select(bits.high, changed, self.zero), ..bits })
            }
        };
        Float { number, bits, ..a }
    }

    pub fn negate(&mut self, a: Float) -> Float {
        let number = self.push(Op::Negate, &[a.number]);
        self.with_sign_word(a, number, Binary::Xor, i32::MIN)
    }

    pub fn abs(&mut self, a: Float) -> Float {
        let number = self.helper(Helper::Abs, &[a.number]);
        self.with_sign_word(a, number, Binary::And, i32::MAX)
    }

    pub fn copysign(&mut self, a: Float, b: Float) -> Float {
        let sign_word = self.bits(b).high;
        let sign = self.with_constant(Binary::And, sign_word, i32::MIN);
        let magnitude = self.abs(a);
        let negative = self.push(Op::Negate, &[magnitude.number]);
        let number = self.select(sign, negative, magnitude.number);
        // Negating a NaN in a JS number need not change its sign, so the bits are always set.
        let bits = self.bits(a);
        let unsigned = self.with_constant(Binary::And, bits.high, i32::MAX);
        Float {
            number,
            bits: Bits::Exact(Pair { high: self.binary(Binary::Or, unsigned, sign), ..bits }),
            ..a
        }
    }

    /// Rounds to an integer. A double may be a signalling NaN, which engines' own functions would pass on.
    pub fn integral(&mut self, rounding: Helper, a: Float) -> Float {
        let mut number = self.helper(rounding, &[a.number]);
        if a.width == Width::Double {
            let is_nan = self.is_nan(a.number);
            let quiet = self.double(f64::NAN);
            number = self.select(is_nan, quiet, number);
        }
        Float::number(a.width, number)
    }

    pub fn select_float(&mut self, condition: Id, then: Float, otherwise: Float) -> Float {
        let is_free = |a: Float| {
            matches!((a.bits, self.function[a.number].op), (Bits::Exact(_), _) | (_, Op::Float(_)))
        };
        let bits = if then.bits == Bits::Absent && otherwise.bits == Bits::Absent {
            Bits::Absent
        } else if is_free(then) && is_free(otherwise) {
            let (then, otherwise) = (self.bits(then), self.bits(otherwise));
            Bits::Exact(self.select64(condition, then, otherwise))
        } else {
            let (then, otherwise) = (self.optional_bits(then), self.optional_bits(otherwise));
            Bits::Optional(self.select64(condition, then, otherwise))
        };
        Float { number: self.select(condition, then.number, otherwise.number), bits, ..then }
    }

    pub fn float_from_int(&mut self, width: Width, domain: Domain, a: Id) -> Float {
        let fits = self.mask(a) >> 24 == 0;
        let double = if domain == Domain::Unsigned { self.unsigned(a) } else { a };
        if fits { Float::number(width, double) } else { self.rounded(width, double) }
    }

    pub fn float_from_long(&mut self, width: Width, domain: Domain, a: Pair) -> Float {
        if self.mask(a.high) == 0 {
            return self.float_from_int(width, Domain::Unsigned, a.low);
        }
        let high = if domain == Domain::Unsigned { self.unsigned(a.high) } else { a.high };
        if width == Width::Single {
            return Float::number(width, self.helper(Helper::SingleFromLong, &[a.low, high]));
        }
        let high = self.arithmetic_constant(Arithmetic::Mul, high, TWO_TO_32);
        let low = self.unsigned(a.low);
        Float::number(width, self.arithmetic(Arithmetic::Add, high, low))
    }

    /// Truncates to a 32- or 64-bit integer, trapping or saturating where it does not fit.
    pub fn truncate(&mut self, number: Id, domain: Domain, bits: u32, saturates: bool) -> Pair {
        let (minimum, maximum) = match domain {
            Domain::Signed => (-1i128 << (bits - 1), (1i128 << (bits - 1)) - 1),
            _ => (0, (1i128 << bits) - 1),
        };
        let above = self.double((maximum + 1) as f64);
        // The greatest double that truncates to less than the minimum.
        let below = self.double((minimum as f64 - 1.0).min((minimum as f64).next_down()));
        if !saturates {
            let over_minimum = self.compare(Relation::Gt, Domain::Float, number, below);
            let under_maximum = self.compare(Relation::Lt, Domain::Float, number, above);
            let fits = self.both(over_minimum, under_maximum);
            let overflows = self.not(fits);
            self.trap_if(Trap::FloatRange, overflows);
        }
        let mut result =
            Pair { low: self.push(Op::Truncate, &[number]), high: self.helper(Helper::HighWord, &[number]) };
        if saturates {
            for (relation, bound, clamped) in [(Relation::Le, below, minimum), (Relation::Ge, above, maximum)]
            {
                let is_past = self.compare(relation, Domain::Float, number, bound);
                let clamped = self.long(clamped as i64);
                result = self.select64(is_past, clamped, result);
            }
        }
        result
    }
}
