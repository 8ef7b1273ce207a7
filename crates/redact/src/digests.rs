//! Values that are the digest of another value. Their stand-in is the digest of that value's stand-in.

use rustc_hash::FxHashSet;
use whyplan_model::Plan;
use whyplan_model::digests::{common, is_shaped_like_one};

/// Ids and names get hashed; longer texts would only cost time.
const LONGEST_HASHED: usize = 256;

/// The values of the changes whose digest is a word of some value, in the plan's order.
pub fn hashed_values(plan: &Plan) -> Vec<&str> {
    let (mut seen, mut texts, mut digests) = (FxHashSet::default(), Vec::new(), FxHashSet::default());
    for side in plan.changes().flat_map(|(_, change)| [&change.before, &change.after]) {
        side.get().each_text(&mut |text| texts.extend(seen.insert(text).then_some(text)));
    }
    for text in &texts {
        let words = text.split(|each: char| !each.is_ascii_alphanumeric());
        digests.extend(words.filter(|word| is_shaped_like_one(word)));
    }
    let is_hashed = |text: &str| common(text).iter().any(|digest| digests.contains(digest.as_str()));
    texts.retain(|text| !digests.is_empty() && text.len() <= LONGEST_HASHED && is_hashed(text));
    texts
}
