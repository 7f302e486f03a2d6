//! Glue caches views of the memory, and most versions learn that it has grown from the old buffer
//! being detached. J cannot detach one and Node 8 does not, so there a stale view is made to look so:
//!
//! ```js
//! view.byteLength
//! // becomes
//! $keepsOldBuffers && view && view.buffer !== wasm.memory.buffer ? 0 : view.byteLength
//! ```
//! That holds in whatever form and place a minifier left the test, and costs newer engines nothing.

use rustc_hash::FxHashMap;
use swc_common::DUMMY_SP;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::script::{ast, walk};

/// Each variable that is assigned a view of the whole memory, with the expression for its buffer.
pub struct Views(FxHashMap<Id, Expr>);

impl Views {
    pub fn of(body: &[Stmt]) -> Self {
        let mut views = FxHashMap::default();
        walk::each_expr(body, &mut |expr| {
            if let Some((view, value)) = ast::variable_assignment(expr)
                && let Some((_, [buffer])) = ast::invocation(value)
                && is_memory_buffer(&buffer.expr)
            {
                views.insert(view.to_id(), (*buffer.expr).clone());
            }
        });
        Self(views)
    }

    pub fn detach_if_stale(&self, cx: &Context, expr: &mut Expr) -> bool {
        let (view, is_length) = match read(expr) {
            Some((view, "byteLength" | "length")) => (view, true),
            Some((buffer, "detached")) => (read(buffer).map_or(buffer, |(view, _)| view), false),
            _ => return false,
        };
        let Some(buffer) = view.as_ident().and_then(|view| self.0.get(&view.to_id())) else { return false };
        let has_moved = ast::binary(ast::member(view.clone(), "buffer"), op!("!=="), buffer.clone());
        let may_be_stale = ast::binary(cx.part("$keepsOldBuffers"), op!("&&"), view.clone());
        // Answering `detached` outright spares old engines more reads of `buffer`, which are slow there.
        let (test, answer) = match is_length {
            true => (ast::binary(may_be_stale, op!("&&"), has_moved), Expr::from(0.0)),
            false => (may_be_stale, has_moved),
        };
        *expr = CondExpr { span: DUMMY_SP, test: test.into(), cons: answer.into(), alt: expr.take().into() }
            .into();
        true
    }
}

/// `object.name` or `object?.name`.
fn read(expr: &Expr) -> Option<(&Expr, &str)> {
    let member = expr.as_member().or_else(|| expr.as_opt_chain()?.base.as_member())?;
    Some((&member.obj, ast::member_name(member)?))
}

/// `wasm.memory.buffer`, under any two names.
fn is_memory_buffer(expr: &Expr) -> bool {
    matches!(read(expr), Some((memory, "buffer")) if read(memory).is_some_and(|(exports, _)| exports.is_ident()))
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
