//! A small, real wasm-bindgen package: hashes, signed receipts and an integer decoder.

mod hash;
mod merkle;
mod receipt;
mod varint;
