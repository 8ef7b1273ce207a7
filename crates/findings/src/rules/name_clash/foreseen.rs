//! Clashes that the plan alone shows, for the types of which it is known what must be unique.

use rustc_hash::FxHashSet;
use whyplan_model::{Action, InstanceId, Prose, Replacement, code, prose};

use super::super::name_reuse::{keeps_name, stays_in_place};
use super::{RULE, fix, ranges};
use crate::context::{Context, grouped};
use crate::facts::{self, Fact, Kind, Name, known};
use crate::order::Blocks;
use crate::{Certainty, Finding};

struct Clash {
    instance: InstanceId,
    fact: &'static Fact,
    unique: &'static Name,
}

pub fn findings(context: &Context) -> Vec<Finding> {
    let created_first = context.changes().filter(|(_, it)| it.action == Action::Replace(Replacement::CreateFirst));
    let by_type = grouped(created_first.map(|(id, _)| id), |&id| context.plan[id].address.type_name());
    let clashes: Vec<_> = by_type.iter().flat_map(|ids| of_one_type(context, ids)).collect();
    let Some(blocks) = clashes.first().map(|_| Blocks::new(context.plan, context.explanation)) else {
        return Vec::new();
    };
    // Names are mended block by block. Ranges are laid out together.
    let groups = grouped(clashes, |clash| match clash.fact.kind {
        Kind::UniqueRange(_) => (None, Some(context.plan[clash.instance].address.module_call())),
        _ => (Some(context.block(clash.instance)), None),
    });
    groups.iter().map(|group| report(context, &blocks, group)).collect()
}

fn of_one_type(context: &Context, ids: &[InstanceId]) -> Vec<Clash> {
    let type_name = context.plan[ids[0]].address.type_name();
    let mut clashes = Vec::new();
    for (fact, unique) in known!(type_name, UniqueRange) {
        let staying: Vec<_> = ids.iter().copied().filter(|&id| stays_in_place(context, id, unique)).collect();
        let overlapping = ranges::overlapping(context, &staying, unique);
        clashes.extend(overlapping.into_iter().map(|instance| Clash { instance, fact, unique }));
    }
    let found: FxHashSet<_> = clashes.iter().map(|clash| clash.instance).collect();
    let name = facts::closest(type_name, |kind| if let Kind::UniqueName(name) = kind { Some(name) } else { None });
    if let Some((fact, unique)) = name {
        // Where the scope is not known, any parent that forces the replacement may be part of it.
        let has_new_parent = |id: InstanceId| {
            let mut forcing = context.explanation.story(id).forces.iter().filter_map(|path| path.top());
            fact.certainty == Certainty::Possible
                && forcing.any(|name| name.ends_with("_id") || name.ends_with("_name"))
        };
        let named = ids.iter().copied().filter(|id| !found.contains(id));
        let clashing = named.filter(|&id| keeps_name(context, id, unique) && !has_new_parent(id));
        clashes.extend(clashing.map(|instance| Clash { instance, fact, unique }));
    }
    clashes
}

fn report(context: &Context, blocks: &Blocks, group: &[Clash]) -> Finding {
    let Clash { instance, fact, unique } = group[0];
    let subjects: Vec<_> = group.iter().map(|clash| clash.instance).collect();
    let is_range = matches!(fact.kind, Kind::UniqueRange(_));
    let phrases = ["already exists", "alreadyexists", "duplicate", "conflict", "overlap"];
    let has_failed = !context.errors_with(subjects.iter().copied(), &phrases).is_empty();
    let certainty = if has_failed { Certainty::Certain } else { fact.certainty };
    let sets_flag = context.resource(instance).is_some_and(|it| it.lifecycle.create_before_destroy);
    let spread_from = blocks.spread_to(instance).filter(|_| !sets_flag);
    let spread = spread_from.map(|from| {
        prose![" ", code("create_before_destroy"), " spreads to it from ", context.name(from), ", which depends on it."]
    });
    let evidence: Prose = match (has_failed, is_range) {
        (true, _) => "The input holds the error of the failed create.".into(),
        (_, true) => prose!["The plan creates first, and the new ", code(unique.attribute), " overlaps an old one."],
        _ => prose!["The plan creates first, and ", code(unique.attribute), " does not change."],
    };
    let (new, clash) =
        if subjects.len() > 1 { ("", " clash with the old ones") } else { ("The new ", " clashes with the old") };
    Finding {
        title: prose![new, context.first_of(&subjects), clash],
        message: prose![
            context.each_of(&subjects),
            " is created before the old one is destroyed, with ",
            if is_range { "an overlapping " } else { "the same " },
            code(unique.attribute),
            ". ",
            fact.reason,
            if certainty == Certainty::Possible {
                ", so the create may fail."
            } else {
                ", so the create will most likely fail."
            }
        ],
        certainty,
        evidence: prose![evidence, spread.unwrap_or_default()],
        severity: context.severity_of_failure(certainty),
        related: spread_from.into_iter().collect(),
        fix: match is_range {
            true => fix::by_changing("Give each new one a range that is free now".into(), spread_from.is_some()),
            false => fix::for_name(context, instance, unique, spread_from.is_some()),
        },
        ..context.finding(&RULE, subjects)
    }
}
