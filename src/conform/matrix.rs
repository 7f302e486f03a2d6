//! Decides every run of `reach test`, and takes them in parallel: the references, then all the rest.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::choice::Abilities;
use super::job::{Engine, Job, against_expect, against_reference};
use super::process::{Outcome, Transcript, Workload};
use super::report::{Case, Mode, Report, Run, Status, Unavailable, natural_order};
use super::store::Store;
use super::tool::Shell;
use super::{Options, Session, Sources, scripts, temporary_folder};
use crate::build::index::Index;
use crate::error::{Error, Result};
use crate::manifest::{FULL, suggest};

pub fn run(index: &Index, sources: &Sources, options: &Options) -> Result<Report> {
    let session = Session { index, sources, options, scratch: temporary_folder()? };
    sources.stage(session.scratch.path())?;
    let (mut engines, unavailable) = session.fetch_engines()?;
    let rungs = index.rungs.iter().map(|rung| rung.name.clone()).collect();
    let mut report = Report { rungs, runs: Vec::new(), unavailable, skipped: sources.absent.clone() };
    if let Some(reference) = engines.remove(&options.reference.0) {
        let mut others: Vec<_> = engines.into_values().collect();
        // The oldest engines are the slowest, so they start first.
        others.sort_by_cached_key(|engine| natural_order(&engine.name));
        session.run_workloads(&reference, &others, &mut report)?;
        report.runs.extend(session.run_scripts(&reference)?);
    }
    Ok(report)
}

impl<'a> Session<'a> {
    /// Keeps the order. Each thread takes the next item, since one run may be a hundred times another.
    fn in_parallel<'i, T: Sync, R: Send>(&self, items: &'i [T], step: impl Fn(&'i T) -> R + Sync) -> Vec<R> {
        self.options.progress.planned(items.len());
        let steps = items.iter().enumerate().par_bridge().map(|(index, item)| (index, step(item)));
        let results: BTreeMap<_, _> = steps.inspect(|_| self.options.progress.stepped()).collect();
        results.into_values().collect()
    }

    fn fetch_engines(&self) -> Result<(BTreeMap<String, Engine>, Vec<Unavailable>)> {
        let (store, options) = (Store::of_user()?, self.options);
        let mut tools = options.tools.clone();
        tools.extend([options.reference.clone()]);
        let tools: Vec<_> = tools.into_iter().collect();
        let fetched = self.in_parallel(&tools, |(name, tool)| {
            store
                .fetch(name, tool, &self.sources.folder, &|source| options.progress.downloading(name, source))
        });
        let (mut engines, mut unavailable) = (BTreeMap::new(), Vec::new());
        for ((name, tool), fetched) in tools.into_iter().zip(fetched) {
            match fetched {
                Ok(fetched) => {
                    _ = engines.insert(name.clone(), Engine { name, tool, program: fetched.program })
                }
                Err(error) => unavailable.push(Unavailable { engine: name, error }),
            }
        }
        Ok((engines, unavailable))
    }

    fn widest_profile(&self) -> &'a str {
        let widest =
            self.index.profiles.iter().max_by_key(|(name, profile)| (profile.exports.len(), *name == FULL));
        widest.map_or(FULL, |(name, _)| name)
    }

    fn run_workloads(&self, reference: &Engine, others: &[Engine], report: &mut Report) -> Result<()> {
        let (shipped, profile) = (&self.index.rungs[0], self.widest_profile());
        let job = Job {
            engine: reference,
            mode: Mode::Reference,
            rung: shipped,
            or_higher: false,
            profile,
            only: None,
        };
        let whole = job.run(self)?;
        report.runs.push(self.report_reference(&job, &whole));
        if report.runs[0].first_failure().is_some() {
            return Ok(());
        }

        // Workloads share an instance, so a result may depend on those before it. Each list has its own reference.
        let profiles = self.index.profiles.keys().filter(|name| is_listed(self.options.profiles, name));
        let lists = profiles.map(|profile| Ok((profile, self.workloads_in(profile, &whole)?)));
        let lists = lists.collect::<Result<Vec<_>>>()?;
        let is_whole = |names: &[String]| names.len() == runnable(&whole).count();
        let references = self.in_parallel(&lists, |(profile, names)| {
            let job = Job { profile, only: Some(names), ..job };
            (!is_whole(names)).then(|| Ok((job, job.run(self)?))).transpose()
        });
        let references = references.into_iter().collect::<Result<Vec<_>>>()?;
        report.runs.extend(
            references.iter().flatten().map(|(job, transcript)| self.report_reference(job, transcript)),
        );

        let mut jobs = Vec::new();
        let is_tested = |engine: &&Engine| self.options.tools.contains_key(&engine.name);
        for engine in others.iter().chain([reference]).filter(is_tested) {
            for ((profile, names), own) in lists.iter().zip(&references) {
                let transcript = own.as_ref().map_or(&whole, |(_, transcript)| transcript);
                let base = Job { engine, profile, only: Some(names), ..job };
                let planned = self.plan(base, engine.name == reference.name, &mut report.runs);
                jobs.extend(planned.into_iter().map(|job| (job, transcript)));
            }
        }
        let runs = self.in_parallel(&jobs, |(job, reference)| {
            job.run(self).map(|transcript| {
                job.report(self, &transcript, |result| against_reference(result, reference))
            })
        });
        for ((job, _), run) in jobs.iter().zip(runs) {
            match run {
                Ok(run) => report.runs.push(run),
                Err(_) if report.unavailable.iter().any(|other| other.engine == job.engine.name) => {}
                Err(error) => report.unavailable.push(Unavailable { engine: job.engine.name.clone(), error }),
            }
        }
        Ok(())
    }

    fn report_reference(&self, job: &Job, transcript: &Transcript) -> Run {
        job.report(self, transcript, |result| {
            let declared = transcript.declared.iter().find(|workload| workload.name == result.name);
            against_expect(
                result,
                declared.and_then(|workload| workload.expect.as_ref()),
                self.options.allow_newer,
            )
        })
    }

    /// Those whose `profile` and `needs` lie inside `profile`. One that gives neither needs everything.
    fn workloads_in(&self, profile: &str, reference: &Transcript) -> Result<Vec<String>> {
        let profiles = &self.index.profiles;
        let exports: BTreeSet<_> = profiles[profile].exports.iter().collect();
        let has = |names: &[String]| names.iter().all(|name| exports.contains(name));
        let mut names = Vec::new();
        for workload in runnable(reference) {
            let is_inside = match workload.profile.as_deref() {
                None => !workload.needs.is_empty(),
                Some(FULL) => false,
                Some(name) => has(&profiles
                    .get(name)
                    .ok_or_else(|| {
                        Error::input(format!(
                            "there is no profile `{name}` for the workload `{}`",
                            workload.name
                        ))
                        .remedy(suggest(name, profiles.keys().map(String::as_str)))
                    })?
                    .exports),
            };
            if !profiles[profile].reduced || (is_inside && has(&workload.needs)) {
                names.push(workload.name.clone());
            }
        }
        Ok(names)
    }

    /// The runs of one profile on one engine. An engine that no rung serves is noted in `skipped`.
    fn plan<'j>(&'j self, base: Job<'j>, is_reference: bool, skipped: &mut Vec<Run>) -> Vec<Job<'j>> {
        let Job { engine, profile, .. } = base;
        let abilities = Abilities::of(&engine.tool, self.index);
        let expected = abilities.expected(self.index, profile);
        let mut jobs = Vec::new();
        if let Some(rung) = expected {
            jobs.push(Job { mode: Mode::Chosen, rung, or_higher: !abilities.is_exact, ..base });
        } else {
            let case = Case::new("load", Status::Skip, format!("no rung of `{profile}` is built for it"));
            skipped.push(Job { mode: Mode::Chosen, ..base }.run_with(&Transcript::default(), vec![case]));
        }
        for rung in self.index.rungs.iter().skip(1) {
            let Some(build) = rung.build_for(profile) else { continue };
            // The whole module is the same under every profile.
            let is_distinct = build.profile.is_some() || profile == self.widest_profile();
            // Each other family also runs JavaScript, as its browser does with WebAssembly turned off.
            let is_other_family = matches!(engine.shell(), Shell::SpiderMonkey | Shell::JavaScriptCore);
            if (is_reference && is_distinct) || (is_other_family && rung.is_javascript()) {
                jobs.push(Job { mode: Mode::Forced, rung, ..base });
            }
            if is_reference && rung.is_javascript() && engine.shell() == Shell::Node {
                jobs.push(Job { mode: Mode::Stripped, rung, ..base });
            }
        }
        jobs.retain(|job| is_listed(self.options.rungs, &job.rung.name));
        jobs
    }

    fn run_scripts(&self, engine: &Engine) -> Result<Vec<Run>> {
        let (shipped, profile) = (&self.index.rungs[0], self.widest_profile());
        let job = Job { engine, mode: Mode::Script, rung: shipped, or_higher: false, profile, only: None };
        let references =
            self.in_parallel(&self.sources.scripts, |script| scripts::run(self, &job, script, None));
        let (mut runs, written): (Vec<Run>, Vec<_>) = references.into_iter().collect::<Result<_>>()?;
        let mut jobs = Vec::new();
        for ((script, run), written) in self.sources.scripts.iter().zip(&runs).zip(&written) {
            let rungs = self.index.rungs.iter().filter(|rung| is_listed(self.options.rungs, &rung.name));
            jobs.extend(
                rungs
                    .filter(|_| run.first_failure().is_none())
                    .map(|rung| (Job { rung, ..job }, script, written)),
            );
        }
        for ran in
            self.in_parallel(&jobs, |(job, script, written)| scripts::run(self, job, script, Some(written)))
        {
            runs.push(ran?.0);
        }
        Ok(runs)
    }
}

fn is_listed(list: &[String], name: &String) -> bool {
    list.is_empty() || list.contains(name)
}

/// The workloads that are not newer than the package.
fn runnable(reference: &Transcript) -> impl Iterator<Item = &Workload> {
    let results = reference.declared.iter().zip(&reference.results);
    results.filter(|(_, result)| !matches!(result.outcome, Outcome::Missing(_))).map(|(workload, _)| workload)
}
