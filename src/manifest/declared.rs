//! Named tables such as `[rung.NAME]`: the manifest's, laid over the built-in ones.

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::{Place, Source};
use crate::error::Result;

const MOST_TABLES: usize = 256;

/// One `[KIND.NAME]` table.
#[derive(Debug, Clone)]
pub struct Declared<T> {
    pub name: String,
    pub value: T,
    /// Its keys and values, free of layout, comments and order: what caches and the record compare.
    pub canonical: String,
    pub place: Place,
}

/// A table that has not been given a type yet.
pub struct Table<'a> {
    pub name: String,
    pub place: Place,
    /// False if the manifest switched it off.
    pub enabled: bool,
    source: &'a Source,
    span: std::ops::Range<usize>,
    keys: DeTable<'a>,
}

impl<'a> Table<'a> {
    pub fn new(name: &str, source: &'a Source, value: Spanned<DeValue<'a>>) -> Result<Self> {
        let span = value.span();
        let place = source.place(span.clone());
        match value.into_inner() {
            DeValue::Table(keys) => Ok(Self { name: name.to_owned(), place, enabled: true, source, span, keys }),
            other => Err(place
                .error(format!("`{name}` must be a table, not of type {}", other.type_str()))
                .remedy("give it a header in single brackets, such as [package] or [profile.NAME], with its keys below")),
        }
    }

    /// Removes one key and reads it.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        self.keys.remove(key).map(|value| self.source.decode(value, &[])).transpose()
    }

    /// Reads the keys that are left. `taken` only improves the hint for a misspelt key.
    pub fn decode<T: DeserializeOwned>(&self, taken: &[&str]) -> Result<T> {
        self.source.decode(Spanned::new(self.span.clone(), DeValue::Table(self.keys.clone())), taken)
    }

    pub fn canonical(&self) -> Result<String> {
        let mut value: serde_json::Value = self.decode(&[])?;
        value.sort_all_objects();
        Ok(value.to_string())
    }

    pub fn declare<T: DeserializeOwned>(self) -> Result<Declared<T>> {
        let (value, canonical) = (self.decode(&["enabled"])?, self.canonical()?);
        Ok(Declared { name: self.name, value, canonical, place: self.place })
    }
}

/// The `[kind.*]` tables of each file in turn, in the order written. A later table overrides an earlier one
/// of its name key by key, and keeps that one's position.
pub fn merge<'a>(kind: &str, files: [(&'a Source, &mut DeTable<'a>); 2]) -> Result<Vec<Table<'a>>> {
    let mut tables: Vec<Table<'a>> = Vec::new();
    for (source, root) in files {
        let Some(group) = root.remove(kind) else { continue };
        let mut named: Vec<_> = Table::new(kind, source, group)?.keys.into_iter().collect();
        named.sort_by_key(|(name, _)| name.span().start);
        if let Some((name, _)) = named.get(MOST_TABLES) {
            let error =
                source.place(name.span()).error(format!("more than {MOST_TABLES} [{kind}.NAME] tables"));
            return Err(error.remedy("split them over several manifests"));
        }
        for (name, value) in named {
            if !value.get_ref().is_table() {
                return Err(source
                    .place(name.span())
                    .error(format!("`{}` must be a table", name.get_ref()))
                    .remedy(format!("write the header [{kind}.NAME], and that {kind}'s keys below it")));
            }
            let mut table = Table::new(name.get_ref(), source, value)?;
            table.enabled = table.take("enabled")?.unwrap_or(true);
            match tables.iter_mut().find(|earlier| earlier.name == table.name) {
                Some(earlier) => {
                    for (key, value) in std::mem::take(&mut earlier.keys) {
                        table.keys.entry(key).or_insert(value);
                    }
                    *earlier = table;
                }
                // Switching off what was never declared is a misspelling, and would leave the real one on.
                None if !table.enabled && table.keys.is_empty() => {
                    let known = tables.iter().map(|table| table.name.as_str());
                    let error =
                        table.place.error(format!("there is no {kind} `{}` to switch off", table.name));
                    return Err(error.remedy(super::suggest(&table.name, known)));
                }
                None => tables.push(table),
            }
        }
    }
    Ok(tables)
}
