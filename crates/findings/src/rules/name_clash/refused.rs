//! A create-first replacement that the service has refused, whatever its type.

use whyplan_model::{Action, DiagnosticKind, Instance, Prose, Replacement, code, prose};

use super::RULE;
use crate::blame::{Blamed, blamed, name_attribute};
use crate::context::{Context, distinct, grouped};
use crate::{Certainty, Finding, Fix};

const CREATE_FIRST: Action = Action::Replace(Replacement::CreateFirst);

/// A log shows only the create of such a replacement, so there the block's flag has to tell.
pub fn refusals<'a>(context: &Context<'a>) -> Vec<Blamed<'a>> {
    let could_fail =
        |it: &Instance| it.action.is_replace() || it.implied && matches!(it.action, Action::NoOp | Action::Create);
    let mut all = blamed(context, &DiagnosticKind::AlreadyExists, could_fail);
    all.retain(|it| match context.plan[it.instance].action {
        Action::Replace(Replacement::DestroyFirst | Replacement::ForgetOld) => false,
        action => {
            action == CREATE_FIRST
                || context
                    .resource(it.instance)
                    .map_or(context.plan.background.creates_first && context.plan[it.instance].implied, |block| {
                        block.lifecycle.create_before_destroy
                    })
        }
    });
    all
}

pub fn findings(context: &Context, refusals: Vec<Blamed>) -> Vec<Finding> {
    grouped(refusals, |it| context.block(it.instance)).iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[Blamed]) -> Finding {
    let subjects = distinct(group.iter().map(|it| it.instance));
    let name: Prose = name_attribute(context, subjects[0]).map_or_else(|| "its name".into(), code);
    let (certainty, evidence) = match context.plan[subjects[0]].action {
        Action::Replace(_) => {
            (Certainty::Certain, "The plan creates first, and the input holds the error of the failed create.")
        }
        _ => (
            Certainty::Likely,
            "The block creates first. No plan shows that this was a replacement; if it was not, import the object.",
        ),
    };
    Finding {
        title: prose!["The new ", context.first_of(&subjects), " clashes with the old"],
        message: prose![
            context.each_of(&subjects),
            " is created before the old one is destroyed, and the service refused a second one under the same name. The old one is untouched, and each apply will fail alike."
        ],
        certainty: certainty.max(group[0].certainty),
        evidence: evidence.into(),
        errors: distinct(group.iter().map(|it| it.position)),
        fix: Fix {
            advice: prose![
                "Have ",
                name,
                " generated, or change it in the same edit. Or remove ",
                code("create_before_destroy"),
                ", also from what depends on this resource, and accept a gap."
            ],
            ..Fix::default()
        },
        ..context.finding(&RULE, subjects)
    }
}
