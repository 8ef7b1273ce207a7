//! Finds where a JSON value ends. Each function takes bytes that start with the value, and gives its length.
//!
//! Most of a large plan is only ever passed over, so this looks at 16 bytes at a time.

use wide::u8x16;

use crate::{Malformed, Parsed};

/// Also tells whether the string has escapes.
#[inline]
pub fn string(bytes: &[u8]) -> Parsed<(usize, bool)> {
    let (mut at, mut has_escapes) = (1, false);
    while let Some(rest) = bytes.get(at..) {
        let lanes = u8x16::from_array(padded(rest));
        let (quotes, backslashes) = (places(lanes, b'"').trailing_zeros(), places(lanes, b'\\').trailing_zeros());
        if quotes < backslashes {
            return Ok((at + quotes as usize + 1, has_escapes));
        }
        has_escapes |= backslashes < 16;
        at += if backslashes < 16 { backslashes as usize + 2 } else { 16 };
    }
    Err(Malformed::Syntax)
}

/// A number, `true`, `false` or `null`.
pub fn scalar(bytes: &[u8]) -> Parsed<usize> {
    match bytes {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Ok(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Ok(5),
        [b'-', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => {
            Ok(bytes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')).count())
        }
        _ => Err(Malformed::Syntax),
    }
}

/// An object or array, nested at most `deepest` deep.
pub fn container(bytes: &[u8], deepest: usize) -> Parsed<usize> {
    let (mut depth, mut strings) = (0, Strings::default());
    for (number, chunk) in bytes.chunks(64).enumerate() {
        let block = Block::of(&padded(chunk));
        let mut brackets = (block.opening | block.closing) & !strings.inside(&block);
        while brackets != 0 {
            let at = brackets.trailing_zeros();
            depth = (depth + 2 * (block.opening >> at & 1) as usize).saturating_sub(1);
            if depth == 0 {
                return Ok(number * 64 + at as usize + 1);
            }
            if depth > deepest {
                return Err(Malformed::TooDeep);
            }
            brackets &= brackets - 1;
        }
    }
    Err(Malformed::Syntax)
}

/// A bit for each of 64 bytes.
#[derive(Default)]
struct Block {
    quotes: u64,
    backslashes: u64,
    opening: u64,
    closing: u64,
}

impl Block {
    fn of(bytes: &[u8; 64]) -> Block {
        let mut block = Block::default();
        for (number, &lanes) in bytes.as_chunks().0.iter().enumerate() {
            let (lanes, shift) = (u8x16::from_array(lanes), number * 16);
            // One bit tells a square bracket from a brace.
            let as_braces = lanes | u8x16::splat(0x20);
            block.quotes |= places(lanes, b'"') << shift;
            block.backslashes |= places(lanes, b'\\') << shift;
            block.opening |= places(as_braces, b'{') << shift;
            block.closing |= places(as_braces, b'}') << shift;
        }
        block
    }
}

/// How the last block ended.
#[derive(Default)]
struct Strings {
    is_open: bool,
    is_escaping: bool,
}

impl Strings {
    /// The bytes of the next block that lie in strings.
    fn inside(&mut self, block: &Block) -> u64 {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let first = u64::from(self.is_escaping);
        // The borrow of a subtraction runs along each row of backslashes, and so tells which of them escape a byte.
        let rows = block.backslashes & !first;
        let marked = (rows << 1 | ODD).wrapping_sub(rows) ^ ODD;
        let escaped = marked ^ (block.backslashes | first);
        self.is_escaping = (marked & block.backslashes) >> 63 == 1;
        // Each bit becomes the parity of the quotes up to it.
        let parity = [1, 2, 4, 8, 16, 32].into_iter().fold(block.quotes & !escaped, |bits, shift| bits ^ bits << shift);
        let inside = if self.is_open { !parity } else { parity };
        self.is_open = inside >> 63 == 1;
        inside
    }
}

#[inline]
fn places(lanes: u8x16, byte: u8) -> u64 {
    lanes.simd_eq(u8x16::splat(byte)).to_bitmask().into()
}

/// The first bytes, and zeros after the end.
#[inline]
fn padded<const LENGTH: usize>(bytes: &[u8]) -> [u8; LENGTH] {
    bytes.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn random_text(random: &mut fastrand::Rng) -> String {
        (0..random.usize(..90)).map(|_| random.choice(['\\', '\\', '"', '{', ']', 'é', 'a']).unwrap()).collect()
    }

    fn random_list(random: &mut fastrand::Rng, depth: usize) -> Value {
        let item = |random: &mut fastrand::Rng| match random.usize(..depth.min(3)) {
            0 => random_text(random).into(),
            1 => random_list(random, depth - 1),
            _ => serde_json::json!({random_text(random): random_list(random, depth - 1)}),
        };
        (0..random.usize(..4)).map(|_| item(random)).collect()
    }

    #[test]
    fn ends_values_where_serde_json_does() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let (list, text) =
                (random_list(&mut random, 4).to_string(), Value::from(random_text(&mut random)).to_string());
            assert_eq!(container(format!(r#"{list},"]"]"#).as_bytes(), 99), Ok(list.len()), "{list}");
            assert_eq!(container(&list.as_bytes()[..list.len() - 1], 99), Err(Malformed::Syntax), "{list}");
            assert_eq!(string(format!(r#"{text},"""#).as_bytes()), Ok((text.len(), text.contains('\\'))), "{text}");
            assert_eq!(string(&text.as_bytes()[..text.len() - 1]), Err(Malformed::Syntax), "{text}");
        }
    }
}
