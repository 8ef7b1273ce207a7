//! Walks from a value back to all that it was made from.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, Key, Path, Reference, Span};

use crate::value::{Mark, Origin};
use crate::{ExprKey, Hop, ScopeId, Val};

pub enum Found<'v> {
    /// A literal, or the brackets of a list or a map, with the value that it has there.
    Written(ExprKey, &'v Val),
    Attribute(InstanceId, &'v Path),
    /// Only whether the instance exists is read.
    Member(InstanceId),
    /// Something of this module that cannot be followed.
    Hidden(ScopeId, Option<&'v Rc<Reference>>),
    /// A function that gives a new result in every run.
    Impure(&'static str),
    /// See [`crate::Patch::Watch`].
    Watched(usize),
    /// A data source or a file. It is the last of the trail's hops.
    Outside,
    /// An error, where Terraform had a value.
    Failed,
    Exhausted,
    /// A value with more parts than were asked for, which was not entered.
    Wide(&'v Val),
}

/// How something was reached.
#[derive(Clone, Default)]
pub struct Trail {
    hops: Option<Rc<Link>>,
    /// It may not really be read.
    pub loose: bool,
    /// It only chooses between values, so its change need not change the result.
    pub steering: bool,
    /// Something is computed from it on the way.
    pub computed: bool,
    /// The part that is read probably has this instance key.
    pub paired: Option<Key>,
    /// The argument in which it arrives.
    pub span: Option<Span>,
}

struct Link {
    hop: Rc<Hop>,
    nearer: Option<Rc<Link>>,
}

impl Trail {
    /// From the source towards the reader.
    pub fn hops(&self) -> impl Iterator<Item = &Hop> {
        self.links().map(|link| &*link.hop)
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.hops.as_deref(), |link| link.nearer.as_deref())
    }

    /// This trail, continued by one that starts where it ends.
    pub fn then(&self, further: &Trail) -> Trail {
        let links: Vec<_> = further.links().collect();
        let join = |nearer, link: &&Link| Some(Rc::new(Link { hop: link.hop.clone(), nearer }));
        Trail {
            hops: links.iter().rev().fold(self.hops.clone(), join),
            loose: self.loose || further.loose,
            steering: self.steering || further.steering,
            computed: self.computed || further.computed,
            paired: further.paired.clone().or_else(|| self.paired.clone()),
            span: self.span.or(further.span),
        }
    }

    pub fn loosened(&self) -> Trail {
        Trail { loose: true, ..self.clone() }
    }
}

type Visit<'a> = dyn FnMut(Found, &Trail) -> ControlFlow<()> + 'a;

/// Visits what these values were made from, data before conditions, until `visit` breaks. A value with more parts or
/// inputs than `widest` is reported and not entered, so that its readers can share one walk of it.
pub fn trace(values: &[Val], widest: usize, visit: &mut Visit) {
    let pending = values.iter().rev().map(|value| (value, Trail::default(), true)).collect();
    let mut walk = Walk { pending, conditions: Vec::new(), widest, visit };
    let mut seen = FxHashSet::default();
    while let Some((value, trail, is_deep)) = walk.pending.pop().or_else(|| walk.conditions.pop()) {
        if seen.insert((value.identity(), trail.loose, trail.steering, is_deep)) {
            let first = walk.pending.len();
            if walk.enter(value, trail, is_deep).is_break() {
                return;
            }
            walk.pending[first..].reverse();
        }
    }
}

struct Walk<'v, 'w> {
    /// Each with whether its parts count, or only its outline.
    pending: Vec<(&'v Val, Trail, bool)>,
    conditions: Vec<(&'v Val, Trail, bool)>,
    widest: usize,
    visit: &'w mut Visit<'w>,
}

impl<'v> Walk<'v, '_> {
    fn enter(&mut self, value: &'v Val, mut trail: Trail, is_deep: bool) -> ControlFlow<()> {
        let inputs = match value.origin() {
            Origin::Made(all) | Origin::Either(all) | Origin::Built { outline: all, .. } => all.len(),
            _ => 0,
        };
        let is_whole = inputs > 0 || !matches!(value.origin(), Origin::Attribute(..));
        if is_whole && inputs + if is_deep { value.width() } else { 0 } > self.widest {
            // Marks are made anew for each reader; what they share lies beneath.
            return match value.origin() {
                Origin::Marked(mark, inner) if inner.content_identity() == value.content_identity() => {
                    self.mark(mark, &mut trail)?;
                    self.push(inner, trail, is_deep);
                    ControlFlow::Continue(())
                }
                _ => (self.visit)(Found::Wide(value), &trail),
            };
        }
        let has_own_parts = self.origins(value, &mut trail, if is_deep { Extent::All } else { Extent::Outline })?;
        if is_deep && has_own_parts {
            value.data().parts().for_each(|part| self.push(part, trail.clone(), true));
        }
        ControlFlow::Continue(())
    }

    /// Adds the value's marks to the trail. Returns whether its parts have origins of their own.
    fn origins(&mut self, mut value: &'v Val, trail: &mut Trail, extent: Extent) -> ControlFlow<(), bool> {
        let is_own = extent != Extent::Lent;
        let found = loop {
            match value.origin() {
                Origin::Marked(mark, inner) => {
                    self.mark(mark, trail)?;
                    value = inner;
                }
                Origin::Part { whole, part } => {
                    self.origins(whole, trail, Extent::Lent)?;
                    value = part;
                }
                Origin::Made(inputs) | Origin::Either(inputs) | Origin::Failed(inputs) => {
                    let is_choice = matches!(value.origin(), Origin::Either(_)) && inputs.len() > 1;
                    let onward = Trail { computed: true, loose: trail.loose || is_choice, ..trail.clone() };
                    inputs.iter().for_each(|input| self.push(input, onward.clone(), true));
                    break matches!(value.origin(), Origin::Failed(_)).then_some(Found::Failed);
                }
                Origin::Built { written, outline } if is_own => {
                    let onward = Trail { computed: true, ..trail.clone() };
                    outline.iter().for_each(|each| self.push(each, onward.clone(), true));
                    break written.map(|key| Found::Written(key, value));
                }
                Origin::Outline(collection) => {
                    self.push(collection, Trail { computed: true, ..trail.clone() }, false);
                    break None;
                }
                Origin::Attribute(id, path) if is_own => {
                    // A collection's size is no value that could show in the reader.
                    let trail = Trail { steering: trail.steering || extent == Extent::Outline, ..trail.clone() };
                    (self.visit)(Found::Attribute(*id, path), &trail)?;
                    return ControlFlow::Continue(false);
                }
                Origin::Written(key) => break Some(Found::Written(*key, value)),
                Origin::Member(id) => break Some(Found::Member(*id)),
                Origin::Hidden(scope, reference) => break Some(Found::Hidden(*scope, reference.as_ref())),
                Origin::Impure(function) => break Some(Found::Impure(function)),
                Origin::Exhausted => break Some(Found::Exhausted),
                Origin::None | Origin::Built { .. } | Origin::Attribute(..) => break None,
            }
        };
        found.map_or(ControlFlow::Continue(()), |found| (self.visit)(found, trail))?;
        ControlFlow::Continue(true)
    }

    fn mark(&mut self, mark: &'v Mark, trail: &mut Trail) -> ControlFlow<()> {
        match mark {
            Mark::Via(hop) => {
                trail.hops = Some(Link { hop: hop.clone(), nearer: trail.hops.take() }.into());
                if hop.is_outside() {
                    return (self.visit)(Found::Outside, trail);
                }
            }
            Mark::Placed(span) => trail.span = trail.span.or(Some(*span)),
            Mark::Loose => trail.loose = true,
            Mark::Hashed | Mark::Opaque => {}
            Mark::Paired(key) => trail.paired = Some(key.clone()),
            Mark::Chosen(by) => self.push(by, Trail { steering: true, computed: true, ..trail.clone() }, true),
            Mark::Asked(arguments) => {
                self.push(arguments, Trail { computed: true, loose: true, ..trail.clone() }, true)
            }
            Mark::Watched(number) => return (self.visit)(Found::Watched(*number), trail),
        }
        ControlFlow::Continue(())
    }

    fn push(&mut self, value: &'v Val, trail: Trail, is_deep: bool) {
        if trail.steering { &mut self.conditions } else { &mut self.pending }.push((value, trail, is_deep));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    All,
    /// Which parts it has.
    Outline,
    /// What holds for a part that is taken from it.
    Lent,
}
