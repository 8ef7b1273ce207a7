//! The plan undoes a change made outside Terraform.

mod upgraded;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{Leaf, Origin, Switch};
use whyplan_model::{Action, Drift, InstanceId, Path, Prose, Value, code, prose};

use crate::context::{Context, grouped};
use crate::facts::{drops_itself, known};
use crate::snippet::{EditKind, Snippet};
use crate::values::{elements, fingerprint, real_changes};
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::DriftRevert,
    name: "drift-revert",
    summary: "The plan undoes a change made outside Terraform.",
    fires_when: "an argument changed since the last run and the plan sets it back, or an object was deleted and the \
        plan creates it again. Someone, or an autoscaler, may have meant it. Also when the version of an engine or a \
        cluster goes down, as it does after the service has upgraded it.",
    stays_quiet_when: "the plan leaves the drifted value alone, the drift is only null turning into an empty value, the \
        provider drops the object by design (an expired `time_rotating`, a `local_file`), automatic upgrades are off, \
        or `perpetual-diff` explains it.",
    remedy: "Adopt the change by writing it into the configuration. Failing that, leave the attribute to others with \
        `ignore_changes`.",
    check,
};

struct Revert<'a> {
    instance: InstanceId,
    /// From the last run's value to today's. Empty for an object that was deleted.
    undone: Vec<Leaf<'a>>,
}

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = recorded(context);
    let explained: FxHashSet<_> = findings.iter().flat_map(|finding| &finding.subjects).copied().collect();
    findings.extend(upgraded::findings(context, |id| explained.contains(&id)));
    findings
}

/// What the refresh of this very plan found.
fn recorded(context: &Context) -> Vec<Finding> {
    if context.plan.drift.is_empty() {
        return Vec::new();
    }
    let drifts: FxHashMap<_, _> = context.plan.drift.iter().map(|drift| (&drift.address, drift)).collect();
    let reverts = context.changes().filter_map(|(id, instance)| {
        let drift = drifts.get(&instance.address)?;
        let undone = match instance.action {
            Action::Create if drops_itself(instance.address.type_name()) => return None,
            Action::Create if drift.deleted && !is_stripped(context, id) => Vec::new(),
            Action::Update | Action::Replace(_) => Some(undone(context, id, drift)).filter(|it| !it.is_empty())?,
            _ => return None,
        };
        Some(Revert { instance: id, undone })
    });
    let groups = grouped(reverts, |revert| {
        let paths: Vec<_> = revert.undone.iter().map(|leaf| leaf.path.clone()).collect();
        (context.block(revert.instance), context.plan[revert.instance].action, paths)
    });
    groups.iter().map(|group| report(context, group)).collect()
}

/// Whether Terraform itself deleted it, by applying the plan before.
fn is_stripped(context: &Context, id: InstanceId) -> bool {
    context.since_last.is_some_and(|it| it.consequences.binary_search_by_key(&id, |it| it.follows).is_ok())
}

fn undone<'a>(context: &Context, id: InstanceId, drift: &'a Drift) -> Vec<Leaf<'a>> {
    let edits = &context.explanation.story(id).edits;
    if edits.is_empty() {
        return Vec::new();
    }
    let mut leaves = real_changes(drift.before.get(), drift.after.get());
    let edited: FxHashSet<_> = edits.iter().map(|edit| edit.path.top()).collect();
    leaves.retain(|leaf| {
        edited.contains(&leaf.path.top())
            && is_undone(
                leaf,
                context.plan[id].before.get().at(&leaf.path),
                context.plan[id].after.get().at(&leaf.path),
            )
    });
    leaves
}

fn is_undone(drift: &Leaf, current: &Value, planned: &Value) -> bool {
    if planned.has_unknown() || fingerprint(current) == fingerprint(planned) {
        return false;
    }
    if !matches!(drift.after.exposed(), Value::List(_)) {
        return fingerprint(planned) == fingerprint(drift.before);
    }
    let (was, now, next) = (elements(drift.before), elements(drift.after), elements(planned));
    now.difference(&was).any(|added| !next.contains(added)) || was.difference(&now).any(|lost| next.contains(lost))
}

fn report(context: &Context, group: &[Revert]) -> Finding {
    let subjects: Vec<_> = group.iter().map(|revert| revert.instance).collect();
    let instance = &context.plan[subjects[0]];
    let causes = context.causes_of(&subjects);
    let is_drift = |switch: &Switch| matches!(*switch, Switch::Cause(at) if matches!(context.explanation.causes[at].origin, Origin::Drifted | Origin::Vanished));
    let switches = causes.into_iter().filter(is_drift).collect();
    let (message, fix) = if group[0].undone.is_empty() {
        let is_store = known!(instance.address.type_name(), HoldsData).next().is_some();
        let again = if is_store { "This plan creates it again, empty." } else { "This plan creates it again." };
        let advice = prose!["If it was deleted on purpose, remove it from the configuration."];
        (
            prose![context.each_of(&subjects), " was deleted outside Terraform. ", again],
            Fix { advice, hcl: None, switches },
        )
    } else {
        (changed_back(context, &group[0], &subjects), Fix { switches, ..adoption(context, &group[0]) })
    };
    Finding {
        title: prose!["An outside change to ", context.first_of(&subjects), " is undone"],
        message,
        certainty: Certainty::Certain,
        evidence: prose!["The refresh found it to differ from the last run's state. It does not show who changed it."],
        attributes: group[0].undone.iter().filter_map(|leaf| leaf.path.top()).map(String::from).collect(),
        severity: context.severity_of(&subjects),
        fix,
        ..context.finding(&RULE, subjects)
    }
}

fn changed_back(context: &Context, revert: &Revert, subjects: &[InstanceId]) -> Prose {
    let what = match &revert.undone[..] {
        [leaf] if subjects.len() == 1 && !matches!(leaf.after, Value::List(_) | Value::Map(_) | Value::Secret(_)) => {
            prose![
                context.path(&leaf.path),
                " went from ",
                context.value(leaf.before),
                " to ",
                context.value(leaf.after)
            ]
        }
        leaves => prose![Prose::list(leaves.iter().map(|leaf| context.path(&leaf.path)), 3), " changed"],
    };
    let story = context.explanation.story(revert.instance);
    let forces = revert.undone.iter().any(|leaf| story.forces.overlaps(&leaf.path));
    let how = if forces { "which takes a replacement." } else { "along with whatever else you meant to change." };
    prose!["Outside Terraform, ", what, " on ", context.names(subjects), ". This plan sets it back, ", how]
}

fn adoption(context: &Context, revert: &Revert) -> Fix {
    let address = &context.plan[revert.instance].address;
    let mut edits = context.explanation.story(revert.instance).edits.iter();
    if let ([leaf], Some(edit)) = (&revert.undone[..], edits.find(|edit| upgraded::is_lowered(address, edit)))
        && leaf.path == edit.path
    {
        return upgraded::fix(context, revert.instance, edit);
    }
    let adopt = |leaf: &Leaf| hcl::assignment(&leaf.path, leaf.after, context.secrets);
    let paths: Vec<&Path> = revert.undone.iter().map(|leaf| &leaf.path).collect();
    let ignore = hcl::ignore_changes(address, paths, context.secrets);
    let hcl = match &revert.undone[..] {
        [leaf] => adopt(leaf).map(|line| {
            let [first, second] = ["To adopt it:", "Or to ignore it:"].map(|it| Snippet::of("", EditKind::Choice(it)));
            Snippet::from_iter([first, hcl::block(address, vec![line]), second, ignore.clone()])
        }),
        _ => None,
    };
    Fix {
        advice: prose![
            "If the change was meant, write it into the configuration, or leave it to others with ",
            code("ignore_changes"),
            "."
        ],
        hcl: hcl.or(Some(ignore)),
        switches: Vec::new(),
    }
}
