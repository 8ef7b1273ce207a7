//! A change that comes back after every apply.

mod impure;
mod sign;
mod signs;
mod stamps;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{Edit, Worlds};
use whyplan_model::diff::changed_leaves;
use whyplan_model::{Action, Form, InstanceId, Mode, Path, Prose, code, prose};

use crate::context::{Context, distinct, grouped, is_planless};
use crate::facts::is_verbatim;
use crate::fights::{Conflict, conflicts};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};
use impure::Impurities;
use sign::Sign;

pub const RULE: Rule = Rule {
    id: RuleId::PerpetualDiff,
    name: "perpetual-diff",
    summary: "A change comes back after every apply.",
    fires_when: "two plans make the same change, or two resources fight over one list. From one plan it is at most \
        likely: one value in two forms (case, order, white space, JSON, units, addresses, a name and its id, a hash \
        with a suffix); tags that the service puts on; an attribute or block that the provider does not read back; a \
        `TF_LOG` warning that the provider stored another value; `timestamp()` or `uuid()` in an argument, also in HCL \
        with no plan; or a report that says that it recurs. The finding is about the resource where the diff starts.",
    stays_quiet_when: "the value really differs, the difference is in a tag or a description, the call is on a branch \
        that is not taken, or a log prints one plan twice with no apply in between.",
    remedy: "Write the value in the form that the provider keeps, try a newer provider, or manage a list in one way \
        only. Failing that, use `ignore_changes` and report it to the provider.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = fights(context);
    let fighting = findings.iter().flat_map(|finding| &finding.subjects).copied().collect();
    findings.extend(repeats(context, &fighting));
    findings.extend(reports(context).into_iter().map(|finding| Finding { is_last_resort: true, ..finding }));
    findings
}

fn fights(context: &Context) -> Vec<Finding> {
    let all = conflicts(context.plan, context.explanation);
    let groups = grouped(all, |conflict| (context.block(conflict.owner), conflict.inline));
    groups.iter().map(|group| report_fight(context, group)).collect()
}

fn report_fight(context: &Context, group: &[Conflict]) -> Finding {
    let first = &group[0];
    let subjects: Vec<_> = group.iter().map(|conflict| conflict.owner).collect();
    let related: Vec<_> = group.iter().flat_map(|conflict| &conflict.standalones).copied().collect();
    let struck_back = context
        .until_next
        .is_some_and(|(next, _)| next.consequences.iter().any(|it| it.applied == first.owner))
        || context.since_last.is_some_and(|last| last.consequences.iter().any(|it| it.follows == first.standalones[0]));
    let evidence = match (struck_back, first.strips, first.certainty) {
        (true, ..) => prose!["One plan takes the entry out, and the next puts it back."],
        (_, true, _) => {
            prose!["This plan takes entries out of ", code(first.inline), ", and both resources name the same object."]
        }
        (.., Certainty::Possible) => {
            prose!["The configuration has both. This input does not show ", code("ignore_changes"), "."]
        }
        _ => prose!["The configuration has both."],
    };
    let ignore =
        hcl::ignore_changes(&context.plan[first.owner].address, [&Path::attribute(first.inline)], context.secrets);
    Finding {
        title: prose![context.first_of(&subjects), " and ", context.name(related[0]), " fight"],
        message: prose![
            first.fact.reason,
            ", so ",
            context.names(&subjects),
            " and ",
            context.names(&related),
            " undo each other. Each apply removes the entry or puts it back, and no plan is ever clean."
        ],
        certainty: if struck_back { Certainty::Certain } else { first.certainty },
        evidence,
        severity: if is_planless(context.plan) { Severity::Note } else { Severity::Warning },
        related,
        fix: Fix {
            advice: prose![
                "Manage ",
                code(first.inline),
                " in one way only: all inline, or all as resources. Until then, ignore it."
            ],
            hcl: Some(ignore),
            switches: Vec::new(),
        },
        ..context.finding(&RULE, subjects)
    }
}

/// What shows, apart from the diff itself, that a change recurs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Witness {
    /// Another plan has it, with an apply in between.
    Applied,
    /// Another plan has it.
    Replanned,
    Report,
    /// A report that does not say which of several changes it means.
    VagueReport,
    Nobody,
}

struct Suspect {
    instance: InstanceId,
    sign: Option<Sign>,
    witness: Witness,
}

fn repeats(context: &Context, fighting: &FxHashSet<InstanceId>) -> Vec<Finding> {
    let seen_twice = seen_twice(context);
    let otherwise = if context.plan.said_to_recur.is_some() { Witness::Report } else { Witness::Nobody };
    let worlds = Worlds::new(context.bundle, context.plan);
    let mut impurities = Impurities::new(context, &worlds);
    let unplanned = unplanned(context, &mut impurities, otherwise);
    let suspects = starts(context).filter(|id| !fighting.contains(id)).filter_map(|instance| {
        let (sign, witness) = (signs::of(context, instance, &mut impurities), seen_twice.get(&instance).copied());
        let witness = witness.filter(|&it| it == Witness::Applied || otherwise == Witness::Nobody);
        // The sources from before show who made this difference.
        let is_edited = |edit: &Edit| context.explanation.causes[edit.cause].is_in_sources();
        let edits = &context.explanation.story(instance).edits;
        let sign = sign.filter(|sign| {
            let mut own = edits.iter().filter(|edit| edit.path.overlaps(&sign.path));
            !own.any(|edit| is_edited(edit) && !edit.after.has_unknown())
        });
        let is_suspect = sign.is_some() || seen_twice.contains_key(&instance);
        is_suspect.then_some(Suspect { instance, sign, witness: witness.unwrap_or(otherwise) })
    });
    let mut seen = FxHashSet::default();
    report_all(context, suspects.chain(unplanned).filter(|suspect| seen.insert(suspect.instance)))
}

/// What no plan lists as an update or a replacement, but a log or the HCL alone gives away.
fn unplanned(context: &Context, impurities: &mut Impurities, witness: Witness) -> Vec<Suspect> {
    let is_planless = is_planless(context.plan) && context.plan.form != Form::State;
    let managed = context.plan.all().filter(|(_, it)| it.address.mode() == Mode::Managed);
    let suspects = managed.filter(|(_, it)| is_planless || !it.remarks.is_empty()).filter_map(|(instance, _)| {
        let sign = signs::rewritten(context, instance).or_else(|| is_planless.then(|| impurities.sign(instance))?)?;
        Some(Suspect { instance, sign: Some(sign), witness })
    });
    suspects.collect()
}

/// A report that a plan recurs is about whatever the other checks have found. Failing that, it is about any change.
fn reports(context: &Context) -> Vec<Finding> {
    if context.plan.said_to_recur.is_none() {
        return Vec::new();
    }
    let starts: Vec<_> = starts(context).collect();
    let blocks = distinct(starts.iter().map(|&id| context.block(id)));
    let witness = if blocks.len() > 1 { Witness::VagueReport } else { Witness::Report };
    report_all(context, starts.into_iter().map(|instance| Suspect { instance, sign: None, witness }))
}

/// The updates and replacements that no other managed resource accounts for.
fn starts<'a>(context: &'a Context) -> impl Iterator<Item = InstanceId> + 'a {
    let is_read = |id: &InstanceId| context.plan[*id].address.mode() == Mode::Data;
    let is_start = move |id: &InstanceId| {
        let story = context.explanation.story(*id);
        !story.edits.is_empty()
            || story.incoming.is_empty()
            || (story.roots.iter().all(is_read) && context.explanation.incoming(*id).all(|edge| is_read(&edge.from)))
    };
    let rewritten = context.changes().filter(|(_, it)| it.action == Action::Update || it.action.is_replace());
    rewritten.map(|(id, _)| id).filter(is_start)
}

fn seen_twice(context: &Context) -> FxHashMap<InstanceId, Witness> {
    let mut seen = FxHashMap::default();
    for comparison in context.since_last.into_iter().chain(context.until_next.map(|(comparison, _)| comparison)) {
        // A plan made again after an edit, or printed again by the apply, repeats every change that is still to come.
        let is_whole_repeat =
            comparison.new.is_empty() && comparison.gone.is_empty() && context.plan.form != Form::Text;
        let witness = match (comparison.applied, is_whole_repeat) {
            (true, _) => Witness::Applied,
            (false, true) => Witness::Replanned,
            (false, false) => continue,
        };
        for recurring in comparison.recurring.iter().filter(|recurring| recurring.same_diff) {
            let id = if comparison.later == context.position { recurring.later } else { recurring.earlier };
            seen.entry(id).or_insert(witness);
        }
    }
    seen
}

fn report_all(context: &Context, suspects: impl Iterator<Item = Suspect>) -> Vec<Finding> {
    let groups = grouped(suspects, |it| {
        (context.block(it.instance), it.witness, it.sign.as_ref().map(|sign| sign.path.clone()))
    });
    groups.iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[Suspect]) -> Finding {
    let Suspect { instance, sign, witness } = &group[0];
    let subjects: Vec<_> = group.iter().map(|suspect| suspect.instance).collect();
    let by_sign = sign.as_ref().map_or(Certainty::Possible, |sign| sign.certainty);
    let (certainty, evidence) = match witness {
        Witness::Applied if sign.is_some() => {
            (Certainty::Certain, "Two plans make this change, with an apply in between.")
        }
        Witness::Applied => (
            Certainty::Likely,
            "Two plans make this change, with an apply in between, which may have stopped short of it.",
        ),
        Witness::Replanned => (by_sign, "Two plans make this change. Nothing shows whether the first was applied."),
        Witness::Report => (Certainty::Likely, "The report says that the change comes back."),
        Witness::VagueReport => (Certainty::Possible, "The report says that a change comes back, but not which."),
        Witness::Nobody if context.plan[*instance].implied || is_planless(context.plan) => {
            (by_sign, "The input holds no plan of it. One made after an apply would prove it.")
        }
        Witness::Nobody => (by_sign, "One plan cannot prove it. A plan made after the apply would."),
    };
    let is_replaced = context.plan[*instance].action.is_replace();
    let is_planned = is_replaced || context.plan[*instance].action == Action::Update;
    let outcome = match (certainty, is_replaced) {
        (Certainty::Possible, _) if !is_planned => " may be changed by every apply. ",
        _ if !is_planned => " will most likely be changed by every apply. ",
        (Certainty::Certain, true) => " is replaced by every apply. ",
        (Certainty::Certain, false) => " is updated by every apply. ",
        (Certainty::Likely, true) => " will most likely be replaced by every apply. ",
        (Certainty::Likely, false) => " will most likely be updated by every apply. ",
        (Certainty::Possible, true) => " may be replaced by every apply. ",
        (Certainty::Possible, false) => " may be updated by every apply. ",
    };
    let (why, fix) =
        sign.as_ref().map_or_else(|| unexplained(context, *instance), |sign| (sign.why.clone(), sign.fix.clone()));
    Finding {
        title: prose![
            "The change to ",
            context.first_of(&subjects),
            if certainty == Certainty::Possible { " may keep" } else { " keeps" },
            " coming back"
        ],
        message: prose![context.each_of(&subjects), outcome, why],
        certainty,
        evidence: evidence.into(),
        attributes: sign
            .iter()
            .filter(|_| *witness == Witness::Nobody)
            .filter_map(|it| it.path.top())
            .map(String::from)
            .collect(),
        severity: if is_replaced { Severity::Warning } else { Severity::Note },
        fix,
        ..context.finding(&RULE, subjects)
    }
}

fn unexplained(context: &Context, id: InstanceId) -> (Prose, Fix) {
    let story = context.explanation.story(id);
    let edited = story.edits.iter().map(|edit| &edit.path);
    let fed = context.explanation.incoming(id).map(|edge| &edge.to_path);
    let paths = if story.forces.is_empty() { distinct(edited.chain(fed)) } else { story.forces.iter().collect() };
    let named = Prose::list(distinct(paths.iter().filter_map(|path| path.top())).into_iter().map(code), 3);
    let instance = &context.plan[id];
    let leaves = changed_leaves(instance.before.get(), instance.after.get());
    let unknown =
        Prose::list(leaves.iter().filter(|leaf| leaf.after.is_unknown()).map(|leaf| context.path(&leaf.path)), 3);
    let is_local = is_verbatim(instance.address.type_name());
    let why = match (context.explanation.incoming(id).next(), paths.is_empty()) {
        (Some(edge), _) if story.edits.is_empty() => {
            prose!["It follows from ", context.name(edge.from), ", which is read only during apply."]
        }
        (_, true) if !unknown.is_empty() => {
            prose!["Only ", unknown, " turns unknown, which the provider decides by itself."]
        }
        (_, true) => prose!["The input does not show what differs."],
        _ if is_local => prose!["No service is behind it, so the value of ", named, " is made anew for each run."],
        _ => prose![
            "Either the provider does not read ",
            named,
            " back as written, or something else keeps changing it."
        ],
    };
    let advice = match (paths.is_empty(), is_local) {
        (true, _) => prose!["Try a newer provider, and report it there."],
        (false, true) => prose![
            "Find what makes the value, such as a time or a build number, and use one that changes only when it should."
        ],
        (false, false) => prose![
            "Write the value as the provider reads it back, check that it is not made anew for each run, and try a newer provider. Failing that, use ",
            code("ignore_changes"),
            " and report it to the provider."
        ],
    };
    let hcl = (!paths.is_empty()).then(|| hcl::ignore_changes(&context.plan[id].address, paths, context.secrets));
    (why, Fix { advice, hcl, switches: Vec::new() })
}
