//! What came of running a graph.

use std::time::Duration;

use super::{Artifact, Graph, NodeId};

#[derive(Debug, Clone)]
pub enum How {
    Source,
    Cached,
    /// Another node with the same key ran.
    SameAs(String),
    Ran {
        why: String,
        start: Duration,
        took: Duration,
    },
}

#[derive(Clone)]
pub struct Finished {
    /// Still has its bytes if the node writes a file.
    pub artifact: Artifact,
    pub how: How,
}

/// The results of the nodes that were wanted, and of all that they need.
pub struct Run(pub(super) Vec<Option<Finished>>);

impl Run {
    pub fn get(&self, id: NodeId) -> Option<&Finished> {
        self.0[id.0].as_ref()
    }

    pub fn took(&self, id: NodeId) -> Duration {
        match self.get(id).map(|finished| &finished.how) {
            Some(How::Ran { took, .. }) => *took,
            _ => Duration::ZERO,
        }
    }

    /// The chain of nodes whose running times add up to the most.
    pub fn critical_path(&self, graph: &Graph<'_>) -> Vec<NodeId> {
        let mut ends: Vec<Duration> = Vec::new();
        let slowest =
            |ids: &mut dyn Iterator<Item = NodeId>, ends: &[Duration]| ids.max_by_key(|id| ends[id.0]);
        for (id, node) in graph.nodes() {
            let start =
                slowest(&mut node.prerequisites(), &ends).map_or(Duration::ZERO, |before| ends[before.0]);
            ends.push(start + self.took(id));
        }
        let last = slowest(&mut graph.nodes().map(|(id, _)| id), &ends);
        let backwards = std::iter::successors(last, |id| slowest(&mut graph[*id].prerequisites(), &ends));
        let mut path: Vec<NodeId> = backwards.filter(|id| !self.took(*id).is_zero()).collect();
        path.reverse();
        path
    }
}
