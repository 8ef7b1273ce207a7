//! Sentences for where a chain begins.

use whyplan_model::{Action, Form, InstanceId, Mode, Prose, Reason, Value, code, prose};

use super::{Teller, fate};
use crate::what::What;
use crate::words::is_generic;
use crate::{Edit, Hop, Origin, Proof};

/// A shorter id may be equal by chance.
const SHORTEST_ID: usize = 6;
const MOST_SEARCHED: usize = 500;

impl Teller<'_> {
    /// Terraform's own reason for a change, as a sentence.
    pub(super) fn event(self, id: InstanceId, origin: Origin) -> Prose {
        let (instance, address) = (&self.plan[id], self.address(id));
        let fate = fate(instance.action);
        match origin {
            // Such a resource has no remote object: its provider drops it when it is due, or differs.
            Origin::Vanished if is_generic(instance.address.type_name()) => {
                prose![address, " has expired, is gone or no longer matches, so it is created again."]
            }
            Origin::Vanished => prose![address, " was deleted outside Terraform, so it is created again."],
            Origin::Added => prose![address, " is created, because ", self.why_added(id), "."],
            Origin::Removed => prose![address, " is destroyed, because ", self.why_removed(id), "."],
            Origin::DestroyPlan => prose![address, " is destroyed, because this is a destroy plan."],
            Origin::Forgotten => prose![
                address,
                " is dropped from the state but not destroyed, because the configuration says ",
                code("destroy = false"),
                "."
            ],
            Origin::Tainted => prose![
                address,
                " is replaced, because it is tainted: its creation failed, or someone ran ",
                code("taint"),
                "."
            ],
            Origin::Requested if instance.action == Action::Invoke => {
                prose![address, " is invoked, because ", code("-invoke"), " asked for it."]
            }
            Origin::Requested => prose![address, " is replaced, because ", code("-replace"), " asked for it."],
            Origin::Deposed => prose![
                "An old object of ",
                address,
                " ",
                fate,
                ". It was left over by a create-first replacement that failed."
            ],
            Origin::Checked => {
                prose![address, " is read again during apply, because it is in a ", code("check"), " block."]
            }
            _ if instance.reason == Some(Reason::Triggered) => {
                prose![address, " is replaced, because its ", code("replace_triggered_by"), " fired."]
            }
            _ => match &self.explanation.story(id).forces[..] {
                [] => prose![address, " ", fate, "."],
                forces => prose![
                    address,
                    " is replaced, because ",
                    Prose::list(forces.iter().map(|path| self.path(path)), 3),
                    " cannot change in place."
                ],
            },
        }
    }

    /// The edited name that an instance's `count` or `for_each` reads.
    fn decider(self, id: InstanceId) -> Option<Prose> {
        let cause = &self.explanation.causes[self.explanation.story(id).event?];
        cause.setting.as_ref().filter(|_| cause.rivals.is_empty()).map(|hop| code(&hop.name))
    }

    fn why_added(self, id: InstanceId) -> Prose {
        let plain = || "it is in the configuration but not yet in the state".into();
        self.decider(id).map_or_else(plain, |name| prose![name, " now gives it an instance"])
    }

    fn why_removed(self, id: InstanceId) -> Prose {
        let (instance, through) =
            (&self.plan[id], self.decider(id).map_or(prose![], |name| prose![", which follows ", name]));
        let address = &instance.address;
        let is_keyed = address.key().is_some() || address.module().iter().any(|step| step.key.is_some());
        let is_configured = self.plan.config.as_deref().is_some_and(|config| config.resource(address).is_some());
        match instance.reason {
            Some(Reason::NoResourceConfig) => "its block is gone from the configuration".into(),
            Some(Reason::NoModule) => prose![code(instance.address.module_text()), " is gone from the configuration"],
            Some(Reason::CountIndex) => prose!["its index is now beyond ", code("count"), through],
            Some(Reason::EachKey) => prose!["its key is no longer in ", code("for_each"), through],
            Some(Reason::WrongRepetition) => {
                prose!["its block gained, lost or swapped ", code("count"), " or ", code("for_each")]
            }
            Some(Reason::NoMoveTarget) => "it was moved to an address that is not in the configuration".into(),
            Some(Reason::Disabled) => prose![code("enabled"), " is now false"],
            // A plan made with `-destroy` is told by its blocks that have no key.
            None if is_keyed && is_configured => {
                prose!["its key is probably no longer in ", code("count"), " or ", code("for_each"), through]
            }
            _ => prose!["the configuration no longer has it, unless the plan was made with ", code("-destroy")],
        }
    }

    /// Why an instance's own arguments change it, as a sentence or two.
    pub(super) fn edits(self, id: InstanceId, edits: &[&Edit]) -> Prose {
        let (instance, story) = (&self.plan[id], self.explanation.story(id));
        let distinct = edits.chunk_by(|a, b| a.path == b.path).map(|same| same[0]);
        let (forcing, others): (Vec<&Edit>, Vec<&Edit>) = distinct.partition(|edit| edit.forces);
        let list = |edits: &[&Edit]| Prose::list(edits.iter().map(|edit| self.edit(edit)), 3);
        let main = if forcing.is_empty() { &others } else { &forcing };
        let mut text = match (&forcing[..], instance.action) {
            ([], Action::Update) if story.incoming.is_empty() => {
                prose![self.address(id), " is updated, because ", list(&others), "."]
            }
            ([], _) => prose![self.address(id), " is also edited: ", list(&others), "."],
            ([only], _) if only.after.is_unknown() => {
                prose![self.address(id), " is replaced, because ", self.edit(only), ", and cannot change in place."]
            }
            _ if story.forces_inferred => {
                prose![self.address(id), " is replaced, probably because ", list(&forcing), "."]
            }
            _ => prose![self.address(id), " is replaced, because ", list(&forcing), ", which cannot be done in place."],
        };
        if !forcing.is_empty() && !others.is_empty() {
            text.push(prose![" Also, ", list(&others), "."]);
        }
        if story.origin == Some(Origin::Drifted) {
            text.push(" That undoes a change made outside Terraform.");
        } else if let Some((edit, hop)) = main.iter().find_map(|edit| Some((edit, self.edited_name(edit)?))) {
            let subject = if edits.len() > 1 { self.path(&edit.path) } else { "The value".into() };
            let is_sure = self.explanation.causes[edit.cause].evidence != Proof::Inferred;
            let end = if hop.is_outside() { ", which can give a new result without any edit." } else { "." };
            text.push(prose![
                " ",
                subject,
                if is_sure { " comes from " } else { " probably comes from " },
                code(&hop.name),
                end
            ]);
        } else if let Some(read) = main.iter().find_map(|edit| self.read_that_gave(&edit.after)) {
            text.push(prose![" The new value is the id that ", self.address(read), " has just returned."]);
        } else if self.plan.form == Form::Text
            && main.iter().all(|edit| edit.after.is_blank() && !edit.before.is_blank())
        {
            text.push(" Unless somebody removed it, the service set the old value. If it did, try writing that value.");
        }
        text
    }

    /// A log shows the id of each data source that was read.
    fn read_that_gave(self, value: &Value) -> Option<InstanceId> {
        let id = value.as_str().filter(|id| id.len() >= SHORTEST_ID && self.plan.form == Form::Text)?;
        let reads = self.plan.all().take(MOST_SEARCHED).filter(|(_, it)| it.address.mode() == Mode::Data);
        reads.into_iter().find(|(_, it)| it.after.get().attribute("id").as_str() == Some(id)).map(|(read, _)| read)
    }

    fn edited_name(&self, edit: &Edit) -> Option<&Hop> {
        self.explanation.causes.get(edit.cause)?.setting.as_ref()
    }

    /// `` `size` changes from `"a"` to `"b"` ``.
    pub(super) fn edit(self, edit: &Edit) -> Prose {
        let (path, before, after) = (self.path(&edit.path), self.value(&edit.before), self.value(&edit.after));
        // A document cannot be read in a sentence; the diff shows what changes inside it.
        let is_plain = |value: &Value| match value {
            Value::String(text) => !text.contains(['\n', '"']),
            _ => matches!(value, Value::Null | Value::Bool(_) | Value::Number(_)),
        };
        match (&edit.before, &edit.after) {
            (_, new) if new.has_unknown() && self.plan.later.is_some() => {
                prose![path, " gets a new value from upstream"]
            }
            (_, new)
                if new.has_unknown()
                    && self.explanation.causes.get(edit.cause).is_some_and(|it| !matches!(it.what, What::Unnamed)) =>
            {
                prose![path, " changes in a part that is known"]
            }
            (_, new) if new.is_unknown() => {
                prose![path, " is computed anew in every plan, by a function such as ", code("timestamp()")]
            }
            (Value::List(old), Value::List(new)) if new.len() > old.len() => {
                prose![path, " gains ", whyplan_model::counted(new.len() - old.len(), "item")]
            }
            (Value::List(old), Value::List(new)) if new.len() < old.len() => {
                prose![path, " loses ", whyplan_model::counted(old.len() - new.len(), "item")]
            }
            (old, Value::Null) if is_plain(old) => prose![path, " goes from ", before, " to null"],
            (_, Value::Null) => prose![path, " is removed"],
            (Value::Null, new) if is_plain(new) => prose![path, " is set to ", after],
            (Value::Null, _) => prose![path, " is added"],
            (old, new) if is_plain(old) && is_plain(new) && before != after => {
                prose![path, " changes from ", before, " to ", after]
            }
            _ => prose![path, " changes"],
        }
    }

    pub(super) fn value(self, value: &Value) -> Prose {
        code(self.bundle.secrets.brief(value))
    }

    /// What happens in the state alone.
    pub(super) fn bookkeeping(self, id: InstanceId) -> Option<Prose> {
        let instance = &self.plan[id];
        let moved =
            instance.previous_address.as_ref().map(|old| prose![self.address(id), " has moved from ", code(old), "."]);
        moved.or_else(|| instance.importing.as_ref().map(|_| prose![self.address(id), " is imported."]))
    }
}
