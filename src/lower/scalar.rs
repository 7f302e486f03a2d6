//! The one walk shared by every rewrite that looks at a single instruction.

use super::bulk_memory::BulkMemory;
use super::plan::Plan;
use super::program::Program;
use super::saturating::Saturating;
use super::sign_ext;
use crate::error::Result;
use crate::wasm::{Feature, Traits};

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    let must_lower = |feature| !plan.native.has(feature) && program.code_uses(feature);
    let (extends, saturates) = (must_lower(Feature::SignExt), must_lower(Feature::NontrappingFptoint));
    let copies = !plan.has_final_bulk_memory() && program.code_uses(Feature::BulkMemory);
    let saturating = saturates.then(|| Saturating::new(program)).transpose()?;
    let bulk = copies.then(|| BulkMemory::new(program, plan.native.has(Feature::BulkMemory))).transpose()?;
    let helpers = bulk.as_ref().map_or(0..0, BulkMemory::helpers);
    let bodies = program.rewrite(
        |func, body| {
            let uses = |feature| body.facts.features.has(feature);
            // Any walk drops dead code, which old engines validate by stricter rules.
            body.facts.traits.contains(Traits::DEAD_CODE)
                || (extends && uses(Feature::SignExt))
                || (saturates && uses(Feature::NontrappingFptoint))
                || (copies && uses(Feature::BulkMemory) && !helpers.contains(&func))
        },
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                let is_lowered = (extends && sign_ext::lower(&op, code))
                    || saturating.as_ref().is_some_and(|saturating| saturating.lower(&op, code))
                    || bulk.as_ref().is_some_and(|bulk| bulk.lower(&op, walk.previous(), code));
                if !is_lowered {
                    walk.keep(code);
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    Ok(())
}
