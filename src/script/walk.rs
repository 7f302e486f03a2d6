//! Searches and rewrites by closure. They share two visitors: each one more slows reach's own build.

use swc_common::util::take::Take;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitMut, VisitMutWith, VisitWith, noop_visit_mut_type, noop_visit_type};

use super::ast;

pub struct Search<'a> {
    on_ident: &'a mut dyn FnMut(&Ident),
    on_expr: &'a mut dyn FnMut(&Expr),
    enters_functions: bool,
}

impl Visit for Search<'_> {
    noop_visit_type!();

    fn visit_ident(&mut self, ident: &Ident) {
        (self.on_ident)(ident);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        (self.on_expr)(expr);
        if self.enters_functions || !expr.is_arrow() {
            expr.visit_children_with(self);
        }
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        if self.enters_functions {
            body.visit_children_with(self);
        }
    }
}

pub trait Searchable: for<'a> VisitWith<Search<'a>> {}
impl<N: for<'a> VisitWith<Search<'a>> + ?Sized> Searchable for N {}

/// Finds every use and declaration of a name.
pub fn each_ident(node: &(impl Searchable + ?Sized), on_ident: &mut dyn FnMut(&Ident)) {
    node.visit_with(&mut Search { on_ident, on_expr: &mut |_| {}, enters_functions: true });
}

pub fn each_expr(node: &(impl Searchable + ?Sized), on_expr: &mut dyn FnMut(&Expr)) {
    node.visit_with(&mut Search { on_ident: &mut |_| {}, on_expr, enters_functions: true });
}

/// Like `each_ident`, outside the bodies of functions.
pub fn each_eager_ident(node: &impl Searchable, on_ident: &mut dyn FnMut(&Ident)) {
    node.visit_with(&mut Search { on_ident, on_expr: &mut |_| {}, enters_functions: false });
}

/// Like `each_expr`, outside the bodies of functions.
pub fn each_eager_expr(node: &impl Searchable, on_expr: &mut dyn FnMut(&Expr)) {
    node.visit_with(&mut Search { on_ident: &mut |_| {}, on_expr, enters_functions: false });
}

/// How an expression is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// It is a member that is assigned to, and must stay a member or become a name.
    Write,
}

struct Rewrite<'a>(&'a mut dyn FnMut(&mut Expr, Use) -> bool);

impl VisitMut for Rewrite<'_> {
    noop_visit_mut_type!();

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        if (self.0)(expr, Use::Read) {
            expr.visit_mut_children_with(self);
        }
    }

    fn visit_mut_simple_assign_target(&mut self, target: &mut SimpleAssignTarget) {
        let SimpleAssignTarget::Member(member) = target else { return target.visit_mut_children_with(self) };
        let mut expr = Expr::Member(member.take());
        if (self.0)(&mut expr, Use::Write) {
            expr.visit_mut_children_with(self);
        }
        *target = match expr {
            Expr::Ident(name) => name.into(),
            _ => expr.expect_member().into(),
        };
    }

    fn visit_mut_prop(&mut self, prop: &mut Prop) {
        if let Prop::Shorthand(name) = prop {
            *prop = ast::property(&name.sym.clone(), name.take().into());
        }
        prop.visit_mut_children_with(self);
    }
}

/// Offers each expression to `change`, outermost first, which says whether to go on inside it.
/// Shorthand properties are written out, so that their values are offered too.
pub fn rewrite(stmts: &mut [Stmt], change: &mut dyn FnMut(&mut Expr, Use) -> bool) {
    stmts.iter_mut().for_each(|stmt| stmt.visit_mut_with(&mut Rewrite(change)));
}

/// Finds the names that a pattern declares.
pub fn each_binding(pat: &Pat, on_binding: &mut dyn FnMut(&Ident)) {
    match pat {
        Pat::Ident(name) => on_binding(name),
        Pat::Array(array) => array.elems.iter().flatten().for_each(|item| each_binding(item, on_binding)),
        Pat::Rest(RestPat { arg: inner, .. }) | Pat::Assign(AssignPat { left: inner, .. }) => {
            each_binding(inner, on_binding)
        }
        Pat::Object(object) => object.props.iter().for_each(|prop| match prop {
            ObjectPatProp::Assign(prop) => on_binding(&prop.key),
            ObjectPatProp::KeyValue(KeyValuePatProp { value: inner, .. })
            | ObjectPatProp::Rest(RestPat { arg: inner, .. }) => each_binding(inner, on_binding),
        }),
        Pat::Expr(_) | Pat::Invalid(_) => {}
    }
}
