//! Titles and summaries for causes.

use whyplan_model::{Action, InstanceId, Key, Prose, Reason, Value, code, counted, prose};
use whyplan_sort::Sort;

use super::Teller;
use crate::words::is_generic;
use crate::{Cause, Edit, Hop, Origin, Role, noun, nouns};

impl<'a> Teller<'a> {
    /// A cause's title and detail.
    pub(super) fn cause(self, at: usize) -> (Prose, Prose) {
        let cause = &self.explanation.causes[at];
        let edits_of = |id: InstanceId| self.explanation.story(id).edits.iter().filter(move |edit| edit.cause == at);
        let edited = cause.roots.iter().copied().find(|&id| edits_of(id).next().is_some());
        let first = edited.unwrap_or(cause.roots[0]);
        let mut edits: Vec<&Edit> = edits_of(first).collect();
        edits.order_by_key(|edit| !edit.forces);
        if let Some(hop) = &cause.setting {
            let all: Vec<_> = cause.roots.iter().flat_map(|&id| edits_of(id)).collect();
            return self.through_setting(cause, hop, &all);
        }
        let mut detail = if edits.is_empty() { self.event(first, cause.origin) } else { self.edits(first, &edits) };
        if let Some(&old) = cause.roots.iter().find(|&&id| self.plan[id].reason == Some(Reason::WrongRepetition)) {
            return (
                prose!["The instances of ", code(self.plan[old].address.local_block()), " are keyed anew"],
                self.event(old, Origin::Removed),
            );
        }
        let dropped = cause.roots.iter().find(|&&id| edited.is_some() && self.plan[id].action == Action::Delete);
        if let Some(&dropped) = dropped {
            detail.push(prose![" ", self.event(dropped, Origin::Removed)]);
            return (prose!["The list behind ", self.subject(cause), " got shorter"], detail);
        }
        if cause.roots.len() > 1 {
            detail.push(format!(
                " {} more {} alike.",
                cause.roots.len() - 1,
                if cause.roots.len() == 2 { "starts" } else { "start" }
            ));
        }
        if let Some(doubt) = self.explanation.story(first).doubts.first() {
            detail.push(prose![" ", doubt.clone()]);
        }
        let is_varied =
            |&id: &InstanceId| edits_of(id).any(|other| edits.iter().take(32).all(|edit| edit.path != other.path));
        if cause.origin == Origin::Edited && cause.roots.iter().skip(1).any(is_varied) {
            return (prose!["Like edits changed ", self.subject(cause)], detail);
        }
        (self.title(cause, &edits), detail)
    }

    fn title(self, cause: &Cause, edits: &[&Edit]) -> Prose {
        let (is_one, subject) = (cause.roots.len() == 1, self.subject(cause));
        let (is, was) = if is_one { (" is", " was") } else { (" are", " were") };
        let is_doubtful = !self.explanation.story(cause.roots[0]).doubts.is_empty()
            && edits.iter().all(|edit| !edit.forces && edit.before.is_blank());
        let attributes = Prose::list(edits.iter().map(|edit| self.path(&edit.path)), 2);
        match cause.origin {
            Origin::Edited if is_doubtful => prose![attributes, " may have changed on ", subject],
            Origin::Edited => prose![attributes, " changed on ", subject],
            Origin::Drifted => prose![attributes, " changed outside Terraform on ", subject],
            Origin::Vanished if is_generic(self.plan[cause.roots[0]].address.type_name()) => {
                capitalised(prose![subject, " went out of date"])
            }
            Origin::Vanished => capitalised(prose![subject, was, " deleted outside Terraform"]),
            Origin::Added => capitalised(prose![subject, is, " new"]),
            Origin::Removed => capitalised(prose![subject, was, " removed"]),
            Origin::DestroyPlan => "This is a destroy plan".into(),
            Origin::Forgotten => capitalised(prose![subject, is, " no longer managed"]),
            Origin::Tainted => capitalised(prose![subject, is, " tainted"]),
            Origin::Requested => prose![code("-replace"), " names ", subject],
            Origin::Deposed => "A failed replacement left old objects behind".into(),
            Origin::Checked => prose!["A ", code("check"), " block reads again"],
            Origin::Unsettled => prose!["Something not shown here sets off ", subject],
        }
    }

    /// `the subnet app`, `3 subnets`, `12 resources in module.app`.
    fn subject(self, cause: &Cause) -> Prose {
        let addresses = || cause.roots.iter().map(|&id| &self.plan[id].address);
        let first = &self.plan[cause.roots[0]].address;
        let is_one_type = addresses().all(|it| it.type_name() == first.type_name());
        if cause.roots.len() == 1 && is_generic(first.type_name()) {
            return code(first.relative());
        }
        if cause.roots.len() == 1 {
            let name = &first.relative()[first.local_block().len() - first.name().len()..];
            let data = if first.mode() == whyplan_model::Mode::Data { " lookup" } else { "" };
            let label = match first.module().last() {
                Some(step) if first.name() == "this" && matches!(first.key(), None | Some(Key::Index(0))) => {
                    prose!["of ", code(format!("module.{}", step.name))]
                }
                _ => code(name),
            };
            return prose!["the ", noun(first.type_name()), data, " ", label];
        }
        let call = first.module().first().map(|step| &step.name);
        let place = call.filter(|_| addresses().all(|it| it.module().first().map(|step| &step.name) == call));
        let many = if is_one_type {
            nouns(cause.roots.len(), first.type_name())
        } else {
            counted(cause.roots.len(), "resource")
        };
        prose![many, place.map_or(prose![], |name| prose![" in ", code(format!("module.{name}"))])]
    }

    /// No input records a setting's old value, or whether it or the expression was edited.
    fn through_setting(self, cause: &Cause, hop: &Hop, edits: &[&Edit]) -> (Prose, Prose) {
        let readings: Vec<_> =
            edits.iter().filter_map(|edit| Some((*edit, edit.settings.iter().find(|it| it.hop == *hop)?))).collect();
        let value = readings.first().and_then(|(_, setting)| setting.value.as_ref());
        let is_whole = readings.iter().all(|(_, it)| it.value.as_ref() == value && it.is_whole);
        let mut detail = prose!["These ", counted(cause.changes.len(), "change"), " enter through ", code(&hop.name)];
        if let Some(value) = value.filter(|value| is_whole && !matches!(value, Value::Secret(_))) {
            detail.push(prose![", now ", self.value(value)]);
            if let Some((edit, _)) =
                readings.iter().find(|(edit, setting)| setting.bare && edit.before.as_str().is_some())
            {
                detail.push(prose![" and before ", self.value(&edit.before)]);
            }
        }
        detail.push(". This is inferred: a plan does not record what was edited.");
        let shows = readings.iter().any(|(_, setting)| setting.role == Role::Shows);
        (prose![code(&hop.name), if shows { " changed" } else { " probably changed" }], detail)
    }
}

fn capitalised(mut title: Prose) -> Prose {
    if let Some(whyplan_model::Part::Words(words)) = title.0.first_mut()
        && let Some(first) = words.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    title
}
