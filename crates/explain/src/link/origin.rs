//! Names why a chain begins at an instance, where one does.

use whyplan_model::{Action, Form, InstanceId, Mode, PlanMode, Reason, prose};

use super::Linker;
use crate::leaves::{Novelty, changed_leaves, exposed_at};
use crate::{EdgeKind, Edit, Origin};

impl Linker<'_> {
    /// Whether Terraform gives a reason that has nothing to do with arguments.
    pub(super) fn has_own_event(&self, id: InstanceId) -> bool {
        self.event(id).is_some()
    }

    fn event(&self, id: InstanceId) -> Option<Origin> {
        let instance = &self.plan[id];
        Some(match (instance.action, instance.reason) {
            _ if instance.deposed.is_some() => Origin::Deposed,
            (Action::Forget, _) => Origin::Forgotten,
            (Action::Replace(_), Some(Reason::Requested)) => Origin::Requested,
            (Action::Replace(_), reason) if instance.tainted || reason == Some(Reason::Tainted) => Origin::Tainted,
            (Action::Read, Some(Reason::CheckNested)) => Origin::Checked,
            (Action::Create, _) if self.drift.get(instance.address.as_str()).is_some_and(|it| it.deleted) => {
                Origin::Vanished
            }
            _ => return None,
        })
    }

    pub(super) fn name_origins(&mut self) {
        let count = self.plan.instances.len();
        let (mut is_caused, mut is_forced) = (vec![false; count], vec![false; count]);
        for edge in self.edges.iter().filter(|edge| edge.causal) {
            is_caused[edge.to.index()] = true;
            is_forced[edge.to.index()] |= matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger);
        }
        let destroys_all = self.destroys_all();
        let makers = self.plan.changes().filter(|(_, it)| it.action.creates() || it.action == Action::Read).count();
        for (id, instance) in self.plan.changes() {
            let edits = &self.stories[id.index()].edits;
            let lacks_force =
                instance.action.is_replace() && !is_forced[id.index()] && !edits.iter().any(|edit| edit.forces);
            let origin = self.event(id).or(match instance.action {
                _ if lacks_force => Some(Origin::Unsettled),
                _ if !edits.is_empty() && edits.iter().all(|edit| self.undoes_drift(id, edit)) => Some(Origin::Drifted),
                _ if !edits.is_empty() => Some(Origin::Edited),
                _ if is_caused[id.index()] => None,
                Action::Create => Some(Origin::Added),
                Action::Delete if destroys_all => Some(Origin::DestroyPlan),
                Action::Delete => Some(Origin::Removed),
                _ => Some(Origin::Unsettled),
            });
            let is_withheld = edits.iter().any(|edit| Novelty::of(&edit.after) == Novelty::Withheld);
            // A replacement shows arguments as written, where the old object shows them as the provider stored them.
            let may_be_spelling = is_forced[id.index()]
                && !edits.is_empty()
                && edits.iter().all(|edit| !edit.forces && edit.path.len() == 1 && edit.before.is_blank());
            self.stories[id.index()].origin = origin;
            if may_be_spelling {
                self.doubt(id, "This may be no edit: a provider can store a value in another form, which shows only in a replacement.".into());
            }
            if is_withheld && makers > usize::from(instance.action.creates()) {
                let doubt =
                    "Plan text hides a sensitive value, so it may follow from another change rather than an edit. ";
                self.doubt(id, prose![doubt, self.better_input()]);
            }
            if origin == Some(Origin::Unsettled) && self.stories[id.index()].doubts.is_empty() {
                self.doubt(id, self.why_unsettled(id));
            }
        }
    }

    /// Plan JSON does not record its mode, but only a destroy plan deletes what is still configured.
    fn destroys_all(&self) -> bool {
        let mut managed = self.plan.all().filter(|(_, it)| it.address.mode() == Mode::Managed);
        let is_configured = |(id, _)| {
            self.flow
                .scopes
                .resource(id)
                .is_some_and(|it| it.repeat.is_none() && it.fidelity > whyplan_model::Fidelity::Excerpt)
        };
        self.plan.status.mode == PlanMode::Destroy
            || managed.all(|(_, it)| it.action == Action::Delete && it.reason.is_none())
                && self.plan.changes().any(is_configured)
    }

    fn undoes_drift(&self, id: InstanceId, edit: &Edit) -> bool {
        let instance = &self.plan[id];
        self.drift.get(instance.address.as_str()).is_some_and(|drift| {
            let drifted = changed_leaves(drift.before.get(), drift.after.get());
            let mut touched = drifted.iter().filter(|leaf| !leaf.is_noise() && leaf.path.overlaps(&edit.path));
            touched.any(|leaf| leaf.before.same_as(exposed_at(instance.after.get(), &leaf.path)))
        })
    }

    fn why_unsettled(&self, id: InstanceId) -> whyplan_model::Prose {
        let leaves = &self.leaves[id.index()];
        match (self.plan.form, self.plan[id].action) {
            (Form::Stream, _) => {
                prose!["The stream holds no attributes, so it cannot show a cause. ", self.better_input()]
            }
            _ if self.plan[id].implied => prose![
                "No plan in this input lists this change; only its log or its HCL shows it. ",
                self.better_input()
            ],
            (_, Action::Unrecognised) => "This version of whyplan does not know the action.".into(),
            (Form::Json | Form::Saved, Action::Update) if leaves.is_empty() => {
                "No value differs: most likely one became sensitive, or stopped being so.".into()
            }
            (_, Action::Update) if !leaves.is_empty() => {
                prose!["Attributes turn unknown, but nothing upstream is seen to change them. ", self.better_input()]
            }
            (_, Action::Replace(_)) => {
                prose!["This input does not show what forces the replacement. ", self.better_input()]
            }
            _ => prose!["This input does not show what changes. ", self.better_input()],
        }
    }
}
