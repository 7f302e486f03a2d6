//! Assembles the parts of `recipes/j/` that a module uses.

use std::sync::LazyLock;

use super::helper::Helper;
use crate::script::{self, parts::Parts};

static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    Parts::of(&[
        include_str!("../../recipes/j/bit-counts.js"),
        include_str!("../../recipes/j/bulk.js"),
        include_str!("../../recipes/j/bulk-table.js"),
        include_str!("../../recipes/j/core.js"),
        include_str!("../../recipes/j/data.js"),
        include_str!("../../recipes/j/data-view.js"),
        include_str!("../../recipes/j/detours.js"),
        include_str!("../../recipes/j/divide.js"),
        include_str!("../../recipes/j/floats.js"),
        include_str!("../../recipes/j/global.js"),
        include_str!("../../recipes/j/imports.js"),
        include_str!("../../recipes/j/imul.js"),
        include_str!("../../recipes/j/memory.js"),
        include_str!("../../recipes/j/moves.js"),
        include_str!("../../recipes/j/nan.js"),
        include_str!("../../recipes/j/segments.js"),
        include_str!("../../recipes/j/table.js"),
        include_str!("../../recipes/j/turns.js"),
        include_str!("../../recipes/j/verify.js"),
    ])
});

/// An expression for an array of `link` from `core.js`, then `helpers` in order.
pub fn script(helpers: &[Helper]) -> String {
    let names: Vec<&str> =
        ["link"].into_iter().chain(helpers.iter().map(|helper| helper.source_name())).collect();
    let source =
        format!("(function(){{'use strict';{}return[{}]}})()", PARTS.source(names.clone()), names.join(","));
    script::minify_recipe(&source)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_whole_runtime_is_es5() {
        crate::script::check_es5(&super::script(super::Helper::ALL)).unwrap();
    }
}
