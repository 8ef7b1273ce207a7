//! What a reader must know about a plan that whyplan predicted.

use std::collections::BTreeMap;

use whyplan_model::{Action, DiagnosticKind, Instance, Prose, Unchecked, code, prose};
use whyplan_protocol::{Banner, Tone};

use crate::Explained;

const MOST_NAMED: usize = 5;

impl Explained<'_> {
    /// Nothing for a plan of Terraform's own.
    pub(crate) fn about_prediction(self) -> Vec<Banner> {
        if !self.plan.predicted {
            return Vec::new();
        }
        let label = prose![
            "whyplan predicted this plan from ",
            code(self.name()),
            ". It has not seen what changed in the cloud since. Make a real plan before you apply."
        ];
        let mut banners = vec![self.about_later().unwrap_or(Banner { tone: Tone::Note, text: label })];
        // What an error leaves unknown is no doubt about the provider.
        let is_whole = self.plan.errors.iter().all(|error| error.kind == DiagnosticKind::PreventDestroy);
        let doubtful = || self.plan.instances.iter().filter(|instance| is_whole && !instance.could_be.is_empty());
        let may_be_destroyed = |it: &&Instance| it.could_be.iter().any(|action| action.destroys());
        let groups: [(_, Vec<_>); 2] = [
            (Tone::Warning, doubtful().filter(may_be_destroyed).collect()),
            (Tone::Note, doubtful().filter(|it| !may_be_destroyed(it)).collect()),
        ];
        let start = if self.plan.later.is_some() { "Depending on the apply, " } else { "Depending on the provider, " };
        for (tone, instances) in groups.into_iter().filter(|(_, instances)| !instances.is_empty()) {
            let mut alike = BTreeMap::<_, Vec<_>>::new();
            instances.into_iter().for_each(|it| alike.entry(other_actions(it)).or_default().push(&it.address));
            let told = |(doing, all): (String, Vec<_>)| {
                prose![Prose::list(all.into_iter().map(code), MOST_NAMED), " might ", doing]
            };
            let list = Prose::list(alike.into_iter().map(told), MOST_NAMED);
            banners.push(Banner { tone, text: prose![start, list, "."] });
        }
        let gaps =
            self.plan.unchecked.iter().take(MOST_NAMED).map(|gap| Banner { tone: Tone::Warning, text: unchecked(gap) });
        banners.extend(gaps);
        banners
    }
}

/// `be updated in place or be replaced`
fn other_actions(instance: &Instance) -> String {
    let doing = |action: &Action| match action {
        Action::NoOp => "stay as it is",
        Action::Read => "be read during apply",
        Action::Create => "be created",
        Action::Update => "be updated in place",
        Action::Replace(_) => "be replaced",
        Action::Delete => "be destroyed",
        Action::Forget => "be removed from the state",
        Action::Invoke | Action::Unrecognised => "change",
    };
    let doings: Vec<_> = instance.could_be.iter().map(doing).collect();
    doings.join(" or ")
}

fn unchecked(gap: &Unchecked) -> Prose {
    match gap {
        Unchecked::Module(call) if call.is_empty() => {
            "This unit reads what changes, but its plan does not hold its sources. Pass its saved plan.".into()
        }
        Unchecked::Input(name) => {
            prose!["The input ", code(name), " reads what changes, but whyplan cannot work out its new value."]
        }
        Unchecked::Module(call) => prose![
            "An edit reaches ",
            code(call),
            ", whose sources are not at hand, so its changes are not predicted. Run ",
            code("terraform init"),
            ", and include ",
            code(".terraform/modules"),
            "."
        ],
        Unchecked::Instances(block) => {
            prose!["whyplan cannot work out the instances of ", code(block), ", so it leaves them as they are."]
        }
        Unchecked::Limit(block) => {
            prose![code(block), " is too large for whyplan to evaluate, so its changes may be missing."]
        }
    }
}
