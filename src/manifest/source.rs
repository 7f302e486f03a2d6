//! A TOML file as text and tables, and errors that point into it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::names::suggest;
use crate::error::{Error, Result};
use crate::files;

const LARGEST_FILE: u64 = 1_000_000;

#[derive(Debug, Clone)]
pub struct Source {
    pub name: String,
    /// With no byte-order mark and only LF, so that a multi-line string means the same however it was saved.
    pub text: Arc<str>,
}

/// Where something was declared.
#[derive(Debug, Clone)]
pub struct Place {
    source: Source,
    span: Range<usize>,
}

impl Place {
    /// Points here from each problem that has no place of its own.
    pub fn blame(&self, mut error: Error) -> Error {
        for problem in error.problems.iter_mut().filter(|problem| problem.file.is_none()) {
            problem.excerpt = Some((self.source.text.to_string(), self.span.clone()));
        }
        error.in_file(&self.source.name)
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.blame(Error::input(cause))
    }
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8(files::read(path, LARGEST_FILE)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            Error::input("the file is not UTF-8 text")
                .in_file(path.display())
                .at(format!("line {line}"))
                .remedy("save it with the encoding UTF-8")
        })?;
        Ok(Self::new(path.display().to_string(), &text))
    }

    pub fn parse(&self) -> Result<DeTable<'_>> {
        DeTable::parse(&self.text).map(Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line_start =
                self.text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
            let line = self.text[line_start..].lines().next().unwrap_or_default();
            let remedy = if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
                "replace the curly quotes with straight ones"
            } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
                "replace the no-break space in this line with a plain one"
            } else if line.contains('\r') {
                "save the file with LF or CRLF line ends, not CR alone"
            } else if line.starts_with("```") {
                "remove the Markdown fence around the manifest"
            } else if line.contains('\\') {
                "write paths with `/`, or in 'single quotes', where `\\` is plain text"
            } else {
                "correct the line; the format is TOML"
            };
            self.place(span).error(error.message()).remedy(remedy)
        })
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        Place { source: self.clone(), span }
    }

    /// Reads `value`. `siblings` are keys that were taken out of it and are allowed beside those of `T`.
    pub fn decode<T: DeserializeOwned>(&self, value: Spanned<DeValue<'_>>, siblings: &[&str]) -> Result<T> {
        let whole = value.span();
        T::deserialize(value.into_deserializer()).map_err(|error| {
            let place = self.place(error.span().unwrap_or(whole));
            let message = error.message();
            // serde words these as "unknown field `a`, expected one of `b`, `c`".
            let mut quoted = message.split('`').skip(1).step_by(2);
            let (first, what) = (quoted.next().unwrap_or_default(), message.split(" `").next());
            let remedy = suggest(first, quoted.chain(siblings.iter().copied()));
            match what {
                Some("unknown field") => place.error(format!("unknown key `{first}`")).remedy(remedy),
                Some("unknown variant") => place.error(format!("unknown value `{first}`")).remedy(remedy),
                Some("missing field") => {
                    place.error(format!("the key `{first}` is missing")).remedy("add it to this table")
                }
                _ => {
                    let message = message
                        .replace("a sequence", "a list")
                        .replace("sequence", "list")
                        .replace("map", "table");
                    place
                        .error(message)
                        .remedy("correct the value; text goes in quotes, and a list in [brackets]")
                }
            }
        })
    }
}
