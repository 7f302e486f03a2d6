//! Finds the moves in each kind of syntax.

use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::graph::Flow;
use super::moves::{WIDE_NAMES, is_number, key_name, member_name};
use super::{BIGINT, THROWN, Walker, guards};
use crate::script::ast;

/// The member that stands for every class's parent.
const SUPER: &str = "super()";

impl VisitMut for Walker<'_> {
    noop_visit_mut_type!();

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        let cx = self.cx;
        let mut is_guarded = false;
        match expr {
            Expr::Ident(name) if name.sym == "arguments" => self.arguments(),
            Expr::Ident(name) => {
                let is_wide = match name.ctxt {
                    scope if scope == cx.runtime => name.sym.starts_with("$wide") || name.sym == "$join128",
                    scope => scope == cx.session.free && WIDE_NAMES.contains(&&*name.sym),
                };
                let value = if is_wide { BIGINT } else { self.variable(name) };
                self.emit(value, Flow::Same);
            }
            Expr::Bin(binary) => is_guarded = self.binary(binary),
            Expr::Assign(assign) => is_guarded = self.assign(assign),
            Expr::Unary(UnaryExpr { op: op!("~") | op!(unary, "-"), arg, .. })
            | Expr::Update(UpdateExpr { arg, .. }) => {
                let operand = self.value(arg);
                is_guarded = self.operate(&[operand], false);
            }
            Expr::Unary(unary) => self.walk_into(None, &mut unary.arg),
            Expr::Tpl(template) => template.exprs.iter_mut().for_each(|part| self.text(part)),
            Expr::Cond(CondExpr { test, cons, alt, .. }) => {
                self.walk_into(None, test);
                [cons, alt].into_iter().for_each(|arm| arm.visit_mut_with(self));
            }
            Expr::Array(_) | Expr::Object(_) => self.allocate(|this| expr.visit_mut_children_with(this)),
            Expr::New(NewExpr { callee, args: Some(args), .. })
                if cx.session.is_global(callee, "Promise") && args.len() == 1 =>
            {
                self.promise(&mut args[0].expr);
            }
            Expr::Await(AwaitExpr { arg, .. }) => {
                let promise = self.value(arg);
                self.graph.flow(promise, Flow::Derived, THROWN);
                self.emit(promise, Flow::Same);
            }
            Expr::New(new) => {
                self.allocate(|this| this.call(&mut new.callee, new.args.as_deref_mut().unwrap_or_default()));
            }
            Expr::Yield(value) => self.walk_into(self.function.map(|(_, result)| result), &mut value.arg),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. })
                if cx.part_name(callee) == Some("$power") =>
            {
                let is_number = args.iter().any(|arg| is_number(&arg.expr, 0));
                let operands: Vec<_> = args.iter_mut().map(|arg| self.value(arg)).collect();
                if self.operate(&operands, is_number) {
                    **callee = cx.part("$eitherPow").into();
                }
            }
            _ if is_number(expr, 0) => {
                let outer = self.target.take();
                expr.visit_mut_children_with(self);
                self.target = outer;
            }
            _ => expr.visit_mut_children_with(self),
        }
        if is_guarded {
            guards::operation(cx, expr);
        }
    }

    fn visit_mut_stmt(&mut self, stmt: &mut Stmt) {
        let outer = self.target.take();
        match stmt {
            Stmt::Return(exit) => self.walk_into(self.function.map(|(_, result)| result), &mut exit.arg),
            Stmt::Throw(exit) => self.walk_into(Some(THROWN), &mut exit.arg),
            Stmt::ForOf(each) => {
                let list = self.value(&mut each.right);
                match &mut each.left {
                    ForHead::VarDecl(head) => {
                        head.decls.iter_mut().for_each(|item| self.bind(list, &mut item.name))
                    }
                    head => self.bind(list, head),
                }
                each.body.visit_mut_with(self);
            }
            Stmt::Decl(Decl::Fn(FnDecl { ident, function, .. })) => {
                self.name = Some(self.variable(ident));
                self.walk_into(self.name, function);
            }
            Stmt::Decl(Decl::Class(ClassDecl { ident, class, .. })) => {
                let variable = self.variable(ident);
                self.walk_into(Some(variable), class);
            }
            _ => stmt.visit_mut_children_with(self),
        }
        self.target = outer;
    }

    fn visit_mut_catch_clause(&mut self, CatchClause { param, body, .. }: &mut CatchClause) {
        self.bind(THROWN, param);
        body.visit_mut_with(self);
    }

    fn visit_mut_var_declarator(&mut self, VarDeclarator { name, init, .. }: &mut VarDeclarator) {
        let Some(init) = init else { return };
        let value = self.named_value(name.as_ident(), init);
        self.bind(value, name);
    }

    fn visit_mut_member_expr(&mut self, member: &mut MemberExpr) {
        let object = self.access(member);
        let value = self.read(object, member_name(member));
        self.emit(value, Flow::Same);
    }

    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        match &mut call.callee {
            Callee::Expr(callee) => self.call(callee, &mut call.args),
            _ => self.call(&mut ast::member(Expr::default(), SUPER).into(), &mut call.args),
        }
    }

    fn visit_mut_opt_call(&mut self, call: &mut OptCall) {
        self.call(&mut call.callee, &mut call.args);
    }

    fn visit_mut_big_int(&mut self, _: &mut BigInt) {
        self.emit(BIGINT, Flow::Same);
    }

    fn visit_mut_function(&mut self, Function { params, body, .. }: &mut Function) {
        self.function(params.iter_mut().map(|param| &mut param.pat), body, true);
    }

    fn visit_mut_arrow_expr(&mut self, ArrowExpr { params, body, .. }: &mut ArrowExpr) {
        self.function(params.iter_mut(), body, false);
    }

    fn visit_mut_class(&mut self, class: &mut Class) {
        let parent = self.define(Some(SUPER), &mut class.super_class, Flow::Same);
        self.emit(parent, Flow::Same);
        for member in &mut class.body {
            let flow = |kind| if kind == MethodKind::Getter { Flow::Call } else { Flow::Same };
            match member {
                ClassMember::Constructor(Constructor { params, body, .. }) => {
                    self.function(
                        params.iter_mut().filter_map(|param| Some(&mut param.as_mut_param()?.pat)),
                        body,
                        true,
                    );
                }
                ClassMember::Method(it) => {
                    _ = self.define(key_name(&it.key), &mut it.function, flow(it.kind))
                }
                ClassMember::PrivateMethod(it) => {
                    _ = self.define(Some(&it.key.name), &mut it.function, flow(it.kind))
                }
                ClassMember::ClassProp(it) => _ = self.define(key_name(&it.key), &mut it.value, Flow::Same),
                ClassMember::PrivateProp(it) => {
                    _ = self.define(Some(&it.key.name), &mut it.value, Flow::Same)
                }
                _ => member.visit_mut_with(self),
            }
        }
    }

    fn visit_mut_prop(&mut self, prop: &mut Prop) {
        let value = match prop {
            Prop::Shorthand(name) => self.define(Some(&name.sym), &mut Expr::from(name.clone()), Flow::Same),
            Prop::KeyValue(it) => self.define(key_name(&it.key), &mut it.value, Flow::Same),
            Prop::Getter(it) => self.define(key_name(&it.key), &mut it.function, Flow::Call),
            Prop::Setter(SetterProp { key, function, .. }) | Prop::Method(MethodProp { key, function }) => {
                self.define(key_name(key), function, Flow::Same)
            }
            Prop::Assign(_) => return,
        };
        self.emit(value, Flow::Same);
    }

    fn visit_mut_binding_ident(&mut self, name: &mut BindingIdent) {
        let variable = self.variable(name);
        self.source.inspect(|source| self.graph.flow(*source, Flow::Same, variable));
    }

    fn visit_mut_simple_assign_target(&mut self, target: &mut SimpleAssignTarget) {
        match (target, self.source) {
            (SimpleAssignTarget::Member(member), Some(source)) => self.store(source, member),
            (target, _) => target.visit_mut_children_with(self),
        }
    }

    fn visit_mut_pat(&mut self, pattern: &mut Pat) {
        match (pattern, self.source) {
            (Pat::Expr(target), Some(source)) => {
                target.as_mut_member().into_iter().for_each(|member| self.store(source, member))
            }
            (Pat::Assign(AssignPat { left, right, .. }), Some(source)) => {
                let value = self.value(right);
                self.graph.flow(source, Flow::Same, value);
                self.bind(value, left);
            }
            (pattern, _) => pattern.visit_mut_children_with(self),
        }
    }

    fn visit_mut_object_pat_prop(&mut self, prop: &mut ObjectPatProp) {
        match (prop, self.source) {
            (ObjectPatProp::KeyValue(pair), Some(source)) => {
                let value = self.read(source, key_name(&pair.key));
                self.bind(value, &mut pair.value);
            }
            (ObjectPatProp::Assign(AssignPatProp { key, value: default, .. }), Some(source)) => {
                let value = self.read(source, Some(&key.sym));
                self.walk_into(Some(value), default);
                self.bind(value, key);
            }
            (prop, _) => prop.visit_mut_children_with(self),
        }
    }
}
