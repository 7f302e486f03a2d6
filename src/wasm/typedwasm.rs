//! Checks a module's `typedwasm.region-imports`, alone and against the modules that produce its regions.
//!
//! The layouts and the errors' names are those of typed-wasm's proposal 0003. Unlike its reference
//! readers, these take a short payload or an unknown enum byte for an unreadable section.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use wasmparser::{BinaryReader, Parser, Payload};

use crate::error::{Error, Result};

pub const REGION_IMPORTS: &str = "typedwasm.region-imports";
const REGIONS: &str = "typedwasm.regions";

const KINDS: [&str; 4] = ["scalar", "owning pointer", "borrowed pointer", "exclusive pointer"];
const TYPES: [&str; 11] = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "bool"];
const POINTER_TYPE: u8 = 0xff;
const NO_TARGET: u32 = u32::MAX;
const FIRST_IMPORT_TARGET: u32 = 0x8000_0000;

/// An import whose producer has each field that the module expects. It says nothing of offsets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Certificate {
    pub consumer: String,
    pub producer: String,
    pub region: String,
}

#[derive(PartialEq)]
struct Shape {
    kind: u8,
    ty: u8,
    nullable: bool,
    cardinality: u32,
}

struct Field<'a> {
    name: &'a str,
    shape: Shape,
    target: u32,
}

struct Region<'a> {
    name: &'a str,
    fields: Vec<Field<'a>>,
}

struct Import<'a> {
    producer: &'a str,
    region: Region<'a>,
}

/// `producers` maps module names to their bytes. With none, the module is only checked alone.
pub fn check(name: &str, module: &[u8], producers: &BTreeMap<&str, &[u8]>) -> Result<Vec<Certificate>> {
    let Some(payload) = section(module, REGION_IMPORTS)? else { return Ok(Vec::new()) };
    let imports = read_imports(payload);
    let regions = section(module, REGIONS)?.and_then(read_regions);
    let mut errors = Vec::new();
    if regions.is_none() {
        errors.push(fault("MissingDependentRegions", format!("`{REGIONS}` is absent or unreadable")));
    }
    match &imports {
        None => errors
            .push(fault("UnparseableSection", format!("`{REGION_IMPORTS}` is not readable as version 1"))),
        Some(imports) => errors.extend(check_alone(imports, &regions.unwrap_or_default())),
    }
    Error::all(errors)?;
    if producers.is_empty() {
        return Ok(Vec::new());
    }

    let mut produced = BTreeMap::new();
    for (&producer, bytes) in producers {
        let regions = section(bytes, REGIONS).map_err(|error| error.in_file(producer))?;
        let regions = regions.and_then(read_regions).unwrap_or_default();
        produced.insert(producer, regions.into_iter().map(|region| (region.name, region)).collect());
    }
    let imports = imports.unwrap_or_default();
    Error::all(imports.iter().filter_map(|import| check_against(import, &produced).err()))?;
    let certify = |import: &Import| Certificate {
        consumer: name.to_owned(),
        producer: import.producer.to_owned(),
        region: import.region.name.to_owned(),
    };
    Ok(imports.iter().map(certify).collect())
}

fn fault(name: &str, detail: String) -> Error {
    Error::check(format!("{name}: {detail}")).remedy("rebuild the module from its typed-wasm source")
}

fn check_alone(imports: &[Import], regions: &[Region]) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut seen = BTreeSet::new();
    for import in imports {
        if !seen.insert((import.producer, import.region.name)) {
            errors.push(fault("DuplicateImport", format!("{import} is imported twice")));
        }
        for field in import.region.fields.iter().filter(|field| field.shape.kind != 0) {
            let detail = format!("the field `{}` of {import} is not a scalar", field.name);
            errors.push(fault("PointerInImportNotSupportedInV1", detail));
        }
    }
    for region in regions {
        for field in region.fields.iter().filter(|field| field.target != NO_TARGET) {
            let import = field.target.checked_sub(FIRST_IMPORT_TARGET);
            if let Some(index) = import.filter(|&index| index as usize >= imports.len()) {
                let (region, field, count) = (region.name, field.name, imports.len());
                let detail = format!("`{region}.{field}` points at import {index}, of {count}");
                errors.push(fault("ImportTargetOutOfRange", detail));
            }
        }
    }
    errors
}

fn check_against(import: &Import, produced: &BTreeMap<&str, BTreeMap<&str, Region>>) -> Result<()> {
    let regions = produced.get(import.producer).ok_or_else(|| {
        Error::check(format!("UnresolvedProducerModule: no module produces {import}"))
            .remedy(format!("list `{}` among the manifest's producers", import.producer))
    })?;
    let remedy = "build both modules from one declaration of the region";
    let region = regions.get(import.region.name).ok_or_else(|| {
        Error::check(format!("UnresolvedExportedRegion: {import} is not in that module's `{REGIONS}`"))
            .remedy(remedy)
    })?;
    let actual: BTreeMap<_, _> = region.fields.iter().map(|field| (field.name, &field.shape)).collect();
    let (mut missing, mut differing) = (Vec::new(), Vec::new());
    for Field { name, shape, .. } in &import.region.fields {
        match actual.get(name) {
            None => missing.push(*name),
            Some(&actual) if actual != shape => {
                differing.push(format!("{name}: expected {shape}, found {actual}"))
            }
            Some(_) => {}
        }
    }
    if missing.is_empty() && differing.is_empty() {
        return Ok(());
    }
    let lists = format!("missing [{}], differing [{}]", missing.join(", "), differing.join("; "));
    Err(Error::check(format!("SchemaImportMismatch: the fields of {import}: {lists}")).remedy(remedy))
}

fn section<'a>(module: &'a [u8], name: &str) -> Result<Option<&'a [u8]>> {
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::CustomSection(section) = payload?
            && section.name() == name
        {
            return Ok(Some(section.data()));
        }
    }
    Ok(None)
}

/// `regions` has fixed-width counts and lengths, and `region-imports` has LEB128 ones.
struct Reader<'a> {
    bytes: BinaryReader<'a>,
    is_leb: bool,
}

impl<'a> Reader<'a> {
    /// The list that is a whole version 1 section.
    fn section<T>(payload: &'a [u8], is_leb: bool, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut reader = Self { bytes: BinaryReader::new(payload.strip_prefix(&[1, 0])?, 0), is_leb };
        reader.list(item).filter(|_| reader.bytes.eof())
    }

    fn number(&mut self) -> Option<u32> {
        if self.is_leb { self.bytes.read_var_u32().ok() } else { self.bytes.read_u32().ok() }
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.number()?;
        str::from_utf8(self.bytes.read_bytes(length as usize).ok()?).ok()
    }

    fn byte(&mut self, is_known: fn(u8) -> bool) -> Option<u8> {
        self.bytes.read_u8().ok().filter(|&byte| is_known(byte))
    }

    fn field(&mut self) -> Option<Field<'a>> {
        let name = self.name()?;
        let kind = self.byte(|kind| usize::from(kind) < KINDS.len())?;
        let ty = self.byte(|ty| usize::from(ty) < TYPES.len() || ty == POINTER_TYPE)?;
        let target = if self.is_leb { NO_TARGET } else { self.number()? };
        let nullable = self.byte(|flag| flag < 2)? == 1;
        Some(Field { name, target, shape: Shape { kind, ty, nullable, cardinality: self.number()? } })
    }

    fn region(&mut self) -> Option<Region<'a>> {
        Some(Region { name: self.name()?, fields: self.list(Self::field)? })
    }
}

fn read_regions(payload: &[u8]) -> Option<Vec<Region<'_>>> {
    Reader::section(payload, false, |reader| {
        let (region, _byte_size) = (reader.region()?, reader.number()?);
        Some(region)
    })
}

fn read_imports(payload: &[u8]) -> Option<Vec<Import<'_>>> {
    Reader::section(payload, true, |reader| {
        Some(Import { producer: reader.name()?, region: reader.region()? })
    })
}

impl fmt::Display for Import<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the region `{}` from `{}`", self.region.name, self.producer)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = TYPES.get(usize::from(self.ty)).filter(|_| self.kind == 0);
        write!(
            f,
            "{}{}",
            if self.nullable { "nullable " } else { "" },
            ty.unwrap_or(&KINDS[usize::from(self.kind)])
        )?;
        match self.cardinality {
            0 => write!(f, "[]"),
            1 => Ok(()),
            length => write!(f, "[{length}]"),
        }
    }
}
