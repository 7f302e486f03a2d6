//! Each way that glue is laid out and started, and each way that people save and patch it.

use std::process::Command;

use super::{Package, fixture, read};
use crate::support::{Ran, current_node, node, run};

/// Also checks that loading leaves the globals and prototypes as they were.
#[track_caller]
fn assert_works(package: &Package) {
    package.make().exits(0);
    for (engine, rung) in [(node("0.12.18"), "J"), (node("8.10.0"), "L2"), (current_node(), "L1")] {
        let mut command = Command::new(engine);
        command.arg(fixture("drive.js")).arg(rung).current_dir(package.path(""));
        run(&mut command).exits(0).says(&format!("4 passed on {rung}"));
    }
}

macro_rules! shapes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            assert_works(&Package::of_shape(stringify!($name)));
        }
    )*};
}

shapes! {
    web web_with_promise_chains web_with_only_init_sync no_modules_on_self umd_with_a_guarding_wrapper
    bundler_in_one_file bundler_with_a_snippet_that_only_wasm_imports
    nodejs_in_two_files nodejs_module deno source_phase_import hand_written_commonjs_entry
}

#[test]
fn init_finds_an_entry_that_names_only_the_modules_file() {
    let package = Package::of_shape("hand_written_commonjs_entry");
    std::fs::remove_file(package.path("reach.toml")).unwrap();
    package.reach(&["init", "."]).exits(0).says("(glue: glue.js)");
}

#[test]
fn a_stale_view_is_noticed_where_a_minifier_inlined_its_getter() {
    let inlined =
        "(cachedBytes?.byteLength ? cachedBytes : cachedBytes = new Uint8Array(wasm.memory.buffer)).set";
    assert_works(&Package::of_shape("web").edit("glue.js", "getBytes().set", inlined));
}

#[test]
fn a_stale_view_is_noticed_by_its_buffer_being_detached() {
    assert_works(&Package::of_shape("web").edit("glue.js", "byteLength === 0", "buffer.detached === true"));
}

#[test]
fn a_class_of_static_methods_needs_no_destructor() {
    let class = "export class Tools { free() { wasm.__wbg_tools_free(0, 0); } static one() { return wasm.starts(); } }";
    assert_works(&Package::of_shape("web").append("glue.js", class));
}

/// Runs `before`, and then prints the loader's reason for shipped, and `api.echo` of its last word.
fn load_shipped(package: &Package, before: &str) -> Ran {
    package.make().exits(0);
    let script = format!(
        "{before}; require('./dist/demo-load.js').load({{ force: 'shipped' }}, (error, r) => console.log(r.reason, r.api.echo('ok')))"
    );
    run(Command::new(current_node()).args(["-e", &script]).current_dir(package.path(""))).exits(0).says(" ok")
}

#[test]
fn shipped_glue_is_replaced_where_it_names_a_built_in_that_the_engine_lacks() {
    let lack = "delete Array.prototype.findLast";
    assert!(!load_shipped(&Package::of_shape("web"), lack).stdout.contains("runs under"));
    let package =
        Package::of_shape("web").edit("glue.js", "return lastHeard", "return [lastHeard].findLast(Boolean)");
    assert!(!load_shipped(&package, "").stdout.contains("runs under"));
    load_shipped(&package, lack).says("needs Array.prototype.findLast, so it runs under");
}

#[test]
fn a_classic_script_that_also_sets_module_exports_is_replaced() {
    let package =
        Package::of_shape("no_modules_on_self").edit("glue.js", "globalThis.wasm_bindgen", "wasm_bindgen");
    let package = package.edit("glue.js", "(function () {", "let wasm_bindgen;\n(function () {");
    load_shipped(&package.append("glue.js", "module.exports = wasm_bindgen;"), "").says("runs under");
}

#[test]
fn reach_test_has_a_started_reference_where_rebundled_glue_needs_its_init() {
    let package =
        Package::of_shape("web_with_only_init_sync").append("reach.toml", "[test]\nworkloads = ['w.js']\n");
    package.write("w.js", "workload('echo', { expect: 'ok' }, function (api) { return api.echo('ok'); });");
    package.reach(&["test", "--engine", "node-24", "--rung", "J"]).exits(0);
}

#[test]
fn a_snippet_has_its_own_address() {
    let package = Package::of_shape("web").append("glue.js", "export { here } from './snippets/a.js';");
    package.write("snippets/a.js", "export const here = () => import.meta.url;");
    package.make().exits(0);
    let loading = |rung| {
        format!(
            "require('./dist/demo-load.js').load({{ force: '{rung}' }}, function (e, r) {{ console.log(r.api.here()) }})"
        )
    };
    let address = |engine, script: &str| {
        run(Command::new(engine).args(["-e", script]).current_dir(package.path(""))).exits(0).stdout
    };
    let original = address(current_node(), &loading("shipped"));
    assert!(original.ends_with("/dist/shipped/snippets/a.js\n"), "{original}");
    assert_eq!(address(node("8.10.0"), &loading("L2")), original);
    assert_eq!(address(node("0.12.18"), &loading("J")), original);
    assert_eq!(address(node("0.12.18"), "console.log(require('./dist/demo.j.full.js').here())"), original);
}

#[test]
fn only_init_has_its_reading_redirected() {
    let wrapper = "import fs from 'fs';
        if (!fs.readFileSync('reach.toml').length) throw new Error('the top level lost readFileSync');
        const read = () => fs.readFileSync('/absent/module.wasm');
        export const setUp = () => init(read());";
    let package = Package::of_shape("web").edit("glue.js", ", init as default", "");
    assert_works(&package.append("glue.js", wrapper));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let patch = "[patch.two-lines]\nfind = \"let wasm;\\nlet\"\nreplace = \"let wasm,\"\ncount = 1\n";
    let [clean, saved] = [(); 2].map(|()| Package::of_shape("web").append("reach.toml", patch));
    saved.write("glue.js", format!("\u{feff}{}", read(&saved.path("glue.js")).replace('\n', "\r\n")));
    let [clean, saved] = [clean, saved].map(|package| {
        package.make().exits(0);
        read(&package.path("dist/demo.reach.js"))
    });
    assert_eq!(clean, saved);
}

#[test]
fn spaces_and_accents_in_the_glues_paths_work_on_every_rung() {
    let package = Package::of_shape("web").edit("reach.toml", "glue.js", "d\u{e9}j\u{e0} vu.js").edit(
        "glue.js",
        "if (input === undefined)",
        "if (wasm) return wasm; else if (!input)",
    );
    package.write("my snippets/\u{e9}.js", "export const one = 1;");
    let import = "import { one } from './my snippets/\u{e9}.js';\nif (one !== 1) throw one;\n";
    package.write("d\u{e9}j\u{e0} vu.js", import.to_owned() + &read(&package.path("glue.js")));
    assert_works(&package);
    let mut command = Command::new(current_node());
    command.arg(fixture("drive.js")).arg("shipped").current_dir(package.path(""));
    run(&mut command).exits(0).says("4 passed on shipped");
}

#[test]
fn a_literal_patch_applies_before_parsing_and_is_counted() {
    let patch = "[patch.mend]\nfind = \"import 'left-pad'; @@\"\nreplace = \"\"\ncount = 1\n";
    let package =
        Package::of_shape("web").append("glue.js", "import 'left-pad'; @@").append("reach.toml", patch);
    assert_works(&package);
    let manifest: serde_json::Value =
        serde_json::from_str(&read(&package.path("dist/manifest.json"))).unwrap();
    assert_eq!([&manifest["patches"]["mend"], &manifest["patches"]["cached-views"]], [1, 1]);
}

#[test]
fn the_runtime_has_only_what_the_glue_names() {
    let marks = ["_table", "Reflect", "Invalid code point"];
    let script = |extra: &str| {
        let package = Package::of_shape("web").append("glue.js", extra);
        package.make().exits(0);
        let script = read(&package.path("dist/demo.reach.js"));
        assert!(!script.contains("eval") && !script.contains("Function"));
        marks.map(|mark| script.contains(mark))
    };
    assert_eq!(script("function unused() { return new Map(); }"), [false; 3]);
    assert_eq!(
        script(
            "export class Used extends Error { a() { return [new Map(), Reflect.get, String.fromCodePoint]; } }"
        ),
        [true; 3]
    );
}
