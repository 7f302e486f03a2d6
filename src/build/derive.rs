//! The nodes that make each rung: scan, glue, what each profile keeps, lowering, and JavaScript.
//!
//! Costs are rough nanoseconds. They only order the work.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::context::{Context, Selection};
use super::inputs::{self, LARGEST_MODULE};
use crate::error::{Error, Result};
use crate::graph::{Artifact, Digest, Graph, Node, NodeId, Output};
use crate::manifest::{Declared, Profile, Recipe, Rung, SHIPPED};
use crate::wasm::{Features, Scan, typedwasm};
use crate::{emit, js, lower};

/// What everything else is derived from.
pub struct Roots {
    pub wasm: NodeId,
    /// Its facts are the features that an engine needs to run the module as it is.
    pub scan: NodeId,
    /// The module and the glue's files.
    sources: Vec<NodeId>,
}

pub struct Derived<'a> {
    pub roots: Roots,
    /// Its facts are the certificates of the module's region imports.
    pub regions: Option<NodeId>,
    /// The whole glue. Its facts are a [`crate::glue::Built`] without the script.
    pub glue: Option<NodeId>,
    pub profiles: Vec<ProfileNodes<'a>>,
    pub rungs: Vec<RungNodes<'a>>,
}

#[derive(Clone, Copy)]
pub struct ProfileNodes<'a> {
    pub profile: &'a Profile,
    /// Its facts are a [`Selection`]. `None` for a profile that keeps everything.
    pub keep: Option<NodeId>,
    glue: Option<NodeId>,
}

pub struct RungNodes<'a> {
    pub rung: &'a Declared<Rung>,
    pub adapter: NodeId,
    pub builds: Vec<BuildNodes<'a>>,
}

pub struct BuildNodes<'a> {
    pub profile: Option<&'a str>,
    pub file: String,
    /// Its facts are [`LoweredFacts`].
    pub lowered: NodeId,
    /// The node that writes `file`.
    pub output: NodeId,
}

#[derive(Serialize, Deserialize)]
pub struct LoweredFacts {
    pub features: Features,
    pub dropped_sections: Vec<String>,
}

/// What another profile needs to take functions from a script.
#[derive(Serialize, Deserialize)]
struct ScriptFacts {
    engine_length: usize,
    bounds: Vec<usize>,
    ledger: Option<js::Ledger>,
}

pub fn shipped_path(name: &str) -> String {
    format!("{SHIPPED}/{name}")
}

impl Roots {
    pub fn add<'a>(graph: &mut Graph<'a>, context: &'a Context<'a>) -> Self {
        let package = &context.package;
        let (mut wasm, mut sources) = (None, Vec::new());
        for (name, artifact) in &package.files {
            let path = shipped_path(name);
            let id = graph.add(Node::source(&path, artifact.clone()).writes(path).in_groups([SHIPPED]));
            if *name == package.wasm {
                wasm = Some(id);
            }
            if package.glue.as_ref().is_none_or(|glue| glue.types.as_ref() != Some(name)) {
                sources.push(id);
            }
        }
        let wasm = wasm.expect("the module is one of the package's files");
        let scan = Node::new("scan", "scan", [wasm], move |_| {
            if context.scan.get().is_none() {
                _ = context.scan.set(Scan::of(&package.module).map_err(|error| context.in_module(error))?);
            }
            Ok(Output::data(&context.scan().needs))
        });
        Self {
            wasm,
            scan: graph.add(scan.leaving_state().parallel().costs(context.module_size() * 10)),
            sources,
        }
    }
}

struct Layout<'g, 'a> {
    graph: &'g mut Graph<'a>,
    context: &'a Context<'a>,
    roots: Roots,
    /// The nodes that can refuse the package. No body is lowered until they have all passed.
    early: Vec<NodeId>,
}

pub fn add<'a>(
    graph: &mut Graph<'a>,
    context: &'a Context<'a>,
    rungs: &[&'a Declared<Rung>],
) -> Result<Derived<'a>> {
    let roots = Roots::add(graph, context);
    let regions = regions(graph, context, roots.wasm)?;
    let mut layout = Layout { graph, context, roots, early: regions.into_iter().collect() };
    let profiles = &context.manifest.profiles;
    if !rungs.is_empty() {
        layout.check(rungs);
    }
    let glue = layout.glue("glue".to_owned(), None);
    layout.early.extend(glue);
    let has_javascript = rungs.iter().any(|rung| rung.value.is_javascript());
    let profiles: Vec<_> =
        profiles.iter().map(|profile| layout.profile(profile, glue, has_javascript)).collect();
    let rungs = rungs.iter().map(|rung| layout.rung(rung, &profiles)).collect();
    Ok(Derived { roots: layout.roots, regions, glue, profiles, rungs })
}

/// The typed-wasm check, for a module that has region imports.
fn regions<'a>(graph: &mut Graph<'a>, context: &'a Context<'a>, wasm: NodeId) -> Result<Option<NodeId>> {
    let (manifest, module) = (context.manifest, &context.package.module);
    let producers = manifest
        .producers
        .iter()
        .map(|(name, input)| Ok((name.as_str(), inputs::read(input, LARGEST_MODULE)?)));
    let producers = Error::collect(producers)?;
    if module.custom("typedwasm.region-imports").is_none() {
        return Ok(None);
    }
    let digests: Vec<_> = producers.iter().map(|(name, bytes)| (name, Digest::of(bytes))).collect();
    let declaration = json!({ "regions": manifest.package.name, "producers": digests }).to_string();
    let node = Node::new("regions", declaration, [wasm], move |_| {
        let producers = producers.iter().map(|(name, bytes)| (*name, bytes.as_slice())).collect();
        let certificates = typedwasm::check(&manifest.package.name, module.bytes, &producers);
        Ok(Output::data(&certificates.map_err(|error| context.in_module(error))?))
    });
    Ok(Some(graph.add(node)))
}

impl<'a> Layout<'_, 'a> {
    fn module_inputs(&self) -> impl Iterator<Item = NodeId> + use<> {
        [self.roots.wasm, self.roots.scan].into_iter()
    }

    /// Refuses what cannot be lowered: in the whole module, or only in what every profile keeps.
    fn check(&mut self, rungs: &[&'a Declared<Rung>]) {
        let context = self.context;
        let module = &context.package.module;
        let whole = rungs.iter().any(|rung| !rung.value.profiles)
            || context.manifest.profiles.iter().any(|profile| profile.exports.is_none());
        let scripts: Vec<_> = rungs.iter().copied().filter(|rung| rung.value.is_javascript()).collect();
        let settings: Vec<&str> = scripts.iter().map(|rung| rung.canonical.as_str()).collect();
        let declaration = json!({ "check": settings, "whole": whole }).to_string();
        let node = Node::new("check", declaration, self.module_inputs(), move |_| {
            let exports = (!whole).then(BTreeSet::new);
            let refused = lower::check(module, context.scan(), exports.as_ref()).err();
            let misdeclared = scripts.iter().filter_map(|rung| match &rung.value.recipe {
                Recipe::JavaScript(options) => {
                    options.check(module).err().map(|error| rung.place.blame(error))
                }
                Recipe::Wasm => None,
            });
            Error::all(refused.map(|error| context.in_module(error)).into_iter().chain(misdeclared))?;
            Ok(Output::default())
        });
        self.early.push(self.graph.add(node));
    }

    fn glue(&mut self, name: String, keep: Option<NodeId>) -> Option<NodeId> {
        let (context, manifest) = (self.context, self.context.manifest);
        let glue = context.package.glue.as_ref()?;
        let patches: Vec<_> = manifest.patches.iter().map(|patch| (&patch.name, &patch.canonical)).collect();
        let declaration = json!({
            "glue": glue.files.entry,
            "files": glue.files.sources.keys().collect::<Vec<_>>(),
            "global": manifest.package.global,
            "init": manifest.package.init,
            "patches": patches,
        });
        let inputs = self.roots.sources.iter().copied().chain(keep);
        let node = Node::new(name, declaration.to_string(), inputs, move |inputs| {
            let selection = keep.map(|keep| inputs[keep].facts::<Selection>()).transpose()?;
            let mut built = context.build_glue(glue, selection.map(|selection| selection.kept))?;
            let script = Output::bytes(std::mem::take(&mut built.script));
            Ok(if keep.is_some() { script } else { script.with_facts(&built) })
        });
        let size: usize = glue.files.sources.values().map(Vec::len).sum();
        Some(self.graph.add(node.costs(size as u64 * 500)))
    }

    fn profile(
        &mut self,
        profile: &'a Profile,
        glue: Option<NodeId>,
        has_javascript: bool,
    ) -> ProfileNodes<'a> {
        let Some(patterns) = &profile.exports else { return ProfileNodes { profile, keep: None, glue } };
        let (context, name) = (self.context, &profile.name);
        let patterns: BTreeSet<&str> = patterns.iter().map(|pattern| pattern.text.as_str()).collect();
        let declaration = json!({ "keep": patterns }).to_string();
        let keep =
            Node::new(format!("{name}.keep"), declaration, self.module_inputs().chain(glue), move |inputs| {
                let built = glue.map(|glue| inputs[glue].facts()).transpose()?;
                let selection =
                    context.select(profile, built.as_ref()).map_err(|error| context.in_module(error))?;
                lower::check(&context.package.module, context.scan(), Some(&selection.kept.exports))
                    .map_err(|error| context.in_module(error))?;
                Ok(Output::data(&selection))
            });
        let keep = self.graph.add(keep.costs(context.module_size()));
        self.early.push(keep);
        // The WebAssembly rungs all run under the whole glue, which a browser then caches once.
        let glue = if has_javascript { self.glue(format!("{name}.glue"), Some(keep)) } else { None };
        ProfileNodes { profile, keep: Some(keep), glue }
    }

    fn rung(&mut self, rung: &'a Declared<Rung>, profiles: &[ProfileNodes<'a>]) -> RungNodes<'a> {
        let context = self.context;
        let target = lower::Target { features: rung.value.features, javascript: rung.value.is_javascript() };
        let is_bare = context.manifest.package.glue.is_none();
        let declaration = json!({ "adapter": target, "bare": is_bare }).to_string();
        let adapter =
            Node::new(format!("{}.adapter", rung.name), declaration, self.module_inputs(), move |_| {
                let adapter = if is_bare { lower::bare_adapter } else { lower::adapter };
                let adapter = adapter(&context.package.module, context.scan(), &target);
                adapter.map(Output::bytes).map_err(|error| context.in_module(error))
            });
        let adapter = self.graph.add(adapter.after(&self.early));

        let (package, infix) = (&context.manifest.package.name, rung.name.to_lowercase());
        if !rung.value.profiles {
            let file = format!("{package}_bg.{infix}.wasm");
            let lowered = self.lower(rung.name.clone(), target, None, false).writes(&file);
            let lowered = self.graph.add(lowered);
            return RungNodes {
                rung,
                adapter,
                builds: vec![BuildNodes { profile: None, file, lowered, output: lowered }],
            };
        }
        // Each script takes what it can from that of the whole module, or else from the one before it.
        let mut order: Vec<_> = profiles.iter().enumerate().collect();
        order.sort_by_key(|(_, nodes)| nodes.keep.is_some());
        let (mut precedent, has_whole) = (None, profiles.iter().any(|nodes| nodes.keep.is_none()));
        let builds = order.into_iter().map(|(position, nodes)| {
            let profile = nodes.profile.name.as_str();
            let name = format!("{}.{profile}", rung.name);
            let (file, lowered, output) = match &rung.value.recipe {
                Recipe::Wasm => {
                    let file = format!("{package}_bg.{infix}.{profile}.wasm");
                    let lowered = self
                        .lower(name, target, nodes.keep, false)
                        .writes(&file)
                        .in_groups([&*rung.name, profile]);
                    let lowered = self.graph.add(lowered);
                    (file, lowered, lowered)
                }
                Recipe::JavaScript(options) => {
                    let file = format!("{package}.{infix}.{profile}.js");
                    let lowered =
                        self.lower(format!("{name}.wasm"), target, nodes.keep, options.needs_names());
                    let lowered = self.graph.add(lowered);
                    let output = self.javascript(rung, options, *nodes, [lowered, adapter], precedent, &file);
                    precedent = precedent.filter(|_| has_whole).or(Some([lowered, output]));
                    (file, lowered, output)
                }
            };
            (position, BuildNodes { profile: Some(profile), file, lowered, output })
        });
        RungNodes { rung, adapter, builds: builds.collect::<BTreeMap<_, _>>().into_values().collect() }
    }

    fn lower(
        &self,
        name: String,
        target: lower::Target,
        keep: Option<NodeId>,
        needs_names: bool,
    ) -> Node<'a> {
        let (context, mut sections) = (self.context, self.context.manifest.custom_sections.clone());
        if needs_names {
            sections.keep.push("name".to_owned());
            sections.drop.clear();
        }
        let declaration = json!({ "lower": target, "custom-sections": sections }).to_string();
        let node = Node::new(name, declaration, self.module_inputs().chain(keep), move |inputs| {
            let selection = keep.map(|keep| inputs[keep].facts::<Selection>()).transpose()?;
            let options = lower::Options {
                exports: selection.map(|selection| selection.kept.exports),
                custom_sections: sections.clone(),
            };
            let lower::Lowered { wasm, features, dropped_sections, .. } =
                lower::lower(&context.package.module, context.scan(), &target, &options)
                    .map_err(|error| context.in_module(error))?;
            Ok(Output::bytes(wasm).with_facts(&LoweredFacts { features, dropped_sections }))
        });
        node.after(&self.early).parallel().costs(context.module_size() * 20)
    }

    fn javascript(
        &mut self,
        rung: &'a Declared<Rung>,
        options: &'a js::Options,
        ProfileNodes { profile, keep, glue }: ProfileNodes<'a>,
        [lowered, adapter]: [NodeId; 2],
        precedent: Option<[NodeId; 2]>,
        file: &str,
    ) -> NodeId {
        let (context, package) = (self.context, &self.context.manifest.package.name);
        let (name, groups) = (format!("{}.{}", rung.name, profile.name), [&*rung.name, &profile.name]);
        let names = context.manifest.custom_sections.keep.iter().any(|kept| kept == "name" || kept == "*");
        let declaration =
            json!({ "javascript": rung.canonical, "names": names, "as": [package, &name] }).to_string();
        let inputs = [lowered, adapter].into_iter().chain(glue).chain(keep);
        let node = Node::new(&name, declaration, inputs, move |inputs| {
            let options = js::Options { names, ..options.clone() };
            let precedent = precedent.and_then(|[wasm, script]| inputs.get(wasm).zip(inputs.get(script)));
            let compiled = compile(&inputs[lowered].bytes()?, &options, precedent)
                .map_err(|error| context.in_module(error))?;
            let selection: Option<Selection> = keep.map(|keep| inputs[keep].facts()).transpose()?;
            let script = emit::j_script(&emit::JScript {
                name: package,
                rung: &rung.name,
                profile: &profile.name,
                outside: &selection.unwrap_or_default().outside,
                glue: glue.map(|glue| inputs[glue].text()).transpose()?.as_deref(),
                adapter: &inputs[adapter].text()?,
                engine: &compiled.script,
            })?;
            Ok(Output::bytes(script).with_facts(&ScriptFacts {
                engine_length: compiled.script.len(),
                bounds: compiled.bounds,
                ledger: options.ledger.then_some(compiled.ledger),
            }))
        });
        let node = node.hinted_by(precedent.into_iter().flatten());
        let script =
            self.graph.add(node.writes(file).in_groups(groups).parallel().costs(context.module_size() * 100));
        if options.ledger {
            let ledger = Node::new(format!("{name}.ledger"), "ledger", [script], move |inputs| {
                Ok(Output::bytes(format!("{:#}\n", json!(inputs[script].facts::<ScriptFacts>()?.ledger))))
            });
            let stem = file.strip_suffix(".js").unwrap_or(file);
            self.graph.add(ledger.writes(format!("{stem}.ledger.json")).in_groups(groups));
        }
        script
    }
}

/// `precedent` is another profile's lowered module and its script.
fn compile(
    wasm: &[u8],
    options: &js::Options,
    precedent: Option<(&Artifact, &Artifact)>,
) -> Result<js::Compiled> {
    let Some((module, script)) = precedent else { return js::compile(wasm, options) };
    let (module, text, facts) = (module.bytes()?, script.bytes()?, script.facts::<ScriptFacts>()?);
    let text = std::str::from_utf8(&text).map_err(|_| Error::bug("a script is not text"))?;
    let script = emit::JScript::engine_in(text, facts.engine_length);
    js::compile_after(wasm, options, Some(js::Precedent { wasm: &module, script, bounds: &facts.bounds }))
}
