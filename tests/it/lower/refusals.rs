//! What cannot be lowered is named, with a remedy.

use reach::lower::{Options, Target};
use reach::wasm::{Feature, Module, Scan};

use super::{MVP, assemble, keeping, lower_to};

fn refusal(bytes: &[u8]) -> String {
    let error = lower_to(bytes, &MVP, &Options::default()).unwrap_err();
    assert!(error.problems.iter().all(|problem| problem.remedy.is_some()), "{error}");
    error.to_string()
}

#[test]
fn other_files_are_recognised() {
    let module = assemble(r#"(module (func (export "f") (result i32) i32.const 1))"#);
    let files: [(&[u8], &str); 11] = [
        (b"", "empty"),
        ("\u{feff}\r\n<!DOCTYPE html>".as_bytes(), "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"(module)", "WebAssembly text"),
        (b"AGFzbQEAAAA=", "base64"),
        (b"export default 1", "does not start with"),
        (&assemble("(component)"), "component"),
        (&assemble(r#"(module (@custom "linking" "\02"))"#), "object file"),
        (&module[..module.len() - 2], "truncated"),
        (&assemble("(module (func $bad (result i32) i64.const 1))"), "function 0 (`bad`), byte 0x"),
    ];
    for (bytes, expected) in files {
        assert!(refusal(bytes).contains(expected), "{expected}: {}", refusal(bytes));
    }
}

#[test]
fn a_refused_proposal_is_named_with_its_function_and_flag() {
    let cases = [
        ("(memory 1 1 shared)", "(drop (i32.atomic.load (i32.const 0)))", "threads", "+atomics"),
        ("(type $s (struct))", "(drop (struct.new $s))", "GC", "-mno-gc"),
        ("", "(drop (ref.i31 (i32.const 1)))", "GC", "-mno-gc"),
        ("(type $t (func))", "(call_ref $t (ref.null $t))", "typed function references", "--disable-gc"),
        ("(memory i64 1)", "(drop (i32.load (i64.const 0)))", "memory64", "wasm32"),
        ("", "i64.const 1 i64.const 1 i64.mul_wide_u drop drop", "wide arithmetic", "-wide-arithmetic"),
        ("", "(local nullexnref)", "nullexnref", "--disable-gc"),
        ("", "(drop (block (result nullexnref) unreachable))", "nullexnref", "--disable-gc"),
    ];
    for (declarations, code, proposal, flag) in cases {
        let text =
            refusal(&assemble(&format!("(module {declarations} (func $culprit (export \"f\") {code}))")));
        assert!([proposal, flag, "`culprit`"].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_declaration_of_the_null_exception_type_is_refused() {
    let fields = [
        "(func (result i64 nullexnref) unreachable)",
        "(global nullexnref (ref.null noexn))",
        "(table 1 nullexnref)",
        "(elem nullexnref (ref.null noexn))",
    ];
    for field in fields {
        let text = refusal(&assemble(&format!("(module {field})")));
        assert!(text.contains("uses the type nullexnref"), "{text}");
    }
}

#[test]
fn a_refused_instruction_in_dropped_code_does_not_block() {
    let wasm = assemble(r#"(module (func (export "fine")) (func (export "fence") atomic.fence))"#);
    assert!(lower_to(&wasm, &MVP, &keeping(&["fine"])).is_ok());
    assert!(lower_to(&wasm, &MVP, &keeping(&["fence"])).is_err());
}

#[test]
fn features_are_found_in_the_bytes() {
    let mut wasm = assemble(
        r#"(module (table 1 funcref) (@custom "target_features" "\01+\07simd128")
             (func) (func (call_indirect (i32.extend8_s (i32.extend16_s (i32.const 0)))) nop))"#,
    );
    // Pads the table index over the `nop`.
    let at = wasm.windows(4).position(|bytes| bytes == [0x11, 0, 0, 1]).unwrap();
    wasm[at + 2..at + 4].copy_from_slice(&[0x80, 0]);
    let scan = Scan::of(&Module::parse(&wasm).unwrap()).unwrap();
    assert_eq!(Vec::from(scan.features), [Feature::SignExt, Feature::ReferenceTypes]);
    assert_eq!((scan.usage[&Feature::SignExt].count, scan.usage[&Feature::SignExt].example), (2, Some(1)));
    assert!(lower_to(&wasm, &MVP, &Options::default()).unwrap().features.is_empty());
}

#[test]
fn a_segment_header_that_old_engines_cannot_read_is_a_feature_and_is_rewritten() {
    let wasm = assemble("(module (table 1 funcref) (func $f) (elem (i32.const 0) funcref (ref.func $f)))");
    assert!(Scan::of(&Module::parse(&wasm).unwrap()).unwrap().features.has(Feature::ReferenceTypes));
    assert!(lower_to(&wasm, &MVP, &Options::default()).unwrap().features.is_empty());
}

#[test]
fn an_exported_constant_needs_an_engine_with_global_objects() {
    let wasm = assemble(r#"(module (global (export "g") i32 (i32.const 1)))"#);
    let scan = Scan::of(&Module::parse(&wasm).unwrap()).unwrap();
    assert_eq!((Vec::from(scan.features), Vec::from(scan.needs)), (vec![], vec![Feature::MutableGlobals]));
    let native = Target { features: scan.needs, ..MVP };
    assert_eq!(lower_to(&wasm, &native, &Options::default()).unwrap().features, scan.needs);
    assert!(lower_to(&wasm, &MVP, &Options::default()).unwrap().features.is_empty());
}

/// A damaged module is refused or lowered, and reach never finds fault with its own output.
#[test]
fn no_damage_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(9);
    for name in ["references", "exceptions", "exnref", "tail_calls", "startup", "i64"] {
        let whole =
            wat::parse_file(crate::support::repo(&format!("tests/fixtures/lower/scenarios/{name}.wat")))
                .unwrap();
        for _ in 0..300 {
            let mut wasm = whole.clone();
            wasm[random.usize(8..whole.len())] = if random.bool() { random.u8(..) } else { random.u8(..4) };
            if let Err(error) = lower_to(&wasm, &MVP, &Options::default()) {
                assert!(!error.to_string().contains("a bug in reach"), "{name}: {error}");
            }
        }
    }
}
