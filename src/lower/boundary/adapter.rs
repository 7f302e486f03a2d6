//! Assembles the adapter: the parts under `recipes/boundary/` that a module needs, then a line for
//! each import and export that does not cross as it is.

use std::collections::BTreeMap;

use base64::Engine;
use rustc_hash::FxHashMap;
use wasmparser::{ExternalKind, FuncType, RefType, ValType};

use super::{functions, wrappers};
use crate::lower::multi_memory;
use crate::lower::plan::{Exceptions, Plan, RealTable};
use crate::script::{self, string_literal};
use crate::wasm::{Feature, Mode};

macro_rules! part {
    ($name:literal) => {
        include_str!(concat!("../../../recipes/boundary/", $name, ".js"))
    };
}

pub fn adapter(plan: &Plan<'_, '_>) -> String {
    let mut writer = Writer::new(plan);
    writer.entities();
    writer.functions();
    if writer.lines.is_empty() && !plan.defers_start() {
        return expression(part!("unchanged"));
    }
    let start = writer.wrapper(&FuncType::new([], []), Direction::Export);
    let Writer { wrappers, lines, .. } = writer;
    let uses = |name: &str| wrappers.contains(name) || lines.contains(name);
    let has_exceptions = plan.exceptions != Exceptions::Untouched;
    let parts = [
        (true, part!("core")),
        (has_exceptions || uses("split(") || uses("join("), part!("i64")),
        (uses("list(") || uses("opaque"), part!("values")),
        (uses("Global(") || uses("importConstant("), part!("globals")),
        (plan.handles, part!("handles")),
        (!plan.handles, part!("references")),
        (plan.guards(), part!("guard")),
        (plan.wraps_funcrefs, part!("funcrefs")),
        (plan.handles, part!("tables")),
        (has_exceptions, part!("exceptions")),
        (plan.adapter_holds_data(), part!("memories")),
    ];
    let parts: String = parts.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect();
    let (host, prefix) = (string_literal(&plan.host), string_literal(&plan.prefix));
    let sealing = format!(",SEALED={},TAKES_FOREIGN={}", plan.seals_tables, !plan.changes_every_call());
    let function = format!(
        "function(engine,imports){{'use strict';var HOST={host},PREFIX={prefix}{sealing};\n{parts}\n{wrappers}{lines}\
         return adapt({start})}}"
    );
    expression(&match has_exceptions {
        true => format!(
            "(function(adapter){{{}\nadapter.namespace=namespace;return adapter}})({function})",
            part!("tags")
        ),
        false => format!("({function})"),
    })
}

pub fn expression(statement: &str) -> String {
    script::minify_recipe(statement).trim_end_matches(';').to_owned()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    Import,
    Export,
}

struct Writer<'p> {
    plan: &'p Plan<'p, 'p>,
    /// The variable that holds each wrapper's code.
    names: FxHashMap<String, String>,
    wrappers: String,
    lines: String,
}

impl<'p> Writer<'p> {
    fn new(plan: &'p Plan<'p, 'p>) -> Self {
        Self { plan, names: FxHashMap::default(), wrappers: String::new(), lines: String::new() }
    }

    fn wrapper(&mut self, ty: &FuncType, direction: Direction) -> String {
        let code = match direction {
            Direction::Import if self.plan.import_has_wrapper(ty) => wrappers::for_import(self.plan, ty),
            Direction::Export if self.plan.export_has_wrapper(ty) => wrappers::for_export(self.plan, ty),
            _ => return "same".to_owned(),
        };
        let count = self.names.len();
        let name = self.names.entry(code).or_insert_with_key(|code| {
            self.wrappers += &format!("var w{count}={code};\n");
            format!("w{count}")
        });
        name.clone()
    }

    fn line(&mut self, line: String) {
        self.lines += &line;
        self.lines += ";\n";
    }

    /// Functions are listed by wrapper, since a module may have thousands.
    fn functions(&mut self) {
        let (plan, module) = (self.plan, self.plan.module);
        let aliases = functions::aliases(plan);
        let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (kind, func, import) in module.indexed_imports() {
            if kind != ExternalKind::Func || !plan.import_has_wrapper(module.func_type(func)) {
                continue;
            }
            let wrapper = self.wrapper(module.func_type(func), Direction::Import);
            let (from, name) = (string_literal(import.module), string_literal(import.name));
            match aliases.get(&func) {
                Some(alias) => self.line(format!("host.{alias}=wrapImport({wrapper},{from},{name})")),
                None => groups.entry(format!("importFunctions({wrapper},{from}")).or_default().push(name),
            }
        }
        for export in module.exports.iter().filter(|export| export.kind == ExternalKind::Func) {
            if plan.export_has_wrapper(module.func_type(export.index)) {
                let wrapper = self.wrapper(module.func_type(export.index), Direction::Export);
                groups
                    .entry(format!("exportFunctions({wrapper}"))
                    .or_default()
                    .push(string_literal(export.name));
            }
        }
        for (call, names) in groups {
            self.line(format!("{call},[{}])", names.join(",")));
        }
        let paired: rustc_hash::FxHashSet<_> =
            plan.paired.iter().map(|func| module.func_type(*func)).collect();
        for (index, ty) in module.types.iter().enumerate().filter(|(_, ty)| paired.contains(ty)) {
            let wrapper = self.wrapper(ty, Direction::Export);
            self.line(format!("wrappersByType[{index}]={wrapper}"));
        }
    }

    fn entities(&mut self) {
        let module = self.plan.module;
        let mut sources = FxHashMap::default();
        for (kind, index, import) in module.indexed_imports().filter(|(kind, ..)| *kind != ExternalKind::Func)
        {
            let source = format!("{},{}", string_literal(import.module), string_literal(import.name));
            if kind == ExternalKind::Global {
                self.import_global(index, &source);
            }
            sources.insert((kind as u8, index), format!("imported({source})"));
        }
        let source = |kind: ExternalKind, index| sources.get(&(kind as u8, index)).cloned();
        for table in 0..module.tables.len() as u32 {
            self.table(table, source(ExternalKind::Table, table));
        }
        for tag in 0..module.tags.len() as u32 {
            self.tag(tag, source(ExternalKind::Tag, tag));
        }
        if self.plan.handles && self.plan.real_table == RealTable::Staging {
            self.line("stageCalls()".to_owned());
        }
        if self.plan.adapter_holds_data() {
            self.memories(|memory| source(ExternalKind::Memory, memory));
        }
        for export in &module.exports {
            self.export(export.kind, export.index, &string_literal(export.name));
        }
    }

    fn import_global(&mut self, index: u32, source: &str) {
        if self.plan.emulates_global_import(index) {
            let accessors = self.accessors(index, Direction::Import);
            self.line(format!("importGlobal({source},{index},{accessors})"));
        } else if !self.plan.native.has(Feature::MutableGlobals) {
            self.line(format!("importConstant({source})"));
        }
    }

    /// The wrappers for a global's getter and, if it is mutable, its setter.
    fn accessors(&mut self, global: u32, direction: Direction) -> String {
        let ty = self.plan.module.globals[global as usize].ty;
        let getter = self.wrapper(&FuncType::new([], [ty.content_type]), direction);
        match ty.mutable {
            true => format!("{getter},{}", self.wrapper(&FuncType::new([ty.content_type], []), direction)),
            false => getter,
        }
    }

    fn table(&mut self, index: u32, source: Option<String>) {
        let ty = self.plan.module.tables[index as usize];
        let holds_funcs = ty.element_type == RefType::FUNCREF;
        let limits = limits(ty.initial, ty.maximum);
        match (source, self.plan.emulates_table(index)) {
            (Some(source), true) if holds_funcs => self.line(format!("tables[{index}]=adopt({source})")),
            (Some(source), true) => self.line(format!("tables[{index}]={source}")),
            (None, true) if holds_funcs => self.line(format!("tables[{index}]=functionTable({limits})")),
            (None, true) => self.line(format!("tables[{index}]=new ValueTable({limits})")),
            (source, false) => {
                if let Some(source) = source.filter(|_| holds_funcs && self.plan.wraps_funcrefs) {
                    self.line(format!("adopt({source})"));
                }
                if self.plan.handles {
                    self.line(format!("shareTable({index})"));
                }
            }
        }
    }

    fn tag(&mut self, index: u32, source: Option<String>) {
        if self.plan.exceptions == Exceptions::Untouched {
            return;
        }
        let name = |ty: &ValType| match *ty {
            ValType::FUNCREF if !self.plan.handles && self.plan.wraps_funcrefs => "\"raw\"".to_owned(),
            ValType::FUNCREF => "\"externref\"".to_owned(),
            ty => format!("\"{ty}\""),
        };
        let types = self.plan.module.tag_type(index).params().iter().map(name).collect::<Vec<_>>().join(",");
        match source {
            Some(source) => self.line(format!("importTag({index},[{types}],{source})")),
            None => self.line(format!("defineTag({index},[{types}])")),
        }
    }

    fn memories(&mut self, source: impl Fn(u32) -> Option<String>) {
        let (plan, module) = (self.plan, self.plan.module);
        let base64 = |bytes: &[u8]| base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes);
        if plan.lowers(Feature::Multimemory) {
            self.line(format!("var accessors=compile(\"{}\")", base64(&multi_memory::accessors())));
        }
        for (index, ty) in (0..).zip(&module.memories).filter(|(index, _)| plan.emulates_memory(*index)) {
            let memory =
                source(index).unwrap_or(format!("new engine.Memory({})", limits(ty.initial, ty.maximum)));
            self.line(format!("addMemory({index},{memory},accessors)"));
        }
        let is_held = |mode: &Mode| match mode {
            Mode::Active { target, .. } => plan.defers_data(*target),
            _ => true,
        };
        for (index, data) in module.data.iter().enumerate().filter(|(_, data)| is_held(&data.mode)) {
            self.line(format!("data[{index}]=\"{}\"", base64(data.bytes)));
        }
    }

    fn export(&mut self, kind: ExternalKind, index: u32, name: &str) {
        let plan = self.plan;
        let is_funcref_table = || plan.module.tables[index as usize].element_type == RefType::FUNCREF;
        let line = match kind {
            ExternalKind::Global if plan.emulates_global_export(index) => {
                format!("exportGlobal({name},{index},{})", self.accessors(index, Direction::Export))
            }
            ExternalKind::Table if plan.emulates_table(index) => {
                format!("exportValue({name},tables[{index}])")
            }
            ExternalKind::Table if plan.wraps_funcrefs && is_funcref_table() => {
                format!("exportAs({name},adopt)")
            }
            ExternalKind::Memory if plan.emulates_memory(index) => {
                format!("exportValue({name},memories[{index}])")
            }
            ExternalKind::Tag if plan.exceptions != Exceptions::Untouched => {
                format!("exportValue({name},tags[{index}].tag)")
            }
            _ => return,
        };
        self.line(line);
    }
}

fn limits(initial: u64, maximum: Option<u64>) -> String {
    let maximum = maximum.map(|maximum| format!(",maximum:{maximum}")).unwrap_or_default();
    format!("{{initial:{initial}{maximum}}}")
}
