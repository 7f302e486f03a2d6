//! `reach init`.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::{ManifestArgs, Ui};
use crate::build::find::{self, Candidate};
use crate::error::{Error, Result};
use crate::files;
use crate::manifest::{self, Manifest, Source};

#[derive(clap::Args)]
pub struct Args {
    /// A wasm-pack folder, an npm package, a folder with one module, or the module itself
    #[arg(default_value = ".", value_hint = ValueHint::AnyPath)]
    dir: PathBuf,
    /// The package's name, which its files take [default: from the module's file]
    #[arg(long)]
    name: Option<String>,
    /// wasm-bindgen's JS entry [default: found beside the module]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    glue: Option<PathBuf>,
    #[command(flatten)]
    manifest: ManifestArgs,
}

pub fn run(args: Args, ui: &Ui) -> Result<()> {
    let path = manifest::file_at(&args.manifest.manifest_path);
    if path.symlink_metadata().is_ok() {
        return Err(Error::input(format!("{} already exists", path.display()))
            .remedy("edit it, or move it away first; reach never overwrites a manifest"));
    }
    let wasm = choose(find::modules(&args.dir)?, &args.dir, ui)?;
    let mut package = Candidate::of(&wasm, &args.dir, args.glue.as_deref())?;
    package.name = args.name.unwrap_or(package.name);
    let text = text(&package, files::folder_of(&path))?;
    Manifest::parse(&Source::new(path.display().to_string(), &text), &path)?;
    let write = || {
        let mut staged = tempfile::Builder::new()
            .prefix(".reach-")
            .make_in(files::folder_of(&path), |path| File::create_new(path))?;
        staged.write_all(text.as_bytes())?;
        staged.persist_noclobber(&path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| Error::io("write", &path, error))?;
    ui.status("Wrote", format_args!("{} for {}; now run `reach make`", path.display(), describe(&package)));
    if let Some(doubt) = &package.doubt {
        ui.note(doubt);
    }
    Ok(())
}

fn describe(package: &Candidate) -> String {
    let glue = package.glue.as_ref().and_then(|glue| glue.file_name());
    let glue = glue.map_or("a bare module".to_owned(), |glue| format!("glue: {}", glue.display()));
    format!("{} ({glue})", package.wasm.display())
}

fn choose(mut candidates: Vec<PathBuf>, dir: &Path, ui: &Ui) -> Result<PathBuf> {
    if candidates.len() == 1 {
        return Ok(candidates.remove(0));
    }
    let lines =
        candidates.iter().zip(1..).map(|(candidate, number)| format!("{number}. {}", candidate.display()));
    let list = format!("{} holds several modules\n{}", dir.display(), lines.collect::<Vec<_>>().join("\n"));
    if io::stdin().is_terminal() {
        ui.say(&list);
        loop {
            _ = write!(io::stderr(), "Which one? [1] ");
            let Some(Ok(answer)) = io::stdin().lines().next() else { break };
            let number = if answer.trim().is_empty() { Ok(1) } else { answer.trim().parse::<usize>() };
            if let Some(number) = number.ok().filter(|number| (1..=candidates.len()).contains(number)) {
                return Ok(candidates.swap_remove(number - 1));
            }
        }
    }
    Err(Error::input(list).remedy(format!("name one, as in `reach init {}`", candidates[0].display())))
}

fn text(package: &Candidate, folder: &Path) -> Result<String> {
    let line = |key: &str, value: &str| format!("{key} = {}\n", toml::Value::from(value));
    let mut text = "[package]\n".to_owned() + &line("name", &package.name);
    if let Some(glue) = &package.glue {
        text += &line("glue", &from(folder, glue)?);
    }
    text += &line("wasm", &from(folder, &package.wasm)?);
    Ok(text)
}

/// `file` as a manifest in `folder` names it: relative where it is below, or was given so from here.
fn from(folder: &Path, file: &Path) -> Result<String> {
    let absolute = |path: &Path| std::path::absolute(path).map_err(|error| Error::io("find", path, error));
    let (folder, whole) = (absolute(folder)?, absolute(file)?);
    let path = whole.strip_prefix(&folder).unwrap_or(&whole);
    let text = path.to_str().ok_or_else(|| {
        Error::input(format!("the path {} is not Unicode", path.display()))
            .remedy("rename the file or folder")
    })?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}
