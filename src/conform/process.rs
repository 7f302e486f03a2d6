//! Runs one engine process under a time limit, and reads the events that `recipes/conform` prints.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use wait_timeout::ChildExt;

use crate::error::{Error, Result};

const EVENT_PREFIX: &str = "@reach ";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Json(String),
    /// The bytes of a `Uint8Array`.
    Hex(String),
    Error(String),
    /// The exports that the workload needs and the package lacks.
    Missing(Vec<String>),
}

#[derive(Debug, Deserialize)]
pub struct Workload {
    pub name: String,
    pub profile: Option<String>,
    pub needs: Vec<String>,
    pub expect: Option<Outcome>,
}

#[derive(Debug, Deserialize)]
pub struct Loaded {
    pub rung: String,
    pub reason: String,
    pub ms: u64,
}

#[derive(Debug, Deserialize)]
pub struct Finished {
    pub name: String,
    pub outcome: Outcome,
    pub ms: u64,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Declared { workloads: Vec<Workload> },
    Loaded(Loaded),
    Start { name: String },
    Result(Finished),
    Failed { message: String },
    Done,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub declared: Vec<Workload>,
    pub loaded: Option<Loaded>,
    pub results: Vec<Finished>,
    /// The workload that started and did not finish.
    pub unfinished: Option<String>,
    pub is_done: bool,
    /// Why the process failed, with the last of what it printed.
    pub failure: Option<String>,
    pub elapsed: Duration,
}

pub fn run(command: &mut Command, limit: Duration) -> Result<Transcript> {
    let program = command.get_program().to_owned();
    let cannot_run = |error| Error::io("run", program.as_ref(), error);
    // Unlike a pipe, a file never fills up, and what was written survives a kill.
    let mut log = tempfile::tempfile().map_err(cannot_run)?;
    let stream = || log.try_clone().map_err(cannot_run);
    command.stdin(Stdio::null()).stdout(stream()?).stderr(stream()?).env_remove("NODE_OPTIONS");

    let started = Instant::now();
    let mut child = command.spawn().map_err(cannot_run)?;
    let status = child.wait_timeout(limit).map_err(cannot_run)?;
    if status.is_none() {
        child.kill().and_then(|()| child.wait()).map_err(cannot_run)?;
    }
    let mut transcript = Transcript { elapsed: started.elapsed(), ..Transcript::default() };
    let mut output = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut output)).map_err(cannot_run)?;
    let output = String::from_utf8_lossy(&output);

    let mut printed = Vec::new();
    for line in output.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix(EVENT_PREFIX).and_then(|event| serde_json::from_str(event).ok()) {
            Some(event) => transcript.note(event),
            None => printed.push(&line[..line.floor_char_boundary(300)]),
        }
    }
    let ending = match status {
        None => Some(format!("it ran past the time limit of {} s", limit.as_secs())),
        Some(status) if !status.success() => Some(format!("the engine ended with {status}")),
        Some(_) => None,
    };
    if let Some(ending) = transcript.failure.take().or(ending) {
        let last_lines = &printed[printed.len().saturating_sub(20)..];
        transcript.failure = Some([&[&*ending], last_lines].concat().join("\n"));
    }
    Ok(transcript)
}

impl Transcript {
    fn note(&mut self, event: Event) {
        match event {
            Event::Declared { workloads } => self.declared = workloads,
            Event::Loaded(loaded) => self.loaded = Some(loaded),
            Event::Start { name } => self.unfinished = Some(name),
            Event::Result(result) => {
                self.unfinished = None;
                self.results.push(result);
            }
            Event::Failed { message } => self.failure = Some(message),
            Event::Done => self.is_done = true,
        }
    }
}
