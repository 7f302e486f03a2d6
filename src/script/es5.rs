//! Checks that a script uses no syntax newer than ES5. swc's parser accepts it all for any target.

use rustc_hash::FxHashSet;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};

use super::Session;
use crate::error::{Error, Result};

impl Session {
    pub fn check_es5(&self, source: &str) -> Result<()> {
        let script = self.parse_script(source)?;
        let start = self.files.files().last().expect("the source was just added").start_pos;
        let mut check = Check { source, start, fault: None };
        if let Some(offset) = source.bytes().position(|byte| !byte.is_ascii()) {
            let position = start + BytePos(offset as u32);
            check.deny(true, Span::new(position, position), "a character outside ASCII");
        }
        script.visit_with(&mut check);
        check.fault.map_or(Ok(()), |(span, what)| {
            Err(self.locate(Error::input(format!("the script is not ASCII ES5: it has {what}")), span))
        })
    }
}

/// Whether an ES5 engine can parse this literal.
pub fn is_es5_regex(regex: &Regex) -> bool {
    let mut pattern = regex.exp.chars();
    let mut in_class = false;
    let is_newer_group =
        |rest: &str| rest.strip_prefix('?').is_some_and(|kind| !kind.starts_with([':', '=', '!']));
    while let Some(next) = pattern.next() {
        match next {
            '\\' => drop(pattern.next()),
            '[' | ']' => in_class = next == '[',
            '(' if !in_class && is_newer_group(pattern.as_str()) => return false,
            _ => {}
        }
    }
    regex.flags.chars().all(|flag| "gim".contains(flag))
}

struct Check<'a> {
    source: &'a str,
    start: BytePos,
    fault: Option<(Span, &'static str)>,
}

impl Check<'_> {
    fn deny(&mut self, found: bool, span: Span, what: &'static str) {
        if found {
            self.fault.get_or_insert((span, what));
        }
    }

    fn text(&self, from: BytePos, to: BytePos) -> &str {
        self.source.get((from - self.start).0 as usize..(to - self.start).0 as usize).unwrap_or("")
    }

    /// The tree does not record a comma after the last item of a list.
    fn deny_trailing_comma(&mut self, last: Option<Span>, end: BytePos) {
        if let Some(last) = last {
            self.deny(self.text(last.hi, end).trim_start().starts_with(','), last, "a trailing comma");
        }
    }

    fn deny_code_point_escape(&mut self, span: Span) {
        let found = self.text(span.lo, span.hi).split("\\\\").any(|piece| piece.contains("\\u{"));
        self.deny(found, span, "a code point escape");
    }
}

impl Visit for Check<'_> {
    noop_visit_type!();

    fn visit_expr(&mut self, expr: &Expr) {
        let newer = match expr {
            Expr::Arrow(_) => Some("an arrow function"),
            Expr::Tpl(_) | Expr::TaggedTpl(_) => Some("a template"),
            Expr::OptChain(_) => Some("an optional chain"),
            Expr::MetaProp(_) | Expr::SuperProp(_) | Expr::Await(_) => Some("a newer keyword"),
            Expr::Call(call) if !call.callee.is_expr() => Some("a newer keyword"),
            Expr::Bin(BinExpr { op: op!("**") | op!("??"), .. })
            | Expr::Assign(AssignExpr { op: op!("**=") | op!("&&=") | op!("||=") | op!("??="), .. }) => {
                Some("a newer operator")
            }
            Expr::Assign(assign) if assign.left.is_pat() => Some("a pattern"),
            Expr::Lit(Lit::Regex(regex)) if !is_es5_regex(regex) => Some("a newer regular expression"),
            Expr::Call(CallExpr { args, span, .. }) | Expr::New(NewExpr { args: Some(args), span, .. }) => {
                self.deny_trailing_comma(args.last().map(Spanned::span), span.hi);
                None
            }
            _ => None,
        };
        if let Some(what) = newer {
            self.deny(true, expr.span(), what);
        }
        expr.visit_children_with(self);
    }

    fn visit_class(&mut self, class: &Class) {
        self.deny(true, class.span, "a class");
    }

    fn visit_function(&mut self, function: &Function) {
        self.deny(
            function.is_async || function.is_generator,
            function.span,
            "an async function or generator",
        );
        self.deny_trailing_comma(function.params.last().map(|param| param.span), function.span.hi);
        function.visit_children_with(self);
    }

    fn visit_var_decl(&mut self, decl: &VarDecl) {
        self.deny(decl.kind != VarDeclKind::Var, decl.span, "let or const");
        decl.visit_children_with(self);
    }

    fn visit_using_decl(&mut self, decl: &UsingDecl) {
        self.deny(true, decl.span, "a using declaration");
    }

    fn visit_for_of_stmt(&mut self, stmt: &ForOfStmt) {
        self.deny(true, stmt.span, "a for-of loop");
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause) {
        self.deny(clause.param.is_none(), clause.span, "a catch without a binding");
        clause.visit_children_with(self);
    }

    fn visit_pat(&mut self, pat: &Pat) {
        self.deny(!pat.is_ident() && !pat.is_expr(), pat.span(), "a pattern");
        pat.visit_children_with(self);
    }

    fn visit_expr_or_spread(&mut self, item: &ExprOrSpread) {
        self.deny(item.spread.is_some(), item.span(), "a spread");
        item.visit_children_with(self);
    }

    fn visit_object_lit(&mut self, object: &ObjectLit) {
        let mut keys = FxHashSet::default();
        for prop in &object.props {
            match prop.as_prop().map(|prop| &**prop) {
                Some(Prop::KeyValue(pair)) => {
                    let repeated = super::ast::key_name(&pair.key).is_some_and(|key| !keys.insert(key));
                    self.deny(repeated, pair.key.span(), "a repeated key");
                }
                Some(Prop::Getter(_) | Prop::Setter(_)) => {}
                _ => self.deny(true, prop.span(), "a shorthand or spread property"),
            }
        }
        object.visit_children_with(self);
    }

    fn visit_prop_name(&mut self, name: &PropName) {
        self.deny(name.is_computed(), name.span(), "a computed key");
        name.visit_children_with(self);
    }

    fn visit_big_int(&mut self, literal: &BigInt) {
        self.deny(true, literal.span, "a BigInt literal");
    }

    fn visit_number(&mut self, number: &Number) {
        let raw = number.raw.as_deref().unwrap_or("");
        let newer = raw.contains('_') || raw.get(1..2).is_some_and(|radix| "bBoO".contains(radix));
        self.deny(newer, number.span, "a newer form of number");
    }

    fn visit_str(&mut self, string: &Str) {
        self.deny_code_point_escape(string.span);
    }

    fn visit_ident(&mut self, ident: &Ident) {
        if !ident.sym.is_ascii() {
            self.deny_code_point_escape(ident.span);
        }
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        if !name.sym.is_ascii() {
            self.deny_code_point_escape(name.span);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::script::check_es5;

    #[test]
    fn accepts_es5() {
        let source =
            r#"var a = { get b() { return /(?:[(?<])\(?</gi; }, class: '\\u{', c: [1,], }; f((a), 0x1b);"#;
        check_es5(source).unwrap();
    }

    #[test]
    fn refuses_each_newer_form() {
        let newer = r#"let a
            a => a
            `a`
            class A {}
            async function f() {}
            function* f() {}
            function f(a = 1) {}
            function f(a,) {}
            f(a,)
            f(...a)
            var { a } = b
            [a] = b
            a = { b }
            a = { b() {} }
            a = { [b]: 1 }
            a = { b: 1, b: 2 }
            for (a of b);
            try {} catch {}
            a?.b
            a ?? b
            a ** b
            a ||= b
            1n
            0b1
            1_0
            /a/u
            /(?<a>b)/
            "\u{1f600}"
            import("a")
            export var a
            "é"
            var ="#;
        for source in newer.lines() {
            assert!(check_es5(source).is_err(), "{source}");
        }
    }
}
