//! Removes exceptions, in both their forms. Expects no tail calls.
//!
//! The adapter holds the exception in flight, and a global flag says that there is one. A throw
//! sets the flag and branches to the nearest handler, or returns. After each call that can throw,
//! `global.get $flag; br_if $handler` does the same. The adapter's wrappers set the flag when an
//! import throws, and throw when an export returns with it set. A trap sets nothing, so it is never
//! caught. An exnref becomes an externref to the adapter's record of the exception.

mod body;
mod helpers;
mod throwers;

use wasm_encoder::{ExportKind, RefType, ValType};

use self::helpers::Helpers;
use self::throwers::Throwers;
use super::host::{self, Parcel};
use super::plan::{Exceptions, Plan};
use super::program::Program;
use super::retype::Retype;
use crate::error::Result;
use crate::wasm::{ConstOp, Feature};

const TO_EXTERNREF: Retype = Retype(|ty| match ty {
    ValType::FUNCREF => ty,
    ValType::Ref(_) => ValType::EXTERNREF,
    _ => ty,
});

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>, parcel: &Parcel) -> Result<()> {
    program.separate_signatures(|ty| TO_EXTERNREF.signature(ty))?;
    let throwers = match plan.exceptions {
        Exceptions::Flagged => Throwers::of(program),
        _ => Throwers::default(),
    };
    let helpers = Helpers::new(plan, program, parcel)?;
    program.types.intern_halves();
    let bodies = program.rewrite(
        |_, body| {
            let features = body.facts.features;
            features.has(Feature::ExceptionHandling)
                || features.has(Feature::Exnref)
                || throwers.are_called(program, body)
        },
        |walk, code| body::rewrite(program, &helpers, &throwers, walk, code),
    )?;
    program.install(bodies);
    TO_EXTERNREF.declarations(program);
    for table in program.tables.iter_mut().filter(|table| table.ty.element_type == RefType::EXNREF) {
        table.ty.element_type = RefType::EXTERNREF;
    }
    for element in program.elements.iter_mut().filter(|element| element.ty == wasmparser::RefType::EXNREF) {
        element.ty = wasmparser::RefType::EXTERNREF;
        element.items.fill(ConstOp::Null(element.ty));
    }
    program.tags.iter_mut().for_each(|tag| tag.import = None);
    host::replace_exports(program, ExportKind::Tag, |_| true);
    Ok(())
}
