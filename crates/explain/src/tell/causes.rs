//! Titles and summaries for causes.

use whyplan_model::{Action, InstanceId, Prose, Reason, code, counted, prose};
use whyplan_sort::Sort;

use super::{Teller, fate};
use crate::what::What;
use crate::words::is_generic;
use crate::{Cause, Edit, Origin, Proof, nouns};

impl<'a> Teller<'a> {
    /// A cause's title and detail.
    pub(super) fn cause(self, at: usize) -> (Prose, Prose) {
        let cause = &self.explanation.causes[at];
        let edits_of = |id: InstanceId| self.explanation.story(id).edits.iter().filter(move |edit| edit.cause == at);
        let is_forcing = |id: &&InstanceId| edits_of(**id).any(|edit| edit.forces);
        let edited = || cause.roots.iter().filter(|&&id| edits_of(id).next().is_some());
        let stands_alone = |id: &&InstanceId| self.explanation.story(**id).causes.len() == 1;
        let edited = edited()
            .filter(is_forcing)
            .min_by_key(|&&id| self.explanation.is_led_to(id))
            .or_else(|| edited().find(stands_alone))
            .or_else(|| edited().next());
        let first = *edited.unwrap_or(&cause.roots[0]);
        let mut edits: Vec<&Edit> = edits_of(first).collect();
        edits.order_by_key(|edit| !edit.forces);
        let story = self.explanation.story(first);
        let mut detail = match story.origin.filter(|_| story.event == Some(at)) {
            _ if !edits.is_empty() => self.edits(first, &edits),
            Some(origin) => self.event(first, origin),
            None => self.further_cause(first, cause),
        };
        match cause.roots.len() - 1 {
            0 => {}
            1 => detail.push(" The same cause directly changes 1 other resource."),
            more => detail.push(format!(" The same cause directly changes {}.", counted(more, "other resource"))),
        }
        if let Some(doubt) = story.doubts.first().filter(|_| cause.evidence == Proof::Inferred) {
            detail.push(prose![" ", doubt.clone()]);
        }
        if let Some(library) = self.explanation.libraries.iter().find(|it| cause.names.first() == Some(&it.call))
            && matches!(cause.what, What::InsideLibrary)
        {
            detail.push(prose![" No argument of ", code(&library.call), " is seen to bring this about."]);
        }
        let title = self.edit_title(&cause.what, &cause.names, cause.evidence != Proof::Inferred);
        (title.unwrap_or_else(|| self.title(cause, &edits)), detail)
    }

    /// For a cause that is neither in an instance's arguments nor its origin.
    pub(super) fn further_cause(self, id: InstanceId, cause: &Cause) -> Prose {
        let name = code(cause.names.first().map_or("", String::as_str));
        prose![self.address(id), " ", fate(self.plan[id].action), " because of the edit of ", name, "."]
    }

    fn title(self, cause: &Cause, edits: &[&Edit]) -> Prose {
        let (is_one, subject) = (cause.roots.len() == 1, self.subject(&cause.roots));
        let (is, was) = if is_one { (" is", " was") } else { (" are", " were") };
        let first = &self.plan[cause.roots[0]];
        if let Some(old) =
            cause.roots.iter().map(|&id| &self.plan[id]).find(|it| it.reason == Some(Reason::WrongRepetition))
        {
            return prose![code(old.address.block()), " now has another kind of key"];
        }
        let is_gone = |&id: &InstanceId| self.plan[id].action == Action::Delete;
        let attributes = Prose::list(edits.iter().map(|edit| self.path(&edit.path)), 2);
        match cause.origin {
            Origin::Edited if cause.roots.iter().any(is_gone) => {
                prose!["A list or a flag behind ", subject, " changed"]
            }
            Origin::Edited => prose![attributes, " changed on ", subject],
            Origin::Drifted => prose![attributes, " changed outside Terraform on ", subject],
            Origin::Vanished if is_generic(first.address.type_name()) => {
                capitalised(prose![subject, " went out of date"])
            }
            Origin::Vanished => capitalised(prose![subject, was, " deleted outside Terraform"]),
            Origin::Added => capitalised(prose![subject, is, " new"]),
            Origin::Removed => {
                match cause.roots.iter().partition::<Vec<_>, _>(|&&id| self.plan[id].action != Action::Create) {
                    (gone, new) if gone.is_empty() || new.is_empty() => capitalised(prose![subject, was, " removed"]),
                    (gone, new) => {
                        let gave = if gone.len() == 1 { " was removed, and " } else { " were removed, and " };
                        prose![self.subject(&gone), gave, self.subject(&new), " added"]
                    }
                }
            }
            Origin::DestroyPlan => "This is a destroy plan".into(),
            Origin::Forgotten => capitalised(prose![subject, is, " no longer managed"]),
            Origin::Tainted => capitalised(prose![subject, is, " tainted"]),
            Origin::Requested if first.action == Action::Invoke => {
                prose![code("-invoke"), " names ", code(&first.address)]
            }
            Origin::Requested => prose![code("-replace"), " names ", subject],
            Origin::Deposed => "A failed replacement left old objects behind".into(),
            Origin::Checked => prose!["A ", code("check"), " block reads again"],
            Origin::Unsettled
                if is_one
                    && first.action == Action::Update
                    && first.remarks.iter().any(|it| matches!(it, whyplan_model::Remark::Marked { .. }))
                    && first.before.get().same_as(first.after.get()) =>
            {
                prose!["A sensitive mark changes on ", subject]
            }
            Origin::Unsettled => {
                prose!["This input does not show why ", subject, if is_one { " changes" } else { " change" }]
            }
        }
    }

    /// `aws_subnet.app`, `3 subnets`, `12 resources in module.app`.
    fn subject(self, ids: &[InstanceId]) -> Prose {
        let addresses = || ids.iter().map(|&id| &self.plan[id].address);
        let first = &self.plan[ids[0]].address;
        let is_one_type = addresses().all(|it| it.type_name() == first.type_name());
        if ids.len() == 1 {
            return code(first);
        }
        let call = first.module().first().map(|step| &step.name);
        let place = call.filter(|_| addresses().all(|it| it.module().first().map(|step| &step.name) == call));
        let many = if is_one_type { nouns(ids.len(), first.type_name()) } else { counted(ids.len(), "resource") };
        prose![many, place.map_or(prose![], |name| prose![" in ", code(format!("module.{name}"))])]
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
