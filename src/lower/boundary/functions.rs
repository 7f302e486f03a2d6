//! Stubs for imported and exported functions whose values cannot cross as they are.
//!
//! An export of `[i64] -> [i64]` becomes one of `[i32 i32] -> [i32]`, which joins its parameters,
//! calls the original, puts the high half of the result in `box[1]` and returns the low half.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wasm_encoder::{ExportKind, FuncType, RefType, ValType};
use wasmparser::{ExternalKind, Import};

use super::globals::Accessors;
use crate::error::Result;
use crate::lower::code::Code;
use crate::lower::host::Parcel;
use crate::lower::plan::Plan;
use crate::lower::program::{ImportName, Program};

pub fn lower(
    plan: &Plan<'_, '_>,
    program: &mut Program<'_>,
    parcel: &Parcel,
    accessors: &Accessors,
) -> Result<()> {
    let aliases = aliases(plan);
    for (&func, alias) in &aliases {
        if let Some(import) = &mut program.funcs[func as usize].import {
            *import = ImportName { module: plan.host.clone().into(), name: alias.clone().into() };
        }
    }
    for func in (0..plan.module.imported_funcs()).chain(accessors.imports.iter().copied()) {
        add_import_stub(plan, program, parcel, func)?;
    }
    add_pairs(plan, program);
    let mut stubs = FxHashMap::default();
    for position in 0..program.exports.len() {
        let export = &program.exports[position];
        let func = export.index;
        if export.kind != ExportKind::Func || export.is_reference {
            continue;
        }
        let ty = parsed(program.func_type(func));
        if plan.export_has_stub(&ty) && !plan.is_opaque(&ty) {
            let stub = match stubs.get(&func) {
                Some(stub) => *stub,
                None => add_export_stub(plan, program, parcel, func)?,
            };
            stubs.insert(func, stub);
            program.exports[position].index = stub;
        }
    }
    Ok(())
}

/// A name imported twice may need two wrappers, so such an import moves to a name of its own.
pub fn aliases(plan: &Plan<'_, '_>) -> BTreeMap<u32, String> {
    let mut counts: FxHashMap<(&str, &str), u32> = FxHashMap::default();
    for Import { module, name, .. } in &plan.module.imports {
        *counts.entry((module, name)).or_default() += 1;
    }
    let repeated = plan.module.indexed_imports().filter(|(kind, func, import)| {
        *kind == ExternalKind::Func
            && counts[&(import.module, import.name)] > 1
            && plan.import_has_wrapper(plan.module.func_type(*func))
    });
    repeated.map(|(_, func, _)| (func, format!("import{func}"))).collect()
}

/// The adapter cannot tell the type of a function that it finds in a table. So each one that needs
/// converting is exported twice: as tables hold it, and as JavaScript may call it, with its type.
fn add_pairs(plan: &Plan<'_, '_>, program: &mut Program<'_>) {
    let exports =
        |kind| program.exports.iter().filter(move |export| export.kind == kind).map(|export| export.index);
    let holds_funcs = |table: u32| program.tables[table as usize].ty.element_type == RefType::FUNCREF;
    if !plan.passes_funcrefs && !exports(ExportKind::Table).any(holds_funcs) {
        return;
    }
    let mut funcs = program.referenced_funcs();
    funcs.extend(exports(ExportKind::Func));
    funcs.retain(|func| plan.paired.contains(func));
    funcs.sort_unstable();
    funcs.dedup();
    for &func in &funcs {
        let ty = program.types.canonical(program.funcs[func as usize].ty);
        plan.export(program, &format!("f{func}:{ty}"), ExportKind::Func, func);
    }
    plan.export_references(program, funcs);
}

fn add_import_stub(plan: &Plan<'_, '_>, program: &mut Program<'_>, parcel: &Parcel, func: u32) -> Result<()> {
    let ty = program.func_type(func).clone();
    let is_opaque = plan.is_opaque(&parsed(&ty));
    if program.funcs[func as usize].import.is_none() || !(is_opaque || plan.is_split(&parsed(&ty))) {
        return Ok(());
    }
    let mut code = Code::new(ty.params().len());
    let import;
    if is_opaque {
        import = program.declare(&[], &[]);
        code.emit().call(import).unreachable();
    } else {
        let results = parts(ty.results());
        import = program.declare(&parts(ty.params()), &results[..results.len().min(1)]);
        for (local, &param) in (0..).zip(ty.params()) {
            split(&mut code, local, param, |_, _| {});
        }
        code.emit().call(import);
        let mut at = 0;
        for &result in ty.results() {
            join(&mut code, result, |code, part| {
                if at > 0 {
                    parcel.pull(code, part, at);
                }
                at += 1;
            });
        }
    }
    program.funcs[import as usize].import = program.funcs[func as usize].import.take();
    program.funcs[import as usize].origin = program.funcs[func as usize].origin;
    program.define(func, code)
}

fn add_export_stub(
    plan: &Plan<'_, '_>,
    program: &mut Program<'_>,
    parcel: &Parcel,
    func: u32,
) -> Result<u32> {
    let ty = program.func_type(func).clone();
    let is_direct = |ty: &ValType| !(plan.handles && ty.is_reference());
    let params: Vec<_> = parts(ty.params()).into_iter().filter(is_direct).collect();
    let returned: Vec<_> = parts(ty.results()).into_iter().take(1).filter(is_direct).collect();
    program.add_func(&params, &returned, |code| {
        let (mut local, mut boxed) = (0, 0);
        for &param in ty.params() {
            join(code, param, |code, part| {
                if is_direct(&part) {
                    code.emit().local_get(local);
                    local += 1;
                } else {
                    parcel.pull(code, part, boxed);
                    boxed += 1;
                }
            });
        }
        code.emit().call(func);
        let mut at = 0;
        for (local, &result) in code.spill(ty.results()).into_iter().zip(ty.results()) {
            split(code, local, result, |code, part| {
                if at >= returned.len() {
                    parcel.put(code, part, at);
                }
                at += 1;
            });
        }
    })
}

pub fn parts(types: &[ValType]) -> Vec<ValType> {
    let parts = |ty: &ValType| if *ty == ValType::I64 { vec![ValType::I32; 2] } else { vec![*ty] };
    types.iter().flat_map(parts).collect()
}

/// Pushes each part of a local, and calls `after` on it.
fn split(code: &mut Code, local: u32, ty: ValType, mut after: impl FnMut(&mut Code, ValType)) {
    code.emit().local_get(local);
    if ty != ValType::I64 {
        return after(code, ty);
    }
    code.emit().i32_wrap_i64();
    after(code, ValType::I32);
    code.emit().local_get(local).i64_const(32).i64_shr_u().i32_wrap_i64();
    after(code, ValType::I32);
}

/// Pushes a value whose parts `push` supplies.
fn join(code: &mut Code, ty: ValType, mut push: impl FnMut(&mut Code, ValType)) {
    if ty != ValType::I64 {
        return push(code, ty);
    }
    push(code, ValType::I32);
    code.emit().i64_extend_i32_u();
    push(code, ValType::I32);
    code.emit().i64_extend_i32_u().i64_const(32).i64_shl().i64_or();
}

/// The type as the plan takes it.
fn parsed(ty: &FuncType) -> wasmparser::FuncType {
    let convert = |ty: &ValType| match *ty {
        ValType::I32 => wasmparser::ValType::I32,
        ValType::I64 => wasmparser::ValType::I64,
        ValType::F32 => wasmparser::ValType::F32,
        ValType::F64 => wasmparser::ValType::F64,
        ValType::V128 => wasmparser::ValType::V128,
        ValType::FUNCREF => wasmparser::ValType::FUNCREF,
        ValType::EXNREF => wasmparser::ValType::EXNREF,
        ValType::Ref(_) => wasmparser::ValType::EXTERNREF,
    };
    wasmparser::FuncType::new(ty.params().iter().map(convert), ty.results().iter().map(convert))
}
