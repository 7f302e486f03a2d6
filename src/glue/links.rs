//! What each piece of the glue needs, as plain data: enough to work out a profile without the tree.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::error::Result;

/// A piece of the glue, or the wasm export that ends a chain of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// The top-level statements and the init function.
    StartUp,
    Api(String),
    /// The function behind a wasm import.
    Import(String),
    /// A function, class or variable.
    Function(String),
    Export(String),
}

/// A profile's share of a package.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub api: BTreeSet<String>,
    /// The wasm exports that the kept glue uses.
    pub exports: BTreeSet<String>,
    /// The names of the wasm imports that those reach.
    pub imports: BTreeSet<String>,
}

/// Gives the names of the imports that stay reachable from a set of exports.
pub type ImportsReached<'a> = dyn FnMut(&BTreeSet<String>) -> Result<BTreeSet<String>> + 'a;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Links {
    pub(super) steps: Vec<Step>,
    /// For each step, the indices of those that it uses.
    pub(super) uses: Vec<Vec<usize>>,
}

impl Links {
    /// Glue calls exports, which call imports, which are more glue: follows both to a fixed point.
    pub fn keep(&self, api: &BTreeSet<String>, imports_reached: &mut ImportsReached) -> Result<Kept> {
        let mut kept = Kept { api: api.clone(), ..Kept::default() };
        kept.exports = self.exports_used(&kept);
        loop {
            kept.imports = imports_reached(&kept.exports)?;
            let exports = self.exports_used(&kept);
            if exports == kept.exports {
                return Ok(kept);
            }
            kept.exports = exports;
        }
    }

    /// The shortest chain to `goal` from an API name or start-up or, failing those, from an import.
    pub fn why(&self, kept: &Kept, goal: &Step) -> Option<Vec<Step>> {
        let without_imports = Kept { api: kept.api.clone(), ..Kept::default() };
        [&without_imports, kept].into_iter().find_map(|kept| {
            let parents = self.search(self.roots(Some(kept)));
            let end = (0..self.steps.len())
                .find(|&index| parents[index].is_some() && self.steps[index] == *goal)?;
            let chain =
                std::iter::successors(Some(end), |&index| parents[index].filter(|&parent| parent != index));
            let mut chain: Vec<Step> = chain.map(|index| self.steps[index].clone()).collect();
            chain.reverse();
            Some(chain)
        })
    }

    fn exports_used(&self, kept: &Kept) -> BTreeSet<String> {
        let steps = self.steps.iter().zip(self.reached(self.roots(Some(kept))));
        let exports = steps.filter_map(|step| match step {
            (Step::Export(name), true) => Some(name.clone()),
            _ => None,
        });
        exports.collect()
    }

    /// Where a search starts, for a profile or for the whole package.
    pub(super) fn roots(&self, kept: Option<&Kept>) -> Vec<usize> {
        let is_root = |&index: &usize| match &self.steps[index] {
            Step::StartUp => true,
            Step::Api(name) => kept.is_none_or(|kept| kept.api.contains(name)),
            Step::Import(name) => kept.is_none_or(|kept| kept.imports.contains(name)),
            Step::Function(_) | Step::Export(_) => false,
        };
        (0..self.steps.len()).filter(is_root).collect()
    }

    pub(super) fn reached(&self, roots: Vec<usize>) -> Vec<bool> {
        self.search(roots).iter().map(Option::is_some).collect()
    }

    /// Breadth first. Gives each step that it reaches the one before it; a root gets itself.
    fn search(&self, roots: Vec<usize>) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.steps.len()];
        roots.iter().for_each(|&root| parents[root] = Some(root));
        let mut queue = VecDeque::from(roots);
        while let Some(index) = queue.pop_front() {
            for &used in &self.uses[index] {
                if parents[used].is_none() {
                    parents[used] = Some(index);
                    queue.push_back(used);
                }
            }
        }
        parents
    }
}
