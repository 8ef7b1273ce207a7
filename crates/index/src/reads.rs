//! Which attributes of which instances a value reads. Edges, readings and what-if all ask this.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{Evaluator, Found, ScopeId, Trail, Val, trace};
use whyplan_model::{InstanceId, Path};
use whyplan_plan::{Side, Worlds};

use crate::case::Case;
use crate::upstream::{HiddenUse, Reached, Read, Upstream};

/// A value with more parts than this is traced once and shared by all who read it.
const WIDE: usize = 24;
/// Hidden locals behind one wide value that are looked into.
const MOST_HIDDEN: usize = 32;

#[derive(Default)]
pub struct Reads {
    pub reads: Vec<Read>,
    pub hidden: Vec<HiddenUse>,
    pub is_impure: bool,
    pub is_exhausted: bool,
    wide: Vec<(Val, Trail)>,
}

/// What these values read of the instances that are `watched`.
pub fn reads_of(values: &[Val], watched: &dyn Fn(InstanceId) -> bool) -> Reads {
    reads_within(values, usize::MAX, watched)
}

fn reads_within(values: &[Val], widest: usize, watched: &dyn Fn(InstanceId) -> bool) -> Reads {
    let mut all = Reads::default();
    trace(values, widest, &mut |found, trail| {
        let read = |instance, path, is_membership| Read { instance, path, is_membership, trail: trail.clone() };
        match found {
            Found::Attribute(id, path) if watched(id) => all.reads.push(read(id, path.clone(), false)),
            Found::Member(id) if watched(id) => all.reads.push(read(id, Path::default(), true)),
            Found::Hidden(scope, reference) => {
                all.hidden.push(HiddenUse { scope, reference: reference.cloned(), trail: trail.clone() })
            }
            Found::Impure(_) => all.is_impure = true,
            Found::Exhausted => all.is_exhausted = true,
            Found::Wide(value) => all.wide.push((value.clone(), trail.clone())),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    all
}

/// Evaluates a plan's configuration against both of its sides, and finds the changes that a value reads.
pub struct Reader<'p> {
    pub worlds: &'p Worlds<'p>,
    pub new: Evaluator<'p>,
    pub old: Evaluator<'p>,
    /// By [`Val::identity`]; the value is kept so that its identity is not used again.
    wide: FxHashMap<usize, (Val, Upstream<'p>)>,
    /// The changes that fire a `replace_triggered_by` of a value, kept in the same way.
    pub triggers: FxHashMap<usize, (Val, Vec<Read>)>,
    behind_locals: FxHashMap<ScopeId, Rc<[Reached<'p>]>>,
}

impl<'p> Reader<'p> {
    pub fn new(worlds: &'p Worlds<'p>) -> Reader<'p> {
        let (wide, triggers, behind_locals) = Default::default();
        Reader {
            worlds,
            new: worlds.evaluator(Side::New),
            old: worlds.evaluator(Side::Old),
            wide,
            triggers,
            behind_locals,
        }
    }

    pub fn upstream(&mut self, case: &Case<'p>, values: &[Val]) -> Upstream<'p> {
        let is_changing = |id| case.plan[id].is_changing();
        let of = |all: Reads| {
            let Reads { reads, hidden, is_impure, is_exhausted, .. } = all;
            Upstream { reached: case.pool_of(reads).into_iter().collect(), hidden, is_impure, is_exhausted }
        };
        let mut near = reads_within(values, WIDE, &is_changing);
        let (wide, mut upstream) = (std::mem::take(&mut near.wide), of(near));
        for (value, trail) in wide {
            let anew = || (value.clone(), of(reads_of(std::slice::from_ref(&value), &is_changing)));
            let (_, shared) = self.wide.entry(value.identity()).or_insert_with(anew);
            upstream
                .reached
                .extend(shared.reached.iter().map(|it| Reached { pool: it.pool.clone(), trail: trail.clone() }));
            let hidden = shared.hidden.iter().take(MOST_HIDDEN);
            upstream.hidden.extend(hidden.map(|it| HiddenUse { trail: trail.then(&it.trail), ..it.clone() }));
            upstream.is_impure |= shared.is_impure;
            upstream.is_exhausted |= shared.is_exhausted;
        }
        upstream
    }

    /// All that a hidden local could read.
    pub fn behind(&mut self, case: &Case<'p>, hidden: &HiddenUse) -> Vec<Reached<'p>> {
        let (through, all) = (hidden.trail.loosened(), self.reached_in(case, hidden.scope));
        all.iter().map(|group| Reached { pool: group.pool.clone(), trail: through.then(&group.trail) }).collect()
    }

    /// A local can read only its own module's resources, inputs and children, and what those read in turn.
    fn reached_in(&mut self, case: &Case<'p>, scope: ScopeId) -> Rc<[Reached<'p>]> {
        if let Some(known) = self.behind_locals.get(&scope) {
            return known.clone();
        }
        let (mut reads, mut outer) = (Vec::new(), None);
        let (mut seen, mut pending) = (FxHashSet::from_iter([scope]), vec![(scope, Trail::default())]);
        while let Some((inner, trail)) = pending.pop() {
            let listed = case.inventory.at(&self.new.scope(inner).steps);
            let blocks: Vec<_> = listed.iter().flat_map(|&it| case.inventory[it].resources.keys().copied()).collect();
            let found = reads_of(&[self.new.everything_in(inner, &blocks)], &|id| case.plan[id].is_changing());
            for hidden in found.hidden.into_iter().filter(|hidden| seen.insert(hidden.scope)) {
                if self.new.lineage(hidden.scope).any(|above| above == scope) {
                    pending.push((hidden.scope, trail.then(&hidden.trail)));
                } else {
                    outer.get_or_insert(hidden.trail);
                }
            }
            case.afford(found.reads.len() / 8);
            reads.extend(found.reads.into_iter().map(|read| Read { trail: trail.then(&read.trail), ..read }));
        }
        let mut reached: Vec<_> = case.pool_of(reads).into_iter().collect();
        if let Some((parent, trail)) = self.new.scope(scope).parent.zip(outer) {
            let above = self.reached_in(case, parent);
            reached.extend(above.iter().map(|it| Reached { pool: it.pool.clone(), trail: trail.then(&it.trail) }));
        }
        self.behind_locals.entry(scope).or_insert(reached.into()).clone()
    }
}
