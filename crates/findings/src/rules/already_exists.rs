//! A create fails because the name is taken.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, DiagnosticKind, Instance, InstanceId, Prose, Replacement, code, prose};

use crate::blame::{Blamed, blamed, is_quoted, name_of};
use crate::context::{Context, distinct, grouped};
use crate::snippet::{Snippet, braced};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Stop, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::AlreadyExists,
    name: "already-exists",
    summary: "A create fails because an object of that name is there already.",
    fires_when: "the service says so, for any type. The plan then tells who holds the name: an object that it destroys \
        at another address, the old object of a replacement, another of its own creates, or something outside the state.",
    stays_quiet_when: "`name-clash` or `name-reuse` explains the error, or it is about the configuration, as a duplicate \
        block is.",
    remedy: "Adopt the object with an `import` block, or with a `moved` block if the state has it at another address. \
        Else choose another name.",
    check,
};

/// Instances of the same type that are tried as the holder of a name, where no name matches outright.
const MOST_TRIED: usize = 50;

/// Import blocks in one fix.
const MOST_IMPORTS: usize = 20;

/// Who has the name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Outside,
    OldSelf,
    /// The same plan destroys it, at another address.
    Destroyed(InstanceId),
    /// The input shows no names, and this is the only one of its type that the plan destroys.
    PerhapsDestroyed(InstanceId),
    Twin(InstanceId),
}

fn check(context: &Context) -> Vec<Finding> {
    let could_fail = |it: &Instance| !matches!(it.action, Action::Delete | Action::Replace(Replacement::CreateFirst));
    let failed = blamed(context, &DiagnosticKind::AlreadyExists, could_fail);
    if failed.is_empty() {
        return Vec::new();
    }
    let ends =
        context.changes().filter(|(_, it)| matches!(it.action, Action::Create | Action::Delete)).map(|(id, _)| id);
    let by_kind: FxHashMap<_, _> =
        grouped(ends, |&id| kind(context, id)).into_iter().map(|ids| (kind(context, ids[0]), ids)).collect();
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for &id in by_kind.values().flatten() {
        by_name.entry((kind(context, id), name_of(context, id))).or_default().push(id);
    }
    let held = failed.into_iter().map(|each| {
        let key = (kind(context, each.instance), name_of(context, each.instance));
        let namesakes = by_name.get(&key).filter(|_| key.1.is_some()).map_or(&[][..], Vec::as_slice);
        (holder(context, &each, namesakes, by_kind.get(key.0).map_or(&[], Vec::as_slice)), each)
    });
    let groups = grouped(held, |(holder, each)| (context.block(each.instance), std::mem::discriminant(holder)));
    groups.iter().map(|group| report(context, group)).collect()
}

fn kind<'a>(context: &Context<'a>, id: InstanceId) -> &'a str {
    whyplan_providers::without_version(context.plan[id].address.type_name())
}

fn holder(context: &Context, failed: &Blamed, namesakes: &[InstanceId], of_kind: &[InstanceId]) -> Holder {
    let (id, plan) = (failed.instance, context.plan);
    let is_destroyed = |other: &InstanceId| plan[*other].action == Action::Delete;
    let destroyed: Vec<_> = of_kind.iter().copied().take(MOST_TRIED).filter(is_destroyed).collect();
    let quoted = || destroyed.iter().copied().find(|&other| is_quoted(context, failed.error, other));
    // Objects of one name may live in different places, so only a copy in every argument is a twin.
    let is_twin = |&other: &InstanceId| other != id && plan[other].after.get().same_as(plan[id].after.get());
    let is_nameless = |other| name_of(context, id).is_none() || name_of(context, other).is_none();
    match (namesakes.iter().copied().take(MOST_TRIED).find(is_destroyed).or_else(quoted), &destroyed[..]) {
        _ if plan[id].action.is_replace() => Holder::OldSelf,
        _ if plan[id].action == Action::Update => Holder::Outside,
        (Some(old), _) => Holder::Destroyed(old),
        (None, &[only]) if is_nameless(only) => Holder::PerhapsDestroyed(only),
        _ => namesakes.iter().copied().take(MOST_TRIED).find(is_twin).map_or(Holder::Outside, Holder::Twin),
    }
}

fn report(context: &Context, group: &[(Holder, Blamed)]) -> Finding {
    let (holder, first) = (group[0].0, &group[0].1);
    let subjects = distinct(group.iter().map(|(_, each)| each.instance));
    let other = |holder: Holder| match holder {
        Holder::Destroyed(id) | Holder::PerhapsDestroyed(id) | Holder::Twin(id) => Some(id),
        Holder::Outside | Holder::OldSelf => None,
    };
    let address = |id: InstanceId| context.plan[id].address.as_str();
    let refusal = "The service refused the name.";
    let (why, certainty, evidence, fix) = match holder {
        Holder::Destroyed(old) | Holder::PerhapsDestroyed(old) => {
            let moves =
                group.iter().filter_map(|(it, each)| Some(hcl::moved(address(other(*it)?), address(each.instance))));
            let is_sure = holder == Holder::Destroyed(old);
            let advice = prose![
                "If they are one object, tell Terraform that it moved. If the destroy has gone through by now, apply again.",
            ];
            (
                prose![
                    context.name(old),
                    " still had the name. The same run destroys that, but nothing orders the two."
                ],
                if is_sure { Certainty::Likely } else { Certainty::Possible },
                if is_sure {
                    " The two have one type and name."
                } else {
                    " The two have one type; the input shows no names."
                },
                Fix { advice, hcl: hcl::joined(moves), ..Fix::default() },
            )
        }
        Holder::Twin(twin) => (
            prose![
                context.name(twin),
                " is created with the same name by the same run. Two addresses cannot own one object."
            ],
            Certainty::Likely,
            " The two have the same arguments.",
            Fix { advice: prose!["Keep one of the two, or give them different names."], ..Fix::default() },
        ),
        Holder::OldSelf => (
            prose![
                "its name was still taken. The destroy of the old object had not yet freed it, or left something behind."
            ],
            Certainty::Likely,
            " The plan replaces it.",
            Fix {
                advice: prose![
                    "Wait and apply again. If the name stays taken, purge the old object or choose another."
                ],
                ..Fix::default()
            },
        ),
        Holder::Outside => (
            prose![
                "an object of that name exists outside this state. Terraform never adopts what it finds, so each apply will fail alike."
            ],
            if context.plan.status.partial { Certainty::Likely } else { Certainty::Certain },
            match context.plan.status.partial {
                true => " The input may not show a destroy of the same object at another address.",
                false => " Nothing else in the plan has it.",
            },
            adoption(context, group),
        ),
    };
    let stop = |id, text: &str| Stop {
        name: address(id).into(),
        text: text.into(),
        span: context.span_of(id),
        instance: Some(id),
        is_fix: false,
    };
    let path =
        other(holder).map(|other| vec![stop(other, "holds the name"), stop(first.instance, "asks for the same name")]);
    let verb = if context.plan[first.instance].action == Action::Update { "updated" } else { "created" };
    Finding {
        title: prose!["The name of ", context.first_of(&subjects), " is taken"],
        message: prose![context.each_of(&subjects), " could not be ", verb, ", because ", why],
        certainty: certainty.max(first.certainty),
        evidence: prose![refusal, evidence],
        related: distinct(group.iter().filter_map(|(holder, _)| other(*holder))),
        errors: distinct(group.iter().map(|(_, each)| each.position)),
        path: path.unwrap_or_default(),
        fix,
        ..context.finding(&RULE, subjects)
    }
}

fn adoption(context: &Context, group: &[(Holder, Blamed)]) -> Fix {
    if context.plan[group[0].1.instance].action == Action::Update {
        return Fix {
            advice: prose!["Choose another name, or remove the object that has this one."],
            ..Fix::default()
        };
    }
    let blocks = group.iter().take(MOST_IMPORTS).map(|(_, each)| {
        let literal = |text| hcl::string(text, context.secrets);
        let stated = stated_id(each).and_then(literal);
        let is_known = stated.is_some();
        let id = match (stated, name_of(context, each.instance).and_then(literal)) {
            (Some(id), _) => id,
            (None, Some(name)) => format!("{name} # the type's page says which form of id it takes"),
            (None, None) => "\"<its id>\"".to_owned(),
        };
        let lines = format!("to = {}\nid = {id}", context.plan[each.instance].address);
        if is_known { hcl::statement("import", &lines) } else { Snippet::text(braced("import", &lines)) }
    });
    let lacks_state = context.plan.status.stated_counts.is_some()
        && context
            .plan
            .instances
            .iter()
            .all(|it| it.action == Action::Create || it.implied && it.before.get().is_null());
    let lost_state: Prose = match lacks_state {
        true => " This plan only creates: if an earlier run made the object, its state was lost, or is in another backend or workspace.".into(),
        false => Prose::default(),
    };
    let advice = prose![
        "If it is yours, adopt it with this block in the root module (before Terraform 1.5, run ",
        code(format!("{} import", context.program())),
        "). If not, choose another name.",
        lost_state
    ];
    Fix { advice, hcl: hcl::joined(blocks), ..Fix::default() }
}

/// Some providers give the id to import: `A resource with the ID "…" already exists`.
fn stated_id<'a>(failed: &Blamed<'a>) -> Option<&'a str> {
    let texts = [&failed.error.summary, &failed.error.detail];
    texts.into_iter().find_map(|text| text.split_once("with the ID \"")?.1.split('"').next())
}
