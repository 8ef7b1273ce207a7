//! One evaluation of some configuration, asked what it would have made of a symptom.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Data, Evaluator, Fault, ScopeId, Val};
use whyplan_model::{Address, Fidelity, Key, Path, Repeat, Value};

use crate::prove::Settings;

pub(super) type Keys = Option<Rc<FxHashSet<Option<Key>>>>;

pub(super) struct Probe<'c> {
    pub evaluator: Evaluator<'c>,
    /// What each witness has said, since many guesses may share one evaluation.
    pub distances: FxHashMap<usize, Option<usize>>,
    settings: Settings,
    expansions: FxHashMap<(ScopeId, usize), Keys>,
}

impl<'c> Probe<'c> {
    pub fn new(evaluator: Evaluator<'c>) -> Probe<'c> {
        Probe {
            evaluator,
            distances: FxHashMap::default(),
            settings: Settings::default(),
            expansions: FxHashMap::default(),
        }
    }

    /// See [`Settings::at`].
    pub fn leaf(&mut self, address: &Address, stored: &Value, path: &Path) -> Option<Val> {
        self.settings.at(&mut self.evaluator, address, stored, path)
    }

    /// None if they are unknown.
    pub fn keys(&mut self, scope: ScopeId, repeat: Option<&'c Repeat>) -> Keys {
        let slot = (scope, repeat.map_or(0, |repeat| std::ptr::from_ref(repeat).addr()));
        let expand = || Some(Rc::new(self.evaluator.expansion(scope, repeat).ok()??.into_iter().collect()));
        self.expansions.entry(slot).or_insert_with(expand).clone()
    }

    /// Whether the configuration makes this instance. None if that cannot be told.
    pub fn exists(&mut self, address: &Address) -> Option<bool> {
        let mut is_known = true;
        for level in levels(&mut self.evaluator, address) {
            match level {
                Level::Missing => return Some(false),
                Level::Unseen => return None,
                Level::Block(scope, repeat, key) => match self.keys(scope, repeat) {
                    Some(keys) if !keys.contains(&key.cloned()) => return Some(false),
                    keys => is_known &= keys.is_some(),
                },
            }
        }
        is_known.then_some(true)
    }
}

enum Level<'c, 'a> {
    Block(ScopeId, Option<&'c Repeat>, Option<&'a Key>),
    /// The module has no such call or block.
    Missing,
    /// The module is not at hand.
    Unseen,
}

/// The module calls on the way to an instance, then its own block.
fn levels<'c, 'a>(evaluator: &mut Evaluator<'c>, address: &'a Address) -> Vec<Level<'c, 'a>> {
    let steps = address.module();
    let level = |depth: usize| {
        let scope = evaluator.scope_at(&steps[..depth]);
        let Some(module) = evaluator.scope(scope).module else { return Level::Unseen };
        let found = match steps.get(depth) {
            Some(step) => module.calls.get(&step.name).map(|call| (&call.repeat, step.key.as_ref())),
            None => module.resources.get(address.local_block()).map(|block| (&block.repeat, address.key())),
        };
        let absent = if module.fidelity == Fidelity::Excerpt { Level::Unseen } else { Level::Missing };
        found.map_or(absent, |(repeat, key)| Level::Block(scope, repeat.as_ref(), key))
    };
    (0..=steps.len()).map(level).collect()
}

/// A `count` or a `for_each` on the way to an instance.
pub(super) struct Decider {
    /// How many module calls lie above it.
    pub depth: usize,
    pub over: Val,
    key: Option<Key>,
}

impl Decider {
    pub fn has_key(&self) -> bool {
        match self.key {
            Some(Key::Index(index)) => {
                self.over.as_number().and_then(|it| it.as_index()).is_some_and(|count| index < count)
            }
            _ => self.entry().is_some(),
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(self.over.data(), Data::Set(..))
    }

    /// The instance's item of a set, or the outline of its entry in a map.
    pub fn entry(&self) -> Option<Val> {
        let Some(Key::Name(name)) = &self.key else { return None };
        match self.over.data() {
            Data::Set(_, items) => {
                self.over.item(items.binary_search_by(|it| it.order(&Val::string(name.clone()))).ok()?)
            }
            _ => self.over.member(name).map(|it| it.outline()),
        }
    }
}

/// Which keys a collection has, but not their values. Anything else counts as a whole.
pub(super) fn keys_of(over: &Val) -> Val {
    if over.peek_items().is_some() || over.peek_members().is_some() { over.outline() } else { over.clone() }
}

/// What decides whether an instance exists.
pub(super) fn deciders(evaluator: &mut Evaluator, address: &Address) -> Vec<Decider> {
    let all = levels(evaluator, address);
    let decider = |(depth, level)| {
        let Level::Block(scope, Some(repeat), key) = level else { return None };
        let over = evaluator.repeated_over(scope, repeat).unwrap_or_else(Fault::into_unknown);
        Some(Decider { depth, over, key: key.cloned() })
    };
    all.into_iter().enumerate().filter_map(decider).collect()
}

/// Whether two evaluations of a leaf cannot be told apart.
pub(super) fn are_alike(one: Option<&Val>, other: Option<&Val>) -> bool {
    let plain = |value: Option<&Val>| {
        value.map(|it| it.known_parts().unwrap_or_else(|| it.clone()).to_plain()).unwrap_or_default()
    };
    let (one, other) = (plain(one), plain(other));
    one == other || one.same_as(&other)
}
