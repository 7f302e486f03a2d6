//! Which rung the loader must choose on an engine. This is worked out from declared features, apart from
//! the loader's probes, so that each checks the other.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Tool;
use crate::error::{Error, Result};
use crate::wasm::{Feature, Features};

/// Lowering any of these costs more time than a reduced profile saves.
const FAST: Features =
    Features::of(&[Feature::Simd, Feature::ExceptionHandling, Feature::Exnref, Feature::TailCall]);

/// An output folder, as a page sees it.
pub struct Served {
    pub folder: PathBuf,
    pub loader: String,
    pub global: String,
    /// In the loader's order, shipped first.
    pub rungs: Vec<Rung>,
    pub profiles: Vec<Profile>,
}

pub struct Rung {
    pub name: String,
    /// What its engines have. `None`: they need no WebAssembly.
    pub features: Option<Features>,
    /// None if the rung is declared and not built.
    pub builds: Vec<Build>,
}

pub struct Build {
    /// `None` is the whole module, which serves every profile.
    pub profile: Option<String>,
    pub file: String,
    pub uses: Features,
}

pub struct Profile {
    pub name: String,
    pub exports: BTreeSet<String>,
    /// It leaves some export out.
    pub is_reduced: bool,
    pub early_wasm: bool,
}

impl Rung {
    pub fn is_javascript(&self) -> bool {
        self.features.is_none()
    }

    pub fn build(&self, profile: &Profile) -> Option<&Build> {
        self.builds.iter().find(|build| build.profile.as_ref().is_none_or(|name| *name == profile.name))
    }
}

/// What an engine is known to have.
pub struct Abilities {
    wasm: Option<Features>,
    is_early: bool,
    /// Otherwise it may have more, and the loader may choose a higher rung.
    pub is_exact: bool,
}

impl Served {
    pub fn abilities(&self, name: &str, tool: &Tool) -> Result<Abilities> {
        let names = || self.rungs.iter().map(|rung| rung.name.as_str()).collect::<Vec<_>>().join(", ");
        let floor = tool.rung.as_ref().map(|floor| {
            self.rungs.iter().find(|rung| rung.name == *floor).ok_or_else(|| {
                let error = Error::input(format!("there is no rung `{floor}`")).at(format!("[tool.{name}]"));
                error.remedy(format!("set `rung` to one of {}", names()))
            })
        });
        let floor = floor.transpose()?.and_then(|rung| rung.features);
        Ok(Abilities {
            wasm: floor.into_iter().chain(tool.features).reduce(Features::union),
            is_early: tool.early == Some(true) && floor.is_none(),
            is_exact: tool.features.is_some(),
        })
    }

    /// `None` if no rung was built for such an engine.
    pub fn expected(&self, engine: &Abilities, profile: &Profile) -> Option<&Rung> {
        let can_run = |rung: &Rung, build: &Build| {
            let is_safe = !engine.is_early || (profile.early_wasm && build.profile.is_some());
            rung.is_javascript()
                || (is_safe && engine.wasm.is_some_and(|has| build.uses.without(has).is_empty()))
        };
        let builds = self.rungs.iter().filter_map(|rung| Some((rung, rung.build(profile)?)));
        let usable: Vec<_> = builds.filter(|(rung, build)| can_run(rung, build)).collect();
        let reduced = usable.iter().find(|(rung, build)| !rung.is_javascript() && build.profile.is_some());
        let is_overtaken = |rung: &Rung, build: &Build| {
            let is_faster =
                |reduced: &Build| FAST.iter().any(|it| build.uses.has(it) && !reduced.uses.has(it));
            let is_lowered_whole = rung.name != self.rungs[0].name && build.profile.is_none();
            profile.is_reduced && is_lowered_whole && reduced.is_some_and(|(_, reduced)| !is_faster(reduced))
        };
        usable.iter().find(|(rung, build)| !is_overtaken(rung, build)).map(|(rung, _)| *rung)
    }

    pub fn rank(&self, rung: &str) -> usize {
        self.rungs.iter().position(|other| other.name == rung).unwrap_or(usize::MAX)
    }
}
