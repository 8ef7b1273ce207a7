//! Draws a prediction over the scene of the real plan, so that each card keeps its place and what goes stays in sight.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{Cause, nouns};
use whyplan_model::{Instance, InstanceId};
use whyplan_protocol::{Action, Card, Edge, EdgeKind, Focus, Look, ResourceId, Row, Scene, SceneSpec, View};

use super::cards::Draft;
use super::fold::{Folder, Held, Holding};
use super::place::legend;
use super::shown::Shown;
use super::{Drawing, Sketch, fit};
use crate::Explained;

/// Whether a scene shows the whole story, as only then it has the same cards for both plans.
pub fn is_whole_story(spec: &SceneSpec) -> bool {
    spec.view == View::Causes && spec.show.is_none() && spec.only.is_none() && spec.path_to.is_none()
}

impl Explained<'_> {
    /// None if the prediction has a change, a cause or an edge for which the real scene has no place, or if
    /// it cannot be sure of what goes.
    pub fn draw_over(self, real: Explained, drawn: &Drawing) -> Option<Drawing> {
        let is_in_doubt = |it: &Instance| !it.is_changing() && !it.could_be.is_empty();
        if !self.plan.errors.is_empty()
            || !self.plan.unchecked.is_empty()
            || self.plan.instances.iter().any(is_in_doubt)
        {
            return None;
        }
        let shown = Shown::new(self, &drawn.scene.spec);
        let ids: FxHashMap<_, _> = self.plan.all().map(|(id, it)| ((&it.address, &it.deposed), id)).collect();
        let moved = self.plan.all().filter_map(|(id, it)| Some(((it.previous_address.as_ref()?, &it.deposed), id)));
        let ids: FxHashMap<_, _> = moved.chain(ids).collect();
        let twin = |id: &InstanceId| ids.get(&(&real.plan[*id].address, &real.plan[*id].deposed)).copied();
        let held = self.refilled(real, &shown, &drawn.held, &twin)?;

        let has_content =
            |it: &Held| !it.members.is_empty() || matches!(&it.holding, Holding::Causes(all) if !all.is_empty());
        let places: Vec<_> = (0..held.len()).filter(|&at| has_content(&held[at])).collect();
        let mut folder = Folder::new(self, &shown, drawn.scene.spec.clone());
        folder.cards = places.iter().map(|&at| held[at].clone()).collect();
        let sketch = Sketch::new(folder, drawn.rows?);

        let gone = |(card, old): (&Card, &Held)| gone(card, old.members.iter().find_map(twin));
        let mut cards: Vec<_> = drawn.scene.cards.iter().zip(&drawn.held).map(gone).collect();
        let kept = sketch
            .drafts
            .iter()
            .zip(&places)
            .map(|(draft, &at)| self.in_place_of(&drawn.scene.cards[at], &held[at], draft));
        let (mut kept, tallies) =
            (kept.collect::<Option<Vec<_>>>()?, Vec::from_iter(sketch.drafts.iter().map(|it| it.tally.clone())));
        fit::cut_cards(&mut kept, &tallies);
        places.iter().zip(kept).for_each(|(&at, card)| cards[at] = card);
        let edges = along(&drawn.scene, &sketch, &places)?;
        let card_of = sketch.card_of.iter().map(|card| card.map(|card| places[card as usize] as u32)).collect();
        let scene = Scene { legend: legend(&edges), cards, edges, lenses: shown.lenses.clone(), ..drawn.scene.clone() };
        Some(Drawing { scene, held, card_of, carried: sketch.carried, started: sketch.started, rows: drawn.rows })
    }

    /// The real scene's cards, each with what is left of it in this plan.
    fn refilled(
        self,
        real: Explained,
        shown: &Shown,
        cards: &[Held],
        twin: &dyn Fn(&InstanceId) -> Option<InstanceId>,
    ) -> Option<Vec<Held>> {
        let mut changes: FxHashSet<_> = shown.changes.iter().chain(&shown.quiet).copied().collect();
        let mut causes = FxHashMap::<_, Vec<_>>::default();
        let name = |cause: &Cause| cause.names.first().cloned();
        self.explanation
            .causes
            .iter()
            .enumerate()
            .rev()
            .for_each(|(at, it)| causes.entry(name(it)).or_default().push(at));
        let has_changes = !changes.is_empty();
        let refill = |card: &Held| Held {
            members: card.members.iter().filter_map(twin).filter(|id| changes.remove(id)).collect(),
            holding: match &card.holding {
                Holding::Causes(all) => {
                    let namesake = |&at: &usize| causes.get_mut(&name(&real.explanation.causes[at]))?.pop();
                    Holding::Causes(all.iter().filter_map(namesake).collect())
                }
                other => other.clone(),
            },
            ..*card
        };
        let held: Vec<_> = cards.iter().map(refill).collect();
        let mut quiet = held.iter().filter(|it| it.holding == Holding::Quiet).flat_map(|it| &it.members);
        (has_changes
            && quiet.all(|id| self.quiet()[id.index()])
            && changes.is_empty()
            && causes.values().all(Vec::is_empty))
        .then_some(held)
    }

    /// The words of `draft` in the frame of `real`. What names the modules around it stays as the real scene has it.
    fn in_place_of(self, real: &Card, held: &Held, draft: &Draft) -> Option<Card> {
        let mut card = Card { rect: real.rect, fold: real.fold, unfold: real.unfold, ..draft.card.clone() };
        let modules = real.title.rfind(" › ").map_or("", |at| &real.title[..at + " › ".len()]);
        match (real.look, card.look) {
            (Look::Edit, _) => {
                fit::wrap_edit(&mut card, real.text.len());
                card.rect = real.rect;
            }
            (Look::Instances, _) => {
                (card.caption, card.rows) = (real.caption.clone(), rows_in_place(&real.rows, card.rows)?)
            }
            _ if matches!(held.holding, Holding::Module(_)) => card.title.clone_from(&real.title),
            (Look::Group, Look::Group) => card.title.insert_str(0, modules),
            (Look::Group, _) => {
                let kind = nouns(held.members.len(), self.plan[*held.members.first()?].address.type_name());
                card = Card {
                    look: Look::Group,
                    title: format!("{modules}{kind}"),
                    caption: card.title,
                    choice: None,
                    rows: Vec::new(),
                    ..card
                };
            }
        }
        Some(card)
    }
}

/// A card of which nothing changes any more. `twin` is one of its instances, if that still exists.
fn gone(real: &Card, twin: Option<InstanceId>) -> Card {
    let mut card = Card { is_gone: true, action: Action::NoOp, findings: None, has_error: false, ..real.clone() };
    card.choice = twin.filter(|_| real.look == Look::Instances).map(|id| Focus::Resource(ResourceId(id.0)));
    (card.symbol, card.rows) = Default::default();
    match real.look {
        Look::Instances => card.rows.extend(real.rows.first().map(|_| remark("no longer changes"))),
        Look::Group => (card.counts, card.caption) = (Vec::new(), "no longer changes".into()),
        Look::Edit => (card.caption, card.detail) = ("No effect now".into(), String::new()),
    }
    card
}

fn remark(text: &str) -> Row {
    Row { name: text.into(), path: text.into(), source: String::new(), note: String::new(), kind: EdgeKind::Dependency }
}

/// An attribute keeps its row, since edges end there, and the others fill the rows that are left. None if there are too few.
fn rows_in_place(real: &[Row], rows: Vec<Row>) -> Option<Vec<Row>> {
    let mut others = rows.iter().filter(|row| real.iter().all(|it| it.path != row.path));
    let row = |old: &Row| rows.iter().find(|row| row.path == old.path).or_else(|| others.next()).cloned();
    let placed = real.iter().map(row).map(|row| row.unwrap_or_else(|| remark(""))).collect();
    others.next().is_none().then_some(placed)
}

/// Each wire along the real edge between the same two cards that is most like it.
fn along(real: &Scene, sketch: &Sketch, places: &[usize]) -> Option<Vec<Edge>> {
    let mut between = FxHashMap::<_, Vec<&Edge>>::default();
    real.edges.iter().for_each(|edge| between.entry((edge.from, edge.to)).or_default().push(edge));
    let mut edges = Vec::new();
    for (wire, load) in &sketch.wires.all {
        let row = wire.to.1.map(|row| sketch.drafts[wire.to.0].card.rows[row].path.clone()).unwrap_or_default();
        let alike = between.get(&(places[wire.from.0], places[wire.to.0]))?.iter();
        let old = *alike.max_by_key(|edge| (edge.to_attribute == row, edge.kind == wire.kind))?;
        let (kind, inferred, count) = (wire.kind, load.is_inferred, load.reached.len());
        let source = load.source.as_ref().filter(|_| !old.from_attribute.is_empty());
        let from_attribute = source.map(|path| sketch.folded.it.secrets().path(path)).unwrap_or_default();
        edges.push(Edge { kind, inferred, count, from_attribute, to_attribute: row, ..old.clone() });
    }
    let badges: Vec<_> = edges.iter().map(|edge| edge.badge.map(|(rect, _)| rect)).collect();
    for (at, (_, count)) in edges.iter_mut().enumerate().filter_map(|(at, edge)| Some((at, edge.badge.as_mut()?))) {
        *count = sketch.wires.count_reached(&Vec::from_iter((0..badges.len()).filter(|&it| badges[it] == badges[at])));
    }
    Some(edges)
}
