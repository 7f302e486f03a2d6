//! Helper functions written in WebAssembly text, under `recipes/lower/`.

use rustc_hash::FxHashMap;

use super::program::{Body, Func, Program};
use super::renumber::Numbering;
use crate::error::{Error, Result};
use crate::wasm::Module;

/// The program's index for each function that a library exports.
pub struct Library(FxHashMap<String, u32>);

impl Library {
    pub fn get(&self, name: &str) -> Result<u32> {
        self.0.get(name).copied().ok_or_else(|| Error::bug(format!("no helper is called `{name}`")))
    }
}

impl Program<'_> {
    /// Adds the functions of a module that has nothing else but a memory, which stands for memory 0.
    pub fn add_library(&mut self, text: &str) -> Result<Library> {
        let bytes =
            wat::parse_str(text).map_err(|error| Error::bug(format!("a helper is malformed: {error}")))?;
        let module = Module::parse(&bytes)?;
        let first = self.funcs.len() as u32;
        let mut numbering =
            Numbering { funcs: (first..).take(module.funcs.len()).collect(), ..Default::default() };
        for ty in &module.types {
            let ty = wasm_encoder::FuncType::try_from(ty.clone())?;
            numbering.types.push(self.types.intern(ty.params(), ty.results()));
        }
        for (&ty, body) in module.funcs.iter().zip(&module.bodies) {
            let body = Body::new(numbering.body(&Body::new(body.as_bytes().to_vec())?)?)?;
            self.funcs.push(Func { ty: numbering.types[ty as usize], body: Some(body), ..Func::default() });
        }
        Ok(Library(
            module.exports.iter().map(|export| (export.name.to_owned(), first + export.index)).collect(),
        ))
    }
}
