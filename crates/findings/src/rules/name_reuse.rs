//! A destroy, then a create under a name that the service keeps reserved.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Form, InstanceId, Mode, Prose, Replacement, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::facts::{Fact, Name, Reservation, known};
use crate::snippet::Line;
use crate::values::{dotted, scalar, setting};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::NameReuse,
    name: "name-reuse",
    summary: "Something is destroyed and then created under a name that the service keeps reserved.",
    fires_when: "a secret, key, vault, role or the like is replaced, or destroyed and created at another address, \
        with the same name in the same place. The destroy succeeds, and the create may then fail.",
    stays_quiet_when: "the name or the place changes, the name is generated, or the state turns the reservation off, \
        as `recovery_window_in_days = 0` does.",
    remedy: "Avoid the replacement, or give the new object a new name. Once it has happened, purge or recover the \
        deleted object.",
    check,
};

const REFUSALS: &[&str] = &["being deleted", "scheduled for deletion", "deleted but recoverable", "already exists"];

struct Reuse {
    destroyed: InstanceId,
    created: InstanceId,
    fact: &'static Fact,
    reservation: &'static Reservation,
}

fn check(context: &Context) -> Vec<Finding> {
    let reserving = context.changes().flat_map(|(id, instance)| {
        known!(instance.address.type_name(), ReservesName).map(move |(fact, reservation)| (id, fact, reservation))
    });
    let reserving: Vec<_> = reserving.collect();
    let label = |id: InstanceId, name: &Name| {
        let place: Vec<_> = name.scope.iter().map(|part| scalar(setting(context.plan, id, part))).collect();
        Some((context.plan[id].address.type_name(), scalar(setting(context.plan, id, name.attribute))?, place))
    };
    let created = reserving.iter().filter(|(id, ..)| context.plan[*id].action == Action::Create);
    let created: FxHashMap<_, _> = created.filter_map(|&(id, _, it)| Some((label(id, &it.name)?, id))).collect();

    let reuses = reserving.iter().filter_map(|&(destroyed, fact, reservation)| {
        let instance = &context.plan[destroyed];
        let created = match instance.action {
            Action::Delete => *created.get(&label(destroyed, &reservation.name)?)?,
            Action::Replace(Replacement::DestroyFirst | Replacement::OrderUnknown) => {
                keeps_name(context, destroyed, &reservation.name).then_some(destroyed)?
            }
            _ => return None,
        };
        let is_set = |(attribute, value)| scalar(dotted(instance.before.get(), attribute)) == Some(value);
        let is_purged = reservation.purged_unless.is_some_and(|feature| !turns_purge_off(context, feature))
            && lock(context, destroyed, reservation).is_none();
        (!reservation.freed_by.is_some_and(is_set) && !is_purged).then_some(Reuse {
            destroyed,
            created,
            fact,
            reservation,
        })
    });
    grouped(reuses, |reuse| context.block(reuse.destroyed)).iter().map(|group| report(context, group)).collect()
}

/// Whether the `features` of some provider block set a purge to anything but `true`.
fn turns_purge_off(context: &Context, feature: &str) -> bool {
    let modules = context.plan.config.iter().flat_map(|config| config.modules.values());
    let features = modules.flat_map(|module| module.providers.values()).flat_map(|provider| &provider.body.blocks);
    let blocks = features.flat_map(|features| &features.body.blocks).filter(|block| block.name == feature);
    let mut settings = blocks.filter_map(|block| block.body.arguments.get("purge_soft_delete_on_destroy"));
    settings.any(|setting| setting.expr.as_literal().and_then(scalar) != Some("true"))
}

/// Whether a replacement has the name and the place of what it replaces.
pub fn keeps_name(context: &Context, id: InstanceId, name: &Name) -> bool {
    let instance = &context.plan[id];
    let (old, new) = (dotted(instance.before.get(), name.attribute), dotted(instance.after.get(), name.attribute));
    // Plan text hides what does not change, but for `name`.
    let is_hidden = context.plan.form == Form::Text && name.attribute != "name" && !instance.after.get().is_null();
    old.same_as(new) && (is_hidden || !new.is_blank()) && stays_in_place(context, id, name)
}

/// Whether the new object is made where the old one's name counts.
pub fn stays_in_place(context: &Context, id: InstanceId, name: &Name) -> bool {
    let instance = &context.plan[id];
    let sides = |attribute| (dotted(instance.before.get(), attribute), dotted(instance.after.get(), attribute));
    let stays_put = |&part: &&'static str| match sides(part) {
        (_, new) if new.is_unknown() => !context.explanation.incoming(id).any(|edge| {
            let from = &context.plan[edge.from];
            edge.to_path.last_key() == part.rsplit('.').next()
                && from.address.mode() == Mode::Managed
                && from.action.creates()
        }),
        (old, new) => old.is_null() || old.same_as(new),
    };
    name.scope.iter().all(stays_put)
}

fn report(context: &Context, group: &[Reuse]) -> Finding {
    let Reuse { destroyed, fact, reservation, .. } = group[0];
    let subjects: Vec<_> = group.iter().map(|reuse| reuse.destroyed).collect();
    let attribute = reservation.name.attribute;
    let errors = context.errors_with(group.iter().map(|reuse| reuse.created), REFUSALS);
    let (certainty, evidence) = if !errors.is_empty() {
        (Certainty::Certain, prose!["The input holds the error of the failed create."])
    } else if let Some((flag, holder)) = lock(context, destroyed, reservation) {
        (Certainty::Likely, prose![context.name(holder), " has ", code(flag), " on, so the old one cannot be purged."])
    } else if let Some((flag, _)) =
        reservation.freed_by.filter(|(flag, _)| setting(context.plan, destroyed, flag).is_null())
    {
        (Certainty::Possible, prose![code(attribute), " stays the same, and the input does not show ", code(flag), "."])
    } else if fact.certainty == Certainty::Possible {
        (
            fact.certainty,
            prose![code(attribute), " stays the same. The input does not show whether the old one is purged in time."],
        )
    } else {
        (fact.certainty, prose![code(attribute), " stays the same, and nothing in the state frees it."])
    };
    let name = setting(context.plan, destroyed, attribute);
    let new_name = name.as_str().and_then(|name| {
        hcl::string(&format!("{name}-2"), context.secrets).filter(|_| context.secrets.ranges(name).is_empty())
    });
    let address = &context.plan[group[0].created].address;
    let argument = context.resource(group[0].created).and_then(|it| it.body.arguments.get(attribute));
    let line = match argument.filter(|argument| argument.expr.as_literal().is_none()) {
        Some(argument) => suffixed(context, argument),
        None => new_name.filter(|_| address.key().is_none()),
    };
    let line = line.map(|name| Line::set(attribute, name));
    let free_it = reservation.freed_by.map_or_else(Prose::default, |(flag, value)| {
        prose![" Or first apply ", code(format!("{flag} = {value}")), " on its own, which gives up recovery."]
    });
    Finding {
        title: prose!["The name of ", context.first_of(&subjects), " stays reserved"],
        message: prose![
            context.each_of(&subjects),
            " is destroyed and then created under the same name. ",
            fact.reason,
            "."
        ],
        certainty,
        evidence,
        severity: if certainty == Certainty::Possible { Severity::Warning } else { Severity::Danger },
        related: distinct(group.iter().filter(|it| it.created != it.destroyed).map(|reuse| reuse.created)),
        fix: Fix {
            advice: prose![
                "Avoid the replacement, or choose a new name. Whatever reads it by its name then needs the new one.",
                free_it,
                " If the create has already failed, ",
                reservation.way_out,
                "."
            ],
            hcl: line.map(|line| hcl::block(address, vec![line])),
            switches: Vec::new(),
        },
        errors,
        ..context.finding(&RULE, subjects)
    }
}

/// The flag that rules out a purge, and the instance that has it on.
fn lock(context: &Context, id: InstanceId, reservation: &Reservation) -> Option<(&'static str, InstanceId)> {
    let (flag, holder_type) = reservation.locked_by?;
    let before = |id: InstanceId, attribute| scalar(dotted(context.plan[id].before.get(), attribute));
    let graph = &context.explanation.graph;
    let holder = match reservation.name.scope.first() {
        None => id,
        Some(scope) => {
            let place = before(id, scope)?;
            let above = graph.upstream(context.block(id)).into_iter().map(|block| &graph[block].instances);
            let holders = above.filter(|ids| context.plan[ids[0]].address.type_name() == holder_type).flatten();
            holders.copied().filter(|&holder| before(holder, "id") == Some(place)).min()?
        }
    };
    (before(holder, flag) == Some("true")).then_some((flag, holder))
}

/// Another name, from the same expression.
fn suffixed(context: &Context, name: &whyplan_model::Argument) -> Option<String> {
    let written = crate::fitting::written(context, name.span?).filter(|text| !text.contains('\n'))?;
    Some(match (&name.expr.kind, written.strip_suffix('"')) {
        (whyplan_model::ExprKind::Template(_), Some(open)) => format!("{open}-2\""),
        _ => format!("\"${{{written}}}-2\""),
    })
}
