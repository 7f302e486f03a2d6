//! Packed data leaves memory exactly as the original's segments do.

use reach::lower::Options;
use serde_json::Value;

use super::{MVP, assemble, derive, lower_to};
use crate::derived::{CURRENT, Rung, drive};

/// Hundreds of segments, in any order, from `start` to the very end of memory or short of it.
fn module(random: &mut fastrand::Rng, start: usize, end: usize, overlaps: bool) -> Vec<u8> {
    let (mut segments, mut at) = (Vec::new(), start);
    while at < end {
        let length = random.usize(..300).min(end - at);
        let zeros = random.u8(..);
        let byte = |_| format!("\\{:02x}", if random.u8(..) < zeros { 0 } else { random.u8(..) });
        segments.push(format!("(data (i32.const {at}) \"{}\")", (0..length).map(byte).collect::<String>()));
        at += length + [0, 1, 2, 3, 130][random.usize(..5)] - usize::from(overlaps && length > 1);
    }
    random.shuffle(&mut segments);
    assemble(&format!(
        r#"(module (memory (export "memory") 2) (global $seen (mut i32) (i32.const 0))
             (func $start (global.set $seen (i32.load (i32.const 70000)))) (start $start)
             (func (export "seen") (result i32) (global.get $seen))
             {} (data (i32.const {}) "z"))"#,
        segments.join("\n"),
        end
    ))
}

#[test]
fn memory_is_the_same_and_the_module_smaller() {
    let mut random = fastrand::Rng::with_seed(3);
    let last = (2 << 16) - 1;
    // The list fits after the data, before it, or nowhere; the last has segments that overlap.
    let shapes = [(1024, 90_000, false), (40_000, last, false), (0, last, false), (0, 90_000, true)];
    let modules = shapes.map(|(start, end, overlaps)| module(&mut random, start, end, overlaps));
    let is_packed =
        |wasm: &Vec<u8>| lower_to(wasm, &MVP, &Options::default()).unwrap().wasm.len() < wasm.len() * 9 / 10;
    assert_eq!(modules.each_ref().map(is_packed), [true, true, false, false]);

    let images = |engine, derive: &dyn Fn(&Vec<u8>) -> Value| {
        drive(engine, "lower/image.js", "image", &modules.iter().map(derive).collect()).unwrap()
    };
    let expected = images(CURRENT, &|wasm| Rung::Original.derive(wasm));
    assert_eq!(images("8.10.0", &|wasm| derive(wasm, &MVP, &Options::default())), expected);
}
