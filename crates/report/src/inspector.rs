//! All about one instance.

use rustc_hash::FxHashSet;
use whyplan_explain::ChainStep;
use whyplan_model::{Action, InstanceId, MASK, Mode, counted};
use whyplan_protocol::{
    Diff, DiffEntry, Flags, Forces, Hop, Inspector, Link, ResourceId, Revealed, SecretId, Siblings, Step, WholeDiff,
};
use whyplan_sort::Sort;

use crate::brevity::Named;
use crate::diff::{Differ, Extent, Reveal, fold_noise};
use crate::scene::library_label;
use crate::stories::sort_by_keys;
use crate::{Explained, names};

/// Steps shown at each end of a long chain.
const CHAIN_ENDS: usize = 25;
const MOST_RESOURCES: usize = 30;

impl<'a> Explained<'a> {
    pub fn inspect(self, id: InstanceId) -> Inspector {
        let (instance, story) = (&self.plan[id], self.explanation.story(id));
        let mut effects: Vec<_> =
            self.explanation.outgoing(id).filter(|edge| edge.causal).map(|edge| edge.to).collect();
        effects.order();
        effects.dedup();
        let findings = self.findings().filter(|(_, finding)| finding.subjects.contains(&id));
        let errors = self.errors().enumerate().filter(|(_, (_, subjects))| subjects.contains(&id));
        let declared = self.plan.config.as_ref().and_then(|config| config.resource(&instance.address));
        let call = instance.address.module_call();
        let library = self.explanation.libraries.iter().find(|library| whyplan_model::is_within(&call, &library.call));
        let flag = |name: &str| format!("-{name}={}", shell_quoted(instance.address.as_str()));
        let persists = !matches!(instance.action, Action::Create | Action::Delete | Action::Forget);
        Inspector {
            resource: self.resource(id),
            action_label: names::action_label(instance).into(),
            siblings: self.siblings(id),
            chain: self.chain(id),
            doubts: story.doubts.clone(),
            causes: story.causes.iter().copied().take(MOST_RESOURCES).collect(),
            effects: self.resources(effects, MOST_RESOURCES),
            diff: self.ranked_diff(id, Extent::default()),
            drift: self.drift_diff(id, Extent::default()),
            findings: findings.map(|(position, finding)| self.finding(position, finding)).collect(),
            errors: errors.map(|(position, (error, subjects))| self.error(position, error, subjects)).collect(),
            flags: (!instance.address.as_str().contains(MASK)).then(|| Flags {
                target: flag("target"),
                replace: (instance.address.mode() == Mode::Managed && persists).then(|| flag("replace")),
            }),
            pasted_at: self.place(instance.span),
            declared_at: self.place(declared.and_then(|resource| resource.span)),
            library: library.map(|it| Hop { name: library_label(it), place: self.place(it.span) }),
        }
    }

    pub fn whole_diff(self, id: InstanceId) -> WholeDiff {
        WholeDiff { diff: self.ranked_diff(id, Extent::whole()), drift: self.drift_diff(id, Extent::whole()) }
    }

    /// The one answer that holds a secret.
    pub fn reveal(self, id: InstanceId, secret: SecretId) -> Option<Revealed> {
        let extent = if secret.is_in_whole { Extent::whole() } else { Extent::default() };
        self.diff_to(extent, id, Reveal::Find(secret)).1.revealed().filter(|_| !self.analysis.is_snapshot)
    }

    pub(crate) fn diff(self, id: InstanceId, reveal: Reveal) -> (Vec<DiffEntry>, Differ<'a>) {
        self.diff_to(Extent::default(), id, reveal)
    }

    fn diff_to(self, extent: Extent, id: InstanceId, reveal: Reveal) -> (Vec<DiffEntry>, Differ<'a>) {
        let mut differ = self.differ(extent, id, reveal);
        (differ.attributes(self.plan[id].before.get(), self.plan[id].after.get()), differ)
    }

    /// With what each unknown value will be, which takes an evaluation.
    pub(crate) fn previewed_diff(self, extent: Extent, id: InstanceId, reveal: Reveal) -> Vec<DiffEntry> {
        let mut differ = self.differ(extent, id, reveal);
        differ.previews = self.previews(id);
        differ.attributes(self.plan[id].before.get(), self.plan[id].after.get())
    }

    fn differ(self, extent: Extent, id: InstanceId, reveal: Reveal) -> Differ<'a> {
        let story = self.explanation.story(id);
        let strength = if story.forces_inferred { Forces::Likely } else { Forces::Yes };
        let mut differ = Differ::new(self.secrets(), &story.forces, strength, reveal);
        (differ.extent, differ.is_replaced) = (extent, self.plan[id].action.is_replace());
        differ
    }

    /// What forces a replacement comes first, and what the provider merely computes anew last.
    fn ranked_diff(self, id: InstanceId, extent: Extent) -> Vec<DiffEntry> {
        let mut entries =
            self.previewed_diff(extent, id, if self.analysis.is_snapshot { Reveal::Never } else { Reveal::Offer });
        let heads = self.explanation.incoming(id).filter_map(|edge| edge.to_path.first()?.key());
        let fed: FxHashSet<_> = heads.map(ToString::to_string).collect();
        entries.order_by_key(|entry| match entry.diff {
            Diff::Unchanged { .. } | Diff::Omitted(_) => 2,
            Diff::Unknown { preview: None, .. } if entry.forces == Forces::No && !fed.contains(&entry.name) => 1,
            _ => 0,
        });
        fold_noise(entries)
    }

    fn drift_diff(self, id: InstanceId, extent: Extent) -> Vec<DiffEntry> {
        let drift = self.plan.drift.iter().find(|drift| !drift.deleted && drift.address == self.plan[id].address);
        let Some(drift) = drift.filter(|drift| self.what_drifted(drift).is_some()) else { return Vec::new() };
        let mut differ = Differ::new(self.secrets(), whyplan_model::PathSet::EMPTY, Forces::No, Reveal::Never);
        differ.extent = extent;
        let mut entries = differ.attributes(drift.before.get(), drift.after.get());
        entries.retain(|entry| !entry.is_noise);
        entries
    }

    /// Those with the same story; for an unchanged instance, the unchanged ones of its block.
    fn siblings(self, id: InstanceId) -> Option<Siblings> {
        let graph = &self.explanation.graph;
        let members = self.stories().group_of(id).map(|group| group.members.clone()).unwrap_or_else(|| {
            let mut unchanged = graph[graph.block_of(id)].instances.clone();
            unchanged.retain(|&other| !self.plan[other].is_changing());
            sort_by_keys(self.plan, &mut unchanged);
            unchanged
        });
        let (position, count) = (members.iter().position(|&member| member == id)?, members.len());
        let at = |offset: usize| ResourceId(members[(position + offset) % count].0);
        (count > 1).then(|| Siblings { position: position + 1, count, previous: at(count - 1), next: at(1) })
    }

    fn chain(self, id: InstanceId) -> Vec<Step> {
        let chain = whyplan_explain::chain(self.bundle(), self.plan, self.explanation, id);
        let skipped = if chain.len() > 2 * CHAIN_ENDS + 1 { CHAIN_ENDS..chain.len() - CHAIN_ENDS } else { 0..0 };
        let shown = chain.iter().enumerate().filter_map(|(position, step)| match position {
            _ if !skipped.contains(&position) => Some(self.step(position, step)),
            CHAIN_ENDS => Some(Step {
                number: position + 1,
                resource: ResourceId(chain[skipped.end - 1].instance.0),
                text: format!("It travels through {}.", counted(skipped.len(), "more step")).into(),
                link: None,
                inferred: chain[skipped.clone()].iter().find_map(|step| step.inferred.clone()),
                route: Vec::new(),
                place: None,
            }),
            _ => None,
        });
        let mut named = Named::default();
        shown.map(|step| Step { text: named.shorten(&step.text), ..step }).collect()
    }

    fn step(self, position: usize, step: &ChainStep) -> Step {
        let link = |id: usize| Some(Link { id, kind: names::edge_kind(self.explanation.edges.get(id)?.kind) });
        let hop = |hop: &whyplan_explain::Hop| Hop { name: hop.name.to_string(), place: self.place(hop.span) };
        Step {
            number: position + 1,
            resource: ResourceId(step.instance.0),
            text: step.text.clone(),
            link: step.edge.and_then(link),
            inferred: step.inferred.clone(),
            route: step.route.iter().map(hop).collect(),
            place: self.place(step.span),
        }
    }
}

fn shell_quoted(text: &str) -> String {
    let is_plain = text.chars().all(|each| each.is_ascii_alphanumeric() || "._-".contains(each));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_survives_the_shell() {
        assert_eq!(shell_quoted("aws_vpc.main"), "aws_vpc.main");
        assert_eq!(shell_quoted(r#"a.b["it's $(id)"]"#), r#"'a.b["it'\''s $(id)"]'"#);
    }
}
