//! A resource that needs a grant or an enabled API, with nothing to order the two.

use whyplan_explain::BlockId;
use whyplan_model::{Address, Fidelity, InstanceId, Prose, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::needs::{Moment, Unmet, unmet};
use crate::snippet::{Line, Snippet};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::MissingOrder,
    name: "missing-order",
    summary: "A resource needs a grant or an enabled API, and nothing orders the two.",
    fires_when: "a plan creates both, or destroys both, and the resource does not depend on the grant. Terraform runs \
        them side by side, so the apply fails only some of the time. Sources or a state alone show the same trap \
        before any plan springs it.",
    stays_quiet_when: "a chain of dependencies orders them, the grant is for another identity, or only one of the two \
        changes.",
    remedy: "Add `depends_on`. A destroy follows the dependencies in the state, so apply the new line first.",
    check,
};

const DENIALS: &[&str] =
    &["403", "forbidden", "access denied", "accessdenied", "has not been used", "service_disabled"];

fn check(context: &Context) -> Vec<Finding> {
    let all = unmet(context.plan, &context.explanation.graph);
    let groups = grouped(all, |unmet| (unmet.grants.clone(), unmet.moment, unmet.fact.reason));
    groups.iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[Unmet]) -> Finding {
    let (graph, first) = (&context.explanation.graph, &group[0]);
    let concerned = |block: &BlockId| {
        graph[*block].instances.iter().copied().filter(|&id| first.moment.concerns(context.plan[id].action))
    };
    let subjects: Vec<_> = group.iter().flat_map(|unmet| concerned(&unmet.consumer)).collect();
    let grants = Prose::list(first.grants.iter().map(|&grant| code(&graph[grant].address)), 3);
    let risk = match first.moment {
        Moment::Destroy => ", so Terraform may destroy that first. ",
        Moment::Create => ", so Terraform may create it too early. ",
        Moment::Someday => ", so Terraform may create or destroy the two in either order. ",
    };
    let errors = context.errors_with(subjects.iter().copied(), DENIALS);
    let (certainty, evidence) = evidence(context, &subjects, !errors.is_empty());
    let is_latent = first.moment == Moment::Someday && certainty != Certainty::Certain;
    let address = |block: BlockId| &context.plan[graph[block].instances[0]].address;
    let targets: Vec<_> = first.grants.iter().map(|&grant| address(grant)).collect();
    let apply_first = match first.moment {
        Moment::Create => "",
        _ => " A destroy follows the dependencies in the state, so apply this first.",
    };
    Finding {
        title: prose!["Nothing orders ", context.first_of(&subjects), " after ", code(&graph[first.grants[0]].address)],
        message: prose![context.each_of(&subjects), " does not depend on ", grants, risk, first.fact.reason, "."],
        certainty,
        evidence,
        errors,
        severity: if is_latent { Severity::Note } else { Severity::Warning },
        related: first.grants.iter().flat_map(concerned).collect(),
        fix: Fix {
            advice: prose!["Add ", code("depends_on"), ".", apply_first],
            hcl: hcl::joined(group.iter().flat_map(|unmet| depends_on(address(unmet.consumer), &targets))),
            switches: Vec::new(),
        },
        ..context.finding(&RULE, subjects)
    }
}

fn evidence(context: &Context, subjects: &[InstanceId], was_refused: bool) -> (Certainty, Prose) {
    let is_excerpt = context.resource(subjects[0]).is_some_and(|resource| resource.fidelity == Fidelity::Excerpt);
    let (certainty, text) = if was_refused {
        (Certainty::Certain, "No chain of dependencies links the two, and the input holds the refusal.")
    } else if is_excerpt {
        (Certainty::Possible, "The pasted configuration does not link the two, but it may not be whole.")
    } else if context.explanation.graph.is_complete {
        (
            Certainty::Likely,
            "No chain of dependencies links the two. The input does not show what is granted elsewhere.",
        )
    } else {
        (Certainty::Possible, "No visible dependency links the two, but a local may. The saved plan would show it.")
    };
    (certainty, text.into())
}

/// `depends_on` can name only what is in the same module, so each line goes where the two addresses part.
fn depends_on(consumer: &Address, grants: &[&Address]) -> Vec<Snippet> {
    let shared_depth = |grant: &&Address| {
        consumer.module().iter().zip(grant.module()).take_while(|(mine, theirs)| mine.name == theirs.name).count()
    };
    let line = |grants: Vec<&Address>| {
        let depth = shared_depth(&grants[0]);
        let names = grants.iter().map(|grant| match grant.module().get(depth) {
            Some(step) => format!("module.{}", step.name),
            None => grant.local_block().to_owned(),
        });
        let line = Line::Extend("depends_on", distinct(names));
        let Some(call) = consumer.module().get(depth) else { return hcl::block(consumer, vec![line]) };
        let caller: Vec<_> = consumer.module()[..depth].iter().map(|step| format!("module.{}", step.name)).collect();
        let warning =
            Line::Note("Note: this also defers the reads of the module's data sources whenever that changes.");
        hcl::module_block(&caller.join("."), &call.name, vec![warning, line])
    };
    grouped(grants.iter().copied(), shared_depth).into_iter().map(line).collect()
}
