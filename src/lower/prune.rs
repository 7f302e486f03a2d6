//! Drops what a set of exports cannot reach, before anything is lowered.

use std::collections::BTreeSet;

use super::live::{Item, Live};
use super::program::{Program, zero};
use crate::error::{Error, Result};
use crate::wasm::{ConstOp, Mode, Module, Refusal, Scan};

/// The part of a module that some of its exports need.
pub struct Reach<'m, 'a> {
    module: &'m Module<'a>,
    scan: &'a Scan,
    program: Program<'a>,
    live: Live,
}

impl<'m, 'a> Reach<'m, 'a> {
    /// `None` stands for every export, and then every import is kept too. Unknown names are ignored
    /// here and reported by `check`.
    pub fn of(module: &'m Module<'a>, scan: &'a Scan, exports: Option<&BTreeSet<String>>) -> Result<Self> {
        let mut program = Program::new(module, scan)?;
        program.exports.retain(|export| exports.is_none_or(|names| names.contains(&*export.name)));
        let live = Live::of(&program, roots(&program, exports.is_none()));
        Ok(Self { module, scan, program, live })
    }

    /// Fails with everything kept that cannot be lowered.
    pub fn check(&self) -> Result<()> {
        let is_kept = |refusal: &&Refusal| refusal.func.is_none_or(|func| self.keeps_func(func));
        Refusal::report(self.module, self.scan.refusals.iter().filter(is_kept))
    }

    pub fn keeps_func(&self, func: u32) -> bool {
        self.live.has(Item::Func(func))
    }

    /// The module and name of each import that is kept.
    pub fn imports(&self) -> Vec<(String, String)> {
        use wasmparser::ExternalKind::*;
        let kept = self.module.indexed_imports().filter(|&(kind, index, _)| match kind {
            Func | FuncExact => self.live.has(Item::Func(index)),
            Table => self.live.has(Item::Table(index)),
            Memory => true,
            Global => self.live.has(Item::Global(index)),
            Tag => self.live.has(Item::Tag(index)),
        });
        kept.map(|(.., import)| (import.module.to_owned(), import.name.to_owned())).collect()
    }

    /// The shortest chain from an export to `func`, a line for each step; `None` if it is dropped.
    pub fn why(&self, func: u32) -> Option<Vec<String>> {
        let describe = |item| match item {
            Item::Export(at) => format!("export `{}`", self.program.exports[at as usize].name.escape_debug()),
            Item::Instantiation => "instantiation".to_owned(),
            Item::Func(func) => self.module.describe_func(func),
            Item::Table(table) => format!("table {table}"),
            Item::Entries(table) => format!("any entry of table {table}"),
            Item::Called { table, ty } => {
                format!("an indirect call through table {table}, of type {}", self.module.types[ty as usize])
            }
            Item::Memory => "memory".to_owned(),
            Item::Global(global) => format!("global {global}"),
            Item::Tag(tag) => format!("tag {tag}"),
            Item::Element(element) => format!("element segment {element}"),
            Item::Data(data) => format!("data segment {data}"),
        };
        let chain = self.live.chain(Item::Func(func));
        (!chain.is_empty()).then(|| chain.into_iter().map(describe).collect())
    }

    /// Empties whatever is dead, so that no pass spends time on it or brings it back.
    pub(super) fn into_program(self) -> Result<Program<'a>> {
        let Self { mut program, live, .. } = self;
        prune_elements(&mut program, &live)?;
        for (index, func) in (0..).zip(&mut program.funcs) {
            if func.origin.is_some() && !live.has(Item::Func(index)) {
                (func.import, func.body) = (None, None);
            }
        }
        for (_, global) in (0..).zip(&mut program.globals).filter(|(at, _)| !live.has(Item::Global(*at))) {
            (global.import, global.init) = (None, zero(global.ty.val_type).into());
        }
        for (_, table) in (0..).zip(&mut program.tables).filter(|(at, _)| !live.has(Item::Table(*at))) {
            table.import = None;
        }
        for (_, tag) in (0..).zip(&mut program.tags).filter(|(at, _)| !live.has(Item::Tag(*at))) {
            tag.import = None;
        }
        for (index, data) in (0..).zip(&mut program.data) {
            let reader = if data.mode == Mode::Passive { Item::Data(index) } else { Item::Memory };
            if !live.has(reader) {
                (data.mode, data.bytes) = (Mode::Passive, Default::default());
            }
        }
        Ok(program)
    }
}

/// Fails with each of `exports` that the module lacks.
pub(super) fn check_exports(module: &Module<'_>, exports: &BTreeSet<String>) -> Result<()> {
    let known: BTreeSet<&str> = module.exports.iter().map(|export| export.name).collect();
    Error::all(exports.iter().filter(|name| !known.contains(name.as_str())).map(|name| {
        let error = Error::input(format!("the module has no export {name:?}"));
        match known.iter().min_by_key(|known| strsim::damerau_levenshtein(name, known)) {
            Some(nearest) => error.remedy(format!("the nearest is {nearest:?}")),
            None => error.remedy("it exports nothing"),
        }
    }))
}

pub(super) fn roots(program: &Program<'_>, with_imports: bool) -> Vec<Item> {
    let mut roots: Vec<_> = (0..program.exports.len() as u32).map(Item::Export).collect();
    if with_imports {
        let imported = |(index, is_imported): (u32, bool)| is_imported.then_some(index);
        let funcs = program.funcs.iter().map(|func| func.import.is_some() && func.origin.is_some());
        roots.extend((0..).zip(funcs).filter_map(imported).map(Item::Func));
        let tables = program.tables.iter().map(|table| table.import.is_some());
        roots.extend((0..).zip(tables).filter_map(imported).map(Item::Table));
        let globals = program.globals.iter().map(|global| global.import.is_some());
        roots.extend((0..).zip(globals).filter_map(imported).map(Item::Global));
        let tags = program.tags.iter().map(|tag| tag.import.is_some());
        roots.extend((0..).zip(tags).filter_map(imported).map(Item::Tag));
    }
    roots
}

/// An entry that can only make a call trap becomes a function that traps: one index is shorter than
/// the header of another segment.
fn prune_elements(program: &mut Program<'_>, live: &Live) -> Result<()> {
    let mut trap = None;
    let mut elements = std::mem::take(&mut program.elements);
    for (index, element) in (0..).zip(&mut elements) {
        match element.mode {
            Mode::Active { target, .. } if live.has(Item::Table(target)) => {
                for item in &mut element.items {
                    if matches!(*item, ConstOp::Func(func) if !live.has_entry(program, target, func)) {
                        if trap.is_none() {
                            trap = Some(program.add_func(&[], &[], |code| {
                                code.emit().unreachable();
                            })?);
                        }
                        *item = trap.map_or(*item, ConstOp::Func);
                    }
                }
            }
            Mode::Passive if live.has(Item::Element(index)) => {}
            _ => (element.mode, element.items) = (Mode::Passive, Vec::new()),
        }
    }
    program.elements = elements;
    Ok(())
}
