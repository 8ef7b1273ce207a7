//! What lights up for a selection.

use rustc_hash::FxHashSet;
use whyplan_model::InstanceId;
use whyplan_protocol::{Focus, Highlight, Look, Switch, View};

use super::Drawing;
use super::wires::cards_of;
use crate::Explained;

impl Drawing {
    /// None if the focus names nothing in the plan.
    pub fn highlight(&self, it: Explained, focus: &Focus) -> Option<Highlight> {
        Some(match focus {
            Focus::Plan(_) => return None,
            _ if self.scene.spec.view == View::Units => return None,
            Focus::Cause(wanted) => {
                let cause = it.explanation.causes.get(*wanted)?;
                let lit = self.light(it, cause.roots.first(), &[&cause.changes], &|each| each == *wanted);
                Highlight { anchor: lit.cards.first().copied(), ..lit }
            }
            Focus::Finding(wanted) => {
                let (_, finding) = it.findings().find(|(position, _)| position == wanted)?;
                let edges = finding.edges.iter().filter_map(|&edge| it.explanation.edges.get(edge));
                let ends = edges
                    .flat_map(|edge| [edge.from, edge.to])
                    .chain(finding.path.iter().filter_map(|stop| stop.instance));
                let all: Vec<_> = finding.subjects.iter().chain(&finding.related).copied().chain(ends).collect();
                self.light(it, finding.subjects.first(), &[&all], &|_| true)
            }
            Focus::Error(error) => {
                let (_, subjects) = it.errors().nth(*error)?;
                self.light(it, subjects.first(), &[subjects], &|_| false)
            }
            Focus::Resource(resource) => self.around(it, it.instance(*resource)?),
            Focus::WhatIf(resource) => {
                let id = it.instance(*resource)?;
                let all: Vec<_> =
                    it.replacing(id).touched.iter().map(|touched| touched.reading.to).chain([id]).collect();
                self.light(it, Some(&id), &[&all], &|_| false)
            }
            Focus::Without(switches) => {
                let stays = |cause| !switches.contains(&Switch::Cause(cause));
                self.light(it, None, &[&it.split_without(switches)?.0[1..].concat()], &stays)
            }
        })
    }

    /// A folded card stands for all its members, so the chains of all of them light up.
    fn around(&self, it: Explained, id: InstanceId) -> Highlight {
        let card = self.card_of[id.index()].map(|card| card as usize);
        let own = match card {
            Some(card) if self.scene.cards[card].look == Look::Instances => self.held[card].members.clone(),
            _ => vec![id],
        };
        let (mut above, mut below) = match self.scene.spec.view {
            View::Causes => (reach(it, &own, true), reach(it, &own, false)),
            View::AllResources | View::Units => it.neighbouring_instances(id).into(),
        };
        let others =
            |ids: &[InstanceId]| cards_of(&self.card_of, ids).into_iter().filter(|&at| Some(at) != card).collect();
        let (upstream, downstream) = (others(&above), others(&below));
        above.extend(&own);
        below.extend(&own);
        let causes: FxHashSet<_> = own.iter().flat_map(|&id| &it.explanation.story(id).causes).collect();
        let lit = self.light(it, Some(&id), &[&above, &below], &|cause| causes.contains(&cause));
        Highlight { upstream, downstream, ..lit }
    }

    /// Lights the cards of all the sets, and the edges that lie within any one of them. Lights those of
    /// the causes that start in the first set.
    fn light(
        &self,
        it: Explained,
        anchor: Option<&InstanceId>,
        sets: &[&[InstanceId]],
        has_cause: &dyn Fn(usize) -> bool,
    ) -> Highlight {
        let (mut in_sets, mut card_in_sets) = (vec![0_u8; self.card_of.len()], vec![0_u8; self.held.len()]);
        for (bit, set) in sets.iter().enumerate() {
            set.iter().for_each(|id| in_sets[id.index()] |= 1 << bit);
            cards_of(&self.card_of, *set).into_iter().for_each(|card| card_in_sets[card] |= 1 << bit);
        }
        // An edge that leads to no change stands for no link of the explanation.
        let joins_cards =
            |edge: &whyplan_protocol::Edge| edge.count == 0 && card_in_sets[edge.from] & card_in_sets[edge.to] != 0;
        let mut lit: Vec<_> = self.scene.edges.iter().map(joins_cards).collect();
        for &(edge, wire) in &self.carried {
            let edge = &it.explanation.edges[edge];
            lit[wire] |= in_sets[edge.from.index()] & in_sets[edge.to.index()] != 0;
        }
        for &(_, _, wire) in
            self.started.iter().filter(|&&(cause, id, _)| in_sets[id.index()] & 1 != 0 && has_cause(cause))
        {
            lit[wire] = true;
            card_in_sets[self.scene.edges[wire].from] = 1;
        }
        Highlight {
            cards: (0..self.held.len()).filter(|&card| card_in_sets[card] != 0).collect(),
            edges: (0..lit.len()).filter(|&edge| lit[edge]).collect(),
            anchor: cards_of(&self.card_of, anchor).pop(),
            ..Highlight::default()
        }
    }
}

/// All that causes `from`, or all that it causes.
fn reach(it: Explained, from: &[InstanceId], upwards: bool) -> Vec<InstanceId> {
    let mut seen = vec![false; it.plan.instances.len()];
    let (mut reached, mut pending) = (Vec::new(), from.to_vec());
    while let Some(id) = pending.pop() {
        let story = it.explanation.story(id);
        for &edge in if upwards { &story.incoming } else { &story.outgoing } {
            let edge = &it.explanation.edges[edge];
            let next = if upwards { edge.from } else { edge.to };
            if !std::mem::replace(&mut seen[next.index()], true) {
                reached.push(next);
                pending.push(next);
            }
        }
    }
    reached
}
