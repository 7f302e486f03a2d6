//! The runtime's parts, cut from `recipes/runtime/` as text so that only those in use are parsed.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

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

/// A part runs from a `var` or `function` at the start of a line to the next one, or to a comment there.
static PARTS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let mut parts = FxHashMap::default();
    for file in FILES {
        let (mut offset, mut open) = (0, None);
        for line in file.split_inclusive('\n').chain(["/"]) {
            let name = line
                .strip_prefix("var ")
                .or(line.strip_prefix("function "))
                .and_then(|rest| names_in(rest).next());
            if name.is_some() || line.starts_with('/') {
                parts.extend(open.map(|(name, start)| (name, &file[start..offset])));
                open = name.map(|name| (name, offset));
            }
            offset += line.len();
        }
    }
    parts
});

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|next: char| !next.is_ascii_alphanumeric() && next != '$');
    words.filter(|word| word.starts_with('$'))
}

pub fn has(name: &str) -> bool {
    PARTS.contains_key(name)
}

/// The parts called `names` and all that they name, each after those that it needs.
pub fn source<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    fn add<'a>(name: &'a str, seen: &mut FxHashSet<&'a str>, source: &mut String) {
        if let Some(part) = PARTS.get(name).filter(|_| seen.insert(name)) {
            names_in(part).for_each(|needed| add(needed, seen, source));
            source.push_str(part);
        }
    }
    let (mut seen, mut source) = (FxHashSet::default(), String::new());
    names.into_iter().for_each(|name| add(name, &mut seen, &mut source));
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_es5_and_names_only_parts() {
        for (name, part) in PARTS.iter() {
            crate::script::check_es5(part).unwrap_or_else(|error| panic!("{name}: {error}"));
            for needed in names_in(part).filter(|word| word.len() > 1) {
                assert!(has(needed) || matches!(needed, "$host" | "$WebAssembly"), "{name} names {needed}");
            }
        }
    }
}
