//! Carries causes along the edges, attribute by attribute.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_index::Doubt;
use whyplan_model::{Action, InstanceId, Path, Plan, Str, Value};
use whyplan_providers::is_label;
use whyplan_sort::Sort;

use crate::{Edge, EdgeKind, Edit, Explanation, Story, Switch, Without};

/// A longer list of roots is cut, since a long chain of edits would make them quadratic in number.
const MOST_ROOTS: usize = 256;

/// What makes one attribute of a change differ.
pub(crate) struct Feeders<'e> {
    /// Positions in [`Explanation::edges`].
    pub edges: Vec<usize>,
    pub edits: Vec<&'e Edit>,
    /// The causes that begin at the instance as a whole. See [`crate::Story::event`].
    pub events: Vec<usize>,
}

impl Explanation {
    /// With an empty path, what makes the instance change at all.
    pub(crate) fn feeders(&self, plan: &Plan, id: InstanceId, path: &Path) -> Feeders<'_> {
        let all = || self.select(id, &|_| true, &|_| true, true);
        if path.is_empty() || !matches!(plan[id].action, Action::Update | Action::Replace(_)) {
            return all();
        }
        let argument = self.select(id, &|edge| edge.to_path.overlaps(path), &|edit| edit.path.overlaps(path), false);
        // A computed attribute of a new object is new only because of what forced the replacement,
        // unless an update alone would have computed it anew too. No label makes one new.
        let recomputed = self.recomputed.get(plan[id].address.type_name());
        let is_renewed = plan[id].action.is_replace()
            && !recomputed.is_some_and(|names| names.iter().any(|name| path.top() == Some(name)));
        let matters = |fed: &Path| !fed.top().is_some_and(is_label) || path.top().is_some_and(is_label);
        let computed = || match is_renewed {
            true => self.forcers(id),
            false => self.select(id, &|edge| matters(&edge.to_path), &|edit| matters(&edit.path), true),
        };
        Some(argument).filter(Feeders::is_any).or_else(|| Some(computed()).filter(Feeders::is_any)).unwrap_or_else(all)
    }

    /// What forces a replacement; everything, where the input does not tell.
    fn forcers(&self, id: InstanceId) -> Feeders<'_> {
        let forcing = |edge: &Edge| matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger);
        let found = Some(self.select(id, &forcing, &|edit| edit.forces, true)).filter(Feeders::is_any);
        found.unwrap_or_else(|| self.select(id, &|_| true, &|_| true, true))
    }

    fn select(
        &self,
        id: InstanceId,
        edge: &dyn Fn(&Edge) -> bool,
        edit: &dyn Fn(&Edit) -> bool,
        with_events: bool,
    ) -> Feeders<'_> {
        let story = self.story(id);
        Feeders {
            edges: story
                .incoming
                .iter()
                .copied()
                .filter(|&at| self.edges[at].causal && edge(&self.edges[at]))
                .collect(),
            edits: story.edits.iter().filter(|each| edit(each)).collect(),
            events: story.event.iter().chain(&story.further_causes).copied().filter(|_| with_events).collect(),
        }
    }
}

/// See [`Explanation::recomputed`].
pub(crate) fn recomputed_on_update(plan: &Plan, edges: &[Edge], stories: &[Story]) -> FxHashMap<Str, Vec<Str>> {
    let mut by_type: FxHashMap<Str, Vec<Str>> = FxHashMap::default();
    for (id, instance) in plan.changes().filter(|(_, instance)| instance.action == Action::Update) {
        let Value::Map(attributes) = instance.after.get() else { continue };
        let is_fed = |name: &Str| stories[id.index()].incoming.iter().any(|&at| edges[at].to_path.top() == Some(name));
        let is_recomputed = |name: &Str| attributes.get(name).is_some_and(Value::is_unknown) && !is_fed(name);
        let all = || attributes.iter().map(|(name, _)| name.clone()).collect();
        by_type.entry(instance.address.type_name().into()).or_insert_with(all).retain(is_recomputed);
    }
    by_type
}

impl Feeders<'_> {
    pub fn own_causes(&self) -> impl Iterator<Item = usize> {
        self.edits.iter().map(|edit| edit.cause).chain(self.events.iter().copied())
    }

    fn is_any(&self) -> bool {
        !self.edges.is_empty() || self.own_causes().next().is_some()
    }
}

/// Roots, each with its cause, in order.
type Seeds = Rc<[(InstanceId, usize)]>;

/// Fills in the roots and causes of stories and outputs.
pub(crate) fn propagate(plan: &Plan, explanation: &mut Explanation) {
    let mut carried: FxHashMap<(InstanceId, &Path), Seeds> = FxHashMap::default();
    let mut of_edge: Vec<Seeds> = vec![Seeds::default(); explanation.edges.len()];
    let seeds_of = |of_edge: &[Seeds], id: InstanceId, feeders: Feeders| {
        union(feeders.edges.iter().map(|&at| &of_edge[at]).collect(), feeders.own_causes().map(|cause| (id, cause)))
    };
    let seeds_at =
        |of_edge: &[Seeds], id: InstanceId, path: &Path| seeds_of(of_edge, id, explanation.feeders(plan, id, path));
    let mut of_change = Vec::with_capacity(explanation.order.len());
    for &id in &explanation.order {
        let forcing = plan[id].action.is_replace().then(|| seeds_of(&of_edge, id, explanation.forcers(id)));
        of_change.push((id, seeds_at(&of_edge, id, &Path::default()), forcing.unwrap_or_default()));
        for &at in &explanation.story(id).outgoing {
            let path = &explanation.edges[at].from_path;
            of_edge[at] = carried.entry((id, path)).or_insert_with(|| seeds_at(&of_edge, id, path)).clone();
        }
    }
    let of_output = |sources: &[(InstanceId, Path, _)]| {
        let seeds: Vec<_> = sources.iter().map(|(id, path, _)| seeds_at(&of_edge, *id, path)).collect();
        roots(&union(seeds.iter().collect(), []))
    };
    let of_outputs: Vec<_> = explanation.outputs.iter().map(|output| of_output(&output.sources)).collect();

    explanation.outputs.iter_mut().zip(of_outputs).for_each(|(output, roots)| output.roots = roots);
    for (id, seeds, forcing) in of_change {
        let story = &mut explanation.stories[id.index()];
        story.roots = roots(&seeds).into();
        (story.causes, story.forcing_causes) = (causes(&seeds), causes(&forcing));
        if seeds.len() >= MOST_ROOTS {
            story.unsettled.push(Doubt::MoreRoots(MOST_ROOTS));
        }
    }
}

fn union(mut inherited: Vec<&Seeds>, own: impl IntoIterator<Item = (InstanceId, usize)>) -> Seeds {
    let mut seeds: Vec<_> = own.into_iter().collect();
    inherited.order_by_key(|seeds| Rc::as_ptr(seeds).addr());
    inherited.dedup_by(|a, b| Rc::ptr_eq(a, b));
    if let ([only], []) = (&inherited[..], &seeds[..]) {
        return Rc::clone(only);
    }
    let mut upstream: Vec<_> = inherited.into_iter().flat_map(|seeds| seeds.iter().copied()).collect();
    upstream.order();
    upstream.dedup();
    seeds.extend(upstream.into_iter().take(MOST_ROOTS));
    seeds.order();
    seeds.dedup();
    seeds.into()
}

fn causes(seeds: &Seeds) -> Vec<usize> {
    let mut causes: Vec<_> = seeds.iter().map(|&(_, cause)| cause).collect();
    causes.order();
    causes.dedup();
    causes
}

fn roots(seeds: &Seeds) -> Vec<InstanceId> {
    seeds.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0).collect()
}

/// What would become of the plan if these causes and edges were not there.
pub(crate) fn reachable_without(plan: &Plan, explanation: &Explanation, off: &[Switch]) -> Without {
    let (mut cause_is_on, mut edge_is_on) = (vec![true; explanation.causes.len()], vec![true; explanation.edges.len()]);
    for switch in off {
        let flag = match *switch {
            Switch::Cause(at) => cause_is_on.get_mut(at),
            Switch::Edge(at) => edge_is_on.get_mut(at),
        };
        flag.into_iter().for_each(|flag| *flag = false);
    }
    let (mut without, mut is_touched) = (Without::default(), vec![false; plan.instances.len()]);
    for &id in &explanation.order {
        let is_on = |edge_is_on: &[bool], feeders: &Feeders| {
            feeders.edges.iter().any(|&at| edge_is_on[at]) || feeders.own_causes().any(|cause| cause_is_on[cause])
        };
        let all = explanation.feeders(plan, id, &Path::default());
        is_touched[id.index()] = all.own_causes().any(|cause| !cause_is_on[cause])
            || all.edges.iter().any(|&at| !edge_is_on[at] || is_touched[explanation.edges[at].from.index()]);
        if !is_on(&edge_is_on, &all) {
            without.gone.push(id);
        } else if plan[id].action.is_replace() && !is_on(&edge_is_on, &explanation.forcers(id)) {
            without.updated.push(id);
        } else if is_touched[id.index()] {
            without.stays.push(id);
        }
        let mut known: FxHashMap<&Path, bool> = FxHashMap::default();
        for &at in &explanation.story(id).outgoing {
            let path = &explanation.edges[at].from_path;
            edge_is_on[at] &=
                *known.entry(path).or_insert_with(|| is_on(&edge_is_on, &explanation.feeders(plan, id, path)));
        }
    }
    [&mut without.gone, &mut without.updated, &mut without.stays].into_iter().for_each(|ids| ids.order());
    without
}
