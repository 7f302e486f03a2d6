//! ES modules: takes `import` and `export` out of the tree, and answers what a name stands for.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Span;
use swc_ecma_ast::*;

use super::link::Namespaces;
use super::{Bundler, Format, Source};
use crate::error::{Error, Result};
use crate::glue::files;
use crate::script::{ast, walk};

/// A chain of re-exports longer than this goes round in a circle.
const MAX_REEXPORTS: usize = 32;

#[derive(Default)]
pub struct Interface {
    imports: Vec<(Ident, Reference)>,
    exports: BTreeMap<String, Export>,
    stars: Vec<Source>,
    /// Exported variables that may be assigned again.
    variables: FxHashSet<Id>,
}

/// A name in another module, or with `None` its whole namespace.
struct Reference(Source, Option<String>);

enum Export {
    Local(Ident),
    Foreign(Reference),
}

fn name_of(name: &ModuleExportName) -> String {
    name.atom().to_string()
}

impl Bundler<'_> {
    /// Loads what the module imports, and returns its own statements.
    pub(super) fn read_module(&mut self, index: usize, module: Module) -> Result<Vec<Stmt>> {
        let path = self.files[index].path.clone();
        let mut interface = Interface::default();
        let mut stmts = Vec::new();
        for item in module.body {
            let declaration = match item {
                ModuleItem::Stmt(stmt) => {
                    stmts.push(stmt);
                    continue;
                }
                ModuleItem::ModuleDecl(declaration) => declaration,
            };
            let Some(specifier) = files::source_of(&declaration) else {
                stmts.extend(interface.add_local_exports(declaration));
                continue;
            };
            let source = self.resolve(&specifier.value.to_string_lossy(), &path, specifier.span, true)?;
            // A default import of a module is its bytes, its URL or its compiled form.
            let is_default = |import: &ImportDecl| import.specifiers.iter().all(ImportSpecifier::is_default);
            if matches!(source, Source::Wasm) && !declaration.as_import().is_some_and(is_default) {
                self.load_imports_of_wasm()?;
            }
            interface.add_references(declaration, source);
        }
        for variable in stmts.iter().filter_map(|stmt| stmt.as_decl()?.as_var()) {
            if variable.kind != VarDeclKind::Const {
                let names = variable.decls.iter().filter_map(|declarator| declarator.name.as_ident());
                interface.variables.extend(names.map(|name| name.to_id()));
            }
        }
        self.files[index].interface = interface;
        Ok(stmts)
    }

    /// What replaces each imported name, in all files.
    pub(super) fn replacements(&self, namespaces: &mut Namespaces) -> Result<FxHashMap<Id, Expr>> {
        let imports = self.files.iter().flat_map(|file| &file.interface.imports);
        let replacements = imports.map(|(local, Reference(source, name))| {
            let value = self.export_of(source, name.as_deref(), namespaces, 0);
            Ok((local.to_id(), value.ok_or_else(|| self.not_exported(name.as_deref(), local.span))?))
        });
        replacements.collect()
    }

    fn not_exported(&self, name: Option<&str>, span: Span) -> Error {
        let cause = format!("`{}` is imported from a file that does not export it", name.unwrap_or("*"));
        self.cx.session.locate(Error::input(cause).remedy("use the files of one build together"), span)
    }

    pub(super) fn export_of(
        &self,
        source: &Source,
        name: Option<&str>,
        namespaces: &mut Namespaces,
        depth: usize,
    ) -> Option<Expr> {
        let whole: Expr = match (source, name) {
            (Source::Wasm, Some("default")) => return Some(self.cx.part("$token").into()),
            (Source::Wasm, _) => self.wasm.clone().into(),
            (Source::Host(module), None) => ast::call(self.cx.part("$hostModule"), [ast::string(module)]),
            (Source::Host(module), _) => ast::call(self.cx.part("$require"), [ast::string(module)]),
            (&Source::File(index), Some(name)) if self.files[index].format == Format::Module => {
                return self.named_export(index, name, namespaces, depth + 1);
            }
            (&Source::File(index), _) => {
                namespaces.0.insert(index);
                self.files[index].exported.clone().into()
            }
        };
        Some(match name {
            None | Some("default") => whole,
            Some(name) => ast::member(whole, name).into(),
        })
    }

    fn named_export(
        &self,
        index: usize,
        name: &str,
        namespaces: &mut Namespaces,
        depth: usize,
    ) -> Option<Expr> {
        if depth > MAX_REEXPORTS {
            return None;
        }
        let interface = &self.files[index].interface;
        let Reference(source, name) = match interface.exports.get(name) {
            Some(Export::Foreign(reference)) => reference,
            Some(Export::Local(local)) => {
                match interface.imports.iter().find(|(import, _)| import.to_id() == local.to_id()) {
                    Some((_, reference)) => reference,
                    None => return Some(local.clone().into()),
                }
            }
            None => {
                let source =
                    interface.stars.iter().find(|source| self.starred_names(source).contains(name))?;
                return self.export_of(source, Some(name), namespaces, depth);
            }
        };
        self.export_of(source, name.as_deref(), namespaces, depth)
    }

    /// The names that `export * from source` passes on.
    fn starred_names(&self, source: &Source) -> BTreeSet<&str> {
        let (mut names, mut seen, mut sources) = (BTreeSet::new(), BTreeSet::new(), vec![source]);
        while let Some(source) = sources.pop() {
            match source {
                &Source::File(index) if seen.insert(index) => {
                    names.extend(self.files[index].interface.exports.keys().map(String::as_str));
                    sources.extend(&self.files[index].interface.stars);
                }
                Source::Wasm => names.extend(&self.cx.exports),
                _ => {}
            }
        }
        names.remove("default");
        names
    }

    /// A module's namespace object. One that is made before the module has run is all getters.
    pub(super) fn namespace(
        &self,
        index: usize,
        is_early: bool,
        namespaces: &mut Namespaces,
    ) -> Result<Expr> {
        let interface = &self.files[index].interface;
        let mut origins: BTreeMap<&str, Source> = BTreeMap::new();
        for source in interface.stars.iter().rev() {
            origins.extend(self.starred_names(source).into_iter().map(|name| (name, source.clone())));
        }
        origins.extend(interface.exports.keys().map(|name| (name.as_str(), Source::File(index))));
        let is_variable = |value: &Expr| {
            value.as_ident().is_some_and(|name| {
                self.files.iter().any(|file| file.interface.variables.contains(&name.to_id()))
            })
        };
        let props = origins.into_iter().map(|(name, source)| {
            let value = self.export_of(&source, Some(name), namespaces, 0);
            let value = value.ok_or_else(|| self.not_exported(Some(name), Span::default()))?;
            Ok(if is_early || is_variable(&value) {
                ast::getter(name, value)
            } else {
                ast::property(name, value)
            })
        });
        Ok(ast::object(props.collect::<Result<Vec<_>>>()?))
    }
}

impl Interface {
    fn add_references(&mut self, declaration: ModuleDecl, source: Source) {
        let refer = |name: Option<String>| Reference(source.clone(), name);
        match declaration {
            ModuleDecl::Import(import) => {
                self.imports.extend(import.specifiers.into_iter().map(|specifier| match specifier {
                    ImportSpecifier::Namespace(all) => (all.local, refer(None)),
                    ImportSpecifier::Default(one) => (one.local, refer(Some("default".into()))),
                    ImportSpecifier::Named(one) => {
                        let name = one.imported.as_ref().map_or_else(|| one.local.sym.to_string(), name_of);
                        (one.local, refer(Some(name)))
                    }
                }))
            }
            ModuleDecl::ExportNamed(export) => {
                self.exports.extend(export.specifiers.iter().map(|specifier| {
                    let (exported, name) = match specifier {
                        ExportSpecifier::Namespace(all) => (name_of(&all.name), None),
                        ExportSpecifier::Default(one) => {
                            (one.exported.sym.to_string(), Some("default".into()))
                        }
                        ExportSpecifier::Named(one) => {
                            (name_of(one.exported.as_ref().unwrap_or(&one.orig)), Some(name_of(&one.orig)))
                        }
                    };
                    (exported, Export::Foreign(refer(name)))
                }))
            }
            _ => self.stars.push(source),
        }
    }

    /// Returns the declaration that `export` stood in front of.
    fn add_local_exports(&mut self, declaration: ModuleDecl) -> Option<Stmt> {
        let mut export = |name: &str, local: &Ident| {
            drop(self.exports.insert(name.to_owned(), Export::Local(local.clone())))
        };
        let mut default = |name: Option<Ident>| {
            let name = name.unwrap_or_else(|| Ident::new_private("_default".into(), Span::default()));
            export("default", &name);
            name
        };
        match declaration {
            ModuleDecl::ExportDefaultExpr(value) => Some(ast::var(default(None), Some(*value.expr))),
            ModuleDecl::ExportDefaultDecl(value) => match value.decl {
                DefaultDecl::Fn(FnExpr { ident, function }) => {
                    Some(FnDecl { ident: default(ident), declare: false, function }.into())
                }
                DefaultDecl::Class(ClassExpr { ident, class }) => {
                    Some(ClassDecl { ident: default(ident), declare: false, class }.into())
                }
                DefaultDecl::TsInterfaceDecl(_) => None,
            },
            ModuleDecl::ExportDecl(ExportDecl { decl, .. }) => {
                match &decl {
                    Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => {
                        export(&ident.sym, ident)
                    }
                    Decl::Var(variable) => {
                        for declarator in &variable.decls {
                            walk::each_binding(&declarator.name, &mut |name| export(&name.sym, name));
                        }
                    }
                    _ => {}
                }
                Some(decl.into())
            }
            ModuleDecl::ExportNamed(list) => {
                for specifier in list.specifiers.iter().filter_map(ExportSpecifier::as_named) {
                    if let ModuleExportName::Ident(local) = &specifier.orig {
                        export(&name_of(specifier.exported.as_ref().unwrap_or(&specifier.orig)), local);
                    }
                }
                None
            }
            _ => None,
        }
    }
}
