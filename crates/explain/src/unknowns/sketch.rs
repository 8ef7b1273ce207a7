//! Draws an evaluated value with a hole for each part that is unknown.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use whyplan_index::exposed_at;
use whyplan_lang::{Data, Found, Piece, Val, trace};
use whyplan_model::{InstanceId, Path, Plan, Value};

use super::Stage;
use super::documents::Documents;
use super::holes::{FIRST_MARK, is_hole};

/// In [`Val::weight`], of one sketch and of all, so that many readers of one large value do not each cost its size.
const HEAVIEST: usize = 20_000;
const BASE_BUDGET: usize = 2_000_000;
const BUDGET_PER_INSTANCE: usize = 100;
const MOST_SOURCES: usize = 3;
const MOST_TRACED: usize = 100;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Hole {
    /// The first few unknown attributes that it comes from.
    pub sources: Vec<(InstanceId, Path)>,
    /// Such as `timestamp`.
    pub function: Option<&'static str>,
    /// It is its one source, rather than something computed from it.
    pub is_exact: bool,
}

pub struct Sketcher<'p> {
    plan: &'p Plan,
    /// The first has no name.
    pub holes: Vec<Hole>,
    numbers: FxHashMap<Hole, u32>,
    pub documents: Documents,
    /// Whether the holes of a [`Stage::Sure`] sketch will be shown.
    pub names_holes: bool,
    budget: usize,
}

impl<'p> Sketcher<'p> {
    pub fn new(plan: &'p Plan) -> Sketcher<'p> {
        Sketcher {
            plan,
            holes: vec![Hole::default()],
            numbers: FxHashMap::from_iter([(Hole::default(), 0)]),
            documents: Documents::default(),
            names_holes: false,
            budget: BASE_BUDGET + BUDGET_PER_INSTANCE * plan.instances.len(),
        }
    }

    /// Unknown if it is too large.
    pub fn sketch(&mut self, value: &Val, stage: Stage) -> Value {
        if value.weight() > HEAVIEST.min(self.budget) { Value::Unknown } else { self.draw(value, stage) }
    }

    pub fn mark(&mut self, hole: Hole) -> char {
        let next = self.holes.len() as u32;
        let number = *self.numbers.entry(hole).or_insert_with_key(|hole| {
            self.holes.push(hole.clone());
            next
        });
        char::from_u32(FIRST_MARK + number).unwrap_or('\u{F0000}')
    }

    fn draw(&mut self, value: &Val, stage: Stage) -> Value {
        if self.budget == 0 {
            return Value::Unknown;
        }
        self.budget = self.budget.saturating_sub(if value.as_str().is_some() { value.weight() } else { 1 });
        let sketch = match value.data() {
            Data::Unknown(_) if let Some(inner) = value.known_parts().filter(shows_its_holes) => {
                self.draw(&inner, stage)
            }
            Data::Unknown(unknown) => match &unknown.pieces[..] {
                [] => self.whole(value, stage),
                [Piece::Hole(only)] => self.whole(only, stage),
                pieces => {
                    self.budget = self.budget.saturating_sub(value.weight());
                    let mut text = String::new();
                    for piece in pieces {
                        match piece {
                            Piece::Text(known) => text += &without_marks(known),
                            Piece::Hole(inner) => {
                                let hole = self.hole(inner, stage);
                                text.push(self.mark(hole));
                            }
                        }
                    }
                    text.as_str().into()
                }
            },
            Data::String(text) => without_marks(text).as_str().into(),
            _ if let Some(items) = value.items() => Value::List(items.iter().map(|it| self.draw(it, stage)).collect()),
            _ if let Some(members) = value.members() => {
                Value::Map(members.into_iter().map(|(key, it)| (key, self.draw(&it, stage))).collect())
            }
            _ => value.to_plain(),
        };
        if value.is_sensitive() { sketch.into_secret() } else { sketch }
    }

    /// A hole that is a whole value, where a policy document can stand in its place.
    fn whole(&mut self, value: &Val, stage: Stage) -> Value {
        let hole = self.hole(value, stage);
        match &hole.sources[..] {
            [(id, path)]
                if hole.is_exact
                    && let Some(text) = self.documents.text(stage, *id, path) =>
            {
                self.budget = self.budget.saturating_sub(text.exposed().as_str().map_or(0, str::len) / 16);
                text.clone()
            }
            _ => self.mark(hole).to_string().as_str().into(),
        }
    }

    fn hole(&mut self, value: &Val, stage: Stage) -> Hole {
        let (mut hole, mut traced) = (Hole { is_exact: true, ..Hole::default() }, 0);
        if !(self.names_holes && stage != Stage::Trial) && self.documents.is_empty() {
            return Hole::default();
        }
        trace(std::slice::from_ref(value), HEAVIEST / 100, &mut |found, trail| {
            match found {
                Found::Attribute(id, path) if self.is_open(id, path) => {
                    hole.is_exact &= !trail.computed && !trail.loose;
                    let source = (id, path.clone());
                    if !hole.sources.contains(&source) {
                        hole.sources.push(source);
                    }
                }
                Found::Impure(function) => {
                    hole.is_exact &= !trail.computed;
                    hole.function = Some(function);
                }
                _ => {}
            }
            traced += 1;
            let is_enough = traced == MOST_TRACED || hole.sources.len() == MOST_SOURCES;
            if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.budget = self.budget.saturating_sub(traced);
        hole.is_exact &= hole.sources.len() + usize::from(hole.function.is_some()) == 1;
        hole
    }

    fn is_open(&self, id: InstanceId, path: &Path) -> bool {
        self.plan[id].is_changing() && exposed_at(self.plan[id].after.get(), path).has_unknown()
    }
}

/// What Terraform calls unknown as a whole is drawn in parts, unless it would look complete, or is a `dynamic` block
/// that may not be there at all.
fn shows_its_holes(inner: &Val) -> bool {
    inner.has_unknown() && !inner.peek_items().is_some_and(|items| items.iter().any(Val::is_block))
}

/// A user's own private characters must not pass for holes.
pub fn without_marks(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.replace(is_hole, "\u{FFFD}") }
}
