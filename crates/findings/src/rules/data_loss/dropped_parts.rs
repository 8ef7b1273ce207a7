//! An update that drops a column, or another named part of a store.

use rustc_hash::FxHashSet;
use whyplan_model::{Action, InstanceId, Prose, Value, code, prose};

use super::RULE;
use crate::context::{Context, grouped};
use crate::destruction::applies;
use crate::facts::{Effect, Fact, Parts, known};
use crate::values::{scalar, setting};
use crate::{Certainty, Finding, Fix, Severity};

const MOST_NAMED: usize = 5;

struct Dropped {
    instance: InstanceId,
    fact: &'static Fact,
    parts: &'static Parts,
    names: Vec<String>,
}

pub fn check(context: &Context) -> Vec<Finding> {
    let updates = context.changes().filter(|(_, instance)| instance.action == Action::Update);
    let all = updates.flat_map(|(id, instance)| {
        known!(instance.address.type_name(), HoldsParts).filter_map(move |(fact, parts)| {
            Some(Dropped { instance: id, fact, parts, names: dropped(context, id, parts)? })
        })
    });
    let groups = grouped(all, |it| (context.block(it.instance), it.names.clone()));
    groups.iter().map(|group| report(context, group)).collect()
}

fn dropped(context: &Context, id: InstanceId, parts: &Parts) -> Option<Vec<String>> {
    let (instance, before) = (&context.plan[id], context.plan[id].before.get());
    // An abandoned table is spared by a destroy, but not by an update.
    let mut guards = known!(instance.address.type_name(), HoldsData).flat_map(|(_, guards)| *guards);
    let is_view = guards
        .any(|it| it.effect == Effect::Keeps && it.attribute != "deletion_policy" && applies(context, it, before));
    if is_view || parts.unless.is_some_and(|flag| scalar(setting(context.plan, id, flag)) == Some("true")) {
        return None;
    }
    let kept: FxHashSet<_> = names(instance.after.get(), parts)?.into_iter().collect();
    let mut lost = names(before, parts)?;
    lost.retain(|name| !kept.contains(name));
    (!lost.is_empty()).then_some(lost)
}

/// None unless all of them are known.
fn names(object: &Value, parts: &Parts) -> Option<Vec<String>> {
    match object.attribute(parts.attribute).exposed() {
        Value::List(items) => items.iter().map(|it| scalar(it.attribute(parts.key)).map(str::to_owned)).collect(),
        Value::String(text) => {
            let items: serde_json::Value = serde_json::from_str(text).ok()?;
            items.as_array()?.iter().map(|it| it.get(parts.key)?.as_str().map(str::to_owned)).collect()
        }
        _ => None,
    }
}

fn report(context: &Context, group: &[Dropped]) -> Finding {
    let Dropped { instance, fact, parts, ref names } = group[0];
    let subjects: Vec<_> = group.iter().map(|it| it.instance).collect();
    let is_secret = |value: &Value| matches!(value, Value::Secret(_));
    let is_hidden = match context.plan[instance].before.get().attribute(parts.attribute) {
        Value::List(items) => items.iter().any(|it| is_secret(it) || is_secret(it.attribute(parts.key))),
        whole => is_secret(whole) || whole.as_str().is_some_and(|it| !context.secrets.ranges(it).is_empty()),
    };
    let which = match is_hidden {
        true => Prose::default(),
        false => prose![": ", Prose::list(names.iter().map(|it| context.value(&it.as_str().into())), MOST_NAMED)],
    };
    let (amount, them) = if names.len() == 1 { ("a ", "it") } else { ("more than one ", "them") };
    Finding {
        title: prose!["The update of ", context.first_of(&subjects), " drops ", amount, fact.reason],
        message: prose![
            context.each_of(&subjects),
            " is updated in place, and loses ",
            amount,
            fact.reason,
            which,
            ". The data is deleted too, and deletion protection does not prevent that."
        ],
        certainty: fact.certainty,
        evidence: prose!["The new ", code(parts.attribute), " leaves ", them, " out."],
        severity: if fact.certainty == Certainty::Possible { Severity::Warning } else { Severity::Danger },
        fix: Fix {
            advice: prose!["Put ", them, " back in ", code(parts.attribute), ", or copy the data before you apply."],
            hcl: None,
            switches: context.causes_of(&subjects),
        },
        ..context.finding(&RULE, subjects)
    }
}
