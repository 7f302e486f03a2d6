//! Instructions on memories, globals, tables and references.

use wasmparser::{MemArg, MemArgTarget, Operator};

use super::calls::Words;
use super::{Translator, Value};
use crate::js::code::{Bits, Float, Pair, Width};
use crate::js::context::Storage;
use crate::js::helper::Helper;
use crate::js::ir::{ANY_BITS, Access, Binary, Callee, Domain, Form, Id, Inst, Op, Span, View};
use crate::js::names::{Member, Name};

impl Translator<'_> {
    pub(super) fn state(&mut self, operator: &Operator) -> bool {
        use Operator::*;
        let names = &self.context.names;
        let memory = |index: u32| names.memory(index as u8, Member::Object);
        match *operator {
            I32Load { memarg } => self.load(memarg, View::I32, None),
            I32Load8S { memarg } => self.load(memarg, View::I8, None),
            I32Load8U { memarg } => self.load(memarg, View::U8, None),
            I32Load16S { memarg } => self.load(memarg, View::I16, None),
            I32Load16U { memarg } => self.load(memarg, View::U16, None),
            I64Load8S { memarg } => self.load(memarg, View::I8, Some(Domain::Signed)),
            I64Load8U { memarg } => self.load(memarg, View::U8, Some(Domain::Unsigned)),
            I64Load16S { memarg } => self.load(memarg, View::I16, Some(Domain::Signed)),
            I64Load16U { memarg } => self.load(memarg, View::U16, Some(Domain::Unsigned)),
            I64Load32S { memarg } => self.load(memarg, View::I32, Some(Domain::Signed)),
            I64Load32U { memarg } => self.load(memarg, View::I32, Some(Domain::Unsigned)),
            I64Load { memarg } => {
                let probe = self.probe(memarg, 8);
                let pair = self.load_pair(probe);
                self.push(pair);
            }
            F32Load { memarg } => {
                let probe = self.probe(memarg, 4);
                let (word, number) = (self.part(probe, View::I32, false), self.part(probe, View::F32, false));
                self.push(Float {
                    width: Width::Single,
                    number,
                    bits: Bits::Exact(self.code.single_bits(word)),
                });
            }
            F64Load { memarg } => {
                let probe = self.probe(memarg, 8);
                let (bits, number) = (self.load_pair(probe), self.part(probe, View::F64, false));
                self.push(Float { width: Width::Double, number, bits: Bits::Exact(bits) });
            }
            I32Store8 { memarg } | I64Store8 { memarg } => self.store(memarg, 1),
            I32Store16 { memarg } | I64Store16 { memarg } => self.store(memarg, 2),
            I32Store { memarg } | I64Store32 { memarg } | F32Store { memarg } => self.store(memarg, 4),
            I64Store { memarg } | F64Store { memarg } => self.store(memarg, 8),
            MemorySize { mem } => {
                let pages = self.code.push(Op::MemorySize(mem as u8), &[]);
                self.push(pages);
            }
            MemoryGrow { mem } => self.runtime(Helper::MemoryGrow, &[memory(mem)], 1, true),
            MemoryInit { data_index, mem } => {
                self.runtime(Helper::MemoryInit, &[memory(mem), names.data(data_index)], 3, false);
            }
            MemoryCopy { dst_mem, src_mem } if dst_mem == src_mem => {
                self.invoke(Callee::Function(names.memory(dst_mem as u8, Member::Copy)), None, 3, &[]);
            }
            MemoryCopy { dst_mem, src_mem } => {
                self.runtime(Helper::MemoryCopy, &[memory(dst_mem), memory(src_mem)], 3, false);
            }
            MemoryFill { mem } => {
                self.invoke(Callee::Function(names.memory(mem as u8, Member::Fill)), None, 3, &[])
            }
            DataDrop { data_index } => self.runtime(Helper::DropSegment, &[names.data(data_index)], 0, false),
            ElemDrop { elem_index } => {
                self.runtime(Helper::DropSegment, &[names.element(elem_index)], 0, false)
            }
            TableGet { table } => self.runtime(Helper::TableGet, &[names.table(table)], 1, true),
            TableSet { table } => self.runtime(Helper::TableSet, &[names.table(table)], 2, false),
            TableSize { table } => self.runtime(Helper::TableSize, &[names.table(table)], 0, true),
            TableGrow { table } => self.runtime(Helper::TableGrow, &[names.table(table)], 2, true),
            TableFill { table } => self.runtime(Helper::TableFill, &[names.table(table)], 3, false),
            TableCopy { dst_table, src_table } => {
                self.runtime(Helper::TableCopy, &[names.table(dst_table), names.table(src_table)], 3, false);
            }
            TableInit { elem_index, table } => {
                self.runtime(Helper::TableInit, &[names.table(table), names.element(elem_index)], 3, false);
            }
            GlobalGet { global_index } => self.get_global(global_index),
            GlobalSet { global_index } => self.set_global(global_index),
            RefNull { .. } => {
                let null = self.code.push(Op::Null, &[]);
                self.push(null);
            }
            RefIsNull => {
                let reference = self.pop_as();
                let is_null = self.code.push_masked(Op::IsNull, &[reference], 1);
                self.push(is_null);
            }
            RefFunc { function_index } => {
                let function = self.code.push(Op::Name(names.function(function_index)), &[]);
                let signature = self.code.push(Op::Signature(self.context.type_index(function_index)), &[]);
                let reference = self.code.helper(Helper::Typed, &[function, signature]);
                self.push(reference);
            }
            _ => return false,
        }
        true
    }

    /// Calls the runtime with `objects`, then `operands` values from the stack.
    fn runtime(&mut self, helper: Helper, objects: &[Name], operands: usize, has_result: bool) {
        let mut arguments: Words = objects.iter().map(|&name| self.code.push(Op::Name(name), &[])).collect();
        arguments.extend(self.pop_words(operands));
        let result = self.code.helper(helper, &arguments);
        if has_result {
            self.push(result);
        }
    }

    fn probe(&mut self, memarg: MemArg, size: u8) -> Id {
        let (MemArgTarget::Memory(memory) | MemArgTarget::Array(memory)) = memarg.target;
        let base = self.pop_as();
        let span = Span { memory: memory as u8, size, align: memarg.align, offset: memarg.offset as u32 };
        self.code.push(Op::Probe(span), &[base])
    }

    fn part(&mut self, probe: Id, view: View, high: bool) -> Id {
        let mask = match view {
            View::U8 => 0xff,
            View::U16 => 0xffff,
            _ => ANY_BITS,
        };
        self.code.push_masked(Op::Load(open_access(view, high)), &[probe], mask)
    }

    fn load_pair(&mut self, probe: Id) -> Pair {
        Pair { low: self.part(probe, View::I32, false), high: self.part(probe, View::I32, true) }
    }

    fn load(&mut self, memarg: MemArg, view: View, widened: Option<Domain>) {
        let probe = self.probe(memarg, 1 << view.shift());
        let word = match half_view(memarg, view) {
            Some(half) => {
                let signed = if view == View::I16 { View::I8 } else { half };
                let (low, high) = (self.part(probe, half, false), self.part(probe, signed, true));
                let raised = self.code.with_constant(Binary::Shl, high, 8 << half.shift());
                self.code.binary(Binary::Or, low, raised)
            }
            None => self.part(probe, view, false),
        };
        let value = widened.map_or(Value::Word(word), |domain| Value::Long(self.code.widen(word, domain)));
        self.stack.push(value);
    }

    fn store(&mut self, memarg: MemArg, size: u8) {
        let value = self.pop();
        let mut integer = |view: View, word: Id| match half_view(memarg, view) {
            Some(half) => (half, word, Some(self.code.with_constant(Binary::ShrS, word, 8 << half.shift()))),
            None => (view, word, None),
        };
        let (view, low, high) = match value {
            Value::Long(pair) if size == 8 => (View::I32, pair.low, Some(pair.high)),
            Value::Word(low) | Value::Long(Pair { low, .. }) => {
                integer([View::U8, View::U16, View::I32][size.ilog2() as usize], low)
            }
            Value::Float(Float { width, number, bits }) => match (width, bits) {
                (Width::Single, Bits::Exact(bits)) => (View::I32, bits.high, None),
                (Width::Double, Bits::Exact(bits)) => (View::I32, bits.low, Some(bits.high)),
                (Width::Single, _) => (View::F32, self.code.unrounded(number), None),
                (Width::Double, _) => (View::F64, number, None),
            },
        };
        let probe = self.probe(memarg, size);
        // The high part goes first: a store that is partly out of bounds must write nothing.
        if let Some(high) = high {
            self.code.push(Op::Store(open_access(view, true)), &[probe, high]);
        }
        self.code.push(Op::Store(open_access(view, false)), &[probe, low]);
        if let Value::Float(Float { width, number, bits: Bits::Optional(bits) }) = value {
            self.restore_nan(probe, number, &[bits.high, bits.low][..width.words()]);
        }
    }

    /// Writes `words` over a NaN that was just stored as a number.
    fn restore_nan(&mut self, probe: Id, number: Id, words: &[Id]) {
        let Inst { op: Op::Probe(span), operands: [base, ..], .. } = self.code.function[probe] else {
            unreachable!("a store starts with its probe")
        };
        let (label, is_nan) = (self.code.new_label(), self.code.is_nan(number));
        self.code.control(Op::If(label), &[is_nan]);
        let memory = self.code.push(Op::Name(self.context.names.memory(span.memory, Member::Object)), &[]);
        let address = self.code.with_constant(Binary::Add, base, span.offset as i32);
        self.code.helper(Helper::StoreNan, &[&[memory, address], words].concat());
        self.code.control(Op::End(label), &[]);
    }

    fn get_global(&mut self, index: u32) {
        let (ty, storage) = self.context.globals[index as usize];
        let names = self.context.names.global(index);
        match storage {
            Storage::Constant(value) => {
                let constant = self.code.int(value);
                self.push(constant);
            }
            Storage::Variable => {
                let mut part = 0;
                self.push_words(ty, |code| {
                    part += 1;
                    code.push(Op::Global(names[part - 1]), &[])
                });
            }
            Storage::Accessors => self.invoke(Callee::Function(names[0]), None, 0, &[ty]),
        }
    }

    fn set_global(&mut self, index: u32) {
        let names = self.context.names.global(index);
        if self.context.globals[index as usize].1 == Storage::Accessors {
            return self.invoke(Callee::Function(names[1]), None, 1, &[]);
        }
        for (name, word) in names.into_iter().zip(self.pop_words(1)) {
            self.code.push(Op::SetGlobal(name), &[word]);
        }
    }
}

/// The view of an integer's halves, if they are aligned and it is not. Two elements cost about as much as one call
/// of a DataView, and far less on old V8.
fn half_view(memarg: MemArg, view: View) -> Option<View> {
    match (view, memarg.align) {
        (View::U16 | View::I16, 0) => Some(View::U8),
        (View::I32, 1) => Some(View::U16),
        _ => None,
    }
}

fn open_access(view: View, high: bool) -> Access {
    Access { memory: 0, view, high, form: Form::Open, wraps: false, offset: 0 }
}
