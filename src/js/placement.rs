//! Rebuilds expression trees: a value with one use moves into it where nothing in between can tell,
//! and every other value gets a variable. One backward walk decides, since a value's uses follow it.

use super::ir::{Callee, Cast, Effect, Function, Id, Op, Var};

/// Keeps parsers' recursion shallow.
const MAX_DEPTH: u8 = 20;
const NEVER: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Nothing is printed for it.
    Absent,
    /// Printed inside each of its uses.
    Inline,
    /// A statement, whose value if any is unused.
    Statement,
    /// A statement that assigns a variable of its own.
    Temporary,
    /// A statement that assigns `Var` ahead of the `Set` that would have.
    Assigns(Var),
    /// A `Get` whose variable keeps its value through all its uses.
    Reads(Var),
}

impl Place {
    pub fn is_statement(self) -> bool {
        matches!(self, Self::Statement | Self::Temporary | Self::Assigns(_))
    }
}

pub struct Placement {
    pub places: Vec<Place>,
    /// By instruction, the position of the last statement that may need its value.
    pub last_use: Vec<u32>,
    /// By instruction, roughly how often its value is used.
    pub uses: Vec<u8>,
}

/// The point in a statement's tree where a value is used.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The statement.
    root: u32,
    /// The nearest enclosing instruction with an effect, or else the statement.
    anchor: u32,
    depth: u8,
    /// It may be skipped, or run after a trap of another kind.
    conditional: bool,
}

/// The first assignment of a value to a variable.
#[derive(Clone, Copy)]
struct Assignment {
    var: Var,
    position: u32,
    /// Where the variable is next overwritten.
    until: u32,
}

#[derive(Clone, Copy, Default)]
struct Demand {
    uses: u8,
    site: Site,
    assignment: Option<Assignment>,
}

/// The nearest positions ahead of the walk.
struct Ahead {
    read: u32,
    write: u32,
    control: u32,
    set: Vec<u32>,
    /// A read or write of each variable.
    touch: Vec<u32>,
}

/// With `acts_after_calls`, no call moves into a condition, so that a statement can follow it.
pub fn place(function: &Function, acts_after_calls: bool) -> Placement {
    let count = function.code.len();
    let mut places = vec![Place::Absent; count];
    let mut last_use = vec![0; count];
    let mut demands = vec![Demand::default(); count];
    let never = vec![NEVER; function.vars as usize];
    let mut ahead = Ahead { read: NEVER, write: NEVER, control: NEVER, set: never.clone(), touch: never };
    let mut loop_starts = vec![NEVER; function.labels as usize];
    for (position, inst) in (0..).zip(&function.code) {
        if let Op::Loop(label) = inst.op {
            loop_starts[label.index()] = position;
        }
    }
    // The starts and ends of the loops around the walk, outermost first.
    let mut loops: Vec<(u32, u32)> = Vec::new();

    for (index, inst) in function.code.iter().enumerate().rev() {
        let (position, demand) = (index as u32, demands[index]);
        let effect = inst.op.effect();
        let place = match inst.op {
            Op::Set(_) => Place::Statement,
            // Its only use was an address whose check proved redundant, but it may itself trap.
            Op::Load(_) if demand.uses == 0 => Place::Statement,
            _ if demand.uses == 0 && inst.op.is_kept() => Place::Statement,
            _ if demand.uses == 0 => continue,
            Op::Get(var) if last_use[index] <= ahead.set[var.index()] => Place::Reads(var),
            _ if inst.op.is_constant()
                || can_move(function, Id(position), demand, &ahead, acts_after_calls) =>
            {
                Place::Inline
            }
            _ => match demand.assignment {
                Some(Assignment { var, position: set, until })
                    if set < ahead.control && ahead.touch[var.index()] == set && last_use[index] <= until =>
                {
                    places[set as usize] = Place::Absent;
                    Place::Assigns(var)
                }
                _ => Place::Temporary,
            },
        };
        places[index] = place;

        match inst.op {
            Op::Get(var) => ahead.touch[var.index()] = position,
            Op::Set(var) => {
                let assignment = Assignment { var, position, until: ahead.set[var.index()] };
                demands[inst.operands[0].index()].assignment = Some(assignment);
            }
            Op::End(label) if loop_starts[label.index()] != NEVER => {
                loops.push((loop_starts[label.index()], position))
            }
            Op::Loop(_) => drop(loops.pop()),
            _ => {}
        }
        if let (Op::Set(var), _) | (_, Place::Assigns(var)) = (inst.op, place) {
            (ahead.set[var.index()], ahead.touch[var.index()]) = (position, position);
        }
        match effect {
            Effect::Pure => {}
            Effect::Read => ahead.read = position,
            Effect::Write => ahead.write = position,
            Effect::Control => (ahead.write, ahead.control) = (position, position),
        }

        let mut site = match place {
            Place::Inline => Site { depth: demand.site.depth + 1, ..demand.site },
            _ => Site { root: position, anchor: position, depth: 0, conditional: false },
        };
        if effect == Effect::Write {
            site.anchor = position;
        }
        function.for_each_operand(inst, |place, operand| {
            // A value from outside a loop is needed on every turn of it.
            let around = loops.get(loops.partition_point(|&(start, _)| start < operand.0));
            let (needed_until, turns) = around.map_or((site.root, 0), |&(_, end)| (end.max(site.root), 1));
            last_use[operand.index()] = needed_until.max(last_use[operand.index()]);
            let demand = &mut demands[operand.index()];
            demand.uses = demand.uses.saturating_add(1 + turns + u8::from(needs_variable(&inst.op, place)));
            demand.site = Site { conditional: site.conditional || is_conditional(&inst.op, place), ..site };
        });
    }
    Placement { places, last_use, uses: demands.iter().map(|demand| demand.uses).collect() }
}

fn can_move(function: &Function, id: Id, demand: Demand, ahead: &Ahead, acts_after_calls: bool) -> bool {
    let (inst, site) = (&function[id], demand.site);
    if demand.uses > 1 || site.depth >= MAX_DEPTH || matches!(inst.op, Op::Get(_)) {
        return false;
    }
    // Moving past an assignment of an operand would only trade this variable for a copy of that.
    let mut outlives_operand = false;
    function.for_each_operand(inst, |_, operand| {
        outlives_operand |=
            matches!(function[operand].op, Op::Get(var) if ahead.set[var.index()] < site.root);
    });
    match inst.op.effect() {
        _ if outlives_operand => false,
        Effect::Pure => true,
        Effect::Read => !site.conditional && ahead.write >= site.anchor,
        // A call may replace the view or table entry that the statement has already read.
        _ => {
            let reads_first = matches!(
                function[Id(site.root)].op,
                Op::Load(_) | Op::Store(_) | Op::Probe(_) | Op::Call(Callee::Indirect(_), _)
            );
            let branches = matches!(function[Id(site.root)].op, Op::If(_) | Op::BrIf(_) | Op::BrTable(_));
            !(site.conditional || reads_first || (branches && acts_after_calls))
                && ahead.read.min(ahead.write) >= site.root
        }
    }
}

/// Whether the operand is printed where it must not touch the scratch buffer.
fn needs_variable(op: &Op, place: usize) -> bool {
    matches!((op, place), (Op::Cast(Cast::BitsToF64), 1))
}

fn is_conditional(op: &Op, place: usize) -> bool {
    place > 0 && matches!(op, Op::Select | Op::Both | Op::Either)
}
