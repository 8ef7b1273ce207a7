//! Lists the attributes that a symbolic value was made from.

use rustc_hash::FxHashSet;
use whyplan_model::{InstanceId, Key, Path, Reference};

use super::sym::{Mark, Shape, Sym};
use super::{Flow, HopId};
use crate::scopes::ScopeId;

/// A value with more parts than this is listed once and shared by all who read it.
const WIDE: usize = 24;

/// How something was reached.
#[derive(Clone, Default)]
pub struct Trail {
    /// From the reader towards the source.
    pub hops: Vec<HopId>,
    /// It may not really be read.
    pub loose: bool,
    /// It only chooses between values, so its change need not change the result.
    pub steering: bool,
    pub paired: Option<Key>,
}

impl Trail {
    /// This trail, continued by one that starts where it ends.
    pub fn then(&self, further: &Trail) -> Trail {
        Trail {
            hops: [&self.hops[..], &further.hops].concat(),
            loose: self.loose || further.loose,
            steering: self.steering || further.steering,
            paired: further.paired.clone().or_else(|| self.paired.clone()),
        }
    }
}

#[derive(Clone)]
pub struct Source {
    pub instance: InstanceId,
    pub path: Path,
    /// Only whether the instance exists is read.
    pub membership: bool,
    pub trail: Trail,
}

#[derive(Clone)]
pub struct HiddenUse<'p> {
    pub scope: ScopeId,
    pub reference: Option<&'p Reference>,
    pub trail: Trail,
}

#[derive(Default)]
pub struct Reach<'p> {
    pub sources: Vec<Source>,
    /// Parts that were not entered. See [`Flow::reach_all`].
    pub wide: Vec<(Sym<'p>, Trail)>,
    pub hidden: Vec<HiddenUse<'p>>,
    pub volatile: bool,
}

impl<'p> Flow<'p> {
    /// What these values read of the instances that are `watched`.
    pub fn reach(&mut self, values: &[Sym<'p>], watched: &dyn Fn(InstanceId) -> bool) -> Reach<'p> {
        self.walk(values, watched, WIDE)
    }

    /// Like [`Flow::reach`], but enters wide parts too.
    pub fn reach_all(&mut self, values: &[Sym<'p>], watched: &dyn Fn(InstanceId) -> bool) -> Reach<'p> {
        self.walk(values, watched, usize::MAX)
    }

    fn walk(&mut self, values: &[Sym<'p>], watched: &dyn Fn(InstanceId) -> bool, widest: usize) -> Reach<'p> {
        let (mut reach, mut seen) = (Reach::default(), FxHashSet::default());
        let mut trails = vec![Trail::default()];
        let mut pending: Vec<(Sym<'p>, usize)> = values.iter().rev().map(|value| (value.clone(), 0)).collect();
        while let Some((sym, at)) = pending.pop() {
            let trail = &trails[at];
            if sym.height() > 0 && !seen.insert((sym.identity(), trail.loose, trail.steering)) {
                continue;
            }
            let first_part = pending.len();
            match sym.shape() {
                Shape::Attribute(instance, path) if watched(*instance) => {
                    let (instance, path, trail) = (*instance, path.clone(), trail.clone());
                    reach.sources.push(Source { instance, path, membership: false, trail });
                }
                Shape::Member(instance) if watched(*instance) => {
                    let (instance, path, trail) = (*instance, Path::default(), trail.clone());
                    reach.sources.push(Source { instance, path, membership: true, trail });
                }
                Shape::Hidden(scope, reference) => {
                    reach.hidden.push(HiddenUse { scope: *scope, reference: *reference, trail: trail.clone() });
                }
                Shape::Volatile => reach.volatile = true,
                Shape::Module(scope) => {
                    let outputs = self.scopes[*scope].module.into_iter().flat_map(|module| module.outputs.keys());
                    pending.extend(outputs.map(|name| (self.output(*scope, &Key::Name(name.clone()).into()), at)));
                }
                Shape::Marked(mark, inner) => {
                    let mut next = trail.clone();
                    let mut marked = inner;
                    match mark {
                        Mark::Via(hop) => next.hops.push(*hop),
                        Mark::Loose => next.loose = true,
                        Mark::Paired(key) => next.paired = Some(key.clone()),
                        Mark::Defaulted => {}
                        Mark::Steered(by) => {
                            pending.push((inner.clone(), at));
                            (marked, next.steering) = (by, true);
                        }
                    }
                    pending.push((marked.clone(), trails.len()));
                    trails.push(next);
                }
                _ if sym.width() > widest => reach.wide.push((sym.clone(), trail.clone())),
                shape @ Shape::Either(choices) if choices.len() > 1 => {
                    let next = Trail { loose: true, ..trail.clone() };
                    shape.each_part(|part| pending.push((part.clone(), trails.len())));
                    trails.push(next);
                }
                shape => shape.each_part(|part| pending.push((part.clone(), at))),
            }
            pending[first_part..].reverse();
        }
        reach
    }
}
