//! Edges, and their legend. Each kind has a colour and a line style of its own; see graph.css.

use whyplan_protocol::{Edge, EdgeKind, Look, Rect, Scene, number};
use yew::prelude::*;

use super::geometry::{overlaps, placed};
use super::lighting::Lighting;
use super::outline::gather;

/// With more than these in sight, like edges are joined into one path.
const MOST_EDGES: usize = 500;

pub fn edges(scene: &Scene, lighting: Lighting, area: Rect) -> Html {
    let in_sight: Vec<(usize, &Edge)> =
        (0..).zip(&scene.edges).filter(|(_, edge)| overlaps(area, edge.bounds)).collect();
    let emphasis = |position| match (lighting.focus(), lighting.has_edge(position)) {
        (None, _) => "",
        (Some(_), true) => "lit",
        (Some(_), false) => "dim",
    };
    let paths: Html = if in_sight.len() > MOST_EDGES {
        let joined =
            gather(in_sight.iter().map(|&(at, edge)| ((edge.kind.name(), emphasis(at)), edge.path.as_str().into())));
        joined
            .into_iter()
            .map(|((kind, class), d)| html! { <path class={classes!("edge", "joined", class)} data-kind={kind} {d} /> })
            .collect()
    } else {
        in_sight.iter().map(|&(position, it)| edge(scene, position, it, emphasis(position))).collect()
    };
    let emphases: &[&str] = if lighting.focus().is_some() { &["lit", "dim"] } else { &[""] };
    html! {
        <svg class="edges" aria-hidden="true">
            <defs>
                { for scene.legend.iter().flat_map(|&kind| emphases.iter().map(move |emphasis| arrowheads(kind, emphasis))) }
            </defs>
            <g>{ paths }</g>
        </svg>
    }
}

fn edge(scene: &Scene, position: usize, edge: &Edge, emphasis: &'static str) -> Html {
    let end = |card: usize, attribute: &str| {
        let address = scene.cards.get(card).map_or("", |card| &card.address);
        if attribute.is_empty() { address.to_owned() } else { format!("{address}.{attribute}") }
    };
    let (from, to) = (end(edge.from, &edge.from_attribute), end(edge.to, &edge.to_attribute));
    let (kind, evidence) = (edge.kind.name(), if edge.inferred { "inferred" } else { "proven" });
    let times = if edge.count > 1 { format!(" × {}", number(edge.count)) } else { String::new() };
    let told = format!("{from} → {to}: {}{times} ({evidence})", edge.kind.legend());
    let is_from_edit = scene.cards.get(edge.from).is_some_and(|card| card.look == Look::Edit);
    html! {
        <path
            key={position}
            class={classes!("edge", is_from_edit.then_some("from-edit"), emphasis)}
            d={edge.path.clone()}
            marker-end={format!("url(#{kind}-{evidence}-{emphasis})")}
            data-kind={kind}
            data-evidence={evidence}
            data-from={from}
            data-to={to}
        >
            <title>{ told }</title>
        </path>
    }
}

/// How many changes each edge into a group leads to.
pub fn badges(scene: &Scene, lighting: Lighting, area: Rect) -> Html {
    let badge = |(position, edge): (usize, &Edge)| {
        let (rect, count) = edge.badge.filter(|&(rect, _)| overlaps(area, rect))?;
        let class = classes!("badge", (!lighting.has_edge(position)).then_some("dim"));
        Some(html! { <span {class} style={placed(rect)} data-kind={edge.kind.name()}>{ number(count) }</span> })
    };
    html! { <div aria-hidden="true">{ for scene.edges.iter().enumerate().filter_map(badge) }</div> }
}

/// A marker takes no style from its path, so each look of an edge has its own.
fn arrowheads(kind: EdgeKind, emphasis: &'static str) -> Html {
    let marker = |evidence: &'static str| {
        let (id, class) = (format!("{}-{evidence}-{emphasis}", kind.name()), classes!("arrowhead", emphasis));
        html! {
            <marker {id} markerUnits="userSpaceOnUse" overflow="visible" orient="auto">
                <path {class} data-kind={kind.name()} data-evidence={evidence} d="M-9 -4.5L0 0L-9 4.5z" />
            </marker>
        }
    };
    ["proven", "inferred"].into_iter().map(marker).collect()
}

pub fn legend(scene: &Scene) -> Html {
    let entry = |kind: &EdgeKind| {
        html! {
            <li>
                <svg aria-hidden="true"><path class="sample" data-kind={kind.name()} d="M0 6h24" /></svg>
                { kind.legend() }
            </li>
        }
    };
    html! {
        if !scene.legend.is_empty() {
            <ul class="legend" aria-label="Legend">
                { for scene.legend.iter().map(entry) }
                if scene.edges.iter().any(|edge| edge.inferred) {
                    <li title="The input does not prove this link. The inspector says why it is likely.">
                        <svg class="short" aria-hidden="true">
                            <path class="arrowhead" data-evidence="inferred" d="M1 1.5L10 6L1 10.5z" />
                        </svg>
                        { "inferred" }
                    </li>
                }
            </ul>
        }
    }
}
