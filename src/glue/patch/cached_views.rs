//! Glue caches views of the memory, and most versions learn that it has grown from the old buffer
//! being detached. J cannot detach one and Node 8 does not, so there each getter first compares them:
//!
//! ```js
//! if ($keepsOldBuffers && view && view.buffer !== wasm.memory.buffer) view = new Uint8Array(wasm.memory.buffer);
//! ```
//! The glue's own test stays, in whatever form a minifier left it: it is the faster one on real wasm.

use swc_common::DUMMY_SP;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::script::{ast, walk};

pub fn refresh(cx: &Context, stmts: &mut Vec<Stmt>) -> bool {
    // A getter is a test and a return, or one return.
    let refresh = (stmts.len() <= 3).then(|| refresh_for(cx, stmts)).flatten();
    refresh.map(|refresh| stmts.insert(0, ast::statement(refresh))).is_some()
}

/// For an arrow function whose body is `value`.
pub fn refresh_before(cx: &Context, value: &mut Box<Expr>) -> bool {
    let refresh = refresh_for(cx, &**value);
    refresh
        .map(|refresh| **value = SeqExpr { span: DUMMY_SP, exprs: vec![refresh.into(), value.take()] }.into())
        .is_some()
}

fn refresh_for(cx: &Context, body: &impl walk::Searchable) -> Option<Expr> {
    let (mut renewal, mut tested) = (None, Vec::new());
    walk::each_eager_expr(body, &mut |expr| {
        if let Some((view, value)) = ast::variable_assignment(expr)
            && let Some((_, [buffer])) = ast::invocation(value)
            && is_memory_buffer(&buffer.expr)
        {
            renewal = Some((view.clone(), buffer.expr.clone(), expr.clone()));
        } else if let Some((object, name)) = ast::named_member(expr)
            && matches!(&**name, "byteLength" | "length" | "detached")
        {
            let view = ast::named_member(object).map_or(object, |(view, _)| view);
            tested.extend(view.as_ident().map(Ident::to_id));
        }
    });
    let (view, buffer, renewal) = renewal.filter(|(view, ..)| tested.contains(&view.to_id()))?;
    let is_stale = ast::binary(ast::member(view.clone(), "buffer"), op!("!=="), *buffer);
    [cx.part("$keepsOldBuffers").into(), view.into(), is_stale, renewal]
        .into_iter()
        .reduce(|all, next| ast::binary(all, op!("&&"), next))
}

/// `wasm.memory.buffer`, under any two names.
fn is_memory_buffer(expr: &Expr) -> bool {
    ast::named_member(expr).is_some_and(|(memory, name)| {
        name == "buffer" && ast::named_member(memory).is_some_and(|(exports, _)| exports.is_ident())
    })
}

/// `Buffer.from(wasm.memory.buffer)`: pages have no Buffer, and Node 0.12's cannot share memory.
pub fn node_buffer(cx: &Context, expr: &mut Expr) -> bool {
    let Expr::Assign(assign) = expr else { return false };
    let Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) = &mut *assign.right else {
        return false;
    };
    let applies = cx.session.member_of_global(callee, "Buffer") == Some("from")
        && args.len() == 1
        && is_memory_buffer(&args[0].expr);
    if applies {
        **callee = cx.part("$memoryBuffer").into();
    }
    applies
}
