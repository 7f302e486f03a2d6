//! How reads, stores, calls and operators move values.

use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::graph::{ANY_ARGUMENT, Flow, Node, STORED, argument};
use super::{BIGINT, Place, THROWN, Walker, guards};
use crate::script::ast;

pub const WIDE_NAMES: &[&str] = &["BigInt", "BigInt64Array", "BigUint64Array", "getBigInt64", "getBigUint64"];
const NUMBER_FUNCTIONS: &[&str] = &["Number", "parseFloat", "parseInt"];
const NUMBER_MEMBERS: &[&str] = &["length", "byteLength", "byteOffset", "charCodeAt", "indexOf"];
const TEXT_METHODS: &[&str] = &["toString", "toLocaleString", "join"];
const STORING_METHODS: &[&str] = &["push", "unshift", "splice", "fill", "set", "add"];

/// A BigInt mixes with no Number, so an operation on one of these is Number's own.
pub fn is_number(expr: &Expr, depth: u8) -> bool {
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

pub fn key_name(key: &PropName) -> Option<&str> {
    ast::key_name(key).map(|name| &**name)
}

pub fn member_name(member: &MemberExpr) -> Option<&str> {
    member
        .prop
        .as_private_name()
        .map(|private| &private.name)
        .or(ast::member_name(member))
        .map(|name| &**name)
}

impl Walker<'_> {
    pub(super) fn walk_into(&mut self, target: Option<Node>, tree: &mut impl VisitMutWith<Self>) {
        let outer = std::mem::replace(&mut self.target, target);
        tree.visit_mut_with(self);
        self.target = outer;
    }

    pub(super) fn value(&mut self, tree: &mut impl VisitMutWith<Self>) -> Node {
        let value = self.graph.add();
        self.walk_into(Some(value), tree);
        value
    }

    pub(super) fn bind(&mut self, source: Node, pattern: &mut impl VisitMutWith<Self>) {
        let outer = self.source.replace(source);
        self.walk_into(None, pattern);
        self.source = outer;
    }

    pub(super) fn emit(&mut self, value: Node, flow: Flow) {
        self.target.inspect(|target| self.graph.flow(value, flow, *target));
    }

    pub(super) fn variable(&mut self, name: &Ident) -> Node {
        self.place(Place::Variable(name.to_id()))
    }

    pub(super) fn text(&mut self, expr: &mut Expr) {
        let value = self.value(expr);
        if self.may_be_wide(value) {
            guards::text(self.cx, expr);
        }
    }

    /// An object that is made here, of what its `parts` hold.
    pub(super) fn allocate(&mut self, parts: impl FnOnce(&mut Self)) {
        let object = self.graph.add();
        self.graph.receive(object, STORED, object);
        let outer = self.target.replace(object);
        parts(self);
        self.target = outer;
        self.emit(object, Flow::Same);
    }

    pub(super) fn read(&mut self, object: Node, name: Option<&str>) -> Node {
        let value = self.graph.add();
        self.graph.flow(object, if name.is_some() { Flow::Derived } else { Flow::Same }, value);
        if let Some(name) = name {
            let member = if WIDE_NAMES.contains(&name) { BIGINT } else { self.member(name) };
            self.graph.flow(member, Flow::Same, value);
        }
        value
    }

    /// Returns the object.
    pub(super) fn access(&mut self, member: &mut MemberExpr) -> Node {
        let object = self.value(&mut member.obj);
        member.prop.as_mut_computed().into_iter().for_each(|key| self.text(&mut key.expr));
        object
    }

    pub(super) fn store(&mut self, value: Node, member: &mut MemberExpr) {
        let object = self.access(member);
        self.graph.give(value, object, STORED);
        if let Some(name) = member_name(member) {
            let member = self.member(name);
            self.graph.flow(value, Flow::Same, member);
            // It may be a setter.
            self.graph.give(value, member, argument(0));
        }
    }

    pub(super) fn define(
        &mut self,
        name: Option<&str>,
        tree: &mut impl VisitMutWith<Self>,
        flow: Flow,
    ) -> Node {
        let value = self.value(tree);
        name.map(|name| self.member(name)).inspect(|member| self.graph.flow(value, flow, *member));
        value
    }

    pub(super) fn named_value(&mut self, name: Option<&BindingIdent>, value: &mut Expr) -> Node {
        self.name = name.filter(|_| value.is_fn_expr() || value.is_arrow()).map(|name| self.variable(name));
        self.value(value)
    }

    pub(super) fn function<'p>(
        &mut self,
        params: impl Iterator<Item = &'p mut Pat>,
        body: &mut impl VisitMutWith<Self>,
        has_arguments: bool,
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
        let outer = (self.function.replace((function, result)), self.arguments_of);
        if has_arguments {
            self.arguments_of = Some(function);
        }
        self.walk_into(Some(result), body);
        (self.function, self.arguments_of) = outer;
        self.emit(function, Flow::Same);
    }

    pub(super) fn arguments(&mut self) {
        let list = self.graph.add();
        self.arguments_of.inspect(|function| self.graph.receive(*function, ANY_ARGUMENT, list));
        self.emit(list, Flow::Same);
    }

    /// `new Promise(start)` holds what either of `start`'s parameters is called with.
    pub(super) fn promise(&mut self, start: &mut Expr) {
        let (promise, settle) = (self.graph.add(), self.graph.add());
        let name = match start {
            Expr::Ident(name) => self.variable(name),
            _ => self.graph.add(),
        };
        self.name = Some(name).filter(|_| start.is_fn_expr() || start.is_arrow());
        self.value(start);
        for position in 0..2 {
            let param = self.place(Place::Argument(name, position));
            self.graph.flow(settle, Flow::Same, param);
        }
        self.graph.receive(settle, argument(0), promise);
        self.emit(promise, Flow::Same);
    }

    pub(super) fn call(&mut self, callee: &mut Expr, args: &mut [ExprOrSpread]) {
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
        let wraps = args.iter().skip(1).any(|arg| arg.expr.is_ident_ref_to("arguments"));
        let mut values = Vec::new();
        for (position, arg) in args.iter_mut().enumerate() {
            // A wrapper's arguments keep their positions, below.
            let is_passed_on = position > 0 && arg.spread.is_none() && arg.expr.is_ident_ref_to("arguments");
            let value = if is_passed_on { self.graph.add() } else { self.value(&mut arg.expr) };
            if matches!((&*method, position), ("catch", 0) | ("then", 1)) {
                self.graph.give(THROWN, value, argument(0));
            }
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
    pub(super) fn operate(&mut self, operands: &[Node], is_number: bool) -> bool {
        operands.iter().filter(|_| !is_number).fold(false, |found, operand| {
            self.emit(*operand, Flow::Derived);
            self.may_be_wide(*operand) || found
        })
    }

    pub(super) fn binary(&mut self, BinExpr { op, left, right, .. }: &mut BinExpr) -> bool {
        let is_text = |expr: &Expr| matches!(expr, Expr::Tpl(_) | Expr::Lit(Lit::Str(_)));
        if op.may_short_circuit() {
            [left, right].into_iter().for_each(|side| side.visit_mut_with(self));
        } else if *op == op!(bin, "+") && (is_text(left) || is_text(right)) {
            [left, right].into_iter().for_each(|side| self.text(side));
        } else {
            // These are the ranks of the equalities and of the other comparisons.
            let compares = matches!(op.precedence(), 6 | 7);
            let is_number = compares || takes_numbers(*op, left) || takes_numbers(*op, right);
            let operands = [self.value(left), self.value(right)];
            return self.operate(&operands, is_number);
        }
        false
    }

    pub(super) fn assign(&mut self, AssignExpr { op, left, right, .. }: &mut AssignExpr) -> bool {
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
