//! A scene as a Mermaid flowchart.

use whyplan_protocol::{Action, Card, Edge, EdgeKind, Look, Scene};
use whyplan_sort::Sort;

use super::inert;
use super::palette::{self, INK};
use crate::names::{number, shortened};

/// Mermaid draws nothing beyond 500 edges or 50,000 characters.
const MOST_EDGES: usize = 250;
const MOST_CARDS: usize = 120;
const LONGEST_LABEL: usize = 100;

pub fn mermaid(scene: &Scene, is_predicted: bool) -> String {
    let cards = &scene.cards[..scene.cards.len().min(MOST_CARDS)];
    let mut edges: Vec<_> = scene.edges.iter().filter(|edge| edge.from.max(edge.to) < cards.len()).collect();
    edges.order_by_key(|edge| edge.kind);
    edges.truncate(MOST_EDGES);

    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(is_predicted.then(|| "  note[\"A prediction by whyplan, not a plan by Terraform\"]".into()));
    lines.extend(scene.empty.iter().map(|empty| format!("  empty[\"{}\"]", escaped(&empty.to_string()))));
    lines.extend(cards.iter().enumerate().map(|(position, card)| node(position, card)));
    if cards.len() < scene.cards.len() || edges.len() < scene.edges.len() {
        let (cards, edges) = (scene.cards.len() - cards.len(), scene.edges.len() - edges.len());
        lines.push(format!("  cut[\"Cut to fit Mermaid: {cards} cards and {edges} edges are left out\"]"));
    }
    lines.extend(edges.iter().map(|edge| link(edge)));
    let numbered: Vec<_> = edges.iter().enumerate().collect();
    for alike in numbered.chunk_by(|(_, a), (_, b)| a.kind == b.kind) {
        let positions: Vec<_> = alike.iter().map(|(position, _)| position.to_string()).collect();
        lines.push(format!(
            "  linkStyle {} stroke:{},fill:none",
            positions.join(","),
            palette::of_edge(alike[0].1.kind).colour
        ));
    }
    for action in Action::ALL.into_iter().filter(|&action| cards.iter().any(|card| card.action == action)) {
        lines.push(format!(
            "  classDef {} fill:#fff,color:{INK},stroke:{},stroke-width:2px",
            class(action),
            palette::of_action(action)
        ));
    }
    lines.join("\n") + "\n"
}

fn node(position: usize, card: &Card) -> String {
    let counts: Vec<_> = card.counts.iter().map(|(_, count)| count.as_str()).collect();
    let (first, second) = match card.look {
        Look::Edit => (card.caption.clone(), &card.address),
        Look::Group => (counts.join(", "), &card.title),
        Look::Instances if card.action == Action::NoOp => (String::new(), &card.address),
        Look::Instances => (card.action.name().into(), &card.address),
    };
    let gap = if first.is_empty() { "" } else { "<br/>" };
    format!("  n{position}[\"{}{gap}{}\"]:::{}", escaped(&first), escaped(second), class(card.action))
}

fn link(edge: &Edge) -> String {
    let arrow = match edge.kind {
        EdgeKind::Dependency => return format!("  n{} --> n{}", edge.from, edge.to),
        EdgeKind::Replacement | EdgeKind::Trigger => "==>",
        EdgeKind::Deferral | EdgeKind::Unknown | EdgeKind::Cycle => "-.->",
        EdgeKind::Value | EdgeKind::Event => "-->",
    };
    let ends = [&edge.from_attribute, &edge.to_attribute].into_iter().filter(|name| !name.is_empty());
    let ends = escaped(&ends.cloned().collect::<Vec<_>>().join(" → "));
    let (gap, doubt) = (if ends.is_empty() { "" } else { "<br/>" }, if edge.inferred { ", inferred" } else { "" });
    let times = if edge.count > 1 { format!(" × {}", number(edge.count)) } else { String::new() };
    format!("  n{} {arrow}|\"{ends}{gap}{}{times}{doubt}\"| n{}", edge.from, edge.kind.legend(), edge.to)
}

fn class(action: Action) -> String {
    action.name().replace('-', "")
}

/// Mermaid reads labels as Markdown and HTML, with icons and maths: all but the plainest characters become entities.
fn escaped(text: &str) -> String {
    let text = inert(text);
    let characters: Vec<_> = shortened(&text, LONGEST_LABEL).chars().collect();
    let is_inside_word = |at: usize| at > 0 && characters[at - 1].is_alphanumeric();
    let spelt = characters.iter().enumerate().map(|(at, &each)| match each {
        '_' | '.' | '-' if is_inside_word(at) => each.to_string(),
        _ if each.is_alphanumeric() || " ,×→…•".contains(each) => each.to_string(),
        _ => format!("#{};", u32::from(each)),
    });
    spelt.collect()
}
