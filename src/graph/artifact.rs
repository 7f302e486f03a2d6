//! What a node produces, and how the nodes after it read that.

use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, Digest, NodeId};
use crate::error::{Error, Result};

/// A node's result: bytes, and small facts about them that can be read without the bytes.
#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    pub facts: String,
}

const ABSENT: &str = "absent";

impl Output {
    /// This package turned out not to need the node's file.
    pub fn absent() -> Self {
        Self { bytes: Vec::new(), facts: ABSENT.to_owned() }
    }

    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), facts: String::new() }
    }

    pub fn with_facts(self, facts: &impl Serialize) -> Self {
        Self { facts: serde_json::to_string(facts).expect("facts are plain data"), ..self }
    }

    /// Facts that are the whole result, and so are its bytes too.
    pub fn data(facts: &impl Serialize) -> Self {
        let facts = Self::default().with_facts(facts).facts;
        Self { bytes: facts.clone().into_bytes(), facts }
    }
}

/// An output with its identity. The bytes of a cached one are read only if something asks for them.
#[derive(Clone)]
pub struct Artifact {
    pub sha256: Digest,
    pub size: u64,
    pub(super) facts: Arc<str>,
    bytes: Arc<Mutex<Option<Arc<Vec<u8>>>>>,
    cache: Option<Arc<Cache>>,
}

impl Artifact {
    pub fn new(bytes: Arc<Vec<u8>>, facts: &str) -> Self {
        let (sha256, size) = (Digest::of(&*bytes), bytes.len() as u64);
        Self { sha256, size, facts: facts.into(), bytes: Arc::new(Mutex::new(Some(bytes))), cache: None }
    }

    pub(super) fn cached(sha256: Digest, size: u64, facts: &str, cache: Arc<Cache>) -> Self {
        Self { sha256, size, facts: facts.into(), bytes: Arc::default(), cache: Some(cache) }
    }

    pub fn bytes(&self) -> Result<Arc<Vec<u8>>> {
        let mut held = self.bytes.lock().expect("reading the cache does not panic");
        if let (None, Some(cache)) = (&*held, &self.cache) {
            *held = cache.read_bytes(self.sha256).map(Arc::new);
        }
        held.clone().ok_or_else(|| Error::input("a cache entry is damaged").remedy("run `reach clean`"))
    }

    pub fn is_absent(&self) -> bool {
        &*self.facts == ABSENT
    }

    pub fn text(&self) -> Result<String> {
        String::from_utf8(self.bytes()?.to_vec()).map_err(|_| Error::bug("a script is not text"))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.bytes()?)
            .map_err(|error| Error::bug(format!("unreadable JSON: {error}")))
    }

    pub fn facts<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.facts)
            .map_err(|error| Error::bug(format!("unreadable node facts: {error}")))
    }

    /// What the keys of later nodes are made of.
    pub(super) fn identity(&self, with_facts: bool) -> Digest {
        let facts = if with_facts || self.is_absent() { &*self.facts } else { "" };
        Digest::of_all([self.sha256, Digest::of(facts)])
    }

    /// The same artifact, no longer keeping its bytes in memory.
    pub(super) fn without_bytes(&self) -> Self {
        Self { bytes: Arc::default(), ..self.clone() }
    }
}

/// The artifacts that a node declared as its inputs, and those of its hints that were built.
pub struct Inputs(pub(super) Vec<(NodeId, Artifact)>);

impl Inputs {
    pub fn get(&self, id: NodeId) -> Option<&Artifact> {
        self.0.iter().find(|(input, _)| *input == id).map(|(_, artifact)| artifact)
    }
}

impl std::ops::Index<NodeId> for Inputs {
    type Output = Artifact;

    fn index(&self, id: NodeId) -> &Artifact {
        self.get(id).expect("a node reads only its declared inputs")
    }
}
