//! Turns drafts into plans, with names and a word on what is missing.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Address, Counts, Drift, Form, Plan, PlanMode, Prose, Replacement, Str, code, prose};
use whyplan_secrets::Intake;

use super::copies::without_copies;
use super::implied::Roster;
use super::repeats::without_repeats;
use super::{Draft, accounting};
use crate::diff::{Block, Kind};

/// With `has_sources`, even an error that names no instance is worth a plan.
pub fn finish(name: &str, mut drafts: Vec<Draft>, has_sources: bool, intake: &mut Intake) -> Vec<Plan> {
    complete_addresses(&mut drafts);
    drafts.iter_mut().for_each(count_by_apply);
    let (drafts, others) = worth_showing(without_copies(drafts), has_sources);
    accounting::note_lost_runs(name, &drafts, &others, intake);
    let names = names(name, &drafts);
    drafts.into_iter().zip(names).map(|(draft, name)| plan(name, draft, intake)).collect()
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

/// The apply of a saved plan prints no `Plan:` line. Its stream lists the changes, and its last line counts them.
fn count_by_apply(draft: &mut Draft) {
    let Some(applied) = draft.applied_counts.filter(|_| draft.status.stated_counts.is_none()) else { return };
    let logged = draft.applies.iter().filter(|(step, _)| step.action == Action::Delete && step.done).count();
    let listed = draft.changes.iter().filter(|block| block.instance.action.destroys()).count();
    if draft.is_stream || applied.destroy > logged.max(listed) {
        (draft.status.stated_counts, draft.is_ended) = (Some(applied), true);
    }
}

/// Those that are, and the others.
fn worth_showing(drafts: Vec<Draft>, has_sources: bool) -> (Vec<Draft>, Vec<Draft>) {
    let is_all_there_is = !drafts.iter().any(Draft::has_substance);
    let shown = drafts.iter().filter(|draft| draft.has_substance());
    let mut counted: FxHashSet<Counts> = shown.filter_map(|draft| draft.status.stated_counts).collect();
    let (mut drafts, others): (Vec<_>, Vec<_>) = drafts.into_iter().partition(|draft| {
        let is_new_destroy = |counts: Counts| counts.destroy > 0 && !draft.is_quoted && counted.insert(counts);
        let is_summary = draft.status.stated_counts.is_some()
            && (is_all_there_is || draft.is_ended && !draft.is_quoted || draft.unit.is_some());
        let is_failed_run = !draft.failures.is_empty() && (draft.status.errored || has_sources && is_all_there_is);
        draft.has_substance()
            || draft.has_no_changes
            || is_failed_run
            || is_summary
            || draft.status.stated_counts.is_some_and(is_new_destroy)
    });
    drafts.dedup_by(|next, kept| {
        next.has_no_changes && kept.has_no_changes && next.unit == kept.unit && !next.has_substance()
    });
    (drafts, others)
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

fn plan(name: String, draft: Draft, intake: &mut Intake) -> Plan {
    accounting::note_stray_error(&name, &draft, intake);
    let is_cut = draft.changes.iter().any(|block| block.is_cut || block.kind == Kind::Headless)
        || draft.invocations.len() < draft.stated_invocations;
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
    let kept = old_objects_kept(&mut plan);
    let disagreement = plan
        .status
        .stated_counts
        .filter(|&stated| Counts { destroy: stated.destroy + kept, ..stated } != plan.counts());
    intake.warnings.extend(disagreement.map(|stated| disagreement_warning(&plan, stated)));
    let needs_no_count = draft.has_no_changes || draft.has_outputs_only || plan.status.mode == PlanMode::RefreshOnly;
    let has_end = plan.status.stated_counts.is_some() || draft.is_ended && !has_changes && needs_no_count;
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
    roster.add_remarks(draft.remarks);
    let failures = without_repeats(draft.failures);
    plan.errors = failures.into_iter().map(|(failure, span)| roster.pin(failure, span)).collect();
    plan.status.finished_before_error = writes.iter().filter(|(step, _)| step.done && !plan.errors.is_empty()).count();
    plan.instances = roster.instances;
    plan.add_invocations(draft.invocations);
    plan
}

/// The stream says "replace" also where the old object is left alive, and only its summary shows that.
/// Marks the replacements if it is so for all, and else returns for how many it is.
fn old_objects_kept(plan: &mut Plan) -> usize {
    let Some(stated) = plan.status.stated_counts.filter(|_| plan.form == Form::Stream) else { return 0 };
    let kept = plan.counts().destroy.saturating_sub(stated.destroy);
    let replaced: Vec<_> = plan.instances.iter_mut().filter(|instance| instance.action.is_replace()).collect();
    if kept < replaced.len() {
        return kept;
    } else if kept == replaced.len() {
        replaced.into_iter().for_each(|instance| instance.action = Action::Replace(Replacement::ForgetOld));
    }
    0
}

fn drift(Block { instance, .. }: Block) -> Drift {
    let deleted = instance.action == Action::Delete;
    Drift { address: instance.address, deleted, before: instance.before, after: instance.after, span: instance.span }
}

fn disagreement_warning(plan: &Plan, stated: Counts) -> Prose {
    let spelt = |Counts { add, change, destroy }| format!("{add} to add, {change} to change and {destroy} to destroy");
    let found = if plan.counts() == Counts::default() { "none of its blocks".into() } else { spelt(plan.counts()) };
    let stated = spelt(stated);
    prose![
        code(&plan.name),
        " is partial. Its ",
        code("Plan:"),
        format!(" line says {stated}, but the text holds {found}.")
    ]
}
