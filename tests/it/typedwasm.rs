//! The `typedwasm.region-imports` check, on sections written out by hand from their documented layout.

use std::collections::BTreeMap;

use reach::error::Kind;
use reach::wasm::typedwasm::{Certificate, check};
use wasm_encoder::{CustomSection, Encode, Module};

/// Name, kind, type, target, nullable, cardinality.
type Field = (&'static str, u8, u8, u32, u8, u32);

const X: Field = ("x", 0, 8, u32::MAX, 0, 1);
const IDS: Field = ("ids", 0, 2, u32::MAX, 0, 300);

fn pointer_to_import(index: u32) -> Field {
    ("next", 2, 0xff, 0x8000_0000 + index, 1, 1)
}

fn regions(name: &str, fields: &[Field]) -> Vec<u8> {
    let text = |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let mut bytes = [&[1, 0, 1, 0, 0, 0], &text(name)[..], &(fields.len() as u32).to_le_bytes()].concat();
    for &(name, kind, ty, target, nullable, cardinality) in fields {
        bytes.extend(
            [&text(name), &[kind, ty][..], &target.to_le_bytes(), &[nullable], &cardinality.to_le_bytes()]
                .concat(),
        );
    }
    [bytes, 1204_u32.to_le_bytes().to_vec()].concat()
}

fn imports(list: &[(&str, &str, &[Field])]) -> Vec<u8> {
    let mut bytes = vec![1, 0, list.len() as u8];
    for &(producer, region, fields) in list {
        producer.encode(&mut bytes);
        region.encode(&mut bytes);
        fields.len().encode(&mut bytes);
        for &(name, kind, ty, _, nullable, cardinality) in fields {
            name.encode(&mut bytes);
            bytes.extend([kind, ty, nullable]);
            cardinality.encode(&mut bytes);
        }
    }
    bytes
}

fn module(regions: Option<&[u8]>, imports: Option<&[u8]>) -> Vec<u8> {
    let mut module = Module::new();
    for (name, data) in [("typedwasm.regions", regions), ("typedwasm.region-imports", imports)] {
        if let Some(data) = data {
            module.section(&CustomSection { name: name.into(), data: data.into() });
        }
    }
    module.finish()
}

pub fn consumer(list: &[(&str, &str, &[Field])]) -> Vec<u8> {
    module(Some(&regions("Own", &[pointer_to_import(0)])), Some(&imports(list)))
}

pub fn producer() -> Vec<u8> {
    module(Some(&regions("Body", &[X, IDS])), None)
}

#[track_caller]
fn assert_fault(consumer: &[u8], expected: &str) {
    let error = check("game", consumer, &BTreeMap::from([("physics", &producer()[..])])).unwrap_err();
    assert_eq!((error.kind, error.problems.len()), (Kind::CheckFailed, 1), "{error}");
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn a_subset_of_the_producers_fields_is_certified() {
    let (consumer, producer) = (consumer(&[("physics", "Body", &[IDS])]), producer());
    let certificate =
        Certificate { consumer: "game".into(), producer: "physics".into(), region: "Body".into() };
    assert_eq!(
        check("game", &consumer, &BTreeMap::from([("physics", &producer[..])])).unwrap(),
        [certificate]
    );
    assert_eq!(check("game", &consumer, &BTreeMap::new()).unwrap(), []);
    assert_eq!(check("physics", &producer, &BTreeMap::new()).unwrap(), []);
}

#[test]
fn each_fault_within_a_module_is_named() {
    let body = ("physics", "Body", &[X][..]);
    assert_fault(&module(None, Some(&imports(&[body]))), "MissingDependentRegions");
    assert_fault(&consumer(&[body, body]), "DuplicateImport");
    assert_fault(
        &consumer(&[("physics", "Body", &[pointer_to_import(0)])]),
        "PointerInImportNotSupportedInV1",
    );
    let beyond = regions("Own", &[pointer_to_import(1)]);
    assert_fault(&module(Some(&beyond), Some(&imports(&[body]))), "ImportTargetOutOfRange");
}

#[test]
fn a_short_or_newer_section_is_unreadable() {
    let (regions, imports) = (regions("Own", &[X]), imports(&[("physics", "Body", &[X, IDS])]));
    for length in 0..imports.len() {
        assert_fault(&module(Some(&regions), Some(&imports[..length])), "UnparseableSection");
    }
    for length in 0..regions.len() {
        assert_fault(&module(Some(&regions[..length]), Some(&imports)), "MissingDependentRegions");
    }
    assert_fault(&module(Some(&regions), Some(&[2, 0, 0])), "UnparseableSection");
}

#[test]
fn each_fault_across_modules_is_named() {
    assert_fault(&consumer(&[("audio", "Body", &[X])]), "UnresolvedProducerModule");
    assert_fault(&consumer(&[("physics", "Joint", &[X])]), "UnresolvedExportedRegion");
    assert_fault(
        &consumer(&[(
            "physics",
            "Body",
            &[("y", 0, 8, 0, 0, 1), ("x", 0, 9, 0, 1, 1), ("ids", 0, 2, 0, 0, 0)],
        )]),
        "missing [y], differing [x: expected nullable f64, found f32; ids: expected u32[], found u32[300]]",
    );
}
