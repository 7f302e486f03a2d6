//! A node's cache key, and which part of it changed.

use serde::{Deserialize, Serialize};

use super::{Digest, Graph, Inputs, Node};

const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("REACH_BUILD"));

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    build: String,
    declaration: Digest,
    /// The names only serve `explain`.
    inputs: Vec<(String, Digest)>,
}

impl Key {
    pub fn of(graph: &Graph<'_>, node: &Node<'_>, inputs: &Inputs) -> Self {
        let inputs = node
            .inputs
            .iter()
            .map(|id| (graph[*id].name.clone(), inputs[*id].identity(!node.reads_only_bytes)));
        Self { build: BUILD.to_owned(), declaration: Digest::of(&node.declaration), inputs: inputs.collect() }
    }

    pub fn digest(&self) -> Digest {
        let inputs = self.inputs.iter().map(|(_, digest)| *digest);
        Digest::of_all([Digest::of(&self.build), self.declaration].into_iter().chain(inputs))
    }

    /// Why the cache has nothing under this key, given the node's key when it was last built.
    pub fn explain(&self, previous: Option<&Self>) -> String {
        let Some(previous) = previous else { return "it has not been built before".to_owned() };
        let changed = self.inputs.iter().filter(|input| !previous.inputs.contains(input));
        let changed: Vec<&str> = changed.map(|(name, _)| name.as_str()).collect();
        if self.build != previous.build {
            format!("reach changed from {} to {}", previous.build, self.build)
        } else if self.declaration != previous.declaration {
            "its declaration changed".to_owned()
        } else if !changed.is_empty() {
            format!("{} changed", changed.join(", "))
        } else if self.inputs != previous.inputs {
            "it lost an input".to_owned()
        } else {
            "its cache entry is missing or damaged".to_owned()
        }
    }
}
