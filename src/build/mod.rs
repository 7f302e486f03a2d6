//! From a manifest to an output folder: lay out the graph, run it, check the result, publish it.

mod budget;
pub mod compress;
mod context;
mod derive;
pub mod find;
pub mod index;
mod inputs;
pub mod inspect;
mod publish;
mod rename;
mod serve;
mod targets;
mod why;

use std::path::PathBuf;

pub use index::Index;
pub use inputs::{LARGEST_MODULE, LARGEST_SCRIPT};
pub use why::why;

use crate::error::{Error, Result};
use crate::graph::{Artifact, Cache, Graph, How, NodeId, Progress, Run, Scheduler};
use crate::manifest::{self, Declared, Manifest, Rung};
use crate::record::{Entry, Made, MadeNode, Standing};
use crate::wasm::Module;
use context::Context;
use inputs::Glue;
use publish::Publication;

pub const CHECK_PAGE: &str = "check.html";

pub struct Options<'a> {
    pub out: PathBuf,
    pub cache: Option<PathBuf>,
    pub policy: Policy,
    /// Nodes, rungs, profiles or files. None is everything.
    pub nodes: &'a [String],
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

/// What the record means to a build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// What it covers must match it.
    Enforce,
    /// It must also cover everything, and every node runs.
    Locked,
    /// It is about to be replaced, so it is ignored, and every node runs.
    Rewrite,
}

pub struct Outcome {
    pub out: PathBuf,
    /// `None` if only some nodes were asked for.
    pub index: Option<Index>,
    pub made: Made,
    pub standing: Standing,
    pub steps: Vec<Step>,
    /// How many files changed.
    pub written: usize,
}

pub struct Step {
    pub name: String,
    pub how: How,
    pub is_measurement: bool,
    /// On the critical path.
    pub is_critical: bool,
}

impl<'a> Context<'a> {
    /// With `targets`, the graph's shape depends on what the module uses, so the scan runs ahead of it.
    fn rungs(&'a self, scheduler: &Scheduler<'_>) -> Result<Vec<&'a Declared<Rung>>> {
        if self.manifest.targets.is_empty() {
            return Ok(self.manifest.rungs.iter().collect());
        }
        let mut graph = Graph::default();
        let scan = derive::Roots::add(&mut graph, self).scan;
        let run = scheduler.run(&graph, &[scan])?;
        targets::needed(self.manifest, run.get(scan).expect("it was wanted").artifact.facts()?)
    }

    fn graph(&'a self, scheduler: &Scheduler<'_>) -> Result<Graph<'a>> {
        let mut graph = Graph::default();
        let derived = derive::add(&mut graph, self, &self.rungs(scheduler)?)?;
        serve::add(&mut graph, self, derived)?;
        graph.check().map_err(|error| error.in_file(self.manifest.path.display()))?;
        Ok(graph)
    }
}

const SILENT: Scheduler<'static> = Scheduler { cache: None, distrust: None, progress: &|_| {} };

pub fn with_graph<T>(manifest: &Manifest, look: impl FnOnce(&Graph<'_>) -> T) -> Result<T> {
    Context::with(manifest, |context| Ok(look(&context.graph(&SILENT)?)))
}

/// Nothing in the output folder changes unless every node and every check passes.
pub fn make(manifest: &Manifest, options: &Options<'_>) -> Result<Outcome> {
    let cache =
        options.cache.as_ref().map(|dir| Cache::new(dir, manifest.cache_limit.0, &manifest.package.name));
    let distrust = match options.policy {
        _ if cache.is_none() => Some("the cache is off"),
        Policy::Locked => Some("--locked does not trust the cache"),
        Policy::Rewrite => Some("a record does not trust the cache"),
        Policy::Enforce => None,
    };
    let scheduler = Scheduler { cache: cache.clone(), distrust, progress: options.progress };
    let outcome = Context::with(manifest, |context| {
        if options.policy == Policy::Locked {
            Standing::of_inputs(manifest.record.as_ref(), &context.package.digests()).require_complete()?;
        }
        let graph = context.graph(&scheduler)?;
        let outcome = attempt(context, &graph, &scheduler, options);
        // Cached bytes are checked only when they are read, which may be after later nodes relied on them.
        if outcome.is_err() && cache.as_ref().is_some_and(|cache| cache.take_damage()) {
            return attempt(
                context,
                &graph,
                &Scheduler { distrust: Some("the cache is damaged"), ..scheduler },
                options,
            );
        }
        outcome
    });
    cache.inspect(|cache| cache.trim());
    outcome
}

fn attempt(
    context: &Context<'_>,
    graph: &Graph<'_>,
    scheduler: &Scheduler<'_>,
    options: &Options<'_>,
) -> Result<Outcome> {
    let Context { manifest, package, .. } = context;
    let run = scheduler.run(graph, &select(graph, options.nodes)?)?;
    let made = made(context, graph, &run);
    let standing =
        Standing::of(manifest.record.as_ref().filter(|_| options.policy != Policy::Rewrite), &made)?;
    if options.policy == Policy::Locked {
        standing.require_complete()?;
    }

    let files = graph.nodes().filter_map(|(id, node)| Some((node.file.as_deref()?, &run.get(id)?.artifact)));
    let files: Vec<(&str, &Artifact)> = files.filter(|(_, artifact)| !artifact.is_absent()).collect();
    let index =
        files.iter().find(|(file, _)| *file == index::FILE).map(|(_, artifact)| artifact.json::<Index>());
    let index = index.transpose()?;
    if let Some(index) = &index {
        Error::collect([targets::check(manifest, index), budget::check(manifest, index)])?;
    }
    let publication = Publication {
        out: &options.out,
        package: &manifest.package.name,
        module: package.files[&package.wasm].sha256,
        files: &files,
        inputs: &[&package.paths[..], &declared_files(manifest)].concat(),
    };
    let written = publication.publish()?;

    let critical = run.critical_path(graph);
    let steps = graph.nodes().filter_map(|(id, node)| {
        let (name, how) = (node.name.clone(), run.get(id)?.how.clone());
        Some(Step { name, how, is_measurement: node.is_measurement, is_critical: critical.contains(&id) })
    });
    Ok(Outcome { out: options.out.clone(), index, made, standing, steps: steps.collect(), written })
}

/// A word selects the node or file of that name, or else every file of that rung or profile.
fn select(graph: &Graph<'_>, words: &[String]) -> Result<Vec<NodeId>> {
    if words.is_empty() {
        return Ok(graph.nodes().map(|(id, _)| id).collect());
    }
    let listed = || graph.nodes().filter(|(_, node)| !node.is_measurement);
    let selected = Error::collect(words.iter().map(|word| {
        let chosen = listed().filter(|(_, node)| {
            node.name == *word || node.file.as_ref() == Some(word) || node.groups.contains(word)
        });
        let chosen: Vec<NodeId> = chosen.map(|(id, _)| id).collect();
        if chosen.is_empty() {
            let known =
                listed().flat_map(|(_, node)| node.groups.iter().chain([&node.name]).chain(&node.file));
            let guess = manifest::nearest(word, known.map(String::as_str));
            let remedy = guess
                .map_or("`reach graph` lists the nodes".to_owned(), |name| format!("did you mean `{name}`?"));
            return Err(
                Error::input(format!("there is no node, rung, profile or file `{word}`")).remedy(remedy)
            );
        }
        Ok(chosen)
    }))?;
    Ok(selected.concat())
}

fn made(context: &Context<'_>, graph: &Graph<'_>, run: &Run) -> Made {
    let nodes = graph.nodes().zip(graph.lineages()).filter_map(|((id, node), lineage)| {
        let finished =
            run.get(id).filter(|finished| !node.is_measurement && !finished.artifact.is_absent())?;
        let Artifact { sha256, size, .. } = finished.artifact;
        let entry = Entry { file: node.file.clone(), sha256, size, declaration: lineage.short() };
        Some(MadeNode { name: node.name.clone(), entry, from_cache: matches!(finished.how, How::Cached) })
    });
    Made { inputs: context.package.digests(), nodes: nodes.collect() }
}

/// The files that the manifest names, and itself.
fn declared_files(manifest: &Manifest) -> Vec<PathBuf> {
    let package = &manifest.package;
    let named = package.glue.iter().chain([&package.wasm]).chain(manifest.producers.values());
    let workloads =
        manifest.test.workloads.iter().chain(&manifest.test.fixtures).map(|path| manifest.dir.join(path));
    let own = manifest.profile_files.iter().chain([&manifest.path]).cloned();
    named.map(|input| input.path.clone()).chain(workloads).chain(own).collect()
}

/// Every file that a build would open, as far as that can be told while some are missing or broken.
pub fn files_read(manifest: &Manifest) -> Vec<PathBuf> {
    let mut paths = declared_files(manifest);
    if let Some(entry) = &manifest.package.glue
        && let Ok(wasm) = inputs::read(&manifest.package.wasm, LARGEST_MODULE)
        && let Ok(module) = Module::parse(&wasm)
        && let Ok(glue) = Glue::read(manifest, entry, &module, &mut paths)
    {
        paths.extend(glue.declarations_path().map(|types| glue.root.join(types)));
    }
    paths
}
