//! The decisions that a lowered module and its adapter must agree on.
//!
//! They follow from the whole original module, never from a profile, so one adapter serves them all.

use std::collections::BTreeSet;

use wasmparser::{ExternalKind, FuncType, RefType, TypeRef, ValType};

use super::Target;
use super::live::fits;
use crate::wasm::Feature::{self, *};
use crate::wasm::{Const, ConstOp, Features, Mode, Module, Scan, SiteKind, Traits};

pub struct Plan<'m, 'a> {
    pub module: &'m Module<'a>,
    /// The target's features, less those that cannot be mixed with what has to be lowered.
    pub native: Features,
    uses: Features,
    /// The import module that holds the adapter's functions.
    pub host: String,
    /// What the name of every export that only the adapter sees begins with.
    pub prefix: String,
    pub exceptions: Exceptions,
    /// References become i32 handles, and the adapter holds their values.
    pub handles: bool,
    /// With `handles`, the one table that stays a table of the module.
    pub real_table: RealTable,
    /// The functions that JavaScript may get as a funcref and must not call as they are.
    pub paired: BTreeSet<u32>,
    /// A funcref can reach JavaScript other than through an exported table.
    pub passes_funcrefs: bool,
    /// The adapter converts between raw functions and their wrappers.
    pub wraps_funcrefs: bool,
    /// Some call through a table leaves values where only this instance's functions find them.
    pub seals_tables: bool,
    defers_all_elements: bool,
    defers_all_data: bool,
    has_data_ops: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exceptions {
    /// The module has none, or the engine runs them.
    Untouched,
    /// The module catches nothing, so a throw can be JavaScript's own.
    Thrown,
    /// A flag is set, and each caller checks it.
    Flagged,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RealTable {
    None,
    Own(u32),
    /// Several tables are called through: the adapter copies each callee into a table of one entry.
    Staging,
}

impl<'m, 'a> Plan<'m, 'a> {
    pub fn new(module: &'m Module<'a>, scan: &Scan, target: &Target) -> Self {
        let uses = scan.essential;
        let mut native = mixable(target.features, uses);
        let lacks = uses.without(native);
        let exceptions = match lacks.has(ExceptionHandling) || lacks.has(Exnref) {
            false => Exceptions::Untouched,
            true if scan.traits.contains(Traits::CATCHES) => Exceptions::Flagged,
            true => Exceptions::Thrown,
        };
        if exceptions == Exceptions::Flagged {
            // An import that threw must still return something, and null will not do for an i64.
            native = native.without(Features::of(&[Bigint]));
        }
        let mut plan = Self {
            module,
            native,
            uses,
            host: unused("reach", |name| module.imports.iter().any(|import| import.module == name)),
            prefix: unused("reach:", |name| {
                module.exports.iter().any(|export| export.name.starts_with(name))
            }),
            exceptions,
            handles: false,
            real_table: real_table(module, scan),
            paired: BTreeSet::new(),
            passes_funcrefs: passes_funcrefs(module),
            wraps_funcrefs: false,
            seals_tables: false,
            defers_all_elements: false,
            defers_all_data: false,
            has_data_ops: scan.traits.contains(Traits::DATA_OPS),
        };
        plan.decide_segments();
        plan.handles = !native.has(ReferenceTypes)
            && (uses.has(ReferenceTypes)
                || uses.has(Exnref)
                || exceptions == Exceptions::Flagged
                || scan.traits.contains(Traits::TABLE_OPS)
                || plan.defers_all_elements);
        plan.decide_funcrefs(scan);
        let mut items = module.elements.iter().flat_map(|element| &element.items);
        plan.defers_all_elements |=
            items.any(|item| matches!(item, ConstOp::Global(global) if plan.emulates_global_import(*global)));
        plan
    }

    pub fn lowers(&self, feature: Feature) -> bool {
        self.uses.has(feature) && !self.native.has(feature)
    }

    /// Engines older than reference types follow drafts of bulk memory: Node 12 writes part of a
    /// range before it traps, and traps on a second `data.drop` (`tests/fixtures/lower/scenarios/bulk_memory.js`).
    pub fn has_final_bulk_memory(&self) -> bool {
        self.native.has(ReferenceTypes)
    }

    /// Every call from JavaScript must be followed by a clean-up.
    pub fn guards(&self) -> bool {
        self.handles || self.exceptions == Exceptions::Flagged
    }

    /// Even a function of plain numbers is called in a way of this instance's own.
    pub fn changes_every_call(&self) -> bool {
        self.exceptions == Exceptions::Flagged || self.lowers(TailCall)
    }

    fn changes_calls_of(&self, ty: &FuncType) -> bool {
        let is_lowered = |ty| match ty {
            ValType::V128 => self.lowers(Simd),
            ValType::EXNREF => self.lowers(Exnref),
            _ => self.handles && ty.is_reference_type(),
        };
        (ty.results().len() > 1 && !self.native.has(Multivalue)) || values(ty).any(is_lowered)
    }

    /// The adapter's functions need the instance's exports, so nothing may run before it has them.
    pub fn defers_start(&self) -> bool {
        self.exceptions != Exceptions::Untouched
            || self.handles
            || self.wraps_funcrefs
            || self.adapter_holds_data()
    }

    /// JavaScript cannot call a function of this type, nor be called as one.
    pub fn is_opaque(&self, ty: &FuncType) -> bool {
        let is_lowered = |ty| match ty {
            ValType::V128 => Some(self.lowers(Simd)),
            ValType::EXNREF => Some(self.lowers(Exnref)),
            _ => None,
        };
        let mut opaque = values(ty).filter_map(is_lowered).peekable();
        opaque.peek().is_some() && (opaque.any(|lowered| lowered) || self.guards() || self.is_split(ty))
    }

    /// Whether values of this type cross the boundary one plain number at a time: see `boundary`.
    pub fn is_split(&self, ty: &FuncType) -> bool {
        let takes_arrays = self.native.has(Multivalue)
            && self.exceptions != Exceptions::Flagged
            && !ty.results().contains(&ValType::FUNCREF)
            && !(self.handles && ty.results().iter().any(ValType::is_reference_type));
        (ty.results().len() > 1 && !takes_arrays)
            || (!self.native.has(Bigint) && values(ty).any(|ty| ty == ValType::I64))
    }

    pub fn export_has_stub(&self, ty: &FuncType) -> bool {
        self.is_split(ty) || (self.handles && values(ty).any(|ty| ty.is_reference_type()))
    }

    pub fn export_has_wrapper(&self, ty: &FuncType) -> bool {
        self.guards() || self.converts(ty)
    }

    pub fn import_has_wrapper(&self, ty: &FuncType) -> bool {
        self.exceptions == Exceptions::Flagged || self.converts(ty)
    }

    fn converts(&self, ty: &FuncType) -> bool {
        self.export_has_stub(ty)
            || self.is_opaque(ty)
            || (self.wraps_funcrefs && values(ty).any(|ty| ty == ValType::FUNCREF))
    }

    fn converts_value(&self, ty: ValType) -> bool {
        self.converts(&FuncType::new([], [ty]))
    }

    /// The imported global is reached through the adapter's functions.
    pub fn emulates_global_import(&self, global: u32) -> bool {
        let global = &self.module.globals[global as usize];
        let lacks_object = global.ty.mutable && !self.native.has(MutableGlobals);
        global.init.is_none() && (lacks_object || self.converts_value(global.ty.content_type))
    }

    /// The exported global is an object of the adapter's.
    pub fn emulates_global_export(&self, index: u32) -> bool {
        let global = &self.module.globals[index as usize];
        !self.native.has(MutableGlobals)
            || self.converts_value(global.ty.content_type)
            || global.init.as_ref().is_some_and(|init| self.must_run(init))
    }

    /// The engine cannot take this as a constant expression.
    pub fn must_run(&self, expr: &Const) -> bool {
        let expr = expr.folded();
        let needs_code = |op: &ConstOp| match *op {
            ConstOp::Global(global) => self.emulates_global_import(global),
            ConstOp::Func(_) => self.handles,
            _ => false,
        };
        (expr.single().is_none() && !self.native.has(ExtendedConst)) || expr.0.iter().any(needs_code)
    }

    /// The table lives in the adapter.
    pub fn emulates_table(&self, table: u32) -> bool {
        self.handles && self.real_table != RealTable::Own(table)
    }

    pub fn emulates_memory(&self, memory: u32) -> bool {
        memory > 0 && self.lowers(Multimemory)
    }

    /// The active segments of this table are applied by code, at start-up.
    pub fn defers_elements(&self, table: u32) -> bool {
        self.defers_all_elements || self.emulates_table(table)
    }

    pub fn defers_data(&self, memory: u32) -> bool {
        self.defers_all_data || self.emulates_memory(memory)
    }

    /// `memory.init` copies from the adapter.
    pub fn adapter_holds_data(&self) -> bool {
        self.lowers(Multimemory)
            || (!self.native.has(BulkMemory) && (self.has_data_ops || self.defers_all_data))
    }

    /// Old engines check every segment before they apply any, and then throw a LinkError. So where
    /// one may not fit, code applies them all, in order, and traps as the specification says.
    fn decide_segments(&mut self) {
        let module = self.module;
        let is_draft = !self.has_final_bulk_memory();
        let has_extended = self.native.has(ExtendedConst);
        let is_awkward = |offset: &Const, length, size| {
            (offset.folded().single().is_none() && !has_extended)
                || (is_draft && offset.known_offset().is_some() && !fits(offset, length, size))
        };
        for element in &module.elements {
            let Mode::Active { target, offset } = &element.mode else { continue };
            let is_plain = element.items.iter().all(|item| matches!(item, ConstOp::Func(_)));
            let is_real = self.real_table == RealTable::Own(*target);
            self.defers_all_elements |=
                is_awkward(offset, element.items.len(), module.tables[*target as usize].initial)
                    || (is_draft && is_real && !is_plain);
        }
        let imported = module.imports.iter().filter(|import| matches!(import.ty, TypeRef::Memory(_))).count();
        for data in &module.data {
            let Mode::Active { target, offset } = &data.mode else { continue };
            let size = module.memories[*target as usize].initial.saturating_mul(1 << 16);
            self.defers_all_data |= is_awkward(offset, data.bytes.len(), size)
                || (imported > 0 && self.defers_all_elements)
                || (imported > 1 && self.lowers(Multimemory));
        }
    }

    fn decide_funcrefs(&mut self, scan: &Scan) {
        let module = self.module;
        self.wraps_funcrefs = self.handles;
        let is_funcref_table = |(kind, index): (ExternalKind, u32)| {
            kind == ExternalKind::Table && module.tables[index as usize].element_type == RefType::FUNCREF
        };
        if !self.passes_funcrefs && !module.boundary().any(is_funcref_table) {
            return;
        }
        let items = module.elements.iter().flat_map(|element| &element.items);
        let inits = module.globals.iter().flat_map(|global| &global.init).flat_map(|init| &init.0);
        let named =
            items.chain(inits).filter_map(|op| if let ConstOp::Func(func) = op { Some(*func) } else { None });
        let taken = scan.bodies.iter().flat_map(|facts| facts.indices(SiteKind::RefFunc));
        let exported = module.exports.iter().filter(|export| export.kind == ExternalKind::Func);
        let mut funcs: BTreeSet<u32> = named.chain(taken).collect();
        let called = scan.bodies.iter().flat_map(|facts| facts.indices(SiteKind::IndirectType));
        let mut types = called.chain(funcs.iter().map(|func| module.funcs[*func as usize]));
        self.seals_tables =
            self.changes_every_call() || types.any(|ty| self.changes_calls_of(&module.types[ty as usize]));
        funcs.extend(exported.map(|export| export.index));
        let is_paired =
            |plan: &Self, func: u32| plan.lowers(TailCall) || plan.converts(module.func_type(func));
        self.wraps_funcrefs =
            self.guards() || self.seals_tables || funcs.iter().any(|func| is_paired(self, *func));
        self.paired = funcs.into_iter().filter(|func| is_paired(self, *func)).collect();
    }
}

fn values(ty: &FuncType) -> impl Iterator<Item = ValType> {
    ty.params().iter().chain(ty.results()).copied()
}

/// Takes away each feature whose instructions the passes for the missing ones do not handle. Real
/// engines gained their features in nearly this order, so they lose little.
fn mixable(mut native: Features, uses: Features) -> Features {
    let of = Features::of;
    let lacks =
        |native: Features, features: &[Feature]| features.iter().any(|f| uses.has(*f) && !native.has(*f));
    if !native.has(BulkMemory) {
        native = native.without(of(&[ReferenceTypes]));
    }
    if !native.has(ReferenceTypes) {
        native = native.without(of(&[Multimemory]));
    }
    if lacks(native, &[Simd, RelaxedSimd, Multimemory]) {
        native = native.without(of(&[Simd, RelaxedSimd]));
    }
    let is_recent = of(&[ReferenceTypes, Multivalue, Bigint]).without(native).is_empty();
    if !is_recent || lacks(native, &[Simd, ExceptionHandling, Exnref, TailCall]) {
        native = native.without(of(&[ExceptionHandling, Exnref, TailCall]));
    }
    native
}

fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidates =
        (0..).map(|number| if number == 0 { name.to_owned() } else { format!("{number}{name}") });
    candidates.find(|name| !is_taken(name)).unwrap_or_default()
}

fn real_table(module: &Module<'_>, scan: &Scan) -> RealTable {
    let mut called = scan.bodies.iter().flat_map(|facts| facts.indices(SiteKind::CalledTable));
    match called.next() {
        Some(first) if called.all(|table| table == first) => RealTable::Own(first),
        Some(_) => RealTable::Staging,
        None => match module.tables.iter().position(|table| table.element_type == RefType::FUNCREF) {
            Some(table) => RealTable::Own(table as u32),
            None => RealTable::None,
        },
    }
}

fn passes_funcrefs(module: &Module<'_>) -> bool {
    let has_funcref = |ty| values(ty).any(|ty| ty == ValType::FUNCREF);
    let imports_table = |import: &wasmparser::Import<'_>| matches!(import.ty, TypeRef::Table(table) if table.element_type == RefType::FUNCREF);
    module.imports.iter().any(imports_table)
        || module.boundary().any(|(kind, index)| match kind {
            ExternalKind::Func => has_funcref(module.func_type(index)),
            ExternalKind::Tag => has_funcref(module.tag_type(index)),
            ExternalKind::Global => module.globals[index as usize].ty.content_type == ValType::FUNCREF,
            _ => false,
        })
}
