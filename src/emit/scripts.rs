//! `NAME.reach.js` and the J scripts: glue, adapters and engine, wrapped for the loader.

use serde_json::json;

use crate::error::Result;
use crate::script;

use super::template::{minified_function, recipe, render};

const CLOSE: &str = "\n});\n";

pub struct JScript<'a> {
    /// The package's name.
    pub name: &'a str,
    pub rung: &'a str,
    pub profile: &'a str,
    /// As in [`super::Profile`].
    pub outside: &'a [String],
    /// `None` for a bare module.
    pub glue: Option<&'a str>,
    pub adapter: &'a str,
    /// The output of `js::compile`.
    pub engine: &'a str,
}

/// `NAME.reach.js`, from each lowered wasm rung's name and adapter.
pub fn runtime_script(name: &str, glue: Option<&str>, adapters: &[(&str, &str)]) -> Result<String> {
    let mut members = vec!["glue:", glue.unwrap_or("null"), ",\nadapters:["];
    for (_, adapter) in adapters {
        members.extend([adapter, ",\n"]);
    }
    members.push("null]");
    let rungs: Vec<_> = adapters.iter().map(|(rung, _)| rung).collect();
    let body = recipe!("global.js", "handover.js", "link.js", "runtime-script.js");
    wrap(body, json!({ "key": handover_key(name, "runtime"), "rungs": rungs }), &members)
}

impl JScript<'_> {
    /// Finds `engine` again in a finished script, from its length.
    pub fn engine_in(script: &str, length: usize) -> &str {
        let end = script.len() - CLOSE.len();
        &script[end - length..end]
    }
}

/// `NAME.j.PROFILE.js`.
pub fn j_script(script: &JScript) -> Result<String> {
    let JScript { name, rung, profile, outside, glue, adapter, engine } = *script;
    let members = ["glue:", glue.unwrap_or("null"), ",\nadapter:", adapter, ",\nengine:", engine];
    let key = handover_key(name, &format!("{rung}/{profile}"));
    let body = recipe!("global.js", "handover.js", "link.js", "restrict.js", "j-script.js");
    wrap(body, json!({ "key": key, "name": name, "profile": profile, "outside": outside }), &members)
}

/// The global property through which a script reaches the loader. `load.js` builds the same names.
pub(super) fn handover_key(name: &str, script: &str) -> String {
    format!("reach:{name}/{script}")
}

/// The `members` of the script's parts may be tens of MB, and were checked where they were made.
/// They stay outside the wrapper's function, whose shortened names could capture their globals.
fn wrap(body: &str, about: serde_json::Value, members: &[&str]) -> Result<String> {
    let wrapper = minified_function("outerThis,about,parts", body);
    let open = render(recipe!("script.js.j2"), json!({ "wrapper": wrapper, "about": about }))?;
    // Only the arguments hold a user's text.
    script::check_es5(&format!("{}{CLOSE}", open.strip_prefix(&wrapper).unwrap_or(&open)))?;
    Ok([&[open.as_str()], members, &[CLOSE]].concat().concat())
}
