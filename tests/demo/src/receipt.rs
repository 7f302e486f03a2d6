//! A receipt proves that a ledger holds an entry.
//!
//! Layout: an Ed25519 signature (64 bytes) over the time and the Merkle root, the time (8, little-endian),
//! then the chain, each link a side (1) and a hash (32).

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use wasm_bindgen::prelude::*;

use crate::merkle::{self, Hash, Link};

fn signed_bytes(time: u64, root: &Hash) -> Vec<u8> {
    [&time.to_le_bytes()[..], root].concat()
}

#[wasm_bindgen]
pub fn verify_signature(public_key: &[u8], message: &[u8], signature: &[u8]) -> Result<bool, JsError> {
    let key = VerifyingKey::try_from(public_key).map_err(|_| JsError::new("not an Ed25519 public key"))?;
    Ok(Signature::from_slice(signature).is_ok_and(|signature| key.verify_strict(message, &signature).is_ok()))
}

/// Returns the time at which the receipt was signed.
#[wasm_bindgen]
pub fn verify_receipt(public_key: &[u8], entry: &[u8], receipt: &[u8]) -> Result<u64, JsError> {
    let truncated = || JsError::new("the receipt is truncated");
    let (signature, rest) = receipt.split_first_chunk::<64>().ok_or_else(truncated)?;
    let (time, chain) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (links, []) = chain.as_chunks::<33>() else { return Err(truncated()) };
    let links = links.iter().map(|&[side, sibling @ ..]| Link { sibling_is_left: side != 0, sibling });
    let time = u64::from_le_bytes(*time);
    let message = signed_bytes(time, &merkle::follow(merkle::leaf(entry), links));
    if verify_signature(public_key, &message, signature)? {
        Ok(time)
    } else {
        Err(JsError::new("the receipt does not cover this entry"))
    }
}

#[wasm_bindgen]
pub struct Ledger {
    key: SigningKey,
    leaves: Vec<Hash>,
}

#[wasm_bindgen]
impl Ledger {
    #[wasm_bindgen(constructor)]
    pub fn new(secret_key: &[u8]) -> Result<Ledger, JsError> {
        let key = SigningKey::try_from(secret_key).map_err(|_| JsError::new("a secret key has 32 bytes"))?;
        Ok(Self { key, leaves: Vec::new() })
    }

    pub fn public_key(&self) -> Vec<u8> {
        self.key.verifying_key().to_bytes().to_vec()
    }

    /// Returns the entry's index.
    pub fn append(&mut self, entry: &[u8]) -> usize {
        self.leaves.push(merkle::leaf(entry));
        self.leaves.len() - 1
    }

    pub fn root(&self) -> Vec<u8> {
        merkle::root(&self.leaves).to_vec()
    }

    pub fn receipt(&self, index: usize, time: u64) -> Result<Vec<u8>, JsError> {
        if index >= self.leaves.len() {
            return Err(JsError::new(&format!("no entry {index} in a ledger of {}", self.leaves.len())));
        }
        let mut receipt = self.key.sign(&signed_bytes(time, &merkle::root(&self.leaves))).to_bytes().to_vec();
        receipt.extend(time.to_le_bytes());
        for link in merkle::chain(&self.leaves, index) {
            receipt.push(link.sibling_is_left.into());
            receipt.extend(link.sibling);
        }
        Ok(receipt)
    }
}
