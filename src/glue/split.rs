//! Divides glue that instantiates its module while it loads, as that for Node and Deno does.
//!
//! ```js
//! const bytes = require('fs').readFileSync(path);                    // dropped
//! const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), imports);
//! // becomes
//! $link(imports);                                                    // the marker
//! const instance = { exports: $exports };
//! ```
//! The statements after the marker become the body of `finish`.

use rustc_hash::FxHashSet;
use swc_common::Spanned;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use super::{Context, purity};
use crate::error::{Error, Result};
use crate::script::{ast, walk};

pub fn marker(cx: &Context, imports: Expr) -> Stmt {
    ast::statement(ast::call(cx.part("$link"), [imports]))
}

pub fn is_marker(cx: &Context, stmt: &Stmt) -> bool {
    let callee = stmt.as_expr().and_then(|stmt| ast::invocation(&stmt.expr));
    callee.is_some_and(|(callee, _)| cx.part_name(callee) == Some("$link"))
}

/// The arguments of `new WebAssembly.Instance` or of a call to `WebAssembly.instantiate[Streaming]`.
pub fn instantiation<'e>(cx: &Context, expr: &'e Expr) -> Option<&'e [ExprOrSpread]> {
    let (callee, args) = ast::invocation(expr)?;
    let name = cx.session.member_of_global(callee, "WebAssembly")?;
    (matches!(name, "Instance" | "instantiate" | "instantiateStreaming") && !args.is_empty()).then_some(args)
}

/// An instantiation whose result is at hand in the same statement.
fn immediate_instantiation<'e>(cx: &Context, expr: &'e Expr) -> Option<&'e [ExprOrSpread]> {
    match expr {
        Expr::Await(awaited) => instantiation(cx, &awaited.arg),
        Expr::New(_) => instantiation(cx, expr),
        _ => None,
    }
}

/// Returns whether there is such an instantiation outside any function.
pub fn at_top_level(cx: &Context, body: &mut Vec<Stmt>) -> bool {
    let site = body.iter().enumerate().find_map(|(position, stmt)| {
        let mut found = None;
        walk::each_eager_expr(stmt, &mut |expr| {
            // One without imports is a probe for a feature, unless the module has none.
            let args = immediate_instantiation(cx, expr)
                .filter(|args| args.len() > 1 || cx.module.imports.is_empty());
            found = found.take().or(args.map(|args| (position, args.to_vec())));
        });
        found
    });
    let Some((position, mut args)) = site else { return false };
    walk::rewrite(&mut body[position..=position], &mut |expr, _| {
        if immediate_instantiation(cx, expr).is_some() {
            // The result of `instantiate` is an instance, or holds one.
            let exports = || ast::property("exports", cx.part("$exports").into());
            let instance = expr.is_await_expr().then(|| ast::property("instance", ast::object([exports()])));
            *expr = ast::object(std::iter::once(exports()).chain(instance));
        }
        !expr.is_fn_expr() && !expr.is_arrow()
    });
    let imports = args.get_mut(1).map_or_else(|| ast::object([]), |imports| *imports.expr.take());
    body.insert(position, marker(cx, imports));
    drop_loading(cx, body, position, &args[0].expr);
    true
}

/// Empties the statements before `marker` that only serve to work out `module`.
fn drop_loading(cx: &Context, body: &mut [Stmt], marker: usize, module: &Expr) {
    let eager_names = |stmt: &Stmt| {
        let mut names = Vec::new();
        walk::each_eager_ident(stmt, &mut |name| names.push(name.to_id()));
        names
    };
    let eager: Vec<Vec<Id>> = body[..marker].iter().map(eager_names).collect();

    // A variable stays if a function or a later statement uses it, or if it is harmless by itself.
    let mut variables = FxHashSet::default();
    let mut used_later = FxHashSet::default();
    for (position, stmt) in body.iter().enumerate() {
        let mut own = eager.get(position).into_iter().flatten().peekable();
        walk::each_ident(stmt, &mut |name| {
            if own.next_if(|id| **id == name.to_id()).is_none() {
                used_later.insert(name.to_id());
            }
        });
        if let Some((name, value)) = ast::sole_variable(stmt)
            && !value.is_some_and(|value| purity::is_host_module(cx, value))
        {
            variables.insert(name.to_id());
        }
    }

    let mut unvisited = Vec::new();
    walk::each_eager_ident(module, &mut |name| unvisited.push(name.to_id()));
    while let Some(id) = unvisited.pop() {
        if !variables.remove(&id) {
            continue;
        }
        for (stmt, names) in body.iter_mut().zip(&eager).filter(|(_, names)| names.contains(&id)) {
            *stmt = match ast::sole_variable(stmt) {
                Some((name, _)) => ast::var(name.clone(), None),
                None => Stmt::dummy(),
            };
            unvisited.extend(names.iter().filter(|id| !used_later.contains(*id)).cloned());
        }
    }
}

/// ES5 cannot wait. Hand-written entries await in branches for other hosts, which never run here.
pub fn remove_top_level_await(cx: &Context, body: &mut [Stmt]) -> Result<()> {
    for stmt in body {
        let mut first = None;
        walk::each_eager_expr(stmt, &mut |expr| first = first.or(expr.is_await_expr().then(|| expr.span())));
        let Some(span) = first else { continue };
        if !stmt.is_if_stmt() {
            let error = Error::input("the glue has a top-level `await` that does not instantiate the module");
            return Err(cx
                .session
                .locate(error.remedy("name the file that wasm-bindgen wrote as `glue`"), span));
        }
        walk::rewrite(std::slice::from_mut(stmt), &mut |expr, _| {
            if let Expr::Await(awaited) = expr {
                *expr = ast::call(cx.part("$awaited"), [*awaited.arg.take()]);
            }
            !expr.is_fn_expr() && !expr.is_arrow() && !expr.is_class() && !expr.is_object()
        });
    }
    Ok(())
}
