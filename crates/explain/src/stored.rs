//! An explanation that was stored in a shared file.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use whyplan_index::Inventory;
use whyplan_model::{Instance, InstanceId, Plan};
use whyplan_sort::Sort;

use crate::what::What;
use crate::{BlockGraph, Cause, Explanation, Story};

impl Explanation {
    /// Makes a stored one ready for use. None if it does not fit the plan, as after an edit of the file.
    pub fn restored(mut self, plan: &Plan) -> Option<Explanation> {
        self.fits(plan).then(|| {
            let config = plan.config.clone().unwrap_or_default();
            self.graph = BlockGraph::new(plan, &Inventory::new(plan), &whyplan_lang::Graph::new(&config));
            self
        })
    }

    fn fits(&self, plan: &Plan) -> bool {
        let are_there = |ids: &[InstanceId]| ids.iter().all(|id| id.index() < plan.instances.len());
        if self.stories.len() != plan.instances.len() || !are_there(&self.order) {
            return false;
        }
        let mut positions = vec![None; plan.instances.len()];
        self.order.iter().enumerate().for_each(|(position, id)| positions[id.index()] = Some(position));
        let story_fits = |((id, instance), story): ((InstanceId, &Instance), &Story)| {
            let of_edits = story.edits.iter().map(|edit| &edit.cause);
            let causes = story.causes.iter().chain(&story.event).chain(&story.further_causes).chain(of_edits);
            causes.chain(&story.forcing_causes).all(|&cause| cause < self.causes.len())
                && story.incoming.iter().all(|&edge| self.edges.get(edge).is_some_and(|edge| edge.to == id))
                && story.outgoing.iter().all(|&edge| self.edges.get(edge).is_some_and(|edge| edge.from == id))
                && are_there(&story.roots)
                && instance.is_changing() == positions[id.index()].is_some()
        };
        let cause_fits = |cause: &Cause| {
            are_there(&cause.roots) && are_there(&cause.changes) && cause.effects.len() == cause.changes.len()
        };
        let lists_each_edge_once = |of: fn(&Story) -> &Vec<usize>| {
            let mut listed: Vec<usize> = self.stories.iter().flat_map(of).copied().collect();
            listed.order();
            listed.into_iter().eq(0..self.edges.len())
        };
        lists_each_edge_once(|story| &story.incoming)
            && lists_each_edge_once(|story| &story.outgoing)
            && self.edges.iter().all(|edge| {
                are_there(&[edge.from, edge.to]) && positions[edge.from.index()] < positions[edge.to.index()]
            })
            && plan.all().zip(&self.stories).all(story_fits)
            && self.causes.iter().all(cause_fits)
            && self.outputs.len() == plan.outputs.len()
            && self.outputs.iter().all(|it| are_there(&it.roots) && it.sources.iter().all(|(id, ..)| are_there(&[*id])))
    }
}

/// Most instances do not change, and have an empty story.
pub mod sparse {
    use super::*;

    pub fn serialize<S: Serializer>(stories: &[Story], out: S) -> Result<S::Ok, S::Error> {
        let is_told = |story: &&Story| !story.causes.is_empty() || !story.outgoing.is_empty() || story.origin.is_some();
        out.collect_seq(stories.iter().map(|story| Some(story).filter(is_told)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Story>, D::Error> {
        Ok(Vec::<Option<Story>>::deserialize(from)?.into_iter().map(Option::unwrap_or_default).collect())
    }
}

/// Once a cause has its words, only this much of what happened is still asked for.
pub mod what {
    use super::*;

    #[derive(Serialize, Deserialize)]
    enum Kind {
        Unnamed,
        Named,
        Renamed,
    }

    pub fn serialize<S: Serializer>(what: &What, out: S) -> Result<S::Ok, S::Error> {
        let kind = match what {
            What::Unnamed => Kind::Unnamed,
            What::Renamed => Kind::Renamed,
            _ => Kind::Named,
        };
        kind.serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<What, D::Error> {
        Ok(match Kind::deserialize(from)? {
            Kind::Unnamed => What::Unnamed,
            Kind::Named => What::Suspected,
            Kind::Renamed => What::Renamed,
        })
    }
}
