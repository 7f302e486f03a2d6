//! Assembles the parts of `recipes/j/` that a module uses.

use std::collections::BTreeSet;

use super::helper::Helper;
use crate::error::Result;
use crate::script;

/// A part may use those before it that it names in `needs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Core,
    Imul,
    BitCounts,
    Floats,
    Divide,
    Memory,
    DataView,
    Bulk,
    Data,
    Verify,
    Table,
    BulkTable,
    Global,
    Imports,
}

impl Part {
    fn source(self) -> &'static str {
        match self {
            Self::Core => include_str!("../../recipes/j/core.js"),
            Self::Imul => include_str!("../../recipes/j/imul.js"),
            Self::BitCounts => include_str!("../../recipes/j/bit-counts.js"),
            Self::Floats => include_str!("../../recipes/j/floats.js"),
            Self::Divide => include_str!("../../recipes/j/divide.js"),
            Self::Memory => include_str!("../../recipes/j/memory.js"),
            Self::DataView => include_str!("../../recipes/j/data-view.js"),
            Self::Bulk => include_str!("../../recipes/j/bulk.js"),
            Self::Data => include_str!("../../recipes/j/data.js"),
            Self::Verify => include_str!("../../recipes/j/verify.js"),
            Self::Table => include_str!("../../recipes/j/table.js"),
            Self::BulkTable => include_str!("../../recipes/j/bulk-table.js"),
            Self::Global => include_str!("../../recipes/j/global.js"),
            Self::Imports => include_str!("../../recipes/j/imports.js"),
        }
    }

    fn needs(self) -> &'static [Part] {
        match self {
            Self::Divide => &[Self::Imul],
            Self::Imports => &[Self::Memory, Self::Table, Self::Global],
            _ => &[],
        }
    }
}

/// An expression for an array of `link` from `core.js`, then `helpers` in order.
pub fn script(helpers: &[Helper]) -> Result<String> {
    let used = helpers.iter().map(|helper| helper.part()).chain([Part::Core]);
    let parts: BTreeSet<Part> = used.flat_map(|part| part.needs().iter().copied().chain([part])).collect();
    let mut source = String::from("(function(){'use strict';");
    source.extend(parts.into_iter().map(Part::source));
    source.push_str("return[link");
    source.extend(helpers.iter().flat_map(|helper| [",", helper.source_name()]));
    source.push_str("]})()");
    Ok(script::minify_recipe(&source))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_whole_runtime_is_es5() {
        crate::script::check_es5(&super::script(super::Helper::ALL).unwrap()).unwrap();
    }
}
