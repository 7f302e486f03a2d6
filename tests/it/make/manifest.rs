//! Manifests with mistakes, and manifests as people save them.

use std::path::Path;

use reach::manifest::{Manifest, Source};

use super::{PACKAGE, Project};

#[test]
fn each_mistake_is_named_with_its_line_and_a_remedy() {
    for (tables, cause, remedy) in [
        ("glu = 'a.js'", "unknown key `glu`", "did you mean `glue`?"),
        ("global = 'calc'", "there is none", "add `glue`"),
        ("glue = 'pkg\\a.js", "invalid literal string", "single quotes"),
        ("glue = \u{201c}a.js\u{201d}", "must be quoted", "curly quotes"),
        ("glue = 'absent.js'", "cannot read absent.js", "check the path"),
        ("targets = ['tizn 2018']", "unknown engine `tizn`", "did you mean `tizen`?"),
        ("targets = ['tizen 4.0']", "not a model year", "tizen 2015"),
        ("targets = ['safari']", "not an engine and a version", "safari 14"),
        ("[profiles.a]", "unknown key `profiles`", "did you mean `profile`?"),
        ("[profile]\nexports = ['add']", "`exports` must be a table", "[profile.NAME]"),
        ("[profile.a]", "names no exports", "add `exports"),
        ("[profile.a]\nexport = ['add']", "unknown key `export`", "did you mean `exports`?"),
        ("[profile.a]\nexports = 'add'", "expected a list", "correct"),
        (
            "[profile.a]\nextends = 'b'\n[profile.b]\nextends = 'a'",
            "cycle: a -> b -> a",
            "remove one `extends`",
        ),
        ("[profile.a]\nextends = 'ful'", "no profile `ful`", "did you mean `full`?"),
        ("[profile.a]\nfrom = 'absent.toml'", "cannot read absent.toml", "check the path"),
        ("[profile.'../a']\nexports = ['add']", "is a path", "ASCII letters"),
        ("[profile.full]\nexports = ['add']", "always has every export", "another name"),
        ("[profile.full]\nenabled = false", "every profile is switched off", "add a profile"),
        ("[profile.full]\nbudget = '1,5 MB'", "expected a size", "120 KB"),
        ("[profile.full]\nbudget.L1 = 5", "`L1` is not a rung that is built for each", "L2"),
        ("[rung.l1]\nenabled = false", "no rung `l1` to switch off", "did you mean `L1`?"),
        ("[rung.'../L3']\nrecipe = 'wasm'\nfeatures = []", "is a path", "ASCII letters"),
        ("[rung.L3]\nfeatures = []", "has no recipe", "recipe = \"wasm\""),
        ("[rung.L3]\nrecipe = 'wasm'", "lists no features", "features = "),
        (
            "[rung.L2]\nfeatures = ['sign-extension']",
            "unknown value `sign-extension`",
            "did you mean `sign-ext`?",
        ),
        ("[rung.L2]\nledger = true", "unknown key `ledger`", "recipe"),
        ("[rung.J]\nfeatures = ['simd']", "cannot keep `simd`", "take it out"),
        ("[rung.J]\nunguarded = ['nothing']", "not a function of the module", "ledger"),
        ("[rung.shipped]\nrecipe = 'wasm'", "cannot be declared", "another name"),
        ("[loader]\nfile = '../load.js'", "is a path", "ASCII letters"),
        ("[loader]\nglobal = 'a;b'", "not a JavaScript identifier", "ASCII letters"),
        ("[output]\nbrotli = 12", "a level from 1 to 11", "correct"),
        ("[record]\nreach = '1'\nnodes = {}\ninputs.a = 'ab'", "64 hexadecimal digits", "reach record"),
    ] {
        let project = Project::calc(&format!("{tables}\n"));
        let ran =
            project.reach("make").exits(2).says(cause).says(remedy).says("--> reach.toml:").says("help:");
        assert_eq!(ran.stderr.matches("error: ").count(), 1, "{}", ran.stderr);
        assert!(!project.path("dist").exists());
    }
}

#[test]
fn a_packages_name_cannot_be_a_path() {
    for name in ["../calc", "/calc", "a\\calc"] {
        let project = Project::calc("");
        project.edit("reach.toml", "\"calc\"", &format!("'{name}'"));
        project.reach("make").exits(2).says("is a path").says("--> reach.toml:2").says("help:");
    }
}

#[test]
fn mistakes_come_together_in_the_order_of_their_lines() {
    let project = Project::calc("[output]\ngzp = 1\n[profile.a]\n[rung.J]\nledgr = true\n");
    let errors = project.reach("make").exits(2).stderr;
    let lines: Vec<&str> =
        errors.lines().filter_map(|line| line.trim().strip_prefix("--> reach.toml:")).collect();
    assert_eq!(lines, ["5:1", "6:1", "8:1"]);
}

#[test]
fn two_nodes_cannot_share_an_output() {
    for tables in [
        "[loader]\nfile = 'calc.reach.js'",
        "[rung.l2]\nrecipe = 'wasm'\nfeatures = []",
        "[profile.Full]\nexports = ['add']",
    ] {
        Project::calc(tables).reach("make").exits(2).says("would both write").says("reach.toml");
    }
}

#[test]
fn a_missing_or_unreadable_manifest_is_explained() {
    let project = Project::empty();
    project.reach("make").exits(2).says("there is no manifest at reach.toml").says("reach init");
    project.write("reach.toml", "");
    project.reach("make").exits(2).says("no [package] table");
    let utf16: Vec<u8> = format!("\u{feff}{PACKAGE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("reach.toml", utf16);
    project.reach("make").exits(2).says("not UTF-8").says("save it");
    project.write("reach.toml", "#".repeat(1_000_001));
    project.reach("make").exits(2).says("larger than the limit");
}

#[test]
fn marks_line_ends_spaces_and_accents_change_nothing() {
    let clean = Project::calc("[profile.sum]\nexports = ['add']\n").make();
    let project = Project::empty();
    project.write("d\u{e9}j\u{e0} vu/my files/calc.wasm", super::calc(1000));
    project.write("d\u{e9}j\u{e0} vu/sum.toml", "\u{feff}exports = [\r\n'add',\r\n]");
    let manifest = "\u{feff}[package]\r\nname = 'calc'\r\nwasm = 'my files\\calc.wasm'\r\n[profile.sum]\r\nfrom = 'sum.toml'";
    project.write("d\u{e9}j\u{e0} vu/reach.toml", manifest);
    crate::support::run(project.command("make --manifest-path").arg("d\u{e9}j\u{e0} vu/reach.toml")).exits(0);
    assert_eq!(super::tree(&project.path("d\u{e9}j\u{e0} vu/dist")), clean);
}

#[test]
fn a_mangled_manifest_is_read_or_refused_at_a_place_inside_it() {
    let sample = format!(
        "targets = ['node 12']\n{PACKAGE}[profile.a]\nexports = ['\u{e9}*']\nbudget = {{ J = '1 KB' }}\n[profile.b]\nextends = 'a'\n\
         [rung.J]\nledger = true\n[patch.p]\nfind = 'a'\nreplace = 'b'\ncount = 1\n[loader]\nfile = 'a.js'\n"
    );
    let pieces: Vec<&str> = sample.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let (mut random, mut read) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..1000 {
        let mut mangled = pieces.clone();
        mangled[random.usize(..pieces.len())] = random.choice(&pieces).unwrap();
        match Manifest::parse(&Source::new("m", &mangled.concat()), Path::new("m")) {
            Ok(_) => read += 1,
            Err(error) => {
                for problem in error.problems {
                    assert!(problem.remedy.is_some() && problem.file.is_some(), "{problem:?}");
                    assert!(problem.excerpt.is_none_or(|(text, span)| span.end <= text.len()));
                }
            }
        }
    }
    assert!((1..1000).contains(&read));
}
