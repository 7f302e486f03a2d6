//! Expressions, with only the parentheses and coercions that their place needs.

use super::Printer;
use crate::js::helper::Helper;
use crate::js::ir::{Arithmetic, Binary, Callee, Cast, Domain, Id, Inst, Op, Relation};
use crate::js::names::Member;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Comma,
    Assignment,
    Conditional,
    Either,
    Both,
    Or,
    Xor,
    And,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Primary,
}

/// How close to the i32 itself an expression must come, or does come. Each implies the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Want {
    Exact,
    /// An integer that equals it modulo 2^32, and is small enough to add.
    Sum,
    /// Anything that `|0` turns into it.
    Bits,
}

/// Whether its product with an i32 is exact in a double. Adding it rarely overflows.
fn is_small(constant: i32) -> bool {
    constant.unsigned_abs() <= 1 << 21
}

impl Precedence {
    fn tighter(self) -> Self {
        use Precedence::*;
        const NEXT: [Precedence; 15] = [
            Assignment,
            Conditional,
            Either,
            Both,
            Or,
            Xor,
            And,
            Equality,
            Relational,
            Shift,
            Additive,
            Multiplicative,
            Unary,
            Primary,
            Primary,
        ];
        NEXT[self as usize]
    }
}

pub fn write_float(value: f64, out: &mut String) {
    if value.is_nan() {
        out.push_str("0/0");
    } else if value.is_infinite() {
        out.push_str(if value < 0.0 { "-1/0" } else { "1/0" });
    } else {
        let mut buffer = ryu::Buffer::new();
        let text = buffer.format_finite(value);
        let text = text.strip_suffix(".0").unwrap_or(text);
        out.push_str(text.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(text));
    }
}

impl Printer<'_> {
    /// Prints a use of `id`, to stand where nothing looser than `floor` may.
    pub(super) fn operand(&mut self, id: Id, want: Want, floor: Precedence) {
        if self.is_inline(id) {
            self.expression(id, want, floor);
        } else {
            self.register(self.registers.of[id.index()]);
        }
    }

    /// Prints a value that may meet others in one variable, here or once a call is inlined. On x64, V8
    /// before 5.9 may sign-extend a negative constant there, and `>>>0` then leaves it negative.
    pub(super) fn merging(&mut self, id: Id, floor: Precedence) {
        match self.function.constant(id) {
            Some(negative @ ..0) => self.wrapped(Precedence::Or, floor, |this| {
                this.helper(Helper::Zero);
                this.text("|");
                this.number(negative);
            }),
            _ => self.operand(id, Want::Exact, floor),
        }
    }

    pub(super) fn wrapped(&mut self, own: Precedence, floor: Precedence, print: impl FnOnce(&mut Self)) {
        if own < floor {
            self.text("(");
            print(self);
            self.text(")");
        } else {
            print(self);
        }
    }

    /// Prints the computation of `id`.
    pub(super) fn expression(&mut self, id: Id, want: Want, floor: Precedence) {
        let inst = &self.function[id];
        match inst.op {
            Op::Both | Op::Either => self.wrapped(Precedence::Conditional, floor, |this| {
                this.test(id, false, Precedence::Either);
                this.text("?1:0");
            }),
            _ if self.gives(inst) <= want => self.uncoerced(id, floor),
            _ => self.wrapped(Precedence::Or, floor, |this| {
                this.uncoerced(id, Precedence::Or);
                this.text("|0");
            }),
        }
    }

    fn gives(&self, inst: &Inst) -> Want {
        let [a, b, _] = inst.operands;
        match inst.op {
            Op::Binary(Binary::Add | Binary::Mul | Binary::ShrU | Binary::RemU) if inst.is_non_negative() => {
                Want::Exact
            }
            Op::Binary(Binary::Sub)
                if self.function[a].is_non_negative() && self.function[b].is_non_negative() =>
            {
                Want::Exact
            }
            Op::Binary(Binary::Add) if self.function.constant(b).is_some_and(is_small) => Want::Sum,
            Op::Binary(Binary::ShrU | Binary::RemU) => Want::Sum,
            // Node 0.12 adds in doubles once a sum has overflowed, unless each sum is truncated. It also
            // tests `imul` for -0, and deoptimises on every zero.
            Op::Binary(Binary::Add | Binary::Sub) => Want::Bits,
            Op::Binary(Binary::Mul | Binary::DivS | Binary::DivU | Binary::RemS) => Want::Bits,
            Op::Compare(..) | Op::IsNull | Op::Not | Op::Truncate | Op::BoxedWord { .. } => Want::Bits,
            _ => Want::Exact,
        }
    }

    fn is_small_product(&self, inst: &Inst) -> bool {
        inst.is_non_negative() || self.function.constant(inst.operands[1]).is_some_and(is_small)
    }

    fn uncoerced(&mut self, id: Id, floor: Precedence) {
        use Precedence::*;
        let inst = &self.function[id];
        let [a, b, c] = inst.operands;
        match inst.op {
            Op::Int(value) => self.signed_literal(value < 0, |this| this.number(value)),
            Op::Float(value) => {
                self.wrapped(if value.is_finite() { Unary } else { Multiplicative }, floor, |this| {
                    this.signed_literal(value.is_sign_negative(), |this| write_float(value, &mut this.out));
                })
            }
            Op::Null => self.text("null"),
            Op::Name(name) | Op::Global(name) => self.name(name),
            Op::Signature(type_index) => self.context.write_signature(type_index, &mut self.out),
            Op::Binary(op) => self.binary(op, inst, floor),
            Op::Compare(..) | Op::IsNull => self.test(id, false, floor),
            Op::Not => self.prefixed("!", |this| this.condition(a, false, Unary)),
            Op::Select if a == b => self.wrapped(Either, floor, |this| {
                this.operand(a, Want::Exact, Either);
                this.text("||");
                this.merging(c, Both);
            }),
            Op::Select => self.wrapped(Conditional, floor, |this| {
                // A negated condition is dropped by swapping the arms.
                let is_negated = this.is_inline(a) && this.function[a].op == Op::Not;
                let (then, otherwise) = if is_negated { (c, b) } else { (b, c) };
                this.condition(a, is_negated, Either);
                this.text("?");
                // Node 0.12 deoptimises without end if an arm gives more than an i32.
                this.merging(then, Assignment);
                this.text(":");
                this.merging(otherwise, Assignment);
            }),
            Op::Arithmetic(op) => {
                let (symbol, own) = match op {
                    Arithmetic::Add => ("+", Additive),
                    Arithmetic::Sub => ("-", Additive),
                    Arithmetic::Mul => ("*", Multiplicative),
                    Arithmetic::Div => ("/", Multiplicative),
                };
                self.infix(symbol, own, floor, [a, b], Want::Exact);
            }
            Op::Negate => self.prefixed("-", |this| this.operand(a, Want::Exact, Unary)),
            Op::Unbox => self.prefixed("+", |this| this.operand(a, Want::Exact, Unary)),
            Op::BoxedWord { high } => {
                self.operand(a, Want::Exact, Primary);
                self.text(if high { ".h" } else { ".l" });
            }
            Op::Unsigned => self.unsigned(a, floor),
            Op::Truncate => self.operand(a, Want::Exact, floor),
            Op::Cast(cast) => self.cast(cast, a, b),
            Op::MemorySize(memory) => self.wrapped(Shift, floor, |this| {
                this.member(memory, Member::Object);
                this.text(".size>>>16");
            }),
            Op::Guard(guard) => self.guard(guard, a, floor),
            Op::Load(access) => self.load(access, a, floor),
            Op::Call(callee, list) => self.call(callee, a, &self.function.arguments[list.range()]),
            op => unreachable!("{op:?} has no value"),
        }
    }

    /// Keeps `a - -1` from reading as a decrement.
    fn signed_literal(&mut self, is_negative: bool, print: impl FnOnce(&mut Self)) {
        if is_negative && self.out.ends_with('-') {
            self.text(" ");
        }
        print(self);
    }

    fn prefixed(&mut self, symbol: &str, print: impl FnOnce(&mut Self)) {
        if matches!(symbol, "+" | "-") && self.out.ends_with(symbol) {
            self.text(" ");
        }
        self.text(symbol);
        print(self);
    }

    fn infix(&mut self, symbol: &str, own: Precedence, floor: Precedence, [a, b]: [Id; 2], want: Want) {
        self.wrapped(own, floor, |this| {
            this.operand(a, want, own);
            this.text(symbol);
            this.operand(b, want, own.tighter());
        });
    }

    fn unsigned_infix(&mut self, symbol: &str, own: Precedence, floor: Precedence, [a, b]: [Id; 2]) {
        self.wrapped(own, floor, |this| {
            this.unsigned(a, own);
            this.text(symbol);
            this.unsigned(b, own.tighter());
        });
    }

    /// An operator whose chains need no parentheses on either side.
    fn associative(&mut self, symbol: &str, own: Precedence, floor: Precedence, [a, b]: [Id; 2], want: Want) {
        self.wrapped(own, floor, |this| {
            this.operand(a, want, own);
            this.text(symbol);
            this.operand(b, want, own);
        });
    }

    fn binary(&mut self, op: Binary, inst: &Inst, floor: Precedence) {
        use Precedence::*;
        let [a, b, _] = inst.operands;
        // A sum that cannot overflow is exact only if its operands are.
        let summand = self.gives(inst).min(Want::Sum);
        match (op, self.function.constant(a), self.function.constant(b)) {
            (Binary::Add, _, Some(negative @ ..0)) => self.wrapped(Additive, floor, |this| {
                this.operand(a, summand, Additive);
                this.number(negative);
            }),
            (Binary::Add, ..) => self.associative("+", Additive, floor, [a, b], summand),
            (Binary::Sub, ..) => self.infix("-", Additive, floor, [a, b], summand),
            (Binary::Mul, ..) if self.is_small_product(inst) => {
                self.infix("*", Multiplicative, floor, [a, b], Want::Exact)
            }
            (Binary::Mul, ..) => self.call(Callee::Helper(Helper::Imul), Id::NONE, &[a, b]),
            (Binary::DivS, ..) => self.infix("/", Multiplicative, floor, [a, b], Want::Exact),
            (Binary::RemS, ..) => self.infix("%", Multiplicative, floor, [a, b], Want::Exact),
            (Binary::DivU, ..) => self.unsigned_infix("/", Multiplicative, floor, [a, b]),
            (Binary::RemU, ..) => self.unsigned_infix("%", Multiplicative, floor, [a, b]),
            (Binary::And, ..) => self.associative("&", And, floor, [a, b], Want::Bits),
            (Binary::Or, ..) => self.associative("|", Or, floor, [a, b], Want::Bits),
            (Binary::Xor, _, Some(-1)) => self.prefixed("~", |this| this.operand(a, Want::Bits, Unary)),
            (Binary::Xor, ..) => self.associative("^", Xor, floor, [a, b], Want::Bits),
            (Binary::Shl, ..) => self.infix("<<", Shift, floor, [a, b], Want::Bits),
            (Binary::ShrS, ..) => self.infix(">>", Shift, floor, [a, b], Want::Bits),
            (Binary::ShrU, ..) => self.infix(">>>", Shift, floor, [a, b], Want::Bits),
        }
    }

    pub(super) fn unsigned(&mut self, id: Id, floor: Precedence) {
        let inst = &self.function[id];
        match inst.op {
            Op::Int(value) => self.number(value as u32),
            _ if inst.is_non_negative() => self.operand(id, Want::Exact, floor),
            Op::Binary(Binary::ShrU | Binary::RemU) if self.is_inline(id) => {
                self.expression(id, Want::Sum, floor)
            }
            _ => self.wrapped(Precedence::Shift, floor, |this| {
                this.operand(id, Want::Bits, Precedence::Shift);
                this.text(">>>0");
            }),
        }
    }

    /// Prints something that is truthy when `id` is not zero, or with `negated` when it is.
    pub(super) fn condition(&mut self, id: Id, negated: bool, floor: Precedence) {
        match self.function[id].op {
            Op::Compare(..) | Op::IsNull | Op::Not | Op::Both | Op::Either if self.is_inline(id) => {
                self.test(id, negated, floor);
            }
            _ if negated => self.prefixed("!", |this| this.operand(id, Want::Exact, Precedence::Unary)),
            _ => self.operand(id, Want::Exact, floor),
        }
    }

    /// `condition`, for the computation of a comparison or a logical operator.
    fn test(&mut self, id: Id, negated: bool, floor: Precedence) {
        use Relation::*;
        let inst = &self.function[id];
        let [a, b, _] = inst.operands;
        match inst.op {
            Op::Not => self.condition(a, !negated, floor),
            Op::IsNull => self.wrapped(Precedence::Equality, floor, |this| {
                this.operand(a, Want::Exact, Precedence::Equality);
                this.text(if negated { "!==null" } else { "===null" });
            }),
            // With a NaN, neither a relation nor its opposite holds.
            Op::Compare(Lt | Le | Gt | Ge, Domain::Float) if negated => {
                self.prefixed("!", |this| this.test(id, false, Precedence::Unary));
            }
            Op::Compare(relation, domain) => {
                let (symbol, own) = match (relation, negated) {
                    (Eq, false) | (Ne, true) => ("==", Precedence::Equality),
                    (Ne, false) | (Eq, true) => ("!=", Precedence::Equality),
                    (Lt, false) | (Ge, true) => ("<", Precedence::Relational),
                    (Le, false) | (Gt, true) => ("<=", Precedence::Relational),
                    (Gt, false) | (Le, true) => (">", Precedence::Relational),
                    (Ge, false) | (Lt, true) => (">=", Precedence::Relational),
                };
                if domain == Domain::Unsigned {
                    self.unsigned_infix(symbol, own, floor, [a, b]);
                } else {
                    self.infix(symbol, own, floor, [a, b], Want::Exact);
                }
            }
            op => {
                let (symbol, own) = if (op == Op::Both) != negated {
                    ("&&", Precedence::Both)
                } else {
                    ("||", Precedence::Either)
                };
                self.wrapped(own, floor, |this| {
                    this.condition(a, negated, own);
                    this.text(symbol);
                    this.condition(b, negated, own);
                });
            }
        }
    }

    fn cast(&mut self, cast: Cast, a: Id, b: Id) {
        use Helper::{ScratchF32, ScratchF64, ScratchI32};
        let (written, read, index) = match cast {
            Cast::F32ToBits => (ScratchF32, ScratchI32, "[0])"),
            Cast::BitsToF32 => (ScratchI32, ScratchF32, "[0])"),
            Cast::F64ToLow => (ScratchF64, ScratchI32, "[0])"),
            Cast::F64ToHigh => (ScratchF64, ScratchI32, "[1])"),
            Cast::BitsToF64 => (ScratchI32, ScratchF64, "[0])"),
        };
        self.text("(");
        for (value, element) in [(a, "[0]="), (b, "[1]=")].into_iter().filter(|&(value, _)| value != Id::NONE)
        {
            self.helper(written);
            self.text(element);
            self.operand(
                value,
                if written == ScratchI32 { Want::Bits } else { Want::Exact },
                Precedence::Assignment,
            );
            self.text(",");
        }
        self.helper(read);
        self.text(index);
    }
}
