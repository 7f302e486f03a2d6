//! Removes `memory.init` and `data.drop`.
//!
//! A global counts the bytes of each segment that have been dropped, and `data.drop` sets it.
//! `memory.init` becomes a call that checks both ranges and then copies: with the instruction, where
//! the engine has a draft of it, and otherwise from the adapter, which holds the bytes.

use std::collections::{BTreeMap, BTreeSet};

use wasm_encoder::{BlockType, ExportKind, ValType::I32};
use wasmparser::Operator;

use super::code::{Code, memarg};
use super::plan::Plan;
use super::program::Program;
use crate::error::Result;
use crate::wasm::instruction::decode;
use crate::wasm::{ConstOp, Mode, SiteKind, Traits};

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    if plan.adapter_holds_data() && !program.memories.is_empty() {
        plan.export(program, "memory", ExportKind::Memory, 0);
    }
    if plan.has_final_bulk_memory() && !plan.adapter_holds_data() {
        return Ok(());
    }
    let (mut dropped, mut inits) = (BTreeMap::new(), BTreeSet::new());
    for (_, body) in program.bodies().filter(|(_, body)| body.facts.traits.contains(Traits::DATA_OPS)) {
        for site in body.facts.sites.iter().filter(|site| site.kind == SiteKind::Data) {
            dropped.insert(site.index, 0);
            if let Operator::MemoryInit { data_index, mem } = decode(&body.bytes[site.offset as usize..])?.0 {
                inits.insert((data_index, mem));
            }
        }
    }
    dropped.values_mut().for_each(|global| *global = program.add_global(I32));
    let first_helper = program.funcs.len() as u32;
    let host = plan.adapter_holds_data().then(|| plan.import(program, "initMemory", &[I32; 5], &[]));
    let mut helpers = BTreeMap::new();
    for (data, memory) in inits {
        let length = program.data[data as usize].bytes.len() as i32;
        let helper = program.add_func(&[I32; 3], &[], |code| {
            check_range(code, memory, 0, 2);
            end_of_range(code, 1, 2);
            code.emit().i32_const(length).global_get(dropped[&data]).i32_sub().i64_extend_i32_u().i64_gt_u();
            trap_if(code);
            code.emit().local_get(2).i32_eqz().br_if(0);
            match host {
                Some(host) => code.forward(3).i32_const(memory as i32).i32_const(data as i32).call(host),
                None => code.forward(3).memory_init(memory, data),
            };
        })?;
        helpers.insert((data, memory), helper);
    }
    let bodies = program.rewrite(
        |func, body| func < first_helper && body.facts.traits.contains(Traits::DATA_OPS),
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                match op {
                    Operator::MemoryInit { data_index, mem } => {
                        _ = code.emit().call(helpers[&(data_index, mem)])
                    }
                    Operator::DataDrop { data_index } => {
                        let length = program.data[data_index as usize].bytes.len() as i32;
                        code.emit().i32_const(length).global_set(dropped[&data_index]);
                    }
                    _ => walk.keep(code),
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    // An active segment is dropped once it has been applied.
    for (data, global) in dropped {
        let data = &program.data[data as usize];
        if data.mode != Mode::Passive {
            program.globals[global as usize].init = ConstOp::I32(data.bytes.len() as i32).into();
        }
    }
    Ok(())
}

/// Traps unless the range that two locals give lies within `memory`.
pub fn check_range(code: &mut Code, memory: u32, start: u32, length: u32) {
    end_of_range(code, start, length);
    code.emit().memory_size(memory).i64_extend_i32_u().i64_const(16).i64_shl().i64_gt_u();
    trap_if(code);
}

fn end_of_range(code: &mut Code, start: u32, length: u32) {
    code.emit().local_get(start).i64_extend_i32_u().local_get(length).i64_extend_i32_u().i64_add();
}

/// Pops a condition. The trap is the engine's own for an access out of bounds.
pub fn trap_if(code: &mut Code) {
    code.emit().if_(BlockType::Empty).i32_const(-1).i32_load(memarg(0, 0)).drop().end();
}
