//! The planned value of an existing object, from four sides: the new arguments, the baseline's arguments, what the
//! baseline planned with those, and the state.
//!
//! Where the arguments are the baseline's, its answer is Terraform's own. Where they fit the state, nothing changes.
//! Only for the rest do the provider's tables decide.

use whyplan_lang::{Agreement, Val, agreement};
use whyplan_model::{Action, Ignored, Instance, Lifecycle, Map, Path, Reason, Step, Str, Value};
use whyplan_providers::{Attribute, facts, is_label};

use crate::unknowns::{Attributes, Unknown, are_identical, differ_in_type, is_set};
use crate::walk::Walk;

/// Elements that one element of a set is compared with, where it is not at its own position.
const MOST_COMPARED: usize = 256;

#[derive(Default)]
pub struct Merged {
    pub after: Value,
    pub changed: Vec<Path>,
    pub forcing: Vec<Path>,
    /// A value gains or loses its sensitive mark.
    pub is_remarked: bool,
    /// The attributes whose new value whyplan cannot see.
    pub gaps: Vec<Str>,
    /// The computed attributes that the baseline changes. They are left as the state has them.
    pub followers: Vec<Str>,
}

pub struct Merger<'m, 'p> {
    walk: &'m Walk<'m, 'p>,
    old: &'m Instance,
    /// In the supposed sources, and in the baseline's.
    ignored: [&'m Ignored; 2],
    is_verbatim: bool,
    keeps_types: bool,
    path: Path,
    merged: Merged,
}

#[derive(Clone, Copy)]
struct Sides<'v> {
    new: Option<&'v Val>,
    old: Option<&'v Val>,
    planned: &'v Value,
    stored: &'v Value,
}

impl Sides<'_> {
    /// The baseline shows what the provider makes of the old argument: no change.
    fn was_at_rest(&self) -> bool {
        self.old.is_some() && are_alike(self.planned, self.stored)
    }
}

impl<'m, 'p> Merger<'m, 'p> {
    pub fn new(walk: &'m Walk<'m, 'p>, old: &'m Instance, lifecycles: [&'m Lifecycle; 2]) -> Self {
        let (ignored, is_verbatim) =
            (lifecycles.map(|it| &it.ignore_changes), facts::is_verbatim(old.address.type_name()));
        let keeps_types = facts::keeps_types(old.address.type_name());
        Merger { walk, old, ignored, is_verbatim, keeps_types, path: Path::default(), merged: Merged::default() }
    }

    pub fn merge(mut self, new: &Val, old: Option<&Val>) -> Merged {
        let stored = self.old.before.get();
        let planned = if old.is_some() { self.old.after.get() } else { stored };
        let after = self.members(Sides { new: Some(new), old, planned, stored });
        Merged { after, ..self.merged }
    }

    fn attribute(&self) -> Option<Attribute> {
        self.walk.planner.bundle.schemas.attribute(self.old.address.kind(), self.path.iter().filter_map(Step::key))
    }

    fn are_identical(&self, new: Option<&Val>, old: Option<&Val>) -> bool {
        are_identical(new, old, [self.walk.settled, self.walk.planner])
    }

    fn inside(&mut self, step: Step, sides: Sides) -> Value {
        self.path.0.push(step);
        let value = self.value(sides);
        self.path.0.pop();
        value
    }

    fn value(&mut self, mut sides: Sides) -> Value {
        (sides.new, sides.old) = (sides.new.filter(is_set), sides.old.filter(is_set));
        if self.ignored[0].covers(&self.path) {
            return sides.stored.clone();
        }
        if self.ignored[1].covers(&self.path) {
            (sides.old, sides.planned) = (None, sides.stored);
        }
        let Some(new) = sides.new else {
            return if sides.old.is_some() { self.removed(sides) } else { self.never_set(sides) };
        };
        let holds_ignored = |ignored: &&Ignored| matches!(ignored, Ignored::Paths(all) if all.iter().any(|it| it.starts_with(&self.path)));
        let is_ignored_alike = self.ignored[0] == self.ignored[1] || !self.ignored.iter().any(holds_ignored);
        let is_fresh = self.walk.planner.is_state() && self.walk.settled.unknown_parts(new).0;
        let is_retyped = self.keeps_types && sides.old.is_some_and(|old| differ_in_type(new, old));
        if is_retyped && self.had_stored_type(sides) {
            return self.change(new.to_plain(), sides);
        }
        let is_identical = is_ignored_alike && !is_fresh && !is_retyped && self.are_identical(sides.new, sides.old);
        if is_identical && let Some(answer) = self.baseline_answer(sides) {
            return answer;
        }
        self.note_mark(new, sides);
        let is_of_objects = |items: &[Val]| !items.is_empty() && items.iter().all(|it| it.peek_members().is_some());
        let value = match (new.peek_items(), sides.stored.exposed()) {
            _ if new.is_unknown() => self.unknown(new, sides, is_identical),
            (None, Value::Map(_)) if new.peek_members().is_some() => self.members(sides),
            (None, Value::Null) if new.peek_members().is_some() && !self.is_verbatim => self.members(sides),
            // A block that can stand only once may be stored with no list around it.
            (Some([only]), Value::Map(_)) if only.is_block() => {
                self.value(Sides { new: Some(only), old: sides.old.and_then(|it| it.peek_items()?.first()), ..sides })
            }
            (Some(items), Value::List(_) | Value::Null) if is_of_objects(items) && !self.is_verbatim => {
                self.blocks(items, sides)
            }
            _ => self.whole(new, sides, is_identical),
        };
        if new.is_sensitive() || matches!(sides.stored, Value::Secret(_)) { value.into_secret() } else { value }
    }

    /// The state does not tell a list from a tuple, but the baseline tells whether its argument has the stored type.
    fn had_stored_type(&self, sides: Sides) -> bool {
        let may_be_updated = self.old.action == Action::Update && self.path.top() == Some("input");
        sides.was_at_rest() && !self.old.replace_paths.overlaps(&self.path) && !may_be_updated
    }

    /// None if the baseline does not tell: the new object of a replacement spells every argument as it is written.
    fn baseline_answer(&mut self, Sides { planned, stored, .. }: Sides) -> Option<Value> {
        let was_retyped = self.keeps_types && self.old.replace_paths.overlaps(&self.path);
        if planned.same_as(stored) && !was_retyped {
            self.merged.is_remarked |= self.old.action == Action::Update && planned != stored;
            return Some(planned.clone());
        }
        if !self.is_verbatim && are_alike(planned, stored) && !self.old.replace_paths.overlaps(&self.path) {
            return Some(stored.clone());
        }
        let paths = &self.old.replace_paths;
        if self.old.action.is_replace() && paths.overlapping(&self.path).is_none_or(|it| it.len() > self.path.len()) {
            return None;
        }
        self.merged.changed.push(self.path.clone());
        self.merged.forcing.extend(self.old.action.is_replace().then(|| self.path.clone()));
        Some(planned.clone())
    }

    fn note_mark(&mut self, new: &Val, sides: Sides) {
        let only_marks = || self.old.action == Action::Update && self.old.after.get().same_as(self.old.before.get());
        let was_marked = match sides.old {
            // A plan shows a mark on both sides, so only an update with no other change tells that the mark is new.
            Some(old) if old.is_sensitive() != new.is_sensitive() && only_marks() => new.is_sensitive(),
            Some(old) if sides.planned == sides.stored => old.is_sensitive(),
            Some(old) if old.is_sensitive() == new.is_sensitive() => return,
            _ => matches!(sides.stored, Value::Secret(_)),
        };
        self.merged.is_remarked |= new.is_sensitive() != was_marked && !self.attribute().is_some_and(|it| it.sensitive);
    }

    fn members(&mut self, Sides { new, old, planned, stored }: Sides) -> Value {
        fn member<'v>(of: Option<&'v Val>, name: &str) -> Option<&'v Val> {
            let members = of?.peek_members()?;
            members.binary_search_by(|it| it.0.as_str().cmp(name)).ok().map(|at| &members[at].1)
        }
        // Older providers plan a whole map as unknown for one unknown entry, which tells nothing of the others.
        let is_spread = planned.is_unknown() && old.is_some_and(|it| !it.is_unknown() && it.has_unknown());
        let (planned, stored) = (if is_spread { stored } else { planned }.exposed(), stored.exposed());
        let mut all = if let Value::Map(map) = stored { map.clone() } else { Map::default() };
        let written =
            [new, old].into_iter().flatten().flat_map(|it| it.peek_members().unwrap_or_default()).map(|it| &it.0);
        let more = if let Value::Map(map) = planned { Some(map.iter().map(|it| it.0)) } else { None };
        all.add_absent(written.chain(more.into_iter().flatten()));
        let (is_block, first_change) = (new.is_some_and(Val::is_block), self.merged.changed.len());
        for (name, value) in all.iter_mut() {
            let (new, old) = (member(new, name), member(old, name));
            let planned =
                if is_spread && old.is_some_and(Val::has_unknown) { &Value::Unknown } else { planned.attribute(name) };
            let sides = Sides { new, old, planned, stored: stored.attribute(name) };
            *value = match new.filter(|it| !it.is_null()) {
                // A key that a map lacks is gone, unless the service keeps it there.
                None if !is_block
                    && !sides.stored.is_null()
                    && (old.is_some() || !sides.planned.same_as(sides.stored) || self.has_no_baseline()) =>
                {
                    self.path.0.push(Step::Key(name.clone()));
                    let value = if self.ignored[0].covers(&self.path) {
                        sides.stored.clone()
                    } else {
                        self.change(Value::Null, sides)
                    };
                    self.path.0.pop();
                    value
                }
                None if !is_block => sides.stored.clone(),
                _ => self.inside(Step::Key(name.clone()), sides),
            };
        }
        match self.merged.changed.len() == first_change && !self.path.is_empty() {
            true => stored.clone(),
            false if is_block => Value::Map(all),
            false => Value::Map(
                all.iter().filter(|it| !it.1.is_null()).map(|(name, it)| (name.clone(), it.clone())).collect(),
            ),
        }
    }

    fn has_no_baseline(&self) -> bool {
        matches!(self.old.action, Action::Delete | Action::Forget)
            && whyplan_providers::inherited(self.old.address.type_name(), self.path.top().unwrap_or_default()).is_none()
    }

    /// Pairs each block with its counterparts on the other three sides, which a set has in another order.
    fn blocks(&mut self, new: &[Val], sides: Sides) -> Value {
        fn list(value: &Value) -> &[Value] {
            if let Value::List(items) = value.exposed() { items } else { &[] }
        }
        let (old, planned, stored) =
            (sides.old.and_then(Val::peek_items).unwrap_or_default(), list(sides.planned), list(sides.stored));
        let mut olds = Pairs::new(new.len(), old.len());
        olds.pair(|at, other| self.are_identical(Some(&new[at]), Some(&old[other])));
        let is_identical: Vec<_> = olds.partners.iter().map(Option::is_some).collect();
        olds.pair(|_, _| true);
        let mut plans = Pairs::new(old.len(), planned.len());
        plans.pair(|at, other| agreement(&old[at], &planned[other]) <= Agreement::Normalised);
        plans.pair(|at, other| agreement(&old[at], &planned[other]) != Agreement::Differs);
        plans.pair(|_, _| true);
        let plan_of = |at: usize| Some(&planned[plans.partners[olds.partners[at]?]?]);
        let mut stores = Pairs::new(new.len(), stored.len());
        stores.pair(|at, other| is_identical[at] && plan_of(at).is_some_and(|it| it.same_as(&stored[other])));
        stores.pair(|at, other| agreement(&new[at], &stored[other]) <= Agreement::Normalised);
        stores.pair(|at, other| plan_of(at).is_some_and(|it| it.same_as(&stored[other])));
        stores.pair(|_, _| true);

        let first_change = self.merged.changed.len();
        let mut all = Vec::new();
        for (at, block) in new.iter().enumerate() {
            // A service may not store a block that only turns something off.
            let is_off = || block.peek_members().is_some_and(|all| all.iter().all(|(_, it)| it.to_plain().is_blank()));
            if stores.partners[at].is_none() && is_off() && !self.walk.doubts.changes(false) {
                continue;
            }
            all.push(match stores.partners[at] {
                Some(position) => {
                    let (stored, old) =
                        (&stored[position], olds.partners[at].map(|it| &old[it]).filter(|_| plan_of(at).is_some()));
                    self.inside(
                        Step::Index(position),
                        Sides { new: Some(block), old, planned: plan_of(at).unwrap_or(stored), stored },
                    )
                }
                None => self.change(
                    plan_of(at).filter(|_| is_identical[at]).map_or_else(|| block.to_plain(), Value::clone),
                    sides,
                ),
            });
        }
        for unclaimed in stores.unpaired().map(|at| &stored[at]) {
            // The service adds it by itself.
            match sides.old.is_some() && plans.unpaired().any(|at| planned[at].same_as(unclaimed)) {
                true => all.push(unclaimed.clone()),
                false => _ = self.change(Value::Null, sides),
            }
        }
        let is_in_order = |pairs: &Pairs| pairs.partners.iter().flatten().is_sorted();
        if !is_in_order(&stores) && is_in_order(&plans) && self.heeds_order() {
            self.change(Value::Null, sides);
        }
        if self.merged.changed.len() == first_change { sides.stored.exposed().clone() } else { Value::List(all) }
    }

    fn heeds_order(&self) -> bool {
        self.attribute()
            .map_or_else(|| self.walk.doubts.changes(false), |it| !it.is_set && self.walk.doubts.changes(true))
    }

    fn unknown(&mut self, new: &Val, sides: Sides, is_identical: bool) -> Value {
        let Unknown::Unseen(inputs) = self.walk.settled.why_unknown(new) else {
            return self.change(Value::Unknown, sides);
        };
        if is_identical {
            return if self.walk.doubts.changes(false) {
                self.change(sides.planned.clone(), sides)
            } else {
                sides.stored.clone()
            };
        }
        // One side may have a file that settles a condition, and so reads only some of what the other may.
        let reads_the_same = sides.old.filter(|old| old.has_unknown()).is_some_and(|old| {
            matches!(self.walk.planner.why_unknown(old), Unknown::Unseen(others) if others.is_superset(&inputs) || others.is_subset(&inputs))
        });
        if !self.walk.doubts.changes(!reads_the_same && (sides.was_at_rest() || sides.stored.is_blank())) {
            return sides.stored.clone();
        }
        self.merged.gaps.extend(self.path.top().map(Str::from));
        self.change(Value::Unknown, sides)
    }

    /// A string, a number, a bool or a list of those.
    fn whole(&mut self, new: &Val, sides: Sides, is_identical: bool) -> Value {
        let (Sides { planned, stored, .. }, written, doubts) = (sides, new.to_plain(), self.walk.doubts);
        let (is_after_apply, is_unseen) = self.walk.settled.unknown_parts(new);
        let fit = agreement(new, stored);
        let respells = |value: &Value| {
            sides.old.is_some_and(|old| agreement(old, value) != Agreement::Same && !value.has_unknown())
        };
        let changes = match fit {
            _ if is_after_apply => true,
            _ if is_unseen && fit != Agreement::Differs => return self.unknown(new, sides, is_identical),
            _ if written.same_as(stored) => false,
            Agreement::Same => self.keeps_types,
            _ if self.is_verbatim => true,
            _ if written.is_blank() && stored.is_blank() => false,
            Agreement::Normalised if new.peek_items().is_some() => !respells(planned) && self.heeds_order(),
            // The old argument is stored as it is written, so the provider may well mind how it is written.
            Agreement::Normalised if sides.was_at_rest() && !respells(stored) => {
                let is_json = stored.as_str().is_some_and(|text| text.trim_start().starts_with(['{', '[']));
                self.path.top().is_some_and(is_label) || doubts.changes(!is_json)
            }
            Agreement::Normalised => false,
            Agreement::Unsure if sides.was_at_rest() => true,
            Agreement::Unsure => doubts.changes(false),
            // An empty value leaves a computed attribute to the provider.
            Agreement::Differs if new.as_str() == Some("") && self.attribute().is_some_and(|it| it.computed) => {
                doubts.changes(false)
            }
            Agreement::Differs if sides.was_at_rest() => true,
            Agreement::Differs
                if is_identical && stored.is_blank() || whyplan_lang::may_be_respelt(&written, stored) =>
            {
                doubts.changes(false)
            }
            Agreement::Differs => true,
        };
        match changes {
            true if is_identical && !planned.has_unknown() => self.change(planned.clone(), sides),
            true => {
                self.merged.gaps.extend(self.path.top().filter(|_| is_unseen).map(Str::from));
                self.change(if self.keeps_types { written } else { like(written, stored) }, sides)
            }
            false => stored.exposed().clone(),
        }
    }

    /// An argument that the baseline sets, and the supposed sources do not.
    fn removed(&mut self, sides: Sides) -> Value {
        let (stored, doubts, schemas) = (sides.stored, self.walk.doubts, &self.walk.planner.bundle.schemas);
        let empty = if let Value::List(_) = stored.exposed() { Value::List(Vec::new()) } else { Value::Null };
        let default =
            schemas.default_value(self.old.address.kind(), self.path.iter().filter_map(Step::key)).map(crate::value_of);
        let value = match (default, self.attribute()) {
            (Some(default), _) => {
                Some(default).filter(|it| agreement(&Val::of_plain(it), stored) > Agreement::Normalised)
            }
            (_, Some(it)) if it.has_default => doubts.changes(sides.was_at_rest()).then_some(Value::Unknown),
            (_, Some(it)) if it.computed => None,
            _ if stored.is_null() || stored.is_blank() && !self.is_verbatim => None,
            (_, Some(_)) if sides.was_at_rest() || self.is_verbatim => Some(empty),
            _ => doubts.changes(sides.was_at_rest()).then_some(empty),
        };
        self.merged.gaps.extend(self.path.top().filter(|_| value == Some(Value::Unknown)).map(Str::from));
        value.map_or_else(|| stored.clone(), |value| self.change(value, sides))
    }

    /// An attribute that neither side sets.
    fn never_set(&mut self, sides: Sides) -> Value {
        let Sides { planned, stored, .. } = sides;
        if planned.same_as(stored) || are_alike(planned, stored) && !self.is_verbatim {
            return stored.clone();
        }
        let attribute = self.attribute();
        let is_computed = planned.has_unknown() || attribute.is_some_and(|it| it.computed && !it.has_default);
        if is_computed && !self.old.replace_paths.overlaps(&self.path) {
            self.merged.followers.extend(self.path.top().filter(|_| self.path.len() == 1).map(Str::from));
            return stored.clone();
        }
        self.baseline_answer(sides).unwrap_or_else(|| match self.is_verbatim || self.walk.doubts.changes(false) {
            true => self.change(planned.clone(), sides),
            false => stored.clone(),
        })
    }

    /// Notes that the value here changes, and whether that forces a replacement.
    fn change(&mut self, value: Value, sides: Sides) -> Value {
        let (doubts, old) = (self.walk.doubts, self.old);
        let was_forcing = old.replace_paths.overlaps(&self.path);
        // A tainted object is planned as a new one, so nothing is said of what forces.
        let was_in_place = old.is_changing()
            && old.reason != Some(Reason::Tainted)
            && !was_forcing
            && !sides.planned.same_as(sides.stored);
        let is_as_planned = value == *sides.planned;
        let forces = match self.attribute().and_then(|it| it.forces_replacement) {
            _ if is_as_planned && (was_forcing || was_in_place) => was_forcing,
            // Some providers let an empty map take the place of none.
            Some(true)
                if [&value, sides.stored].iter().all(|it| it.is_null() || it.same_as(&Value::Map(Map::default()))) =>
            {
                doubts.forces(true)
            }
            Some(forces) => forces && !(was_in_place && sides.planned.is_unknown()) || was_forcing,
            None => doubts.forces(was_forcing),
        };
        self.merged.changed.push(self.path.clone());
        self.merged.forcing.extend(forces.then(|| self.path.clone()));
        value
    }
}

/// The older SDK plans a zero value where the state has null, and the other way round, and calls neither a change.
fn are_alike(one: &Value, other: &Value) -> bool {
    match (one.exposed(), other.exposed()) {
        (Value::List(mine), Value::List(theirs)) => {
            mine.len() == theirs.len() && mine.iter().zip(theirs).all(|(a, b)| are_alike(a, b))
        }
        (Value::Map(mine), Value::Map(theirs)) => mine.join(theirs).all(|(_, a, b)| are_alike(a, b)),
        _ => one.same_as(other) || one.is_blank() && other.is_blank(),
    }
}

/// Terraform converts an argument to the type of its attribute.
fn like(written: Value, stored: &Value) -> Value {
    match (written, stored.exposed()) {
        (Value::Number(digits), Value::String(_)) => Value::String(digits),
        (Value::String(text), Value::Number(_)) if whyplan_lang::Number::parse(&text).is_some() => Value::Number(text),
        (written, _) => written,
    }
}

/// Pairs the elements of one list with those of another, in rounds.
struct Pairs {
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    fn new(mine: usize, theirs: usize) -> Pairs {
        Pairs { partners: vec![None; mine], is_taken: vec![false; theirs] }
    }

    /// Elements at the same position pair up first.
    fn pair(&mut self, fit: impl Fn(usize, usize) -> bool) {
        for is_by_position in [true, false] {
            let mut first_free = 0;
            for at in 0..self.partners.len() {
                first_free += self.is_taken[first_free..].iter().take_while(|&&is_taken| is_taken).count();
                let others = if is_by_position {
                    at..(at + 1).min(self.is_taken.len())
                } else {
                    first_free..self.is_taken.len()
                };
                let mut free =
                    others.filter(|&other| self.partners[at].is_none() && !self.is_taken[other]).take(MOST_COMPARED);
                if let Some(other) = free.find(|&other| fit(at, other)) {
                    (self.partners[at], self.is_taken[other]) = (Some(other), true);
                }
            }
        }
    }

    fn unpaired(&self) -> impl Iterator<Item = usize> {
        (0..self.is_taken.len()).filter(|&at| !self.is_taken[at])
    }
}
