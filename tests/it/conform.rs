//! `reach test` passes what is right, and catches each kind of fault.

use std::fs;
use std::path::Path;
use std::process::Command;

use reach::conform::tool::platform;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, current_node, node, reach, repo, run, toml_path};

const DEMO: &str = "[package]\nname = 'demo'\nglue = 'pkg/demo.js'\nwasm = 'pkg/demo_bg.wasm'\n";

struct Project(TempDir);

impl Project {
    /// A bare module with two workloads. `tables` follows the keys of `[test]`.
    fn small(tables: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("twice.wasm", wat::parse_file(repo("tests/fixtures/conform/twice.wat")).unwrap());
        project.copy("tests/fixtures/conform/workloads/twice.js", "twice.js");
        project.write("more.js", "");
        let package = "[package]\nname = 'twice'\nwasm = 'twice.wasm'";
        project
            .write("reach.toml", format!("{package}\n[test]\nworkloads = ['twice.js', 'more.js']\n{tables}"));
        project
    }

    fn with_package_of_record() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.copy("dist-record/demo.js", "pkg/demo.js");
        project.copy("dist-record/demo_bg.wasm", "pkg/demo_bg.wasm");
        project
    }

    fn with_script() -> Self {
        let project = Self::with_package_of_record();
        project.copy("tests/fixtures/conform/digest.mjs", "digest.mjs");
        project.write("input.txt", "abc");
        project
            .write("reach.toml", format!("{DEMO}[test]\nscripts = ['digest.mjs']\nfixtures = ['input.txt']"));
        project
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    fn copy(&self, from: &str, to: &str) {
        self.write(to, fs::read(repo(from)).unwrap());
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no {from} in {name}");
        self.write(name, text.replace(from, to));
    }

    fn reach(&self, args: &str) -> Ran {
        run(reach(self.path()).args(args.split(' ')))
    }

    fn git(&self, args: &str) {
        let identity =
            ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
        run(Command::new("git").args(identity).args(args.split(' ')).current_dir(self.path())).exits(0);
    }
}

#[test]
fn a_reduced_profile_runs_only_the_workloads_inside_it() {
    let project = Project::small("[profile.small]\nexports = ['twice']\nearly-wasm = true");
    let ran = project.reach("test --json --profile small --engine node-8.0 --engine node-12").exits(0);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let chosen = report["runs"].as_array().unwrap().iter().filter(|run| run["mode"] == "chosen");
    let chosen: Vec<_> =
        chosen.map(|run| format!("{} {}", run["rung"], run["cases"].as_array().unwrap().len())).collect();
    assert_eq!(chosen, [r#""L2" 2"#; 2]);
}

#[test]
fn workloads_and_fixtures_are_read_as_people_save_them() {
    let project = Project::small("fixtures = ['./caf\u{e9} data/']");
    project.edit("reach.toml", "'more.js'", "'more tests'");
    project.write("caf\u{e9} data/a.bin", [0, 200]);
    project.write("more tests/notes.txt", "not a script");
    let body = "function () {\r\n return fixture('caf\u{e9} data/a.bin');\r\n}";
    project
        .write("more tests/a.js", format!("\u{feff}workload('bytes', {{ expect: [0, 200] }}, {body});\r\n"));
    project.reach("test --engine node-0.12").exits(0).says("8 passed");
}

#[test]
fn a_rung_that_returns_a_wrong_value_is_caught() {
    let project = Project::small("");
    project.reach("make").exits(0);
    project.edit("dist/twice.j.full.js", "7654321", "7654320");
    let ran =
        project.reach("test --no-build --engine node-0.12 --engine node-10 --junit out/junit.xml").exits(1);
    ran.says("node-0.12, J").says("`seven <&>` failed").says("reference: 7654321").says("result: 7654320");
    let junit = project.read("out/junit.xml");
    assert_eq!(junit.matches("<failure ").count(), 1, "{junit}");
    assert!(junit.contains(r#"name="seven &#60;&#38;&#62;""#), "{junit}");
}

#[test]
fn a_reference_that_misses_its_expect_is_caught() {
    let project = Project::small("");
    project.edit("twice.js", "[42, -2]", "[42, 510]");
    project.reach("test --engine node-24").exits(1).says("expect: [42,510]").says("result: [42,-2]");
}

#[test]
fn a_loader_that_picks_the_wrong_rung_is_caught() {
    let project = Project::small("");
    project.reach("make").exits(0);
    project.write(
        "dist/twice-load.js",
        format!("global.REACH_FORCE = 'L2';{}", project.read("dist/twice-load.js")),
    );
    project.reach("test --no-build --engine node-12").exits(1).says("the loader chose L2, not L1");
}

#[test]
fn a_loader_that_falls_past_a_broken_rung_is_caught() {
    let project = Project::small("");
    project.reach("make").exits(0);
    project.write("dist/twice_bg.l2.full.wasm", "not a module");
    project.reach("test --no-build --engine node-10").exits(1).says("the loader chose J, not L2");
}

#[test]
fn a_declared_engine_must_reach_its_rung() {
    let tool = |rung| format!("[tool.mine]\npath = {}\nrung = '{rung}'", toml_path(&node("12.22.6")));
    Project::small(&tool("L2")).reach("test --engine mine").exits(0);
    Project::small(&tool("shipped"))
        .reach("test --engine mine")
        .exits(1)
        .says("the loader chose L1, not shipped");
    Project::small(&tool("L3")).reach("test").exits(2).says("there is no rung `L3`");
}

#[test]
fn a_workload_that_hangs_or_never_settles_is_caught() {
    let project = Project::small("timeout = 5");
    project.write("more.js", "workload('spin', {}, function () { for (;;); });");
    project.reach("test --engine node-24").exits(1).says("`spin` failed: it ran past the time limit of 5 s");
    project.write("more.js", "workload('wait', {}, function () { return { then: function () {} }; });");
    project
        .reach("test --engine node-24 --timeout 100")
        .exits(1)
        .says("`wait` failed: the engine ended with work still pending");
}

#[test]
fn an_engine_that_hangs_as_it_exits_is_not_waited_for() {
    let project = Project::small("timeout = 100");
    let hang = "process.on('exit', function () { for (;;); });";
    project.write("more.js", format!("workload('last', {{}}, function () {{ {hang} return 1; }});"));
    project.reach("test --engine node-24 --rung L2").exits(0);
}

#[test]
fn j_runs_without_webassembly_and_once_more_as_es5() {
    let project = Project::small("");
    project.write("more.js", "workload('has', {}, function () { return typeof WebAssembly; });");
    project.reach("test --engine node-24 --rung J").exits(1).says(r#"result: "undefined""#);
    let probe = "var a = new Uint8Array(1); a.slice(0)[0] = 1; return [a[0], typeof BigInt, typeof Map, typeof Promise, typeof Intl];";
    project.write("more.js", format!("workload('has', {{}}, function () {{ {probe} }});"));
    let ran = project.reach("test --engine node-24 --rung J").exits(1);
    ran.says("node-24 as ES5, J").says(r#"result: [1,"undefined","undefined","undefined","object"]"#);
}

#[test]
fn an_engine_that_cannot_be_had_fails_the_run_unless_it_is_left_out() {
    let project = Project::small("[tool.mine]\npath = 'absent'\nrung = 'J'");
    project
        .reach("test --engine mine --engine node-10")
        .exits(2)
        .says("UNAVAILABLE")
        .says("absent: no such file");
    project.reach("test --engine mine --engine node-10 --without mine").exits(0);
    project.reach("test --without mnie").exits(2).says("`mine`");
}

#[test]
fn a_tampered_engine_is_caught() {
    let pin = format!("sha256.{} = '{}'", platform(), "ab".repeat(32));
    let project = Project::small(&format!("[tool.mine]\npath = {}\n{pin}", toml_path(&current_node())));
    project.reach("test --engine mine").exits(2).says("has the SHA-256").says("it was not used");
}

#[test]
fn a_newer_workload_is_held_against_any_package_but_the_package_of_record() {
    let project = Project::small("");
    project.write(
        "more.js",
        "workload('later', { needs: ['thrice'] }, function (api) { return api.thrice(1); });",
    );
    project.reach("record").exits(0);
    project.reach("test --engine node-10").exits(0).says("newer: later: the package does not export thrice");
    project.reach("test --engine node-10 --deny-newer").exits(1).says("`later` failed");
    let other = fs::read_to_string(repo("tests/fixtures/conform/twice.wat")).unwrap().replace("7654321", "7");
    project.write("twice.wasm", wat::parse_str(other).unwrap());
    project.reach("test --engine node-10").exits(1).says("`later` failed");
}

#[test]
fn scripts_run_on_each_rung_and_must_write_the_same_files() {
    let project = Project::with_script();
    let ran = project.reach("test --engine node-24").exits(0);
    let row = ran.stdout.lines().find(|line| line.contains("node-24 scripts")).unwrap();
    assert_eq!(row.matches(" ok").count(), 4, "{row}");
    assert!(!project.path().join("digest.txt").exists());

    // The glue is adapted even when it is among the files that are copied.
    project.edit("reach.toml", "['input.txt']", "['input.txt', 'pkg']");
    project.edit("digest.mjs", "'digest.txt', digest", "'digest.txt', typeof WebAssembly");
    project
        .reach("test --engine node-24 --rung J")
        .exits(1)
        .says("it wrote digest.txt")
        .says("result: undefined");
    project.write("digest.mjs", "export {};");
    project.reach("test --engine node-24 --rung J").exits(1).says("it never imported");
}

#[test]
fn scripts_and_fixtures_can_come_from_a_commit() {
    let project = Project::with_script();
    for command in ["init -q", "add digest.mjs input.txt", "commit -qm first"] {
        project.git(command);
    }
    project.write("input.txt", "changed");
    project.write("new.mjs", "throw new Error('too new');");
    project.edit("reach.toml", "['digest.mjs']", "['digest.mjs', 'new.mjs']");
    project.reach("test --engine node-24 --rung L2 --scripts-from HEAD").exits(0).says("SKIP: new.mjs");
    project.reach("test --engine node-24 --rung L2").exits(1).says("`digest.mjs` failed");
    project.reach("test --scripts-from absent").exits(2).says("--scripts-from absent");
}

#[test]
fn the_package_of_record_passes_in_every_profile() {
    let folder = tempfile::tempdir().unwrap();
    let mut test = reach(folder.path());
    test.args(["test", "--deny-newer", "--no-cache", "--out", "dist", "--manifest-path"])
        .arg(repo("reach.toml"));
    run(&mut test).exits(0).says(" 0 failed, 0 skipped");
}

/// The fenced blocks of a page, without their first line.
fn examples(page: &str) -> Vec<String> {
    let page = fs::read_to_string(repo(page)).unwrap();
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1.to_owned()).collect()
}

#[test]
fn the_first_example_on_testing_prints_what_the_page_shows() {
    let (project, examples) = (Project::with_package_of_record(), examples("docs/testing.md"));
    project.write("reach.toml", format!("{DEMO}{}", examples[0]));
    project.write("tests/workloads.js", &examples[1]);
    assert_eq!(format!("$ reach test\n{}", project.reach("test").exits(0).stdout), examples[2]);
}

#[test]
fn the_steps_for_moving_from_binaryen_work() {
    let (project, examples) = (Project::with_package_of_record(), examples("docs/from-binaryen.md"));
    let (commands, files) = examples.split_last().unwrap();
    for text in files {
        project.write(text.lines().next().unwrap().trim_start_matches(['#', '/', ' ']), text);
    }
    for command in commands.lines() {
        project.reach(command.strip_prefix("reach ").unwrap()).exits(0);
    }
    let ran = run(Command::new(node("0.12.18")).arg("app.js").current_dir(project.path()));
    assert_eq!(ran.exits(0).stdout, "J ba7816bf\n");
}
