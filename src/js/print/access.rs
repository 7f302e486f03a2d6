//! Loads, stores and their guards. `recipes/j/detours.js` has the other half of each shape.
//!
//! Every test is a typed array's own: an index that is fractional or out of range reads `undefined`.
//! A JIT makes that check anyway, and then knows that the result is a number, so the test and its
//! other arm vanish. An explicit comparison would leave an arm that never ran, and V8 then hoists
//! nothing out of the loop. Old V8 folds only `typeof`: it really compares with `undefined`.

use super::Printer;
use super::expression::{Precedence, Want};
use crate::js::helper::Helper;
use crate::js::ir::{Access, Binary, Form, Guard, Id, Op, Span, View};
use crate::js::names::Member;

const IS_MISSING: &str = "!=\"number\"";

impl View {
    /// The type in the names of its array and of DataView's methods.
    pub fn element_type(self) -> &'static str {
        match self {
            Self::U8 => "Uint8",
            Self::I8 => "Int8",
            Self::U16 => "Uint16",
            Self::I16 => "Int16",
            Self::I32 => "Int32",
            Self::F32 => "Float32",
            Self::F64 => "Float64",
        }
    }
}

impl Printer<'_> {
    pub(super) fn member(&mut self, memory: u8, member: Member) {
        self.name(self.context.names.memory(memory, member));
    }

    pub(super) fn view(&mut self, memory: u8, view: View) {
        self.member(memory, Member::View(view));
    }

    /// Prints `symbol` and `number`, unless that is zero.
    fn term(&mut self, symbol: &str, number: u64) {
        if number != 0 {
            self.text(symbol);
            self.number(number);
        }
    }

    /// `if(typeof B[(p>>>0)+7]!="number")throw T();`
    pub(super) fn check(&mut self, span: Span, base: Id) {
        self.text("if(typeof ");
        self.view(span.memory, View::U8);
        self.text("[");
        self.tested_index(base, u64::from(span.offset) + u64::from(span.size) - 1, 0, false);
        self.out.extend(["]", IS_MISSING, ")"]);
        self.throw_out_of_bounds();
    }

    fn throw_out_of_bounds(&mut self) {
        self.text("throw ");
        self.helper(Helper::OutOfBounds);
        self.text("();");
    }

    /// What stands for the index `_` where that reads `undefined`. A lone byte can only be out of bounds.
    fn detour(&mut self, memory: u8, view: View, is_lone: bool) {
        if view.shift() == 0 && is_lone {
            self.helper(Helper::OutOfBounds);
            self.text("()");
        } else {
            self.member(memory, Member::Detour);
            self.text("(_)");
        }
    }

    /// `typeof H[(_=(p>>>0)/4)+5]!="number"?S(_):_`
    pub(super) fn guard(&mut self, guard: Guard, base: Id, floor: Precedence) {
        let shift = guard.view.shift();
        self.wrapped(Precedence::Conditional, floor, |this| {
            this.text("typeof ");
            this.view(guard.memory, guard.view);
            this.uses_index_local = true;
            this.text(if guard.last > 0 { "[(_=" } else { "[_=" });
            let is_signed = guard.below_2_gib || (guard.origin == 0 && guard.last == 0);
            this.tested_index(base, guard.origin.into(), shift, is_signed);
            this.term(")+", guard.last.into());
            this.out.extend(["]", IS_MISSING, "?"]);
            this.detour(guard.memory, guard.view, false);
            this.text(":_");
        });
    }

    /// `base + offset`, for a sum known to be in bounds.
    fn address(&mut self, base: Id, offset: u64, want: Want, floor: Precedence) {
        match self.function.constant(base) {
            Some(constant) => self.number(u64::from(constant as u32) + offset),
            None if offset == 0 => self.operand(base, want, floor),
            None => self.wrapped(Precedence::Additive, floor, |this| {
                this.operand(base, want.min(Want::Sum), Precedence::Additive);
                this.term("+", offset);
            }),
        }
    }

    /// The index of an aligned address, without the shift that made the address if it can be undone.
    /// One that may be out of bounds is shifted by `tested_shift` before its offset is added.
    fn aligned_index(&mut self, base: Id, offset: u64, shift: u8, tested_shift: Option<&str>) {
        let inst = &self.function[base];
        let [scaled, count, _] = inst.operands;
        let is_in_bounds = tested_shift.is_none();
        match inst.op {
            Op::Int(constant) => self.number((u64::from(constant as u32) + offset) >> shift),
            Op::Binary(Binary::Shl)
                if self.is_inline(base)
                    && self.function.constant(count) == Some(shift.into())
                    && self.function[scaled].mask.leading_zeros() > shift.into() =>
            {
                self.address(scaled, offset >> shift, Want::Exact, Precedence::Assignment);
            }
            _ if is_in_bounds && shift == 0 && self.is_safe_key(base) => {
                self.address(base, offset, Want::Exact, Precedence::Assignment)
            }
            _ if is_in_bounds => {
                self.address(base, offset, Want::Bits, Precedence::Shift);
                self.text(">>");
                self.number(shift);
            }
            _ => {
                let floor = if offset == 0 { Precedence::Assignment } else { Precedence::Additive };
                self.wrapped(Precedence::Shift, floor, |this| {
                    this.operand(base, Want::Bits, Precedence::Shift);
                    this.term(tested_shift.unwrap_or_default(), shift.into());
                });
                self.term("+", offset >> shift);
            }
        }
    }

    /// Whether `base` cannot be, or lead to, a key that is a negative number plus a constant. On x64, V8 before 5.9
    /// sign-extends such a number wherever it is used, and `>>>0` then leaves it negative.
    fn is_safe_key(&self, base: Id) -> bool {
        let inst = &self.function[base];
        inst.is_non_negative() || (matches!(inst.op, Op::Load(_)) && self.is_inline(base))
    }

    /// `base`, as a key or the start of one. That V8 keeps `>>0` as a new value, but drops `|0`.
    pub(super) fn key(&mut self, base: Id, floor: Precedence) {
        if self.is_safe_key(base) {
            return self.operand(base, Want::Exact, floor);
        }
        self.wrapped(Precedence::Shift, floor, |this| {
            this.operand(base, Want::Bits, Precedence::Shift);
            this.text(">>0");
        });
    }

    /// An index that is fractional if the address is misaligned: JITs compile that division to a shift.
    /// With `is_signed`, a negative base is known not to occur, or to give the right index or none.
    fn tested_index(&mut self, base: Id, offset: u64, shift: u8, is_signed: bool) {
        let size = 1 << shift;
        let is_aligned = (u64::from(self.function[base].mask) | offset).is_multiple_of(size);
        let base_then = |this: &mut Self, floor| {
            if is_signed { this.operand(base, Want::Exact, floor) } else { this.unsigned(base, floor) }
        };
        if shift == 0 {
            let floor = if offset == 0 { Precedence::Assignment } else { Precedence::Additive };
            if is_signed {
                self.key(base, floor)
            } else {
                self.unsigned(base, floor)
            }
            self.term("+", offset);
        } else if is_aligned {
            self.aligned_index(base, offset, shift, Some(if is_signed { ">>" } else { ">>>" }));
        } else if offset.is_multiple_of(size) {
            base_then(self, Precedence::Multiplicative);
            self.term("/", size);
            self.term("+", offset / size);
        } else {
            self.text("(");
            base_then(self, Precedence::Additive);
            self.term("+", offset);
            self.term(")/", size);
        }
    }

    /// `H[_=p/4+2]`, where the index is kept only if `keeps_index`.
    fn tested_element(&mut self, access: Access, base: Id, keeps_index: bool) {
        // A negative base is out of bounds as it is, but an offset could carry it back in.
        let is_signed =
            access.form == Form::Tested { below_2_gib: true } || access.wraps || access.offset == 0;
        self.view(access.memory, access.view);
        self.uses_index_local |= keeps_index;
        self.text(if keeps_index { "[_=" } else { "[" });
        self.tested_index(base, access.offset.into(), access.view.shift(), is_signed);
        self.text("]");
    }

    /// `H[...]`, exactly.
    fn element(&mut self, access: Access, operand: Id) {
        let shift = access.view.shift();
        self.view(access.memory, access.view);
        self.text("[");
        match access.form {
            Form::Tested { .. } => {
                self.text("typeof ");
                self.tested_element(access, operand, true);
                self.out.extend([IS_MISSING, "?"]);
                self.detour(access.memory, access.view, true);
                self.text(":_");
            }
            // The order of the terms tells a detour whether the sum wraps.
            Form::Guarded if access.wraps && access.offset > 0 => {
                self.number(access.offset >> shift);
                self.text("+");
                self.operand(operand, Want::Exact, Precedence::Multiplicative);
                self.term("+", access.high.into());
            }
            Form::Guarded => {
                self.address(operand, access.byte_offset() >> shift, Want::Exact, Precedence::Assignment)
            }
            _ => self.aligned_index(operand, access.byte_offset(), shift, None),
        }
        self.text("]");
    }

    /// `H[S(_)]`, for a load that read `undefined`.
    fn retry(&mut self, access: Access) {
        self.view(access.memory, access.view);
        self.text("[");
        self.detour(access.memory, access.view, true);
        self.text("]");
    }

    /// `D.getInt32(p+5`
    fn open_unaligned(&mut self, verb: &str, access: Access, base: Id) {
        self.member(access.memory, Member::DataView);
        self.out.extend([verb, access.view.element_type(), "("]);
        self.address(base, access.byte_offset(), Want::Exact, Precedence::Assignment);
    }

    pub(super) fn load(&mut self, access: Access, operand: Id, floor: Precedence) {
        match access.form {
            Form::Unaligned => {
                self.open_unaligned(".get", access, operand);
                self.text(",1)");
            }
            Form::Tested { .. } => self.wrapped(Precedence::Conditional, floor, |this| {
                let is_byte = access.view.shift() == 0;
                this.uses_value_local = true;
                this.text("typeof($=");
                this.tested_element(access, operand, !is_byte);
                this.out.extend([")", IS_MISSING, "?"]);
                if is_byte {
                    this.detour(access.memory, access.view, true);
                } else {
                    this.retry(access);
                }
                this.text(":$");
            }),
            _ => self.element(access, operand),
        }
    }

    /// `if(typeof(a=H[_=p/4])!="number")a=H[S(_)];`, which an interpreter runs in fewer steps.
    pub(super) fn assign_tested(&mut self, register: u32, access: Access, base: Id) {
        let is_byte = access.view.shift() == 0;
        self.text("if(typeof(");
        self.register(register);
        self.text("=");
        self.tested_element(access, base, !is_byte);
        self.out.extend([")", IS_MISSING, ")"]);
        if is_byte {
            return self.throw_out_of_bounds();
        }
        self.register(register);
        self.text("=");
        self.retry(access);
        self.text(";");
    }

    pub(super) fn store(&mut self, access: Access, operand: Id, value: Id) {
        let want = if matches!(access.view, View::F32 | View::F64) { Want::Exact } else { Want::Bits };
        let is_unaligned = access.form == Form::Unaligned;
        if is_unaligned {
            self.open_unaligned(".set", access, operand);
        } else {
            self.element(access, operand);
        }
        self.text(if is_unaligned { "," } else { "=" });
        // Old compilers give up on storing a boolean.
        let want = if self.function[value].mask == 1 { Want::Exact } else { want };
        self.operand(value, want, Precedence::Assignment);
        self.text(if is_unaligned { ",1);" } else { ";" });
    }
}
