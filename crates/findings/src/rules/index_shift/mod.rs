//! An edit of a list slides the instances of a `count` along.

mod fix;
mod slide;

use whyplan_model::{Action, InstanceId, Prose, code, prose};
use whyplan_sort::Sort;

use crate::scene::{Reported, Scene, distinct, grouped};
use crate::{Certainty, Finding, Rule};
use slide::Slide;

pub const RULE: Rule = Rule {
    name: "index-shift",
    summary: "An edit of a list slides the instances of a `count` along.",
    fires_when: "an instance of a counted resource or module takes the value that another index had. Terraform knows \
        instances by position, so taking one name out of a list rewrites or replaces every instance after it.",
    stays_quiet_when: "only the end of the list changes, or the new values are new.",
    remedy: "Change `count` to `for_each`, with a `moved` block for each instance that stays.",
    checks: &[check],
};

fn check(scene: &Scene, _: &Reported) -> Vec<Finding> {
    let slides = scene.explanation.graph.blocks.iter().flat_map(|block| slide::in_block(scene, &block.instances));
    let groups = grouped(slides, |slide| slide.repeated_block(scene.plan));
    groups.iter().map(|group| report(scene, group)).collect()
}

fn report(scene: &Scene, group: &[Slide]) -> Finding {
    let first = &group[0];
    let shifted = group.iter().flat_map(|slide| slide.moves.iter().flat_map(|step| [step.to.id, step.from.id]));
    let mut subjects: Vec<InstanceId> = distinct(shifted);
    subjects.order();
    let destroyed = subjects.iter().filter(|&&id| scene.plan[id].action.destroys()).count();
    let replaces = subjects.iter().any(|&id| scene.plan[id].action.is_replace());
    let is_moving = |id: &&InstanceId| scene.plan[**id].action != Action::Create;
    let harm = match replaces {
        true => format!("destroys {}", whyplan_model::counted(destroyed, "object")),
        false => format!("rewrites {}", whyplan_model::counted(subjects.iter().filter(is_moving).count(), "object")),
    };
    let example = &first.moves[0];
    let value = scene.plan[example.to.id].after.get().at(&first.path);
    let evidence: Prose = prose![
        "The new ",
        scene.path(&first.path),
        " of ",
        scene.name(example.to.id),
        ", ",
        scene.value(value),
        ", is the old one of ",
        scene.name(example.from.id),
        "."
    ];
    let block = first.repeated_block(scene.plan);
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
        severity: scene.severity_of(&subjects),
        fix: fix::to_for_each(scene, group),
        ..scene.finding(&RULE, subjects)
    }
}
