//! Runtime files, cut into their declarations as text so that only those in use are parsed and shipped.

use rustc_hash::{FxHashMap, FxHashSet};

/// A part runs from a `var` or `function` at the start of a line to the next one, and declares one name.
pub struct Parts(FxHashMap<&'static str, Vec<&'static str>>);

impl Parts {
    pub fn of(files: &[&'static str]) -> Self {
        let mut parts: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in files {
            let mut open = None;
            let is_comment =
                |line: &&str| ["//", "/*", "* ", "*/"].iter().any(|mark| line.trim_start().starts_with(mark));
            for line in file.split_inclusive('\n').filter(|line| !is_comment(line)) {
                if let Some(rest) = line.strip_prefix("var ").or(line.strip_prefix("function ")) {
                    open = names_in(rest).next().map(|name| parts.entry(name).or_default());
                }
                open.iter_mut().for_each(|lines| lines.push(line));
            }
        }
        Self(parts)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The parts called `names` and all that they name, each after those that it needs.
    pub fn source<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> String {
        let (mut seen, mut source) = (FxHashSet::default(), String::new());
        names.into_iter().for_each(|name| self.add(name, &mut seen, &mut source));
        source
    }

    fn add<'a>(&self, name: &'a str, seen: &mut FxHashSet<&'a str>, source: &mut String) {
        if let Some(lines) = self.0.get(name).filter(|_| seen.insert(name)) {
            lines.iter().flat_map(|line| names_in(line)).for_each(|needed| self.add(needed, seen, source));
            source.extend(lines.iter().copied());
        }
    }

    #[cfg(test)]
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// The words of `text`, without those that follow a dot.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let chains = text.split(|next: char| !next.is_ascii_alphanumeric() && !matches!(next, '$' | '_' | '.'));
    chains.filter_map(|chain| chain.split('.').next())
}
