//! The overview: a card for each module, which opens in place into a frame around what it holds.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::InstanceId;
use whyplan_protocol::FoldKey;
use whyplan_sort::Sort;

use super::fold::{Folder, Holding, Opened, Parts, key_of, partition};
use crate::names::{self, Pattern};

const DEEPEST_MODULE: usize = 16;

/// How the changes of one module share cards.
#[derive(Clone, Copy, PartialEq)]
pub struct Grouping {
    pub own: Own,
    /// Beyond so many cards, the least harmful are pooled.
    pub most: usize,
}

/// The resources of the module itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Own {
    ByStory,
    ByType,
    /// By file or service.
    ByArea,
    Together,
}

/// A finding, or the start of a chain, keeps a card in sight as surely as so many destroyed resources do.
const NOTABLE: usize = 8;

/// What a module opens into.
const INSIDE: Grouping = Grouping { own: Own::ByStory, most: 32 };

impl Folder<'_> {
    /// `opened` are the modules that are open until the user folds them.
    pub fn add_groups(&mut self, grouping: Grouping, opened: &[FoldKey]) {
        self.add_level(key_of("groups"), &self.shown.changes, 0, grouping, opened);
    }

    fn add_level(&mut self, key: FoldKey, members: &[InstanceId], depth: usize, how: Grouping, opened: &[FoldKey]) {
        let plan = self.it.plan;
        let call =
            |id: InstanceId| plan[id].address.module().get(depth).filter(|_| depth < DEEPEST_MODULE).map(|it| &it.name);
        let (inner, own): (Vec<_>, Vec<_>) = members.iter().partition(|&&id| call(id).is_some());
        let story = self.story.clone();
        let is_told = |part: &Vec<InstanceId>| !story.is_empty() && part.iter().any(|id| story.contains(id));
        // One card would say nothing, so a module that holds everything is open, and is grouped as its parent would be.
        let is_wrapper = own.is_empty() && inner.iter().all(|&id| call(id) == call(inner[0]));
        let mut parts = partition(&inner, call);
        parts.extend(match how.own {
            Own::ByStory => self.by_story(&own),
            Own::ByType => partition(&own, |id| plan[id].address.type_name()),
            Own::ByArea => partition(&own, super::map::areas(self.it)),
            Own::Together => partition(&own, |_| ()),
        });
        let (mut told, rest): (Parts, Parts) = parts.into_iter().partition(is_told);
        told.extend(self.pooled(rest, how.most));
        for part in self.in_order(told) {
            let first = part[0];
            if call(first).is_none() || part.iter().any(|&id| call(id) != call(first)) {
                self.add_part(part, 0);
                continue;
            }
            let key = key_of((key, call(first)));
            if !self.is_open(key, is_wrapper || is_told(&part) || opened.contains(&key), &part) {
                self.push(key, part, 0, Holding::Module(depth));
                continue;
            }
            let mut modules = Pattern::of(plan, &part).modules;
            modules.truncate(depth + 1);
            let (frame, parent, start) = (self.frames.len(), self.frame, self.cards.len());
            self.frames.push(Opened { parent, fold: Some(key), modules, cards: start..start });
            self.frame = Some(frame);
            let inside = match (is_wrapper, is_told(&part)) {
                (true, _) => how,
                (_, true) => Grouping { own: Own::ByStory, most: 1 },
                _ => INSIDE,
            };
            self.add_level(key, &part, depth + 1, inside, opened);
            (self.frame, self.frames[frame].cards.end) = (parent, self.cards.len());
        }
    }

    /// Keeps the parts that matter most, and joins the others: those that destroy, and those that do not.
    fn pooled(&self, mut parts: Parts, most: usize) -> Parts {
        let (plan, explanation) = (self.it.plan, self.it.explanation);
        if parts.len() <= most {
            return parts;
        }
        let findings = self.it.findings().map(|(_, finding)| &finding.subjects[..]);
        let named: FxHashSet<_> = findings.chain(self.it.errors().map(|(_, subjects)| subjects)).flatten().collect();
        let destroyed = |part: &[InstanceId]| part.iter().filter(|&&id| plan[id].action.destroys()).count();
        let sets_off = |&id: &InstanceId| {
            explanation.story(id).origin.is_some() && explanation.outgoing(id).any(|edge| edge.causal)
        };
        parts.order_by_cached_key(|part| {
            let notable = [part.iter().any(|id| named.contains(id)), part.iter().any(sets_off)];
            Reverse((destroyed(part) + NOTABLE * notable.into_iter().filter(|&it| it).count(), part.len()))
        });
        let is_mixed =
            |rest: &[Vec<InstanceId>]| rest.iter().any(|it| (destroyed(it) > 0) != (destroyed(&rest[0]) > 0));
        let kept = most.saturating_sub(1);
        let rest = parts.split_off(kept.saturating_sub(usize::from(is_mixed(&parts[kept..]))));
        let (harmful, mild): (Parts, Parts) = rest.into_iter().partition(|part| destroyed(part) > 0);
        let mut pools = [harmful.concat(), mild.concat()];
        pools.iter_mut().for_each(|pool| pool.order_by_key(|&id| self.it.stories().position_of(id)));
        parts.extend(pools.into_iter().filter(|pool| !pool.is_empty()));
        parts
    }

    /// Causes before their effects, and each effect soon after its cause, so that trunks stay short.
    /// Modules may feed each other: then the one where the chains begin comes first.
    pub fn in_order(&self, mut parts: Parts) -> Parts {
        let (plan, stories) = (self.it.plan, self.it.stories());
        let least = |part: &[InstanceId], key: &dyn Fn(InstanceId) -> usize| part.iter().map(|&id| key(id)).min();
        let band = |id| stories.group_of(id).map_or(0, |group| group.band);
        let depth = |id| stories.group_of(id).map_or(0, |group| group.depth as usize);
        let harm = |id: InstanceId| names::action(plan[id].action) as usize;
        parts.order_by_cached_key(|part| (least(part, &band), least(part, &depth), least(part, &harm)));
        let places: FxHashMap<_, _> =
            (0..).zip(&parts).flat_map(|(at, part)| part.iter().map(move |id| (id, at))).collect();
        let (mut fed, mut waiting) = (vec![Vec::new(); parts.len()], vec![0_usize; parts.len()]);
        for (from, part) in parts.iter().enumerate() {
            let edges = part.iter().flat_map(|&id| &self.it.explanation.story(id).outgoing);
            let edges = edges.filter(|&&edge| self.shown.edges[edge]).map(|&edge| &self.it.explanation.edges[edge]);
            fed[from] =
                edges.filter_map(|edge| places.get(&edge.to).copied()).filter(|&to: &usize| to != from).collect();
            if self.shown.is_map {
                let graph = &self.it.explanation.graph;
                let blocks: FxHashSet<_> = part.iter().map(|&id| graph.block_of(id)).collect();
                let users = blocks
                    .into_iter()
                    .flat_map(|block| &graph[block].needed_by)
                    .filter_map(|&block| graph[block].instances.first());
                fed[from].extend(users.filter_map(|id| places.get(id).copied()).filter(|&to| to != from));
            }
            fed[from].order();
            fed[from].dedup();
            fed[from].iter().for_each(|&to| waiting[to] += 1);
        }
        let (mut order, mut is_done) = (Vec::new(), vec![false; parts.len()]);
        let mut ready: Vec<_> = (0..parts.len()).rev().filter(|&at| waiting[at] == 0).collect();
        let mut others = 0..parts.len();
        while let Some(next) = ready.pop().or_else(|| others.find(|&at| !is_done[at])) {
            is_done[next] = true;
            order.push(next);
            let mut freed = fed[next].clone();
            freed.iter().for_each(|&to| waiting[to] -= 1);
            freed.retain(|&to| waiting[to] == 0 && !is_done[to]);
            // What ends a chain goes first, or its edge would have to pass all of the next chain.
            freed.order_by_key(|&to| Reverse((!fed[to].is_empty(), to)));
            ready.extend(freed);
        }
        order.into_iter().map(|at| std::mem::take(&mut parts[at])).collect()
    }
}
