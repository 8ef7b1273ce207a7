//! Lists what each cause does, and puts the most harmful cause first.

use std::cmp::Reverse;

use whyplan_model::{Action, Plan};
use whyplan_sort::Sort;

use crate::{Cause, Effect, Explanation};

pub(crate) fn rank(plan: &Plan, explanation: &mut Explanation) {
    for (id, instance) in plan.changes() {
        let story = &explanation.stories[id.index()];
        for &at in &story.causes {
            let is_spared = instance.action.is_replace() && story.forcing_causes.binary_search(&at).is_err();
            let action = if is_spared { Action::Update } else { instance.action };
            explanation.causes[at].changes.push(id);
            explanation.causes[at].effects.push(Effect { action, is_shared: story.causes.len() > 1 });
        }
    }
    let harm = |cause: &Cause| {
        let count = |wanted: fn(Action) -> bool| cause.effects.iter().filter(|effect| wanted(effect.action)).count();
        let size = Reverse((count(Action::destroys), count(|action| action == Action::Update), cause.changes.len()));
        (cause.outside.is_some(), size, cause.roots.first().copied())
    };
    let mut ranked: Vec<_> = std::mem::take(&mut explanation.causes).into_iter().enumerate().collect();
    ranked.order_by_cached_key(|(_, cause)| harm(cause));
    let mut new_position = vec![0; ranked.len()];
    ranked.iter().enumerate().for_each(|(new, (old, _))| new_position[*old] = new);
    for story in &mut explanation.stories {
        let lists = [&mut story.causes, &mut story.forcing_causes, &mut story.further_causes].into_iter().flatten();
        let positions = lists.chain(&mut story.event).chain(story.edits.iter_mut().map(|edit| &mut edit.cause));
        positions.for_each(|cause| *cause = new_position[*cause]);
        story.causes.order();
        story.forcing_causes.order();
    }
    explanation.causes = ranked.into_iter().map(|(_, cause)| cause).collect();
}
