//! Works out what the glue's variables hold, from how they are assigned and used, never their names.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};

use super::bundle::{Bundle, Format};
use super::{Context, files};
use crate::script::{ast, walk};

/// The key of the options object that init takes since wasm-bindgen 0.2.93.
const INIT_OPTION: &str = "module_or_path";

#[derive(Default)]
pub struct Survey {
    /// Bindings made once: at the top level, or in a function that is called where it stands.
    pub outer: FxHashSet<Id>,
    /// Variables that hold the instance's exports.
    pub export_holders: FxHashSet<Id>,
    /// Variables that hold the package's API, or an object whose members are copied into it.
    pub api_holders: FxHashSet<Id>,
    /// The parameters of each function that is declared under a name.
    pub parameters: FxHashMap<Id, Vec<Option<Id>>>,
    pub classes: FxHashSet<Id>,
    /// The name of each class that is an expression, which is a binding apart from its variable.
    pub class_names: FxHashSet<Id>,
    /// Modules that the wasm imports from, and that the glue never names.
    pub unnamed_modules: FxHashSet<Atom>,
    unpacks_init_option: bool,
    packs_init_option: bool,
}

impl Survey {
    /// Also separates joined statements, so that each declaration is one statement from here on.
    pub fn of(cx: &Context, bundle: &mut Bundle) -> Self {
        let mut surveyor = Surveyor {
            cx,
            survey: Survey::default(),
            is_outer: true,
            next_is_outer: false,
            copies: Vec::new(),
            carried: Vec::new(),
            calls: Vec::new(),
            results: FxHashMap::default(),
            factory_exports: Vec::new(),
        };
        surveyor.survey.unnamed_modules =
            files::import_modules(cx.module).into_iter().map(Atom::from).collect();
        surveyor.survey.export_holders.extend(bundle.wasm.iter().map(Ident::to_id));
        surveyor.survey.api_holders.insert(bundle.api.to_id());
        bundle.body.visit_mut_with(&mut surveyor);
        if bundle.format == Format::CommonJs {
            surveyor.survey.api_holders.extend(surveyor.factory_exports.drain(..));
        }
        surveyor.finish()
    }

    /// A wrapper that makes the options object by itself does not want one.
    pub fn init_takes_object(&self) -> bool {
        self.unpacks_init_option && !self.packs_init_option
    }

    pub fn holds_exports(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Ident(name) => self.export_holders.contains(&name.to_id()),
            _ => is_exports_member(expr),
        }
    }

    pub fn holds_api(&self, expr: &Expr) -> bool {
        expr.as_ident().is_some_and(|name| self.api_holders.contains(&name.to_id()))
    }
}

pub fn is_exports_member(expr: &Expr) -> bool {
    ast::named_member(expr).is_some_and(|(_, name)| name == "exports")
}

struct Surveyor<'a> {
    cx: &'a Context<'a>,
    survey: Survey,
    is_outer: bool,
    /// Whether the next function is called where it stands, or by one that is.
    next_is_outer: bool,
    /// `(to, from)` for each `to = from`.
    copies: Vec<(Id, Id)>,
    /// `(to, from)` where `to` gets a value made from the object in `from`.
    carried: Vec<(Id, Id)>,
    /// `(function, position, argument)`.
    calls: Vec<(Id, usize, Id)>,
    /// Outer variables that get a call's result, and whether only exports are read from each.
    results: FxHashMap<Id, Option<bool>>,
    /// What UMD's factory fills or returns.
    factory_exports: Vec<Id>,
}

/// The parameters and statements of a function that is an expression.
fn function_parts(expr: &Expr) -> Option<(Vec<Option<Id>>, &[Stmt])> {
    match expr {
        Expr::Fn(function) => Some((parameters(&function.function), &function.function.body.as_ref()?.stmts)),
        Expr::Arrow(arrow) => {
            let stmts = arrow.body.as_function_body().map_or(&[][..], |body| &body.stmts);
            Some((arrow.params.iter().map(|pat| Some(pat.as_ident()?.to_id())).collect(), stmts))
        }
        _ => None,
    }
}

fn parameters(function: &Function) -> Vec<Option<Id>> {
    function.params.iter().map(|param| Some(param.pat.as_ident()?.to_id())).collect()
}

/// The variables whose objects make up the value of `expr`.
fn carriers(expr: &Expr, found: &mut Vec<Id>) {
    match expr {
        Expr::Ident(name) => found.push(name.to_id()),
        Expr::Seq(sequence) => sequence.exprs.last().into_iter().for_each(|last| carriers(last, found)),
        Expr::Assign(assign) => carriers(&assign.right, found),
        Expr::Call(call) => match call.callee.as_expr().and_then(|callee| function_parts(callee)) {
            Some((_, stmts)) => returned_carriers(stmts, found),
            None => call.args.iter().for_each(|arg| carriers(&arg.expr, found)),
        },
        _ => {}
    }
}

fn returned_carriers(stmts: &[Stmt], found: &mut Vec<Id>) {
    stmts
        .iter()
        .filter_map(|stmt| stmt.as_return_stmt()?.arg.as_deref())
        .for_each(|value| carriers(value, found));
}

impl Surveyor<'_> {
    fn note_assignment(&mut self, to: Id, value: &Expr) {
        match value {
            Expr::Ident(from) => self.copies.push((to, from.to_id())),
            _ if is_exports_member(value) => drop(self.survey.export_holders.insert(to)),
            Expr::Class(_) => drop(self.survey.classes.insert(to)),
            Expr::Fn(_) | Expr::Arrow(_) => {
                self.survey.parameters.extend(function_parts(value).map(|parts| (to, parts.0)))
            }
            Expr::Call(_) | Expr::Await(_) | Expr::Seq(_) | Expr::Assign(_)
                if self.survey.outer.contains(&to) =>
            {
                let mut found = Vec::new();
                carriers(value, &mut found);
                self.carried.extend(found.into_iter().map(|from| (to.clone(), from)));
                self.results.entry(to).or_default();
            }
            _ => {}
        }
    }

    fn note_call(&mut self, call: &CallExpr) {
        let Some(callee) = call.callee.as_expr() else { return };
        if let Expr::Ident(function) = &**callee {
            let args = call
                .args
                .iter()
                .enumerate()
                .filter_map(|(position, arg)| Some((position, arg.expr.as_ident()?)));
            self.calls.extend(args.map(|(position, arg)| (function.to_id(), position, arg.to_id())));
        }
    }

    fn note_read(&mut self, object: &Ident, name: &str) {
        let is_export = self.cx.exports.contains(name);
        if is_export && name.starts_with("__wbindgen") && object.ctxt != self.cx.session.free {
            self.survey.export_holders.insert(object.to_id());
        }
        if let Some(only_exports) = self.results.get_mut(&object.to_id()) {
            *only_exports = Some(only_exports.unwrap_or(true) && is_export);
        }
    }

    fn declare(&mut self, name: &Ident) {
        if self.is_outer {
            self.survey.outer.insert(name.to_id());
        }
    }

    fn in_function(&mut self, visit: impl FnOnce(&mut Self)) {
        let is_outer = std::mem::take(&mut self.next_is_outer);
        let outside = std::mem::replace(&mut self.is_outer, is_outer);
        visit(self);
        self.is_outer = outside;
    }

    fn finish(self) -> Survey {
        let Self { mut survey, mut copies, mut carried, calls, results, .. } = self;
        carried.extend(copies.iter().flat_map(|(a, b)| [(a.clone(), b.clone()), (b.clone(), a.clone())]));
        spread(&mut survey.api_holders, carried);

        for (function, position, argument) in calls {
            let parameter = survey.parameters.get(&function).and_then(|all| all.get(position)?.clone());
            copies.extend(parameter.map(|parameter| (parameter, argument)));
        }
        survey
            .export_holders
            .extend(results.into_iter().filter(|(_, only)| *only == Some(true)).map(|(id, _)| id));
        spread(&mut survey.export_holders, copies.into_iter().map(|(to, from)| (from, to)).collect());
        survey
    }
}

/// Adds all that `edges` lead to from `set`.
fn spread(set: &mut FxHashSet<Id>, edges: Vec<(Id, Id)>) {
    let mut targets: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    edges.into_iter().for_each(|(from, to)| targets.entry(from).or_default().push(to));
    let mut unvisited: Vec<Id> = set.iter().cloned().collect();
    while let Some(id) = unvisited.pop() {
        unvisited.extend(targets.remove(&id).into_iter().flatten().filter(|to| set.insert(to.clone())));
    }
}

impl VisitMut for Surveyor<'_> {
    noop_visit_mut_type!();

    fn visit_mut_stmts(&mut self, stmts: &mut Vec<Stmt>) {
        ast::separate(stmts);
        // Declared first, since a function may assign a variable that follows it.
        for variable in stmts.iter().filter_map(|stmt| stmt.as_decl()?.as_var()) {
            variable
                .decls
                .iter()
                .for_each(|declarator| walk::each_binding(&declarator.name, &mut |name| self.declare(name)));
        }
        stmts.visit_mut_children_with(self);
    }

    fn visit_mut_fn_decl(&mut self, declaration: &mut FnDecl) {
        self.declare(&declaration.ident);
        self.survey.parameters.insert(declaration.ident.to_id(), parameters(&declaration.function));
        declaration.visit_mut_children_with(self);
    }

    fn visit_mut_class_decl(&mut self, declaration: &mut ClassDecl) {
        self.declare(&declaration.ident);
        self.survey.classes.insert(declaration.ident.to_id());
        self.survey.class_names.insert(declaration.ident.to_id());
        declaration.visit_mut_children_with(self);
    }

    fn visit_mut_class_expr(&mut self, class: &mut ClassExpr) {
        self.survey.class_names.extend(class.ident.iter().map(Ident::to_id));
        class.visit_mut_children_with(self);
    }

    fn visit_mut_var_declarator(&mut self, declarator: &mut VarDeclarator) {
        if let (Pat::Ident(name), Some(value)) = (&declarator.name, &mut declarator.init) {
            // An anonymous class takes its variable's name, which compiling it would lose.
            if let Expr::Class(class) = &mut **value {
                class.ident.get_or_insert_with(|| Ident::new_private(name.sym.clone(), name.span));
            }
            self.note_assignment(name.to_id(), value);
        }
        declarator.visit_mut_children_with(self);
    }

    fn visit_mut_object_pat_prop(&mut self, prop: &mut ObjectPatProp) {
        let (key, variable) = match &*prop {
            ObjectPatProp::Assign(prop) => (Some(&prop.key.sym), Some(&prop.key)),
            ObjectPatProp::KeyValue(prop) => (ast::key_name(&prop.key), prop.value.as_ident()),
            ObjectPatProp::Rest(_) => (None, None),
        };
        match key.map(|key| &**key) {
            Some(INIT_OPTION) => self.survey.unpacks_init_option = true,
            Some("exports") => self.survey.export_holders.extend(variable.map(|name| name.to_id())),
            _ => {}
        }
        prop.visit_mut_children_with(self);
    }

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        if let Some((to, value)) = ast::variable_assignment(expr) {
            self.note_assignment(to.to_id(), value);
        } else if let Some((Expr::Ident(object), name)) = ast::named_member(expr) {
            self.survey.unpacks_init_option |= name == INIT_OPTION;
            self.note_read(object, name);
        } else if let Expr::Object(object) = expr {
            let mut keys = object.props.iter().filter_map(|prop| ast::property_name(prop.as_prop()?));
            self.survey.packs_init_option |= keys.any(|key| key == INIT_OPTION);
        } else if let Some(text) = ast::text(expr) {
            self.survey.unnamed_modules.remove(text);
        }
        expr.visit_mut_children_with(self);
    }

    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        self.note_call(call);
        let is_function = |expr: &Expr| expr.is_fn_expr() || expr.is_arrow();
        let is_immediate = self.is_outer && call.callee.as_expr().is_some_and(|callee| is_function(callee));
        self.next_is_outer = is_immediate;
        call.callee.visit_mut_with(self);
        for arg in &mut call.args {
            self.next_is_outer = is_immediate && is_function(&arg.expr);
            if let Some((parameters, stmts)) = function_parts(&arg.expr).filter(|_| is_immediate) {
                self.factory_exports.extend(parameters.into_iter().next().flatten());
                returned_carriers(stmts, &mut self.factory_exports);
            }
            arg.visit_mut_with(self);
        }
    }

    fn visit_mut_function(&mut self, function: &mut Function) {
        self.in_function(|this| function.visit_mut_children_with(this));
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        self.in_function(|this| arrow.visit_mut_children_with(this));
    }

    fn visit_mut_constructor(&mut self, constructor: &mut Constructor) {
        self.in_function(|this| constructor.visit_mut_children_with(this));
    }

    fn visit_mut_ident_name(&mut self, name: &mut IdentName) {
        self.survey.unnamed_modules.remove(&name.sym);
    }

    fn visit_mut_str(&mut self, literal: &mut Str) {
        if let Some(text) = literal.value.as_atom() {
            self.survey.unnamed_modules.remove(text);
        }
    }
}
