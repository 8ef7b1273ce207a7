//! How Terragrunt merges values. No configuration can call these: they stand in what is made of Terragrunt's files.

use std::collections::BTreeMap;

use super::{Host, Outcome, text};
use crate::{Type, Val};

/// `merge_strategy = "deep"`: maps are merged, lists are joined, and otherwise the second value wins.
pub(super) fn deep_merge(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    merged(&arguments[0], &arguments[1], true, usize::MAX, host)
}

/// What a `dependency` gives, from the outputs in the state, the mock outputs, and their merge strategy.
pub(super) fn outputs(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (state, mocks) = (&arguments[0], &arguments[1]);
    match text(&arguments[2]) {
        _ if state.is_unknown() || mocks.is_null() => Ok(state.clone()),
        _ if state.width() == 0 => Ok(mocks.clone()),
        "shallow" => merged(mocks, state, false, 1, host),
        "deep_map_only" => merged(mocks, state, false, usize::MAX, host),
        _ => Ok(state.clone()),
    }
}

fn merged(weak: &Val, strong: &Val, joins_lists: bool, depth: usize, host: &mut dyn Host) -> Outcome {
    host.spend(weak.width() + strong.width())?;
    let outline = || vec![weak.outline(), strong.outline()];
    if depth == 0 {
        Ok(strong.clone())
    } else if let Some((weak, strong)) = weak.members().zip(strong.members()) {
        let mut all = BTreeMap::from_iter(weak);
        for (name, member) in strong {
            let member = match all.get(&name) {
                Some(weak) => merged(weak, &member, joins_lists, depth - 1, host)?,
                None => member,
            };
            all.insert(name, member);
        }
        Ok(Val::object(all.into_iter().collect()).outlined_by(outline()))
    } else if let Some((weak, strong)) = weak.items().zip(strong.items()).filter(|_| joins_lists) {
        Ok(Val::tuple([weak, strong].concat()).outlined_by(outline()))
    } else if weak.is_unknown() && (strong.peek_members().is_some() || strong.peek_items().is_some()) {
        Ok(Val::unknown(Type::Any).made_from(&[weak.clone(), strong.clone()]))
    } else {
        Ok(strong.clone())
    }
}
