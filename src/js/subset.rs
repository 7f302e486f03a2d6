//! Checks that generated code uses only ES5's tokens, in a possible order, with brackets matched.
//!
//! A full parser would take longer than compiling, and many times the memory. Everything that later
//! editions added to this subset needs a new token, or two operands or operators side by side.

use crate::error::{Error, Result};

/// What the bytes so far end in. An operand may not follow another, and one must follow an operator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    /// A keyword, a bracket or a separator.
    Open,
    Name,
    Number,
    Exponent,
    /// A string, or any operand and a space.
    Operand,
    /// A number's leading point.
    Point,
    /// A number's `e`.
    Scaled,
    Operator,
    // Operators that the next byte may continue, or must not repeat.
    Dot,
    Plus,
    Minus,
    Less,
    Greater,
    ShiftRight,
    Equals,
    Equality,
    And,
    Or,
    // What one byte cannot settle.
    Space,
    Quote,
    Invalid,
}

impl State {
    const SETTLED: [Self; Self::Space as usize] = {
        use State::*;
        [
            Open, Name, Number, Exponent, Operand, Point, Scaled, Operator, Dot, Plus, Minus, Less, Greater,
            ShiftRight, Equals, Equality, And, Or,
        ]
    };

    const fn then(self, byte: u8) -> Self {
        use State::*;
        let is_letter = byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'$');
        match (self, byte) {
            (Name, b'0'..=b'9') => Name,
            (Number, b'e') => Scaled,
            (Number, b'.') => Number,
            (Scaled, b'-') | (Scaled | Exponent, b'0'..=b'9') => Exponent,
            (Operand | Dot, b'0'..=b'9') | (Plus, b'+') | (Minus, b'-') => Invalid,
            (_, b'0'..=b'9') => Number,
            (Point | Scaled, _) => Invalid,
            (Number | Exponent | Operand, _) if is_letter => Invalid,
            _ if is_letter => Name,
            (_, b' ') => Space,
            (_, b'"') => Quote,
            (_, b'(' | b'[' | b'{') => Open,
            (_, b'+') => Plus,
            (_, b'-') => Minus,
            (_, b'~') | (Less, b'<' | b'=') | (Greater, b'=') | (And, b'&') | (Or, b'|') => Operator,
            (Equality, b'=') | (ShiftRight, b'>') | (Open, b'.') => Operator,
            (Equals, b'=') => Equality,
            (Greater, b'>') => ShiftRight,
            (Open | Name | Number | Exponent | Operand, _) => match byte {
                b')' | b']' | b'}' | b';' | b':' => Open,
                b'<' => Less,
                b'>' => Greater,
                b'.' => Dot,
                b'=' | b'!' => Equals,
                b'&' => And,
                b'|' => Or,
                b'*' | b'/' | b'%' | b'^' | b'?' | b',' => Operator,
                _ => Invalid,
            },
            (_, b'!') => Operator,
            (Dot, b'.') => Invalid,
            (_, b'.') => Point,
            _ => Invalid,
        }
    }
}

/// `State::then` as a table, since a processor cannot guess a branch on the next token.
static NEXT: [[State; State::Invalid as usize + 1]; 256] = {
    let (mut table, mut cell) = ([[State::Invalid; _]; 256], 0);
    while cell < 256 * State::SETTLED.len() {
        let (byte, state) = (cell % 256, State::SETTLED[cell / 256]);
        table[byte][state as usize] = state.then(byte as u8);
        cell += 1;
    }
    table
};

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

/// Checks the text that `pieces` make together. They are split between statements.
pub fn check(pieces: &[&str]) -> Result<()> {
    let mut closers = Vec::new();
    for piece in pieces {
        let brackets = brackets(piece.as_bytes()).map_err(|at| {
            let excerpt = String::from_utf8_lossy(&piece.as_bytes()[at..piece.len().min(at + 40)]);
            Error::bug(format!("J wrote something that is not ES5, at `{excerpt}`"))
        })?;
        if !are_matched(&brackets, &mut closers) {
            return Err(Error::bug("J closed a bracket that was not open"));
        }
    }
    if closers.is_empty() { Ok(()) } else { Err(Error::bug("J left a bracket open")) }
}

/// The brackets in `text`, or the place of the first byte that cannot follow what is before it.
fn brackets(text: &[u8]) -> Result<Vec<u8>, usize> {
    let (mut found, mut count) = (vec![0; text.len()], 0);
    let (mut state, mut at) = (State::Open, 0);
    while let Some(&byte) = text.get(at) {
        let next = NEXT[usize::from(byte)][state as usize];
        if next < State::Space {
            found[count] = byte;
            count += usize::from((next == State::Open) & (byte | 1 != b';'));
            (state, at) = (next, at + 1);
            continue;
        }
        let settled = match state {
            State::Name if ends_in_keyword(&text[..at]) => State::Open,
            State::Open => State::Open,
            State::Name | State::Number | State::Exponent | State::Operand => State::Operand,
            _ => State::Operator,
        };
        (state, at) = match next {
            State::Space => (settled, at + 1),
            State::Quote if settled != State::Operand => {
                (State::Operand, at + string_length(&text[at..]).ok_or(at)?)
            }
            _ => return Err(at),
        };
    }
    found.truncate(count);
    if state < State::Point { Ok(found) } else { Err(at - 1) }
}

/// `closers` are those that earlier text still awaits. Nothing here branches on a bracket's kind.
fn are_matched(brackets: &[u8], closers: &mut Vec<u8>) -> bool {
    let (mut depth, mut matched) = (closers.len(), true);
    closers.resize(depth + brackets.len(), 0);
    for &bracket in brackets {
        let opens = (bracket == b'(') | (bracket | 0x20 == b'{');
        let Some(top) = depth.checked_sub(usize::from(!opens)) else { return false };
        matched &= opens | (closers[top] == bracket);
        closers[top] = bracket + 2 - u8::from(bracket == b'(');
        depth = top + usize::from(opens);
    }
    closers.truncate(depth);
    matched
}

fn ends_in_keyword(text: &[u8]) -> bool {
    let word = text.rsplit(|&byte| State::Name.then(byte) != State::Name).next();
    word.is_some_and(|word| KEYWORDS.contains(&word))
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
        let broken = [
            "f(a,)",
            "class A{}",
            r#""\u{1}""#,
            "\"é\"",
            "(a]",
            "{",
            "a--1",
            "a+;",
            "\"a",
            ")(",
            "a b",
            "a\"b\"",
            "1e",
        ];
        let overrun = ["a====b", "a>>>>b", "a>>=b", "a+!=b", "a.5", "1e5.5", "1e2e3", "a+.-b"];
        for source in later.into_iter().chain(broken).chain(overrun) {
            assert!(check(&[source]).is_err(), "{source}");
        }
    }
}
