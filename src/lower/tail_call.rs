//! Removes tail calls, and keeps the stack constant.
//!
//! A tail call of the function itself becomes a branch to a loop around its body, and one of a
//! function that makes none becomes `call; return`. Any other *bounces*: the caller leaves the
//! arguments and the callee's number in globals and returns, and a trampoline makes the call.
//!
//! A function that bounces is split in two. Its body moves to a *core*, and its index goes to a
//! shell that calls the core and then runs the trampoline. A trampoline's indirect call must reach
//! the core, so tables hold a third function, which goes by a flag that only trampolines leave set.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, FuncType, ValType};
use wasmparser::Operator;

use super::code::Code;
use super::program::{Body, Program};
use super::walk::Walk;
use crate::error::Result;
use crate::wasm::{Feature, Site, SiteKind, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Callee {
    Direct(u32),
    Indirect { ty: u32, table: u32 },
}

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    program.types.intern_halves();
    let mut pass = Pass::new(program);
    let callees = pass.number_callees(program);
    let bodies = program.rewrite(
        |_, body| body.facts.features.has(Feature::TailCall) || pass.clears_flag(program, body),
        |walk, code| pass.rewrite(program, walk, code),
    )?;
    program.install(bodies);
    let mut cores = BTreeMap::new();
    for &func in pass.bouncers.keys() {
        let ty = program.func_type(func).clone();
        let core = program.declare(ty.params(), ty.results());
        program.funcs[core as usize].body = program.funcs[func as usize].body.take();
        program.funcs[core as usize].origin = program.funcs[func as usize].origin;
        cores.insert(func, core);
    }
    let mut trampolines = FxHashMap::default();
    for (results, callees) in callees {
        trampolines.insert(results.clone(), pass.add_trampoline(program, &results, &callees, &cores)?);
    }
    let referenced = program.referenced_funcs();
    for (&func, &core) in &cores {
        pass.add_shell(program, func, core, trampolines[program.func_type(func).results()])?;
        let is_held = referenced.binary_search(&func).is_ok();
        if is_held && pass.indirect_types.contains(&program.types.canonical(program.funcs[func as usize].ty))
        {
            pass.add_table_entry(program, func, core)?;
        }
    }
    Ok(())
}

struct Pass {
    /// Each function that bounces, and to what.
    bouncers: BTreeMap<u32, BTreeSet<Callee>>,
    /// From 1, among the callees with the same results.
    numbers: BTreeMap<Callee, i32>,
    /// The canonical types of indirect tail calls.
    indirect_types: BTreeSet<u32>,
    /// A global for each position and type of an argument.
    arguments: FxHashMap<(usize, ValType), u32>,
    /// The global that holds the callee's number, or 0.
    next: u32,
    from_trampoline: u32,
}

impl Pass {
    fn new(program: &mut Program<'_>) -> Self {
        let calls: BTreeMap<u32, _> =
            program.bodies().map(|(func, body)| (func, tail_calls(program, body))).collect();
        let leaves =
            |func: u32| calls.get(&func).is_some_and(|all| all.iter().any(|it| *it != Callee::Direct(func)));
        let mut bouncers = BTreeMap::new();
        for (func, body) in program.bodies() {
            // The function's handlers must be gone by the time that its callee runs.
            let catches = body.facts.traits.contains(Traits::CATCHES);
            let bounces = |callee: &Callee| match *callee {
                Callee::Direct(callee) => callee != func && (catches || leaves(callee)),
                Callee::Indirect { .. } => true,
            };
            let callees: BTreeSet<_> = calls[&func].iter().copied().filter(bounces).collect();
            if !callees.is_empty() {
                bouncers.insert(func, callees);
            }
        }
        let indirect_types =
            program.indices(SiteKind::TailIndirectType).map(|ty| program.types.canonical(ty)).collect();
        let (next, from_trampoline) = (program.add_global(ValType::I32), program.add_global(ValType::I32));
        Self {
            bouncers,
            numbers: BTreeMap::new(),
            indirect_types,
            arguments: FxHashMap::default(),
            next,
            from_trampoline,
        }
    }

    /// Returns the callees of each trampoline, by its results.
    fn number_callees(&mut self, program: &mut Program<'_>) -> Vec<(Vec<ValType>, Vec<Callee>)> {
        let mut groups: BTreeMap<Vec<ValType>, Vec<Callee>> = BTreeMap::new();
        for callee in self.bouncers.values().flatten().copied().collect::<BTreeSet<_>>() {
            let ty = operands(program, callee);
            for (position, &param) in ty.params().iter().enumerate() {
                self.arguments.entry((position, param)).or_insert_with(|| program.add_global(param));
            }
            let group = groups.entry(ty.results().to_vec()).or_default();
            group.push(callee);
            self.numbers.insert(callee, group.len() as i32);
        }
        groups.into_iter().collect()
    }

    fn clears_flag(&self, program: &Program<'_>, body: &Body<'_>) -> bool {
        body.facts
            .indices(SiteKind::IndirectType)
            .any(|ty| self.indirect_types.contains(&program.types.canonical(ty)))
    }

    fn rewrite(&self, program: &Program<'_>, walk: &mut Walk<'_>, code: &mut Code) -> Result<()> {
        let (func, ty) = (walk.func, program.func_type(walk.func));
        let body = program.funcs[func as usize].body.as_ref();
        let loops =
            body.is_some_and(|body| body.facts.indices(SiteKind::TailCall).any(|callee| callee == func));
        if loops {
            let block = program.types.block(&[], ty.results())?;
            code.emit().loop_(block);
            let types = code.locals.iter().flat_map(|&(count, ty)| std::iter::repeat_n(ty, count as usize));
            for (local, ty) in (ty.params().len() as u32..).zip(types.collect::<Vec<_>>()) {
                code.zeros(&[ty])?;
                code.emit().local_set(local);
            }
            code.emit().block(block);
        }
        while let Some(op) = walk.next(code)? {
            let callee = match op {
                Operator::ReturnCall { function_index } => Callee::Direct(function_index),
                Operator::ReturnCallIndirect { type_index, table_index } => {
                    Callee::Indirect { ty: program.types.canonical(type_index), table: table_index }
                }
                op => {
                    if let Operator::CallIndirect { type_index, .. } = op
                        && self.indirect_types.contains(&program.types.canonical(type_index))
                    {
                        code.emit().i32_const(0).global_set(self.from_trampoline);
                    }
                    walk.keep(code);
                    continue;
                }
            };
            let bounces = self.bouncers.get(&func).is_some_and(|callees| callees.contains(&callee));
            match callee {
                Callee::Direct(callee) if callee == func => {
                    for param in (0..ty.params().len() as u32).rev() {
                        code.emit().local_set(param);
                    }
                    code.emit().br(walk.depth());
                }
                Callee::Direct(callee) if !bounces => _ = code.emit().call(callee).return_(),
                _ => {
                    for (position, param) in operands(program, callee).params().iter().enumerate().rev() {
                        code.emit().global_set(self.arguments[&(position, *param)]);
                    }
                    code.emit().i32_const(self.numbers[&callee]).global_set(self.next);
                    code.zeros(ty.results())?;
                    code.emit().return_();
                }
            }
        }
        if loops {
            code.emit().end().end();
        }
        Ok(())
    }

    /// Its parameter is the first callee's number.
    fn add_trampoline(
        &self,
        program: &mut Program<'_>,
        results: &[ValType],
        callees: &[Callee],
        cores: &BTreeMap<u32, u32>,
    ) -> Result<u32> {
        let mut code = Code::new(1);
        let count = callees.len() as u32;
        code.emit().loop_(BlockType::Empty).i32_const(0).global_set(self.next);
        for _ in callees {
            code.emit().block(BlockType::Empty);
        }
        code.emit().local_get(0).i32_const(1).i32_sub().br_table(0..count - 1, count - 1);
        for (depth, &callee) in (0..count).rev().zip(callees) {
            code.emit().end();
            for (position, &param) in operands(program, callee).params().iter().enumerate() {
                let global = self.arguments[&(position, param)];
                code.emit().global_get(global);
                if param.is_reference() {
                    code.zeros(&[param])?;
                    code.emit().global_set(global);
                }
            }
            let mut emit = code.emit();
            match callee {
                Callee::Direct(func) => emit.call(cores.get(&func).copied().unwrap_or(func)),
                Callee::Indirect { ty, table } => {
                    emit.i32_const(1).global_set(self.from_trampoline).call_indirect(table, ty)
                }
            };
            code.emit().global_get(self.next).local_tee(0).br_if(depth).return_();
        }
        code.emit().end().unreachable();
        let trampoline = program.declare(&[ValType::I32], results);
        program.define(trampoline, code)?;
        Ok(trampoline)
    }

    fn add_shell(&self, program: &mut Program<'_>, func: u32, core: u32, trampoline: u32) -> Result<()> {
        let params = program.func_type(func).params().len();
        let mut code = Code::new(params);
        code.forward(params).call(core).global_get(self.next).i32_eqz().br_if(0);
        // Cleared before the call, which may overflow the stack.
        code.emit().global_get(self.next).i32_const(0).global_set(self.next).call(trampoline).return_();
        program.define(func, code)
    }

    fn add_table_entry(&self, program: &mut Program<'_>, func: u32, core: u32) -> Result<()> {
        let ty = program.func_type(func).clone();
        let entry = program.add_func(ty.params(), ty.results(), |code| {
            code.emit().global_get(self.from_trampoline).if_(BlockType::Empty);
            code.emit().i32_const(0).global_set(self.from_trampoline);
            code.forward(ty.params().len()).call(core).return_().end();
            code.forward(ty.params().len()).call(func);
        })?;
        program.funcs[func as usize].referenced_as = Some(entry);
        Ok(())
    }
}

fn tail_calls(program: &Program<'_>, body: &Body<'_>) -> Vec<Callee> {
    let sites = &body.facts.sites;
    let callee = |(at, site): (usize, &Site)| match site.kind {
        SiteKind::TailCall => Some(Callee::Direct(site.index)),
        SiteKind::TailIndirectType => {
            Some(Callee::Indirect { ty: program.types.canonical(site.index), table: sites[at + 1].index })
        }
        _ => None,
    };
    sites.iter().enumerate().filter_map(callee).collect()
}

/// The callee's type, with the table index of an indirect call as a last parameter.
fn operands(program: &Program<'_>, callee: Callee) -> FuncType {
    match callee {
        Callee::Direct(func) => program.func_type(func).clone(),
        Callee::Indirect { ty, .. } => {
            let ty = &program.types[ty];
            FuncType::new([ty.params(), &[ValType::I32]].concat(), ty.results().to_vec())
        }
    }
}
