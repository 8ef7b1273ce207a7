//! Edits that may spare what a plan destroys. None is offered before the planner has tried it.

use whyplan_explain::{Cause, Explanation};
use whyplan_model::{Action, Bundle, Prose, Reason, Span, code, prose};

use crate::{Finding, RuleId, Splice};

pub struct Attempt {
    /// What it does, in a sentence. Empty for a rule's own fix.
    pub advice: Prose,
    pub patch: Vec<Splice>,
    pub takes_back: bool,
}

/// The best first.
pub fn other_ways(bundle: &Bundle, explanation: &Explanation, finding: &Finding) -> Vec<Attempt> {
    if !matches!(finding.rule, RuleId::DataLoss | RuleId::Outage | RuleId::DestructiveChange | RuleId::NameReuse) {
        return Vec::new();
    }
    let forcing = finding.subjects.iter().flat_map(|&id| &explanation.story(id).forcing_causes);
    let mut forcing: Vec<_> = forcing.copied().collect();
    whyplan_sort::Sort::order(&mut forcing[..]);
    forcing.dedup();
    let causes: Vec<_> = forcing.iter().map(|&at| &explanation.causes[at]).collect();
    keeping_old_values(bundle, &causes).into_iter().chain(forgetting(bundle, finding)).collect()
}

/// Puts the old text of an edit back, if it took the place of one expression.
pub fn taken_back(bundle: &Bundle, cause: &Cause) -> Option<Splice> {
    let line = |span: &Span| bundle.quotable(*span).filter(|text| !text.is_empty() && !text.contains('\n'));
    match (&cause.was[..], &cause.at[..]) {
        ([was], [at]) if cause.is_in_sources() && line(at).is_some() => {
            Some(Splice { span: *at, text: line(was)?.into() })
        }
        _ => {
            let (span, old) = cause.old_literal()?;
            let text = crate::hcl::literal(old, &bundle.secrets)?;
            // The title holds the old value only if it may be shown, and a piece of a template has no quotes.
            let is_shown = cause.title.to_string().contains(&format!("{} →", text.trim_matches('"')));
            (is_shown && line(&span)?.starts_with('"') == text.starts_with('"')).then_some(Splice { span, text })
        }
    }
}

/// Takes back only the edits that force the replacement.
fn keeping_old_values(bundle: &Bundle, causes: &[&Cause]) -> Option<Attempt> {
    let patch: Vec<_> = causes.iter().map(|cause| taken_back(bundle, cause)).collect::<Option<_>>()?;
    let names = Prose::list(
        causes.iter().filter_map(|it| it.names.first()).map(|name| code(bundle.secrets.mask_code(name))),
        3,
    );
    let advice = prose!["Keep the old value of ", names, ", and let the rest of the change go ahead."];
    (!patch.is_empty()).then_some(Attempt { advice, patch, takes_back: true })
}

/// For blocks that are gone from the root module.
fn forgetting(bundle: &Bundle, finding: &Finding) -> Option<Attempt> {
    let plan = &bundle.plans[finding.plan];
    let knows_removed = plan.tool.as_ref().and_then(|tool| tool.release()) >= Some((1, 7));
    let created: rustc_hash::FxHashSet<_> =
        plan.changes().filter(|(_, it)| it.action == Action::Create).map(|(_, it)| it.address.type_name()).collect();
    let block = |&id: &_| {
        let it: &whyplan_model::Instance = &plan[id];
        let is_gone =
            it.action == Action::Delete && matches!(it.reason, Some(Reason::NoResourceConfig | Reason::NoModule));
        // Beside a new one of its type, it may have been renamed.
        (is_gone && !created.contains(it.address.type_name())).then(|| it.address.block())
    };
    let blocks: std::collections::BTreeSet<_> = finding.subjects.iter().map(block).collect::<Option<_>>()?;
    let root = plan.config.as_ref()?.modules.get("").filter(|_| knows_removed && finding.rule == RuleId::DataLoss)?;
    let is_native = |id: &_| bundle.documents.get(*id).is_some_and(|it| it.name.ends_with(".tf"));
    let document = root
        .documents()
        .filter(|id| !plan.config.iter().any(|it| it.whereabouts.generated.contains(id)))
        .find(is_native)?;
    let end = bundle.documents.get(document)?.text.len();
    let removed =
        |block: &String| format!("\nremoved {{\n  from = {block}\n\n  lifecycle {{\n    destroy = false\n  }}\n}}\n");
    let patch = vec![Splice { span: Span { document, start: end, end }, text: blocks.iter().map(removed).collect() }];
    let advice =
        prose!["If it should only leave Terraform's care, add a ", code("removed"), " block, which keeps the object."];
    Some(Attempt { advice, patch, takes_back: false })
}
