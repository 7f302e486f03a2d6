//! Turns a `.wast` script into commands for `tests/fixtures/spec/driver.js`.

use serde_json::{Value, json};
use wasmparser::{RefType, ValType};
use wast::core::{AbstractHeapType, HeapType, NanPattern, V128Pattern, WastArgCore, WastRetCore};
use wast::lexer::{Lexer, TokenKind};
use wast::parser::{self, ParseBuffer};
use wast::token::{F32, F64};
use wast::{Wast, WastArg, WastDirective, WastExecute, WastInvoke, WastRet};

use crate::derived::bits::add_accessors;

#[derive(Default)]
pub struct Script {
    /// A command's `wasm` is an index into these.
    pub modules: Vec<Vec<u8>>,
    pub commands: Vec<Value>,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let text = &unfold_legacy_try(text);
        let buffer = ParseBuffer::new_with_lexer(lexer(text)).unwrap();
        let mut script = Script::default();
        let (mut line, mut counted_to) = (1, 0);
        for directive in parser::parse::<Wast>(&buffer).unwrap().directives {
            let offset = directive.span().offset();
            line += text[counted_to..offset].matches('\n').count();
            counted_to = offset;
            if let Some(mut command) = script.command(directive) {
                command["line"] = line.into();
                script.commands.push(command);
            }
        }
        script
    }

    fn command(&mut self, directive: WastDirective) -> Option<Value> {
        Some(match directive {
            WastDirective::Module(mut module) => {
                let name = module.name().map(|id| id.name());
                json!({ "run": self.instantiate(&module.encode().unwrap()), "defines": name.unwrap_or("") })
            }
            WastDirective::Register { name, module, .. } => {
                json!({ "run": { "register": name, "module": module.map(|id| id.name()) } })
            }
            WastDirective::Invoke(call) => json!({ "run": invoke(&call) }),
            WastDirective::AssertReturn { exec, results, .. } => {
                let results = results.iter().map(|result| match result {
                    WastRet::Core(result) => patterns(result),
                    other => panic!("unexpected {other:?}"),
                });
                json!({ "run": self.execute(exec), "returns": results.collect::<Vec<_>>() })
            }
            WastDirective::AssertTrap { exec, .. } => json!({ "run": self.execute(exec), "throws": "trap" }),
            WastDirective::AssertException { exec, .. } => {
                json!({ "run": self.execute(exec), "throws": "exception" })
            }
            WastDirective::AssertExhaustion { call, .. } => {
                json!({ "run": invoke(&call), "throws": "overflow" })
            }
            WastDirective::AssertUnlinkable { mut module, .. } => {
                json!({ "run": self.instantiate(&module.encode().unwrap()), "throws": "link error" })
            }
            // These test a validator, and derive nothing.
            WastDirective::AssertMalformed { .. } | WastDirective::AssertInvalid { .. } => return None,
            other => panic!("unexpected {other:?}"),
        })
    }

    fn execute(&mut self, exec: WastExecute) -> Value {
        match exec {
            WastExecute::Invoke(call) => invoke(&call),
            WastExecute::Wat(mut module) => self.instantiate(&module.encode().unwrap()),
            WastExecute::Get { module, global, .. } => {
                json!({ "get": global, "module": module.map(|id| id.name()), "args": [] })
            }
        }
    }

    fn instantiate(&mut self, wasm: &[u8]) -> Value {
        let (wasm, _) = add_accessors(wasm, None, |accessor| {
            let mut types = accessor.params.iter().chain(&accessor.results);
            types.any(|ty| !matches!(ty, ValType::I32 | ValType::Ref(RefType::FUNCREF | RefType::EXTERNREF)))
        });
        self.modules.push(wasm);
        json!({ "wasm": self.modules.len() - 1 })
    }
}

fn lexer(text: &str) -> Lexer<'_> {
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    lexer
}

/// The parser has only the flat form: `(try (do A) (catch $e B))` becomes `try A catch $e B end`.
fn unfold_legacy_try(text: &str) -> String {
    if !text.contains("(do") {
        return text.to_owned();
    }
    let lexer = lexer(text);
    let mut tokens = lexer.iter(0).map(Result::unwrap).peekable();
    let mut unfolded = String::new();
    // What closes each open list.
    let mut closers = Vec::new();
    while let Some(token) = tokens.next() {
        unfolded += match token.kind {
            TokenKind::LParen => {
                let head = tokens.peek().unwrap().src(text);
                let is_arm = closers.last() == Some(&" end ")
                    && ["do", "catch", "catch_all", "delegate"].contains(&head);
                if is_arm && head == "do" {
                    tokens.next();
                } else if is_arm && head == "delegate" {
                    *closers.last_mut().unwrap() = " ";
                }
                closers.push(if head == "try" {
                    " end "
                } else if is_arm {
                    " "
                } else {
                    ")"
                });
                if head == "try" || is_arm { " " } else { "(" }
            }
            TokenKind::RParen => closers.pop().unwrap(),
            _ => token.src(text),
        };
    }
    unfolded
}

fn invoke(call: &WastInvoke) -> Value {
    let args = call.args.iter().map(|arg| match arg {
        WastArg::Core(WastArgCore::I32(value)) => exactly("i32", &value.to_le_bytes()),
        WastArg::Core(WastArgCore::I64(value)) => exactly("i64", &value.to_le_bytes()),
        WastArg::Core(WastArgCore::F32(value)) => exactly("f32", &value.bits.to_le_bytes()),
        WastArg::Core(WastArgCore::F64(value)) => exactly("f64", &value.bits.to_le_bytes()),
        WastArg::Core(WastArgCore::V128(value)) => exactly("v128", &value.to_le_bytes()),
        WastArg::Core(WastArgCore::RefNull(_)) => json!({ "type": "null" }),
        WastArg::Core(WastArgCore::RefExtern(id)) => json!({ "type": "extern", "id": id }),
        other => panic!("unexpected {other:?}"),
    });
    json!({ "call": call.name, "module": call.module.map(|id| id.name()), "args": args.collect::<Vec<_>>() })
}

/// The values that a result may have. A number matches where its `masks` have ones.
fn patterns(result: &WastRetCore) -> Vec<Value> {
    let floats = |ty, lanes: Vec<(Vec<u8>, Vec<u8>)>| {
        let (bytes, masks): (Vec<_>, Vec<_>) = lanes.into_iter().unzip();
        json!({ "type": ty, "words": words(&bytes.concat()), "masks": words(&masks.concat()) })
    };
    vec![match result {
        WastRetCore::Either(choices) => return choices.iter().flat_map(patterns).collect(),
        WastRetCore::I32(value) => exactly("i32", &value.to_le_bytes()),
        WastRetCore::I64(value) => exactly("i64", &value.to_le_bytes()),
        WastRetCore::F32(value) => floats("f32", vec![f32_pattern(value)]),
        WastRetCore::F64(value) => floats("f64", vec![f64_pattern(value)]),
        WastRetCore::V128(vector) => match vector {
            V128Pattern::I8x16(lanes) => exactly("v128", &lanes.map(i8::to_le_bytes).concat()),
            V128Pattern::I16x8(lanes) => exactly("v128", &lanes.map(i16::to_le_bytes).concat()),
            V128Pattern::I32x4(lanes) => exactly("v128", &lanes.map(i32::to_le_bytes).concat()),
            V128Pattern::I64x2(lanes) => exactly("v128", &lanes.map(i64::to_le_bytes).concat()),
            V128Pattern::F32x4(lanes) => floats("v128", lanes.iter().map(f32_pattern).collect()),
            V128Pattern::F64x2(lanes) => floats("v128", lanes.iter().map(f64_pattern).collect()),
        },
        WastRetCore::RefNull(Some(HeapType::Abstract { ty: AbstractHeapType::Exn, .. })) => {
            json!({ "type": "null", "opaque": true })
        }
        WastRetCore::RefNull(_) => json!({ "type": "null" }),
        WastRetCore::RefExtern(Some(id)) => json!({ "type": "extern", "id": id }),
        WastRetCore::RefFunc(_) => json!({ "type": "func" }),
        other => panic!("unexpected {other:?}"),
    }]
}

fn f32_pattern(pattern: &NanPattern<F32>) -> (Vec<u8>, Vec<u8>) {
    const QUIET: u32 = 0x7fc0_0000;
    let (bits, mask) = match pattern {
        NanPattern::CanonicalNan => (QUIET, u32::MAX >> 1),
        NanPattern::ArithmeticNan => (QUIET, QUIET),
        NanPattern::Value(value) => (value.bits, u32::MAX),
    };
    (bits.to_le_bytes().into(), mask.to_le_bytes().into())
}

fn f64_pattern(pattern: &NanPattern<F64>) -> (Vec<u8>, Vec<u8>) {
    const QUIET: u64 = 0x7ff8 << 48;
    let (bits, mask) = match pattern {
        NanPattern::CanonicalNan => (QUIET, u64::MAX >> 1),
        NanPattern::ArithmeticNan => (QUIET, QUIET),
        NanPattern::Value(value) => (value.bits, u64::MAX),
    };
    (bits.to_le_bytes().into(), mask.to_le_bytes().into())
}

fn exactly(ty: &str, bytes: &[u8]) -> Value {
    json!({ "type": ty, "words": words(bytes) })
}

fn words(bytes: &[u8]) -> Vec<i32> {
    bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect()
}
