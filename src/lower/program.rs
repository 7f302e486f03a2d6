//! A module that passes can edit.
//!
//! No pass ever renumbers: new entities are appended, imports included, and an entity stops being an
//! import by losing its `import`. `link` puts imports first and drops whatever nothing refers to, so
//! a pass may add every helper that it might need.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wasm_encoder::reencode::Error as ReencodeError;
use wasm_encoder::{BlockType, ExportKind, FuncType, GlobalType, MemoryType, TableType, ValType};
use wasmparser::ExternalKind;

use super::code::Code;
use crate::error::{Error, Result};
use crate::wasm::{Const, ConstOp, Element, Facts, Feature, Mode, Module, Scan, SiteKind};

pub struct Program<'a> {
    pub types: Types,
    pub funcs: Vec<Func<'a>>,
    pub tables: Vec<Entity<'a, TableType>>,
    pub memories: Vec<Entity<'a, MemoryType>>,
    pub globals: Vec<Global<'a>>,
    /// Each with the index of its type.
    pub tags: Vec<Entity<'a, u32>>,
    pub exports: Vec<Export<'a>>,
    pub start: Option<u32>,
    pub elements: Vec<Element>,
    pub data: Vec<Data<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportName<'a> {
    pub module: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

/// With neither an import nor a body, a function has been pruned.
#[derive(Default)]
pub struct Func<'a> {
    pub ty: u32,
    pub import: Option<ImportName<'a>>,
    pub body: Option<Body<'a>>,
    /// The function that a reference to this one really refers to.
    pub referenced_as: Option<u32>,
    /// The function of the original module whose name this one carries.
    pub origin: Option<u32>,
}

/// Local declarations and instructions, borrowed from the original module until a pass changes them.
pub struct Body<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub facts: Cow<'a, Facts>,
}

pub struct Entity<'a, T> {
    pub ty: T,
    pub import: Option<ImportName<'a>>,
}

pub struct Global<'a> {
    pub ty: GlobalType,
    pub import: Option<ImportName<'a>>,
    /// Zero, for an import.
    pub init: Const,
}

pub struct Data<'a> {
    pub mode: Mode,
    pub bytes: Cow<'a, [u8]>,
}

pub struct Export<'a> {
    pub name: Cow<'a, str>,
    pub kind: ExportKind,
    pub index: u32,
    /// Exports the function as a table would hold it: see `Func::referenced_as`.
    pub is_reference: bool,
}

impl<'a> Program<'a> {
    pub fn new(module: &Module<'a>, scan: &'a Scan) -> Result<Self> {
        let types = module.types.iter().map(|ty| ty.clone().try_into()).collect::<Result<_, _>>()?;
        let func = |(index, &ty)| Func { ty, origin: Some(index), ..Func::default() };
        let export = |export: &wasmparser::Export<'a>| Export {
            name: export.name.into(),
            kind: export.kind.into(),
            index: export.index,
            is_reference: false,
        };
        let mut program = Self {
            types: Types::new(types),
            funcs: (0..).zip(&module.funcs).map(func).collect(),
            tables: Vec::new(),
            memories: module.memories.iter().map(|&ty| Entity { ty: ty.into(), import: None }).collect(),
            globals: Vec::new(),
            tags: module.tags.iter().map(|&ty| Entity { ty, import: None }).collect(),
            exports: module.exports.iter().map(export).collect(),
            start: module.start,
            elements: module.elements.clone(),
            data: module
                .data
                .iter()
                .map(|data| Data { mode: data.mode.clone(), bytes: data.bytes.into() })
                .collect(),
        };
        let defined = program.funcs.iter_mut().skip(module.imported_funcs() as usize);
        for (func, (body, facts)) in defined.zip(module.bodies.iter().zip(&scan.bodies)) {
            func.body = Some(Body { bytes: body.as_bytes().into(), facts: Cow::Borrowed(facts) });
        }
        for &table in &module.tables {
            program.tables.push(Entity { ty: table.try_into()?, import: None });
        }
        for global in &module.globals {
            let ty: GlobalType = global.ty.try_into()?;
            let init = global.init.as_ref().map_or_else(|| zero(ty.val_type).into(), Const::folded);
            program.globals.push(Global { ty, import: None, init });
        }
        for (kind, index, import) in module.indexed_imports() {
            *program.import_of(kind, index) =
                Some(ImportName { module: import.module.into(), name: import.name.into() });
        }
        Ok(program)
    }

    pub fn import_of(&mut self, kind: ExternalKind, index: u32) -> &mut Option<ImportName<'a>> {
        match kind {
            ExternalKind::Func | ExternalKind::FuncExact => &mut self.funcs[index as usize].import,
            ExternalKind::Table => &mut self.tables[index as usize].import,
            ExternalKind::Memory => &mut self.memories[index as usize].import,
            ExternalKind::Global => &mut self.globals[index as usize].import,
            ExternalKind::Tag => &mut self.tags[index as usize].import,
        }
    }

    pub fn func_type(&self, func: u32) -> &FuncType {
        &self.types[self.funcs[func as usize].ty]
    }

    pub fn bodies(&self) -> impl Iterator<Item = (u32, &Body<'a>)> {
        (0..).zip(&self.funcs).filter_map(|(index, func)| Some((index, func.body.as_ref()?)))
    }

    /// The index of every site of this kind, in any body.
    pub fn indices(&self, kind: SiteKind) -> impl Iterator<Item = u32> {
        self.bodies().flat_map(move |(_, body)| body.facts.indices(kind))
    }

    /// Whether an instruction or a local needs `feature`. Signatures and globals are not looked at.
    pub fn code_uses(&self, feature: Feature) -> bool {
        self.bodies().any(|(_, body)| body.facts.features.has(feature))
    }

    /// Reserves an index for a function, which `define` must then give a body.
    pub fn declare(&mut self, params: &[ValType], results: &[ValType]) -> u32 {
        let ty = self.types.intern(params, results);
        self.funcs.push(Func { ty, ..Func::default() });
        self.funcs.len() as u32 - 1
    }

    pub fn define(&mut self, func: u32, code: Code) -> Result<()> {
        self.funcs[func as usize].body = Some(code.close()?);
        Ok(())
    }

    /// `write` leaves out the final `end`.
    pub fn add_func(
        &mut self,
        params: &[ValType],
        results: &[ValType],
        write: impl FnOnce(&mut Code),
    ) -> Result<u32> {
        let mut code = Code::new(params.len());
        write(&mut code);
        let func = self.declare(params, results);
        self.define(func, code)?;
        Ok(func)
    }

    /// Adds a mutable global that starts as zero or null.
    pub fn add_global(&mut self, val_type: ValType) -> u32 {
        let ty = GlobalType { val_type, mutable: true, shared: false };
        self.globals.push(Global { ty, import: None, init: zero(val_type).into() });
        self.globals.len() as u32 - 1
    }

    pub fn add_export(&mut self, name: String, kind: ExportKind, index: u32) {
        self.exports.push(Export { name: name.into(), kind, index, is_reference: false });
    }

    /// The function that `ref.func` or an element segment gets when it names `func`.
    pub fn referent(&self, mut func: u32) -> u32 {
        while let Some(next) = self.funcs[func as usize].referenced_as {
            func = next;
        }
        func
    }

    /// Every function that a table could come to hold, as named, in order.
    pub fn referenced_funcs(&self) -> Vec<u32> {
        let items = self.elements.iter().flat_map(|element| &element.items);
        let constants = items.chain(self.globals.iter().flat_map(|global| &global.init.0));
        let constants =
            constants.filter_map(|op| if let ConstOp::Func(func) = op { Some(*func) } else { None });
        let exports = self.exports.iter().filter(|export| export.is_reference).map(|export| export.index);
        let mut funcs: Vec<_> = constants.chain(exports).chain(self.indices(SiteKind::RefFunc)).collect();
        funcs.sort_unstable();
        funcs.dedup();
        funcs
    }
}

/// The value that a local of this type starts with.
pub fn zero(ty: ValType) -> ConstOp {
    match ty {
        ValType::I32 => ConstOp::I32(0),
        ValType::I64 => ConstOp::I64(0),
        ValType::F32 => ConstOp::F32(0),
        ValType::F64 => ConstOp::F64(0),
        ValType::V128 => ConstOp::V128([0; 16]),
        ValType::FUNCREF => ConstOp::Null(wasmparser::RefType::FUNCREF),
        ValType::EXNREF => ConstOp::Null(wasmparser::RefType::EXNREF),
        ValType::Ref(_) => ConstOp::Null(wasmparser::RefType::EXTERNREF),
    }
}

/// Function types by index. Equal types may have several indices; the first is the canonical one.
pub struct Types {
    list: Vec<FuncType>,
    canonical: Vec<u32>,
    index: FxHashMap<FuncType, u32>,
}

impl Types {
    fn new(list: Vec<FuncType>) -> Self {
        let mut index = FxHashMap::default();
        let canonical = (0..).zip(&list).map(|(at, ty)| *index.entry(ty.clone()).or_insert(at)).collect();
        Self { list, canonical, index }
    }

    pub fn intern(&mut self, params: &[ValType], results: &[ValType]) -> u32 {
        let ty = FuncType::new(params.iter().copied(), results.iter().copied());
        *self.index.entry(ty).or_insert_with_key(|ty| {
            let index = self.list.len() as u32;
            self.list.push(ty.clone());
            self.canonical.push(index);
            index
        })
    }

    pub fn canonical(&self, ty: u32) -> u32 {
        self.canonical[ty as usize]
    }

    pub fn all(&self) -> &[FuncType] {
        &self.list
    }

    /// Changes every type in place, so that no instruction that names one has to change.
    pub fn map(&mut self, change: impl Fn(&FuncType) -> FuncType) {
        *self = Self::new(self.list.iter().map(change).collect());
    }

    /// Interns the parameters and the results of each type alone, for `block` to find.
    pub fn intern_halves(&mut self) {
        for ty in self.list.clone() {
            self.intern(ty.params(), &[]);
            self.intern(&[], ty.results());
        }
    }

    /// The shortest block type. Bodies are rewritten in parallel, so one that needs an index must
    /// have been interned before.
    pub fn block(&self, params: &[ValType], results: &[ValType]) -> Result<BlockType> {
        match (params, results) {
            ([], []) => Ok(BlockType::Empty),
            ([], [result]) => Ok(BlockType::Result(*result)),
            _ => {
                let ty = FuncType::new(params.iter().copied(), results.iter().copied());
                let index =
                    self.index.get(&ty).ok_or_else(|| Error::bug(format!("{ty:?} is not interned")))?;
                Ok(BlockType::FunctionType(*index))
            }
        }
    }

    /// The parameters and results of a block.
    pub fn of_block(&self, ty: wasmparser::BlockType) -> Result<FuncType> {
        Ok(match ty {
            wasmparser::BlockType::Empty => FuncType::new([], []),
            wasmparser::BlockType::Type(result) => FuncType::new([], [result.try_into()?]),
            wasmparser::BlockType::FuncType(index) => self[index].clone(),
        })
    }
}

impl std::ops::Index<u32> for Types {
    type Output = FuncType;

    fn index(&self, ty: u32) -> &FuncType {
        &self.list[ty as usize]
    }
}

impl From<ReencodeError> for Error {
    fn from(error: ReencodeError) -> Self {
        match error {
            ReencodeError::ParseError(error) => error.into(),
            error => Self::bug(format!("cannot encode the module: {error}")),
        }
    }
}
