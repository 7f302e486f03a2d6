//! Which unit a statement or a property defines.

use swc_ecma_ast::*;

use super::{Key, Units};
use crate::glue::purity::{is_pure, is_pure_class};
use crate::script::{ast, walk};

impl Units<'_> {
    /// The unit that `stmt` belongs to, if it can be dropped with that unit.
    pub(super) fn owner(&self, stmt: &Stmt) -> Option<Key> {
        let binding =
            |name: &Ident| self.survey.outer.contains(&name.to_id()).then(|| Key::Binding(name.to_id()));
        match stmt {
            Stmt::Decl(Decl::Fn(function)) => binding(&function.ident),
            Stmt::Decl(Decl::Class(class)) => {
                binding(&class.ident).filter(|_| is_pure_class(self.cx, &class.class))
            }
            Stmt::Decl(Decl::Var(variable)) => {
                let [declarator] = &variable.decls[..] else { return None };
                let mut names = Vec::new();
                walk::each_binding(&declarator.name, &mut |name| names.push(binding(name)));
                let [Some(key)] = &names[..] else { return None };
                declarator.init.as_deref().is_none_or(|value| is_pure(self.cx, value)).then(|| key.clone())
            }
            Stmt::Expr(stmt) => self.member_owner(&stmt.expr),
            Stmt::If(IfStmt { test, cons, alt: None, .. }) if is_pure(self.cx, test) => {
                let inner = match cons.as_block().map(|block| &block.stmts[..]) {
                    Some([inner]) => inner,
                    _ => cons,
                };
                self.class_owner(&inner.as_expr()?.expr)
            }
            _ => None,
        }
    }

    fn member_owner(&self, expr: &Expr) -> Option<Key> {
        match ast::member_assignment(expr) {
            Some((target, value)) => match self.member_key(target) {
                // Old glue calls a function for an import that the host may lack.
                Some(key) => (matches!(key, Key::Import(_)) || is_pure(self.cx, value)).then_some(key),
                None => self.class_owner(expr),
            },
            None => {
                let guarded =
                    expr.as_bin().filter(|both| both.op == op!("&&") && is_pure(self.cx, &both.left))?;
                self.class_owner(&guarded.right)
            }
        }
    }

    /// The import or API name that an assignment to `target` defines.
    pub(super) fn member_key(&self, target: &MemberExpr) -> Option<Key> {
        self.name_key(ast::member_name(target)?, self.survey.holds_api(&target.obj))
    }

    pub(super) fn name_key(&self, name: &swc_atoms::Atom, is_in_api: bool) -> Option<Key> {
        if self.cx.imports.contains(&**name) {
            return Some(Key::Import(name.clone()));
        }
        (is_in_api && name != "__proto__").then(|| Key::Api(name.clone()))
    }

    /// `Class.prototype[key] = value` adds to the class.
    fn class_owner(&self, expr: &Expr) -> Option<Key> {
        let (target, value) = ast::member_assignment(expr)?;
        let (class, name) = ast::named_member(&target.obj)?;
        let class = class.as_ident()?.to_id();
        let is_inert = is_pure(self.cx, value)
            && target.prop.as_computed().is_none_or(|key| is_pure(self.cx, &key.expr));
        let is_outer_class = self.survey.classes.contains(&class) && self.survey.outer.contains(&class);
        (name == "prototype" && is_outer_class && is_inert).then_some(Key::Binding(class))
    }
}
