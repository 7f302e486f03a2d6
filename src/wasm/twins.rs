//! Finds the functions that two modules have in common, however each numbers its entities.
//!
//! Two functions are twins if their bodies differ only in indices, the entities that those name are declared
//! alike, and the functions that they call are twins too. The search starts from the exports and the tables.

use std::collections::BTreeMap;
use std::convert::Infallible;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wasm_encoder::Encode;
use wasm_encoder::reencode::{Error as ReencodeError, Reencode};
use wasmparser::ExternalKind;

use super::instruction::{decode, length};
use super::{ConstOp, Facts, Mode, Module, SiteKind};
use crate::error::Result;

/// A one-to-one pairing of some of the entities of one index space.
pub struct Pairs {
    theirs: Vec<Option<u32>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    fn new(ours: usize, theirs: usize) -> Self {
        Self { theirs: vec![None; ours], is_taken: vec![false; theirs] }
    }

    pub fn get(&self, ours: u32) -> Option<u32> {
        self.theirs[ours as usize]
    }

    /// Our index and theirs.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(&self.theirs).filter_map(|(ours, theirs)| Some((ours, (*theirs)?)))
    }

    fn are_free(&self, ours: usize, theirs: usize) -> bool {
        self.theirs[ours].is_none() && !self.is_taken[theirs]
    }

    /// Returns false if either has another partner.
    fn join(&mut self, ours: usize, theirs: usize) -> bool {
        if self.are_free(ours, theirs) {
            (self.theirs[ours], self.is_taken[theirs]) = (Some(theirs as u32), true);
        }
        self.theirs[ours] == Some(theirs as u32)
    }
}

/// The twins, and the entities that they name. Memories keep their indices, and types are equal.
pub struct Twins {
    pub funcs: Pairs,
    pub globals: Pairs,
    pub tables: Pairs,
    pub elements: Pairs,
    pub data: Pairs,
}

impl Twins {
    /// Both modules must be valid.
    pub fn of(ours: &Module<'_>, theirs: &Module<'_>) -> Result<Self> {
        let pairs = |count: fn(&Module<'_>) -> usize| Pairs::new(count(ours), count(theirs));
        let twins = Self {
            funcs: pairs(|module| module.funcs.len()),
            globals: pairs(|module| module.globals.len()),
            tables: pairs(|module| module.tables.len()),
            elements: pairs(|module| module.elements.len()),
            data: pairs(|module| module.data.len()),
        };
        if ours.memories != theirs.memories {
            return Ok(twins);
        }
        let facts = ours.bodies.par_iter().map(|body| Facts::of(body.as_bytes()));
        let facts = facts.collect::<wasmparser::Result<_>>()?;
        let mut search =
            Search { ours, theirs, facts, twins, tried: FxHashSet::default(), calls: Vec::new() };
        // Exports are tried first, since a pruned table holds stand-ins.
        let mut candidates = table_entries(ours, theirs);
        candidates.extend(entry_points(ours, theirs));
        while let Some((func, candidate)) = candidates.pop() {
            candidates.extend(search.try_pair(func, candidate)?);
        }
        Ok(search.conclude())
    }
}

fn entry_points(ours: &Module<'_>, theirs: &Module<'_>) -> Vec<(u32, u32)> {
    let [our_exports, their_exports] = [ours, theirs].map(|module| {
        let funcs = module.exports.iter().filter(|export| export.kind == ExternalKind::Func);
        funcs.map(|export| (export.name, export.index)).collect::<BTreeMap<_, _>>()
    });
    let exports = our_exports.iter().filter_map(|(name, func)| Some((*func, *their_exports.get(name)?)));
    exports.chain(ours.start.zip(theirs.start)).collect()
}

fn table_entries(ours: &Module<'_>, theirs: &Module<'_>) -> Vec<(u32, u32)> {
    let [ours, theirs] =
        [ours, theirs].map(|module| module.elements.iter().filter(|element| element.mode != Mode::Declared));
    let items = ours.zip(theirs).flat_map(|(ours, theirs)| ours.items.iter().zip(&theirs.items));
    let funcs = items.filter_map(|items| match items {
        (ConstOp::Func(ours), ConstOp::Func(theirs)) => Some((*ours, *theirs)),
        _ => None,
    });
    funcs.collect()
}

struct Search<'m> {
    ours: &'m Module<'m>,
    theirs: &'m Module<'m>,
    /// For each of our bodies.
    facts: Vec<Facts>,
    twins: Twins,
    tried: FxHashSet<(u32, u32)>,
    /// Our callee, the twin that it must have, and its caller.
    calls: Vec<(u32, u32, u32)>,
}

impl Search<'_> {
    /// Pairs the two if they are alike in all but what they call. Returns the callees that must then pair.
    fn try_pair(&mut self, func: u32, candidate: u32) -> Result<Vec<(u32, u32)>> {
        let (ours, theirs) = (self.ours, self.theirs);
        let mut callees = Vec::new();
        if !self.twins.funcs.are_free(func as usize, candidate as usize)
            || !self.tried.insert((func, candidate))
            || ours.func_type(func) != theirs.func_type(candidate)
            || ours.func_name(func) != theirs.func_name(candidate)
        {
            return Ok(callees);
        }
        let [named, named_there] = match (ours.body(func), theirs.body(candidate)) {
            (None, None) => Default::default(),
            (Some(body), Some(other)) => {
                let facts = &self.facts[(func - ours.imported_funcs()) as usize];
                match compare(facts, [body.as_bytes(), other.as_bytes()])? {
                    Some(named) => named,
                    None => return Ok(callees),
                }
            }
            _ => return Ok(callees),
        };
        for ((space, index), (_, other)) in named.0.into_iter().zip(named_there.0) {
            let (at, there, twins) = (index as usize, other as usize, &mut self.twins);
            let is_alike = match space {
                Space::Func => {
                    callees.push((index, other));
                    true
                }
                Space::Type => ours.types[at] == theirs.types[there],
                Space::Global => {
                    let (global, other) = (&ours.globals[at], &theirs.globals[there]);
                    global.ty == other.ty && global.init == other.init && twins.globals.join(at, there)
                }
                Space::Table => ours.tables[at] == theirs.tables[there] && twins.tables.join(at, there),
                Space::Element => twins.elements.join(at, there),
                Space::Data => twins.data.join(at, there),
                Space::Tag => false,
            };
            if !is_alike {
                return Ok(Vec::new());
            }
        }
        self.twins.funcs.join(func as usize, candidate as usize);
        self.calls.extend(callees.iter().map(|&(callee, other)| (callee, other, func)));
        Ok(callees)
    }

    /// Unpairs each function that calls one without the right twin, and then its callers.
    fn conclude(mut self) -> Twins {
        let funcs = &mut self.twins.funcs;
        let broken = self.calls.iter().filter(|(callee, twin, _)| funcs.get(*callee) != Some(*twin));
        let mut unlike: Vec<u32> = broken.map(|(.., caller)| *caller).collect();
        if !unlike.is_empty() {
            self.calls.sort_unstable();
        }
        while let Some(func) = unlike.pop() {
            if funcs.theirs[func as usize].take().is_some() {
                let calls = &self.calls[self.calls.partition_point(|(callee, ..)| *callee < func)..];
                unlike.extend(calls.iter().take_while(|call| call.0 == func).map(|(.., caller)| *caller));
            }
        }
        self.twins
    }
}

/// The indices in each body, if nothing else differs. `facts` are those of the first.
fn compare(facts: &Facts, [ours, mut theirs]: [&[u8]; 2]) -> Result<Option<[Indices; 2]>> {
    use SiteKind::{CopyLength, FillLength, Padded};
    let (mut indices, mut outlines): ([Indices; 2], [Vec<u8>; 2]) = Default::default();
    let mut compared = 0;
    for site in facts.sites.iter().filter(|site| !matches!(site.kind, CopyLength | FillLength | Padded)) {
        // An instruction has a site for each of its indices.
        let Some(between) = ours.get(compared..site.offset as usize) else { continue };
        let here = &ours[site.offset as usize..];
        // Equal bytes decode alike, so an instruction starts there too.
        let Some(there) = theirs.strip_prefix(between).filter(|there| there.first() == here.first()) else {
            return Ok(None);
        };
        for ((code, indices), outline) in [here, there].into_iter().zip(&mut indices).zip(&mut outlines) {
            outline.clear();
            indices.instruction(decode(code)?.0)?.encode(outline);
        }
        if outlines[0] != outlines[1] || indices[0].0.len() != indices[1].0.len() {
            return Ok(None);
        }
        (compared, theirs) = (site.offset as usize + length(here)?, &there[length(there)?..]);
    }
    Ok((ours[compared..] == *theirs).then_some(indices))
}

#[derive(Clone, Copy)]
enum Space {
    Type,
    Func,
    Table,
    Global,
    Tag,
    Element,
    Data,
}

/// Takes the indices out of instructions, and leaves zeros.
#[derive(Default)]
struct Indices(Vec<(Space, u32)>);

macro_rules! take_out {
    ($($method:ident: $space:ident),*) => {$(
        fn $method(&mut self, index: u32) -> Result<u32, ReencodeError> {
            self.0.push((Space::$space, index));
            Ok(0)
        }
    )*};
}

impl Reencode for Indices {
    type Error = Infallible;

    take_out!(type_index: Type, function_index: Func, table_index: Table, global_index: Global);
    take_out!(tag_index: Tag, element_index: Element, data_index: Data);
}

#[cfg(test)]
mod tests {
    use super::*;

    const OURS: &str = r#"(module (type $t (func (param i32))) (table 2 funcref)
        (global $g (mut i32) (i32.const 1)) (global $k i32 (i32.const 2))
        (func $a (export "a") call $b global.get $g drop)
        (func $b i32.const 7 global.get $k call_indirect (type $t))
        (func $c (export "c") call $c global.get $g global.set $g)
        (func $d (param i32) call $c) (elem (i32.const 0) $d))"#;

    /// The names of our functions that have a twin, once `from` is `to` in theirs.
    fn twins_after(from: &str, to: &str) -> String {
        let shifted = "(module (type (func (result f32))) (global (mut i32) (i32.const 1)) (func $z)";
        let theirs = OURS.replace(from, to).replace("(module", shifted);
        let wasms = [OURS, &theirs].map(|text| wat::parse_str(text).unwrap());
        let [ours, theirs] = [0, 1].map(|side| Module::parse(&wasms[side]).unwrap());
        let twins = Twins::of(&ours, &theirs).unwrap();
        twins.funcs.iter().map(|(func, _)| ours.func_name(func).unwrap()).collect()
    }

    #[test]
    fn only_indices_may_differ_in_a_function_and_in_all_that_it_calls() {
        assert_eq!(twins_after("", ""), "abcd");
        assert_eq!(twins_after("i32.const 7", "i32.const 8"), "cd");
        assert_eq!(twins_after("i32.const 2", "i32.const 3"), "cd");
        assert_eq!(twins_after("(func (param i32))", "(func (param i32) (result i32))"), "cd");
        assert_eq!(twins_after("table 2", "table 3"), "cd");
        assert_eq!(twins_after("global.set $g", "global.set 0"), "ab");
        assert_eq!(twins_after("call $c global", "call $z global"), "ab");
        assert_eq!(twins_after("(table", "(memory 1) (table"), "");
    }
}
