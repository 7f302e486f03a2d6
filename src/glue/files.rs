//! Finds the files that make up a package's glue.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use swc_ecma_ast::{Callee, Expr, ModuleDecl, Program, Str};

use crate::error::{Error, Result};
use crate::script::{Session, ast, walk};
use crate::wasm;

/// Far above any real glue, even one with its module inside as base64.
const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_FILES: usize = 1000;

/// The entry and all that it imports. Paths are relative to the package's folder, with `/`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Files {
    pub entry: String,
    pub sources: BTreeMap<String, Vec<u8>>,
    /// Why an imported path could not be read. That is an error only if no patch removes the import.
    pub unreadable: BTreeMap<String, String>,
}

/// What an import's specifier stands for.
pub enum Specifier {
    Host,
    Wasm(String),
    /// The paths to try, in order. The last is the module itself, which old glue names without `.wasm`.
    Script(Vec<String>),
    OutsidePackage,
}

impl Specifier {
    pub fn of(specifier: &str, importer: &str) -> Self {
        if specifier.starts_with('/') {
            return Self::OutsidePackage;
        }
        if !specifier.starts_with("./") && !specifier.starts_with("../") {
            return Self::Host;
        }
        let mut segments: Vec<&str> = importer.split('/').collect();
        segments.pop();
        // Bundlers take a query, as in `x.wasm?url`. Windows would take a backslash as a separator.
        for segment in specifier.split('?').next().unwrap_or_default().split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." if segments.pop().is_none() => return Self::OutsidePackage,
                ".." => {}
                _ => segments.push(segment),
            }
        }
        let path = segments.join("/");
        match path.rsplit_once('.').map(|(_, extension)| extension) {
            Some("wasm") => Self::Wasm(path),
            Some("js" | "mjs" | "cjs") => Self::Script(vec![path]),
            _ => Self::Script(
                [".js", ".cjs", ".mjs", "/index.js", ".wasm"].map(|end| path.clone() + end).into(),
            ),
        }
    }
}

/// Reads `entry` and each file that it imports, or that `module` imports where a bundler links it.
pub fn discover(
    entry: &str,
    module: &wasm::Module,
    read: &mut dyn FnMut(&str) -> Result<Vec<u8>>,
) -> Result<Files> {
    let mut files = Files { entry: entry.to_owned(), ..Files::default() };
    files.sources.insert(entry.to_owned(), read(entry)?);
    let mut unvisited = vec![entry.to_owned()];
    let mut wasm_seen = false;
    while let Some(importer) = unvisited.pop() {
        let specifiers = match files.sources.get(&importer) {
            Some(source) => specifiers_in(source),
            None if std::mem::replace(&mut wasm_seen, true) => continue,
            None => import_modules(module).into_iter().map(str::to_owned).collect(),
        };
        for specifier in specifiers {
            match Specifier::of(&specifier, &importer) {
                Specifier::Wasm(path) => unvisited.push(path),
                Specifier::Script(paths) => unvisited.extend(files.read_first(paths, read)),
                Specifier::Host | Specifier::OutsidePackage => {}
            }
            if files.sources.len() > MAX_FILES {
                let error = Error::input(format!("the glue imports more than {MAX_FILES} files"));
                return Err(error.in_file(entry).remedy("name the file that wasm-bindgen wrote as `glue`"));
            }
        }
    }
    Ok(files)
}

/// The modules that `module` imports from, each once.
pub fn import_modules<'a>(module: &wasm::Module<'a>) -> Vec<&'a str> {
    let mut seen = rustc_hash::FxHashSet::default();
    module.imports.iter().map(|import| import.module).filter(|name| seen.insert(*name)).collect()
}

impl Files {
    /// Returns the path that it found, if that is new.
    fn read_first(
        &mut self,
        paths: Vec<String>,
        read: &mut dyn FnMut(&str) -> Result<Vec<u8>>,
    ) -> Option<String> {
        for path in paths {
            if self.sources.contains_key(&path) {
                return None;
            }
            match read(&path) {
                Ok(_) if path.ends_with(".wasm") => return Some(path),
                Ok(source) => {
                    self.sources.insert(path.clone(), source);
                    return Some(path);
                }
                Err(error) => self.unreadable.insert(path, error.to_string()),
            };
        }
        None
    }

    pub(super) fn texts(&self) -> Result<BTreeMap<&str, String>> {
        let texts = self
            .sources
            .iter()
            .map(|(path, source)| Ok((path.as_str(), text_of(source).map_err(|error| error.in_file(path))?)));
        texts.collect()
    }
}

/// The text without a byte-order mark or CRLF, which patches would otherwise have to match.
fn text_of(source: &[u8]) -> Result<String> {
    if source.len() > MAX_FILE_BYTES {
        return Err(Error::input(format!(
            "the glue is larger than the limit of {} MB",
            MAX_FILE_BYTES >> 20
        )));
    }
    if source.starts_with(b"\0asm") {
        return Err(Error::input("this is a WebAssembly module, not JavaScript")
            .remedy("name it as `wasm`, and its script as `glue`"));
    }
    let text = str::from_utf8(source).map_err(|error| {
        Error::input(format!("the glue is not UTF-8 text: {error}")).remedy("save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// A file that does not parse has none: `build` reports it, after any patch.
fn specifiers_in(source: &[u8]) -> Vec<String> {
    let Ok(text) = text_of(source) else { return Vec::new() };
    // Parsing is most of the cost. A relative path that is followed by a colon is a key.
    let may_import = text.match_indices("./").any(|(at, _)| {
        let rest = text[at..].trim_start_matches(|next| !matches!(next, '"' | '\'' | '`' | '\n'));
        text[..at].trim_end_matches('.').ends_with(['"', '\'', '`'])
            && !rest.get(1..).is_some_and(|rest| rest.starts_with(':'))
    });
    if !may_import {
        return Vec::new();
    }
    let found = Session::run([text.as_str()], |session| {
        let program = session.parse_program("", &text)?;
        let mut specifiers = Vec::new();
        if let Program::Module(module) = &program {
            let sources = module.body.iter().filter_map(|item| source_of(item.as_module_decl()?));
            specifiers.extend(sources.map(|source| source.value.to_string_lossy().into_owned()));
        }
        walk::each_expr(&program, &mut |expr| specifiers.extend(loaded_by(expr).map(str::to_owned)));
        Ok(specifiers)
    });
    found.unwrap_or_default()
}

/// The specifier of an `import` or an `export ... from`.
pub fn source_of(declaration: &ModuleDecl) -> Option<&Str> {
    match declaration {
        ModuleDecl::Import(import) => Some(&import.src),
        ModuleDecl::ExportAll(export) => Some(&export.src),
        ModuleDecl::ExportNamed(export) => export.src.as_deref(),
        _ => None,
    }
}

/// The specifier of `require("...")` or `import("...")`.
pub fn loaded_by(expr: &Expr) -> Option<&str> {
    let call = expr.as_call()?;
    let loads = match &call.callee {
        Callee::Expr(callee) => callee.is_ident_ref_to("require"),
        other => other.is_import(),
    };
    Some(ast::text(&call.args.first().filter(|_| loads)?.expr)?)
}
