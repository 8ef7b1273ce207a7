//! Credentials that are known by their shape, under whatever name they stand.

use std::ops::Range;

use base64::prelude::*;

#[derive(Clone, Copy)]
pub enum Shape {
    /// At least this many letters and digits.
    Run(usize),
    /// The same, with `-`, `_` and `.` among them.
    Parts(usize),
    Jwt,
    /// The credentials of an HTTP scheme, whose name is no part of the secret.
    Bearer,
    Basic,
}

use Shape::{Basic, Bearer, Jwt, Parts, Run};

/// How a token starts, and what follows.
#[rustfmt::skip]
pub const PREFIXES: &[(&str, Shape)] = &[
    ("ghp_", Run(10)), ("gho_", Run(10)), ("ghu_", Run(10)), ("ghs_", Parts(20)), ("ghr_", Run(10)),
    ("github_pat_", Parts(20)),
    ("glpat-", Parts(10)), ("glptt-", Parts(10)), ("glrt-", Parts(20)), ("gldt-", Parts(20)),
    ("xoxb-", Parts(10)), ("xoxp-", Parts(10)), ("xoxa-", Parts(10)), ("xoxr-", Parts(10)), ("xapp-1-", Parts(10)),
    ("SG.", Run(10)), ("SG.", Parts(40)),
    ("sk_live_", Run(10)), ("sk_test_", Run(10)), ("rk_live_", Run(10)), ("rk_test_", Run(10)), ("whsec_", Run(10)),
    ("npm_", Run(20)), ("pypi-Ag", Parts(30)), ("hf_", Run(30)), ("hvs.", Parts(20)), ("dop_v1_", Run(20)), ("tskey-", Parts(20)),
    ("AIza", Parts(30)), ("GOCSPX-", Parts(20)), ("sk-", Parts(32)), ("glsa_", Parts(20)), ("AGE-SECRET-KEY-", Run(20)),
    ("eyJ", Jwt),
    ("Bearer ", Bearer), ("bearer ", Bearer), ("Basic ", Basic),
];

/// Whether `at` is not inside a word. The end of an escape, such as `\n`, `\u003e` or `%3D`, is no word.
pub fn starts_word(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

impl Shape {
    /// As much of `rest`, which follows a prefix, as could be the token.
    pub fn body(self, rest: &str) -> &str {
        let signs = if matches!(self, Bearer | Basic) { "-_.~+/=" } else { "-_." };
        let end = rest.find(|each: char| !each.is_ascii_alphanumeric() && !signs.contains(each));
        rest[..end.unwrap_or(rest.len())].trim_end_matches('.')
    }

    pub fn fits(self, body: &str) -> bool {
        let has = |test: fn(&u8) -> bool| body.as_bytes().iter().any(test);
        let is_mixed = || has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));
        match self {
            Run(shortest) => body.bytes().take_while(u8::is_ascii_alphanumeric).count() >= shortest && is_mixed(),
            Parts(shortest) => body.len() >= shortest && is_mixed(),
            Jwt => body.len() >= 20 && body.matches('.').count() >= 2,
            Bearer => body.len() >= if has(u8::is_ascii_digit) { 8 } else { 20 } && is_mixed(),
            Basic => BASE64_STANDARD
                .decode(body)
                .is_ok_and(|login| login.contains(&b':') && login.iter().all(|byte| (b' '..=b'~').contains(byte))),
        }
    }

    /// The secret bytes, given where the prefix starts and where the body is.
    pub fn secret(self, start: usize, body: Range<usize>) -> Range<usize> {
        if matches!(self, Bearer | Basic) { body } else { start..body.end }
    }
}
