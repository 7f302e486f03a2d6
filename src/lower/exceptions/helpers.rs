//! The functions that lowered code calls to throw and to catch.
//!
//! A payload crosses to the adapter as references and 32-bit words, so a NaN keeps its bits.

use std::collections::{BTreeMap, BTreeSet};

use wasm_encoder::ValType::{self, F32, F64, I32, I64, V128};

use super::TO_EXTERNREF;
use crate::error::Result;
use crate::lower::code::Code;
use crate::lower::host::Parcel;
use crate::lower::plan::{Exceptions, Plan};
use crate::lower::program::Program;
use crate::wasm::SiteKind;

pub struct Helpers {
    pub flag: u32,
    /// `[tag] -> [i32]`: whether the exception in flight has this tag.
    pub matches: u32,
    /// `[] -> [externref]`: ends the flight.
    pub catch: u32,
    /// `[] -> []`: the same, where the exception is not wanted.
    pub discard: u32,
    /// `[externref] -> []`: traps on null.
    pub rethrow: u32,
    pub by_tag: BTreeMap<u32, TagHelpers>,
}

pub struct TagHelpers {
    /// `[payload] -> []`
    pub throw: u32,
    /// `[] -> [payload]`, straight after `matches`.
    pub unpack: u32,
}

impl Helpers {
    pub fn new(plan: &Plan<'_, '_>, program: &mut Program<'_>, parcel: &Parcel) -> Result<Self> {
        let flag = program.add_global(I32);
        if plan.exceptions == Exceptions::Flagged {
            plan.export_setter(program, "flag", flag)?;
        }
        let mut flagging = |name, params: &[ValType], results: &[ValType], value| {
            let import = plan.import(program, name, params, results);
            program.add_func(params, results, |code| {
                code.forward(params.len()).call(import).i32_const(value).global_set(flag);
            })
        };
        let catch = flagging("catchException", &[], &[ValType::EXTERNREF], 0)?;
        let discard = flagging("discardException", &[], &[], 0)?;
        let rethrow = flagging("rethrow", &[ValType::EXTERNREF], &[], 1)?;
        let throw = flagging("throwTag", &[I32], &[], 1)?;
        let mut by_tag = BTreeMap::new();
        for tag in program.indices(SiteKind::Tag).collect::<BTreeSet<_>>() {
            let ty = TO_EXTERNREF.signature(&program.types[program.tags[tag as usize].ty]);
            let throw = program.add_func(ty.params(), &[], |code| {
                pack(code, parcel, ty.params());
                code.emit().i32_const(tag as i32).call(throw);
            })?;
            let unpack = program.add_func(&[], ty.params(), |code| unpack(code, parcel, ty.params()))?;
            by_tag.insert(tag, TagHelpers { throw, unpack });
        }
        Ok(Self {
            flag,
            matches: plan.import(program, "matches", &[I32], &[I32]),
            catch,
            discard,
            rethrow,
            by_tag,
        })
    }
}

fn words(ty: ValType) -> u8 {
    match ty {
        I64 | F64 => 2,
        V128 => 4,
        _ => 1,
    }
}

fn pack(code: &mut Code, parcel: &Parcel, payload: &[ValType]) {
    let parts =
        (0..).zip(payload).flat_map(|(local, ty)| (0..words(*ty)).map(move |word| (local, *ty, word)));
    for (at, (local, ty, word)) in parts.enumerate() {
        let mut emit = code.emit();
        emit.local_get(local);
        match ty {
            F32 => emit.i32_reinterpret_f32(),
            F64 => emit.i64_reinterpret_f64().i64_const(32 * i64::from(word)).i64_shr_u().i32_wrap_i64(),
            I64 => emit.i64_const(32 * i64::from(word)).i64_shr_u().i32_wrap_i64(),
            V128 => emit.i32x4_extract_lane(word),
            _ => &mut emit,
        };
        parcel.put(code, if ty.is_reference() { ty } else { I32 }, at);
    }
}

fn unpack(code: &mut Code, parcel: &Parcel, payload: &[ValType]) {
    let parts = payload.iter().flat_map(|ty| (0..words(*ty)).map(|word| (*ty, word)));
    for (at, (ty, word)) in parts.enumerate() {
        parcel.pull(code, if ty.is_reference() { ty } else { I32 }, at);
        let mut emit = code.emit();
        match (ty, word) {
            (F32, _) => emit.f32_reinterpret_i32(),
            (I64 | F64, 0) => emit.i64_extend_i32_u(),
            (I64, _) => emit.i64_extend_i32_u().i64_const(32).i64_shl().i64_or(),
            (F64, _) => emit.i64_extend_i32_u().i64_const(32).i64_shl().i64_or().f64_reinterpret_i64(),
            (V128, 0) => emit.i32x4_splat(),
            (V128, lane) => emit.i32x4_replace_lane(lane),
            _ => &mut emit,
        };
    }
}
