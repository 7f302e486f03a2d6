//! `reach test`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use clap::ValueHint;

use super::{BuildArgs, Ui, ui};
use crate::build::index::Index;
use crate::conform::{self, Original, Sources, Tool};
use crate::error::{Error, Result};
use crate::manifest::{Manifest, SHIPPED, suggest};
use crate::record::Standing;
use crate::{files, graph};

const DEFAULT_TIMEOUT: u32 = 300;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: BuildArgs,
    /// Test the output folder as it is
    #[arg(long, conflicts_with = "locked")]
    no_build: bool,
    /// Run only on this engine
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    engine: Vec<String>,
    /// Also run on an engine that is off, such as duktape, js78 or jsc
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    with: Vec<String>,
    /// Leave an engine out
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    without: Vec<String>,
    /// Run only this rung
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    rung: Vec<String>,
    /// Run only this profile
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<String>,
    /// The time limit of each run [default: the manifest's, or 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// Fail on a workload that needs an export which the package lacks
    #[arg(long)]
    deny_newer: bool,
    /// Take workloads, scripts and fixtures from this git commit
    #[arg(long, value_name = "COMMIT")]
    scripts_from: Option<String>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
}

pub fn run(args: Args, ui: &Ui) -> Result<()> {
    let manifest = args.build.manifest.load()?;
    let all_tools = Tool::with_built_in(&manifest.tools);
    args.check_names(&manifest, &all_tools)?;
    let (tools, reference) = args.choose_engines(&manifest, all_tools)?;
    let sources =
        Sources::read(&manifest.test, files::folder_of(&manifest.path), args.scripts_from.as_deref())?;
    if sources.workloads.is_empty() && sources.scripts.is_empty() {
        ui.note("there are no workloads, so only loading is tested; list some under [test]");
    }
    let standing = if args.no_build { None } else { Some(args.build.make(ui)?.1.standing) };
    let out = args.build.out(&manifest);
    let index = Index::read(&out)?;
    let standing = standing.unwrap_or_else(|| Standing::of_inputs(manifest.record.as_ref(), &index.inputs));

    let package = &manifest.package;
    let glue = package.glue.as_ref().map(|glue| &*glue.path);
    let options = conform::Options {
        dist: &std::fs::canonicalize(&out).map_err(|error| Error::io("read", &out, error))?,
        tools,
        reference,
        rungs: &args.rung,
        profiles: &args.profile,
        limit: Duration::from_secs(
            args.timeout.or(manifest.test.timeout).map_or(DEFAULT_TIMEOUT, u32::from).into(),
        ),
        allow_newer: !args.deny_newer && !matches!(standing, Standing::OtherPackage(_)),
        original: Original { glue, wasm: &package.wasm.path, init: package.init.as_deref() },
        progress: &Bar { ui, done: AtomicUsize::new(0), total: AtomicUsize::new(0) },
    };
    let report = conform::run(&index, &sources, &options);
    ui.end_progress();
    let report = report?;

    if args.json {
        ui.report(format_args!("{:#}", serde_json::json!(report)))?;
    } else {
        let table = ui::table(&"<".repeat(1 + report.rungs.len()), &report.rows());
        ui.report(format_args!("{table}\n  * the loader's own choice\n{}", report.summary()))?;
    }
    let junit = args.junit.as_ref().map(|file| conform::write_new(file, report.junit().as_bytes()));
    Error::all(junit.into_iter().chain([report.verdict()]).filter_map(Result::err))
}

impl Args {
    /// A misspelt name would otherwise test less than was asked for, and pass.
    fn check_names(&self, manifest: &Manifest, tools: &BTreeMap<String, Tool>) -> Result<()> {
        fn unknown<'a>(
            what: &str,
            names: impl IntoIterator<Item = &'a String>,
            known: &[&str],
        ) -> Vec<Error> {
            let unknown = names.into_iter().filter(|name| !known.contains(&name.as_str()));
            let error = |name: &String| Error::input(format!("there is no {what} `{name}`"));
            unknown.map(|name| error(name).remedy(suggest(name, known.iter().copied()))).collect()
        }
        let engines: Vec<_> = tools.keys().map(String::as_str).collect();
        let profiles: Vec<_> = manifest.profiles.iter().map(|profile| &*profile.name).collect();
        let mut rungs: Vec<_> = manifest.rungs.iter().map(|rung| &*rung.name).chain([SHIPPED]).collect();
        let mut errors =
            unknown("engine", self.engine.iter().chain(&self.with).chain(&self.without), &engines);
        errors.extend(unknown("profile", &self.profile, &profiles));
        errors.extend(unknown("rung", &self.rung, &rungs));
        // A tool may name a built-in rung that is switched off.
        rungs.extend(
            ["L1", "L2", "J"].into_iter().filter(|name| manifest.rungs.iter().all(|rung| rung.name != *name)),
        );
        for (name, tool) in &manifest.tools {
            let errors_here = unknown("rung", &tool.rung, &rungs).into_iter();
            errors.extend(
                errors_here.map(|error| error.in_file(manifest.path.display()).at(format!("[tool.{name}]"))),
            );
        }
        Error::all(errors)
    }

    /// The engines to test on, and the reference. With that left out, another current engine takes its place.
    fn choose_engines(
        &self,
        manifest: &Manifest,
        mut tools: BTreeMap<String, Tool>,
    ) -> Result<(BTreeMap<String, Tool>, (String, Tool))> {
        let is_named = |name: &String| self.engine.contains(name) || self.with.contains(name);
        tools.retain(|name, tool| (tool.is_enabled() || is_named(name)) && !self.without.contains(name));
        let marked = tools.iter().find(|(_, tool)| tool.reference == Some(true));
        let reference =
            marked.or_else(|| tools.iter().find(|(_, tool)| tool.rung.as_deref() == Some(SHIPPED)));
        let reference = reference.map(|(name, tool)| (name.clone(), tool.clone())).ok_or_else(|| {
            Error::input("no engine is left to run the reference")
                .in_file(manifest.path.display())
                .remedy("keep node-24, or declare a current engine with `reference = true`")
        })?;
        tools.retain(|name, _| self.engine.is_empty() || is_named(name));
        Ok((tools, reference))
    }
}

struct Bar<'a> {
    ui: &'a Ui,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Bar<'_> {
    fn draw(&self) {
        let (done, total) = (self.done.load(Relaxed), self.total.load(Relaxed));
        self.ui.progress(graph::Progress { done, total, running: &["testing"], started: None });
    }
}

impl conform::Progress for Bar<'_> {
    fn downloading(&self, engine: &str, source: &str) {
        self.ui.status("Fetching", format_args!("{engine} from {source}"));
        self.draw();
    }

    fn planned(&self, count: usize) {
        self.total.fetch_add(count, Relaxed);
        self.draw();
    }

    fn stepped(&self) {
        self.done.fetch_add(1, Relaxed);
        self.draw();
    }
}
