//! `[rung.NAME]`: one derived build, and the engines that it is for.

use std::cmp::Reverse;

use serde::Deserialize;

use super::declared::{Declared, Table};
use super::names;
use crate::error::{Error, Result};
use crate::js;
use crate::wasm::Features;

/// The package's own files. It is always there, and is not declared.
pub const SHIPPED: &str = "shipped";

#[derive(Debug, Clone)]
pub struct Rung {
    pub recipe: Recipe,
    /// What the lowered module may still use.
    pub features: Features,
    /// Built once for each profile, and not once whole.
    pub profiles: bool,
}

#[derive(Debug, Clone)]
pub enum Recipe {
    Wasm,
    JavaScript(js::Options),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RecipeName {
    Wasm,
    JavaScript,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoSettings {}

impl Rung {
    pub fn is_javascript(&self) -> bool {
        matches!(self.recipe, Recipe::JavaScript(_))
    }
}

/// The enabled rungs in the loader's order of preference: WebAssembly first, more features before fewer.
pub fn read(tables: Vec<Table<'_>>) -> Result<Vec<Declared<Rung>>> {
    let mut rungs = Error::collect(tables.into_iter().filter(|table| table.enabled).map(declare))?;
    rungs.sort_by_key(|rung| (rung.value.is_javascript(), Reverse(rung.value.features.iter().count())));
    Ok(rungs)
}

fn declare(mut table: Table<'_>) -> Result<Declared<Rung>> {
    const KEYS: &[&str] = &["recipe", "features", "profiles", "enabled"];
    let (canonical, place) = (table.canonical()?, table.place.clone());
    names::check("rung name", &table.name, "-").map_err(|error| place.blame(error))?;
    if table.name.eq_ignore_ascii_case(SHIPPED) {
        let error = place.error("the rung `shipped` is the package itself, and cannot be declared");
        return Err(error.remedy("give this rung another name"));
    }
    let (recipe, features) = (table.take("recipe")?, table.take::<Features>("features")?);
    let profiles = table.take("profiles")?.unwrap_or(true);
    let (recipe, features) = match recipe {
        Some(RecipeName::JavaScript) => {
            let features = features.unwrap_or(js::FEATURES);
            if let Some(feature) = features.without(js::FEATURES).iter().next() {
                let error = place.error(format!("the recipe `javascript` cannot keep `{feature}`"));
                return Err(error.remedy("take it out of `features`, and it is lowered first"));
            }
            if !profiles {
                let error = place.error("the recipe `javascript` is always built for each profile");
                return Err(error.remedy("remove `profiles = false`"));
            }
            (Recipe::JavaScript(table.decode(KEYS)?), features)
        }
        Some(RecipeName::Wasm) => {
            table.decode::<NoSettings>(KEYS)?;
            let missing = || {
                let error = place.error(format!("the rung `{}` lists no features", table.name));
                error.remedy("add `features = [...]`; the empty list is MVP WebAssembly")
            };
            (Recipe::Wasm, features.ok_or_else(missing)?)
        }
        None => {
            table.decode::<NoSettings>(KEYS)?;
            let error = place.error(format!("the rung `{}` has no recipe", table.name));
            return Err(error.remedy(
                "add `recipe = \"wasm\"` or `recipe = \"javascript\"`, or spell a built-in rung L1, L2 or J",
            ));
        }
    };
    Ok(Declared { name: table.name, value: Rung { recipe, features, profiles }, canonical, place })
}
