//! Calls and returns.
//!
//! An i64 is passed as two arguments. A function returns its first word, and leaves the others in
//! module-level result variables, which the caller reads at once.

use smallvec::SmallVec;
use wasmparser::{Operator, ValType};

use super::{Translator, Value};
use crate::js::code::{Code, Pair, Width};
use crate::js::ir::{Callee, Id, Op};

pub(super) type Words = SmallVec<[Id; 8]>;

impl Translator<'_> {
    pub(super) fn call(&mut self, operator: &Operator) -> bool {
        let context = self.context;
        let (callee, index, ty) = match *operator {
            Operator::Call { function_index } => (
                Callee::Function(context.names.function(function_index)),
                None,
                context.function_type(function_index),
            ),
            Operator::CallIndirect { type_index, table_index } => {
                let array = context.names.dispatch(table_index, context.canonical_type(type_index));
                (Callee::Indirect(array), Some(self.pop_as::<Id>()), context.ty(type_index))
            }
            _ => return false,
        };
        self.invoke(callee, index, ty.params().len(), ty.results());
        true
    }

    pub(super) fn invoke(&mut self, callee: Callee, index: Option<Id>, params: usize, results: &[ValType]) {
        let arguments = self.pop_words(params);
        let mut first = Some(self.code.call(callee, index.as_slice(), &arguments));
        let mut slots = (0..).map(|slot| self.context.names.result(slot));
        for &ty in results {
            self.push_words(ty, |code| {
                first.take().unwrap_or_else(|| {
                    let slot = slots.next().expect("the range is endless");
                    let word = code.push(Op::Global(slot), &[]);
                    if ty.is_reference_type() {
                        let null = code.push(Op::Null, &[]);
                        code.push(Op::SetGlobal(slot), &[null]);
                    }
                    word
                })
            });
        }
    }

    pub(super) fn leave(&mut self, results: &[ValType]) {
        let words = self.top_words(results.len());
        for (slot, &word) in words.iter().skip(1).enumerate() {
            self.code.push(Op::SetGlobal(self.context.names.result(slot as u32)), &[word]);
        }
        self.stop(Op::Return, &words[..words.len().min(1)]);
    }

    pub(super) fn pop_words(&mut self, values: usize) -> Words {
        let words = self.top_words(values);
        self.stack.truncate(self.stack.len() - values);
        words
    }

    fn top_words(&mut self, values: usize) -> Words {
        let mut words = Words::new();
        for value in &self.stack[self.stack.len() - values..] {
            match *value {
                Value::Word(word) => words.push(word),
                Value::Long(pair) => words.extend([pair.low, pair.high]),
                Value::Float(float) => words.push(self.code.boxed(float)),
            }
        }
        words
    }

    pub(super) fn push_words(&mut self, ty: ValType, mut next: impl FnMut(&mut Code) -> Id) {
        let first = next(&mut self.code);
        self.stack.push(match ty {
            ValType::I64 => Value::Long(Pair { low: first, high: next(&mut self.code) }),
            ValType::F32 => Value::Float(self.code.unboxed(Width::Single, first)),
            ValType::F64 => Value::Float(self.code.unboxed(Width::Double, first)),
            _ => Value::Word(first),
        });
    }
}
