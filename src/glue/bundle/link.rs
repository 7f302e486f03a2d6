//! Replaces what a file got from its module system with what the bundle has in its place.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use swc_ecma_ast::*;

use super::{Bundler, Format, Source};
use crate::error::Result;
use crate::files;
use crate::script::walk::Use;
use crate::script::{ast, walk};

/// The files whose namespace is needed as an object.
#[derive(Default)]
pub struct Namespaces(pub BTreeSet<usize>);

impl Bundler<'_> {
    pub(super) fn link(
        &self,
        index: usize,
        stmts: &mut [Stmt],
        imports: &FxHashMap<Id, Expr>,
        namespaces: &mut Namespaces,
    ) {
        walk::rewrite(stmts, &mut |expr, usage| {
            let replacement = match &*expr {
                Expr::Ident(name) => {
                    imports.get(&name.to_id()).cloned().or_else(|| self.link_global(index, name))
                }
                Expr::Member(member) => self.link_member(index, member, usage, imports, namespaces),
                Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta => {
                    let path = files::url_path(&self.files[index].path);
                    let url = ast::binary(self.cx.part("$shippedUrl"), op!(bin, "+"), ast::string(&path));
                    Some(ast::object([ast::property("url", url)]))
                }
                Expr::Call(_) => self.link_call(index, expr, namespaces),
                _ => None,
            };
            if let Some(replacement) = replacement {
                *expr = replacement;
            }
            true
        });
    }

    fn link_global(&self, index: usize, name: &Ident) -> Option<Expr> {
        let file = &self.files[index];
        if name.ctxt != self.cx.session.free {
            return None;
        }
        Some(match (&*name.sym, file.format) {
            ("module", Format::CommonJs) => self.cx.part("$module").into(),
            ("require", Format::CommonJs) => self.cx.part("$require").into(),
            ("exports", Format::CommonJs) => self.first_exports(index).into(),
            ("__dirname", Format::CommonJs) => ast::string("."),
            ("__filename", Format::CommonJs) => ast::string(&file.path),
            ("module", _) => self.cx.part("$nodeModule").into(),
            ("require", _) => self.cx.part("$nodeRequire").into(),
            (global, Format::Script) if file.exported.sym == global => file.exported.clone().into(),
            _ => return None,
        })
    }

    /// CommonJS's `exports`, which stays as it is when `module.exports` is assigned.
    fn first_exports(&self, index: usize) -> Ident {
        Ident { sym: "exports".into(), ..self.files[index].exported.clone() }
    }

    fn link_member(
        &self,
        index: usize,
        member: &MemberExpr,
        usage: Use,
        imports: &FxHashMap<Id, Expr>,
        namespaces: &mut Namespaces,
    ) -> Option<Expr> {
        let file = &self.files[index];
        let is_exported = match file.format {
            Format::CommonJs => self.is_module_exports(member),
            Format::Script => self.global_named_by(member) == Some(&file.exported.sym),
            Format::Module => false,
        };
        if is_exported {
            return Some(file.exported.clone().into());
        }
        // `namespace.name` becomes the binding itself, so that it keeps nothing else of that module.
        let namespace =
            imports.get(&member.obj.as_ident().filter(|_| usage == Use::Read)?.to_id())?.as_ident()?;
        let source = self
            .files
            .iter()
            .position(|file| file.format == Format::Module && file.exported.to_id() == namespace.to_id())?;
        self.export_of(&Source::File(source), Some(ast::member_name(member)?), namespaces, 0)
    }

    fn link_call(&self, index: usize, expr: &Expr, namespaces: &mut Namespaces) -> Option<Expr> {
        let call = expr.as_call()?;
        let source = self.loaded_by(expr).map(|specifier| &self.files[index].loads[specifier]);
        // Like `__dirname`, this serves to find the module's file, which the bundle never reads.
        if let Some((callee, [file])) = ast::invocation(expr)
            && self.cx.session.member_of_global(callee, "require") == Some("resolve")
            && ast::text(&file.expr).is_some_and(|file| file.starts_with('.') && file.ends_with(".wasm"))
        {
            return Some((*file.expr).clone());
        }
        if !call.callee.is_import() {
            return match source? {
                Source::Host(module) => Some(ast::call(self.cx.part("$require"), [ast::string(module)])),
                source => self.export_of(source, None, namespaces, 0),
            };
        }
        let args = match source {
            Some(source) => vec![
                ast::function([], vec![ast::returns(self.export_of(source, None, namespaces, 0)?)]).into(),
            ],
            None => vec![self.cx.part("$hostModule").into(), (*call.args.first()?.expr).clone()],
        };
        Some(ast::call(self.cx.part("$dynamicImport"), args))
    }

    /// Declares each file's exports before any file runs, since files may import each other.
    pub(super) fn prologue(&self, mut namespaces: Namespaces) -> Result<Vec<Stmt>> {
        let mut stmts = Vec::new();
        if self.wasm_place.is_some() && self.wasm_sources.is_empty() {
            stmts.push(ast::var(self.wasm.clone(), Some(self.cx.part("$token").into())));
        }
        for (index, file) in self.files.iter().enumerate() {
            match file.format {
                Format::CommonJs => {
                    stmts.push(ast::var(file.exported.clone(), Some(ast::object([]))));
                    stmts.push(ast::var(self.first_exports(index), Some(file.exported.clone().into())));
                }
                Format::Script => stmts.push(ast::var(file.exported.clone(), None)),
                Format::Module => {}
            }
        }
        let mut done = BTreeSet::new();
        while let Some(&index) = namespaces.0.difference(&done).next() {
            done.insert(index);
            if self.files[index].format == Format::Module {
                stmts.push(ast::var(
                    self.files[index].exported.clone(),
                    Some(self.namespace(index, true, &mut namespaces)?),
                ));
            }
        }
        Ok(stmts)
    }
}
