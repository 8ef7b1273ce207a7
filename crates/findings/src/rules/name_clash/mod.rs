//! A replacement that creates first, under the name that the old object still has.

mod refused;

use rustc_hash::FxHashSet;
use whyplan_model::{Action, DiagnosticKind, InstanceId, Replacement, code, prose};

use super::name_reuse::keeps_name;
use crate::context::{Context, grouped};
use crate::facts::{Fact, Name, known};
use crate::{Certainty, Finding, Fix, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::NameClash,
    name: "name-clash",
    summary: "A replacement is created first, under a name that the old object still has.",
    fires_when: "`create_before_destroy` applies to a type whose names must be unique, and the name does not change. \
        The flag spreads to everything that a resource depends on, so the block may not set it itself. For any \
        other type, the error of such a create fires it.",
    stays_quiet_when: "the name changes or is generated, or the new object lives somewhere else.",
    remedy: "Let the provider generate the name from a prefix, or change the name in the same edit.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let (mut findings, mut refusals) = (foreseen(context), refused::refusals(context));
    let explained: FxHashSet<_> = findings.iter().flat_map(|finding| &finding.subjects).copied().collect();
    refusals.retain(|refusal| !explained.contains(&refusal.instance));
    findings.extend(refused::findings(context, refusals));
    findings
}

/// From the plan alone, for the types whose names are known to be unique.
fn foreseen(context: &Context) -> Vec<Finding> {
    let created_first = context.changes().filter(|(_, it)| it.action == Action::Replace(Replacement::CreateFirst));
    let clashes = created_first.filter_map(|(id, instance)| {
        let (fact, name) = known!(instance.address.type_name(), UniqueName).next()?;
        keeps_name(context, id, name).then_some((id, fact, name))
    });
    grouped(clashes, |(id, ..)| context.block(*id)).iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[(InstanceId, &Fact, &Name)]) -> Finding {
    let (first, fact, name) = group[0];
    let subjects: Vec<_> = group.iter().map(|&(id, ..)| id).collect();
    let mut errors = subjects.iter().flat_map(|&id| context.errors_of(id));
    let has_failed = errors.any(|error| error.kind == DiagnosticKind::AlreadyExists);
    let has_prefix = context.plan[first].after.get().attribute("name_prefix").is_unknown();
    let prefix = crate::hcl::literal(context.plan[first].after.get().attribute(name.attribute), context.secrets);
    let line =
        prefix.filter(|_| has_prefix && group.len() == 1).map(|it| format!("name_prefix = {it} # in place of name"));
    Finding {
        title: prose!["The new ", context.first_of(&subjects), " clashes with the old"],
        message: prose![
            context.each_of(&subjects),
            " is created before the old one is destroyed, under the same name. ",
            fact.reason,
            ", so the create will most likely fail."
        ],
        certainty: if has_failed { Certainty::Certain } else { fact.certainty },
        evidence: match has_failed {
            true => prose!["The input holds the error of the failed create."],
            false => prose!["The plan creates first, and ", code(name.attribute), " does not change."],
        },
        fix: Fix {
            advice: prose!["Have the name generated from a prefix, or change it in the same edit."],
            hcl: line.map(|line| crate::hcl::block(&context.plan[first].address, &line)),
            switches: Vec::new(),
        },
        ..context.finding(&RULE, subjects)
    }
}
