//! Follows the examples of a page of the docs, with the package of record in `pkg/`.
//!
//! A `toml` block that has `[package]` is the manifest, one that opens with `# PATH` is that file, and any
//! other is added to the manifest. In a `console` block each `$ reach` line is run, and must print the lines
//! below it, apart from digits, spacing and `...`.

use super::Project;
use crate::support;

fn follow(page: &str) -> Project {
    let project = Project::empty();
    project.copy(&support::repo("dist-record"), "pkg");
    let text = std::fs::read_to_string(support::repo(page)).unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", toml) => match toml.lines().next().and_then(|line| line.strip_prefix("# ")) {
                Some(file) if file.ends_with(".toml") => project.write(file, toml),
                _ if toml.contains("[package]") => project.write("reach.toml", toml),
                _ => project.append(toml),
            },
            ("console", session) => {
                format!("\n{session}").split("\n$ reach ").skip(1).for_each(|step| run(&project, step))
            }
            _ => {}
        }
    }
    project
}

fn run(project: &Project, step: &str) {
    let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
    let ran = project.reach(line);
    let printed = format!("{}{}", ran.stdout, ran.stderr);
    assert_eq!(ran.code != Some(0), expected.contains("error: "), "reach {line}\n{printed}");
    let blur = |line: &str| {
        let words = line.split_whitespace().filter(|word| !matches!(*word, "B" | "KB" | "MB" | "ms" | "s"));
        words.collect::<String>().replace(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'), "")
    };
    let mut printed_lines = printed.lines().map(blur);
    for wanted in expected.lines().filter(|line| !blur(line).is_empty()) {
        assert!(
            printed_lines.any(|line| line == blur(wanted)),
            "reach {line} did not print\n{wanted}\nbut\n{printed}"
        );
    }
}

#[test]
fn the_manifest_page() {
    let index = follow("docs/manifest.md").index();
    assert_eq!((index.loader.global.as_str(), index.patches["short-error"]), ("Receipts", 1));
}

#[test]
fn the_commands_page() {
    assert!(follow("docs/commands.md").read("reach.toml").contains("[record]"));
}

#[test]
fn the_profiles_page() {
    let project = follow("docs/profiles.md");
    let refusal = project.evaluate("0.12.18", "{ profile: 'receipt' }", "api.digest_text('abc')");
    let page = std::fs::read_to_string(support::repo("docs/profiles.md")).unwrap();
    assert!(page.contains(refusal.strip_prefix("J ").unwrap()), "{refusal}");
    let digest = |node, profile| {
        project.evaluate(node, profile, "api.digest_text('abc')").split_once(' ').unwrap().1.to_owned()
    };
    assert_eq!(digest("0.12.18", "{ profile: 'verify' }"), digest("24.16.0", "{}"));
}
