//! `reach make`, and the options that every building command shares.

use std::path::PathBuf;
use std::time::Instant;

use clap::ValueHint;

use super::{CacheArgs, ManifestArgs, Ui, summary, watch};
use crate::build::{self, Outcome, Policy};
use crate::error::Result;
use crate::manifest::Manifest;

#[derive(clap::Args)]
pub struct Args {
    /// Build only these: a node of `reach graph`, a rung, a profile or an output file
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    build: BuildArgs,
    /// Build again whenever the manifest or an input changes
    #[arg(long)]
    watch: bool,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    pub manifest: ManifestArgs,
    /// The output folder [default: dist beside the manifest]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    cache: CacheArgs,
    /// Run every node, and fail on anything that the record does not cover
    #[arg(long)]
    pub(super) locked: bool,
    /// Say why each node ran
    #[arg(long)]
    explain: bool,
    /// Show each node's time, and the critical path
    #[arg(long)]
    timings: bool,
}

pub fn run(args: Args, ui: &Ui) -> Result<()> {
    let once = |manifest: &Manifest| args.build.run(manifest, &args.nodes, args.build.policy(), ui).map(drop);
    if args.watch { watch::run(&args.build.manifest, once, ui) } else { once(&args.build.manifest.load()?) }
}

impl BuildArgs {
    /// Builds everything, as `reach make` would.
    pub fn make(&self, ui: &Ui) -> Result<(Manifest, Outcome)> {
        let manifest = self.manifest.load()?;
        let outcome = self.run(&manifest, &[], self.policy(), ui)?;
        Ok((manifest, outcome))
    }

    pub(super) fn out(&self, manifest: &Manifest) -> PathBuf {
        self.out.clone().unwrap_or_else(|| manifest.dir.join("dist"))
    }

    fn policy(&self) -> Policy {
        if self.locked { Policy::Locked } else { Policy::Enforce }
    }

    pub(super) fn run(
        &self,
        manifest: &Manifest,
        nodes: &[String],
        policy: Policy,
        ui: &Ui,
    ) -> Result<Outcome> {
        let start = Instant::now();
        let options = build::Options {
            out: self.out(manifest),
            cache: (!self.no_cache).then(|| self.cache.dir(&self.manifest)),
            policy,
            nodes,
            progress: &|progress| ui.progress(progress),
        };
        let outcome = build::make(manifest, &options);
        ui.end_progress();
        let outcome = outcome?;
        if self.explain {
            ui.say(summary::explain(&outcome));
        }
        if self.timings {
            ui.say(summary::timings(&outcome));
        }
        summary::closing(&outcome, policy, start.elapsed(), ui);
        Ok(outcome)
    }
}
