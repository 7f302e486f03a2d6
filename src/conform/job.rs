//! One run of the workloads: the script that an engine is given, and the verdict on what it answers.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Session;
use super::process::{self, Finished, Outcome, Transcript};
use super::report::{Case, Mode, Run, Status};
use super::sources::write_new;
use super::tool::{Shell, Tool};
use crate::build::index::Rung;
use crate::error::{Error, Result};
use crate::glue::Target;

const RUNNER: &str = concat!(
    include_str!("../../recipes/conform/workloads.js"),
    include_str!("../../recipes/conform/shells.js"),
    include_str!("../../recipes/conform/strip.js"),
    include_str!("../../recipes/conform/bundler.js"),
    include_str!("../../recipes/conform/runner.js"),
);

pub struct Engine {
    pub name: String,
    pub tool: Tool,
    pub program: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub engine: &'a Engine,
    pub mode: Mode,
    /// The rung that is forced, or that the loader should choose.
    pub rung: &'a Rung,
    /// The loader may also choose a higher one.
    pub or_higher: bool,
    pub profile: &'a str,
    /// The workloads to run; `None` is all.
    pub only: Option<&'a [String]>,
}

impl Engine {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.tool.args.iter().flatten());
        command
    }

    pub fn shell(&self) -> Shell {
        let name = self.program.file_stem().unwrap_or_default().to_string_lossy();
        self.tool.shell.unwrap_or(match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "duk" => Shell::Duktape,
            "js" => Shell::SpiderMonkey,
            "jsc" => Shell::JavaScriptCore,
            _ => Shell::Node,
        })
    }
}

impl Job<'_> {
    pub fn run(&self, session: &Session) -> Result<Transcript> {
        let folder = super::temporary_folder()?;
        let script = folder.path().join("job.cjs");
        let text = format!("(function () {{\n{RUNNER}runJob({}, this);\n}})();\n", self.describe(session)?);
        write_new(&script, text.as_bytes())?;
        process::run(self.engine.command().arg(script).current_dir(folder.path()), session.options.limit)
    }

    /// The `job` of `recipes/conform/runner.js`, as an ES5 expression.
    fn describe(&self, session: &Session) -> Result<String> {
        let (index, sources, dist) = (session.index, session.sources, session.options.dist);
        let staged = |name: &String| sources.staged(session.scratch.path(), name);
        let workloads: Vec<_> = sources.workloads.iter().map(staged).collect();
        let fixtures: BTreeMap<_, _> = sources.fixtures.iter().map(|name| (name, staged(name))).collect();
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let is_forced = self.mode != Mode::Chosen;
        let is_bundler_reference = self.mode == Mode::Reference && index.target == Some(Target::Bundler);
        let bundler_entry = session
            .options
            .original
            .glue
            .filter(|_| is_bundler_reference)
            .and_then(|glue| glue.canonicalize().ok());
        let mut job = json!({
            "shell": self.engine.shell(),
            "dist": text(dist),
            "loader": index.loader.file,
            "global": index.loader.global,
            "profile": self.profile,
            "force": is_forced.then_some(&self.rung.name),
            "withoutWasm": is_forced && self.rung.is_javascript(),
            "stripped": self.mode == Mode::Stripped,
            "workloads": workloads.iter().map(|path| text(path)).collect::<Vec<_>>(),
            "fixtures": fixtures.iter().map(|(name, path)| (name, text(path))).collect::<BTreeMap<_, _>>(),
            "only": self.only,
            "bundlerEntry": bundler_entry.map(|entry| text(&entry)),
        });
        if self.engine.shell() == Shell::Duktape {
            let scripts = index.rungs.iter().filter(|rung| rung.is_javascript());
            let scripts = scripts
                .filter_map(|rung| Some(&rung.build_for(self.profile)?.file))
                .chain([&index.loader.file]);
            let paths = scripts.map(|file| dist.join(file)).chain(workloads).chain(fixtures.into_values());
            let files = paths.map(|path| {
                let bytes = fs::read(&path).map_err(|error| Error::io("read", &path, error))?;
                Ok((text(&path), Value::String(bytes.into_iter().map(char::from).collect())))
            });
            job["files"] = Value::Object(files.collect::<Result<_>>()?);
        }
        Ok(job.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"))
    }

    /// `judge` gives each finished workload's case.
    pub fn report(
        &self,
        session: &Session,
        transcript: &Transcript,
        judge: impl Fn(&Finished) -> Case,
    ) -> Run {
        let stopped = || {
            transcript.failure.clone().unwrap_or_else(|| "the engine ended with work still pending".into())
        };
        let mut cases = vec![match &transcript.loaded {
            None => Case::judged("load", 0, Some(stopped())),
            Some(loaded) => {
                let mut higher = session.index.rungs.iter().take_while(|rung| rung.name != self.rung.name);
                let is_higher = higher.any(|rung| rung.name == loaded.rung);
                let is_right = loaded.rung == self.rung.name || (self.or_higher && is_higher);
                let fault = || {
                    format!("the loader chose {}, not {} ({})", loaded.rung, self.rung.name, loaded.reason)
                };
                Case::judged("load", loaded.ms, (!is_right).then(fault))
            }
        }];
        cases.extend(transcript.results.iter().map(judge));
        if transcript.loaded.is_some() && (!transcript.is_done || transcript.failure.is_some()) {
            cases.push(Case::judged(transcript.unfinished.as_deref().unwrap_or("exit"), 0, Some(stopped())));
        }
        self.run_with(transcript, cases)
    }

    pub fn run_with(&self, transcript: &Transcript, cases: Vec<Case>) -> Run {
        let loaded = transcript.loaded.as_ref();
        Run {
            engine: self.engine.name.clone(),
            mode: self.mode,
            rung: loaded.map_or(&self.rung.name, |loaded| &loaded.rung).clone(),
            profile: self.profile.to_owned(),
            reason: loaded.map(|loaded| loaded.reason.clone()).unwrap_or_default(),
            ms: transcript.elapsed.as_millis() as u64,
            cases,
        }
    }
}

/// The reference must meet `expect`, whose keys may be in any order and whose bytes may be a list.
pub fn against_expect(result: &Finished, expect: Option<&Outcome>, allow_newer: bool) -> Case {
    let value = |outcome: &Outcome| match outcome {
        Outcome::Json(text) => {
            Some(serde_json::from_str(text).unwrap_or_else(|_| json!({ "unparsed": text })))
        }
        _ => outcome.bytes().map(Value::from),
    };
    match (&result.outcome, expect) {
        (Outcome::Missing(names), _) => {
            let detail = format!("the package does not export {}", names.join(", "));
            Case::new(&result.name, if allow_newer { Status::Newer } else { Status::Fail }, detail)
        }
        (outcome, Some(expect)) if value(outcome) != value(expect) => case(result, Some(("expect", expect))),
        _ => case(result, None),
    }
}

pub fn against_reference(result: &Finished, reference: &Transcript) -> Case {
    match reference.results.iter().find(|other| other.name == result.name) {
        Some(other) => {
            case(result, (other.outcome != result.outcome).then_some(("reference", &other.outcome)))
        }
        None => Case::judged(&result.name, result.ms, Some("the reference did not run it".to_owned())),
    }
}

fn case(result: &Finished, differs_from: Option<(&str, &Outcome)>) -> Case {
    let fault = match (&result.outcome, differs_from) {
        (Outcome::Error(_) | Outcome::Missing(_), _) => Some(result.outcome.show()),
        (outcome, Some((label, wanted))) => Some(difference(label, &wanted.show(), &outcome.show())),
        (_, None) => None,
    };
    let sha256 = result.outcome.bytes().map(|bytes| hex::encode(Sha256::digest(bytes)));
    Case { sha256, ..Case::judged(&result.name, result.ms, fault) }
}

/// Both values, cut to the part around their first difference.
pub fn difference(label: &str, wanted: &str, got: &str) -> String {
    const SHOWN: usize = 200;
    let same = wanted.chars().zip(got.chars()).take_while(|(a, b)| a == b).count();
    let skipped = same.saturating_sub(SHOWN / 2);
    let [wanted, got] = [wanted, got].map(|text| {
        let mut rest = text.chars().skip(skipped);
        let shown: String = rest.by_ref().take(SHOWN).collect();
        format!(
            "{}{shown}{}",
            if skipped > 0 { "..." } else { "" },
            if rest.next().is_some() { "..." } else { "" }
        )
    });
    format!("it differs at character {same}\n{label:>9}: {wanted}\n{:>9}: {got}", "result")
}

impl Outcome {
    /// What a result's SHA-256 covers.
    fn bytes(&self) -> Option<Vec<u8>> {
        match self {
            Self::Json(text) => Some(text.clone().into_bytes()),
            Self::Hex(digits) => hex::decode(digits).ok(),
            Self::Error(_) | Self::Missing(_) => None,
        }
    }

    fn show(&self) -> String {
        match self {
            Self::Json(text) => text.clone(),
            Self::Hex(digits) => format!("bytes {digits}"),
            Self::Error(message) => format!("it threw {message}"),
            Self::Missing(names) => format!("this build does not export {}", names.join(", ")),
        }
    }
}
