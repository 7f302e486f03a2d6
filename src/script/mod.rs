//! JavaScript as text and as swc's tree: parsing, compiling to ES5, printing and checking.

pub(crate) mod ast;
mod downlevel;
mod es5;
mod nesting;
pub(crate) mod parts;
mod print;
mod recipe;
mod session;
pub(crate) mod walk;

use std::fmt::Write;

use swc_ecma_ast::Program;

use crate::error::Result;
pub(crate) use recipe::minify_recipe;
pub(crate) use session::Session;

/// Fails unless `source` is an ASCII program that uses no syntax newer than ES5.
pub fn check_es5(source: &str) -> Result<()> {
    Session::run([source], |session| session.check_es5(source))
}

/// Prints an ES5 program compactly, in ASCII. Local names are shortened and top-level ones kept.
pub fn minify(source: &str) -> Result<String> {
    Session::run([source], |session| {
        let mut program = Program::Script(session.parse_script(source)?);
        let top_level = session.new_scope();
        session.resolve(&mut program, top_level);
        Ok(session.print(program, &|id| id.1 == top_level))
    })
}

/// An ASCII literal for `text` that is also safe inside an HTML `<script>` element.
pub fn string_literal(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ (b'"' | b'\\')) => literal.extend(['\\', byte as char]),
            Ok(b'\n') => literal.push_str("\\n"),
            Ok(byte @ b' '..=b'~') if byte != b'<' => literal.push(byte as char),
            _ => write!(literal, "\\u{unit:04x}").expect("a String accepts any write"),
        }
    }
    literal.push('"');
    literal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_holds_any_text_in_inert_ascii() {
        let text = "\"'\\\n\r\0</script><!--\u{2028}é😀";
        let literal = string_literal(text);
        assert_eq!(serde_json::from_str::<String>(&literal).unwrap(), text);
        assert!(literal.is_ascii() && !literal.contains('<'));
    }

    #[test]
    fn minify_shortens_locals_only() {
        let source = "var kept = function (long) { var longer = 'é'; return long + longer + a; };";
        assert_eq!(minify(source).unwrap(), r#"var kept=function(b){var c="\xe9";return b+c+a};"#);
    }
}
