//! Removes multi-value. Expects no exceptions and no tail calls.
//!
//! A function returns its first result and leaves the others in globals, which its caller reads at
//! once. In a function with a multi-value block, every block loses its type, and values cross
//! labels in scratch locals: `br $l` becomes `local.set ...; br $l`, and `local.get ...` follows the
//! block's `end`. Engines turn those locals back into registers.

use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, FuncType, ValType};
use wasmparser::Operator;

use super::code::Code;
use super::program::{Body, Program};
use super::walk::Walk;
use crate::error::Result;
use crate::wasm::{Feature, SiteKind};

/// A scratch slot that no list of values reaches.
const CONDITION: u32 = u32::MAX;

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    if program.types.all().iter().all(|ty| ty.results().len() < 2) && !program.code_uses(Feature::Multivalue)
    {
        return Ok(());
    }
    let first_only = |ty: &FuncType| FuncType::new(ty.params().to_vec(), ty.results().first().copied());
    program.separate_signatures(first_only)?;
    let mut globals = FxHashMap::default();
    for ty in program.types.all().to_vec() {
        for (position, &result) in ty.results().iter().enumerate().skip(1) {
            globals.entry((position, result)).or_insert_with(|| program.add_global(result));
        }
    }
    let pass = Pass { program, globals };
    let bodies =
        program.rewrite(|func, body| pass.changes(func, body), |walk, code| pass.rewrite(walk, code))?;
    program.install(bodies);
    program.types.map(first_only);
    Ok(())
}

struct Pass<'p, 'a> {
    program: &'p Program<'a>,
    /// For each position and type of a result after the first.
    globals: FxHashMap<(usize, ValType), u32>,
}

struct Label {
    ty: FuncType,
    is_loop: bool,
}

impl Label {
    fn values(&self) -> &[ValType] {
        if self.is_loop { self.ty.params() } else { self.ty.results() }
    }
}

impl Pass<'_, '_> {
    fn changes(&self, func: u32, body: &Body<'_>) -> bool {
        self.untypes_blocks(func)
            || body.facts.sites.iter().any(|site| match site.kind {
                SiteKind::Call => self.program.func_type(site.index).results().len() > 1,
                SiteKind::IndirectType => self.program.types[site.index].results().len() > 1,
                _ => false,
            })
    }

    fn untypes_blocks(&self, func: u32) -> bool {
        let body = self.program.funcs[func as usize].body.as_ref();
        self.program.func_type(func).results().len() > 1
            || body.is_some_and(|body| body.facts.features.has(Feature::Multivalue))
    }

    fn rewrite(&self, walk: &mut Walk<'_>, code: &mut Code) -> Result<()> {
        let results = self.program.func_type(walk.func).results();
        let mut labels = Vec::new();
        if self.untypes_blocks(walk.func) {
            // This block takes over the function's label, so no branch changes its depth.
            labels.push(Label { ty: FuncType::new([], results.to_vec()), is_loop: false });
            code.emit().block(BlockType::Empty);
        }
        let is_wrapped = !labels.is_empty();
        while let Some(op) = walk.next(code)? {
            match op {
                Operator::Call { function_index } => {
                    self.call(walk, code, self.program.func_type(function_index))
                }
                Operator::CallIndirect { type_index, .. } => {
                    self.call(walk, code, &self.program.types[type_index])
                }
                op if is_wrapped => self.control(&op, &mut labels, walk, code)?,
                _ => walk.keep(code),
            }
        }
        if is_wrapped {
            code.reload(results);
            for (position, result) in results.iter().enumerate().skip(1).rev() {
                code.emit().global_set(self.globals[&(position, *result)]);
            }
            code.emit().end();
        }
        Ok(())
    }

    fn call(&self, walk: &Walk<'_>, code: &mut Code, callee: &FuncType) {
        walk.keep(code);
        for (position, result) in callee.results().iter().enumerate().skip(1) {
            code.emit().global_get(self.globals[&(position, *result)]);
        }
    }

    fn control(
        &self,
        op: &Operator<'_>,
        labels: &mut Vec<Label>,
        walk: &Walk<'_>,
        code: &mut Code,
    ) -> Result<()> {
        let innermost = labels.len() - 1;
        let target = |depth: u32| labels[innermost - depth as usize].values();
        match *op {
            Operator::Block { blockty } | Operator::Loop { blockty } | Operator::If { blockty } => {
                let ty = self.program.types.of_block(blockty)?;
                match op {
                    Operator::If { .. } => spill_under_condition(code, ty.params()),
                    _ => _ = code.spill(ty.params()),
                }
                code.bytes.extend([walk.raw()[0], 0x40]);
                code.reload(ty.params());
                labels.push(Label { ty, is_loop: matches!(op, Operator::Loop { .. }) });
            }
            Operator::Else | Operator::End => {
                let ty = &labels[innermost].ty;
                if !walk.follows_branch() {
                    code.spill(ty.results());
                }
                walk.keep(code);
                if matches!(op, Operator::Else) {
                    code.reload(ty.params());
                } else {
                    code.reload(if innermost > 0 { ty.results() } else { &[] });
                    labels.pop();
                }
            }
            Operator::Br { relative_depth } => {
                code.spill(target(relative_depth));
                walk.keep(code);
            }
            Operator::BrIf { relative_depth } => {
                spill_under_condition(code, target(relative_depth));
                walk.keep(code);
                code.reload(target(relative_depth));
            }
            Operator::BrTable { ref targets } => {
                spill_under_condition(code, target(targets.default()));
                walk.keep(code);
            }
            Operator::Return => {
                code.spill(labels[0].values());
                code.emit().br(innermost as u32);
            }
            _ => walk.keep(code),
        }
        Ok(())
    }
}

fn spill_under_condition(code: &mut Code, types: &[ValType]) {
    if !types.is_empty() {
        let condition = code.scratch(ValType::I32, CONDITION);
        code.emit().local_set(condition);
        code.spill(types);
        code.emit().local_get(condition);
    }
}
