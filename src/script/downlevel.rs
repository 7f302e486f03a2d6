//! Compiles a tree to ES5 with swc's passes, running only those that have something to do.

use bitflags::bitflags;
use swc_common::Span;
use swc_common::comments::NoopComments;
use swc_common::util::take::Take;
use swc_ecma_ast::*;
use swc_ecma_transforms_base::helpers::inject_helpers;
use swc_ecma_transforms_compat::{es2015, es2017, es2018, es2020, es2021, es2022};
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::{Session, ast, es5, walk};
use crate::error::Result;

bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Syntax: u16 {
        const CLASS_FIELDS = 1;
        const LOGICAL_ASSIGNMENT = 1 << 1;
        const OPTIONAL = 1 << 2;
        const OBJECT_SPREAD = 1 << 3;
        const ASYNC = 1 << 4;
        const GENERATOR = 1 << 5;
        const TEMPLATE = 1 << 6;
        const CLASS = 1 << 7;
        const NEW_TARGET = 1 << 8;
        const SPREAD = 1 << 9;
        const SUPER = 1 << 10;
        const FOR_OF = 1 << 11;
        const PATTERN = 1 << 12;
        const COMPUTED_KEY = 1 << 13;
        const BLOCK_FUNCTION = 1 << 14;
    }
}

impl Session {
    /// Rewrites a resolved script as ES5, and returns the helper functions that it now calls.
    /// BigInt literals and `**` need a runtime, so they are the caller's to remove.
    pub fn downlevel(&self, body: &mut Vec<Stmt>) -> Result<Vec<Stmt>> {
        let mut census = Census::default();
        body.visit_mut_with(&mut census);
        let mut program = Program::Script(Script { body: body.take(), ..Script::default() });
        let mut run = |wanted: Syntax, pass: &mut dyn Pass| {
            if wanted.is_empty() || census.0.intersects(wanted) {
                pass.process(&mut program);
            }
        };
        let (mark, always) = (self.unresolved, Syntax::empty());
        // Later passes also clean up after earlier ones, which write newer syntax themselves.
        let fields = Syntax::CLASS_FIELDS;
        let rewritten = fields | Syntax::OBJECT_SPREAD | Syntax::ASYNC;
        run(fields, &mut es2022::es2022(Default::default(), mark));
        run(Syntax::LOGICAL_ASSIGNMENT, &mut es2021::es2021());
        run(Syntax::OPTIONAL | Syntax::LOGICAL_ASSIGNMENT, &mut es2020::es2020(Default::default(), mark));
        run(Syntax::OBJECT_SPREAD, &mut es2018::es2018(Default::default()));
        run(Syntax::ASYNC, &mut es2017::es2017(Default::default(), mark));
        run(Syntax::BLOCK_FUNCTION, &mut es2015::block_scoped_functions());
        run(Syntax::TEMPLATE, &mut es2015::template_literal(Default::default()));
        run(Syntax::CLASS, &mut es2015::classes(Default::default()));
        run(Syntax::NEW_TARGET, &mut es2015::new_target());
        run(Syntax::SPREAD | Syntax::SUPER | fields, &mut es2015::spread(Default::default(), mark));
        run(Syntax::SUPER, &mut es2015::object_super());
        run(Syntax::FOR_OF, &mut es2015::for_of(Default::default()));
        run(Syntax::PATTERN | rewritten, &mut es2015::parameters(Default::default(), mark));
        run(always, &mut es2015::arrow(mark));
        run(Syntax::COMPUTED_KEY | rewritten, &mut es2015::computed_properties(Default::default()));
        run(Syntax::PATTERN | rewritten, &mut es2015::destructuring(Default::default()));
        run(always, &mut es2015::block_scoping(mark));
        run(Syntax::ASYNC | Syntax::GENERATOR, &mut es2015::generator::generator(mark, NoopComments));
        self.check_complaints()?;

        *body = program.expect_script().body;
        body.visit_mut_with(&mut Finish);
        let helpers = Program::Script(Script::default()).apply(inject_helpers(mark));
        Ok(helpers.expect_script().body)
    }
}

/// Notes the syntax in use.
#[derive(Default)]
struct Census(Syntax);

impl Census {
    fn note(&mut self, found: bool, syntax: Syntax) {
        if found {
            self.0 |= syntax;
        }
    }
}

impl VisitMut for Census {
    noop_visit_mut_type!();

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        keep_meaning(expr);
        self.0 |= match expr {
            Expr::Assign(assign) if assign.op.may_short_circuit() => Syntax::LOGICAL_ASSIGNMENT,
            Expr::Assign(assign) if assign.left.is_pat() => Syntax::PATTERN,
            Expr::OptChain(_) | Expr::Bin(BinExpr { op: op!("??"), .. }) => Syntax::OPTIONAL,
            Expr::Arrow(arrow) if arrow.is_async => Syntax::ASYNC,
            Expr::Object(object) if object.props.iter().any(PropOrSpread::is_spread) => Syntax::OBJECT_SPREAD,
            Expr::Tpl(_) | Expr::TaggedTpl(_) => Syntax::TEMPLATE,
            Expr::MetaProp(_) => Syntax::NEW_TARGET,
            Expr::SuperProp(_) => Syntax::SUPER,
            _ => Syntax::empty(),
        };
        expr.visit_mut_children_with(self);
    }

    fn visit_mut_class(&mut self, class: &mut Class) {
        self.0 |= Syntax::CLASS;
        self.note(class.super_class.is_some(), Syntax::SUPER);
        let is_es2015 =
            |member: &ClassMember| member.is_constructor() || member.is_method() || member.is_empty();
        self.note(!class.body.iter().all(is_es2015), Syntax::CLASS_FIELDS);
        class.visit_mut_children_with(self);
    }

    fn visit_mut_function(&mut self, function: &mut Function) {
        self.note(function.is_async, Syntax::ASYNC);
        self.note(function.is_generator, Syntax::GENERATOR);
        function.visit_mut_children_with(self);
    }

    fn visit_mut_block_stmt(&mut self, block: &mut BlockStmt) {
        self.note(
            block.stmts.iter().any(|stmt| matches!(stmt, Stmt::Decl(Decl::Fn(_)))),
            Syntax::BLOCK_FUNCTION,
        );
        block.visit_mut_children_with(self);
    }

    fn visit_mut_for_of_stmt(&mut self, stmt: &mut ForOfStmt) {
        self.0 |= Syntax::FOR_OF;
        stmt.visit_mut_children_with(self);
    }

    fn visit_mut_pat(&mut self, pat: &mut Pat) {
        self.note(!pat.is_ident(), Syntax::PATTERN);
        pat.visit_mut_children_with(self);
    }

    fn visit_mut_object_pat_prop(&mut self, prop: &mut ObjectPatProp) {
        self.note(prop.is_rest(), Syntax::OBJECT_SPREAD);
        prop.visit_mut_children_with(self);
    }

    fn visit_mut_expr_or_spread(&mut self, item: &mut ExprOrSpread) {
        self.note(item.spread.is_some(), Syntax::SPREAD);
        item.visit_mut_children_with(self);
    }

    fn visit_mut_prop_name(&mut self, name: &mut PropName) {
        self.note(name.is_computed(), Syntax::COMPUTED_KEY);
        name.visit_mut_children_with(self);
    }

    /// Done here, and early, since swc's generator pass expects a binding.
    fn visit_mut_catch_clause(&mut self, clause: &mut CatchClause) {
        clause.param.get_or_insert_with(|| Ident::new_private("error".into(), clause.span).into());
        clause.visit_mut_children_with(self);
    }
}

/// Rewrites what swc's passes would compile to something that old engines get wrong.
fn keep_meaning(expr: &mut Expr) {
    match expr {
        // An engine that lacks the syntax then fails, and only if it gets this far. swc would imitate
        // named groups through symbols that such an engine ignores.
        Expr::Lit(Lit::Regex(regex)) if !es5::is_es5_regex(regex) => {
            *expr = ast::call(Ident::from("RegExp"), [ast::string(&regex.exp), ast::string(&regex.flags)]);
        }
        // These become arguments of `concat`, which in Node 0.12 prefers `valueOf` to `toString`.
        Expr::Tpl(template) => {
            template
                .exprs
                .iter_mut()
                .for_each(|part| **part = ast::call(Ident::from("String"), [*part.take()]));
        }
        _ => {}
    }
}

/// The rewrites that are too small for a pass each.
struct Finish;

impl VisitMut for Finish {
    noop_visit_mut_type!();

    fn visit_mut_object_lit(&mut self, object: &mut ObjectLit) {
        let mut keys = rustc_hash::FxHashSet::default();
        let mut repeats = false;
        for prop in object.props.iter_mut().filter_map(PropOrSpread::as_mut_prop) {
            match &mut **prop {
                Prop::Shorthand(name) => **prop = ast::property(&name.sym.clone(), name.take().into()),
                Prop::Method(method) => {
                    let value = Box::new(method.function.take().into());
                    **prop = Prop::KeyValue(KeyValueProp { key: method.key.take(), value });
                }
                _ => {}
            }
            if let Prop::KeyValue(pair) = &**prop {
                repeats |= ast::key_name(&pair.key).is_some_and(|key| !keys.insert(key.clone()));
            }
        }
        if repeats {
            drop_overwritten_functions(object);
        }
        object.visit_mut_children_with(self);
    }

    /// Drops the `#__PURE__` comment that a class gets.
    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        if call.span.is_pure() {
            call.span = Span::default();
        }
        call.visit_mut_children_with(self);
    }

    /// Drops the name that each method gets, which shortening would make meaningless.
    fn visit_mut_key_value_prop(&mut self, pair: &mut KeyValueProp) {
        if let Expr::Fn(FnExpr { ident: ident @ Some(_), function }) = &mut *pair.value {
            let (id, mut is_used) = (ident.as_ref().map(Ident::to_id), false);
            walk::each_ident(&**function, &mut |name| {
                is_used |= id.as_ref().is_some_and(|id| name.sym == id.0 && name.ctxt == id.1)
            });
            ident.take_if(|_| !is_used);
        }
        pair.visit_mut_children_with(self);
    }

    fn visit_mut_number(&mut self, number: &mut Number) {
        number.raw = None;
    }

    fn visit_mut_str(&mut self, string: &mut Str) {
        string.raw = None;
    }
}

/// Strict ES5 rejects a repeated key. Each repeat that has no effect of its own moves to the first.
fn drop_overwritten_functions(object: &mut ObjectLit) {
    let mut kept: Vec<PropOrSpread> = Vec::new();
    let name = |prop: &PropOrSpread| {
        let pair = prop.as_prop()?.as_key_value()?;
        let is_inert = matches!(*pair.value, Expr::Fn(_) | Expr::Lit(_) | Expr::Ident(_));
        ast::key_name(&pair.key).filter(|_| is_inert).cloned()
    };
    let mut places = rustc_hash::FxHashMap::default();
    for prop in object.props.take() {
        match name(&prop).map(|key| *places.entry(key).or_insert(kept.len())) {
            Some(place) if place < kept.len() => kept[place] = prop,
            _ => kept.push(prop),
        }
    }
    object.props = kept;
}
