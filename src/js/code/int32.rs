//! i32 operators and conditions.

use super::Code;
use crate::js::helper::Helper;
use crate::js::ir::{ANY_BITS, Binary, Domain, Id, Op, Relation, Trap};

/// The mask of every value up to `bound`.
fn mask_up_to(bound: u64) -> u32 {
    u32::try_from(bound).map_or(ANY_BITS, |bound| ANY_BITS.checked_shr(bound.leading_zeros()).unwrap_or(0))
}

fn clear_low(mask: u32, zeros: u32) -> u32 {
    mask & ANY_BITS.checked_shl(zeros).unwrap_or(0)
}

fn evaluate(op: Binary, a: i32, b: i32) -> i32 {
    // A zero divisor has already trapped.
    match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::DivS => a.checked_div(b).unwrap_or(0),
        Binary::DivU => (a as u32).checked_div(b as u32).unwrap_or(0) as i32,
        Binary::RemS => a.checked_rem(b).unwrap_or(0),
        Binary::RemU => (a as u32).checked_rem(b as u32).unwrap_or(0) as i32,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.wrapping_shl(b as u32),
        Binary::ShrS => a.wrapping_shr(b as u32),
        Binary::ShrU => (a as u32).wrapping_shr(b as u32) as i32,
    }
}

fn result_mask(op: Binary, a: u32, b: u32, constant: Option<i32>) -> u32 {
    let low_zeros = a.trailing_zeros().min(b.trailing_zeros());
    match (op, constant) {
        (Binary::Add, _) if a & b == 0 => a | b,
        (Binary::Add, _) => clear_low(mask_up_to(u64::from(a) + u64::from(b)), low_zeros),
        (Binary::Sub, _) => clear_low(ANY_BITS, low_zeros),
        (Binary::Mul, _) => {
            clear_low(mask_up_to(u64::from(a) * u64::from(b)), a.trailing_zeros() + b.trailing_zeros())
        }
        (Binary::DivU, Some(divisor @ 1..)) => mask_up_to(u64::from(a / divisor as u32)),
        (Binary::DivU | Binary::ShrU, None) => mask_up_to(a.into()),
        (Binary::RemU, _) => mask_up_to(a.min(b).into()),
        (Binary::And, _) => a & b,
        (Binary::Or | Binary::Xor, _) => a | b,
        (Binary::Shl | Binary::ShrS | Binary::ShrU, Some(count)) => evaluate(op, a as i32, count) as u32,
        _ => ANY_BITS,
    }
}

impl Relation {
    fn swapped(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            same => same,
        }
    }

    fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Le => a <= b,
            Self::Gt => a > b,
            Self::Ge => a >= b,
        }
    }
}

impl Code {
    pub fn int(&mut self, value: i32) -> Id {
        if value == 0 { self.zero } else { self.push_masked(Op::Int(value), &[], value as u32) }
    }

    pub fn with_constant(&mut self, op: Binary, a: Id, constant: i32) -> Id {
        let b = self.int(constant);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        use Binary::*;
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => return self.int(evaluate(op, a, b)),
            (Some(_), None) if matches!(op, Add | Mul | And | Or | Xor) => return self.binary(op, b, a),
            (None, Some(constant)) => {
                if let Some(simpler) = self.simplify(op, a, constant) {
                    return simpler;
                }
            }
            (Some(0), None) if op != Sub => return a,
            _ if a == b && matches!(op, And | Or) => return a,
            _ => {}
        }
        if op == ShrS && self.function[a].is_non_negative() {
            return self.binary(ShrU, a, b);
        }
        let b = if matches!(op, Shl | ShrS | ShrU) { self.shift_count(b) } else { b };
        match result_mask(op, self.mask(a), self.mask(b), self.constant(b)) {
            0 => self.zero,
            mask => self.push_masked(Op::Binary(op), &[a, b], mask),
        }
    }

    /// Drops a mask that leaves the low five bits, as JS reads no others of a shift count.
    pub(super) fn shift_count(&self, count: Id) -> Id {
        let [unmasked, mask, _] = self.function[count].operands;
        let is_masked = self.function[count].op == Op::Binary(Binary::And);
        if is_masked && self.constant(mask).is_some_and(|mask| mask & 31 == 31) { unmasked } else { count }
    }

    fn simplify(&mut self, op: Binary, a: Id, constant: i32) -> Option<Id> {
        use Binary::*;
        let inner = self.function[a];
        let bits = constant as u32;
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | ShrS | ShrU, 0) | (Mul | DivS | DivU, 1) => a,
            (Shl | ShrS | ShrU, ..0 | 32..) => self.with_constant(op, a, constant & 31),
            (Sub, _) => self.with_constant(Add, a, constant.wrapping_neg()),
            (And, _) if inner.mask & !bits == 0 => a,
            (And, _) if inner.op == Op::Binary(And) => {
                self.with_constant(And, inner.operands[0], constant & self.constant(inner.operands[1])?)
            }
            (Xor, 1) if inner.mask == 1 && self.is_condition(a) => self.not(a),
            (Mul, _) if bits.is_power_of_two() => self.with_constant(Shl, a, bits.ilog2() as i32),
            (DivU, _) if bits.is_power_of_two() => self.with_constant(ShrU, a, bits.ilog2() as i32),
            (RemU, _) if bits.is_power_of_two() => self.with_constant(And, a, constant.wrapping_sub(1)),
            (ShrS, 31) if inner.op == Op::Binary(ShrS) => self.with_constant(ShrS, inner.operands[0], 31),
            _ => return None,
        })
    }

    /// Division and remainder, with their traps.
    pub fn divide(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let by_zero = self.not(b);
        let divides = matches!(op, Binary::DivS | Binary::DivU);
        self.trap_if(if divides { Trap::DivideByZero } else { Trap::RemainderByZero }, by_zero);
        if op == Binary::DivS {
            let by_minus_one = self.compare_constant(Relation::Eq, Domain::Signed, b, -1);
            let minimum = self.compare_constant(Relation::Eq, Domain::Signed, a, i32::MIN);
            let overflows = self.both(by_minus_one, minimum);
            self.trap_if(Trap::DivideOverflow, overflows);
        }
        self.binary(op, a, b)
    }

    /// Engines turn this pair of shifts into one instruction.
    pub fn rotate(&mut self, toward: Binary, a: Id, count: Id) -> Id {
        let away = if toward == Binary::Shl { Binary::ShrU } else { Binary::Shl };
        let width = self.int(32);
        let rest = self.binary(Binary::Sub, width, count);
        let (near, far) = (self.binary(toward, a, count), self.binary(away, a, rest));
        self.binary(Binary::Or, near, far)
    }

    /// Sign-extends the low `bits` bits.
    pub fn extend(&mut self, a: Id, bits: i32) -> Id {
        let raised = self.with_constant(Binary::Shl, a, 32 - bits);
        self.with_constant(Binary::ShrS, raised, 32 - bits)
    }

    pub fn count_bits(&mut self, counter: Helper, a: Id) -> Id {
        if let Some(value) = self.constant(a) {
            return self.int(match counter {
                Helper::Clz => value.leading_zeros(),
                Helper::Ctz => value.trailing_zeros(),
                _ => value.count_ones(),
            } as i32);
        }
        let count = self.helper(counter, &[a]);
        self.function.code[count.index()].mask = 63;
        count
    }

    pub fn compare_constant(&mut self, relation: Relation, domain: Domain, a: Id, constant: i32) -> Id {
        let b = self.int(constant);
        self.compare(relation, domain, a, b)
    }

    pub fn compare(&mut self, relation: Relation, domain: Domain, a: Id, b: Id) -> Id {
        if domain == Domain::Float {
            return self.push_masked(Op::Compare(relation, domain), &[a, b], 1);
        }
        if self.constant(a).is_some() && self.constant(b).is_none() {
            return self.compare(relation.swapped(), domain, b, a);
        }
        let ((a_min, a_max), (b_min, b_max)) = (self.range(a, domain), self.range(b, domain));
        let is_equality = matches!(relation, Relation::Eq | Relation::Ne);
        let verdict = relation.holds(a_min, b_max);
        let is_settled = if is_equality {
            a_max < b_min || b_max < a_min || (a_min == a_max && b_min == b_max)
        } else {
            verdict == relation.holds(a_max, b_min)
        };
        if is_settled {
            return self.int(verdict.into());
        }
        match (relation, domain, self.constant(b)) {
            (Relation::Eq, _, Some(0)) | (Relation::Le, Domain::Unsigned, Some(0)) => self.not(a),
            (Relation::Lt, Domain::Unsigned, Some(1)) => self.not(a),
            (Relation::Ne, _, Some(0)) | (Relation::Gt, Domain::Unsigned, Some(0)) => self.truth(a),
            _ => {
                let domain = if is_equality { Domain::Signed } else { domain };
                self.push_masked(Op::Compare(relation, domain), &[a, b], 1)
            }
        }
    }

    fn range(&self, id: Id, domain: Domain) -> (i64, i64) {
        match (self.constant(id), domain) {
            (Some(value), Domain::Unsigned) => (i64::from(value as u32), i64::from(value as u32)),
            (Some(value), _) => (value.into(), value.into()),
            (None, Domain::Signed) if !self.function[id].is_non_negative() => {
                (i32::MIN.into(), i32::MAX.into())
            }
            (None, _) => (0, self.mask(id).into()),
        }
    }

    fn is_condition(&self, id: Id) -> bool {
        let inst = &self.function[id];
        matches!(inst.op, Op::Compare(..) | Op::IsNull | Op::Not | Op::Both | Op::Either)
            || (inst.mask == 1 && matches!(inst.op, Op::Binary(Binary::And | Binary::Or)))
    }

    pub fn not(&mut self, a: Id) -> Id {
        match (self.function[a].op, self.function[a].operands[0]) {
            (Op::Int(value), _) => self.int((value == 0).into()),
            (Op::Not, inner) if self.mask(inner) == 1 => inner,
            _ => self.push_masked(Op::Not, &[a], 1),
        }
    }

    /// 1 if `a` is not zero.
    fn truth(&mut self, a: Id) -> Id {
        if self.mask(a) == 1 {
            return a;
        }
        let opposite = self.not(a);
        self.not(opposite)
    }

    /// Operands are 0 or 1, as they are for `either`.
    pub fn both(&mut self, a: Id, b: Id) -> Id {
        match (self.constant(a), self.constant(b)) {
            (Some(0), _) | (_, Some(1)) => a,
            (Some(_), _) | (_, Some(_)) => b,
            _ => self.push_masked(Op::Both, &[a, b], 1),
        }
    }

    pub fn either(&mut self, a: Id, b: Id) -> Id {
        match (self.constant(a), self.constant(b)) {
            (Some(1), _) | (_, Some(0)) => a,
            (Some(_), _) | (_, Some(_)) => b,
            _ => self.push_masked(Op::Either, &[a, b], 1),
        }
    }

    /// Rewrites a branch's `&` and `|` of conditions as `&&` and `||`, which convert no booleans.
    pub fn as_condition(&mut self, id: Id) -> Id {
        self.short_circuit(id, 4)
    }

    fn short_circuit(&mut self, id: Id, depth: u32) -> Id {
        let inst = self.function[id];
        let [a, b, _] = inst.operands;
        match inst.op {
            Op::Binary(op @ (Binary::And | Binary::Or))
                if depth > 0 && self.mask(a) == 1 && self.mask(b) == 1 && self.is_condition(b) =>
            {
                let (a, b) = (self.short_circuit(a, depth - 1), self.short_circuit(b, depth - 1));
                if op == Binary::And { self.both(a, b) } else { self.either(a, b) }
            }
            Op::Not if depth > 0 => match self.short_circuit(a, depth - 1) {
                same if same == a => id,
                rewritten => self.not(rewritten),
            },
            _ => id,
        }
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let same_constant = self.constant(then).is_some() && self.constant(then) == self.constant(otherwise);
        match self.constant(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise || same_constant => then,
            None => {
                let mask = self.mask(then) | self.mask(otherwise);
                self.push_masked(Op::Select, &[condition, then, otherwise], mask)
            }
        }
    }
}
