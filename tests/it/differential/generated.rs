//! Modules from wasm-smith. `REACH_SEEDS=0..20000` sets the seeds, and `REACH_RUNG=J` the rungs.
//! With `REACH_KEEP=FOLDER`, each module is written there.

use std::convert::Infallible;
use std::ops::Range;

use arbitrary::Unstructured;
use rayon::prelude::*;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, Function, ValType};
use wasm_smith::{Config, InstructionKind, InstructionKinds, MemoryOffsetChoices};
use wasmparser::{FunctionBody, Operator, Parser};

use super::{Case, differences, original_traces};
use crate::derived::Rung;
use crate::derived::bits::Fuel;

/// Modules for one engine process.
const BATCH: usize = 40;
/// Calls and loop iterations for each call from outside. It also keeps recursion within any stack.
const FUEL: i32 = 150;

#[test]
fn a_few_generated_modules_agree_with_the_original() {
    compare(0..BATCH as u64);
}

#[test]
#[ignore = "takes a minute"]
fn gate_generated_modules_agree_with_the_original() {
    compare(1000..2000);
}

fn compare(default_seeds: Range<u64>) {
    let seeds: Vec<u64> = match std::env::var("REACH_SEEDS") {
        Ok(range) => {
            let (first, end) = range.split_once("..").expect("REACH_SEEDS is FIRST..END");
            (first.parse().unwrap()..end.parse().unwrap()).collect()
        }
        Err(_) => default_seeds.collect(),
    };
    let batches: Vec<_> = seeds.par_chunks(BATCH).with_max_len(1).map(compare_batch).collect();
    let returned: usize = batches.iter().map(|batch| batch.0).sum();
    let found: Vec<_> = batches.into_iter().flat_map(|batch| batch.1).collect();
    println!("{} modules, {returned} calls that returned, {} differences", seeds.len(), found.len());
    assert!(found.is_empty(), "\n{}", found.join("\n"));
    assert!(seeds.len() < BATCH || returned > seeds.len(), "the modules do too little to tell anything");
}

/// How many calls returned, and the differences.
fn compare_batch(seeds: &[u64]) -> (usize, Vec<String>) {
    let cases: Vec<_> = seeds.iter().copied().map(generate).collect();
    let expected = original_traces(&cases);
    let returned = expected.iter().flatten().filter(|event| event.contains(" returned ")).count();
    (returned, Rung::selected().into_iter().flat_map(|rung| differences(&cases, &expected, rung)).collect())
}

pub fn generate(seed: u64) -> Case {
    let mut random = fastrand::Rng::with_seed(seed);
    let config = config(&mut random);
    let mut entropy = vec![0; 60_000];
    random.fill(&mut entropy);
    let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&entropy)).unwrap();
    let fuel = Fuel { global: module.ensure_termination(FUEL as u32).unwrap(), amount: FUEL };
    let wasm = SettledNans::apply(&module.to_bytes());
    let case = Case::with_random_calls(format!("seed-{seed}"), &wasm, Some(fuel), seed, 3);
    if let Some(folder) = std::env::var_os("REACH_KEEP") {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(std::path::Path::new(&folder).join(format!("{}.wasm", case.name)), &case.wasm)
            .unwrap();
    }
    case
}

/// Each module has only some proposals, so that the instructions of each are not too thinly spread.
pub fn config(random: &mut fastrand::Rng) -> Config {
    use InstructionKind::*;
    let mut chance = |percent: u8| random.u8(..100) < percent;
    let (references, simd) = (chance(50), chance(40));
    let kinds = [Numeric, Vector, Reference, Parametric, Variable, Table, Memory, Control];
    let straight = chance(25);
    Config {
        allowed_instructions: InstructionKinds::new(&kinds[..kinds.len() - usize::from(straight)]),
        simd_enabled: simd,
        reference_types_enabled: references,
        bulk_memory_enabled: references || chance(50),
        exceptions_enabled: references && chance(50),
        tail_call_enabled: chance(30),
        multi_value_enabled: chance(60),
        extended_const_enabled: chance(30),
        max_memories: if chance(25) { 3 } else { 1 },
        max_tables: if references { 3 } else { 1 },
        disallow_traps: chance(60),
        // An engine may give a relaxed instruction any of several meanings.
        relaxed_simd_enabled: false,
        gc_enabled: false,
        threads_enabled: false,
        shared_everything_threads_enabled: false,
        memory64_enabled: false,
        wide_arithmetic_enabled: false,
        custom_page_sizes_enabled: false,
        custom_descriptors_enabled: false,
        canonicalize_nans: true,
        export_everything: true,
        max_imports: 0,
        min_types: 3,
        min_funcs: 4,
        max_funcs: 12,
        min_globals: 3,
        max_globals: 12,
        min_memories: 1,
        max_instructions: 600,
        max_memory32_bytes: 3 << 16,
        memory_max_size_required: true,
        memory_offset_choices: MemoryOffsetChoices(97, 2, 1),
        max_table_elements: 30,
        table_max_size_required: true,
        max_data_segments: 2,
        max_element_segments: 2,
        max_elements: 8,
        ..Config::default()
    }
}

/// A conversion between float widths may give any of several NaNs, and wasm-smith settles only arithmetic's.
struct SettledNans {
    /// Of each function still to come, in reverse.
    parameters: Vec<u32>,
}

impl SettledNans {
    fn apply(wasm: &[u8]) -> Vec<u8> {
        let parsed = reach::wasm::Module::parse(wasm).unwrap();
        let parameters =
            (0..parsed.funcs.len() as u32).rev().map(|func| parsed.func_type(func).params().len() as u32);
        let mut module = wasm_encoder::Module::new();
        Self { parameters: parameters.collect() }
            .parse_core_module(&mut module, Parser::new(0), wasm)
            .unwrap();
        module.finish()
    }
}

impl Reencode for SettledNans {
    type Error = Infallible;

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody<'_>) -> Result<(), Error> {
        use Operator::*;
        let mut locals = Vec::new();
        for group in body.get_locals_reader()? {
            let (count, ty) = group?;
            locals.push((count, self.val_type(ty)?));
        }
        let single = self.parameters.pop().unwrap() + locals.iter().map(|group| group.0).sum::<u32>();
        let [double, vector] = [single + 1, single + 2];
        locals.extend([(1, ValType::F32), (1, ValType::F64)]);
        let mut operators = body.get_operators_reader()?.into_iter().flatten();
        if operators.any(|operator| matches!(operator, F32x4DemoteF64x2Zero | F64x2PromoteLowF32x4)) {
            locals.push((1, ValType::V128));
        }
        let mut function = Function::new(locals);
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            function.instruction(&self.instruction(operator.clone())?);
            let mut code = function.instructions();
            match operator {
                F32DemoteF64 => {
                    code.local_tee(single).f32_const(f32::NAN.into());
                    code.local_get(single).local_get(single).f32_eq().select();
                }
                F64PromoteF32 => {
                    code.local_tee(double).f64_const(f64::NAN.into());
                    code.local_get(double).local_get(double).f64_eq().select();
                }
                // A lane that is not equal to itself becomes zero.
                F32x4DemoteF64x2Zero => {
                    code.local_tee(vector).local_get(vector).local_get(vector).f32x4_eq().v128_and();
                }
                F64x2PromoteLowF32x4 => {
                    code.local_tee(vector).local_get(vector).local_get(vector).f64x2_eq().v128_and();
                }
                _ => {}
            }
        }
        code.function(&function);
        Ok(())
    }
}
