//! Glue caches views of the memory, and most versions learn that it has grown from the old buffer
//! being detached. J cannot detach one and Node 8 does not, so there a stale view is made to look so:
//!
//! ```js
//! view.byteLength
//! // becomes
//! $keepsOldBuffers && view && $isStale(view, wasm.memory) ? 0 : view.byteLength
//! ```
//! That holds in whatever form and place a minifier left the test, and costs newer engines nothing.
//!
//! The views themselves come from `$viewOf`, and text from `$peek`: on J, reading `buffer` costs a copy
//! after each growth.

use rustc_hash::FxHashMap;
use swc_common::DUMMY_SP;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::script::{ast, walk};

/// Each variable that is assigned a view of the whole memory, with the expression for that memory.
pub struct Views(FxHashMap<Id, Expr>);

impl Views {
    pub fn of(body: &[Stmt]) -> Self {
        let mut views = FxHashMap::default();
        walk::each_expr(body, &mut |expr| {
            if let Some((view, value)) = ast::variable_assignment(expr)
                && let Some((_, [buffer])) = ast::invocation(value)
                && let Some(memory) = memory_of(&buffer.expr)
            {
                views.insert(view.to_id(), memory.clone());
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
        let Some(memory) = view.as_ident().and_then(|view| self.0.get(&view.to_id())) else { return false };
        let has_moved = ast::call(cx.part("$isStale"), [view.clone(), memory.clone()]);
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

/// The memory in `wasm.memory.buffer`, under any two names.
fn memory_of(expr: &Expr) -> Option<&Expr> {
    let (memory, "buffer") = read(expr)? else { return None };
    read(memory)?.0.is_ident().then_some(memory)
}

/// `view = new Uint8Array(wasm.memory.buffer)`, for each kind of view that every engine has.
pub fn whole_view(cx: &Context, expr: &mut Expr) {
    const KINDS: [&str; 10] = [
        "DataView",
        "Int8Array",
        "Uint8Array",
        "Uint8ClampedArray",
        "Int16Array",
        "Uint16Array",
        "Int32Array",
        "Uint32Array",
        "Float32Array",
        "Float64Array",
    ];
    if let Some((_, value @ Expr::New(_))) = ast::variable_assignment(expr)
        && let Some((kind, [buffer])) = ast::invocation(value)
        && KINDS.iter().any(|name| cx.session.is_global(kind, name))
        && let Some(memory) = memory_of(&buffer.expr)
    {
        let view = ast::call(cx.part("$viewOf"), [kind.clone(), memory.clone()]);
        if let Expr::Assign(assign) = expr {
            *assign.right = view;
        }
    }
}

/// `decoder.decode(view().subarray(start, end))`, which keeps no part of the memory.
pub fn decoded_part(cx: &Context, expr: &mut Expr) {
    if let Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) = expr
        && matches!(read(callee), Some((decoder, "decode")) if decoder.is_ident())
        && let [part] = &mut args[..]
        && let Some((method, [start, end])) = ast::invocation(&part.expr)
        && start.spread.or(end.spread).is_none()
        && let Some((view @ Expr::Call(_), "subarray")) = read(method)
    {
        *part.expr = ast::call(cx.part("$peek"), [view.clone(), *start.expr.clone(), *end.expr.clone()]);
    }
}

/// `Buffer.from(wasm.memory.buffer)`: pages have no Buffer, and Node 0.12's cannot share memory.
pub fn node_buffer(cx: &Context, expr: &mut Expr) -> bool {
    let Expr::Assign(assign) = expr else { return false };
    let Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) = &mut *assign.right else {
        return false;
    };
    let applies = cx.session.member_of_global(callee, "Buffer") == Some("from")
        && args.len() == 1
        && memory_of(&args[0].expr).is_some();
    if applies {
        **callee = cx.part("$memoryBuffer").into();
    }
    applies
}
