//! A profile keeps what its exports reach, and nothing else.

use std::collections::BTreeSet;

use reach::lower::{self, Options, Reach, Target};
use reach::wasm::{Feature, Features, Module, Scan};
use serde_json::json;

use super::{MVP, assemble, derive, keeping, lower_to};
use crate::derived::drive;

const LIBRARY: &str = r#"(module
  (import "env" "used" (func $used (param i64) (result i32)))
  (import "env" "unused" (func $unused (param f64)))
  (import "env" "offset" (global $offset i32))
  (memory 1)
  (table $table (export "table") 3 funcref)
  (global $counter (mut i32) (i32.const 0))
  (elem (i32.const 0) $narrow $wide $other_narrow)
  (data (i32.const 0) "read by load")
  (data $spare "read by init")
  (func $narrow (param i32) (result i32) (i32.extend8_s (call $used (i64.extend_i32_u (local.get 0)))))
  (func $other_narrow (param i32) (result i32) (i32.const 2))
  (func $wide (param f64) (call $unused (local.get 0)))
  (func $dispatch (export "dispatch") (param i32) (result i32)
    (call_indirect (param i32) (result i32) (i32.const 200) (local.get 0)))
  (func $load (export "load") (result i32) (global.set $counter (global.get $offset)) (i32.load (i32.const 0)))
  (func $init (export "init") (memory.init $spare (i32.const 0) (i32.const 0) (i32.const 1))))"#;

fn named(mut options: Options) -> Options {
    options.custom_sections.keep.push("name".into());
    options
}

/// The functions of `LIBRARY` that a module still has.
fn functions(wasm: &[u8]) -> BTreeSet<String> {
    let module = Module::parse(wasm).unwrap();
    let names = (0..module.funcs.len() as u32).filter_map(|func| module.func_name(func));
    names.filter(|name| LIBRARY.contains(&format!("(func ${name} "))).map(String::from).collect()
}

#[test]
fn only_what_is_reached_is_kept() {
    let lowered = lower_to(&assemble(LIBRARY), &MVP, &named(keeping(&["dispatch"]))).unwrap();
    assert_eq!(Vec::from_iter(functions(&lowered.wasm)), ["dispatch", "narrow", "other_narrow", "used"]);
    assert_eq!(lowered.imports, [("env".into(), "used".into())]);
    let module = Module::parse(&lowered.wasm).unwrap();
    assert_eq!((module.globals.len(), module.data.len(), module.imports.len()), (0, 0, 1));
    assert!(module.types.iter().all(|ty| !ty.params().contains(&wasmparser::ValType::F64)));
}

#[test]
fn an_exported_table_keeps_every_entry() {
    let lowered = lower_to(&assemble(LIBRARY), &MVP, &named(keeping(&["table"]))).unwrap();
    assert!(functions(&lowered.wasm).is_superset(&["wide".into(), "unused".into()].into()));
}

#[test]
fn a_passive_segment_goes_with_the_code_that_reads_it() {
    let target = Target { features: Features::of(&[Feature::BulkMemory]), javascript: false };
    let segments = |export| {
        let lowered = lower_to(&assemble(LIBRARY), &target, &keeping(&[export])).unwrap();
        (Module::parse(&lowered.wasm).unwrap().data.len(), lowered.features.has(Feature::BulkMemory))
    };
    assert_eq!([segments("load"), segments("init")], [(1, false), (2, true)]);
}

#[test]
fn pruning_first_equals_pruning_last() {
    let (wasm, profile) = (assemble(LIBRARY), named(keeping(&["dispatch"])));
    let first = lower_to(&wasm, &MVP, &profile).unwrap();
    let whole = lower_to(&wasm, &MVP, &Options::default()).unwrap();
    let last = lower_to(&whole.wasm, &MVP, &profile).unwrap();
    assert_eq!(functions(&first.wasm), functions(&last.wasm));

    let run =
        |options| drive("8.10.0", "lower/dispatch.js", "dispatch", &derive(&wasm, &MVP, options)).unwrap();
    assert_eq!(run(&profile), json!([-55, "RuntimeError", 2, "RuntimeError"]));
    assert_eq!(run(&profile), run(&Options::default()));
}

#[test]
fn why_gives_the_chain_from_an_export() {
    let wasm = assemble(LIBRARY);
    let module = Module::parse(&wasm).unwrap();
    let scan = Scan::of(&module).unwrap();
    let reach = Reach::of(&module, &scan, keeping(&["dispatch"]).exports.as_ref()).unwrap();
    let chain = [
        "export `dispatch`",
        "function 5 (`dispatch`)",
        "an indirect call through table 0, of type (func (param i32) (result i32))",
        "function 2 (`narrow`)",
        "function 0 (`used`)",
    ];
    assert_eq!(reach.why(0).unwrap(), chain);
    assert_eq!(reach.why(1), None);
}

#[test]
fn all_early_errors_come_together() {
    let wasm = assemble(r#"(module (memory 1 1 shared) (memory i64 1) (func (export "verify")))"#);
    let module = Module::parse(&wasm).unwrap();
    let error =
        lower::check(&module, &Scan::of(&module).unwrap(), keeping(&["verfy"]).exports.as_ref()).unwrap_err();
    let text = error.to_string();
    assert_eq!(error.problems.len(), 3, "{text}");
    assert!(
        ["the nearest is \"verify\"", "threads", "memory64"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}
