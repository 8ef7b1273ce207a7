//! Asks the planner what the plan would be without some causes, or with one more replacement.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{ExprKey, Patches};
use whyplan_model::{Action, Bundle, InstanceId, Mode, Plan};
use whyplan_plan::{Leaning, Planner, Prediction, Supposition, Worlds, is_plannable};

use crate::edits::without_differences;
use crate::what::{OldPlace, OldValue};
use crate::{Edge, EdgeKind, Explanation, Reading, Switch, Touched, Without};

/// What becomes of the changes if some causes or links are switched off.
pub fn without(bundle: &Bundle, plan: &Plan, explanation: &Explanation, off: &[Switch]) -> Without {
    let by_links = crate::roots::reachable_without(plan, explanation, off);
    let Some(prediction) = predict_without(bundle, plan, explanation, off).filter(|it| it.unchecked.is_empty()) else {
        return by_links;
    };
    let mut without = Without { is_predicted: true, ..Without::default() };
    let touched: FxHashSet<_> = [by_links.gone, by_links.updated, by_links.stays].into_iter().flatten().collect();
    for (id, real) in plan.changes() {
        match prediction.action(plan, id) {
            Action::NoOp => without.gone.push(id),
            Action::Update if real.action.is_replace() => without.updated.push(id),
            _ if touched.contains(&id) || prediction.instances.contains_key(&id) => without.stays.push(id),
            _ => {}
        }
    }
    without
}

/// None unless each switch is a cause whose edit is known exactly.
fn predict_without(bundle: &Bundle, plan: &Plan, explanation: &Explanation, off: &[Switch]) -> Option<Prediction> {
    let cause = |switch: &Switch| if let Switch::Cause(at) = switch { explanation.causes.get(*at) } else { None };
    let causes: Vec<_> =
        off.iter().map(cause).collect::<Option<_>>().filter(|_| is_plannable(plan) && !off.is_empty())?;
    let worlds = Worlds::new(bundle, plan);
    let planner = Planner::new(bundle, plan, &worlds);
    if causes.iter().all(|cause| !cause.differences.is_empty()) {
        let differences: Vec<_> = causes.iter().flat_map(|cause| &cause.differences).copied().collect();
        return without_differences(bundle, &worlds, &planner, plan.base.as_ref()?, &differences);
    }
    let patch = |OldValue { place, patch }: &OldValue| {
        let key = match place {
            OldPlace::Written(span) => ExprKey::Span(*span),
            OldPlace::Given(name, way) => ExprKey::of(
                way.iter().try_fold(worlds.program.root_value(name)?, |it, &at| it.parts().get(at).copied())?,
            ),
        };
        Some((key, patch.clone()))
    };
    let is_replayed =
        causes.iter().all(|cause| !cause.old_values.is_empty() && cause.evidence == crate::Proof::Replayed);
    let patches: Patches =
        causes.iter().flat_map(|cause| &cause.old_values).map(patch).collect::<Option<_>>().filter(|_| is_replayed)?;
    Some(planner.predict(Supposition::new(&worlds.program, &patches)))
}

/// What a `-replace` of an instance would reach, nearest first. None if the planner cannot tell.
pub(crate) fn touched_by_replacing(bundle: &Bundle, plan: &Plan, replaced: InstanceId) -> Option<Vec<Touched>> {
    let instance = &plan[replaced];
    if !is_plannable(plan)
        || instance.address.mode() != Mode::Managed
        || !matches!(instance.action, Action::NoOp | Action::Update)
    {
        return None;
    }
    let (worlds, patches, replace) = (Worlds::new(bundle, plan), Patches::default(), [instance.address.clone()]);
    let supposed = Supposition { replace: &replace, ..Supposition::new(&worlds.program, &patches) };
    let planner = Planner::new(bundle, plan, &worlds);
    let [prediction, least] = [Leaning::Most, Leaning::Least].map(|leaning| planner.predict_with(supposed, leaning));
    let keeps_ids = prediction.instances.iter().all(|(id, it)| it.is_some() && id.index() < plan.instances.len());
    if !prediction.unchecked.is_empty() || !keeps_ids {
        return None;
    }
    let supposed_plan = Plan { base: None, ..prediction.into_plan(plan) };
    let edges = crate::edges(bundle, &supposed_plan);
    let mut outgoing = FxHashMap::<InstanceId, Vec<&Edge>>::default();
    edges.iter().for_each(|edge| outgoing.entry(edge.from).or_default().push(edge));
    let (mut touched, mut pending, mut seen) =
        (Vec::new(), VecDeque::from([replaced]), FxHashSet::from_iter([replaced]));
    while let Some(from) = pending.pop_front() {
        for edge in outgoing.remove(&from).unwrap_or_default().into_iter().filter(|edge| edge.to != replaced) {
            let Edge { from_path, to, to_path, evidence, span, .. } = edge.clone();
            let forces = matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger);
            let is_source_sure = least.action(plan, from) == supposed_plan[from].action;
            let is_in_table =
                || bundle.attribute(&plan[to].address, &edge.to_path).is_some_and(|it| it.forces_replacement.is_some());
            let is_told =
                !forces || edge.kind == EdgeKind::Trigger || is_in_table() || least.action(plan, to).is_replace();
            touched.push(Touched {
                reading: Reading { from, from_path, to, to_path, evidence, span },
                kind: if matches!(edge.kind, EdgeKind::Deferral | EdgeKind::Trigger) {
                    edge.kind
                } else {
                    EdgeKind::Unknown
                },
                conditional: !is_source_sure || least.action(plan, to) == Action::NoOp,
                replaces: is_told.then_some(forces),
            });
            pending.extend(seen.insert(to).then_some(to));
        }
    }
    Some(touched)
}
