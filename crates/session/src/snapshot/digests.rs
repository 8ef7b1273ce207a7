//! Providers store hashes of what they write, such as `content_md5`, and a hash lets anyone test guesses of a secret.

use base64::prelude::*;
use md5::Md5;
use rustc_hash::FxHashSet;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use whyplan_model::Bundle;

/// The common hashes, in hex and in base64, of each attribute that is or holds a secret.
pub fn of_secrets(bundle: &Bundle) -> FxHashSet<String> {
    let instances = bundle.plans.iter().flat_map(|plan| &plan.instances).filter(|_| !bundle.secrets.is_empty());
    let mut texts = FxHashSet::default();
    for value in instances.flat_map(|instance| [instance.before.get(), instance.after.get()]) {
        value.each_text(&mut |text| texts.extend((!bundle.secrets.ranges(text).is_empty()).then_some(text)));
    }
    let hashes = |text| [spelt::<Md5>(text), spelt::<Sha1>(text), spelt::<Sha256>(text), spelt::<Sha512>(text)];
    texts.into_iter().flat_map(hashes).flatten().collect()
}

fn spelt<Hash: Digest>(text: &str) -> [String; 2] {
    let hash = Hash::digest(text);
    let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    [digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect(), BASE64_STANDARD.encode(&hash)]
}
