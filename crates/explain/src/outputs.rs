//! Finds the changes that a changed output reads.

use whyplan_index::{Case, Lead, NewValue, Reader, is_distinctive};
use whyplan_lang::{Env, Fault, ScopeId};
use whyplan_model::{Action, InstanceId, OutputChange, Value};
use whyplan_sort::Sort;

use crate::{Evidence, OutputStory};

const MOST_SOURCES: usize = 50;

/// Without roots and sentences.
pub(crate) fn link_output<'p>(case: &Case<'p>, reader: &mut Reader<'p>, output: &OutputChange) -> OutputStory {
    let mut story = OutputStory::default();
    if matches!(output.action, Action::NoOp | Action::Delete) || output.before.same_as(&output.after) {
        return story;
    }
    let declared = reader.new.scope(ScopeId::ROOT).module.and_then(|module| module.outputs.get(&output.name));
    let value = declared
        .map(|it| reader.new.evaluate(&it.value.expr, &Env::of(ScopeId::ROOT)).unwrap_or_else(Fault::into_unknown));
    let upstream = value.map(|value| reader.upstream(case, &[value]));
    let new_value = NewValue::of(&output.after);
    let fits = |lead: &Lead| new_value.can_come_from(lead.candidate.new_value);
    let leads = || upstream.iter().flat_map(|it| &it.reached).flat_map(|group| group.leads()).filter(fits);
    let source = |lead: Lead, evidence| (lead.candidate.instance, lead.candidate.leaf.path.clone(), evidence);
    story
        .sources
        .extend(leads().filter(|it| it.is_certain()).take(MOST_SOURCES).map(|it| source(it, Evidence::Proven)));
    if story.sources.is_empty() {
        let reached = upstream.as_ref().filter(|it| it.hidden.is_empty()).map(|it| it.reached.clone());
        for group in reached.unwrap_or_else(|| vec![case.all_changes()]) {
            output.before.each_text(&mut |text| {
                let hits = group.pool.matcher(case.plan).find_closest(text);
                let makers = hits
                    .iter()
                    .filter(|hit| is_distinctive(hit.held.original))
                    .map(|hit| group.lead(hit.held.holders[0]));
                story.sources.extend(makers.filter(fits).map(|lead| source(lead, Evidence::MatchingValue)));
            });
        }
    }
    if story.sources.is_empty() && new_value == NewValue::Unknown {
        let unknown = leads().filter(|lead| lead.candidate.new_value == NewValue::Unknown).take(20 * MOST_SOURCES);
        story.sources.extend(unknown.map(|lead| (lead.candidate.instance, Default::default(), Evidence::Reference)));
    }
    if story.sources.is_empty() && declared.is_none() {
        story.sources.extend(copied_whole(case, output).map(|id| (id, Default::default(), Evidence::MatchingValue)));
    }
    story.sources.order();
    story.sources.dedup();
    story.sources.truncate(MOST_SOURCES);
    story
}

/// The change of which an output is a copy: it has the same id, and changes in each attribute in which the output does.
fn copied_whole(case: &Case, output: &OutputChange) -> Option<InstanceId> {
    let (Value::Map(old), Value::Map(new)) = (&output.before, &output.after) else { return None };
    let id = output.before.attribute("id").as_str().filter(|id| is_distinctive(id))?;
    let mut namesakes = case.plan.changes().filter(|(_, it)| it.before.get().attribute("id").as_str() == Some(id));
    let found = namesakes.find(|(_, it)| {
        let changes = |name: &str| !it.before.get().attribute(name).same_as(it.after.get().attribute(name));
        old.join(new).all(|(name, old, new)| old.same_as(new) || changes(name))
    });
    found.map(|(instance, _)| instance)
}
