//! What is printed after a build.

use std::time::Duration;

use super::Ui;
use super::ui::{count, duration, row, table};
use crate::build::{Outcome, Policy, Step};
use crate::graph::How;
use crate::manifest::Size;
use crate::record::Standing;

pub fn closing(outcome: &Outcome, policy: Policy, took: Duration, ui: &Ui) {
    let mut rows = vec![row([&"file", &"raw", &"gzip", &"brotli", &"record"])];
    for node in &outcome.made.nodes {
        let Some(file) = &node.entry.file else { continue };
        let sizes = outcome.index.as_ref().and_then(|index| index.files.get(file));
        let packed = [sizes.and_then(|file| file.gzip), sizes.and_then(|file| file.brotli)];
        let [gzip, brotli] = packed.map(|size| size.map_or(String::new(), |size| Size(size).to_string()));
        let recorded = policy == Policy::Rewrite || outcome.standing.covers(&node.name);
        let status = if recorded { "recorded" } else { "unrecorded" };
        rows.push(row([file, &Size(node.entry.size), &gzip, &brotli, &status]));
    }
    let files = rows.len() - 1;
    if files > 0 {
        ui.message(table("<>>><", &rows));
    }
    if outcome.index.is_none() && outcome.written > 0 {
        ui.note("only part of the folder was built; run `reach make` before you serve it");
    }
    if policy != Policy::Rewrite
        && outcome.standing != Standing::NoRecord
        && let Some(gap) = outcome.standing.gap()
    {
        ui.note(format_args!("unrecorded: {gap}; `reach record` records this build"));
    }
    let ran = listed(outcome).filter(|step| matches!(step.how, How::Ran { .. })).count();
    ui.status(
        "Finished",
        format_args!(
            "{} in {} ({} written, {} run) in {}",
            count(files, "file"),
            outcome.out.display(),
            outcome.written,
            count(ran, "node"),
            duration(took),
        ),
    );
}

fn listed(outcome: &Outcome) -> impl Iterator<Item = &Step> {
    outcome.steps.iter().filter(|step| !step.is_measurement && !matches!(step.how, How::Source))
}

pub fn explain(outcome: &Outcome) -> String {
    let line = |step: &Step| match &step.how {
        How::Ran { why, .. } => row([&step.name, &format!("ran: {why}")]),
        How::SameAs(other) => row([&step.name, &format!("the same as {other}")]),
        How::Cached | How::Source => row([&step.name, &"cached"]),
    };
    table("<<", &listed(outcome).map(line).collect::<Vec<_>>())
}

pub fn timings(outcome: &Outcome) -> String {
    let timed = outcome.steps.iter().filter_map(|step| match step.how {
        How::Ran { start, took, .. } => Some((start, took, step)),
        _ => None,
    });
    let mut timed: Vec<_> = timed.collect();
    if timed.is_empty() {
        return "no node ran, so there is no critical path".to_owned();
    }
    timed.sort_by_key(|(start, ..)| *start);
    let mut rows = vec![row([&"node", &"start", &"took"])];
    rows.extend(
        timed.iter().map(|(start, took, step)| row([&step.name, &duration(*start), &duration(*took)])),
    );
    timed.retain(|(.., step)| step.is_critical);
    let path: Vec<&str> = timed.iter().map(|(.., step)| step.name.as_str()).collect();
    let length = duration(timed.iter().map(|(_, took, _)| took).sum());
    format!("{}\ncritical path, {length}: {}", table("<>>", &rows), path.join(" -> "))
}
