//! Large but valid modules, of the kinds that have broken other translators, on each rung's oldest engine too.

use std::fmt::Write;

use rayon::prelude::*;

use crate::derived::{CURRENT, Rung, drive};
use crate::differential::{Case, differences, original_traces};

/// `fields` go in a module with one page of memory. Each call must return, or end as `endings` says.
#[track_caller]
fn agrees(name: &str, fields: &str, calls: &[(&str, &[i32])], endings: &[&str]) {
    let wasm = wat::parse_str(format!("(module (memory (export \"memory\") 1) {fields})")).unwrap();
    let cases = [Case::with_calls(name, &wasm, calls)];
    let expected = original_traces(&cases);
    let thrown: Vec<_> =
        expected[0].iter().filter_map(|event| Some(event.split_once(" threw ")?.1)).collect();
    assert_eq!(thrown, endings, "{:?}", expected[0]);
    let found: Vec<_> =
        Rung::selected().into_par_iter().flat_map(|rung| differences(&cases, &expected, rung)).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

/// The exported function `f`, from i32 to i32, with the local 1 to spare.
fn function(body: &str) -> String {
    format!("(func (export \"f\") (param i32) (result i32) (local i32) {body})")
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

const SOME_CALLS: &[(&str, &[i32])] =
    &[("f", &[0]), ("f", &[1]), ("f", &[777]), ("f", &[2999]), ("f", &[7999]), ("f", &[8000]), ("f", &[-1])];

fn mix(index: usize) -> String {
    format!("local.get 1 i32.const 31 i32.mul i32.const {index} i32.add local.set 1")
}

#[test]
fn a_table_of_branches_out_of_thousands_of_blocks() {
    let targets = each(8000, |index| (index * 7 % 5000).to_string());
    let ends = each(5000, |index| format!("end {}", mix(index)));
    let body = format!("{} local.get 0 br_table {targets} 17 {ends} local.get 1", "block ".repeat(5000));
    agrees("br_table", &function(&body), SOME_CALLS, &[]);
}

/// Deeper than old parsers nest, which is about 1,750.
fn nested(open: impl Fn(usize) -> String, close: impl Fn(usize) -> String) -> String {
    function(&format!("{} {} local.get 1", each(2000, open), each(2000, close)))
}

fn is(index: usize) -> String {
    format!("local.get 0 i32.const {index} i32.eq")
}

#[test]
fn thousands_of_nested_blocks() {
    let open = |index| format!("block {} {} br_if {}", mix(index), is(index), index / 2);
    agrees("blocks", &nested(open, |index| format!("end {}", mix(index))), SOME_CALLS, &[]);
}

#[test]
fn thousands_of_nested_ifs() {
    let open = |index| format!("{} i32.eqz if {}", is(index), mix(index));
    agrees("thens", &nested(open, |index| format!("else {} end", mix(index))), &SOME_CALLS[1..4], &[]);
    let open = |index| format!("{} if {} else", is(index), mix(index));
    agrees("elses", &nested(open, |index| format!("end {}", mix(index))), &SOME_CALLS[1..4], &[]);
}

/// One level in ten is a loop: Node 8 itself takes minutes to compile thousands of nested loops.
#[test]
fn loops_among_thousands_of_nested_blocks() {
    let open = |index| format!("{} {}", if index % 10 == 0 { "loop" } else { "block" }, mix(index));
    let again = |index| format!("{} if i32.const -1 local.set 0 br 1 end end", is(index));
    agrees("loops", &nested(open, again), &[("f", &[1]), ("f", &[779]), ("f", &[1999])], &[]);
}

#[test]
fn thousands_of_nested_handlers() {
    let open = each(2000, |index| format!("try local.get 0 i32.const {index} i32.eq if call $throw end"));
    let close = each(2000, |index| {
        format!("catch $e {} {} end", mix(index), if index % 9 > 0 { "rethrow 0" } else { "" })
    });
    let body = function(&format!("try {open} {close} catch_all end local.get 1"));
    agrees("handlers", &format!("(tag $e) (func $throw throw $e) {body}"), SOME_CALLS, &[]);
}

#[test]
fn tens_of_thousands_of_live_locals() {
    for (ty, count, from_i32, to_i32) in
        [("i32", 40_000, "", ""), ("i64", 20_000, "i64.extend_i32_s", "i32.wrap_i64")]
    {
        let sets = each(count, |index| {
            format!("local.get 0 i32.const {index} i32.xor {from_i32} local.set {}", index + 2)
        });
        let sum = each(count, |index| {
            format!("i32.const 3 i32.mul local.get {} {to_i32} i32.add", count + 1 - index)
        });
        let locals = format!("(local {})", format!("{ty} ").repeat(count));
        let body =
            format!("{locals} {sets} (if (i32.eqz (local.get 0)) (then (call $touch))) i32.const 0 {sum}");
        let touch = "(func $touch (i32.store (i32.const 0) (i32.const 1)))";
        agrees(ty, &format!("{touch} {}", function(&body)), &SOME_CALLS[..3], &[]);
    }
}

#[test]
fn one_expression_of_tens_of_thousands_of_operations() {
    let operation =
        |ty: &str, index: usize| format!("{ty}.{}", ["add", "xor", "mul", "rotl", "sub"][index % 5]);
    let operand = |index: usize| {
        if index.is_multiple_of(2) { "local.get 0".into() } else { format!("i32.const {index}") }
    };
    let leaning_left = each(40_000, |index| format!("{} {}", operand(index), operation("i32", index)));
    agrees("left", &function(&format!("local.get 0 {leaning_left}")), &SOME_CALLS[..3], &[]);
    let leaning_right = each(20_001, operand) + &each(20_000, |index| operation("i32", index));
    agrees("right", &function(&leaning_right), &SOME_CALLS[..3], &[]);
    let wide =
        each(20_000, |index| format!("i64.const {} {}", index * 0x1_2345_6789 + 1, operation("i64", index)));
    agrees(
        "wide",
        &function(&format!("local.get 0 i64.extend_i32_u {wide} i32.wrap_i64")),
        &SOME_CALLS[..3],
        &[],
    );
    let vectors = each(3000, |index| format!("{} i32x4.splat", operand(index))) + &"i32x4.add ".repeat(2999);
    agrees("vectors", &function(&format!("{vectors} i32x4.extract_lane 1")), &SOME_CALLS[..3], &[]);
}

#[test]
#[ignore = "takes a minute"]
fn gate_tens_of_megabytes_of_data() {
    let mut bytes = vec![0; 30 << 20];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let mut data = wasm_encoder::DataSection::new();
    data.active(0, &wasm_encoder::ConstExpr::i32_const(3), bytes);
    let mut wasm = wat::parse_str("(module (memory (export \"memory\") 481))").unwrap();
    wasm_encoder::Section::append_to(&data, &mut wasm);
    let cases = [Case::with_calls("data", &wasm, &[])];
    let expected = original_traces(&cases);
    assert!(expected[0][0].starts_with("memory has 31522816 bytes"));
    for rung in Rung::selected() {
        assert_eq!(differences(&cases, &expected, rung), [""; 0]);
    }
}

#[test]
fn a_start_function_reads_segments() {
    let fields = r#"
        (table 4 funcref) (elem (i32.const 0) $seven) (elem $later func $seven)
        (data (i32.const 0) "\01\02\03\04") (data $passive "reach")
        (func $seven (result i32) i32.const 7)
        (func $start
          (memory.init $passive (i32.const 8) (i32.const 1) (i32.const 4)) (data.drop $passive)
          (table.init $later (i32.const 2) (i32.const 0) (i32.const 1))
          (i32.store (i32.const 16) (i32.add (i32.load (i32.const 0)) (call_indirect (result i32) (i32.const 0)))))
        (start $start)
        (func (export "f") (param i32) (result i32) (call_indirect (result i32) (local.get 0)))
        (func (export "again") (memory.init $passive (i32.const 0) (i32.const 0) (i32.const 1)))"#;
    agrees("start", fields, &[("f", &[2]), ("f", &[1]), ("again", &[])], &["trap", "trap"]);
}

#[test]
fn memory_grows_between_two_accesses() {
    let fields = r#"
        (table funcref (elem $grow))
        (func $grow (result i32) (memory.grow (i32.const 1)))
        (func (export "f") (param $p i32) (result i32)
          (i32.store (local.get $p) (i32.const 5))
          (i32.store offset=4 (local.get $p) (call $grow))
          (i32.store offset=65536 (local.get $p) (i32.load (local.get $p)))
          (i32.add (i32.load offset=4 (local.get $p))
            (i32.add (call_indirect (result i32) (i32.const 0)) (i32.load offset=131072 (local.get $p)))))
        (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))"#;
    let calls: &[(&str, &[i32])] = &[
        ("f", &[8]),
        ("f", &[131_073]),
        ("grow", &[65_536]),
        ("grow", &[-1]),
        ("f", &[327_677]),
        ("f", &[16]),
    ];
    agrees("growth", fields, calls, &["trap"]);
}

/// An engine may refuse, and old ones do at 1 GiB. What it gives must then work to the last byte.
#[test]
#[ignore = "needs 2 GiB of memory"]
fn gate_memory_grows_to_two_gibibytes_or_says_that_it_cannot() {
    let fields = r#"
        (func (export "f") (result i32) (local $end i32)
          (drop (memory.grow (i32.const 32767)))
          (local.set $end (i32.shl (memory.size) (i32.const 16)))
          (i64.store (i32.sub (local.get $end) (i32.const 8)) (i64.const 0x0102030405060708))
          (memory.copy (i32.sub (local.get $end) (i32.const 99)) (i32.sub (local.get $end) (i32.const 7)) (i32.const 7))
          (i32.load (i32.sub (local.get $end) (i32.const 98))))
        (func (export "past") (result i32) (i32.load (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 3))))
        (func (export "pages") (result i32) (memory.size))"#;
    let wasm = wat::parse_str(format!("(module (memory 1) {fields})")).unwrap();
    let cases = [Case::with_calls("two-gibibytes", &wasm, &[("f", &[]), ("past", &[]), ("pages", &[])])];
    let expected = original_traces(&cases);
    assert_eq!(expected[0], ["f() returned 3040506", "past() threw trap", "pages() returned 8000"]);
    for rung in Rung::selected() {
        let mut found = differences(&cases, &expected, rung);
        found.retain(|difference| difference.contains("@24") || !difference.ends_with("pages() returned 1"));
        assert_eq!(found, [""; 0]);
    }
}

#[test]
fn the_call_after_a_stack_overflow_works() {
    let fields = r#"
        (tag $e (param i32))
        (func $down (export "down") (param i32 externref) (result i32 i64) (local externref)
          (local.set 2 (local.get 1))
          (if (i32.eqz (local.get 0)) (then (return (ref.is_null (local.get 2)) (i64.const 9))))
          try (result i32 i64)
            (call $down (i32.sub (local.get 0) (i32.const 1)) (local.get 2))
          catch $e
            (i64.const -1)
          end
          (i64.add (i64.extend_i32_u (ref.is_null (local.get 2)))))
        (func $hop (export "hop") (param i32) (result i32)
          (if (i32.eqz (local.get 0)) (then (return (i32.const 4))))
          (return_call $hop (i32.sub (local.get 0) (i32.const 1))))"#;
    let calls: &[(&str, &[i32])] = &[
        ("down", &[-1, 0]),
        ("down", &[100, 0]),
        ("down", &[-1, 0]),
        ("hop", &[1_000_000]),
        ("down", &[3, 0]),
    ];
    agrees("overflow", fields, calls, &["overflow", "overflow"]);
}

#[test]
fn growth_empties_old_views_and_survives_a_stack_overflow() {
    let text = r#"(module (memory (export "memory") 1)
        (func $touch (local $last i32)
          (local.set $last (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 8)))
          (i32.store (local.get $last) (i32.load8_u (local.get $last)))
          (f64.store (local.get $last) (f64.const 1)))
        (func (export "grow") (call $touch) (drop (memory.grow (i32.const 1)))))"#;
    let wasm = wat::parse_str(text).unwrap();
    let seen =
        |rung: Rung, engine| drive(engine, "derived/growth.js", "growth", &rung.derive(&wasm)).unwrap();
    let mut expected = seen(Rung::Original, CURRENT);
    assert_eq!(
        expected,
        serde_json::json!({ "shared": 7, "heldLength": 0, "growths": 3, "mismatches": 0, "size": 5 << 16 })
    );
    assert_eq!(seen(Rung::J, CURRENT), expected);
    // It has no way to detach a buffer.
    expected["heldLength"] = 65_536.into();
    assert_eq!(seen(Rung::J, "0.12.18"), expected);
}

#[test]
fn any_name_stays_text() {
    use std::process::Command;

    use crate::support::{NODES, node, reach, repo, run};
    const NAMES: [&str; 18] = [
        "",
        "__proto__",
        "constructor",
        "hasOwnProperty",
        "toString",
        "then",
        "default",
        "class",
        "0",
        "a.b",
        "\"'\\`${x}",
        "</script><!--",
        "\u{2028}\u{2029}",
        "\n\r\0",
        "é😀",
        "{{ x }}{% y %}",
        "*/ //",
        "length",
    ];
    let quoted = |name: &str| {
        name.bytes().fold(String::new(), |mut text, byte| {
            write!(text, "\\{byte:02x}").unwrap();
            text
        })
    };
    let imports = each(NAMES.len(), |index| {
        format!("(import \"{0}\" \"{0}\" (func (param i64) (result i64)))", quoted(NAMES[index]))
    });
    let exports = each(NAMES.len(), |index| {
        format!(
            "(func (export \"{}\") (param i32) (result i64) (call {index} (i64.extend_i32_u (local.get 0))))",
            quoted(NAMES[index])
        )
    });
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, bytes: &[u8]| std::fs::write(folder.path().join(file), bytes).unwrap();
    write("names.wasm", &wat::parse_str(format!("(module {imports} {exports})")).unwrap());
    write("names.json", serde_json::to_string(&NAMES).unwrap().as_bytes());
    write(
        "reach.toml",
        b"[package]\nname = 'names'\nwasm = 'names.wasm'\n[profile.few]\nexports = ['class']\n",
    );
    run(reach(folder.path()).arg("make")).exits(0);
    for entry in std::fs::read_dir(folder.path().join("dist")).unwrap().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "js") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            assert!(text.is_ascii() && !text.contains("</script") && !text.contains("<!--"), "{entry:?}");
        }
    }
    let current = NODES[NODES.len() - 1].0;
    let runs = [
        (current, "shipped"),
        (current, "L2"),
        (current, "J"),
        ("12.22.6", "L1"),
        ("8.10.0", "L2"),
        ("0.12.18", "J"),
    ];
    for (version, rung) in runs {
        let mut command = Command::new(node(version));
        command.arg(repo("tests/fixtures/loader/names.js")).arg(rung).current_dir(&folder);
        assert_eq!(run(&mut command).exits(0).stdout, "ok\n", "{rung} on {version}");
    }
}
