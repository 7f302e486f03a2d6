//! Writes the pieces, and the rest of the function with calls in their place.
//!
//! A piece's outputs are its values, its variables, then what the function returns. Its own result is 0 if
//! it ran to its end, or else counts from 1 through its exits and then the function's return.

use rustc_hash::FxHashMap;

use super::border::Border;
use crate::js::code::Code;
use crate::js::ir::{ANY_BITS, Callee, Function, Id, Label, List, Op, Var};
use crate::js::names::Name;

/// Copies instructions, and numbers their values, variables and labels afresh.
struct Copier<'a> {
    source: &'a Function,
    code: Code,
    values: FxHashMap<Id, Id>,
    vars: FxHashMap<Var, Var>,
    labels: FxHashMap<Label, Label>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a Function, capacity: usize) -> Self {
        let (values, vars, labels) = Default::default();
        Self { source, code: Code::with_capacity(capacity), values, vars, labels }
    }

    fn var(&mut self, var: Var) -> Var {
        *self.vars.entry(var).or_insert_with(|| self.code.new_vars(1))
    }

    fn label(&mut self, label: Label) -> Label {
        *self.labels.entry(label).or_insert_with(|| self.code.new_label())
    }

    fn value(&mut self, id: Id) -> Id {
        match self.source[id] {
            inst if inst.op.is_constant() => self.code.push_masked(inst.op, &[], inst.mask),
            _ => self.values[&id],
        }
    }

    fn get(&mut self, var: Var) -> Id {
        self.code.push(Op::Get(var), &[])
    }

    fn set_to(&mut self, var: Var, constant: i32) {
        let value = self.code.int(constant);
        self.code.push(Op::Set(var), &[value]);
    }

    fn table(&mut self, targets: impl IntoIterator<Item = Label>) -> Op {
        let start = self.code.function.targets.len() as u32;
        self.code.function.targets.extend(targets);
        Op::BrTable(List { start, len: self.code.function.targets.len() as u32 - start })
    }

    fn copy(&mut self, position: usize) {
        let (source, inst) = (self.source, self.source.code[position]);
        if inst.op.is_constant() {
            return;
        }
        if let Op::Probe(_) = inst.op {
            // Nothing may come between a probe and its parts.
            let parts = source.code[position + 1..].iter().take_while(|part| matches!(part.op, Op::Store(_)));
            for value in parts.map(|part| part.operands[1]) {
                let copied = self.value(value);
                self.values.insert(value, copied);
            }
        }
        let operands = inst.operands.iter().take_while(|&&operand| operand != Id::NONE);
        let is_store = matches!(inst.op, Op::Store(_));
        let operands: Vec<Id> =
            operands.map(|&id| if is_store { self.values[&id] } else { self.value(id) }).collect();
        let op = match inst.op {
            Op::Get(var) => Op::Get(self.var(var)),
            Op::Set(var) => Op::Set(self.var(var)),
            Op::Block(label) => Op::Block(self.label(label)),
            Op::Loop(label) => Op::Loop(self.label(label)),
            Op::If(label) => Op::If(self.label(label)),
            Op::Else(label) => Op::Else(self.label(label)),
            Op::End(label) => Op::End(self.label(label)),
            Op::Br(label) => Op::Br(self.label(label)),
            Op::BrIf(label) => Op::BrIf(self.label(label)),
            Op::BrTable(list) => {
                let targets: Vec<_> =
                    source.targets[list.range()].iter().map(|&label| self.label(label)).collect();
                self.table(targets)
            }
            Op::Call(callee, list) => {
                let arguments: Vec<_> =
                    source.arguments[list.range()].iter().map(|&id| self.value(id)).collect();
                Op::Call(callee, self.code.function.list(&arguments))
            }
            op => op,
        };
        let copied = self.code.push_masked(op, &operands, inst.mask);
        self.values.insert(Id(position as u32), copied);
    }
}

pub fn piece(source: &Function, needed: &[bool], border: &Border) -> Function {
    let mut to = Copier::new(source, border.range.len());
    for &id in &border.values_in {
        let param = to.code.new_vars(1);
        to.code.function.params.push(param);
        let value = to.code.push_masked(Op::Get(param), &[], source[id].mask);
        to.values.insert(id, value);
    }
    for &var in &border.vars_in {
        let param = to.var(var);
        to.code.function.params.push(param);
    }
    let mut outputs: Vec<Var> = border.values_out.iter().map(|_| to.code.new_vars(1)).collect();
    outputs.extend(border.vars_out.iter().map(|&var| to.var(var)));
    let returned = to.code.new_vars(1);
    outputs.extend((border.returns == Some(true)).then_some(returned));
    // An early exit passes on outputs that nothing will read. They must be numbers, or a JIT boxes the real ones.
    let params = to.code.function.params.len() as u32;
    outputs.iter().filter(|var| var.0 >= params).for_each(|&var| to.set_to(var, 0));

    let (way, done) = (to.code.new_vars(1), to.code.new_label());
    let mut exits: Vec<Label> = border.exits.iter().map(|&label| to.label(label)).collect();
    exits.extend(border.returns.map(|_| to.code.new_label()));
    for &label in [done].iter().chain(exits.iter().rev()) {
        to.code.push(Op::Block(label), &[]);
    }
    let mut unsaved = border.values_out.iter().zip(&outputs).peekable();
    for position in border.range.clone().chain([border.range.end]) {
        let inst = source.code[position];
        if !matches!(inst.op, Op::Load(_) | Op::Store(_)) {
            while let Some((id, &var)) = unsaved.next_if(|(id, _)| id.index() < position) {
                to.code.push(Op::Set(var), &[to.values[id]]);
            }
        }
        match inst.op {
            _ if position == border.range.end || !needed[position] => {}
            Op::Return => {
                if inst.operands[0] != Id::NONE {
                    let value = to.value(inst.operands[0]);
                    to.code.push(Op::Set(returned), &[value]);
                }
                to.code.push(Op::Br(exits[exits.len() - 1]), &[]);
            }
            _ => to.copy(position),
        }
    }
    for (number, &label) in (0..).zip(exits.iter().chain([&done])) {
        to.set_to(way, number);
        to.code.push(Op::Br(done), &[]);
        to.code.push(Op::End(label), &[]);
    }
    for (slot, &var) in (0..).zip(&outputs) {
        let value = to.get(var);
        to.code.push(Op::SetGlobal(Name::output(slot)), &[value]);
    }
    let way = (!exits.is_empty()).then(|| to.get(way));
    to.code.push(Op::Return, way.as_slice());
    to.code.function
}

pub fn rest(source: &Function, needed: &[bool], borders: &[Border]) -> Function {
    let mut to = Copier::new(source, source.code.len() / 4);
    to.code.function.params = source.params.iter().map(|&param| to.var(param)).collect();
    let mut copied = 0;
    for (index, border) in (0..).zip(borders) {
        (copied..border.range.start)
            .filter(|&position| needed[position])
            .for_each(|position| to.copy(position));
        call(&mut to, Name::piece(index), border);
        copied = border.range.end;
    }
    (copied..source.code.len()).filter(|&position| needed[position]).for_each(|position| to.copy(position));
    to.code.function
}

fn call(to: &mut Copier, piece: Name, border: &Border) {
    let mut arguments: Vec<Id> = border.values_in.iter().map(|id| to.values[id]).collect();
    for &var in &border.vars_in {
        let var = to.var(var);
        arguments.push(to.get(var));
    }
    let way = to.code.call(Callee::Function(piece), &[], &arguments);
    let mut slots = (0..).map(Name::output);
    let mut output = |to: &mut Copier, mask| {
        to.code.push_masked(Op::Global(slots.next().expect("the range is endless")), &[], mask)
    };
    for &id in &border.values_out {
        let value = output(to, to.source[id].mask);
        to.values.insert(id, value);
    }
    for &var in &border.vars_out {
        let (value, var) = (output(to, ANY_BITS), to.var(var));
        to.code.push(Op::Set(var), &[value]);
    }
    let mut exits: Vec<Label> = border.exits.iter().map(|&label| to.label(label)).collect();
    let returning = border.returns.map(|_| to.code.new_label());
    exits.extend(returning);
    if exits.is_empty() {
        return;
    }
    let onward = to.code.new_label();
    for label in [onward].into_iter().chain(returning) {
        to.code.push(Op::Block(label), &[]);
    }
    let table = to.table([onward].into_iter().chain(exits));
    to.code.push(table, &[way]);
    if let Some(label) = returning {
        to.code.push(Op::End(label), &[]);
        let value = (border.returns == Some(true)).then(|| output(to, ANY_BITS));
        to.code.push(Op::Return, value.as_slice());
    }
    to.code.push(Op::End(onward), &[]);
}
