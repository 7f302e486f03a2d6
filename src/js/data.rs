//! Data segments as string literals, which `decodeInto` in `recipes/j/data.js` reads.
//!
//! Text stays text, so it compresses far better than base64. The other bytes take two characters,
//! but for zeros: `{` is one, and `|` with a digit is a run.

use crate::wasm::{ConstOp, Mode, Module};

const ZERO: u8 = b'{';
const ZEROS: u8 = b'|';
/// This and the next character lead the pairs, which count from `ZERO` round to the control characters.
const FIRST_LEAD: u8 = b'}';
const FIRST_DIGIT: u8 = b'#';
const DIGITS: u8 = 91;
/// Past this many bytes, a new piece is shorter than a gap's runs of zeros.
const MAX_GAP: u64 = 512;

pub fn write_literal(bytes: &[u8], out: &mut String) {
    out.reserve(bytes.len() * 3 / 2);
    out.push('"');
    let mut index = 0;
    while let Some(&byte) = bytes.get(index) {
        let zeros = bytes[index..].iter().take(DIGITS.into()).take_while(|&&byte| byte == 0).count();
        index += if zeros > 3 { zeros } else { 1 };
        match byte {
            0 if zeros > 3 => {
                [ZEROS, FIRST_DIGIT + zeros as u8 - 1].into_iter().for_each(|code| push(code, out))
            }
            0 => push(ZERO, out),
            b' '..ZERO => push(byte, out),
            _ => {
                let number = byte.wrapping_sub(ZERO);
                push(FIRST_LEAD + number / DIGITS, out);
                push(FIRST_DIGIT + number % DIGITS, out);
            }
        }
    }
    out.push('"');
}

#[inline]
fn push(code: u8, out: &mut String) {
    // `</script` and `<!--` would end or confuse an inline script.
    if matches!(code, b'"' | b'\\') || (matches!(code, b'/' | b'!') && out.ends_with('<')) {
        out.push('\\');
    }
    out.push(char::from(code));
}

/// Part of a new memory's contents.
pub struct Piece {
    pub memory: u32,
    pub start: u64,
    pub bytes: Vec<u8>,
}

/// Joins the active segments, of which an optimiser may have made thousands. Gives `None` where their
/// order could show: they overlap, or one may trap or goes to an imported memory.
pub fn image(module: &Module, imported_memories: u32) -> Option<Vec<Piece>> {
    let mut segments = Vec::new();
    for segment in &module.data {
        let Mode::Active { target, offset } = &segment.mode else { continue };
        let ConstOp::I32(start) = offset.single()? else { return None };
        let start = u64::from(start as u32);
        if *target < imported_memories
            || start + segment.bytes.len() as u64 > module.memories[*target as usize].initial << 16
        {
            return None;
        }
        segments.push((*target, start, segment.bytes));
    }
    segments.sort_by_key(|&(memory, start, _)| (memory, start));
    let mut pieces: Vec<Piece> = Vec::new();
    for (memory, start, bytes) in segments {
        match pieces.last_mut().filter(|last| last.memory == memory) {
            Some(last) if start < last.start + last.bytes.len() as u64 => return None,
            Some(last) if start <= last.start + last.bytes.len() as u64 + MAX_GAP => {
                last.bytes.resize((start - last.start) as usize, 0);
                last.bytes.extend_from_slice(bytes);
            }
            _ => pieces.push(Piece { memory, start, bytes: bytes.to_vec() }),
        }
    }
    Some(pieces)
}
