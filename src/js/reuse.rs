//! Takes functions from the script of another profile, instead of compiling them again.
//!
//! A function's text follows from its body, from the functions that it calls and from the declarations that
//! those name. So its twin's text is the same, but for the module-level names.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::helper::Helper;
use super::names::{Member, Name, Names};
use super::print::Printed;
use crate::error::Result;
use crate::wasm::{Module, Twins};

/// A module that was compiled with the same options.
#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub wasm: &'a [u8],
    pub script: &'a str,
    /// As in [`super::Compiled`].
    pub bounds: &'a [usize],
}

pub struct Reuse<'a> {
    precedent: Precedent<'a>,
    imported_funcs: u32,
    twins: Twins,
    /// Our name for each of the precedent's, by its spelling.
    names: FxHashMap<u64, Name>,
}

impl<'a> Reuse<'a> {
    pub fn new(context: &Context, precedent: Precedent<'a>) -> Result<Self> {
        let module = Module::parse(precedent.wasm)?;
        let twins = Twins::of(context.module, &module)?;
        let spelled = |name: Name| {
            let mut text = String::new();
            name.write(&mut text);
            spelling(text.as_bytes()).0
        };
        let names = same_names([context, &Context::new(&module, false)], &twins);
        let names = names.into_iter().map(|[ours, theirs]| (spelled(theirs), ours)).collect();
        Ok(Self { precedent, imported_funcs: module.imported_funcs(), twins, names })
    }

    pub fn function(&self, context: &Context, index: u32) -> Option<Printed> {
        let twin = (self.twins.funcs.get(index)? - self.imported_funcs) as usize;
        let source = &self.precedent.script[self.precedent.bounds[twin]..self.precedent.bounds[twin + 1]];
        let (mut text, mut uses) = (String::with_capacity(source.len()), FxHashSet::default());
        let mut copied = 0;
        while let Some((spelling, place)) = next_name(source.as_bytes(), copied) {
            let name = *self.names.get(&spelling)?;
            text.push_str(&source[copied..place.start]);
            name.write(&mut text);
            if name.is_optional(&context.names) {
                uses.insert(name);
            }
            copied = place.end;
        }
        text.push_str(&source[copied..]);
        Some(Printed { text, uses })
    }
}

/// Every name that a function can use, as each module has it.
fn same_names(contexts: [&Context; 2], twins: &Twins) -> Vec<[Name; 2]> {
    let [ours, theirs] = contexts;
    let each = |name: fn(&Names, u32) -> Name| move |(a, b)| [name(&ours.names, a), name(&theirs.names, b)];
    let mut names: Vec<_> = Helper::ALL.iter().map(|helper| [Names::helper(*helper); 2]).collect();
    for memory in 0..ours.module.memories.len().min(theirs.module.memories.len()) {
        names.extend(Member::all().map(|member| contexts.map(|it| it.names.memory(memory as u8, member))));
    }
    let slots = 0..ours.result_slots.min(theirs.result_slots);
    names.extend(slots.map(|slot| (slot, slot)).map(each(Names::result)));
    names.extend(twins.funcs.iter().map(each(Names::function)));
    names.extend(twins.globals.iter().map(each(|names, global| names.global(global)[0])));
    names.extend(twins.globals.iter().map(each(|names, global| names.global(global)[1])));
    names.extend(twins.tables.iter().map(each(Names::table)));
    names.extend(twins.elements.iter().map(each(Names::element)));
    names.extend(twins.data.iter().map(each(Names::data)));
    let our_types: FxHashMap<_, u32> = ours.module.types.iter().zip(0..).collect();
    for (table, their_table) in twins.tables.iter() {
        names.extend(theirs.module.types.iter().zip(0..).filter_map(|(ty, their_type)| {
            let ty = ours.canonical_type(*our_types.get(ty)?);
            Some([ours.names.dispatch(table, ty), theirs.names.dispatch(their_table, their_type)])
        }));
    }
    names
}

/// The first identifier after `from` that starts with a capital, up to any suffix.
fn next_name(text: &[u8], mut from: usize) -> Option<(u64, Range<usize>)> {
    loop {
        let start = from + text[from..].iter().position(u8::is_ascii_uppercase)?;
        let (spelling, length) = spelling(&text[start..]);
        from = start + length;
        // A function starts with its keyword, so something comes before.
        if !matches!(text[start - 1], b'a'..=b'z' | b'0'..=b'9' | b'_' | b'$' | b'.') {
            return Some((spelling, start..from));
        }
    }
}

/// The name that `text` starts with, as a number, and its length. No name has eight letters.
fn spelling(text: &[u8]) -> (u64, usize) {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
    letters.fold((0, 0), |(packed, length), byte| (packed << 8 | u64::from(*byte), length + 1))
}
