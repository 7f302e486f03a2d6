//! `reach inspect`.

use std::path::PathBuf;

use clap::ValueHint;

use super::Ui;
use super::ui::{row, table};
use crate::build::inspect::{self, Report};
use crate::error::Result;
use crate::manifest::Size;

#[derive(clap::Args)]
pub struct Args {
    /// A WebAssembly module, or a folder that `reach make` wrote
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, ui: &Ui) -> Result<()> {
    let report = inspect::report(&args.file)?;
    ui.report(if args.json { format!("{:#}", serde_json::json!(report)) } else { text(&report) })
}

fn text(report: &Report) -> String {
    let sizes = &report.sizes;
    let mut parts = vec![format!(
        "{}\n  {} raw, {} gzip, {} brotli\n  {} functions in {}, {} of data, {} of custom sections; {} imports, {} exports",
        report.file,
        Size(sizes.raw),
        Size(sizes.gzip),
        Size(sizes.brotli),
        report.functions,
        Size(sizes.code),
        Size(sizes.data),
        Size(sizes.custom),
        report.imports,
        report.exports,
    )];

    let mut rows = vec![row([&"proposal", &"uses", &"for example in"])];
    for usage in &report.features {
        rows.push(row([&usage.name, &usage.count, &usage.example.as_deref().unwrap_or("a declaration")]));
    }
    let features = if report.features.is_empty() {
        "  none beyond MVP WebAssembly".to_owned()
    } else {
        table("<><", &rows)
    };
    parts.push(format!("Features\n{features}"));
    if !report.refused.is_empty() {
        parts.push(format!("What reach cannot lower\n  {}", report.refused.join("\n  ")));
    }

    let first = &report.rungs[0];
    let titles = first.oldest.keys().chain(first.adds.keys());
    let mut rows = vec![["rung".to_owned()].into_iter().chain(titles.cloned()).collect::<Vec<_>>()];
    for rung in &report.rungs {
        let versions = rung.oldest.values().map(|version| version.clone().unwrap_or_else(|| "-".to_owned()));
        let years = rung.adds.values().map(|years| match years[..] {
            [] => "-".to_owned(),
            [year] => year.to_string(),
            [first, .., last] => format!("{first}-{last}"),
        });
        rows.push([rung.name.clone()].into_iter().chain(versions).chain(years).collect());
    }
    let engines = table(&"<".repeat(rows[0].len()), &rows);
    parts.push(format!("Oldest engines, and the television model years that each rung adds\n{engines}"));

    if let Some(files) = &report.files {
        let mut rows = vec![row([&"file", &"raw", &"gzip", &"brotli"])];
        for (name, file) in files {
            if let (Some(gzip), Some(brotli)) = (file.gzip, file.brotli) {
                rows.push(row([name, &Size(file.raw), &Size(gzip), &Size(brotli)]));
            }
        }
        parts.push(format!("Files\n{}", table("<>>>", &rows)));
    }
    if let Some(services) = &report.host_services {
        let list = if services.is_empty() { "none".to_owned() } else { services.join(", ") };
        parts.push(format!("Host services that the package still needs\n  {list}"));
    }
    parts.join("\n\n")
}
