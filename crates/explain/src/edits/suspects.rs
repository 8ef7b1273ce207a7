//! The suspects of a symptom: the literals, lists and maps that a person wrote, and that its value is made from.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{Case, Reader};
use whyplan_lang::{ExprKey, Found, Program, ScopeId, Trail, Val, trace};

use super::probe::{deciders, keys_of};
use super::symptoms::{Symptom, Symptoms};
use super::written::{Owner, Written};
use crate::prove::Settings;
use crate::{Hop, HopKind};

/// What is looked at behind one value. An edit is among the first few in any case.
const MOST_FOUND: usize = 3_000;
const WIDEST: usize = 400;

#[derive(Clone)]
pub(super) struct Suspect {
    pub key: ExprKey,
    pub value: Val,
    pub trail: Trail,
}

/// What one value is made from.
#[derive(Default)]
pub(super) struct Sources {
    pub suspects: Vec<Suspect>,
    /// Locals and inputs of the user's that the value itself passes through, the farthest first.
    pub hops: Vec<Hop>,
    /// Trails to the data sources and files that it reads.
    pub outside: Vec<Trail>,
    pub hidden: Vec<(ScopeId, Trail)>,
    pub impure: Option<&'static str>,
}

pub(super) struct Suspects<'p> {
    pub written: Written<'p>,
    /// One for each symptom that was open.
    pub of: Vec<Rc<Sources>>,
    /// The symptoms that each place is a suspect of.
    pub by_key: FxHashMap<ExprKey, Vec<usize>>,
    pub by_holder: FxHashMap<usize, Vec<usize>>,
    /// Places that an unchanged value clears.
    pub unedited: FxHashSet<ExprKey>,
    /// Locals and inputs that an unchanged value passes through.
    pub cleared_hops: FxHashSet<whyplan_model::Str>,
}

impl<'p> Suspects<'p> {
    pub fn new(
        case: &Case<'p>,
        program: &'p Program<'p>,
        reader: &mut Reader<'p>,
        symptoms: &Symptoms,
    ) -> Suspects<'p> {
        let (by_key, by_holder, unedited, cleared_hops) = Default::default();
        let mut all = Suspects {
            written: Written::new(program, case.plan),
            of: Vec::new(),
            by_key,
            by_holder,
            unedited,
            cleared_hops,
        };
        let mut settings = [Settings::default(), Settings::default()];
        // The instances of one `for_each` share its walk. The values are kept, so that no others take their identities.
        let mut walked = FxHashMap::<Vec<usize>, (Vec<Val>, Rc<Sources>)>::default();
        for (at, symptom) in symptoms.all.iter().enumerate() {
            let values =
                if symptoms.is_open(at) { values_of(case, reader, &mut settings, symptom) } else { Vec::new() };
            let sources = match &symptom.edit {
                Some(_) => Rc::new(all.sources(case, &values)),
                None => {
                    let walk =
                        || (values.clone(), Rc::new(all.sources(case, &Vec::from_iter(values.iter().map(keys_of)))));
                    walked.entry(values.iter().map(Val::identity).collect()).or_insert_with(walk).1.clone()
                }
            };
            for suspect in &sources.suspects {
                all.by_key.entry(suspect.key).or_default().push(at);
                let of_holder =
                    all.by_holder.entry(all.written.place(suspect.key).map_or(0, |it| it.holder)).or_default();
                of_holder.extend((of_holder.last() != Some(&at)).then_some(at));
            }
            all.of.push(sources);
        }
        all
    }

    pub fn sources(&self, case: &Case, values: &[Val]) -> Sources {
        let (mut sources, mut seen, mut found_so_far) = (Sources::default(), FxHashSet::default(), 0);
        let mut pending = vec![(values.to_vec(), Trail::default(), WIDEST)];
        while let Some((values, nearer, widest)) = pending.pop() {
            trace(&values, widest, &mut |found, trail| {
                found_so_far += 1;
                match found {
                    Found::Written(key, value) if self.written.place(key).is_some() && seen.insert(key) => {
                        sources.suspects.push(Suspect { key, value: value.clone(), trail: nearer.then(trail) });
                    }
                    Found::Outside if !trail.steering => sources.outside.push(nearer.then(trail)),
                    Found::Hidden(scope, _) => sources.hidden.push((scope, nearer.then(trail))),
                    Found::Impure(function) if !trail.steering => sources.impure = Some(function),
                    Found::Wide(value) if case.afford(value.width() / 16) => {
                        pending.push((vec![value.clone()], nearer.then(trail), usize::MAX))
                    }
                    _ => {}
                }
                if found_so_far <= 8 && !trail.steering {
                    let named = trail
                        .hops()
                        .filter(|hop| matches!(hop.kind, HopKind::Local | HopKind::HiddenLocal | HopKind::Input));
                    let fresh: Vec<_> = named.filter(|hop| !sources.hops.contains(hop)).cloned().collect();
                    sources.hops.extend(fresh);
                }
                if found_so_far < MOST_FOUND { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        }
        sources
    }

    pub fn owner(&self, key: ExprKey) -> Owner {
        self.written.holder(key).map_or(Owner::Library, |holder| holder.owner)
    }

    /// The route from a holder to a symptom.
    pub fn route(&self, case: &Case, symptom: usize, key: ExprKey) -> Rc<[Hop]> {
        let (suspects, holder) = (&self.of[symptom].suspects, |key| self.written.place(key).map(|place| place.holder));
        let found = suspects
            .iter()
            .find(|it| it.key == key)
            .or_else(|| suspects.iter().find(|it| holder(it.key) == holder(key)));
        found.map(|suspect| case.route(&suspect.trail)).unwrap_or_default()
    }
}

/// What the configuration makes of a symptom on both sides of the plan.
fn values_of<'p>(
    case: &Case<'p>,
    reader: &mut Reader<'p>,
    [new, old]: &mut [Settings; 2],
    symptom: &Symptom,
) -> Vec<Val> {
    let instance = &case.plan[symptom.id];
    let Some(edit) = &symptom.edit else {
        let all = deciders(&mut reader.new, &instance.address);
        return all
            .iter()
            .flat_map(|it| it.is_set().then(|| it.entry()).flatten().into_iter().chain([it.over.clone()]))
            .collect();
    };
    let after = new.at(&mut reader.new, &instance.address, instance.after.get(), &edit.path);
    let before = case
        .has_source(symptom.id)
        .then(|| old.at(&mut reader.old, &instance.address, instance.before.get(), &edit.path));
    after.into_iter().chain(before.flatten()).collect()
}
