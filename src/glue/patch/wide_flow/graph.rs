//! Where values can go, whatever the order of statements, and from that which can be BigInts.
//!
//! A node is *wide* if its value is a BigInt or holds one. That spreads forwards.
//! What is *done* to a value spreads backwards, to the function or the object that it is.

pub type Node = usize;

/// Bit `n`: the value is called with a wide argument `n`. The next 16 bits say the same of its result, and so on.
pub type Uses = u64;

pub const ANY_ARGUMENT: Uses = 0x7fff;
/// A wide value is stored in it.
pub const STORED: Uses = 0x8000;

pub fn argument(position: usize) -> Uses {
    1 << position.min(14)
}

#[derive(Clone, Copy)]
pub enum Flow {
    Same,
    /// The target is made from the source, or is some part of it.
    Derived,
    /// From a callee to its call.
    Call,
    /// From what a function returns to the function.
    Return,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Links>,
}

#[derive(Default)]
struct Links {
    targets: Vec<(Node, Flow)>,
    sources: Vec<(Node, Flow)>,
    /// If this node is wide, those are used so.
    uses: Vec<(Node, Uses)>,
    /// If this node is used so, those are wide.
    receivers: Vec<(Uses, Node)>,
}

impl Graph {
    pub fn add(&mut self) -> Node {
        self.nodes.push(Links::default());
        self.nodes.len() - 1
    }

    pub fn flow(&mut self, source: Node, flow: Flow, target: Node) {
        self.nodes[source].targets.push((target, flow));
        self.nodes[target].sources.push((source, flow));
    }

    pub fn give(&mut self, value: Node, user: Node, uses: Uses) {
        self.nodes[value].uses.push((user, uses));
    }

    pub fn receive(&mut self, user: Node, uses: Uses, receiver: Node) {
        self.nodes[user].receivers.push((uses, receiver));
    }

    /// For each node, whether it is wide once `origin` is.
    pub fn solve(&self, origin: Node) -> Vec<bool> {
        // Bit 0: the node is wide. Bit 1: its result is, and so on.
        let mut widths: Vec<u8> = vec![0; self.nodes.len()];
        let mut known: Vec<Uses> = vec![0; self.nodes.len()];
        let (mut widened, mut used) = (vec![(origin, 1)], Vec::new());
        loop {
            if let Some((node, width)) = widened.pop() {
                let (Links { targets, uses, .. }, fresh) = (&self.nodes[node], width & !widths[node]);
                widths[node] |= fresh;
                used.extend(uses.iter().filter(|_| fresh & 1 != 0).copied());
                widened.extend(targets.iter().filter(|_| fresh != 0).map(|&(target, flow)| match flow {
                    Flow::Same => (target, fresh),
                    Flow::Derived => (target, fresh & 1),
                    Flow::Call => (target, fresh >> 1 | fresh & 1),
                    Flow::Return => (target, fresh << 1),
                }));
            } else if let Some((node, uses)) = used.pop() {
                let (Links { sources, receivers, .. }, fresh) = (&self.nodes[node], uses & !known[node]);
                known[node] |= fresh;
                widened.extend(
                    receivers.iter().filter(|(uses, _)| uses & fresh != 0).map(|&(_, node)| (node, 1)),
                );
                used.extend(sources.iter().filter(|_| fresh != 0).map(|&(source, flow)| match flow {
                    Flow::Same => (source, fresh),
                    Flow::Derived => (source, 0),
                    Flow::Call => (source, fresh << 16),
                    Flow::Return => (source, fresh >> 16),
                }));
            } else {
                return widths.into_iter().map(|width| width & 1 != 0).collect();
            }
        }
    }
}
