//! Finds the calls that can throw. No other call is checked.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::program::{Body, Program};
use crate::wasm::{Site, SiteKind, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Func(u32),
    /// Any function of this canonical type that a table could hold.
    OfType(u32),
}

#[derive(Default)]
pub struct Throwers(FxHashSet<Callee>);

impl Throwers {
    pub fn of(program: &Program<'_>) -> Self {
        let mut callers: FxHashMap<Callee, Vec<Callee>> = FxHashMap::default();
        let mut pending = Vec::new();
        for (func, body) in program.bodies() {
            for callee in body.facts.sites.iter().filter_map(|site| callee(program, site)) {
                callers.entry(callee).or_default().push(Callee::Func(func));
            }
            pending.extend(body.facts.traits.contains(Traits::THROWS).then_some(Callee::Func(func)));
        }
        // JavaScript can put any export in a table.
        let exported = program.exports.iter().filter(|export| export.kind == wasm_encoder::ExportKind::Func);
        for func in program.referenced_funcs().into_iter().chain(exported.map(|export| export.index)) {
            let func = program.referent(func);
            let ty = program.types.canonical(program.funcs[func as usize].ty);
            callers.entry(Callee::Func(func)).or_default().push(Callee::OfType(ty));
        }
        let supplied =
            (0..).zip(&program.funcs).filter(|(_, func)| func.import.is_some() && func.origin.is_some());
        pending.extend(supplied.map(|(func, _)| Callee::Func(func)));
        let mut throwers = FxHashSet::default();
        while let Some(callee) = pending.pop() {
            if throwers.insert(callee) {
                pending.extend(callers.remove(&callee).unwrap_or_default());
            }
        }
        Self(throwers)
    }

    pub fn has(&self, callee: Callee) -> bool {
        self.0.contains(&callee)
    }

    pub fn are_called(&self, program: &Program<'_>, body: &Body<'_>) -> bool {
        body.facts.sites.iter().filter_map(|site| callee(program, site)).any(|callee| self.has(callee))
    }
}

fn callee(program: &Program<'_>, site: &Site) -> Option<Callee> {
    match site.kind {
        SiteKind::Call => Some(Callee::Func(site.index)),
        SiteKind::IndirectType => Some(Callee::OfType(program.types.canonical(site.index))),
        _ => None,
    }
}
