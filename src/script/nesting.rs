//! Bounds how deep a script's tree can be, before anything recurses over it.
//!
//! swc's parser and passes recurse, so they get a stack in proportion to this estimate. Brackets
//! nest, and so do chains without any: `a + b + c`, `!!!a`, `a.b.c`, `else if`.

use crate::error::{Error, Result};

/// A bracket costs the parser about this many operators' worth of stack.
const BRACKET: usize = 10;
const LIMIT: usize = 20_000;
const STACK_PER_UNIT: usize = 12 << 10;
/// Enough for a chain of files that import each other, at the limit on their number.
const STACK_BASE: usize = 8 << 20;

/// The bytes of stack that work on any of `sources` may need.
pub fn stack_for<'a>(sources: impl IntoIterator<Item = &'a str>) -> Result<usize> {
    let deepest = sources.into_iter().map(|source| depth(source.as_bytes())).max().unwrap_or(0);
    if deepest > LIMIT {
        let brackets = LIMIT / BRACKET;
        return Err(Error::input(format!(
            "the JavaScript nests too deeply: the limit is {brackets} brackets, or a chain of {LIMIT} operators"
        ))
        .remedy("use the glue as wasm-bindgen wrote it"));
    }
    Ok(STACK_BASE + deepest * STACK_PER_UNIT)
}

/// Whether an expression or statement goes on after `word`, one level deeper.
fn is_prefix(word: &[u8]) -> bool {
    matches!(word, b"await" | b"case" | b"delete" | b"do" | b"else" | b"extends" | b"in" | b"instanceof")
        || matches!(word, b"new" | b"of" | b"return" | b"throw" | b"typeof" | b"void" | b"yield")
}

fn depth(text: &[u8]) -> usize {
    // For each open bracket: its byte, and `base` and `depth` as they were outside it.
    let mut open: Vec<(u8, usize, usize)> = Vec::new();
    // `base` is the depth at which a statement or list item starts inside the current bracket.
    let (mut base, mut depth, mut deepest) = (0, 0, 0);
    let mut depth_of_last_statement = 0;
    let (mut after_operand, mut may_end_statement) = (false, false);
    let mut at = 0;
    while let Some(&byte) = text.get(at).filter(|_| deepest <= LIMIT) {
        let rest = &text[at + 1..];
        at += 1;
        match byte {
            b'\n' => may_end_statement |= after_operand,
            b' ' | b'\t' | b'\r' => {}
            b'/' if rest.starts_with(b"/") => at += rest.iter().take_while(|&&next| next != b'\n').count(),
            b'/' if rest.starts_with(b"*") => {
                at += rest[1..].windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |end| end + 3);
            }
            _ if is_word(byte) => {
                let start = at - 1;
                at += rest.iter().take_while(|&&next| is_word(next)).count();
                let word = &text[start..at];
                after_operand = !is_prefix(word);
                if word == b"else" {
                    depth = depth.max(depth_of_last_statement);
                } else if may_end_statement && !matches!(word, b"in" | b"instanceof" | b"if") {
                    depth = base;
                }
                depth += usize::from(!after_operand);
                may_end_statement = false;
            }
            _ => {
                let mut in_template = byte == b'`';
                let is_literal = matches!(byte, b'"' | b'\'') || byte == b'/' && !after_operand;
                match byte {
                    _ if is_literal => at += literal_length(rest, byte),
                    b'(' | b'[' | b'{' => {
                        open.push((byte, base, depth));
                        depth += BRACKET;
                        base = depth;
                    }
                    b')' | b']' | b'}' => {
                        if let Some((opener, outer_base, outer_depth)) = open.pop() {
                            (base, depth) = (outer_base, outer_depth + 1);
                            in_template = opener == b'`';
                        }
                    }
                    b',' | b';' => depth_of_last_statement = std::mem::replace(&mut depth, base),
                    _ => depth += 1,
                }
                after_operand = is_literal || matches!(byte, b')' | b']' | b'}' | b'`');
                may_end_statement = byte == b'}';
                if in_template {
                    at += literal_length(rest, b'`');
                    if text[..at].ends_with(b"${") {
                        open.push((b'`', base, depth));
                        depth += BRACKET;
                        base = depth;
                        (after_operand, may_end_statement) = (false, false);
                    }
                }
            }
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The bytes up to and including the closing `quote`, or a template's next `${`.
fn literal_length(text: &[u8], quote: u8) -> usize {
    let (mut at, mut in_class) = (0, false);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if quote == b'/' => in_class = byte == b'[',
            b'$' if quote == b'`' && text.get(at) == Some(&b'{') => return at + 1,
            b'\n' if quote != b'`' => break,
            _ if byte == quote && !in_class => break,
            _ => {}
        }
    }
    at.min(text.len())
}

#[cfg(test)]
mod tests {
    use crate::script::{check_es5, minify};

    fn shapes(n: usize, brackets: usize) -> Vec<String> {
        let nest = |open: &str, close: &str| format!("{}a{}", open.repeat(brackets), close.repeat(brackets));
        vec![
            nest("(", ")"),
            nest("[", "]"),
            nest("{", "}"),
            format!("{}a", "!".repeat(n)),
            format!("{}a", "a=".repeat(n)),
            format!("{}a", "a+".repeat(n)),
            format!("{}a", "new ".repeat(n)),
            format!("a{}", "()".repeat(n)),
            format!("{}a", "if(a)\n".repeat(n)),
            format!("{}a", "if(a)b;else ".repeat(n / 2)),
        ]
    }

    #[test]
    fn nesting_below_the_limit_fits_the_stack() {
        for source in shapes(4000, 1900) {
            assert!(minify(&source).is_ok(), "{}", &source[..20]);
        }
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        for source in shapes(1_000_000, 1_000_000) {
            assert!(check_es5(&source).unwrap_err().to_string().contains("nests too deeply"));
        }
    }

    #[test]
    fn length_is_not_depth() {
        for item in ["a.b = c('((', /[/(]/); // ((\n", "a.b = `((${c}`\n", "function f() {}"] {
            assert!(super::depth(item.repeat(50_000).as_bytes()) < 50, "{item}");
        }
    }
}
