//! J: compiles a lowered module to ES5 that gives the same results and traps. See `docs/j.md`.
//!
//! Each function goes through `translate`, `liveness`, `split`, `guards`, `placement`, `registers` and `print`,
//! in parallel with the others. `instance` joins them.

mod code;
mod context;
mod data;
mod dominance;
mod guards;
mod helper;
mod instance;
mod ir;
mod ledger;
mod liveness;
mod names;
mod options;
mod placement;
mod print;
mod registers;
mod reuse;
mod runtime;
mod split;
mod structure;
mod subset;
mod translate;
mod views;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wasmparser::FunctionBody;

use crate::error::{Error, Result};
use crate::wasm::{Feature, Features, Module};
use context::Context;
use ir::Function;
pub use ledger::{Accesses, Ledger};
use names::Name;
pub use options::{Options, Unguarded};
use print::Printed;
pub use reuse::Precedent;
use reuse::Reuse;

/// What `compile` takes as it is. Anything else must be lowered first.
pub const FEATURES: Features = Features::of(&[
    Feature::MutableGlobals,
    Feature::SignExt,
    Feature::NontrappingFptoint,
    Feature::BulkMemory,
    Feature::Multivalue,
    Feature::ReferenceTypes,
    Feature::Multimemory,
]);

/// Every address in bounds is then a non-negative i32, which the guards rely on.
const MAX_PAGES: u64 = 32_768;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Compiled {
    /// An expression whose value stands in for `WebAssembly`: see `link` in `recipes/j/core.js`.
    pub script: String,
    /// Where each function starts in `script`, and where the last one ends.
    pub bounds: Vec<usize>,
    /// How many functions were taken from a precedent.
    pub reused: usize,
    /// It counts only the others, and lists them only if `Options::ledger` is set.
    pub ledger: Ledger,
}

/// Compiles a valid module that uses only `FEATURES`.
pub fn compile(wasm: &[u8], options: &Options) -> Result<Compiled> {
    compile_after(wasm, options, None)
}

/// Gives the same script as `compile`, and sooner the more functions the module has in common with `precedent`.
pub fn compile_after(wasm: &[u8], options: &Options, precedent: Option<Precedent>) -> Result<Compiled> {
    let module = Module::parse(wasm)?;
    if let Some(memory) = module.memories.iter().find(|memory| memory.initial > MAX_PAGES) {
        return Err(Error::input(format!(
            "a memory starts at {} pages, and J holds at most {MAX_PAGES} (2 GiB)",
            memory.initial
        ))
        .remedy("link with a smaller initial memory, or switch the J rung off"));
    }
    let context = Context::new(&module, module.custom("name").is_some() && options.names);
    let first = module.imported_funcs();
    let precedent = precedent.filter(|_| !options.ledger);
    let reuse = precedent.map(|precedent| Reuse::new(&context, precedent)).transpose()?;
    let (functions, accesses): (Vec<Printed>, Vec<Option<Accesses>>) = (module.bodies.par_iter().enumerate())
        .map(|(offset, body)| {
            let index = first + offset as u32;
            if let Some(printed) = reuse.as_ref().and_then(|reuse| reuse.function(&context, index)) {
                return Ok((printed, None));
            }
            compile_function(&context, index, body, options).map(|(printed, counts)| (printed, Some(counts)))
        })
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .unzip();

    let frame = instance::frame(&context, &functions)?;
    subset::check(&[&frame.before_functions, &frame.after_functions])?;
    let mut pieces = vec![frame.before_functions.as_str()];
    pieces.extend(functions.iter().map(|function| function.text.as_str()));
    let ends = pieces.iter().scan(0, |end, piece| {
        *end += piece.len();
        Some(*end)
    });
    let bounds = ends.collect();
    pieces.extend([frame.after_functions.as_str(), ".apply(0,", &frame.runtime, ")"]);

    let mut ledger = Ledger::default();
    let reused = accesses.iter().filter(|accesses| accesses.is_none()).count();
    for (index, accesses) in (first..).zip(accesses).filter_map(|(index, counts)| Some((index, counts?))) {
        ledger.total += accesses;
        if options.ledger {
            ledger.functions.push(ledger::Entry {
                index,
                name: module.func_name(index).map(str::to_owned),
                accesses,
            });
        }
    }
    Ok(Compiled { script: pieces.concat(), bounds, reused, ledger })
}

fn compile_function<'a>(
    context: &'a Context<'a>,
    index: u32,
    body: &FunctionBody<'a>,
    options: &Options,
) -> Result<(Printed, Accesses)> {
    let function = translate::translate(context, index, body)?;
    let needed = liveness::needed(&function);
    let (owner, mode) = (context.names.function(index), options.mode(context.module, index));
    let finish = |name: Name, function: Function, needed: &[bool]| {
        let (function, accesses) = guards::place(context, function, needed, mode);
        let views = views::CachedViews::choose(context, &function);
        let placement = placement::place(&function, !views.0.is_empty());
        let registers = registers::allocate(&function, &placement);
        (print::print(context, [owner, name], &function, &placement, &registers, &views), accesses)
    };
    let (printed, accesses) = match split::split(&function, &needed) {
        None => finish(owner, function, &needed),
        Some(split::Split { rest, pieces, outputs }) => {
            let (mut whole, mut total) =
                (print::declare(context, owner, (0..outputs).map(Name::output)), Accesses::default());
            for (name, function) in (0..).map(Name::piece).zip(pieces).chain([(owner, rest)]) {
                let needed = liveness::needed(&function);
                let (printed, accesses) = finish(name, function, &needed);
                whole.text.push_str(&printed.text);
                whole.uses.extend(printed.uses);
                total += accesses;
            }
            (whole, total)
        }
    };
    subset::check(&[&printed.text]).map_err(|error| error.at(context.module.describe_func(index)))?;
    Ok((printed, accesses))
}
