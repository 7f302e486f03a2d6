//! The small files that go with the loader.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::files;
use crate::script;

use super::loader::{Core, context};
use super::plan::{LoaderPlan, ShippedEntry};
use super::scripts::handover_key;
use super::template::{recipe, render};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Companion {
    /// Holds the `import()` that the loader, being ES5, cannot.
    ImportScript,
    /// Tells Node what kind of module the shipped glue is, wherever the folder is put.
    ShippedPackageJson,
    ModuleEntry,
    Declarations,
}

impl Companion {
    pub const ALL: [Self; 4] =
        [Self::ImportScript, Self::ShippedPackageJson, Self::ModuleEntry, Self::Declarations];

    pub fn file(self, loader_file: &str) -> String {
        let stem = LoaderPlan::stem(loader_file);
        match self {
            Self::ImportScript => format!("{stem}.import.js"),
            Self::ShippedPackageJson => "shipped/package.json".to_owned(),
            Self::ModuleEntry => format!("{stem}.mjs"),
            Self::Declarations => format!("{stem}.d.mts"),
        }
    }

    /// `None` where this package does not need the file.
    pub fn text(self, core: &Core, plan: &LoaderPlan) -> Result<Option<String>> {
        let package_json = |kind: &str| format!("{:#}\n", json!({ "type": kind }));
        Ok(Some(match (self, plan.entry()) {
            (Self::ImportScript, Some(ShippedEntry::Module { .. })) => {
                render(recipe!("import.js.j2"), json!({ "key": handover_key(&plan.name, "import") }))?
            }
            (Self::ShippedPackageJson, Some(ShippedEntry::Module { .. })) => package_json("module"),
            (Self::ShippedPackageJson, Some(ShippedEntry::CommonJs)) => package_json("commonjs"),
            (Self::ImportScript | Self::ShippedPackageJson, _) => return Ok(None),
            (Self::ModuleEntry, _) => module_entry(core, plan)?,
            (Self::Declarations, _) => declarations(core, plan)?,
        }))
    }
}

fn module_entry(core: &Core, plan: &LoaderPlan) -> Result<String> {
    let builds = plan.rungs.iter().flat_map(|rung| &rung.builds).map(|build| &build.file);
    // An ES module is imported instead, so that a bundler follows it to its snippets.
    let classic_glue = plan.glue.iter().filter(|glue| matches!(glue.entry, ShippedEntry::Script { .. }));
    let files = builds.chain([&plan.runtime]).chain(classic_glue.map(|glue| &glue.file));
    let mut context = context(core, plan);
    context["assets"] = files.map(|file| json!({ "file": file, "url": relative_url(file) })).collect();
    context["glue_url"] = json!(plan.glue.as_ref().map(|glue| relative_url(&glue.file)));
    render(recipe!("load.mjs.j2"), context)
}

fn declarations(core: &Core, plan: &LoaderPlan) -> Result<String> {
    let types = plan.glue.as_ref().and_then(|glue| glue.types.as_ref());
    // TypeScript finds `a.d.ts` from `a.js`, and `a.d.mts` from `a.mjs`.
    let script = types
        .and_then(|types| types.rsplit_once(".d."))
        .map(|(stem, extension)| format!("./{stem}.{}", extension.replace("ts", "js")));
    let mut context = context(core, plan);
    context["types"] = json!(types.map(|types| format!("./{types}")));
    context["types_module"] = json!(script);
    render(recipe!("load.d.mts.j2"), context)
}

fn relative_url(file: &str) -> String {
    format!("./{}", files::url_path(file))
}

/// A workload script, in ES5.
pub struct Workload<'a> {
    pub file: &'a str,
    pub source: &'a str,
}

/// `check.html`. `fixtures` are the workloads' files, by path.
pub fn check_page(plan: &LoaderPlan, workloads: &[Workload], fixtures: &[(&str, &[u8])]) -> Result<String> {
    let workloads = workloads
        .iter()
        .map(|workload| inline(workload.source).map_err(|error| error.in_file(workload.file)));
    let context = json!({
        "plan": plan,
        "loader_url": relative_url(&plan.file),
        "check": inline(recipe!("../conform/workloads.js", "check.js"))?,
    "fixtures": fixtures.iter().map(|(path, bytes)| (path, BASE64_STANDARD.encode(bytes))).collect::<Vec<_>>(),
        "workloads": workloads.collect::<Result<Vec<_>>>()?,
    });
    render(recipe!("check.html.j2"), context)
}

/// A script that cannot end its `<script>` element. After minifying, only a string or a pattern
/// can hold these sequences, and both take the escapes.
fn inline(source: &str) -> Result<String> {
    let escaped = [("</s", "<\\/s"), ("</S", "<\\/S"), ("<!--", "<!\\x2d-")];
    Ok(escaped.iter().fold(script::minify(source)?, |text, (raw, safe)| text.replace(raw, safe)))
}
