//! A function as a flat list of instructions over JS values.
//!
//! An instruction's position names its value, and its operands come before it. Control is flat
//! too, with markers that open and close labels, so no pass recurses on a function's nesting.
//!
//! An i32 is a signed JS number, an i64 is two of those, and a reference is any JS value.

use super::helper::Helper;
use super::names::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

/// An assignable variable: one part of a wasm local or of a block's result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// A range of `Function::arguments` or of `Function::targets`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

impl Id {
    pub const NONE: Id = Id(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl List {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// Operators on two i32. Division has had its divisor checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    DivS,
    DivU,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
}

/// Operators on two doubles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Signed,
    Unsigned,
    Float,
}

/// A reinterpretation through the scratch buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    F32ToBits,
    BitsToF32,
    F64ToLow,
    F64ToHigh,
    BitsToF64,
}

/// The discriminant indexes `TRAPS` in `recipes/j/core.js`, which starts with an access out of bounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trap {
    DivideByZero = 1,
    RemainderByZero,
    DivideOverflow,
    FloatRange,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    U8,
    I8,
    U16,
    I16,
    I32,
    F32,
    F64,
}

impl View {
    pub const ALL: [View; 7] = [Self::U8, Self::I8, Self::U16, Self::I16, Self::I32, Self::F32, Self::F64];

    /// The base-2 logarithm of an element's size.
    pub fn shift(self) -> u8 {
        match self {
            Self::U8 | Self::I8 => 0,
            Self::U16 | Self::I16 => 1,
            Self::I32 | Self::F32 => 2,
            Self::F64 => 3,
        }
    }
}

/// The bytes that one wasm load or store touches, counted from the operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub memory: u8,
    pub size: u8,
    /// The alignment that the module promises, as a base-2 logarithm. It may be wrong.
    pub align: u8,
    pub offset: u32,
}

/// One typed-array element of a span. A span that is wider than its view has a low and a high one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    pub memory: u8,
    pub view: View,
    pub high: bool,
    pub form: Form,
    /// The offset came from an `i32.add`, so the sum wraps where a wasm offset would trap.
    pub wraps: bool,
    /// In bytes, of the low element.
    pub offset: u32,
}

impl Access {
    pub fn is_tested(&self) -> bool {
        matches!(self.form, Form::Tested { .. })
    }

    /// The offset of this element itself.
    pub fn byte_offset(&self) -> u64 {
        u64::from(self.offset) + (u64::from(self.high) << self.view.shift())
    }
}

/// How an access stays exact, which also says what its first operand is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Not decided yet: the operand is a `Probe`.
    Open,
    /// The operand is a `Guard`.
    Guarded,
    /// Tests its own index, which reads `undefined` when it is misaligned or out of bounds.
    Tested { below_2_gib: bool },
    /// Known to be aligned and in bounds.
    Direct,
    /// Known to be in bounds, and made through the DataView.
    Unaligned,
}

/// The element index of `operand + origin` when that is aligned and `last` further elements are in
/// bounds. Otherwise an object that makes each access exactly: see `recipes/j/detours.js`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Guard {
    pub memory: u8,
    /// Any view with the accesses' element size.
    pub view: View,
    pub below_2_gib: bool,
    pub last: u16,
    pub origin: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Function(Name),
    Helper(Helper),
    /// The array of one table's functions of one type. The first operand is the index.
    Indirect(Name),
}

/// Every pass matches on it, and a plain tag is quicker to read than one folded into a field.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Op {
    Int(i32),
    Float(f64),
    Null,
    Name(Name),
    /// The signature string of a type index.
    Signature(u32),
    Get(Var),
    Set(Var),
    Global(Name),
    SetGlobal(Name),
    Binary(Binary),
    Compare(Relation, Domain),
    IsNull,
    Not,
    /// `&&` and `||`, as 0 or 1.
    Both,
    Either,
    /// Condition, then, else.
    Select,
    Arithmetic(Arithmetic),
    Negate,
    /// The number of a float that may be a boxed NaN.
    Unbox,
    /// Its bits if it is one, or else zero.
    BoxedWord {
        high: bool,
    },
    /// An i32 read as unsigned, as a double.
    Unsigned,
    /// A double truncated and wrapped to an i32.
    Truncate,
    Cast(Cast),
    MemorySize(u8),
    /// Opens a wasm load or store, whose parts follow. Once guards are placed, one that remains
    /// is a check that traps unless the span is in bounds.
    Probe(Span),
    Guard(Guard),
    Load(Access),
    Store(Access),
    Call(Callee, List),
    TrapIf(Trap),
    Block(Label),
    Loop(Label),
    If(Label),
    Else(Label),
    End(Label),
    Br(Label),
    BrIf(Label),
    /// The last target is the default.
    BrTable(List),
    Return,
    Unreachable,
}

/// How far an instruction may move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    /// Reads state, and may trap out of bounds. Two such traps cannot be told apart.
    Read,
    /// Changes state, or traps in another way.
    Write,
    Control,
}

impl Op {
    #[inline]
    pub fn effect(&self) -> Effect {
        use Op::*;
        match self {
            Global(_) | MemorySize(_) | Probe(_) | Load(_) => Effect::Read,
            Call(Callee::Helper(helper), _) => helper.effect(),
            SetGlobal(_) | Store(_) | Call(..) | TrapIf(_) => Effect::Write,
            Block(_) | Loop(_) | If(_) | Else(_) | End(_) | Br(_) | BrIf(_) | BrTable(_) | Return
            | Unreachable => Effect::Control,
            _ => Effect::Pure,
        }
    }

    /// Whether it must run even if nothing uses its value.
    #[inline]
    pub fn is_kept(&self) -> bool {
        self.effect() >= Effect::Write || matches!(self, Op::Probe(_))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Op::Int(_) | Op::Float(_) | Op::Null | Op::Name(_) | Op::Signature(_))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Inst {
    pub op: Op,
    /// Unused places hold `Id::NONE`.
    pub operands: [Id; 3],
    /// For an i32, the bits that may be 1. Read as unsigned, it is also an upper bound.
    pub mask: u32,
}

pub const ANY_BITS: u32 = u32::MAX;

impl Inst {
    pub fn new(op: Op, operands: &[Id], mask: u32) -> Self {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Id::NONE);
        Self { op, operands: [operand(0), operand(1), operand(2)], mask }
    }

    pub fn is_non_negative(&self) -> bool {
        self.mask >> 31 == 0
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub code: Vec<Inst>,
    pub arguments: Vec<Id>,
    pub targets: Vec<Label>,
    pub params: Vec<Var>,
    pub vars: u32,
    pub labels: u32,
}

impl std::ops::Index<Id> for Function {
    type Output = Inst;

    fn index(&self, id: Id) -> &Inst {
        &self.code[id.index()]
    }
}

impl Function {
    #[inline]
    pub fn for_each_operand(&self, inst: &Inst, mut visit: impl FnMut(usize, Id)) {
        for (place, &operand) in inst.operands.iter().enumerate() {
            if operand == Id::NONE {
                break;
            }
            visit(place, operand);
        }
        if let Op::Call(_, list) = inst.op {
            for &argument in &self.arguments[list.range()] {
                visit(inst.operands.len(), argument);
            }
        }
    }

    /// Sets each operand's entry in `marks`, and perhaps the first, which is the constant 0's. That spares a
    /// branch on how many operands there are.
    #[inline]
    pub fn mark_operands(&self, inst: &Inst, marks: &mut [bool]) {
        for operand in inst.operands {
            marks[(operand.0 as i32).max(0) as usize] = true;
        }
        if let Op::Call(_, list) = inst.op {
            self.arguments[list.range()].iter().for_each(|argument| marks[argument.index()] = true);
        }
    }

    /// Stores the arguments of a call.
    pub fn list(&mut self, arguments: &[Id]) -> List {
        let start = self.arguments.len() as u32;
        self.arguments.extend_from_slice(arguments);
        List { start, len: arguments.len() as u32 }
    }

    pub fn targets_of<'a>(&'a self, op: &'a Op) -> &'a [Label] {
        match op {
            Op::Br(label) | Op::BrIf(label) => std::slice::from_ref(label),
            Op::BrTable(list) => &self.targets[list.range()],
            _ => &[],
        }
    }

    /// Whether it is a global plus something, as is the address of a frame on the module's own stack.
    pub fn is_stack_frame(&self, inst: &Inst) -> bool {
        inst.op == Op::Binary(Binary::Add) && matches!(self[inst.operands[0]].op, Op::Global(_))
    }

    pub fn constant(&self, id: Id) -> Option<i32> {
        match self[id].op {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }
}
