//! The parts of `recipes/runtime/`.

use std::sync::LazyLock;

use crate::script::parts::Parts;

const FILES: &[&str] = &[
    include_str!("../../recipes/runtime/collections.js"),
    include_str!("../../recipes/runtime/host.js"),
    include_str!("../../recipes/runtime/list.js"),
    include_str!("../../recipes/runtime/number.js"),
    include_str!("../../recipes/runtime/object.js"),
    include_str!("../../recipes/runtime/promise.js"),
    include_str!("../../recipes/runtime/reflect.js"),
    include_str!("../../recipes/runtime/start.js"),
    include_str!("../../recipes/runtime/string.js"),
    include_str!("../../recipes/runtime/symbol.js"),
    include_str!("../../recipes/runtime/text.js"),
    include_str!("../../recipes/runtime/wide-guards.js"),
    include_str!("../../recipes/runtime/wide-memory.js"),
    include_str!("../../recipes/runtime/wide.js"),
];

pub static PARTS: LazyLock<Parts> = LazyLock::new(|| Parts::of(FILES));

#[cfg(test)]
mod tests {
    use super::PARTS;
    use crate::script::{check_es5, parts::names_in};

    #[test]
    fn every_part_is_es5_and_names_only_parts() {
        let source = PARTS.source(PARTS.names());
        check_es5(&source).unwrap();
        for name in names_in(&source).filter(|word| word.len() > 1 && word.starts_with('$')) {
            assert!(PARTS.has(name) || matches!(name, "$host" | "$WebAssembly"), "{name} is not a part");
        }
    }
}
