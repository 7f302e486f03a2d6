//! Prints a tree as compact ASCII, with short names.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::{Mark, SyntaxContext};
use swc_ecma_ast::{BreakStmt, ContinueStmt, EsVersion, Id, Ident, LabeledStmt, Program};
use swc_ecma_codegen::text_writer::{JsWriter, omit_trailing_semi};
use swc_ecma_codegen::{Config, Emitter};
use swc_ecma_transforms_base::fixer::fixer;
use swc_ecma_transforms_base::rename::{Renamer, renamer};
use swc_ecma_transforms_base::{hygiene, resolver};
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::{Session, walk};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

struct ShortNames<'a> {
    keeps: &'a (dyn Fn(&Id) -> bool + Sync),
    taken: Vec<Atom>,
    /// Before version 10, Safari rejects a strict function expression named like one of its parameters.
    expression_names: FxHashSet<Id>,
}

impl Renamer for ShortNames<'_> {
    type Target = Atom;
    const RESET_N: bool = false;
    const MANGLE: bool = true;

    fn new_name_for(&self, id: &Id, n: &mut usize) -> Atom {
        let mut name = String::from(if self.expression_names.contains(id) { "_" } else { "" });
        let mut rest = *n;
        *n += 1;
        loop {
            name.push(LETTERS[rest % LETTERS.len()] as char);
            let Some(next) = (rest / LETTERS.len()).checked_sub(1) else { break };
            rest = next;
        }
        // No keyword ends in an underscore, and those of two letters are known.
        if name.len() > 2 || matches!(name.as_str(), "do" | "if" | "in") {
            name.push('_');
        }
        name.into()
    }

    fn unresolved_symbols(&self) -> Vec<Atom> {
        self.taken.clone()
    }

    fn preserve_name(&self, id: &Id) -> bool {
        (self.keeps)(id)
    }
}

/// Changes each name but those of labels.
struct EachName<'a>(&'a mut dyn FnMut(&mut Ident));

impl VisitMut for EachName<'_> {
    noop_visit_mut_type!();

    fn visit_mut_ident(&mut self, ident: &mut Ident) {
        (self.0)(ident);
    }

    fn visit_mut_labeled_stmt(&mut self, stmt: &mut LabeledStmt) {
        stmt.body.visit_mut_with(self);
    }

    fn visit_mut_break_stmt(&mut self, _: &mut BreakStmt) {}

    fn visit_mut_continue_stmt(&mut self, _: &mut ContinueStmt) {}
}

impl Session {
    /// Prints a program that swc's passes have been over. They declare one `Id` in several scopes,
    /// which its renamer gets wrong, so the context goes into each name and the tree is resolved anew.
    pub fn print_compiled(&self, mut program: Program, keeps: &dyn Fn(&Id) -> bool) -> String {
        let mut spelled: FxHashMap<Id, Atom> = FxHashMap::default();
        program.visit_mut_with(&mut EachName(&mut |ident| {
            let spell =
                |id: &Id| if keeps(id) { id.0.clone() } else { format!("{}#{}", id.0, id.1.as_u32()).into() };
            ident.sym = spelled.entry(ident.to_id()).or_insert_with_key(spell).clone();
            ident.ctxt = SyntaxContext::empty();
        }));
        program.mutate(resolver(self.unresolved, Mark::new(), false));
        program.visit_mut_with(&mut EachName(&mut |ident| {
            if ident.ctxt == self.free
                && let Some((global, _)) = ident.sym.split_once('#')
            {
                ident.sym = global.into();
            }
        }));
        self.print(program, &|id| !id.0.contains('#'))
    }

    /// Prints a resolved ES5 program. The bindings for which `keeps` holds keep their names.
    pub fn print(&self, mut program: Program, keeps: &(dyn Fn(&Id) -> bool + Sync)) -> String {
        let mut taken = Vec::new();
        walk::each_ident(&program, &mut |ident| {
            if ident.sym.len() <= 4 && keeps(&ident.to_id()) {
                taken.push(ident.sym.clone());
            }
        });
        let mut expression_names = FxHashSet::default();
        walk::each_expr(&program, &mut |expr| {
            expression_names
                .extend(expr.as_fn_expr().and_then(|function| Some(function.ident.as_ref()?.to_id())))
        });
        program.mutate(renamer(
            hygiene::Config::hygiene_default(),
            ShortNames { keeps, taken, expression_names },
        ));
        program.mutate(fixer(None));

        let mut text = Vec::new();
        let cfg = Config::default()
            .with_target(EsVersion::Es5)
            .with_minify(true)
            .with_ascii_only(true)
            .with_inline_script(true);
        let wr = omit_trailing_semi(JsWriter::new(self.files.clone(), "\n", &mut text, None));
        let written = Emitter { cfg, cm: self.files.clone(), comments: None, wr }.emit_program(&program);
        written.expect("a Vec accepts any write");
        String::from_utf8(text).expect("swc writes UTF-8")
    }
}
