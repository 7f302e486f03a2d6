//! How each kind of syntax moves values.

use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::graph::{ANY_ARGUMENT, Flow, Node, STORED, argument};
use super::{BIGINT, Place, Walker, guards};
use crate::script::ast;

const WIDE_NAMES: &[&str] = &["BigInt", "BigInt64Array", "BigUint64Array", "getBigInt64", "getBigUint64"];
const NUMBER_FUNCTIONS: &[&str] = &["Number", "parseFloat", "parseInt"];
const NUMBER_MEMBERS: &[&str] = &["length", "byteLength", "byteOffset", "charCodeAt", "indexOf"];
/// The member that stands for every class's parent.
const SUPER: &str = "super()";
const TEXT_METHODS: &[&str] = &["toString", "toLocaleString", "join"];
const STORING_METHODS: &[&str] = &["push", "unshift", "splice", "fill", "set", "add"];

/// A BigInt mixes with no Number, so an operation on one of these is Number's own.
fn is_number(expr: &Expr, depth: u8) -> bool {
    let inner = |expr| depth < 8 && is_number(expr, depth + 1);
    match expr {
        Expr::Lit(literal) => literal.is_num(),
        Expr::Ident(name) => NUMBER_FUNCTIONS.contains(&&*name.sym),
        Expr::Unary(unary) => unary.op == op!(unary, "+") || inner(&unary.arg),
        Expr::Bin(binary) if binary.op.may_short_circuit() => inner(&binary.left) && inner(&binary.right),
        Expr::Bin(binary) => binary.op == op!(">>>") || inner(&binary.left) || inner(&binary.right),
        Expr::Member(member) => {
            member.obj.is_ident_ref_to("Math")
                || ast::member_name(member).is_some_and(|name| NUMBER_MEMBERS.contains(&&**name))
        }
        Expr::Call(call) => call.callee.as_expr().is_some_and(|callee| inner(callee)),
        _ => false,
    }
}

fn takes_numbers(op: BinaryOp, operand: &Expr) -> bool {
    let may_be_text = op == op!(bin, "+") && operand.as_bin().is_some_and(|inner| inner.op == op);
    op == op!(">>>") || (is_number(operand, 0) && !may_be_text)
}

fn key_name(key: &PropName) -> Option<&str> {
    ast::key_name(key).map(|name| &**name)
}

fn member_name(member: &MemberExpr) -> Option<&str> {
    member
        .prop
        .as_private_name()
        .map(|private| &private.name)
        .or(ast::member_name(member))
        .map(|name| &**name)
}

impl Walker<'_> {
    fn walk_into(&mut self, target: Option<Node>, tree: &mut impl VisitMutWith<Self>) {
        let outer = std::mem::replace(&mut self.target, target);
        tree.visit_mut_with(self);
        self.target = outer;
    }

    fn value(&mut self, tree: &mut impl VisitMutWith<Self>) -> Node {
        let value = self.graph.add();
        self.walk_into(Some(value), tree);
        value
    }

    fn bind(&mut self, source: Node, pattern: &mut impl VisitMutWith<Self>) {
        let outer = self.source.replace(source);
        self.walk_into(None, pattern);
        self.source = outer;
    }

    fn emit(&mut self, value: Node, flow: Flow) {
        self.target.inspect(|target| self.graph.flow(value, flow, *target));
    }

    fn variable(&mut self, name: &Ident) -> Node {
        self.place(Place::Variable(name.to_id()))
    }

    fn text(&mut self, expr: &mut Expr) {
        let value = self.value(expr);
        if self.may_be_wide(value) {
            guards::text(self.cx, expr);
        }
    }

    /// An object that is made here, of what its `parts` hold.
    fn allocate(&mut self, parts: impl FnOnce(&mut Self)) {
        let object = self.graph.add();
        self.graph.receive(object, STORED, object);
        let outer = self.target.replace(object);
        parts(self);
        self.target = outer;
        self.emit(object, Flow::Same);
    }

    fn read(&mut self, object: Node, name: Option<&str>) -> Node {
        let value = self.graph.add();
        self.graph.flow(object, if name.is_some() { Flow::Derived } else { Flow::Same }, value);
        if let Some(name) = name {
            let member = if WIDE_NAMES.contains(&name) { BIGINT } else { self.member(name) };
            self.graph.flow(member, Flow::Same, value);
        }
        value
    }

    /// Returns the object.
    fn access(&mut self, member: &mut MemberExpr) -> Node {
        let object = self.value(&mut member.obj);
        member.prop.as_mut_computed().into_iter().for_each(|key| self.text(&mut key.expr));
        object
    }

    fn store(&mut self, value: Node, member: &mut MemberExpr) {
        let object = self.access(member);
        self.graph.give(value, object, STORED);
        if let Some(name) = member_name(member) {
            let member = self.member(name);
            self.graph.flow(value, Flow::Same, member);
            // It may be a setter.
            self.graph.give(value, member, argument(0));
        }
    }

    fn define(&mut self, name: Option<&str>, tree: &mut impl VisitMutWith<Self>, flow: Flow) -> Node {
        let value = self.value(tree);
        name.map(|name| self.member(name)).inspect(|member| self.graph.flow(value, flow, *member));
        value
    }

    fn named_value(&mut self, name: Option<&BindingIdent>, value: &mut Expr) -> Node {
        self.name = name.filter(|_| value.is_fn_expr() || value.is_arrow()).map(|name| self.variable(name));
        self.value(value)
    }

    fn function<'p>(
        &mut self,
        params: impl Iterator<Item = &'p mut Pat>,
        body: &mut impl VisitMutWith<Self>,
    ) {
        let (function, result, name) = (self.graph.add(), self.graph.add(), self.name.take());
        self.graph.flow(result, Flow::Return, function);
        for (position, pattern) in params.enumerate() {
            let param = self.place(Place::Argument(name.unwrap_or(function), position));
            self.graph.receive(
                function,
                if pattern.is_rest() { ANY_ARGUMENT } else { argument(position) },
                param,
            );
            self.bind(param, pattern);
        }
        let outer = self.function.replace((function, result));
        self.walk_into(Some(result), body);
        self.function = outer;
        self.emit(function, Flow::Same);
    }

    fn call(&mut self, callee: &mut Expr, args: &mut [ExprOrSpread]) {
        let cx = self.cx;
        let is_text = cx.session.is_global(callee, "String");
        let local = callee.as_ident().filter(|name| name.ctxt != cx.session.free && name.ctxt != cx.runtime);
        let local = local.map(|name| self.variable(name));
        let member = match callee {
            Expr::OptChain(chain) => chain.base.as_mut_member(),
            _ => callee.as_mut_member(),
        };
        let (mut method, mut receiver) = (String::new(), None);
        let function = match member {
            Some(member) => {
                method = member_name(member).unwrap_or_default().to_owned();
                let object = *receiver.insert(self.access(member));
                let function = self.read(object, member_name(member));
                if TEXT_METHODS.contains(&&*method) {
                    if self.may_be_wide(object) {
                        guards::text(cx, &mut member.obj);
                    }
                    return args.iter_mut().for_each(|arg| self.walk_into(None, arg));
                }
                function
            }
            None => self.value(callee),
        };
        if is_text {
            return args.iter_mut().for_each(|arg| self.text(&mut arg.expr));
        }
        self.emit(function, Flow::Call);

        let forwarded = receiver.filter(|_| matches!(&*method, "call" | "apply" | "bind"));
        let wraps = args.iter().any(|arg| arg.expr.is_ident_ref_to("arguments"));
        let mut values = Vec::new();
        for (position, arg) in args.iter_mut().enumerate() {
            let value = self.value(&mut arg.expr);
            let uses = if arg.spread.is_some() { ANY_ARGUMENT } else { argument(position) };
            self.graph.give(value, function, uses);
            forwarded.inspect(|function| self.graph.give(value, *function, ANY_ARGUMENT));
            receiver
                .filter(|_| STORING_METHODS.contains(&&*method))
                .inspect(|list| self.graph.give(value, *list, STORED));
            if let Some(local) = local {
                let param = self.place(Place::Argument(local, position));
                self.graph.flow(value, Flow::Same, param);
            } else if !cx.exports.contains(&*method) {
                // A built-in may return its argument, or call it with what its receiver holds.
                self.emit(value, Flow::Derived);
                self.graph.give(function, value, ANY_ARGUMENT);
            }
            values.push(value);
        }
        // `handleError(function (a) {}, arguments)` is as good as that function.
        if let Some((wrapper, _)) = self.function.filter(|_| wraps) {
            forwarded
                .or(values.first().copied())
                .inspect(|inner| self.graph.flow(*inner, Flow::Same, wrapper));
        }
    }

    /// Returns whether the operation needs its guard.
    fn operate(&mut self, operands: &[Node], is_number: bool) -> bool {
        operands.iter().filter(|_| !is_number).fold(false, |found, operand| {
            self.emit(*operand, Flow::Derived);
            self.may_be_wide(*operand) || found
        })
    }

    fn binary(&mut self, BinExpr { op, left, right, .. }: &mut BinExpr) -> bool {
        let is_text = |expr: &Expr| matches!(expr, Expr::Tpl(_) | Expr::Lit(Lit::Str(_)));
        if op.may_short_circuit() {
            [left, right].into_iter().for_each(|side| side.visit_mut_with(self));
        } else if *op == op!(bin, "+") && (is_text(left) || is_text(right)) {
            [left, right].into_iter().for_each(|side| self.text(side));
        } else {
            let compares = matches!(op.precedence(), 6 | 7);
            let is_number = compares || takes_numbers(*op, left) || takes_numbers(*op, right);
            let operands = [self.value(left), self.value(right)];
            return self.operate(&operands, is_number);
        }
        false
    }

    fn assign(&mut self, AssignExpr { op, left, right, .. }: &mut AssignExpr) -> bool {
        if *op == op!("=") || op.may_short_circuit() {
            let value = self.named_value(left.as_ident(), right);
            self.bind(value, left);
            self.emit(value, Flow::Same);
            return false;
        }
        // The target does not become wide: if the result is, it was already.
        let old = match left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => self.variable(name),
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => self.value(member),
            _ => self.graph.add(),
        };
        let is_number = op.to_update().is_some_and(|op| takes_numbers(op, right));
        let operands = [old, self.value(right)];
        self.operate(&operands, is_number)
    }
}

impl VisitMut for Walker<'_> {
    noop_visit_mut_type!();

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        let cx = self.cx;
        let mut is_guarded = false;
        match expr {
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
        self.function(params.iter_mut().map(|param| &mut param.pat), body);
    }

    fn visit_mut_arrow_expr(&mut self, ArrowExpr { params, body, .. }: &mut ArrowExpr) {
        self.function(params.iter_mut(), body);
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
