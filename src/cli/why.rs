//! `reach why`.

use super::{ManifestArgs, Ui};
use crate::build;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// One of the manifest's profiles
    profile: String,
    /// A name that a page calls, a function of the glue, or a wasm function's name or index
    name: String,
    #[command(flatten)]
    manifest: ManifestArgs,
}

pub fn run(Args { profile, name, manifest }: Args, ui: &Ui) -> Result<()> {
    ui.report(match build::why(&manifest.load()?, &profile, &name)? {
        Some(chain) => format!("the profile `{profile}` keeps `{name}`:\n     {}", chain.join("\n  -> ")),
        None => format!("the profile `{profile}` drops `{name}`"),
    })
}
