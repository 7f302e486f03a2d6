//! The state that swc needs around any work on a tree.

use std::sync::{Arc, Mutex};

use swc_common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_common::sync::Lrc;
use swc_common::{FileName, GLOBALS, Globals, Mark, SourceFile, SourceMap, Span, Spanned, SyntaxContext};
use swc_ecma_ast::{EsVersion, Expr, Program, Script};
use swc_ecma_parser::error::Error as SyntaxError;
use swc_ecma_parser::{EsSyntax, Syntax, parse_file_as_program, parse_file_as_script};
use swc_ecma_transforms_base::fixer::paren_remover;
use swc_ecma_transforms_base::helpers::{HELPERS, Helpers};
use swc_ecma_transforms_base::resolver;

use super::{ast, nesting};
use crate::error::{Error, Result};

/// Bytes of source shown on each side of an error: minified glue is one long line.
const EXCERPT_REACH: usize = 60;

pub(crate) struct Session {
    pub(super) files: Lrc<SourceMap>,
    pub(super) unresolved: Mark,
    /// The context of a name that no scope declares.
    pub free: SyntaxContext,
    complaints: Complaints,
}

/// What swc's passes report about code that they cannot compile.
#[derive(Clone, Default)]
struct Complaints(Arc<Mutex<Vec<(Span, String)>>>);

impl Emitter for Complaints {
    fn emit(&mut self, diagnostic: &mut DiagnosticBuilder<'_>) {
        let span = diagnostic.span.primary_span().unwrap_or_default();
        self.0.lock().expect("no holder panics").push((span, diagnostic.message()));
    }
}

impl Session {
    /// Runs `work` on a stack that is deep enough for any of `sources`.
    pub fn run<'a, T>(
        sources: impl IntoIterator<Item = &'a str>,
        work: impl FnOnce(&Session) -> Result<T>,
    ) -> Result<T> {
        let stack = nesting::stack_for(sources)?;
        let complaints = Complaints::default();
        let handler = Handler::with_emitter(false, false, Box::new(complaints.clone()));
        let start = || {
            let unresolved = Mark::new();
            let free = SyntaxContext::empty().apply_mark(unresolved);
            let session = Session { files: Lrc::default(), unresolved, free, complaints };
            HELPERS.set(&Helpers::new(false), || HANDLER.set(&handler, || work(&session)))
        };
        stacker::maybe_grow(stack, stack, || GLOBALS.set(&Globals::new(), start))
    }

    /// Parses a package's file, as a module if it imports or exports.
    pub fn parse_program(&self, name: &str, source: &str) -> Result<Program> {
        let syntax = Syntax::Es(EsSyntax { import_attributes: true, ..EsSyntax::default() });
        let mut recovered = Vec::new();
        let parsed =
            parse_file_as_program(&self.add(name, source), syntax, EsVersion::latest(), None, &mut recovered);
        self.without_errors(parsed, recovered)
    }

    pub fn parse_script(&self, source: &str) -> Result<Script> {
        let mut recovered = Vec::new();
        let parsed = parse_file_as_script(
            &self.add("", source),
            Syntax::default(),
            EsVersion::latest(),
            None,
            &mut recovered,
        );
        self.without_errors(parsed, recovered)
    }

    /// A context for the top level of a program, or for names that reach makes up.
    pub fn new_scope(&self) -> SyntaxContext {
        SyntaxContext::empty().apply_mark(Mark::new())
    }

    /// Gives each binding its own context, and drops parentheses, which printing puts back.
    pub fn resolve(&self, program: &mut Program, top_level: SyntaxContext) {
        program.mutate(resolver(self.unresolved, top_level.outer(), false));
        program.mutate(paren_remover(None));
    }

    /// Whether `expr` is the global called `name`.
    pub fn is_global(&self, expr: &Expr, name: &str) -> bool {
        expr.as_ident().is_some_and(|ident| ident.ctxt == self.free && ident.sym == name)
    }

    /// The `name` of `global.name`.
    pub fn member_of_global<'a>(&self, expr: &'a Expr, global: &str) -> Option<&'a str> {
        let (object, name) = ast::named_member(expr)?;
        self.is_global(object, global).then_some(name)
    }

    /// Points `error` at `span`, unless reach made that code itself.
    pub fn locate(&self, error: Error, span: Span) -> Error {
        let Ok(Some(file)) = self.files.try_lookup_source_file(span.lo) else { return error };
        let text: &str = &file.src;
        let offset =
            |position: u32| text.floor_char_boundary(position.saturating_sub(file.start_pos.0) as usize);
        let start = offset(span.lo.0);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let error = match file.name.to_string() {
            name if name.is_empty() => error,
            name => error.in_file(name),
        };
        if line_end - line_start <= 4 * EXCERPT_REACH {
            return error.excerpt(text, start..offset(span.hi.0).clamp(start, line_end));
        }
        let from = text.floor_char_boundary(start.saturating_sub(EXCERPT_REACH).max(line_start));
        let to = text.floor_char_boundary((start + EXCERPT_REACH).min(line_end));
        let line = text[..start].matches('\n').count() + 1;
        let column = text[line_start..start].chars().count() + 1;
        error.at(format!("line {line}, column {column}, near `{}`", &text[from..to]))
    }

    /// Fails if a pass has complained.
    pub(super) fn check_complaints(&self) -> Result<()> {
        let complaints = std::mem::take(&mut *self.complaints.0.lock().expect("no holder panics"));
        Error::all(complaints.into_iter().map(|(span, message)| {
            self.locate(Error::input(format!("this cannot be compiled to ES5: {message}")), span)
        }))
    }

    fn add(&self, name: &str, source: &str) -> Lrc<SourceFile> {
        self.files.new_source_file(FileName::Custom(name.to_owned()).into(), source.to_owned())
    }

    fn without_errors<T>(&self, parsed: Result<T, SyntaxError>, recovered: Vec<SyntaxError>) -> Result<T> {
        recovered.into_iter().next().map_or(parsed, Err).map_err(|error| {
            let cause = format!("the JavaScript does not parse: {}", error.kind().msg());
            self.locate(Error::input(cause), error.span())
        })
    }
}
