//! Loops that copy or fill memory, which J runs in bulk, and near misses that it must not.

use super::{Case, differences, original_traces};
use crate::derived::Rung;

const PAGE: i32 = 65_536;

/// The parameters are the target, the source, the length in bytes, and a value.
fn function(random: &mut fastrand::Rng) -> String {
    let (size, suffix, signless) = random.choice([(4, "", ""), (4, "", ""), (1, "8", "8_u")]).unwrap();
    let step =
        |local: &str, by: i32| format!("(local.tee {local} (i32.add (local.get {local}) (i32.const {by})))");
    let mut rarely = |usual: i32, other: i32| if random.u8(..12) == 0 { other } else { usual };
    let (to_step, from_step, offset) = (rarely(size, 2 * size), rarely(size, 0), rarely(0, 4));
    let (first, rest) = (rarely(-4, 0), rarely(0, 8));
    let load = format!("(i32.load{signless} offset={offset} (local.get $from))");
    let value = match random.u8(..4) {
        0 => "(local.get $value)".to_owned(),
        1 => load,
        2 => format!("(local.tee $carry {load})"),
        _ => format!(
            "(i32.or (i32.shr_u (local.get $carry) (local.get $down)) (i32.shl (local.tee $carry {load}) (local.get $up)))"
        ),
    };
    let (to, count) = (step("$to", to_step), step("$count", -size));
    let repeats = match random.u8(..4) {
        0 => format!("(i32.lt_u {to} (local.get $end))"),
        1 => format!("(i32.gt_u (local.get $end) {to})"),
        2 => format!("(i32.ne {to} (local.get $end))"),
        _ => format!("{} {count}", to.replace("tee", "set")),
    };
    format!(
        "(func (export \"f\") (param $to i32) (param $from i32) (param $count i32) (param $value i32) (result i32 i32 i32 i32)
           (local $end i32) (local $carry i32) (local $down i32) (local $up i32)
           (local.set $end (i32.add (local.get $to) (local.get $count)))
           (local.set $down (i32.shl (local.get $value) (i32.const 3)))
           (local.set $up (i32.sub (i32.const {rest}) (local.get $down)))
           (local.set $carry (i32.load (i32.and (i32.add (local.get $from) (i32.const {first})) (i32.const 0xffff))))
           (loop (i32.store{suffix} (local.get $to) {value})
             (local.set $from (i32.add (local.get $from) (i32.const {from_step})))
             (br_if 0 {repeats}))
           local.get $to local.get $from local.get $count local.get $carry)
         (func (export \"sum\") (result i32) (local $at i32) (local $sum i32)
           (loop
             (local.set $sum (i32.add (i32.mul (local.get $sum) (i32.const 31)) (i32.load (local.get $at))))
             (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const {PAGE}))))
           (local.get $sum))"
    )
}

fn case(seed: u64) -> Case {
    let random = &mut fastrand::Rng::with_seed(seed);
    let noise: String = (0..8192).map(|_| format!("\\{:02x}", random.u8(..))).collect();
    let text = format!(
        "(module (memory (export \"memory\") 1) (data (i32.const 0) \"{noise}\") {})",
        function(random)
    );
    let arguments: Vec<[i32; 4]> = (0..16)
        .map(|_| {
            let places = [8, 12, 16, 64, 1000, 2001, 3000, 3004, 4096, 7000, PAGE - 1000, PAGE - 64, -8];
            let count = random.choice([4, 24, 64, 800, 1000, 1004, 2048, 801]).unwrap();
            [
                random.choice(places).unwrap(),
                random.choice(places).unwrap(),
                count,
                random.choice([0, 1, 2, 3, -1, 0x0102_0301]).unwrap(),
            ]
        })
        .collect();
    let calls: Vec<(&str, &[i32])> =
        arguments.iter().flat_map(|words| [("f", &words[..]), ("sum", &[])]).collect();
    Case::with_calls(&format!("loop-{seed}"), &wat::parse_str(text).unwrap(), &calls)
}

#[test]
fn loops_that_move_memory_agree_with_the_original() {
    let cases: Vec<Case> = (0..60).map(case).collect();
    let in_bulk = cases.iter().filter(|case| case.script().contains("copyWithin")).count();
    assert!((20..55).contains(&in_bulk), "{in_bulk} of the loops run in bulk");
    assert_eq!(differences(&cases, &original_traces(&cases), Rung::J), [""; 0]);
}
