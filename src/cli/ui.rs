//! Reports go to standard output, and messages to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Problem, Result};
use crate::graph::Progress;

pub struct Ui {
    pub quiet: bool,
    is_terminal: bool,
    bar: Mutex<Option<ProgressBar>>,
}

impl Ui {
    pub fn new(quiet: bool) -> Self {
        let is_terminal =
            io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { quiet, is_terminal, bar: Mutex::default() }
    }

    /// A reader that stops early, as `head` does, is no error.
    pub fn report(&self, text: impl Display) -> Result<()> {
        match writeln!(io::stdout().lock(), "{text}") {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::input(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Printed even with `--quiet`. Colours are dropped off a terminal and under `NO_COLOR`.
    pub fn say(&self, text: impl Display) {
        self.end_progress();
        _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
    }

    pub fn message(&self, text: impl Display) {
        if !self.quiet {
            self.say(text);
        }
    }

    pub fn status(&self, word: &str, text: impl Display) {
        self.labelled(AnsiColor::Green, word, text);
    }

    pub fn note(&self, text: impl Display) {
        self.labelled(AnsiColor::Yellow, "note:", text);
    }

    fn labelled(&self, colour: AnsiColor, word: &str, text: impl Display) {
        let style = Style::new().bold().fg_color(Some(colour.into()));
        self.message(format_args!("{style}{word}{style:#} {text}"));
    }

    pub fn error(&self, error: &Error) {
        let problems: Vec<String> = error.problems.iter().map(render).collect();
        self.say(problems.join("\n\n"));
    }

    pub fn progress(&self, progress: Progress<'_>) {
        if self.quiet {
            return;
        }
        if !self.is_terminal {
            if let Some(node) = progress.started.filter(|node| !node.is_measurement) {
                self.say(format_args!("building {}", node.name));
            }
            return;
        }
        let mut bar = self.bar.lock().expect("drawing does not panic");
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{elapsed:>3} [{bar:24}] {pos}/{len} {wide_msg}");
            let bar =
                ProgressBar::no_length().with_style(style.expect("a valid template").progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(250));
            bar
        });
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.running.join(", "));
    }

    pub fn end_progress(&self) {
        if let Some(bar) = self.bar.lock().expect("drawing does not panic").take() {
            bar.finish_and_clear();
        }
    }
}

fn render(problem: &Problem) -> String {
    let (title, detail) = problem.cause.split_once('\n').unwrap_or((&problem.cause, ""));
    let mut group = Group::with_title(Level::ERROR.primary_title(title));
    let origin: Vec<&str> =
        [&problem.file, &problem.place].into_iter().flatten().map(String::as_str).collect();
    if let Some((text, span)) = &problem.excerpt {
        let start = text.floor_char_boundary(span.start);
        let span = start..text.floor_char_boundary(span.end).max(start);
        let snippet = Snippet::source(text.as_str()).path(problem.file.as_deref());
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    } else if !origin.is_empty() {
        group = group.element(Origin::path(origin.join(", ")));
    }
    group = group.elements(detail.lines().map(|line| Level::NOTE.no_name().message(line)));
    group = group.elements(problem.remedy.iter().map(|remedy| Level::HELP.message(remedy)));
    Renderer::styled().render(&[group]).to_string()
}

/// Lines up `rows` in columns. `align` has `<` or `>` for each.
pub fn table(align: &str, rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..align.len()).map(|column| width(column).unwrap_or(0)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(align.chars()).map(|((cell, width), side)| match side {
            '>' => format!("  {cell:>width$}"),
            _ => format!("  {cell:<width$}"),
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn row<const N: usize>(cells: [&dyn Display; N]) -> Vec<String> {
    cells.iter().map(ToString::to_string).collect()
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
