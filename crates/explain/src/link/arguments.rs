//! Sorts an instance's changed leaves by the argument that sets them, and has each argument explained.

use std::collections::BTreeMap;

use whyplan_model::{Action, Fidelity, InstanceId, Resource, Step, Value};

use super::pool::Supply;
use super::{Linker, Task};
use crate::Evidence;
use crate::flow::{Feed, HiddenUse, Trail, argument_depth};
use crate::leaves::{Leaf, Novelty};

impl<'p> Linker<'p> {
    pub(super) fn link_arguments(&mut self, id: InstanceId) {
        let (action, leaves) = (self.plan[id].action, &self.leaves[id.index()]);
        // What is new has no old values that could have changed.
        let is_new = matches!(action, Action::Create | Action::Read);
        let wanted = leaves.iter().filter(|leaf| !is_new || leaf.novelty() != Novelty::Known);
        let Some(resource) = self.flow.scopes.resource(id) else { return self.link_unaided(id, wanted.collect()) };

        let mut by_argument: BTreeMap<Vec<&str>, Vec<&'p Leaf<'p>>> = BTreeMap::new();
        let mut unset = Vec::new();
        for leaf in wanted {
            let mut keys: Vec<&str> = leaf.path.iter().filter_map(Step::key).collect();
            match argument_depth(&resource.body, &keys) {
                Some(depth) => {
                    keys.truncate(depth);
                    by_argument.entry(keys).or_default().push(leaf);
                }
                None => unset.push(leaf),
            }
        }
        for (keys, leaves) in by_argument {
            let mut env = self.flow.env_of(id);
            let feed = self.flow.feed(&resource.body, &keys, &mut env);
            let task = self.link_argument(id, resource, leaves, &feed);
            unset.extend(self.note_edits_or_pass_on(task, resource, &feed));
        }
        match resource.fidelity {
            Fidelity::Excerpt => self.link_unaided(id, unset),
            Fidelity::References => self.link_dynamic_blocks(id, unset),
            Fidelity::Source => self.note_unset_edits(id, unset),
        }
    }

    fn link_argument(
        &mut self,
        id: InstanceId,
        resource: &Resource,
        leaves: Vec<&'p Leaf<'p>>,
        feed: &Feed<'p>,
    ) -> (Task<'p>, Supply<'p>) {
        let ceiling = if resource.fidelity == Fidelity::Excerpt { Evidence::Reference } else { Evidence::Proven };
        let mut task = Task { span: feed.span, ceiling, ..self.task(id, leaves) };
        let mut supply = self.supply(&feed.values);
        if resource.fidelity == Fidelity::Excerpt {
            // A paste shows too little of a module to narrow down what a missing local reads.
            supply.hidden.clear();
        }
        self.link_supply(&mut task, &supply, feed.is_flat);
        for edge in &mut self.edges[task.first_edge..] {
            // An ignored argument changes only because something else replaces the resource.
            edge.causal = !resource.lifecycle.ignore_changes.covers(&edge.to_path);
        }
        (task, supply)
    }

    pub(super) fn link_supply(&mut self, task: &mut Task<'p>, supply: &Supply<'p>, is_flat: bool) {
        self.link_by_value(task, &supply.offers, false);
        let behind_locals = self.offers_behind_locals(task, &supply.hidden);
        self.link_by_value(task, &behind_locals, true);
        self.link_by_reference(task, supply, is_flat);
        self.guess_behind_locals(task, &supply.hidden);
        self.link_by_any_reference(task, &supply.offers);
    }

    /// Returns the leaves that an excerpt fails to explain, since the real configuration may differ from it.
    fn note_edits_or_pass_on(
        &mut self,
        (task, supply): (Task<'p>, Supply<'p>),
        resource: &Resource,
        feed: &Feed<'p>,
    ) -> Vec<&'p Leaf<'p>> {
        let unexplained =
            task.gaps.iter().filter(|gap| !gap.explained && !resource.lifecycle.ignore_changes.covers(&gap.leaf.path));
        let (passed_on, own): (Vec<_>, Vec<_>) = unexplained.map(|gap| gap.leaf).partition(|leaf| {
            resource.fidelity == Fidelity::Excerpt && leaf.novelty() != Novelty::Known && !supply.volatile
        });
        own.into_iter().for_each(|leaf| self.note_argument_edit(task.to, leaf, feed, &supply));
        passed_on
    }

    /// Plan JSON omits dynamic blocks, so a block that changes without being set may be one.
    fn link_dynamic_blocks(&mut self, id: InstanceId, unset: Vec<&'p Leaf<'p>>) {
        let instance = &self.plan[id];
        let holds_blocks = |value: &Value| matches!(value.exposed(), Value::List(items) if matches!(items.first(), Some(Value::Map(_))));
        let is_forcing = |leaf: &Leaf| instance.replace_paths.iter().any(|path| path.overlaps(&leaf.path));
        let (blocks, mut rest): (Vec<_>, Vec<_>) = unset.into_iter().partition(|leaf| {
            let is_block = matches!(leaf.path.get(1), Some(Step::Index(_)))
                || holds_blocks(leaf.before)
                || holds_blocks(leaf.after);
            // A provider's single nested block is an object, with no list around it.
            (is_block || leaf.path.len() > 1) && is_forcing(leaf)
                || is_block && matches!(instance.action, Action::Update | Action::Read)
        });
        if !blocks.is_empty() {
            let hidden = HiddenUse { scope: self.flow.scopes.of(id), reference: None, trail: Trail::default() };
            let mut task = self.task(id, blocks);
            self.link_supply(&mut task, &Supply { hidden: vec![hidden], ..Supply::default() }, true);
            rest.extend(task.gaps.iter().filter(|gap| !gap.explained).map(|gap| gap.leaf));
        }
        self.note_unset_edits(id, rest);
    }
}
