//! Compiles a function type to the JavaScript that converts its values.
//!
//! Each result is a function from a callee to its wrapper. One for each type keeps calls free of
//! `arguments` and `apply`, and old engines fast.

use wasmparser::{FuncType, ValType};

use crate::lower::plan::{Exceptions, Plan};

/// Wraps a raw export, or the stub in its place.
pub fn for_export(plan: &Plan<'_, '_>, ty: &FuncType) -> String {
    let mut values = Values::new(plan, plan.export_has_stub(ty));
    let params: Vec<_> = (0..ty.params().len()).map(|at| format!("a{at}")).collect();
    if plan.is_opaque(ty) {
        return format!("function(){{return function({}){{opaque()}}}}", params.join(","));
    }
    let parts = values.convert(ty.params(), &params);
    let (boxed, direct): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.is_handle);
    for (at, part) in boxed.iter().enumerate() {
        values.code += &format!("box[{at}]={};", part.name);
    }
    let call = format!("f({})", direct.iter().map(|part| &*part.name).collect::<Vec<_>>().join(","));
    values.code += &match plan.guards() {
        true => format!("var r,m=enter();try{{r={call}}}catch(e){{throw failed(e,m)}}leave(m);"),
        false => format!("var r={call};"),
    };
    let results = values.rebuild(ty.results(), |at, ty| match at {
        _ if ty.is_reference_type() && (at > 0 || plan.handles) => format!("take({at})"),
        0 => "r".to_owned(),
        _ => format!("box[{at}]"),
    });
    let result = match &results[..] {
        [] => String::new(),
        [only] => format!("return {only}"),
        _ if values.is_split => format!("return[{}]", results.join(",")),
        _ => "return r".to_owned(),
    };
    format!("function(f){{return function({}){{{}{result}}}}}", params.join(","), values.code)
}

/// Wraps a function that the page supplies.
pub fn for_import(plan: &Plan<'_, '_>, ty: &FuncType) -> String {
    let (params, body) = match plan.is_opaque(ty) {
        true => (Vec::new(), "opaque()".to_owned()),
        false => import_body(plan, ty),
    };
    let body = match plan.exceptions {
        Exceptions::Flagged => format!("try{{{body}}}catch(e){{return caught(e)}}"),
        _ => body,
    };
    format!("function(f){{return function({}){{{body}}}}}", params.join(","))
}

fn import_body(plan: &Plan<'_, '_>, ty: &FuncType) -> (Vec<String>, String) {
    let mut values = Values::new(plan, plan.is_split(ty));
    let mut params = Vec::new();
    let arguments = values.rebuild(ty.params(), |at, ty| {
        params.push(format!("a{at}"));
        if plan.handles && ty.is_reference_type() { format!("refs[a{at}]") } else { format!("a{at}") }
    });
    let call = format!("f({})", arguments.join(","));
    let results = match ty.results().len() {
        0 => return (params, call),
        1 => vec![call],
        _ if !values.is_split => return (params, format!("return {call}")),
        count => {
            values.code += &format!("var r=list({call},{count});");
            (0..count).map(|at| format!("r[{at}]")).collect()
        }
    };
    // A conversion can call back into the module, so `box` is filled only after the last.
    let parts = values.convert(ty.results(), &results);
    for (at, part) in parts.iter().enumerate().skip(1) {
        values.code += &format!("box[{at}]={};", part.name);
    }
    if parts[0].is_handle {
        params.push("s".to_owned());
        return (params, format!("{}return hold({},s)", values.code, parts[0].name));
    }
    (params, format!("{}return {}", values.code, parts[0].name))
}

struct Values<'p> {
    plan: &'p Plan<'p, 'p>,
    is_split: bool,
    code: String,
}

struct Part {
    name: String,
    is_handle: bool,
}

impl<'p> Values<'p> {
    fn new(plan: &'p Plan<'p, 'p>, is_split: bool) -> Self {
        Self { plan, is_split, code: String::new() }
    }

    /// Converts JavaScript's values as an engine would, in order, into a variable for each part.
    fn convert(&mut self, types: &[ValType], values: &[String]) -> Vec<Part> {
        let mut parts = Vec::new();
        for (ty, value) in types.iter().zip(values) {
            let converted = match *ty {
                ValType::I32 => vec![format!("{value}|0")],
                ValType::F32 | ValType::F64 => vec![format!("+{value}")],
                ValType::I64 if self.is_split => vec![format!("split({value})"), "highHalf".to_owned()],
                ValType::FUNCREF if self.plan.handles => vec![format!("checkFunc({value})")],
                ValType::FUNCREF if self.plan.wraps_funcrefs => vec![format!("unwrap({value})")],
                _ => vec![value.clone()],
            };
            for expression in converted {
                let name = format!("v{}", parts.len());
                self.code += &format!("var {name}={expression};");
                parts.push(Part { name, is_handle: self.plan.handles && ty.is_reference_type() });
            }
        }
        parts
    }

    /// An expression for each value, from the parts that `part` gives by position.
    fn rebuild(&self, types: &[ValType], mut part: impl FnMut(usize, ValType) -> String) -> Vec<String> {
        let mut at = 0;
        let mut next = |ty| {
            at += 1;
            part(at - 1, ty)
        };
        let value = |ty: &ValType| match *ty {
            ValType::I64 if self.is_split => format!("join({},{})", next(ValType::I32), next(ValType::I32)),
            ValType::FUNCREF if self.plan.wraps_funcrefs && !self.plan.handles => {
                format!("wrap({})", next(*ty))
            }
            ty => next(ty),
        };
        types.iter().map(value).collect()
    }
}
