//! Loops that only copy or fill memory, as in a module built without bulk memory. One range check
//! and one native call stand for all their turns but the last, which the loop still makes itself.
//! Where the check fails, the loop makes every turn, and so traps or overlaps just as it would have.

use smallvec::SmallVec;
use wasmparser::{BlockType, MemArg, MemArgTarget, Operator};

use super::{Translator, Value};
use crate::js::helper::Helper;
use crate::js::ir::{Binary, Domain, Id, Op, Relation};
use crate::js::names::{Member, Names};

const MAX_OPERATORS: usize = 48;

/// A sum of up to two locals, as they were when the turn began, and a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Sum {
    locals: [Option<u32>; 2],
    constant: i32,
}

/// What a value is on every turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Term {
    Sum(Sum),
    /// The result of the loop's one load.
    Loaded,
    /// `Loaded << by`
    Raised {
        by: u32,
    },
    /// `carry >>> by`
    Lowered {
        carry: u32,
        by: u32,
    },
    /// Those two joined: a word of a source that is not aligned like the target.
    Joined {
        carry: u32,
        down: u32,
        up: u32,
    },
    Below(Sum, Sum),
    Differs(Sum, Sum),
}

#[derive(Clone, Copy)]
struct Element {
    address: Sum,
    size: i32,
}

/// One turn of a loop with one store, at most one load before it, and one branch, at its end.
#[derive(Default)]
struct Turn {
    assigned: SmallVec<[(u32, Term); 8]>,
    load: Option<Element>,
    store: Option<(Element, Term)>,
    repeats_if: Option<Term>,
}

impl Sum {
    const ZERO: Self = Self { locals: [None; 2], constant: 0 };

    fn of(local: u32) -> Self {
        Self { locals: [Some(local), None], constant: 0 }
    }

    fn local(self) -> Option<u32> {
        self.locals[0].filter(|&local| self == Self::of(local))
    }

    fn plus(self, other: Self) -> Option<Self> {
        let mut all = self.locals.into_iter().chain(other.locals).flatten();
        let sum =
            Self { locals: [all.next(), all.next()], constant: self.constant.wrapping_add(other.constant) };
        all.next().is_none().then_some(sum)
    }
}

impl Turn {
    fn of(body: &[Operator]) -> Option<Self> {
        use Operator::*;
        let (mut turn, mut stack) = (Self::default(), SmallVec::<[Term; 8]>::new());
        let [body @ .., BrIf { relative_depth: 0 }] = body else { return None };
        for operator in body {
            match *operator {
                I32Const { value } => stack.push(Term::Sum(Sum { constant: value, ..Sum::ZERO })),
                LocalGet { local_index } => stack.push(turn.value(local_index)),
                LocalSet { local_index } => turn.assign(local_index, stack.pop()?),
                LocalTee { local_index } => turn.assign(local_index, *stack.last()?),
                I32Load { memarg } | I32Load8U { memarg } if turn.load.is_none() && turn.store.is_none() => {
                    turn.load = Some(element(stack.pop()?, memarg)?);
                    stack.push(Term::Loaded);
                }
                I32Store { memarg } | I32Store8 { memarg } if turn.store.is_none() => {
                    let value = stack.pop()?;
                    turn.store = Some((element(stack.pop()?, memarg)?, value));
                }
                _ => {
                    let (b, a) = (stack.pop()?, stack.pop()?);
                    stack.push(combine(operator, a, b)?);
                }
            }
        }
        turn.repeats_if = stack.pop();
        Some(turn)
    }

    fn value(&self, local: u32) -> Term {
        let assignment = self.assigned.iter().find(|(assigned, _)| *assigned == local);
        assignment.map_or(Term::Sum(Sum::of(local)), |&(_, term)| term)
    }

    fn assign(&mut self, local: u32, term: Term) {
        self.assigned.retain(|(assigned, _)| *assigned != local);
        self.assigned.push((local, term));
    }

    /// What each turn adds to the local, if that is a constant.
    fn local_step(&self, local: u32) -> Option<i32> {
        match self.value(local) {
            Term::Sum(sum) if sum.locals == [Some(local), None] => Some(sum.constant),
            _ => None,
        }
    }

    fn step(&self, sum: Sum) -> Option<i32> {
        sum.locals
            .into_iter()
            .flatten()
            .try_fold(0, |step: i32, local| step.checked_add(self.local_step(local)?))
    }

    /// Whether the last turn alone gives each local that does not step its final value.
    fn ends_by_itself(&self) -> bool {
        self.assigned.iter().all(|&(_, term)| match term {
            Term::Sum(sum) => self.step(sum).is_some(),
            _ => term == Term::Loaded,
        })
    }
}

fn element(address: Term, memarg: MemArg) -> Option<Element> {
    match (address, memarg.target, memarg.offset) {
        (Term::Sum(address), MemArgTarget::Memory(0), 0) => {
            Some(Element { address, size: 1 << memarg.max_align })
        }
        _ => None,
    }
}

fn combine(operator: &Operator, a: Term, b: Term) -> Option<Term> {
    use Operator::*;
    Some(match (operator, a, b) {
        (I32Add, Term::Sum(a), Term::Sum(b)) => Term::Sum(a.plus(b)?),
        (I32Sub, Term::Sum(a), Term::Sum(Sum { locals: [None, None], constant })) => {
            Term::Sum(Sum { constant: a.constant.wrapping_sub(constant), ..a })
        }
        (I32Shl, Term::Loaded, Term::Sum(by)) => Term::Raised { by: by.local()? },
        (I32ShrU, Term::Sum(carry), Term::Sum(by)) => {
            Term::Lowered { carry: carry.local()?, by: by.local()? }
        }
        (I32Or, Term::Lowered { carry, by: down }, Term::Raised { by: up })
        | (I32Or, Term::Raised { by: up }, Term::Lowered { carry, by: down }) => {
            Term::Joined { carry, down, up }
        }
        (I32LtU, Term::Sum(a), Term::Sum(b)) | (I32GtU, Term::Sum(b), Term::Sum(a)) => Term::Below(a, b),
        (I32Ne, Term::Sum(a), Term::Sum(b)) => Term::Differs(a, b),
        _ => return None,
    })
}

/// What the turns that are skipped do.
enum Work {
    Fill(Sum),
    Copy(Sum),
    Join { from: Sum, carry: u32, down: u32, up: u32 },
}

struct BulkLoop {
    turn: Turn,
    target: Element,
    work: Work,
    /// The loop repeats until `low` meets `high`, and each turn brings them `1 << shift` nearer.
    low: Sum,
    high: Sum,
    shift: i32,
    stops_if_passed: bool,
}

impl BulkLoop {
    fn of(body: &[Operator]) -> Option<Self> {
        let turn = Turn::of(body)?;
        let (target, value) = turn.store?;
        let advances = |element: Element| {
            element.size == target.size && turn.step(element.address) == Some(element.size)
        };
        let is_fixed = |local: u32| turn.local_step(local) == Some(0);
        let work = match (value, turn.load) {
            _ if !advances(target) || !turn.load.is_none_or(advances) => return None,
            (Term::Sum(value), None) if turn.step(value)? == 0 => Work::Fill(value),
            (Term::Loaded, Some(source)) => Work::Copy(source.address),
            (Term::Joined { carry, down, up }, Some(source))
                if target.size == 4
                    && turn.value(carry) == Term::Loaded
                    && is_fixed(down)
                    && is_fixed(up) =>
            {
                Work::Join { from: source.address, carry, down, up }
            }
            _ => return None,
        };
        let (mut low, mut high, stops_if_passed) = match turn.repeats_if? {
            Term::Below(low, high) => (low, high, true),
            Term::Differs(a, b) => (a, b, false),
            Term::Sum(count) => (Sum::ZERO, count, false),
            _ => return None,
        };
        let mut closing = turn.step(low)?.checked_sub(turn.step(high)?)?;
        if stops_if_passed && (turn.step(low)? < 0 || turn.step(high)? > 0) {
            return None;
        } else if closing < 0 {
            (low, high, closing) = (high, low, closing.wrapping_neg());
        }
        let shift = closing.checked_ilog2().filter(|shift| 1 << shift == closing)? as i32;
        turn.ends_by_itself().then_some(Self { turn, target, work, low, high, shift, stops_if_passed })
    }
}

impl Translator<'_> {
    /// Runs ahead of the loop that opens at the cursor, if it is one of these.
    pub(super) fn skip_turns(&mut self, block_type: &BlockType) {
        let body = &self.operators[self.cursor + 1..self.slots.closer(self.cursor)];
        if *block_type != BlockType::Empty || body.len() > MAX_OPERATORS {
            return;
        }
        let Some(bulk) = BulkLoop::of(body) else { return };
        let (low, high) = (self.sum(bulk.low), self.sum(bulk.high));
        let distance = self.code.binary(Binary::Sub, high, low);
        let turns = self.code.with_constant(Binary::ShrU, distance, bulk.shift);
        let enough = self.code.push(Op::Name(Names::helper(Helper::ManyTurns)), &[]);
        let mut pays = self.code.compare(Relation::Gt, Domain::Signed, turns, enough);
        if bulk.stops_if_passed {
            let is_ahead = self.code.compare(Relation::Lt, Domain::Unsigned, low, high);
            pays = self.code.both(pays, is_ahead);
        }
        let label = self.code.new_label();
        self.code.control(Op::If(label), &[pays]);
        let skipped = self.work(&bulk, turns);
        for &(local, _) in &bulk.turn.assigned {
            if let Some(step) = bulk.turn.local_step(local).filter(|&step| step != 0) {
                let (start, moved) = (self.local(local), self.code.with_constant(Binary::Mul, skipped, step));
                let reached = self.code.binary(Binary::Add, start, moved);
                self.slots.write(&mut self.code, local, Value::Word(reached), self.cursor);
            }
        }
        self.code.control(Op::End(label), &[]);
    }

    /// Calls `recipes/j/turns.js`, which gives how many turns it made: all of them, or none.
    fn work(&mut self, bulk: &BulkLoop, turns: Id) -> Id {
        let memory = self.code.push(Op::Name(self.context.names.memory(0, Member::Object)), &[]);
        let (to, size) = (self.sum(bulk.target.address), self.code.int(bulk.target.size));
        match bulk.work {
            Work::Fill(value) => {
                let value = self.sum(value);
                self.code.helper(Helper::FillTurns, &[memory, turns, to, value, size])
            }
            Work::Copy(from) => {
                let from = self.sum(from);
                self.code.helper(Helper::CopyTurns, &[memory, turns, to, from, size])
            }
            Work::Join { from, carry, down, up } => {
                let [from, first, down, up] =
                    [self.sum(from), self.local(carry), self.local(down), self.local(up)];
                let skipped =
                    self.code.helper(Helper::JoinTurns, &[memory, turns, to, from, first, down, up]);
                let last = self.code.helper(Helper::LastCarry, &[]);
                self.slots.write(&mut self.code, carry, Value::Word(last), self.cursor);
                skipped
            }
        }
    }

    fn local(&mut self, local: u32) -> Id {
        match self.slots.read(&mut self.code, local, self.cursor) {
            Value::Word(word) => word,
            _ => unreachable!("validation gives i32 operators i32 operands"),
        }
    }

    fn sum(&mut self, sum: Sum) -> Id {
        let mut total = self.code.int(0);
        for local in sum.locals.into_iter().flatten() {
            let value = self.local(local);
            total = self.code.binary(Binary::Add, total, value);
        }
        self.code.with_constant(Binary::Add, total, sum.constant)
    }
}
