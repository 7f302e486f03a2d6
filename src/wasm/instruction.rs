//! Steps through code that is known to be valid, faster than a full decoder can.

use wasmparser::{BinaryReader, FunctionBody, Operator, OperatorsReader, Result};

/// Where a body's local declarations end.
pub fn first_instruction(body: &[u8]) -> Result<usize> {
    let reader = FunctionBody::new(BinaryReader::new(body, 0)).get_binary_reader_for_operators()?;
    Ok(reader.original_position() as usize)
}

/// The length of the instruction that `code` starts with, if it is an MVP one that neither branches
/// nor names anything outside its function. Four in five are.
#[inline]
pub fn inert_length(code: &[u8]) -> Option<usize> {
    match code {
        [0x45..=0xbf | 0x1a | 0x1b, ..] => Some(1),
        [0x20..=0x22 | 0x41 | 0x42, ..] => Some(past_number(code, 1)),
        [0x28..=0x3e, 0..0x40, ..] => Some(past_number(code, 2)),
        _ => None,
    }
}

/// The length of the instruction that `code` starts with.
#[inline]
pub fn length(code: &[u8]) -> Result<usize> {
    Ok(match (inert_length(code), code) {
        (Some(length), _) => length,
        (_, [0x0b, ..]) => 1,
        (_, [0x02..=0x04, 0x40, ..]) => 2,
        (_, [0x0c | 0x0d | 0x10 | 0x23 | 0x24, ..]) => past_number(code, 1),
        _ => decode(code)?.1,
    })
}

/// The instruction that `code` starts with, and its length.
#[inline]
pub fn decode(code: &[u8]) -> Result<(Operator<'_>, usize)> {
    let mut reader = BinaryReader::new(code, 0);
    // wasmparser takes the first five only inside their blocks. The others are here for speed.
    let op = match reader.read_u8()? {
        0x05 => Operator::Else,
        0x07 => Operator::Catch { tag_index: reader.read_var_u32()? },
        0x0b => Operator::End,
        0x18 => Operator::Delegate { relative_depth: reader.read_var_u32()? },
        0x19 => Operator::CatchAll,
        0x0d => Operator::BrIf { relative_depth: reader.read_var_u32()? },
        0x10 => Operator::Call { function_index: reader.read_var_u32()? },
        _ => {
            let mut reader = OperatorsReader::new(BinaryReader::new(code, 0));
            return Ok((reader.read()?, reader.original_position() as usize));
        }
    };
    Ok((op, reader.current_position()))
}

/// Every instruction of a body. The commonest are built in place, since moving one takes longer than reading it.
pub fn decode_all(body: &[u8]) -> Result<Vec<Operator<'_>>> {
    let mut operators = Vec::with_capacity(body.len() / 2);
    let mut reader = BinaryReader::new(body, 0);
    reader.read_bytes(first_instruction(body)?)?;
    while !reader.eof() {
        let start = reader.current_position();
        match reader.read_u8()? {
            0x20 => operators.push(Operator::LocalGet { local_index: reader.read_var_u32()? }),
            0x21 => operators.push(Operator::LocalSet { local_index: reader.read_var_u32()? }),
            0x22 => operators.push(Operator::LocalTee { local_index: reader.read_var_u32()? }),
            0x41 => operators.push(Operator::I32Const { value: reader.read_var_i32()? }),
            0x6a => operators.push(Operator::I32Add),
            _ => {
                let (operator, length) = decode(&body[start..])?;
                operators.push(operator);
                reader.read_bytes(length - 1)?;
            }
        }
    }
    Ok(operators)
}

#[inline]
fn past_number(code: &[u8], start: usize) -> usize {
    start + code[start..].iter().take_while(|byte| **byte >= 0x80).count() + 1
}
