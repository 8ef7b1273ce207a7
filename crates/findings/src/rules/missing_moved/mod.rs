//! A destroy and a create that are the same object.

mod likeness;
mod modules;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::Switch;
use whyplan_model::{Action, Address, Form, InstanceId, Key, Prose, code, counted, prose};
use whyplan_sort::Sort;

use crate::context::{Context, distinct, grouped};
use crate::facts::is_verbatim;
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};
use likeness::Likeness;

pub const RULE: Rule = Rule {
    id: RuleId::MissingMoved,
    name: "missing-moved",
    summary: "A destroy and a create are the same object under two addresses.",
    fires_when: "one instance is destroyed and another of its type is created with the same arguments, or with the \
        same name and nearly the same arguments. That is what a renamed block or key, or a move into a module, looks \
        like.",
    stays_quiet_when: "the two differ in name or place, several would fit equally well, one key of a `for_each` gives \
        way to another with nothing to show that they are one, or `index-shift` covers it.",
    remedy: "Add the `moved` block. Before Terraform 1.1, run `terraform state mv`.",
    check,
};

/// Destroyed instances that one created instance is compared with.
const MOST_TRIED: usize = 8;

struct Twins {
    old: InstanceId,
    new: InstanceId,
    likeness: Likeness,
}

fn check(context: &Context) -> Vec<Finding> {
    let ends = context.changes().filter(|(_, instance)| matches!(instance.action, Action::Create | Action::Delete));
    let by_type = grouped(ends.map(|(id, _)| id), |&id| context.plan[id].address.type_name());
    let mut all: Vec<_> = by_type.into_iter().flat_map(|ids| pair_up(context, ids)).collect();
    // What hangs from a parent that is really new is new too.
    let paired: FxHashSet<_> = all.iter().map(|twins| twins.new).collect();
    all.retain(|twins| {
        let parents = context.explanation.incoming(twins.new).map(|edge| edge.from);
        parents.into_iter().all(|parent| !context.plan[parent].action.creates() || paired.contains(&parent))
    });
    let groups = grouped(all, |twins| {
        let (old, new) = (&context.plan[twins.old].address, &context.plan[twins.new].address);
        modules::renamed(old, new)
            .map_or_else(|| (old.block(), new.block()), |(old, new)| (modules::call(old), modules::call(new)))
    });
    groups.iter().map(|group| report(context, group)).collect()
}

fn pair_up(context: &Context, of_one_type: Vec<InstanceId>) -> Vec<Twins> {
    let (old, new): (Vec<_>, Vec<_>) =
        of_one_type.into_iter().partition(|&id| context.plan[id].action == Action::Delete);
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let mut holders = FxHashMap::<&str, Vec<InstanceId>>::default();
    for &id in &old {
        let instance = &context.plan[id];
        let mut texts = vec![instance.address.relative(), instance.address.local_block()];
        instance.before.get().each_text(&mut |text| texts.push(text));
        distinct(texts).into_iter().for_each(|text| holders.entry(text).or_default().push(id));
    }
    let mut matches = Vec::new();
    for new in new {
        let instance = &context.plan[new];
        let mut rarest: &[InstanceId] = &old;
        instance.after.get().each_text(&mut |text| {
            rarest = holders.get(text).filter(|ids| ids.len() < rarest.len()).map_or(rarest, Vec::as_slice);
        });
        let namesakes = [instance.address.relative(), instance.address.local_block()].map(|text| holders.get(text));
        let lists = namesakes.into_iter().flatten().map(Vec::as_slice).chain([rarest]);
        let tried = distinct(lists.filter(|ids| ids.len() <= MOST_TRIED).flatten().copied());
        matches.extend(best(context, tried.into_iter().filter_map(|old| twins(context, old, new)).collect()));
    }
    grouped(matches, |twins| twins.old).into_iter().filter_map(|rivals| best(context, rivals)).collect()
}

fn twins(context: &Context, old: InstanceId, new: InstanceId) -> Option<Twins> {
    let (gone, made) = (&context.plan[old], &context.plan[new]);
    let may_be_cut = context.plan.form == Form::Text;
    let likeness = Likeness::of(made.address.type_name(), gone.before.get(), made.after.get(), may_be_cut);
    let swaps_keys = is_key_swap(&gone.address, &made.address);
    let fits = match (likeness.has_same_name, likeness.differences.is_empty()) {
        (true, _) => likeness.is_close(),
        (false, true) if gone.address.key() == made.address.key() && share_a_rename(context, old, new) => true,
        (false, true) if likeness.agreements > 1 => !swaps_keys,
        // With no service behind it, its one argument is all that it is.
        (false, true) if likeness.shares_text && is_verbatim(made.address.type_name()) => !swaps_keys,
        (false, true) => !swaps_keys && gone.address.name() == made.address.name(),
        (false, false) => {
            !swaps_keys
                && likeness.shares_text
                && likeness.agreements > 2
                && likeness.differences.iter().all(|path| crate::values::is_label(path))
        }
    };
    fits.then_some(Twins { old, new, likeness })
}

fn share_a_rename(context: &Context, old: InstanceId, new: InstanceId) -> bool {
    let [old, new] = [old, new].map(|id| context.explanation.story(id).event);
    old == new && old.is_some_and(|cause| context.explanation.causes[cause].is_proven_rename())
}

/// Whether the addresses differ only in that one `for_each` key or `count` index gives way to another.
fn is_key_swap(old: &Address, new: &Address) -> bool {
    let kind = |key: Option<&Key>| key.map(std::mem::discriminant);
    let mut steps = old.module().iter().zip(new.module());
    old.block() == new.block()
        && kind(old.key()) == kind(new.key())
        && steps.all(|(old, new)| kind(old.key.as_ref()) == kind(new.key.as_ref()))
}

/// The one that fits better than all others, if there is one.
fn best(context: &Context, mut rivals: Vec<Twins>) -> Option<Twins> {
    let rank = |twins: &Twins| {
        let (old, new) = (&context.plan[twins.old].address, &context.plan[twins.new].address);
        (twins.likeness.differences.len(), old.name() != new.name(), old.key() != new.key())
    };
    rivals.order_by_key(rank);
    let is_tie = rivals.get(1).is_some_and(|second| rank(second) == rank(&rivals[0]));
    rivals.into_iter().next().filter(|_| !is_tie)
}

/// The causes of the destroys and creates, unless one of them also adds or removes something else.
fn own_causes(context: &Context, group: &[Twins]) -> Vec<Switch> {
    let ends: Vec<_> = group.iter().flat_map(|twins| [twins.old, twins.new]).collect();
    let members: FxHashSet<_> = ends.iter().collect();
    let is_own = |switch: &Switch| matches!(*switch, Switch::Cause(at) if context.explanation.causes[at].roots.iter().all(|it| members.contains(it)));
    Some(context.causes_of(&ends)).filter(|causes| causes.iter().all(is_own)).unwrap_or_default()
}

fn report(context: &Context, group: &[Twins]) -> Finding {
    let Twins { old, new, likeness } = &group[0];
    let subjects: Vec<_> = group.iter().map(|twins| twins.old).collect();
    let related: Vec<_> = group.iter().map(|twins| twins.new).collect();
    let more = if group.len() > 1 { format!(", and likewise {} more", group.len() - 1) } else { String::new() };
    let is_sure = |twins: &Twins| twins.likeness.has_same_name || twins.likeness.agreements > 2;
    let agree = counted(likeness.agreements, "known value");
    let evidence = match (&likeness.differences[..], likeness.agreements) {
        (_, 0) => prose!["They have one type and block name. The input shows no values to compare."],
        ([], _) => prose![
            "They agree in ",
            agree,
            if likeness.has_same_name { ", the name among them," } else { "" },
            " and differ in none."
        ],
        (paths, _) => {
            prose![
                "They agree in ",
                agree,
                ", the name among them, and differ in ",
                Prose::list(paths.iter().map(|it| context.path(it)), 3),
                "."
            ]
        }
    };
    let pairs: Vec<_> = group.iter().map(|it| (&context.plan[it.old].address, &context.plan[it.new].address)).collect();
    let whole_modules = modules::whole_moves(context.plan, &pairs);
    let title = match whole_modules.as_deref() {
        Some([(old, _)]) => code(old),
        _ => context.first_of(&subjects),
    };
    let moves =
        whole_modules.unwrap_or_else(|| pairs.iter().map(|(old, new)| (old.to_string(), new.to_string())).collect());
    let is_old_release =
        context.plan.tool.as_ref().and_then(|tool| tool.release()).is_some_and(|release| release < (1, 1));
    let advice = match is_old_release {
        true => prose![
            "Run ",
            code("terraform state mv"),
            " with these addresses. From Terraform 1.1, this block does the same."
        ],
        false => prose!["Tell Terraform that it moved, in the root module."],
    };
    let switches = if group.iter().all(|twins| twins.likeness.differences.is_empty()) {
        own_causes(context, group)
    } else {
        Vec::new()
    };
    Finding {
        title: prose![title, " moved without a ", code("moved"), " block"],
        message: prose![
            context.name(*old),
            " is destroyed and ",
            context.name(*new),
            " is created just like it",
            more,
            ". Terraform knows an object by its address alone, so it builds a new one."
        ],
        certainty: if group.iter().any(is_sure) { Certainty::Likely } else { Certainty::Possible },
        evidence,
        // An object with another name and other labels may well be another, and nothing much is lost with it.
        severity: match context.severity_of(&subjects) {
            Severity::Warning
                if group.iter().all(|it| !it.likeness.has_same_name && !it.likeness.differences.is_empty()) =>
            {
                Severity::Note
            }
            severity => severity,
        },
        fix: Fix { advice, hcl: hcl::joined(moves.iter().map(|(old, new)| hcl::moved(old, new))), switches },
        related,
        ..context.finding(&RULE, subjects)
    }
}
