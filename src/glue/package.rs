//! Compiles the bundle to ES5 and wraps it, with its runtime, in the function that the loader calls.

use std::collections::BTreeSet;

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use super::bundle::Bundle;
use super::names::Names;
use super::{Context, builtins, runtime, split};
use crate::error::{Error, Result};
use crate::script::{ast, walk};

/// The parts for built-ins that came after all that `recipes/loader/shipped.js` asks of every engine.
const LATE_PARTS: [(&str, &str); 5] = [
    ("$$at", "Array.prototype.at"),
    ("$$findLast", "Array.prototype.findLast"),
    ("$$findLastIndex", "Array.prototype.findLastIndex"),
    ("$$replaceAll", "String.prototype.replaceAll"),
    ("$Object$hasOwn", "Object.hasOwn"),
];

pub struct Written {
    pub script: String,
    pub host_services: Vec<String>,
    pub late_builtins: Vec<String>,
}

pub fn write(cx: &Context, bundle: Bundle, mut names: Names) -> Result<Written> {
    let Bundle { mut body, api, is_strict, .. } = bundle;
    let session = cx.session;
    let mut helpers = session.downlevel(&mut body)?;
    builtins::redirect_in_helpers(cx, &mut helpers);
    let services = builtins::redirect(cx, &mut body);
    names.yield_to_globals(&helpers, &|name, _| name.starts_with(char::is_uppercase));
    body.splice(0..0, helpers);

    let mut stmts = Vec::from_iter(is_strict.then(|| ast::statement(ast::string("use strict"))));
    let parts = parts_in(cx, &body);
    stmts.extend(runtime_of(cx, &parts)?);
    stmts.extend(divide(cx, body, api)?);
    names.yield_to_globals(&stmts, &|_, context| builtins::is_global(cx, context));

    let parameters =
        ["$WebAssembly", "$host"].map(|name| Ident::new(name.into(), Default::default(), session.free));
    let body = vec![ast::statement(ast::function(parameters, stmts).into())];
    let program =
        session.print_compiled(Program::Script(Script { body, ..Script::default() }), &|id| names.keeps(id));
    session
        .check_es5(&program)
        .map_err(|error| error.remedy("reach cannot compile this to ES5; rewrite it with a [patch]"))?;
    let function = program.trim_end_matches(';').strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let function = function.ok_or_else(|| Error::bug("the glue was not printed as one function"))?;
    let late = LATE_PARTS.iter().filter(|(part, _)| parts.contains(&Atom::from(*part)));
    Ok(Written {
        script: function.to_owned(),
        host_services: services.into_iter().collect(),
        late_builtins: late.map(|(_, path)| path.to_string()).collect(),
    })
}

fn parts_in(cx: &Context, body: &[Stmt]) -> BTreeSet<Atom> {
    let mut parts = BTreeSet::new();
    walk::each_ident(body, &mut |name| {
        if name.ctxt == cx.runtime {
            parts.insert(name.sym.clone());
        }
    });
    parts
}

fn runtime_of(cx: &Context, parts: &BTreeSet<Atom>) -> Result<Vec<Stmt>> {
    let mut program =
        Program::Script(cx.session.parse_script(&runtime::PARTS.source(parts.iter().map(|name| &**name)))?);
    cx.session.resolve(&mut program, cx.runtime);
    Ok(program.expect_script().body)
}

/// Moves what follows the marker into `finish`. Its declarations stay outside, for the imports to see.
fn divide(cx: &Context, mut body: Vec<Stmt>, api: Ident) -> Result<Vec<Stmt>> {
    let position = body.iter().position(|stmt| split::is_marker(cx, stmt));
    let mut later = body
        .split_off(position.ok_or_else(|| Error::bug("the glue lost its point of instantiation"))?)
        .into_iter();
    let imports = later
        .next()
        .and_then(|marker| marker.expr()?.expr.call()?.args.pop())
        .expect("a marker has one argument");
    let mut finish = Vec::new();
    for mut stmt in later {
        match stmt {
            Stmt::Decl(Decl::Fn(_)) => body.push(stmt),
            _ => {
                hoist_variables(&mut stmt, &mut body);
                finish.push(stmt);
            }
        }
    }
    finish.push(ast::returns(api.into()));
    let finish = ast::function([cx.part("$exports")], finish);
    body.push(ast::returns(ast::object([
        ast::property("imports", *imports.expr),
        ast::property("finish", finish.into()),
    ])));
    Ok(body)
}

/// Turns each `var` statement into assignments, and adds its bare declarations to `outside`.
fn hoist_variables(stmt: &mut Stmt, outside: &mut Vec<Stmt>) {
    match stmt {
        Stmt::Decl(Decl::Var(variable)) => {
            let mut stmts = Vec::new();
            for declarator in variable.decls.take() {
                let name = declarator.name.expect_ident().id;
                stmts.extend(declarator.init.map(|value| ast::statement(ast::assign(name.clone(), *value))));
                outside.push(ast::var(name, None));
            }
            *stmt = if stmts.len() == 1 {
                stmts.remove(0)
            } else {
                BlockStmt { stmts, ..BlockStmt::default() }.into()
            };
        }
        Stmt::Block(block) => block.stmts.iter_mut().for_each(|inner| hoist_variables(inner, outside)),
        Stmt::If(choice) => std::iter::once(&mut choice.cons)
            .chain(&mut choice.alt)
            .for_each(|inner| hoist_variables(inner, outside)),
        Stmt::Try(attempt) => {
            let TryStmt { block, handler, finalizer, .. } = &mut **attempt;
            let blocks = std::iter::once(block)
                .chain(handler.as_mut().map(|handler| &mut handler.body))
                .chain(finalizer);
            blocks.flat_map(|block| &mut block.stmts).for_each(|inner| hoist_variables(inner, outside));
        }
        _ => {}
    }
}
