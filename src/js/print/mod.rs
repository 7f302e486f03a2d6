//! Prints one function as compact ES5.
//!
//! Besides its registers a function may use `$` for a value just loaded, `_` for its index, and `__`
//! for the next case of the dispatch loop, whose label is `_`.

mod access;
mod control;
mod expression;

use rustc_hash::FxHashSet;

use super::context::Context;
use super::helper::Helper;
use super::ir::{Callee, Effect, Function, Id, Op, View};
use super::names::{self, Member, Name, Names};
use super::placement::{Place, Placement};
use super::registers::Registers;
use super::structure::{Scopes, Structure};
use super::views::{self, CachedViews};
pub use expression::write_float;
use expression::{Precedence, Want};

/// Node 0.12's optimiser takes quadratic time on a dispatch loop, and leaves a function with a `try` alone.
const MAX_OPTIMISED_CASES: u32 = 1000;

pub struct Printed {
    pub text: String,
    /// The names that it uses of those declared only on demand.
    pub uses: FxHashSet<Name>,
}

struct Printer<'a> {
    context: &'a Context<'a>,
    /// The wasm function that this one is, or is a piece of.
    owner: Name,
    function: &'a Function,
    placement: &'a Placement,
    registers: &'a Registers,
    structure: &'a Structure,
    views: &'a CachedViews,
    /// Whether a call has run since the cached views were read.
    has_stale_views: bool,
    out: String,
    uses: FxHashSet<Name>,
    uses_value_local: bool,
    uses_index_local: bool,
    scopes: Scopes,
    /// By label, the name it has if it needs one.
    label_names: Vec<u32>,
    named_depth: u32,
    /// The `case` values of each block that ends at one.
    cases: Vec<Vec<control::Case>>,
}

pub fn print(
    context: &Context,
    [owner, name]: [Name; 2],
    function: &Function,
    placement: &Placement,
    registers: &Registers,
    views: &CachedViews,
) -> Printed {
    let structure = Structure::of(function, placement);
    let mut printer = Printer {
        context,
        owner,
        function,
        placement,
        registers,
        structure: &structure,
        views,
        has_stale_views: false,
        out: String::with_capacity(function.code.len() * 6),
        uses: FxHashSet::default(),
        uses_value_local: false,
        uses_index_local: false,
        scopes: Scopes::default(),
        label_names: vec![0; function.labels as usize],
        named_depth: 0,
        cases: Vec::new(),
    };
    if structure.flat_cases > MAX_OPTIMISED_CASES {
        printer.text("try{}finally{}");
    }
    if structure.flat_cases > 0 {
        printer.text("_:for(;;)switch(__){case 0:");
    }
    let mut previous = Id::NONE;
    let readers = views.readers(function, placement);
    for &id in &structure.statements {
        printer.refresh_views(id, &readers);
        printer.statement(id, previous);
        previous = id;
    }
    if structure.flat_cases > 0 {
        printer.text("return}");
    }
    printer.close_brace();
    let mut text = printer.heading(name);
    text.push_str(&printer.out);
    Printed { text, uses: printer.uses }
}

/// Declares variables that are `owner`'s own, beside it.
pub fn declare(context: &Context, owner: Name, names: impl Iterator<Item = Name>) -> Printed {
    let mut text = String::new();
    for name in names {
        text.push_str(if text.is_empty() { "var " } else { "," });
        context.write_name_in(owner, name, &mut text);
    }
    text.push_str(if text.is_empty() { "" } else { ";" });
    Printed { text, uses: FxHashSet::default() }
}

impl Printer<'_> {
    fn heading(&mut self, name: Name) -> String {
        let mut heading = String::with_capacity(self.out.len() + 3 * self.registers.count as usize + 32);
        heading.push_str("function ");
        self.context.write_name_in(self.owner, name, &mut heading);
        heading.push('(');
        let params = self.function.params.len() as u32;
        for register in 0..params {
            heading.push_str(if register > 0 { "," } else { "" });
            names::write_local(register, &mut heading);
        }
        heading.push_str("){");
        let mut separator = "var ";
        let special = [
            (self.uses_value_local, "$"),
            (self.uses_index_local, "_"),
            (self.structure.flat_cases > 0, "__=0"),
        ];
        for (_, name) in special.into_iter().filter(|&(is_used, _)| is_used) {
            heading.extend([std::mem::replace(&mut separator, ","), name]);
        }
        for &view in &self.views.0 {
            heading.push_str(std::mem::replace(&mut separator, ","));
            self.cache_view(view, &mut heading);
        }
        let mut locals = self.registers.names[params as usize..].to_vec();
        locals.sort_by_key(|&name| if name < names::LETTERS { names::LETTERS - name } else { name + 1 });
        for name in locals {
            heading.push_str(std::mem::replace(&mut separator, ","));
            names::write_local(name, &mut heading);
        }
        heading.push_str(if separator == "," { ";" } else { "" });
        heading
    }

    /// `H=W`
    fn cache_view(&mut self, view: View, out: &mut String) {
        let [local, source] =
            [Member::View, Member::Unshadowed].map(|member| self.context.names.memory(0, member(view)));
        self.uses.extend([local, source]);
        local.write(out);
        out.push('=');
        source.write(out);
    }

    /// Reads stale views again before the statement `id` uses one, or passes control to one that may.
    fn refresh_views(&mut self, id: Id, readers: &[bool]) {
        let op = self.function[id].op;
        let leaves = matches!(op, Op::Return | Op::Unreachable);
        if self.has_stale_views && (readers[id.index()] || (op.effect() == Effect::Control && !leaves)) {
            let mut out = std::mem::take(&mut self.out);
            for &view in &self.views.0 {
                self.cache_view(view, &mut out);
                out.push(';');
            }
            (self.out, self.has_stale_views) = (out, false);
        }
    }

    fn statement(&mut self, id: Id, previous: Id) {
        let inst = &self.function[id];
        let first = inst.operands[0];
        match inst.op {
            Op::Set(_) => self.assign(self.registers.of[id.index()], first, self.is_inline(first)),
            _ if self.placement.places[id.index()] != Place::Statement => {
                self.assign(self.registers.of[id.index()], id, true);
            }
            Op::SetGlobal(name) => {
                self.name(name);
                self.text("=");
                self.operand(first, Want::Exact, Precedence::Assignment);
                self.text(";");
            }
            Op::Probe(span) => self.check(span, first),
            Op::Store(access) => self.store(access, first, inst.operands[1]),
            Op::Call(..) | Op::Load(_) => {
                self.expression(id, Want::Exact, Precedence::Comma);
                self.text(";");
            }
            Op::TrapIf(trap) => {
                self.open_if(first, false);
                self.helper(Helper::Trap);
                self.text("(");
                self.number(trap as i32);
                self.text(");");
            }
            _ => {
                self.scopes.enter(self.structure, self.function, id);
                self.control(id, previous);
                self.scopes.leave(self.structure, self.function, id);
                // No path goes on from a return or a trap.
                self.has_stale_views = false;
            }
        }
    }

    /// Assigns `value`, computing it here or else copying it from its own register.
    fn assign(&mut self, register: u32, value: Id, computes: bool) {
        let inst = &self.function[value];
        let source = match inst.op {
            _ if !computes => Some(self.registers.of[value.index()]),
            Op::Get(var) => Some(self.registers.of_var[var.index()]),
            _ => None,
        };
        match (source, inst.op) {
            (Some(source), _) if source == register => {}
            (Some(source), _) => {
                self.register(register);
                self.text("=");
                self.register(source);
                self.text(";");
            }
            (None, Op::Load(access)) if access.is_tested() => {
                self.assign_tested(register, access, inst.operands[0])
            }
            (None, Op::Int(_)) => {
                self.register(register);
                self.text("=");
                self.merging(value, Precedence::Assignment);
                self.text(";");
            }
            (None, _) => {
                self.register(register);
                self.text("=");
                self.expression(value, Want::Exact, Precedence::Assignment);
                self.text(";");
            }
        }
    }

    fn call(&mut self, callee: Callee, index: Id, arguments: &[Id]) {
        match callee {
            Callee::Function(name) => self.name(name),
            Callee::Helper(helper) => self.helper(helper),
            Callee::Indirect(array) => {
                self.text("(");
                self.name(array);
                self.text("[");
                self.key(index, Precedence::Comma);
                self.text("]||");
                self.helper(Helper::BadCall);
                self.text(")");
            }
        }
        self.has_stale_views |= !self.views.0.is_empty() && views::may_replace_views(self.context, callee);
        self.text("(");
        for (place, &argument) in arguments.iter().enumerate() {
            self.text(if place > 0 { "," } else { "" });
            match callee {
                Callee::Helper(Helper::Imul) => self.operand(argument, Want::Bits, Precedence::Assignment),
                _ => self.merging(argument, Precedence::Assignment),
            }
        }
        self.text(")");
    }

    fn is_inline(&self, id: Id) -> bool {
        self.placement.places[id.index()] == Place::Inline
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn number(&mut self, number: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(number));
    }

    fn register(&mut self, register: u32) {
        names::write_local(self.registers.names[register as usize], &mut self.out);
    }

    fn name(&mut self, name: Name) {
        if name.own_number().is_none() && name.is_optional(&self.context.names) {
            self.uses.insert(name);
        }
        self.context.write_name_in(self.owner, name, &mut self.out);
    }

    fn helper(&mut self, helper: Helper) {
        self.name(Names::helper(helper));
    }

    fn close_brace(&mut self) {
        if self.out.ends_with(';') {
            self.out.pop();
        }
        self.out.push('}');
    }
}
