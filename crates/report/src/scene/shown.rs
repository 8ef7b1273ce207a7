//! Which changes, edges and causes a scene shows: all, those of a lens, or the path to one change.

use rustc_hash::FxHashSet;
use whyplan_explain::{Edge, EdgeKind};
use whyplan_model::{InstanceId, Path};
use whyplan_protocol::{EdgeKind as Line, Lens, SceneSpec, View};

use crate::Explained;

pub struct Shown {
    /// Causes before their effects, without those that fold into the quiet card.
    pub changes: Vec<InstanceId>,
    pub quiet: Vec<InstanceId>,
    /// For each of the explanation's edges, and for each of its causes.
    pub edges: Vec<bool>,
    pub causes: Vec<bool>,
    /// The change that a path leads to.
    pub end: Option<InstanceId>,
    pub lenses: Vec<Lens>,
    /// For "All resources". `changes` then has what does not change too.
    pub is_map: bool,
    pub neighbours: Option<Neighbourhood>,
}

pub struct Neighbourhood {
    pub needs: Vec<InstanceId>,
    pub centre: InstanceId,
    pub needed_by: Vec<InstanceId>,
}

/// Where a cause first shows in the plan.
pub struct Start<'a> {
    pub cause: usize,
    /// None for what befalls an instance as a whole.
    pub path: Option<&'a Path>,
    pub kind: Line,
}

impl Start<'_> {
    pub fn forces(&self) -> bool {
        self.kind == Line::Replacement
    }
}

fn starts<'a>(it: Explained<'a>, id: InstanceId) -> impl Iterator<Item = Start<'a>> {
    let story = it.explanation.story(id);
    let edits = story.edits.iter().map(|edit| {
        let kind = if edit.forces { Line::Replacement } else { Line::Value };
        Start { cause: edit.cause, path: Some(&edit.path), kind }
    });
    let events = story.event.iter().chain(&story.further_causes);
    events.map(|&cause| Start { cause, path: None, kind: Line::Event }).chain(edits)
}

/// For each instance, and for each edge.
struct Part {
    instances: Vec<bool>,
    edges: Vec<bool>,
}

impl Shown {
    pub fn new(it: Explained, spec: &SceneSpec) -> Shown {
        let (plan, explanation) = (it.plan, it.explanation);
        let mut shown = Shown {
            changes: Vec::new(),
            quiet: Vec::new(),
            edges: vec![true; explanation.edges.len()],
            causes: vec![true; explanation.causes.len()],
            end: None,
            lenses: Vec::new(),
            is_map: spec.view == View::AllResources,
            neighbours: None,
        };
        if shown.is_map {
            match spec.path_to.and_then(|id| it.instance(id)) {
                Some(centre) => shown.surround(it, centre),
                None => (shown.changes, shown.quiet) = super::map::everything(it),
            }
            return shown;
        }
        if let Some(end) = spec.path_to.and_then(|id| it.instance(id)).filter(|&id| plan[id].is_changing()) {
            shown.follow(it, end);
            return shown;
        }
        let mut changes = named_by_errors(it);
        changes.extend(it.stories().groups.iter().flat_map(|group| &group.members));
        let mut chosen = None;
        for (lens, part) in [(Lens::Replacements, replacements(it)), (Lens::Unknowns, unknowns(it))] {
            let count = changes.iter().filter(|id| part.instances[id.index()]).count();
            let hides_edges = explanation.edges.iter().zip(&part.edges).any(|(edge, is_in)| edge.causal && !is_in);
            if count > 0 && (count < changes.len() || hides_edges) {
                shown.lenses.push(lens);
                chosen = chosen.or((spec.only == Some(lens)).then_some(part));
            }
        }
        if let Some(part) = chosen {
            changes.retain(|id| part.instances[id.index()]);
            shown.edges = part.edges;
        }
        let folds_quiet = changes.iter().filter(|id| it.quiet()[id.index()]).count() > 1;
        (shown.quiet, shown.changes) = changes.into_iter().partition(|id| folds_quiet && it.quiet()[id.index()]);
        shown
    }

    fn surround(&mut self, it: Explained, centre: InstanceId) {
        let [needs, mut needed_by] = it.neighbouring_instances(centre);
        let is_needed: FxHashSet<_> = needs.iter().collect();
        needed_by.retain(|id| !is_needed.contains(id));
        self.edges = it.explanation.edges.iter().map(|edge| edge.from == centre || edge.to == centre).collect();
        self.changes = [&needs[..], &[centre], &needed_by].concat();
        self.neighbours = Some(Neighbourhood { needs, centre, needed_by });
    }

    /// The instances that the inspector's chain tells of.
    fn follow(&mut self, it: Explained, end: InstanceId) {
        let chain = whyplan_explain::chain(it.bundle(), it.plan, it.explanation, end);
        self.edges.fill(false);
        let mut is_in = vec![false; it.plan.instances.len()];
        is_in[end.index()] = true;
        for step in &chain {
            is_in[step.instance.index()] = true;
            if let Some(edge) = step.edge {
                (self.edges[edge], is_in[it.explanation.edges[edge].from.index()]) = (true, true);
            }
        }
        let steps = it.explanation.order.iter().copied().filter(|id| is_in[id.index()]).collect();
        self.causes.fill(false);
        it.explanation.story(end).causes.iter().for_each(|&cause| self.causes[cause] = true);
        (self.changes, self.end) = (steps, Some(end));
    }

    /// Where causes start at an instance. On the way to another, a replacement passes on only what forces it, and
    /// what the next one reads.
    pub fn starts<'a>(&self, it: Explained<'a>, id: InstanceId) -> impl Iterator<Item = Start<'a>> {
        let is_passed = self.end.is_some_and(|end| end != id) && it.plan[id].action.is_replace();
        let onward = move || it.explanation.story(id).outgoing.iter().filter(|&&edge| self.edges[edge]);
        let is_read = move |path: &Path| onward().any(|&edge| it.explanation.edges[edge].from_path.overlaps(path));
        starts(it, id).filter(move |start| {
            self.causes[start.cause] && (!is_passed || start.forces() || start.path.is_none_or(is_read))
        })
    }
}

/// Instances that an error names or passes through, though the plan does not change them.
fn named_by_errors(it: Explained) -> Vec<InstanceId> {
    let stops = it.findings().flat_map(|(_, finding)| &finding.path).filter_map(|stop| stop.instance);
    let mut seen = FxHashSet::default();
    let named = stops.chain(it.errors().flat_map(|(_, subjects)| subjects).copied());
    named.filter(|&id| !it.plan[id].is_changing() && seen.insert(id)).collect()
}

/// Updates that nobody need look at: nothing is said of them, and nothing louder follows from them.
pub fn quiet(it: Explained) -> Vec<bool> {
    let mut is_quiet = vec![false; it.plan.instances.len()];
    let mut is_named = is_quiet.clone();
    let findings = it.findings().map(|(_, finding)| &finding.subjects[..]);
    findings.chain(it.errors().map(|(_, subjects)| subjects)).flatten().for_each(|id| is_named[id.index()] = true);
    for &id in it.explanation.order.iter().rev() {
        is_quiet[id.index()] = !is_named[id.index()]
            && it.explanation.outgoing(id).all(|edge| !edge.causal || is_quiet[edge.to.index()])
            && it.minor(id).is_some();
    }
    is_quiet
}

/// Each replacement, and the chain that forces it.
fn replacements(it: Explained) -> Part {
    let explanation = it.explanation;
    let instances = it.plan.instances.iter().map(|instance| instance.action.is_replace()).collect();
    let mut part = Part { instances, edges: vec![false; explanation.edges.len()] };
    for &id in explanation.order.iter().rev() {
        for &position in &explanation.story(id).incoming {
            let edge = &explanation.edges[position];
            let forces = matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger);
            if part.instances[id.index()] && edge.causal && (forces || !it.plan[id].action.is_replace()) {
                (part.edges[position], part.instances[edge.from.index()]) = (true, true);
            }
        }
    }
    part
}

fn unknowns(it: Explained) -> Part {
    let carries_unknown = |edge: &Edge| match edge.kind {
        EdgeKind::Unknown | EdgeKind::Deferral => true,
        EdgeKind::Replacement => it.plan[edge.to].after.get().at(&edge.to_path).has_unknown(),
        EdgeKind::Trigger | EdgeKind::Value => false,
    };
    let edges = it.explanation.edges.iter().map(|edge| edge.causal && carries_unknown(edge)).collect();
    let mut part = Part { instances: vec![false; it.plan.instances.len()], edges };
    for (edge, _) in it.explanation.edges.iter().zip(&part.edges).filter(|(_, is_in)| **is_in) {
        (part.instances[edge.from.index()], part.instances[edge.to.index()]) = (true, true);
    }
    part
}
