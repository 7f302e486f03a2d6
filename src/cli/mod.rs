//! The commands, and what they print.

mod allocator;
mod graph;
mod init;
mod inspect;
mod make;
mod record;
mod summary;
mod test;
mod ui;
mod watch;
mod why;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};

pub use make::BuildArgs;
pub use ui::Ui;

use crate::error::{Error, Result};
use crate::graph::Cache;
use crate::manifest::{self, Manifest, Size};

/// A worker that waits inside one node runs others on the same stack, so rayon's 2 MiB is tight.
const WORKER_STACK: usize = 16 << 20;

/// Derives builds of a WebAssembly package that give the same results on engines from 2014 to today
#[derive(Parser)]
#[command(
    name = "reach",
    version,
    after_help = "Exit status: 0 done; 1 a check failed; 2 bad input, or it could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only errors and what was asked for
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
    /// The number of threads [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", display_order = 100)]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Write ./reach.toml for the package in a folder
    Init(init::Args),
    /// Build every rung, the loader and manifest.json
    Make(make::Args),
    /// Build, and write every node's hash into the manifest's [record]
    Record(record::RecordArgs),
    /// Build, and run the workloads on every rung, profile and pinned engine
    Test(test::Args),
    /// Check a deployed folder against the record
    Verify(record::VerifyArgs),
    /// Show a module's features, the oldest engines that run it, and its sizes
    Inspect(inspect::Args),
    /// Print the nodes of the build and their edges
    Graph(graph::Args),
    /// Print the chain that keeps a function in a profile
    Why(why::Args),
    /// Empty the build cache
    Clean(CleanArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ManifestArgs {
    /// The manifest
    #[arg(long, value_name = "FILE", default_value = manifest::FILE_NAME, value_hint = ValueHint::FilePath)]
    manifest_path: PathBuf,
}

impl ManifestArgs {
    pub fn load(&self) -> Result<Manifest> {
        Manifest::load(&self.manifest_path)
    }
}

#[derive(Args)]
struct CacheArgs {
    /// The build cache [default: $REACH_CACHE_DIR, or .reach-cache beside the manifest]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    cache_dir: Option<PathBuf>,
}

impl CacheArgs {
    fn dir(&self, manifest: &ManifestArgs) -> PathBuf {
        let variable = std::env::var_os("REACH_CACHE_DIR").filter(|dir| !dir.is_empty());
        self.cache_dir
            .clone()
            .or(variable.map(PathBuf::from))
            .unwrap_or_else(|| manifest::file_at(&manifest.manifest_path).with_file_name(".reach-cache"))
    }
}

#[derive(Args)]
struct CleanArgs {
    #[command(flatten)]
    manifest: ManifestArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

pub fn run() -> ExitCode {
    allocator::tune();
    let cli = Cli::parse();
    let ui = Ui::new(cli.quiet);
    // On a worker, a command starts parallel work without handing it to another thread and sleeping.
    match start_threads(cli.jobs).and_then(|()| rayon::scope(|_| dispatch(cli.command, &ui))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            ui.error(&error);
            ExitCode::from(error.kind as u8)
        }
    }
}

fn start_threads(jobs: Option<NonZeroUsize>) -> Result<()> {
    const MOST_THREADS: usize = 256;
    rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS)))
        .stack_size(WORKER_STACK)
        .build_global()
        .map_err(|error| {
            Error::input(format!("cannot start threads: {error}")).remedy("ask for fewer with -j")
        })
}

fn dispatch(command: Command, ui: &Ui) -> Result<()> {
    match command {
        Command::Init(args) => init::run(args, ui),
        Command::Make(args) => make::run(args, ui),
        Command::Record(args) => record::record(args, ui),
        Command::Test(args) => test::run(args, ui),
        Command::Verify(args) => record::verify(args, ui),
        Command::Inspect(args) => inspect::run(args, ui),
        Command::Graph(args) => graph::run(args, ui),
        Command::Why(args) => why::run(args, ui),
        Command::Clean(args) => {
            let dir = args.cache.dir(&args.manifest);
            ui.status("Removed", format!("{} from {}", Size(Cache::clean(&dir)?), dir.display()));
            Ok(())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reach", &mut script);
            ui.report(String::from_utf8_lossy(&script).trim_end())
        }
    }
}
