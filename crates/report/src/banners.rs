//! What a reader must know about a plan before trusting its explanation.

use whyplan_model::{Form, PlanMode, Prose, code, counted, prose};
use whyplan_protocol::{Banner, Tone};

use crate::{Explained, names};

const MOST_CHECKS: usize = 5;

impl Explained<'_> {
    pub(crate) fn name(self) -> String {
        self.secrets().mask(&self.plan.name).into_owned()
    }

    /// A deposed object is no instance of its own.
    pub(crate) fn resource_count(self) -> usize {
        self.plan.instances.iter().filter(|instance| instance.deposed.is_none()).count()
    }

    pub(crate) fn tool(self) -> Option<String> {
        let tool = self.plan.tool.as_ref()?;
        let name = if tool.is_opentofu { "OpenTofu" } else { "Terraform" };
        Some(tool.version.iter().fold(name.to_owned(), |name, version| format!("{name} {version}")))
    }

    /// `prod.tfplan · Terraform 1.15.5 · 214 resources`
    pub(crate) fn byline(self) -> String {
        let parts = [Some(self.name()), self.tool(), Some(counted(self.resource_count(), "resource"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub(crate) fn banners(self) -> Vec<Banner> {
        let status = &self.plan.status;
        let mut banners = Vec::new();
        let mut add = |tone, text| banners.push(Banner { tone, text });
        self.about_prediction().into_iter().for_each(|banner| add(banner.tone, banner.text));
        if status.errored && !self.plan.predicted {
            add(Tone::Danger, "Planning stopped at an error. Changes may be missing, and it cannot be applied.".into());
        }
        if let finished @ 1.. = status.finished_before_error {
            let steps = prose!["The apply had finished ", counted(finished, "step"), " when it failed. "];
            add(Tone::Note, prose![steps, "Terraform does not undo them, so plan again to see what is left."]);
        }
        if self.plan.conclusions.is_some() && !self.analysis.is_snapshot {
            add(
                Tone::Note,
                "This plan is redacted. Its causes and findings were found before that, on the true values.".into(),
            );
        }
        if let Some(text) = self.self_acceptances() {
            add(Tone::Warning, text);
        }
        if status.targeted {
            let flags = prose![code("-target"), " or ", code("-exclude")];
            add(Tone::Warning, prose!["This plan was made with ", flags, ", so it may leave changes out."]);
        } else if status.incomplete && !status.errored {
            let causes = prose!["it is targeted, or some changes are deferred"];
            add(Tone::Warning, prose!["This plan is incomplete: ", causes, ". Plan again after applying it."]);
        }
        if !status.deferred.is_empty() {
            add(
                Tone::Warning,
                prose!["Deferred to a later plan: ", Prose::list(status.deferred.iter().map(code), 3), "."],
            );
        }
        if status.partial && (status.stated_counts.is_some() || self.plan.changes().next().is_some()) {
            add(Tone::Warning, self.partial());
        }
        for check in self.plan.failed_checks.iter().take(MOST_CHECKS) {
            let messages: Vec<_> = check.messages.iter().map(|message| self.secrets().mask(message)).collect();
            let said = if messages.is_empty() { ".".into() } else { format!(": {}", messages.join(" ")) };
            let address = code(self.secrets().mask(&check.address));
            add(Tone::Warning, prose!["A check failed on ", address, &*names::shortened(&said, 400)]);
        }
        if let more @ 1.. = self.plan.failed_checks.len().saturating_sub(MOST_CHECKS) {
            add(Tone::Warning, prose![counted(more, "more check"), " failed."]);
        }
        if status.mode == PlanMode::RefreshOnly {
            let text = match self.plan.form {
                Form::Json => "This JSON lists drift and no changes, so it is a refresh-only plan, or it was trimmed.",
                _ => "This is a refresh-only plan: it changes the state, and no resource.",
            };
            add(Tone::Note, text.into());
        }
        if self.plan.form == Form::Stream {
            let better = code("terraform show -json");
            add(Tone::Note, prose!["This log holds no attribute values. The saved plan or ", better, " tells more."]);
        }
        banners
    }

    fn self_acceptances(self) -> Option<Prose> {
        let own = self.findings().filter(|&(id, _)| self.analysis.is_self_accepted(id));
        let named = own.map(|(_, it)| prose!["the ", code(it.rule.name()), " ", it.severity.name()]);
        let mut named: Vec<_> = named.collect();
        named.dedup();
        let list = Prose::list(named, MOST_CHECKS);
        let advice = ". Check that someone other than its author agrees.";
        (!list.is_empty())
            .then(|| prose!["This change adds a ", code("whyplan: accept"), " comment for ", list, advice])
    }

    pub(crate) fn partial(self) -> Prose {
        let found = self.plan.counts();
        match self.plan.status.stated_counts.filter(|&stated| stated != found) {
            Some(stated) => prose![
                "This paste is partial: its ",
                code("Plan:"),
                format!(
                    " line says {} to add, {} to change and {} to destroy, ",
                    stated.add, stated.change, stated.destroy
                ),
                format!(
                    "but it shows {}, {} and {}. A cause may be in what is missing.",
                    found.add, found.change, found.destroy
                ),
            ],
            None => "This paste may be only part of a plan. A cause may be in what is missing.".into(),
        }
    }
}
