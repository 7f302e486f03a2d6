//! Which rung the loader must choose on an engine. This is worked out from declared features, apart from
//! the loader's probes, so that each checks the other.

use super::Tool;
use crate::build::index::{Build, Index, Recipe, Rung};
use crate::wasm::{Feature, Features};

/// Lowering any of these costs more time than a reduced profile saves.
const FAST: Features =
    Features::of(&[Feature::Simd, Feature::ExceptionHandling, Feature::Exnref, Feature::TailCall]);

/// What an engine is known to have.
pub struct Abilities {
    wasm: Option<Features>,
    is_early: bool,
    /// Otherwise it may have more, and the loader may choose a higher rung.
    pub is_exact: bool,
}

impl Abilities {
    /// A `rung` that is not built adds nothing to the tool's `features`.
    pub fn of(tool: &Tool, index: &Index) -> Self {
        let floor =
            index.rungs.iter().find(|rung| Some(&rung.name) == tool.rung.as_ref() && !rung.is_javascript());
        Self {
            wasm: floor.map(|rung| rung.features).into_iter().chain(tool.features).reduce(Features::union),
            is_early: tool.early == Some(true) && floor.is_none(),
            is_exact: tool.features.is_some(),
        }
    }

    /// `None` if no rung was built for such an engine.
    pub fn expected<'a>(&self, index: &'a Index, name: &str) -> Option<&'a Rung> {
        let profile = &index.profiles[name];
        let can_run = |rung: &Rung, build: &Build| {
            let is_safe = !self.is_early || (profile.early && build.profile.is_some());
            rung.is_javascript()
                || (is_safe && self.wasm.is_some_and(|has| build.features.without(has).is_empty()))
        };
        let builds = index.rungs.iter().filter_map(|rung| Some((rung, rung.build_for(name)?)));
        let usable: Vec<_> = builds.filter(|(rung, build)| can_run(rung, build)).collect();
        let reduced = usable.iter().find(|(rung, build)| !rung.is_javascript() && build.profile.is_some());
        let is_overtaken = |rung: &Rung, build: &Build| {
            let is_faster =
                |reduced: &Build| FAST.iter().any(|it| build.features.has(it) && !reduced.features.has(it));
            let is_lowered_whole = rung.recipe == Recipe::Wasm && build.profile.is_none();
            profile.reduced && is_lowered_whole && reduced.is_some_and(|(_, reduced)| !is_faster(reduced))
        };
        usable.iter().find(|(rung, build)| !is_overtaken(rung, build)).map(|(rung, _)| *rung)
    }
}
