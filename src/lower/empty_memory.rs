//! Keeps a memory whose maximum is 0 pages from growing.
//!
//! V8 in Node 8 and 12 reads that maximum as none (`tests/fixtures/differential/cases/empty-memory.wat`).
//! `memory.grow` becomes `i32.eqz; i32.const 1; i32.sub`: 0 for no pages, and otherwise -1.

use wasmparser::Operator;

use super::program::Program;
use crate::error::Result;
use crate::wasm::Traits;

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    let is_empty: Vec<bool> = program.memories.iter().map(|memory| memory.ty.maximum == Some(0)).collect();
    if !is_empty.contains(&true) {
        return Ok(());
    }
    let bodies = program.rewrite(
        |_, body| body.facts.traits.contains(Traits::MEMORY),
        |walk, code| {
            while let Some(op) = walk.next(code)? {
                match op {
                    Operator::MemoryGrow { mem } if is_empty[mem as usize] => {
                        code.emit().i32_eqz().i32_const(1).i32_sub();
                    }
                    _ => walk.keep(code),
                }
            }
            Ok(())
        },
    )?;
    program.install(bodies);
    Ok(())
}
