//! Glue of every shape gives the original's results, and what is not understood is refused.

mod full_published;
mod profiles;
mod refusals;
mod runtime;
mod shapes;
mod wide;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::{Ran, reach, repo, run};

fn fixture(path: &str) -> PathBuf {
    repo("tests/fixtures/glue").join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// A package in a temporary folder, from a file in `shapes/`: the module's import name and more keys
/// of `[package]`, then each file after a line `//// PATH`. The line `CORE` stands for `core.txt`.
struct Package(TempDir);

impl Package {
    fn of_shape(name: &str) -> Self {
        let case =
            read(&fixture(&format!("shapes/{name}.txt"))).replace("CORE\n", &read(&fixture("core.txt")));
        let mut sections = case.split("//// ");
        let (imports, keys) = sections.next().unwrap().split_once('\n').unwrap();
        let package = Self(tempfile::tempdir().unwrap());
        for (path, text) in sections.map(|section| section.split_once('\n').unwrap()) {
            package.write(path, text);
        }
        let module =
            read(&fixture("module.wat")).replace("\"IMPORTS\"", imports.trim_start_matches("imports = "));
        package.write("module.wasm", wat::parse_str(module).unwrap());
        package.write(
            "reach.toml",
            format!("[package]\nname = \"demo\"\nglue = \"glue.js\"\nwasm = \"module.wasm\"\n{keys}"),
        );
        package
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    #[track_caller]
    fn edit(self, path: &str, find: &str, replace: &str) -> Self {
        let text = read(&self.path(path));
        assert!(text.contains(find), "no {find:?} in {path}");
        self.write(path, text.replace(find, replace));
        self
    }

    fn append(self, path: &str, text: &str) -> Self {
        self.write(path, read(&self.path(path)) + text);
        self
    }

    fn reach(&self, args: &[&str]) -> Ran {
        run(reach(self.0.path()).args(args))
    }

    fn make(&self) -> Ran {
        self.reach(&["make", "--no-cache"])
    }
}
