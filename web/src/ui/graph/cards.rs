//! Cards, and the bands and module frames around them.

use whyplan_protocol::{Band, Card, FoldKey, Frame, Rect, Row, Scene};
use yew::prelude::*;

use super::geometry::{overlaps, placed};
use super::keys::Cursor;
use super::lighting::Lighting;
use crate::state::{Event, Subject};
use crate::ui::icon::{self, icon};
use crate::ui::parts::{symbol, truth};
use crate::viewer::Viewer;

pub struct Cards<'a> {
    pub viewer: &'a Viewer,
    pub scene: &'a Scene,
    pub lighting: Lighting<'a>,
    pub cursor: &'a Cursor,
    pub fold: &'a Callback<(FoldKey, Rect)>,
}

impl Cards<'_> {
    pub fn draw(&self, positions: &[usize]) -> Html {
        let cards = positions.iter().filter_map(|&position| Some(self.card(position, self.scene.cards.get(position)?)));
        html! { <div class="cards">{ for cards }</div> }
    }

    pub fn surroundings(&self, area: Rect) -> Html {
        let bands = self.scene.bands.iter().filter(|band| overlaps(area, band.rect)).map(band);
        let frames = self.scene.frames.iter().filter(|frame| overlaps(area, frame.rect)).map(|it| self.frame(it));
        html! { <div class="surroundings">{ for bands }{ for frames }</div> }
    }

    fn folding(&self, key: FoldKey, rect: Rect) -> Callback<MouseEvent> {
        self.fold.reform(move |_| (key, rect))
    }

    fn frame(&self, frame: &Frame) -> Html {
        let label = match frame.fold {
            Some(key) => html! {
                <button
                    type="button"
                    class="frame-label"
                    title="Fold this module"
                    onclick={self.folding(key, frame.rect)}
                >
                    <span>{ &frame.label }</span>
                    { icon(icon::UP) }
                </button>
            },
            None => html! { <span class="frame-label"><span>{ &frame.label }</span></span> },
        };
        html! { <div class="frame" style={placed(frame.rect)}>{ label }</div> }
    }

    fn card(&self, position: usize, card: &Card) -> Html {
        let is_selected = self.lighting.selected() == Some(position);
        let class = classes!(
            "card",
            (card.count > 1).then_some("stack"),
            is_selected.then_some("selected"),
            (!self.lighting.has_card(position)).then_some("dim"),
        );
        let tabindex = if self.cursor.is_on(position) { "0" } else { "-1" };
        let act = match card.unfold.filter(|_| card.is_group) {
            Some(key) => self.folding(key, card.rect),
            None => self.viewer.on(Event::Select(Subject::Resource(card.resource))),
        };
        let cursor = self.cursor.clone();
        let onclick = move |event| {
            cursor.put(position);
            act.emit(event);
        };
        let handles = [(card.fold, "Fold", icon::MINUS), (card.unfold, "Unfold", icon::PLUS)];
        let handles = handles.into_iter().filter_map(|(key, verb, path)| {
            let (onclick, label) = (self.folding(key?, card.rect), format!("{verb} {}", card.address));
            Some(html! {
                <button type="button" {tabindex} title={verb} aria-label={label} {onclick}>{ icon(path) }</button>
            })
        });
        let flags = [
            card.has_error.then_some(("danger", "error")),
            card.has_finding.then_some(("warning", "finding")),
            self.lighting.relation(position).map(|word| ("note", word)),
        ];
        let flags = flags
            .into_iter()
            .flatten()
            .map(|(tone, word)| html! { <span class="flag" data-tone={tone}>{ word }</span> });
        html! {
            <div
                key={position}
                {class}
                style={placed(card.rect)}
                data-position={position.to_string()}
                data-address={card.address.clone()}
            >
                <button
                    type="button"
                    class="face"
                    {tabindex}
                    title={card.address.clone()}
                    aria-pressed={truth(is_selected)}
                    {onclick}
                >
                    <span class="card-head">
                        { symbol(card.action, &card.symbol) }
                        <span class="caption">{ &card.caption }</span>
                        <strong>{ &card.title }</strong>
                    </span>
                    { for card.rows.iter().map(row) }
                    <span class="flags">{ for flags }</span>
                </button>
                <span class="handles">{ for handles }</span>
            </div>
        }
    }
}

fn band(band: &Band) -> Html {
    html! { <div class="band" style={placed(band.rect)}>{ &band.label }</div> }
}

fn row(row: &Row) -> Html {
    html! { <span class="row"><code>{ &row.name }</code><span data-kind={row.kind.name()}>{ &row.note }</span></span> }
}
