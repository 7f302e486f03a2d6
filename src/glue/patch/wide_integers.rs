//! Where there is no BigInt, a Number stands for it, and JavaScript's operators would round that or
//! cut it to 32 bits. Each operation on a BigInt goes through `recipes/runtime/wide.js` instead.
//!
//! `__wbindgen_is_bigint` is left alone: a Number that a caller passes as any value stays a Number.

use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::script::ast;

/// wasm-bindgen's imports that apply an operator to two values of JavaScript's.
const OPERATOR_IMPORTS: &[&str] = &[
    "add",
    "sub",
    "mul",
    "div",
    "checked_div",
    "pow",
    "shl",
    "shr",
    "bit_and",
    "bit_or",
    "bit_xor",
    "bit_not",
];

/// The `shr` of `__wbindgen_shr` or, since 0.2.104, of `__wbg___wbindgen_shr_0123456789abcdef`.
fn intrinsic(import: Option<&str>) -> Option<&str> {
    match import?.strip_prefix("__wbg___wbindgen_") {
        Some(hashed) => Some(hashed.rsplit_once('_')?.0),
        None => import?.strip_prefix("__wbindgen_"),
    }
}

pub fn is_bigint(cx: &Context, expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => literal.is_big_int(),
        Expr::Unary(UnaryExpr { op: op!(unary, "-"), arg, .. }) => is_bigint(cx, arg),
        _ => ast::invocation(expr).is_some_and(|(callee, _)| {
            cx.session.is_global(callee, "BigInt")
                || cx.session.member_of_global(callee, "BigInt").is_some()
                || cx.part_name(callee).is_some_and(|name| name.starts_with("$wide") || name == "$join128")
        }),
    }
}

/// The `x` of `BigInt.asUintN(64, x)`.
fn unsigned<'e>(cx: &Context, expr: &'e Expr) -> Option<&'e Expr> {
    let (callee, [bits, value]) = ast::invocation(expr)? else { return None };
    (cx.session.member_of_global(callee, "BigInt") == Some("asUintN") && is_64(&bits.expr))
        .then_some(&value.expr)
}

/// `64`, `64n` or `BigInt(64)`.
fn is_64(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(Lit::Num(number)) => number.value == 64.0,
        Expr::Lit(Lit::BigInt(number)) => *number.value == 64.into(),
        _ => {
            matches!(ast::invocation(expr), Some((callee, [arg])) if callee.is_ident_ref_to("BigInt") && is_64(&arg.expr))
        }
    }
}

/// `BigInt.asUintN(64, low) | high << BigInt(64)`, in either order. Both halves are plain reads.
pub fn join(cx: &Context, expr: &mut Expr) -> bool {
    let Expr::Bin(BinExpr { op: op!("|"), left, right, .. }) = &*expr else { return false };
    let halves = [(left, right), (right, left)].into_iter().find_map(|(low, high)| {
        let shift = high.as_bin().filter(|shift| shift.op == op!("<<") && is_64(&shift.right))?;
        Some([unsigned(cx, low)?.clone(), (*shift.left).clone()])
    });
    halves.map(|halves| *expr = ast::call(cx.part("$join128"), halves)).is_some()
}

/// The end of the names of the runtime's parts for `op`.
pub fn operator_name(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        op!(bin, "+") => "Add",
        op!(bin, "-") => "Sub",
        op!("*") => "Mul",
        op!("/") => "Div",
        op!("**") => "Pow",
        op!("<<") => "Shl",
        op!(">>") => "Shr",
        op!("&") => "And",
        op!("|") => "Or",
        op!("^") => "Xor",
        _ => return None,
    })
}

pub fn operator(cx: &Context, import: Option<&str>, expr: &mut Expr) -> bool {
    let intrinsic = intrinsic(import);
    let takes_any = intrinsic.is_some_and(|name| OPERATOR_IMPORTS.contains(&name));
    // Rust operates on Numbers and on BigInts through the same imports, but for this one.
    let kind = |is_plain| if is_plain || intrinsic == Some("checked_div") { "wide" } else { "either" };
    let (part, operands) = match expr {
        Expr::Unary(unary) if unary.op == op!("~") && (takes_any || is_bigint(cx, &unary.arg)) => {
            (format!("${}Not", kind(is_bigint(cx, &unary.arg))), vec![&mut unary.arg])
        }
        Expr::Unary(unary) if unary.op == op!("typeof") && intrinsic == Some("bigint_get_as_i64") => {
            ("$typeOfWide".to_owned(), vec![&mut unary.arg])
        }
        Expr::Bin(binary) => {
            let is_plain = is_bigint(cx, &binary.left) || is_bigint(cx, &binary.right);
            let Some(name) = operator_name(binary.op).filter(|_| takes_any || is_plain) else { return false };
            (format!("${}{name}", kind(is_plain)), vec![&mut binary.left, &mut binary.right])
        }
        _ => return false,
    };
    *expr =
        ast::call(cx.part(&part), operands.into_iter().map(|operand| *operand.take()).collect::<Vec<_>>());
    true
}

/// `if (typeof n !== "bigint") throw ...`, in debug builds.
pub fn assertion(cx: &Context, guard: &mut IfStmt) -> bool {
    let throws = guard.cons.is_throw()
        || guard.cons.as_block().is_some_and(|block| block.stmts.first().is_some_and(Stmt::is_throw));
    let Expr::Bin(BinExpr { op: op!("!==") | op!("!="), left, right, .. }) = &mut *guard.test else {
        return false;
    };
    let (test, kind) = if left.is_lit() { (right, left) } else { (left, right) };
    match &mut **test {
        Expr::Unary(unary)
            if throws
                && unary.op == op!("typeof")
                && ast::text(kind).is_some_and(|kind| kind == "bigint") =>
        {
            **test = ast::call(cx.part("$typeOfWide"), [*unary.arg.take()]);
            true
        }
        _ => false,
    }
}

/// ES5 has no BigInt literals and no `**`, whether or not this patch is switched on.
pub fn remove_syntax(cx: &Context, expr: &mut Expr) {
    match expr {
        Expr::Lit(Lit::BigInt(literal)) => {
            let bigint = Ident::new("BigInt".into(), literal.span, cx.session.free);
            *expr = ast::call(bigint, [ast::string(&literal.value.to_string())]);
        }
        Expr::Bin(BinExpr { op: op!("**"), left, right, .. }) => {
            *expr = ast::call(cx.part("$power"), [*left.take(), *right.take()])
        }
        Expr::Assign(AssignExpr { op: op @ op!("**="), left, right, .. }) => {
            if let Some(name) = left.as_ident() {
                **right = ast::call(cx.part("$power"), [name.id.clone().into(), *right.take()]);
                *op = op!("=");
            }
        }
        _ => {}
    }
}
