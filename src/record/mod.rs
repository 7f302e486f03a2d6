//! `[record]`: what the package of record builds to, and holding a build or a folder to that.

mod verify;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use verify::verify;
pub use write::write;

use crate::error::{Error, Result};
use crate::graph::Digest;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// The version that wrote it.
    pub reach: String,
    pub commit: Option<String>,
    pub how: Option<String>,
    /// By path below `shipped/`.
    pub inputs: BTreeMap<String, Digest>,
    pub nodes: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// `None` for an intermediate node.
    pub file: Option<String>,
    pub sha256: Digest,
    pub size: u64,
    /// The start of a hash of the node's declaration, and of all those that lead to it.
    pub declaration: String,
}

/// What a build made, in the record's terms.
#[derive(Debug, Clone)]
pub struct Made {
    pub inputs: BTreeMap<String, Digest>,
    /// Each node after those that it reads.
    pub nodes: Vec<MadeNode>,
}

#[derive(Debug, Clone)]
pub struct MadeNode {
    pub name: String,
    pub entry: Entry,
    pub from_cache: bool,
}

/// How a build stands to the record, when nothing contradicts it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Standing {
    NoRecord,
    /// These inputs differ from the recorded ones.
    OtherPackage(Vec<String>),
    /// Every node matches but these, whose declarations are new or edited.
    Held {
        unrecorded: Vec<String>,
    },
}

impl Standing {
    pub fn of_inputs(record: Option<&Record>, inputs: &BTreeMap<String, Digest>) -> Self {
        let Some(record) = record else { return Self::NoRecord };
        let changed = inputs.iter().filter(|(name, digest)| record.inputs.get(*name) != Some(digest));
        let gone = record.inputs.iter().filter(|(name, _)| !inputs.contains_key(*name));
        let differing: Vec<String> = changed.chain(gone).map(|(name, _)| name.clone()).collect();
        if differing.is_empty() {
            Self::Held { unrecorded: Vec::new() }
        } else {
            Self::OtherPackage(differing)
        }
    }

    /// Fails at the first node that has its recorded inputs and declaration, but other bytes.
    pub fn of(record: Option<&Record>, made: &Made) -> Result<Self> {
        let mut standing = Self::of_inputs(record, &made.inputs);
        if let (Some(record), Self::Held { unrecorded }) = (record, &mut standing) {
            for node in &made.nodes {
                match record.nodes.get(&node.name).filter(|entry| entry.declaration == node.entry.declaration)
                {
                    None => unrecorded.push(node.name.clone()),
                    Some(entry) if *entry == node.entry => {}
                    Some(entry) => return Err(mismatch(record, entry, node)),
                }
            }
        }
        Ok(standing)
    }

    pub fn covers(&self, node: &str) -> bool {
        matches!(self, Self::Held { unrecorded } if !unrecorded.iter().any(|name| name == node))
    }

    /// What is unrecorded and why, if anything is.
    pub fn gap(&self) -> Option<String> {
        match self {
            Self::NoRecord => Some("the manifest has no [record]".to_owned()),
            Self::OtherPackage(inputs) => {
                Some(format!("this is not the package of record: it differs in {}", inputs.join(", ")))
            }
            Self::Held { unrecorded } if unrecorded.is_empty() => None,
            Self::Held { unrecorded } => {
                Some(format!("declarations were added or edited for {}", unrecorded.join(", ")))
            }
        }
    }

    /// The check of `--locked`.
    pub fn require_complete(&self) -> Result<()> {
        self.gap().map_or(Ok(()), |gap| {
            Err(Error::check(format!("--locked allows nothing unrecorded, and {gap}"))
                .remedy("if this is the build that you mean to ship, run `reach record`"))
        })
    }
}

fn mismatch(record: &Record, recorded: &Entry, node: &MadeNode) -> Error {
    let describe = |entry: &Entry| format!("{} ({} bytes)", entry.sha256, entry.size);
    let file = node.entry.file.as_ref().map_or(String::new(), |file| format!(" ({file})"));
    let (cause, remedy) = if record.reach != VERSION {
        let cause =
            format!("another version of reach: {} wrote the record, and this is {VERSION}", record.reach);
        (cause, format!("use reach {}, or accept the new bytes with `reach record`", record.reach))
    } else if node.from_cache {
        let cause = "an edited record, another build of reach, or a cache that was tampered with";
        (cause.to_owned(), "try --no-cache; to accept the new bytes, run `reach record`".to_owned())
    } else {
        let cause = format!("an edited record, or another build of reach that also calls itself {VERSION}");
        (cause, "restore the record, or accept the new bytes with `reach record`".to_owned())
    };
    Error::check(format!(
        "the node `{}`{file} differs from the record\nrecorded: {}\nbuilt:    {}\nlikely cause: {cause}",
        node.name,
        describe(recorded),
        describe(&node.entry),
    ))
    .remedy(remedy)
}
