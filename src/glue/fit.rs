//! Checks that the glue is wasm-bindgen's, and was made for this module.

use super::units::{Key, Units};
use super::{Context, Survey};
use crate::error::{Error, Result};

pub fn mismatch(cause: String) -> Error {
    Error::input(format!("the glue belongs to another module: {cause}"))
        .remedy("use the glue and the .wasm file of one wasm-bindgen run, for one target")
}

pub fn check(cx: &Context, survey: &Survey, units: &Units) -> Result<()> {
    let imports = &cx.module.imports;
    let mut undefined = imports.iter().filter(|import| {
        cx.imports.contains(import.name) && !units.defines(&Key::Import(import.name.into()))
    });
    if let Some(import) = undefined.next() {
        return Err(mismatch(format!(
            "the module imports `{}`{}, which the glue does not define",
            import.name,
            more(undefined.count())
        )));
    }
    if let Some(import) =
        imports.iter().find(|import| survey.unnamed_modules.contains(&swc_atoms::Atom::from(import.module)))
    {
        return Err(mismatch(format!(
            "the module imports from {:?}, which the glue never names",
            import.module
        )));
    }
    // wasm-bindgen gives every class a `free`, also one that has only static methods and no destructor.
    let is_destructor = |name: &str| name.starts_with("__wbg_") && name.ends_with("_free");
    let mut absent = units.absent_calls().filter(|(name, _)| !is_destructor(name));
    if let Some((name, span)) = absent.next() {
        let others: rustc_hash::FxHashSet<_> =
            absent.map(|(other, _)| other).filter(|other| *other != name).collect();
        let error =
            mismatch(format!("it calls `{name}`{}, which the module does not export", more(others.len())));
        return Err(cx.session.locate(error, span));
    }
    let is_bindgen_name = |name: &&str| name.starts_with("__wb");
    if cx.imports.is_empty()
        && !cx.exports.iter().any(is_bindgen_name)
        && imports.iter().any(|import| !import.module.starts_with('.'))
    {
        return Err(Error::input(
            "wasm-bindgen did not make this package: no import or export of the module starts with `__wb`",
        )
        .remedy("leave `glue` out to treat the module as bare, and pass its imports to the loader"));
    }
    Ok(())
}

fn more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}
