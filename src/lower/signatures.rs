//! Keeps `call_indirect` trapping where two different types are about to become one.
//!
//! Lowering `[externref] -> []` gives `[i32] -> []`, which a table may hold already. Such a type gets
//! unused parameters, as many as make it unique: in its indirect calls, and in a thunk that tables
//! hold in place of each function. Compilers' output almost never has such a pair.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use wasm_encoder::{FuncType, ValType};
use wasmparser::Operator;

use super::program::Program;
use crate::error::Result;
use crate::wasm::SiteKind;

impl Program<'_> {
    /// Call this before `types.map(lowered)`, once tail calls are gone.
    pub fn separate_signatures(&mut self, lowered: impl Fn(&FuncType) -> FuncType) -> Result<()> {
        let referents: BTreeSet<u32> =
            self.referenced_funcs().into_iter().map(|f| self.referent(f)).collect();
        let held = referents.iter().map(|func| self.funcs[*func as usize].ty);
        let held: BTreeSet<u32> = held.map(|ty| self.types.canonical(ty)).collect();
        let called: BTreeSet<u32> =
            self.indices(SiteKind::IndirectType).map(|ty| self.types.canonical(ty)).collect();

        // For each lowered type, how many of the held, the called, and both together become it.
        let mut counts: FxHashMap<FuncType, [usize; 3]> = FxHashMap::default();
        for ty in held.union(&called) {
            let [holders, callers, all] = counts.entry(lowered(&self.types[*ty])).or_default();
            *holders += usize::from(held.contains(ty));
            *callers += usize::from(called.contains(ty));
            *all += 1;
        }
        let (mut paddings, mut padded) = ((1..).map(padding), BTreeMap::new());
        for &ty in held.union(&called) {
            let original = self.types[ty].clone();
            let merged = lowered(&original);
            if merged == original || !matches!(counts[&merged], [(1..), (1..), (2..)]) {
                continue;
            }
            for padding in &mut paddings {
                let params = [original.params(), &padding].concat();
                let unique = lowered(&FuncType::new(params.clone(), original.results().to_vec()));
                if let Entry::Vacant(entry) = counts.entry(unique) {
                    entry.insert([0; 3]);
                    padded.insert(ty, (self.types.intern(&params, original.results()), padding));
                    break;
                }
            }
        }
        if padded.is_empty() {
            return Ok(());
        }
        for func in referents {
            if let Some((ty, _)) = padded.get(&self.types.canonical(self.funcs[func as usize].ty)) {
                let (ty, params) = (self.types[*ty].clone(), self.func_type(func).params().len());
                let thunk = self.add_func(ty.params(), ty.results(), |code| {
                    code.forward(params).call(func);
                })?;
                self.funcs[func as usize].referenced_as = Some(thunk);
            }
        }
        self.pad_calls(&padded)
    }

    fn pad_calls(&mut self, padded: &BTreeMap<u32, (u32, Vec<ValType>)>) -> Result<()> {
        let find = |ty| padded.get(&self.types.canonical(ty));
        let bodies = self.rewrite(
            |_, body| body.facts.indices(SiteKind::IndirectType).any(|ty| find(ty).is_some()),
            |walk, code| {
                while let Some(op) = walk.next(code)? {
                    if let Operator::CallIndirect { type_index, table_index } = op
                        && let Some((ty, padding)) = find(type_index)
                    {
                        code.spill(&[ValType::I32]);
                        code.zeros(padding)?;
                        code.reload(&[ValType::I32]);
                        code.emit().call_indirect(table_index, *ty);
                    } else {
                        walk.keep(code);
                    }
                }
                Ok(())
            },
        )?;
        self.install(bodies);
        Ok(())
    }
}

/// A different list of types for each number, of logarithmic length.
fn padding(number: u32) -> Vec<ValType> {
    let digit = |bit: u32| if number >> bit & 1 == 1 { ValType::I32 } else { ValType::F64 };
    (0..=number.ilog2()).map(digit).collect()
}
