//! Removes every table instruction, and every table but one. Expects no passive segment to have items.
//!
//! The adapter holds the other tables and the segments, and each instruction becomes a call of it:
//! `table.get 1` becomes `i32.const 1; call $tableGet`. The references are left to `handles`.

use wasm_encoder::ValType::I32;
use wasm_encoder::{ExportKind, RefType, TableType, ValType};
use wasmparser::Operator;

use super::host;
use super::plan::{Plan, RealTable};
use super::program::{Entity, Program};
use crate::error::Result;
use crate::wasm::{SiteKind, Traits};

const REF: ValType = ValType::EXTERNREF;

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    host::replace_exports(program, ExportKind::Table, |table| plan.emulates_table(table));
    for (_, table) in (0..).zip(&mut program.tables).filter(|(table, _)| plan.emulates_table(*table)) {
        table.import = None;
    }
    let staging = share_real_table(plan, program);
    let mut import =
        |name, params: &[ValType], results: &[ValType]| plan.import(program, name, params, results);
    let get = import("tableGet", &[I32, I32], &[REF]);
    let set = import("tableSet", &[I32, REF, I32], &[]);
    let size = import("tableSize", &[I32], &[I32]);
    let grow = import("tableGrow", &[REF, I32, I32], &[I32]);
    let fill = import("tableFill", &[I32, REF, I32, I32], &[]);
    let copy = import("tableCopy", &[I32; 5], &[]);
    let init = import("tableInit", &[I32; 5], &[]);
    let drop = import("elementDrop", &[I32], &[]);
    let stage = import("stage", &[I32, I32], &[I32]);
    let bodies = program.rewrite(
        |_, body| {
            body.facts.traits.contains(Traits::TABLE_OPS)
                || (staging.is_some() && body.facts.indices(SiteKind::CalledTable).next().is_some())
        },
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                let mut call = |func, indices: &[u32]| {
                    indices.iter().for_each(|index| _ = code.emit().i32_const(*index as i32));
                    code.emit().call(func);
                };
                match (op, staging) {
                    (Operator::TableGet { table }, _) => call(get, &[table]),
                    (Operator::TableSet { table }, _) => call(set, &[table]),
                    (Operator::TableSize { table }, _) => call(size, &[table]),
                    (Operator::TableGrow { table }, _) => call(grow, &[table]),
                    (Operator::TableFill { table }, _) => call(fill, &[table]),
                    (Operator::TableCopy { dst_table, src_table }, _) => call(copy, &[dst_table, src_table]),
                    (Operator::TableInit { elem_index, table }, _) => call(init, &[table, elem_index]),
                    (Operator::ElemDrop { elem_index }, _) => call(drop, &[elem_index]),
                    (Operator::CallIndirect { type_index, table_index }, Some(staging)) => {
                        call(stage, &[table_index]);
                        code.emit().call_indirect(staging, type_index);
                    }
                    _ => walk.keep(code),
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    Ok(())
}

/// Exports the table that stays, if the adapter must work on it. Returns it if it is for staging.
fn share_real_table(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Option<u32> {
    match plan.real_table {
        RealTable::None => None,
        RealTable::Own(table) => {
            if program
                .indices(SiteKind::Table)
                .chain(program.indices(SiteKind::ReadTable))
                .any(|it| it == table)
            {
                plan.export(program, "table", ExportKind::Table, table);
            }
            None
        }
        RealTable::Staging => {
            let table = program.tables.len() as u32;
            let ty = TableType {
                element_type: RefType::FUNCREF,
                table64: false,
                minimum: 1,
                maximum: None,
                shared: false,
            };
            program.tables.push(Entity { ty, import: None });
            plan.export(program, "table", ExportKind::Table, table);
            Some(table)
        }
    }
}
