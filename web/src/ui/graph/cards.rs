//! Cards, and the module frames around them.

use whyplan_model::counted;
use whyplan_protocol::{Card, Focus, FoldKey, Frame, Look, Rect, Row, Scene};
use yew::prelude::*;

use super::canvas::scene_of;
use super::geometry::{overlaps, placed};
use super::keys::Cursor;
use super::lighting::Lighting;
use crate::state::{Event, Subject};
use crate::ui::icon::{self, icon};
use crate::ui::parts::{pill, prose, symbol, tone, truth};
use crate::viewer::{Answer, use_viewer};

pub struct Cards<'a> {
    pub answer: &'a Answer,
    pub scene: &'a Scene,
    pub lighting: Lighting<'a>,
    pub cursor: &'a Cursor,
    pub fold: &'a Callback<(FoldKey, Rect)>,
    /// Moves the keyboard's cursor to a card.
    pub visit: &'a Callback<usize>,
}

impl Cards<'_> {
    pub fn draw(&self, positions: &[usize]) -> Html {
        let cards = positions.iter().map(|&position| self.card(position));
        html! { <div class="cards">{ for cards }</div> }
    }

    pub fn surroundings(&self, area: Rect) -> Html {
        let frames = self.scene.frames.iter().filter(|frame| overlaps(area, frame.rect)).map(|it| self.frame(it));
        html! { <div class="surroundings">{ for frames }</div> }
    }

    fn frame(&self, frame: &Frame) -> Html {
        let text = html! { <><span>{ &frame.label }</span><span class="detail">{ &frame.library }</span></> };
        let label = match frame.fold {
            Some(key) => html! {
                <button
                    type="button"
                    class="frame-label"
                    title="Fold this module"
                    onclick={folding(self.fold, key, frame.rect)}
                >
                    { text }
                    { icon(icon::UP) }
                </button>
            },
            None => html! { <span class="frame-label">{ text }</span> },
        };
        let class = classes!("frame", (!frame.library.is_empty()).then_some("library"));
        html! { <div {class} style={placed(frame.rect)}>{ label }</div> }
    }

    fn card(&self, position: usize) -> Html {
        html! {
            <CardView
                key={position}
                scene={self.answer.clone()}
                {position}
                is_selected={self.lighting.selected() == Some(position)}
                is_dim={!self.lighting.has_card(position)}
                is_tab_stop={self.cursor.position() == position}
                relation={self.lighting.relation(position)}
                fold={self.fold}
                visit={self.visit}
            />
        }
    }
}

fn folding(fold: &Callback<(FoldKey, Rect)>, key: FoldKey, rect: Rect) -> Callback<MouseEvent> {
    fold.reform(move |_| (key, rect))
}

/// All cheap to compare, so that a selection or a pan draws again only the cards that it changes.
#[derive(PartialEq, Properties)]
struct CardProps {
    scene: Answer,
    position: usize,
    is_selected: bool,
    is_dim: bool,
    is_tab_stop: bool,
    relation: Option<&'static str>,
    fold: Callback<(FoldKey, Rect)>,
    visit: Callback<usize>,
}

#[component]
fn CardView(props: &CardProps) -> Html {
    let viewer = use_viewer();
    let &CardProps { position, is_selected, .. } = props;
    let Some(card) = scene_of(&props.scene).and_then(|scene| scene.cards.get(position)) else { return Html::default() };
    let class = classes!(
        "card",
        match card.look {
            Look::Instances => (card.count > 1).then_some("stack"),
            Look::Group => Some("group"),
            Look::Edit => Some("edit"),
        },
        card.is_quiet.then_some("quiet"),
        card.is_predicted.then_some("predicted"),
        card.is_gone.then_some("gone"),
        is_selected.then_some("selected"),
        (props.is_dim || card.is_gone).then_some("dim")
    );
    let tabindex = if props.is_tab_stop { "0" } else { "-1" };
    let act = match card.choice {
        Some(Focus::Resource(id)) => viewer.on(Event::Select(Subject::Resource(id))),
        Some(Focus::Cause(id)) => viewer.on(Event::Select(Subject::Cause(id))),
        Some(Focus::Plan(plan)) => viewer.on(Event::ShowPlan(plan)),
        _ => card.unfold.map(|key| folding(&props.fold, key, card.rect)).unwrap_or_default(),
    };
    let visit = props.visit.clone();
    let onclick = move |event| {
        visit.emit(position);
        act.emit(event);
    };
    let handles = [(card.fold, "Fold", icon::MINUS), (card.unfold, "Unfold", icon::PLUS)];
    let handles = handles.into_iter().filter_map(|(key, verb, path)| {
        let (onclick, label) = (folding(&props.fold, key?, card.rect), format!("{verb} {}", card.address));
        Some(html! {
            <button type="button" {tabindex} title={verb} aria-label={label} {onclick}>{ icon(path) }</button>
        })
    });
    let flags = [
        card.has_error.then(|| ("danger", "error".into())),
        card.findings.map(|(count, worst)| (tone(worst), counted(count, "finding"))),
        props.relation.map(|word| ("note", word.into())),
    ];
    let flags =
        flags.into_iter().flatten().map(|(tone, word)| html! { <span class="flag" data-tone={tone}>{ word }</span> });
    html! {
        <div
            {class}
            style={placed(card.rect)}
            data-position={position.to_string()}
            data-address={card.address.clone()}
            data-worst={card.action.name()}
        >
            <button
                type="button"
                class="face"
                {tabindex}
                title={card.address.clone()}
                aria-pressed={card.choice.is_some().then(|| truth(is_selected))}
                aria-expanded={card.choice.is_none().then_some("false")}
                {onclick}
            >
                { content(card) }
                <span class="flags">{ for flags }</span>
            </button>
            <span class="handles">{ for handles }</span>
        </div>
    }
}

fn content(card: &Card) -> Html {
    let caption = html! { <span class="caption">{ &card.caption }</span> };
    let detail = html! { <span class="detail">{ &card.detail }</span> };
    let (symbol, title) = (symbol(card.action, &card.symbol), html! { <strong>{ &card.title }</strong> });
    match card.look {
        Look::Instances => html! {
            <><span class="card-head">{ symbol }{ caption }{ title }</span>{ for card.rows.iter().map(row) }</>
        },
        Look::Group => html! {
            <span class="card-head">
                { symbol }
                <span class="strip">{ title }{ detail }</span>
                <span class="strip">{ for card.counts.iter().map(|(action, count)| pill(*action, count)) }{ caption }</span>
            </span>
        },
        Look::Edit => html! {
            <>
                <span class="strip">{ caption }{ detail }</span>
                { for card.text.iter().map(|line| html! { <span class="wording">{ prose(line) }</span> }) }
            </>
        },
    }
}

fn row(row: &Row) -> Html {
    html! {
        <span class="row" title={row.path.clone()}>
            if row.note.is_empty() {
                <span>{ &row.name }</span>
            } else {
                <code>{ &row.name }<span class="muted">{ " " }{ &row.source }</span></code>
                <span data-kind={row.kind.name()}>{ &row.note }</span>
            }
        </span>
    }
}
