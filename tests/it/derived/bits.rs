//! Adds exports that move values as 32-bit words, since JavaScript would lose NaN payloads, vectors
//! and large integers.
//!
//! `bits:NAME` calls the exported function NAME, or reads the exported global. It takes each number
//! as its words, low first, and a reference as itself. It returns how many words the results have,
//! and `bits-word(index)` then gives each. A reference result is one word: 1 if null.

use wasm_encoder::{Encode, ExportKind, Function, GlobalType, InstructionSink, RawSection, SectionId};
use wasmparser::{BinaryReader, ExternalKind, Parser, Payload, ValType, Validator, WasmFeatures};

pub struct Accessor {
    pub export: String,
    pub params: Vec<ValType>,
    pub results: Vec<ValType>,
    pub is_global: bool,
    index: u32,
}

/// A global that each accessor fills before it calls.
#[derive(Clone, Copy)]
pub struct Fuel {
    pub global: u32,
    pub amount: i32,
}

pub fn word_count(ty: ValType) -> u32 {
    match ty {
        ValType::I64 | ValType::F64 => 2,
        ValType::V128 => 4,
        _ => 1,
    }
}

/// Adds an accessor for each exported function and global that is `wanted`. Every other byte stays as it is.
pub fn add_accessors(
    wasm: &[u8],
    fuel: Option<Fuel>,
    wanted: impl Fn(&Accessor) -> bool,
) -> (Vec<u8>, Vec<Accessor>) {
    let types = Validator::new_with_features(WasmFeatures::all()).validate_all(wasm).unwrap();
    let types = types.as_ref();
    let mut accessors = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let Payload::ExportSection(exports) = payload.unwrap() else { continue };
        for export in exports.into_iter().map(Result::unwrap) {
            let (params, results) = match export.kind {
                ExternalKind::Func => {
                    let ty = types[types.core_function_at(export.index)].unwrap_func();
                    (ty.params().to_vec(), ty.results().to_vec())
                }
                ExternalKind::Global => (vec![], vec![types.global_at(export.index).content_type]),
                _ => continue,
            };
            let is_global = export.kind == ExternalKind::Global;
            accessors.push(Accessor {
                export: export.name.into(),
                params,
                results,
                is_global,
                index: export.index,
            });
        }
    }
    accessors.retain(wanted);
    if accessors.is_empty() {
        return (wasm.to_vec(), accessors);
    }

    let first_word = types.global_count();
    let words = accessors.iter().map(|accessor| accessor.results.iter().copied().map(word_count).sum()).max();
    let words: u32 = words.unwrap_or(0);
    let mut added = Additions::default();
    for _ in 0..words {
        let entry = added.entry(SectionId::Global);
        GlobalType { val_type: wasm_encoder::ValType::I32, mutable: true, shared: false }.encode(entry);
        wasm_encoder::ConstExpr::i32_const(0).encode(entry);
    }
    let functions = accessors
        .iter()
        .map(|accessor| {
            (format!("bits:{}", accessor.export), word_params(accessor), body(accessor, first_word, fuel))
        })
        .chain([("bits-word".into(), vec![wasm_encoder::ValType::I32], word_reader(first_word, words))]);
    for (offset, (name, params, body)) in (0..).zip(functions) {
        let entry = added.entry(SectionId::Type);
        entry.push(0x60);
        params.encode(entry);
        [wasm_encoder::ValType::I32].encode(entry);
        (types.core_type_count_in_module() + offset).encode(added.entry(SectionId::Function));
        let entry = added.entry(SectionId::Export);
        name.encode(entry);
        ExportKind::Func.encode(entry);
        (types.function_count() + offset).encode(entry);
        body.encode(added.entry(SectionId::Code));
    }
    (added.append_to(wasm), accessors)
}

fn word_params(accessor: &Accessor) -> Vec<wasm_encoder::ValType> {
    let words = |&ty| match ty {
        ValType::Ref(_) => vec![ty.try_into().unwrap()],
        _ => vec![wasm_encoder::ValType::I32; word_count(ty) as usize],
    };
    accessor.params.iter().flat_map(words).collect()
}

fn body(accessor: &Accessor, first_word: u32, fuel: Option<Fuel>) -> Function {
    let mut function = Function::new_with_locals_types(accessor.results.iter().map(|ty| match ty {
        ValType::V128 => wasm_encoder::ValType::V128,
        _ => wasm_encoder::ValType::I64,
    }));
    let mut code = function.instructions();
    if let Some(fuel) = fuel {
        code.i32_const(fuel.amount).global_set(fuel.global);
    }
    let mut local = 0;
    for &ty in &accessor.params {
        push_from_words(&mut code, ty, local);
        local += word_count(ty);
    }
    if accessor.is_global {
        code.global_get(accessor.index);
    } else {
        code.call(accessor.index);
    }
    let count = accessor.results.iter().copied().map(word_count).sum::<u32>();
    let mut word = first_word + count;
    for (index, &ty) in accessor.results.iter().enumerate().rev() {
        word -= word_count(ty);
        pop_to_words(&mut code, ty, local + index as u32, word);
    }
    code.i32_const(count as i32).end();
    function
}

fn push_from_words(code: &mut InstructionSink, ty: ValType, local: u32) {
    code.local_get(local);
    if word_count(ty) == 2 {
        code.i64_extend_i32_u().local_get(local + 1).i64_extend_i32_u().i64_const(32).i64_shl().i64_or();
    }
    match ty {
        ValType::F32 => code.f32_reinterpret_i32(),
        ValType::F64 => code.f64_reinterpret_i64(),
        ValType::V128 => (1..4).fold(code.i32x4_splat(), |code, lane| {
            code.local_get(local + u32::from(lane)).i32x4_replace_lane(lane)
        }),
        _ => code,
    };
}

fn pop_to_words(code: &mut InstructionSink, ty: ValType, scratch: u32, word: u32) {
    match ty {
        ValType::F32 => code.i32_reinterpret_f32(),
        ValType::F64 => code.i64_reinterpret_f64(),
        ValType::Ref(_) => code.ref_is_null(),
        _ => code,
    };
    match word_count(ty) {
        1 => code.global_set(word),
        2 => {
            code.local_tee(scratch).i32_wrap_i64().global_set(word);
            code.local_get(scratch).i64_const(32).i64_shr_u().i32_wrap_i64().global_set(word + 1)
        }
        _ => (0..4).fold(code.local_set(scratch), |code, lane| {
            code.local_get(scratch).i32x4_extract_lane(lane).global_set(word + u32::from(lane))
        }),
    };
}

fn word_reader(first_word: u32, words: u32) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    for word in 0..words {
        code.local_get(0).i32_const(word as i32).i32_eq().if_(wasm_encoder::BlockType::Empty);
        code.global_get(first_word + word).return_().end();
    }
    code.unreachable().end();
    function
}

/// Entries for the ends of sections: their count and bytes, by section id.
#[derive(Default)]
struct Additions([(u32, Vec<u8>); 14]);

impl Additions {
    fn entry(&mut self, section: SectionId) -> &mut Vec<u8> {
        let (count, bytes) = &mut self.0[section as usize];
        *count += 1;
        bytes
    }

    fn append_to(&self, wasm: &[u8]) -> Vec<u8> {
        const SECTION_ORDER: [u8; 13] = [1, 2, 3, 4, 5, 13, 6, 7, 8, 9, 12, 10, 11];
        let sections: Vec<_> =
            Parser::new(0).parse_all(wasm).filter_map(|payload| payload.unwrap().as_section()).collect();
        let mut module = wasm_encoder::Module::new();
        for id in SECTION_ORDER {
            let old = sections.iter().find(|section| section.0 == id);
            let old = old.map(|(_, range)| &wasm[range.start as usize..range.end as usize]);
            let (count, entries) = &self.0[usize::from(id)];
            if *count > 0 {
                let mut reader = BinaryReader::new(old.unwrap_or(&[0]), 0);
                let mut data = Vec::new();
                (reader.read_var_u32().unwrap() + count).encode(&mut data);
                data.extend(reader.read_bytes(reader.bytes_remaining()).unwrap());
                data.extend(entries);
                module.section(&RawSection { id, data: &data });
            } else if let Some(data) = old {
                module.section(&RawSection { id, data });
            }
        }
        module.finish()
    }
}
