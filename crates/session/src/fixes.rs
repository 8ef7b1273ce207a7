//! Plans each fix before it is offered as a patch.

use std::collections::HashSet;

use whyplan_explain::Explanation;
use whyplan_findings::{Attempt, Finding, RuleId, Severity, Splice, other_ways, spliced, unspliced};
use whyplan_import::can_amend;
use whyplan_model::diff::real_changes;
use whyplan_model::{Action, Bundle, Counts, Plan, PlanMode, Prose, Span, code, counted, prose};

use crate::supposed::{is_plannable, predicted};

/// Each takes a prediction and its explanation. A larger plan gets fewer, down to the worst finding's.
const MOST_TRIALS: usize = 12;
const MOST_PAIRS: usize = 3;
const INSTANCES_FOR_ALL_TRIALS: usize = 2_000;

/// A finding keeps its patch only if the plan with it is valid, lacks the finding, and has nothing worse.
pub fn check(bundle: &Bundle, explanations: &[Explanation], findings: &mut [Finding]) {
    let known: Vec<_> =
        findings.iter().map(|finding| (finding.plan, subjects(&bundle.plans[finding.plan], finding))).collect();
    // Pairs are counted apart, so that they take no trial from another finding.
    let (mut all_trials, mut mended) = ([(); 2].map(|()| vec![0; bundle.plans.len()]), HashSet::new());
    let mut tried = |finding: &Finding, attempt: &Attempt, is_pair: bool| {
        let most = (INSTANCES_FOR_ALL_TRIALS / bundle.plans[finding.plan].instances.len().max(1)).clamp(1, MOST_TRIALS);
        let (trials, most) = (&mut all_trials[usize::from(is_pair)], if is_pair { most.min(MOST_PAIRS) } else { most });
        trials[finding.plan] += 1;
        if trials[finding.plan] > most || trials.iter().sum::<usize>() > 2 * MOST_TRIALS {
            return Err(Failure::from("the fixes of worse findings were checked first. Apply those, and plan again"));
        }
        let known = known.iter().filter(|(of, _)| *of == finding.plan).flat_map(|(_, it)| it).cloned().collect();
        outcome(bundle, finding, attempt, &known)
    };
    // What one edit leaves may have a fix of its own, and the two together may do.
    let mut planned = |finding: &Finding, attempt: Attempt| match tried(finding, &attempt, false) {
        Ok(counts) => Ok((counts, attempt)),
        Err(Failure { why, pairs }) => {
            pairs.into_iter().find_map(|pair| Some((tried(finding, &pair, true).ok()?, pair))).ok_or(why)
        }
    };
    let is_open = |finding: &&mut Finding| {
        bundle.plans[finding.plan].conclusions.is_none() && bundle.plans[finding.plan].later.is_none()
    };
    findings.iter_mut().filter(|it| bundle.plans[it.plan].later.is_some()).for_each(|it| it.patch.clear());
    for finding in findings.iter_mut().filter(is_open) {
        let attempt =
            Attempt { advice: Prose::default(), patch: std::mem::take(&mut finding.patch), takes_back: false };
        // With `prevent_destroy` the plan is meant to fail.
        if attempt.patch.is_empty() || attempt.patch.iter().any(|it| it.text.contains("prevent_destroy")) {
            continue;
        }
        let unplannable = || match bundle.plans[finding.plan].status.mode {
            PlanMode::Normal => Err("only a saved plan, or plan JSON with its sources, can check one".into()),
            _ => Err("only an ordinary plan can check one".into()),
        };
        match if is_plannable(&bundle.plans[finding.plan]) { planned(finding, attempt) } else { unplannable() } {
            Ok((counts, attempt)) => {
                finding.fix.advice.push(prose![attempt.advice.clone(), left(counts)]);
                offer(finding, attempt, counts)
            }
            Err(why) => finding.fix.advice.push(prose![" There is no patch, since ", why, "."]),
        }
    }
    // What a rule knows how to spare, such as by a `moved` block, is not given up or taken back.
    for finding in findings.iter().filter(|it| it.rule.avoids_a_destroy() || !it.patch.is_empty()) {
        mended.extend(finding.subjects.iter().map(|&id| (finding.plan, id)));
    }
    for finding in findings.iter_mut().filter(is_open).filter(|it| is_plannable(&bundle.plans[it.plan])) {
        if !finding.subjects.iter().any(|&id| mended.contains(&(finding.plan, id))) {
            let ways = other_ways(bundle, &explanations[finding.plan], finding);
            offer_first(finding, ways, &mut planned);
        }
    }
}

/// Offers the first way that holds, or else says why the best one does not.
fn offer_first(
    finding: &mut Finding,
    ways: Vec<Attempt>,
    planned: &mut impl FnMut(&Finding, Attempt) -> Result<(Counts, Attempt), Prose>,
) {
    let mut refusal = None;
    for way in ways {
        let kind = if way.takes_back { "undoes the edit" } else { "keeps the object" };
        match planned(finding, way) {
            Ok((counts, attempt)) => {
                let otherwise = std::mem::take(&mut finding.fix.advice);
                finding.fix.advice = prose![attempt.advice.clone(), left(counts), " Otherwise: ", otherwise];
                return offer(finding, attempt, counts);
            }
            Err(why) => refusal = refusal.or(Some(prose![" There is no patch that ", kind, ", since ", why, "."])),
        }
    }
    finding.fix.advice.push(refusal.unwrap_or_default());
}

fn left(counts: Counts) -> String {
    format!(" With the patch: {}.", told(counts))
}

fn offer(finding: &mut Finding, attempt: Attempt, counts: Counts) {
    (finding.patch, finding.after_fix, finding.takes_back) = (attempt.patch, Some(counts), attempt.takes_back);
}

/// Why an attempt gives no patch.
struct Failure {
    /// Goes on from "since".
    why: Prose,
    /// The attempt, each time with the fix of something that it leaves.
    pairs: Vec<Attempt>,
}

impl<T: Into<Prose>> From<T> for Failure {
    fn from(why: T) -> Failure {
        Failure { why: why.into(), pairs: Vec::new() }
    }
}

fn outcome(
    bundle: &Bundle,
    finding: &Finding,
    attempt: &Attempt,
    known: &HashSet<(RuleId, String)>,
) -> Result<Counts, Failure> {
    let (real, unplanned) = (&bundle.plans[finding.plan], "whyplan cannot plan this edit");
    if is_shared(bundle, real, &attempt.patch) {
        return Err("it would edit a file that other units use too".into());
    }
    let fixed = attempt.patch.iter().map(|it| it.span.document).find(|&id| !can_amend(bundle, real, id));
    if let Some(file) = fixed.and_then(|id| bundle.documents.get(id)) {
        return Err(prose!["whyplan cannot try an edit of ", code(bundle.secrets.mask(&file.name))].into());
    }
    let supposed =
        predicted(bundle, real, &spliced(bundle, &attempt.patch).ok_or(unplanned)?, &[]).map_err(|_| unplanned)?;
    let plan = &supposed.plans[0];
    if let Some(error) = plan.errors.first() {
        return Err(prose!["Terraform would refuse it (", &*bundle.secrets.mask(&error.summary), ")"].into());
    } else if !plan.unchecked.is_empty() {
        return Err(unplanned.into());
    }
    let destroyed: HashSet<_> =
        real.changes().filter(|(_, it)| it.action.destroys()).map(|(_, it)| &it.address).collect();
    let is_new = |it: &&whyplan_model::Instance| {
        it.action.destroys()
            && ![Some(&it.address), it.previous_address.as_ref()].iter().flatten().any(|it| destroyed.contains(it))
    };
    if let Some(worse) = plan.instances.iter().find(is_new) {
        return Err(prose!["this edit would destroy ", code(&worse.address)].into());
    }
    if let Some(unsure) =
        plan.instances.iter().find(|it| !it.action.destroys() && it.could_be.iter().any(|other| other.destroys()))
    {
        return Err(prose!["the provider might replace ", code(&unsure.address), " with it"].into());
    }
    // A provider may refuse arguments that describe half of one object and half of another.
    let is_half_imported = |it: &&whyplan_model::Instance| {
        let is_label = |leaf: &whyplan_model::diff::Leaf| leaf.path.top().is_some_and(whyplan_providers::is_label);
        it.importing.is_some()
            && it.action != Action::NoOp
            && !real_changes(it.before.get(), it.after.get()).iter().all(is_label)
    };
    if let Some(half) =
        plan.instances.iter().find(is_half_imported).filter(|_| finding.rule == RuleId::ImportReplacement)
    {
        return Err(prose!["other arguments of ", code(&half.address), " would still differ from the object"].into());
    }
    let (own, explanation) = (subjects(real, finding), [whyplan_explain::explain(&supposed, plan)]);
    let found = whyplan_findings::find(&supposed, &explanation);
    let is_worse = |it: &&Finding| {
        // What is destroyed either way was only hidden behind the finding that the patch ends.
        let is_old_loss = matches!(it.rule, RuleId::DestructiveChange | RuleId::DataLoss | RuleId::Outage)
            && it.subjects.iter().all(|&id| plan[id].action == Action::Delete && destroyed.contains(&plan[id].address));
        it.severity <= finding.severity.min(Severity::Warning)
            && !is_old_loss
            && subjects(plan, it).iter().any(|subject| !known.contains(subject))
    };
    let why = if found.iter().any(|it| subjects(plan, it).iter().any(|subject| own.contains(subject))) {
        "this edit alone would not end it".into()
    } else if let Some(worse) = found.iter().find(is_worse) {
        prose!["this edit would bring another finding: ", worse.title.clone()]
    } else {
        return Ok(plan.counts());
    };
    let concerned: HashSet<_> = finding.subjects.iter().chain(&finding.related).map(|&id| &real[id].address).collect();
    let is_of_same = |it: &&Finding| it.subjects.iter().any(|&id| concerned.contains(&plan[id].address));
    let rule_of = |it: &Finding| {
        let advice =
            prose!["The patch also holds the fix of the ", code(it.rule.name()), " finding that would show next."];
        it.rule.avoids_a_destroy().then(|| Attempt { advice, patch: it.patch.clone(), takes_back: false })
    };
    let left = || found.iter().filter(is_of_same);
    let seconds = left().filter_map(rule_of).chain(left().flat_map(|it| other_ways(&supposed, &explanation[0], it)));
    let pairs = seconds.filter_map(|second| paired(bundle, attempt, &supposed, second)).take(MOST_PAIRS).collect();
    Err(Failure { why, pairs })
}

/// `second` edits the files as `first` leaves them, which `supposed` holds under the same names.
fn paired(bundle: &Bundle, first: &Attempt, supposed: &Bundle, second: Attempt) -> Option<Attempt> {
    let mut patch = first.patch.clone();
    for Splice { span, text } in second.patch {
        let name = &supposed.documents.get(span.document)?.name;
        let mut edited = first.patch.iter().map(|it| it.span.document);
        let is_namesake = |id: &_| bundle.documents.get(*id).is_some_and(|it| it.name == *name);
        let document =
            bundle.documents.get(span.document).map(|_| span.document).or_else(|| edited.find(is_namesake))?;
        patch.push(Splice { span: unspliced(Span { document, ..span }, &first.patch)?, text });
    }
    let takes_back = first.takes_back || second.takes_back;
    (patch.len() > first.patch.len()).then(|| Attempt {
        advice: prose![first.advice.clone(), " ", second.advice],
        patch,
        takes_back,
    })
}

fn is_shared(bundle: &Bundle, own: &Plan, patch: &[Splice]) -> bool {
    let name = |id| bundle.documents.get(id).map(|it| &it.name);
    let others =
        bundle.plans.iter().filter(|it| it.unit != own.unit && it.later.is_none()).filter_map(|it| it.config.as_ref());
    let mut used = others.flat_map(|config| {
        config.modules.values().flat_map(|it| it.documents()).chain(config.whereabouts.documents.iter().copied())
    });
    used.any(|id| patch.iter().any(|splice| name(splice.span.document) == name(id)))
}

fn subjects(plan: &Plan, finding: &Finding) -> Vec<(RuleId, String)> {
    let addresses = finding.subjects.iter().map(|&id| plan[id].address.to_string());
    addresses.chain(finding.blocks.iter().cloned()).map(|address| (finding.rule, address)).collect()
}

/// `1 to change, nothing destroyed or replaced`
pub fn told(Counts { add, change, destroy }: Counts) -> String {
    let parts = [(add, "to add"), (change, "to change"), (destroy, "to destroy")];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{} {what}", counted(*count, "resource")))
        .collect();
    match (parts.join(", "), destroy) {
        (all, _) if all.is_empty() => "no changes".into(),
        (all, 0) => format!("{all}, and nothing destroyed or replaced"),
        (all, _) => all,
    }
}
