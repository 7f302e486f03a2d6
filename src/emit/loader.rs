//! `NAME-load.js`, and the core that it shares with the ES-module entry.

use std::sync::LazyLock;

use serde_json::json;

use crate::error::Result;
use crate::wasm::Feature;

use super::companions::Companion;
use super::plan::{LoaderPlan, ShippedEntry};
use super::probes::probe;
use super::template::{minified_function, recipe, render};

static CORE: LazyLock<Result<String>> = LazyLock::new(|| {
    let body = recipe!(
        "global.js",
        "steps.js",
        "probe.js",
        "choose.js",
        "node-host.js",
        "web-host.js",
        "host.js",
        "restrict.js",
        "shipped.js",
        "load.js"
    );
    minified_function("outerThis,plan,probes,entry", body)
});

pub fn loader(plan: &LoaderPlan) -> Result<String> {
    let text = render(recipe!("load.js.j2"), context(plan)?)?;
    crate::script::check_es5(&text)?;
    Ok(text)
}

/// What both entries' templates need.
pub(super) fn context(plan: &LoaderPlan) -> Result<serde_json::Value> {
    let probes = Feature::ALL.into_iter().map(|feature| Ok((feature, probe(feature)?)));
    let mut data = json!(plan);
    data["importer"] = Companion::ImportScript.file(&plan.file).into();
    Ok(json!({
        "core": CORE.clone()?,
        "plan": data,
        "probes": probes.collect::<Result<Vec<_>>>()?,
        "shipped_global": shipped_global(plan),
    }))
}

/// The classic script's global, where it can be written as a name. A `let` at the top of a script
/// makes no property on the global object, so only its name reaches it.
fn shipped_global(plan: &LoaderPlan) -> Option<&str> {
    let Some(ShippedEntry::Script { global, .. }) = plan.entry() else { return None };
    swc_ecma_ast::Ident::verify_symbol(global).ok().filter(|()| global.is_ascii()).map(|()| global.as_str())
}
