//! Whether time and memory grow faster than the input.

use crate::measure::{in_turns, peak_bytes};
use crate::project::Project;
use crate::support::CorpusEntry;

/// What grows, its smaller size, and the module's functions at a size.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("Functions", 2_000, |count| (0..count).map(|seed| function(seed, 1, &steps(seed, 8, 1))).collect()),
    ("One function's length", 10_000, |count| function(0, 1, &steps(0, count, 1))),
    ("One function's depth", 1_000, |depth| {
        let closings = (0..depth)
            .map(|level| format!("local.get 0 br_if {} {} end ", (depth - level) / 2, steps(level, 1, 1)));
        function(0, 1, &("block ".repeat(depth) + &closings.collect::<String>()))
    }),
    ("One function's locals", 4_000, |count| {
        let sum = (1..=count).map(|local| format!("local.get 0 local.get {local} i32.add local.set 0 "));
        function(0, count, &(steps(0, count, count) + &sum.collect::<String>()))
    }),
];

/// Each loads, extends a sign, and stores or skips: work for every rung.
fn steps(seed: usize, count: usize, locals: usize) -> String {
    let step = |index: usize| {
        let (local, offset) = (1 + index % locals, (seed + index).wrapping_mul(2_654_435_761) % 16_000 * 4);
        format!(
            "local.get 0 i32.load offset={offset} i32.extend8_s local.tee {local} \
             if local.get {local} local.get 0 i32.store offset={offset} end "
        )
    };
    (0..count).map(step).collect()
}

fn function(name: usize, locals: usize, body: &str) -> String {
    format!(
        "(func (export \"f{name}\") (param i32) (result i32) (local {}) {body} local.get 0)",
        "i32 ".repeat(locals)
    )
}

pub fn section(_: &[&CorpusEntry]) {
    crate::heading(
        "Ten times as much (target: at most 12 times the time and memory)",
        &["What grows", "From", "Time", "Memory"],
    );
    for (name, size, functions) in SHAPES {
        let module = |size| wat::parse_str(format!("(module (memory 1) {})", functions(size))).unwrap();
        let projects = [size, size * 10].map(|size| Project::bare(&module(size)));
        let [short, long] = in_turns([&mut || projects[0].cold(&[]), &mut || projects[1].cold(&[])]);
        let [low, high] = projects.map(|project| peak_bytes(&project.reach(&["make", "--no-cache"])) as f64);
        println!(
            "| {name} | {size} | {:.1} ({short:.3} s to {long:.3} s) | {:.1} |",
            long / short,
            high / low
        );
    }
}
