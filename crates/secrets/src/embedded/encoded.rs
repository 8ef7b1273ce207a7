//! Secrets inside base64, as in `user_data`, which may be gzipped too.

use std::io::Read;

use base64::prelude::*;
use flate2::read::GzDecoder;

use crate::SecretsBuilder;

/// Enough for a short name and its value.
const SHORTEST: usize = 20;

/// How gzip starts, in base64.
const GZIP: &str = "H4sI";

/// Text does not pack better than this, and a bound keeps the cost linear.
const BEST_RATIO: u64 = 30;

/// A run that holds a secret is masked whole: with a part masked it could not be decoded anyway.
pub fn collect(text: &str, depth: usize, secrets: &mut SecretsBuilder) -> bool {
    let mut has_any = false;
    for run in runs(text) {
        if decoded(run).is_some_and(|inside| super::collect_at(&inside, depth + 1, secrets)) {
            secrets.add_verbatim(run);
            has_any = true;
        }
    }
    has_any
}

/// The runs of base64 that start as text or as gzip does.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let long_runs = std::iter::from_fn(move || {
        loop {
            // Looking back from where a run would have to reach passes over most bytes.
            let known = bytes.get(next..next + SHORTEST)?.iter().rev().take_while(is_base64).count();
            if known < SHORTEST {
                next += SHORTEST - known;
                continue;
            }
            let is_escape = bytes[..next].ends_with(b"\\");
            let start = next + usize::from(is_escape);
            next += bytes[next..].iter().take_while(is_base64).count();
            return Some(&text[start..next]);
        }
    });
    long_runs.filter(|run| {
        let mut start = [0; 12];
        let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        run.starts_with(GZIP)
            || (BASE64_STANDARD.decode_slice(&run[..16], &mut start).is_ok() && start.iter().all(is_text))
    })
}

fn decoded(run: &str) -> Option<String> {
    let whole_groups = || BASE64_STANDARD_NO_PAD.decode(&run[..run.len() / 4 * 4]);
    let bytes = BASE64_STANDARD_NO_PAD.decode(run).or_else(|_| whole_groups()).ok()?;
    if !run.starts_with(GZIP) {
        return Some(String::from_utf8_lossy(&bytes).into_owned());
    }
    let mut unpacked = Vec::new();
    // What unpacks before any damage is still worth a look.
    let _ = GzDecoder::new(&bytes[..]).take(BEST_RATIO * bytes.len() as u64).read_to_end(&mut unpacked);
    Some(String::from_utf8_lossy(&unpacked).into_owned())
}
