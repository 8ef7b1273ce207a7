//! Text as editors and shells save it: with a byte order mark, in UTF-16, or in a Windows code page.

use bytes::Bytes;

/// Bytes at the start of a file by which its encoding is judged.
const SAMPLE: usize = 4096;

/// The text without its byte order mark, and out of UTF-16; None if the bytes are no text. It may yet need [`mend`].
pub fn narrow(bytes: &Bytes) -> Option<Bytes> {
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes).into(),
        [1..=127, 0, 1..=127, 0, ..] => from_utf16(bytes, u16::from_le_bytes).into(),
        [0, 1..=127, 0, 1..=127, ..] => from_utf16(bytes, u16::from_be_bytes).into(),
        _ => bytes.clone(),
    };
    let text = text.strip_prefix("\u{feff}".as_bytes()).map_or(text.clone(), |rest| text.slice_ref(rest));
    (!is_binary(&text)).then_some(text)
}

/// Logs hold the odd control character, but not one byte in twenty.
fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE)];
    sample.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count() * 20 > sample.len()
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|each| each.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// What is not UTF-8 is taken for Windows-1252.
pub fn mend(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x80..=0x9f => WINDOWS_EXTRAS.chars().nth(usize::from(byte - 0x80)).unwrap_or(char::REPLACEMENT_CHARACTER),
            _ => char::from(byte),
        }));
    }
    text
}

/// Where Windows-1252 differs from Latin-1, from 0x80 on.
const WINDOWS_EXTRAS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
