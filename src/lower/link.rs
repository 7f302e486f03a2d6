//! Encodes a program: drops what nothing refers to, numbers imports first, and joins the bodies.

use std::cmp::Reverse;

use rayon::prelude::*;
use wasm_encoder::{
    ConstExpr, DataCountSection, DataSection, ElementSection, Elements, Encode, EntityType, ExportKind,
    ExportSection, FunctionSection, GlobalSection, ImportSection, MemorySection, RefType, Section, SectionId,
    StartSection, TableSection, TagKind, TagSection, TagType, TypeSection,
};

use super::code::instruction_of;
use super::live::{Item, Live};
use super::program::{Body, ImportName, Program};
use super::prune;
use super::renumber::Numbering;
use crate::error::{Error, Result};
use crate::wasm::{ConstOp, Mode, SiteKind};

/// The new index of something that was dropped.
pub const DROPPED: u32 = u32::MAX;

/// Appends every section but the custom ones to `out`.
pub fn link(program: &Program<'_>, keeps_all_imports: bool, out: &mut Vec<u8>) -> Result<Numbering> {
    let live = Live::with_whole_tables(program, prune::roots(program, keeps_all_imports));
    let linker = Linker::new(program, &live);
    let mut sections = Sections::default();
    linker.declare(&mut sections)?;
    linker.add_segments(&mut sections)?;
    sections.bodies =
        linker.bodies.par_iter().map(|body| linker.numbering.body(body)).collect::<Result<_>>()?;
    sections.write(&linker, out);
    Ok(linker.numbering)
}

#[derive(Default)]
struct Sections {
    types: TypeSection,
    imports: ImportSection,
    funcs: FunctionSection,
    tables: TableSection,
    memories: MemorySection,
    tags: TagSection,
    globals: GlobalSection,
    exports: ExportSection,
    elements: ElementSection,
    bodies: Vec<Vec<u8>>,
    data: DataSection,
}

impl Sections {
    fn write(&self, linker: &Linker<'_, '_>, out: &mut Vec<u8>) {
        fn add(out: &mut Vec<u8>, section: &impl Section, count: u32) {
            if count > 0 {
                section.append_to(out);
            }
        }
        add(out, &self.types, self.types.len());
        add(out, &self.imports, self.imports.len());
        add(out, &self.funcs, self.funcs.len());
        add(out, &self.tables, self.tables.len());
        add(out, &self.memories, self.memories.len());
        add(out, &self.tags, self.tags.len());
        add(out, &self.globals, self.globals.len());
        add(out, &self.exports, self.exports.len());
        if let Some(start) = linker.program.start {
            StartSection { function_index: linker.numbering.funcs[start as usize] }.append_to(out);
        }
        add(out, &self.elements, self.elements.len());
        if linker.indices(SiteKind::Data).next().is_some() {
            DataCountSection { count: self.data.len() }.append_to(out);
        }
        if !self.bodies.is_empty() {
            self.write_code(out);
        }
        add(out, &self.data, self.data.len());
    }

    /// `CodeSection` would hold one more copy of most of the module.
    fn write_code(&self, out: &mut Vec<u8>) {
        let width = |number: usize| (number | 1).ilog2() as usize / 7 + 1;
        let bodies = self.bodies.iter().map(|body| width(body.len()) + body.len());
        out.push(SectionId::Code.into());
        (width(self.bodies.len()) + bodies.sum::<usize>()).encode(out);
        self.bodies.len().encode(out);
        self.bodies.iter().for_each(|body| body.encode(out));
    }
}

struct Linker<'p, 'a> {
    program: &'p Program<'a>,
    numbering: Numbering,
    bodies: Vec<&'p Body<'a>>,
}

impl<'p, 'a> Linker<'p, 'a> {
    fn new(program: &'p Program<'a>, live: &Live) -> Self {
        let number_live =
            |item: fn(u32) -> Item, imports: Vec<bool>| number(&imports, |at| live.has(item(at)));
        let funcs = number_funcs(program, live);
        let is_applied = |mode: &Mode, item: fn(u32) -> Item| match mode {
            Mode::Active { target, .. } => live.has(item(*target)),
            _ => false,
        };
        let numbering = Numbering {
            types: Vec::new(),
            referents: (0..funcs.len() as u32).map(|func| funcs[program.referent(func) as usize]).collect(),
            funcs,
            tables: number_live(
                Item::Table,
                program.tables.iter().map(|table| table.import.is_some()).collect(),
            ),
            globals: number_live(
                Item::Global,
                program.globals.iter().map(|it| it.import.is_some()).collect(),
            ),
            tags: number_live(Item::Tag, program.tags.iter().map(|tag| tag.import.is_some()).collect()),
            elements: number(&vec![false; program.elements.len()], |at| {
                live.has(Item::Element(at)) || is_applied(&program.elements[at as usize].mode, Item::Table)
            }),
            data: number(&vec![false; program.data.len()], |at| {
                live.has(Item::Data(at)) || is_applied(&program.data[at as usize].mode, |_| Item::Memory)
            }),
        };
        let bodies = kept(&program.funcs, &numbering.funcs).filter_map(|func| func.body.as_ref());
        let bodies = bodies.collect();
        let mut linker = Self { program, numbering, bodies };
        linker.number_types();
        linker
    }

    fn indices(&self, kind: SiteKind) -> impl Iterator<Item = u32> {
        self.bodies.iter().flat_map(move |body| body.facts.indices(kind))
    }

    fn number_types(&mut self) {
        let Program { types, funcs, tags, .. } = self.program;
        let mut is_used = vec![false; types.all().len()];
        let declared = kept(funcs, &self.numbering.funcs).map(|func| func.ty);
        let thrown = kept(tags, &self.numbering.tags).map(|tag| tag.ty);
        let sites = self.bodies.iter().flat_map(|body| &body.facts.sites).filter(|site| {
            matches!(site.kind, SiteKind::IndirectType | SiteKind::TailIndirectType | SiteKind::BlockType)
        });
        for ty in declared.chain(thrown).chain(sites.map(|site| site.index)) {
            is_used[types.canonical(ty) as usize] = true;
        }
        let canonical = number(&vec![false; is_used.len()], |ty| is_used[ty as usize]);
        self.numbering.types =
            (0..is_used.len() as u32).map(|ty| canonical[types.canonical(ty) as usize]).collect();
    }

    fn declare(&self, sections: &mut Sections) -> Result<()> {
        let (program, numbering) = (self.program, &self.numbering);
        for (ty, &index) in program.types.all().iter().zip(&numbering.types) {
            if index == sections.types.len() {
                sections.types.ty().func_type(ty);
            }
        }
        let mut import =
            |name: &ImportName<'_>, ty: EntityType| _ = sections.imports.import(&name.module, &name.name, ty);
        for func in kept(&program.funcs, &numbering.funcs) {
            let ty = numbering.types[func.ty as usize];
            match (&func.import, &func.body) {
                (Some(name), _) => import(name, EntityType::Function(ty)),
                (None, Some(_)) => _ = sections.funcs.function(ty),
                (None, None) => return Err(Error::bug("a pruned function is still referred to")),
            }
        }
        for table in kept(&program.tables, &numbering.tables) {
            match &table.import {
                Some(name) => import(name, table.ty.into()),
                None => _ = sections.tables.table(table.ty),
            }
        }
        for memory in &program.memories {
            match &memory.import {
                Some(name) => import(name, memory.ty.into()),
                None => _ = sections.memories.memory(memory.ty),
            }
        }
        for global in kept(&program.globals, &numbering.globals) {
            match &global.import {
                Some(name) => import(name, global.ty.into()),
                None => _ = sections.globals.global(global.ty, &self.constant(&global.init.0)?),
            }
        }
        for tag in kept(&program.tags, &numbering.tags) {
            let ty = TagType { kind: TagKind::Exception, func_type_idx: numbering.types[tag.ty as usize] };
            match &tag.import {
                Some(name) => import(name, ty.into()),
                None => _ = sections.tags.tag(ty),
            }
        }
        for export in &program.exports {
            let index = match export.kind {
                ExportKind::Func if export.is_reference => numbering.referents[export.index as usize],
                ExportKind::Func => numbering.funcs[export.index as usize],
                ExportKind::Table => numbering.tables[export.index as usize],
                ExportKind::Memory => export.index,
                ExportKind::Global => numbering.globals[export.index as usize],
                ExportKind::Tag => numbering.tags[export.index as usize],
            };
            sections.exports.export(&export.name, export.kind, index);
        }
        Ok(())
    }

    fn add_segments(&self, sections: &mut Sections) -> Result<()> {
        let (program, numbering) = (self.program, &self.numbering);
        for element in kept(&program.elements, &numbering.elements) {
            let ty = RefType::try_from(element.ty)?;
            let items = self.items(ty, &element.items)?;
            match &element.mode {
                Mode::Active { target, offset } if numbering.tables[*target as usize] != DROPPED => {
                    // Naming table 0 takes an encoding that the MVP lacks.
                    let table = Some(numbering.tables[*target as usize])
                        .filter(|at| *at > 0 || ty != RefType::FUNCREF);
                    sections.elements.active(table, &self.constant(&offset.0)?, items)
                }
                _ => sections.elements.passive(items),
            };
        }
        let mut taken: Vec<_> =
            self.indices(SiteKind::RefFunc).map(|func| numbering.referents[func as usize]).collect();
        taken.sort_unstable();
        taken.dedup();
        if !taken.is_empty() {
            sections.elements.declared(Elements::Functions(taken.into()));
        }
        for data in kept(&program.data, &numbering.data) {
            let bytes = data.bytes.iter().copied();
            match &data.mode {
                Mode::Active { target, offset } => {
                    sections.data.active(*target, &self.constant(&offset.0)?, bytes)
                }
                _ => sections.data.passive(bytes),
            };
        }
        Ok(())
    }

    fn items(&self, ty: RefType, items: &[ConstOp]) -> Result<Elements<'static>> {
        let func = |item: &ConstOp| match item {
            ConstOp::Func(func) => Some(self.numbering.referents[*func as usize]),
            _ => None,
        };
        Ok(match items.iter().map(func).collect() {
            Some(funcs) if ty == RefType::FUNCREF => Elements::Functions(funcs),
            _ => Elements::Expressions(
                ty,
                items.iter().map(|item| self.constant(&[*item])).collect::<Result<_>>()?,
            ),
        })
    }

    fn constant(&self, ops: &[ConstOp]) -> Result<ConstExpr> {
        let instructions = ops.iter().map(|op| {
            instruction_of(match *op {
                ConstOp::Func(func) => ConstOp::Func(self.numbering.referents[func as usize]),
                ConstOp::Global(global) => ConstOp::Global(self.numbering.globals[global as usize]),
                op => op,
            })
        });
        Ok(ConstExpr::extended(instructions.collect::<Result<Vec<_>>>()?))
    }
}

/// Numbers the live entities of one index space, imports first.
fn number(is_imported: &[bool], is_live: impl Fn(u32) -> bool) -> Vec<u32> {
    let (imported, defined): (Vec<_>, Vec<_>) =
        (0..is_imported.len()).filter(|at| is_live(*at as u32)).partition(|at| is_imported[*at]);
    in_order(is_imported.len(), imported.into_iter().chain(defined))
}

/// The functions named most often get the indices that take one byte. The rest keep their order,
/// in which neighbours tend to be alike and so compress well.
fn number_funcs(program: &Program<'_>, live: &Live) -> Vec<u32> {
    let mut calls = vec![0_u32; program.funcs.len()];
    for (_, body) in program.bodies().filter(|(func, _)| live.has(Item::Func(*func))) {
        body.facts.indices(SiteKind::Call).for_each(|callee| calls[callee as usize] += 1);
    }
    let is_imported = |func: &usize| program.funcs[*func].import.is_some();
    let (imported, mut defined): (Vec<_>, Vec<_>) =
        (0..calls.len()).filter(|func| live.has(Item::Func(*func as u32))).partition(is_imported);
    let short = 128_usize.saturating_sub(imported.len());
    if defined.len() > short {
        defined.sort_by_key(|func| Reverse(calls[*func]));
        defined[..short].sort_unstable();
        defined[short..].sort_unstable();
    }
    in_order(calls.len(), imported.into_iter().chain(defined))
}

fn in_order(count: usize, order: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut indices = vec![DROPPED; count];
    for (index, at) in (0..).zip(order) {
        indices[at] = index;
    }
    indices
}

/// The entities that have a new index, in the order of those.
fn kept<'e, T>(entities: &'e [T], indices: &[u32]) -> impl Iterator<Item = &'e T> + use<'e, T> {
    let mut kept: Vec<_> =
        indices.iter().copied().zip(entities).filter(|(index, _)| *index != DROPPED).collect();
    kept.sort_by_key(|(index, _)| *index);
    kept.into_iter().map(|(_, entity)| entity)
}
