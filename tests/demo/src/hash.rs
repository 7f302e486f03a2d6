//! Hashes, at once, in pieces and asynchronously.

use js_sys::{Promise, Uint8Array};
use sha2::{Digest, Sha256, Sha512};
use sha3::Sha3_256;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Algorithm {
    Sha256,
    Sha512,
    Sha3,
}

#[wasm_bindgen]
pub fn digest(algorithm: Algorithm, data: &[u8]) -> Vec<u8> {
    match algorithm {
        Algorithm::Sha256 => Sha256::digest(data).to_vec(),
        Algorithm::Sha512 => Sha512::digest(data).to_vec(),
        Algorithm::Sha3 => Sha3_256::digest(data).to_vec(),
    }
}

/// The SHA-256 of the text's UTF-8, in hexadecimal.
#[wasm_bindgen]
pub fn digest_text(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The SHA-256 of the bytes that `data` resolves to.
#[wasm_bindgen]
pub async fn digest_later(data: JsValue) -> Result<Vec<u8>, JsValue> {
    let bytes: Uint8Array = JsFuture::from(Promise::resolve(&data)).await?.dyn_into()?;
    Ok(digest(Algorithm::Sha256, &bytes.to_vec()))
}

/// SHA-256 in pieces.
#[wasm_bindgen]
#[derive(Default)]
pub struct Hasher {
    state: Sha256,
    length: u64,
}

#[wasm_bindgen]
impl Hasher {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn update(&mut self, data: &[u8]) {
        self.state.update(data);
        self.length += data.len() as u64;
    }

    #[wasm_bindgen(getter)]
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn finish(self) -> Vec<u8> {
        self.state.finalize().to_vec()
    }
}
