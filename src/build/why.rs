//! The chain that keeps a function in a profile: from the page's call, through the glue, into the module.

use std::collections::BTreeSet;

use wasmparser::ExternalKind;

use super::Context;
use crate::error::{Error, Result};
use crate::glue::{self, Step};
use crate::lower::Reach;
use crate::manifest::{Manifest, nearest};
use crate::wasm::{Module, Scan};

/// `name` is an API name, a function of the glue, or a wasm function's name or index.
/// `None` if the package has it and the profile does not.
pub fn why(manifest: &Manifest, profile: &str, name: &str) -> Result<Option<Vec<String>>> {
    let profile = manifest.profile(profile)?;
    Context::with(manifest, |context| {
        let module = &context.package.module;
        _ = context.scan.set(Scan::of(module).map_err(|error| context.in_module(error))?);
        let built = context.package.glue.as_ref().map(|glue| context.build_glue(glue, None)).transpose()?;
        let kept = context.select(profile, built.as_ref())?.kept;
        let through_glue = |goal: Step| {
            Some(built.as_ref()?.links.why(&kept, &goal)?.iter().map(describe).collect::<Vec<_>>())
        };

        let api = context.api(built.as_ref());
        if built.is_some() && api.iter().any(|known| known == name) {
            let own = || vec![describe(&Step::Api(name.to_owned()))];
            return Ok(kept
                .api
                .contains(name)
                .then(|| through_glue(Step::Api(name.to_owned())).unwrap_or_else(own)));
        }
        let funcs = functions_named(module, name);
        if funcs.is_empty() {
            return through_glue(Step::Function(name.to_owned()))
                .map(Some)
                .ok_or_else(|| unknown(module, &api, name));
        }
        let exports: Option<&BTreeSet<String>> = profile.exports.as_ref().map(|_| &kept.exports);
        let reach = Reach::of(module, context.scan(), exports).map_err(|error| context.in_module(error))?;
        let Some(chain) = funcs.iter().filter_map(|func| reach.why(*func)).min_by_key(Vec::len) else {
            return Ok(None);
        };
        let root = kept.exports.iter().find(|export| chain[0].contains(&format!("`{export}`")));
        let lead = root.and_then(|export| through_glue(Step::Export(export.clone()))).unwrap_or_default();
        // The glue's chain ends with the export that the module's begins with.
        Ok(Some([&lead[..lead.len().saturating_sub(1)], &chain].concat()))
    })
}

fn functions_named(module: &Module<'_>, name: &str) -> Vec<u32> {
    if let Some(index) = name.parse().ok().filter(|index| (*index as usize) < module.funcs.len()) {
        return vec![index];
    }
    // Rust ends a function's name with `::h` and a hash, which nobody wants to type.
    let is_meant =
        |known: &str| known == name || known.rsplit_once("::h").is_some_and(|(path, _)| path == name);
    all_names(module).filter(|(_, known)| is_meant(known)).map(|(func, _)| func).collect()
}

fn all_names<'a>(module: &Module<'a>) -> impl Iterator<Item = (u32, &'a str)> {
    let exported = module.exports.iter().filter(|export| export.kind == ExternalKind::Func);
    let imported = module.indexed_imports().filter(|(kind, ..)| *kind == ExternalKind::Func);
    let maps = module.names().filter_map(|names| match names {
        wasmparser::Name::Function(map) => Some(map),
        _ => None,
    });
    let named =
        maps.flat_map(|map| map.into_iter().map_while(Result::ok)).map(|naming| (naming.index, naming.name));
    exported
        .map(|export| (export.index, export.name))
        .chain(imported.map(|(_, index, import)| (index, import.name)))
        .chain(named.filter(|(index, _)| (*index as usize) < module.funcs.len()))
}

fn unknown(module: &Module<'_>, api: &[String], name: &str) -> Error {
    let known = api.iter().map(String::as_str).chain(all_names(module).map(|(_, name)| name));
    Error::input(format!(
        "`{name}` is no function of the module, and none that the profile keeps of the glue"
    ))
    .remedy(match nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "give a name that a page calls, a wasm function's name, or its index".to_owned(),
    })
}

fn describe(step: &glue::Step) -> String {
    match step {
        Step::StartUp => "the package's start-up".to_owned(),
        Step::Api(name) => format!("`{name}`, which a page calls"),
        Step::Import(name) => format!("import `{name}`, which kept wasm calls"),
        Step::Function(name) => format!("`{name}` in the glue"),
        Step::Export(name) => format!("export `{name}`"),
    }
}
