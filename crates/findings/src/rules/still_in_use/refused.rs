//! A destroy that the service has refused, whatever its type.

use whyplan_model::{Action, DiagnosticKind, Instance, InstanceId, Prose, Replacement, code, prose};

use super::RULE;
use crate::blame::{Blamed, blamed, is_quoted};
use crate::context::{Context, distinct, grouped};
use crate::values::words;
use crate::{Finding, Fix, Stop, hcl};

/// Instances that depend on the destroyed one, and are looked for in the error.
const MOST_USERS: usize = 200;

pub fn refusals<'a>(context: &Context<'a>) -> Vec<Blamed<'a>> {
    let could_fail = |it: &Instance| it.action.destroys() || it.implied && it.action == Action::NoOp;
    let says_destroy = |word: &str| ["delet", "destroy", "remov"].iter().any(|stem| word.to_lowercase().contains(stem));
    let mut all = blamed(context, &DiagnosticKind::InUse, could_fail);
    // With no plan and no log, only the words tell a destroy from a create that wants something which is taken.
    all.retain(|it| {
        let mut said = words(&it.error.summary).chain(words(&it.error.detail));
        context.plan[it.instance].action.destroys()
            || said.any(says_destroy)
            || !words(&it.error.summary)
                .any(|it| it.to_lowercase().starts_with("creat") || it.to_lowercase().starts_with("updat"))
    });
    all
}

pub fn findings(context: &Context, refusals: Vec<Blamed>) -> Vec<Finding> {
    let groups = grouped(refusals, |it| (context.block(it.instance), context.plan[it.instance].action));
    groups.iter().map(|group| report(context, group)).collect()
}

/// Those that the error names, or else all that depend on it and stay.
fn users(context: &Context, refusal: &Blamed) -> (Vec<InstanceId>, bool) {
    let graph = &context.explanation.graph;
    let dependents = graph[context.block(refusal.instance)].needed_by.iter().flat_map(|&block| &graph[block].instances);
    let staying: Vec<_> =
        dependents.copied().filter(|&id| !context.plan[id].action.destroys()).take(MOST_USERS).collect();
    let quoted: Vec<_> = staying.iter().copied().filter(|&id| is_quoted(context, refusal.error, id)).collect();
    if quoted.is_empty() { (staying, false) } else { (quoted, true) }
}

fn report(context: &Context, group: &[Blamed]) -> Finding {
    let subjects = distinct(group.iter().map(|it| it.instance));
    let (instance, (users, is_named)) = (&context.plan[subjects[0]], users(context, &group[0]));
    let by = match (users.is_empty(), is_named) {
        (true, _) => prose!["something else"],
        (false, true) => context.names(&users),
        (false, false) => prose!["something else, most likely ", context.names(&users)],
    };
    let is_first = instance.action == Action::Replace(Replacement::CreateFirst) || instance.create_before_destroy;
    let flag = code("create_before_destroy");
    let two_steps = "first apply the edit that stops using it, and then remove it.";
    let (why, advice): (&str, Prose) = match instance.action {
        _ if is_first => (
            "Terraform had already moved what it knows of, so the user is outside this configuration, or does not refer to it.",
            "Make what the error names refer to this resource, or detach it by hand. Then apply again.".into(),
        ),
        Action::Replace(_) => (
            "Terraform destroys the old object before it updates what uses it.",
            prose![
                "Create the new one first, with ",
                flag,
                ". If names must be unique, it then needs a generated one."
            ],
        ),
        Action::Delete if !instance.implied => (
            "Terraform updates a user only after the destroy, and knows nothing of one that is outside the state.",
            prose!["If the user is in this configuration, ", two_steps, " If not, detach it by hand."],
        ),
        _ => (
            "Terraform destroys an object before it updates what uses it.",
            prose!["If it is replaced, set ", flag, ", with a name that changes. If it is to go for good, ", two_steps],
        ),
    };
    let is_replaced = !is_first && (instance.action != Action::Delete || instance.implied);
    let stop = |id: InstanceId, text: &str, is_fix| Stop {
        name: context.plan[id].address.to_string(),
        text: text.into(),
        span: context.span_of(id),
        instance: Some(id),
        is_fix,
    };
    let path = users
        .first()
        .map(|&user| vec![stop(subjects[0], "is destroyed", is_replaced), stop(user, "still uses it", !is_replaced)]);
    Finding {
        title: prose![context.first_of(&subjects), " could not be destroyed while in use"],
        message: prose![
            context.each_of(&subjects),
            " could not be destroyed, because it is still used by ",
            by,
            ". ",
            why
        ],
        certainty: group[0].certainty,
        evidence: prose!["The input holds the error of the failed destroy."],
        errors: distinct(group.iter().map(|it| it.position)),
        path: path.unwrap_or_default(),
        related: users,
        fix: Fix {
            advice,
            hcl: is_replaced.then(|| hcl::block(&instance.address, hcl::flag("create_before_destroy"))),
            ..Fix::default()
        },
        ..context.finding(&RULE, subjects)
    }
}
