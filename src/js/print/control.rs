//! Control statements, in the shapes that `structure` chose.

use super::Printer;
use super::expression::{Precedence, Want};
use crate::js::helper::Helper;
use crate::js::ir::{Id, Label, Op};
use crate::js::names;
use crate::js::structure::{Jump, Kind, Shape};

/// A `case` value, or `None` for `default`.
pub(super) type Case = Option<u32>;

impl Printer<'_> {
    pub(super) fn control(&mut self, id: Id, previous: Id) {
        let inst = &self.function[id];
        let operand = inst.operands[0];
        match inst.op {
            Op::Block(label) | Op::Loop(label) | Op::If(label) => self.open(label, operand),
            Op::Else(label) => match self.structure[label].shape {
                Shape::Flat(case) => {
                    self.jump(label);
                    self.case(Some(case + 1));
                }
                _ => {
                    self.close_brace();
                    self.text("else{");
                }
            },
            Op::End(label) => self.close(label, previous),
            Op::Br(label) if self.structure.needs_jump(id, label) => self.jump(label),
            Op::BrIf(label) => self.branch_if(label, operand, previous),
            Op::BrTable(list) => self.switch(id, operand, &self.function.targets[list.range()]),
            Op::Return if operand == Id::NONE => self.text("return;"),
            Op::Return => {
                self.text("return ");
                self.merging(operand, Precedence::Comma);
                self.text(";");
            }
            Op::Unreachable => {
                self.text("throw ");
                self.helper(Helper::Unreachable);
                self.text("();");
            }
            _ => {}
        }
    }

    pub(super) fn open_if(&mut self, condition: Id, negated: bool) {
        self.text("if(");
        self.condition(condition, negated, Precedence::Comma);
        self.text(")");
    }

    fn open(&mut self, label: Label, condition: Id) {
        let construct = self.structure[label];
        if construct.is_named {
            self.label_names[label.index()] = self.named_depth;
            names::write_local(self.named_depth, &mut self.out);
            self.named_depth += 1;
            self.text(":");
        }
        match (construct.kind, construct.shape) {
            (Kind::Loop, Shape::Flat(case)) => self.case(Some(case)),
            (Kind::Loop, Shape::DoWhile) => self.text("do{"),
            (Kind::Loop, _) => self.text("for(;;){"),
            (Kind::If, Shape::Flat(case)) => {
                self.open_if(condition, true);
                self.dispatch(case + u32::from(construct.has_else));
            }
            (Kind::If, _) => {
                self.open_if(condition, false);
                self.text(if construct.holds_one_jump { "" } else { "{" });
            }
            (Kind::Block, _) => self.text(if construct.is_named { "{" } else { "" }),
        }
    }

    fn close(&mut self, label: Label, previous: Id) {
        let construct = self.structure[label];
        self.named_depth -= u32::from(construct.is_named);
        match (construct.kind, construct.shape) {
            (Kind::Loop, Shape::Flat(_) | Shape::DoWhile) => {}
            (_, Shape::Flat(case)) => self.case(Some(case)),
            (Kind::Loop, _) => {
                let leaves = matches!(self.function[previous].op, Op::Br(_) | Op::Return | Op::Unreachable);
                self.text(if leaves { "" } else { "break" });
                self.close_brace();
            }
            (Kind::If, _) if construct.holds_one_jump => {}
            (Kind::If, _) => self.close_brace(),
            (Kind::Block, shape) => {
                let cases = self.cases.get_mut(label.index()).map(std::mem::take).unwrap_or_default();
                cases.into_iter().for_each(|case| self.case(case));
                let braces = match shape {
                    Shape::LastCase(_) => 1,
                    Shape::Skips => std::mem::take(&mut self.label_names[label.index()]),
                    _ => 0,
                };
                (0..braces + u32::from(construct.is_named)).for_each(|_| self.close_brace());
            }
        }
    }

    fn branch_if(&mut self, label: Label, condition: Id, previous: Id) {
        match self.structure[label].shape {
            Shape::Skips => {
                if previous != Id::NONE && self.function[previous].op == Op::BrIf(label) {
                    self.out.truncate(self.out.len() - "){".len());
                    self.text("&&");
                } else {
                    // Such a block has no name, so its entry counts the braces to close.
                    self.label_names[label.index()] += 1;
                    self.text("if(");
                }
                let floor =
                    if self.structure[label].branches > 1 { Precedence::Both } else { Precedence::Comma };
                self.condition(condition, true, floor);
                self.text("){");
            }
            Shape::DoWhile => {
                self.close_brace();
                self.text("while(");
                self.condition(condition, false, Precedence::Comma);
                self.text(");");
            }
            _ => {
                self.open_if(condition, false);
                self.jump(label);
            }
        }
    }

    fn switch(&mut self, table: Id, selector: Id, targets: &[Label]) {
        self.text("switch(");
        self.operand(selector, Want::Exact, Precedence::Comma);
        self.text("){");
        let (&default, listed) = targets.split_last().expect("a br_table has a default");
        let listed = (0..)
            .zip(listed)
            .filter(|&(_, &label)| label != default)
            .map(|(case, &label)| (label, Some(case)));
        let mut jumps = Vec::new();
        for (label, case) in listed.chain([(default, None)]) {
            if self.structure.needs_jump(table, label) {
                jumps.push((label, case));
            } else {
                self.cases.resize(self.function.labels as usize, Vec::new());
                self.cases[label.index()].push(case);
            }
        }
        jumps.sort_by_key(|&(label, _)| label.0);
        for group in jumps.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|&(_, case)| self.case(case));
            self.jump(group[0].0);
        }
        if self.structure.last_case(table).is_none() {
            self.close_brace();
        }
    }

    fn case(&mut self, case: Case) {
        match case {
            Some(value) => {
                self.text("case ");
                self.number(value);
                self.text(":");
            }
            None => self.text("default:"),
        }
    }

    fn dispatch(&mut self, case: u32) {
        self.text("{__=");
        self.number(case);
        self.text(";continue _}");
    }

    fn jump(&mut self, label: Label) {
        let (keyword, named) = match self.scopes.jump(self.structure, label) {
            Jump::Dispatch(case) => return self.dispatch(case),
            Jump::Break => ("break", false),
            Jump::Continue => ("continue", false),
            Jump::BreakTo => ("break ", true),
            Jump::ContinueTo => ("continue ", true),
        };
        self.text(keyword);
        if named {
            names::write_local(self.label_names[label.index()], &mut self.out);
        }
        self.text(";");
    }
}
