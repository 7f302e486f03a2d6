//! Output grows in step with input, and a module past an engine's limits is refused.

use reach::lower::Options;

use super::{MVP, assemble, lower_to};

/// Recursion would overflow the stack here, and quadratic output would pass the size limit.
#[test]
fn deep_nesting_lowers_to_linear_size() {
    let shapes = [
        ("try ", "call $import drop", "catch_all rethrow 0 end "),
        ("loop ", "call $import local.set $value", "end "),
    ];
    for (open, middle, close) in shapes {
        let depth = 10_000;
        let wasm = assemble(&format!(
            r#"(module (import "m" "f" (func $import (result externref)))
                 (func (export "f") (local $value externref) {} {middle} {}))"#,
            open.repeat(depth),
            close.repeat(depth)
        ));
        let lowered = lower_to(&wasm, &MVP, &Options::default()).unwrap();
        assert!(lowered.wasm.len() < 60 * depth, "{open}: {} bytes", lowered.wasm.len());
    }
}

#[test]
fn too_many_locals_are_refused_before_and_after_lowering() {
    let refusal = |locals: usize| {
        let text = format!(
            r#"(module (func $rich (export "f") (result i32 i32) (local {}) i32.const 1 i32.const 2))"#,
            "i32 ".repeat(locals)
        );
        lower_to(&assemble(&text), &MVP, &Options::default()).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(49_990), None);
    assert!(refusal(50_000).is_some_and(|text| text.contains("once lowered") && text.contains("`rich`")));
    assert!(refusal(50_001).is_some_and(|text| text.contains("50,000 locals") && text.contains("`rich`")));
}

#[test]
fn a_body_or_a_signature_past_its_limit_is_refused() {
    let mut module = wasm_encoder::Module::new();
    let (mut types, mut code) = (wasm_encoder::TypeSection::new(), wasm_encoder::CodeSection::new());
    types.ty().function([], []);
    code.raw(&[&[0][..], &vec![1; 7_654_320], &[0x0b]].concat());
    module.section(&types).section(wasm_encoder::FunctionSection::new().function(0)).section(&code);
    let signature = |params: &str| assemble(&format!(r#"(module (func (export "f") (param {params})))"#));
    let cases = [
        (module.finish(), "past a limit"),
        (signature(&"i32 ".repeat(1001)), "past a limit"),
        (signature(&"i64 ".repeat(501)), "once lowered"),
    ];
    for (wasm, expected) in cases {
        let error = lower_to(&wasm, &MVP, &Options::default()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
