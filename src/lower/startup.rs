//! Turns into code whatever the engine cannot do while it instantiates.
//!
//! This removes extended constants: those that `Const::folded` cannot finish depend on an import.
//! `(global i32 (i32.add (global.get $base) (i32.const 8)))` becomes a mutable global that a new
//! start function sets. Segments go the same way, as `table.init` and `memory.init`, for later
//! passes to lower. The order is the specification's: globals, elements, data, the start function.

use wasm_encoder::{ExportKind, RefType, ValType};

use super::code::{Code, instruction_of};
use super::plan::Plan;
use super::program::{Program, zero};
use crate::error::Result;
use crate::wasm::{ConstOp, Mode};

/// `constants` pairs a global with the import that gives its value.
pub fn defer(plan: &Plan<'_, '_>, program: &mut Program<'_>, constants: &[(u32, u32)]) -> Result<()> {
    let mut code = Code::new(0);
    for &(global, getter) in constants {
        code.emit().call(getter).global_set(global);
    }
    for (index, global) in (0..).zip(&mut program.globals).filter(|(_, global)| plan.must_run(&global.init)) {
        evaluate(&mut code, &global.init.0)?;
        code.emit().global_set(index);
        (global.ty.mutable, global.init) = (true, zero(global.ty.val_type).into());
    }
    defer_elements(plan, program, &mut code)?;
    for (index, data) in (0..).zip(&mut program.data) {
        let Mode::Active { target, offset } = &mut data.mode else { continue };
        *offset = offset.folded();
        if plan.defers_data(*target) {
            evaluate(&mut code, &offset.0)?;
            code.emit()
                .i32_const(0)
                .i32_const(data.bytes.len() as i32)
                .memory_init(*target, index)
                .data_drop(index);
            data.mode = Mode::Passive;
        }
    }
    if !code.bytes.is_empty() {
        if let Some(start) = program.start {
            code.emit().call(start);
        }
        let start = program.declare(&[], &[]);
        program.define(start, code)?;
        program.start = Some(start);
    }
    if let Some(start) = program.start.take_if(|_| plan.defers_start()) {
        plan.export(program, "start", ExportKind::Func, start);
    }
    Ok(())
}

fn defer_elements(plan: &Plan<'_, '_>, program: &mut Program<'_>, code: &mut Code) -> Result<()> {
    let types = [RefType::FUNCREF, RefType::EXTERNREF, RefType::EXNREF];
    let appends = types.map(|ty| plan.import(program, "append", &[ValType::Ref(ty), ValType::I32], &[]));
    let mut applied = Code::new(0);
    for (index, element) in (0..).zip(&mut program.elements) {
        if let Mode::Active { target, offset } = &mut element.mode {
            *offset = offset.folded();
            if !plan.defers_elements(*target) {
                continue;
            }
            evaluate(&mut applied, &offset.0)?;
            applied
                .emit()
                .i32_const(0)
                .i32_const(element.items.len() as i32)
                .table_init(*target, index)
                .elem_drop(index);
            if !plan.handles {
                set_global_items(plan, &mut applied, *target, &offset.0, &mut element.items, element.ty)?;
            }
            element.mode = Mode::Passive;
        }
        if plan.handles {
            let ty = RefType::try_from(element.ty)?;
            let append = appends[types.iter().position(|known| *known == ty).unwrap_or_default()];
            for item in std::mem::take(&mut element.items) {
                evaluate(code, &[item])?;
                code.emit().i32_const(index as i32).call(append);
            }
        }
    }
    code.bytes.append(&mut applied.bytes);
    Ok(())
}

/// A segment cannot name a global that is no longer an import, so such an item is set afterwards.
fn set_global_items(
    plan: &Plan<'_, '_>,
    code: &mut Code,
    table: u32,
    offset: &[ConstOp],
    items: &mut [ConstOp],
    ty: wasmparser::RefType,
) -> Result<()> {
    for (at, item) in (0..).zip(items) {
        if let ConstOp::Global(global) = *item
            && plan.emulates_global_import(global)
        {
            evaluate(code, offset)?;
            code.emit().i32_const(at).i32_add().global_get(global).table_set(table);
            *item = ConstOp::Null(ty);
        }
    }
    Ok(())
}

fn evaluate(code: &mut Code, ops: &[ConstOp]) -> Result<()> {
    for op in ops {
        code.instruction(&instruction_of(*op)?);
    }
    Ok(())
}
