//! The answer in short: headline, causes, findings, and what else the plan does.

use rustc_hash::FxHashMap;
use whyplan_explain::HopKind;
use whyplan_model::diff::real_changes;
use whyplan_model::{Action, Address, DocumentKind, Form, Instance, Prose, Value, code, counted, prose};
use whyplan_protocol::{Capped, Drift, Output, Overview, Relocation};
use whyplan_providers::facts::drops_itself;
use whyplan_sort::Sort;

use crate::{Explained, names};

pub const MOST_LISTED: usize = 200;
const MOST_RESOURCES: usize = 20;

impl<'a> Explained<'a> {
    pub fn overview(self) -> Overview {
        Overview { plans: self.analysis.plans().map(Explained::tab).collect(), ..self.overview_without_plans() }
    }

    /// For the forms, which ask for one of every plan.
    pub(crate) fn overview_without_plans(self) -> Overview {
        let findings: Vec<_> = self.findings().take(MOST_LISTED).map(|(id, each)| self.finding(id, each)).collect();
        let causes = self.explanation.causes.iter().enumerate();
        Overview {
            plans: Vec::new(),
            plan: self.index,
            tool: self.tool(),
            resources: self.resource_count(),
            first_view: self.first_view(),
            has_units: self.analysis.has_units(),
            lacks_plan: matches!(self.plan.form, Form::State | Form::Sources) && self.plan.errors.is_empty(),
            verdict: self.verdict(),
            headline: self.headline(),
            banners: self.banners(),
            warnings: self.bundle().warnings.iter().take(MOST_LISTED).cloned().collect(),
            would_help: self.would_help(),
            errors: self.distinct_errors().into_iter().take(MOST_LISTED).collect(),
            causes: Capped::new(causes, MOST_LISTED, |(id, cause)| self.cause(id, cause)),
            minor: self.minor_lines(),
            idle_edits: self.idle_edits(),
            is_clear: self.is_clear(),
            findings,
            outputs: self.outputs(),
            drift: self.drift(),
            relocations: self.relocations(),
        }
    }

    fn would_help(self) -> Option<Prose> {
        let has_sources = self.bundle().documents.iter().any(|(_, each)| each.kind == DocumentKind::Source);
        let inferred = self.explanation.edges.iter().filter(|edge| edge.causal && !edge.evidence.is_proven());
        inferred.clone().next().filter(|_| !self.analysis.is_snapshot)?;
        let help = match self.plan.form {
            Form::Json if !has_sources => {
                let hidden = inferred.flat_map(|edge| edge.route.iter()).find(|hop| hop.kind == HopKind::HiddenLocal);
                let omitted = hidden
                    .map_or("how expressions are written".into(), |hop| prose!["locals such as ", code(&hop.name)]);
                prose![", since plan JSON omits ", omitted, ". Add the saved plan or the .tf files to follow them."]
            }
            Form::Text | Form::Stream => ". The saved plan would tell more.".into(),
            _ => return None,
        };
        Some(prose!["Some links are inferred", help])
    }

    fn outputs(self) -> Capped<Output> {
        let all = self.plan.outputs.iter().zip(&self.explanation.outputs);
        Capped::new(all.filter(|(output, _)| output.action != Action::NoOp), MOST_LISTED, |(output, story)| {
            let mut sources: Vec<_> = story.sources.iter().map(|&(id, ..)| id).collect();
            sources.order();
            sources.dedup();
            Output {
                name: output.name.to_string(),
                action: names::action(output.action),
                change: self.output_change(output),
                why: story.why.clone(),
                sources: self.resources(sources, MOST_RESOURCES),
                inferred: story.sources.iter().any(|(.., evidence)| !evidence.is_proven()),
            }
        })
    }

    pub(crate) fn output_change(self, output: &whyplan_model::OutputChange) -> String {
        let (before, after) = (self.secrets().brief(&output.before), self.secrets().brief(&output.after));
        match output.action {
            _ if output.before.is_null() && output.after.is_null() => String::new(),
            Action::Create => after,
            Action::Delete => before,
            _ => (before == after)
                .then(|| members_changed(&output.before, &output.after))
                .flatten()
                .unwrap_or_else(|| format!("{before} → {after}")),
        }
    }

    fn drift(self) -> Capped<Drift> {
        let all = self.plan.all().take_while(|_| !self.plan.drift.is_empty());
        let ids: FxHashMap<_, _> = all.map(|(id, instance)| (&instance.address, id)).collect();
        let told = self.plan.drift.iter().filter_map(|drift| Some((drift, self.what_drifted(drift)?)));
        Capped::new(told, MOST_LISTED, |(drift, what)| Drift {
            address: drift.address.to_string(),
            resource: ids.get(&drift.address).map(|&id| self.resource(id)),
            what,
        })
    }

    /// The addresses of what was changed outside Terraform. An object that its provider drops by design was not.
    pub fn drifted(self) -> impl Iterator<Item = &'a Address> {
        self.real_drift().map(|(drift, _)| &drift.address)
    }

    /// Each with the attributes that changed.
    pub(crate) fn real_drift(self) -> impl Iterator<Item = (&'a whyplan_model::Drift, Vec<whyplan_model::Path>)> {
        let is_by_design = |it: &whyplan_model::Drift| it.deleted && drops_itself(it.address.type_name());
        let real = self.plan.drift.iter().filter(move |it| !is_by_design(it) && self.what_drifted(it).is_some());
        real.map(move |drift| {
            let leaves = if drift.deleted { Vec::new() } else { self.drifted_leaves(drift) };
            (drift, leaves.into_iter().map(|leaf| leaf.path).collect())
        })
    }

    /// A new version of a provider fills in the attributes that it adds, which nobody changed.
    fn drifted_leaves(self, drift: &whyplan_model::Drift) -> Vec<whyplan_model::diff::Leaf<'_>> {
        let (mut leaves, is_upgraded) =
            (real_changes(drift.before.get(), drift.after.get()), self.plan.provider_upgrade(&drift.address).is_some());
        leaves.retain(|leaf| {
            !(is_upgraded && leaf.before.is_null() && !leaf.path.top().is_some_and(whyplan_providers::is_label))
        });
        leaves
    }

    /// None for noise: a provider reading back an empty value for a null one.
    pub(crate) fn what_drifted(self, drift: &whyplan_model::Drift) -> Option<Prose> {
        let (before, after) = (drift.before.get(), drift.after.get());
        if drift.deleted {
            return Some("Deleted outside Terraform.".into());
        } else if before.is_null() && after.is_null() {
            return Some("Changed outside Terraform.".into());
        }
        let real = self.drifted_leaves(drift).into_iter();
        let list = Prose::list(real.map(|leaf| code(self.secrets().path(&leaf.path))), 3);
        (!list.is_empty()).then(|| prose![list, " changed outside Terraform."])
    }

    fn relocations(self) -> Capped<Relocation> {
        let what = |instance: &Instance| {
            let moved = instance.previous_address.iter().map(|old| prose!["Moved from ", code(old), "."]);
            let imported = instance.importing.iter().map(|id| match id.as_str() {
                "" => "Imported.".into(),
                id => prose!["Imported from ", code(names::shortened(&self.secrets().mask(id), 200)), "."],
            });
            moved.chain(imported).reduce(|first, second| prose![first, " ", second])
        };
        let all = self.plan.all().filter_map(|(id, instance)| Some((id, what(instance)?)));
        Capped::new(all, MOST_LISTED, |(id, what)| Relocation { resource: self.resource(id), what })
    }
}

/// For collections, whose brief forms may read the same on both sides. A secret one tells nothing.
fn members_changed(before: &Value, after: &Value) -> Option<String> {
    let (noun, pairs): (_, Vec<_>) = match (before, after) {
        (Value::List(old), Value::List(new)) => ("item", old.iter().zip(new.iter()).collect()),
        (Value::Map(old), Value::Map(new)) => ("attribute", old.join(new).map(|(_, old, new)| (old, new)).collect()),
        _ => return None,
    };
    let changed: Vec<_> = pairs.into_iter().filter(|(old, new)| !old.same_as(new)).collect();
    let verb = match (changed.len(), changed.iter().all(|(_, new)| new.is_unknown())) {
        (0, _) => return None,
        (1, true) => "becomes unknown",
        (_, true) => "become unknown",
        (1, false) => "changes",
        (_, false) => "change",
    };
    Some(format!("({} {verb})", counted(changed.len(), noun)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_says_how_many_of_its_members_change() {
        let list = |items: [Value; 2]| Value::List(items.into_iter().collect());
        let before = list(["a".into(), "b".into()]);
        let told = |after: Value| members_changed(&before, &after);
        assert_eq!(told(list([Value::Unknown, Value::Unknown])).unwrap(), "(2 items become unknown)");
        assert_eq!(told(list(["a".into(), "c".into()])).unwrap(), "(1 item changes)");
        assert_eq!(told(list(["a".into(), "c".into()]).into_secret()), None);
    }
}
