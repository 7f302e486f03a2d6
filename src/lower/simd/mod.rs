//! Removes SIMD and relaxed SIMD. Expects no exceptions, no tail calls, and no vector at the boundary.
//!
//! ```wat
//! (local.set $v (f32x4.mul (local.get $v) (f32x4.splat (local.get $k))))
//! ;; becomes, for each of four lanes
//! (local.set $v0 (f32.mul (local.get $v0) (local.get $k)))
//! ```
//!
//! Inside a function a vector is scalar lanes, of the type that `shapes` chooses. In a signature, a
//! block type or a global it is four i32, lowest first. The output may use multi-value, sign
//! extension and saturating conversion.

mod bitwise;
mod body;
mod decode;
mod dispatch;
mod formula;
mod instruction;
mod lanewise;
mod memory;
mod moves;
mod scalar;
mod shapes;
mod vector;
mod webs;
mod writer;

use rustc_hash::FxHashMap;
use wasm_encoder::{FuncType, GlobalType, ValType};

use super::program::{Body, Global, Program};
use crate::error::Result;
use crate::wasm::{ConstOp, Feature, SiteKind};

/// What stands for vectors outside function bodies.
struct Layout {
    /// The type of a block whose one result was a vector.
    block_type: u32,
    /// For each vector global, the first of its four words.
    globals: FxHashMap<u32, u32>,
}

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    let in_types = program.types.all().iter().any(has_vector);
    let in_globals = program.globals.iter().any(|global| global.ty.val_type == ValType::V128);
    if !(in_types
        || in_globals
        || program.code_uses(Feature::Simd)
        || program.code_uses(Feature::RelaxedSimd))
    {
        return Ok(());
    }
    program.separate_signatures(erased)?;
    let layout =
        Layout { block_type: program.types.intern(&[], &[ValType::I32; 4]), globals: split_globals(program) };
    let bodies = program.rewrite_typed(
        |func, body| moves_vectors(program, &layout, func, body),
        |walk, code| {
            *code = body::rewrite(&decode::decode(program, walk, code)?, &layout);
            Ok(())
        },
    )?;
    program.install(bodies);
    program.types.map(erased);
    Ok(())
}

fn has_vector(ty: &FuncType) -> bool {
    ty.params().contains(&ValType::V128) || ty.results().contains(&ValType::V128)
}

fn words(ty: &ValType) -> &[ValType] {
    if *ty == ValType::V128 { &[ValType::I32; 4] } else { std::slice::from_ref(ty) }
}

fn erased(ty: &FuncType) -> FuncType {
    let [params, results] = [ty.params(), ty.results()].map(|types| types.iter().flat_map(words).copied());
    FuncType::new(params.collect::<Vec<_>>(), results.collect::<Vec<_>>())
}

fn split_globals(program: &mut Program<'_>) -> FxHashMap<u32, u32> {
    let mut firsts = FxHashMap::default();
    for index in 0..program.globals.len() {
        let global = &program.globals[index];
        let Some(ConstOp::V128(bytes)) = global.init.single() else { continue };
        let ty = GlobalType { val_type: ValType::I32, ..global.ty };
        firsts.insert(index as u32, program.globals.len() as u32);
        let word = |word: &[u8; 4]| Global {
            ty,
            import: None,
            init: ConstOp::I32(i32::from_le_bytes(*word)).into(),
        };
        program.globals.extend(bytes.as_chunks().0.iter().map(word));
    }
    firsts
}

fn moves_vectors(program: &Program<'_>, layout: &Layout, func: u32, body: &Body<'_>) -> bool {
    let features = body.facts.features;
    features.has(Feature::Simd)
        || features.has(Feature::RelaxedSimd)
        || has_vector(program.func_type(func))
        || body.facts.sites.iter().any(|site| match site.kind {
            SiteKind::Call => has_vector(program.func_type(site.index)),
            SiteKind::IndirectType | SiteKind::BlockType => has_vector(&program.types[site.index]),
            SiteKind::Global => layout.globals.contains_key(&site.index),
            _ => false,
        })
}
