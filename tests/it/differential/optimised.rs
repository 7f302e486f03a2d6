//! J once an engine has optimised it. Optimisers fold its tests away, and must bring them back when a pointer
//! first goes wrong. They also have faults of their own, which J must avoid: see `old_v8`.

use std::ops::Range;

use rayon::prelude::*;

use super::{Case, WarmUp, differences_on, generated, original_traces, programs};
use crate::derived::{CURRENT, Rung};

/// One for each generation of V8's optimisers.
const ENGINES: [&str; 4] = ["0.12.18", "8.0.0", "10.22.0", CURRENT];

fn check(seeds: Range<u64>, make: impl Fn(u64) -> Case + Sync) {
    let warmed = |&seed: &u64| {
        let mut case = make(seed);
        // In a pointer program these calls have good pointers, and the others bad ones too.
        case.warm_up =
            WarmUp { calls: case.calls.iter().step_by(2).take(6).cloned().collect(), rounds: 1500 };
        case
    };
    let seeds: Vec<u64> = seeds.collect();
    let found: Vec<String> = (seeds.par_chunks(10))
        .flat_map(|seeds| {
            let cases: Vec<Case> = seeds.iter().map(warmed).collect();
            differences_on(&ENGINES, &cases, &original_traces(&cases), Rung::J)
        })
        .collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn a_few_pointer_programs() {
    check(40..44, |seed| programs::case(seed, false));
}

#[test]
#[ignore = "takes minutes"]
fn full_pointer_programs() {
    check(100..160, |seed| programs::case(seed, false));
}

#[test]
#[ignore = "takes minutes"]
fn full_generated_modules() {
    check(0..100, generated::generate);
}
