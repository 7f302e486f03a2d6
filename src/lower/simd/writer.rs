//! Moves lanes between expressions, temporaries and the real stack.

use std::rc::Rc;

use wasm_encoder::ValType;

use super::scalar::Scalar;
use crate::lower::code::Code;

pub struct Writer {
    pub body: Code,
    temporaries: Vec<(ValType, Rc<u32>)>,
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

/// The search for a free temporary gives up after this many, so that time stays linear.
const PROBES: usize = 256;
const LOCAL_SET: u8 = 0x21;

impl Writer {
    pub fn new(parameters: u32) -> Self {
        Self { body: Code::new(parameters as usize), temporaries: Vec::new(), next_probe: 0, last_push: None }
    }

    pub fn push(&mut self, value: &Scalar) {
        let start = self.body.bytes.len();
        self.body.bytes.extend_from_slice(value.code());
        let end = self.body.bytes.len();
        self.last_push =
            value.is_atom().then(|| LastPush { start, end, value: value.clone(), is_tee: false });
    }

    pub fn tee(&mut self, ty: ValType, local: u32) {
        let start = self.body.bytes.len();
        self.body.emit().local_tee(local);
        let value = Scalar::variable(ty, local);
        self.last_push = Some(LastPush { start, end: self.body.bytes.len(), value, is_tee: true });
    }

    /// Takes the top of the real stack.
    pub fn pop(&mut self, ty: ValType) -> Scalar {
        match self.last_push.take().filter(|last| last.end == self.body.bytes.len()) {
            Some(last) if last.is_tee => {
                self.body.bytes[last.start] = LOCAL_SET;
                last.value
            }
            Some(last) => {
                self.body.bytes.truncate(last.start);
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
            let local = Rc::new(self.body.add_local(ty));
            self.temporaries.push((ty, local));
            count
        });
        let local = self.temporaries[index].1.clone();
        self.body.emit().local_set(*local);
        Scalar::temporary(ty, local)
    }

    /// Evaluates `value` now, into a temporary.
    pub fn hold(&mut self, value: Scalar) -> Scalar {
        self.body.bytes.extend_from_slice(value.code());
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
