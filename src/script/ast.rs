//! Short ways to build and to match the few shapes of swc's tree that reach deals in.

use swc_atoms::Atom;
use swc_common::DUMMY_SP;
use swc_ecma_ast::*;

pub fn string(text: &str) -> Expr {
    Expr::Lit(Lit::Str(text.into()))
}

pub fn member(object: impl Into<Expr>, name: &str) -> MemberExpr {
    let prop = match is_plain_name(name) {
        true => MemberProp::Ident(name.into()),
        false => MemberProp::Computed(ComputedPropName { span: DUMMY_SP, expr: string(name).into() }),
    };
    MemberExpr { span: DUMMY_SP, obj: Box::new(object.into()), prop }
}

pub fn call(callee: impl Into<Expr>, args: impl IntoIterator<Item = Expr>) -> Expr {
    let args = args.into_iter().map(ExprOrSpread::from).collect();
    CallExpr { callee: Callee::Expr(Box::new(callee.into())), args, ..CallExpr::default() }.into()
}

pub fn binary(left: impl Into<Expr>, op: BinaryOp, right: impl Into<Expr>) -> Expr {
    BinExpr { span: DUMMY_SP, op, left: Box::new(left.into()), right: Box::new(right.into()) }.into()
}

pub fn assign(target: impl Into<AssignTarget>, value: Expr) -> Expr {
    AssignExpr { span: DUMMY_SP, op: op!("="), left: target.into(), right: value.into() }.into()
}

pub fn statement(expr: Expr) -> Stmt {
    ExprStmt { span: DUMMY_SP, expr: expr.into() }.into()
}

pub fn returns(value: Expr) -> Stmt {
    ReturnStmt { span: DUMMY_SP, arg: Some(value.into()) }.into()
}

pub fn var(name: Ident, value: Option<Expr>) -> Stmt {
    let declarator =
        VarDeclarator { span: DUMMY_SP, name: name.into(), init: value.map(Box::new), definite: false };
    VarDecl { decls: vec![declarator], ..VarDecl::default() }.into()
}

pub fn function(params: impl IntoIterator<Item = Ident>, stmts: Vec<Stmt>) -> Box<Function> {
    let params = params.into_iter().map(|name| Pat::from(name).into()).collect();
    Box::new(Function { params, body: Some(FunctionBody { span: DUMMY_SP, stmts }), ..Function::default() })
}

pub fn property(name: &str, value: Expr) -> Prop {
    Prop::KeyValue(KeyValueProp { key: key(name), value: value.into() })
}

pub fn getter(name: &str, value: Expr) -> Prop {
    Prop::Getter(GetterProp { span: DUMMY_SP, key: key(name), function: function([], vec![returns(value)]) })
}

pub fn object(props: impl IntoIterator<Item = Prop>) -> Expr {
    ObjectLit { span: DUMMY_SP, props: props.into_iter().map(PropOrSpread::from).collect() }.into()
}

fn key(name: &str) -> PropName {
    match name {
        // Only a computed key defines this property instead of setting the prototype.
        "__proto__" => PropName::Computed(ComputedPropName { span: DUMMY_SP, expr: string(name).into() }),
        _ if is_plain_name(name) => PropName::Ident(name.into()),
        _ => PropName::Str(name.into()),
    }
}

fn is_plain_name(name: &str) -> bool {
    name.bytes().next().is_some_and(Ident::is_valid_ascii_start)
        && name.bytes().all(Ident::is_valid_ascii_continue)
}

/// The value of a string literal, or of a template without substitutions, `String.raw` or plain.
pub fn text(expr: &Expr) -> Option<&Atom> {
    match expr {
        Expr::Lit(Lit::Str(literal)) => literal.value.as_atom(),
        Expr::Tpl(template) if template.exprs.is_empty() => template.quasis[0].cooked.as_ref()?.as_atom(),
        Expr::TaggedTpl(tagged) if tagged.tpl.exprs.is_empty() => {
            let (object, name) = named_member(&tagged.tag)?;
            (object.is_ident_ref_to("String") && name == "raw").then(|| &tagged.tpl.quasis[0].raw)
        }
        _ => None,
    }
}

/// The `name` of `object.name` or `object["name"]`.
pub fn member_name(member: &MemberExpr) -> Option<&Atom> {
    match &member.prop {
        MemberProp::Ident(name) => Some(&name.sym),
        MemberProp::Computed(computed) => text(&computed.expr),
        MemberProp::PrivateName(_) => None,
    }
}

pub fn named_member(expr: &Expr) -> Option<(&Expr, &Atom)> {
    let member = expr.as_member()?;
    Some((&member.obj, member_name(member)?))
}

pub fn key_name(key: &PropName) -> Option<&Atom> {
    match key {
        PropName::Ident(name) => Some(&name.sym),
        PropName::Str(literal) => literal.value.as_atom(),
        PropName::Computed(computed) => text(&computed.expr),
        PropName::Num(_) | PropName::BigInt(_) => None,
    }
}

pub fn property_name(prop: &Prop) -> Option<&Atom> {
    match prop {
        Prop::Shorthand(ident) => Some(&ident.sym),
        Prop::KeyValue(KeyValueProp { key, .. })
        | Prop::Method(MethodProp { key, .. })
        | Prop::Getter(GetterProp { key, .. }) => key_name(key),
        Prop::Setter(_) | Prop::Assign(_) => None,
    }
}

/// The callee and arguments of a call or a `new`.
pub fn invocation(expr: &Expr) -> Option<(&Expr, &[ExprOrSpread])> {
    match expr {
        Expr::Call(call) => Some((call.callee.as_expr()?, &call.args)),
        Expr::New(new) => Some((&new.callee, new.args.as_deref().unwrap_or_default())),
        _ => None,
    }
}

/// The two sides of `variable = value`.
pub fn variable_assignment(expr: &Expr) -> Option<(&Ident, &Expr)> {
    let assign = expr.as_assign().filter(|assign| assign.op == op!("="))?;
    Some((&assign.left.as_simple()?.as_ident()?.id, &assign.right))
}

/// The two sides of `object.member = value`.
pub fn member_assignment(expr: &Expr) -> Option<(&MemberExpr, &Expr)> {
    let assign = expr.as_assign().filter(|assign| assign.op == op!("="))?;
    Some((assign.left.as_simple()?.as_member()?, &assign.right))
}

/// The name and value of a statement that declares one variable.
pub fn sole_variable(stmt: &Stmt) -> Option<(&Ident, Option<&Expr>)> {
    let [declarator] = &stmt.as_decl()?.as_var()?.decls[..] else { return None };
    Some((&declarator.name.as_ident()?.id, declarator.init.as_deref()))
}

/// Undoes a minifier's joining of statements: `a, b;`, `return a, b;` and `var a, b;`.
pub fn separate(stmts: &mut Vec<Stmt>) {
    fn push(stmt: Stmt, list: &mut Vec<Stmt>) {
        match stmt {
            Stmt::Expr(ExprStmt { expr, .. }) if expr.is_seq() => {
                expr.expect_seq().exprs.into_iter().for_each(|expr| push(statement(*expr), list));
            }
            Stmt::Return(ReturnStmt { arg: Some(value), .. }) if value.is_seq() => {
                let mut exprs = value.expect_seq().exprs;
                let last = exprs.pop();
                exprs.into_iter().for_each(|expr| push(statement(*expr), list));
                list.push(ReturnStmt { span: DUMMY_SP, arg: last }.into());
            }
            Stmt::Decl(Decl::Var(mut var)) if var.decls.len() > 1 => {
                for declarator in std::mem::take(&mut var.decls) {
                    list.push(VarDecl { decls: vec![declarator], ..*var }.into());
                }
            }
            _ => list.push(stmt),
        }
    }
    let joined = std::mem::replace(stmts, Vec::with_capacity(stmts.len()));
    joined.into_iter().for_each(|stmt| push(stmt, stmts));
}
