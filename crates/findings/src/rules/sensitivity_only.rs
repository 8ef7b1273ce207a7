//! An update that only records which values are sensitive.

use whyplan_model::{Action, Instance, InstanceId, Prose, Remark, Value, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::SensitivityOnly,
    name: "sensitivity-only",
    summary: "An update only records that a value became sensitive, or stopped being so.",
    fires_when: "no value of an update differs, and one is sensitive. A variable or output was marked, or a newer \
        Terraform or provider carries the mark further. Plan text of 0.14 does not say whether the value stays, so \
        there it is only possible.",
    stays_quiet_when: "any value changes too, or is hidden and said to change.",
    remedy: "Apply it once. Terraform writes the mark to the state, and sends nothing to the service.",
    check,
};

struct Marking<'a> {
    instance: InstanceId,
    attributes: Vec<&'a str>,
    certainty: Certainty,
}

fn check(context: &Context) -> Vec<Finding> {
    let updates = context.changes().filter(|(_, it)| it.action == Action::Update && it.importing.is_none());
    let markings = updates.filter_map(|(id, instance)| marking(context, id, instance));
    grouped(markings, |it| (context.block(it.instance), it.certainty))
        .iter()
        .map(|group| report(context, group))
        .collect()
}

fn marking<'a>(context: &Context, id: InstanceId, instance: &'a Instance) -> Option<Marking<'a>> {
    let (before, after) = (instance.before.get(), instance.after.get());
    if !context.explanation.story(id).edits.is_empty() || !whyplan_explain::changed_leaves(before, after).is_empty() {
        return None;
    }
    let marked = instance.remarks.iter().filter_map(|remark| match remark {
        Remark::Marked { attribute, is_surely_same } => Some((attribute.as_str(), *is_surely_same)),
        Remark::Rewritten { .. } => None,
    });
    let (attributes, are_same): (Vec<_>, Vec<_>) = marked.unzip();
    let (attributes, certainty) = match after {
        _ if are_same.contains(&false) => (attributes, Certainty::Possible),
        _ if !attributes.is_empty() && context.plan.status.partial => (attributes, Certainty::Likely),
        _ if !attributes.is_empty() => (attributes, Certainty::Certain),
        Value::Map(members) if context.plan.capabilities().lists_unchanged => {
            (members.iter().filter(|(_, it)| has_mark(it)).map(|(name, _)| name.as_str()).collect(), Certainty::Likely)
        }
        _ => return None,
    };
    (!attributes.is_empty()).then(|| Marking { instance: id, attributes: distinct(attributes), certainty })
}

fn has_mark(value: &Value) -> bool {
    match value {
        Value::Secret(_) => true,
        Value::List(items) => items.iter().any(has_mark),
        Value::Map(members) => members.values().any(has_mark),
        _ => false,
    }
}

fn report(context: &Context, group: &[Marking]) -> Finding {
    let subjects: Vec<_> = group.iter().map(|each| each.instance).collect();
    let Marking { instance, attributes, certainty } = &group[0];
    let is_told = !context.plan[*instance].remarks.is_empty();
    let named = Prose::list(attributes.iter().map(|name| code(context.secrets.mask_key(name))), 3);
    let named = if is_told || attributes.len() == 1 { named } else { prose!["one or more of ", named] };
    let (outcome, evidence) = match certainty {
        Certainty::Possible => (
            " If the value is as it was, only the state changes.",
            "This Terraform prints the same whether or not the value changes too. The plan's JSON would tell.",
        ),
        _ if is_told => {
            (" The value stays, and only the state changes.", "Terraform says that the value is unchanged.")
        }
        _ => (" The value stays, and only the state changes.", "Every value is the same before and after."),
    };
    Finding {
        title: prose![
            "Only a sensitive mark ",
            if *certainty == Certainty::Possible { "may change" } else { "changes" },
            " on ",
            context.first_of(&subjects)
        ],
        message: prose![
            context.each_of(&subjects),
            " is updated because the sensitive mark changes on ",
            named,
            ".",
            outcome
        ],
        certainty: *certainty,
        evidence: evidence.into(),
        severity: Severity::Note,
        fix: Fix {
            advice: prose![
                "Apply it once, which settles it. If it comes back, runs differ in their version of Terraform or of the provider, or the provider drops the mark: upgrade both."
            ],
            ..Fix::default()
        },
        ..context.finding(&RULE, subjects)
    }
}
