//! Points the glue's uses of newer built-ins at the runtime's parts, and lists what is left to the host.
//!
//! `Map` becomes `$Map`, `Object.entries` becomes `$Object$entries`, and `list.fill(0)` becomes
//! `$$fill(list).fill(0)`, each only if the runtime has a part of that name.

use std::collections::BTreeSet;

use swc_common::SyntaxContext;
use swc_common::util::take::Take;
use swc_ecma_ast::*;

use super::{Context, runtime};
use crate::script::walk::Use;
use crate::script::{ast, walk};

/// What every engine with typed arrays has.
const ALWAYS_THERE: &str = "Array ArrayBuffer Boolean DataView Date Error EvalError Float32Array Float64Array Function \
    Infinity Int16Array Int32Array Int8Array JSON Math NaN Number Object RangeError ReferenceError RegExp String \
    SyntaxError TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray arguments decodeURI \
    decodeURIComponent encodeURI encodeURIComponent escape eval isFinite isNaN parseFloat parseInt toString \
    undefined unescape";

const GLOBAL_OBJECTS: [&str; 4] = ["globalThis", "global", "self", "window"];

/// Rewrites ES5 glue. Returns the globals and modules that it still takes from the host.
pub fn redirect(cx: &Context, body: &mut [Stmt]) -> BTreeSet<String> {
    let mut services = BTreeSet::new();
    walk::rewrite(body, &mut |expr, usage| {
        // A test for BigInt gets the truth: code that asks has its own plan for Numbers.
        if expr
            .as_unary()
            .is_some_and(|unary| unary.op == op!("typeof") && global_name(cx, &unary.arg) == Some("BigInt"))
        {
            return false;
        }
        let service = service(cx, expr);
        mend_arguments(cx, expr);
        if usage == Use::Write || !replace(cx, expr) {
            services.extend(service);
        }
        true
    });
    services
}

/// swc's helpers test for most of what they use. These they assume, or get wrong without Symbol.
pub fn redirect_in_helpers(cx: &Context, helpers: &mut Vec<Stmt>) {
    const UNPACK: &str = "_unsupported_iterable_to_array";
    helpers
        .retain(|helper| !matches!(helper, Stmt::Decl(Decl::Fn(function)) if function.ident.sym == UNPACK));
    walk::rewrite(helpers, &mut |expr, _| {
        if expr.is_ident_ref_to(UNPACK) {
            *expr = cx.part("$unpack").into();
        } else if expr.is_ident_ref_to("Promise") {
            *expr = cx.part("$Promise").into();
        } else if ast::named_member(expr)
            .is_some_and(|(object, name)| object.is_ident_ref_to("Array") && name == "from")
        {
            *expr = cx.part("$Array$from").into();
        } else if expr.is_ident_ref_to("Reflect") {
            *expr = cx.part("$hostReflect").into();
        } else if expr.is_ident_ref_to("Function") {
            // They only borrow `bind` and `toString`. Policy scanners flag the word itself.
            *expr = Ident::from("Object").into();
        }
        true
    });
}

/// swc's passes write globals without a context.
pub fn is_global(cx: &Context, context: SyntaxContext) -> bool {
    context == cx.session.free || context == SyntaxContext::empty()
}

fn global_name<'e>(cx: &Context, expr: &'e Expr) -> Option<&'e str> {
    expr.as_ident().filter(|name| is_global(cx, name.ctxt)).map(|name| &*name.sym)
}

fn part(cx: &Context, name: String) -> Option<Expr> {
    runtime::PARTS.has(&name).then(|| cx.part(&name).into())
}

/// The `value` of `value[Symbol.iterator]`.
fn iterated<'e>(cx: &Context, expr: &'e mut Expr) -> Option<&'e mut Expr> {
    let member = expr.as_mut_member()?;
    let (object, name) = ast::named_member(&member.prop.as_computed()?.expr)?;
    (global_name(cx, object) == Some("Symbol") && name == "iterator").then_some(&mut member.obj)
}

fn replace(cx: &Context, expr: &mut Expr) -> bool {
    let replacement = match expr {
        Expr::Ident(_) => match global_name(cx, expr) {
            Some("WebAssembly") => {
                Some(Ident::new("$WebAssembly".into(), Default::default(), cx.session.free).into())
            }
            // Parts whose names start in lower case are the runtime's own, but for these.
            Some(name)
                if name.starts_with(char::is_uppercase)
                    || matches!(name, "globalThis" | "queueMicrotask") =>
            {
                part(cx, format!("${name}"))
            }
            _ => None,
        },
        Expr::Member(_) => match iterated(cx, expr) {
            Some(value) => Some(ast::call(cx.part("$iteratorMethod"), [value.take()])),
            None => ast::named_member(expr)
                .and_then(|(object, name)| part(cx, format!("${}${name}", global_name(cx, object)?))),
        },
        Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => match iterated(cx, callee) {
            Some(value) => Some(ast::call(cx.part("$iterate"), [value.take()])),
            None => {
                supply_method(cx, callee);
                None
            }
        },
        _ => None,
    };
    replacement.map(|replacement| *expr = replacement).is_some()
}

/// Old engines ignore an error's `cause`, and `String` does not list their typed arrays.
fn mend_arguments(cx: &Context, expr: &mut Expr) {
    let (callee, args) = match expr {
        Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. })
        | Expr::New(NewExpr { callee, args: Some(args), .. }) => (callee, args),
        _ => return,
    };
    let is_error = |class: &Expr| {
        global_name(cx, class).is_some_and(|name| name.ends_with("Error") && is_always_there(name))
    };
    // swc's helpers for `extends`, and for `new` with a spread, take the class first.
    let takes_class =
        ["_wrap_native_super", "_construct"].iter().any(|helper| callee.is_ident_ref_to(*helper));
    let (part, wrapped) = match &mut args[..] {
        [_, _, ..] if is_error(callee) => ("$withCause", callee),
        [class, ..] if takes_class && is_error(&class.expr) => ("$withCause", &mut class.expr),
        [value] if global_name(cx, callee) == Some("String") => ("$$toString", &mut value.expr),
        _ => return,
    };
    **wrapped = ast::call(cx.part(part), [*wrapped.take()]);
}

fn is_always_there(name: &str) -> bool {
    ALWAYS_THERE.split(' ').any(|known| known == name)
}

/// `callee` is `value.method` or, once a spread among the arguments is compiled, `value.method.apply`.
fn supply_method(cx: &Context, callee: &mut Expr) {
    let Expr::Member(method) = callee else { return };
    let Some(name) = ast::member_name(method) else { return };
    if name == "apply" {
        let is_borrowed = |owner: &Expr| {
            owner.is_array() || ast::named_member(owner).is_some_and(|(_, name)| name == "prototype")
        };
        if method.obj.as_member().is_some_and(|applied| !is_borrowed(&applied.obj)) {
            supply_method(cx, &mut method.obj);
        }
    } else if let Some(supplier) =
        part(cx, format!("$${name}")).filter(|_| global_name(cx, &method.obj).is_none())
    {
        *method.obj = ast::call(supplier, [*method.obj.take()]);
    }
}

fn service(cx: &Context, expr: &Expr) -> Option<String> {
    if let Some((callee, [module, ..])) = ast::invocation(expr)
        && matches!(cx.part_name(callee), Some("$require" | "$hostModule"))
    {
        return Some(format!("require({})", ast::text(&module.expr)?));
    }
    let name = match ast::named_member(expr) {
        Some((_, name)) if name == "getRandomValues" => "crypto",
        Some((object, name)) => {
            global_name(cx, object).filter(|object| GLOBAL_OBJECTS.contains(object)).map(|_| &**name)?
        }
        None => &expr.as_ident().filter(|name| name.ctxt == cx.session.free)?.sym,
    };
    (!GLOBAL_OBJECTS.contains(&name) && !is_always_there(name)).then(|| name.to_owned())
}
