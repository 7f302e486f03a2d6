//! Data segments as string literals, which `decode` in `recipes/j/data.js` reads.
//!
//! Text stays text, so it compresses far better than base64. The other bytes take two characters,
//! but for zeros: `` ` `` is one, and `|` with a digit is a run.

/// The characters that lead a pair. The second one is a digit.
const LOW: char = '^';
const HIGH: char = '~';
const ZEROS: char = '|';
const ZERO: char = '`';
/// Digits start here, after `"`, and skip `\`.
const FIRST_DIGIT: u8 = b'#';
const DIGITS: usize = 91;
/// `LOW` counts from here round to the control characters.
const LOW_START: u8 = 0xCC;
/// `HIGH` counts from here, and from the digit `CARET` on it counts from `^`.
const HIGH_START: u8 = b'|';
const CARET: usize = 85;

fn digit(value: usize) -> char {
    let code = FIRST_DIGIT + value as u8;
    char::from(code + u8::from(code >= b'\\'))
}

pub fn write_literal(bytes: &[u8], out: &mut String) {
    out.reserve(bytes.len() * 3 / 2);
    out.push('"');
    let mut index = 0;
    while let Some(&byte) = bytes.get(index) {
        let zeros = bytes[index..].iter().take(DIGITS - 1).take_while(|&&byte| byte == 0).count();
        index += if zeros > 3 { zeros } else { 1 };
        // `</script` and `<!--` would end or confuse an inline script, also after a digit `<`.
        let opens_tag = matches!(byte, b'/' | b'!') && out.ends_with('<');
        match byte {
            0 if zeros > 3 => out.extend([ZEROS, digit(zeros)]),
            0 => out.push(ZERO),
            _ if opens_tag => out.extend(['\\', char::from(byte)]),
            b'"' | b'\\' => out.extend(['\\', char::from(byte)]),
            b'^' | b'`' => out.extend([HIGH, digit(usize::from(byte - b'^') + CARET)]),
            b'|' | b'~'..LOW_START => out.extend([HIGH, digit(usize::from(byte - HIGH_START))]),
            LOW_START.. | ..b' ' => out.extend([LOW, digit(usize::from(byte.wrapping_sub(LOW_START)))]),
            _ => out.push(char::from(byte)),
        }
    }
    out.push('"');
}
