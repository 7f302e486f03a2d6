//! The body being written, with its locals.

use std::rc::Rc;

use wasm_encoder::{Encode, Function, Instruction, InstructionSink, ValType};

use super::scalar::Scalar;

pub struct Code {
    pub bytes: Vec<u8>,
    parameters: u32,
    locals: Vec<ValType>,
    temporaries: Vec<(ValType, Rc<u32>)>,
    /// The search for a free temporary gives up after this many, so that it stays linear.
    next_probe: usize,
    last_push: Option<LastPush>,
}

/// The last instruction, where it pushed a value that can be had without the stack.
struct LastPush {
    start: usize,
    end: usize,
    value: Scalar,
    is_tee: bool,
}

const PROBES: usize = 256;
const LOCAL_SET: u8 = 0x21;

impl Code {
    pub fn new(parameters: u32) -> Self {
        Self { bytes: vec![], parameters, locals: vec![], temporaries: vec![], next_probe: 0, last_push: None }
    }

    pub fn finish(self) -> Function {
        let mut function = Function::new_with_locals_types(self.locals);
        function.raw(self.bytes);
        function
    }

    pub fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn emit(&mut self, instruction: &Instruction) {
        instruction.encode(&mut self.bytes);
    }

    pub fn declare(&mut self, ty: ValType) -> u32 {
        self.locals.push(ty);
        self.parameters + self.locals.len() as u32 - 1
    }

    pub fn push(&mut self, value: &Scalar) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(value.code());
        let end = self.bytes.len();
        self.last_push = value.is_atom().then(|| LastPush { start, end, value: value.clone(), is_tee: false });
    }

    pub fn tee(&mut self, ty: ValType, local: u32) {
        let start = self.bytes.len();
        self.sink().local_tee(local);
        let value = Scalar::variable(ty, local);
        self.last_push = Some(LastPush { start, end: self.bytes.len(), value, is_tee: true });
    }

    /// Takes the top of the real stack.
    pub fn pop(&mut self, ty: ValType) -> Scalar {
        match self.last_push.take().filter(|last| last.end == self.bytes.len()) {
            Some(last) if last.is_tee => {
                self.bytes[last.start] = LOCAL_SET;
                last.value
            }
            Some(last) => {
                self.bytes.truncate(last.start);
                last.value
            }
            None => self.spill(ty),
        }
    }

    fn spill(&mut self, ty: ValType) -> Scalar {
        let count = self.temporaries.len();
        let start = if count > PROBES { self.next_probe } else { 0 };
        let free = (start..start + count.min(PROBES)).map(|index| index % count).find(|&index| {
            let (kind, local) = &self.temporaries[index];
            *kind == ty && Rc::strong_count(local) == 1
        });
        self.next_probe = free.unwrap_or(start + PROBES);
        let index = free.unwrap_or_else(|| {
            let local = Rc::new(self.declare(ty));
            self.temporaries.push((ty, local));
            count
        });
        let local = self.temporaries[index].1.clone();
        self.sink().local_set(*local);
        Scalar::temporary(ty, local)
    }

    /// Evaluates `value` now, into a temporary.
    pub fn hold(&mut self, value: Scalar) -> Scalar {
        self.bytes.extend_from_slice(value.code());
        let ty = value.ty;
        drop(value);
        self.spill(ty)
    }

    /// Makes `value` cheap to use more than once.
    pub fn share(&mut self, value: Scalar) -> Scalar {
        if value.is_atom() { value } else { self.hold(value) }
    }

    pub fn copies<const N: usize>(&mut self, value: Scalar) -> [Scalar; N] {
        let value = self.share(value);
        std::array::from_fn(|_| value.clone())
    }
}
