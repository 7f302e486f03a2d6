//! The post-MVP features that a module may use and a rung may have.

use std::fmt;

use serde::{Deserialize, Serialize};
use wasmparser::WasmFeatures;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// Imported or exported mutable globals, and with them `WebAssembly.Global`.
    MutableGlobals,
    SignExt,
    NontrappingFptoint,
    BulkMemory,
    Multivalue,
    /// An i64 crosses the JS boundary as a BigInt.
    Bigint,
    /// Also covers a padded table index in `call_indirect`.
    ReferenceTypes,
    Simd,
    RelaxedSimd,
    /// Tags, `throw`, and the legacy `try`.
    ExceptionHandling,
    /// `try_table`, `throw_ref` and exnref values.
    Exnref,
    TailCall,
    ExtendedConst,
    Multimemory,
}

impl Feature {
    pub const ALL: [Feature; 14] = [
        Self::MutableGlobals,
        Self::SignExt,
        Self::NontrappingFptoint,
        Self::BulkMemory,
        Self::Multivalue,
        Self::Bigint,
        Self::ReferenceTypes,
        Self::Simd,
        Self::RelaxedSimd,
        Self::ExceptionHandling,
        Self::Exnref,
        Self::TailCall,
        Self::ExtendedConst,
        Self::Multimemory,
    ];

    fn validator_flags(self) -> WasmFeatures {
        match self {
            Self::MutableGlobals => WasmFeatures::MUTABLE_GLOBAL,
            Self::SignExt => WasmFeatures::SIGN_EXTENSION,
            Self::NontrappingFptoint => WasmFeatures::SATURATING_FLOAT_TO_INT,
            Self::BulkMemory => WasmFeatures::BULK_MEMORY,
            Self::Multivalue => WasmFeatures::MULTI_VALUE,
            Self::Bigint => WasmFeatures::empty(),
            Self::ReferenceTypes => WasmFeatures::REFERENCE_TYPES,
            Self::Simd => WasmFeatures::SIMD,
            Self::RelaxedSimd => WasmFeatures::RELAXED_SIMD,
            Self::ExceptionHandling => WasmFeatures::EXCEPTIONS | WasmFeatures::LEGACY_EXCEPTIONS,
            Self::Exnref => WasmFeatures::EXCEPTIONS,
            Self::TailCall => WasmFeatures::TAIL_CALL,
            Self::ExtendedConst => WasmFeatures::EXTENDED_CONST,
            Self::Multimemory => WasmFeatures::MULTI_MEMORY,
        }
    }
}

impl fmt::Display for Feature {
    /// The name that a manifest uses.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A set of features; a list of names in TOML and JSON.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Feature>", into = "Vec<Feature>")]
pub struct Features(u16);

impl Features {
    pub const MVP: Self = Self(0);

    pub const fn of(features: &[Feature]) -> Self {
        match features {
            [] => Self::MVP,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    pub const fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature as u16)
    }

    pub const fn has(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u16 != 0
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.into_iter().filter(move |feature| self.has(*feature))
    }

    /// The validator's settings for an engine that has these features and no others.
    pub fn validator_flags(self) -> WasmFeatures {
        self.iter().fold(WasmFeatures::MVP, |flags, feature| flags | feature.validator_flags())
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self::MVP, Self::with)
    }
}

impl From<Vec<Feature>> for Features {
    fn from(features: Vec<Feature>) -> Self {
        features.into_iter().collect()
    }
}

impl From<Features> for Vec<Feature> {
    fn from(features: Features) -> Self {
        features.iter().collect()
    }
}
