//! The values that generated code takes from the runtime in `recipes/j/`.

use super::ir::Effect;
use super::runtime::Part;

macro_rules! helpers {
    ($($variant:ident: $name:literal, $part:ident, $effect:ident;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Helper { $($variant),* }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Self::$variant),*];

            /// Its name in the runtime.
            pub fn source_name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn part(self) -> Part {
                match self { $(Self::$variant => Part::$part),* }
            }

            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => Effect::$effect),* }
            }
        }
    };
}

// The most used come first, as they get the shortest names.
helpers! {
    Detour: "detour", Memory, Pure;
    OutOfBounds: "outOfBounds", Memory, Write;
    Unreachable: "unreachable", Core, Pure;
    Imul: "imul", Imul, Pure;
    Fround: "fround", Floats, Pure;
    Trap: "trap", Core, Write;
    BadCall: "badCall", Table, Write;
    ScratchI32: "scratchI32", Floats, Pure;
    ScratchF32: "scratchF32", Floats, Pure;
    ScratchF64: "scratchF64", Floats, Pure;
    Clz: "clz", BitCounts, Pure;
    Ctz: "ctz", BitCounts, Pure;
    Popcnt: "popcnt", BitCounts, Pure;
    Abs: "abs", Floats, Pure;
    Ceil: "ceil", Floats, Pure;
    Floor: "floor", Floats, Pure;
    Sqrt: "sqrt", Floats, Pure;
    Min: "min", Floats, Pure;
    Max: "max", Floats, Pure;
    Trunc: "trunc", Floats, Pure;
    Nearest: "nearest", Floats, Pure;
    HighWord: "highWord", Floats, Pure;
    SingleFromLong: "singleFromLong", Floats, Pure;
    DivideS: "divideSigned", Divide, Write;
    DivideU: "divideUnsigned", Divide, Write;
    RemainderS: "remainderSigned", Divide, Write;
    RemainderU: "remainderUnsigned", Divide, Write;
    DivisionHigh: "divisionHigh", Divide, Read;
    MemoryGrow: "growMemory", Memory, Write;
    MemoryInit: "initMemory", Data, Write;
    MemoryCopy: "copyBetweenMemories", Bulk, Write;
    DropSegment: "dropSegment", Core, Write;
    Typed: "typed", Core, Pure;
    TableGet: "getEntry", Table, Write;
    TableSet: "setEntry", Table, Write;
    TableSize: "tableSize", Table, Read;
    TableGrow: "growTable", Table, Write;
    TableFill: "fillTable", BulkTable, Write;
    TableCopy: "copyTable", BulkTable, Write;
    TableInit: "initTable", Table, Write;
    Verify: "verify", Verify, Write;
    Export: "exportFunction", Core, Write;
    ImportFunction: "importFunction", Core, Write;
    ImportMemory: "importMemory", Imports, Write;
    ImportTable: "importTable", Imports, Write;
    ImportGlobal: "importGlobal", Imports, Write;
    GlobalGetter: "globalGetter", Imports, Write;
    GlobalSetter: "globalSetter", Imports, Write;
    ExportGlobal: "exportGlobal", Global, Write;
    ExportMemory: "exportMemory", Memory, Write;
    NewMemory: "newMemory", Memory, Write;
    NewTable: "newTable", Table, Write;
    Elements: "elements", Table, Write;
    Dispatch: "dispatchArray", Table, Write;
    DataView: "fastDataView", DataView, Write;
    Copier: "copier", Bulk, Write;
    Filler: "filler", Bulk, Write;
    Decode: "decode", Data, Write;
    WriteData: "writeData", Data, Write;
}
