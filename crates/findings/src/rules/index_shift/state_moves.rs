//! The way out of a slide where the `count` has to stay: keep the order, or renumber the state.

use rustc_hash::FxHashSet;
use whyplan_model::{Action, MASK, Prose, code, prose};

use super::slide::Slide;
use crate::context::{Context, distinct};
use crate::snippet::Snippet;
use crate::values::real_changes;
use crate::{Fix, hcl};

const MOST_COMMANDS: usize = 60;

pub fn fix(context: &Context, blocks: &[Vec<Slide>]) -> Fix {
    let first = &blocks[0][0];
    let container = first.container(context.plan);
    let causes = &context.explanation.story(first.moves[0].to.id).causes;
    let edited = causes.iter().find_map(|&cause| context.explanation.causes[cause].names.first());
    let edited = edited.filter(|name| name.split('.').any(|part| part == "var" || part == "local"));
    let list = edited.map_or_else(|| "the list".into(), code);
    let user = if container.is_empty() { code("count") } else { code(&container) };
    let keep =
        prose![user, " goes by position, so keep the order of ", list, ": add and remove entries only at its end."];
    let commands = blocks.iter().flatten().map(|slide| commands(context, slide)).collect::<Option<Vec<_>>>();
    let commands = commands.map(|all| distinct(all.into_iter().flatten())).filter(|all| all.len() <= MOST_COMMANDS);
    let other_way: Prose = match commands {
        Some(_) => " Or keep this edit, and renumber the instances in the state before you apply.".into(),
        None => Prose::default(),
    };
    Fix {
        advice: prose![keep, other_way],
        hcl: commands.map(|all| Snippet::text(all.join("\n"))),
        switches: Vec::new(),
    }
}

/// None unless the moves leave nothing to change, and can be made one after the other.
fn commands(context: &Context, slide: &Slide) -> Option<Vec<String>> {
    let plan = context.plan;
    let is_exact = slide.moves.iter().all(|step| {
        let left = real_changes(plan[step.from.id].before.get(), plan[step.to.id].after.get());
        left.iter().all(|leaf| leaf.after.has_unknown() || leaf.after.is_blank() || leaf.before.is_null())
    });
    let goes_down = slide.moves[0].to.index < slide.moves[0].from.index;
    let name = slide.name(plan);
    if !is_exact || name.contains(MASK) || slide.moves.iter().any(|step| (step.to.index < step.from.index) != goes_down)
    {
        return None;
    }
    let moving: FxHashSet<_> = slide.moves.iter().map(|step| step.from.index).collect();
    let in_the_way =
        slide.moves.iter().filter(|step| !moving.contains(&step.to.index) && plan[step.to.id].action != Action::Create);
    // Beyond the count, an instance is destroyed. Where unchanged ones are hidden, the last index is not known.
    let last = slide
        .members
        .last()
        .filter(|last| plan.capabilities().lists_unchanged || plan[last.id].action == Action::Delete)?;
    let aside = in_the_way.zip(last.index.checked_add(1)?..usize::MAX).map(|(step, free)| (step.to.index, free));
    let mut moves: Vec<_> = slide.moves.iter().map(|step| (step.from.index, step.to.index)).collect();
    if !goes_down {
        moves.reverse();
    }
    let address = |index: usize| hcl::argument(&format!("{name}[{index}]"));
    Some(
        aside
            .chain(moves)
            .map(|(from, to)| format!("{} state mv {} {}", context.program(), address(from), address(to)))
            .collect(),
    )
}
