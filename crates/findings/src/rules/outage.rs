//! Something that carries traffic, or whose address others rely on, is destroyed or replaced.

use whyplan_explain::EdgeKind;
use whyplan_model::{Action, InstanceId, PlanMode, Prose, Replacement, code, prose};
use whyplan_sort::Sort;

use crate::context::{Context, grouped};
use crate::destruction::left_alive;
use crate::facts::{self, Fact, Kind, Service};
use crate::values::{dotted, scalar};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::Outage,
    name: "outage",
    summary: "Something that carries traffic, or whose address others rely on, is destroyed or replaced.",
    fires_when: "a plan destroys or replaces a cluster, network, DNS zone, load balancer, gateway or public IP \
        address. The finding says what changes for good, such as name servers or an endpoint, and whether there is a \
        gap. What is replaced because of it, or removed along with it, shares the finding.",
    stays_quiet_when: "the new object is created first and keeps the address, or the old one is left alive.",
    remedy: "Undo the cause. If it must happen, build the new one beside the old under another name, move the traffic, \
        and only then remove the old one.",
    check,
};

struct Hit {
    instance: InstanceId,
    fact: &'static Fact,
    service: &'static Service,
}

fn check(context: &Context) -> Vec<Finding> {
    let destroyed = context.changes().filter(|(_, it)| it.action.destroys() && it.deposed.is_none());
    let mut hits: Vec<_> = destroyed.filter_map(|(id, _)| hit(context, id)).collect();
    let first_hit = first_hit_upstream(context, &hits);
    let leader = |hit: &Hit| first_hit[hit.instance.index()].unwrap_or(hit.instance);
    hits.order_by_key(|hit| (leader(hit) != hit.instance, hit.service.is_minor, hit.fact.certainty));
    let groups = grouped(hits, |hit| match context.plan[leader(hit)].action {
        Action::Delete => (None, context.explanation.story(leader(hit)).causes.first().copied()),
        _ => (Some(context.block(leader(hit))), None),
    });
    groups.iter().map(|group| report(context, group)).collect()
}

/// Whether this rule reports an instance that is destroyed.
pub fn reports(context: &Context, id: InstanceId) -> bool {
    context.plan[id].deposed.is_none() && hit(context, id).is_some()
}

fn hit(context: &Context, id: InstanceId) -> Option<Hit> {
    let instance = &context.plan[id];
    let (fact, service) = facts::closest(instance.address.type_name(), |kind| match kind {
        Kind::Serves(service) => Some(service),
        _ => None,
    })?;
    let serves =
        service.only_with.is_none_or(|(name, value)| scalar(dotted(instance.before.get(), name)) == Some(value));
    let hit = Hit { instance: id, fact, service };
    let is_seamless =
        instance.action == Action::Replace(Replacement::CreateFirst) && lost_address(context, &hit).is_none();
    (serves && !is_seamless && left_alive(context, id).is_none()).then_some(hit)
}

/// For each instance, the hit furthest upstream whose replacement forces its own.
fn first_hit_upstream(context: &Context, hits: &[Hit]) -> Vec<Option<InstanceId>> {
    let mut first = vec![None; context.plan.instances.len()];
    hits.iter().for_each(|hit| first[hit.instance.index()] = Some(hit.instance));
    for &id in &context.explanation.order {
        let forcing = context.explanation.incoming(id).filter(|edge| edge.kind == EdgeKind::Replacement);
        first[id.index()] = forcing.filter_map(|edge| first[edge.from.index()]).min().or(first[id.index()]);
    }
    first
}

/// What it is called, and its attribute.
fn lost_address(context: &Context, hit: &Hit) -> Option<(&'static str, &'static str)> {
    let instance = &context.plan[hit.instance];
    let stays = |name: &&str| {
        let (old, new) = (dotted(instance.before.get(), name), dotted(instance.after.get(), name));
        !old.is_blank() && old.same_as(new)
    };
    hit.service.address.filter(|(_, attribute)| !stays(attribute) && !hit.service.kept_by.iter().any(stays))
}

fn report(context: &Context, group: &[Hit]) -> Finding {
    let first = &group[0];
    let instance = &context.plan[first.instance];
    let (alike, others): (Vec<_>, Vec<_>) =
        group.iter().map(|hit| hit.instance).partition(|&id| context.block(id) == context.block(first.instance));
    let lost = lost_address(context, first);
    let fate = if instance.action == Action::Delete { "destroyed" } else { "replaced" };
    let what = first.fact.reason;
    let goes_first = |&id: &InstanceId| context.plan[id].action == Action::Replace(Replacement::DestroyFirst);
    let mut message = match instance.action {
        Action::Replace(Replacement::CreateFirst) if others.iter().any(goes_first) => prose![
            context.each_of(&alike),
            " is replaced. The new one is created first, but not all that goes with it is, so expect a gap in ",
            what,
            "."
        ],
        Action::Delete => prose![context.each_of(&alike), " is destroyed, which stops ", what, "."],
        Action::Replace(Replacement::CreateFirst) => {
            prose![
                context.each_of(&alike),
                " is replaced. The new one is created first, but expect a gap in ",
                what,
                " until everything has moved to it."
            ]
        }
        Action::Replace(Replacement::OrderUnknown) => {
            prose![
                context.each_of(&alike),
                " is replaced. Unless the new one is created first, there is a gap in ",
                what,
                "."
            ]
        }
        _ => prose![
            context.each_of(&alike),
            " is destroyed before it is created again, so there is a gap in ",
            what,
            "."
        ],
    };
    match (lost, instance.action) {
        (Some((address, _)), Action::Delete) => message.push(format!(" It gives up its {address} for good.")),
        (Some((address, _)), _) => {
            message.push(format!(" It loses its {address} for good, so {}.", first.service.chore))
        }
        (None, _) => {}
    }
    if !others.is_empty() {
        let by_type = grouped(others.iter().copied(), |&id| context.plan[id].address.type_name());
        let kinds =
            by_type.iter().map(|ids| whyplan_explain::nouns(ids.len(), context.plan[ids[0]].address.type_name()));
        message.push(prose![
            " With it go",
            if others.len() == 1 { "es " } else { " " },
            Prose::list(kinds.map(Prose::from), 4),
            "."
        ]);
    }
    let old = lost
        .map(|(_, attribute)| (attribute, dotted(instance.before.get(), attribute)))
        .filter(|(_, old)| scalar(old).is_some_and(|text| !text.is_empty()));
    let old = old
        .map(|(attribute, old)| prose!["Today, ", code(attribute), " is ", context.value(old), ". "])
        .unwrap_or_default();
    let is_mild = first.service.is_minor
        || first.fact.certainty == Certainty::Possible
        || context.plan.status.mode == PlanMode::Destroy;
    let loses = lost.filter(|_| instance.action != Action::Delete).map(|(address, _)| match alike.len() {
        1 => format!(", and loses its {address}"),
        _ => format!(", and each loses its {address}"),
    });
    let subjects = [alike.clone(), others].concat();
    Finding {
        title: prose![
            context.first_of(&alike),
            if alike.len() > 1 { " are " } else { " is " },
            fate,
            loses.unwrap_or_default()
        ],
        message,
        certainty: first.fact.certainty,
        evidence: prose![old, "The input does not show how much traffic it carries."],
        severity: if is_mild { Severity::Warning } else { Severity::Danger },
        edges: subjects.iter().flat_map(|&id| &context.explanation.story(id).incoming).copied().collect(),
        fix: fix(context, &alike),
        ..context.finding(&RULE, subjects)
    }
}

fn fix(context: &Context, subjects: &[InstanceId]) -> Fix {
    if context.plan[subjects[0]].action == Action::Delete {
        return Fix { advice: "Make sure that nothing uses it any more, or put it back.".into(), ..Fix::default() };
    }
    let forces = Prose::list(context.explanation.story(subjects[0]).forces.iter().map(|path| context.path(path)), 3);
    let undo = if forces.is_empty() { "Undo the cause.".into() } else { prose!["Keep the old ", forces, "."] };
    let beside = " If it must change, build the new one beside it, move the traffic, and then remove the old one.";
    Fix { advice: prose![undo, beside], hcl: None, switches: context.causes_of(subjects) }
}
