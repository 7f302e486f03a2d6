//! Which top-level values can be left out when nothing uses them.

use swc_ecma_ast::*;

use super::Context;
use crate::script::ast;

const PURE_CONSTRUCTORS: &[&str] =
    &["FinalizationRegistry", "Map", "Set", "TextDecoder", "TextEncoder", "WeakMap"];

/// Reading a property counts as pure: glue has no getters with effects.
pub fn is_pure(cx: &Context, expr: &Expr) -> bool {
    let pure = |expr: &Expr| is_pure(cx, expr);
    match expr {
        Expr::Lit(_) | Expr::Ident(_) | Expr::Fn(_) | Expr::Arrow(_) | Expr::This(_) => true,
        Expr::Class(class) => is_pure_class(cx, &class.class),
        Expr::Tpl(template) => template.exprs.is_empty(),
        Expr::Unary(unary) => unary.op != op!("delete") && pure(&unary.arg),
        Expr::Bin(binary) => pure(&binary.left) && pure(&binary.right),
        Expr::Cond(choice) => pure(&choice.test) && pure(&choice.cons) && pure(&choice.alt),
        Expr::Member(member) => {
            pure(&member.obj) && member.prop.as_computed().is_none_or(|key| pure(&key.expr))
        }
        Expr::Array(array) => {
            array.elems.iter().flatten().all(|item| item.spread.is_none() && pure(&item.expr))
        }
        Expr::Object(object) => object.props.iter().all(|prop| match prop.as_prop().map(|prop| &**prop) {
            Some(Prop::KeyValue(pair)) => is_pure_key(cx, &pair.key) && pure(&pair.value),
            Some(other) => ast::property_name(other).is_some(),
            None => false,
        }),
        _ => ast::invocation(expr).is_some_and(|(callee, args)| {
            let is_pure_callee = match expr {
                // By name alone: glue for Node has its own variables for the codecs.
                Expr::New(_) => callee.as_ident().is_some_and(|name| PURE_CONSTRUCTORS.contains(&&*name.sym)),
                _ => {
                    is_host_module(cx, expr)
                        || cx.session.member_of_global(callee, "Object") == Some("freeze")
                            && args.iter().all(|arg| arg.expr.is_object())
                }
            };
            is_pure_callee && args.iter().all(|arg| arg.spread.is_none() && pure(&arg.expr))
        }),
    }
}

pub fn is_pure_class(cx: &Context, class: &Class) -> bool {
    class.super_class.as_deref().is_none_or(|parent| is_pure(cx, parent))
        && class.body.iter().all(|member| match member {
            ClassMember::Method(method) => is_pure_key(cx, &method.key),
            ClassMember::ClassProp(field) => !field.is_static && is_pure_key(cx, &field.key),
            ClassMember::PrivateProp(field) => !field.is_static,
            other => !other.is_static_block(),
        })
}

fn is_pure_key(cx: &Context, key: &PropName) -> bool {
    key.as_computed().is_none_or(|key| is_pure(cx, &key.expr))
}

/// `require("fs")`, or a member of it.
pub fn is_host_module(cx: &Context, expr: &Expr) -> bool {
    match expr {
        Expr::Member(member) => is_host_module(cx, &member.obj),
        _ => ast::invocation(expr).is_some_and(|(callee, _)| {
            matches!(cx.part_name(callee), Some("$require" | "$hostModule" | "$util"))
        }),
    }
}
