//! A replacement that comes only from a value that is unknown for now.

mod fix;
mod passing;
mod trace;

use whyplan_explain::{EdgeKind, Evidence, Outcome};
use whyplan_model::{Action, Instance, InstanceId, Path, Prose, Reason, Secret, Value, prose};

use crate::context::{Context, distinct, grouped};
use crate::values::{real_changes, scalar};
use crate::{Certainty, Finding, Rule, RuleId};
use trace::{Tracer, Trail};

pub const RULE: Rule = Rule {
    id: RuleId::PhantomReplacement,
    name: "phantom-replacement",
    summary: "A resource is replaced over a value that will most likely turn out the same.",
    fires_when: "every attribute that forces a replacement is unknown, and comes from a data source whose read is put \
        off until apply, from the id of something that is only updated, or from an unchanged part of the \
        output of a `terraform_data`. Terraform cannot compare an unknown value, \
        so it plans the replacement, and carries it out whatever the value proves to be.",
    stays_quiet_when: "the value comes from something that is created or replaced, when the data source's arguments \
        change, or when the plan changes the very thing that it looks up.",
    remedy: "Pass the value in instead of looking it up. Or let the read happen during the plan: remove `depends_on` \
        from the data source and from the module calls around it. A direct reference to a changing resource puts off \
        a read too; the same value through a local does not.",
    check,
};

struct Phantom {
    instance: InstanceId,
    /// The edges that force the replacement.
    edges: Vec<usize>,
    trails: Vec<Trail>,
}

fn check(context: &Context) -> Vec<Finding> {
    let mut tracer = Tracer::new(context);
    // Upstream first, so that the tracer finds each step of a long chain already judged.
    let phantoms =
        context.explanation.order.iter().filter_map(|&id| phantom(context, &mut tracer, id, &context.plan[id]));
    let groups = grouped(phantoms, |phantom| context.block(phantom.trails[0].source));
    groups.iter().map(|group| report(context, group)).collect()
}

fn phantom<'a>(context: &Context<'a>, tracer: &mut Tracer<'a>, id: InstanceId, instance: &Instance) -> Option<Phantom> {
    let is_ordered = matches!(instance.reason, Some(Reason::Tainted | Reason::Requested | Reason::Triggered));
    let story = context.explanation.story(id);
    if !instance.action.is_replace() || is_ordered || instance.tainted || story.edits.iter().any(|edit| edit.forces) {
        return None;
    }
    let edge = |position: &usize| &context.explanation.edges[*position];
    let forces = |position: &usize| matches!(edge(position).kind, EdgeKind::Replacement | EdgeKind::Trigger);
    let edges: Vec<_> = story.incoming.iter().copied().filter(forces).collect();
    // Where evaluation settles the outcome, that holds. Elsewhere the way of the value has to tell.
    let trail = |position: &usize| match story.forcing_outcome {
        Some(Outcome::Differs) => None,
        Some(Outcome::Same) => tracer.vouched_for(edge(position)),
        _ => tracer.follow(edge(position)),
    };
    let trails: Vec<_> = edges.iter().map(trail).collect::<Option<_>>()?;
    let is_only_unknown = |path: &Path| {
        let leaves = real_changes(instance.before.get().at(path), instance.after.get().at(path));
        edges.iter().any(|position| edge(position).to_path.overlaps(path))
            && leaves.iter().all(|leaf| leaf.after.has_unknown() || is_withheld(leaf.after))
    };
    (!trails.is_empty() && story.forces.iter().all(is_only_unknown)).then_some(Phantom { instance: id, edges, trails })
}

/// Plan text prints a sensitive value alike whether or not it is known.
fn is_withheld(value: &Value) -> bool {
    matches!(value, Value::Secret(Secret::Withheld(_)))
}

fn report(context: &Context, group: &[Phantom]) -> Finding {
    let subjects: Vec<_> = group.iter().map(|phantom| phantom.instance).collect();
    let trails = || group.iter().flat_map(|phantom| &phantom.trails);
    let sources = distinct(trails().map(|trail| trail.source));
    let deferrals: Vec<_> = sources.iter().flat_map(|&id| &context.explanation.story(id).incoming).copied().collect();
    let pending = distinct(deferrals.iter().map(|&position| context.explanation.edges[position].from));
    let forcing = distinct(group.iter().flat_map(|phantom| forced_paths(context, phantom)));
    let mut forcing = Prose::list(forcing.iter().map(|path| context.path(path)), 3);
    if distinct(subjects.iter().map(|&id| context.block(id))).len() > 1 {
        forcing = prose!["an argument (", forcing, ")"];
    }
    let because = match context.plan[sources[0]].action {
        Action::Read => prose![context.name(sources[0]), " is read during apply"],
        _ => prose![context.name(sources[0]), " is applied"],
    };
    let message = prose![
        context.each_of(&subjects),
        " is replaced only because ",
        forcing,
        " cannot be known until ",
        because,
        ". The value will most likely be the same, but Terraform replaces it either way."
    ];

    let certainty = trails().map(|trail| trail.certainty).max().unwrap_or(Certainty::Likely);
    Finding {
        title: prose!["Needless replacement of ", context.first_of(&subjects)],
        message,
        certainty,
        evidence: evidence(context, &group[0], certainty),
        severity: context.severity_of(&subjects),
        fix: fix::for_sources(context, &sources, subjects[0], &distinct(forced_paths(context, &group[0]))),
        edges: group.iter().flat_map(|phantom| &phantom.edges).copied().chain(deferrals).collect(),
        related: distinct(sources.into_iter().chain(pending)),
        ..context.finding(&RULE, subjects)
    }
}

fn forced_paths<'a>(context: &'a Context, phantom: &'a Phantom) -> impl Iterator<Item = &'a Path> {
    phantom.edges.iter().map(|&position| &context.explanation.edges[position].to_path)
}

fn evidence(context: &Context, phantom: &Phantom, certainty: Certainty) -> Prose {
    let (source, edge) = (phantom.trails[0].source, &context.explanation.edges[phantom.edges[0]]);
    let pending = distinct(context.explanation.incoming(source).map(|edge| edge.from));
    let mut evidence = match (context.plan[source].action, &pending[..], certainty) {
        (Action::Read, [], _) => prose!["The input does not show what the read waits for."],
        (Action::Read, _, Certainty::Possible) if edge.evidence != Evidence::Hint => {
            prose!["The read waits for ", context.names(&pending), ", which could change what it finds."]
        }
        (Action::Read, ..) => {
            prose!["The read waits for ", context.names(&pending), ", which should not change what it finds."]
        }
        _ => prose!["The provider plans it as unknown, but the change should not touch it."],
    };
    let old = scalar(context.plan[phantom.instance].before.get().at(&edge.to_path));
    let name = scalar(context.plan[source].after.get().attribute("name")).filter(|name| name.len() > 3);
    if context.explanation.story(phantom.instance).forcing_outcome == Some(Outcome::Same) {
        evidence.push(" Worked out from the sources, the value comes back as it was.");
    } else if old.zip(name).is_some_and(|(old, name)| old.rsplit(['/', ':']).next() == Some(name)) {
        evidence.push(" The old value ends in the same name.");
    } else if context.plan[source].action == Action::Read {
        evidence.push(" A plan does not show whether the read's own arguments were edited.");
    }
    if !edge.evidence.is_proven() {
        evidence.push(prose![" That ", context.path(&edge.to_path), " comes from there is inferred."]);
    }
    evidence
}
