//! A module's sections, decoded. Function bodies and data stay slices of the file.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use wasmparser::{
    CompositeInnerType, CustomSectionReader, DataKind, ElementItems, ElementKind, Export, ExternalKind,
    FuncType, FunctionBody, GlobalType, Import, KnownCustom, MemoryType, Name, Parser, Payload, RefType,
    TableType, TypeRef,
};

use super::constant::{Const, ConstOp};
use super::{Feature, Features, identify};
use crate::error::{Error, Result};

/// Every index space lists its imports first, as the specification numbers them.
///
/// Parsing checks that the indices in these fields are in range; `Scan::of` validates the rest.
#[derive(Default)]
pub struct Module<'a> {
    pub bytes: &'a [u8],
    /// A struct or array type, which reach refuses, stands here as `[] -> []`.
    pub types: Vec<FuncType>,
    pub imports: Vec<Import<'a>>,
    /// The type index of each function.
    pub funcs: Vec<u32>,
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<Global>,
    /// The type index of each tag.
    pub tags: Vec<u32>,
    pub exports: Vec<Export<'a>>,
    pub start: Option<u32>,
    pub elements: Vec<Element>,
    pub data: Vec<Data<'a>>,
    pub has_data_count: bool,
    /// What an engine needs just to decode the segments' headers.
    pub segment_encodings: Features,
    /// The bodies of the functions that follow the imported ones.
    pub bodies: Vec<FunctionBody<'a>>,
    pub customs: Vec<CustomSectionReader<'a>>,
    func_names: OnceLock<FxHashMap<u32, String>>,
}

#[derive(Debug, Clone)]
pub struct Global {
    pub ty: GlobalType,
    /// `None` for an import.
    pub init: Option<Const>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mode {
    /// Copied into table or memory `target` at instantiation.
    Active {
        target: u32,
        offset: Const,
    },
    Passive,
    Declared,
}

#[derive(Debug, Clone)]
pub struct Element {
    pub mode: Mode,
    pub ty: RefType,
    /// Each is `Func`, `Null` or `Global`.
    pub items: Vec<ConstOp>,
}

#[derive(Debug, Clone)]
pub struct Data<'a> {
    pub mode: Mode,
    pub bytes: &'a [u8],
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        identify::check_is_module(bytes)?;
        let mut module = Self { bytes, ..Self::default() };
        for payload in Parser::new(0).parse_all(bytes) {
            module.read(payload.map_err(identify::unreadable)?).map_err(identify::name_limits)?;
        }
        identify::check_is_linked(&module)?;
        module.check_indices()?;
        Ok(module)
    }

    pub fn imported_funcs(&self) -> u32 {
        (self.funcs.len() - self.bodies.len()) as u32
    }

    pub fn func_type(&self, func: u32) -> &FuncType {
        &self.types[self.funcs[func as usize] as usize]
    }

    pub fn tag_type(&self, tag: u32) -> &FuncType {
        &self.types[self.tags[tag as usize] as usize]
    }

    /// `None` for an import.
    pub fn body(&self, func: u32) -> Option<&FunctionBody<'a>> {
        self.bodies.get(func.checked_sub(self.imported_funcs())? as usize)
    }

    pub fn custom(&self, name: &str) -> Option<&CustomSectionReader<'a>> {
        self.customs.iter().find(|section| section.name() == name)
    }

    /// Each import, with its index among the entities of its kind.
    pub fn indexed_imports(&self) -> impl Iterator<Item = (ExternalKind, u32, &Import<'a>)> {
        let mut counts = [0; 5];
        self.imports.iter().map(move |import| {
            let (kind, space) = match import.ty {
                TypeRef::Func(_) | TypeRef::FuncExact(_) => (ExternalKind::Func, 0),
                TypeRef::Table(_) => (ExternalKind::Table, 1),
                TypeRef::Memory(_) => (ExternalKind::Memory, 2),
                TypeRef::Global(_) => (ExternalKind::Global, 3),
                TypeRef::Tag(_) => (ExternalKind::Tag, 4),
            };
            counts[space] += 1;
            (kind, counts[space] - 1, import)
        })
    }

    /// Every imported or exported entity.
    pub fn boundary(&self) -> impl Iterator<Item = (ExternalKind, u32)> {
        let imports = self.indexed_imports().map(|(kind, index, _)| (kind, index));
        imports.chain(self.exports.iter().map(|export| (export.kind, export.index)))
    }

    /// The subsections of `name`, up to the first damaged one: engines ignore damage there too.
    pub fn names(&self) -> impl Iterator<Item = Name<'a>> + use<'a> {
        let reader = self.custom("name").and_then(|section| match section.as_known() {
            KnownCustom::Name(reader) => Some(reader),
            _ => None,
        });
        reader.into_iter().flatten().map_while(|name| name.ok())
    }

    /// The function's name in the `name` section, else the name it is exported or imported by.
    pub fn func_name(&self, func: u32) -> Option<&str> {
        let names = self.func_names.get_or_init(|| {
            let imports = self.indexed_imports().map(|(kind, index, import)| (kind, index, import.name));
            let exports = self.exports.iter().rev().map(|export| (export.kind, export.index, export.name));
            let outer = imports.chain(exports).filter(|(kind, ..)| *kind == ExternalKind::Func);
            let mut names: FxHashMap<_, _> = outer.map(|(_, index, name)| (index, name.to_owned())).collect();
            for subsection in self.names() {
                if let Name::Function(map) = subsection {
                    names.extend(map.into_iter().map_while(|n| n.ok()).map(|n| (n.index, n.name.to_owned())));
                }
            }
            names
        });
        names.get(&func).map(String::as_str)
    }

    /// How messages refer to a function: "function 12 (`name`)".
    pub fn describe_func(&self, func: u32) -> String {
        match self.func_name(func) {
            Some(name) => format!("function {func} (`{}`)", name.escape_debug()),
            None => format!("function {func}"),
        }
    }

    fn read(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(section) => {
                for group in section {
                    self.types.extend(group?.into_types().map(|ty| match ty.composite_type.inner {
                        CompositeInnerType::Func(ty) => ty,
                        _ => FuncType::new([], []),
                    }));
                }
            }
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    self.add_import(import?);
                }
            }
            Payload::FunctionSection(section) => {
                for ty in section {
                    self.funcs.push(ty?);
                }
            }
            Payload::TableSection(section) => {
                for table in section {
                    self.tables.push(table?.ty);
                }
            }
            Payload::MemorySection(section) => {
                for memory in section {
                    self.memories.push(memory?);
                }
            }
            Payload::TagSection(section) => {
                for tag in section {
                    self.tags.push(tag?.func_type_idx);
                }
            }
            Payload::GlobalSection(section) => {
                for global in section {
                    let global = global?;
                    self.globals.push(Global { ty: global.ty, init: Some(Const::read(&global.init_expr)?) });
                }
            }
            Payload::ExportSection(section) => {
                self.exports = section.into_iter().collect::<Result<_, _>>()?
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(section) => {
                for element in section {
                    let element = element?;
                    self.note_header(element.range.start, Feature::ReferenceTypes);
                    self.elements.push(read_element(element)?);
                }
            }
            Payload::DataCountSection { .. } => self.has_data_count = true,
            Payload::DataSection(section) => {
                for data in section {
                    let data = data?;
                    self.note_header(data.range.start, Feature::BulkMemory);
                    let mode = match data.kind {
                        DataKind::Passive => Mode::Passive,
                        DataKind::Active { memory_index, offset_expr } => {
                            Mode::Active { target: memory_index, offset: Const::read(&offset_expr)? }
                        }
                    };
                    self.data.push(Data { mode, bytes: data.data });
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::CustomSection(section) => self.customs.push(section),
            _ => {}
        }
        Ok(())
    }

    /// The MVP has only the header 0. Engines that lack reference types differ over the others for elements.
    fn note_header(&mut self, at: u64, feature: Feature) {
        if self.bytes[at as usize] != 0 {
            self.segment_encodings = self.segment_encodings.with(feature);
        }
    }

    fn add_import(&mut self, import: Import<'a>) {
        match import.ty {
            TypeRef::Func(ty) | TypeRef::FuncExact(ty) => self.funcs.push(ty),
            TypeRef::Table(ty) => self.tables.push(ty),
            TypeRef::Memory(ty) => self.memories.push(ty),
            TypeRef::Global(ty) => self.globals.push(Global { ty, init: None }),
            TypeRef::Tag(ty) => self.tags.push(ty.func_type_idx),
        }
        self.imports.push(import);
    }

    fn check_indices(&self) -> Result<()> {
        let invalid = |cause: String| {
            Err(Error::input(format!("invalid WebAssembly: {cause}"))
                .remedy("rebuild the package, or download it again"))
        };
        if let Some(ty) = self.funcs.iter().chain(&self.tags).find(|ty| **ty as usize >= self.types.len()) {
            return invalid(format!("type {ty} is used but not defined"));
        }
        for export in &self.exports {
            let count = match export.kind {
                ExternalKind::Func | ExternalKind::FuncExact => self.funcs.len(),
                ExternalKind::Table => self.tables.len(),
                ExternalKind::Memory => self.memories.len(),
                ExternalKind::Global => self.globals.len(),
                ExternalKind::Tag => self.tags.len(),
            };
            if export.index as usize >= count {
                return invalid(format!("the export {:?} refers to nothing", export.name));
            }
        }
        Ok(())
    }
}

fn read_element(element: wasmparser::Element<'_>) -> Result<Element> {
    let mode = match element.kind {
        ElementKind::Passive => Mode::Passive,
        ElementKind::Declared => Mode::Declared,
        ElementKind::Active { table_index, offset_expr } => {
            Mode::Active { target: table_index.unwrap_or(0), offset: Const::read(&offset_expr)? }
        }
    };
    let (ty, items): (_, Result<_>) = match element.items {
        ElementItems::Functions(funcs) => {
            (RefType::FUNCREF, funcs.into_iter().map(|func| Ok(ConstOp::Func(func?))).collect())
        }
        ElementItems::Expressions(ty, exprs) => {
            let item = |expr| Ok(Const::read(&expr)?.single().unwrap_or(ConstOp::Refused));
            (ty, exprs.into_iter().map(|expr| item(expr?)).collect())
        }
    };
    Ok(Element { mode, ty, items: items? })
}
