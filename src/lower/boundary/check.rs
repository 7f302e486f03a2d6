//! Checks a lowered module's imports and exports against the original's.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use wasmparser::{Export, ExternalKind, FuncType, ValType};

use crate::error::{Error, Result};
use crate::lower::plan::{Exceptions, Plan};
use crate::wasm::Module;

/// The output must export exactly the `kept` names, each as the adapter expects it, and import
/// nothing that neither the page nor the adapter supplies.
pub fn check(plan: &Plan<'_, '_>, lowered: &Module<'_>, kept: Option<&BTreeSet<String>>) -> Result<()> {
    let fault = |what: &str, name: &str| Err(Error::bug(format!("the lowered module {what} {name:?}")));
    let supplied: FxHashSet<_> =
        plan.module.imports.iter().map(|import| (import.module, import.name)).collect();
    for import in lowered.imports.iter().filter(|import| import.module != plan.host) {
        if !supplied.contains(&(import.module, import.name)) {
            return fault("has a new import,", import.name);
        }
    }
    let visible = lowered.exports.iter().filter(|export| !export.name.starts_with(&plan.prefix));
    let mut visible: FxHashMap<_, _> = visible.map(|export| (export.name, export)).collect();
    for original in
        plan.module.exports.iter().filter(|export| kept.is_none_or(|kept| kept.contains(export.name)))
    {
        match visible.remove(original.name) {
            None => return fault("lacks the export", original.name),
            Some(export) if !agrees(plan, original, lowered, export) => {
                return fault("has the wrong type for the export", original.name);
            }
            Some(_) => {}
        }
    }
    visible.into_keys().min().map_or(Ok(()), |name| fault("has a new export,", name))
}

fn agrees(plan: &Plan<'_, '_>, original: &Export<'_>, lowered: &Module<'_>, export: &Export<'_>) -> bool {
    let (module, from, to) = (plan.module, original.index as usize, export.index as usize);
    match (original.kind, export.kind) {
        (ExternalKind::Func, ExternalKind::Func) => {
            let ty = module.func_type(original.index);
            plan.is_opaque(ty) || *lowered.func_type(export.index) == exported_type(plan, ty)
        }
        (ExternalKind::Global, kind) if plan.emulates_global_export(original.index) => {
            kind == ExternalKind::Func
        }
        (ExternalKind::Global, ExternalKind::Global) => module.globals[from].ty == lowered.globals[to].ty,
        (ExternalKind::Table, kind) if plan.emulates_table(original.index) => kind == ExternalKind::Global,
        // The entries of a table of exceptions change type.
        (ExternalKind::Table, ExternalKind::Table) => {
            module.tables[from].initial == lowered.tables[to].initial
        }
        (ExternalKind::Memory, kind) if plan.emulates_memory(original.index) => kind == ExternalKind::Global,
        (ExternalKind::Memory, ExternalKind::Memory) => module.memories[from] == lowered.memories[to],
        (ExternalKind::Tag, kind) if plan.exceptions != Exceptions::Untouched => kind == ExternalKind::Global,
        (ExternalKind::Tag, ExternalKind::Tag) => {
            module.tag_type(original.index) == lowered.tag_type(export.index)
        }
        _ => false,
    }
}

fn exported_type(plan: &Plan<'_, '_>, ty: &FuncType) -> FuncType {
    if !plan.export_has_stub(ty) {
        return ty.clone();
    }
    let parts = |types: &[ValType]| -> Vec<_> {
        types
            .iter()
            .flat_map(|ty| if *ty == ValType::I64 { vec![ValType::I32; 2] } else { vec![*ty] })
            .collect()
    };
    let is_direct = |ty: &ValType| !(plan.handles && ty.is_reference_type());
    FuncType::new(
        parts(ty.params()).into_iter().filter(is_direct),
        parts(ty.results()).into_iter().take(1).filter(is_direct),
    )
}
