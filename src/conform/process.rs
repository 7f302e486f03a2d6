//! Runs one engine process under a time limit, and reads the events that `recipes/conform` prints.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use wait_timeout::ChildExt;

use crate::error::{Error, Result};

const EVENT_PREFIX: &str = "@reach ";
const DONE: &[u8] = b"\n@reach {\"event\":\"done\"}";
const POLL: Duration = Duration::from_millis(5);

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
    let log = tempfile::NamedTempFile::new().map_err(cannot_run)?;
    let (mut reader, log) = (log.reopen().map_err(cannot_run)?, log.into_file());
    let stream = || log.try_clone().map_err(cannot_run);
    command.stdin(Stdio::null()).stdout(stream()?).stderr(stream()?).env_remove("NODE_OPTIONS");

    let (started, mut output) = (Instant::now(), Vec::new());
    let mut child = command.spawn().map_err(cannot_run)?;
    // An engine that is done need not exit by itself. Node waits for its compilers first, and can deadlock there.
    let (status, is_done) = loop {
        let status = child.wait_timeout(POLL).map_err(cannot_run)?;
        reader.read_to_end(&mut output).map_err(cannot_run)?;
        let is_done = output.trim_ascii_end().ends_with(DONE);
        if status.is_some() || is_done || started.elapsed() >= limit {
            break (status, is_done);
        }
    };
    child.kill().and_then(|()| child.wait()).map_err(cannot_run)?;
    let mut transcript = Transcript { elapsed: started.elapsed(), ..Transcript::default() };
    let output = String::from_utf8_lossy(&output);

    let mut printed = Vec::new();
    for line in output.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix(EVENT_PREFIX).and_then(|event| serde_json::from_str(event).ok()) {
            Some(event) => transcript.note(event),
            None => printed.push(&line[..line.floor_char_boundary(300)]),
        }
    }
    let ending = match status {
        _ if is_done => None,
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
