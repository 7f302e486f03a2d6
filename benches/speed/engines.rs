//! Runs one build of a package on one engine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use crate::builds::Builds;
use crate::support;

#[derive(Clone, Copy, PartialEq)]
pub struct Engine {
    pub name: &'static str,
    /// `None` for Duktape.
    node: Option<&'static str>,
    has_jit: bool,
}

pub const CURRENT: Engine = Engine { name: "node-24", node: Some("24.16.0"), has_jit: true };
/// The first three make the headline figures.
pub const ENGINES: [Engine; 5] = [
    Engine { name: "node-0.12", node: Some("0.12.18"), has_jit: true },
    CURRENT,
    Engine { name: "jitless", node: Some("24.16.0"), has_jit: false },
    Engine { name: "node-8.0", node: Some("8.0.0"), has_jit: true },
    Engine { name: "duktape", node: None, has_jit: false },
];

#[derive(Clone, Copy)]
pub enum Side<'a> {
    /// A script that holds the whole package.
    Script(&'a Path),
    /// A rung, through the loader.
    Rung(&'a str),
    /// L2 on polywasm.
    Polywasm,
}

#[derive(Deserialize, Clone)]
pub struct Timing {
    pub first_ms: f64,
    pub warm_ms: f64,
    digests: [i32; 2],
}

/// Each side's best of `rounds`, taken in turns. A side that fails, or whose results differ from the
/// first side's, gives the reason.
pub fn in_turns(engine: Engine, builds: &Builds, sides: &[Side], rounds: u32) -> Vec<Result<Timing, String>> {
    let mut best: Vec<_> = sides.iter().map(|&side| run(engine, builds, side)).collect();
    for _ in 1..rounds {
        for (best, &side) in best.iter_mut().zip(sides) {
            if let Ok(best) = best
                && let Ok(next) = run(engine, builds, side)
            {
                (best.first_ms, best.warm_ms) =
                    (best.first_ms.min(next.first_ms), best.warm_ms.min(next.warm_ms));
            }
        }
    }
    let expected = best[0].as_ref().ok().map(|timing| timing.digests);
    let agrees = |timing: &Timing| expected.is_none_or(|digests| digests == timing.digests);
    best.into_iter()
        .map(|timing| timing.and_then(|timing| agrees(&timing).then_some(timing).ok_or("differs".into())))
        .collect()
}

fn run(engine: Engine, builds: &Builds, side: Side) -> Result<Timing, String> {
    let (script, rung, polywasm) = match side {
        Side::Script(script) => (script, None, None),
        Side::Rung(rung) => (builds.loader.as_path(), Some(rung), None),
        Side::Polywasm => (builds.loader.as_path(), Some("L2"), Some(polywasm())),
    };
    let job = json!({
        "name": builds.id, "script": script, "rung": rung, "polywasm": polywasm, "workloads": builds.workloads,
        "runs": if engine.has_jit { 3 } else { 1 }, "milliseconds": if engine.has_jit { 2000 } else { 0 },
    });
    let driver = builds.folder.join("driver.js");
    fs::write(&driver, format!("var job = {job};\n{}", include_str!("driver.js"))).unwrap();
    let mut command = Command::new(engine.node.map_or("duk".into(), support::node));
    match engine.node {
        Some(_) => command.args((!engine.has_jit).then_some("--jitless")).arg(&driver),
        None => command.args([&driver, &builds.workloads, script]).args(["-e", "drive()"]),
    };
    let ran = support::run(&mut command);
    let line = ran.stdout.lines().last().unwrap_or_default();
    serde_json::from_str(line).map_err(|_| {
        let cause = ran.stderr.lines().find(|line| line.contains("Error") && line.len() < 200);
        format!("fails: {}", cause.unwrap_or("no result"))
    })
}

fn polywasm() -> PathBuf {
    const SHA256: &str = "810a536198bf07671fb9ff95f26efbed7dd4e07907e8434c1048275ec0abf7b3";
    support::npm_package("polywasm@0.2.0", SHA256, "index.js").join("index.js")
}
