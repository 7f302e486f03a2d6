//! Turns a package's wasm-bindgen glue into one ES5 function that serves every rung.
//!
//! The files are bundled into one list of statements, patched, and divided at the point where the
//! module is instantiated. What nothing needs is dropped, and the rest is compiled to ES5 and wrapped,
//! with the runtime parts that it names.

mod builtins;
mod bundle;
mod files;
mod fit;
mod init;
mod links;
mod names;
mod package;
mod patch;
mod purity;
mod runtime;
mod split;
mod survey;
mod units;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use swc_common::SyntaxContext;
use swc_ecma_ast::{Expr, Ident};

use crate::error::Result;
use crate::script::Session;
use crate::wasm;
use bundle::Format;
pub use files::{Files, discover};
pub use links::{ImportsReached, Kept, Links, Step};
pub use patch::Patch;
use survey::Survey;
use units::Units;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Settings {
    /// The global that a classic script defines, where the glue does not make it plain.
    pub global: Option<String>,
    /// The export that instantiates the module, likewise.
    pub init: Option<String>,
    pub patches: Vec<(String, Patch)>,
    /// A profile's share of the glue, or `None` for all of it.
    pub keep: Option<Kept>,
}

/// How a host loads the shipped glue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// An ES module with an init function.
    Web,
    /// Glue that no host of ours loads as it is: for a bundler, or for Deno.
    Bundler,
    /// CommonJS that instantiates the module by itself.
    Nodejs,
    /// A classic script with an init function.
    NoModules,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Built {
    /// An ES5 expression:
    /// `function (WebAssembly, host) { return { imports: ..., finish: function (exports) { return api; } }; }`
    pub script: String,
    pub target: Target,
    /// The name that a classic script defines. A top-level `let` is no property of the global object.
    pub global: Option<String>,
    /// The export that instantiates. With `NoModules`, `None` means that the global itself does.
    pub init: Option<String>,
    /// Whether init wants `{ module_or_path: input }`.
    pub init_takes_object: bool,
    /// The places where each patch applied.
    pub patches: BTreeMap<String, usize>,
    /// The names that a profile can hold, sorted.
    pub api: Vec<String>,
    /// The static members or variants of each name that is a class or an enum.
    pub members: BTreeMap<String, BTreeSet<String>>,
    /// The globals and modules that the script takes from its host.
    pub host_services: Vec<String>,
    /// What the shipped glue names that an engine new enough for the rest of it may still lack.
    pub late_builtins: Vec<String>,
    pub links: Links,
}

/// What every step needs to know.
struct Context<'a> {
    session: &'a Session,
    module: &'a wasm::Module<'a>,
    /// The scope of the runtime's parts.
    runtime: SyntaxContext,
    /// The imports that wasm-bindgen named. No other name in the glue is like them.
    imports: FxHashSet<&'a str>,
    exports: FxHashSet<&'a str>,
}

impl Context<'_> {
    fn part(&self, name: &str) -> Ident {
        Ident::new(name.into(), Default::default(), self.runtime)
    }

    fn part_name<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        expr.as_ident().filter(|ident| ident.ctxt == self.runtime).map(|ident| &*ident.sym)
    }
}

pub fn build(files: &Files, module: &wasm::Module, settings: &Settings) -> Result<Built> {
    let built = files.texts().and_then(|mut texts| {
        let counts = patch::apply_literal(&settings.patches, &mut texts)?;
        Session::run(texts.values().map(String::as_str), |session| {
            let imports =
                module.imports.iter().map(|import| import.name).filter(|name| name.starts_with("__w"));
            let exports = module.exports.iter().map(|export| export.name).collect();
            let cx = Context {
                session,
                module,
                runtime: session.new_scope(),
                imports: imports.collect(),
                exports,
            };
            translate(&cx, bundle::bundle(&cx, files, &texts, settings)?, settings, counts)
        })
    });
    built.map_err(|error| error.in_file(&files.entry))
}

fn translate(
    cx: &Context,
    mut bundle: bundle::Bundle,
    settings: &Settings,
    mut patches: BTreeMap<String, usize>,
) -> Result<Built> {
    patches.extend(patch::apply_structural(cx, &settings.patches, &mut bundle)?);
    let starts_itself = bundle.wasm.is_some() || split::at_top_level(cx, &mut bundle.body);
    split::remove_top_level_await(cx, &mut bundle.body)?;
    let survey = Survey::of(cx, &mut bundle);
    let mut units = Units::of(cx, &survey, &mut bundle);
    let init = match starts_itself {
        true => init::refuse_setting(settings).map(|()| None)?,
        false => Some(init::choose(&mut units, &survey, settings)?),
    };
    let (links, api) = units.prune(&mut bundle.body, settings.keep.as_ref());
    fit::check(cx, &survey, &units)?;
    if let Some(init) = &init {
        init.run_around_instantiation(cx, &mut bundle);
    }

    let target = match (bundle.format, &init) {
        _ if bundle.imports_wasm => Target::Bundler,
        (_, Some(init)) if init.name.as_deref() == Some("initSync") => Target::Bundler,
        (Format::Module, Some(_)) => Target::Web,
        (Format::CommonJs, None) => Target::Nodejs,
        (_, Some(_)) if bundle.global.is_some() && !bundle.needs_commonjs => Target::NoModules,
        _ => Target::Bundler,
    };
    let (global, members) = (bundle.global.take(), units.members());
    let names = names::Names::of(&bundle.body, &survey, &api);
    let package::Written { script, host_services, late_builtins } = package::write(cx, bundle, names)?;
    let init_takes_object = survey.init_takes_object();
    let init = init.and_then(|init| init.name);
    Ok(Built {
        script,
        target,
        global,
        init,
        init_takes_object,
        patches,
        api,
        members,
        host_services,
        late_builtins,
        links,
    })
}
