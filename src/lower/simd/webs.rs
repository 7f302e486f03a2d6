//! Splits each vector local into webs: sets of writes and the reads that they reach.
//!
//! Compilers reuse one local for unrelated values. Each web gets its own shape.

use smallvec::{SmallVec, smallvec};
use wasm_encoder::ValType;
use wasmparser::Operator;

use super::decode::{Decoded, Step, vectors_in};

/// Past this many vector locals times branches, each local is one web, so that time stays linear.
const MOST_WORK: usize = 8_000_000;

pub struct Webs {
    /// For each step that reads or writes a vector local.
    pub of_step: Vec<u32>,
    /// For each local, the web of its value on entry.
    pub on_entry: Vec<u32>,
    pub count: usize,
}

/// The definition that each vector local holds; `None` where control does not reach.
type State = Option<Vec<u32>>;

struct Frame {
    /// A loop's merges, or what has branched to a block's end.
    label: State,
    is_loop: bool,
    /// What an `if` gives its second arm.
    skipped: State,
}

/// For each definition, those that it merges.
struct Definitions(Vec<SmallVec<[u32; 2]>>);

pub fn find(body: &Decoded) -> Webs {
    let mut vectors = 0..;
    let slot = |ty: &ValType| if *ty == ValType::V128 { vectors.next() } else { None };
    let slots: Vec<Option<u32>> = body.locals.iter().map(slot).collect();
    let count = vectors_in(&body.locals);
    let operators = body.steps.iter().enumerate().filter_map(|(index, step)| match step {
        Step::Other(other) => Some((index, &other.operator)),
        Step::Simd(_) => None,
    });
    let follows_control =
        count * operators.clone().map(|(_, operator)| branches(operator)).sum::<usize>() <= MOST_WORK;

    let mut definitions = Definitions(vec![SmallVec::new(); count]);
    let mut state: State = Some((0..count as u32).collect());
    let mut frames = vec![Frame { label: None, is_loop: false, skipped: None }];
    let mut of_step = vec![0; body.steps.len()];
    let mut reads = Vec::new();
    for (index, operator) in operators {
        use Operator::{LocalGet, LocalSet, LocalTee};
        if let LocalGet { local_index } | LocalSet { local_index } | LocalTee { local_index } = *operator {
            let Some(slot) = slots[local_index as usize] else { continue };
            of_step[index] = slot;
            let (Some(state), true) = (&mut state, follows_control) else { continue };
            if matches!(operator, LocalGet { .. }) {
                reads.push(state[slot as usize]);
            } else {
                state[slot as usize] = definitions.add(SmallVec::new());
            }
            of_step[index] = state[slot as usize];
        } else if follows_control {
            definitions.follow(operator, &mut state, &mut frames);
        }
    }

    let web = definitions.join(reads);
    let renamed = |definition: u32| web.get(definition as usize).copied().unwrap_or(0);
    Webs {
        of_step: of_step.into_iter().map(renamed).collect(),
        on_entry: slots.into_iter().map(|slot| renamed(slot.unwrap_or(0))).collect(),
        count: web.len(),
    }
}

fn branches(operator: &Operator) -> usize {
    use Operator::*;
    match operator {
        BrTable { targets } => targets.len() as usize + 1,
        Loop { .. } | If { .. } | Else | End | Br { .. } | BrIf { .. } => 1,
        _ => 0,
    }
}

impl Definitions {
    fn add(&mut self, merged: SmallVec<[u32; 2]>) -> u32 {
        self.0.push(merged);
        self.0.len() as u32 - 1
    }

    fn follow(&mut self, operator: &Operator, state: &mut State, frames: &mut Vec<Frame>) {
        use Operator::*;
        match operator {
            Block { .. } => frames.push(Frame { label: None, is_loop: false, skipped: None }),
            If { .. } => frames.push(Frame { label: None, is_loop: false, skipped: state.clone() }),
            Loop { .. } => {
                state.iter_mut().flatten().for_each(|held| *held = self.add(smallvec![*held]));
                frames.push(Frame { label: state.clone(), is_loop: true, skipped: None });
            }
            Else => {
                self.branch(state, frames, 0);
                *state = frames.last_mut().and_then(|frame| frame.skipped.take());
            }
            End => {
                if let Some(frame) = frames.pop().filter(|frame| !frame.is_loop) {
                    self.merge(state, &frame.label);
                    self.merge(state, &frame.skipped);
                }
            }
            BrIf { relative_depth } => self.branch(state, frames, *relative_depth),
            Br { relative_depth } => self.branch(&state.take(), frames, *relative_depth),
            BrTable { targets } => {
                let state = state.take();
                for depth in targets.targets().flatten().chain([targets.default()]) {
                    self.branch(&state, frames, depth);
                }
            }
            Return | Unreachable => *state = None,
            _ => {}
        }
    }

    fn branch(&mut self, state: &State, frames: &mut [Frame], depth: u32) {
        let frame = &mut frames[frames.len() - 1 - depth as usize];
        if !frame.is_loop {
            return self.merge(&mut frame.label, state);
        }
        for (&merge, &held) in frame.label.iter().flatten().zip(state.iter().flatten()) {
            if merge != held {
                self.0[merge as usize].push(held);
            }
        }
    }

    fn merge(&mut self, into: &mut State, from: &State) {
        let Some(into) = into else { return into.clone_from(from) };
        for (held, &other) in into.iter_mut().zip(from.iter().flatten()) {
            if *held != other {
                *held = self.add(smallvec![*held, other]);
            }
        }
    }

    /// Each definition's web. A merge that nothing reads joins nothing.
    fn join(mut self, mut live: Vec<u32>) -> Vec<u32> {
        let mut parent: Vec<u32> = (0..self.0.len() as u32).collect();
        fn root(parent: &mut [u32], mut node: u32) -> u32 {
            while parent[node as usize] != node {
                parent[node as usize] = parent[parent[node as usize] as usize];
                node = parent[node as usize];
            }
            node
        }
        while let Some(definition) = live.pop() {
            for merged in std::mem::take(&mut self.0[definition as usize]) {
                let joined = root(&mut parent, merged);
                parent[joined as usize] = root(&mut parent, definition);
                live.push(merged);
            }
        }
        (0..parent.len() as u32).map(|definition| root(&mut parent, definition)).collect()
    }
}
