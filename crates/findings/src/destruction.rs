//! What the destroy of an instance does, by the settings that the state has for it.

use whyplan_model::{InstanceId, Mode, Prose, Step, Value, code, prose};

use crate::context::Context;
use crate::facts::{Effect, Fact, Guard, IMAGES, LEFT_ALIVE, store_of};
use crate::values::{dotted, scalar};

pub struct Loss {
    pub instance: InstanceId,
    pub fact: &'static Fact,
    pub guard: Option<&'static Guard>,
    /// The type has guards, but the input may leave them out.
    pub may_be_guarded: bool,
}

/// Deposed objects are among them.
pub fn destroyed<'a>(context: &Context<'a>) -> impl Iterator<Item = InstanceId> + use<'a> {
    let all = context.plan.changes().filter(|(_, it)| it.address.mode() == Mode::Managed && it.action.destroys());
    all.map(|(id, _)| id)
}

/// The data that a destroy would lose, if the instance is a store that has its own.
pub fn loss_of_data(context: &Context, id: InstanceId) -> Option<Loss> {
    let before = context.plan[id].before.get();
    let (fact, guards) = store_of(context.plan[id].address.type_name(), |name| !before.attribute(name).is_null())?;
    let guard = guards.iter().find(|guard| applies(context, guard, before));
    let guard = guard.filter(|guard| guard.effect != Effect::Unguarded);
    let is_spared = guard.is_some_and(|guard| guard.effect == Effect::Keeps)
        || left_alive(context, id).is_some()
        || gets_new_image(context, id);
    let may_be_guarded = guard.is_none() && !guards.is_empty() && !context.plan.capabilities().lists_unchanged;
    (!is_spared).then_some(Loss { instance: id, fact, guard, may_be_guarded })
}

/// The setting with which the provider only takes the object out of the state.
pub fn left_alive(context: &Context, id: InstanceId) -> Option<&'static Guard> {
    LEFT_ALIVE.iter().find(|guard| applies(context, guard, context.plan[id].before.get()))
}

/// Whether nothing but a change from one image to another forces its replacement.
pub fn gets_new_image(context: &Context, id: InstanceId) -> bool {
    let (story, before) = (context.explanation.story(id), context.plan[id].before.get());
    let is_image = |path: &[Step]| path.iter().filter_map(Step::key).any(|key| IMAGES.contains(&key));
    !story.forces.is_empty()
        && !story.forces_inferred
        && story.forces.iter().all(|path| is_image(path) && !before.at(path).is_blank())
}

pub fn applies(context: &Context, guard: &Guard, object: &Value) -> bool {
    let held = dotted(object, guard.attribute);
    match guard.value {
        None => guard.attribute.is_empty() || !held.is_blank(),
        Some("") => held.is_null() && context.plan.capabilities().lists_unchanged,
        Some(value) => scalar(held) == Some(value),
    }
}

/// `deletion_protection = true`
pub fn setting(guard: &Guard) -> Prose {
    match guard.value {
        None => code(guard.attribute),
        Some("") => prose!["no ", code(guard.attribute)],
        Some(value) => code(format!("{} = {value}", guard.attribute)),
    }
}

/// "destroyed" or "replaced".
pub fn participle(context: &Context, id: InstanceId) -> &'static str {
    if context.plan[id].action.is_replace() { "replaced" } else { "destroyed" }
}

/// `Each of a and b is replaced`, for instances that have the same action.
pub fn told(context: &Context, ids: &[InstanceId]) -> Prose {
    match context.plan[ids[0]].deposed {
        Some(_) => prose!["A deposed object of ", context.names(ids), " is destroyed"],
        None => prose![context.each_of(ids), " is ", participle(context, ids[0])],
    }
}
