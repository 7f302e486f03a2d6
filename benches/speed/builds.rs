//! Builds a package with reach, and puts `wasm2js -O` under the same glue.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use reach::build::compress::Codec;
use reach::graph::Digest;
use reach::wasm::{Feature, Features, Module, Scan};
use reach::{lower, script};

use crate::baseline::program;
use crate::support::{self, CorpusEntry};

pub struct Builds {
    pub id: String,
    pub folder: PathBuf,
    pub workloads: PathBuf,
    pub loader: PathBuf,
    pub j: PathBuf,
    pub features: Features,
    original: Vec<u8>,
}

const L1: Features = Features::of(&[
    Feature::MutableGlobals,
    Feature::SignExt,
    Feature::NontrappingFptoint,
    Feature::BulkMemory,
]);

impl Builds {
    pub fn of(entry: &CorpusEntry, workloads: PathBuf) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed").join(&entry.id);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("reach.toml"), entry.package_table()).unwrap();
        // Node would otherwise take the checkout's `package.json`, and read these scripts as modules.
        fs::write(folder.join("package.json"), "{}").unwrap();
        support::run(support::reach(&folder).arg("make")).exits(0);
        let original = fs::read(entry.folder().join(&entry.wasm)).unwrap();
        let features = Scan::of(&Module::parse(&original).unwrap()).unwrap().features;
        let [loader, j] =
            ["-load.js", ".j.full.js"].map(|suffix| folder.join(format!("dist/{}{suffix}", entry.id)));
        Self { id: entry.id.clone(), folder, workloads, loader, j, features, original }
    }

    /// Whether binaryen can translate the package as it was published.
    pub fn suits_binaryen(&self) -> bool {
        self.features.without(L1.with(Feature::Bigint)).is_empty()
    }

    /// J's script, with its engine and adapter replaced by those for `wasm2js` on L1. That module is the
    /// original with a boundary of i32, which `wasm2js` would otherwise have to make itself.
    pub fn wasm2js(&self) -> PathBuf {
        let module = Module::parse(&self.original).unwrap();
        let target = lower::Target { features: L1, javascript: false };
        let adapter = lower::adapter(&module, &Scan::of(&module).unwrap(), &target).unwrap();
        let j = fs::read_to_string(&self.j).unwrap();
        let (glue, _) = j.rsplit_once(",\nadapter:").expect("the J script has its parts in order");
        let shim = script::minify(include_str!("wasm2js-engine.js")).unwrap();
        let engine = format!("(function(){{{}{shim};return engine()}})()", self.translated());
        let script = self.folder.join("wasm2js.js");
        fs::write(&script, format!("{glue},\nadapter:{adapter},\nengine:{engine}\n}});\n")).unwrap();
        script
    }

    /// Kept by the module's hash, since binaryen takes minutes.
    fn translated(&self) -> String {
        let wasm = self.folder.join(format!("dist/{}_bg.l1.wasm", self.id));
        let kept = self.folder.join(Digest::of(fs::read(&wasm).unwrap()).to_string());
        if !kept.exists() {
            let features = ["sign-ext", "mutable-globals", "nontrapping-float-to-int", "bulk-memory"];
            let plain = self.folder.join("plain.js");
            let succeeds = |command: &mut Command| support::run(command).exits(0).stdout;
            let flags = features.map(|feature| format!("--enable-{feature}"));
            succeeds(
                program("wasm2js").args(["-O", "--emscripten"]).args(flags).arg(&wasm).arg("-o").arg(&plain),
            );
            fs::write(&kept, succeeds(program("esbuild").args(["--minify", "--target=es5"]).arg(&plain)))
                .unwrap();
        }
        fs::read_to_string(kept).unwrap()
    }
}

/// At the level of `manifest.json`.
pub fn brotli_size(script: &Path) -> f64 {
    Codec::Brotli(5).size(&fs::read(script).unwrap()) as f64
}
