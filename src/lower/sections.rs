//! Custom sections: each is kept, remapped or dropped, and none is left stale.

use serde::{Deserialize, Serialize};

/// A manifest's `[custom-sections]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CustomSections {
    /// Sections to keep that would be dropped, by name or `*` glob.
    pub keep: Vec<String>,
    /// Sections to drop that would be kept. This wins over `keep`.
    pub drop: Vec<String>,
}
