//! Lowering and pruning, through the library.

mod generated;
mod limits;
mod packing;
mod pruning;
mod refusals;
mod scenarios;
mod sections;

use base64::prelude::{BASE64_STANDARD, Engine};
use reach::error::Result;
use reach::lower::{self, Lowered, Options, Target};
use reach::wasm::{Features, Module, Scan};
use serde_json::{Value, json};

const MVP: Target = Target { features: Features::MVP, javascript: false };

fn assemble(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

fn keeping(exports: &[&str]) -> Options {
    Options { exports: Some(exports.iter().map(|name| name.to_string()).collect()), ..Options::default() }
}

fn lower_to(wasm: &[u8], target: &Target, options: &Options) -> Result<Lowered> {
    let module = Module::parse(wasm)?;
    lower::lower(&module, &Scan::of(&module)?, target, options)
}

/// What `tests/fixtures/derived/engine.js` takes.
fn derive(wasm: &[u8], target: &Target, options: &Options) -> Value {
    let module = Module::parse(wasm).unwrap();
    let adapter = lower::bare_adapter(&module, &Scan::of(&module).unwrap(), target).unwrap();
    let lowered = lower_to(wasm, target, options).unwrap();
    json!({ "adapter": adapter, "wasm": BASE64_STANDARD.encode(lowered.wasm) })
}
