//! Shapes that V8 before 5.9 optimises wrongly on x64: it sign-extends a number, and `>>>0` then leaves it negative.

use super::{Case, differences_on, original_traces};
use crate::derived::Rung;

/// `turn` adds to `$sum`, and runs until an engine has optimised it.
fn agrees(name: &str, locals: &str, turn: &str, turns: i32) {
    let text = format!(
        r#"(module (memory 1) (data (i32.const 940) "{}") (table funcref (elem $odd $even))
          (func $odd (param i32) (result i32) (i32.or (local.get 0) (i32.const 1)))
          (func $even (param i32) (result i32) (i32.and (local.get 0) (i32.const -2)))
          (func (export "f") (param $turns i32) (result i32) (local $sum i32) (local $x i32) {locals}
            (loop {turn} (br_if 0 (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
            (local.get $sum)))"#,
        "0123456789abcdef".repeat(8)
    );
    let cases = [Case::with_calls(name, &wat::parse_str(text).unwrap(), &[("f", &[turns]), ("f", &[turns])])];
    assert_eq!(differences_on(&["0.12.18", "8.0.0"], &cases, &original_traces(&cases), Rung::J), [""; 0]);
}

#[test]
fn an_index_that_is_negative_when_it_is_not_used() {
    let address = "(i32.add (local.get $x) (i32.const 1000))";
    let uses = [
        format!("(i32.load8_u {address})"),
        format!("(i32.add (i32.load8_u (local.tee $at {address})) (i32.load8_s (local.get $at)))"),
        format!("(i32.load align=1 {address})"),
        format!("(i32.load16_u align=1 {address})"),
    ];
    for (number, load) in uses.iter().enumerate() {
        let turn = format!(
            "(local.set $x (i32.sub (i32.and (local.get $turns) (i32.const 63)) (i32.const 48)))
             (if (i32.lt_u (local.get $x) (i32.const 10)) (then (local.set $sum (i32.add (local.get $sum) {load}))))"
        );
        agrees(&format!("index-{number}"), "(local $at i32)", &turn, 2_000_000);
    }
}

#[test]
fn a_negative_constant_in_a_variable_on_the_stack() {
    let crowd: String = (0..14).map(|index| format!("(local $v{index} i32)")).collect();
    let stir = |index: u32| {
        format!("(local.set $v{index} (i32.add (local.get $v{index}) (local.get $v{})))", (index + 1) % 14)
    };
    let turn = format!(
        "(local.set $sum (i32.add (local.get $sum) (local.get $x)))
         (local.set $v0 (i32.mul (local.get $turns) (i32.const 7777777))) (local.set $x (i32.const -1)) (local.set $left (i32.const 3000))
         (loop {}
           (local.set $next (i32.shr_u
             (call_indirect (param i32) (result i32) (local.get $v0) {} (i32.and (local.get $left) (i32.const 1)))
             (i32.const 9)))
           (if (i32.gt_u (local.get $x) (local.get $next)) (then (local.set $x (local.get $next))))
           (br_if 0 (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))",
        (0..14).map(stir).collect::<String>(),
        (1..14).map(|index| format!("(i32.xor (local.get $v{index}))")).collect::<String>(),
    );
    agrees("constant", &format!("(local $left i32) (local $next i32) {crowd}"), &turn, 1000);
}
