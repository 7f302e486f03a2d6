//! Validates a module, and finds from its bytes which features it uses.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wasmparser::{
    BinaryReaderError, ExternalKind, FuncToValidate, FuncType, FuncValidatorAllocations, FunctionBody,
    Parser, RefType, ValType, ValidPayload, Validator, ValidatorResources, WasmFeatures,
};

use super::facts::{Collector, Facts, Traits, feature_of};
use super::identify::name_limits;
use super::refusal::Refusal;
use super::{Const, ConstOp, Feature, Features, Mode, Module};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Scan {
    /// What the module uses.
    pub features: Features,
    /// What an engine needs for the module to behave as it does on a current one. Without
    /// `WebAssembly.Global`, even an immutable global is exported as a bare number.
    pub needs: Features,
    /// The same, less those that only an encoding needs, such as a padded table index.
    pub essential: Features,
    pub usage: BTreeMap<Feature, Usage>,
    /// For each body, in the order of `Module::bodies`.
    pub bodies: Vec<Facts>,
    /// The traits of all bodies together.
    pub traits: Traits,
    /// Uses of proposals that reach cannot lower: in the declarations, then the first of each function.
    pub refusals: Vec<Refusal>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Instructions and declarations.
    pub count: u64,
    /// The first function that uses the feature, if a function does.
    pub example: Option<u32>,
}

struct Scanned {
    facts: Facts,
    counts: [u32; Feature::ALL.len()],
    refusal: Option<Refusal>,
}

impl Scan {
    pub fn of(module: &Module<'_>) -> Result<Self> {
        let known = Features::of(&Feature::ALL).validator_flags();
        Self::with_flags(module, known, WasmFeatures::all()).map_err(name_limits)
    }

    /// Validates as an engine would that has only `features`.
    pub fn limited_to(module: &Module<'_>, features: Features) -> Result<Self> {
        Self::with_flags(module, features.validator_flags(), features.validator_flags()).map_err(name_limits)
    }

    /// What is valid only with `tolerated` is a refusal: it matters if a build keeps it.
    fn with_flags(module: &Module<'_>, known: WasmFeatures, tolerated: WasmFeatures) -> Result<Self> {
        let mut scan = Self::default();
        let funcs = validate_declarations(module.bytes, known).or_else(|error| {
            let funcs = validate_declarations(module.bytes, tolerated)?;
            scan.refusals = Refusal::of_declarations(module, &error);
            Ok::<_, Error>(funcs)
        })?;
        let scanned: Vec<_> = funcs
            .par_iter()
            .zip(&module.bodies)
            .map_init(FuncValidatorAllocations::default, |allocations, (func, body)| {
                scan_body(func, body, known, allocations).or_else(|error| {
                    let refusal = Some(Refusal::new(Some(func.index), &error));
                    scan_body(func, body, tolerated, allocations)
                        .map(|scanned| Scanned { refusal, ..scanned })
                })
            })
            .collect();
        for (func, scanned) in (module.imported_funcs()..).zip(scanned) {
            scan.add_body(func, scanned.map_err(|error| invalid_body(module, func, error))?);
        }
        if module.memories.iter().any(|memory| memory.memory64) {
            let bodies = (module.imported_funcs()..).zip(module.bodies.iter().zip(&scan.bodies));
            let users = bodies.filter(|(_, (_, facts))| facts.traits.contains(Traits::MEMORY));
            scan.refusals.extend(users.map(|(func, (body, _))| Refusal::of_access(func, body.range().start)));
        }
        scan.refusals.extend(Refusal::of_null_types(module, &scan.bodies));
        scan.add_declarations(module);
        scan.features = scan.usage.keys().copied().collect();
        let exports_global = module.exports.iter().any(|export| export.kind == ExternalKind::Global);
        scan.needs = scan.features.iter().chain(exports_global.then_some(Feature::MutableGlobals)).collect();
        Ok(scan)
    }

    fn add_body(&mut self, func: u32, scanned: Scanned) {
        for (feature, count) in Feature::ALL.into_iter().zip(scanned.counts).filter(|(_, count)| *count > 0) {
            self.count(feature, count, Some(func));
        }
        self.essential = self.essential.union(scanned.facts.features);
        self.traits |= scanned.facts.traits;
        self.bodies.push(scanned.facts);
        self.refusals.extend(scanned.refusal);
    }

    fn count(&mut self, feature: Feature, count: u32, func: Option<u32>) {
        let usage = self.usage.entry(feature).or_default();
        usage.count += u64::from(count);
        usage.example = usage.example.or(func);
    }

    fn declare(&mut self, features: impl IntoIterator<Item = Feature>, func: Option<u32>) {
        for feature in features {
            self.essential = self.essential.with(feature);
            self.count(feature, 1, func);
        }
    }

    fn add_declarations(&mut self, module: &Module<'_>) {
        let mut first_user = vec![None; module.types.len()];
        for (func, ty) in module.funcs.iter().enumerate().rev() {
            first_user[*ty as usize] = Some(func as u32);
        }
        for (ty, user) in module.types.iter().zip(first_user) {
            self.declare(signature_features(ty).iter(), user);
        }
        for (index, table) in module.tables.iter().enumerate() {
            if index > 0 || table.element_type != RefType::FUNCREF {
                self.declare([Feature::ReferenceTypes], None);
            }
            self.declare(feature_of(table.element_type.into()).filter(|f| *f == Feature::Exnref), None);
        }
        self.declare(module.memories.iter().skip(1).map(|_| Feature::Multimemory), None);
        self.declare(module.tags.iter().map(|_| Feature::ExceptionHandling), None);
        for global in &module.globals {
            self.declare(feature_of(global.ty.content_type), None);
            self.declare(global.init.as_ref().and_then(extension), None);
        }
        self.add_segments(module);
        self.add_boundary(module);
    }

    fn add_segments(&mut self, module: &Module<'_>) {
        let elements = module.elements.iter().map(|element| &element.mode);
        for mode in elements.chain(module.data.iter().map(|data| &data.mode)) {
            let feature = match mode {
                Mode::Active { offset, .. } => extension(offset),
                Mode::Passive => Some(Feature::BulkMemory),
                Mode::Declared => Some(Feature::ReferenceTypes),
            };
            self.declare(feature, None);
        }
        for element in &module.elements {
            if element.ty != RefType::FUNCREF || element.items.iter().any(|i| !matches!(i, ConstOp::Func(_)))
            {
                self.declare(feature_of(element.ty.into()), None);
            }
        }
        let counted = Features::from_iter(module.has_data_count.then_some(Feature::BulkMemory));
        for feature in module.segment_encodings.union(counted).without(self.essential).iter() {
            self.count(feature, 1, None);
        }
    }

    fn add_boundary(&mut self, module: &Module<'_>) {
        let has_i64 = |ty: &FuncType| ty.params().iter().chain(ty.results()).any(|ty| *ty == ValType::I64);
        for (kind, index) in module.boundary() {
            match kind {
                ExternalKind::Func if has_i64(module.func_type(index)) => {
                    self.declare([Feature::Bigint], Some(index));
                }
                ExternalKind::Tag if has_i64(module.tag_type(index)) => self.declare([Feature::Bigint], None),
                ExternalKind::Global => {
                    let ty = module.globals[index as usize].ty;
                    self.declare(ty.mutable.then_some(Feature::MutableGlobals), None);
                    self.declare((ty.content_type == ValType::I64).then_some(Feature::Bigint), None);
                }
                _ => {}
            }
        }
    }
}

fn signature_features(ty: &FuncType) -> Features {
    let values = ty.params().iter().chain(ty.results()).filter_map(|ty| feature_of(*ty));
    values.chain((ty.results().len() > 1).then_some(Feature::Multivalue)).collect()
}

fn extension(expr: &Const) -> Option<Feature> {
    expr.single().is_none().then_some(Feature::ExtendedConst)
}

/// Validates all but the bodies, and returns what validates those.
pub fn validate_declarations(
    bytes: &[u8],
    flags: WasmFeatures,
) -> wasmparser::Result<Vec<FuncToValidate<ValidatorResources>>> {
    let mut validator = Validator::new_with_features(flags);
    let mut parser = Parser::new(0);
    parser.set_features(flags);
    let mut funcs = Vec::new();
    for payload in parser.parse_all(bytes) {
        if let ValidPayload::Func(func, _) = validator.payload(&payload?)? {
            funcs.push(func);
        }
    }
    Ok(funcs)
}

fn scan_body(
    func: &FuncToValidate<ValidatorResources>,
    body: &FunctionBody<'_>,
    features: WasmFeatures,
    allocations: &mut FuncValidatorAllocations,
) -> wasmparser::Result<Scanned> {
    let func = FuncToValidate { resources: &func.resources, index: func.index, ty: func.ty, features };
    let mut validator = func.into_validator(std::mem::take(allocations));
    let mut reader = body.get_binary_reader();
    reader.set_features(features);
    validator.read_locals(&mut reader)?;
    let mut collector = Collector::new(body.as_bytes())?;
    while !reader.eof() {
        let start = reader.current_position();
        reader.visit_operator(&mut validator.visitor(reader.original_position()))??;
        collector.note(start, reader.current_position())?;
    }
    reader.finish_expression(&validator.visitor(reader.original_position()))?;
    *allocations = validator.into_allocations();
    Ok(Scanned { facts: collector.facts, counts: collector.counts, refusal: None })
}

fn invalid_body(module: &Module<'_>, func: u32, error: BinaryReaderError) -> Error {
    let place = format!("{}, byte {:#x}", module.describe_func(func), error.offset());
    let mut invalid = Error::from(error);
    invalid.problems[0].place = Some(place);
    invalid
}
