//! The loader in headless Chromium, against servers on localhost. The cases are in `tests/fixtures/browser/`.
//!
//! Chromium is `chromium` on PATH, or the variable `CHROMIUM`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::loader::{copy_folder, examples, site};
use crate::support::{current_node, package_table, reach, repo, run};

#[test]
#[ignore = "needs Chromium and npm"]
fn the_loader_works_in_a_browser() {
    let site = site();
    let site = site.path();
    fs::write(site.join("manual.html"), examples("html")[0]).unwrap();
    // A package of each other target. They are wanted only as shipped.
    for (id, name) in
        [("farmhash", "farmhash"), ("css-inline", "inline"), ("rregex", "one"), ("rregex", "two")]
    {
        let package = package_table(id).replace(&format!("name = \"{id}\""), &format!("name = \"{name}\""));
        let rungs = ["L1", "L2", "J"].map(|rung| format!("[rung.{rung}]\nenabled = false\n")).concat();
        fs::write(site.join("reach.toml"), package + &rungs).unwrap();
        run(reach(site).args(["make", "--out", name])).exits(0);
    }
    build_app(site);
    build_check_page(site);
    run(Command::new(current_node()).arg(repo("tests/fixtures/browser/cases.mjs")).arg(site))
        .exits(0)
        .says("pass");
}

/// `checked/check.html`, from a folder of workloads that share a function and read a fixture.
fn build_check_page(site: &Path) {
    copy_folder(&repo("tests/fixtures/browser/checked"), site);
    fs::write(site.join("calc.wasm"), wat::parse_file(repo("tests/fixtures/make/calc.wat")).unwrap())
        .unwrap();
    run(reach(site).args(["make", "--out", "checked"])).exits(0);
}

/// Type-checks a TypeScript app that awaits the ES-module entry, and bundles it with Vite and with webpack.
fn build_app(site: &Path) {
    let app = site.join("app");
    copy_folder(&repo("tests/fixtures/browser/app"), &app);
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund", "--prefer-offline"]).current_dir(&app))
        .exits(0);
    let tool =
        |arguments: &[&str]| run(Command::new(current_node()).args(arguments).current_dir(&app)).exits(0);
    tool(&["node_modules/typescript/bin/tsc"]);
    let built = tool(&[
        "node_modules/vite/bin/vite.js",
        "build",
        "--base",
        "./",
        "--emptyOutDir",
        "--outDir",
        "../bundled",
    ]);
    assert_eq!(built.stderr, "", "Vite warned");
    tool(&["pack.mjs"]);
}
