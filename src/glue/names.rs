//! The names that a caller can see, and that shortening must spare: of classes and API functions.
//! Glue puts a class's name in its messages, and ES5 cannot set the name of a function.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::{Id, Stmt};

use super::Survey;
use crate::script::walk;

pub struct Names {
    /// The one binding that may keep each name.
    owners: FxHashMap<Atom, Id>,
    /// Every binding of the glue that has one of these names. Compiling a class adds another.
    written: FxHashSet<Id>,
    classes: FxHashSet<Atom>,
}

impl Names {
    pub fn of(body: &[Stmt], survey: &Survey, api: &[String]) -> Self {
        let is_api = |id: &&Id| {
            survey.outer.contains(*id) && api.binary_search_by(|name| name.as_str().cmp(&id.0)).is_ok()
        };
        let mut owners = FxHashMap::default();
        let mut shared = Vec::new();
        for id in survey.parameters.keys().filter(is_api).chain(&survey.class_names) {
            shared.extend(owners.insert(id.0.clone(), id.clone()).map(|other| other.0));
        }
        shared.iter().for_each(|name| drop(owners.remove(name)));
        let mut written = FxHashSet::default();
        walk::each_ident(body, &mut |name| {
            if owners.contains_key(&name.sym) {
                written.insert(name.to_id());
            }
        });
        Self { owners, written, classes: survey.class_names.iter().map(|id| id.0.clone()).collect() }
    }

    /// Gives up each name that would hide a global from `stmts`.
    pub fn yield_to_globals(&mut self, stmts: &[Stmt], is_global: &dyn Fn(&Atom, SyntaxContext) -> bool) {
        walk::each_ident(stmts, &mut |name| {
            if is_global(&name.sym, name.ctxt) {
                self.owners.remove(&name.sym);
            }
        });
    }

    pub fn keeps(&self, id: &Id) -> bool {
        self.owners
            .get(&id.0)
            .is_some_and(|owner| owner == id || self.classes.contains(&id.0) && !self.written.contains(id))
    }
}
