//! Turns a wasm function body into the flat IR.

mod bulk_loops;
mod calls;
mod control;
mod float_locals;
mod numeric;
mod slots;
mod state;

use wasmparser::{FunctionBody, Operator, ValType};

use super::code::{Code, Float, Pair};
use super::context::Context;
use super::ir::{Function, Id};
use crate::error::{Error, Result};
use crate::wasm::instruction;
use control::Frame;
use slots::Slots;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Value {
    /// An i32 or a reference.
    Word(Id),
    Long(Pair),
    Float(Float),
}

struct Translator<'a> {
    context: &'a Context<'a>,
    operators: &'a [Operator<'a>],
    /// The index of the operator being translated.
    cursor: usize,
    code: Code,
    stack: Vec<Value>,
    frames: Vec<Frame<'a>>,
    slots: Slots,
    reachable: bool,
}

/// Expects a valid body that uses only `js::FEATURES`.
pub fn translate<'a>(context: &'a Context<'a>, index: u32, body: &FunctionBody<'a>) -> Result<Function> {
    let signature = context.function_type(index);
    let mut locals: Vec<ValType> = signature.params().to_vec();
    for declaration in body.get_locals_reader()? {
        let (count, ty) = declaration?;
        locals.resize(locals.len() + count as usize, ty);
    }
    let operators = instruction::decode_all(body.as_bytes())?;
    let mut code = Code::with_capacity(operators.len() * 3 / 2);
    let slots = Slots::new(&mut code, &locals, signature.params().len(), &operators);
    let mut translator = Translator {
        context,
        operators: &operators,
        cursor: 0,
        code,
        stack: Vec::new(),
        frames: Vec::new(),
        slots,
        reachable: true,
    };
    translator.open_body(signature.results());
    while let Some(operator) = operators.get(translator.cursor) {
        translator.operator(operator)?;
        translator.cursor += 1;
    }
    Ok(translator.code.function)
}

impl<'a> Translator<'a> {
    fn operator(&mut self, operator: &'a Operator<'a>) -> Result<()> {
        match *operator {
            Operator::LocalGet { local_index } => {
                let value = self.slots.read(&mut self.code, local_index, self.cursor);
                self.stack.push(value);
            }
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                let value = self.pop();
                self.slots.write(&mut self.code, local_index, value, self.cursor);
                if matches!(operator, Operator::LocalTee { .. }) {
                    self.stack.push(value);
                }
            }
            Operator::Nop => {}
            Operator::Drop => drop(self.pop()),
            Operator::Select | Operator::TypedSelect { .. } => self.select(),
            _ if self.numeric(operator) || self.state(operator) || self.call(operator) => {}
            _ if self.control(operator)? => {}
            _ => return Err(Error::bug(format!("J cannot compile {operator:?}"))),
        }
        Ok(())
    }

    fn select(&mut self) {
        let condition = self.pop_condition();
        let chosen = match (self.pop(), self.pop()) {
            (Value::Word(otherwise), Value::Word(then)) => {
                Value::Word(self.code.select(condition, then, otherwise))
            }
            (Value::Long(otherwise), Value::Long(then)) => {
                Value::Long(self.code.select64(condition, then, otherwise))
            }
            (Value::Float(otherwise), Value::Float(then)) => {
                Value::Float(self.code.select_float(condition, then, otherwise))
            }
            _ => unreachable!("validation gives both arms one type"),
        };
        self.stack.push(chosen);
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("validation balances the stack")
    }

    fn pop_as<T: Operand>(&mut self) -> T {
        T::from_value(self.pop()).expect("validation checks operand types")
    }

    fn pop_condition(&mut self) -> Id {
        let condition = self.pop_as();
        self.code.as_condition(condition)
    }

    fn push(&mut self, value: impl Operand) {
        self.stack.push(value.into_value());
    }
}

/// A type that a `Value` may hold.
trait Operand: Sized {
    fn from_value(value: Value) -> Option<Self>;
    fn into_value(self) -> Value;
}

macro_rules! operand {
    ($type:ty, $variant:ident) => {
        impl Operand for $type {
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }

            fn into_value(self) -> Value {
                Value::$variant(self)
            }
        }
    };
}

operand!(Id, Word);
operand!(Pair, Long);
operand!(Float, Float);
