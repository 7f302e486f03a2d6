//! Decodes LEB128 integers of up to 128 bits.

use js_sys::Function;
use wasm_bindgen::prelude::*;

fn take(bytes: &mut &[u8]) -> Result<u128, JsError> {
    let mut value = 0;
    for shift in (0..128).step_by(7) {
        let byte = bytes.split_off_first().ok_or_else(|| JsError::new("the integer is cut short"))?;
        let bits = u128::from(byte & 0x7f);
        if bits.leading_zeros() < shift {
            break;
        }
        value |= bits << shift;
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(JsError::new("the integer has more than 128 bits"))
}

#[wasm_bindgen]
pub fn decode_u128(mut bytes: &[u8]) -> Result<u128, JsError> {
    take(&mut bytes)
}

/// Zigzag: 0, -1, 1, -2 and so on.
#[wasm_bindgen]
pub fn decode_i64(mut bytes: &[u8]) -> Result<i64, JsError> {
    let zigzag = u64::try_from(take(&mut bytes)?)?;
    Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

/// Calls `visit(decimal text, index)` for each integer, and returns their mean.
#[wasm_bindgen]
pub fn decode_each(mut bytes: &[u8], visit: &Function) -> Result<f64, JsValue> {
    let (mut sum, mut count) = (0.0, 0_u32);
    while !bytes.is_empty() {
        let value = take(&mut bytes)?;
        visit.call2(&JsValue::NULL, &value.to_string().into(), &count.into())?;
        sum += value as f64;
        count += 1;
    }
    Ok(sum / f64::from(count))
}

/// `a * b / divisor`, through 128 bits. A divisor of zero panics, which traps.
#[wasm_bindgen]
pub fn mul_div(a: u64, b: u64, divisor: u128) -> u128 {
    u128::from(a) * u128::from(b) / divisor
}

/// Rust's saturating conversion, which has no MVP instruction.
#[wasm_bindgen]
pub fn saturate(value: f64) -> i32 {
    value as i32
}
