//! reach as a new user gets it.

use std::path::Path;
use std::process::Command;

use super::Project;
use crate::support::{self, repo};

/// Runs cargo with a target folder of its own, since this one is in use.
fn cargo(args: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(args)
        .current_dir(repo(""))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"));
    cargo
}

fn installs_and_builds(source: &[&str]) {
    let project = Project::with_blake3();
    support::run(
        cargo(&["install", "--locked", "--debug"]).args(source).arg("--root").arg(project.path("root")),
    )
    .exits(0);
    for line in [&["init", "pkg"][..], &["make"]] {
        let mut reach = Command::new(project.path("root/bin/reach"));
        support::run(reach.args(line).env_clear().current_dir(project.path(""))).exits(0);
    }
    assert_eq!(project.evaluate("0.12.18", "{}", "typeof api.hash"), "J function");
}

#[test]
#[ignore = "compiles reach and its dependencies again"]
fn from_the_crate_and_from_git_with_nothing_on_path() {
    support::run(&mut cargo(&["package", "--locked", "--allow-dirty", "--no-verify"])).exits(0);
    let (name, unpacked) = (concat!("wasm-reach-", env!("CARGO_PKG_VERSION")), Project::empty());
    let archive =
        std::fs::File::open(format!("{}/install/package/{name}.crate", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(unpacked.path("")).unwrap();
    installs_and_builds(&["--path", unpacked.path(name).to_str().unwrap()]);
    installs_and_builds(&["--git", &format!("file://{}", repo("").display()), "wasm-reach"]);
}
