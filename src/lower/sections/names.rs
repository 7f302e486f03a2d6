//! Remaps the `name` section. Labels, fields and unknown subsections are dropped.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wasm_encoder::{IndirectNameMap, NameMap, NameSection};
use wasmparser::Name;

use super::is_unchanged;
use crate::lower::link::DROPPED;
use crate::lower::program::Program;
use crate::lower::renumber::Numbering;
use crate::wasm::Module;

pub fn remap(module: &Module<'_>, program: &Program<'_>, numbering: &Numbering) -> NameSection {
    let memories: Vec<u32> = (0..program.memories.len() as u32).collect();
    let mut section = NameSection::new();
    for subsection in module.names() {
        match subsection {
            Name::Module { name, .. } => section.module(name),
            Name::Function(map) => section.functions(&functions(map, program, numbering)),
            Name::Local(maps) => section.locals(&locals(maps, module, program, numbering)),
            Name::Table(map) => section.tables(&renumbered(map, &numbering.tables, module.tables.len())),
            Name::Memory(map) => section.memories(&renumbered(map, &memories, module.memories.len())),
            Name::Global(map) => section.globals(&renumbered(map, &numbering.globals, module.globals.len())),
            Name::Element(map) => {
                section.elements(&renumbered(map, &numbering.elements, module.elements.len()))
            }
            Name::Data(map) => section.data(&renumbered(map, &numbering.data, module.data.len())),
            Name::Tag(map) => section.tags(&renumbered(map, &numbering.tags, module.tags.len())),
            _ => {}
        }
    }
    section
}

fn entries(map: wasmparser::NameMap<'_>) -> impl Iterator<Item = (u32, &str)> {
    map.into_iter().map_while(|naming| naming.ok()).map(|naming| (naming.index, naming.name))
}

fn sorted<'a>(names: impl Iterator<Item = (u32, &'a str)>) -> NameMap {
    let mut map = NameMap::new();
    for (index, name) in names.filter(|(index, _)| *index != DROPPED).collect::<BTreeMap<_, _>>() {
        map.append(index, name);
    }
    map
}

/// `count` is the size of the index space in the original.
fn renumbered(map: wasmparser::NameMap<'_>, indices: &[u32], count: usize) -> NameMap {
    let indices = &indices[..count.min(indices.len())];
    sorted(entries(map).filter_map(|(index, name)| Some((*indices.get(index as usize)?, name))))
}

/// A function that was split in two lends its name to both parts.
fn functions(map: wasmparser::NameMap<'_>, program: &Program<'_>, numbering: &Numbering) -> NameMap {
    let names: FxHashMap<_, _> = entries(map).collect();
    let funcs = program.funcs.iter().zip(&numbering.funcs);
    sorted(funcs.filter_map(|(func, index)| Some((*index, *names.get(&func.origin?)?))))
}

fn locals(
    maps: wasmparser::IndirectNameMap<'_>,
    module: &Module<'_>,
    program: &Program<'_>,
    numbering: &Numbering,
) -> IndirectNameMap {
    let unchanged =
        maps.into_iter().map_while(|map| map.ok()).filter(|map| is_unchanged(module, program, map.index));
    let by_func: BTreeMap<_, _> =
        unchanged.map(|map| (numbering.funcs[map.index as usize], map.names)).collect();
    let mut locals = IndirectNameMap::new();
    for (func, names) in by_func.into_iter().filter(|(func, _)| *func != DROPPED) {
        locals.append(func, &sorted(entries(names)));
    }
    locals
}
