//! Rewrites function bodies, in parallel, one instruction at a time.
//!
//! ```ignore
//! let bodies = program.rewrite(|_, body| body.facts.features.has(Feature::SignExt), |walk, code| {
//!     while let Some(op) = walk.next(code)? {
//!         match op {
//!             Operator::I32Extend8S => { code.emit().i32_const(24).i32_shl().i32_const(24).i32_shr_s(); }
//!             _ => walk.keep(code),
//!         }
//!     }
//!     Ok(())
//! })?;
//! program.install(bodies);
//! ```

use rayon::prelude::*;
use wasm_encoder::{
    CodeSection, ConstExpr, DataCountSection, ElementSection, Elements, EntityType, Function,
    FunctionSection, ImportSection, RefType, TagKind, TagType, TypeSection, ValType,
};
use wasmparser::{
    BinaryReader, FuncToValidate, FuncValidator, FunctionBody, Operator, Parser, ValidPayload, Validator,
    ValidatorResources, WasmFeatures,
};

use super::code::Code;
use super::program::{Body, Program};
use crate::error::{Error, Result};
use crate::wasm::instruction::{decode, first_instruction, inert_length};
use crate::wasm::{Feature, Features};

/// Reads one body. Instructions that follow a branch in the same block are never shown.
pub struct Walk<'p> {
    pub func: u32,
    bytes: &'p [u8],
    previous: usize,
    current: std::ops::Range<usize>,
    after_branch: bool,
    follows_branch: bool,
    depth: u32,
    typing: Option<Typing<'p>>,
}

struct Typing<'p> {
    validator: FuncValidator<&'p ValidatorResources>,
    /// The validator lags by one instruction, so that it shows that instruction's operands.
    unapplied: Option<Operator<'p>>,
}

impl<'p> Walk<'p> {
    pub fn new(func: u32, body: &'p Body<'_>) -> Result<Self> {
        let start = first_instruction(&body.bytes)?;
        Ok(Self {
            func,
            bytes: &body.bytes,
            previous: start,
            current: start..start,
            after_branch: false,
            follows_branch: false,
            depth: 1,
            typing: None,
        })
    }

    /// The next instruction. The function's own `end` is the last.
    pub fn read(&mut self) -> Result<Option<Operator<'p>>> {
        if self.current.end == self.bytes.len() {
            return Ok(None);
        }
        let op = if self.after_branch { self.skip_dead_code()? } else { self.decode()? };
        self.follows_branch = std::mem::replace(&mut self.after_branch, never_returns(&op));
        self.depth = self.depth + u32::from(opens_block(&op)) - u32::from(closes_block(&op));
        if let Some(Typing { validator, unapplied }) = &mut self.typing
            && let Some(previous) = unapplied.replace(op.clone())
        {
            validator
                .op(0, &previous)
                .map_err(|error| Error::bug(format!("a pass left invalid code: {error}")))?;
        }
        Ok(Some(op))
    }

    /// As `read`, but first copies the arithmetic, constants, loads, stores and uses of locals that
    /// lie ahead, which most passes leave alone.
    pub fn next(&mut self, code: &mut Code) -> Result<Option<Operator<'p>>> {
        code.bytes.extend_from_slice(self.pass_inert());
        self.read()
    }

    /// As `next`, without copying.
    pub fn skim(&mut self) -> Result<Option<Operator<'p>>> {
        self.pass_inert();
        self.read()
    }

    /// The instruction before the one last returned, unless that one follows a branch.
    pub fn previous(&self) -> &'p [u8] {
        &self.bytes[self.previous..self.current.start]
    }

    /// Copies the instruction that `read` last returned.
    pub fn keep(&self, code: &mut Code) {
        code.bytes.extend_from_slice(self.raw());
    }

    pub fn raw(&self) -> &'p [u8] {
        &self.bytes[self.current.clone()]
    }

    /// Whether control cannot fall into that instruction, which is then an `end`, `else` or `catch`.
    pub fn follows_branch(&self) -> bool {
        self.follows_branch
    }

    /// The labels in scope after that instruction, the function's included: 0 after the final `end`.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The type of one of that instruction's operands; 0 is the top of the stack. Only in
    /// `rewrite_typed`, and unknown for an `end`, `else` or `catch` that follows a branch.
    pub fn operand(&self, depth: usize) -> Option<ValType> {
        match self.typing.as_ref()?.validator.get_operand_type(depth)?? {
            wasmparser::ValType::Ref(ty) if ty.is_concrete_type_ref() => Some(ValType::Ref(RefType::FUNCREF)),
            ty => ty.try_into().ok(),
        }
    }

    fn advance(&mut self, length: usize) {
        self.previous = self.current.start;
        self.current = self.current.end..self.current.end + length;
    }

    fn pass_inert(&mut self) -> &'p [u8] {
        let start = self.current.end;
        if !self.after_branch && self.typing.is_none() {
            while let Some(length) = inert_length(&self.bytes[self.current.end..]) {
                self.advance(length);
            }
        }
        &self.bytes[start..self.current.end]
    }

    fn decode(&mut self) -> Result<Operator<'p>> {
        let (op, length) = decode(&self.bytes[self.current.end..])?;
        self.advance(length);
        Ok(op)
    }

    fn skip_dead_code(&mut self) -> Result<Operator<'p>> {
        let mut nesting = 0;
        loop {
            let op = self.decode()?;
            let divides = matches!(op, Operator::Else | Operator::Catch { .. } | Operator::CatchAll);
            if nesting == 0 && (divides || closes_block(&op)) {
                return Ok(op);
            }
            nesting = nesting + u32::from(opens_block(&op)) - u32::from(closes_block(&op));
        }
    }
}

pub fn opens_block(op: &Operator<'_>) -> bool {
    use Operator::*;
    matches!(op, Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. })
}

pub fn closes_block(op: &Operator<'_>) -> bool {
    matches!(op, Operator::End | Operator::Delegate { .. })
}

fn never_returns(op: &Operator<'_>) -> bool {
    use Operator::*;
    matches!(
        op,
        Unreachable | Br { .. } | BrTable { .. } | Return | ReturnCall { .. } | ReturnCallIndirect { .. }
    ) || matches!(op, Throw { .. } | Rethrow { .. } | ThrowRef)
}

/// New bodies, for `Program::install`.
#[must_use]
pub struct Rewritten(Vec<(u32, Body<'static>)>);

impl<'a> Program<'a> {
    /// Runs `write` on each body that is `wanted`. Its `Code` starts with the body's locals and no
    /// instructions; a pass that renumbers locals replaces it with `Code::new`.
    pub fn rewrite(
        &self,
        wanted: impl Fn(u32, &Body<'a>) -> bool + Sync,
        write: impl Fn(&mut Walk<'_>, &mut Code) -> Result<()> + Sync,
    ) -> Result<Rewritten> {
        self.rewrite_with(None, wanted, write)
    }

    /// As `rewrite`, with `Walk::operand`. The program must be valid as it stands, so change its
    /// types and globals afterwards.
    pub fn rewrite_typed(
        &self,
        wanted: impl Fn(u32, &Body<'a>) -> bool + Sync,
        write: impl Fn(&mut Walk<'_>, &mut Code) -> Result<()> + Sync,
    ) -> Result<Rewritten> {
        if self.funcs.is_empty() {
            return Ok(Rewritten(Vec::new()));
        }
        self.rewrite_with(Some(&self.validator_resources()?), wanted, write)
    }

    pub fn install(&mut self, rewritten: Rewritten) {
        for (func, body) in rewritten.0 {
            self.funcs[func as usize].body = Some(body);
        }
    }

    fn rewrite_with(
        &self,
        resources: Option<&ValidatorResources>,
        wanted: impl Fn(u32, &Body<'a>) -> bool + Sync,
        write: impl Fn(&mut Walk<'_>, &mut Code) -> Result<()> + Sync,
    ) -> Result<Rewritten> {
        let rewrite = |&(func, body): &(u32, &Body<'a>)| {
            let mut walk = Walk::new(func, body)?;
            let mut code = Code::new(self.func_type(func).params().len());
            code.bytes.reserve(body.bytes.len() + body.bytes.len() / 8);
            for group in FunctionBody::new(BinaryReader::new(&body.bytes, 0)).get_locals_reader()? {
                let (count, ty) = group?;
                code.add_locals(count, ty.try_into()?);
            }
            if let Some(resources) = resources {
                let ty = self.funcs[func as usize].ty;
                let func = FuncToValidate { resources, index: func, ty, features: known_features() };
                let mut validator = func.into_validator(Default::default());
                validator.read_locals(&mut BinaryReader::new(&body.bytes, 0))?;
                walk.typing = Some(Typing { validator, unapplied: None });
            }
            write(&mut walk, &mut code)?;
            Ok((func, code.into_body()?))
        };
        let bodies: Vec<_> = self.bodies().filter(|(func, body)| wanted(*func, body)).collect();
        // Collected in order first, so that the error reported does not depend on timing.
        let results: Vec<Result<_>> = bodies.par_iter().map(rewrite).collect();
        results.into_iter().collect::<Result<_>>().map(Rewritten)
    }

    /// Validates a module that has the program's index spaces and empty bodies.
    fn validator_resources(&self) -> Result<ValidatorResources> {
        let mut types = TypeSection::new();
        self.types.all().iter().for_each(|ty| types.ty().func_type(ty));
        let tables = self.tables.iter().map(|table| EntityType::from(table.ty));
        let memories = self.memories.iter().map(|memory| memory.ty.into());
        let globals = self.globals.iter().map(|global| global.ty.into());
        let tags =
            self.tags.iter().map(|tag| TagType { kind: TagKind::Exception, func_type_idx: tag.ty }.into());
        let mut imports = ImportSection::new();
        for ty in tables.chain(memories).chain(globals).chain(tags) {
            imports.import("", "", ty);
        }
        let (mut declared, mut code) = (FunctionSection::new(), CodeSection::new());
        let empty = Function::new([]);
        for func in &self.funcs {
            declared.function(func.ty);
            code.function(&empty);
        }
        let mut elements = ElementSection::new();
        for element in &self.elements {
            elements.passive(Elements::Expressions(element.ty.try_into()?, Vec::<ConstExpr>::new().into()));
        }
        elements.declared(Elements::Functions(self.referenced_funcs().into()));
        let mut module = wasm_encoder::Module::new();
        module.section(&types).section(&imports).section(&declared).section(&elements);
        module.section(&DataCountSection { count: self.data.len() as u32 }).section(&code);
        let mut validator = Validator::new_with_features(WasmFeatures::all());
        for payload in Parser::new(0).parse_all(module.as_slice()) {
            if let ValidPayload::Func(func, _) = validator.payload(&payload?)? {
                return Ok(func.resources);
            }
        }
        Err(Error::bug("the validator gave no function"))
    }
}

fn known_features() -> WasmFeatures {
    Features::of(&Feature::ALL).validator_flags()
}
