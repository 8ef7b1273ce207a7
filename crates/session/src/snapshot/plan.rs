//! Stores a plan.

use std::rc::Rc;

use whyplan_model::{
    Action, Background, Check, Counts, Diagnostic, DiagnosticKind, Drift, Form, Instance, Ledger, LedgerEntry, Outage,
    Outcome, OutputChange, Part, Plan, PlanMode, Prose, Reason, Remark, Replacement, Site, Status, Str, Tool, Trigger,
};

use super::codec::{Reader, Stored, enums, put, structs};
use super::writer::Writer;

structs! {
    Plan {
        name, form, tool, timestamp, instances, drift, outputs, variables, config, base, relevant_attributes, status,
        failed_checks, errors, said_to_recur, background, unit,
    }
    Instance {
        address, deposed, action, reason, before, after, last_read, replace_paths, previous_address, importing, dependencies,
        tainted, create_before_destroy, implied, span, remarks, triggers,
    }
    Tool { is_opentofu, version }
    Status { mode, errored, incomplete, targeted, stated_counts, partial, deferred }
    Counts { add, change, destroy }
    Drift { address, deleted, before, after, span }
    OutputChange { name as verbatim, action, before, after }
    Check { address, messages }
    Diagnostic { kind, summary, detail, addresses, site, span }
    Site { file, line, block as verbatim }
    Background { upgraded_provider, imported }
    Ledger { entries }
    LedgerEntry { name, outcome, note }
}

enums! {
    Form { Json, Saved, Text, Stream, State, Sources }
    PlanMode { Normal, Destroy, RefreshOnly }
    Action { NoOp, Read, Create, Update, Invoke, Forget, Unrecognised, Replace(order), Delete }
    Replacement { ForgetOld, CreateFirst, OrderUnknown, DestroyFirst }
    DiagnosticKind {
        Cycle, PreventDestroy, InconsistentPlan { path, planned, actual }, Other,
        InconsistentResult { path, planned, actual }, UnknownExpansion { is_count, reads, is_set_of_list },
        ProviderRemoved { provider }, NoConnection(outage), AlreadyExists, InUse, FileChanged { function },
    }
    Outage { UnknownSetting, NoSettings, Localhost, Refused }
    Remark { Marked { attribute, is_surely_same }, Rewritten { path, planned, actual } }
    Trigger { Command, Before(resource), After(resource) }
    Outcome { Unread, Unused, Joined, Read, Irrelevant }
    Part { Words(words as verbatim), Code(code as verbatim) }
}

impl Stored for Reason {
    fn put(&self, out: &mut Writer) {
        out.verbatim(self.name());
    }

    fn get(from: &mut Reader) -> Option<Reason> {
        Reason::from_name(from.text()?)
    }
}

impl Stored for Prose {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
    }

    fn get(from: &mut Reader) -> Option<Prose> {
        Vec::get(from).map(Prose)
    }
}

/// A list of dependencies is written out the first time, and after that only its number.
impl Stored for Rc<[Str]> {
    fn put(&self, out: &mut Writer) {
        let next = out.lists.len();
        let number = *out.lists.entry(self.as_ptr()).or_insert(next);
        out.number(number);
        if number == next {
            out.number(self.len());
            self.iter().for_each(|block| out.verbatim(block));
        }
    }

    fn get(from: &mut Reader) -> Option<Rc<[Str]>> {
        let number = from.number()?;
        if number == from.lists.len() {
            let list = Vec::get(from)?.into();
            from.lists.push(list);
        }
        from.lists.get(number).cloned()
    }
}
