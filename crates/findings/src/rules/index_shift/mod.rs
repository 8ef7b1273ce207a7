//! An edit of a list slides the instances of a `count` along.

mod fix;
mod slide;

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
        instances by position, so taking one name out of a list rewrites or replaces every instance after it.",
    stays_quiet_when: "only the end of the list changes, or the new values are new.",
    remedy: "Change `count` to `for_each`, with a `moved` block for each instance that stays.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let slides = context.explanation.graph.blocks.iter().flat_map(|block| slide::in_block(context, &block.instances));
    let groups = grouped(slides, |slide| slide.repeated_block(context.plan));
    groups.iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[Slide]) -> Finding {
    let first = &group[0];
    let shifted = group.iter().flat_map(|slide| slide.moves.iter().flat_map(|step| [step.to.id, step.from.id]));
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
    let block = first.repeated_block(context.plan);
    Finding {
        title: prose!["The instances of ", code(&block), " slide along"],
        message: prose![
            "The list behind the ",
            code("count"),
            " of ",
            code(&block),
            " changed, so its entries move to other indexes. Terraform knows instances by position, and ",
            harm,
            " to match."
        ],
        certainty: if first.moves.len() > 1 { Certainty::Certain } else { Certainty::Likely },
        evidence,
        severity: context.severity_of(&subjects),
        fix: fix::to_for_each(context, group),
        ..context.finding(&RULE, subjects)
    }
}
