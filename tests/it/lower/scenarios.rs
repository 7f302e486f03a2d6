//! What JavaScript can see of a derived module, against the original.
//!
//! To add a scenario, add `NAME.wat` and `NAME.js` to `tests/fixtures/lower/scenarios`.

use std::fs;
use std::sync::LazyLock;

use reach::lower::{Options, Target};
use reach::wasm::{Feature, Features};
use serde_json::{Value, json};

use super::{assemble, derive};
use crate::derived::{CURRENT, Rung, drive};
use crate::support::repo;

static SCENARIOS: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let paths =
        fs::read_dir(repo("tests/fixtures/lower/scenarios")).unwrap().map(|entry| entry.unwrap().path());
    let modules = paths.filter(|path| path.extension().is_some_and(|extension| extension == "wat"));
    modules
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), wat::parse_file(path).unwrap()))
        .collect()
});

static EXPECTED: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let seen = play(CURRENT, &job(|wasm| Rung::Original.derive(wasm)));
    assert!(seen.iter().all(|lines| lines.len() > 1), "a scenario fails on the original: {seen:?}");
    seen
});

fn job(derive: impl Fn(&[u8]) -> Value) -> Value {
    SCENARIOS.iter().map(|(name, wasm)| json!({ "name": name, "module": derive(wasm) })).collect()
}

fn play(engine: &str, job: &Value) -> Vec<Vec<String>> {
    serde_json::from_value(drive(engine, "lower/driver.js", "scenarios", job).unwrap()).unwrap()
}

fn check(label: &str, engines: &[&str], derive: impl Fn(&[u8]) -> Value) {
    let job = job(derive);
    let mut differences = Vec::new();
    for engine in engines {
        for (((name, _), expected), seen) in SCENARIOS.iter().zip(&*EXPECTED).zip(play(engine, &job)) {
            let lines = (0..expected.len().max(seen.len())).map(|at| (expected.get(at), seen.get(at)));
            for (expected, seen) in lines.filter(|(expected, seen)| expected != seen).take(3) {
                differences.push(format!(
                    "{name}, {label} on {engine}:\n  original: {expected:?}\n  derived:  {seen:?}"
                ));
            }
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

#[test]
fn l1_looks_like_the_original() {
    check("L1", &[CURRENT, "14.20.1", "12.22.6"], |wasm| Rung::L1.derive(wasm));
}

#[test]
fn l2_looks_like_the_original() {
    check("L2", &[CURRENT, "10.22.0", "8.10.0"], |wasm| Rung::L2.derive(wasm));
}

#[test]
fn j_looks_like_the_original() {
    check("J", &[CURRENT, "8.0.0", "0.12.18"], |wasm| Rung::J.derive(wasm));
}

/// A manifest can declare a rung with any features.
#[test]
fn so_does_a_rung_that_lacks_one_feature_or_a_random_few() {
    let all = Features::of(&Feature::ALL);
    let mut random = fastrand::Rng::with_seed(7);
    let lacking_one = Feature::ALL.map(|feature| all.without(Features::of(&[feature])));
    let lacking_few = (0..8).map(|_| all.iter().filter(|_| random.u8(..4) > 0).collect());
    for features in lacking_one.into_iter().chain([all]).chain(lacking_few) {
        let label = format!("without {:?}", Vec::from(all.without(features)));
        check(&label, &[CURRENT], |wasm| {
            derive(wasm, &Target { features, javascript: false }, &Options::default())
        });
    }
}

fn run_script(engine: &str, wasm: &[u8], script: &str) -> Value {
    drive(engine, &format!("lower/{script}.js"), script, &Rung::L2.derive(wasm)).unwrap()
}

fn scenario(name: &str) -> &'static [u8] {
    &SCENARIOS.iter().find(|scenario| scenario.0 == name).unwrap().1
}

#[test]
fn without_bigint_an_i64_is_never_rounded() {
    let seen = run_script("8.10.0", scenario("i64"), "inexact");
    assert_eq!(
        seen,
        json!(["RangeError", "RangeError", "RangeError", "RangeError", 2f64.powi(60) as u64 >> 30])
    );
}

#[test]
fn references_are_released_during_a_long_call_and_after_it() {
    let seen = run_script(CURRENT, scenario("references"), "released");
    assert!(seen["during"].as_u64().unwrap() < 100, "{seen}");
    assert_eq!(seen["after"], 0, "{seen}");
}

#[test]
fn two_modules_share_a_table_exactly_or_not_at_all() {
    let table = r#"(import "env" "table" (table 1 funcref)) (export "table" (table 0))"#;
    // A callee, and a call of it that gives 7.
    let cases = [
        ("(result i32) i32.const 7", "(call_indirect (result i32) (i32.const 0))"),
        (
            "(result i32 i32) i32.const 3 i32.const 4",
            "(i32.add (call_indirect (result i32 i32) (i32.const 0)))",
        ),
        (
            "(param externref) (result externref) local.get 0",
            "(i32.add (i32.const 6) (ref.is_null
               (call_indirect (param externref) (result externref) (ref.null extern) (i32.const 0))))",
        ),
        (
            "throw 0",
            "(block (try_table (catch_all 0) (call_indirect (i32.const 0)) unreachable)) i32.const 7",
        ),
    ];
    let outcomes = |rung: Rung| {
        let pairs = cases.iter().map(|(callee, call)| {
            let tag = if *callee == "throw 0" { "(tag)" } else { "" };
            let callee = format!("(module {table} {tag} (func {callee}) (elem (i32.const 0) 0))");
            let caller = format!("(module {table} (func (export \"run\") (result i32) {call}))");
            json!({ "callee": rung.derive(&assemble(&callee)), "caller": rung.derive(&assemble(&caller)) })
        });
        drive(CURRENT, "lower/shared.js", "shared", &pairs.collect()).unwrap()
    };
    assert_eq!(outcomes(Rung::Original), json!(vec![[7; 3]; 4]));
    let refused = ["refused"; 3];
    assert_eq!(outcomes(Rung::L2), json!([[7, 7, 7], refused, refused, refused]));
}
