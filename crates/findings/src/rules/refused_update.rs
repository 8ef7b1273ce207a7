//! An update that the provider plans, and that the service will refuse.

use whyplan_model::{Action, InstanceId, Prose, Value, code, prose};

use crate::context::{Context, grouped};
use crate::facts::{Fact, Refusal, Refused, known};
use crate::values::{dotted, scalar, setting};
use crate::{Certainty, Finding, Fix, Rule, RuleId, fitting};

pub const RULE: Rule = Rule {
    id: RuleId::RefusedUpdate,
    name: "refused-update",
    summary: "The service will refuse an update that the provider has planned.",
    fires_when: "an update takes a database to a new major version without the argument that allows it, makes a disk \
        smaller, lowers a version, or skips a minor version of Kubernetes. The plan passes, and the apply stops there.",
    stays_quiet_when: "the argument is set, the new value is unknown, or the provider replaces the object instead.",
    remedy: "Set the argument, upgrade in steps, or keep the old value.",
    check,
};

struct Attempt {
    instance: InstanceId,
    fact: &'static Fact,
    refusal: &'static Refusal,
}

fn check(context: &Context) -> Vec<Finding> {
    let updates = context.changes().filter(|(_, instance)| instance.action == Action::Update);
    let attempts = updates.flat_map(|(id, instance)| {
        let refusals = known!(instance.address.type_name(), Refuses).filter(move |(_, it)| is_refused(context, id, it));
        refusals.map(move |(fact, refusal)| Attempt { instance: id, fact, refusal })
    });
    let groups = grouped(attempts, |it| (context.block(it.instance), it.refusal.attribute, it.refusal.when));
    groups.iter().map(|group| report(context, group)).collect()
}

fn sides<'a>(context: &Context<'a>, id: InstanceId, refusal: &Refusal) -> [&'a Value; 2] {
    let (before, after) = (context.plan[id].before.get(), context.plan[id].after.get());
    let (old, new) = (dotted(before, refusal.attribute), dotted(after, refusal.attribute));
    let actual = refusal.actual.map(|name| dotted(before, name)).filter(|it| !it.is_blank() && !old.same_as(new));
    [actual.unwrap_or(old), new]
}

/// The numbers that a size or a version starts with: 8 and 0 of `8.0.mysql_aurora.3.05.2`.
fn numbers(value: &Value) -> Vec<u64> {
    let parts = scalar(value).unwrap_or_default().split(['.', '-']);
    parts.map_while(|part| part.parse().ok()).collect()
}

fn is_refused(context: &Context, id: InstanceId, refusal: &Refusal) -> bool {
    let [old, new] = sides(context, id, refusal).map(numbers);
    // `15` stands for any `15.x`, so only what both spell out is compared.
    let Some(part) = old.iter().zip(&new).position(|(old, new)| old != new) else { return false };
    let is_on = |name| scalar(setting(context.plan, id, name)) == Some("true");
    match refusal.when {
        // Zero leaves the size to the service.
        Refused::Decrease => new[part] < old[part] && new != [0],
        Refused::SkippedRelease => part == 1 && new[1].saturating_sub(old[1]) > 1,
        Refused::MajorUpgradeWithout(flag) => {
            let is_mariadb = scalar(setting(context.plan, id, "engine")) == Some("mariadb");
            // MySQL, MariaDB, Neptune and PostgreSQL before 10 count two numbers as the major version.
            let is_major = part == 0 || (part == 1 && (old[0] < 10 || is_mariadb));
            let may_be_allowed = is_on(flag) || setting(context.plan, id, flag).is_unknown();
            is_major && new[part] > old[part] && !may_be_allowed && !is_on("blue_green_update.enabled")
        }
    }
}

fn report(context: &Context, group: &[Attempt]) -> Finding {
    let Attempt { instance, fact, refusal } = group[0];
    let subjects: Vec<_> = group.iter().map(|attempt| attempt.instance).collect();
    let [old, new] = sides(context, instance, refusal);
    let attribute = || code(refusal.attribute);
    let (mut certainty, mut hcl) = (fact.certainty, None);
    let (what, evidence, advice): (_, Prose, _) = match refusal.when {
        Refused::MajorUpgradeWithout(flag) => {
            let is_hidden =
                setting(context.plan, instance, flag).is_null() && !context.plan.capabilities().lists_unchanged;
            let evidence = if is_hidden {
                certainty = Certainty::Possible;
                prose!["This input hides what does not change, so ", code(flag), " may be on already."]
            } else {
                prose![code(flag), " is not on."]
            };
            hcl = Some(fitting::set_at_outermost_call(context, instance, flag, "true"));
            let advice = prose!["If you mean it, take a snapshot and set ", code(flag), ". There is no way back."];
            ("major upgrade", evidence, advice)
        }
        Refused::Decrease => {
            let advice = prose!["Keep ", attribute(), " at ", context.value(old), ", or move the data to a new one."];
            ("update", "The plan updates it in place, to a lower value.".into(), advice)
        }
        Refused::SkippedRelease => {
            let hidden = refusal.actual.filter(|name| dotted(context.plan[instance].before.get(), name).is_blank());
            let evidence = match hidden {
                Some(name) => {
                    certainty = Certainty::Possible;
                    prose!["This input does not show ", code(name), ", which may be higher already."]
                }
                None => "The two are more than one minor version apart.".into(),
            };
            ("upgrade", evidence, "Apply each minor version in turn.".into())
        }
    };
    Finding {
        title: prose![
            "The ",
            what,
            " of ",
            context.first_of(&subjects),
            if certainty == Certainty::Possible { " may" } else { " will" },
            " be refused"
        ],
        message: prose![
            attribute(),
            " goes from ",
            context.value(old),
            " to ",
            context.value(new),
            " on ",
            context.names(&subjects),
            ". ",
            fact.reason,
            ", so the apply stops there."
        ],
        certainty,
        evidence,
        severity: context.severity_of_failure(certainty),
        fix: Fix { advice, hcl, switches: Vec::new() },
        ..context.finding(&RULE, subjects)
    }
}
