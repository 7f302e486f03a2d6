//! Patches for what glue assumes of the one host that it was written for.

use swc_common::util::take::Take;
use swc_ecma_ast::*;

use crate::glue::Context;
use crate::script::{ast, walk};

fn is_codec(name: &str) -> bool {
    matches!(name, "TextDecoder" | "TextEncoder")
}

/// A call of some form of `require` with `"util"`.
fn is_util(expr: &Expr) -> bool {
    let module = expr.as_call().and_then(|call| ast::text(&call.args.first()?.expr));
    module.is_some_and(|module| module == "util" || module == "node:util")
}

/// `require("util").TextDecoder`
pub fn codec(cx: &Context, expr: &mut Expr) -> bool {
    let name = ast::named_member(expr).filter(|(object, name)| is_codec(name) && is_util(object));
    name.map(|(_, name)| cx.part(&format!("${name}"))).map(|part| *expr = part.into()).is_some()
}

/// `const { TextDecoder, TextEncoder } = require("util")` becomes one variable for each name.
pub fn unpacked_codecs(cx: &Context, declarators: &mut Vec<VarDeclarator>) -> bool {
    let found = declarators.iter().enumerate().find_map(|(position, declarator)| {
        declarator.init.as_deref().filter(|value| is_util(value))?;
        let variables = declarator.name.as_object()?.props.iter().map(|prop| {
            let (name, variable) = match prop {
                ObjectPatProp::Assign(prop) => (&prop.key.sym, prop.key.clone().into()),
                ObjectPatProp::KeyValue(prop) => (ast::key_name(&prop.key)?, (*prop.value).clone()),
                ObjectPatProp::Rest(_) => return None,
            };
            let value: Expr = match is_codec(name) {
                true => cx.part(&format!("${name}")).into(),
                false => ast::member(ast::call(cx.part("$util"), []), name).into(),
            };
            Some(VarDeclarator { name: variable, init: Some(value.into()), ..VarDeclarator::dummy() })
        });
        Some((position, variables.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?))
    });
    found.map(|(position, variables)| drop(declarators.splice(position..=position, variables))).is_some()
}

/// A classic script works out the module's URL from `document.currentScript`, which it no longer is.
pub fn script_source(cx: &Context, stmt: &mut Stmt) -> bool {
    if !stmt.is_if_stmt()
        && !stmt
            .as_expr()
            .is_some_and(|stmt| stmt.expr.is_bin() || stmt.expr.is_cond() || stmt.expr.is_assign())
    {
        return false;
    }
    let (mut reads_script, mut makes_url) = (false, false);
    walk::each_eager_expr(stmt, &mut |expr| {
        reads_script |= cx.session.member_of_global(expr, "document") == Some("currentScript");
        makes_url |= cx.session.is_global(expr, "URL");
    });
    if reads_script && makes_url {
        *stmt = Stmt::dummy();
    }
    reads_script && makes_url
}
