//! Which cards and edges the selection lights up.

use whyplan_protocol::{Focus, Highlight, Question, Rect, Response, Scene, View};

use super::geometry::grown;
use crate::viewer::Answer;

/// With no selection, everything is lit.
#[derive(Clone, Copy, Default)]
pub struct Lighting<'a>(Option<(&'a Focus, &'a Highlight, View)>);

impl<'a> Lighting<'a> {
    /// An answer about an earlier scene lights nothing: its positions mean other cards.
    pub fn of(scene: &Scene, answer: Option<&'a Answer>) -> Lighting<'a> {
        Lighting(answer.and_then(|answer| match (answer.question(), answer.response()) {
            (Question::Highlight(spec, focus), Response::Highlight(lit)) if *spec == scene.spec => {
                Some((focus, lit, spec.view))
            }
            _ => None,
        }))
    }

    pub fn has_card(self, position: usize) -> bool {
        self.0.is_none_or(|(_, lit, _)| lit.cards.binary_search(&position).is_ok())
    }

    pub fn has_edge(self, position: usize) -> bool {
        self.0.is_none_or(|(_, lit, _)| lit.edges.binary_search(&position).is_ok())
    }

    pub fn focus(self) -> Option<&'a Focus> {
        self.0.map(|(focus, ..)| focus)
    }

    /// The card that holds the selected instance or cause.
    pub fn selected(self) -> Option<usize> {
        self.0.filter(|(focus, ..)| matches!(focus, Focus::Resource(_) | Focus::WhatIf(_) | Focus::Cause(_)))?.1.anchor
    }

    /// How a card stands to the selected one, among all resources.
    pub fn relation(self, position: usize) -> Option<&'static str> {
        let (_, lit, _) =
            self.0.filter(|&(.., view)| view == View::AllResources && self.selected() != Some(position))?;
        let sides = [(&lit.upstream, "needed"), (&lit.downstream, "needs it")];
        sides.into_iter().find(|(cards, _)| cards.binary_search(&position).is_ok()).map(|(_, word)| word)
    }

    /// The cards to bring into view, the most wanted first: the anchor, then those that follow it.
    pub fn wanted(self, scene: &Scene) -> Vec<Rect> {
        let Some((focus, lit, _)) = self.0 else { return Vec::new() };
        let others: &[usize] = match focus {
            Focus::Without(_) | Focus::Plan(_) => return Vec::new(),
            Focus::Resource(_) | Focus::WhatIf(_) => &[],
            Focus::Cause(_) | Focus::Finding(_) | Focus::Error(_) => &lit.cards,
        };
        let (before, after) = others.split_at(others.partition_point(|&position| Some(position) < lit.anchor));
        let cards = lit.anchor.iter().chain(after).chain(before).filter_map(|&position| scene.cards.get(position));
        // With room for the label of its module.
        cards.map(|card| grown(card.rect, 8.0, 12.0)).collect()
    }
}
