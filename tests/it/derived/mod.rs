//! Derives a bare module for one rung in this process, and runs scripts over the results on a real engine.

pub mod bits;

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reach::wasm::{Feature, Features, Module, Scan};
use reach::{js, lower};
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use crate::support::{NODES, node, repo};

pub const CURRENT: &str = NODES[NODES.len() - 1].0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rung {
    Original,
    L1,
    L2,
    J,
    /// J, keeping the guards that were proven redundant. One that would have fired is an error.
    Verify,
}

impl Rung {
    /// The derived rungs, or those that the variable `REACH_RUNG` lists.
    pub fn selected() -> Vec<Rung> {
        let names = std::env::var("REACH_RUNG").unwrap_or("L1,L2,J,Verify".into());
        let named = |name| {
            let mut rungs = [Rung::Original, Rung::L1, Rung::L2, Rung::J, Rung::Verify].into_iter();
            rungs
                .find(|rung| format!("{rung:?}") == name)
                .expect("REACH_RUNG lists L1, L2, J, Verify or Original")
        };
        names.split(',').map(named).collect()
    }

    pub fn is_javascript(self) -> bool {
        matches!(self, Rung::J | Rung::Verify)
    }

    /// A current Node, and the oldest that takes this rung.
    pub fn engines(self) -> &'static [&'static str] {
        match self {
            Rung::Original | Rung::Verify => &[CURRENT],
            Rung::L1 => &[CURRENT, "12.22.6"],
            Rung::L2 => &[CURRENT, "8.10.0"],
            Rung::J => &[CURRENT, "0.12.18"],
        }
    }

    /// What `instantiate` in `tests/fixtures/derived/engine.js` takes. A refusal or panic is passed on as text.
    pub fn derive(self, wasm: &[u8]) -> Value {
        match std::panic::catch_unwind(|| self.try_derive(wasm)) {
            Ok(Ok(derived)) => derived,
            Ok(Err(error)) => json!({ "refused": error.to_string() }),
            Err(_) => json!({ "refused": "reach panicked" }),
        }
    }

    fn try_derive(self, wasm: &[u8]) -> reach::error::Result<Value> {
        use Feature::{BulkMemory, MutableGlobals, NontrappingFptoint, SignExt};
        let features = match self {
            Rung::Original => return Ok(json!({ "wasm": BASE64_STANDARD.encode(wasm) })),
            Rung::L1 => Features::of(&[MutableGlobals, SignExt, NontrappingFptoint, BulkMemory]),
            Rung::L2 => Features::MVP,
            Rung::J | Rung::Verify => js::FEATURES,
        };
        let target = lower::Target { features, javascript: self.is_javascript() };
        let module = Module::parse(wasm)?;
        let scan = Scan::of(&module)?;
        let lowered = lower::lower(&module, &scan, &target, &lower::Options::default())?;
        let adapter = lower::bare_adapter(&module, &scan, &target)?;
        let options = js::Options { verify: self == Rung::Verify, ..js::Options::default() };
        Ok(if target.javascript {
            json!({ "adapter": adapter, "engine": js::compile(&lowered.wasm, &options)?.script })
        } else {
            json!({ "adapter": adapter, "wasm": BASE64_STANDARD.encode(&lowered.wasm) })
        })
    }
}

/// Runs the script `tests/fixtures/DRIVER` on `job`, and returns the JSON that it wrote. The variable
/// `REACH_KEEP` names a folder in which to keep the job, for running the driver by hand.
pub fn drive(version: &str, driver: &str, label: &str, job: &Value) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let [job_file, report, log] = ["job.json", "report.json", "log"].map(|file| folder.path().join(file));
    fs::write(&job_file, job.to_string()).unwrap();
    if let Some(kept) = std::env::var_os("REACH_KEEP") {
        fs::create_dir_all(&kept).unwrap();
        fs::copy(&job_file, std::path::Path::new(&kept).join(label.replace('/', "-") + ".json")).unwrap();
    }
    let mut child = Command::new(node(version))
        .arg(repo("tests/fixtures").join(driver))
        .arg(&job_file)
        .stdout(File::create(&report).unwrap())
        .stderr(File::create(&log).unwrap())
        .spawn()
        .unwrap();
    let Some(status) = child.wait_timeout(Duration::from_secs(240)).unwrap() else {
        child.kill().unwrap();
        child.wait().unwrap();
        return Err("the engine hung".into());
    };
    serde_json::from_slice(&fs::read(report).unwrap()).map_err(|_| {
        let log = String::from_utf8_lossy(&fs::read(log).unwrap()).chars().take(2000).collect::<String>();
        format!("the engine stopped ({status}): {log}")
    })
}
