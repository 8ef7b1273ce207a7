//! Sorts the changes into bands of like causes, and within each into sets of instances with the same story.

use std::ops::Range;

use rustc_hash::FxHashMap;
use whyplan_explain::{BlockId, Cause, Explanation, Origin};
use whyplan_model::{InstanceId, Plan};
use whyplan_sort::Sort;

use crate::names;

/// More causes than this, of those that neither spread nor destroy, share one band.
const MOST_LONE_BANDS: usize = 2;

pub struct Stories {
    /// The most harmful first.
    pub bands: Vec<Band>,
    /// Band by band, causes before their effects. Each change is in exactly one.
    pub groups: Vec<Group>,
    /// For each instance, a position in `groups`.
    group_of: Vec<Option<u32>>,
}

pub struct Band {
    /// Positions in [`Explanation::causes`].
    pub causes: Vec<usize>,
    /// Positions in [`Stories::groups`].
    pub groups: Range<usize>,
}

/// Instances of one block that change in the same way, for like causes.
pub struct Group {
    /// In the order of their keys; never empty.
    pub members: Vec<InstanceId>,
    pub band: usize,
    /// The longest chain of causes above any member.
    pub depth: u32,
}

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    /// Additions, or removals: they are alike whatever they add or remove.
    Event(Origin),
    Lone,
    Blocks(Origin, Vec<BlockId>),
}

impl Stories {
    pub fn new(plan: &Plan, explanation: &Explanation) -> Stories {
        let band_of_cause = number_bands(plan, explanation);
        let mut bands = Vec::new();
        for (cause, &band) in band_of_cause.iter().enumerate() {
            bands.resize_with(bands.len().max(band + 1), || Band { causes: Vec::new(), groups: 0..0 });
            bands[band].causes.push(cause);
        }
        let mut groups = group(plan, explanation, &band_of_cause);
        groups.order_by_key(|group| (group.band, group.depth, names::action(plan[group.members[0]].action)));
        let mut group_of = vec![None; plan.instances.len()];
        for (position, group) in groups.iter_mut().enumerate() {
            sort_by_keys(plan, &mut group.members);
            group.members.iter().for_each(|id| group_of[id.index()] = Some(position as u32));
        }
        for (position, band) in bands.iter_mut().enumerate() {
            let start = groups.partition_point(|group| group.band < position);
            band.groups = start..groups.partition_point(|group| group.band <= position);
        }
        Stories { bands, groups, group_of }
    }

    pub fn position_of(&self, id: InstanceId) -> Option<usize> {
        self.group_of[id.index()].map(|position| position as usize)
    }

    pub fn group_of(&self, id: InstanceId) -> Option<&Group> {
        self.groups.get(self.position_of(id)?)
    }
}

/// `Cause 1`, `Causes 1, 2 and 4`, `Causes 3 to 40`
pub fn causes_label(causes: &[usize]) -> String {
    let numbers = causes.iter().map(|cause| (cause + 1).to_string().into());
    match *causes {
        [only] => format!("Cause {}", only + 1),
        [first, _, .., last] if last.checked_sub(first) == Some(causes.len() - 1) => {
            format!("Causes {} to {}", first + 1, last + 1)
        }
        _ => format!("Causes {}", whyplan_model::Prose::list(numbers, 5)),
    }
}

/// `[2]` before `[10]`, and the instances of a module together.
pub fn sort_by_keys(plan: &Plan, members: &mut [InstanceId]) {
    members.order_by_key(|&id| (plan[id].address.module(), plan[id].address.local_block(), plan[id].address.key()));
}

fn number_bands(plan: &Plan, explanation: &Explanation) -> Vec<usize> {
    let is_lone = |cause: &Cause| {
        cause.changes.len() == cause.roots.len() && !cause.roots.iter().any(|&id| plan[id].action.destroys())
    };
    let pool_lone = explanation.causes.iter().filter(|cause| is_lone(cause)).count() > MOST_LONE_BANDS;
    let likeness = |cause: &Cause| match cause.origin {
        Origin::Added | Origin::Removed | Origin::DestroyPlan | Origin::Forgotten => Likeness::Event(cause.origin),
        _ if pool_lone && is_lone(cause) => Likeness::Lone,
        _ => {
            let mut blocks: Vec<_> = cause.roots.iter().map(|&id| explanation.graph.block_of(id)).collect();
            blocks.order();
            blocks.dedup();
            Likeness::Blocks(cause.origin, blocks)
        }
    };
    let mut numbers = FxHashMap::default();
    let number = |cause: &Cause| {
        let next = numbers.len();
        *numbers.entry((cause.outside.is_some(), likeness(cause))).or_insert(next)
    };
    explanation.causes.iter().map(number).collect()
}

fn group(plan: &Plan, explanation: &Explanation, band_of_cause: &[usize]) -> Vec<Group> {
    let places = places(plan, explanation);
    let (mut groups, mut positions) = (Vec::new(), FxHashMap::default());
    for (id, instance) in plan.changes() {
        let (story, place) = (explanation.story(id), places[id.index()]);
        let band = place.cause.map_or(0, |cause| band_of_cause[cause]);
        let mut forces: Vec<_> = story.forces.iter().map(|path| path.top()).collect();
        forces.dedup();
        let key = (band, explanation.graph.block_of(id), instance.action, story.origin, forces);
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push(Group { members: Vec::new(), band, depth: 0 });
            groups.len() - 1
        });
        let group = &mut groups[position];
        group.members.push(id);
        group.depth = group.depth.max(place.depth);
    }
    groups
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// The one of its causes with which it is shown.
    cause: Option<usize>,
    depth: u32,
}

/// A root stands with its own cause, and any other change with what has the strongest effect on it.
/// A replacement stands only with a cause that forces it.
fn places(plan: &Plan, explanation: &Explanation) -> Vec<Place> {
    let causes_of = |id: InstanceId| {
        let story = explanation.story(id);
        if plan[id].action.is_replace() && !story.forcing_causes.is_empty() {
            &story.forcing_causes
        } else {
            &story.causes
        }
    };
    let mut places = vec![Place::default(); explanation.stories.len()];
    for (position, cause) in explanation.causes.iter().enumerate().rev() {
        let roots = cause
            .roots
            .iter()
            .filter(|&&id| !plan[id].action.is_replace() || causes_of(id).binary_search(&position).is_ok());
        roots.for_each(|id| places[id.index()].cause = Some(position));
    }
    let mut waiting = vec![0_u32; places.len()];
    explanation.edges.iter().filter(|edge| edge.causal).for_each(|edge| waiting[edge.to.index()] += 1);
    let mut ready: Vec<_> = (0..).map(InstanceId).zip(&waiting).filter(|(_, n)| **n == 0).map(|(id, _)| id).collect();
    while let Some(id) = ready.pop() {
        let causes = causes_of(id);
        let sources =
            || explanation.incoming(id).filter(|edge| edge.causal).map(|edge| (edge.kind, places[edge.from.index()]));
        let inherited = sources().filter_map(|(kind, source)| Some((kind, source.cause?)));
        let strongest = inherited.filter(|(_, cause)| causes.binary_search(cause).is_ok()).min();
        places[id.index()] = Place {
            cause: places[id.index()].cause.or(strongest.map(|(_, cause)| cause)).or(causes.first().copied()),
            depth: sources().map(|(_, source)| source.depth + 1).max().unwrap_or(0),
        };
        for edge in explanation.outgoing(id).filter(|edge| edge.causal) {
            waiting[edge.to.index()] -= 1;
            ready.extend((waiting[edge.to.index()] == 0).then_some(edge.to));
        }
    }
    places
}
