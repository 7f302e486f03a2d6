//! Which straight-line regions have certainly run, while walking structured code in order.

use super::ir::{Label, Op};

/// A run of instructions up to and including a control instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(u32);

struct RegionFacts {
    parent: Region,
    /// The position of the control instruction that closes it.
    end: u32,
    dominates: bool,
}

#[derive(Clone, Copy, Default)]
struct LabelFacts {
    first_branch: Option<Region>,
    /// For an `if` whose else arm has not begun: the region of its condition.
    condition: Option<Region>,
    is_loop: bool,
}

pub struct Dominance {
    regions: Vec<RegionFacts>,
    labels: Vec<LabelFacts>,
    falls_through: bool,
}

impl Dominance {
    pub fn new() -> Self {
        let entry = RegionFacts { parent: Region(0), end: u32::MAX, dominates: true };
        Self { regions: vec![entry], labels: Vec::new(), falls_through: true }
    }

    pub fn current(&self) -> Region {
        Region(self.regions.len() as u32 - 1)
    }

    /// Whether every path to the current point has passed through `region`.
    pub fn dominates(&self, region: Region) -> bool {
        self.regions[region.0 as usize].dominates
    }

    /// The last region that every path to both `region` and the current point passes through.
    pub fn common(&self, mut region: Region) -> Region {
        while !self.dominates(region) {
            region = self.regions[region.0 as usize].parent;
        }
        region
    }

    pub fn end(&self, region: Region) -> u32 {
        self.regions[region.0 as usize].end
    }

    /// Moves past the control instruction at `position`.
    pub fn step(&mut self, position: u32, op: &Op, targets: &[Label]) {
        let here = self.current();
        self.regions[here.0 as usize].end = position;
        let mut survivor = here;
        let mut continues = !matches!(op, Op::Br(_) | Op::BrTable(_) | Op::Return | Op::Unreachable);
        match *op {
            Op::Block(label) => self.open(label, LabelFacts::default()),
            Op::Loop(label) => self.open(label, LabelFacts { is_loop: true, ..LabelFacts::default() }),
            Op::If(label) => self.open(label, LabelFacts { condition: Some(here), ..LabelFacts::default() }),
            Op::Else(label) => {
                if self.falls_through {
                    self.branch(label);
                }
                survivor = self.labels[label.index()].condition.take().unwrap_or(here);
            }
            Op::End(label) => {
                let facts = self.labels[label.index()];
                match facts.condition.or(facts.first_branch) {
                    Some(fork) if !facts.is_loop => survivor = fork,
                    _ => continues = self.falls_through,
                }
            }
            Op::Br(label) | Op::BrIf(label) => self.branch(label),
            Op::BrTable(list) => targets[list.range()].iter().for_each(|&label| self.branch(label)),
            _ => {}
        }
        self.falls_through = continues;
        let mut parent = here;
        while parent > survivor {
            let facts = &mut self.regions[parent.0 as usize];
            facts.dominates = false;
            parent = facts.parent;
        }
        self.regions.push(RegionFacts { parent, end: u32::MAX, dominates: true });
    }

    fn open(&mut self, label: Label, facts: LabelFacts) {
        self.labels.resize(self.labels.len().max(label.index() + 1), LabelFacts::default());
        self.labels[label.index()] = facts;
    }

    fn branch(&mut self, label: Label) {
        let here = self.current();
        self.labels[label.index()].first_branch.get_or_insert(here);
    }
}
