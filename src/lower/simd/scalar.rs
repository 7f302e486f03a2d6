//! One lane's value, as an expression that has not been emitted yet.
//!
//! An expression is pure and cannot trap, so it may be emitted late, or never. Chains of vector
//! instructions so become one expression per lane, and lanes that nothing reads cost nothing.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};
use std::rc::Rc;

use smallvec::SmallVec;
use wasm_encoder::{Encode, Ieee32, Ieee64, Instruction, ValType};

#[derive(Clone)]
pub struct Scalar {
    pub ty: ValType,
    form: Form,
    code: SmallVec<[u8; 24]>,
    /// The function's own locals that it reads. Writing one of them would change its value.
    variables: SmallVec<[u32; 4]>,
    /// A temporary is free again once no expression holds it.
    temporaries: SmallVec<[Rc<u32>; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Constant(u64),
    Local,
    /// Ends with a one-byte `reinterpret`, which the opposite one takes off again.
    Reinterpreted {
        of_local: bool,
    },
    Compound,
}

impl Scalar {
    fn leaf(ty: ValType, form: Form, instruction: &Instruction) -> Self {
        let scalar = Self {
            ty,
            form,
            code: SmallVec::new(),
            variables: SmallVec::new(),
            temporaries: SmallVec::new(),
        };
        Self { form, ..scalar.then(instruction) }
    }

    pub fn constant(ty: ValType, bits: u64) -> Self {
        let (instruction, bits) = match ty {
            ValType::I32 => (Instruction::I32Const(bits as i32), bits & 0xffff_ffff),
            ValType::F32 => (Instruction::F32Const(Ieee32::new(bits as u32)), bits & 0xffff_ffff),
            ValType::I64 => (Instruction::I64Const(bits as i64), bits),
            _ => (Instruction::F64Const(Ieee64::new(bits)), bits),
        };
        Self::leaf(ty, Form::Constant(bits), &instruction)
    }

    pub fn variable(ty: ValType, local: u32) -> Self {
        let mut scalar = Self::leaf(ty, Form::Local, &Instruction::LocalGet(local));
        scalar.variables.push(local);
        scalar
    }

    pub fn temporary(ty: ValType, local: Rc<u32>) -> Self {
        let mut scalar = Self::leaf(ty, Form::Local, &Instruction::LocalGet(*local));
        scalar.temporaries.push(local);
        scalar
    }

    pub fn code(&self) -> &[u8] {
        &self.code
    }

    pub fn constant_bits(&self) -> Option<u64> {
        if let Form::Constant(bits) = self.form { Some(bits) } else { None }
    }

    /// Costs nothing to evaluate twice.
    pub fn is_atom(&self) -> bool {
        matches!(self.form, Form::Constant(_) | Form::Local)
    }

    pub fn variables(&self) -> &[u32] {
        &self.variables
    }

    pub fn is_wide(&self) -> bool {
        matches!(self.ty, ValType::I64 | ValType::F64)
    }

    /// Applies an instruction. The result keeps this value's type unless `typed` follows.
    pub fn then(mut self, instruction: &Instruction) -> Self {
        let mut bytes = Vec::new();
        instruction.encode(&mut bytes);
        self.code.extend_from_slice(&bytes);
        Self { form: Form::Compound, ..self }
    }

    pub fn typed(self, ty: ValType) -> Self {
        Self { ty, ..self }
    }

    pub fn with(self, other: Scalar, instruction: &Instruction) -> Self {
        self.beneath(other).then(instruction)
    }

    fn beneath(mut self, other: Scalar) -> Self {
        self.code.extend_from_slice(&other.code);
        self.variables.extend(other.variables);
        self.temporaries.extend(other.temporaries);
        self
    }

    /// `self` where `condition` is not zero, else `other`.
    pub fn select(self, other: Scalar, condition: Scalar) -> Self {
        self.beneath(other).with(condition, &Instruction::Select)
    }

    /// The same bits as `ty`, which has the same width.
    pub fn reinterpret(mut self, ty: ValType) -> Self {
        match self.form {
            _ if self.ty == ty => self,
            Form::Constant(bits) => Self::constant(ty, bits),
            Form::Reinterpreted { of_local } => {
                self.code.pop();
                Self { ty, form: if of_local { Form::Local } else { Form::Compound }, ..self }
            }
            form => {
                let instruction = match ty {
                    ValType::I32 => Instruction::I32ReinterpretF32,
                    ValType::F32 => Instruction::F32ReinterpretI32,
                    ValType::I64 => Instruction::I64ReinterpretF64,
                    _ => Instruction::F64ReinterpretI64,
                };
                Self {
                    ty,
                    form: Form::Reinterpreted { of_local: form == Form::Local },
                    ..self.then(&instruction)
                }
            }
        }
    }

    pub fn bits(self) -> Self {
        let ty = if self.is_wide() { ValType::I64 } else { ValType::I32 };
        self.reinterpret(ty)
    }

    /// An integer constant of this value's type.
    pub fn alike(&self, value: i64) -> Self {
        Self::constant(self.ty, value as u64)
    }
}

/// Integer operators on expressions and constants. `>>` is unsigned.
macro_rules! operators {
    ($($operator:ident $method:ident $narrow:ident $wide:ident,)*) => {$(
        impl $operator for Scalar {
            type Output = Scalar;
            fn $method(self, other: Scalar) -> Scalar {
                let instruction = if self.is_wide() { Instruction::$wide } else { Instruction::$narrow };
                self.with(other, &instruction)
            }
        }

        impl $operator<i64> for Scalar {
            type Output = Scalar;
            fn $method(self, other: i64) -> Scalar {
                let other = self.alike(other);
                self.$method(other)
            }
        }
    )*};
}

operators! {
    Add add I32Add I64Add,
    Sub sub I32Sub I64Sub,
    Mul mul I32Mul I64Mul,
    BitAnd bitand I32And I64And,
    BitOr bitor I32Or I64Or,
    BitXor bitxor I32Xor I64Xor,
    Shl shl I32Shl I64Shl,
    Shr shr I32ShrU I64ShrU,
}
