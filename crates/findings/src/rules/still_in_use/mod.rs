//! Something is destroyed first, while another resource still uses it.

mod refused;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::readings;
use whyplan_model::{Action, Form, InstanceId, Replacement, code, prose};
use whyplan_providers::{IDENTITIES, is_unique_id};
use whyplan_sort::Sort;

use super::name_reuse::keeps_name;
use crate::context::{Context, distinct, grouped};
use crate::facts::{Fact, Names, known};
use crate::values::{changes_of, scalar};
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::StillInUse,
    name: "still-in-use",
    summary: "Something is destroyed first, while another resource still uses it.",
    fires_when: "a security group, target group, certificate, template or the like is destroyed, and a resource that \
        uses it is only updated, or not changed at all. Terraform updates a user after the destroy, so the service \
        refuses the destroy, often after a long wait. For any other type, the error of such a destroy fires it.",
    stays_quiet_when: "`create_before_destroy` applies, or the user is destroyed too.",
    remedy: "Set `create_before_destroy`, with a name that changes. To remove it for good, first apply the edit that \
        stops using it.",
    check,
};

type Doomed = FxHashMap<InstanceId, (&'static Fact, &'static Names)>;

fn check(context: &Context) -> Vec<Finding> {
    let (mut findings, mut refusals) = (foreseen(context), refused::refusals(context));
    let errors: FxHashMap<_, _> = refusals.iter().map(|it| (it.instance, it.position)).collect();
    for finding in findings.iter_mut().filter(|it| it.subjects.iter().any(|id| errors.contains_key(id))) {
        finding.errors = distinct(finding.subjects.iter().filter_map(|id| errors.get(id).copied()));
        finding.certainty = Certainty::Certain;
        finding.evidence = prose!["The input holds the error of the failed destroy."];
    }
    let explained: FxHashSet<_> = findings.iter().flat_map(|finding| &finding.subjects).copied().collect();
    refusals.retain(|refusal| !explained.contains(&refusal.instance));
    findings.extend(refused::findings(context, refusals));
    findings
}

/// From the plan alone, for the types that are known to refuse.
fn foreseen(context: &Context) -> Vec<Finding> {
    // Only a saved plan holds the state's flag. Elsewhere, another instance of the block may show it.
    let created_first = context.changes().filter(|(_, it)| it.action == Action::Replace(Replacement::CreateFirst));
    let flagged: FxHashSet<_> =
        created_first.filter(|_| context.plan.form != Form::Saved).map(|(id, _)| context.block(id)).collect();
    let destroyed_first = context.changes().filter(|(id, instance)| match instance.action {
        Action::Delete => !instance.create_before_destroy && !flagged.contains(&context.block(*id)),
        action => action == Action::Replace(Replacement::DestroyFirst),
    });
    let doomed: Doomed =
        destroyed_first.filter_map(|(id, it)| Some((id, known!(it.address.type_name(), InUse).next()?))).collect();
    if doomed.is_empty() {
        return Vec::new();
    }
    let mut ids: Vec<_> = doomed.keys().copied().collect();
    ids.order();
    let referred = readings(context.bundle, context.plan, context.explanation, &ids)
        .into_iter()
        .filter(|it| !it.from_path.is_empty());
    // An update may have only just taken up the reference, so its old value has to show the use.
    let unchanged = referred.filter(|it| it.evidence.is_proven() && !context.plan[it.to].is_changing());
    let mut uses: Vec<_> = unchanged.map(|it| (it.from, it.to)).chain(held_by_updates(context, &ids)).collect();
    uses.retain(|(used, user)| {
        doomed.get(used).is_some_and(|(_, users)| users.contains(&context.plan[*user].address.type_name()))
    });
    uses.order();
    let groups = grouped(uses, |&(used, _)| (context.block(used), context.plan[used].action));
    groups.iter().map(|group| report(context, group, doomed[&group[0].0].0)).collect()
}

/// The updates that swap out the identifier of a doomed instance.
fn held_by_updates(context: &Context, doomed: &[InstanceId]) -> Vec<(InstanceId, InstanceId)> {
    let identifiers = doomed.iter().flat_map(|&id| {
        let names = IDENTITIES.into_iter().filter(|name| is_unique_id(name));
        names.filter_map(move |name| Some((scalar(context.plan[id].before.get().attribute(name))?, id)))
    });
    let by_identifier: FxHashMap<_, _> = identifiers.filter(|(text, _)| !text.is_empty()).collect();
    let mut uses = Vec::new();
    for (user, instance) in context.changes().filter(|(_, instance)| instance.action == Action::Update) {
        for leaf in changes_of(instance) {
            leaf.before.each_text(&mut |text| uses.extend(by_identifier.get(text).map(|&used| (used, user))));
        }
    }
    uses
}

fn report(context: &Context, uses: &[(InstanceId, InstanceId)], fact: &Fact) -> Finding {
    let (subjects, users) = (distinct(uses.iter().map(|it| it.0)), distinct(uses.iter().map(|it| it.1)));
    let instance = &context.plan[subjects[0]];
    let (certainty, evidence) = match instance.action {
        Action::Delete => (
            Certainty::Possible,
            prose![
                "An update comes after the destroy, unless the state has ",
                code("create_before_destroy"),
                " for it."
            ],
        ),
        _ => (fact.certainty, prose!["The plan destroys it first, and does not destroy what uses it."]),
    };
    let keeps_its_name =
        known!(instance.address.type_name(), UniqueName).any(|(_, it)| keeps_name(context, subjects[0], it));
    let fix = match (instance.action, keeps_its_name) {
        (Action::Delete, _) => {
            Fix { advice: prose!["First apply the edit that stops using it, then remove it."], ..Fix::default() }
        }
        (_, rename) => Fix {
            advice: prose![
                "Create the new one first.",
                if rename { " It then needs another name, or a generated one." } else { "" }
            ],
            hcl: Some(hcl::block(&instance.address, hcl::flag("create_before_destroy"))),
            switches: Vec::new(),
        },
    };
    let outgoing = subjects.iter().flat_map(|&id| &context.explanation.story(id).outgoing).copied();
    Finding {
        title: prose![context.first_of(&subjects), " would be destroyed while in use"],
        message: prose![
            context.each_of(&subjects),
            " is destroyed while still used by ",
            context.names(&users),
            ". ",
            fact.reason,
            "."
        ],
        certainty,
        evidence,
        edges: outgoing.filter(|&at| context.plan[context.explanation.edges[at].to].action == Action::Update).collect(),
        related: users,
        fix,
        ..context.finding(&RULE, subjects)
    }
}
