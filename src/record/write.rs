//! Putting the record into `reach.toml`, and changing nothing else there.

use std::fs;
use std::path::Path;

use toml_edit::{DocumentMut, InlineTable, Item, Table, Value};

use super::{Entry, Made, VERSION};
use crate::error::{Error, Result};
use crate::files;
use crate::manifest::Source;

/// Reads the file afresh, so that an edit made during the build is kept. Returns whether it changed.
pub fn write(path: &Path, made: &Made, commit: Option<&str>, how: Option<&str>) -> Result<bool> {
    let before = fs::read_to_string(path).map_err(|error| Error::io("read", path, error))?;
    let source = Source::new(path.display().to_string(), &before);
    let mut document: DocumentMut = source.text.parse().map_err(|error: toml_edit::TomlError| {
        source.place(error.span().unwrap_or_default()).error(error.message())
    })?;
    if !document.contains_key("record") {
        // Closing comments would otherwise end up below the record.
        let closing = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
        document.set_trailing("");
        let gap = if closing.is_empty() { "" } else { "\n" };
        subtable(&mut document, "record").decor_mut().set_prefix(format!("{closing}{gap}\n"));
    }

    let record = subtable(&mut document, "record");
    for (key, value) in [("reach", Some(VERSION)), ("commit", commit), ("how", how)] {
        match value {
            Some(value) => set(record, key, value.into()),
            None => _ = record.remove(key),
        }
    }
    let inputs = made.inputs.iter().map(|(name, digest)| (name.as_str(), digest.to_string().into()));
    fill(subtable(record, "inputs"), inputs.collect());
    fill(
        subtable(record, "nodes"),
        made.nodes.iter().map(|node| (&*node.name, inline(&node.entry))).collect(),
    );

    let mut after = document.to_string();
    if before.contains("\r\n") {
        after = after.replace('\n', "\r\n");
    }
    if before.starts_with('\u{feff}') {
        after.insert(0, '\u{feff}');
    }
    if after != before {
        files::replace(path, after.as_bytes())?;
    }
    Ok(after != before)
}

fn subtable<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    let item = parent.entry(key).or_insert(Item::None);
    *item = Item::Table(std::mem::take(item).into_table().unwrap_or_default());
    item.as_table_mut().expect("just made a table")
}

/// Makes `rows` the table's contents, in that order. Rows that stay keep their comments.
fn fill(table: &mut Table, rows: Vec<(&str, Value)>) {
    let order: Vec<&str> = rows.iter().map(|(key, _)| *key).collect();
    table.retain(|key, _| order.contains(&key));
    for (key, value) in rows {
        set(table, key, value);
    }
    let rank = |key: &str| order.iter().position(|row| *row == key);
    table.sort_values_by(|left, _, right, _| rank(left).cmp(&rank(right)));
}

fn set(table: &mut Table, key: &str, mut value: Value) {
    let item = table.entry(key).or_insert(Item::None);
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

fn inline(entry: &Entry) -> Value {
    let mut row = InlineTable::new();
    row.extend(entry.file.iter().map(|file| ("file", Value::from(file))));
    row.insert("sha256", entry.sha256.to_string().into());
    row.insert("size", (entry.size as i64).into());
    row.insert("declaration", entry.declaration.as_str().into());
    row.into()
}
