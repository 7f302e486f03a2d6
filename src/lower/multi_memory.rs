//! Removes every memory but the first. Expects no SIMD and no `memory.init`.
//!
//! Each of the others stays a real `WebAssembly.Memory`, so it can be imported, exported and grown.
//! The adapter gives it to an instance of a tiny module of accessors, which this module imports:
//! `i32.load 1 offset=8` becomes `i32.const 8; call $load_of_memory_1`, from wasm straight to wasm.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use wasm_encoder::ValType::{self, F32, F64, I32, I64};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection, MemoryType, TypeSection,
};
use wasmparser::{BinaryReader, Operator};

use super::code::Code;
use super::data_segments::{check_range, trap_if};
use super::host;
use super::plan::Plan;
use super::program::Program;
use crate::error::Result;
use crate::wasm::Feature;

/// The loads, the stores, `memory.size` and `memory.grow`.
const OPCODES: RangeInclusive<u8> = 0x28..=0x40;
const SIZE: u8 = 0x3f;
const GROW: u8 = 0x40;

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    let count = program.memories.len() as u32;
    let mut accessors = BTreeMap::new();
    for (memory, opcode) in (1..count).flat_map(|memory| OPCODES.map(move |opcode| (memory, opcode))) {
        let (params, results) = signature(opcode);
        accessors
            .insert((memory, opcode), plan.import(program, &format!("{memory}.{opcode}"), &params, &results));
    }
    let copy = plan.import(program, "copyMemory", &[I32; 5], &[]);
    let fill = plan.import(program, "fillMemory", &[I32; 4], &[]);
    let checks =
        (0..count).map(|memory| program.add_func(&[I32; 2], &[], |code| check_range(code, memory, 0, 1)));
    let checks = checks.collect::<Result<Vec<_>>>()?;
    let checked = |code: &mut Code, memories: &[u32], func: u32| {
        let operands = code.spill(&[I32; 3]);
        for (start, memory) in operands.iter().zip(memories) {
            code.emit().local_get(*start).local_get(operands[2]).call(checks[*memory as usize]);
        }
        code.reload(&[I32; 3]);
        for memory in memories {
            code.emit().i32_const(*memory as i32);
        }
        code.emit().call(func);
    };
    let bodies = program.rewrite(
        |_, body| body.facts.features.has(Feature::Multimemory),
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                let opcode = walk.raw()[0];
                match (op, access(walk.raw())?) {
                    (Operator::MemoryCopy { dst_mem, src_mem }, _) if dst_mem.max(src_mem) > 0 => {
                        checked(code, &[dst_mem, src_mem], copy);
                    }
                    (Operator::MemoryFill { mem }, _) if mem > 0 => checked(code, &[mem], fill),
                    (_, Some((memory, offset))) if memory > 0 => {
                        if let Some(offset) = offset {
                            code.emit().i32_const(offset as i32);
                        }
                        code.emit().call(accessors[&(memory, opcode)]);
                    }
                    _ => walk.keep(code),
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    program.memories.truncate(1);
    host::replace_exports(program, ExportKind::Memory, |memory| memory > 0);
    Ok(())
}

/// The memory that an instruction names, and its offset if it has one.
fn access(instruction: &[u8]) -> Result<Option<(u32, Option<u32>)>> {
    let mut reader = BinaryReader::new(&instruction[1..], 0);
    Ok(match instruction[0] {
        SIZE | GROW => Some((reader.read_var_u32()?, None)),
        opcode if OPCODES.contains(&opcode) && reader.read_var_u32()? & 0x40 != 0 => {
            Some((reader.read_var_u32()?, Some(reader.read_var_u64()? as u32)))
        }
        _ => None,
    })
}

/// A load or store takes its offset as a last parameter.
fn signature(opcode: u8) -> (Vec<ValType>, Vec<ValType>) {
    let value = match opcode {
        0x29 | 0x30..=0x35 | 0x37 | 0x3c..=0x3e => I64,
        0x2a | 0x38 => F32,
        0x2b | 0x39 => F64,
        _ => I32,
    };
    match opcode {
        SIZE => (vec![], vec![I32]),
        GROW => (vec![I32], vec![I32]),
        0x36.. => (vec![I32, value, I32], vec![]),
        _ => (vec![I32, I32], vec![value]),
    }
}

/// The module of accessors. It imports one memory, and exports a function named for each opcode.
pub fn accessors() -> Vec<u8> {
    let (mut types, mut funcs) = (TypeSection::new(), FunctionSection::new());
    let (mut exports, mut bodies) = (ExportSection::new(), CodeSection::new());
    for (index, opcode) in (0..).zip(OPCODES) {
        let (params, results) = signature(opcode);
        let mut code = Code::new(params.len());
        if opcode < SIZE {
            let offset = params.len() as u32 - 1;
            code.emit().local_get(0).local_get(offset).i32_add().local_tee(0).local_get(offset).i32_lt_u();
            trap_if(&mut code);
            code.forward(params.len() - 1);
            code.bytes.extend([opcode, 0, 0]);
        } else {
            code.forward(params.len());
            code.bytes.extend([opcode, 0]);
        }
        code.emit().end();
        bodies.function(Function::new([]).raw(code.bytes));
        types.ty().function(params, results);
        funcs.function(index);
        exports.export(&opcode.to_string(), ExportKind::Func, index);
    }
    let memory =
        MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(ImportSection::new().import("a", "memory", memory));
    module.section(&funcs).section(&exports).section(&bodies);
    module.finish()
}
