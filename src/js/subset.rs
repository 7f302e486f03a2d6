//! Checks that generated code uses only ES5's tokens, in a possible order, with brackets matched.
//!
//! A full parser would take longer than compiling, and many times the memory. Everything that later
//! editions added to this subset needs a new token, or two operands or operators side by side.

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    /// A name or a literal: no other may follow.
    Operand,
    /// An operator: an operand must follow.
    Operator,
    /// A keyword, a bracket or a separator.
    Other,
}

const KEYWORDS: [&[u8]; 18] = [
    b"break",
    b"case",
    b"continue",
    b"default",
    b"do",
    b"else",
    b"finally",
    b"for",
    b"function",
    b"if",
    b"return",
    b"switch",
    b"throw",
    b"try",
    b"typeof",
    b"var",
    b"void",
    b"while",
];

/// Checks the text that `pieces` make together. They are split between tokens.
pub fn check(pieces: &[&str]) -> Result<()> {
    let mut closers = Vec::new();
    let mut last = Last::Other;
    for piece in pieces {
        let mut rest = piece.as_bytes();
        while !rest.is_empty() {
            let Some((length, now)) = token(rest, last, &mut closers) else {
                let excerpt = String::from_utf8_lossy(&rest[..rest.len().min(40)]);
                return Err(Error::bug(format!("J wrote something that is not ES5, at `{excerpt}`")));
            };
            (rest, last) = (&rest[length..], now);
        }
    }
    if closers.is_empty() { Ok(()) } else { Err(Error::bug("J left a bracket open")) }
}

/// The length and kind of the token that starts `text`, if it may follow `last`.
#[inline]
fn token(text: &[u8], last: Last, closers: &mut Vec<u8>) -> Option<(usize, Last)> {
    let run = |from: usize, takes: fn(&u8) -> bool| {
        from + text[from..].iter().take_while(|byte| takes(byte)).count()
    };
    let operand = |length: usize| (last != Last::Operand).then_some((length, Last::Operand));
    let binary = |length: usize| (last != Last::Operator).then_some((length, Last::Operator));
    match *text {
        [b' ', ..] => Some((1, last)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let digits = run(1, |byte| byte.is_ascii_digit() || *byte == b'.');
            match text[digits..] {
                [b'e', b'-' | b'0'..=b'9', ..] => operand(run(digits + 2, u8::is_ascii_digit)),
                _ => operand(digits),
            }
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => {
            let length = run(1, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'));
            let is_keyword =
                length > 1 && text[0].is_ascii_lowercase() && KEYWORDS.contains(&&text[..length]);
            if is_keyword { Some((length, Last::Other)) } else { operand(length) }
        }
        [b'"', ..] => operand(string_length(text)?),
        [open @ (b'(' | b'[' | b'{'), ..] => {
            closers.push(if open == b'(' { b')' } else { open + 2 });
            Some((1, Last::Other))
        }
        [close @ (b')' | b']' | b'}'), ..] => {
            (last != Last::Operator && closers.pop() == Some(close)).then_some((1, Last::Other))
        }
        [b';' | b':', ..] => (last != Last::Operator).then_some((1, Last::Other)),
        [b'>', b'>', b'>', ..] | [b'=' | b'!', b'=', b'=', ..] => binary(3),
        [b'<', b'<' | b'=', ..] | [b'>', b'>' | b'=', ..] | [b'=' | b'!', b'=', ..] => binary(2),
        [b'&', b'&', ..] | [b'|', b'|', ..] => binary(2),
        [b'-', b'-', ..] | [b'+', b'+', ..] => None,
        [b'+' | b'-' | b'!' | b'~', ..] => Some((1, Last::Operator)),
        [b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'?' | b',' | b'.', ..] => binary(1),
        _ => None,
    }
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        index += match text.get(index..)? {
            [b'"', ..] => return Some(index + 1),
            [b'\\', b'u', b'{', ..] => return None,
            [b'\\', b' '..=b'~', ..] => 2,
            [b' '..=b'~', ..] => 1,
            _ => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn accepts_what_j_writes() {
        let source = r#"function Ab(a,b){var $;a:for(;;){if(($=H[a>>>2])===void 0)break a;b=b- -1.5e-7*.5}return"\"/"}"#;
        check(&[source]).unwrap();
    }

    #[test]
    fn refuses_later_syntax_and_broken_text() {
        let later = [
            "a=>a",
            "let a",
            "const a=1",
            "a**2",
            "a??b",
            "a?.b",
            "f(...a)",
            "1n",
            "0b1",
            "1_0",
            "`a`",
            "a||=b",
        ];
        let broken = ["f(a,)", "class A{}", r#""\u{1}""#, "\"é\"", "(a]", "{", "a--1", "a+;", "\"a"];
        for source in later.into_iter().chain(broken) {
            assert!(check(&[source]).is_err(), "{source}");
        }
    }
}
