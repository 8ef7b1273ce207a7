//! Decides where one plan ends and the next begins.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Address, Counts, DocumentId, Mode, PlanMode, Span, Str, Tool, Trigger};

use super::Draft;
use crate::diff::{Block, Invocations, Kind};
use crate::errors::Failure;
use crate::landmark::Landmark;
use crate::progress::Progress;
use crate::recurrence::{mentions_another_run, tells_of_another_run};
use crate::scan::{Event, Found};

pub struct Splitter {
    document: DocumentId,
    done: Vec<Draft>,
    current: Draft,
    unit: Option<String>,
    tool: Option<Tool>,
    /// What a command said of the next plan: its mode, and whether it is targeted.
    command: Option<(PlanMode, bool)>,
    /// Reads and refreshes, which belong to an apply or to the next plan, as what follows will tell.
    reads: Vec<(Progress, Span)>,
    /// Lines such as `- a.b`, which count only next to other parts of a plan.
    bullets: Vec<Block>,
    /// Somebody's words stand between the last event and this one.
    after_words: bool,
    after_rerun: bool,
    /// Those words say outright that Terraform was run again.
    after_new_run: bool,
    /// For each block's name, the last finished plan that changes it.
    last_with_block: FxHashMap<Str, usize>,
}

impl Splitter {
    pub fn new(document: DocumentId, unit: Option<String>) -> Splitter {
        Splitter {
            document,
            done: Vec::new(),
            current: Draft::default(),
            unit,
            tool: None,
            command: None,
            reads: Vec::new(),
            bullets: Vec::new(),
            after_words: false,
            after_rerun: false,
            after_new_run: false,
            last_with_block: FxHashMap::default(),
        }
    }

    pub fn take(&mut self, Found { event, range, lines }: Found) {
        let span = Span { document: self.document, start: range.start, end: range.end };
        let is_quoted = lines.iter().any(|line| line.quoted);
        match event {
            Event::Words => {
                let written = lines.iter().filter(|line| !line.logged && !line.is_fence());
                self.after_words |= written.clone().any(|line| line.text.contains(char::is_alphabetic));
                self.after_rerun |= written.clone().any(|line| mentions_another_run(line.text));
                self.after_new_run |= written.clone().any(|line| tells_of_another_run(line.text));
                return self.bullets.clear();
            }
            Event::Source(_) | Event::Fragment(_) => return self.bullets.clear(),
            Event::Command { mode, targeted } => self.command = Some((mode, targeted)),
            Event::Landmark(landmark) => self.landmark(landmark, span),
            Event::Streamed => self.current.is_stream = true,
            Event::Block(mut block) => {
                block.instance.span = Some(span);
                self.block(*block, is_quoted, span);
            }
            Event::Invocations(invocations) => self.invocations(invocations, span),
            Event::Outputs(outputs) if outputs.is_empty() => {}
            Event::Outputs(outputs) => {
                let is_new = !self.current.outputs.is_empty() || self.current.is_applying();
                self.enter(is_new, span).outputs = outputs;
                self.current.is_ended = true;
            }
            Event::Progress(progress) if progress.action == Action::Read => return self.reads.push((progress, span)),
            Event::Progress(progress) => self.apply(progress, span),
            Event::Failure(failure) => self.failure(failure, span),
            Event::Remark(address, remark) => self.enter(false, span).remarks.push((address, *remark, span)),
        }
        (self.after_words, self.after_new_run) = (false, false);
    }

    pub fn has_changes(&self) -> bool {
        !self.current.changes.is_empty() || !self.last_with_block.is_empty()
    }

    pub fn finish(mut self) -> Vec<Draft> {
        if self.current.is_applying() {
            self.take_late_reads();
        } else if self.has_refreshed() {
            self.start_next();
        }
        if !self.current.has_begun() {
            self.current.refreshes.append(&mut self.reads);
        }
        self.start_next();
        self.done
    }

    fn start_next(&mut self) {
        let draft = std::mem::take(&mut self.current);
        for block in &draft.changes {
            self.last_with_block.insert(block.instance.address.local_block().into(), self.done.len());
        }
        self.done.push(draft);
    }

    /// Whether another run has begun since the current plan ended.
    fn has_refreshed(&self) -> bool {
        self.current.is_ended && self.reads.iter().any(|(read, _)| read.address.mode() == Mode::Managed)
    }

    /// The plan that an event belongs to, with the lines that led up to the event.
    fn enter(&mut self, is_new: bool, span: Span) -> &mut Draft {
        if is_new || self.has_refreshed() {
            self.start_next();
        }
        let draft = &mut self.current;
        if draft.start.is_none() {
            (draft.start, draft.unit) = (Some(span.start), self.unit.clone());
            draft.is_rerun = self.after_rerun;
        }
        if !draft.has_begun() {
            draft.tool = self.tool.clone().or(draft.tool.take());
            (draft.status.mode, draft.status.targeted) =
                self.command.take().unwrap_or((draft.status.mode, draft.status.targeted));
        }
        self.after_rerun = false;
        draft.refreshes.append(&mut self.reads);
        draft
    }

    fn landmark(&mut self, landmark: Landmark, span: Span) {
        let (has_begun, is_ended) = (self.current.has_begun(), self.current.is_ended);
        match landmark {
            Landmark::Version(tool) => self.tool = Some(tool),
            Landmark::Unit(unit) if self.unit.as_ref() == Some(&unit) => {}
            Landmark::Unit(unit) => {
                self.start_next();
                self.current.unit = Some(unit.clone());
                self.unit = Some(unit);
            }
            Landmark::Heading { section, is_opentofu, errored } => {
                let is_new =
                    has_begun || self.current.sections.last().is_some_and(|last| *last >= section) || self.has_failed();
                let draft = self.enter(is_new, span);
                draft.sections.push(section);
                draft.status.errored |= errored;
                if draft.tool.as_ref().is_none_or(|tool| is_opentofu && !tool.is_opentofu) {
                    draft.tool = Some(Tool { is_opentofu, version: None });
                }
            }
            Landmark::Summary(counts, invocations) => {
                self.accept_bullets();
                let stated = self.current.status.stated_counts;
                if is_ended && stated == Some(counts) {
                    return;
                }
                let draft = self.enter(is_ended && stated.is_some() || self.current.is_applying(), span);
                (draft.status.stated_counts, draft.stated_invocations) = (Some(counts), invocations);
                // Some comments put the line above the changes too.
                draft.is_ended = !draft.changes.is_empty() || draft.has_heading() || draft.is_stream;
            }
            Landmark::NoChanges if self.current.has_no_changes && self.reads.is_empty() => {}
            Landmark::NoChanges => {
                let draft = self.enter(has_begun, span);
                (draft.has_no_changes, draft.is_ended) = (true, true);
            }
            Landmark::NoDrift => {
                self.landmark(Landmark::NoChanges, span);
                self.current.status.mode = PlanMode::RefreshOnly;
            }
            Landmark::Mode(mode) => {
                self.current.status.mode = mode;
                self.current.is_ended |= mode == PlanMode::RefreshOnly;
            }
            Landmark::Targeted => self.current.status.targeted = true,
            Landmark::PlanningFailed => self.enter(is_ended, span).status.errored = true,
            Landmark::Applied(counts) => self.applied(counts, span),
            Landmark::OutputsOnly => self.current.has_outputs_only = true,
            Landmark::Outputs => {}
        }
    }

    fn applied(&mut self, counts: Counts, span: Span) {
        self.take_late_reads();
        self.reads.clear();
        let draft = &self.current;
        let planned =
            draft.status.stated_counts.or(draft.applied_counts).or(draft.has_no_changes.then(Counts::default));
        let is_of_another_plan = planned.is_some_and(|planned| counts.destroy > planned.destroy);
        let is_told = draft.has_begun() || draft.is_stream || counts.destroy > 0;
        if is_told {
            let draft = self.enter(is_of_another_plan, span);
            (draft.is_applied, draft.applied_counts) = (true, Some(counts));
        }
    }

    fn invocations(&mut self, Invocations { is_before, actions }: Invocations, span: Span) {
        let Some(resource) = self.current.changes.last().map(|block| &block.instance.address) else { return };
        for mut action in actions {
            let local = &action.address;
            action.address =
                Address::new(resource.module().to_vec(), Mode::Action, local.type_name(), local.name(), None);
            let trigger = if is_before { Trigger::Before } else { Trigger::After };
            (action.triggers, action.span) = (vec![trigger(resource.clone())], Some(span));
            self.current.invocations.push(action);
        }
    }

    /// Whether the current plan is only a run that stopped at an error.
    fn has_failed(&self) -> bool {
        self.current.status.errored && !self.current.failures.is_empty()
    }

    fn block(&mut self, block: Block, is_quoted: bool, span: Span) {
        let draft = &self.current;
        let is_over = draft.is_ended
            || draft.is_applying()
            || !draft.changes.is_empty() && (draft.is_quoted != is_quoted || self.after_new_run);
        match block.kind {
            Kind::Drift => {
                return self.enter(draft.has_begun() && !draft.is_stream || draft.is_ended, span).drift.push(block);
            }
            // Those of `-invoke` come after the `Plan:` line.
            Kind::Invocation => return self.enter(false, span).invocations.push(block.instance),
            Kind::Deferred => {
                let status = &mut self.enter(false, span).status;
                status.incomplete = true;
                return status.deferred.push(block.instance.address);
            }
            Kind::Bullet => {
                let last = draft.changes.last();
                let follows_flat =
                    last.map_or(draft.has_heading(), |last| matches!(last.kind, Kind::Flat | Kind::Bullet));
                if is_over || !follows_flat || self.after_words && !draft.has_heading() {
                    return self.bullets.push(block);
                }
            }
            Kind::Flat if !self.bullets.is_empty() => {
                self.bullets.push(block);
                return self.accept_bullets();
            }
            _ => {}
        }
        let is_whole_plan = draft.has_heading() && !self.after_words && block.kind == Kind::Headless;
        let draft = self.enter(is_over || draft.repeats(&block) && !is_whole_plan, span);
        draft.is_quoted = is_quoted;
        draft.add_change(block);
    }

    fn accept_bullets(&mut self) {
        for block in std::mem::take(&mut self.bullets) {
            let Some(span) = block.instance.span else { continue };
            let draft = &self.current;
            self.enter(draft.is_ended || draft.is_applying() || draft.repeats(&block), span).add_change(block);
        }
    }

    fn apply(&mut self, progress: Progress, span: Span) {
        let draft = &self.current;
        let is_foreign = !draft.lists_block_of(&progress.address) && !draft.changes.is_empty() && self.after_words;
        let is_retry = !draft.failures.is_empty() && (draft.is_applying() && self.after_words || self.after_new_run);
        let is_unplanned = progress.action == Action::Delete && draft.spares(&progress.address);
        // A comment may put the summary of an apply above its steps.
        let follows_summary =
            draft.applies.is_empty() && draft.lists_block_of(&progress.address) && !self.after_new_run;
        let is_new = draft.is_applied && !follows_summary
            || is_retry
            || is_unplanned
            || is_foreign && !draft.is_applying() && !draft.has_heading();
        if !is_new && draft.has_begun() {
            self.take_late_reads();
        }
        let draft = self.enter(is_new, span);
        draft.is_applied = false;
        draft.applies.push((progress, span));
    }

    /// Counts the waiting reads as part of the apply, unless they come with a refresh.
    fn take_late_reads(&mut self) {
        if self.reads.iter().all(|(read, _)| read.address.mode() == Mode::Data) {
            self.current.applies.append(&mut self.reads);
        }
    }

    fn failure(&mut self, failure: Failure, span: Span) {
        if self.current.is_applying() {
            self.take_late_reads();
        }
        let address = failure.addresses.first();
        let is_elsewhere =
            address.is_some_and(|address| !self.current.lists_block_of(address)) && !self.current.is_applying();
        let earlier = address.and_then(|address| self.last_with_block.get(address.local_block()));
        let draft = match earlier.filter(|_| is_elsewhere && self.current.has_begun()) {
            Some(&earlier) => &mut self.done[earlier],
            None => self.enter(self.current.has_no_changes && address.is_some(), span),
        };
        let is_planning =
            !draft.is_applying() && (draft.is_stream || !draft.has_begun() && !draft.refreshes.is_empty());
        draft.status.errored |= is_planning || failure.stops_planning() && !draft.is_applying() && !draft.is_ended;
        draft.failures.push((failure, span));
    }
}
