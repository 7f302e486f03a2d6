//! What a program's exports can reach, and why.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wasm_encoder::ExportKind;

use super::program::Program;
use crate::wasm::{Const, ConstOp, Mode, SiteKind, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    /// By its position in `Program::exports`.
    Export(u32),
    /// The start function, and segments whose effect shows even if nothing is called.
    Instantiation,
    Func(u32),
    Table(u32),
    /// Every entry of a table: it is imported, exported or read.
    Entries(u32),
    /// The entries of one canonical type: an indirect call traps on any other.
    Called {
        table: u32,
        ty: u32,
    },
    /// The contents of the memories.
    Memory,
    Global(u32),
    Tag(u32),
    /// A segment that an instruction names.
    Element(u32),
    Data(u32),
}

/// Each live item, with the one that first reached it. The search is breadth-first, so chains are shortest.
pub struct Live(FxHashMap<Item, Option<Item>>);

impl Live {
    pub fn of(program: &Program<'_>, roots: impl IntoIterator<Item = Item>) -> Self {
        Self::search(Search::new(program), roots)
    }

    /// As `of`, but a live table keeps all its entries.
    pub fn with_whole_tables(program: &Program<'_>, roots: impl IntoIterator<Item = Item>) -> Self {
        Self::search(Search { whole_tables: true, ..Search::new(program) }, roots)
    }

    fn search(mut search: Search<'_, '_>, roots: impl IntoIterator<Item = Item>) -> Self {
        for root in roots.into_iter().chain([Item::Instantiation]) {
            search.reach(root);
        }
        while let Some(item) = search.queue.pop_front() {
            search.from = Some(item);
            search.visit(item);
        }
        Self(search.parents)
    }

    pub fn has(&self, item: Item) -> bool {
        self.0.contains_key(&item)
    }

    /// From a root to `item`; empty if it is dead.
    pub fn chain(&self, item: Item) -> Vec<Item> {
        let last = self.has(item).then_some(item);
        let mut chain: Vec<_> = std::iter::successors(last, |item| self.0[item]).collect();
        chain.reverse();
        chain
    }

    /// Whether anything can tell that `table` holds `func`.
    pub fn has_entry(&self, program: &Program<'_>, table: u32, func: u32) -> bool {
        self.has(Item::Entries(table)) || self.has(called(program, table, func))
    }
}

fn called(program: &Program<'_>, table: u32, func: u32) -> Item {
    Item::Called { table, ty: program.types.canonical(program.funcs[program.referent(func) as usize].ty) }
}

/// Whether a segment of `length` lies within the first `size` entries or bytes, whatever is imported.
pub fn fits(offset: &Const, length: usize, size: u64) -> bool {
    offset.known_offset().is_some_and(|offset| offset + length as u64 <= size)
}

struct Search<'p, 'a> {
    program: &'p Program<'a>,
    /// What the active element segments make each item depend on.
    entries: FxHashMap<Item, Vec<ConstOp>>,
    parents: FxHashMap<Item, Option<Item>>,
    queue: VecDeque<Item>,
    from: Option<Item>,
    /// By function, whether it is in `parents`. Most of what bodies name is a function seen before.
    has_func: Vec<bool>,
    whole_tables: bool,
}

impl<'p, 'a> Search<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        let mut entries: FxHashMap<Item, Vec<ConstOp>> = FxHashMap::default();
        for element in &program.elements {
            let Mode::Active { target, offset } = &element.mode else { continue };
            entries.entry(Item::Table(*target)).or_default().extend(&offset.0);
            entries.entry(Item::Entries(*target)).or_default().extend(&element.items);
            for &item in &element.items {
                let key = match item {
                    ConstOp::Func(func) => called(program, *target, func),
                    _ => Item::Table(*target),
                };
                entries.entry(key).or_default().push(item);
            }
        }
        Self {
            program,
            entries,
            parents: FxHashMap::default(),
            queue: VecDeque::new(),
            from: None,
            has_func: vec![false; program.funcs.len()],
            whole_tables: false,
        }
    }

    fn reach(&mut self, item: Item) {
        if let Item::Func(func) = item
            && std::mem::replace(&mut self.has_func[func as usize], true)
        {
            return;
        }
        if let Entry::Vacant(entry) = self.parents.entry(item) {
            entry.insert(self.from);
            self.queue.push_back(item);
        }
    }

    fn reach_constants(&mut self, ops: &[ConstOp]) {
        for op in ops {
            match *op {
                ConstOp::Func(func) => self.reach(Item::Func(self.program.referent(func))),
                ConstOp::Global(global) => self.reach(Item::Global(global)),
                _ => {}
            }
        }
    }

    fn visit(&mut self, item: Item) {
        let program = self.program;
        if let Some(ops) = self.entries.remove(&item) {
            self.reach_constants(&ops);
        }
        match item {
            Item::Export(position) => {
                let export = &program.exports[position as usize];
                self.reach(match export.kind {
                    ExportKind::Func if export.is_reference => Item::Func(program.referent(export.index)),
                    ExportKind::Func => Item::Func(export.index),
                    ExportKind::Table => Item::Entries(export.index),
                    ExportKind::Memory => Item::Memory,
                    ExportKind::Global => Item::Global(export.index),
                    ExportKind::Tag => Item::Tag(export.index),
                });
            }
            Item::Instantiation => self.visit_instantiation(),
            Item::Func(func) => self.visit_func(func),
            Item::Entries(table) | Item::Called { table, .. } => self.reach(Item::Table(table)),
            Item::Memory => {
                for data in &program.data {
                    if let Mode::Active { offset, .. } = &data.mode {
                        self.reach_constants(&offset.0);
                    }
                }
            }
            Item::Global(global) => self.reach_constants(&program.globals[global as usize].init.0),
            Item::Element(element) => match &program.elements[element as usize] {
                element if element.mode == Mode::Passive => self.reach_constants(&element.items),
                _ => {}
            },
            Item::Table(table) if self.whole_tables => self.reach(Item::Entries(table)),
            Item::Table(_) | Item::Tag(_) | Item::Data(_) => {}
        }
    }

    fn visit_instantiation(&mut self) {
        let program = self.program;
        if let Some(start) = program.start {
            self.reach(Item::Func(start));
        }
        for element in &program.elements {
            let Mode::Active { target, offset } = &element.mode else { continue };
            let table = &program.tables[*target as usize];
            if table.import.is_some() {
                self.reach(Item::Entries(*target));
            } else if !fits(offset, element.items.len(), table.ty.minimum) {
                self.reach(Item::Table(*target));
            }
        }
        for data in &program.data {
            let Mode::Active { target, offset } = &data.mode else { continue };
            let memory = &program.memories[*target as usize];
            if memory.import.is_some()
                || !fits(offset, data.bytes.len(), memory.ty.minimum.saturating_mul(1 << 16))
            {
                self.reach(Item::Memory);
            }
        }
    }

    fn visit_func(&mut self, func: u32) {
        let program = self.program;
        let Some(body) = &program.funcs[func as usize].body else { return };
        if body.facts.traits.contains(Traits::MEMORY) {
            self.reach(Item::Memory);
        }
        let mut ty = 0;
        for site in &body.facts.sites {
            self.reach(match site.kind {
                SiteKind::Call | SiteKind::TailCall => Item::Func(site.index),
                SiteKind::RefFunc => Item::Func(program.referent(site.index)),
                SiteKind::IndirectType | SiteKind::TailIndirectType => {
                    ty = program.types.canonical(site.index);
                    continue;
                }
                SiteKind::CalledTable => Item::Called { table: site.index, ty },
                SiteKind::ReadTable => Item::Entries(site.index),
                SiteKind::Table => Item::Table(site.index),
                SiteKind::Global => Item::Global(site.index),
                SiteKind::Tag => Item::Tag(site.index),
                SiteKind::Element => Item::Element(site.index),
                SiteKind::Data => Item::Data(site.index),
                SiteKind::BlockType | SiteKind::CopyLength | SiteKind::FillLength | SiteKind::Padded => {
                    continue;
                }
            });
        }
    }
}
