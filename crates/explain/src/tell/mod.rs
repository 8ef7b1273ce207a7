//! The sentences that explain a plan. Every medium shows these, so all say the same.

mod causes;
mod chain;
mod doubts;
mod edges;
mod edits;
mod origins;

use whyplan_model::diff::changed_leaves;
use whyplan_model::{Action, Bundle, InstanceId, Path, Plan, Prose, Replacement, Value, code, prose};

pub use chain::{chain, why};
pub(crate) use doubts::{misfit, too_large_to_guess};

use crate::edits::Draft;
use crate::{Explanation, IdleEdit};

/// What sentences are made from.
#[derive(Clone, Copy)]
struct Teller<'a> {
    bundle: &'a Bundle,
    plan: &'a Plan,
    explanation: &'a Explanation,
}

/// Gives doubts, causes, outputs and the edits that change nothing their words.
pub(crate) fn word(
    bundle: &Bundle,
    plan: &Plan,
    explanation: &mut Explanation,
    (idle, behind_outputs): (Vec<Draft>, Vec<Option<Draft>>),
) {
    for (id, _) in plan.changes() {
        let teller = Teller { bundle, plan, explanation };
        let doubts = explanation.story(id).unsettled.iter().map(|doubt| teller.doubt(id, doubt)).collect();
        explanation.stories[id.index()].doubts = doubts;
    }
    let teller = Teller { bundle, plan, explanation };
    let idle_edit = |Draft { what, mut names, at, was, .. }| {
        Some(IdleEdit { title: teller.edit_title(&what, &names, true)?, name: names.swap_remove(0), at, was })
    };
    let idle_edits = idle.into_iter().filter_map(idle_edit).collect();
    let behind_outputs: Vec<_> = behind_outputs.into_iter().map(|draft| draft.and_then(idle_edit)).collect();
    let causes: Vec<_> = (0..explanation.causes.len()).map(|at| teller.cause(at)).collect();
    let outputs: Vec<_> = (0..plan.outputs.len()).map(|at| teller.output(at)).collect();
    explanation.causes.iter_mut().zip(causes).for_each(|(cause, words)| (cause.title, cause.detail) = words);
    explanation.outputs.iter_mut().zip(outputs).for_each(|(output, why)| output.why = why);
    for (output, edit) in explanation.outputs.iter_mut().zip(behind_outputs) {
        if let Some(edit) = edit.as_ref().filter(|_| output.sources.is_empty()) {
            output.why = prose!["It follows from an edit: ", edit.title.clone(), "."];
        }
        output.edit = edit;
    }
    explanation.idle_edits = idle_edits;
}

/// Drifted objects among which an output's values are looked for.
const MOST_DRIFTS: usize = 100;

impl Teller<'_> {
    fn address(self, id: InstanceId) -> Prose {
        code(&self.plan[id].address)
    }

    fn path(self, path: &Path) -> Prose {
        code(self.bundle.secrets.path(path))
    }

    /// `aws_subnet.app.id`, or just the address for an empty path.
    fn attribute(self, id: InstanceId, path: &Path) -> Prose {
        let dot = if path.is_empty() { "" } else { "." };
        code(format!("{}{dot}{}", self.plan[id].address, self.bundle.secrets.path(path)))
    }

    fn output(self, at: usize) -> Prose {
        let (output, story) = (&self.plan.outputs[at], &self.explanation.outputs[at]);
        let sources = Prose::list(story.sources.iter().map(|(id, path, _)| self.attribute(*id, path)), 3);
        let is_proven = story.sources.iter().all(|(_, _, evidence)| evidence.is_proven());
        match output.action {
            _ if !sources.is_empty() => {
                prose![if is_proven { "It reads " } else { "It probably reads " }, sources, "."]
            }
            Action::NoOp => prose![],
            Action::Create => "It is new, or had no value.".into(),
            Action::Delete => "It is gone from the configuration, or has no value now.".into(),
            _ if output.after.has_unknown() => {
                "It is unknown until apply; this input does not show what it reads.".into()
            }
            _ => match self.drift_between(&output.before, &output.after) {
                Some(attribute) => {
                    prose!["It has the old and the new value of ", attribute, ", which changed outside Terraform."]
                }
                None => {
                    "No changing resource is seen to feed it, so its expression or a variable probably changed.".into()
                }
            },
        }
    }

    fn drift_between(self, before: &Value, after: &Value) -> Option<Prose> {
        self.plan.drift.iter().take(MOST_DRIFTS).find_map(|drift| {
            let leaves = changed_leaves(drift.before.get(), drift.after.get());
            let leaf = leaves
                .iter()
                .find(|leaf| before.as_str().is_some() && leaf.before.same_as(before) && leaf.after.same_as(after))?;
            Some(code(format!("{}.{}", drift.address, self.bundle.secrets.path(&leaf.path))))
        })
    }
}

/// What happens to an instance, to follow its address.
fn fate(action: Action) -> &'static str {
    match action {
        Action::NoOp => "does not change",
        Action::Read => "is read only during apply",
        Action::Create => "is created",
        Action::Update => "is updated",
        Action::Invoke => "is invoked",
        Action::Forget => "is forgotten",
        Action::Unrecognised => "changes",
        Action::Replace(Replacement::ForgetOld) => "is created anew",
        Action::Replace(_) => "is replaced",
        Action::Delete => "is destroyed",
    }
}
