//! What `reach test` found, as a table, JSON or JUnit XML.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;

use crate::error::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Report {
    pub rungs: Vec<String>,
    pub runs: Vec<Run>,
    /// The engines that could not be had or started.
    pub unavailable: Vec<Unavailable>,
    /// Files that the commit of `--scripts-from` lacks.
    pub skipped: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Unavailable {
    pub engine: String,
    #[serde(serialize_with = "as_text")]
    pub error: Error,
}

/// One engine process.
#[derive(Debug, Serialize)]
pub struct Run {
    pub engine: String,
    pub mode: Mode,
    /// The rung that loaded or, if none did, the one that should have.
    pub rung: String,
    pub profile: String,
    /// The loader's.
    pub reason: String,
    pub ms: u64,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Reference,
    Forced,
    /// The loader chose the rung.
    Chosen,
    /// Forced, on a current Node stripped to ES5.
    Stripped,
    /// An ES-module script.
    Script,
}

/// The load, a workload or a script.
#[derive(Debug, Serialize)]
pub struct Case {
    pub name: String,
    pub status: Status,
    pub ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// It needs an export that the package of record lacks.
    Newer,
    /// No rung was built for the engine.
    Skip,
}

fn as_text<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl Case {
    pub fn new(name: &str, status: Status, detail: String) -> Self {
        Self { name: name.to_owned(), status, ms: 0, sha256: None, detail }
    }

    /// A pass, unless there is a `fault`.
    pub fn judged(name: &str, ms: u64, fault: Option<String>) -> Self {
        let status = if fault.is_some() { Status::Fail } else { Status::Pass };
        Self { ms, ..Self::new(name, status, fault.unwrap_or_default()) }
    }
}

impl Run {
    pub fn first_failure(&self) -> Option<&Case> {
        self.cases.iter().find(|case| case.status == Status::Fail)
    }

    fn row(&self) -> String {
        match self.mode {
            Mode::Stripped => format!("{} as ES5", self.engine),
            Mode::Script => format!("{} scripts", self.engine),
            _ => self.engine.clone(),
        }
    }

    fn title(&self) -> String {
        let how = match self.mode {
            Mode::Reference => " as the reference",
            Mode::Chosen => " by the loader's choice",
            _ => "",
        };
        format!("{}, {}{how}, profile {}", self.row(), self.rung, self.profile)
    }
}

impl Report {
    fn cases(&self, status: Status) -> impl Iterator<Item = (&Run, &Case)> {
        let cases = self.runs.iter().flat_map(|run| run.cases.iter().map(move |case| (run, case)));
        cases.filter(move |(_, case)| case.status == status)
    }

    /// Engines by rungs, under a row of headings.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![[&["engine".to_owned()], &self.rungs[..]].concat()];
        let names: BTreeSet<_> =
            self.runs.iter().map(|run| (natural_order(&run.engine), run.row())).collect();
        for (_, name) in &names {
            rows.push(
                [name.clone()]
                    .into_iter()
                    .chain(self.rungs.iter().map(|rung| self.cell(name, rung)))
                    .collect(),
            );
        }
        rows.extend(
            self.unavailable.iter().map(|engine| vec![engine.engine.clone(), "UNAVAILABLE".to_owned()]),
        );
        rows
    }

    /// What was not run, then the counts.
    pub fn summary(&self) -> String {
        let newer =
            self.cases(Status::Newer).map(|(_, case)| format!("newer: {}: {}", case.name, case.detail));
        let unserved =
            self.cases(Status::Skip).map(|(run, case)| format!("SKIP: {}: {}", run.engine, case.detail));
        let absent = self.skipped.iter().map(|file| format!("SKIP: {file}: the commit lacks it"));
        let skipped: Vec<_> = newer.chain(unserved).chain(absent).collect();
        let text: String = skipped.iter().map(|line| format!("{line}\n")).collect();
        let (passed, failed) = (self.cases(Status::Pass).count(), self.cases(Status::Fail).count());
        text + &format!(
            "{passed} passed, {} failed, {} skipped",
            failed + self.unavailable.len(),
            skipped.len()
        )
    }

    fn cell(&self, row: &str, rung: &str) -> String {
        let is_here = |run: &Run| run.rung == rung && run.row() == row;
        let count = |status| self.cases(status).filter(|(run, _)| is_here(run)).count();
        let star =
            if self.runs.iter().any(|run| is_here(run) && run.mode == Mode::Chosen) { "*" } else { "" };
        match (count(Status::Pass), count(Status::Fail)) {
            (0, 0) => "-".to_owned(),
            (passed, 0) => format!("{passed} ok{star}"),
            (_, failed) => format!("{failed} FAILED{star}"),
        }
    }

    pub fn junit(&self) -> String {
        let mut xml =
            String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"reach\">\n");
        for run in &self.runs {
            write_suite(&mut xml, &run.title(), &run.cases);
        }
        let unavailable =
            self.unavailable.iter().map(|it| Case::new(&it.engine, Status::Fail, it.error.to_string()));
        let absent =
            self.skipped.iter().map(|file| Case::new(file, Status::Skip, "the commit lacks it".to_owned()));
        let not_run: Vec<_> = unavailable.chain(absent).collect();
        if !not_run.is_empty() {
            write_suite(&mut xml, "not run", &not_run);
        }
        xml + "</testsuites>\n"
    }

    /// Fails with each engine that could not be had, and with each run's first failure. Runs that fail
    /// alike are reported together.
    pub fn verdict(&self) -> Result<()> {
        let mut failures: Vec<(&Run, &Case, usize)> = Vec::new();
        for (run, case) in self.runs.iter().filter_map(|run| Some((run, run.first_failure()?))) {
            match failures
                .iter_mut()
                .find(|(_, other, _)| (&other.name, &other.detail) == (&case.name, &case.detail))
            {
                Some((.., alike)) => *alike += 1,
                None => failures.push((run, case, 0)),
            }
        }
        let failures = failures.into_iter().map(|(run, case, alike)| {
            let others = if alike > 0 { format!(" (and {alike} more)") } else { String::new() };
            Error::check(format!("{}{others}: `{}` failed: {}", run.title(), case.name, case.detail))
        });
        Error::all(failures.chain(self.unavailable.iter().map(|engine| engine.error.clone())))
    }
}

/// A key that puts `node-8.10` before `node-10`.
pub fn natural_order(name: &str) -> Vec<Result<u32, String>> {
    name.split(['-', '.']).map(|part| part.parse().map_err(|_| part.to_owned())).collect()
}

fn write_suite(xml: &mut String, name: &str, cases: &[Case]) {
    let count = |status| cases.iter().filter(|case| case.status == status).count();
    let (name, tests, failures) = (escape(name), cases.len(), count(Status::Fail));
    let skipped = tests - failures - count(Status::Pass);
    _ = writeln!(
        xml,
        r#"  <testsuite name="{name}" tests="{tests}" failures="{failures}" skipped="{skipped}">"#
    );
    for case in cases {
        let inside = match case.status {
            Status::Pass => String::new(),
            Status::Fail => format!(r#"<failure message="{}"/>"#, escape(&case.detail)),
            Status::Newer => format!(r#"<skipped message="newer: {}"/>"#, escape(&case.detail)),
            Status::Skip => format!(r#"<skipped message="{}"/>"#, escape(&case.detail)),
        };
        let (case, seconds) = (escape(&case.name), case.ms as f64 / 1000.0);
        _ = writeln!(
            xml,
            r#"    <testcase classname="{name}" name="{case}" time="{seconds}">{inside}</testcase>"#
        );
    }
    xml.push_str("  </testsuite>\n");
}

/// For an attribute. XML 1.0 cannot hold most control characters, even as references.
fn escape(text: &str) -> String {
    let escape = |c| match c {
        '&' | '<' | '>' | '"' | '\n' | '\r' | '\t' => format!("&#{};", u32::from(c)),
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
