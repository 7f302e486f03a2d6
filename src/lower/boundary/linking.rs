//! Gives `recipes/boundary/linking.js` the original's imports and exports, with their types.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use wasm_encoder::ImportSection;
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasmparser::{ExternalKind, FuncType, TagKind, TagType, TypeRef, ValType};

use super::adapter::expression;
use crate::lower::plan::Plan;
use crate::script::string_literal;
use crate::wasm::Module;

/// Wraps `adapter` in one that also checks its imports.
pub fn checked(plan: &Plan<'_, '_>, adapter: &str) -> String {
    let module = plan.module;
    let (mut numbers, mut types) = (BTreeMap::new(), Vec::new());
    let mut number = |kind, index, is_imported: bool| {
        let mut ty = describe(module, kind, index);
        *numbers.entry(ty.to_string()).or_insert_with(|| {
            if let Some(probe) = is_imported.then(|| probe(module, kind, index)).flatten() {
                ty["probe"] = probe.into();
            }
            types.push(ty);
            types.len() - 1
        })
    };
    let imports = module.indexed_imports().map(|(kind, index, import)| {
        format!(
            "[{},{},{}]",
            string_literal(import.module),
            string_literal(import.name),
            number(kind, index, true)
        )
    });
    let imports = imports.collect::<Vec<_>>().join(",");
    // An imported table or memory is exported as it is, and its limits may be tighter than this module knows.
    let sized = module
        .indexed_imports()
        .filter(|(kind, ..)| matches!(kind, ExternalKind::Table | ExternalKind::Memory));
    let sized: BTreeSet<_> = sized.map(|(kind, index, _)| (kind as u8, index)).collect();
    let exports = module.exports.iter().filter(|export| !sized.contains(&(export.kind as u8, export.index)));
    let exports = exports.map(|export| {
        format!("[{},{}]", string_literal(export.name), number(export.kind, export.index, false))
    });
    let exports = exports.collect::<Vec<_>>().join(",");
    let checks = include_str!("../../../recipes/boundary/linking.js");
    let function =
        expression(&format!("(function(adapter,declared){{'use strict';{checks}return checked}})"));
    let (types, sealed) = (Value::from(types), plan.seals_tables);
    format!("{function}({adapter},{{imports:[{imports}],exports:[{exports}],types:{types},sealed:{sealed}}})")
}

fn describe(module: &Module<'_>, kind: ExternalKind, index: u32) -> Value {
    let list = |types: &[ValType]| types.iter().map(ValType::to_string).collect::<Vec<_>>().join(" ");
    let with_limits = |mut ty: Value, initial: u64, maximum: Option<u64>| {
        ty["initial"] = initial.into();
        maximum.inspect(|maximum| ty["maximum"] = (*maximum).into());
        ty
    };
    match kind {
        ExternalKind::Global => {
            let ty = module.globals[index as usize].ty;
            json!({ "kind": "global", "holds": ty.content_type.to_string(), "mutable": ty.mutable })
        }
        ExternalKind::Table => {
            let ty = module.tables[index as usize];
            with_limits(
                json!({ "kind": "table", "holds": ty.element_type.to_string() }),
                ty.initial,
                ty.maximum,
            )
        }
        ExternalKind::Memory => {
            let ty = module.memories[index as usize];
            with_limits(json!({ "kind": "memory" }), ty.initial, ty.maximum)
        }
        ExternalKind::Tag => json!({ "kind": "tag", "holds": list(module.tag_type(index).params()) }),
        _ => {
            let ty = module.func_type(index);
            json!({ "kind": "function", "holds": format!("{}:{}", list(ty.params()), list(ty.results())) })
        }
    }
}

/// A module that only imports one thing of this type, by empty names.
fn probe(module: &Module<'_>, kind: ExternalKind, index: u32) -> Option<Vec<u8>> {
    let (import, signature): (_, Option<&FuncType>) = match kind {
        ExternalKind::Global => (TypeRef::Global(module.globals[index as usize].ty), None),
        ExternalKind::Table => (TypeRef::Table(module.tables[index as usize]), None),
        ExternalKind::Memory => (TypeRef::Memory(module.memories[index as usize]), None),
        ExternalKind::Tag => (
            TypeRef::Tag(TagType { kind: TagKind::Exception, func_type_idx: 0 }),
            Some(module.tag_type(index)),
        ),
        _ => (TypeRef::Func(0), Some(module.func_type(index))),
    };
    let mut probe = wasm_encoder::Module::new();
    if let Some(signature) = signature {
        let mut types = wasm_encoder::TypeSection::new();
        types.ty().func_type(&RoundtripReencoder.func_type(signature.clone()).ok()?);
        probe.section(&types);
    }
    probe.section(ImportSection::new().import("", "", RoundtripReencoder.entity_type(import).ok()?));
    Some(probe.finish())
}
