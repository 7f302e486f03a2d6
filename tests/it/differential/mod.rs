//! Each rung against the original module: results, traps, memory, tables and globals.

pub mod generated;
mod loops;
mod old_v8;
mod optimised;
mod programs;

use std::fs;

use rayon::prelude::*;
use serde_json::{Value, json};
use wasmparser::{RefType, ValType};

use crate::derived::bits::{Accessor, Fuel, add_accessors, word_count};
use crate::derived::{CURRENT, Rung, drive};
use crate::support::repo;

/// A module, and the calls to make on it.
pub struct Case {
    pub name: String,
    wasm: Vec<u8>,
    calls: Vec<Value>,
    globals: Vec<String>,
    warm_up: WarmUp,
}

/// Calls that come first, often enough for an engine to optimise the code.
#[derive(Default, serde::Serialize)]
struct WarmUp {
    calls: Vec<Value>,
    rounds: u32,
}

impl Case {
    /// Calls each exported function `rounds` times, with arguments drawn from `seed`.
    fn with_random_calls(name: String, wasm: &[u8], fuel: Option<Fuel>, seed: u64, rounds: usize) -> Self {
        let callable = |accessor: &Accessor| !accessor.params.contains(&ValType::Ref(RefType::EXNREF));
        let (wasm, accessors) = add_accessors(wasm, fuel, callable);
        let (globals, functions): (Vec<_>, Vec<_>) =
            accessors.iter().partition(|accessor| accessor.is_global);
        let mut random = fastrand::Rng::with_seed(seed);
        let calls = functions.iter().cycle().take(functions.len() * rounds).map(|function| {
            let arguments: Vec<_> =
                function.params.iter().flat_map(|ty| argument(*ty, &mut random)).collect();
            json!([function.export, arguments])
        });
        let globals = globals.iter().map(|global| global.export.clone()).collect();
        Self { name, wasm, calls: calls.collect(), globals, warm_up: WarmUp::default() }
    }

    /// Makes the given calls, each an export's name and the words of its arguments.
    pub fn with_calls(name: &str, wasm: &[u8], calls: &[(&str, &[i32])]) -> Self {
        let (wasm, _) = add_accessors(wasm, None, |_| true);
        Self {
            name: name.into(),
            wasm,
            calls: calls.iter().map(|call| json!(call)).collect(),
            globals: vec![],
            warm_up: WarmUp::default(),
        }
    }

    /// What J makes of it.
    fn script(&self) -> String {
        Rung::J.derive(&self.wasm)["engine"].as_str().unwrap().to_owned()
    }
}

fn argument(ty: ValType, random: &mut fastrand::Rng) -> Vec<Value> {
    const EDGES: [u32; 10] = [
        0,
        u32::MAX,
        1 << 31,
        i32::MAX as u32,
        0x8080_8080,
        0x8000_7fff,
        0xffff,
        0x3f80_0000,
        0x7fa0_0001,
        0xff80_0000,
    ];
    let mut word = || match random.u8(..4) {
        0 => random.u32(..40),
        1 => EDGES[random.usize(..EDGES.len())],
        2 => ((random.f32() - 0.5) * 1000.0).to_bits(),
        _ => random.u32(..),
    };
    let words: Vec<u32> = match ty {
        ValType::Ref(RefType::EXTERNREF) => return vec![json!((word() % 2 == 0).then_some("a value"))],
        ValType::Ref(_) => return vec![Value::Null],
        _ => (0..word_count(ty)).map(|_| word()).collect(),
    };
    words.into_iter().map(|word| json!(word as i32)).collect()
}

/// What each case did, one line an event.
pub type Traces = Vec<Vec<String>>;

fn job(cases: &[Case], rung: Rung) -> Value {
    let entry = |case: &Case| json!({ "module": rung.derive(&case.wasm), "calls": case.calls, "globals": case.globals, "warmUp": case.warm_up });
    cases.iter().map(entry).collect()
}

fn run(job: &Value, label: &str, engine: &str) -> Result<Traces, String> {
    drive(engine, "differential/driver.js", label, job).map(|traces| serde_json::from_value(traces).unwrap())
}

pub fn original_traces(cases: &[Case]) -> Traces {
    run(&job(cases, Rung::Original), &format!("{}-Original", cases[0].name), CURRENT).unwrap()
}

/// The first difference of each case, on each of the rung's engines.
pub fn differences(cases: &[Case], expected: &Traces, rung: Rung) -> Vec<String> {
    differences_on(rung.engines(), cases, expected, rung)
}

fn differences_on(engines: &[&str], cases: &[Case], expected: &Traces, rung: Rung) -> Vec<String> {
    let job = job(cases, rung);
    let mut found = Vec::new();
    for engine in engines {
        let traces = run(&job, &format!("{}-{rung:?}", cases[0].name), engine);
        let traces = traces.unwrap_or_else(|error| vec![vec![error]]);
        for ((case, expected), actual) in cases.iter().zip(expected).zip(traces) {
            if let Some(at) =
                (0..expected.len().max(actual.len())).find(|&at| expected.get(at) != actual.get(at))
            {
                let [expected, actual] =
                    [expected, &actual].map(|trace| trace.get(at).map_or("nothing", |line| line));
                found.push(format!(
                    "{} on {rung:?}@{engine}:\n  original: {expected}\n  derived:  {actual}",
                    case.name
                ));
            }
        }
    }
    found
}

/// To add a case, add a file. Reduced failures of the generated modules belong here.
#[test]
fn written_cases_agree_with_the_original() {
    let files = fs::read_dir(repo("tests/fixtures/differential/cases")).unwrap();
    let case = |path: std::path::PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        Case::with_random_calls(name, &wat::parse_file(path).unwrap(), None, 1, 60)
    };
    let cases: Vec<_> = files.map(|entry| case(entry.unwrap().path())).collect();
    let expected = original_traces(&cases);
    for (case, trace) in cases.iter().zip(&expected) {
        assert!(trace.len() > 1, "{} calls nothing: {trace:?}", case.name);
    }
    let found: Vec<_> =
        Rung::selected().into_par_iter().flat_map(|rung| differences(&cases, &expected, rung)).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn a_different_module_is_caught() {
    let case = |body: &str| {
        let text = format!("(module (memory (export \"m\") 1) (func (export \"f\") (result i32) {body}))");
        [Case::with_calls("case", &wat::parse_str(text).unwrap(), &[("f", &[])])]
    };
    let expected = original_traces(&case("i32.const 1"));
    for body in ["i32.const 2", "unreachable", "(i32.store8 (i32.const 65535) (i32.const 1)) i32.const 1"] {
        assert_eq!(differences(&case(body), &expected, Rung::Original).len(), 1, "{body}");
    }
}

/// The specification's scripts accept any meaning that an engine may give these.
#[test]
fn relaxed_instructions_have_their_deterministic_meaning() {
    let floats = "(f32x4.convert_i32x4_s $a) (f32x4.convert_i32x4_s $b)";
    let (madd, nmadd) =
        (format!("{floats} $a f32x4.convert_i32x4_u"), format!("$a f32x4.convert_i32x4_u {floats}"));
    let dot = "(i16x8.narrow_i32x4_s (i32x4.extadd_pairwise_i16x8_s (i16x8.extmul_low_i8x16_s $a $b))
        (i32x4.extadd_pairwise_i16x8_s (i16x8.extmul_high_i8x16_s $a $b)))";
    let pairs = [
        ("$a $b i8x16.relaxed_swizzle".to_owned(), "$a $b i8x16.swizzle".to_owned()),
        ("$a i32x4.relaxed_trunc_f32x4_u".into(), "$a i32x4.trunc_sat_f32x4_u".into()),
        ("$a i32x4.relaxed_trunc_f64x2_s_zero".into(), "$a i32x4.trunc_sat_f64x2_s_zero".into()),
        ("$a $b $b i16x8.relaxed_laneselect".into(), "$a $b $b v128.bitselect".into()),
        ("$a $a i16x8.relaxed_q15mulr_s".into(), "$a $a i16x8.q15mulr_sat_s".into()),
        ("$a $b f32x4.relaxed_min $a f32x4.eq".into(), "$a $b f32x4.min $a f32x4.eq".into()),
        (
            format!("{madd} f32x4.relaxed_madd"),
            format!("{floats} f32x4.mul $a f32x4.convert_i32x4_u f32x4.add"),
        ),
        (format!("{madd} f32x4.relaxed_nmadd"), format!("{nmadd} f32x4.mul f32x4.sub")),
        ("$a $b i16x8.relaxed_dot_i8x16_i7x16_s".into(), dot.into()),
        (
            "$a $b $a i32x4.relaxed_dot_i8x16_i7x16_add_s".into(),
            format!("{dot} i32x4.extadd_pairwise_i16x8_s $a i32x4.add"),
        ),
    ];
    let case = |index: usize, body: &String| {
        let body = body.replace("$a", "(local.get 0)").replace("$b", "(local.get 1)");
        let text = format!("(module (func (export \"f\") (param v128 v128) (result v128) {body}))");
        Case::with_random_calls(format!("relaxed-{index}"), &wat::parse_str(text).unwrap(), None, 1, 200)
    };
    let (relaxed, plain): (Vec<_>, Vec<_>) = pairs
        .iter()
        .enumerate()
        .map(|(index, (relaxed, plain))| (case(index, relaxed), case(index, plain)))
        .unzip();
    let expected = original_traces(&plain);
    for rung in Rung::selected() {
        assert_eq!(differences(&relaxed, &expected, rung), [""; 0]);
    }
}
