//! Chooses the scalar type in which each vector is loaded, selected and kept in locals.
//!
//! Converting between a float and its bits is slow in JavaScript, and a JavaScript number may lose
//! a NaN's payload. So a vector is held as floats only if floats are all that it was made from, or
//! all that it is ever used as. Both facts follow the instructions that only move lanes.

use bitflags::bitflags;
use wasm_encoder::ValType;
use wasmparser::Operator;

use super::decode::{Decoded, Other, Step, vectors_in};
use super::instruction::{Logic, Simd, shuffle_width};
use super::vector::View;
use super::webs;
use crate::lower::walk::opens_block;

#[derive(Clone, Copy)]
pub struct Choice {
    /// The shape of a step's result, or of the local that it reads or writes.
    pub view: View,
    /// For a `bitselect`: each word of its mask is zero or all ones.
    pub by_word: bool,
}

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Forms: u8 {
        const I32 = 1;
        const F32 = 1 << 1;
        const I64 = 1 << 2;
        const F64 = 1 << 3;
        /// Bits that must be kept, at no width in particular.
        const BITS = 1 << 4;
        /// Moved by words, which may cut an f64 in two.
        const CUT = 1 << 5;
        /// Some word may be neither zero nor all ones.
        const MIXED = 1 << 6;
    }
}

impl Forms {
    fn of(view: View) -> Self {
        match view {
            View::F32 => Self::F32,
            View::I64 => Self::I64,
            View::F64 => Self::F64,
            _ => Self::I32,
        }
    }

    fn of_constant(bits: u128) -> Self {
        let words = [0, 32, 64, 96].map(|shift| (bits >> shift) as u32);
        let has_nan = words.iter().any(|word| f32::from_bits(*word).is_nan());
        let is_mask = words.iter().all(|word| matches!(*word, 0 | u32::MAX));
        // The upper word of an f64 NaN is an f32 NaN too.
        let kept = if has_nan { Self::BITS } else { Self::empty() };
        if is_mask { kept } else { kept | Self::MIXED }
    }

    /// What moving lanes of this many bytes does to a vector.
    fn of_move(bytes: usize) -> Self {
        if bytes < 8 { Self::CUT } else { Self::empty() }
    }

    fn only_float(self) -> Option<View> {
        match self - Self::MIXED {
            Self::F64 => Some(View::F64),
            forms => (forms - Self::CUT == Self::F32).then_some(View::F32),
        }
    }
}

type Node = usize;

/// Vector values, and the moves between them.
#[derive(Default)]
struct Graph {
    made: Vec<Forms>,
    used: Vec<Forms>,
    moves: Vec<(Node, Node)>,
    /// Bitwise logic, which makes a mask from masks.
    logic: Vec<(Node, Node)>,
    /// Each `bitselect`'s step, operands and result.
    selects: Vec<(usize, [Node; 3], Node)>,
    stack: Vec<Node>,
    frames: Vec<usize>,
}

pub fn choose(body: &Decoded) -> Vec<Choice> {
    let webs = webs::find(body);
    let none = vec![Forms::empty(); webs.count];
    let mut graph = Graph { made: none.clone(), used: none, ..Graph::default() };
    for local in (0..body.parameters).filter(|local| body.locals[*local] == ValType::V128) {
        // A parameter stays in the words in which it came.
        graph.made[webs.on_entry[local] as usize] = Forms::I32 | Forms::MIXED;
        graph.used[webs.on_entry[local] as usize] = Forms::I32;
    }
    let mut results = Vec::with_capacity(body.steps.len());
    for (index, step) in body.steps.iter().enumerate() {
        results.push(match step {
            Step::Simd(simd) => graph.add_simd(*simd, index, body.steps.get(index + 1)),
            Step::Other(other) => graph.add_other(other, webs.of_step[index] as Node),
        });
    }

    let by_word = graph.resolve_selects();
    spread(&mut graph.made, graph.moves.iter().copied(), Forms::all());
    spread(&mut graph.used, graph.moves.iter().map(|&(from, to)| (to, from)), Forms::all());
    let choice =
        |node: Option<Node>| Choice { view: node.map_or(View::I32, |node| graph.view(node)), by_word: false };
    let mut choices: Vec<_> = results.into_iter().map(choice).collect();
    by_word.into_iter().for_each(|step| choices[step].by_word = true);
    choices
}

/// Carries the `carried` forms along `edges` until nothing changes.
fn spread(forms: &mut [Forms], edges: impl Iterator<Item = (Node, Node)>, carried: Forms) {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_unstable();
    let mut changed: Vec<_> = (0..forms.len()).collect();
    while let Some(from) = changed.pop() {
        let first = edges.partition_point(|edge| edge.0 < from);
        for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == from) {
            if !forms[to].contains(forms[from] & carried) {
                forms[to] |= forms[from] & carried;
                changed.push(to);
            }
        }
    }
}

impl Graph {
    fn view(&self, node: Node) -> View {
        let (made, used) = (self.made[node], self.used[node]);
        let all = made | used;
        let is_wide = all.intersects(Forms::I64 | Forms::F64) && !all.intersects(Forms::I32 | Forms::F32);
        let integer = if is_wide { View::I64 } else { View::I32 };
        used.only_float().or(made.only_float()).unwrap_or(integer)
    }

    fn push(&mut self, made: Forms) -> Option<Node> {
        self.stack.push(self.made.len());
        self.made.push(made);
        self.used.push(Forms::empty());
        self.stack.last().copied()
    }

    fn push_mixed(&mut self, made: Forms) -> Option<Node> {
        self.push(made | Forms::MIXED)
    }

    fn pop(&mut self, used: Forms) -> Node {
        let node = self.stack.pop().expect("validation found this operand");
        self.used[node] |= used;
        node
    }

    /// An instruction whose result is `made`, and otherwise holds lanes of its `count` operands.
    fn moving(&mut self, count: usize, bytes: usize, used: Forms, made: Forms) -> Option<Node> {
        let result = self.made.len();
        for _ in 0..count {
            let operand = self.pop(used | Forms::of_move(bytes));
            self.moves.push((operand, result));
        }
        self.push(made | Forms::of_move(bytes))
    }

    /// An instruction that takes its `count` operands as `used`.
    fn using(&mut self, count: usize, used: Forms) -> Option<Node> {
        (0..count).for_each(|_| _ = self.pop(used));
        None
    }

    fn add_simd(&mut self, simd: Simd, step: usize, next: Option<&Step>) -> Option<Node> {
        let nothing = Forms::empty();
        match simd {
            Simd::Constant(bits) => self.push(Forms::of_constant(bits)),
            Simd::Load(_, bytes) => self.push_mixed(Forms::BITS | Forms::of_move(bytes)),
            Simd::LoadSplat(_, view) if view.bytes() >= 4 => self.push_mixed(Forms::BITS),
            Simd::LoadLane(_, view, _) if view.bytes() >= 4 => {
                self.moving(1, view.bytes(), nothing, Forms::BITS | Forms::MIXED)
            }
            Simd::LoadExtend(_, View::I32, _) => self.push_mixed(Forms::I64),
            Simd::LoadSplat(..) | Simd::LoadExtend(..) => self.push_mixed(Forms::I32),
            Simd::Store(_) | Simd::StoreLane(..) | Simd::AnyTrue => self.using(1, Forms::BITS),
            Simd::Splat(view) => self.push_mixed(Forms::of(view)),
            Simd::Extract(..) if next.is_some_and(keeps_bits) => self.using(1, Forms::BITS),
            Simd::Extract(view, _) | Simd::AllTrue(view) | Simd::Bitmask(view) => {
                self.using(1, Forms::of(view))
            }
            Simd::Replace(view, _) if view.bytes() >= 4 => {
                self.moving(1, view.bytes(), nothing, Forms::of(view) | Forms::MIXED)
            }
            Simd::Replace(view, _) | Simd::LoadLane(_, view, _) | Simd::Shift(view, _) => {
                self.using(1, Forms::of(view));
                self.push_mixed(Forms::of(view))
            }
            Simd::Shuffle(indices) if shuffle_width(&indices) >= 4 => {
                self.moving(2, shuffle_width(&indices), nothing, nothing)
            }
            Simd::Shuffle(_) | Simd::Swizzle => {
                self.using(2, Forms::I32);
                self.push_mixed(Forms::I32)
            }
            Simd::Sign { view, .. } => self.moving(1, view.bytes(), nothing, Forms::MIXED),
            Simd::Pick { view, .. } => self.moving(2, view.bytes(), Forms::of(view), Forms::MIXED),
            Simd::Logic(logic) => {
                for _ in 0..if logic == Logic::Not { 1 } else { 2 } {
                    let operand = self.pop(Forms::BITS);
                    self.logic.push((operand, self.made.len()));
                }
                self.push(Forms::BITS)
            }
            Simd::Bitselect => {
                let (mask, second, first) = (self.pop(Forms::BITS), self.pop(nothing), self.pop(nothing));
                self.logic.extend([first, second, mask].map(|operand| (operand, self.made.len())));
                self.selects.push((step, [first, second, mask], self.made.len()));
                self.push(nothing)
            }
            Simd::Lanewise(lanewise) => {
                (0..lanewise.arity)
                    .rev()
                    .for_each(|operand| _ = self.pop(Forms::of(lanewise.input(operand))));
                let made = Forms::of(lanewise.output);
                if lanewise.gives_mask() { self.push(made) } else { self.push_mixed(made) }
            }
        }
    }

    fn add_other(&mut self, other: &Other, web: Node) -> Option<Node> {
        let (takes, gives) = (vectors_in(&other.takes), vectors_in(&other.gives));
        match other.operator {
            Operator::LocalGet { .. } | Operator::LocalSet { .. } | Operator::LocalTee { .. } => {
                if takes > 0 {
                    let value = self.pop(Forms::empty());
                    self.moves.push((value, web));
                }
                self.stack.extend((gives > 0).then_some(web));
                return (takes + gives > 0).then_some(web);
            }
            Operator::Drop => return self.using(takes, Forms::empty()),
            Operator::Select | Operator::TypedSelect { .. } if takes > 0 => {
                return self.moving(2, 16, Forms::empty(), Forms::empty());
            }
            _ => self.using(takes, Forms::I32),
        };
        if opens_block(&other.operator) {
            self.frames.push(self.stack.len());
        } else if matches!(other.operator, Operator::End | Operator::Else) {
            self.stack.truncate(self.frames.last().copied().unwrap_or(0));
            if matches!(other.operator, Operator::End) {
                self.frames.pop();
            }
        }
        (0..gives).for_each(|_| _ = self.push_mixed(Forms::I32));
        None
    }

    /// A `bitselect` by a comparison's mask only moves words. Returns the steps of those.
    fn resolve_selects(&mut self) -> Vec<usize> {
        spread(&mut self.made, self.moves.iter().chain(&self.logic).copied(), Forms::MIXED);
        let mut by_word = Vec::new();
        for &(step, [first, second, mask], result) in &self.selects {
            let moves_words = !self.made[mask].contains(Forms::MIXED);
            let form = if moves_words { Forms::CUT } else { Forms::BITS };
            self.made[result] |= form;
            for operand in [first, second] {
                self.used[operand] |= form;
                self.moves.extend(moves_words.then_some((operand, result)));
            }
            by_word.extend(moves_words.then_some(step));
        }
        by_word
    }
}

/// The instruction takes a float only to pass on its bits.
fn keeps_bits(step: &Step) -> bool {
    use Operator::*;
    let Step::Other(other) = step else { return false };
    matches!(other.operator, F32Store { .. } | F64Store { .. } | I32ReinterpretF32 | I64ReinterpretF64)
}
