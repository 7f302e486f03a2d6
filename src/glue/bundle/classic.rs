//! Files that are not ES modules: CommonJS, and classic scripts that define a global.

use std::collections::BTreeSet;

use swc_ecma_ast::*;

use super::{Bundler, Format};
use crate::error::{Error, Result};
use crate::script::{ast, walk};

/// The global of wasm-bindgen's no-modules target, unless it is told another.
const USUAL_GLOBAL: &str = "wasm_bindgen";

impl Bundler<'_> {
    /// Decides which kind the entry is. Any other file is CommonJS.
    pub(super) fn read_script(&mut self, index: usize, stmts: Vec<Stmt>) -> Result<Vec<Stmt>> {
        if index > 0 {
            return Ok(stmts);
        }
        let mut directives = stmts.iter().map_while(|stmt| ast::text(&stmt.as_expr()?.expr));
        self.is_strict = directives.any(|directive| directive == "use strict");

        let session = self.cx.session;
        let variables =
            stmts.iter().filter_map(|stmt| stmt.as_decl()?.as_var()).flat_map(|variable| &variable.decls);
        let declared: BTreeSet<&str> =
            variables.filter_map(|declarator| Some(&*declarator.name.as_ident()?.sym)).collect();
        let (mut assigned, mut is_commonjs) = (BTreeSet::new(), false);
        walk::each_expr(&stmts[..], &mut |expr| {
            let target = ast::member_assignment(expr).map(|(target, _)| target);
            assigned.extend(
                target
                    .filter(|target| !target.obj.is_this())
                    .and_then(|target| self.global_named_by(target))
                    .map(str::to_owned),
            );
            is_commonjs |= session.is_global(expr, "exports")
                || target.or(expr.as_member()).is_some_and(|member| self.is_module_exports(member));
        });
        let sole = |names: Vec<&str>| (names.len() == 1).then(|| names[0].to_owned());
        let global = match self.settings.global.as_deref() {
            Some(name) if declared.contains(name) => Some(name.to_owned()),
            // UMD defines the global only where it finds no `module`.
            _ if is_commonjs && !declared.contains(USUAL_GLOBAL) => return Ok(stmts),
            Some(name) => {
                Some(name.to_owned()).filter(|name| assigned.contains(name) || assigns_to_this(&stmts, name))
            }
            None if declared.contains(USUAL_GLOBAL) || assigned.contains(USUAL_GLOBAL) => {
                Some(USUAL_GLOBAL.to_owned())
            }
            None => sole(declared.iter().copied().collect())
                .or_else(|| sole(assigned.iter().map(String::as_str).collect())),
        };
        let Some(global) = global else {
            let cause = match &self.settings.global {
                Some(name) => format!("the script does not define the global `{name}`"),
                None => "this is not wasm-bindgen's glue: it has no `export`, no `module.exports`, and no one global such as `wasm_bindgen`".into(),
            };
            return Err(Error::input(cause).remedy("name wasm-bindgen's script as `glue`; for a rebundled one, set `global` to the name that it defines"));
        };
        let mut targets = stmts.iter().filter_map(|stmt| ast::member_assignment(&stmt.as_expr()?.expr));
        self.needs_commonjs = targets.any(|(target, _)| self.is_module_exports(target));
        let file = &mut self.files[0];
        file.format = Format::Script;
        file.exported = Ident::new(global.as_str().into(), Default::default(), file.scope);
        self.global = Some(global);
        Ok(stmts)
    }

    pub(super) fn is_module_exports(&self, member: &MemberExpr) -> bool {
        self.cx.session.is_global(&member.obj, "module")
            && ast::member_name(member).is_some_and(|name| name == "exports")
    }

    /// The `name` of `self.name`, `window.name` and the like.
    pub(super) fn global_named_by<'m>(&self, member: &'m MemberExpr) -> Option<&'m str> {
        let is_named = |name: &&str| self.cx.session.is_global(&member.obj, name);
        let is_global_object =
            member.obj.is_this() || ["self", "window", "globalThis", "global"].iter().any(is_named);
        Some(ast::member_name(member).filter(|_| is_global_object)?)
    }
}

fn assigns_to_this(stmts: &[Stmt], name: &str) -> bool {
    let targets = stmts.iter().filter_map(|stmt| ast::member_assignment(&stmt.as_expr()?.expr));
    targets.into_iter().any(|(target, _)| {
        target.obj.is_this() && ast::member_name(target).is_some_and(|member| member == name)
    })
}
