//! Walks the glue unit by unit: once to note what each does, and once to drop those not kept.

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::{Facts, Key, START_UP, Units};
use crate::glue::{init, purity, split, survey};
use crate::script::ast;

pub fn walk(units: &mut Units, body: &mut Vec<Stmt>) {
    body.visit_mut_with(&mut Walker { units, current: START_UP, in_api_literal: false });
}

struct Walker<'u, 'a> {
    units: &'u mut Units<'a>,
    current: usize,
    /// Whether the next object literal lists members of the API.
    in_api_literal: bool,
}

impl Walker<'_, '_> {
    fn is_pruning(&self) -> bool {
        !self.units.kept.is_empty()
    }

    fn facts(&mut self) -> &mut Facts {
        &mut self.units.facts[self.current]
    }

    /// Visits a definition of `key`, and returns whether it stays.
    fn define(&mut self, key: Option<Key>, visit: impl FnOnce(&mut Self)) -> bool {
        let unit = key.map_or(self.current, |key| self.units.index(key));
        if self.is_pruning() && !self.units.kept[unit] {
            return false;
        }
        let outer = std::mem::replace(&mut self.current, unit);
        self.facts().is_defined = true;
        visit(self);
        self.current = outer;
        true
    }

    fn uses(&mut self, key: Key) {
        if !self.is_pruning() {
            let used = self.units.index(key);
            self.units.links.uses[self.current].push(used);
        }
    }

    /// Notes a value that goes where it cannot be followed.
    fn hand_over(&mut self, value: &Expr) {
        self.facts().leaks_exports |= self.units.survey.holds_exports(value);
    }

    fn note(&mut self, expr: &Expr) {
        let (cx, survey) = (self.units.cx, self.units.survey);
        if let Some(args) = split::instantiation(cx, expr) {
            let is_stored =
                args[0].expr.as_ident().is_some_and(|module| survey.outer.contains(&module.to_id()));
            if is_stored && expr.is_new() {
                self.facts().instantiates_again = true;
            } else if !matches!(self.units.links.steps[self.current], crate::glue::Step::Import(_)) {
                self.facts().instantiates = true;
            }
        }
        if let Some((callee, args)) = ast::invocation(expr) {
            if let (Some("freeze"), [variants]) = (cx.session.member_of_global(callee, "Object"), args) {
                let props = variants.expr.as_object().into_iter().flat_map(|object| &object.props);
                self.facts()
                    .members
                    .extend(props.filter_map(|prop| ast::property_name(prop.as_prop()?)).cloned());
            }
            let parameters = callee.as_ident().and_then(|function| survey.parameters.get(&function.to_id()));
            for (position, arg) in args.iter().enumerate() {
                if parameters.and_then(|all| all.get(position)?.as_ref()).is_none() {
                    self.hand_over(&arg.expr);
                }
            }
        } else if let Some((_, value)) = ast::variable_assignment(expr) {
            self.facts().stores_exports |= survey::is_exports_member(value);
        } else if let Expr::Assign(assign) = expr {
            self.hand_over(&assign.right);
            // A definition that has an effect stays where it is, but its name still counts.
            if let Some(key) =
                ast::member_assignment(expr).and_then(|(target, _)| self.units.member_key(target))
            {
                self.define(Some(key), |_| {});
            }
        } else if let Expr::Array(array) = expr {
            array.elems.iter().flatten().for_each(|item| self.hand_over(&item.expr));
        } else if let Expr::Cond(CondExpr { cons: a, alt: b, .. })
        | Expr::Bin(BinExpr { op: op!("||") | op!("??"), left: a, right: b, .. }) = expr
        {
            self.hand_over(a);
            self.hand_over(b);
        } else if let Expr::Arrow(arrow) = expr {
            self.facts().returns_exports |=
                arrow.body.as_expr().is_some_and(|value| survey.holds_exports(value));
        }
    }

    fn note_read(&mut self, member: &MemberExpr, is_called: bool) {
        let name = ast::member_name(member);
        if self.units.survey.holds_exports(&member.obj) {
            match name {
                None => self.facts().leaks_exports = true,
                Some(name) if self.units.cx.exports.contains(&**name) => self.uses(Key::Export(name.clone())),
                Some(name) if is_called => {
                    self.units.absent_calls.push((self.current, name.clone(), member.span()))
                }
                Some(name) => drop(self.units.optional.insert(name.clone())),
            }
        } else if let Some(key) = self.units.member_key(member) {
            self.uses(key);
        }
    }
}

impl VisitMut for Walker<'_, '_> {
    noop_visit_mut_type!();

    fn visit_mut_stmts(&mut self, stmts: &mut Vec<Stmt>) {
        stmts.retain_mut(|stmt| {
            !stmt.is_empty() && self.define(self.units.owner(stmt), |this| stmt.visit_mut_with(this))
        });
    }

    fn visit_mut_object_lit(&mut self, object: &mut ObjectLit) {
        let is_in_api = std::mem::take(&mut self.in_api_literal);
        object.props.retain_mut(|item| {
            let prop = item.as_prop();
            let value = prop.and_then(|prop| prop.as_key_value()).map(|pair| &*pair.value);
            let mut key = prop.and_then(|prop| self.units.name_key(ast::property_name(prop)?, is_in_api));
            if matches!(key, Some(Key::Api(_)))
                && value.is_some_and(|value| !purity::is_pure(self.units.cx, value))
            {
                self.define(key.take(), |_| {});
            }
            self.define(key, |this| {
                match &*item {
                    PropOrSpread::Spread(spread) => this.hand_over(&spread.expr),
                    PropOrSpread::Prop(prop) => {
                        prop.as_key_value().into_iter().for_each(|pair| this.hand_over(&pair.value))
                    }
                }
                item.visit_mut_with(this);
            })
        });
    }

    fn visit_mut_var_declarator(&mut self, declarator: &mut VarDeclarator) {
        declarator.name.visit_mut_with(self);
        let Some(value) = &mut declarator.init else { return };
        match &declarator.name {
            Pat::Ident(name) => {
                self.in_api_literal =
                    value.is_object() && self.units.survey.api_holders.contains(&name.to_id())
            }
            _ => self.hand_over(value),
        }
        value.visit_mut_with(self);
    }

    fn visit_mut_assign_expr(&mut self, assign: &mut AssignExpr) {
        assign.left.visit_mut_with(self);
        let is_api =
            assign.left.as_ident().is_some_and(|name| self.units.survey.api_holders.contains(&name.to_id()));
        self.in_api_literal = is_api && assign.right.is_object();
        assign.right.visit_mut_with(self);
    }

    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        match call
            .callee
            .as_mut_expr()
            .and_then(|callee| callee.as_mut_member())
            .filter(|_| !self.is_pruning())
        {
            Some(method) => {
                self.note_read(method, true);
                method.visit_mut_children_with(self);
            }
            None => call.callee.visit_mut_with(self),
        }
        // `Object.assign(api, {...})` and a bundler's `define(api, {...})`, but not `defineProperty`.
        let fills_api = call.args.first().is_some_and(|first| self.units.survey.holds_api(&first.expr))
            && !call.args.iter().any(|arg| arg.expr.is_lit());
        for arg in &mut call.args {
            self.in_api_literal = fills_api && arg.expr.is_object();
            arg.visit_mut_with(self);
        }
    }

    fn visit_mut_class_method(&mut self, method: &mut ClassMethod) {
        self.facts().members.extend(ast::key_name(&method.key).filter(|_| method.is_static).cloned());
        method.visit_mut_children_with(self);
    }

    fn visit_mut_return_stmt(&mut self, stmt: &mut ReturnStmt) {
        self.facts().returns_exports |=
            stmt.arg.as_deref().is_some_and(|value| self.units.survey.holds_exports(value));
        stmt.visit_mut_children_with(self);
    }

    fn visit_mut_opt_chain_base(&mut self, base: &mut OptChainBase) {
        if let OptChainBase::Member(member) = base {
            self.note_read(member, false);
        }
        base.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        if !self.is_pruning() {
            self.note(expr);
            if let Expr::Member(member) = expr {
                self.note_read(member, false);
            }
        } else if self.facts().instantiates_again && split::instantiation(self.units.cx, expr).is_some() {
            *expr = ast::call(self.units.cx.part("$restart"), []);
        } else if self.facts().is_loading {
            init::redirect_loading(self.units.cx, expr);
        } else if let Expr::Bin(BinExpr { op: op!("instanceof"), right, .. }) = expr
            && self.current == START_UP
            && self.units.cx.session.member_of_global(right, "WebAssembly").is_some()
        {
            // A hand-written entry asks what its bundler made of the module, and J has no such classes.
            init::redirect_loading(self.units.cx, right);
        }
        expr.visit_mut_children_with(self);
    }

    fn visit_mut_ident(&mut self, name: &mut Ident) {
        if self.units.survey.outer.contains(&name.to_id()) {
            self.uses(Key::Binding(name.to_id()));
        }
    }
}
