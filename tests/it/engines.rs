//! Fetching and keeping pinned engines.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::{Compression, write::GzEncoder};
use reach::conform::Tool;
use reach::conform::store::{Fetched, Store};
use reach::conform::tool::platform;
use reach::error::Result;
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

use crate::support::{NODES, node, run};

/// Writes `engine.tgz` and returns its SHA-256. Content that starts with `->` makes a symbolic link.
fn write_archive(folder: &Path, entries: &[(&str, &str)]) -> String {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, mut content) in entries.iter().copied() {
        let mut header = Header::new_old();
        // `set_path` would refuse the paths under test.
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        if let Some(target) = content.strip_prefix("->") {
            header.set_entry_type(EntryType::Symlink);
            header.set_link_name(target).unwrap();
            content = "";
        }
        header.set_mode(0o755);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    let bytes = tar.into_inner().unwrap().finish().unwrap();
    fs::write(folder.join("engine.tgz"), &bytes).unwrap();
    hex::encode(Sha256::digest(bytes))
}

fn pinned(sources: &str, hash: &str) -> Tool {
    toml::from_str(&format!("{sources}\nsha256.{} = '{hash}'", platform())).unwrap()
}

fn fetch(folder: &Path, tool: &Tool) -> Result<Fetched> {
    Store::at(folder.join("store")).fetch("engine", tool, folder, &|_| {})
}

#[test]
fn each_built_in_node_is_the_version_that_it_names() {
    for (version, _) in NODES {
        assert_eq!(
            run(Command::new(node(version)).arg("--version")).exits(0).stdout,
            format!("v{version}\n")
        );
    }
}

#[test]
fn a_tampered_archive_is_refused_and_never_unpacked() {
    let folder = tempfile::tempdir().unwrap();
    let pin = write_archive(folder.path(), &[("top/bin/node", "good")]);
    let tampered = write_archive(folder.path(), &[("top/bin/node", "evil")]);
    let url = format!("url = 'file://{}/engine.tgz'", folder.path().display());
    for source in ["path = 'engine.tgz'", &url] {
        let message = fetch(folder.path(), &pinned(source, &pin)).unwrap_err().to_string();
        assert!(message.contains(&pin) && message.contains(&tampered), "{message}");
        assert!(
            fs::read_dir(folder.path().join("store")).unwrap().all(|entry| entry.unwrap().path().is_file())
        );
    }
}

#[test]
fn a_missing_source_gives_way_to_the_next_and_all_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let sources = format!("url = 'file://{}/absent'\npath = 'engine.tgz'", folder.path().display());
    let message = fetch(folder.path(), &pinned(&sources, &"0".repeat(64))).unwrap_err().to_string();
    assert!(
        message.contains("/absent: curl failed") && message.contains("engine.tgz: no such file"),
        "{message}"
    );

    let pin = write_archive(folder.path(), &[("top/bin/node", "good")]);
    let fetched = fetch(folder.path(), &pinned(&sources, &pin.to_uppercase())).unwrap();
    assert_eq!(fs::read_to_string(fetched.program).unwrap(), "good");
}

#[test]
fn concurrent_runs_download_once_and_a_damaged_copy_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pin = write_archive(folder.path(), &[("bin/node", "good")]);
    let tool = pinned(&format!("url = 'file://{}/engine.tgz'", folder.path().display()), &pin);
    let downloads = AtomicUsize::new(0);
    let fetch = || {
        let count = |_: &str| _ = downloads.fetch_add(1, Ordering::Relaxed);
        let fetched =
            Store::at(folder.path().join("store")).fetch("engine", &tool, folder.path(), &count).unwrap();
        assert_eq!(fs::read_to_string(&fetched.program).unwrap(), "good");
        fetched.program
    };
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(fetch)));
    assert_eq!(downloads.load(Ordering::Relaxed), 1);
    fs::write(fetch(), "damaged").unwrap();
    fetch();
    assert_eq!(downloads.load(Ordering::Relaxed), 2);
}

#[test]
fn an_archive_cannot_write_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (link, absolute) =
        (format!("->{}", folder.path().display()), format!("{}/out", folder.path().display()));
    for entries in [&[("../../../out", "x")][..], &[(&absolute, "x")], &[("link", &link), ("link/out", "x")]]
    {
        let pin = write_archive(folder.path(), entries);
        let message = fetch(folder.path(), &pinned("path = 'engine.tgz'", &pin)).unwrap_err().to_string();
        assert!(message.contains("cannot unpack"), "{message}");
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn nothing_is_downloaded_without_a_pin() {
    let folder = tempfile::tempdir().unwrap();
    let tool = toml::from_str(&format!("url = 'file://{}/engine.tgz'", folder.path().display())).unwrap();
    write_archive(folder.path(), &[("bin/node", "good")]);
    assert!(fetch(folder.path(), &tool).unwrap_err().to_string().contains("has no `sha256` for"));
}

#[test]
fn a_declared_source_replaces_the_built_in_sources_and_keeps_the_rest() {
    let declared: BTreeMap<String, Tool> = toml::from_str("node-10.path = 'mine'\nduktape = {}").unwrap();
    let tools = Tool::with_built_in(&declared);
    let node = &tools["node-10"];
    assert_eq!(
        (&node.conda, &node.npm, &node.sha256, node.rung.as_deref()),
        (&None, &None, &None, Some("L2"))
    );
    assert!(tools["duktape"].is_enabled() && !tools["js78"].is_enabled());
}
