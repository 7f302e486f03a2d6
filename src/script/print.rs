//! Prints a tree as compact ASCII, with short names.

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_ecma_ast::{EsVersion, Id, Program};
use swc_ecma_codegen::text_writer::{JsWriter, omit_trailing_semi};
use swc_ecma_codegen::{Config, Emitter};
use swc_ecma_transforms_base::fixer::fixer;
use swc_ecma_transforms_base::hygiene;
use swc_ecma_transforms_base::rename::{Renamer, renamer};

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

impl Session {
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
