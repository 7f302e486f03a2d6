//! The nodes that make the rungs a folder to serve: the runtime script, the loader and `manifest.json`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::context::Selection;
use super::derive::{Derived, LoweredFacts, shipped_path};
use super::index::{self, Index};
use super::{CHECK_PAGE, Context, compress};
use crate::conform::{Sources, Tool};
use crate::emit::{self, Companion, LoaderPlan, ShippedEntry};
use crate::error::{Error, Result};
use crate::graph::{Digest, Graph, Inputs, Node, NodeId, Output};
use crate::manifest::{Manifest, SHIPPED};
use crate::wasm::Features;
use crate::{glue, record};

pub fn add<'a>(graph: &mut Graph<'a>, context: &'a Context<'a>, derived: Derived<'a>) -> Result<()> {
    let manifest = context.manifest;
    let regions = derived.regions;
    let skeleton = skeleton(context, &derived);
    runtime(graph, &skeleton, &derived);

    let builds =
        || derived.rungs.iter().flat_map(|rung| rung.builds.iter().map(move |build| (rung.rung, build)));
    let sizes: BTreeMap<NodeId, u64> = builds()
        .map(|(rung, build)| {
            (build.output, context.module_size() * if rung.value.is_javascript() { 2 } else { 1 })
        })
        .chain([(derived.roots.wasm, context.module_size())])
        .collect();

    let declaration = json!({ "plan": &skeleton, "glue": context.package.glue.as_ref().map(|glue| (&glue.files.entry, &glue.types)) });
    let described = [derived.roots.wasm, derived.roots.scan].into_iter().chain(derived.glue);
    let described = described.chain(derived.profiles.iter().filter_map(|nodes| nodes.keep));
    let described: Vec<NodeId> = described.chain(builds().map(|(_, build)| build.lowered)).collect();
    let plan = graph.add(Node::new("loader.plan", declaration.to_string(), described, move |inputs| {
        Ok(Output::data(&describe(context, &derived, skeleton.clone(), inputs)?))
    }));
    loader(graph, manifest, plan)?;

    let measured = compress::add(graph, &manifest.output, |node| sizes.get(&node).copied().unwrap_or(20_000));
    folder_index(graph, context, plan, regions, measured);
    Ok(())
}

/// All of `manifest.json` that the declarations settle, except what the loader has no use for.
fn skeleton(context: &Context<'_>, derived: &Derived<'_>) -> Index {
    let manifest = context.manifest;
    let build = |profile: Option<&str>, file: &str| index::Build {
        profile: profile.map(str::to_owned),
        file: file.to_owned(),
        features: Features::MVP,
        dropped_sections: Vec::new(),
    };
    let shipped = index::Rung {
        name: SHIPPED.to_owned(),
        recipe: index::Recipe::Copy,
        features: Features::MVP,
        builds: vec![build(None, &shipped_path(&context.package.wasm))],
    };
    let rungs = derived.rungs.iter().map(|nodes| index::Rung {
        name: nodes.rung.name.clone(),
        recipe: if nodes.rung.value.is_javascript() {
            index::Recipe::JavaScript
        } else {
            index::Recipe::Wasm
        },
        features: nodes.rung.value.features,
        builds: nodes.builds.iter().map(|nodes| build(nodes.profile, &nodes.file)).collect(),
    });
    let profiles = manifest.profiles.iter();
    Index {
        reach: String::new(),
        name: manifest.package.name.clone(),
        target: None,
        loader: manifest.loader.clone(),
        runtime: format!("{}.reach.js", manifest.package.name),
        inputs: BTreeMap::new(),
        compression: index::Compression::default(),
        files: BTreeMap::new(),
        rungs: [shipped].into_iter().chain(rungs).collect(),
        profiles: profiles
            .map(|profile| {
                (
                    profile.name.clone(),
                    index::Profile {
                        exports: Vec::new(),
                        reduced: profile.exports.is_some(),
                        early: profile.early,
                    },
                )
            })
            .collect(),
        patches: BTreeMap::new(),
        host_services: Vec::new(),
        certificates: Vec::new(),
        tools: BTreeMap::new(),
    }
}

/// Fills in what the nodes found out, and says the same in the loader's terms.
fn describe(
    context: &Context<'_>,
    derived: &Derived<'_>,
    mut index: Index,
    inputs: &Inputs,
) -> Result<(Index, LoaderPlan)> {
    let used = inputs[derived.roots.scan].facts()?;
    (index.rungs[0].features, index.rungs[0].builds[0].features) = (used, used);
    for (rung, nodes) in index.rungs[1..].iter_mut().zip(&derived.rungs) {
        for (build, lowered) in rung.builds.iter_mut().zip(nodes.builds.iter().map(|nodes| nodes.lowered)) {
            let facts: LoweredFacts = inputs[lowered].facts()?;
            build.dropped_sections = facts.dropped_sections;
            if !nodes.rung.value.is_javascript() {
                build.features = facts.features;
            }
        }
    }

    let built: Option<glue::Built> = derived.glue.map(|glue| inputs[glue].facts()).transpose()?;
    let mut profiles = Vec::new();
    for nodes in &derived.profiles {
        let (name, early) = (nodes.profile.name.clone(), nodes.profile.early);
        let (exports, outside) = match nodes.keep.map(|keep| inputs[keep].facts::<Selection>()).transpose()? {
            Some(Selection { kept, outside }) => (kept.api.into_iter().collect(), outside),
            None => (context.api(built.as_ref()), Vec::new()),
        };
        index.profiles.insert(name.clone(), index::Profile { exports, reduced: !outside.is_empty(), early });
        profiles.push(emit::Profile { name, early, outside });
    }

    let rungs = index.rungs.iter().map(|rung| {
        let builds = rung.builds.iter().cloned();
        let builds = builds.map(|index::Build { profile, file, features, .. }| emit::Build {
            profile,
            file,
            features,
        });
        emit::Rung { name: rung.name.clone(), javascript: rung.is_javascript(), builds: builds.collect() }
    });
    let plan = LoaderPlan {
        name: index.name.clone(),
        file: index.loader.file.clone(),
        global: index.loader.global.clone(),
        runtime: index.runtime.clone(),
        glue: context.package.glue.as_ref().zip(built.as_ref()).map(|(glue, built)| emit::Shipped {
            file: shipped_path(&glue.files.entry),
            entry: shipped_entry(built),
            init_takes_object: built.init_takes_object,
            needs: built.late_builtins.clone(),
            types: glue.types.as_deref().map(shipped_path),
        }),
        profiles,
        rungs: rungs.collect(),
    };
    if let Some(built) = built {
        (index.target, index.patches, index.host_services) =
            (Some(built.target), built.patches, built.host_services);
    }
    Ok((index, plan))
}

fn shipped_entry(built: &glue::Built) -> ShippedEntry {
    match (built.target, built.global.clone(), built.init.clone()) {
        (glue::Target::Bundler, ..) => ShippedEntry::Bundler,
        (glue::Target::Nodejs, ..) => ShippedEntry::CommonJs,
        (_, Some(global), init) => ShippedEntry::Script { global, init },
        (_, None, init) => ShippedEntry::Module { init: init.unwrap_or_else(|| "default".to_owned()) },
    }
}

fn runtime(graph: &mut Graph<'_>, index: &Index, derived: &Derived<'_>) {
    let wasm_rungs = derived.rungs.iter().filter(|nodes| !nodes.rung.value.is_javascript());
    let (rungs, adapters): (Vec<String>, Vec<NodeId>) =
        wasm_rungs.map(|nodes| (nodes.rung.name.clone(), nodes.adapter)).unzip();
    let (name, glue) = (index.name.clone(), derived.glue);
    let (declaration, groups) = (json!({ "runtime": name, "rungs": rungs }).to_string(), rungs.clone());
    let node = Node::new("runtime", declaration, adapters.clone().into_iter().chain(glue), move |inputs| {
        let adapters = Error::collect(adapters.iter().map(|adapter| inputs[*adapter].text()))?;
        let adapters: Vec<(&str, &str)> =
            rungs.iter().zip(&adapters).map(|(rung, text)| (&**rung, &**text)).collect();
        let glue = glue.map(|glue| inputs[glue].text()).transpose()?;
        emit::runtime_script(&name, glue.as_deref(), &adapters).map(Output::bytes)
    });
    graph.add(node.writes(&index.runtime).in_groups(groups.iter().map(String::as_str)).costs(1_000_000));
}

fn loader(graph: &mut Graph<'_>, manifest: &Manifest, plan: NodeId) -> Result<()> {
    let read_plan = move |inputs: &Inputs| inputs[plan].facts::<(Index, LoaderPlan)>().map(|(_, plan)| plan);
    let core = Node::new("loader.core", "loader.core", [], |_| Ok(Output::data(&emit::Core::new()?)));
    let core = graph.add(core.costs(700_000));
    let node = Node::new("loader", "loader", [core, plan], move |inputs| {
        emit::loader(&inputs[core].facts()?, &read_plan(inputs)?).map(Output::bytes)
    });
    graph.add(node.writes(&manifest.loader.file).costs(300_000));

    for companion in Companion::ALL {
        let name = format!("loader.{}", json!(companion).as_str().unwrap_or_default());
        let file = companion.file(&manifest.loader.file);
        // The glue may import a file of that name itself.
        if graph.nodes().any(|(_, node)| node.is_source() && node.name == file) {
            continue;
        }
        let node = Node::new(&name, &name, [core, plan], move |inputs| {
            Ok(companion
                .text(&inputs[core].facts()?, &read_plan(inputs)?)?
                .map_or_else(Output::absent, Output::bytes))
        });
        graph.add(node.writes(file).in_groups(["loader"]));
    }

    if manifest.output.check_page {
        let [workloads, fixtures] = Sources::for_check_page(&manifest.test, &manifest.dir)?;
        let digests: Vec<_> =
            workloads.iter().chain(&fixtures).map(|(file, bytes)| (file, Digest::of(bytes))).collect();
        let node =
            Node::new("loader.check", json!({ "check": digests }).to_string(), [plan], move |inputs| {
                let sources: Vec<_> =
                    workloads.iter().map(|(file, bytes)| (file, String::from_utf8_lossy(bytes))).collect();
                let workloads: Vec<_> =
                    sources.iter().map(|(file, source)| emit::Workload { file, source }).collect();
                let fixtures: Vec<(&str, &[u8])> =
                    fixtures.iter().map(|(file, bytes)| (&**file, &**bytes)).collect();
                emit::check_page(&read_plan(inputs)?, &workloads, &fixtures).map(Output::bytes)
            });
        graph.add(node.writes(CHECK_PAGE).in_groups(["loader"]));
    }
    Ok(())
}

fn folder_index<'a>(
    graph: &mut Graph<'a>,
    context: &'a Context<'a>,
    plan: NodeId,
    regions: Option<NodeId>,
    measured: Vec<compress::Measured>,
) {
    let output = &context.manifest.output;
    let compression = index::Compression { gzip: output.gzip_level(), brotli: output.brotli_level() };
    let mut tools = Tool::with_built_in(&context.manifest.tools);
    tools.retain(|_, tool| tool.is_enabled());
    let tools: BTreeMap<String, Value> =
        tools.into_iter().map(|(name, tool)| (name, without_nulls(json!(tool)))).collect();
    let names: Vec<&str> = measured.iter().map(|measured| measured.file.as_str()).collect();
    let declaration = json!({ "index": names, "compression": compression, "tools": tools }).to_string();
    let packed_files: BTreeMap<NodeId, String> = measured
        .iter()
        .flat_map(|file| file.packed)
        .filter_map(|id| Some((id, graph[id].file.clone()?)))
        .collect();

    let inputs = measured.iter().flat_map(|file| [file.node].into_iter().chain(file.packed));
    let inputs: Vec<NodeId> = inputs.chain([plan]).chain(regions).collect();
    let node = Node::new("manifest", declaration, inputs, move |inputs| {
        let (described, _): (Index, LoaderPlan) = inputs[plan].facts()?;
        let mut index = Index {
            reach: record::VERSION.to_owned(),
            inputs: context.package.digests(),
            compression,
            certificates: regions.map(|regions| inputs[regions].facts()).transpose()?.unwrap_or_default(),
            tools: tools.clone(),
            ..described
        };
        for measured in measured.iter().filter(|measured| !inputs[measured.node].is_absent()) {
            let [gzip, brotli] = measured.packed.map(|packed| inputs[packed].facts());
            let file =
                index::File { gzip: gzip?, brotli: brotli?, ..index::File::of(&inputs[measured.node]) };
            index.files.insert(measured.file.clone(), file);
        }
        for (id, file) in packed_files.iter().filter(|(id, _)| !inputs[**id].is_absent()) {
            index.files.insert(file.clone(), index::File::of(&inputs[*id]));
        }
        Ok(Output::bytes(format!("{:#}\n", json!(index))))
    });
    graph.add(node.writes(index::FILE));
}

fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(members) = &mut value {
        members.retain(|_, member| !member.is_null());
    }
    value
}
