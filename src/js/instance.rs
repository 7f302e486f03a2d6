//! Wraps the compiled functions in the code that instantiates the module.
//!
//! ```text
//! (function(r,HELPERS){var RESULTS;return r(RESULT ACCESSORS,(function(m){
//!   FUNCTIONS; IMPORTS; STATE; SEGMENTS; START; return EXPORTS}))}).apply(0,RUNTIME)
//! ```

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use wasmparser::{ExternalKind, TypeRef, ValType};

use super::context::{Context, Storage, type_letter};
use super::helper::Helper;
use super::ir::View;
use super::names::{Member, Name, Names};
use super::print::{Printed, write_float};
use super::{data, runtime};
use crate::error::{Error, Result};
use crate::script::string_literal;
use crate::wasm::{Const, ConstOp, Mode};

struct Instance<'a> {
    context: &'a Context<'a>,
    uses: BTreeSet<Name>,
    out: String,
}

/// The script in pieces, so that each can be checked and they are copied once.
pub struct Frame {
    pub before_functions: String,
    pub after_functions: String,
    pub runtime: String,
}

pub fn frame(context: &Context, functions: &[Printed]) -> Result<Frame> {
    let uses = functions.iter().flat_map(|function| &function.uses).copied().collect();
    let mut instance = Instance { context, uses, out: String::new() };
    instance.imports();
    instance.globals()?;
    instance.memories();
    instance.tables();
    instance.elements()?;
    instance.data()?;
    let exports = instance.exports();
    if let Some(start) = context.module.start {
        instance.line(format_args!("{}()", instance.name(context.names.function(start))));
    }
    write!(instance.out, "return[{exports}]}}))}})").expect("a String accepts any write");

    let helpers: Vec<Helper> = Helper::ALL
        .iter()
        .copied()
        .filter(|&helper| instance.uses.contains(&Names::helper(helper)))
        .collect();
    // As parameters that nothing assigns, they are constants to an optimiser.
    let bound = helpers.iter().map(|&helper| format!(",{}", instance.name(Names::helper(helper))));
    let results: Vec<String> =
        (0..context.result_slots).map(|slot| instance.name(context.names.result(slot))).collect();
    let assigned = (1..).zip(&results).map(|(index, result)| format!("{result}=a[{index}];"));
    let before_functions = format!(
        "(function(r{}){{\"use strict\";var {}=0;return r(function(a){{return[a,{}]}},function(a){{{}}},(function(m){{",
        bound.collect::<String>(),
        results.join("=0,"),
        results.join(","),
        assigned.collect::<String>(),
    );
    Ok(Frame { before_functions, after_functions: instance.out, runtime: runtime::script(&helpers) })
}

impl Instance<'_> {
    fn name(&self, name: Name) -> String {
        let mut text = String::new();
        self.context.write_name(name, &mut text);
        text
    }

    fn signature(&self, type_index: u32) -> String {
        let mut text = String::new();
        self.context.write_signature(type_index, &mut text);
        text
    }

    fn helper(&mut self, helper: Helper) -> String {
        self.uses.insert(Names::helper(helper));
        self.name(Names::helper(helper))
    }

    fn call(&mut self, helper: Helper, arguments: impl Display) -> String {
        format!("{}({arguments})", self.helper(helper))
    }

    fn line(&mut self, statement: impl Display) {
        write!(self.out, "{statement};").expect("a String accepts any write");
    }

    fn declare(&mut self, name: Name, value: impl Display) {
        self.line(format_args!("var {}={value}", self.name(name)));
    }

    fn declare_call(&mut self, name: Name, helper: Helper, arguments: impl Display) {
        let call = self.call(helper, arguments);
        self.declare(name, call);
    }

    fn imports(&mut self) {
        let context = self.context;
        let names = &context.names;
        for (_, index, import) in context.module.indexed_imports() {
            let source = format!("m,{},{}", string_literal(import.module), string_literal(import.name));
            match import.ty {
                TypeRef::Func(ty) | TypeRef::FuncExact(ty) => {
                    let arguments = format!("{source},{}", self.signature(ty));
                    self.declare_call(names.function(index), Helper::ImportFunction, arguments);
                }
                TypeRef::Memory(ty) => {
                    let arguments = format!("{source},{}", limits(ty.initial, ty.maximum));
                    self.declare_call(
                        names.memory(index as u8, Member::Object),
                        Helper::ImportMemory,
                        arguments,
                    );
                }
                TypeRef::Table(ty) => {
                    let letter = type_letter(ty.element_type.into());
                    let arguments = format!("{source},\"{letter}\",{}", limits(ty.initial, ty.maximum));
                    self.declare_call(names.table(index), Helper::ImportTable, arguments);
                }
                TypeRef::Global(ty) => {
                    let [first, second] = names.global(index);
                    let letter = type_letter(ty.content_type);
                    let global =
                        self.call(Helper::ImportGlobal, format_args!("{source},\"{letter}\",{}", ty.mutable));
                    self.line(format_args!("var g{index}={global}"));
                    self.declare_call(first, Helper::GlobalGetter, format_args!("g{index},\"{letter}\""));
                    if ty.mutable {
                        self.declare_call(
                            second,
                            Helper::GlobalSetter,
                            format_args!("g{index},\"{letter}\""),
                        );
                    } else {
                        self.declare(first, format_args!("{}()", self.name(first)));
                        self.declare(second, self.name(names.result(0)));
                    }
                }
                TypeRef::Tag(_) => unreachable!("tags are lowered before J"),
            }
        }
    }

    /// The value's low and high words.
    fn constant(&mut self, op: Option<ConstOp>) -> Result<(String, Option<String>)> {
        let float = |value: f64| {
            let mut text = String::new();
            write_float(value, &mut text);
            (text, None)
        };
        Ok(match op {
            Some(ConstOp::I32(value)) => (value.to_string(), None),
            Some(ConstOp::I64(value)) => ((value as i32).to_string(), Some((value >> 32).to_string())),
            Some(ConstOp::F32(bits)) if f32::from_bits(bits).is_nan() => {
                (self.call(Helper::BoxNan, bits as i32), None)
            }
            Some(ConstOp::F64(bits)) if f64::from_bits(bits).is_nan() => {
                (self.call(Helper::BoxNan, format_args!("{},{}", (bits >> 32) as i32, bits as i32)), None)
            }
            Some(ConstOp::F32(bits)) => float(f32::from_bits(bits).into()),
            Some(ConstOp::F64(bits)) => float(f64::from_bits(bits)),
            Some(ConstOp::Null(_)) => ("null".to_owned(), None),
            Some(ConstOp::Func(index)) => {
                let function = self.function_and_signature(index);
                (self.call(Helper::Typed, function), None)
            }
            Some(ConstOp::Global(index)) => {
                let [low, high] = self.context.names.global(index).map(|name| self.name(name));
                (low, (self.context.globals[index as usize].0 == ValType::I64).then_some(high))
            }
            _ => return Err(Error::bug("J was given an extended constant expression")),
        })
    }

    fn offset(&mut self, offset: &Const) -> Result<String> {
        Ok(self.constant(offset.single())?.0)
    }

    fn function_and_signature(&self, index: u32) -> String {
        format!(
            "{},{}",
            self.name(self.context.names.function(index)),
            self.signature(self.context.type_index(index))
        )
    }

    fn globals(&mut self) -> Result<()> {
        for (index, global) in (0..).zip(&self.context.module.globals) {
            let Some(init) = &global.init else { continue };
            let (low, high) = self.constant(init.single())?;
            for (name, word) in self.context.names.global(index).into_iter().zip([Some(low), high]) {
                word.into_iter().for_each(|word| self.declare(name, word));
            }
        }
        Ok(())
    }

    fn imported(&self, kind: ExternalKind) -> u32 {
        self.context.module.indexed_imports().filter(|import| import.0 == kind).count() as u32
    }

    fn memories(&mut self) {
        let (context, imported) = (self.context, self.imported(ExternalKind::Memory));
        for (index, ty) in (0..).zip(&context.module.memories) {
            let member = |member: Member| context.names.memory(index, member);
            let object = self.name(member(Member::Object));
            if u32::from(index) >= imported {
                self.declare_call(member(Member::Object), Helper::NewMemory, limits(ty.initial, ty.maximum));
            }
            for (function, helper) in [
                (Member::Copy, Helper::Copier),
                (Member::Fill, Helper::Filler),
                (Member::Detour, Helper::Detourer),
            ] {
                if self.uses.contains(&member(function)) {
                    self.declare_call(member(function), helper, &object);
                }
            }
            let views = View::ALL
                .map(|view| (Member::View(view), format!("{object}.view({}Array)", view.element_type())));
            let mut refreshed = views.to_vec();
            refreshed.extend(
                View::ALL.map(|view| (Member::Unshadowed(view), self.name(member(Member::View(view))))),
            );
            if self.uses.contains(&member(Member::DataView)) {
                refreshed.push((Member::DataView, self.call(Helper::DataView, &object)));
            }
            refreshed.retain(|(used, _)| self.uses.contains(&member(*used)));
            if !refreshed.is_empty() {
                let names: Vec<String> = refreshed.iter().map(|(used, _)| self.name(member(*used))).collect();
                let body: String = names
                    .iter()
                    .zip(&refreshed)
                    .map(|(name, (_, value))| format!("{name}={value};"))
                    .collect();
                self.line(format_args!("var {};{object}.watch(function(){{{body}}})", names.join(",")));
            }
        }
    }

    fn tables(&mut self) {
        let (context, imported) = (self.context, self.imported(ExternalKind::Table));
        for (index, ty) in (0..).zip(&context.module.tables).skip(imported as usize) {
            let arguments =
                format!("\"{}\",{}", type_letter(ty.element_type.into()), limits(ty.initial, ty.maximum));
            let mut exports = context.module.exports.iter();
            let is_exported =
                exports.any(|export| export.kind == ExternalKind::Table && export.index == index);
            let helper = if is_exported { Helper::NewExportedTable } else { Helper::NewTable };
            self.declare_call(context.names.table(index), helper, arguments);
        }
        for name in self.uses.clone() {
            if let Some((table, ty)) = context.names.dispatched(name) {
                let arguments = format!("{},{}", self.name(context.names.table(table)), self.signature(ty));
                self.declare_call(name, Helper::Dispatch, arguments);
            }
        }
    }

    /// Every segment is declared before any is copied: functions that reach a shared table stay
    /// callable even if instantiation then traps.
    fn elements(&mut self) -> Result<()> {
        let (context, mut copies) = (self.context, Vec::new());
        for (index, element) in (0..).zip(&context.module.elements) {
            let mut items = Vec::new();
            for &item in element.items.iter().filter(|_| element.mode != Mode::Declared) {
                items.push(match item {
                    ConstOp::Func(function) => self.function_and_signature(function),
                    _ => format!("{},0", self.constant(Some(item))?.0),
                });
            }
            let segment = context.names.element(index);
            self.declare_call(segment, Helper::Elements, format_args!("[{}]", items.join(",")));
            if let Mode::Active { target, offset } = &element.mode {
                let (table, segment) = (self.name(context.names.table(*target)), self.name(segment));
                let arguments = format!("{table},{segment},{},0,{}", self.offset(offset)?, items.len());
                copies.extend([
                    self.call(Helper::TableInit, arguments),
                    self.call(Helper::DropSegment, segment),
                ]);
            }
        }
        self.passive_data();
        copies.into_iter().for_each(|copy| self.line(copy));
        Ok(())
    }

    fn passive_data(&mut self) {
        let is_named = [Helper::MemoryInit, Helper::DropSegment]
            .map(|helper| self.uses.contains(&Names::helper(helper)));
        if !(self.context.module.has_data_count && is_named.contains(&true)) {
            return;
        }
        for (index, segment) in (0..).zip(&self.context.module.data) {
            let decoded = self.decoded(if segment.mode == Mode::Passive { segment.bytes } else { &[] });
            self.declare(self.context.names.data(index), decoded);
        }
    }

    fn data(&mut self) -> Result<()> {
        let context = self.context;
        let object = |memory: u32| context.names.memory(memory as u8, Member::Object);
        if let Some(pieces) = data::image(context.module, self.imported(ExternalKind::Memory)) {
            for piece in pieces {
                let (decode, memory) = (self.helper(Helper::DecodeInto), self.name(object(piece.memory)));
                self.out += &format!("{decode}({memory}.bytes,{},", piece.start);
                data::write_literal(&piece.bytes, &mut self.out);
                self.line(")");
            }
            return Ok(());
        }
        for segment in &context.module.data {
            if let Mode::Active { target, offset } = &segment.mode {
                let (memory, decoded) = (self.name(object(*target)), self.decoded(segment.bytes));
                let arguments =
                    format!("{memory},{decoded},{},0,{}", self.offset(offset)?, segment.bytes.len());
                let write = self.call(Helper::MemoryInit, arguments);
                self.line(write);
            }
        }
        Ok(())
    }

    fn decoded(&mut self, bytes: &[u8]) -> String {
        let mut arguments = format!("{},", bytes.len());
        data::write_literal(bytes, &mut arguments);
        self.call(Helper::Decode, arguments)
    }

    /// Names and values in turn, since a name may be `__proto__`.
    fn exports(&mut self) -> String {
        let context = self.context;
        let mut wrapped_globals = BTreeSet::new();
        let mut entries = Vec::new();
        for export in &context.module.exports {
            let index = export.index;
            let value = match export.kind {
                ExternalKind::Table => self.name(context.names.table(index)),
                ExternalKind::Memory => self
                    .call(Helper::ExportMemory, self.name(context.names.memory(index as u8, Member::Object))),
                ExternalKind::Global => {
                    if wrapped_globals.insert(index) {
                        self.wrap_global(index);
                    }
                    format!("g{index}")
                }
                _ => self.call(Helper::Export, self.function_and_signature(index)),
            };
            entries.extend([string_literal(export.name), value]);
        }
        entries.join(",")
    }

    fn wrap_global(&mut self, index: u32) {
        let global = &self.context.module.globals[index as usize];
        let (ty, storage) = self.context.globals[index as usize];
        if global.init.is_none() && storage == Storage::Accessors {
            return;
        }
        let [low, high] = self.context.names.global(index).map(|name| self.name(name));
        let (get, set) = match ty {
            ValType::I64 => (format!("[{low},{high}]"), format!("{low}=a[0];{high}=a[1]")),
            _ => (low.clone(), format!("{low}=a")),
        };
        let setter = if global.ty.mutable { format!(",function(a){{{set}}}") } else { String::new() };
        let wrapper = self.call(
            Helper::ExportGlobal,
            format_args!("\"{}\",function(){{return {get}}}{setter}", type_letter(ty)),
        );
        self.line(format_args!("var g{index}={wrapper}"));
    }
}

fn limits(initial: u64, maximum: Option<u64>) -> String {
    maximum.map_or_else(|| initial.to_string(), |maximum| format!("{initial},{maximum}"))
}
