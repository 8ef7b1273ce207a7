//! Tells an instance's own edits from what its provider does, and names what forces a replacement.

use rustc_hash::FxHashSet;
use whyplan_index::{Case, Doubt, Leaf, NewValue};
use whyplan_model::{Action, Instance, InstanceId, Path, Reason, Step, Value};
use whyplan_providers::{inherited, is_label};

use crate::linked::{Linked, Unexplained, Writer};
use crate::{EdgeKind, Edit, Story};

/// Also gives the instance's edges their kinds.
pub(crate) fn story<'p>(case: &Case<'p>, id: InstanceId, linked: &mut Linked<'p>) -> Story {
    let (instance, mut story) = (&case.plan[id], Story::default());
    let judge = Judge::new(case, id);
    let is_ignored = |path: &Path| case.resource(id).is_some_and(|it| it.lifecycle.ignore_changes.covers(path));
    // What is new has no old values, and a log tells only what became of an object, not what was asked of it.
    let shows_edits = !matches!(instance.action, Action::Create | Action::Read) && !instance.implied;
    for each in linked.unexplained.iter().filter(|each| !is_ignored(&each.leaf.path)) {
        if NewValue::of(each.leaf.after) == NewValue::Unknown && each.writer != Writer::ImpureArgument {
            let is_fed = || linked.edges.iter().take(64).any(|edge| edge.to_path.overlaps(&each.leaf.path));
            if each.writer != Writer::Provider && judge.is_forcing(each.leaf) && !is_fed() {
                linked.doubts.push(Doubt::UnknownWithoutSource(Path(each.leaf.path[..1].to_vec())));
            }
        } else if shows_edits && judge.is_edit(each) {
            story.edits.push(Edit {
                span: each.span,
                ..Edit::of(each.leaf, judge.instance.replace_paths.overlaps(&each.leaf.path))
            });
        }
    }
    linked.may_hide_edit.retain(|leaf| shows_edits && !is_ignored(&leaf.path));
    if instance.action.is_replace() {
        name_forces(case, id, linked, &mut story);
    }
    for edge in &mut linked.edges {
        // An ignored argument changes only because something else replaces the resource.
        edge.causal = instance.action != Action::Create && !is_ignored(&edge.to_path);
        if instance.action == Action::Read {
            edge.kind = EdgeKind::Deferral;
        } else if story.forces.overlaps(&edge.to_path) {
            edge.kind = EdgeKind::Replacement;
        }
    }
    linked.doubts.dedup();
    story.unsettled = std::mem::take(&mut linked.doubts);
    story
}

impl Edit {
    pub(crate) fn of(leaf: &Leaf, forces: bool) -> Edit {
        let (before, after) = (leaf.before.clone(), leaf.after.clone());
        Edit { path: leaf.path.clone(), before, after, forces, span: None, route: Default::default(), cause: 0 }
    }
}

struct Judge<'c, 'p> {
    case: &'c Case<'p>,
    instance: &'p Instance,
    leaves: &'p [Leaf<'p>],
    /// The attributes in which more changes than noise.
    changing: FxHashSet<&'p str>,
}

impl<'c, 'p> Judge<'c, 'p> {
    fn new(case: &'c Case<'p>, id: InstanceId) -> Judge<'c, 'p> {
        let (instance, leaves) = (&case.plan[id], case.leaves(id));
        let changing = leaves.iter().filter(|leaf| !leaf.is_noise()).filter_map(|leaf| leaf.path.top()).collect();
        Judge { case, instance, leaves, changing }
    }

    fn is_edit(&self, &Unexplained { leaf, writer, .. }: &Unexplained) -> bool {
        let is_replace = self.instance.action.is_replace();
        let is_effect = match writer {
            Writer::ImpureArgument if NewValue::of(leaf.after) == NewValue::Unknown => false,
            Writer::Argument | Writer::ImpureArgument => self.is_reset(leaf, leaf.path.len() > 1),
            Writer::UnchangedArgument => is_replace || self.is_reset(leaf, leaf.path.len() > 1),
            // A new object gets the provider's defaults and secrets anew.
            Writer::Provider => {
                is_replace && !self.is_inherited(leaf) || self.is_reset(leaf, false) || self.is_computed(leaf)
            }
            Writer::Unseen => {
                let is_in_map = leaf.path.len() == 2 && leaf.path[1].key().is_some();
                let is_renewed = leaf.before.is_null() && !is_in_map || NewValue::of(leaf.after) == NewValue::Withheld;
                let says_what_forces = !self.instance.replace_paths.is_empty() || has_own_reason(self.instance);
                is_replace && is_renewed && says_what_forces || self.is_reset(leaf, is_in_map) || self.is_computed(leaf)
            }
        };
        self.is_forcing(leaf) || !is_effect
    }

    /// A forcing map or block may also hold noise, which forces nothing while anything else in it changes.
    fn is_forcing(&self, leaf: &Leaf) -> bool {
        let stands_alone = |forcing: &Path| {
            let first = self.leaves.partition_point(|other| other.path < *forcing);
            self.leaves[first..].iter().take_while(|other| other.path.starts_with(forcing)).all(Leaf::is_noise)
        };
        self.instance
            .replace_paths
            .overlapping(&leaf.path)
            .is_some_and(|forcing| !leaf.is_noise() || stands_alone(forcing))
    }

    /// Noise beside a real change, or a stored value that the new object of a replacement starts without.
    fn is_reset(&self, leaf: &Leaf, is_in_map: bool) -> bool {
        if !self.instance.action.is_replace() {
            return leaf.is_noise() && !self.changing.is_empty();
        }
        let is_dropped = leaf.after.is_null() || matches!(leaf.after, Value::List(blocks) if blocks.is_empty());
        leaf.is_noise() || is_dropped && !(is_in_map && leaf.path.iter().all(|step| step.key().is_some()))
    }

    fn is_inherited(&self, leaf: &Leaf) -> bool {
        leaf.path.len() == 2
            && leaf.path.top().is_some_and(|name| inherited(self.instance.address.type_name(), name).is_some())
    }

    /// What only the provider can set, where something else changes too; or a copy of another attribute.
    fn is_computed(&self, leaf: &Leaf) -> bool {
        let is_output =
            || self.case.bundle.attribute(&self.instance.address, &leaf.path).is_some_and(|it| it.computed_only);
        is_mirror(self.leaves, leaf) || self.changing.len() > 1 && !leaf.path.top().is_some_and(is_label) && is_output()
    }
}

/// A copy that the provider keeps of another attribute, such as `tags_all` of `tags`.
pub(crate) fn is_mirror(leaves: &[Leaf], leaf: &Leaf) -> bool {
    let Some(name) = leaf.path.top() else { return false };
    let mut starts = (0..name.len()).filter(|&at| at == 0 || name.as_bytes()[at - 1] == b'_');
    starts.any(|start| {
        let ends = name.match_indices('_').map(|(at, _)| at).chain([name.len()]);
        ends.filter(|&end| start < end && end - start < name.len()).any(|end| {
            let original: Path =
                [Step::Key(name[start..end].into())].into_iter().chain(leaf.path[1..].iter().cloned()).collect();
            let at = leaves.partition_point(|other| other.path <= original);
            // The original may be one leaf where the copy is several, or the reverse.
            leaves[at.saturating_sub(1)..leaves.len().min(at + 1)].iter().any(|other| {
                let rest = original.get(other.path.len()..).unwrap_or_default();
                other.path.overlaps(&original)
                    && (other.path.len() > original.len() || other.after.at(rest).same_as(leaf.after))
            })
        })
    })
}

fn has_own_reason(instance: &Instance) -> bool {
    instance.tainted || matches!(instance.reason, Some(Reason::Tainted | Reason::Requested | Reason::Triggered))
}

/// Terraform's own list, or else the changed attributes that the provider says force it, or that most likely do.
fn name_forces(case: &Case, id: InstanceId, linked: &Linked, story: &mut Story) {
    let instance = &case.plan[id];
    story.forces = instance.replace_paths.clone();
    if !story.forces.is_empty() || has_own_reason(instance) {
        return;
    }
    let changed = linked.edges.iter().map(|edge| &edge.to_path).chain(story.edits.iter().map(|edit| &edit.path));
    let likelihood =
        |path: &Path| match case.bundle.attribute(&instance.address, path).and_then(|it| it.forces_replacement) {
            Some(true) => 2,
            Some(false) => 0,
            None => u8::from(
                !path.top().is_some_and(|name| is_label(name) || matches!(name, "timeouts" | "input" | "output")),
            ),
        };
    let ranked: Vec<_> = changed.filter_map(|path| Some((likelihood(path), path.top()?))).collect();
    let most = ranked.iter().map(|(likelihood, _)| *likelihood).max();
    let likely = ranked.into_iter().filter(|(it, _)| Some(*it) == most).map(|(_, name)| name);
    (story.forces, story.forces_inferred) = (likely.map(Path::attribute).collect(), true);
    story.edits.iter_mut().for_each(|edit| edit.forces = story.forces.overlaps(&edit.path));
}
