//! `reach graph`.

use super::ui::{row, table};
use super::{ManifestArgs, Ui};
use crate::build;
use crate::error::Result;
use crate::graph::{Graph, Node, NodeId};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    manifest: ManifestArgs,
    /// Print Graphviz's DOT, not text
    #[arg(long)]
    dot: bool,
}

pub fn run(args: Args, ui: &Ui) -> Result<()> {
    ui.report(build::with_graph(&args.manifest.load()?, if args.dot { dot } else { text })?)
}

fn shown<'g>(graph: &'g Graph<'_>) -> impl Iterator<Item = (NodeId, &'g Node<'g>)> {
    graph.nodes().filter(|(_, node)| !node.is_measurement)
}

fn inputs<'g>(graph: &'g Graph<'_>, node: &Node<'_>) -> Vec<&'g str> {
    let inputs = node.inputs.iter().map(|id| &graph[*id]);
    inputs.filter(|input| !input.is_measurement).map(|input| input.name.as_str()).collect()
}

fn text(graph: &Graph<'_>) -> String {
    let mut rows = vec![row([&"node", &"writes", &"reads"])];
    for (_, node) in shown(graph) {
        rows.push(row([&node.name, &node.file.as_deref().unwrap_or("-"), &inputs(graph, node).join(", ")]));
    }
    table("<<<", &rows)
}

fn dot(graph: &Graph<'_>) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    let mut lines = vec!["digraph reach {".to_owned(), "  rankdir=LR;".to_owned()];
    for (_, node) in shown(graph) {
        let name = quoted(&node.name);
        lines.push(match &node.file {
            Some(file) if *file == node.name => format!("  {name} [shape=box];"),
            Some(file) => {
                format!("  {name} [shape=box, label={}];", quoted(&format!("{}\n{file}", node.name)))
            }
            None => format!("  {name};"),
        });
        lines.extend(inputs(graph, node).into_iter().map(|input| format!("  {} -> {name};", quoted(input))));
    }
    lines.join("\n") + "\n}"
}
