//! Removes reference values. Expects no table instructions, exceptions or tail calls.
//!
//! A reference becomes a *handle*: an i32 that indexes the adapter's array `refs`, with 0 for null.
//! Handles are copied like any i32, at no cost. The array is a stack whose `top` is a global here:
//! an import that returns a reference is told the slot for it, and a function that gets new handles
//! resets `top` when it returns. The adapter clears the slots when the call from JavaScript ends.
//!
//! That leaves loops, and functions that return references. Once these have piled up `SLACK` slots,
//! they move the handles that are still live down to where they began, so the stack stays bounded.

use std::collections::BTreeSet;

use wasm_encoder::ValType::I32;
use wasm_encoder::{BlockType, FuncType, ValType};
use wasmparser::Operator;

use super::code::Code;
use super::plan::Plan;
use super::program::{Body, Program};
use super::retype::Retype;
use super::walk::{Walk, closes_block, opens_block};
use crate::error::{Error, Result};
use crate::wasm::{ConstOp, Feature, SiteKind};

const SLACK: i32 = 32;
const TO_HANDLE: Retype = Retype(|ty| if ty.is_reference() { I32 } else { ty });
/// Scratch slots from here up hold `top` as it was on entering the function and each open loop.
const MARKS: u32 = 1 << 16;

pub fn lower(plan: &Plan<'_, '_>, program: &mut Program<'_>) -> Result<()> {
    program.separate_signatures(|ty| TO_HANDLE.signature(ty))?;
    plan.export_references(program, program.indices(SiteKind::RefFunc).collect::<BTreeSet<_>>());
    let top = program.add_global(I32);
    program.globals[top as usize].init = ConstOp::I32(1).into();
    plan.export_setter(program, "top", top)?;
    let host = Host {
        top,
        func: plan.import(program, "func", &[I32], &[ValType::FUNCREF]),
        get_global: plan.import(program, "getGlobal", &[I32], &[ValType::EXTERNREF]),
        set_global: plan.import(program, "setGlobal", &[ValType::EXTERNREF, I32], &[]),
        keep: plan.import(program, "keep", &[I32, I32], &[I32]),
        compact: plan.import(program, "compact", &[I32], &[I32]),
    };
    for func in 0..program.funcs.len() as u32 {
        if program.funcs[func as usize].import.is_some() && returns_reference(program.func_type(func)) {
            pass_slot(program, func, top)?;
        }
    }
    program.types.intern_halves();
    let pass = Pass { program, host };
    let bodies = program.rewrite(
        |_, body| body.facts.features.has(Feature::ReferenceTypes) || pass.touches_references(body),
        |walk, code| pass.rewrite(walk, code),
    )?;
    program.install(bodies);
    TO_HANDLE.declarations(program);
    Ok(())
}

/// Gives an import that returns a reference a last parameter: the slot to put it in.
fn pass_slot(program: &mut Program<'_>, func: u32, top: u32) -> Result<()> {
    let params = program.func_type(func).params().to_vec();
    let import = program.declare(&[&params[..], &[I32]].concat(), &[I32]);
    program.funcs[import as usize].import = program.funcs[func as usize].import.take();
    program.funcs[import as usize].origin = program.funcs[func as usize].origin;
    let mut code = Code::new(params.len());
    let slot = code.add_local(I32);
    code.forward(params.len()).global_get(top).local_tee(slot).call(import);
    code.emit().local_get(slot).i32_const(1).i32_add().global_set(top);
    program.define(func, code)
}

fn returns_reference(ty: &FuncType) -> bool {
    ty.results().iter().any(ValType::is_reference)
}

struct Host {
    top: u32,
    func: u32,
    get_global: u32,
    set_global: u32,
    keep: u32,
    compact: u32,
}

struct Pass<'p, 'a> {
    program: &'p Program<'a>,
    host: Host,
}

/// Where a function gets new handles.
struct Production {
    anywhere: bool,
    /// For each loop in order, if it gets any: the reference locals that it sets.
    loops: Vec<Option<BTreeSet<u32>>>,
}

impl Pass<'_, '_> {
    fn holds_reference(&self, global: u32) -> bool {
        self.program.globals[global as usize].ty.val_type.is_reference()
    }

    fn touches_references(&self, body: &Body<'_>) -> bool {
        body.facts.sites.iter().any(|site| match site.kind {
            SiteKind::Call => returns_reference(self.program.func_type(site.index)),
            SiteKind::IndirectType => returns_reference(&self.program.types[site.index]),
            SiteKind::Global => self.holds_reference(site.index),
            _ => false,
        })
    }

    fn produces(&self, op: &Operator<'_>) -> bool {
        match *op {
            Operator::Call { function_index } => returns_reference(self.program.func_type(function_index)),
            Operator::CallIndirect { type_index, .. } => returns_reference(&self.program.types[type_index]),
            Operator::GlobalGet { global_index } => self.holds_reference(global_index),
            Operator::RefFunc { .. } => true,
            _ => false,
        }
    }

    fn production(&self, func: u32, code: &Code) -> Result<Production> {
        let params = self.program.func_type(func).params().iter().map(|ty| (1, *ty));
        let mut end = 0;
        let mut run = |(count, ty): (u32, ValType)| {
            end += count;
            (end, ty.is_reference())
        };
        let runs: Vec<_> = params.chain(code.locals.iter().copied()).map(&mut run).collect();
        let is_reference = |local: u32| runs[runs.partition_point(|(end, _)| *end <= local)].1;

        let body =
            self.program.funcs[func as usize].body.as_ref().ok_or_else(|| Error::bug("a body is missing"))?;
        let mut walk = Walk::new(func, body)?;
        // The function, then each open loop: its number, whether it produces, and what it sets.
        let mut open = vec![(0, false, BTreeSet::new())];
        let (mut is_loop, mut loops) = (Vec::new(), Vec::new());
        while let Some(op) = walk.read()? {
            let innermost = open.len() - 1;
            open[innermost].1 |= self.produces(&op);
            match op {
                Operator::LocalSet { local_index } | Operator::LocalTee { local_index }
                    if is_reference(local_index) =>
                {
                    open[innermost].2.insert(local_index);
                }
                Operator::Loop { .. } => {
                    open.push((loops.len(), false, BTreeSet::new()));
                    loops.push(None);
                    is_loop.push(true);
                }
                op if opens_block(&op) => is_loop.push(false),
                op if closes_block(&op) && is_loop.pop() == Some(true) => {
                    let (number, produces, sets) = open.remove(innermost);
                    open[innermost - 1].1 |= produces;
                    open[innermost - 1].2.extend(&sets);
                    loops[number] = produces.then_some(sets);
                }
                _ => {}
            }
        }
        Ok(Production { anywhere: open[0].1, loops })
    }

    fn rewrite(&self, walk: &mut Walk<'_>, code: &mut Code) -> Result<()> {
        let Host { top, func, get_global, set_global, .. } = self.host;
        let results = self.program.func_type(walk.func).results();
        let Production { anywhere, loops } = self.production(walk.func, code)?;
        let mut loops = loops.into_iter();
        TO_HANDLE.locals(code);
        if anywhere {
            let mark = code.scratch(I32, MARKS);
            // This block takes over the function's label, so every way out passes its end.
            let block = match self.program.types.block(&[], results)? {
                BlockType::Result(result) => BlockType::Result(TO_HANDLE.0(result)),
                block => block,
            };
            code.emit().global_get(top).local_set(mark).block(block);
        }
        let mut marked: Vec<u32> = Vec::new();
        while let Some(op) = walk.next(code)? {
            match op {
                Operator::RefIsNull => _ = code.emit().i32_eqz(),
                Operator::RefFunc { function_index } => {
                    _ = code.emit().i32_const(function_index as i32).call(func)
                }
                Operator::GlobalGet { global_index } if self.holds_reference(global_index) => {
                    code.emit().i32_const(global_index as i32).call(get_global);
                }
                Operator::GlobalSet { global_index } if self.holds_reference(global_index) => {
                    code.emit().i32_const(global_index as i32).call(set_global);
                }
                Operator::Return if anywhere => _ = code.emit().br(walk.depth() - 1),
                Operator::Loop { blockty } => match loops.next().flatten() {
                    Some(locals) => {
                        marked.push(walk.depth());
                        let mark = code.scratch(I32, MARKS + marked.len() as u32);
                        code.emit().global_get(top).local_set(mark).loop_(TO_HANDLE.block(blockty)?);
                        self.compact(code, mark, self.program.types.of_block(blockty)?.params(), locals);
                    }
                    None => TO_HANDLE.keep(&op, walk, code)?,
                },
                Operator::End => {
                    marked.pop_if(|depth| *depth > walk.depth());
                    walk.keep(code);
                }
                op => TO_HANDLE.keep(&op, walk, code)?,
            }
        }
        if anywhere {
            let mark = code.scratch(I32, MARKS);
            match results.iter().any(ValType::is_reference) {
                true => self.compact(code, mark, results, BTreeSet::new()),
                false => _ = code.emit().local_get(mark).global_set(top),
            }
            code.emit().end();
        }
        Ok(())
    }

    /// Frees the slots from `mark` up, but for the handles in `locals` and in `stack`, the values on top.
    fn compact(&self, code: &mut Code, mark: u32, stack: &[ValType], mut locals: BTreeSet<u32>) {
        let Host { top, keep, compact, .. } = self.host;
        let lowered: Vec<_> = stack.iter().copied().map(TO_HANDLE.0).collect();
        let spilled = code.spill(&lowered).into_iter().zip(stack);
        locals.extend(spilled.filter(|(_, ty)| ty.is_reference()).map(|(local, _)| local));
        let limit = SLACK + 2 * locals.len() as i32;
        code.emit()
            .global_get(top)
            .local_get(mark)
            .i32_sub()
            .i32_const(limit)
            .i32_gt_s()
            .if_(BlockType::Empty);
        for local in locals {
            code.emit().local_get(local).local_get(mark).call(keep).local_set(local);
        }
        code.emit().local_get(mark).call(compact).global_set(top).end();
        code.reload(&lowered);
    }
}
