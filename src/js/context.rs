//! What the compiler needs to know of the whole module while it works on one function.

use rustc_hash::FxHashMap;
use wasmparser::{FuncType, ValType};

use super::names::{Counts, Name, Names};
use crate::wasm::{ConstOp, Module};

/// Where a global's value lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Constant(i32),
    Variable,
    /// Imported and mutable, so reached through functions.
    Accessors,
}

pub struct Context<'a> {
    pub module: &'a Module<'a>,
    pub names: Names,
    pub globals: Vec<(ValType, Storage)>,
    /// How many result variables the function with the most results needs.
    pub result_slots: u32,
    /// For each type, the first that equals it.
    canonical: Vec<u32>,
    /// By function index, what to add to its identifier so that stack traces name it.
    suffixes: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a Module<'a>, keeps_names: bool) -> Self {
        let words =
            |ty: &FuncType| ty.results().iter().map(|&ty| 1 + u32::from(ty == ValType::I64)).sum::<u32>();
        // An imported i64 global's getter needs one, whatever the types.
        let result_slots = module.types.iter().map(words).max().unwrap_or(0).max(2) - 1;
        let names = Names::new(&Counts {
            memories: module.memories.len() as u32,
            results: result_slots,
            globals: module.globals.len() as u32,
            tables: module.tables.len() as u32,
            functions: module.funcs.len() as u32,
            elements: module.elements.len() as u32,
            data: module.data.len() as u32,
            types: module.types.len() as u32,
        });
        let globals = module.globals.iter().map(|global| {
            let storage = match (global.ty.mutable, global.init.as_ref().map(|init| init.single())) {
                (true, None) => Storage::Accessors,
                (false, Some(Some(ConstOp::I32(value)))) => Storage::Constant(value),
                _ => Storage::Variable,
            };
            (global.ty.content_type, storage)
        });
        let mut firsts = FxHashMap::default();
        let canonical =
            (0..).zip(&module.types).map(|(index, ty)| *firsts.entry(ty).or_insert(index)).collect();
        let named = if keeps_names { module.funcs.len() as u32 } else { 0 };
        let suffixes =
            (0..named).map(|index| module.func_name(index).map(suffix).unwrap_or_default()).collect();
        Self { module, names, globals: globals.collect(), result_slots, canonical, suffixes }
    }

    pub fn ty(&self, index: u32) -> &'a FuncType {
        &self.module.types[index as usize]
    }

    pub fn canonical_type(&self, index: u32) -> u32 {
        self.canonical[index as usize]
    }

    pub fn type_index(&self, function: u32) -> u32 {
        self.module.funcs[function as usize]
    }

    pub fn function_type(&self, function: u32) -> &'a FuncType {
        self.module.func_type(function)
    }

    /// The size that the memory never falls below, in bytes.
    pub fn minimum_size(&self, memory: u8) -> u64 {
        self.module.memories[memory as usize].initial << 16
    }

    pub fn write_name(&self, name: Name, out: &mut String) {
        name.write(out);
        if !self.suffixes.is_empty()
            && let Some(function) = self.names.function_index(name)
        {
            out.push_str(&self.suffixes[function as usize]);
        }
    }

    /// The same, for a name that may be the function `owner`'s own.
    pub fn write_name_in(&self, owner: Name, name: Name, out: &mut String) {
        let Some(number) = name.own_number() else { return self.write_name(name, out) };
        self.write_name(owner, out);
        out.extend(["$$", itoa::Buffer::new().format(number)]);
    }

    /// Writes a type as the runtime reads it, such as `"ii:l"`.
    pub fn write_signature(&self, type_index: u32, out: &mut String) {
        let ty = self.ty(type_index);
        out.push('"');
        out.extend(ty.params().iter().map(|&ty| type_letter(ty)));
        out.push(':');
        out.extend(ty.results().iter().map(|&ty| type_letter(ty)));
        out.push('"');
    }
}

pub fn type_letter(ty: ValType) -> char {
    match ty {
        ValType::I64 => 'l',
        ValType::F32 => 'f',
        ValType::F64 => 'd',
        ValType::Ref(reference) if reference.is_func_ref() => 'a',
        ValType::Ref(_) => 'e',
        _ => 'i',
    }
}

fn suffix(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.flat_map(|word| ["$", word]).collect()
}
