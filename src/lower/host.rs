//! How passes talk to the adapter: they import its functions, and export what it needs.

use wasm_encoder::{ExportKind, GlobalType, ValType};

use super::code::Code;
use super::plan::Plan;
use super::program::{Export, Global, ImportName, Program};
use crate::error::Result;
use crate::wasm::ConstOp;

impl Plan<'_, '_> {
    /// Imports `host[name]`, which is defined under `recipes/boundary/`.
    pub fn import(
        &self,
        program: &mut Program<'_>,
        name: &str,
        params: &[ValType],
        results: &[ValType],
    ) -> u32 {
        let func = program.declare(params, results);
        let import = ImportName { module: self.host.clone().into(), name: name.to_owned().into() };
        program.funcs[func as usize].import = Some(import);
        func
    }

    /// Exports something that only the adapter sees, as `hidden(name)`.
    pub fn export(&self, program: &mut Program<'_>, name: &str, kind: ExportKind, index: u32) {
        program.add_export(format!("{}{name}", self.prefix), kind, index);
    }

    /// Exports each function as tables hold it, unless that has been done.
    pub fn export_references(&self, program: &mut Program<'_>, funcs: impl IntoIterator<Item = u32>) {
        let exported = program.exports.iter().filter(|export| export.is_reference);
        let mut exported: rustc_hash::FxHashSet<u32> = exported.map(|export| export.index).collect();
        for index in funcs.into_iter().filter(|func| exported.insert(*func)) {
            let name = format!("{}f{index}", self.prefix).into();
            program.exports.push(Export { name, kind: ExportKind::Func, index, is_reference: true });
        }
    }

    /// Lets the adapter set an i32 global.
    pub fn export_setter(&self, program: &mut Program<'_>, name: &str, global: u32) -> Result<()> {
        let setter = program.add_func(&[ValType::I32], &[], |code| {
            code.emit().local_get(0).global_set(global);
        })?;
        self.export(program, name, ExportKind::Func, setter);
        Ok(())
    }
}

/// Puts a constant in place of each export that the adapter now supplies. The name stays, so the
/// adapter sees which of them a profile has.
pub fn replace_exports(program: &mut Program<'_>, kind: ExportKind, is_supplied: impl Fn(u32) -> bool) {
    let placeholder = program.globals.len() as u32;
    let ty = GlobalType { val_type: ValType::I32, mutable: false, shared: false };
    program.globals.push(Global { ty, import: None, init: ConstOp::I32(0).into() });
    for export in program.exports.iter_mut().filter(|export| export.kind == kind && is_supplied(export.index))
    {
        (export.kind, export.index) = (ExportKind::Global, placeholder);
    }
}

/// Moves values one at a time through the adapter's array `box`.
pub struct Parcel {
    types: [ValType; 6],
    put: [u32; 6],
    pull: [u32; 6],
}

impl Parcel {
    pub fn new(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Self {
        use ValType::{F32, F64, I32};
        let types = [I32, F32, F64, ValType::FUNCREF, ValType::EXTERNREF, ValType::EXNREF];
        let name = |verb: &str, ty: ValType| format!("{verb}{}", if ty.is_reference() { "Ref" } else { "" });
        Self {
            types,
            put: types.map(|ty| plan.import(program, &name("put", ty), &[ty, I32], &[])),
            pull: types.map(|ty| plan.import(program, &name("pull", ty), &[I32], &[ty])),
        }
    }

    /// Pops a value into `box[at]`.
    pub fn put(&self, code: &mut Code, ty: ValType, at: usize) {
        code.emit().i32_const(at as i32).call(self.put[self.position(ty)]);
    }

    /// Pushes `box[at]`.
    pub fn pull(&self, code: &mut Code, ty: ValType, at: usize) {
        code.emit().i32_const(at as i32).call(self.pull[self.position(ty)]);
    }

    fn position(&self, ty: ValType) -> usize {
        self.types.iter().position(|known| *known == ty).unwrap_or_default()
    }
}
