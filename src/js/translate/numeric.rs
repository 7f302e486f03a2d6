//! Maps each numeric instruction to the code that computes it.

use wasmparser::Operator;

use super::{Operand, Translator, Value};
use crate::js::code::{Code, Float, Pair, Width};
use crate::js::helper::Helper;
use crate::js::ir::{Arithmetic, Binary, Domain, Id, Relation};

impl Translator<'_> {
    pub(super) fn numeric(&mut self, operator: &Operator) -> bool {
        use Domain::{Signed, Unsigned};
        use Operator::*;
        use Width::{Double, Single};
        match *operator {
            I32Const { value } => self.nullary(|code| code.int(value)),
            I64Const { value } => self.nullary(|code| code.long(value)),
            F32Const { value } => self.float_constant(Single, i64::from(value.bits()) << 32),
            F64Const { value } => self.float_constant(Double, value.bits() as i64),
            I32Eqz => self.unary(Code::not),
            I64Eqz => self.unary(Code::not64),
            I32Eq | I64Eq | F32Eq | F64Eq => self.compare(Relation::Eq, Signed),
            I32Ne | I64Ne | F32Ne | F64Ne => self.compare(Relation::Ne, Signed),
            I32LtS | I64LtS | F32Lt | F64Lt => self.compare(Relation::Lt, Signed),
            I32LtU | I64LtU => self.compare(Relation::Lt, Unsigned),
            I32LeS | I64LeS | F32Le | F64Le => self.compare(Relation::Le, Signed),
            I32LeU | I64LeU => self.compare(Relation::Le, Unsigned),
            I32GtS | I64GtS | F32Gt | F64Gt => self.compare(Relation::Gt, Signed),
            I32GtU | I64GtU => self.compare(Relation::Gt, Unsigned),
            I32GeS | I64GeS | F32Ge | F64Ge => self.compare(Relation::Ge, Signed),
            I32GeU | I64GeU => self.compare(Relation::Ge, Unsigned),
            I32Add => self.word(Code::binary, Binary::Add),
            I32Sub => self.word(Code::binary, Binary::Sub),
            I32Mul => self.word(Code::binary, Binary::Mul),
            I32And => self.word(Code::binary, Binary::And),
            I32Or => self.word(Code::binary, Binary::Or),
            I32Xor => self.word(Code::binary, Binary::Xor),
            I32Shl => self.word(Code::binary, Binary::Shl),
            I32ShrS => self.word(Code::binary, Binary::ShrS),
            I32ShrU => self.word(Code::binary, Binary::ShrU),
            I32DivS => self.word(Code::divide, Binary::DivS),
            I32DivU => self.word(Code::divide, Binary::DivU),
            I32RemS => self.word(Code::divide, Binary::RemS),
            I32RemU => self.word(Code::divide, Binary::RemU),
            I32Rotl => self.word(Code::rotate, Binary::Shl),
            I32Rotr => self.word(Code::rotate, Binary::ShrU),
            I32Clz => self.unary(|code, a| code.count_bits(Helper::Clz, a)),
            I32Ctz => self.unary(|code, a| code.count_bits(Helper::Ctz, a)),
            I32Popcnt => self.unary(|code, a| code.count_bits(Helper::Popcnt, a)),
            I64Clz => self.unary(|code, a| code.count_bits64(Helper::Clz, a)),
            I64Ctz => self.unary(|code, a| code.count_bits64(Helper::Ctz, a)),
            I64Popcnt => self.unary(|code, a| code.count_bits64(Helper::Popcnt, a)),
            I64Add => self.binary(Code::add64),
            I64Sub => self.binary(Code::sub64),
            I64Mul => self.binary(Code::mul64),
            I64DivS => self.binary(|code, a, b| code.divide64(Helper::DivideS, a, b)),
            I64DivU => self.binary(|code, a, b| code.divide64(Helper::DivideU, a, b)),
            I64RemS => self.binary(|code, a, b| code.divide64(Helper::RemainderS, a, b)),
            I64RemU => self.binary(|code, a, b| code.divide64(Helper::RemainderU, a, b)),
            I64And => self.binary(|code, a, b| code.bitwise64(Binary::And, a, b)),
            I64Or => self.binary(|code, a, b| code.bitwise64(Binary::Or, a, b)),
            I64Xor => self.binary(|code, a, b| code.bitwise64(Binary::Xor, a, b)),
            I64Shl => self.shift(Code::shift64, Binary::Shl),
            I64ShrS => self.shift(Code::shift64, Binary::ShrS),
            I64ShrU => self.shift(Code::shift64, Binary::ShrU),
            I64Rotl => self.shift(Code::rotate64, Binary::Shl),
            I64Rotr => self.shift(Code::rotate64, Binary::ShrU),
            F32Abs | F64Abs => self.unary(Code::abs),
            F32Neg | F64Neg => self.unary(Code::negate),
            F32Copysign | F64Copysign => self.binary(Code::copysign),
            F32Ceil | F64Ceil => self.unary(|code, a| code.integral(Helper::Ceil, a)),
            F32Floor | F64Floor => self.unary(|code, a| code.integral(Helper::Floor, a)),
            F32Trunc | F64Trunc => self.unary(|code, a| code.integral(Helper::Trunc, a)),
            F32Nearest | F64Nearest => self.unary(|code, a| code.integral(Helper::Nearest, a)),
            F32Min | F64Min => self.extreme(Helper::Min),
            F32Max | F64Max => self.extreme(Helper::Max),
            F32Sqrt | F64Sqrt => self.unary(|code, a: Float| {
                let root = code.helper(Helper::Sqrt, &[a.number]);
                code.rounded(a.width, root)
            }),
            F32Add | F64Add => self.arithmetic(Arithmetic::Add),
            F32Sub | F64Sub => self.arithmetic(Arithmetic::Sub),
            F32Mul | F64Mul => self.arithmetic(Arithmetic::Mul),
            F32Div | F64Div => self.arithmetic(Arithmetic::Div),
            I32WrapI64 => self.unary(|_, a: Pair| a.low),
            I64ExtendI32S => self.unary(|code, a| code.widen(a, Signed)),
            I64ExtendI32U => self.unary(|code, a| code.widen(a, Unsigned)),
            I32Extend8S => self.unary(|code, a| code.extend(a, 8)),
            I32Extend16S => self.unary(|code, a| code.extend(a, 16)),
            I64Extend8S => self.extend64(8),
            I64Extend16S => self.extend64(16),
            I64Extend32S => self.extend64(32),
            I32TruncF32S | I32TruncF64S => self.truncate(Signed, 32, false),
            I32TruncF32U | I32TruncF64U => self.truncate(Unsigned, 32, false),
            I64TruncF32S | I64TruncF64S => self.truncate(Signed, 64, false),
            I64TruncF32U | I64TruncF64U => self.truncate(Unsigned, 64, false),
            I32TruncSatF32S | I32TruncSatF64S => self.truncate(Signed, 32, true),
            I32TruncSatF32U | I32TruncSatF64U => self.truncate(Unsigned, 32, true),
            I64TruncSatF32S | I64TruncSatF64S => self.truncate(Signed, 64, true),
            I64TruncSatF32U | I64TruncSatF64U => self.truncate(Unsigned, 64, true),
            F32ConvertI32S => self.unary(|code, a| code.float_from_int(Single, Signed, a)),
            F32ConvertI32U => self.unary(|code, a| code.float_from_int(Single, Unsigned, a)),
            F32ConvertI64S => self.unary(|code, a| code.float_from_long(Single, Signed, a)),
            F32ConvertI64U => self.unary(|code, a| code.float_from_long(Single, Unsigned, a)),
            F64ConvertI32S => self.unary(|code, a| code.float_from_int(Double, Signed, a)),
            F64ConvertI32U => self.unary(|code, a| code.float_from_int(Double, Unsigned, a)),
            F64ConvertI64S => self.unary(|code, a| code.float_from_long(Double, Signed, a)),
            F64ConvertI64U => self.unary(|code, a| code.float_from_long(Double, Unsigned, a)),
            F32DemoteF64 => self.unary(|code, a: Float| code.rounded(Single, a.number)),
            F64PromoteF32 => self.unary(|_, a: Float| Float::number(Double, a.number)),
            I32ReinterpretF32 => self.unary(|code, a| code.bits(a).high),
            I64ReinterpretF64 => self.unary(Code::bits),
            F32ReinterpretI32 => self.unary(|code, a| code.float_from_bits(Single, code.single_bits(a))),
            F64ReinterpretI64 => self.unary(|code, a| code.float_from_bits(Double, a)),
            _ => return false,
        }
        true
    }

    fn nullary<R: Operand>(&mut self, build: impl FnOnce(&mut Code) -> R) {
        let result = build(&mut self.code);
        self.push(result);
    }

    fn unary<A: Operand, R: Operand>(&mut self, build: impl FnOnce(&mut Code, A) -> R) {
        let a = self.pop_as();
        self.nullary(|code| build(code, a));
    }

    fn binary<A: Operand>(&mut self, build: impl FnOnce(&mut Code, A, A) -> A) {
        let b = self.pop_as();
        self.unary(|code, a| build(code, a, b));
    }

    fn word(&mut self, build: fn(&mut Code, Binary, Id, Id) -> Id, op: Binary) {
        self.binary(|code, a, b| build(code, op, a, b));
    }

    fn shift(&mut self, build: fn(&mut Code, Binary, Pair, Id) -> Pair, op: Binary) {
        self.binary(|code, a, count: Pair| build(code, op, a, count.low));
    }

    fn extend64(&mut self, bits: i32) {
        self.unary(|code, a: Pair| {
            let low = code.extend(a.low, bits);
            code.widen(low, Domain::Signed)
        });
    }

    fn compare(&mut self, relation: Relation, domain: Domain) {
        let result = match (self.pop(), self.pop()) {
            (Value::Word(b), Value::Word(a)) => self.code.compare(relation, domain, a, b),
            (Value::Long(b), Value::Long(a)) => self.code.compare64(relation, domain, a, b),
            (Value::Float(b), Value::Float(a)) => {
                self.code.compare(relation, Domain::Float, a.number, b.number)
            }
            _ => unreachable!("validation gives both operands one type"),
        };
        self.push(result);
    }

    fn float_constant(&mut self, width: Width, bits: i64) {
        self.nullary(|code| {
            let bits = code.long(bits);
            code.float_from_bits(width, bits)
        });
    }

    fn arithmetic(&mut self, op: Arithmetic) {
        self.binary(|code, a: Float, b| {
            let double = code.arithmetic(op, a.number, b.number);
            code.rounded(a.width, double)
        });
    }

    fn extreme(&mut self, helper: Helper) {
        self.binary(|code, a: Float, b| Float::number(a.width, code.helper(helper, &[a.number, b.number])));
    }

    fn truncate(&mut self, domain: Domain, bits: u32, saturates: bool) {
        let float: Float = self.pop_as();
        let pair = self.code.truncate(float.number, domain, bits, saturates);
        self.stack.push(if bits == 64 { Value::Long(pair) } else { Value::Word(pair.low) });
    }
}
