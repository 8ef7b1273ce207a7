//! Providers store hashes of what they write, such as `content_md5`, and a hash lets anyone test guesses of a secret.

use rustc_hash::FxHashSet;
use whyplan_model::{Bundle, digests};

/// The common hashes, in hex and in base64, of each attribute that is or holds a secret.
pub fn of_secrets(bundle: &Bundle) -> FxHashSet<String> {
    let instances = bundle.plans.iter().flat_map(|plan| &plan.instances).filter(|_| !bundle.secrets.is_empty());
    let mut texts = FxHashSet::default();
    for value in instances.flat_map(|instance| [instance.before.get(), instance.after.get()]) {
        value.each_text(&mut |text| texts.extend((!bundle.secrets.ranges(text).is_empty()).then_some(text)));
    }
    texts.into_iter().flat_map(digests::all).collect()
}
