//! An update that mints a new version, which the plan shows as unchanged.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{Evidence, Reading, readings};
use whyplan_model::{
    Action, Diagnostic, DiagnosticKind, Fidelity, Form, Instance, InstanceId, Path, Plan, Prose, Step, Target, code,
    prose,
};
use whyplan_sort::Sort;

use crate::context::{Context, distinct, grouped};
use crate::facts::{Fact, Minting, known};
use crate::values::{changes_of, dotted, is_label, is_telling, scalar, words, words_in};
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::StaleComputed,
    name: "stale-computed",
    summary: "An update mints a new version or id that the plan shows as unchanged.",
    fires_when: "an update in place will change a computed attribute, the provider does not say so, and something \
        uses that attribute. A user that is not in the plan keeps the old value until the next apply. One that is in \
        the plan fails with \"Provider produced inconsistent final plan\". That error, or the next plan, proves it for \
        any type.",
    stays_quiet_when: "the plan shows the attribute as unknown, the edit mints nothing (a tag, say), or nothing uses a \
        versioned attribute.",
    remedy: "Refer to the attribute without a version, if there is one. Otherwise expect a second apply, and report \
        it to the provider.",
    check,
};

/// An attribute that an update will change unannounced.
#[derive(Clone, Copy)]
pub struct Stale {
    pub attribute: &'static str,
    versionless: Option<&'static str>,
    fact: &'static Fact,
}

fn mintings(instance: &Instance) -> impl Iterator<Item = (&'static Fact, &'static Minting)> {
    known!(instance.address.type_name(), MintsVersion).filter(|(_, minting)| {
        let counts = |path: &[Step]| {
            let mut names = path.iter().filter_map(Step::key);
            let is_listed = path.first().and_then(Step::key).is_some_and(|top| minting.on.contains(&top));
            (is_listed || (minting.on.is_empty() && !is_label(path))) && !names.any(|it| minting.except.contains(&it))
        };
        instance.action == Action::Update
            && minting.only_with.is_none_or(|flag| scalar(instance.after.get().attribute(flag)) == Some("true"))
            && changes_of(instance).iter().any(|leaf| counts(&leaf.path))
    })
}

pub fn mints_a_version(instance: &Instance) -> bool {
    mintings(instance).next().is_some()
}

pub fn stale_attributes(instance: &Instance) -> Vec<Stale> {
    let stale = mintings(instance).flat_map(|(fact, minting)| {
        minting.stale.iter().map(move |&(attribute, versionless)| Stale { attribute, versionless, fact })
    });
    let looks_unchanged = |stale: &Stale| {
        let planned = dotted(instance.after.get(), stale.attribute);
        scalar(planned) != Some("") && planned.same_as(dotted(instance.before.get(), stale.attribute))
    };
    stale.filter(looks_unchanged).collect()
}

/// Puts first the attributes that the configuration reads. A version is in the id too, so values cannot tell which is used.
pub fn read_first(plan: &Plan, id: InstanceId, mut stale: Vec<Stale>) -> Vec<Stale> {
    let address = &plan[id].address;
    let module = plan.config.as_deref().and_then(|config| config.modules.get(&address.module_call()));
    // Only a paste leaves the use to be told from values, and it is small.
    let blocks = module
        .filter(|it| it.fidelity == Fidelity::Excerpt && stale.len() > 1)
        .into_iter()
        .flat_map(|it| it.resources.values());
    let references = blocks.flat_map(|block| block.body.references());
    let read: Vec<_> =
        references.filter(|it| matches!(&it.target, Target::Resource(name) if name == address.local_block())).collect();
    stale.order_by_key(|stale| !read.iter().any(|reference| reference.path.last_key() == Some(stale.attribute)));
    stale
}

/// A use of a stale attribute.
struct Use {
    updated: InstanceId,
    /// Masked.
    attribute: String,
    stale: Option<Stale>,
    /// Absent if only the next plan shows it.
    user: Option<InstanceId>,
    proof: Proof,
}

/// The strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Proof {
    Error,
    NextPlan,
    Reference,
    MatchingValue,
}

type Candidates = FxHashMap<InstanceId, Vec<Stale>>;

fn check(context: &Context) -> Vec<Finding> {
    let any_failed = context.plan.errors.iter().any(|it| matches!(it.kind, DiagnosticKind::InconsistentPlan { .. }));
    // What is unknown only because a read is deferred will most likely come back as it was.
    let only_waits = |id: InstanceId| {
        let (story, mut incoming) = (context.explanation.story(id), context.explanation.incoming(id));
        story.edits.is_empty()
            && !story.incoming.is_empty()
            && incoming.all(|edge| context.plan[edge.from].action == Action::Read)
    };
    let updates = context.changes().filter(|&(id, it)| it.action == Action::Update && (any_failed || !only_waits(id)));
    let updates = updates.map(|(id, instance)| (id, read_first(context.plan, id, stale_attributes(instance))));
    let candidates: Candidates = updates.filter(|(_, stale)| any_failed || !stale.is_empty()).collect();
    let mut uses = shown_by_next_plan(context, &candidates);
    if !candidates.is_empty() {
        let mut ids: Vec<_> = candidates.keys().copied().collect();
        ids.order();
        let readings = readings(context.bundle, context.plan, context.explanation, &ids);
        uses.extend(
            readings.iter().filter_map(|reading| by_reference(context, reading, candidates.get(&reading.from)?)),
        );
        uses.extend(by_value(context, &ids, &candidates));
    }
    uses.order_by_cached_key(|each| (each.proof, each.updated, each.user, each.attribute.clone()));
    grouped(uses, |each| context.block(each.updated)).iter().map(|group| report(context, group)).collect()
}

fn shown_by_next_plan(context: &Context, candidates: &Candidates) -> Vec<Use> {
    let consequences = context.until_next.iter().flat_map(|(comparison, _)| &comparison.consequences);
    let uses = consequences.filter_map(|consequence| {
        let attribute = consequence.stale_attribute.clone()?;
        let stale =
            candidates.get(&consequence.applied).and_then(|all| all.iter().find(|it| it.attribute == attribute));
        Some(Use { updated: consequence.applied, attribute, stale: stale.copied(), user: None, proof: Proof::NextPlan })
    });
    uses.collect()
}

fn by_reference(context: &Context, reading: &Reading, stale: &[Stale]) -> Option<Use> {
    let (source, user) = (&context.plan[reading.from], &context.plan[reading.to]);
    let is_read = |stale: &&Stale| stale.attribute.split('.').eq(reading.from_path.iter().filter_map(Step::key));
    let stale = stale.iter().find(is_read).copied();
    let planned = source.after.get().at(&reading.from_path);
    let has_failed = refuted_values(context, reading.to).any(|(path, was, now)| {
        let explains = |old: &str| words(old).any(|word| was.contains(word) && !now.contains(word));
        path.top() == reading.to_path.top() && scalar(planned).map_or(stale.is_some(), explains)
    });
    let is_settled_at_apply = user.action == Action::Delete || user.after.get().at(&reading.to_path).is_unknown();
    // Such a match is with the old value, which this plan may be replacing.
    let is_written = reading.evidence != Evidence::MatchingValue;
    (has_failed || (stale.is_some() && is_written && !is_settled_at_apply)).then(|| Use {
        updated: reading.from,
        attribute: context.secrets.path(&reading.from_path),
        stale,
        user: Some(reading.to),
        proof: if has_failed { Proof::Error } else { Proof::Reference },
    })
}

type Words<'a> = FxHashSet<&'a str>;

/// What an instance was planned with, and what it got, where an apply found the two to differ.
fn refuted_values<'a>(context: &'a Context, id: InstanceId) -> impl Iterator<Item = (&'a Path, Words<'a>, Words<'a>)> {
    context.errors_of(id).filter_map(|(_, error)| match &error.kind {
        DiagnosticKind::InconsistentPlan { path, planned, actual } => Some((path, words_in(planned), words_in(actual))),
        _ => None,
    })
}

/// For the references that the input hides: whatever holds the old version.
fn by_value(context: &Context, ids: &[InstanceId], candidates: &Candidates) -> Vec<Use> {
    let mut by_word = FxHashMap::default();
    for (&id, stale) in ids.iter().flat_map(|id| candidates[id].iter().map(move |stale| (id, stale))) {
        let old = scalar(dotted(context.plan[id].before.get(), stale.attribute));
        // A version comes last, after the names of the object and its parents.
        if let Some(word) = old.and_then(|old| words(old).last()).filter(|word| is_telling(word)) {
            by_word.entry(word).or_insert((id, *stale));
        }
    }
    let graph = &context.explanation.graph;
    let users: Vec<InstanceId> = if context.plan.form == Form::Text {
        context.plan.all().map(|(id, _)| id).collect()
    } else {
        let sources = distinct(by_word.values().map(|&(id, _)| context.block(id)));
        let blocks = distinct(sources.into_iter().flat_map(|block| &graph[block].needed_by));
        blocks.into_iter().flat_map(|&block| &graph[block].instances).copied().collect()
    };
    let mut uses = Vec::new();
    for user in users {
        let refuted =
            refuted_values(context, user).flat_map(|(_, was, now)| &was - &now).map(|word| (word, Proof::Error));
        let (held, planned) = (words_in(context.plan[user].before.get()), words_in(context.plan[user].after.get()));
        // A report may run the plan with the update and the next one together.
        let takes_new_version =
            context.plan.form == Form::Text && planned.difference(&held).any(|word| is_telling(word));
        let swapped = held.difference(&planned).filter(|_| takes_new_version).map(|&word| (word, Proof::NextPlan));
        for (word, proof) in refuted.chain(swapped).chain(planned.iter().map(|&word| (word, Proof::MatchingValue))) {
            if let Some(&(updated, stale)) = by_word.get(word).filter(|(updated, _)| *updated != user) {
                uses.push(Use {
                    updated,
                    attribute: stale.attribute.into(),
                    stale: Some(stale),
                    user: Some(user),
                    proof,
                });
            }
        }
    }
    uses
}

fn report(context: &Context, group: &[Use]) -> Finding {
    let first = &group[0];
    let subjects = distinct(group.iter().map(|each| each.updated));
    let mut users = distinct(group.iter().filter_map(|each| each.user));
    users.order();
    let is_in_plan = |id: &InstanceId| context.plan[*id].is_changing() && first.proof != Proof::NextPlan;
    let in_plan: Vec<_> = users.iter().copied().filter(is_in_plan).collect();
    let outcome = match (&in_plan[..], &users[..]) {
        ([], []) => prose!["What uses it gets the new value only with the next apply."],
        ([], _) => prose![context.each_of(&users), " keeps the old value until the next apply."],
        _ => prose![
            context.each_of(&in_plan),
            " is planned with the old value, so the apply stops with an inconsistent final plan."
        ],
    };
    let fact = first.stale.map_or_else(Prose::default, |stale| prose![stale.fact.reason, ". "]);
    let (certainty, proof) = match first.proof {
        Proof::Error => (Certainty::Certain, "The input holds the error, with the old value and the new."),
        Proof::NextPlan => (Certainty::Certain, "The next plan swaps the old value for another."),
        Proof::Reference => (Certainty::Likely, "The configuration refers to that attribute."),
        Proof::MatchingValue => (Certainty::Likely, "The use is inferred from the old version turning up in a value."),
    };
    Finding {
        title: prose!["The plan hides a new ", code(&first.attribute), " of ", context.first_of(&subjects)],
        message: prose![
            "Updating ",
            context.names(&subjects),
            " changes ",
            code(&first.attribute),
            ", but the plan shows it as unchanged. ",
            outcome
        ],
        certainty,
        evidence: prose![fact, proof],
        fix: fix(context, first),
        errors: refuted(context, group),
        related: users,
        ..context.finding(&RULE, subjects)
    }
}

/// The errors in which these uses came to light.
fn refuted(context: &Context, group: &[Use]) -> Vec<usize> {
    let failed = group.iter().filter(|each| each.proof == Proof::Error).filter_map(|each| each.user);
    let failed: FxHashSet<_> = failed.map(|user| &context.plan[user].address).collect();
    let is_of_a_use = |error: &Diagnostic| {
        matches!(error.kind, DiagnosticKind::InconsistentPlan { .. })
            && error.addresses.iter().any(|it| failed.contains(it))
    };
    let errors = context.plan.errors.iter().enumerate().take_while(|_| !failed.is_empty());
    errors.filter(|(_, error)| is_of_a_use(error)).map(|(position, _)| position).collect()
}

fn fix(context: &Context, first: &Use) -> Fix {
    let again = "plan and apply a second time. The provider should have planned the value as unknown.";
    let Some(versionless) = first.stale.and_then(|stale| stale.versionless) else {
        return Fix { advice: prose!["Expect to ", again], ..Fix::default() };
    };
    let address = &context.plan[first.updated].address;
    let (old, new) =
        (format!("{}.{}", address.relative(), first.attribute), format!("{}.{versionless}", address.relative()));
    let whole = if first.attribute.ends_with("version") { "the whole id that is built with " } else { "" };
    Fix {
        advice: prose![
            "Refer to ",
            code(versionless),
            ", if what uses it can follow the latest version. Otherwise ",
            again
        ],
        hcl: Some(hcl::within(&address.module_call(), format!("# In place of {whole}{old}:\n{new}"))),
        switches: Vec::new(),
    }
}
