//! The proposals that reach cannot lower, each with the way to build without it.

use wasmparser::{BinaryReaderError, RefType, WasmFeatures};

use super::Module;
use super::facts::{Facts, Traits};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub proposal: &'static Proposal,
    /// `None` for a declaration.
    pub func: Option<u32>,
    place: String,
    detail: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Proposal {
    pub name: &'static str,
    flags: WasmFeatures,
    remedy: &'static str,
}

static THREADS: Proposal = Proposal {
    name: "threads",
    flags: WasmFeatures::THREADS
        .union(WasmFeatures::SHARED_EVERYTHING_THREADS)
        .union(WasmFeatures::ACQUIRE_RELEASE_ATOMICS),
    remedy: "build without `-C target-feature=+atomics` and `--shared-memory` (Rust) or `-pthread` (Clang, Emscripten)",
};

static MEMORY64: Proposal = Proposal {
    name: "memory64",
    flags: WasmFeatures::MEMORY64,
    remedy: "build with `--target wasm32-unknown-unknown` (Rust, Clang) or without `-sMEMORY64` (Emscripten)",
};

static OTHERS: [Proposal; 5] = [
    Proposal {
        name: "GC",
        flags: WasmFeatures::GC.union(WasmFeatures::CUSTOM_DESCRIPTORS),
        remedy: "build with `-mno-gc` (Clang) or `--disable-gc` (wasm-opt); for Kotlin, Dart or Java, use the \
                 compiler's JavaScript target",
    },
    Proposal {
        name: "typed function references",
        flags: WasmFeatures::FUNCTION_REFERENCES,
        remedy: "build with `-mno-gc` (Clang), or run wasm-opt with `--disable-gc` and without `--all-features`",
    },
    Proposal {
        name: "wide arithmetic",
        flags: WasmFeatures::WIDE_ARITHMETIC,
        remedy: "build with `-C target-feature=-wide-arithmetic` (Rust) or `-mno-wide-arithmetic` (Clang)",
    },
    Proposal {
        name: "stack switching",
        flags: WasmFeatures::STACK_SWITCHING,
        remedy: "build with Asyncify in its place (`wasm-opt --asyncify`)",
    },
    Proposal {
        name: "custom page sizes",
        flags: WasmFeatures::CUSTOM_PAGE_SIZES,
        remedy: "link without `--page-size`",
    },
];

/// Validators count it among the exceptions, but only GC gives it a use.
static NULL_TYPE: Proposal = Proposal {
    name: "the type nullexnref",
    flags: WasmFeatures::empty(),
    remedy: "declare it as exnref, as wasm-opt does with `--disable-gc`",
};

static UNKNOWN: Proposal = Proposal {
    name: "a recent proposal",
    flags: WasmFeatures::empty(),
    remedy: "build with the compiler's default target features",
};

impl Refusal {
    /// From the error of a validator that lacked the proposal.
    pub(super) fn new(func: Option<u32>, error: &BinaryReaderError) -> Self {
        let missing = error.missing_wasm_feature().unwrap_or(WasmFeatures::empty());
        let mut proposals = [&THREADS, &MEMORY64].into_iter().chain(&OTHERS);
        let proposal = proposals.find(|proposal| proposal.flags.intersects(missing)).unwrap_or(&UNKNOWN);
        Self {
            proposal,
            func,
            place: format!("byte {:#x}", error.offset()),
            detail: error.message().to_owned(),
        }
    }

    /// A validator stops at its first error, so memories and tables are looked at here as well.
    pub(super) fn of_declarations(module: &Module<'_>, first: &BinaryReaderError) -> Vec<Self> {
        let mut refusals = Vec::new();
        let mut add = |proposal, place, detail: &str| {
            refusals.push(Self { proposal, func: None, place, detail: detail.to_owned() });
        };
        for (index, memory) in module.memories.iter().enumerate() {
            if memory.shared {
                add(&THREADS, format!("memory {index}"), "it is a shared memory");
            }
            if memory.memory64 {
                add(&MEMORY64, format!("memory {index}"), "its addresses have 64 bits");
            }
        }
        for (index, _) in module.tables.iter().enumerate().filter(|(_, table)| table.table64) {
            add(&MEMORY64, format!("table {index}"), "its indices have 64 bits");
        }
        let first = Self::new(None, first);
        if refusals.iter().all(|refusal| refusal.proposal != first.proposal) {
            refusals.insert(0, first);
        }
        refusals
    }

    /// No instruction shows that a memory has 64-bit addresses, so any access counts as a use.
    pub(super) fn of_access(func: u32, start: u64) -> Self {
        let (place, detail) = (format!("byte {start:#x}"), "the function uses such a memory".to_owned());
        Self { proposal: &MEMORY64, func: Some(func), place, detail }
    }

    pub(super) fn of_null_types(module: &Module<'_>, bodies: &[Facts]) -> Vec<Self> {
        let signatures = module.types.iter().flat_map(|ty| ty.params().iter().chain(ty.results()).copied());
        let is_declared = (signatures.chain(module.globals.iter().map(|global| global.ty.content_type)))
            .chain(module.tables.iter().map(|table| table.element_type.into()))
            .chain(module.elements.iter().map(|element| element.ty.into()))
            .any(|ty| ty == RefType::NULLEXNREF.into());
        let users = (module.imported_funcs()..)
            .zip(bodies)
            .filter(|(_, facts)| facts.traits.contains(Traits::NULL_TYPE));
        let places = users
            .map(|(func, _)| (Some(func), "its body"))
            .chain(is_declared.then_some((None, "its declarations")));
        let detail = "it is a subtype of exnref";
        places
            .map(|(func, place)| Self {
                proposal: &NULL_TYPE,
                func,
                place: place.into(),
                detail: detail.into(),
            })
            .collect()
    }

    /// Fails with all of `refusals`, naming one function for each proposal.
    pub fn report<'r>(module: &Module<'_>, refusals: impl IntoIterator<Item = &'r Self>) -> Result<()> {
        let mut named = Vec::new();
        let shown = refusals.into_iter().filter(|refusal| {
            let is_new = refusal.func.is_some() && !named.contains(&refusal.proposal);
            named.extend(is_new.then_some(refusal.proposal));
            is_new || refusal.func.is_none()
        });
        Error::all(shown.map(|Self { proposal, func, place, detail }| {
            let func = func.map(|func| module.describe_func(func) + ", ").unwrap_or_default();
            Error::input(format!("the module uses {}, which reach cannot lower: {detail}", proposal.name))
                .at(func + place)
                .remedy(proposal.remedy)
        }))
    }
}
