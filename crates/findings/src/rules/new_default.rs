//! A provider's default, not the configuration, forces a replacement.

use whyplan_explain::{Edit, Origin};
use whyplan_model::{Fidelity, InstanceId, Prose, Value, code, prose};

use crate::context::{Context, grouped};
use crate::facts::{Fact, is_verbatim, known};
use crate::values::scalar;
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::NewDefault,
    name: "new-default",
    summary: "A provider's default, not the configuration, forces a replacement.",
    fires_when: "the attribute that forces a replacement is not set in the configuration, yet gets a new value. Either \
        an upgrade of the provider changed its default, or the argument was deleted. Without the configuration it \
        takes a change that an upgrade guide lists, a report that speaks of an upgrade, a whole pasted block that lacks a new argument, or an attribute that goes from \
        nothing to `false` or `0`.",
    stays_quiet_when: "the configuration sets the attribute, or the value comes from the provider block, as a region does.",
    remedy: "Set the attribute to its old value. If it had none, keep the old provider until a release upgrades the \
        state; `ignore_changes` comes last.",
    check,
};

/// These come from the provider block when a resource leaves them out.
const FROM_PROVIDER_BLOCK: &[&str] = &["region", "zone", "project", "location", "namespace"];

struct Defaulted<'a> {
    instance: InstanceId,
    edit: &'a Edit,
    fact: Option<&'static Fact>,
    is_unset: bool,
}

fn check(context: &Context) -> Vec<Finding> {
    let edited = context.changes().filter(|(id, _)| context.explanation.story(*id).origin == Some(Origin::Edited));
    let edits = edited.flat_map(|(id, _)| context.explanation.story(id).edits.iter().map(move |edit| (id, edit)));
    let found = edits.filter(|(_, edit)| edit.forces).filter_map(|(id, edit)| defaulted(context, id, edit));
    let groups = grouped(found, |each| (context.block(each.instance), &each.edit.path, &each.edit.before));
    groups.iter().map(|group| report(context, group)).collect()
}

fn defaulted<'a>(context: &Context, instance: InstanceId, edit: &'a Edit) -> Option<Defaulted<'a>> {
    let (type_name, name) = (context.plan[instance].address.type_name(), edit.path.last_key()?);
    let is_upgraded = context.plan.background.upgraded_provider;
    // An upgrade may also drop a default.
    let dropped = (is_upgraded && edit.after.is_null() && scalar(&edit.before).is_some()).then_some("null");
    let new = scalar(&edit.after).filter(|_| !matches!(edit.after, Value::Secret(_))).or(dropped)?;
    let listed = known!(type_name, NewDefault)
        .find(|(_, it)| it.attribute == name && it.new == new && scalar(&edit.before) == Some(it.old));
    let resource = context.resource(instance);
    let is_set = resource.is_some_and(|resource| edit.path.top().is_some_and(|top| resource.body.sets(top)));
    let is_unset = edit.path.len() == 1 && !is_set && resource.is_some_and(|it| it.fidelity != Fidelity::Excerpt);
    // People seldom add an argument only to give it the value that means "off".
    let is_filled_in = edit.before.is_null() && matches!(new, "false" | "0");
    let is_new_to_block = edit.before.is_null() && edit.path.len() == 1 && is_pasted_whole(context, instance);
    let is_unseen = !is_set
        && resource.is_none_or(|it| it.fidelity == Fidelity::Excerpt)
        && (is_upgraded || is_filled_in || is_new_to_block);
    let is_suspect =
        (is_unset || is_unseen) && !new.is_empty() && !is_verbatim(type_name) && !FROM_PROVIDER_BLOCK.contains(&name);
    let is_listed = listed.is_some() && !(is_set && edit.path.len() == 1);
    (is_listed || is_suspect).then_some(Defaulted { instance, edit, fact: listed.map(|(fact, _)| fact), is_unset })
}

/// People mark what they leave out with dots or a comment.
fn is_pasted_whole(context: &Context, instance: InstanceId) -> bool {
    let span = context.resource(instance).and_then(|it| it.span);
    let text = span.and_then(|span| context.documents.get(span.document)?.text.get(span.start..span.end));
    text.is_some_and(|text| {
        text.ends_with('}') && !["...", "…", "#", "// ", "<"].iter().any(|mark| text.contains(mark))
    })
}

fn report(context: &Context, group: &[Defaulted]) -> Finding {
    let Defaulted { instance, edit, fact, is_unset } = group[0];
    let subjects: Vec<_> = group.iter().map(|each| each.instance).collect();
    let is_upgraded = context.plan.background.upgraded_provider;
    let why: Prose = match fact {
        Some(fact) => prose![fact.reason, "."],
        None if edit.before.is_null() => {
            prose!["A newer provider has most likely added the argument, and the state has no value for it."]
        }
        None => prose!["Either an upgrade of the provider changed this default, or the argument was deleted."],
    };
    let line = hcl::assignment(&edit.path, &edit.before, context.secrets).filter(|_| !edit.before.is_null());
    let address = &context.plan[instance].address;
    let (advice, hcl) = match line {
        Some(line) => (prose!["Set it to the old value."], hcl::block(address, vec![line])),
        None => (
            prose![
                if edit.before.is_null() {
                    "Keep the old provider until a release upgrades the state, and report it there. Failing that, try "
                } else {
                    "Set it to the old value. Failing that, use "
                },
                code("ignore_changes"),
                "."
            ],
            hcl::ignore_changes(address, [&edit.path], context.secrets),
        ),
    };
    Finding {
        title: prose!["A default replaces ", context.first_of(&subjects)],
        message: prose![
            context.each_of(&subjects),
            " is replaced because ",
            context.path(&edit.path),
            " goes from ",
            context.value(&edit.before),
            " to the provider's default, ",
            context.value(&edit.after),
            ". ",
            why
        ],
        certainty: if is_unset && (fact.is_some() || is_upgraded) || is_upgraded && edit.before.is_null() {
            Certainty::Likely
        } else {
            Certainty::Possible
        },
        evidence: match is_unset {
            true => prose![
                "The configuration does not set it. A plan does not show which provider version wrote the state."
            ],
            false if fact.is_none() && is_pasted_whole(context, instance) => {
                prose!["The pasted block does not set it."]
            }
            false if fact.is_none() => prose![
                if is_upgraded {
                    "The report speaks of an upgrade."
                } else {
                    "The new value is the one that means unset."
                },
                " The input does not show whether the configuration sets it."
            ],
            false => prose![
                "These are the old default and the new. The input does not show whether the configuration sets it."
            ],
        },
        fix: Fix { advice, hcl: Some(hcl), switches: Vec::new() },
        ..context.finding(&RULE, subjects)
    }
}
