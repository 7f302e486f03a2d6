//! The programs that reach is measured against.

use std::path::{Path, PathBuf};
use std::process::Command;

/// `wasm-opt`, `wasm2js` or `wasm-metadce` of native binaryen 121, or `esbuild`. The first call installs
/// them from conda-forge, unless `REACH_BASELINE` names a folder that has them.
pub fn program(name: &str) -> Command {
    let bin = std::env::var_os("REACH_BASELINE").map_or_else(install, PathBuf::from);
    Command::new(bin.join(name))
}

fn install() -> PathBuf {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("baseline");
    if !prefix.join("bin/wasm2js").exists() {
        let create = |client| {
            let mut command = Command::new(client);
            command.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
            command.arg("--prefix").arg(&prefix).args(["binaryen=121", "esbuild"]).status().ok()
        };
        let status = ["micromamba", "mamba", "conda"].into_iter().find_map(create);
        assert!(status.expect("the baseline needs micromamba, mamba or conda on PATH").success());
    }
    prefix.join("bin")
}
