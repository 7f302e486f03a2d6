//! Says what a file is when it is not a finished module.

use super::Module;
use crate::error::{Error, Result};

/// The limit that the WebAssembly JavaScript API sets for every engine.
const MAX_MODULE_BYTES: usize = 1 << 30;

pub(super) fn check_is_module(bytes: &[u8]) -> Result<()> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let (what, remedy) = match bytes {
        _ if bytes.len() > MAX_MODULE_BYTES => {
            let cause = format!("the module has {} bytes, and no engine takes more than 1 GiB", bytes.len());
            return Err(Error::input(cause).remedy("split it, or load its data at run time"));
        }
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => (
            "a WebAssembly component",
            "build for wasm32-unknown-unknown or wasm32-wasip1, or extract its core modules with `jco transpile`",
        ),
        [0, b'a', b's', b'm', ..] => return Ok(()),
        [] => ("empty", "rebuild the package, or download it again"),
        [0x1f, 0x8b, ..] => ("gzip data", "decompress it first, with `gunzip`"),
        [b'P', b'K', 3, 4, ..] => ("a zip archive", "unpack it and name the .wasm file inside"),
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            ("a native binary", "build for the target wasm32-unknown-unknown")
        }
        _ if bytes.starts_with(b"!<arch>\n") => ("a static library", LINK_FIRST),
        _ if text.starts_with(b"version https://git-lfs") => {
            ("a Git LFS pointer", "fetch the real file with `git lfs pull`")
        }
        _ if text.starts_with(b"<") => {
            ("an HTML page", "a server probably answered with an error page; download the module again")
        }
        _ if text.starts_with(b"(module") || text.starts_with(b";;") => {
            ("WebAssembly text", "assemble it first, with `wasm-tools parse`")
        }
        _ if text.starts_with(b"AGFzbQ") => ("base64 text", "decode it first, with `base64 -d`"),
        _ => {
            return Err(Error::input("this is not a WebAssembly module: it does not start with `\\0asm`")
                .remedy("name the package's .wasm file, and decompress it if it is compressed"));
        }
    };
    Err(Error::input(format!("this file is {what}, not a WebAssembly module")).remedy(remedy))
}

const LINK_FIRST: &str = "link it first, with `wasm-ld` or the crate type `cdylib`";

pub(super) fn check_is_linked(module: &Module<'_>) -> Result<()> {
    match module.custom("linking") {
        Some(_) => {
            Err(Error::input("this is an object file, not a linked module: it has a `linking` section")
                .remedy(format!("{LINK_FIRST}, and without `--emit-relocs`")))
        }
        None => Ok(()),
    }
}

/// Explains a failure to split the file into sections.
pub(super) fn unreadable(error: wasmparser::BinaryReaderError) -> Error {
    if !error.message().contains("unexpected end") {
        return error.into();
    }
    Error::input("the module is truncated: it ends in the middle of a section")
        .at(format!("byte {:#x}", error.offset()))
        .remedy("rebuild the package, or download it again")
}

/// How the cause of a problem begins when a module is too large and not damaged.
pub const PAST_A_LIMIT: &str = "the module is past a limit of WebAssembly engines";

/// wasmparser enforces the engines' limits, and reports them as it does damage.
pub(super) fn name_limits(mut error: Error) -> Error {
    for problem in &mut error.problems {
        let detail = problem.cause.trim_start_matches("invalid WebAssembly: ");
        let detail =
            if detail.contains("too many locals") { "a function has over 50,000 locals" } else { detail };
        if ["50,000 locals", "exceeds limit", "exceeds the limit", "size is out of bounds"]
            .iter()
            .any(|s| detail.contains(s))
        {
            problem.cause = format!("{PAST_A_LIMIT}: {detail}");
            problem.remedy = Some("optimise the module, or split it or its largest function".to_owned());
        }
    }
    error
}
