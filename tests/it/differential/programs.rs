//! Programs shaped like compilers' output: a few locals, reused as pointers through branches and
//! loops. They run far longer than wasm-smith's before they trap, so they reach J's guards, value
//! tracking and statement shapes.

use rayon::prelude::*;

use super::{Case, differences, original_traces};
use crate::derived::Rung;

const PAGE: i32 = 65_536;
const POINTERS: [i32; 15] =
    [0, 8, 64, 256, 1020, 4096, 40_000, 1, 66, 131, PAGE - 48, PAGE - 9, PAGE - 1100, -4, -590];

struct Writer {
    random: fastrand::Rng,
    /// The open labels that carry no value, and whether each is a loop.
    labels: Vec<(u32, bool)>,
    next_label: u32,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.random.choice(choices).unwrap()
    }

    fn local(&mut self, kind: &str) -> String {
        format!("${kind}{}", self.random.u8(..3))
    }

    /// A memory argument, and then the address.
    fn place(&mut self, size: u32, depth: u32) -> String {
        let align = if self.random.u8(..4) == 0 { 1 << self.random.u32(..=size.ilog2()) } else { size };
        let offset = self.pick(&[0, 0, 0, 0, 8, 8, 16, 24, 32, 4, 1, 1016, 1024]);
        let pointer = format!("(local.get {})", self.local("p"));
        let [near, far] = [(); 2].map(|()| self.pick(&[4, 8, 16, 40, 3, 600, 2048, -8]));
        let address = match self.random.u8(..9) {
            0 | 1 => format!("(i32.add {pointer} (i32.const {near}))"),
            4 => format!("(i32.add (i32.add {pointer} (i32.const {near})) (i32.const {far}))"),
            2 => format!("(i32.shl (i32.and {} (i32.const 255)) (i32.const 2))", self.word(depth)),
            3 => format!("(i32.const {})", self.pick(&[0, 16, 17, 1000])),
            _ => pointer,
        };
        format!("offset={offset} align={align} {address}")
    }

    fn word(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.u8(..4) {
                0 => format!(
                    "(i32.const {})",
                    self.pick(&[0, 1, 2, 5, 31, 32, 63, 255, -1, i32::MIN, 3_000_000])
                ),
                _ => format!("(local.get {})", self.local("i")),
            };
        };
        const COMPARISONS: [&str; 10] =
            ["eq", "ne", "lt_s", "lt_u", "le_s", "le_u", "gt_s", "gt_u", "ge_s", "ge_u"];
        match self.random.u8(..15) {
            0..=2 => format!("(i32.{} {} {})", self.operator(), self.word(depth), self.word(depth)),
            3 => format!("(i32.{} {} {})", self.pick(&COMPARISONS), self.word(depth), self.word(depth)),
            4 => format!("(i64.{} {} {})", self.pick(&COMPARISONS), self.long(depth), self.long(depth)),
            5 | 6 => {
                let (name, size) =
                    self.pick(&[("", 4), ("", 4), ("8_u", 1), ("8_s", 1), ("16_u", 2), ("16_s", 2)]);
                format!("(i32.load{name} {})", self.place(size, depth))
            }
            7 => format!("(i32.wrap_i64 {})", self.long(depth)),
            8 => format!("(select {} {} {})", self.word(depth), self.word(depth), self.word(depth)),
            9 => format!("(local.tee {} {})", self.local("i"), self.word(depth)),
            10 => format!("(call $effect {})", self.word(depth)),
            11 => {
                let (early, exits) = (self.word(depth), self.word(depth));
                format!(
                    "(block (result i32) (drop (br_if 0 {early} {exits})) {} {})",
                    self.statement(0),
                    self.word(depth)
                )
            }
            12 => format!(
                "(i32.{} {})",
                self.pick(&["eqz", "clz", "ctz", "popcnt", "extend8_s"]),
                self.word(depth)
            ),
            13 => format!(
                "(i32.{} {} (i32.or {} (i32.const 2)))",
                self.divider(),
                self.word(depth),
                self.word(depth)
            ),
            _ => self.word(0),
        }
    }

    fn operator(&mut self) -> &'static str {
        self.pick(&["add", "add", "sub", "mul", "and", "or", "xor", "shl", "shr_s", "shr_u", "rotl", "rotr"])
    }

    fn divider(&mut self) -> &'static str {
        self.pick(&["div_s", "div_u", "rem_s", "rem_u"])
    }

    fn long(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            const EDGES: [i64; 10] =
                [0, 1, 10, 32, 45, -1, -77, 0xffff_ffff, i64::MIN, 0x1234_5678_9abc_def1];
            return match self.random.u8(..3) {
                0 => format!("(i64.const {})", self.pick(&EDGES)),
                _ => format!("(local.get {})", self.local("l")),
            };
        };
        match self.random.u8(..10) {
            0..=3 => format!("(i64.{} {} {})", self.operator(), self.long(depth), self.long(depth)),
            4 => format!("(i64.extend_i32_{} {})", self.pick(&["s", "u"]), self.word(depth)),
            5 => format!("(i64.load {})", self.place(8, depth)),
            6 => {
                let divisor = format!("(i64.shr_s {} {})", self.long(depth), self.long(0));
                format!("(i64.{} {} (i64.or {divisor} (i64.const 2)))", self.divider(), self.long(depth))
            }
            7 => format!("(i64.reinterpret_f64 {})", self.double(depth)),
            8 => format!(
                "(if (result i64) {} (then {}) (else {}))",
                self.word(depth),
                self.long(depth),
                self.long(depth)
            ),
            _ => self.long(0),
        }
    }

    /// Any bits, but only moved: arithmetic may give any NaN.
    fn double(&mut self, depth: u32) -> String {
        match self.random.u8(..5) {
            0 => format!("(f64.load {})", self.place(8, depth)),
            1 => format!("(f64.neg (f64.reinterpret_i64 {}))", self.long(depth)),
            2 => format!("(f64.convert_i64_{} {})", self.pick(&["s", "u"]), self.long(depth)),
            3 => {
                format!("(f64.promote_f32 (f32.convert_i64_{} {}))", self.pick(&["s", "u"]), self.long(depth))
            }
            _ => format!("(local.get {})", self.local("d")),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.random.u8(1..5)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn labelled(&mut self, is_loop: bool, body: impl FnOnce(&mut Self) -> String) -> (u32, String) {
        self.next_label += 1;
        let label = self.next_label;
        self.labels.push((label, is_loop));
        let body = body(self);
        self.labels.pop();
        (label, body)
    }

    fn exit(&mut self) -> u32 {
        let exits: Vec<u32> =
            self.labels.iter().filter(|(_, is_loop)| !is_loop).map(|&(label, _)| label).collect();
        self.pick(&exits[exits.len().saturating_sub(4)..])
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 9 } else { 17 }) {
            0 | 1 => format!("(local.set {} {})", self.local("i"), self.word(2)),
            2 => format!("(local.set {} {})", self.local("l"), self.long(2)),
            3 => format!("(local.set {} {})", self.local("d"), self.double(1)),
            4 => {
                let (to, from) = (self.local("p"), self.local("p"));
                format!(
                    "(local.set {to} (i32.add (local.get {from}) (i32.const {})))",
                    self.pick(&[0, 8, 8, 4, 1])
                )
            }
            5 | 6 => {
                let (name, size) = self.pick(&[("", 4), ("", 4), ("8", 1), ("16", 2)]);
                format!("(i32.store{name} {} {})", self.place(size, 1), self.word(2))
            }
            7 => format!("(i64.store {} {})", self.place(8, 1), self.long(2)),
            8 => format!("(f64.store {} {})", self.place(8, 1), self.double(1)),
            9 | 10 => format!("(br_if $b{} (i32.and {} (i32.const 1)))", self.exit(), self.word(1)),
            11 => format!("(if {} (then {} (br $b{})))", self.word(1), self.statements(inner), self.exit()),
            12 => format!(
                "(if {} (then {}) (else {}))",
                self.word(2),
                self.statements(inner),
                self.statements(inner)
            ),
            13 => {
                let (label, body) = self.labelled(false, |this| this.statements(inner));
                format!("(block $b{label} {body})")
            }
            14 | 15 => {
                let (label, body) = self.labelled(true, |this| this.statements(inner));
                let turns =
                    "(i32.and (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))";
                let again = format!(
                    "(i32.and (i32.ne {turns} (i32.const 0)) (i32.lt_u (local.get $turns) (i32.const 60)))"
                );
                format!("(loop $b{label} {body} (br_if $b{label} {again}))")
            }
            _ => self.switch(3, inner),
        }
    }

    fn switch(&mut self, cases: u32, depth: u32) -> String {
        if cases == 0 {
            let targets: String = (0..4).map(|_| format!("$b{} ", self.exit())).collect();
            return format!("(br_table {targets} (i32.and {} (i32.const 3)))", self.word(1));
        }
        let (label, body) = self.labelled(false, |this| this.switch(cases - 1, depth));
        format!("(block $b{label} {body}) {}", self.statements(depth))
    }

    /// Enough for J to split the function. Most of its branches stay near, so that most of it runs.
    fn long_body(&mut self) -> String {
        let outer = std::mem::take(&mut self.labels);
        let stretch = |this: &mut Self, number: u32| {
            let (label, body) = this.labelled(false, |this| this.statements(2));
            let pointers: String = (0..3)
                .map(|p| format!("(local.set $p{p} (i32.and (local.get $p{p}) (i32.const 0x7ffd)))"))
                .collect();
            let leave = this.pick(&["(br $b0)", "(br $again)", "(return (i32.const 1) (local.get $i1) (local.get $i2) (local.get $l0) (local.get $l1) (local.get $l2) (i64.const 7))"]);
            format!(
                "{pointers} (block $b{label} {body})
                 (if (i32.eq (local.get $stop) (i32.const {number})) (then (local.set $stop (i32.const -1)) {leave}))",
            )
        };
        // Each third is too large for one piece, so a piece ends where it does: in each kind of branch.
        let endings = [
            "(br_table $next $also $next (i32.and (local.get $i1) (i32.const 3)))",
            "(block (br_table $also $next (i32.and (local.get $i2) (i32.const 1))))",
            "(br $also)",
        ];
        let mut thirds = String::new();
        for (first, ending) in (0..).step_by(40).zip(endings) {
            let stretches: String = (first..first + 40).map(|number| stretch(self, number)).collect();
            thirds +=
                &format!("(block $next (block $also {stretches} {ending}) (local.set $i1 (i32.const 5)))");
        }
        self.labels = outer;
        format!("(local.set $stop (i32.and (local.get $i0) (i32.const 127))) (loop $again {thirds})")
    }

    fn function(&mut self, index: usize, is_long: bool) -> String {
        let mut body = if is_long { self.long_body() } else { (0..4).map(|_| self.statements(3)).collect() };
        // Some go deep enough to be flattened.
        for _ in 0..if self.random.u8(..8) == 0 { 130 } else { 0 } {
            body = format!(
                "(block (br_if 0 (i32.eq (local.get $i0) (i32.const 77777))) (block (br_if 1 (local.get $turns)) {body}))"
            );
        }
        format!(
            "(func (export \"f{index}\") (param $p0 i32) (param $p1 i32) (param $p2 i32) (param $i0 i32) (param $l0 i64)
               (result i32 i32 i32 i64 i64 i64 i64) (local $turns i32) (local $stop i32) (local $i1 i32) (local $i2 i32) (local $l1 i64)
               (local $l2 i64) (local $d0 f64) (local $d1 f64) (local $d2 f64) (block $b0 {body})
               local.get $i0 local.get $i1 local.get $p2 local.get $l0 local.get $l1 local.get $l2
               (i64.reinterpret_f64 (local.get $d0)))"
        )
    }
}

pub fn case(seed: u64, is_long: bool) -> Case {
    const FUNCTIONS: usize = 3;
    let mut writer =
        Writer { random: fastrand::Rng::with_seed(seed), labels: vec![(0, false)], next_label: 0 };
    let functions: String = (0..FUNCTIONS).map(|index| writer.function(index, is_long)).collect();
    let noise: String = (0..2000).map(|_| format!("\\{:02x}", writer.random.u8(..))).collect();
    let text = format!(
        "(module (memory (export \"memory\") 1 2) (data (i32.const 0) \"{noise}\") {functions}
           (func $effect (param i32) (result i32)
             (if (i32.eq (i32.and (local.get 0) (i32.const 63)) (i32.const 21)) (then (drop (memory.grow (i32.const 1)))))
             (i32.store (i32.const 8) (i32.add (i32.load (i32.const 8)) (local.get 0)))
             (i32.load (i32.const 8))))"
    );
    let names: Vec<String> = (0..FUNCTIONS).map(|index| format!("f{index}")).collect();
    let arguments: Vec<[i32; 6]> = (0..FUNCTIONS * 12)
        .map(|call| {
            // Half the calls get only pointers that are aligned and far from the end.
            let pointers = &POINTERS[..if call % 2 == 0 { 7 } else { POINTERS.len() }];
            std::array::from_fn(|word| if word < 3 { writer.pick(pointers) } else { writer.random.i32(..) })
        })
        .collect();
    let calls: Vec<_> =
        names.iter().cycle().zip(&arguments).map(|(name, words)| (name.as_str(), &words[..])).collect();
    Case::with_calls(&format!("program-{seed}"), &wat::parse_str(text).unwrap(), &calls)
}

/// Where an access is made of two halves, each half's own edges count: the end of memory, and a sum that wraps.
#[test]
fn halved_accesses_agree_with_the_original_at_every_edge() {
    let kinds = [("load16_u", "store16", 1), ("load16_s", "store16", 1), ("load", "store", 2)];
    let shapes = kinds.iter().flat_map(|kind| [0, 2, 254, 256, 300, 510, 600].map(|addend| (kind, addend)));
    let (mut functions, mut calls) = (String::new(), Vec::new());
    for (index, ((load, store, align), addend)) in shapes.enumerate() {
        let place = format!("align={align} (i32.add (local.get 0) (i32.const {addend}))");
        functions += &format!(
            "(func (export \"s{index}\") (param i32) (i32.{store} {place} (i32.const 0x8182f3f{})))
             (func (export \"l{index}\") (param i32) (result i32) (i32.{load} {place}))",
            index % 10
        );
        for address in [-2, -1, 0, 1, 2, PAGE - 4, PAGE - 3, PAGE - 2, PAGE - 1, PAGE] {
            calls.extend(["s", "l"].map(|verb| (format!("{verb}{index}"), [address - addend])));
        }
    }
    let wasm = wat::parse_str(format!("(module (memory (export \"memory\") 1) {functions})")).unwrap();
    let calls: Vec<_> = calls.iter().map(|(name, words)| (name.as_str(), &words[..])).collect();
    let cases = [Case::with_calls("halves", &wasm, &calls)];
    let expected = original_traces(&cases);
    let found = [Rung::J, Rung::Verify].map(|rung| differences(&cases, &expected, rung)).concat();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

fn check(seeds: std::ops::Range<u64>, is_long: bool) {
    let seeds: Vec<u64> = seeds.collect();
    let found: Vec<String> = (seeds.par_chunks(40))
        .flat_map(|seeds| {
            let cases: Vec<Case> = seeds.iter().map(|&seed| case(seed, is_long)).collect();
            assert!(!is_long || cases[0].script().contains("$$"), "no function was split");
            let expected = original_traces(&cases);
            let count = |word: &str| expected.iter().flatten().filter(|event| event.contains(word)).count();
            let (returns, traps) = (count(" returned "), count(" threw trap"));
            assert!(
                returns > traps && (is_long || traps > 0),
                "{returns} calls returned and {traps} trapped"
            );
            [Rung::J, Rung::Verify]
                .into_iter()
                .flat_map(|rung| differences(&cases, &expected, rung))
                .collect::<Vec<_>>()
        })
        .collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn pointer_programs_agree_with_the_original() {
    check(0..40, false);
}

#[test]
fn long_pointer_programs_agree_with_the_original() {
    check(0..4, true);
}

#[test]
#[ignore = "takes a minute"]
fn full_many_pointer_programs_agree_with_the_original() {
    check(40..800, false);
    check(4..80, true);
}
