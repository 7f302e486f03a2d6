//! `reach record`, its enforcement, and `reach verify`.

use std::fs;

use super::{PACKAGE, Project, calc, tree};
use crate::support;

fn recorded() -> Project {
    let project = Project::calc("");
    project.reach("record").exits(0);
    project
}

#[test]
fn recording_keeps_the_users_text_and_is_stable() {
    let project = Project::calc("");
    let text = format!("\u{feff}# Ours.\n{PACKAGE}\n\n[output]   # why\n  gzip   = 6\n\n# The end.\n")
        .replace('\n', "\r\n");
    project.write("reach.toml", &text);
    project.reach("record --commit abc123 --how wasm-pack").exits(0);
    assert!(project.read("reach.toml").starts_with(&text));
    project.edit("reach.toml", "\r\nL1 = ", "\r\n# Watch this one.\r\nL1 = ");
    project.append("\r\n[cache]\r\nlimit = '1 GB'\r\n");
    let once = project.read("reach.toml");
    assert_eq!(once.matches('\n').count(), once.matches("\r\n").count());
    project.reach("record").exits(0).says("as before");
    assert_eq!(project.read("reach.toml"), once);

    let record = reach::manifest::Manifest::load(&project.path("reach.toml")).unwrap().record.unwrap();
    assert_eq!((record.commit.as_deref(), record.how.as_deref()), (Some("abc123"), Some("wasm-pack")));
    assert!(record.nodes["J.full.wasm"].file.is_none());
    assert_eq!(
        project.dist(),
        record.nodes.into_values().filter_map(|node| Some((node.file?, node.sha256))).collect()
    );

    project.write("calc.wasm", calc(7));
    project.reach("record").exits(0);
    assert!(!project.read("reach.toml").contains("abc123"));
}

#[test]
fn a_node_that_differs_fails_the_build_and_is_named_first() {
    let project = recorded();
    let record = reach::manifest::Manifest::load(&project.path("reach.toml")).unwrap().record.unwrap();
    for node in ["J.full", "J.full.wasm"] {
        let row = format!(
            "sha256 = \"{}\", size = {}, declaration = \"{}\"",
            record.nodes[node].sha256, record.nodes[node].size, record.nodes[node].declaration
        );
        project.edit(
            "reach.toml",
            &row,
            &row.replace(&record.nodes[node].sha256.to_string(), &"0".repeat(64)),
        );
    }
    project.write("dist/calc.reach.js", "as it was");
    let before = project.dist();
    project
        .reach("make")
        .exits(1)
        .says("the node `J.full.wasm` differs from the record")
        .says("an edited record");
    project.edit("reach.toml", env!("CARGO_PKG_VERSION"), "0.0.1");
    project.reach("make --locked").exits(1).says("another version of reach: 0.0.1");
    assert_eq!(project.dist(), before);
}

#[test]
fn a_swapped_input_builds_as_unrecorded_unless_locked() {
    let project = recorded();
    let before = project.dist();
    project.write("calc.wasm", calc(7));
    project.reach("make --locked").exits(1).says("not the package of record").says("calc.wasm");
    assert_eq!(project.dist(), before);
    project.reach("make").exits(0).says("unrecorded: this is not the package of record");
    project.reach("verify dist").exits(1);
}

#[test]
fn a_new_profile_leaves_the_other_nodes_recorded() {
    let project = recorded();
    project.append("[profile.sum]\nexports = ['add']\n");
    project.reach("make --locked").exits(1).says("J.sum");
    let table = project.reach("make").exits(0).stderr;
    let status =
        |file| table.lines().find(|line| line.trim().starts_with(file)).unwrap().rsplit(' ').next().unwrap();
    assert_eq!(["calc.j.full.js ", "calc.reach.js ", "calc_bg.l1.wasm "].map(status), ["recorded"; 3]);
    assert_eq!(["calc.j.sum.js ", "calc-load.js ", "manifest.json "].map(status), ["unrecorded"; 3]);
}

#[test]
fn no_edit_to_a_declaration_passes_for_a_mismatch() {
    let project = recorded();
    let text = project.read("reach.toml");
    for tables in [
        "[rung.L2]\nfeatures = ['sign-ext']",
        "[rung.L1]\nenabled = false",
        "[rung.J]\nunguarded = true",
        "[loader]\nglobal = 'Other'",
        "[output]\ngzip = 1",
        "[custom-sections]\ndrop = ['name']",
        "[profile.full]\nearly-wasm = true",
        "[tool.node-10]\nenabled = false",
    ] {
        project.write("reach.toml", format!("{text}{tables}"));
        project.reach("make").exits(0).says("declarations were added or edited");
    }
}

#[test]
fn locked_needs_a_record_and_runs_every_node() {
    Project::calc("").reach("make --locked").exits(1).says("no [record]");
    let explained =
        recorded().reach("make --locked --explain").exits(0).says("does not trust the cache").stderr;
    assert!(!explained.contains("cached"), "{explained}");
}

#[test]
fn verify_catches_one_changed_byte_in_any_file_without_the_package() {
    let project = recorded();
    fs::remove_file(project.path("calc.wasm")).unwrap();
    for file in project.dist().into_keys().map(|file| format!("dist/{file}")) {
        let mut bytes = fs::read(project.path(&file)).unwrap();
        bytes[9] ^= 1;
        project.write(&file, &bytes);
        project.reach("verify dist").exits(1).says(&file);
        bytes[9] ^= 1;
        project.write(&file, &bytes);
    }
    project.write("dist/index.html", "the site's own");
    project.reach("verify dist").exits(0);
    fs::remove_file(project.path("dist/calc-load.js")).unwrap();
    project.reach("verify dist").exits(1).says("calc-load.js is missing");
    project.reach("verify absent").exits(2);
}

#[test]
fn bytes_depend_on_no_thread_count_folder_or_environment() {
    let first = Project::with_blake3();
    first.reach("init pkg").exits(0);
    first.append("[profile.once]\nexports = ['hash']\n");
    first.reach("record -j1").exits(0);

    let second = Project::empty();
    second.copy(&first.path("pkg"), "else where/pkg");
    second.write("else where/package.json", "{}");
    let absolute = format!("\"{}/", second.path("else where/pkg").display());
    second.write("reach.toml", first.read("reach.toml").replace("\"pkg/", &absolute));
    let mut make = second.command("make --locked --no-cache -j7 --out elsewhere");
    support::run(make.env_clear().env("LC_ALL", "tr_TR.UTF-8").env("TZ", "Asia/Tokyo")).exits(0);
    assert_eq!(tree(&second.path("elsewhere")), first.dist());
}
