//! An edit of a list slides the instances of a `count` along.

mod for_each;
mod keys;
mod slide;
mod state_moves;

use whyplan_explain::Worlds;
use whyplan_model::{Action, InstanceId, Prose, code, prose};
use whyplan_sort::Sort;

use crate::context::{Context, distinct, grouped};
use crate::{Certainty, Finding, Rule, RuleId};
use slide::Slide;

pub const RULE: Rule = Rule {
    id: RuleId::IndexShift,
    name: "index-shift",
    summary: "An edit of a list slides the instances of a `count` along.",
    fires_when: "an instance of a counted resource or module takes the value that another index had. Terraform knows \
        instances by position, so taking one name out of a list rewrites or replaces every instance after it. \
        The blocks of a module that slide alike share one finding.",
    stays_quiet_when: "only the end of the list changes, or the new values are new.",
    remedy: "Change `count` to `for_each`, with a `moved` block for each instance that stays. Where the \
        `count` is inside a module that is not yours to change, keep the order of the list, or renumber the instances \
        with `terraform state mv`.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let slides = context.explanation.graph.blocks.iter().flat_map(|block| slide::in_block(context, &block.instances));
    let blocks = grouped(slides, |slide| slide.repeated_block(context.plan));
    let groups = grouped(blocks, |slides| {
        let steps: Vec<_> = slides[0].moves.iter().map(|step| (step.from.index, step.to.index)).collect();
        (slides[0].container(context.plan), steps)
    });
    let Some(worlds) = groups.first().map(|_| Worlds::new(context.bundle, context.plan)) else { return Vec::new() };
    let with_fix = |blocks: &Vec<Vec<Slide>>| {
        let finding = report(context, blocks);
        let by_key = for_each::fix(context, &worlds, blocks, &finding);
        let (fix, patch) = by_key.unwrap_or_else(|| (state_moves::fix(context, blocks), Vec::new()));
        Finding { fix, patch, ..finding }
    };
    groups.iter().map(with_fix).collect()
}

fn report(context: &Context, blocks: &[Vec<Slide>]) -> Finding {
    let destroys = |slide: &&Slide| context.plan[slide.moves[0].to.id].action.destroys();
    let first = blocks.iter().flatten().find(destroys).unwrap_or(&blocks[0][0]);
    let shifted =
        blocks.iter().flatten().flat_map(|slide| slide.moves.iter().flat_map(|step| [step.to.id, step.from.id]));
    let mut subjects: Vec<InstanceId> = distinct(shifted);
    subjects.order();
    let destroyed = subjects.iter().filter(|&&id| context.plan[id].action.destroys()).count();
    let replaces = subjects.iter().any(|&id| context.plan[id].action.is_replace());
    let is_moving = |id: &&InstanceId| context.plan[**id].action != Action::Create;
    let harm = match replaces {
        true => format!("destroys {}", whyplan_model::counted(destroyed, "object")),
        false => format!("rewrites {}", whyplan_model::counted(subjects.iter().filter(is_moving).count(), "object")),
    };
    let example = &first.moves[0];
    let value = context.plan[example.to.id].after.get().at(&first.path);
    let evidence: Prose = prose![
        "The new ",
        context.path(&first.path),
        " of ",
        context.name(example.to.id),
        ", ",
        context.value(value),
        ", is the old one of ",
        context.name(example.from.id),
        "."
    ];
    let named = Prose::list(blocks.iter().map(|slides| code(slides[0].repeated_block(context.plan))), 3);
    let short = match (blocks.len(), first.container(context.plan)) {
        (many @ 3.., container) if !container.is_empty() => {
            prose![whyplan_model::counted(many, "block"), " in ", code(container)]
        }
        _ => named.clone(),
    };
    Finding {
        title: prose!["The instances of ", short, " shift to other indexes"],
        message: prose![
            "The list behind the ",
            code("count"),
            " of ",
            named,
            " changed, so its entries move to other indexes. Terraform knows instances by position, and ",
            harm,
            " to match."
        ],
        certainty: if first.moves.len() > 1 || blocks.len() > 1 { Certainty::Certain } else { Certainty::Likely },
        evidence,
        severity: context.severity_of(&subjects),
        ..context.finding(&RULE, subjects)
    }
}
