//! Imported and exported globals that the engine cannot share: accessor functions take their place.
//!
//! `(export "g" (global $g))` becomes an exported getter of that name, and a hidden setter.
//! `global.get $imported` becomes a call; an immutable import is read once, at start-up.

use rustc_hash::FxHashMap;
use wasm_encoder::{ExportKind, GlobalType};
use wasmparser::Operator;

use crate::error::Result;
use crate::lower::plan::Plan;
use crate::lower::program::Program;
use crate::wasm::SiteKind;

#[derive(Default)]
pub struct Accessors {
    /// Each immutable import that has become a global of the module's, with its getter.
    pub constants: Vec<(u32, u32)>,
    /// Every imported accessor.
    pub imports: Vec<u32>,
}

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<Accessors> {
    lower_exports(plan, program)?;
    lower_imports(plan, program)
}

fn lower_exports(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    let mut getters = FxHashMap::default();
    for position in 0..program.exports.len() {
        let (kind, global) = (program.exports[position].kind, program.exports[position].index);
        if kind != ExportKind::Global || !plan.emulates_global_export(global) {
            continue;
        }
        let getter = match getters.get(&global) {
            Some(getter) => *getter,
            None => add_accessors(plan, program, global)?,
        };
        getters.insert(global, getter);
        (program.exports[position].kind, program.exports[position].index) = (ExportKind::Func, getter);
    }
    Ok(())
}

fn add_accessors(plan: &Plan<'_, '_>, program: &mut Program<'_>, global: u32) -> Result<u32> {
    let GlobalType { val_type, mutable, .. } = program.globals[global as usize].ty;
    if mutable {
        let setter = program.add_func(&[val_type], &[], |code| {
            code.emit().local_get(0).global_set(global);
        })?;
        plan.export(program, &format!("set{global}"), ExportKind::Func, setter);
    }
    program.add_func(&[], &[val_type], |code| {
        code.emit().global_get(global);
    })
}

fn lower_imports(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<Accessors> {
    let mut accessors = Accessors::default();
    let mut shared = FxHashMap::default();
    for index in 0..plan.module.globals.len() as u32 {
        let global = &mut program.globals[index as usize];
        if !plan.emulates_global_import(index) || global.import.take().is_none() {
            continue;
        }
        let GlobalType { val_type, mutable, .. } = global.ty;
        global.ty.mutable = true;
        let getter = plan.import(program, &format!("get{index}"), &[], &[val_type]);
        accessors.imports.push(getter);
        if mutable {
            let setter = plan.import(program, &format!("set{index}"), &[val_type], &[]);
            accessors.imports.push(setter);
            shared.insert(index, (getter, setter));
        } else {
            accessors.constants.push((index, getter));
        }
    }
    if shared.is_empty() {
        return Ok(accessors);
    }
    let bodies = program.rewrite(
        |_, body| body.facts.indices(SiteKind::Global).any(|global| shared.contains_key(&global)),
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                let accessor = match op {
                    Operator::GlobalGet { global_index } => shared.get(&global_index).map(|pair| pair.0),
                    Operator::GlobalSet { global_index } => shared.get(&global_index).map(|pair| pair.1),
                    _ => None,
                };
                match accessor {
                    Some(accessor) => _ = code.emit().call(accessor),
                    None => walk.keep(code),
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    Ok(accessors)
}
