//! The guarded form of each operation. `recipes/runtime/wide-guards.js` has their parts.

use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::glue::patch::wide_integers::{is_bigint, operator_name};
use crate::script::ast;

pub fn text(cx: &Context, value: &mut Expr) {
    let part = if is_bigint(cx, value) { "$wideText" } else { "$eitherText" };
    *value = ast::call(cx.part(part), [value.take()]);
}

/// `expr` is an operation of any kind, and is left alone if it has no guard.
pub fn operation(cx: &Context, expr: &mut Expr) {
    let either = |op, operands: [Expr; 2]| {
        let kind = if operands.iter().any(|operand| is_bigint(cx, operand)) { "wide" } else { "either" };
        Some(ast::call(cx.part(&format!("${kind}{}", guard_name(op)?)), operands))
    };
    let mut steps = Vec::new();
    match expr {
        Expr::Unary(unary) if unary.op == op!("~") => {
            *expr = ast::call(cx.part("$eitherNot"), [*unary.arg.take()]);
        }
        Expr::Unary(unary) if is_bigint(cx, &unary.arg) => {
            *expr = ast::call(cx.part("$wideNegate"), [*unary.arg.take()]);
        }
        Expr::Bin(binary) if guard_name(binary.op).is_some() => {
            *expr = either(binary.op, [*binary.left.take(), *binary.right.take()]).expect("it has a name");
        }
        Expr::Assign(assign) => {
            let Some(op) = assign.op.to_update().filter(|op| guard_name(*op).is_some()) else { return };
            let old = match &mut assign.left {
                AssignTarget::Simple(SimpleAssignTarget::Member(member)) => {
                    steps.push(hold(cx, member));
                    member.clone().into()
                }
                AssignTarget::Simple(target) => *Box::<Expr>::from(target.clone()),
                AssignTarget::Pat(_) => return,
            };
            *assign.right = either(op, [old, *assign.right.take()]).expect("it has a name");
            assign.op = op!("=");
        }
        Expr::Update(update) => {
            steps.extend(update.arg.as_mut_member().map(|member| hold(cx, member)));
            let step = if update.op == op!("++") { 1.0 } else { -1.0 };
            steps.push(ast::call(cx.part("$checkStep"), [(*update.arg).clone(), step.into()]));
        }
        _ => {}
    }
    if !steps.is_empty() {
        steps.push(expr.take());
        *expr = SeqExpr { exprs: steps.into_iter().map(Box::new).collect(), ..SeqExpr::default() }.into();
    }
}

/// A remainder is exact, and differs only in -0 and in a divisor of 0, so it is not among the counted places.
fn guard_name(op: BinaryOp) -> Option<&'static str> {
    if op == op!("%") { Some("Rem") } else { operator_name(op) }
}

/// Makes `member` fit to be written twice, and returns the step that evaluates its object and key once.
fn hold(cx: &Context, member: &mut MemberExpr) -> Expr {
    let key = member.prop.as_mut_computed().map(|key| &mut key.expr);
    let values = (0..).zip([&mut member.obj].into_iter().chain(key)).map(|(index, value)| {
        let key = ComputedPropName { span: Default::default(), expr: f64::from(index).into() };
        let held = MemberExpr { obj: cx.part("$held").into(), prop: key.into(), ..MemberExpr::dummy() };
        Some(std::mem::replace(value, held.into()).into())
    });
    ast::assign(cx.part("$held"), ArrayLit { elems: values.collect(), ..ArrayLit::dummy() }.into())
}
