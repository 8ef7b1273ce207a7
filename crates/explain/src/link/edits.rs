//! Tells an instance's own edits from what its provider does, and names what forces a replacement.

use whyplan_model::{Action, Fidelity, Form, InstanceId, Path, Reason, Value, code, prose};
use whyplan_sort::Sort;

use super::Linker;
use super::pool::Supply;
use crate::Edit;
use crate::flow::Feed;
use crate::leaves::{Leaf, Novelty};

impl<'p> Linker<'p> {
    /// For a leaf that the configuration sets and nothing upstream explains.
    pub(super) fn note_argument_edit(&mut self, id: InstanceId, leaf: &Leaf<'p>, feed: &Feed<'p>, supply: &Supply) {
        let is_edit = match leaf.novelty() {
            // An argument that is null leaves the attribute to the provider.
            Novelty::Unknown if !supply.volatile => return self.note_unknown(id, leaf),
            Novelty::Unknown => true,
            _ => self.is_forcing(id, leaf) || !self.is_reset(id, leaf, leaf.path.len() > 1),
        };
        if is_edit && self.can_show_edits(id) {
            let settings = self.settings_of_edit(leaf, feed);
            self.push_edit(id, leaf, Edit { span: feed.span, settings, ..edit_of(leaf) });
        }
    }

    /// For leaves that the configuration does not set, or is not at hand for.
    pub(super) fn note_unset_edits(&mut self, id: InstanceId, leaves: Vec<&Leaf<'p>>) {
        let has_config = self.flow.scopes.resource(id).is_some_and(|it| it.fidelity > Fidelity::Excerpt);
        for leaf in leaves.into_iter().filter(|_| self.can_show_edits(id)).collect::<Vec<_>>() {
            if leaf.novelty() == Novelty::Unknown {
                if !has_config {
                    self.note_unknown(id, leaf);
                }
                continue;
            }
            let is_in_map = !has_config && leaf.path.len() == 2 && leaf.path[1].key().is_some();
            let is_replace = self.plan[id].action.is_replace();
            // A new object gets the provider's defaults and secrets anew.
            let is_renewed = is_replace
                && (has_config || leaf.before.is_null() && !is_in_map || leaf.novelty() == Novelty::Withheld);
            let says_what_forces = !self.plan[id].replace_paths.is_empty() || self.has_own_reason(id);
            let is_effect = is_renewed && (says_what_forces || has_config)
                || self.is_reset(id, leaf, is_in_map)
                || self.is_mirror(id, leaf);
            if self.is_forcing(id, leaf) || !is_effect {
                self.push_edit(id, leaf, edit_of(leaf));
            }
        }
    }

    fn note_unknown(&mut self, id: InstanceId, leaf: &Leaf) {
        let has_edge =
            || self.edges.iter().rev().take_while(|edge| edge.to == id).any(|edge| edge.to_path.overlaps(&leaf.path));
        if self.is_forcing(id, leaf) && !has_edge() {
            let attribute = code(leaf.path.top().unwrap_or_default());
            let doubt = prose![
                attribute,
                " is unknown until apply, but this input does not show what makes it so. ",
                self.better_input()
            ];
            self.doubt(id, doubt);
        }
    }

    /// Which input would tell more than this one.
    pub(super) fn better_input(&self) -> &'static str {
        let has_sources =
            self.plan.config.iter().flat_map(|it| it.modules.values()).all(|it| it.fidelity == Fidelity::Source);
        match self.plan.form {
            Form::Text | Form::Stream => "Drop the saved plan, or its JSON, to settle it.",
            _ if has_sources && self.plan.config.is_some() => "The provider may have decided it.",
            _ => "Drop the saved plan or the .tf files to settle it.",
        }
    }

    /// What is new has no old values, and a log tells only what became of an object, not what was asked of it.
    fn can_show_edits(&self, id: InstanceId) -> bool {
        !matches!(self.plan[id].action, Action::Create | Action::Read) && !self.plan[id].implied
    }

    fn has_own_reason(&self, id: InstanceId) -> bool {
        self.plan[id].tainted
            || matches!(self.plan[id].reason, Some(Reason::Tainted | Reason::Requested | Reason::Triggered))
    }

    fn is_forcing(&self, id: InstanceId, leaf: &Leaf) -> bool {
        // A forcing map or block may also hold noise, which forces nothing while anything else in it changes.
        let forcing = self.plan[id].replace_paths.iter().find(|forcing| forcing.overlaps(&leaf.path));
        let stands_alone = |forcing: &Path| {
            self.leaves[id.index()].iter().all(|other| !forcing.overlaps(&other.path) || other.is_noise())
        };
        forcing.is_some_and(|forcing| !leaf.is_noise() || stands_alone(forcing))
    }

    /// Noise beside a real change, or a stored value that the new object of a replacement starts without.
    fn is_reset(&self, id: InstanceId, leaf: &Leaf, is_in_map: bool) -> bool {
        match self.plan[id].action {
            Action::Replace(_) => {
                let is_dropped = leaf.after.is_null() || matches!(leaf.after, Value::List(blocks) if blocks.is_empty());
                leaf.is_noise() || is_dropped && !(is_in_map && leaf.path.iter().all(|step| step.key().is_some()))
            }
            _ => {
                leaf.is_noise()
                    && self.leaves[id.index()]
                        .iter()
                        .any(|other| !other.is_noise() && other.novelty() != Novelty::Unknown)
            }
        }
    }

    /// A copy that the provider keeps of another attribute, such as `tags_all` of `tags`.
    fn is_mirror(&self, id: InstanceId, leaf: &Leaf) -> bool {
        let (Some(name), leaves) = (leaf.path.top(), &self.leaves[id.index()]) else { return false };
        let is_original = |other: &&Leaf| other.path.top().is_some_and(|it| it.len() < name.len() && name.contains(it));
        leaves
            .iter()
            .take(256)
            .filter(is_original)
            .any(|other| other.path[1..] == leaf.path[1..] && other.after.same_as(leaf.after))
    }

    fn push_edit(&mut self, id: InstanceId, leaf: &Leaf, edit: Edit) {
        let forces = self.plan[id].replace_paths.iter().any(|forcing| forcing.overlaps(&leaf.path));
        self.stories[id.index()].edits.push(Edit { forces, ..edit });
    }

    /// Terraform's own list, or else the attributes that most likely force the replacement.
    pub(super) fn name_forces(&mut self, id: InstanceId, first_edge: usize) {
        let (instance, has_own_reason) = (&self.plan[id], self.has_own_reason(id));
        let story = &mut self.stories[id.index()];
        story.forces = instance.replace_paths.clone();
        if !story.forces.is_empty() || has_own_reason {
            return;
        }
        let changed =
            self.edges[first_edge..].iter().map(|edge| &edge.to_path).chain(story.edits.iter().map(|edit| &edit.path));
        let mut likely: Vec<&str> = changed.filter_map(Path::top).collect();
        likely.order();
        likely.dedup();
        let rarely_forces =
            |name: &&str| whyplan_providers::is_label(name) || matches!(*name, "timeouts" | "input" | "output");
        if !likely.iter().all(rarely_forces) {
            likely.retain(|name| !rarely_forces(name));
        }
        story.forces = likely.into_iter().map(Path::attribute).collect();
        story.forces_inferred = true;
        for edit in &mut story.edits {
            edit.forces = story.forces.iter().any(|forcing| forcing.overlaps(&edit.path));
        }
    }
}

fn edit_of(leaf: &Leaf) -> Edit {
    let (before, after) = (leaf.before.clone(), leaf.after.clone());
    Edit { path: leaf.path.clone(), before, after, forces: false, span: None, settings: Vec::new(), cause: 0 }
}
