//! i64 operators, inline on two i32. Halves that nothing uses are removed later.

use super::Code;
use crate::js::helper::Helper;
use crate::js::ir::Binary::{self, Add, And, Mul, Or, Shl, ShrS, ShrU, Sub, Xor};
use crate::js::ir::{Arithmetic, Domain, Id, Op, Relation};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    pub low: Id,
    pub high: Id,
}

pub(super) const TWO_TO_32: f64 = 4_294_967_296.0;

impl Code {
    pub fn long(&mut self, value: i64) -> Pair {
        Pair { low: self.int(value as i32), high: self.int((value >> 32) as i32) }
    }

    fn long_constant(&self, a: Pair) -> Option<i64> {
        Some(i64::from(self.constant(a.high)?) << 32 | i64::from(self.constant(a.low)? as u32))
    }

    pub fn widen(&mut self, low: Id, domain: Domain) -> Pair {
        let high = if domain == Domain::Signed { self.with_constant(ShrS, low, 31) } else { self.zero };
        Pair { low, high }
    }

    pub fn bitwise64(&mut self, op: Binary, a: Pair, b: Pair) -> Pair {
        Pair { low: self.binary(op, a.low, b.low), high: self.binary(op, a.high, b.high) }
    }

    pub fn select64(&mut self, condition: Id, then: Pair, otherwise: Pair) -> Pair {
        let low = self.select(condition, then.low, otherwise.low);
        Pair { low, high: self.select(condition, then.high, otherwise.high) }
    }

    pub fn add64(&mut self, a: Pair, b: Pair) -> Pair {
        match (self.long_constant(a), self.long_constant(b)) {
            (Some(a), Some(b)) => return self.long(a.wrapping_add(b)),
            (Some(_), None) => return self.add64(b, a),
            (None, Some(step @ -0x7fff_ffff..0)) => {
                let b = self.long(-step);
                return self.sub64(a, b);
            }
            _ => {}
        }
        let low = self.binary(Add, a.low, b.low);
        let carry = if self.mask(a.low).checked_add(self.mask(b.low)).is_some() {
            self.zero
        } else if self.constant(b.low).is_some() {
            self.compare(Relation::Lt, Domain::Unsigned, low, b.low)
        } else {
            // An unsigned comparison would branch on old compilers, and allocate in interpreters.
            let (generated, propagated) = (self.binary(And, a.low, b.low), self.binary(Or, a.low, b.low));
            let cleared = self.with_constant(Xor, low, -1);
            self.top_bit_of_either(generated, propagated, cleared)
        };
        let high = self.binary(Add, a.high, b.high);
        Pair { low, high: self.binary(Add, high, carry) }
    }

    pub fn sub64(&mut self, a: Pair, b: Pair) -> Pair {
        let low = self.binary(Sub, a.low, b.low);
        let borrow = if self.constant(a.low).is_some() || self.constant(b.low).is_some() {
            self.compare(Relation::Lt, Domain::Unsigned, a.low, b.low)
        } else {
            let inverse = self.with_constant(Xor, a.low, -1);
            let generated = self.binary(And, inverse, b.low);
            let inverse = self.with_constant(Xor, a.low, -1);
            let propagated = self.binary(Or, inverse, b.low);
            self.top_bit_of_either(generated, propagated, low)
        };
        let high = self.binary(Sub, a.high, b.high);
        Pair { low, high: self.binary(Sub, high, borrow) }
    }

    /// `(a | b & c) >>> 31`
    fn top_bit_of_either(&mut self, a: Id, b: Id, c: Id) -> Id {
        let both = self.binary(And, b, c);
        let either = self.binary(Or, a, both);
        self.with_constant(ShrU, either, 31)
    }

    pub fn mul64(&mut self, a: Pair, b: Pair) -> Pair {
        let low = self.binary(Mul, a.low, b.low);
        let mut high = self.product_high(a.low, b.low, low);
        for (x, y) in [(a.low, b.high), (a.high, b.low)] {
            let cross = self.binary(Mul, x, y);
            high = self.binary(Add, high, cross);
        }
        Pair { low, high }
    }

    /// The high word of an unsigned product whose low word is `low`. The product as a double is off
    /// by under 2^12, so with `low` taken away it rounds to the right multiple of 2^32.
    fn product_high(&mut self, a: Id, b: Id, low: Id) -> Id {
        let bound = u64::from(self.mask(a)) * u64::from(self.mask(b));
        if bound >> 32 == 0 || (self.constant(a).is_some() && self.constant(b).is_some()) {
            return self.int((bound >> 32) as i32);
        }
        let is_exact = bound >> 53 == 0;
        let (a, b) = (self.unsigned(a), self.unsigned(b));
        let mut product = self.arithmetic(Arithmetic::Mul, a, b);
        if !is_exact {
            let low = self.unsigned(low);
            product = self.arithmetic(Arithmetic::Sub, product, low);
        }
        let mut high = self.arithmetic_constant(Arithmetic::Div, product, TWO_TO_32);
        if !is_exact {
            high = self.arithmetic_constant(Arithmetic::Add, high, 0.5);
        }
        self.push_masked(Op::Truncate, &[high], u32::MAX >> bound.leading_zeros())
    }

    pub fn divide64(&mut self, divider: Helper, a: Pair, b: Pair) -> Pair {
        if self.mask(a.high) | self.mask(b.high) == 0 {
            let divides = matches!(divider, Helper::DivideS | Helper::DivideU);
            let low = self.divide(if divides { Binary::DivU } else { Binary::RemU }, a.low, b.low);
            return Pair { low, high: self.zero };
        }
        let low = self.helper(divider, &[a.low, a.high, b.low, b.high]);
        Pair { low, high: self.helper(Helper::DivisionHigh, &[]) }
    }

    /// `word` shifted by `count` modulo 32, with the bits that come in taken from `source`.
    fn funnel(&mut self, toward: Binary, word: Id, source: Id, count: Id) -> Id {
        let away = if toward == Shl { ShrU } else { Shl };
        let incoming = match self.constant(count).map(|count| count & 31) {
            Some(0) => return word,
            Some(count) => self.with_constant(away, source, 32 - count),
            None => {
                // In two steps, since a shift by 32 would do nothing.
                let first = self.with_constant(away, source, 1);
                let rest = self.with_constant(Xor, self.shift_count(count), -1);
                self.binary(away, first, rest)
            }
        };
        let kept = self.binary(toward, word, count);
        self.binary(Or, kept, incoming)
    }

    pub fn shift64(&mut self, op: Binary, a: Pair, count: Id) -> Pair {
        let by_a_word = self.with_constant(And, count, 32);
        if op == Shl {
            let near =
                Pair { high: self.funnel(Shl, a.high, a.low, count), low: self.binary(Shl, a.low, count) };
            return self.select64(by_a_word, Pair { low: self.zero, high: near.low }, near);
        }
        let near =
            Pair { low: self.funnel(ShrU, a.low, a.high, count), high: self.binary(op, a.high, count) };
        let fill = if op == ShrS { self.with_constant(ShrS, a.high, 31) } else { self.zero };
        self.select64(by_a_word, Pair { low: near.high, high: fill }, near)
    }

    pub fn rotate64(&mut self, toward: Binary, a: Pair, count: Id) -> Pair {
        let by_a_word = self.with_constant(And, count, 32);
        let a = self.select64(by_a_word, Pair { low: a.high, high: a.low }, a);
        Pair {
            low: self.funnel(toward, a.low, a.high, count),
            high: self.funnel(toward, a.high, a.low, count),
        }
    }

    pub fn count_bits64(&mut self, counter: Helper, a: Pair) -> Pair {
        let (first, second) = if counter == Helper::Clz { (a.high, a.low) } else { (a.low, a.high) };
        let (in_first, in_second) = (self.count_bits(counter, first), self.count_bits(counter, second));
        let low = if counter == Helper::Popcnt {
            self.binary(Add, in_first, in_second)
        } else {
            let past_first = self.with_constant(Add, in_second, 32);
            self.select(first, in_first, past_first)
        };
        Pair { low, high: self.zero }
    }

    pub fn not64(&mut self, a: Pair) -> Id {
        let any = self.binary(Or, a.low, a.high);
        self.not(any)
    }

    pub fn compare64(&mut self, relation: Relation, domain: Domain, a: Pair, b: Pair) -> Id {
        use Relation::*;
        if matches!(relation, Eq | Ne) && self.long_constant(b) == Some(0) {
            let any = self.binary(Or, a.low, a.high);
            return self.compare(relation, domain, any, self.zero);
        }
        let low = self.compare(relation, Domain::Unsigned, a.low, b.low);
        let (strict, loose) = match relation {
            Eq | Ne => {
                let high = self.compare(relation, domain, a.high, b.high);
                return if relation == Eq { self.both(low, high) } else { self.either(low, high) };
            }
            Lt | Le => (Lt, Le),
            Gt | Ge => (Gt, Ge),
        };
        if self.constant(low) == Some(1) {
            return self.compare(loose, domain, a.high, b.high);
        }
        let decided = self.compare(strict, domain, a.high, b.high);
        // Where `decided` is false, a tie is all that is left of the loose relation.
        let at_least_tied = self.compare(loose, domain, a.high, b.high);
        let tied = match self.constant(at_least_tied) {
            Some(_) => at_least_tied,
            None => self.compare(Eq, domain, a.high, b.high),
        };
        let by_low = self.both(tied, low);
        self.either(decided, by_low)
    }
}
