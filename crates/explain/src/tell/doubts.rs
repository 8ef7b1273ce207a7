//! Sentences for what an input cannot settle.

use whyplan_index::{Doubt, changed_leaves};
use whyplan_model::{Action, Fidelity, InstanceId, Plan, Prose, code, counted, prose};

use super::Teller;
use crate::edits::Misfit;

/// The input that would tell more than this one, if there is one.
pub(super) fn better_input(plan: &Plan) -> Option<&'static str> {
    let mut modules = plan.config.iter().flat_map(|config| config.modules.values());
    match plan.capabilities().lists_unchanged {
        false => Some("the saved plan"),
        true if plan.config.is_some() && modules.all(|it| it.fidelity == Fidelity::Source) => None,
        true => Some("the saved plan or the .tf files"),
    }
}

/// `verb` is what the better input would do: "settle".
pub(super) fn advice(plan: &Plan, verb: &str) -> String {
    better_input(plan).map(|input| format!(" Add {input} to {verb} it.")).unwrap_or_default()
}

pub(crate) fn misfit(plan: &Plan, misfit: Misfit) -> Prose {
    let why = match misfit {
        Misfit::NothingToCompare => {
            "its own .tf files are not at hand to compare them with. Add those, or use the saved plan"
        }
        Misfit::OtherResources => "they lack most of the resources that exist",
        Misfit::OtherValues => "they do not give the values that the resources have now",
    };
    prose!["The sources from before do not fit ", code(&plan.name), ": ", why, ". It is explained without them."]
}

pub(crate) fn too_large_to_guess(plan: &Plan) -> Prose {
    prose![
        code(&plan.name),
        " has too many changes for whyplan to weigh every guess, so some inferred links and causes are missing. Proven ones are not affected."
    ]
}

impl Teller<'_> {
    pub(super) fn doubt(self, id: InstanceId, doubt: &Doubt) -> Prose {
        let advice = advice(self.plan, "settle");
        let some_of = |lead: &str, ids: &[InstanceId]| match ids {
            [] => prose![],
            _ => prose![lead, Prose::list(ids.iter().map(|&each| self.address(each)), 3), "."],
        };
        match doubt {
            Doubt::UnknownWithoutSource(path) => {
                let end = if advice.is_empty() { " The provider may have decided it." } else { &advice };
                prose![self.path(path), " is unknown until apply, but this input does not show what makes it so.", end]
            }
            Doubt::RivalSource(local, rival) => {
                prose![
                    local.as_ref().map_or("A dynamic block".into(), code),
                    " could as well read ",
                    self.address(*rival),
                    ".",
                    advice
                ]
            }
            Doubt::Sampled(block) => {
                let block = &self.explanation.graph[*block];
                let all = counted(block.instances.len(), "instance");
                prose!["It reads many of the ", all, " of ", code(&block.address), ". Only a few are listed."]
            }
            Doubt::MorePendingChanges => "It waits for more pending changes than are listed.".into(),
            Doubt::MoreRoots(most) => format!("It has more roots than the {most} that are listed.").into(),
            Doubt::UnseenWait(suspects) => {
                prose![
                    "This input does not show what defers the read.",
                    some_of(" It may wait for any of ", suspects),
                    advice
                ]
            }
            Doubt::UnseenTrigger(suspects) => {
                prose!["No plan records which trigger fired.", some_of(" The candidates are ", suspects), advice]
            }
            Doubt::MaybeSpelling => {
                "Some of its arguments differ only as a provider may store them, so they are not counted as edits."
                    .into()
            }
            Doubt::WithheldValue => {
                prose![
                    "Plan text hides a sensitive value, so it may follow from another change rather than an edit.",
                    advice
                ]
            }
            Doubt::Exhausted(name) => {
                prose![code(name), " is too large or too deep to evaluate, so what it reads may be missed."]
            }
            Doubt::NotReproduced(name) => {
                prose![code(name), " evaluates to another value than the plan has, so what it reads is only inferred."]
            }
            Doubt::NoCauseSeen => self.why_unsettled(id, advice),
        }
    }

    fn why_unsettled(self, id: InstanceId, advice: String) -> Prose {
        let (instance, can) = (&self.plan[id], self.plan.capabilities());
        let leaves = changed_leaves(instance.before.get(), instance.after.get());
        let why = match instance.action {
            _ if !can.shows_values => "This input holds no attributes, so it cannot show a cause.",
            _ if instance.implied => "No plan in this input lists this change; only its log or its HCL shows it.",
            Action::Unrecognised => return "This version of whyplan does not know the action.".into(),
            Action::Update if !leaves.is_empty() => {
                let names = Prose::list(leaves.iter().map(|leaf| self.path(&leaf.path)), 3);
                let verb = if leaves.len() == 1 { " turns" } else { " turn" };
                return prose![
                    "Only ",
                    names,
                    verb,
                    " unknown, and no other change is seen to cause that. The provider may decide it by itself.",
                    advice
                ];
            }
            Action::Update if instance.remarks.iter().any(|it| matches!(it, whyplan_model::Remark::Marked { .. })) => {
                return "A value becomes sensitive, or stops being so, and no other change is shown.".into();
            }
            Action::Update if can.lists_unchanged => {
                return "No value differs: most likely one became sensitive, or stopped being so.".into();
            }
            Action::Replace(_) if !instance.replace_paths.is_empty() => {
                "This input does not show the old and the new value."
            }
            Action::Replace(_) => "This input does not show what forces the replacement.",
            _ => "This input does not show what changes.",
        };
        prose![why, advice]
    }
}
