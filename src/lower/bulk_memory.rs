//! Removes `memory.copy` and `memory.fill`, or makes a draft engine's exact. Expects one memory.
//!
//! `i32.const 24; memory.copy` becomes a call of a function that moves 24 bytes with no loop and no
//! test. It is shorter than the original, and engines inline it. Other lengths go to
//! `recipes/lower/bulk_memory.wat`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use wasm_encoder::ValType::{I32, I64};
use wasmparser::Operator;

use super::code::{Code, memarg};
use super::program::Program;
use crate::error::Result;
use crate::wasm::SiteKind;
use crate::wasm::instruction::decode;

/// Past this, a function for each length costs more in size than it saves in time.
const LONGEST_UNROLLED: u32 = 128;

pub struct BulkMemory {
    copy: Helpers,
    fill: Helpers,
    helpers: Range<u32>,
}

struct Helpers {
    general: u32,
    by_length: BTreeMap<u32, u32>,
}

impl BulkMemory {
    /// With `has_draft`, long ranges are checked here and then left to the engine.
    pub fn new(program: &mut Program<'_>, has_draft: bool) -> Result<Self> {
        let first = program.funcs.len() as u32;
        let long = match has_draft {
            true => include_str!("../../recipes/lower/bulk_memory_native.wat"),
            false => include_str!("../../recipes/lower/bulk_memory_loops.wat"),
        };
        let library =
            program.add_library(&[include_str!("../../recipes/lower/bulk_memory.wat"), long].concat())?;
        let mut helpers = |name, kind, write: fn(&mut Code, u32)| -> Result<Helpers> {
            let lengths = program.indices(kind).filter(|length| (1..=LONGEST_UNROLLED).contains(length));
            let mut by_length = BTreeMap::new();
            for length in lengths.collect::<BTreeSet<_>>() {
                by_length.insert(length, program.add_func(&[I32, I32], &[], |code| write(code, length))?);
            }
            Ok(Helpers { general: library.get(name)?, by_length })
        };
        let (copy, fill) =
            (helpers("copy", SiteKind::CopyLength, copy)?, helpers("fill", SiteKind::FillLength, fill)?);
        Ok(Self { copy, fill, helpers: first..program.funcs.len() as u32 })
    }

    /// The functions that must be left as they are.
    pub fn helpers(&self) -> Range<u32> {
        self.helpers.clone()
    }

    /// Says whether `op` was one of them. `code` ends with the instruction `previous`, if it is a constant.
    pub fn lower(&self, op: &Operator<'_>, previous: &[u8], code: &mut Code) -> bool {
        let helpers = match op {
            Operator::MemoryCopy { .. } => &self.copy,
            Operator::MemoryFill { .. } => &self.fill,
            _ => return false,
        };
        let unrolled = match decode(previous) {
            Ok((Operator::I32Const { value }, _)) => helpers.by_length.get(&(value as u32)),
            _ => None,
        };
        if unrolled.is_some() {
            code.bytes.truncate(code.bytes.len() - previous.len());
        }
        code.emit().call(*unrolled.unwrap_or(&helpers.general));
        true
    }
}

/// The widest word that fits in `length`, and the offsets of words that cover it, lowest first.
fn words(length: u32) -> (u32, Vec<u64>) {
    let width = 1 << length.ilog2().min(3);
    (width, (0..length).step_by(width as usize).map(|offset| offset.min(length - width).into()).collect())
}

/// Every load comes before any store, so the ranges may overlap.
fn copy(code: &mut Code, length: u32) {
    let (width, offsets) = words(length);
    for &offset in &offsets {
        let (mut emit, at) = (code.emit(), memarg(0, offset));
        emit.local_get(0).local_get(1);
        match width {
            1 => emit.i32_load8_u(at),
            2 => emit.i32_load16_u(at),
            4 => emit.i32_load(at),
            _ => emit.i64_load(at),
        };
    }
    store(code, width, &offsets);
}

fn fill(code: &mut Code, length: u32) {
    let (width, offsets) = words(length);
    let word = code.add_local(if width == 8 { I64 } else { I32 });
    code.emit().local_get(1).i32_const(0xff).i32_and();
    match width {
        8 => code.emit().i64_extend_i32_u().i64_const(0x0101_0101_0101_0101).i64_mul().local_set(word),
        _ => code.emit().i32_const(0x0101_0101).i32_mul().local_set(word),
    };
    for _ in &offsets {
        code.emit().local_get(0).local_get(word);
    }
    store(code, width, &offsets);
}

/// The highest word goes first: if any store traps, it is that one, and nothing has been written.
fn store(code: &mut Code, width: u32, offsets: &[u64]) {
    for &offset in offsets.iter().rev() {
        let (mut emit, at) = (code.emit(), memarg(0, offset));
        match width {
            1 => emit.i32_store8(at),
            2 => emit.i32_store16(at),
            4 => emit.i32_store(at),
            _ => emit.i64_store(at),
        };
    }
}
