//! Divides the glue into units that can be dropped one by one, and finds what each uses.
//!
//! A unit is an outer declaration, a member of the API, or the definition of an import. All other
//! code belongs to the unit around it, which at the top level is start-up.

mod owner;
mod walker;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::{Id, Stmt};

use super::bundle::Bundle;
use super::links::{Kept, Links, Step};
use super::{Context, Survey};

const START_UP: usize = 0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Binding(Id),
    Api(Atom),
    Import(Atom),
    Export(Atom),
}

/// What a unit does, besides using others.
#[derive(Clone, Default)]
struct Facts {
    is_defined: bool,
    instantiates: bool,
    /// It instantiates a module that it was not given: glue does so to reset after a crash.
    instantiates_again: bool,
    stores_exports: bool,
    returns_exports: bool,
    /// It hands the exports to code that may use any of them.
    leaks_exports: bool,
    /// It is an init function, or code that serves nothing else.
    is_loading: bool,
    /// A class's static members, or an enum's variants.
    members: Vec<Atom>,
}

pub struct Units<'a> {
    cx: &'a Context<'a>,
    survey: &'a Survey,
    links: Links,
    indices: FxHashMap<Key, usize>,
    facts: Vec<Facts>,
    /// Calls of exports that the module lacks, each with its unit.
    absent_calls: Vec<(usize, Atom, Span)>,
    /// Absent exports that the glue looks for before it calls them.
    optional: FxHashSet<Atom>,
    /// Empty until the units are pruned.
    kept: Vec<bool>,
}

impl<'a> Units<'a> {
    pub fn of(cx: &'a Context<'a>, survey: &'a Survey, bundle: &mut Bundle) -> Self {
        let body = &mut bundle.body;
        let mut units = Self {
            cx,
            survey,
            links: Links { steps: vec![Step::StartUp], uses: vec![Vec::new()] },
            indices: FxHashMap::default(),
            facts: vec![Facts::default()],
            absent_calls: Vec::new(),
            optional: FxHashSet::default(),
            kept: Vec::new(),
        };
        walker::walk(&mut units, body);
        let api = units.index(Key::Binding(bundle.api.to_id()));
        units.links.uses[START_UP].push(api);
        if !units.facts.iter().any(|facts| facts.instantiates)
            && !body.iter().any(|stmt| super::split::is_marker(cx, stmt))
        {
            units
                .facts
                .iter_mut()
                .for_each(|facts| facts.instantiates = std::mem::take(&mut facts.instantiates_again));
        }
        units
    }

    fn index(&mut self, key: Key) -> usize {
        *self.indices.entry(key).or_insert_with_key(|key| {
            self.links.steps.push(match key {
                Key::Binding((name, _)) => Step::Function(name.to_string()),
                Key::Api(name) => Step::Api(name.to_string()),
                Key::Import(name) => Step::Import(name.to_string()),
                Key::Export(name) => Step::Export(name.to_string()),
            });
            self.links.uses.push(Vec::new());
            self.facts.push(Facts::default());
            self.facts.len() - 1
        })
    }

    pub fn defines(&self, key: &Key) -> bool {
        self.indices.get(key).is_some_and(|&index| self.facts[index].is_defined)
    }

    /// Every name of the API, with its unit.
    fn api(&self) -> impl Iterator<Item = (&str, usize)> {
        self.links.steps.iter().enumerate().filter_map(|(index, step)| match step {
            Step::Api(name) if self.facts[index].is_defined => Some((name.as_str(), index)),
            _ => None,
        })
    }

    pub fn api_names(&self) -> Vec<&str> {
        self.api().map(|(name, _)| name).collect()
    }

    /// Whether an API name names a class, and is spelt like one.
    pub fn is_class(&self, survey: &Survey, name: &str) -> bool {
        let is_binding_of_class = |unit: &usize| {
            survey.classes.iter().any(|class| self.indices.get(&Key::Binding(class.clone())) == Some(unit))
        };
        name.starts_with(char::is_uppercase)
            && self.links.uses[self.indices[&Key::Api(name.into())]].iter().any(is_binding_of_class)
    }

    pub fn instantiates_anywhere(&self) -> bool {
        self.facts.iter().any(|facts| facts.instantiates)
    }

    /// The units that instantiate, or use one that does.
    pub fn instantiators(&self) -> FxHashSet<Key> {
        let instantiates = self.leads_to_instantiation();
        self.indices.iter().filter(|(_, index)| instantiates[**index]).map(|(key, _)| key.clone()).collect()
    }

    fn leads_to_instantiation(&self) -> Vec<bool> {
        let mut users = Links { steps: self.links.steps.clone(), uses: vec![Vec::new(); self.facts.len()] };
        for (user, uses) in self.links.uses.iter().enumerate() {
            uses.iter().for_each(|&used| users.uses[used].push(user));
        }
        users.reached((0..self.facts.len()).filter(|&index| self.facts[index].instantiates).collect())
    }

    /// Makes the init functions `keys` a part of start-up.
    pub fn start_with(&mut self, keys: Vec<Key>) {
        let inits: Vec<usize> = keys.into_iter().map(|key| self.index(key)).collect();
        let instantiates = self.leads_to_instantiation();
        let mut others = self.links.roots(None);
        others.retain(|&root| !instantiates[root]);
        let (serves_init, serves_others) = (self.links.reached(inits.clone()), self.links.reached(others));
        for (index, facts) in self.facts.iter_mut().enumerate() {
            facts.is_loading = serves_init[index] && (instantiates[index] || !serves_others[index]);
        }
        self.facts[START_UP].is_loading = self.facts[START_UP].instantiates;
        self.links.uses[START_UP].extend(inits);
    }

    /// Drops what `keep` does not need. Returns the links and the public names of the whole package.
    pub fn prune(&mut self, body: &mut Vec<Stmt>, keep: Option<&Kept>) -> (Links, Vec<String>) {
        self.link_leaks();
        // wasm-bindgen's own names stay in every profile, except those that would keep every export.
        let (hidden, public): (Vec<_>, Vec<_>) = self.api().partition(|(name, _)| name.starts_with("__"));
        let mut api: Vec<String> = public
            .iter()
            .filter(|(_, index)| !self.facts[*index].is_loading)
            .map(|(name, _)| name.to_string())
            .collect();
        api.sort();
        let always = hidden
            .iter()
            .filter(|(name, index)| !name.starts_with("__wbg_") && !self.facts[*index].leaks_exports);
        let always: Vec<usize> = always.map(|(_, index)| *index).collect();
        self.links.uses[START_UP].extend(always);
        for uses in &mut self.links.uses {
            uses.sort_unstable();
            uses.dedup();
        }
        self.kept = self.links.reached(self.links.roots(keep));
        walker::walk(self, body);
        (self.links.clone(), api)
    }

    /// What a caller reads from each API name that is a class or an enum.
    pub fn members(&self) -> BTreeMap<String, BTreeSet<String>> {
        let members = self.api().map(|(name, index)| {
            let units = self.links.uses[index]
                .iter()
                .filter(|_| self.facts[index].members.is_empty())
                .chain([&index]);
            let members =
                units.flat_map(|&unit| &self.facts[unit].members).filter(|member| !member.starts_with("__"));
            (name.to_owned(), members.map(Atom::to_string).collect::<BTreeSet<_>>())
        });
        members.filter(|(_, members)| !members.is_empty()).collect()
    }

    fn link_leaks(&mut self) {
        let exports: Vec<usize> =
            self.cx.module.exports.iter().map(|export| self.index(Key::Export(export.name.into()))).collect();
        for (facts, uses) in self.facts.iter().zip(&mut self.links.uses) {
            if facts.leaks_exports || facts.returns_exports && !facts.is_loading && !facts.stores_exports {
                uses.extend(&exports);
            }
        }
    }

    /// The calls that kept code makes to exports that the module lacks.
    pub fn absent_calls(&self) -> impl Iterator<Item = (&Atom, Span)> {
        let calls = self
            .absent_calls
            .iter()
            .filter(|(unit, name, _)| self.kept[*unit] && !self.optional.contains(name));
        calls.map(|(_, name, span)| (name, *span))
    }
}
