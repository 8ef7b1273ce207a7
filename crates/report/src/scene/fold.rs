//! Decides which instances share a card.
//!
//! Any set of instances splits into a few smaller ones, always in the same way, so a card is a node of a tree that
//! is made only as far as it is unfolded, and any instance is a few clicks from the first screen.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use whyplan_model::InstanceId;
use whyplan_protocol::{FoldKey, SceneSpec, View};

use super::shown::Shown;
use crate::{Explained, names};

/// The most cards that one unfolds into.
const FAN: usize = 16;

/// How much of a chain that is too long to show whole stays in sight.
const FIRST_STEPS: u32 = 4;

/// What a card holds.
#[derive(Clone)]
pub struct Held {
    pub key: FoldKey,
    pub members: Vec<InstanceId>,
    pub band: usize,
    /// The card that it was split from.
    pub parent: Option<FoldKey>,
    pub holding: Holding,
    /// A position in [`Folder::frames`].
    pub frame: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Holding {
    Instances,
    /// A folded module, so many modules deep.
    Module(usize),
    Quiet,
    /// Positions in the explanation's causes. Such a card has no members.
    Causes(Vec<usize>),
}

/// A module that was opened in a cascade.
pub struct Opened {
    pub parent: Option<usize>,
    pub fold: Option<FoldKey>,
    /// As in [`names::Pattern`].
    pub modules: Vec<String>,
    /// Positions in [`Folder::cards`].
    pub cards: std::ops::Range<usize>,
}

pub struct Folder<'a> {
    pub it: Explained<'a>,
    pub shown: &'a Shown,
    pub spec: SceneSpec,
    pub cards: Vec<Held>,
    pub frames: Vec<Opened>,
    /// Where cards are being added.
    pub frame: Option<usize>,
    /// These keep a card of their own, and the modules around them are open.
    pub story: Vec<InstanceId>,
}

pub type Parts = Vec<Vec<InstanceId>>;

pub fn key_of(what: impl Hash) -> FoldKey {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    let hash = hasher.finish();
    FoldKey((hash >> 32) as u32, hash as u32)
}

/// Keeps the order in which each part first occurs.
pub fn partition<T: Copy, K: Hash + Eq>(members: &[T], key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let (mut parts, mut positions) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for &id in members {
        let position = *positions.entry(key(id)).or_insert(parts.len());
        parts.resize_with(parts.len().max(position + 1), Vec::new);
        parts[position].push(id);
    }
    parts
}

impl<'a> Folder<'a> {
    pub fn new(it: Explained<'a>, shown: &'a Shown, spec: SceneSpec) -> Folder<'a> {
        Folder { it, shown, spec, cards: Vec::new(), frames: Vec::new(), frame: None, story: Vec::new() }
    }

    /// For each instance, a position in the cards.
    pub fn card_of(&self) -> Vec<Option<u32>> {
        let mut card_of = vec![None; self.it.plan.instances.len()];
        for (position, card) in self.cards.iter().enumerate() {
            card.members.iter().for_each(|id| card_of[id.index()] = Some(position as u32));
        }
        card_of
    }

    pub fn push(&mut self, key: FoldKey, members: Vec<InstanceId>, band: usize, holding: Holding) {
        self.cards.push(Held { key, members, band, parent: None, holding, frame: self.frame });
    }

    pub fn add_quiet(&mut self, band: usize) {
        let (key, members) = (key_of("quiet"), self.shown.quiet.clone());
        match members.is_empty() {
            true => {}
            false if self.is_open(key, false, &members) => self.add(key, members, band, None),
            false => self.push(key, members, band, Holding::Quiet),
        }
    }

    /// Its key is the same wherever else these instances share a card.
    pub fn add_part(&mut self, members: Vec<InstanceId>, band: usize) {
        self.add(key_of((members[0], members.len())), members, band, None);
    }

    /// Adds about `budget` cards at most, and those that the user unfolded.
    pub fn add_all(&mut self, members: &[InstanceId], budget: usize) {
        let parts = if budget > 1 { self.by_kind(members, budget) } else { vec![members.to_vec()] };
        parts.into_iter().filter(|part| !part.is_empty()).for_each(|part| self.add_part(part, 0));
    }

    /// Also opens what hides the instance to show.
    pub fn is_open(&mut self, key: FoldKey, at_first: bool, members: &[InstanceId]) -> bool {
        let is_open = at_first != self.spec.toggled.contains(&key);
        let must_open = !is_open && self.spec.show.is_some_and(|shown| members.contains(&InstanceId(shown.0)));
        if must_open {
            self.spec.toggle(key);
        }
        is_open || must_open
    }

    fn add(&mut self, key: FoldKey, members: Vec<InstanceId>, band: usize, parent: Option<FoldKey>) {
        if members.len() == 1 || !self.is_open(key, false, &members) {
            return self.cards.push(Held {
                key,
                members,
                band,
                parent,
                holding: Holding::Instances,
                frame: self.frame,
            });
        }
        let kinds = self.by_kind(&members, FAN);
        let parts = if kinds.len() > 1 { kinds } else { pages(self.by_key(&members), FAN) };
        for (position, part) in parts.into_iter().enumerate() {
            self.add(key_of((key, position)), part, band, Some(key));
        }
    }

    /// Instances of one block, which among the causes also change in the same way.
    pub fn by_story(&self, members: &[InstanceId]) -> Parts {
        let story = |id| self.it.stories().position_of(id).filter(|_| self.spec.view == View::Causes);
        partition(members, |id| (story(id), self.it.explanation.graph.block_of(id)))
    }

    /// The finest grouping that fits: by story or block, by type, by module, or else the first few and the rest.
    fn by_kind(&self, members: &[InstanceId], budget: usize) -> Parts {
        let (plan, stories) = (self.it.plan, self.it.stories());
        let finest = self.by_story(members);
        if finest.len() <= budget {
            return finest;
        }
        // Parts of equal depth cannot cause each other, so they fold without making a circle.
        let depth = |id| stories.group_of(id).map(|group| group.depth);
        let by_type = partition(members, |id| (plan[id].address.type_name(), plan[id].action, depth(id)));
        if (2..=budget).contains(&by_type.len()) {
            return by_type;
        }
        let shared = names::Pattern::of(plan, members).modules.len();
        let by_module = partition(members, |id| match plan[id].address.module().get(shared) {
            Some(step) => Ok(&step.name),
            None => Err((plan[id].address.type_name(), plan[id].action, depth(id))),
        });
        if (2..=budget).contains(&by_module.len()) {
            return by_module;
        }
        let mut first = if by_type.len() > 1 { by_type } else { finest };
        if budget == FAN {
            return pages(first, FAN);
        }
        let near =
            first.iter().take((budget / 2).min(FAN)).take_while(|part| depth(part[0]) < Some(FIRST_STEPS)).count();
        let rest = first.split_off(near.max(1)).concat();
        first.push(rest);
        first
    }

    /// Instances of one block: by action, or else by the outermost key in which they differ.
    fn by_key(&self, members: &[InstanceId]) -> Parts {
        let plan = self.it.plan;
        let levels = members.first().map_or(0, |&id| plan[id].address.module().len());
        let by_level = (0..=levels).map(|level| partition(members, |id| names::key_at(&plan[id].address, level)));
        let mut ways = [partition(members, |id| plan[id].action)].into_iter().chain(by_level);
        ways.find(|parts| parts.len() > 1).unwrap_or_else(|| partition(members, |id| id))
    }
}

/// Joins neighbours by tens, hundreds and so on, until at most `most` parts are left.
pub fn pages<T: Clone>(parts: Vec<Vec<T>>, most: usize) -> Vec<Vec<T>> {
    let mut size = 1;
    while parts.len().div_ceil(size) > most {
        size *= 10;
    }
    parts.chunks(size).map(<[_]>::concat).collect()
}
