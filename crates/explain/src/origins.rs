//! Names why a chain begins at an instance, where one does.

use whyplan_index::{Case, Doubt, NewValue, changed_leaves, exposed_at};
use whyplan_model::{Action, InstanceId, PlanMode};

use crate::linked::Links;
use crate::stated::stated_origin;
use crate::{EdgeKind, Edit, Origin};

pub(crate) fn name_origins(case: &Case, links: &mut Links) {
    let count = case.plan.instances.len();
    let (mut is_caused, mut is_forced) = (vec![false; count], vec![false; count]);
    for edge in links.edges.iter().filter(|edge| edge.causal) {
        is_caused[edge.to.index()] = true;
        is_forced[edge.to.index()] |= matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger);
    }
    let makers = case.plan.changes().filter(|(_, it)| it.action.creates() || it.action == Action::Read).count();
    for (id, instance) in case.plan.changes() {
        let story = &mut links.stories[id.index()];
        let edits = &story.edits;
        let lacks_force =
            instance.action.is_replace() && !is_forced[id.index()] && !edits.iter().any(|edit| edit.forces);
        story.origin = stated_origin(case, id).or(match instance.action {
            _ if lacks_force => Some(Origin::Unsettled),
            _ if !edits.is_empty() && undo_drift(case, id, edits).into_iter().all(|it| it) => Some(Origin::Drifted),
            _ if !edits.is_empty() => Some(Origin::Edited),
            _ if is_caused[id.index()] => None,
            Action::Create => Some(Origin::Added),
            Action::Delete if case.plan.status.mode == PlanMode::Destroy => Some(Origin::DestroyPlan),
            // A log shows a destroy, and not why; the block is still there.
            Action::Delete if instance.implied && case.inventory.resource(id).is_some() => Some(Origin::Unsettled),
            Action::Delete => Some(Origin::Removed),
            _ => Some(Origin::Unsettled),
        });
        if edits.iter().any(|it| NewValue::of(&it.after) == NewValue::Withheld)
            && makers > usize::from(instance.action.creates())
        {
            story.unsettled.push(Doubt::WithheldValue);
        }
        if story.origin == Some(Origin::Unsettled) && story.unsettled.is_empty() {
            story.unsettled.push(Doubt::NoCauseSeen);
        }
    }
}

/// For each edit, whether it puts back what was changed outside Terraform.
pub(crate) fn undo_drift(case: &Case, id: InstanceId, edits: &[Edit]) -> Vec<bool> {
    let mut drifted = case.drift(id).map(|it| changed_leaves(it.before.get(), it.after.get())).unwrap_or_default();
    drifted.retain(|leaf| !leaf.is_noise() && leaf.before.same_as(exposed_at(case.plan[id].after.get(), &leaf.path)));
    let is_undone = |edit: &Edit| {
        let at = drifted.partition_point(|leaf| leaf.path < edit.path);
        drifted[at.saturating_sub(1)..drifted.len().min(at + 1)].iter().any(|leaf| leaf.path.overlaps(&edit.path))
    };
    edits.iter().map(is_undone).collect()
}
