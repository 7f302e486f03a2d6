//! Custom sections: each is kept, remapped or dropped, and none is left stale.

mod names;
mod typedwasm;

use std::borrow::Cow;

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use wasm_encoder::{CustomSection, ProducersField, ProducersSection, Section};
use wasmparser::{CustomSectionReader, KnownCustom};

use super::program::Program;
use super::renumber::Numbering;
use super::{Options, Target};
use crate::error::{Error, Result};
use crate::wasm::Module;

/// A manifest's `[custom-sections]`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CustomSections {
    /// Sections to keep that would be dropped, by name or `*` glob.
    pub keep: Vec<String>,
    /// Sections to drop that would be kept. This wins over `keep`.
    pub drop: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// Holds no index and no offset.
    Copy,
    /// The same, and must be the first section.
    Lead,
    Names,
    Producers,
    TypedWasm,
    /// Describes bytes that have moved, or features that are gone. No setting keeps it.
    Stale,
    /// May be stale, for all that reach knows.
    Unknown,
}

fn treatment(name: &str) -> Treatment {
    match name {
        "name" => Treatment::Names,
        "producers" => Treatment::Producers,
        "dylink" | "dylink.0" => Treatment::Lead,
        "typedwasm.regions" | "typedwasm.region-imports" => Treatment::Copy,
        "typedwasm.capabilities" | "typedwasm.ownership" | "typedwasm.access-sites" => Treatment::TypedWasm,
        "target_features" | "sourceMappingURL" | "external_debug_info" | "build_id" => Treatment::Stale,
        _ if [".debug_", "metadata.code.", "reloc."].iter().any(|start| name.starts_with(start)) => {
            Treatment::Stale
        }
        _ => Treatment::Unknown,
    }
}

/// A module's custom sections, sorted into those to write and those to drop.
pub(super) struct Customs<'m, 'a> {
    module: &'m Module<'a>,
    kept: Vec<(&'m CustomSectionReader<'a>, Treatment)>,
    dropped: Vec<String>,
}

impl<'m, 'a> Customs<'m, 'a> {
    pub fn new(module: &'m Module<'a>, target: &Target, options: &Options) -> Result<Self> {
        let (keep, drop) = (globs(&options.custom_sections.keep)?, globs(&options.custom_sections.drop)?);
        let mut customs = Self { module, kept: Vec::new(), dropped: Vec::new() };
        for section in &module.customs {
            let (name, treatment) = (section.name(), treatment(section.name()));
            let is_wanted = match treatment {
                // A profile or a script is there to be small, and names can be a third of a module.
                Treatment::Names => keep.is_match(name) || (options.exports.is_none() && !target.javascript),
                _ if target.javascript => false,
                Treatment::Stale => false,
                Treatment::Unknown => keep.is_match(name),
                _ => true,
            };
            let is_repeat =
                treatment == Treatment::Names && customs.kept.iter().any(|kept| kept.1 == treatment);
            match is_wanted && !is_repeat && !drop.is_match(name) {
                true => customs.kept.push((section, treatment)),
                false => customs.dropped.push(name.to_owned()),
            }
        }
        Ok(customs)
    }

    pub fn write_leading(&mut self, out: &mut Vec<u8>) {
        for (section, _) in self.kept.extract_if(.., |(_, treatment)| *treatment == Treatment::Lead) {
            CustomSection::from(section.clone()).append_to(out);
        }
    }

    /// Returns the names of the sections dropped, in order and each once.
    pub fn write_trailing(
        mut self,
        program: &Program<'_>,
        numbering: &Numbering,
        out: &mut Vec<u8>,
    ) -> Vec<String> {
        for (section, treatment) in self.kept {
            let is_written = match treatment {
                Treatment::Names => append(Some(names::remap(self.module, program, numbering)), out),
                Treatment::Producers => append(with_reach(section), out),
                Treatment::TypedWasm => {
                    let data = typedwasm::remap(section, self.module, program, numbering);
                    append(
                        data.map(|data| CustomSection { name: section.name().into(), data: data.into() }),
                        out,
                    )
                }
                _ => append(Some(CustomSection::from(section.clone())), out),
            };
            if !is_written {
                self.dropped.push(section.name().to_owned());
            }
        }
        self.dropped.sort();
        self.dropped.dedup();
        self.dropped
    }
}

/// Returns whether there was a section.
fn append(section: Option<impl Section>, out: &mut Vec<u8>) -> bool {
    section.map(|section| section.append_to(out)).is_some()
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let invalid = |error: globset::Error| {
        Error::input(format!("[custom-sections] has a bad pattern: {error}"))
            .remedy("use a name, with `*` for any text")
    };
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern).map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

/// The section with reach added to `processed-by`; `None` if it is damaged.
fn with_reach(section: &CustomSectionReader<'_>) -> Option<ProducersSection> {
    const TOOLS: &str = "processed-by";
    let KnownCustom::Producers(reader) = section.as_known() else { return None };
    let (mut producers, mut tools) = (ProducersSection::new(), ProducersField::new());
    for field in reader {
        let (field, mut values) = (field.ok()?, ProducersField::new());
        for value in field.values {
            let value = value.ok()?;
            match field.name {
                TOOLS if value.name == "reach" => continue,
                TOOLS => tools.value(value.name, value.version),
                _ => values.value(value.name, value.version),
            };
        }
        if field.name != TOOLS {
            producers.field(field.name, &values);
        }
    }
    producers.field(TOOLS, tools.value("reach", env!("CARGO_PKG_VERSION")));
    Some(producers)
}

/// Whether a function of the original has the same type and instructions as before, indices apart.
fn is_unchanged(module: &Module<'_>, program: &Program<'_>, func: u32) -> bool {
    let Some(lowered) = program.funcs.get(func as usize).filter(|_| (func as usize) < module.funcs.len())
    else {
        return false;
    };
    let is_borrowed = lowered.body.as_ref().is_none_or(|body| matches!(body.bytes, Cow::Borrowed(_)));
    is_borrowed && module.func_type(func).clone().try_into().is_ok_and(|ty| *program.func_type(func) == ty)
}
