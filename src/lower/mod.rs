//! Rewrites a module for an engine that lacks some of its features. `docs/rungs.md` has the design.

mod boundary;
mod bulk_memory;
mod code;
mod data_segments;
mod empty_memory;
mod exceptions;
mod handles;
mod host;
mod library;
mod link;
mod live;
mod multi_memory;
mod multi_value;
mod packing;
mod plan;
mod program;
mod prune;
mod renumber;
mod retype;
mod saturating;
mod scalar;
mod sections;
mod sign_ext;
mod signatures;
mod simd;
mod startup;
mod tables;
mod tail_call;
mod walk;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use self::host::Parcel;
use self::plan::{Exceptions, Plan};
use self::program::Program;
pub use self::prune::Reach;
pub use self::sections::CustomSections;
use crate::error::{Error, Result};
use crate::wasm::{Feature, Features, Module, PAST_A_LIMIT, Refusal, Scan};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub features: Features,
    /// The output is for `js::compile`.
    pub javascript: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Keep only these exports, and what they reach.
    pub exports: Option<BTreeSet<String>>,
    pub custom_sections: CustomSections,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lowered {
    pub wasm: Vec<u8>,
    /// What the output really uses.
    pub features: Features,
    /// The module and name of each import of the original that is still needed.
    pub imports: Vec<(String, String)>,
    pub dropped_sections: Vec<String>,
}

/// Everything that would stop `lower`, all together, without lowering a body.
pub fn check(module: &Module<'_>, scan: &Scan, exports: Option<&BTreeSet<String>>) -> Result<()> {
    check_reach(module, &Reach::of(module, scan, exports)?, exports)
}

fn check_reach(module: &Module<'_>, reach: &Reach<'_, '_>, exports: Option<&BTreeSet<String>>) -> Result<()> {
    let unknown = exports.and_then(|exports| prune::check_exports(module, exports).err());
    Error::all(unknown.into_iter().chain(reach.check().err()))
}

pub fn lower(module: &Module<'_>, scan: &Scan, target: &Target, options: &Options) -> Result<Lowered> {
    let exports = options.exports.as_ref();
    let reach = Reach::of(module, scan, exports)?;
    check_reach(module, &reach, exports)?;
    let imports = reach.imports();
    let mut program = reach.into_program()?;
    let plan = Plan::new(module, scan, target);
    run_passes(&plan, &mut program)?;
    if !target.javascript {
        packing::pack(&mut program)?;
    }

    let mut customs = sections::Customs::new(module, target, options)?;
    let mut wasm = Vec::with_capacity(module.bytes.len() * 9 / 8);
    wasm.extend(wasm_encoder::Module::HEADER);
    customs.write_leading(&mut wasm);
    let numbering = link::link(&program, exports.is_none(), &mut wasm)?;
    let dropped_sections = customs.write_trailing(&program, &numbering, &mut wasm);
    let features = verify(&plan, &wasm, target, exports)?;
    Ok(Lowered { wasm, features, imports, dropped_sections })
}

/// An ES5 expression that makes a lowered module look like the original. It suits every profile.
pub fn adapter(module: &Module<'_>, scan: &Scan, target: &Target) -> Result<String> {
    Ok(boundary::adapter(&adapter_plan(module, scan, target)?))
}

/// The same for a module without glue. Its imports come from the page, so this also checks them.
pub fn bare_adapter(module: &Module<'_>, scan: &Scan, target: &Target) -> Result<String> {
    let plan = adapter_plan(module, scan, target)?;
    Ok(boundary::checked(&plan, &boundary::adapter(&plan)))
}

fn adapter_plan<'m, 'a>(module: &'m Module<'a>, scan: &'m Scan, target: &Target) -> Result<Plan<'m, 'a>> {
    Refusal::report(module, scan.refusals.iter().filter(|refusal| refusal.func.is_none()))?;
    Ok(Plan::new(module, scan, target))
}

/// Each pass may write what a later one removes, and touches only the bodies that it must.
fn run_passes(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    let parcel = Parcel::new(plan, program);
    boundary::lower(plan, program, &parcel)?;
    if plan.lowers(Feature::TailCall) {
        tail_call::lower(program)?;
    }
    if plan.exceptions != Exceptions::Untouched {
        exceptions::lower(plan, program, &parcel)?;
    }
    if plan.lowers(Feature::Simd) {
        simd::lower(program)?;
    }
    if plan.handles {
        tables::lower(plan, program)?;
        handles::lower(plan, program)?;
    }
    if !plan.native.has(Feature::Multivalue) {
        multi_value::lower(program)?;
    }
    empty_memory::lower(program)?;
    data_segments::lower(plan, program)?;
    if plan.lowers(Feature::Multimemory) {
        multi_memory::lower(plan, program)?;
    }
    scalar::lower(plan, program)
}

/// Validates the output with only the target's features, and returns those that it uses.
fn verify(
    plan: &Plan<'_, '_>,
    wasm: &[u8],
    target: &Target,
    kept: Option<&BTreeSet<String>>,
) -> Result<Features> {
    let module = Module::parse(wasm).map_err(invalid_output)?;
    let scan = Scan::limited_to(&module, target.features).map_err(invalid_output)?;
    boundary::check(plan, &module, kept)?;
    // An i64 is left only in functions that JavaScript never calls.
    let unneeded = Features::of(&[Feature::Bigint]).without(plan.native);
    let features = scan.features.without(unneeded);
    match features.without(target.features).iter().next() {
        Some(feature) => Err(Error::bug(format!("the lowered module still uses {feature}"))),
        None => {
            Ok(features.iter().chain(scan.needs.iter().filter(|feature| plan.native.has(*feature))).collect())
        }
    }
}

/// Lowering adds locals, parameters and code, so it can take a module past an engine's limit.
fn invalid_output(mut error: Error) -> Error {
    match &mut error.problems[..] {
        [problem] if problem.cause.starts_with(PAST_A_LIMIT) => {
            problem.cause.insert_str(0, "once lowered, ");
            error
        }
        problems => {
            problems.iter_mut().for_each(|problem| problem.remedy = None);
            Error::bug(format!("the lowered module is not valid: {error}"))
        }
    }
}
