//! A profile's size budget, against what a page would download.

use super::Index;
use crate::error::{Error, Result};
use crate::manifest::{Manifest, Measure, SHIPPED, Size};

pub fn check(manifest: &Manifest, index: &Index) -> Result<()> {
    let mut errors = Vec::new();
    for (profile, budget) in
        manifest.profiles.iter().flat_map(|p| p.budgets.iter().map(move |budget| (p, budget)))
    {
        let rungs =
            index.rungs.iter().filter(|rung| budget.rung.as_ref().is_none_or(|name| *name == rung.name));
        for rung in rungs.filter(|rung| rung.name != SHIPPED) {
            let Some(build) = rung.builds.iter().find(|build| build.profile.as_ref() == Some(&profile.name))
            else {
                continue;
            };
            let files = [Some(&build.file), (!rung.is_javascript()).then_some(&index.runtime)];
            let files: Vec<&str> = files.into_iter().flatten().map(String::as_str).collect();
            let sizes = files.iter().map(|file| &index.files[*file]);
            let (size, measure) = match budget.measure {
                Measure::Raw => (sizes.map(|file| file.raw).sum(), "uncompressed"),
                Measure::Gzip => (sizes.filter_map(|file| file.gzip).sum(), "under gzip"),
                Measure::Brotli => (sizes.filter_map(|file| file.brotli).sum(), "under brotli"),
            };
            if Size(size) > budget.limit {
                let cause = format!(
                    "the profile `{}` is {} over its budget on {}\n{}: {size} bytes {measure}, and the budget is {}",
                    profile.name,
                    Size(size - budget.limit.0),
                    rung.name,
                    files.join(" and "),
                    budget.limit.0,
                );
                let remedy = format!(
                    "export less or raise the budget; `reach why {} NAME` shows what keeps a function",
                    profile.name
                );
                errors.push(budget.place.blame(Error::check(cause)).remedy(remedy));
            }
        }
    }
    Error::all(errors)
}
