//! Gives a change that comes from another unit the edit there as its cause.

use rustc_hash::FxHashSet;
use whyplan_explain::{Explanation, IdleEdit, Origin, Proof};
use whyplan_model::{Address, Bundle, InstanceId, Plan, Prose, code, prose};

use crate::later::{Effect, Source};
use crate::unit_name;

/// The edit behind something that another unit reads.
struct Edit {
    title: Prose,
    names: Vec<String>,
    at: Vec<whyplan_model::Span>,
    was: Vec<whyplan_model::Span>,
    evidence: Proof,
    outside: Option<whyplan_explain::Outside>,
}

/// For the plan at a position. A cause that its own sources show stays as it is.
pub fn upstream(bundle: &Bundle, explanations: &mut [Explanation], position: usize, effects: &[Effect]) {
    let plan = &bundle.plans[position];
    for at in 0..explanations[position].causes.len() {
        let cause = &explanations[position].causes[at];
        let is_reached = |effect: &Effect, id: InstanceId| {
            let address = &plan[id].address;
            // A key that only the apply will tell has been taken out of the address.
            let is_renamed = || plan.later.is_some() && address.as_str().contains(crate::made_up::UNKNOWN_KEY);
            effect.changes.contains(address.as_str())
                || is_renamed()
                    && effect
                        .changes
                        .iter()
                        .any(|it| Address::parse(it).is_some_and(|it| it.block() == address.block()))
        };
        let reach = |effect: &&Effect| cause.roots.iter().filter(|&&id| is_reached(effect, id)).count();
        let is_own =
            cause.evidence == Proof::Proven && cause.outside.is_none() && !cause.at.is_empty() && cause.is_in_sources();
        let is_covered = cause.roots.iter().all(|&id| effects.iter().any(|effect| is_reached(effect, id)));
        let Some(effect) = effects.iter().rev().max_by_key(reach).filter(|_| is_covered && !is_own) else { continue };
        let from = &bundle.plans[effect.told_by];
        let from_unit = code(unit_name(from.later.as_ref().map_or(from, |later| &bundle.plans[later.of])));
        let (through, is_inferred) = match &effect.source {
            Source::Output(name) => (prose!["the output ", code(name), " of ", from_unit.clone()], false),
            Source::Objects(data, _) => (prose!["what ", code(data), " finds in ", from_unit.clone()], true),
        };
        let edit = edit_behind(from, &explanations[effect.told_by], &effect.source);
        let explanation = &mut explanations[position];
        let cause = &mut explanation.causes[at];
        cause.detail = prose!["This unit reads ", through.clone(), ", which changes when that unit is applied."];
        (cause.origin, cause.rivals, cause.setting) = (Origin::Edited, Vec::new(), None);
        let Edit { title, names, at, was, evidence, outside } = edit.unwrap_or_else(|| Edit {
            title: "An upstream change".into(),
            names: Vec::new(),
            at: Vec::new(),
            was: Vec::new(),
            evidence: Proof::Inferred,
            outside: None,
        });
        cause.upstream_edit = Some(title.clone());
        (cause.title, cause.evidence) =
            (prose![title, ", through ", through], if is_inferred { Proof::Inferred } else { evidence });
        (cause.names, cause.at, cause.was, cause.outside) = (names, at, was, outside);
        cause.forget_edit();
        cause.roots.clone().into_iter().for_each(|id| explanation.stories[id.index()].doubts.clear());
    }
}

fn edit_behind(plan: &Plan, explanation: &Explanation, source: &Source) -> Option<Edit> {
    let of_edit = |IdleEdit { name, title, at, was }: IdleEdit| Edit {
        title,
        names: vec![name],
        at,
        was,
        evidence: Proof::Proven,
        outside: None,
    };
    let changes: Vec<InstanceId> = match source {
        Source::Output(name) => {
            let story = &explanation.outputs[plan.outputs.iter().position(|output| output.name == *name)?];
            if let Some(edit) = story.edit.clone() {
                return Some(of_edit(edit));
            }
            story.sources.iter().map(|(id, ..)| *id).collect()
        }
        Source::Objects(_, all) => {
            plan.changes().filter(|(_, it)| all.contains(&it.address)).map(|(id, _)| id).collect()
        }
    };
    let first = changes.iter().flat_map(|&id| &explanation.story(id).causes).min().map(|&at| &explanation.causes[at]);
    // An output may only pass on what this unit itself reads.
    let cause = first.or_else(|| explanation.causes.iter().find(|cause| cause.upstream_edit.is_some()))?;
    let (title, names) = (cause.upstream_edit.clone().unwrap_or_else(|| cause.title.clone()), cause.names.clone());
    Some(Edit {
        title,
        names,
        at: cause.at.clone(),
        was: cause.was.clone(),
        evidence: cause.evidence,
        outside: cause.outside,
    })
}

/// An edit of a shared file may change nothing in one unit, and much in another.
pub fn drop_edits_that_matter_elsewhere(explanations: &mut [Explanation]) {
    let places: FxHashSet<_> =
        explanations.iter().flat_map(|it| &it.causes).flat_map(|cause| cause.at.clone()).collect();
    explanations.iter_mut().for_each(|it| it.idle_edits.retain(|edit| !edit.at.iter().any(|at| places.contains(at))));
}
