//! Which cards and edges the selection lights up.

use whyplan_protocol::{Focus, Highlight, Question, Rect, Response, Scene, View};

use super::geometry::{grown, union};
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

    /// The card that holds the selected instance.
    pub fn selected(self) -> Option<usize> {
        self.0.filter(|(focus, ..)| matches!(focus, Focus::Resource(_) | Focus::WhatIf(_)))?.1.anchor
    }

    /// How a card stands to the selected one, among all resources.
    pub fn relation(self, position: usize) -> Option<&'static str> {
        let (_, lit, _) =
            self.0.filter(|&(.., view)| view == View::AllResources && self.selected() != Some(position))?;
        let sides = [(&lit.upstream, "needed"), (&lit.downstream, "needs it")];
        sides.into_iter().find(|(cards, _)| cards.binary_search(&position).is_ok()).map(|(_, word)| word)
    }

    /// What to bring into view.
    pub fn area(self, scene: &Scene) -> Option<Rect> {
        let (focus, lit, _) = self.0?;
        let rect = |&position: &usize| scene.cards.get(position).map(|card| card.rect);
        let area = match focus {
            Focus::Without(_) => None,
            Focus::Resource(_) | Focus::WhatIf(_) => rect(&lit.anchor?),
            Focus::Cause(_) | Focus::Finding(_) | Focus::Error(_) => lit.cards.iter().filter_map(rect).reduce(union),
        };
        // With room for the labels of its band and its module.
        area.map(|area| grown(area, 8.0, 24.0))
    }
}
