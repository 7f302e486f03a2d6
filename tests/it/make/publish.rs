//! Nothing is lost: not to a failure, a kill, a full disk or another run.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use super::{Project, calc, tree};
use crate::support;

#[test]
fn only_reachs_own_stale_files_are_removed() {
    let project = Project::calc("[profile.sum]\nexports = ['add']\n");
    project.make();
    for file in
        ["dist/index.html", "dist/calc.j.mine.js", "dist/shipped/notes.txt", "dist/calc.j.sum.js", "precious"]
    {
        project.write(file, "the user's");
    }
    let listed = format!(
        "\"files\": {{ \"../precious\": {{ \"sha256\": \"{}\" }},",
        reach::graph::Digest::of("the user's")
    );
    project.edit("dist/manifest.json", "\"files\": {", &listed);
    project.declare("");
    let (mut files, clean) = (project.make(), Project::calc("").make());
    files.retain(|file, _| !clean.contains_key(file));
    assert_eq!(
        files.into_keys().collect::<Vec<_>>(),
        ["calc.j.mine.js", "calc.j.sum.js", "index.html", "shipped/notes.txt"]
    );
    assert!(project.path("precious").exists());
}

#[test]
fn a_renamed_package_leaves_nothing_behind_and_another_packages_files_stay() {
    let project = Project::calc("");
    project.make();
    project.edit("reach.toml", "\"calc\"", "\"sums\"");
    assert!(!project.make().contains_key("calc-load.js"));
    project.write("calc.wasm", calc(7));
    project.write("other.wasm", calc(7));
    project.write("reach.toml", "[package]\nname = 'other'\nwasm = 'other.wasm'");
    let files = project.make();
    assert!(files.contains_key("sums-load.js") && files.contains_key("shipped/calc.wasm"));
}

#[test]
fn a_sites_own_manifest_json_or_check_page_is_not_overwritten() {
    for file in ["dist/manifest.json", "dist/check.html"] {
        let project = Project::calc("[output]\ncheck-page = true\n");
        project.write(file, "{ \"name\": \"My app\" }");
        project.reach("make").exits(2).says("was not written by reach");
        assert_eq!((project.dist().len(), project.read(file).as_str()), (1, "{ \"name\": \"My app\" }"));
    }
}

#[test]
fn damaged_outputs_are_written_again() {
    let project = Project::calc("");
    let built = project.make();
    built.keys().for_each(|file| project.write(&format!("dist/{file}"), "damage"));
    assert_eq!(project.make(), built);
}

#[test]
fn an_input_is_never_overwritten_or_removed() {
    let project = Project::calc("");
    project.reach("make --out .").exits(0);
    for input in ["calc_bg.l1.wasm", "calc_bg.l2.full.wasm"] {
        project.write(input, calc(7));
        project.write("reach.toml", format!("[package]\nname = 'calc'\nwasm = '{input}'\n"));
        project.reach("make --out .").exits(2).says("one of this build's inputs");
        assert_eq!(fs::read(project.path(input)).unwrap(), calc(7));
    }
    project.write("reach.toml", "[package]\nname = 'calc'\nwasm = 'shipped/calc.wasm'\n");
    project.reach("make --out .").exits(0);
    project.write(
        "reach.toml",
        "[package]\nname = 'calc'\nwasm = 'calc_bg.l1.wasm'\n[rung.L1]\nenabled = false",
    );
    project.reach("make --out .").exits(0);
    assert!(project.path("calc_bg.l1.wasm").exists() && project.path("calc.wasm").exists());
}

#[test]
fn nothing_is_written_outside_the_output_and_cache_folders() {
    let project = Project::with_blake3();
    project.reach("init pkg").exits(0);
    project.write("home/note", "the user's");
    let (before, home) = (tree(&project.path("")), project.path("home"));
    let touched = || fs::metadata(&home).unwrap().modified().unwrap();
    let untouched = touched();
    let mut command = project.command("make --out pkg --cache-dir cache");
    support::run(command.envs(["HOME", "TMPDIR", "XDG_CACHE_HOME"].map(|name| (name, &home)))).exits(0);
    let mut after = tree(&project.path(""));
    after.retain(|file, _| {
        before.contains_key(file) || !(file.starts_with("pkg/") || file.starts_with("cache/"))
    });
    assert_eq!((after, touched()), (before, untouched));
}

#[test]
#[cfg(unix)]
fn links_in_the_output_folder_lead_no_write_outside_it() {
    use std::os::unix::fs::symlink;
    let project = Project::calc("");
    project.write("outside/calc.wasm", "the user's");
    fs::create_dir(project.path("dist")).unwrap();
    symlink("../outside/calc.wasm", project.path("dist/calc-load.js")).unwrap();
    symlink("../outside", project.path("dist/.reach-staging")).unwrap();
    symlink("../outside", project.path("dist/shipped")).unwrap();
    let before = tree(&project.path("outside"));
    project.reach("make").exits(2).says("leads out of the output folder");
    fs::remove_file(project.path("dist/shipped")).unwrap();
    assert_eq!(project.make(), Project::calc("").make());
    assert_eq!(tree(&project.path("outside")), before);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_outputs_and_the_manifest_whole() {
    let project = Project::calc(&"# A long manifest.\n".repeat(5000));
    let (before, manifest) = (project.make(), project.read("reach.toml"));
    // Writes past this many blocks of 512 bytes fail, as they would on a full disk.
    let limited = |blocks: u32, command: &str| {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command}"),
            env!("CARGO_BIN_EXE_reach"),
        ]);
        support::run(shell.current_dir(project.path(""))).exits(2).says("cannot write");
    };
    limited(90, "record");
    assert_eq!(project.read("reach.toml"), manifest);
    project.write("calc.wasm", calc(7));
    limited(2, "make");
    assert_eq!(project.dist(), before);
    assert_eq!(project.evaluate("0.12.18", "{}", "api.add(0, 0)"), "J 1000");
}

#[test]
#[cfg(unix)]
fn a_killed_run_leaves_one_whole_build_and_a_whole_manifest() {
    let project = Project::calc("");
    let mut took = std::time::Duration::ZERO;
    let builds = [0, 1].map(|seed| {
        project.write("calc.wasm", calc(seed));
        let start = Instant::now();
        project.reach("record").exits(0);
        took = start.elapsed();
        (project.dist(), project.read("reach.toml"))
    });
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..24 {
        let shipped = || fs::read(project.path("dist/shipped/calc.wasm")).unwrap();
        let next = calc(u32::from(shipped() == calc(0)));
        project.write("calc.wasm", &next);
        let mut child = project.command("record").stderr(Stdio::null()).spawn().unwrap();
        if round % 3 == 0 {
            // The worst moment: just after the first file is replaced.
            while shipped() != next && child.try_wait().unwrap().is_none() {}
        } else {
            std::thread::sleep(took.mul_f64(random.f64() * 1.2));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        File::open(project.path("dist")).unwrap().lock().unwrap();
        let mut files = project.dist();
        files.retain(|file, _| !file.starts_with(".reach-staging/"));
        assert!(builds.iter().any(|(dist, _)| *dist == files), "a mixed folder in round {round}");
        assert!(builds.iter().any(|(_, manifest)| *manifest == project.read("reach.toml")));
    }
    project.write("calc.wasm", calc(0));
    assert_eq!(project.make(), builds[0].0);
}

#[test]
fn runs_at_once_on_one_folder_leave_one_of_their_builds() {
    let project = Project::empty();
    let builds = [0, 1, 2].map(|seed| {
        project.write(&format!("{seed}/calc.wasm"), calc(seed));
        project.write(
            &format!("{seed}/reach.toml"),
            format!("{}[profile.p{seed}]\nexports = ['add']", super::PACKAGE),
        );
        project.reach(&format!("make --no-cache --manifest-path {seed}")).exits(0);
        tree(&project.path(&format!("{seed}/dist")))
    });
    for _ in 0..3 {
        let start = |seed| {
            project.command(&format!("make -q --out dist --cache-dir cache --manifest-path {seed}")).spawn()
        };
        for child in [0, 1, 2, 0].map(start) {
            assert!(child.unwrap().wait().unwrap().success());
        }
        assert!(builds.contains(&project.dist()));
    }
}
