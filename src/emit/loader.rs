//! `NAME-load.js`, and the core that it shares with the ES-module entry.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::wasm::Feature;

use super::companions::Companion;
use super::plan::{LoaderPlan, ShippedEntry};
use super::probes::probe;
use super::template::{literal, minified_function, recipe, render};

/// The part of the loader that is the same for every package.
#[derive(Serialize, Deserialize)]
pub struct Core {
    function: String,
    /// A literal that lists each feature with its module.
    probes: String,
}

impl Core {
    pub fn new() -> Result<Self> {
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
        let probes = Feature::ALL.into_iter().map(|feature| Ok((feature, probe(feature)?)));
        Ok(Self {
            function: minified_function("outerThis,plan,probes,entry", body),
            probes: literal(&json!(probes.collect::<Result<Vec<_>>>()?)),
        })
    }
}

pub fn loader(core: &Core, plan: &LoaderPlan) -> Result<String> {
    let text = render(recipe!("load.js.j2"), context(core, plan))?;
    // Only the arguments hold a user's text.
    crate::script::check_es5(text.strip_prefix(&core.function).unwrap_or(&text))?;
    Ok(text)
}

/// What both entries' templates need.
pub(super) fn context(core: &Core, plan: &LoaderPlan) -> serde_json::Value {
    let mut data = json!(plan);
    data["importer"] = Companion::ImportScript.file(&plan.file).into();
    json!({ "core": core.function, "plan": data, "probes": core.probes, "shipped_global": shipped_global(plan) })
}

/// The classic script's global, where it can be written as a name. A `let` at the top of a script
/// makes no property on the global object, so only its name reaches it.
fn shipped_global(plan: &LoaderPlan) -> Option<&str> {
    let Some(ShippedEntry::Script { global, .. }) = plan.entry() else { return None };
    swc_ecma_ast::Ident::verify_symbol(global).ok().filter(|()| global.is_ascii()).map(|()| global.as_str())
}
