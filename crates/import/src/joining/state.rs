//! What a state adds to a plan.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Form, Instance, Mode, Outcome, Plan, Value, code, prose};

use super::{Object, object};
use crate::{Intake, sweep};

/// A state may come both raw and shown.
pub fn without_copies(states: Vec<Plan>, intake: &mut Intake) -> Vec<Plan> {
    let mut distinct: Vec<Plan> = Vec::new();
    for state in states {
        let is_copy = |earlier: &&mut Plan| {
            let fit = Fit::of(&Stored::of(&state), earlier);
            earlier.instances.len() == state.instances.len() && fit.found == fit.expected && fit.other_ids == 0
        };
        match distinct.last_mut().filter(is_copy) {
            Some(earlier) => fill(&Stored::of(&state), earlier, intake),
            None => distinct.push(state),
        }
    }
    distinct
}

/// Adds to each plan that the state fits. Plans made after an apply do not fit it, and are left alone.
pub fn lend(state: &Plan, plans: &mut [Plan], intake: &mut Intake) {
    let stored = Stored::of(state);
    let fits: Vec<Fit> = plans.iter().map(|plan| Fit::of(&stored, plan)).collect();
    for (plan, _) in plans.iter_mut().zip(&fits).filter(|(_, fit)| fit.is_good()) {
        fill(&stored, plan, intake);
        if matches!(plan.form, Form::Text | Form::Stream) {
            add_unlisted(state, plan);
        }
    }
    if !fits.iter().any(Fit::is_good) {
        let why = if fits.iter().any(|fit| fit.other_ids > 0) {
            "its objects have other ids"
        } else {
            "it holds other resources"
        };
        intake.ledger.amend(
            &state.name,
            Outcome::Unused,
            prose!["is a state, but ", why, " than the plan starts from."],
        );
        intake.warnings.push(prose![
            "The state ",
            code(&state.name),
            " is not used: ",
            why,
            " than the plan starts from."
        ]);
    }
}

/// Whether most blocks of the smaller plan are in the other.
pub fn share_most(a: &Plan, b: &Plan) -> bool {
    let blocks = |plan: &Plan| plan.instances.iter().map(|instance| instance.address.block()).collect::<FxHashSet<_>>();
    let (a, b) = (blocks(a), blocks(b));
    a.intersection(&b).count() * 2 > a.len().min(b.len())
}

/// Whether most of what the later plan shares with the earlier has the same id in both.
pub fn share_objects(earlier: &Plan, later: &Plan) -> bool {
    let fit = Fit::of(&Stored::of(earlier), later);
    fit.other_ids * 2 < fit.found
}

struct Stored<'a>(FxHashMap<Object, &'a Instance>);

impl<'a> Stored<'a> {
    fn of(state: &'a Plan) -> Stored<'a> {
        Stored(state.instances.iter().map(|instance| (object(instance), instance)).collect())
    }

    fn get(&self, instance: &Instance) -> Option<&'a Instance> {
        let old = instance.previous_address.as_ref().map(|old| (old.as_str().into(), instance.deposed.is_some()));
        old.and_then(|old| self.0.get(&old)).or_else(|| self.0.get(&object(instance))).copied()
    }
}

/// Of the objects that a plan takes to exist, how many a state has, and how many of those are others of that name.
#[derive(Default)]
struct Fit {
    expected: usize,
    found: usize,
    other_ids: usize,
    /// The plan is whole and starts from nothing, and the state holds something.
    is_surplus: bool,
}

impl Fit {
    fn of(stored: &Stored, plan: &Plan) -> Fit {
        let is_managed = |instance: &Instance| instance.address.mode() == Mode::Managed;
        let exists = |each: &&Instance| is_managed(each) && each.action != Action::Create && each.importing.is_none();
        let mut fit = Fit::default();
        for instance in plan.instances.iter().filter(exists).filter(|instance| !instance.implied) {
            fit.expected += 1;
            let Some(twin) = stored.get(instance) else { continue };
            fit.found += 1;
            let ids = [instance, twin].map(|each| each.before.get().attribute("id").as_str());
            fit.other_ids += usize::from(matches!(ids, [Some(mine), Some(theirs)] if mine != theirs));
        }
        let is_whole = matches!(plan.form, Form::Json | Form::Saved) && plan.drift.is_empty();
        fit.is_surplus = is_whole && fit.expected == 0 && stored.0.values().any(|instance| is_managed(instance));
        fit
    }

    fn is_good(&self) -> bool {
        !self.is_surplus && (self.found - self.other_ids) * 2 >= self.expected
    }
}

fn fill(stored: &Stored, plan: &mut Plan, intake: &mut Intake) {
    let lacks_values = plan.form == Form::Text;
    for instance in plan.instances.iter_mut().filter(|instance| instance.action != Action::Create) {
        let Some(twin) = stored.get(instance) else { continue };
        if instance.dependencies.as_ref().is_none_or(|known| known.is_empty()) {
            instance.dependencies = twin.dependencies.clone();
        }
        instance.create_before_destroy |= twin.create_before_destroy;
        if lacks_values {
            add_hidden_attributes(instance, twin.before.get());
        } else {
            sweep::adopt_marks(instance, twin.before.get(), &mut intake.secrets);
        }
    }
}

/// Plan text leaves out what does not change.
fn add_hidden_attributes(instance: &mut Instance, stored: &Value) {
    let (Value::Map(before), Value::Map(after), Value::Map(stored)) =
        (instance.before.get(), instance.after.get(), stored)
    else {
        return;
    };
    let hidden = stored.iter().filter(|(name, _)| before.get(name).is_none() && after.get(name).is_none());
    let hidden: Vec<_> = hidden.collect();
    let completed = |side: &whyplan_model::Map| {
        Value::Map(
            side.iter().chain(hidden.iter().copied()).map(|(name, value)| (name.clone(), value.clone())).collect(),
        )
    };
    (instance.before, instance.after) = (completed(before).into(), completed(after).into());
}

/// Text and the stream do not list what stays as it is.
fn add_unlisted(state: &Plan, plan: &mut Plan) {
    let mut listed: FxHashMap<Object, Option<usize>> = FxHashMap::default();
    for (position, instance) in plan.instances.iter().enumerate() {
        let is_bare = !instance.is_changing() && instance.before.get().is_null();
        listed.insert(object(instance), is_bare.then_some(position));
        listed.extend(instance.previous_address.iter().map(|old| ((old.as_str().into(), false), None)));
    }
    for stored in &state.instances {
        match listed.get(&object(stored)) {
            None => plan.instances.push(stored.clone()),
            Some(&Some(bare)) => {
                let instance = &mut plan.instances[bare];
                (instance.before, instance.after) = (stored.before.clone(), stored.after.clone());
            }
            Some(None) => {}
        }
    }
}
