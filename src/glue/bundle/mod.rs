//! Joins the glue's files into one list of statements, in the order in which they would run.
//!
//! Every binding has a context of its own, so files share one scope without clashes, and an
//! imported name is simply replaced by the binding that it stands for.

mod classic;
mod esm;
mod link;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use swc_common::{Span, Spanned, SyntaxContext};
use swc_ecma_ast::*;

use super::files::{self, Files, Specifier};
use super::{Context, Settings, split};
use crate::error::{Error, Result};
use crate::script::{ast, walk};

/// Node's own modules, which `import` may name without `node:`.
const NODE_MODULES: &[&str] = &[
    "assert",
    "buffer",
    "child_process",
    "crypto",
    "events",
    "fs",
    "fs/promises",
    "http",
    "https",
    "module",
    "net",
    "os",
    "path",
    "perf_hooks",
    "process",
    "stream",
    "url",
    "util",
    "worker_threads",
    "zlib",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Module,
    CommonJs,
    Script,
}

pub struct Bundle {
    pub body: Vec<Stmt>,
    /// The entry's.
    pub format: Format,
    pub is_strict: bool,
    /// The variable that holds the package's exports once `body` has run.
    pub api: Ident,
    pub global: Option<String>,
    /// It declares a global, and yet sets `module.exports` without asking whether there is one.
    pub needs_commonjs: bool,
    /// Whether a file imports the .wasm file, in any way.
    pub imports_wasm: bool,
    /// The variable for the module's exports, if the glue imports them as a bundler allows.
    pub wasm: Option<Ident>,
    /// The bindings that such a module imports, with the import's name.
    pub import_bindings: FxHashMap<Id, String>,
}

/// What a specifier resolves to.
#[derive(Clone)]
enum Source {
    File(usize),
    Wasm,
    Host(String),
}

struct File {
    path: String,
    format: Format,
    scope: SyntaxContext,
    /// A module's namespace object, `module.exports`, or a classic script's global.
    exported: Ident,
    interface: esm::Interface,
    /// The targets of its `require` and `import()` calls.
    loads: FxHashMap<String, Source>,
}

struct Bundler<'a> {
    cx: &'a Context<'a>,
    inputs: &'a Files,
    texts: &'a BTreeMap<&'a str, String>,
    settings: &'a Settings,
    files: Vec<File>,
    /// Runs of statements in order, each with its file.
    runs: Vec<(usize, Vec<Stmt>)>,
    /// Where the module is imported from, and how many runs come before it.
    wasm_place: Option<(String, usize)>,
    wasm_sources: FxHashMap<&'a str, Source>,
    wasm: Ident,
    global: Option<String>,
    needs_commonjs: bool,
    is_strict: bool,
}

pub fn bundle<'a>(
    cx: &'a Context<'a>,
    inputs: &'a Files,
    texts: &'a BTreeMap<&'a str, String>,
    settings: &'a Settings,
) -> Result<Bundle> {
    let mut bundler = Bundler {
        cx,
        inputs,
        texts,
        settings,
        files: Vec::new(),
        runs: Vec::new(),
        wasm_place: None,
        wasm_sources: FxHashMap::default(),
        wasm: Ident::new_private("wasm".into(), Span::default()),
        global: settings.global.clone(),
        needs_commonjs: false,
        is_strict: false,
    };
    bundler.load(&inputs.entry)?;
    bundler.finish()
}

impl<'a> Bundler<'a> {
    /// Parses a file and, depth first, those that it imports.
    fn load(&mut self, path: &str) -> Result<usize> {
        if let Some(index) = self.files.iter().position(|file| file.path == path) {
            return Ok(index);
        }
        let session = self.cx.session;
        let parsed = session.parse_program(path, &self.texts[path]);
        let mut program = parsed.map_err(|error| error.remedy("use the file as wasm-bindgen wrote it"))?;
        let (index, scope) = (self.files.len(), session.new_scope());
        session.resolve(&mut program, scope);
        self.files.push(File {
            path: path.to_owned(),
            format: if program.is_module() { Format::Module } else { Format::CommonJs },
            scope,
            exported: Ident::new_private("exported".into(), Span::default()),
            interface: esm::Interface::default(),
            loads: FxHashMap::default(),
        });
        let mut stmts = match program {
            Program::Module(module) => {
                self.is_strict |= index == 0;
                self.read_module(index, module)?
            }
            Program::Script(script) => self.read_script(index, script.body)?,
        };
        ast::separate(&mut stmts);

        // A required file runs just before the top-level statement that holds the call.
        let mut run = Vec::new();
        for stmt in stmts {
            let mut loads = Vec::new();
            walk::each_expr(&stmt, &mut |expr| {
                loads.extend(self.loaded_by(expr).map(|specifier| (specifier.to_owned(), expr.span())));
            });
            for (specifier, span) in loads {
                self.runs.push((index, std::mem::take(&mut run)));
                let source = self.resolve(&specifier, path, span, false)?;
                self.files[index].loads.insert(specifier, source);
            }
            run.push(stmt);
        }
        self.runs.push((index, run));
        Ok(index)
    }

    fn loaded_by<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        let callee = expr.as_call()?.callee.as_expr();
        files::loaded_by(expr)
            .filter(|_| callee.is_none_or(|callee| self.cx.session.is_global(callee, "require")))
    }

    /// `is_static`: an `import` declaration names it, so it must be there for the glue to run at all.
    fn resolve(&mut self, specifier: &str, importer: &str, span: Span, is_static: bool) -> Result<Source> {
        let refuse = |cause: String, remedy: &str| {
            let subject = if importer.ends_with(".wasm") { "the module" } else { "the glue" };
            let error = Error::input(format!("{subject} imports {specifier:?}, {cause}")).remedy(remedy);
            Err(self.cx.session.locate(error, span))
        };
        match Specifier::of(specifier, importer) {
            Specifier::Host
                if !is_static || specifier.starts_with("node:") || NODE_MODULES.contains(&specifier) =>
            {
                Ok(Source::Host(specifier.trim_start_matches("node:").to_owned()))
            }
            Specifier::Host => refuse(
                "which is neither a file of the package nor a module of Node's".into(),
                "check that the glue and the module come from one build, or bundle that dependency into the glue",
            ),
            Specifier::OutsidePackage => refuse(
                "which is outside the package's folder".into(),
                "move the file into the package, or set `root` in [package] to a folder that holds both",
            ),
            Specifier::Wasm(path) => self.reach_wasm(path),
            Specifier::Script(paths) => {
                match paths.iter().find(|path| self.texts.contains_key(path.as_str())) {
                    Some(path) => self.load(path).map(Source::File),
                    None => match paths
                        .last()
                        .filter(|path| path.ends_with(".wasm") && !self.inputs.unreadable.contains_key(*path))
                    {
                        Some(path) => self.reach_wasm(path.clone()),
                        None => {
                            let reason = self
                                .inputs
                                .unreadable
                                .get(&paths[0])
                                .map_or("a patch added the import", String::as_str);
                            refuse(
                                format!("which cannot be read: {reason}"),
                                "keep the package's files together, `snippets` too",
                            )
                        }
                    },
                }
            }
        }
    }

    fn reach_wasm(&mut self, path: String) -> Result<Source> {
        match &self.wasm_place {
            Some((first, _)) if *first != path => {
                let error = Error::input(format!("the glue imports two modules, {first} and {path}"));
                Err(error.remedy("name the file that wasm-bindgen wrote for one module as `glue`"))
            }
            _ => {
                self.wasm_place.get_or_insert((path, 0));
                Ok(Source::Wasm)
            }
        }
    }

    /// Links the module as a bundler does: its imports are files, which run before it.
    fn load_imports_of_wasm(&mut self) -> Result<()> {
        let Some((path, _)) = self.wasm_place.clone().filter(|_| self.wasm_sources.is_empty()) else {
            return Ok(());
        };
        self.wasm_sources.insert("", Source::Wasm);
        for name in files::import_modules(self.cx.module) {
            let source = self
                .resolve(name, &path, Span::default(), true)
                .map_err(|error| error.remedy("check that the glue and the module come from one build"))?;
            self.wasm_sources.insert(name, source);
        }
        self.wasm_place = Some((path, self.runs.len()));
        Ok(())
    }

    fn finish(mut self) -> Result<Bundle> {
        let mut namespaces = link::Namespaces::default();
        let mut body = Vec::new();
        let mut wasm_position = 0;
        let replacements = self.replacements(&mut namespaces)?;
        for (number, (index, mut run)) in std::mem::take(&mut self.runs).into_iter().enumerate() {
            if self.wasm_place.as_ref().is_some_and(|(_, runs_before)| number == *runs_before) {
                wasm_position = body.len();
            }
            self.link(index, &mut run, &replacements, &mut namespaces);
            body.append(&mut run);
        }

        let mut import_bindings = FxHashMap::default();
        let wasm = (!self.wasm_sources.is_empty()).then(|| self.wasm.clone());
        if let Some(wasm) = &wasm {
            let imports = self.imports_object(&mut import_bindings, &mut namespaces)?;
            // The module and the glue may import each other, so a variable can come after the module's turn.
            let is_import = |stmt: &Stmt| {
                ast::sole_variable(stmt).is_some_and(|(name, _)| import_bindings.contains_key(&name.to_id()))
            };
            let position = body.iter().rposition(is_import).map_or(0, |last| last + 1).max(wasm_position);
            let exports = ast::var(wasm.clone(), Some(self.cx.part("$exports").into()));
            body.splice(position..position, [split::marker(self.cx, imports), exports]);
        }

        let format = self.files[0].format;
        let mut api = self.files[0].exported.clone();
        if format == Format::Module {
            api = Ident::new_private("api".into(), Span::default());
            body.push(ast::var(api.clone(), Some(self.namespace(0, false, &mut namespaces)?)));
        }
        body.splice(0..0, self.prologue(namespaces)?);
        Ok(Bundle {
            body,
            format,
            is_strict: self.is_strict,
            api,
            global: self.global,
            needs_commonjs: self.needs_commonjs,
            imports_wasm: self.wasm_place.is_some(),
            wasm,
            import_bindings,
        })
    }

    fn imports_object(
        &self,
        bindings: &mut FxHashMap<Id, String>,
        namespaces: &mut link::Namespaces,
    ) -> Result<Expr> {
        let mut modules: BTreeMap<&str, BTreeMap<&str, Expr>> = BTreeMap::new();
        for import in &self.cx.module.imports {
            let source = &self.wasm_sources[import.module];
            let value = self.export_of(source, Some(import.name), namespaces, 0).ok_or_else(|| {
                super::fit::mismatch(format!(
                    "the module imports `{}`, which {} does not export",
                    import.name, import.module
                ))
            })?;
            if let Expr::Ident(binding) = &value {
                bindings.insert(binding.to_id(), import.name.to_owned());
            }
            modules.entry(import.module).or_default().insert(import.name, value);
        }
        let object = |members: BTreeMap<&str, Expr>| {
            ast::object(members.into_iter().map(|(name, value)| ast::property(name, value)))
        };
        Ok(object(modules.into_iter().map(|(name, members)| (name, object(members))).collect()))
    }
}
