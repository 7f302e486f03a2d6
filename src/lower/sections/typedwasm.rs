//! Remaps the typed-wasm sections that hold function indices.

use std::borrow::Cow;

use wasm_encoder::Encode;
use wasmparser::{BinaryReader, CustomSectionReader};

use super::is_unchanged;
use crate::lower::link::DROPPED;
use crate::lower::program::Program;
use crate::lower::renumber::Numbering;
use crate::wasm::{Module, Traits};

const VERSION: [u8; 2] = [1, 0];

/// The section's new contents; `None` if it is damaged, of another version, or cannot stay true.
pub fn remap(
    section: &CustomSectionReader<'_>,
    module: &Module<'_>,
    program: &Program<'_>,
    numbering: &Numbering,
) -> Option<Vec<u8>> {
    let funcs = &numbering.funcs[..module.funcs.len()];
    let mut reader = BinaryReader::new(section.data(), 0);
    let mut out = Vec::new();
    if section.name() != "typedwasm.ownership" {
        out.extend(reader.read_bytes(2).ok().filter(|version| *version == VERSION)?);
    }
    match section.name() {
        "typedwasm.ownership" => {
            let length = |entry: &mut BinaryReader<'_>| Some(usize::from(entry.read_u8().ok()?) + 2);
            by_function(&mut reader, &mut out, funcs, length, |func| is_unchanged(module, program, func))?;
        }
        "typedwasm.capabilities" => {
            for _ in 0..reader.read_u32().ok()? {
                let length = reader.read_u32().ok()?;
                reader.read_bytes(length as usize).ok()?;
            }
            out.extend(&section.data()[2..reader.current_position()]);
            let length = |entry: &mut BinaryReader<'_>| {
                (entry.read_u32().ok()? as usize).checked_mul(4)?.checked_add(4)
            };
            by_function(&mut reader, &mut out, funcs, length, |_| true)?;
        }
        _ => {
            // The list must be complete, so no access may have been added or moved.
            let mut kept = program.bodies().filter(|(func, _)| numbering.funcs[*func as usize] != DROPPED);
            if kept.any(|(_, body)| {
                matches!(body.bytes, Cow::Owned(_)) && body.facts.traits.contains(Traits::MEMORY)
            }) {
                return None;
            }
            access_sites(&mut reader, &mut out, funcs)?;
        }
    }
    Some(out)
}

/// Copies a counted list of entries that start with a function. `length` measures the rest of one.
fn by_function(
    reader: &mut BinaryReader<'_>,
    out: &mut Vec<u8>,
    funcs: &[u32],
    length: impl Fn(&mut BinaryReader<'_>) -> Option<usize>,
    still_holds: impl Fn(u32) -> bool,
) -> Option<()> {
    let mut entries = Vec::new();
    for _ in 0..reader.read_u32().ok()? {
        let func = reader.read_u32().ok()?;
        let rest = reader.read_bytes(length(&mut reader.clone())?).ok()?;
        let index = *funcs.get(func as usize)?;
        entries.extend((index != DROPPED && still_holds(func)).then_some((index, rest)));
    }
    entries.sort_by_key(|(index, _)| *index);
    out.extend((entries.len() as u32).to_le_bytes());
    for (index, rest) in entries {
        out.extend(index.to_le_bytes().iter().chain(rest));
    }
    Some(())
}

fn access_sites(reader: &mut BinaryReader<'_>, out: &mut Vec<u8>, funcs: &[u32]) -> Option<()> {
    let mut sites = Vec::new();
    for _ in 0..reader.read_var_u32().ok()? {
        let mut next = || reader.read_var_u32().ok();
        let site = [*funcs.get(next()? as usize)?, next()?, next()?, next()?];
        sites.extend((site[0] != DROPPED).then_some(site));
    }
    sites.len().encode(out);
    sites.iter().flatten().for_each(|number| number.encode(out));
    Some(())
}
