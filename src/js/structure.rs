//! Chooses the JS statement for each label and branch.
//!
//! The blocks around a `br_table` become the cases of a `switch`, and a block that is only left
//! early becomes an `if`. Whatever still nests too deeply for old parsers is flattened into one
//! dispatch loop around the function; the shallow constructs inside it, hot loops among them,
//! keep their shape.

use super::ir::{Function, Id, Label, Op};
use super::placement::Placement;

/// Old parsers overflow near 1,750 levels on an empty stack, and functions compile on a used one.
const MAX_HEIGHT: u32 = 120;
/// The most early exits from one block that become nested `if`s.
const MAX_EXITS: u32 = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Block,
    Loop,
    If,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// The JS statement of its kind; for a block that nothing names, only its contents.
    #[default]
    Plain,
    /// A block whose end is a case of the `switch` for this `br_table`.
    Case(Id),
    /// The same, and the `switch` ends with it.
    LastCase(Id),
    /// Each branch to it opens an `if` on the opposite condition, which closes at its end.
    Skips,
    /// A loop whose only branch is a `br_if` at its end.
    DoWhile,
    /// Cases of the dispatch loop: this one for a branch to it, and the next for an else arm.
    Flat(u32),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Construct {
    pub kind: Kind,
    pub shape: Shape,
    /// Whether some jump needs its label.
    pub is_named: bool,
    pub has_else: bool,
    /// An `if` around a lone branch, return or trap, which needs no braces.
    pub holds_one_jump: bool,
    pub branches: u32,
    /// Of those, the `br_if`s directly inside it.
    direct_exits: u32,
    /// The statement that runs after it.
    exit: usize,
    /// For a loop, the `br` to it that is its last statement.
    pub final_branch: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    BreakTo,
    ContinueTo,
    Dispatch(u32),
}

pub struct Structure {
    pub statements: Vec<Id>,
    pub constructs: Vec<Construct>,
    /// How many cases the dispatch loop has: none in most functions.
    pub flat_cases: u32,
    /// Each `br_table` that was given cases, with the last of them.
    switches: Vec<(Id, Label)>,
}

impl std::ops::Index<Label> for Structure {
    type Output = Construct;

    fn index(&self, label: Label) -> &Construct {
        &self.constructs[label.index()]
    }
}

impl Structure {
    pub fn of(function: &Function, placement: &Placement) -> Self {
        let statements =
            (0..function.code.len() as u32).map(Id).filter(|id| placement.places[id.index()].is_statement());
        let constructs = vec![Construct::default(); function.labels as usize];
        let mut this =
            Self { statements: statements.collect(), constructs, flat_cases: 0, switches: Vec::new() };
        this.drop_idle_branches(function);
        this.drop_code_after_tables(function);
        this.choose_shapes(function);
        this.flatten(function);
        this.name_labels(function);
        this
    }

    /// Drops branches to where control falls anyway, then the blocks that no branch leaves.
    fn drop_idle_branches(&mut self, function: &Function) {
        for id in &self.statements {
            match function[*id].op {
                Op::Loop(label) => self.constructs[label.index()].kind = Kind::Loop,
                Op::If(label) => self.constructs[label.index()].kind = Kind::If,
                Op::Else(label) => self.constructs[label.index()].has_else = true,
                _ => {}
            }
        }
        let mut kept = Vec::with_capacity(self.statements.len());
        // The next statement that is not an end, as the walk goes backward.
        let mut next = self.statements.len();
        for (index, &id) in self.statements.iter().enumerate().rev() {
            let inst = &function[id];
            match inst.op {
                Op::End(label) => self.constructs[label.index()].exit = next,
                Op::Br(label) if self[label].kind != Kind::Loop && self[label].exit == next => continue,
                Op::Return if inst.operands[0] == Id::NONE && next == self.statements.len() => continue,
                _ => next = index,
            }
            for label in function.targets_of(&inst.op) {
                self.constructs[label.index()].branches += 1;
            }
            kept.push(id);
        }
        kept.reverse();
        kept.retain(|&id| match function[id].op {
            Op::Block(label) | Op::End(label) => self[label].kind != Kind::Block || self[label].branches > 0,
            _ => true,
        });
        self.statements = kept;
    }

    /// Nothing reaches it, and it would stand in a `switch` before any `case`. Only a piece's last exit does that.
    fn drop_code_after_tables(&mut self, function: &Function) {
        let mut follows_table = false;
        self.statements.retain(|&id| {
            let op = function[id].op;
            let is_kept = !follows_table || matches!(op, Op::End(_) | Op::Else(_));
            follows_table = !is_kept || matches!(op, Op::BrTable(_));
            is_kept
        });
    }

    fn choose_shapes(&mut self, function: &Function) {
        let mut open: Vec<Label> = Vec::new();
        let mut from_table = vec![0; self.constructs.len()];
        for index in 0..self.statements.len() {
            let id = self.statements[index];
            match function[id].op {
                Op::Block(label) | Op::Loop(label) | Op::If(label) => open.push(label),
                Op::BrIf(label) if open.last() == Some(&label) => {
                    self.constructs[label.index()].direct_exits += 1
                }
                Op::BrTable(list) => {
                    let targets = &function.targets[list.range()];
                    targets.iter().for_each(|label| from_table[label.index()] += 1);
                    self.choose_cases(id, &open, &from_table);
                    targets.iter().for_each(|label| from_table[label.index()] = 0);
                }
                Op::End(label) => {
                    open.pop();
                    let last = self.statements[index - 1];
                    let ends_in_branch = function[last].op == Op::BrIf(label);
                    let construct = &mut self.constructs[label.index()];
                    construct.holds_one_jump =
                        matches!(function[last].op, Op::Br(_) | Op::Return | Op::Unreachable)
                            && function[self.statements[index - 2]].op == Op::If(label);
                    let loops_again = construct.kind == Kind::Loop && function[last].op == Op::Br(label);
                    construct.final_branch = loops_again.then_some(last);
                    let Construct { kind, shape, branches, direct_exits, .. } = *construct;
                    construct.shape = match (kind, shape) {
                        (Kind::Loop, _) if ends_in_branch && branches == 1 => Shape::DoWhile,
                        (Kind::Block, Shape::Plain) if branches == direct_exits && branches <= MAX_EXITS => {
                            Shape::Skips
                        }
                        _ => shape,
                    };
                }
                _ => {}
            }
        }
    }

    /// Takes the blocks around a `br_table`, as far as the first that something else also leaves.
    fn choose_cases(&mut self, table: Id, open: &[Label], from_table: &[u32]) {
        let mut last = None;
        for label in open.iter().rev() {
            let construct = &mut self.constructs[label.index()];
            if construct.kind != Kind::Block || construct.shape != Shape::Plain {
                break;
            }
            (construct.shape, last) = (Shape::Case(table), Some(label));
            if construct.branches != from_table[label.index()] {
                break;
            }
        }
        if let Some(label) = last {
            self.constructs[label.index()].shape = Shape::LastCase(table);
            self.switches.push((table, *label));
        }
    }

    fn flatten(&mut self, function: &Function) {
        // For each open construct, the height of the tallest one inside it.
        let mut heights = vec![0];
        let mut flat_switches = Vec::new();
        let mut is_tall = vec![false; self.constructs.len()];
        for &id in &self.statements {
            match function[id].op {
                Op::Block(_) | Op::Loop(_) | Op::If(_) => heights.push(0),
                Op::End(label) => {
                    let height = heights.pop().unwrap_or(0)
                        + match self[label].shape {
                            Shape::Case(_) => 0,
                            Shape::Skips => self[label].branches,
                            _ => 1,
                        };
                    is_tall[label.index()] = height > MAX_HEIGHT;
                    if let (Shape::LastCase(table), true) = (self[label].shape, height > MAX_HEIGHT) {
                        flat_switches.push(table);
                    }
                    heights.last_mut().into_iter().for_each(|outer| *outer = height.max(*outer));
                }
                _ => {}
            }
        }
        flat_switches.sort();
        for (construct, is_tall) in self.constructs.iter_mut().zip(is_tall) {
            if is_tall
                || matches!(construct.shape, Shape::Case(table) if flat_switches.binary_search(&table).is_ok())
            {
                construct.shape = Shape::Flat(self.flat_cases + 1);
                self.flat_cases += 1 + u32::from(construct.has_else);
            }
        }
    }

    fn name_labels(&mut self, function: &Function) {
        let mut scopes = Scopes::default();
        for index in 0..self.statements.len() {
            let id = self.statements[index];
            scopes.enter(self, function, id);
            for &label in function.targets_of(&function[id].op) {
                if self.needs_jump(id, label)
                    && let Jump::BreakTo | Jump::ContinueTo = scopes.jump(self, label)
                {
                    self.constructs[label.index()].is_named = true;
                }
            }
            scopes.leave(self, function, id);
        }
    }

    /// False where the shape of `label` already takes the branch `from` there.
    pub fn needs_jump(&self, from: Id, label: Label) -> bool {
        match self[label].shape {
            Shape::Case(table) | Shape::LastCase(table) => table != from,
            Shape::Skips | Shape::DoWhile => false,
            Shape::Plain => self[label].final_branch != Some(from),
            Shape::Flat(_) => true,
        }
    }

    /// The block that a `br_table`'s `switch` ends with, if it has cases.
    pub fn last_case(&self, table: Id) -> Option<Label> {
        let index = self.switches.binary_search_by_key(&table, |&(table, _)| table).ok()?;
        Some(self.switches[index].1).filter(|&label| self[label].shape == Shape::LastCase(table))
    }
}

/// The JS loops and switches around a walk over the statements, which decide what a bare `break`
/// or `continue` means.
#[derive(Default)]
pub struct Scopes {
    /// The construct that each ends with; `None` for a `switch` that holds only jumps.
    breakable: Vec<Option<Label>>,
    loops: Vec<Label>,
}

impl Scopes {
    pub fn enter(&mut self, structure: &Structure, function: &Function, id: Id) {
        match function[id].op {
            Op::Loop(label) if !matches!(structure[label].shape, Shape::Flat(_)) => {
                self.breakable.push(Some(label));
                self.loops.push(label);
            }
            Op::BrTable(_) => self.breakable.push(structure.last_case(id)),
            _ => {}
        }
    }

    pub fn leave(&mut self, structure: &Structure, function: &Function, id: Id) {
        match function[id].op {
            Op::End(label) => {
                self.breakable.pop_if(|open| *open == Some(label));
                self.loops.pop_if(|open| *open == label);
            }
            Op::BrTable(_) if structure.last_case(id).is_none() => drop(self.breakable.pop()),
            _ => {}
        }
    }

    pub fn jump(&self, structure: &Structure, label: Label) -> Jump {
        let target = &structure[label];
        let innermost = self.breakable.last().copied().flatten();
        match (target.shape, target.kind) {
            (Shape::Flat(case), _) => Jump::Dispatch(case),
            (_, Kind::Loop) if self.loops.last() == Some(&label) => Jump::Continue,
            (_, Kind::Loop) => Jump::ContinueTo,
            _ if innermost.is_some_and(|innermost| structure[innermost].exit == target.exit) => Jump::Break,
            _ => Jump::BreakTo,
        }
    }
}
