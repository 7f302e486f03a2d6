//! SHA-256, the identity of every input, output and key.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, str};

use base64::Engine;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// Hexadecimal in TOML and JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn of_all(parts: impl IntoIterator<Item = Digest>) -> Self {
        Self(
            parts
                .into_iter()
                .fold(Sha256::new(), |hasher, part| hasher.chain_update(part.0))
                .finalize()
                .into(),
        )
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(Self(hasher.finalize().into())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }

    /// Enough to tell two apart in a message, or to notice an edit.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }

    /// The value of an `integrity` attribute.
    pub fn integrity(&self) -> String {
        format!("sha256-{}", base64::engine::general_purpose::STANDARD.encode(self.0))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes).map_err(|_| "expected a SHA-256: 64 hexadecimal digits")?;
        Ok(Self(bytes))
    }
}
