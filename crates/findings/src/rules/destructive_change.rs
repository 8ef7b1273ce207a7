//! Whatever else is destroyed or replaced, so that nothing goes without a word.

use whyplan_model::{InstanceId, Prose, Value, code, prose};

use super::outage;
use crate::context::{Context, grouped};
use crate::destruction::{self, gets_new_image, left_alive, loss_of_data};
use crate::facts::{self, Fact, Holding, Kind, Survives};
use crate::values::{dotted, scalar};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::DestructiveChange,
    name: "destructive-change",
    summary: "Something else is destroyed or replaced.",
    fires_when: "a plan destroys or replaces anything that `data-loss` and `outage` do not report. The instances of a \
        type share a finding. It is a warning if the object holds data, an identity or an address, as a machine, a \
        subnet, a secret or a service principal does, and otherwise a note. A type that no table lists is judged by \
        the identity or the address that the service gave it.",
    stays_quiet_when: "the type is [routinely replaced](#is-routinely-replaced) and this is a replacement, or another \
        finding says how to avoid the destroy.",
    remedy: "Check that nothing outside the configuration needs the object, or undo the cause.",
    check,
};

#[derive(Clone, Copy)]
enum Effect {
    /// With the attribute that shows it, if no fact names the type.
    Loses(&'static Fact, Option<&'static str>),
    LeftAlive(&'static facts::Guard),
    NoneKnown,
}

fn check(context: &Context) -> Vec<Finding> {
    let is_left = |&id: &InstanceId| loss_of_data(context, id).is_none() && !outage::reports(context, id);
    let judged = destruction::destroyed(context).filter(is_left).filter_map(|id| Some((id, effect(context, id)?)));
    let groups = grouped(judged, |&(id, effect)| {
        let instance = &context.plan[id];
        let words = match effect {
            Effect::Loses(fact, _) => fact.reason,
            Effect::LeftAlive(guard) => guard.attribute,
            Effect::NoneKnown => "",
        };
        (instance.address.type_name(), instance.action.is_replace(), instance.deposed.is_some(), words)
    });
    groups.iter().map(|group| report(context, group.iter().map(|&(id, _)| id).collect(), group[0].1)).collect()
}

/// None for a routine replacement.
fn effect(context: &Context, id: InstanceId) -> Option<Effect> {
    let (instance, type_name) = (&context.plan[id], context.plan[id].address.type_name());
    let is_routine = facts::about(type_name).iter().any(|fact| matches!(fact.kind, Kind::Routine));
    if is_routine {
        return (!instance.action.is_replace()).then_some(Effect::NoneKnown);
    }
    if let Some(guard) = left_alive(context, id) {
        return Some(Effect::LeftAlive(guard));
    }
    let (before, after) = (instance.before.get(), instance.after.get());
    let held = facts::closest(type_name, |kind| match kind {
        Kind::Holds(holding) if has_what_it_takes(holding, before) => Some(holding.survives),
        _ => None,
    });
    Some(match held {
        Some((_, Survives::Any)) if instance.action.is_replace() => Effect::NoneKnown,
        Some((_, Survives::NewImage)) if gets_new_image(context, id) => Effect::NoneKnown,
        Some((fact, _)) => Effect::Loses(fact, None),
        None => {
            let is_lost = |name| !dotted(before, name).is_blank() && !dotted(before, name).same_as(dotted(after, name));
            let lost = facts::handed_out(type_name, &context.bundle.schemas).find(|&(_, name)| is_lost(name));
            lost.map_or(Effect::NoneKnown, |(fact, name)| Effect::Loses(fact, Some(name)))
        }
    })
}

fn has_what_it_takes(holding: &Holding, object: &Value) -> bool {
    holding.only_with.is_none_or(|(blocks, flag)| match object.attribute(blocks).exposed() {
        Value::List(blocks) => blocks.iter().any(|block| scalar(block.attribute(flag)) == Some("true")),
        _ => false,
    })
}

fn report(context: &Context, subjects: Vec<InstanceId>, effect: Effect) -> Finding {
    let (instance, told) = (&context.plan[subjects[0]], destruction::told(context, &subjects));
    let (message, certainty, evidence) = match effect {
        Effect::Loses(fact, attribute) => (
            prose![told, ", which loses ", fact.reason, "."],
            fact.certainty,
            match attribute {
                Some(name) => prose!["The state has ", code(name), " for it. The input does not show who uses that."],
                None => "The input does not show what outside this configuration needs it.".into(),
            },
        ),
        Effect::LeftAlive(guard) => (
            prose![told, ", but the state has ", destruction::setting(guard), ", so the real object stays."],
            Certainty::Likely,
            Prose::default(),
        ),
        Effect::NoneKnown => (prose![told, "."], Certainty::Certain, Prose::default()),
    };
    let advice = match effect {
        Effect::LeftAlive(_) => "Delete the real object yourself when you no longer need it.",
        _ if instance.action.is_replace() => {
            "Check that nothing else needs the old object, or undo the edit that replaces it."
        }
        _ => "Check that nothing needs it any more, or put it back.",
    };
    let verb = if subjects.len() > 1 { " are " } else { " is " };
    let title = match instance.deposed {
        Some(_) => prose!["A deposed object of ", context.first_of(&subjects), " is destroyed"],
        None => prose![context.first_of(&subjects), verb, destruction::participle(context, subjects[0])],
    };
    Finding {
        title,
        message,
        certainty,
        evidence,
        severity: if matches!(effect, Effect::Loses(..)) { Severity::Warning } else { Severity::Note },
        edges: subjects.iter().flat_map(|&id| &context.explanation.story(id).incoming).copied().collect(),
        fix: Fix { advice: advice.into(), hcl: None, switches: context.causes_of(&subjects) },
        ..context.finding(&RULE, subjects)
    }
}
