//! Patches to the glue: a user's, which replace text, and the built-in ones, which match by structure.

mod cached_views;
mod hosts;
mod wide_flow;
mod wide_integers;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::Context;
use super::bundle::Bundle;
use crate::error::{Error, Result};
use crate::script::ast;
use cached_views::Views;

/// A `[patch.NAME]` table: `find`, `replace` and `count`, or a `structure` with or without a `count`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub find: Option<String>,
    pub replace: Option<String>,
    pub structure: Option<Structure>,
    pub count: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Structure {
    CachedViews,
    NodeTextCodecs,
    ScriptSource,
    WideIntegers,
}

impl Patch {
    /// Fails unless the table's keys make up one kind of patch.
    pub fn check(&self) -> Result<()> {
        let (cause, remedy) = match self {
            Patch { structure: Some(_), find: None, replace: None, .. } => return Ok(()),
            Patch { structure: Some(_), .. } => (
                "a patch that matches by structure has no `find` or `replace`",
                "give your own patch another name",
            ),
            Patch { find: Some(find), .. } if find.is_empty() => {
                ("`find` is empty", "give the text to look for")
            }
            Patch { find: Some(_), replace: Some(_), count: Some(_), .. } => return Ok(()),
            _ => (
                "a patch needs `find`, `replace` and `count`",
                "`count` is the number of places where `find` must occur",
            ),
        };
        Err(Error::input(cause).remedy(remedy))
    }

    fn check_count(&self, name: &str, found: usize) -> Result<(String, usize)> {
        match self.count {
            Some(count) if count != found => {
                let places = if found == 1 { "place" } else { "places" };
                Err(Error::input(format!(
                    "patch `{name}` applies in {found} {places}, but its `count` is {count}"
                ))
                .remedy(format!("check [patch.{name}] against this version of the glue")))
            }
            _ => Ok((name.to_owned(), found)),
        }
    }
}

/// Applies the patches that replace text, in order, across all files.
pub fn apply_literal(
    patches: &[(String, Patch)],
    texts: &mut BTreeMap<&str, String>,
) -> Result<BTreeMap<String, usize>> {
    let mut counts = BTreeMap::new();
    for (name, patch) in patches {
        patch.check().map_err(|error| error.at(format!("[patch.{name}]")))?;
        let (Some(find), Some(replace)) = (&patch.find, &patch.replace) else { continue };
        let [find, replace] = [find, replace].map(|text| text.replace("\r\n", "\n"));
        let found = texts.values().map(|text| text.matches(&find).count()).sum();
        counts.extend([patch.check_count(name, found)?]);
        texts.values_mut().for_each(|text| *text = text.replace(&find, &replace));
    }
    Ok(counts)
}

/// Applies the patches that match by structure, in one walk.
pub fn apply_structural(
    cx: &Context,
    patches: &[(String, Patch)],
    bundle: &mut Bundle,
) -> Result<Vec<(String, usize)>> {
    let counts = patches.iter().filter_map(|(_, patch)| Some((patch.structure?, 0))).collect();
    let views = &Views::of(&bundle.body);
    let mut patcher = Patcher { cx, views, counts, import_bindings: &bundle.import_bindings, import: None };
    bundle.body.visit_mut_with(&mut patcher);
    let counts = patcher.counts;
    if counts.contains_key(&Structure::WideIntegers) {
        wide_flow::guard(cx, &mut bundle.body);
    }
    patches
        .iter()
        .filter_map(|(name, patch)| Some(patch.check_count(name, counts[&patch.structure?])))
        .collect()
}

struct Patcher<'a> {
    cx: &'a Context<'a>,
    views: &'a Views,
    /// An entry for each structure that is switched on.
    counts: BTreeMap<Structure, usize>,
    import_bindings: &'a rustc_hash::FxHashMap<Id, String>,
    /// The wasm import whose definition is being walked.
    import: Option<Atom>,
}

impl Patcher<'_> {
    /// `patch` returns whether it applied.
    fn apply(&mut self, structure: Structure, patch: impl FnOnce(&Context, Option<&str>) -> bool) {
        if let Some(count) = self.counts.get_mut(&structure) {
            *count += usize::from(patch(self.cx, self.import.as_deref()));
        }
    }

    fn inside(&mut self, name: Option<Atom>, visit: impl FnOnce(&mut Self)) {
        let name = name.filter(|name| self.cx.imports.contains(&**name)).or_else(|| self.import.clone());
        let outer = std::mem::replace(&mut self.import, name);
        visit(self);
        self.import = outer;
    }

    fn import_bound_to(&self, name: &Ident) -> Atom {
        self.import_bindings
            .get(&name.to_id())
            .map_or_else(|| name.sym.clone(), |import| import.as_str().into())
    }
}

impl VisitMut for Patcher<'_> {
    noop_visit_mut_type!();

    fn visit_mut_fn_decl(&mut self, function: &mut FnDecl) {
        self.inside(Some(self.import_bound_to(&function.ident)), |this| {
            function.visit_mut_children_with(this)
        });
    }

    fn visit_mut_var_decl(&mut self, variable: &mut VarDecl) {
        self.apply(Structure::NodeTextCodecs, |cx, _| hosts::unpacked_codecs(cx, &mut variable.decls));
        variable.visit_mut_children_with(self);
    }

    fn visit_mut_var_declarator(&mut self, declarator: &mut VarDeclarator) {
        let name = declarator.name.as_ident().map(|name| self.import_bound_to(name));
        self.inside(name, |this| declarator.visit_mut_children_with(this));
    }

    fn visit_mut_prop(&mut self, prop: &mut Prop) {
        self.inside(ast::property_name(prop).cloned(), |this| prop.visit_mut_children_with(this));
    }

    fn visit_mut_stmt(&mut self, stmt: &mut Stmt) {
        self.apply(Structure::ScriptSource, |cx, import| import.is_none() && hosts::script_source(cx, stmt));
        if let Stmt::If(guard) = stmt {
            self.apply(Structure::WideIntegers, |cx, _| wide_integers::assertion(cx, guard));
        }
        stmt.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        self.apply(Structure::WideIntegers, |cx, _| wide_integers::join(cx, expr));
        self.apply(Structure::CachedViews, |cx, _| cached_views::node_buffer(cx, expr));
        // These are not among the places that a manifest's `count` states.
        if self.counts.contains_key(&Structure::CachedViews) {
            cached_views::whole_view(self.cx, expr);
            if self.import.is_none() {
                cached_views::decoded_part(self.cx, expr);
            }
        }
        self.apply(Structure::NodeTextCodecs, |cx, _| hosts::codec(cx, expr));
        let name = ast::member_assignment(expr).and_then(|(target, _)| ast::member_name(target)).cloned();
        self.inside(name, |this| expr.visit_mut_children_with(this));
        self.apply(Structure::WideIntegers, |cx, import| wide_integers::operator(cx, import, expr));
        let views = self.views;
        self.apply(Structure::CachedViews, |cx, _| views.detach_if_stale(cx, expr));
        wide_integers::remove_syntax(self.cx, expr);
    }
}
