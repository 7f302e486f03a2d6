//! Rewrites one body's handlers as blocks.
//!
//! ```text
//! try                  block $done
//!   BODY                 block $handler  BODY  br $done  end
//! catch $tag             (call $matches $tag) if  call $unpack  call $discard  CLAUSE  br $done  end
//!   CLAUSE               br $outer_handler
//! end                  end
//! ```
//!
//! The outermost handler returns zeros.

use rustc_hash::FxHashSet;
use wasm_encoder::{BlockType, ValType};
use wasmparser::{Catch, Operator};

use super::TO_EXTERNREF;
use super::helpers::Helpers;
use super::throwers::{Callee, Throwers};
use crate::error::{Error, Result};
use crate::lower::code::Code;
use crate::lower::program::Program;
use crate::lower::walk::{Walk, closes_block, opens_block};
use crate::wasm::Traits;

/// Scratch slots from here up hold caught exceptions, by how many clauses enclose theirs.
const CAUGHT: u32 = 1 << 16;

/// A label of the original body. Blocks of the output are known by their height: how many enclose them.
struct Frame {
    height: u32,
    /// The height of the block whose end handles an exception thrown here.
    handler: u32,
    /// How many clauses around here keep their exception for `rethrow`.
    kept: u32,
    state: State,
}

enum State {
    Plain,
    /// The body of a `try`, and whether a clause of it is rethrown.
    Try {
        is_rethrown: bool,
    },
    TryTable(Vec<Catch>),
    /// In a `catch` clause, which is an `if`.
    Catch {
        is_rethrown: bool,
    },
    CatchAll,
}

pub fn rewrite(
    program: &Program<'_>,
    helpers: &Helpers,
    throwers: &Throwers,
    walk: &mut Walk<'_>,
    code: &mut Code,
) -> Result<()> {
    let results = TO_EXTERNREF.signature(program.func_type(walk.func)).results().to_vec();
    let rethrown = rethrown_tries(program, walk.func)?;
    TO_EXTERNREF.locals(code);
    code.emit().block(BlockType::Empty);
    let function = Frame { height: 0, handler: 1, kept: 0, state: State::Plain };
    let mut body = Body { program, helpers, code, frames: vec![function], height: 1 };
    let mut tries = 0..;
    while let Some(op) = walk.next(body.code)? {
        let falls_in = !walk.follows_branch();
        match op {
            Operator::Call { function_index } => body.call(walk, throwers.has(Callee::Func(function_index))),
            Operator::CallIndirect { type_index, .. } => {
                body.call(walk, throwers.has(Callee::OfType(program.types.canonical(type_index))));
            }
            Operator::Try { blockty } => {
                let is_rethrown = tries.next().is_some_and(|number| rethrown.contains(&number));
                body.open_try(blockty, State::Try { is_rethrown })?;
            }
            Operator::TryTable { try_table } => {
                body.open_try(try_table.ty, State::TryTable(try_table.catches))?
            }
            Operator::Catch { tag_index } => body.open_clause(Some(tag_index), falls_in),
            Operator::CatchAll => body.open_clause(None, falls_in),
            Operator::Delegate { relative_depth } => body.close(falls_in, relative_depth),
            Operator::End if body.frames.len() > 1 => body.close(falls_in, 0),
            Operator::End => {
                if falls_in {
                    body.code.emit().return_();
                }
                body.code.emit().end();
                body.code.zeros(&results)?;
                body.code.emit().end();
            }
            Operator::Throw { tag_index } => body.throw(helpers.by_tag[&tag_index].throw),
            Operator::ThrowRef => body.throw(helpers.rethrow),
            Operator::Rethrow { relative_depth } => {
                let local = body.code.scratch(ValType::EXTERNREF, CAUGHT + body.frame(relative_depth).kept);
                body.code.emit().local_get(local);
                body.throw(helpers.rethrow);
            }
            op => body.plain(&op, walk)?,
        }
    }
    Ok(())
}

/// The `try` instructions, numbered in order, that a `rethrow` names.
fn rethrown_tries(program: &Program<'_>, func: u32) -> Result<FxHashSet<u32>> {
    let body = program.funcs[func as usize].body.as_ref().ok_or_else(|| Error::bug("a body is missing"))?;
    let mut rethrown = FxHashSet::default();
    if !body.facts.traits.contains(Traits::THROWS | Traits::CATCHES) {
        return Ok(rethrown);
    }
    let (mut walk, mut open, mut tries) = (Walk::new(func, body)?, Vec::new(), 0..);
    while let Some(op) = walk.skim()? {
        match op {
            Operator::Try { .. } => open.push(tries.next()),
            Operator::Rethrow { relative_depth } => {
                rethrown.extend(open[open.len() - 1 - relative_depth as usize])
            }
            op if opens_block(&op) => open.push(None),
            op if closes_block(&op) => _ = open.pop(),
            _ => {}
        }
    }
    Ok(rethrown)
}

struct Body<'b, 'a> {
    program: &'b Program<'a>,
    helpers: &'b Helpers,
    code: &'b mut Code,
    frames: Vec<Frame>,
    /// The height of the innermost open block.
    height: u32,
}

impl Body<'_, '_> {
    fn frame(&self, depth: u32) -> &Frame {
        &self.frames[self.frames.len() - 1 - depth as usize]
    }

    fn label(&self, depth: u32) -> u32 {
        self.height - self.frame(depth).height
    }

    fn handler(&self, depth: u32) -> u32 {
        self.height - self.frame(depth).handler
    }

    fn plain(&mut self, op: &Operator<'_>, walk: &Walk<'_>) -> Result<()> {
        match op {
            Operator::Br { relative_depth } => {
                let label = self.label(*relative_depth);
                self.code.emit().br(label);
            }
            Operator::BrIf { relative_depth } => {
                let label = self.label(*relative_depth);
                self.code.emit().br_if(label);
            }
            Operator::BrTable { targets } => {
                let labels =
                    targets.targets().map(|depth| Ok(self.label(depth?))).collect::<Result<Vec<_>>>()?;
                let default = self.label(targets.default());
                self.code.emit().br_table(labels, default);
            }
            op => TO_EXTERNREF.keep(op, walk, self.code)?,
        }
        if opens_block(op) {
            self.height += 1;
            let Frame { handler, kept, .. } = *self.frame(0);
            self.frames.push(Frame { height: self.height, handler, kept, state: State::Plain });
        }
        Ok(())
    }

    fn call(&mut self, walk: &Walk<'_>, can_throw: bool) {
        walk.keep(self.code);
        if can_throw {
            let handler = self.handler(0);
            self.code.emit().global_get(self.helpers.flag).br_if(handler);
        }
    }

    fn throw(&mut self, helper: u32) {
        let handler = self.handler(0);
        self.code.emit().call(helper).br(handler);
    }

    fn open_try(&mut self, ty: wasmparser::BlockType, state: State) -> Result<()> {
        let inner = self.program.types.of_block(ty)?;
        self.code.emit().block(TO_EXTERNREF.block(ty)?).block(self.program.types.block(inner.params(), &[])?);
        self.height += 2;
        self.frames.push(Frame {
            height: self.height - 1,
            handler: self.height,
            kept: self.frame(0).kept,
            state,
        });
        Ok(())
    }

    /// Ends the body or clause that is open. What follows runs with the flag set.
    fn leave_part(&mut self, falls_in: bool) {
        if falls_in {
            self.code.emit().br(1);
        }
        self.code.emit().end();
        self.height -= 1;
    }

    fn open_clause(&mut self, tag: Option<u32>, falls_in: bool) {
        self.leave_part(falls_in);
        let is_rethrown = matches!(
            self.frame(0).state,
            State::Try { is_rethrown: true } | State::Catch { is_rethrown: true }
        );
        let (height, handler) = (self.frame(0).height, self.frame(1).handler);
        let kept = self.frame(1).kept + u32::from(is_rethrown);
        let state = if tag.is_some() { State::Catch { is_rethrown } } else { State::CatchAll };
        self.frames.pop();
        self.frames.push(Frame { height, handler, kept, state });
        self.enter_clause(tag, is_rethrown);
        if is_rethrown {
            let local = self.code.scratch(ValType::EXTERNREF, CAUGHT + kept);
            self.code.emit().local_set(local);
        }
    }

    /// Opens an `if` where there is a tag to match. Pushes the payload, and then the exception if wanted.
    fn enter_clause(&mut self, tag: Option<u32>, wants_exception: bool) {
        if let Some(tag) = tag {
            self.code.emit().i32_const(tag as i32).call(self.helpers.matches).if_(BlockType::Empty);
            self.code.emit().call(self.helpers.by_tag[&tag].unpack);
            self.height += 1;
        }
        self.code.emit().call(if wants_exception { self.helpers.catch } else { self.helpers.discard });
    }

    /// An exception that no clause takes goes to the handler at depth `delegate`, counted from outside.
    fn close(&mut self, falls_in: bool, delegate: u32) {
        let Some(Frame { state, .. }) = self.frames.pop() else { return };
        if !matches!(state, State::Plain | State::CatchAll) {
            self.leave_part(falls_in);
            let catches = if let State::TryTable(catches) = state { catches } else { Vec::new() };
            if !catches.into_iter().any(|catch| self.dispatch(catch)) {
                let handler = self.handler(delegate);
                self.code.emit().br(handler);
            }
        }
        self.code.emit().end();
        self.height -= 1;
    }

    /// One clause of a `try_table`. Says whether it takes every exception.
    fn dispatch(&mut self, catch: Catch) -> bool {
        let (tag, depth, wants_exception) = match catch {
            Catch::One { tag, label } => (Some(tag), label, false),
            Catch::OneRef { tag, label } => (Some(tag), label, true),
            Catch::All { label } => (None, label, false),
            Catch::AllRef { label } => (None, label, true),
        };
        self.enter_clause(tag, wants_exception);
        let label = self.label(depth);
        self.code.emit().br(label);
        if tag.is_some() {
            self.leave_part(false);
        }
        tag.is_none()
    }
}
