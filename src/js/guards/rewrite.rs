//! Copies the needed instructions, with the plan's guards among them.

use super::Mode;
use super::plan::Plan;
use crate::js::context::Context;
use crate::js::helper::Helper;
use crate::js::ir::{ANY_BITS, Access, Callee, Form, Function, Id, Inst, Op};
use crate::js::names::Member;

pub fn rewrite(
    context: &Context,
    mut function: Function,
    needed: &[bool],
    plan: Plan,
    mode: Mode,
) -> Function {
    let capacity = needed.iter().filter(|&&needed| needed).count() + plan.groups.len();
    let old = std::mem::replace(&mut function.code, Vec::with_capacity(capacity));
    // One more, for `Id::NONE` itself.
    let mut moved = vec![Id::NONE; old.len() + 1];
    let mut order: Vec<usize> =
        (0..plan.groups.len()).filter(|&index| plan.groups[index].is_worthwhile).collect();
    order.sort_by_key(|&index| plan.groups[index].before);
    let mut pending = order.into_iter().peekable();
    let mut guards = vec![Id::NONE; plan.groups.len()];
    let mut parts = plan.parts.iter();
    let mut checks = plan.checks.iter().peekable();

    // The constant 0 comes first, and is the base of constant addresses.
    for (position, mut inst) in
        old.into_iter().enumerate().filter(|&(position, _)| position == 0 || needed[position])
    {
        while let Some(index) = pending.next_if(|&index| plan.groups[index].before as usize == position) {
            let group = &plan.groups[index];
            guards[index] = push(&mut function, Op::Guard(group.guard), &[moved[group.base.index()]]);
        }
        inst.operands = inst.operands.map(|operand| moved[operand.index().min(moved.len() - 1)]);
        match &mut inst.op {
            Op::Call(_, list) => {
                function.arguments[list.range()].iter_mut().for_each(|id| *id = moved[id.index()])
            }
            Op::Probe(span) => {
                let Some(check) = checks.next_if(|check| check.probe.index() == position) else { continue };
                (*span, inst.operands[0]) = (check.span, moved[check.base.index()]);
            }
            Op::Load(access) | Op::Store(access) => {
                let part = parts.next().expect("the plan has every needed access");
                let base = moved[part.base.index()];
                (*access, inst.operands[0]) = (part.access, base);
                if let Some(index) = part.group.filter(|&index| plan.groups[index].is_worthwhile) {
                    let offset = access.offset - plan.groups[index].guard.origin;
                    (*access, inst.operands[0]) =
                        (Access { form: Form::Guarded, offset, ..*access }, guards[index]);
                }
                if mode == Mode::Verified && !access.is_tested() {
                    let guard = (access.form == Form::Guarded).then_some(inst.operands[0]);
                    verify(context, &mut function, base, part.access, guard);
                }
            }
            _ => {}
        }
        moved[position] = Id(function.code.len() as u32);
        function.code.push(inst);
    }
    function
}

fn push(function: &mut Function, op: Op, operands: &[Id]) -> Id {
    function.code.push(Inst::new(op, operands, ANY_BITS));
    Id(function.code.len() as u32 - 1)
}

/// Adds the test that the access would have had alone: see `recipes/j/verify.js`.
fn verify(context: &Context, function: &mut Function, base: Id, access: Access, guard: Option<Id>) {
    let size = 1 << access.view.shift();
    let alignment = if access.form == Form::Unaligned { 1 } else { size };
    let arguments = [
        push(function, Op::Name(context.names.memory(access.memory, Member::Object)), &[]),
        base,
        push(function, Op::Float(access.byte_offset() as f64), &[]),
        push(function, Op::Int(size), &[]),
        push(function, Op::Int(alignment), &[]),
        guard.unwrap_or(Id(0)),
    ];
    let list = function.list(&arguments);
    push(function, Op::Call(Callee::Helper(Helper::Verify), list), &[]);
}
