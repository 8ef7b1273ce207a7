//! The hashes by which configurations and providers commonly stand for a value.

use base64::prelude::*;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

/// MD5, SHA-1 and SHA-256, in hex.
pub fn common(text: &str) -> [String; 3] {
    [hex(&Md5::digest(text)), hex(&Sha1::digest(text)), hex(&Sha256::digest(text))]
}

/// Those and SHA-512, in hex and in base64, as in `content_md5` and `content_base64sha512`.
pub fn all(text: &str) -> Vec<String> {
    let hashes: [&[u8]; 4] = [&Md5::digest(text), &Sha1::digest(text), &Sha256::digest(text), &Sha512::digest(text)];
    hashes.into_iter().flat_map(|hash| [hex(hash), BASE64_STANDARD.encode(hash)]).collect()
}

/// Whether a word could be one of the [`common`] digests.
pub fn is_shaped_like_one(word: &str) -> bool {
    matches!(word.len(), 32 | 40 | 64) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hex(hash: &[u8]) -> String {
    hash.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
