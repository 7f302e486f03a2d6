//! Nodes, content keys, the cache and the scheduler. Nothing here knows of WebAssembly.
//!
//! A node can name only nodes that were added before it, so a graph has no cycles and its order is
//! topological.

mod artifact;
mod cache;
mod digest;
mod key;
mod run;
mod schedule;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use artifact::{Artifact, Inputs, Output};
pub use cache::Cache;
pub use digest::Digest;
pub use run::{Finished, How, Run};
pub use schedule::{Progress, Scheduler};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

type Function<'a> = Box<dyn Fn(&Inputs) -> Result<Output> + Send + Sync + 'a>;

enum Work<'a> {
    /// Bytes from outside the graph.
    Source(Artifact),
    Function(Function<'a>),
}

pub struct Node<'a> {
    pub name: String,
    /// Everything but its inputs that the output depends on. The name is no part of a key, so two nodes with
    /// one declaration and equal inputs run once.
    pub declaration: String,
    pub inputs: Vec<NodeId>,
    /// Nodes that must pass first if they are being built at all. Their outputs are not read.
    pub after: Vec<NodeId>,
    /// Like `after`, but it may read them to save work. They are no part of its key, so its output must be the
    /// same without them.
    pub hints: Vec<NodeId>,
    /// Where the output goes, below the output folder.
    pub file: Option<String>,
    /// Further names that select it, along with the other nodes that have them.
    pub groups: Vec<String>,
    /// A guess at its running time, in any unit that the whole graph shares.
    pub cost: u64,
    /// It can use every thread by itself.
    pub is_parallel: bool,
    /// It also leaves something in memory for the nodes that read it, so it runs whenever one of them does.
    pub leaves_state: bool,
    /// It never looks at its inputs' facts, which are then no part of its key.
    pub reads_only_bytes: bool,
    /// It only measures another node's output: not worth running after a failure, listing or recording.
    pub is_measurement: bool,
    work: Work<'a>,
}

impl<'a> Node<'a> {
    pub fn new(
        name: impl Into<String>,
        declaration: impl Into<String>,
        inputs: impl IntoIterator<Item = NodeId>,
        function: impl Fn(&Inputs) -> Result<Output> + Send + Sync + 'a,
    ) -> Self {
        Self::with(
            name.into(),
            declaration.into(),
            inputs.into_iter().collect(),
            Work::Function(Box::new(function)),
        )
    }

    pub fn source(name: impl Into<String>, artifact: Artifact) -> Self {
        Self::with(name.into(), "source".to_owned(), Vec::new(), Work::Source(artifact))
    }

    fn with(name: String, declaration: String, inputs: Vec<NodeId>, work: Work<'a>) -> Self {
        let (after, hints, file, groups) = Default::default();
        Self {
            name,
            declaration,
            inputs,
            after,
            hints,
            file,
            groups,
            cost: 1,
            is_parallel: false,
            leaves_state: false,
            reads_only_bytes: false,
            is_measurement: false,
            work,
        }
    }

    pub fn writes(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn after(self, nodes: &[NodeId]) -> Self {
        Self { after: nodes.to_vec(), ..self }
    }

    pub fn hinted_by(self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        Self { hints: nodes.into_iter().collect(), ..self }
    }

    pub fn in_groups<'g>(self, groups: impl IntoIterator<Item = &'g str>) -> Self {
        Self { groups: groups.into_iter().map(str::to_owned).collect(), ..self }
    }

    pub fn costs(self, cost: u64) -> Self {
        Self { cost, ..self }
    }

    pub fn parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    pub fn leaving_state(self) -> Self {
        Self { leaves_state: true, ..self }
    }

    pub fn reading_only_bytes(self) -> Self {
        Self { reads_only_bytes: true, ..self }
    }

    pub fn measurement(self) -> Self {
        Self { is_measurement: true, ..self }
    }

    pub fn is_source(&self) -> bool {
        matches!(self.work, Work::Source(_))
    }

    pub fn prerequisites(&self) -> impl Iterator<Item = NodeId> {
        self.inputs.iter().chain(&self.after).chain(&self.hints).copied()
    }
}

#[derive(Default)]
pub struct Graph<'a> {
    nodes: Vec<Node<'a>>,
}

impl<'a> Graph<'a> {
    pub fn add(&mut self, node: Node<'a>) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node<'a>)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    /// Refuses two nodes with one output or one name. Case is ignored, as many file systems ignore it.
    pub fn check(&self) -> Result<()> {
        let (mut writers, mut names) = (HashMap::new(), HashMap::new());
        Error::all(self.nodes.iter().filter(|node| !node.is_measurement).filter_map(|node| {
            let name = &node.name;
            let rival =
                node.file.as_ref().and_then(|file| Some((writers.insert(file.to_lowercase(), name)?, file)));
            let cause = match (rival, names.insert(name, ())) {
                (Some((rival, file)), _) => {
                    format!("the nodes `{rival}` and `{name}` would both write {file}")
                }
                (None, Some(())) => format!("two nodes would be named `{name}`"),
                (None, None) => return None,
            };
            Some(Error::input(cause).remedy("rename the rung, profile or loader file behind one of them"))
        }))
    }

    /// For each node, a hash of its declaration and of all the declarations that lead to it.
    pub fn lineages(&self) -> Vec<Digest> {
        let mut lineages: Vec<Digest> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let inputs = node.inputs.iter().map(|input| lineages[input.0]);
            lineages.push(Digest::of_all(inputs.chain([Digest::of(&node.declaration)])));
        }
        lineages
    }
}

impl<'a> std::ops::Index<NodeId> for Graph<'a> {
    type Output = Node<'a>;

    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.0]
    }
}
