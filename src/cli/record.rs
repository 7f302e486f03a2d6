//! `reach record` and `reach verify`.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueHint;

use super::ui::count;
use super::{BuildArgs, ManifestArgs, Ui};
use crate::build::Policy;
use crate::error::{Error, Result};
use crate::{files, record};

#[derive(clap::Args)]
#[command(mut_arg("locked", |locked| locked.hide(true)))]
pub struct RecordArgs {
    #[command(flatten)]
    build: BuildArgs,
    /// The commit that the package was built from [default: HEAD of the repository that holds it]
    #[arg(long)]
    commit: Option<String>,
    /// How the package was built or obtained, such as the command [default: from its package.json]
    #[arg(long, value_name = "TEXT")]
    how: Option<String>,
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// The deployed folder
    #[arg(value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    #[command(flatten)]
    manifest: ManifestArgs,
}

pub fn record(args: RecordArgs, ui: &Ui) -> Result<()> {
    if args.build.locked {
        return Err(Error::input("--locked forbids changing the record").remedy("use `reach make --locked`"));
    }
    let manifest = args.build.manifest.load()?;
    let outcome = args.build.run(&manifest, &[], Policy::Rewrite, ui)?;
    // What was said of a package stays true of it, and of no other.
    let (commit, how) = match manifest.record.filter(|record| record.inputs == outcome.made.inputs) {
        Some(record) => (record.commit, record.how),
        None => origin(&manifest.package.wasm.path),
    };
    let (commit, how) = (args.commit.or(commit), args.how.or(how));
    let changed = record::write(&manifest.path, &outcome.made, commit.as_deref(), how.as_deref())?;
    let (nodes, path) = (count(outcome.made.nodes.len(), "node"), manifest.path.display());
    ui.status("Recorded", format_args!("{nodes} in {path}{}", if changed { "" } else { ", as before" }));
    Ok(())
}

/// The commit and the npm package that the module's surroundings name, where they name any.
fn origin(wasm: &Path) -> (Option<String>, Option<String>) {
    let wasm = std::path::absolute(wasm).unwrap_or_default();
    let package = crate::build::find::package_json(files::folder_of(&wasm));
    let field = |name: &str| Some(package.as_ref()?[name].as_str()?.to_owned());
    let how = field("name").zip(field("version")).map(|(name, version)| format!("package {name}@{version}"));
    // An installed package was not built from the repository around it.
    if wasm.iter().any(|part| part == "node_modules") {
        return (field("gitHead"), how);
    }
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(files::folder_of(&wasm)).output();
    let head = head.ok().filter(|head| head.status.success());
    (head.map(|head| String::from_utf8_lossy(&head.stdout).trim().to_owned()), how)
}

pub fn verify(args: VerifyArgs, ui: &Ui) -> Result<()> {
    let manifest = args.manifest.load()?;
    let record = manifest.record.as_ref().ok_or_else(|| {
        Error::input("the manifest has no [record] to verify against")
            .in_file(manifest.path.display())
            .remedy("run `reach record`")
    })?;
    let files = record::verify(record, &args.dir)?;
    ui.status(
        "Verified",
        format_args!("{} in {} against the record", count(files.len(), "file"), args.dir.display()),
    );
    Ok(())
}
