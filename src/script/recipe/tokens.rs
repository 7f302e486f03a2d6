//! Splits a recipe into tokens, and joins tokens with as little space as keeps them apart.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    /// One character of an operator or a bracket.
    Sign,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    follows_space: bool,
}

pub fn split(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::with_capacity(source.len() / 4);
    let (mut rest, mut follows_space) = (source, false);
    while let Some(first) = rest.chars().next() {
        let bytes = rest.as_bytes();
        let run = |takes: fn(u8) -> bool| bytes.iter().take_while(|byte| takes(**byte)).count();
        let (kind, length) = match bytes {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => (None, run(|byte| byte.is_ascii_whitespace())),
            [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => (None, rest.find("*/").map_or(rest.len(), |end| end + 2)),
            [b'/', ..] if tokens.last().is_some_and(ends_operand) => (Some(Kind::Sign), 1),
            [b'"' | b'\'' | b'/', ..] => (Some(Kind::Literal), quoted_length(bytes)),
            [b'0'..=b'9', ..] => (Some(Kind::Literal), run(|byte| is_word(byte) || byte == b'.')),
            _ if is_word(bytes[0]) => (Some(Kind::Word), run(is_word)),
            _ => (Some(Kind::Sign), first.len_utf8()),
        };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], follows_space }));
        (rest, follows_space) = (&rest[length..], kind.is_none());
    }
    tokens
}

pub fn join(tokens: &[Token<'_>]) -> String {
    let mut out = String::with_capacity(tokens.len() * 3);
    for (at, token) in tokens.iter().enumerate() {
        let is_needless = token.text == ";"
            && tokens.get(at + 1).is_some_and(|next| next.text == "}")
            && !is_empty_statement(&tokens[..at]);
        if is_needless {
            continue;
        }
        if let (Some(&last), [first, ..]) = (out.as_bytes().last(), token.text.as_bytes())
            && token.follows_space
            && (is_word(last) && is_word(*first)
                || matches!(&[last, *first], b"++" | b"--" | b"//" | b"<!" | b"</"))
        {
            out.push(' ');
        }
        // Generated code has double quotes, and one kind compresses better than two.
        match token.text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(text) if !text.contains('"') => out.extend(["\"", text, "\""]),
            _ => out.push_str(token.text),
        }
    }
    out
}

/// The position after the first pair of braces.
pub fn past_block(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        token.text == "}" && depth == 0
    });
    close.map_or(tokens.len(), |close| close + 1)
}

/// Whether a semicolon after `before` is the whole body of a loop.
fn is_empty_statement(before: &[Token<'_>]) -> bool {
    let mut depth = 0;
    let opener = before.iter().rposition(|token| {
        depth += i32::from(token.text == ")") - i32::from(token.text == "(");
        depth == 0
    });
    let keyword = opener.filter(|at| before[*at].text == "(").and_then(|at| before.get(at.checked_sub(1)?));
    keyword.is_some_and(|keyword| matches!(keyword.text, "for" | "while"))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

fn ends_operand(token: &Token<'_>) -> bool {
    match token.kind {
        Kind::Word => !matches!(token.text, "return" | "typeof" | "case" | "else"),
        Kind::Literal => true,
        Kind::Sign => matches!(token.text, ")" | "]"),
    }
}

/// Of a string, or of a pattern with its flags.
fn quoted_length(text: &[u8]) -> usize {
    let (quote, mut at, mut in_class) = (text[0], 1, false);
    while let Some(&byte) = text.get(at).filter(|byte| **byte != quote || in_class) {
        if quote == b'/' && matches!(byte, b'[' | b']') {
            in_class = byte == b'[';
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    let flags = text.iter().skip(at + 1).take_while(|byte| quote == b'/' && is_word(**byte));
    text.len().min(at + 1 + flags.count())
}
