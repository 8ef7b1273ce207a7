//! The change takes away what would stop a destroy.

use whyplan_model::{Action, Fidelity, InstanceId, Mode, Prose, code, prose};

use crate::context::{Context, grouped};
use crate::destruction::{self, applies};
use crate::facts::{Effect, Guard, PROTECTIONS, known};
use crate::values::dotted;
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::SafeguardRemoved,
    name: "safeguard-removed",
    summary: "The change removes `prevent_destroy`, or turns deletion protection off.",
    fires_when: "a plan turns off a setting such as `deletion_protection`, or the sources from before have \
        `prevent_destroy` on a block that has it no more. Deleting the whole block removes it too. It is a danger if \
        the same plan destroys or replaces the object, and otherwise a warning.",
    stays_quiet_when: "the new value is unknown, or the object is forgotten and left alive. Without the sources from \
        before, whyplan cannot see that `prevent_destroy` was removed.",
    remedy: "Put the safeguard back. If the object must go, remove the safeguard in a change of its own, so that a \
        reviewer decides on that alone.",
    check,
};

struct Removal {
    instance: InstanceId,
    /// None for `prevent_destroy`.
    guard: Option<&'static Guard>,
}

fn check(context: &Context) -> Vec<Finding> {
    let turned_off = context.changes().filter_map(|(id, _)| {
        protection_turned_off(context, id).map(|guard| Removal { instance: id, guard: Some(guard) })
    });
    let all = context.plan.all().take_while(|_| context.plan.base.is_some());
    let unlocked = all.filter(|&(id, _)| loses_prevent_destroy(context, id));
    let removals = unlocked.map(|(id, _)| Removal { instance: id, guard: None }).chain(turned_off);
    let groups = grouped(removals, |it| {
        let action = context.plan[it.instance].action;
        (context.block(it.instance), it.guard.map(|guard| guard.attribute), action.destroys(), action.is_replace())
    });
    groups.iter().map(|group| report(context, group)).collect()
}

fn protection_turned_off(context: &Context, id: InstanceId) -> Option<&'static Guard> {
    let instance = &context.plan[id];
    if instance.action != Action::Update && !instance.action.is_replace() {
        return None;
    }
    let (before, after) = (instance.before.get(), instance.after.get());
    let own = known!(instance.address.type_name(), HoldsData).flat_map(|(_, guards)| *guards);
    own.chain(PROTECTIONS).filter(|guard| guard.effect == Effect::Refuses).find(|guard| {
        let mut steps = guard.attribute.match_indices('.').map(|(at, _)| at).chain([guard.attribute.len()]);
        let is_unknown = steps.any(|end| dotted(after, &guard.attribute[..end]).is_unknown());
        // `ABANDON` in the place of `PREVENT` loses nothing either.
        let is_abandoned = crate::facts::LEFT_ALIVE.iter().any(|guard| applies(context, guard, after));
        applies(context, guard, before) && !applies(context, guard, after) && !is_unknown && !is_abandoned
    })
}

fn loses_prevent_destroy(context: &Context, id: InstanceId) -> bool {
    let instance = &context.plan[id];
    let old_address = instance.previous_address.as_ref().unwrap_or(&instance.address);
    let was = context.plan.base.as_ref().and_then(|base| base.config.resource(old_address));
    let has_it_no_more = match context.resource(id) {
        Some(block) => block.fidelity == Fidelity::Source && !block.lifecycle.prevent_destroy,
        None => instance.action.destroys(),
    };
    let stays_managed = !matches!(instance.action, Action::Create | Action::Forget) && instance.deposed.is_none();
    instance.address.mode() == Mode::Managed
        && was.is_some_and(|block| block.lifecycle.prevent_destroy)
        && has_it_no_more
        && stays_managed
}

fn report(context: &Context, group: &[Removal]) -> Finding {
    let Removal { instance, guard } = group[0];
    let subjects: Vec<_> = group.iter().map(|removal| removal.instance).collect();
    let (does, evidence): (Prose, Prose) = match guard {
        Some(guard) => (
            prose!["turns off ", code(guard.attribute), " on "],
            prose!["The state has ", destruction::setting(guard), ", and the plan changes that."],
        ),
        None => (
            prose!["removes ", code("prevent_destroy"), " from "],
            "The sources from before have it, and the new ones do not.".into(),
        ),
    };
    let (is_destroyed, them) = (context.plan[instance].action.destroys(), if group.len() > 1 { "them" } else { "it" });
    let also = match context.plan[instance].action {
        _ if !is_destroyed => String::new(),
        Action::Delete => format!(", and destroys {them}"),
        _ => format!(", and replaces {them}"),
    };
    let outcome = match (is_destroyed, guard) {
        (false, _) => format!(". A later plan can then destroy {them}."),
        (true, None) => ". With the safeguard, Terraform would refuse this plan.".into(),
        (true, Some(_)) => ". The destroy still sees the old setting, so this apply is likely to stop there.".into(),
    };
    Finding {
        title: prose!["This change ", does.clone(), context.first_of(&subjects), also.as_str()],
        message: prose!["This change ", does, context.names(&subjects), also, outcome],
        certainty: Certainty::Certain,
        evidence,
        severity: if is_destroyed { Severity::Danger } else { Severity::Warning },
        fix: Fix { advice: "Put the safeguard back, unless the object is meant to go.".into(), ..Fix::default() },
        ..context.finding(&RULE, subjects)
    }
}
