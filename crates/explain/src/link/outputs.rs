//! Finds the changes that a changed output reads.

use whyplan_model::{Action, OutputChange};
use whyplan_sort::Sort;

use super::Linker;
use super::matching::is_distinctive;
use super::pool::Supply;
use crate::flow::Env;
use crate::leaves::Novelty;
use crate::scopes::ROOT;
use crate::{Evidence, OutputStory};

const MOST_SOURCES: usize = 50;

impl<'p> Linker<'p> {
    /// Without roots and sentences.
    pub(super) fn link_outputs(&mut self) -> Vec<OutputStory> {
        self.plan.outputs.iter().map(|output| self.link_output(output)).collect()
    }

    fn link_output(&mut self, output: &OutputChange) -> OutputStory {
        let mut story = OutputStory::default();
        if matches!(output.action, Action::NoOp | Action::Delete) || output.before.same_as(&output.after) {
            return story;
        }
        let declared = self.flow.scopes[ROOT].module.and_then(|module| module.outputs.get(&output.name));
        let value = declared.map(|declared| self.flow.eval(&declared.value.expr, &mut Env::of_scope(ROOT)));
        let supply = value.map(|value| self.supply(&[value]));
        let novelty = Novelty::of(&output.after);
        let picks = || {
            supply
                .iter()
                .flat_map(|it| &it.offers)
                .flat_map(|offer| offer.picks())
                .filter(|pick| novelty.can_come_from(pick.candidate.novelty))
        };
        let source =
            |pick: super::pool::Pick, evidence| (pick.candidate.instance, pick.candidate.leaf.path.clone(), evidence);
        story.sources.extend(
            picks().filter(|pick| pick.is_certain()).take(MOST_SOURCES).map(|pick| source(pick, Evidence::Proven)),
        );

        let is_hidden = supply.as_ref().is_none_or(|Supply { hidden, .. }| !hidden.is_empty());
        let offers =
            if is_hidden { vec![self.whole_plan()] } else { supply.iter().flat_map(|it| it.offers.clone()).collect() };
        if story.sources.is_empty() {
            output.before.each_text(&mut |text| {
                for offer in &offers {
                    let hits = offer.pool.matcher(self.plan).find_closest(text);
                    let makers = hits
                        .iter()
                        .filter(|hit| is_distinctive(hit.held.original))
                        .map(|hit| offer.pick(hit.held.holders[0]));
                    let fitting = makers.filter(|pick| novelty.can_come_from(pick.candidate.novelty));
                    story.sources.extend(fitting.map(|pick| source(pick, Evidence::MatchingValue)));
                }
            });
        }
        if story.sources.is_empty() && novelty == Novelty::Unknown {
            let unknown = picks().filter(|pick| pick.candidate.novelty == Novelty::Unknown).take(20 * MOST_SOURCES);
            story
                .sources
                .extend(unknown.map(|pick| (pick.candidate.instance, Default::default(), Evidence::Reference)));
        }
        story.sources.order();
        story.sources.dedup();
        story.sources.truncate(MOST_SOURCES);
        story
    }
}
