//! The specification's test scripts, on each rung, on a current engine and on the rung's oldest.
//!
//! One script on one rung:
//! `REACH_SCRIPT=core/i64.wast REACH_RUNG=J cargo test --test it gate_spec -- --ignored`.
//! `REACH_SCRIPT` lists parts of paths, and `REACH_SPEC_SUITE` moves the suite's folder.

mod script;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;

use crate::derived::{Rung, drive};
use crate::support::repo;
use script::Script;

/// How many failures of one run are explained in full.
const EXPLAINED: usize = 3;

#[test]
#[ignore = "needs the specification's test suite"]
fn scripts_pass_on_every_rung() {
    let suite = std::env::var_os("REACH_SPEC_SUITE").map_or(repo("../shared/spec-suite"), PathBuf::from);
    let filter = std::env::var("REACH_SCRIPT").unwrap_or_default();
    let mut names = scripts_below(&suite, "");
    names.retain(|name| filter.split(',').any(|part| name.contains(part)));
    assert!(!names.is_empty(), "no script in {} matches {filter:?}", suite.display());
    if filter.is_empty() {
        for (script, _) in allowances().keys() {
            assert!(names.iter().any(|name| name == script), "allowed.txt lists the unknown script {script}");
        }
    }

    let outcomes: Vec<_> =
        names.par_iter().with_max_len(1).flat_map(|name| run_script(&suite, name)).collect();
    let total = |count: fn(&Outcome) -> usize| outcomes.iter().map(count).sum::<usize>();
    let (ran, allowed) = (total(|outcome| outcome.ran), total(|outcome| outcome.allowed));
    println!("{} scripts, {ran} commands run, {allowed} allowed exceptions", names.len());
    assert_eq!(total(|outcome| outcome.complaints.len()), 0, "some runs differ from allowed.txt");
}

fn scripts_below(suite: &Path, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(suite.join(folder)).unwrap_or_else(|error| panic!("{suite:?}: {error}"));
    let mut names = Vec::new();
    for entry in entries.map(Result::unwrap) {
        let name = format!("{folder}{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() {
            names.extend(scripts_below(suite, &format!("{name}/")));
        } else if name.ends_with(".wast") {
            names.push(name);
        }
    }
    names.sort();
    names
}

#[derive(Default)]
struct Outcome {
    ran: usize,
    allowed: usize,
    complaints: Vec<String>,
}

fn run_script(suite: &Path, name: &str) -> Vec<Outcome> {
    let script = Script::parse(&fs::read_to_string(suite.join(name)).unwrap());
    let allowances = allowances();
    let mut outcomes = Vec::new();
    for rung in Rung::selected().into_iter().filter(|_| !script.commands.is_empty()) {
        let modules: Vec<_> = script.modules.iter().map(|wasm| rung.derive(wasm)).collect();
        let job = json!({ "modules": modules, "commands": script.commands });
        for engine in rung.engines() {
            let line = engine.split('.').next().unwrap();
            let listed_as = if rung == Rung::Verify { Rung::J } else { rung };
            let (everywhere, here) = (format!("{listed_as:?}"), format!("{listed_as:?}@{line}"));
            let allowed = [&everywhere, &here].map(|key| allowances.get(&(name, key.as_str())));
            let allowed = allowed.into_iter().flatten().flatten().copied().collect();
            let label = format!("{name} {rung:?}@{line}");
            outcomes.push(match drive(engine, "spec/driver.js", &format!("{name}-{rung:?}"), &job) {
                Ok(report) => judge(&label, serde_json::from_value(report).unwrap(), &allowed),
                Err(error) => Outcome { complaints: vec![format!("{label}: {error}")], ..Outcome::default() },
            });
        }
    }
    // At once, so that a run that is cut short has still told something.
    outcomes.iter().flat_map(|outcome| &outcome.complaints).for_each(|complaint| println!("{complaint}"));
    outcomes
}

/// `report` has each command's line, and what went wrong there.
fn judge(label: &str, report: Vec<(usize, Option<String>)>, allowed: &BTreeSet<usize>) -> Outcome {
    let ran = report.len();
    let mut failed: BTreeMap<_, _> =
        report.into_iter().filter_map(|(line, why)| Some((line, why?))).collect();
    let passed: Vec<_> = allowed.iter().copied().filter(|line| failed.remove(line).is_none()).collect();
    let mut complaints = Vec::new();
    if !passed.is_empty() {
        complaints.push(format!("{label} unexpectedly passed {}", spaced(&passed)));
    }
    if !failed.is_empty() {
        complaints.push(format!("{label} {}", spaced(failed.keys())));
        complaints.extend(failed.iter().take(EXPLAINED).map(|(line, why)| format!("    line {line}: {why}")));
    }
    Outcome { ran, allowed: allowed.len(), complaints }
}

fn spaced<'a>(lines: impl IntoIterator<Item = &'a usize>) -> String {
    lines.into_iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}

/// The lines that may fail, by script and run.
fn allowances() -> BTreeMap<(&'static str, &'static str), Vec<usize>> {
    let mut allowances = BTreeMap::<_, Vec<_>>::new();
    let list = include_str!("../../fixtures/spec/allowed.txt").lines();
    for entry in list.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut fields = entry.split(' ');
        let (script, runs) = (fields.next().unwrap(), fields.next().unwrap());
        for run in runs.split(',') {
            let lines = fields.clone().map(|line| line.parse::<usize>().unwrap());
            allowances.entry((script, run)).or_default().extend(lines);
        }
    }
    allowances
}
