//! No custom section is left stale.

use reach::js;
use reach::lower::{CustomSections, Options, Target};
use reach::wasm::Module;
use serde_json::json;

use super::{MVP, assemble, derive, keeping, lower_to};
use crate::derived::{CURRENT, drive};

/// Lowering `wide` adds an import, and a profile drops `dead`: both move `kept`, which is function 1.
const MODULE: &str = r#"(module
  (@custom "dylink.0" (before first) "")
  (memory 1)
  (func $dead (export "dead"))
  (func $kept (export "kept") (param $p i32) (drop (i32.load (local.get $p))))
  (func $wide (export "wide") (param $q i32) (result i64) (i64.extend8_s (i64.const 1)))
  (@producers (language "Rust" "") (processed-by "rustc" "1.90"))
  (@custom "target_features" "\00") (@custom ".debug_info" "") (@custom "sourceMappingURL" "\00")
  (@custom "metadata.code.branch_hint" "\00") (@custom "licence" "MIT") (@custom "typedwasm.regions" "r")
  (@custom "typedwasm.capabilities" "\01\00" "\01\00\00\00" "\02\00\00\00io" "\02\00\00\00"
    "\00\00\00\00" "\00\00\00\00" "\01\00\00\00" "\01\00\00\00" "\00\00\00\00")
  (@custom "typedwasm.ownership" "\02\00\00\00" "\01\00\00\00\01\01\00" "\02\00\00\00\01\02\00")
  (@custom "typedwasm.access-sites" "\01\00" "\01" "\01\01\00\00"))"#;

fn names(wasm: &[u8]) -> Vec<String> {
    Module::parse(wasm).unwrap().customs.iter().map(|section| section.name().to_owned()).collect()
}

#[test]
fn stale_and_unknown_sections_are_dropped_and_listed() {
    let lowered = lower_to(&assemble(MODULE), &MVP, &Options::default()).unwrap();
    let dropped =
        [".debug_info", "licence", "metadata.code.branch_hint", "sourceMappingURL", "target_features"];
    assert_eq!(lowered.dropped_sections, dropped);
    assert!(names(&lowered.wasm).iter().all(|name| !dropped.contains(&name.as_str())));
    assert_eq!(&lowered.wasm[11..19], b"dylink.0");
    let producers =
        Module::parse(&lowered.wasm).unwrap().custom("producers").unwrap().data().escape_ascii().to_string();
    assert!(["Rust", "rustc", "reach"].iter().all(|name| producers.contains(name)), "{producers}");
}

#[test]
fn indices_follow_their_functions() {
    for mut options in [Options::default(), keeping(&["kept"]), keeping(&["kept", "wide"])] {
        options.custom_sections.keep.push("name".into());
        let lowered = lower_to(&assemble(MODULE), &MVP, &options).unwrap();
        let module = Module::parse(&lowered.wasm).unwrap();
        let kept = module.exports.iter().find(|export| export.name == "kept").unwrap().index;
        let (data, index) = (|name| module.custom(name).unwrap().data(), kept as u8);
        assert_eq!(data("typedwasm.ownership"), [1, 0, 0, 0, index, 0, 0, 0, 1, 1, 0]);
        assert_eq!(data("typedwasm.access-sites"), [1, 0, 1, index, 1, 0, 0]);
        assert!(data("typedwasm.capabilities").ends_with(&[index, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]));
        let holds = |bytes: &[u8]| data("name").windows(bytes.len()).any(|window| window == bytes);
        assert!(
            holds(&[&[index, 4], &b"kept"[..]].concat())
                && holds(&[index, 1, 0, 1, b'p'])
                && !holds(&[1, b'q'])
        );
    }
}

#[test]
fn the_manifest_chooses_among_sections_that_are_not_stale() {
    let custom_sections =
        CustomSections { keep: vec!["*".into()], drop: vec!["typedwasm.*".into(), "dylink.0".into()] };
    let options = Options { custom_sections, ..keeping(&["kept"]) };
    let mut kept = names(&lower_to(&assemble(MODULE), &MVP, &options).unwrap().wasm);
    kept.sort();
    assert_eq!(kept, ["licence", "name", "producers"]);
    let script = Target { javascript: true, ..MVP };
    assert_eq!(names(&lower_to(&assemble(MODULE), &script, &options).unwrap().wasm), ["name"]);
    assert!(
        !names(&lower_to(&assemble(MODULE), &MVP, &keeping(&["kept"])).unwrap().wasm)
            .contains(&"name".into())
    );
}

#[test]
fn with_names_kept_a_stack_trace_shows_them() {
    let wasm = assemble(
        r#"(module (func $dead (export "dead"))
             (func $innermost (param i32) (result i64) (i64.extend_i32_u (i32.div_u (i32.const 1) (local.get 0))))
             (func $middle (param i32) (result i64)
               (if (result i64) (local.get 0)
                 (then (i64.add (call $middle (i32.const 0)) (call $innermost (i32.const 1))))
                 (else (call $innermost (local.get 0)))))
             (export "f" (func $middle)))"#,
    );
    let mut options = keeping(&["f"]);
    options.custom_sections.keep.push("name".into());
    let named = js::Options { names: true, ..js::Options::default() };
    let target = Target { features: js::FEATURES, javascript: true };
    let script = js::compile(&lower_to(&wasm, &target, &options).unwrap().wasm, &named).unwrap().script;
    let j = json!({ "adapter": derive(&wasm, &target, &options)["adapter"], "engine": script });
    for (engine, derived) in
        [(CURRENT, derive(&wasm, &MVP, &options)), ("8.10.0", derive(&wasm, &MVP, &options)), ("0.12.18", j)]
    {
        let stack = drive(engine, "lower/stack.js", "stack", &derived).unwrap().to_string();
        assert!(stack.contains("innermost") && stack.contains("middle"), "{engine}: {stack}");
    }
}
