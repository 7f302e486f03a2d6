//! Sizes as people write and read them.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error};

/// A number of bytes: `120000`, `"120 KB"` or `"1.5 MiB"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

impl Size {
    pub const EXPECTED: &str = "expected a size, such as 120000, \"120 KB\" or \"1.5 MiB\"";

    pub fn parse(text: &str) -> Option<Self> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let unit: u64 = match unit.trim().to_lowercase().as_str() {
            "" | "b" => 1,
            "kb" => 1_000,
            "mb" => 1_000_000,
            "gb" => 1_000_000_000,
            "kib" => 1 << 10,
            "mib" => 1 << 20,
            "gib" => 1 << 30,
            _ => return None,
        };
        let number: f64 = number.trim().parse().ok()?;
        (number >= 0.0).then(|| Self((number * unit as f64).round() as u64))
    }

    pub fn from_toml(value: &toml::Value) -> Option<Self> {
        match value {
            toml::Value::Integer(bytes) => u64::try_from(*bytes).ok().map(Self),
            toml::Value::String(text) => Self::parse(text),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_toml(&toml::Value::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom(Self::EXPECTED))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.0 {
            bytes @ ..1_000 => format!("{bytes} B"),
            bytes @ ..999_950 => format!("{:.1} KB", bytes as f64 / 1e3),
            bytes => format!("{:.2} MB", bytes as f64 / 1e6),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Size;

    #[test]
    fn units_are_decimal_or_binary_and_nothing_is_guessed() {
        assert_eq!(Size::parse("120 KB"), Some(Size(120_000)));
        assert_eq!(Size::parse("1.5MiB"), Some(Size(1_572_864)));
        for ambiguous in ["1,5 MB", "-1", "12 K", "", "NaN"] {
            assert_eq!(Size::parse(ambiguous), None, "{ambiguous}");
        }
    }
}
