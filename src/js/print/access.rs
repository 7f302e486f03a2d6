//! Loads, stores and their guards. `recipes/j/memory.js` has the other half of each shape.

use super::Printer;
use super::expression::{Precedence, Want};
use crate::js::helper::Helper;
use crate::js::ir::{Access, Binary, Form, Guard, Id, Op, Span, View};
use crate::js::names::Member;

impl Access {
    pub fn is_tested(&self) -> bool {
        matches!(self.form, Form::Tested { .. })
    }

    fn byte_offset(&self) -> u64 {
        u64::from(self.offset) + if self.high { 4 } else { 0 }
    }
}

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

    /// Prints `symbol` and `number`, unless that is zero.
    fn term(&mut self, symbol: &str, number: u64) {
        if number != 0 {
            self.text(symbol);
            self.number(number);
        }
    }

    fn trap(&mut self) {
        self.helper(Helper::Trap);
        self.text("()");
    }

    /// `if(p>>>0>L-7)T();`
    pub(super) fn check(&mut self, span: Span, base: Id) {
        self.text("if(");
        self.unsigned(base, Precedence::Relational);
        self.text(">");
        self.member(span.memory, Member::Limit(0));
        self.term("-", u64::from(span.offset) + u64::from(span.size) - 1);
        self.text(")");
        self.trap();
        self.text(";");
    }

    fn base(&mut self, base: Id) {
        self.operand(base, Want::Exact, Precedence::Primary);
    }

    /// `>W-5||p&3`, after the index.
    fn guard_limits(&mut self, guard: Guard, base: Id) {
        let size = 1 << guard.shift;
        self.text(">");
        if guard.origin == 0 {
            self.member(guard.memory, Member::Limit(guard.shift));
            self.term("-", guard.last.into());
        } else {
            self.member(guard.memory, Member::Limit(0));
            self.term("-", u64::from(guard.origin) + (u64::from(guard.last) + 1) * size - 1);
        }
        if !guard.aligned {
            self.text("||");
            self.base(base);
            self.term("+", u64::from(guard.origin) % size);
            self.term("&", size - 1);
        }
    }

    fn detour(&mut self, guard: Guard, base: Id) {
        self.helper(Helper::Detour);
        self.text("(");
        self.base(base);
        self.term(",", guard.origin.into());
        self.text(")");
    }

    /// `p>>>2>W-5||p&3?S(p):p>>2`
    pub(super) fn guard(&mut self, guard: Guard, base: Id, floor: Precedence) {
        self.wrapped(Precedence::Conditional, floor, |this| {
            this.base(base);
            this.text(">>>");
            this.number(if guard.origin == 0 { guard.shift } else { 0 });
            this.guard_limits(guard, base);
            this.text("?");
            this.detour(guard, base);
            this.text(":");
            this.base(base);
            this.term("+", guard.origin.into());
            this.term(">>", guard.shift.into());
        });
    }

    /// `if((g=p>>>2)>W-5||p&3)g=S(p);`, which shifts once.
    pub(super) fn assign_guard(&mut self, register: u32, guard: Guard, base: Id) {
        if guard.origin != 0 || guard.shift == 0 {
            self.register(register);
            self.text("=");
            self.guard(guard, base, Precedence::Assignment);
        } else {
            self.text("if((");
            self.register(register);
            self.text("=");
            self.base(base);
            self.term(">>>", guard.shift.into());
            self.text(")");
            self.guard_limits(guard, base);
            self.text(")");
            self.register(register);
            self.text("=");
            self.detour(guard, base);
        }
        self.text(";");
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
    fn aligned_index(&mut self, base: Id, offset: u64, shift: u8, is_in_bounds: bool) {
        let inst = &self.function[base];
        let [scaled, count, _] = inst.operands;
        match inst.op {
            Op::Int(constant) => self.number((u64::from(constant as u32) + offset) >> shift),
            Op::Binary(Binary::Shl)
                if self.is_inline(base)
                    && self.function.constant(count) == Some(shift.into())
                    && self.function[scaled].mask.leading_zeros() > shift.into() =>
            {
                self.address(scaled, offset >> shift, Want::Exact, Precedence::Assignment);
            }
            _ if is_in_bounds && shift == 0 => {
                self.address(base, offset, Want::Exact, Precedence::Assignment)
            }
            _ if is_in_bounds => {
                self.address(base, offset, Want::Bits, Precedence::Shift);
                self.term(">>", shift.into());
            }
            _ => {
                let floor = if offset == 0 { Precedence::Assignment } else { Precedence::Additive };
                self.wrapped(Precedence::Shift, floor, |this| {
                    this.operand(base, Want::Bits, Precedence::Shift);
                    this.term(">>>", shift.into());
                });
                self.term("+", offset >> shift);
            }
        }
    }

    /// An index that is fractional if the address is misaligned. JITs compile that division to a shift.
    fn tested_index(&mut self, access: Access, base: Id, below_2_gib: bool) {
        let (shift, offset) = (access.view.shift(), u64::from(access.offset));
        let size = 1 << shift;
        if shift > 0 && (u64::from(self.function[base].mask) | offset) % size == 0 && !access.wraps {
            return self.aligned_index(base, offset, shift, false);
        }
        // A negative base is out of bounds as it is, but an offset could carry it back in.
        let is_signed = below_2_gib || access.wraps || offset == 0;
        let base = |this: &mut Self, floor| {
            if is_signed { this.operand(base, Want::Exact, floor) } else { this.unsigned(base, floor) }
        };
        if shift == 0 {
            base(self, if offset == 0 { Precedence::Assignment } else { Precedence::Additive });
            self.term("+", offset);
        } else if offset % size == 0 {
            base(self, Precedence::Multiplicative);
            self.term("/", size);
            self.term("+", offset / size);
        } else {
            self.text("(");
            base(self, Precedence::Additive);
            self.term("+", offset);
            self.term(")/", size);
        }
    }

    /// `H[...]`
    fn element(&mut self, access: Access, operand: Id) {
        let shift = access.view.shift();
        self.member(access.memory, Member::View(access.view));
        self.text("[");
        match access.form {
            Form::Tested { below_2_gib } => {
                self.uses_index_local |= shift > 0;
                self.text(if shift > 0 { "_=" } else { "" });
                self.tested_index(access, operand, below_2_gib);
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
            _ => self.aligned_index(operand, access.byte_offset(), shift, true),
        }
        self.text("]");
    }

    /// What a tested load does on `undefined`. A byte cannot be misaligned.
    fn retry(&mut self, access: Access) {
        if access.view.shift() == 0 {
            self.trap();
        } else {
            self.member(access.memory, Member::View(access.view));
            self.text(".x(_)");
        }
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
                this.uses_value_local = true;
                this.text("($=");
                this.element(access, operand);
                this.text(")===void 0?");
                this.retry(access);
                this.text(":$");
            }),
            _ => self.element(access, operand),
        }
    }

    /// `if((a=H[_=p/4])===void 0)a=H.x(_);`
    pub(super) fn assign_tested(&mut self, register: u32, access: Access, base: Id) {
        self.text("if((");
        self.register(register);
        self.text("=");
        self.element(access, base);
        self.text(")===void 0)");
        if access.view.shift() > 0 {
            self.register(register);
            self.text("=");
        }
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
