//! Turns drafts into plans, with names and a word on what is missing.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Address, Counts, Drift, Form, Plan, PlanMode, Prose, Str, code, prose};

use super::Draft;
use super::copies::without_copies;
use super::implied::Roster;
use crate::diff::{Block, Kind};
use crate::landmark::Section;

/// With `has_sources`, even an error that names no instance is worth a plan.
pub fn finish(name: &str, mut drafts: Vec<Draft>, has_sources: bool, warnings: &mut Vec<Prose>) -> Vec<Plan> {
    complete_addresses(&mut drafts);
    let drafts = worth_showing(without_copies(drafts), has_sources);
    let names = names(name, &drafts);
    drafts.into_iter().zip(names).map(|(draft, name)| plan(name, draft, warnings)).collect()
}

/// Gives a block with no `#` line the one full address that the paste has for its name, if there is just one.
fn complete_addresses(drafts: &mut [Draft]) {
    let is_headless = |block: &Block| block.kind == Kind::Headless;
    if !drafts.iter().flat_map(|draft| &draft.changes).any(is_headless) {
        return;
    }
    let mut only: FxHashMap<Str, Option<Address>> = FxHashMap::default();
    for draft in drafts.iter() {
        let listed = draft.changes.iter().chain(&draft.drift).filter(|block| !is_headless(block));
        let logged = draft.refreshes.iter().chain(&draft.applies).map(|(step, _)| &step.address);
        let blamed =
            draft.failures.iter().filter(|(failure, _)| !failure.is_local).flat_map(|(failure, _)| &failure.addresses);
        for address in listed.map(|block| &block.instance.address).chain(logged).chain(blamed) {
            let known = only.entry(address.local_block().into()).or_insert_with(|| Some(address.clone()));
            known.take_if(|known| known != address);
        }
    }
    for draft in drafts {
        let mut changes = std::mem::take(&mut draft.changes);
        for block in changes.iter_mut().filter(|block| is_headless(block)) {
            if let Some(Some(address)) = only
                .get(block.instance.address.local_block())
                .filter(|only| only.as_ref().is_some_and(|address| !draft.lists(address)))
            {
                block.instance.address = address.clone();
            }
        }
        draft.changes = changes;
    }
}

fn worth_showing(mut drafts: Vec<Draft>, has_sources: bool) -> Vec<Draft> {
    let is_all_there_is = !drafts.iter().any(Draft::has_substance);
    drafts.retain(|draft| {
        let is_summary = draft.status.stated_counts.is_some()
            && (is_all_there_is || draft.is_ended && !draft.is_quoted || draft.unit.is_some());
        let is_failed_run = !draft.failures.is_empty() && (draft.status.errored || has_sources && is_all_there_is);
        draft.has_substance() || draft.has_no_changes || is_failed_run || is_summary
    });
    drafts.dedup_by(|next, kept| {
        next.has_no_changes && kept.has_no_changes && next.unit == kept.unit && !next.has_substance()
    });
    drafts
}

/// The paste's name, then the unit and the plan's number in it where they are needed to tell plans apart.
fn names(paste: &str, drafts: &[Draft]) -> Vec<String> {
    let mut totals = FxHashMap::<_, usize>::default();
    drafts.iter().for_each(|draft| *totals.entry(&draft.unit).or_default() += 1);
    let mut numbers = FxHashMap::<_, usize>::default();
    let names = drafts.iter().map(|draft| {
        let number = *numbers.entry(&draft.unit).and_modify(|number| *number += 1).or_insert(1);
        match (draft.unit.as_deref().filter(|unit| *unit != "."), totals[&draft.unit]) {
            (None, 1) => paste.to_owned(),
            (None, _) => format!("{paste}, plan {number}"),
            (Some(unit), 1) => format!("{paste}, {unit}"),
            (Some(unit), _) => format!("{paste}, {unit}, plan {number}"),
        }
    });
    names.collect()
}

fn plan(name: String, mut draft: Draft, warnings: &mut Vec<Prose>) -> Plan {
    if is_destroy_plan(&draft) {
        draft.status.mode = PlanMode::Destroy;
    }
    let is_cut = draft.changes.iter().any(|block| block.is_cut || block.kind == Kind::Headless);
    let (has_heading, has_changes) = (draft.has_heading() || draft.is_stream, !draft.changes.is_empty());
    let mut plan = Plan {
        name,
        form: if draft.is_stream { Form::Stream } else { Form::Text },
        tool: draft.tool,
        instances: draft.changes.into_iter().map(|block| block.instance).collect(),
        drift: draft.drift.into_iter().filter(|block| block.instance.is_changing()).map(drift).collect(),
        outputs: draft.outputs,
        status: draft.status,
        unit: draft.unit,
        ..Plan::default()
    };
    let disagreement = plan.status.stated_counts.filter(|stated| *stated != plan.counts());
    warnings.extend(disagreement.map(|stated| disagreement_warning(&plan, stated)));
    let has_end = plan.status.stated_counts.is_some() || draft.is_ended && !has_changes;
    plan.status.partial = is_cut || disagreement.is_some() || !has_end;

    let mut roster = Roster::default();
    std::mem::take(&mut plan.instances).into_iter().for_each(|instance| _ = roster.add(instance));
    let (reads, writes): (Vec<_>, Vec<_>) =
        draft.applies.into_iter().partition(|(step, _)| step.action == Action::Read);
    let has_all_counted = has_end && disagreement.is_none();
    roster.add_apply_log(&writes, has_all_counted);
    // The `Plan:` line does not count reads, so only the heading shows that none was cut from the top.
    roster.add_apply_log(&reads, has_heading && !plan.status.partial);
    roster.add_refreshes(&draft.refreshes);
    let mut seen = FxHashSet::default();
    draft.failures.retain(|(failure, _)| {
        seen.insert((failure.summary.clone(), failure.detail.clone(), failure.addresses.clone()))
    });
    plan.errors = draft.failures.into_iter().map(|(failure, span)| roster.pin(failure, span)).collect();
    plan.instances = roster.instances;
    plan
}

/// Plan text does not name the mode. But from 1.1 every other deletion comes with its reason.
fn is_destroy_plan(draft: &Draft) -> bool {
    let gives_reasons = draft.tool.as_ref().and_then(|tool| tool.release()).is_none_or(|release| release >= (1, 1));
    let is_plain_deletion = |block: &Block| {
        let instance = &block.instance;
        matches!(block.kind, Kind::Change | Kind::Streamed)
            && instance.action == Action::Delete
            && instance.reason.is_none()
            && instance.deposed.is_none()
    };
    let is_whole = (draft.sections.contains(&Section::Legend) || draft.is_stream) && draft.is_ended;
    gives_reasons && is_whole && draft.changes.len() > 1 && draft.changes.iter().all(is_plain_deletion)
}

fn drift(Block { instance, .. }: Block) -> Drift {
    let deleted = instance.action == Action::Delete;
    Drift { address: instance.address, deleted, before: instance.before, after: instance.after, span: instance.span }
}

fn disagreement_warning(plan: &Plan, stated: Counts) -> Prose {
    let spelt = |Counts { add, change, destroy }| format!("{add} to add, {change} to change and {destroy} to destroy");
    let (stated, found) = (spelt(stated), spelt(plan.counts()));
    prose![
        code(&plan.name),
        " is partial. Its ",
        code("Plan:"),
        format!(" line says {stated}, but the text holds {found}.")
    ]
}
