//! A replacement that comes only from a value that is unknown for now.

mod fix;
mod trace;

use whyplan_explain::EdgeKind;
use whyplan_model::{Action, Instance, InstanceId, Path, Prose, Reason, Secret, Value, prose};

use crate::facts::known;
use crate::scene::{Reported, Scene, distinct, grouped};
use crate::values::{real_changes, scalar};
use crate::{Certainty, Finding, Rule, Severity};
use trace::{Tracer, Trail};

pub const RULE: Rule = Rule {
    name: "phantom-replacement",
    summary: "A resource is replaced over a value that will most likely turn out the same.",
    fires_when: "every attribute that forces a replacement is unknown, and comes from a data source whose read is put \
        off until apply, or from the id of something that is only updated. Terraform cannot compare an unknown value, \
        so it plans the replacement, and carries it out whatever the value proves to be.",
    stays_quiet_when: "the value comes from something that is created or replaced, when the data source's arguments \
        change, or when the plan changes the very thing that it looks up.",
    remedy: "Pass the value in instead of looking it up. Or let the read happen during the plan: drop `depends_on` \
        from the data source and from the module calls around it. A direct reference to a changing resource puts off \
        a read too; the same value through a local does not.",
    checks: &[check],
};

struct Phantom {
    instance: InstanceId,
    /// The edges that force the replacement.
    edges: Vec<usize>,
    trails: Vec<Trail>,
}

fn check(scene: &Scene, _: &Reported) -> Vec<Finding> {
    let mut tracer = Tracer::new(scene);
    let phantoms = scene.changes().filter_map(|(id, instance)| phantom(scene, &mut tracer, id, instance));
    let groups = grouped(phantoms, |phantom| scene.block(phantom.trails[0].source));
    groups.iter().map(|group| report(scene, group)).collect()
}

fn phantom<'a>(scene: &Scene<'a>, tracer: &mut Tracer<'a>, id: InstanceId, instance: &Instance) -> Option<Phantom> {
    let is_ordered = matches!(instance.reason, Some(Reason::Tainted | Reason::Requested | Reason::Triggered));
    let story = scene.explanation.story(id);
    if !instance.action.is_replace() || is_ordered || instance.tainted || story.edits.iter().any(|edit| edit.forces) {
        return None;
    }
    let edge = |position: &usize| &scene.explanation.edges[*position];
    let forces = |position: &usize| matches!(edge(position).kind, EdgeKind::Replacement | EdgeKind::Trigger);
    let edges: Vec<_> = story.incoming.iter().copied().filter(forces).collect();
    let trails: Vec<_> = edges.iter().map(|position| tracer.follow(edge(position))).collect::<Option<_>>()?;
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

fn report(scene: &Scene, group: &[Phantom]) -> Finding {
    let subjects: Vec<_> = group.iter().map(|phantom| phantom.instance).collect();
    let trails = || group.iter().flat_map(|phantom| &phantom.trails);
    let sources = distinct(trails().map(|trail| trail.source));
    let deferrals: Vec<_> = sources.iter().flat_map(|&id| &scene.explanation.story(id).incoming).copied().collect();
    let pending = distinct(deferrals.iter().map(|&position| scene.explanation.edges[position].from));
    let forcing = distinct(group.iter().flat_map(|phantom| forced_paths(scene, phantom)));
    let because = match scene.plan[sources[0]].action {
        Action::Read => prose![scene.name(sources[0]), " is read during apply"],
        _ => prose![scene.name(sources[0]), " is updated"],
    };
    let message = prose![
        scene.each_of(&subjects),
        " is replaced only because ",
        Prose::list(forcing.iter().map(|path| scene.path(path)), 3),
        " cannot be known until ",
        because,
        ". The value will most likely be the same, but Terraform replaces it either way."
    ];
    let mut stores = subjects.iter().flat_map(|&id| known!(scene.plan[id].address.type_name(), HoldsData));
    let holds_data = stores.any(|(fact, _)| fact.certainty != Certainty::Possible);
    let certainty = trails().map(|trail| trail.certainty).max().unwrap_or(Certainty::Likely);
    Finding {
        title: prose!["Needless replacement of ", scene.first_of(&subjects)],
        message,
        certainty,
        evidence: evidence(scene, &group[0], certainty),
        severity: if holds_data { Severity::Danger } else { Severity::Warning },
        fix: fix::for_sources(scene, &sources, subjects[0], &distinct(forced_paths(scene, &group[0]))),
        edges: group.iter().flat_map(|phantom| &phantom.edges).copied().chain(deferrals).collect(),
        related: distinct(sources.into_iter().chain(pending)),
        ..scene.finding(&RULE, subjects)
    }
}

fn forced_paths<'a>(scene: &'a Scene, phantom: &'a Phantom) -> impl Iterator<Item = &'a Path> {
    phantom.edges.iter().map(|&position| &scene.explanation.edges[position].to_path)
}

fn evidence(scene: &Scene, phantom: &Phantom, certainty: Certainty) -> Prose {
    let (source, edge) = (phantom.trails[0].source, &scene.explanation.edges[phantom.edges[0]]);
    let pending = distinct(scene.explanation.incoming(source).map(|edge| edge.from));
    let mut evidence = match (scene.plan[source].action, &pending[..], certainty) {
        (Action::Read, [], _) => prose!["The input does not show what the read waits for."],
        (Action::Read, _, Certainty::Possible) => {
            prose!["The read waits for ", scene.names(&pending), ", which could change what it finds."]
        }
        (Action::Read, ..) => {
            prose!["The read waits for ", scene.names(&pending), ", which should not change what it finds."]
        }
        _ => prose!["An update in place does not change what identifies an object."],
    };
    let old = scalar(scene.plan[phantom.instance].before.get().at(&edge.to_path));
    let name = scalar(scene.plan[source].after.get().attribute("name")).filter(|name| name.len() > 3);
    if old.zip(name).is_some_and(|(old, name)| old.rsplit(['/', ':']).next() == Some(name)) {
        evidence.push(" The old value ends in the same name.");
    } else if scene.plan[source].action == Action::Read {
        evidence.push(" A plan does not show whether the read's own arguments were edited.");
    }
    if !edge.evidence.is_proven() {
        evidence.push(prose![" That ", scene.path(&edge.to_path), " comes from there is inferred."]);
    }
    evidence
}
