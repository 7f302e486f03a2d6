//! Glue that reach cannot derive exactly exits with 2, naming the file, the cause and a remedy.

use super::Package;

fn web() -> Package {
    Package::of_shape("web")
}

#[track_caller]
fn assert_refused(package: Package, words: &[&str]) {
    words.iter().fold(package.make().exits(2).says("help:"), |ran, word| ran.says(word));
    assert!(!package.path("dist/demo-load.js").exists());
}

#[test]
fn glue_that_does_not_parse() {
    assert_refused(web().append("glue.js", "let = = 1;"), &["glue.js", "does not parse", "let = = 1"]);
    let one_line = format!("{}let a = ;", "f();".repeat(5000));
    assert_refused(web().append("glue.js", &one_line), &["does not parse", "column 20009"]);
    assert_refused(web().append("glue.js", &"[".repeat(100_000)), &["glue.js", "nests too deeply"]);
}

#[test]
fn a_file_that_is_not_glue() {
    let files: [(&[u8], &str); 5] = [
        (b"", "no `export`, no `module.exports`"),
        (b"export const a = 1;", "no `new WebAssembly.Instance`"),
        (b"<!DOCTYPE html><html>404</html>", "does not parse"),
        (b"\xff\xfee\0x\0", "not UTF-8"),
        (b"\0asm\x01\0\0\0", "not JavaScript"),
    ];
    for (bytes, cause) in files {
        let package = web();
        package.write("glue.js", bytes);
        assert_refused(package, &["glue.js", cause]);
    }
}

#[test]
fn glue_that_only_a_class_starts() {
    let player = "export class Player { constructor(url) { this.ready = init(url); } }";
    let package = web().edit("glue.js", ", init as default", "").append("glue.js", player);
    assert_refused(package, &["glue.js", "nor in a function that it exports"]);
}

#[test]
fn glue_of_another_module() {
    let other = "belongs to another module";
    assert_refused(
        web().edit("glue.js", "__wbg_heard_0123", "__wbg_heard_4567"),
        &[other, "`__wbg_heard_0123456789abcdef`"],
    );
    assert_refused(web().edit("glue.js", "wasm.double", "wasm.triple"), &[other, "`triple`"]);
    assert_refused(web().edit("glue.js", "imports.wbg", "imports.env"), &[other, "\"wbg\""]);
    let bundler =
        Package::of_shape("bundler_in_one_file").edit("glue.js", "const __wbindgen_throw", "const renamed");
    assert_refused(bundler, &[other, "`__wbindgen_throw`"]);
}

#[test]
fn imports_that_the_package_does_not_hold() {
    let outside = "outside the package's folder";
    for (import, cause) in [
        ("import '../secret.js';", outside),
        ("import './snippets/../../secret.js';", outside),
        ("import './..\\\\secret.js';", outside),
        ("import '/secret.js';", outside),
        ("import './snippets/missing.js';", "cannot be read"),
        ("import 'left-pad';", "neither a file of the package nor a module of Node's"),
        ("import { absent } from './glue.js'; absent();", "does not export it"),
        ("export { circle } from './glue.js';", "does not export it"),
    ] {
        assert_refused(web().append("glue.js", import), &["glue.js", cause]);
    }
}

#[test]
fn settings_that_do_not_fit_the_glue() {
    assert_refused(web().append("reach.toml", "init = \"start\"\n"), &["no export `start`", "`default`"]);
    assert_refused(Package::of_shape("deno").append("reach.toml", "init = \"start\"\n"), &["remove `init`"]);
    let classic = Package::of_shape("no_modules_on_self").append("reach.toml", "global = \"lib\"\n");
    assert_refused(classic, &["does not define the global `lib`"]);
    let two = web().edit("glue.js", "init as default", "init as one, init as other");
    assert_refused(two, &["`one`, `other`", "set `init`"]);
}

#[test]
fn a_patch_that_applies_another_number_of_times() {
    let literal = "[patch.mine]\nfind = \"lastHeard\"\nreplace = \"last\"\ncount = 2\n";
    assert_refused(web().append("reach.toml", literal), &["patch `mine` applies in 3 places"]);
    assert_refused(web().append("reach.toml", "[patch.cached-views]\ncount = 5\n"), &["applies in 1 place,"]);
}

#[test]
fn a_top_level_await() {
    assert_refused(web().append("glue.js", "await null;"), &["top-level `await`"]);
}
