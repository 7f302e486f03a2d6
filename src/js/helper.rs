//! The values that generated code takes from the runtime in `recipes/j/`.

use super::ir::Effect;

macro_rules! helpers {
    ($($variant:ident: $name:literal, $effect:ident;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Helper { $($variant),* }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Self::$variant),*];

            /// Its name in the runtime.
            pub fn source_name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            #[inline]
            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => Effect::$effect),* }
            }
        }
    };
}

// The most used come first, as they get the shortest names.
helpers! {
    OutOfBounds: "outOfBounds", Write;
    Unreachable: "unreachable", Pure;
    Imul: "imul", Pure;
    Zero: "zero", Pure;
    Fround: "fround", Pure;
    Trap: "trap", Write;
    BadCall: "badCall", Write;
    ScratchI32: "scratchI32", Pure;
    ScratchF32: "scratchF32", Pure;
    ScratchF64: "scratchF64", Pure;
    Clz: "clz", Pure;
    Ctz: "ctz", Pure;
    Popcnt: "popcnt", Pure;
    Abs: "abs", Pure;
    Ceil: "ceil", Pure;
    Floor: "floor", Pure;
    Sqrt: "sqrt", Pure;
    Min: "min", Pure;
    Max: "max", Pure;
    Trunc: "trunc", Pure;
    Nearest: "nearest", Pure;
    BoxNan: "boxNan", Pure;
    StoreNan: "storeNan", Write;
    HighWord: "highWord", Pure;
    SingleFromLong: "singleFromLong", Pure;
    DivideS: "divideSigned", Write;
    DivideU: "divideUnsigned", Write;
    RemainderS: "remainderSigned", Write;
    RemainderU: "remainderUnsigned", Write;
    DivisionHigh: "divisionHigh", Read;
    MemoryGrow: "growMemory", Write;
    ManyTurns: "MANY_TURNS", Pure;
    CopyTurns: "copyTurns", Write;
    FillTurns: "fillTurns", Write;
    JoinTurns: "joinTurns", Write;
    LastCarry: "lastCarry", Read;
    MemoryInit: "initMemory", Write;
    MemoryCopy: "copyBetweenMemories", Write;
    DropSegment: "dropSegment", Write;
    Typed: "typed", Pure;
    TableGet: "getEntry", Write;
    TableSet: "setEntry", Write;
    TableSize: "tableSize", Read;
    TableGrow: "growTable", Write;
    TableFill: "fillTable", Write;
    TableCopy: "copyTable", Write;
    TableInit: "initTable", Write;
    Verify: "verify", Write;
    Export: "exportFunction", Write;
    ImportFunction: "importFunction", Write;
    ImportMemory: "importMemory", Write;
    ImportTable: "importTable", Write;
    ImportGlobal: "importGlobal", Write;
    GlobalGetter: "globalGetter", Write;
    GlobalSetter: "globalSetter", Write;
    ExportGlobal: "exportGlobal", Write;
    ExportMemory: "exportMemory", Write;
    NewMemory: "newMemory", Write;
    NewTable: "newTable", Write;
    NewExportedTable: "newExportedTable", Write;
    Elements: "elements", Write;
    Dispatch: "dispatchArray", Write;
    DataView: "fastDataView", Write;
    Detourer: "detourer", Write;
    Copier: "copier", Write;
    Filler: "filler", Write;
    Decode: "decode", Write;
    DecodeInto: "decodeInto", Write;
}
