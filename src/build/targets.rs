//! `targets`: which rungs the named engines need, and whether the build covers them.

use super::Index;
use crate::error::{Error, Result};
use crate::manifest::engines::Engine;
use crate::manifest::{Declared, Manifest, Rung, Target};
use crate::wasm::Features;

/// The rungs to build for a module that uses `used`, in the loader's order.
pub fn needed(manifest: &Manifest, used: Features) -> Result<Vec<&Declared<Rung>>> {
    let mut wanted: Vec<&str> = Vec::new();
    Error::all(manifest.targets.iter().filter_map(|target| {
        let engine = target.engine;
        // On any other engine the shipped glue may not parse, and the loader needs a rung to fall to.
        let shipped_suffices = engine.modern && engine.runs(used);
        for profile in &manifest.profiles {
            let is_reduced = profile.exports.is_some();
            let early_bar = engine.early && !profile.early;
            // A rung whose engines have more than this one may still do, for a module that uses less.
            let first = |needs: &dyn Fn(Features) -> Features, reduced_only: bool| {
                manifest.rungs.iter().find(|Declared { value: rung, .. }| match rung.is_javascript() {
                    true => engine.typed_arrays,
                    false => {
                        !early_bar && engine.runs(needs(rung.features)) && (rung.profiles || !reduced_only)
                    }
                })
            };
            let choose = |reduced_only| {
                let exact = first(&|declared| declared, reduced_only);
                let lenient = first(&|declared| declared.without(declared.without(used)), reduced_only);
                exact.filter(|rung| !rung.value.is_javascript()).or(lenient)
            };
            if shipped_suffices {
                continue;
            }
            let small = choose(true).filter(|rung| is_reduced && !rung.value.is_javascript());
            match choose(false) {
                Some(rung) => wanted.extend([rung].into_iter().chain(small).map(|rung| rung.name.as_str())),
                None if engine.runs(used) && !early_bar => {}
                None => return Some(uncovered(target)),
            }
        }
        None
    }))?;
    Ok(manifest.rungs.iter().filter(|rung| wanted.contains(&rung.name.as_str())).collect())
}

/// Holds the finished build to the targets, by the features that each file really uses.
pub fn check(manifest: &Manifest, index: &Index) -> Result<()> {
    let is_covered = |target: &&Target| {
        manifest.profiles.iter().all(|profile| {
            let engine = Engine { early: target.engine.early && !profile.early, ..target.engine };
            index.first_rung(engine, &profile.name).is_some()
        })
    };
    Error::all(manifest.targets.iter().filter(|target| !is_covered(target)).map(uncovered))
}

fn uncovered(target: &Target) -> Error {
    let engine = target.engine;
    let remedy = if !engine.typed_arrays {
        "it has no typed arrays, which every rung needs; take it out of `targets`"
    } else if !engine.wasm || engine.early {
        "it needs a rung with the recipe `javascript`; leave J on, or take it out of `targets`"
    } else {
        "leave L2 or J on, or take it out of `targets`"
    };
    target.place.blame(Error::check(format!("no rung covers the target `{}`", target.name))).remedy(remedy)
}
