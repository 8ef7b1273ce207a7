//! A reader is planned after the upstream apply, so it knows what the upstream plan does not. Texts stand in for those
//! values while it is predicted, and are unknown again in what is shown.

use std::hash::BuildHasher;

use rustc_hash::FxHashSet;
use whyplan_explain::another;
use whyplan_model::{Address, Plan, Step, Str, Value};

pub const UNKNOWN_KEY: &str = "(known after apply)";

/// A planned value with nothing unknown: as is likely, and as it is if all that may come back does.
/// `trial` has what can be foreseen of it. Each new text that is not in the plan is added to `made_up`.
pub fn filled(name: &str, [before, planned, trial]: [&Value; 3], made_up: &mut FxHashSet<Str>) -> [Value; 2] {
    if !planned.has_unknown() {
        return [planned.clone(), planned.clone()];
    }
    let (shape, planned) = (if trial.is_unknown() { planned } else { trial }, planned.exposed());
    let mut part = |step: Step| {
        let within = |whole| if Value::is_unknown(whole) { whole } else { Value::exposed(whole).child(&step) };
        filled(&format!("{name}/{step:?}"), [before.exposed().child(&step), within(planned), within(trial)], made_up)
    };
    let both = match shape.exposed() {
        Value::List(items) => {
            let (likely, least) = (0..items.len()).map(|at| part(Step::Index(at)).into()).unzip();
            [Value::List(likely), Value::List(least)]
        }
        Value::Map(map) => {
            let parts: Vec<_> = map.iter().map(|(key, _)| (key, part(Step::Key(key.clone())))).collect();
            [0, 1].map(|side| Value::Map(parts.iter().map(|(key, it)| ((*key).clone(), it[side].clone())).collect()))
        }
        foreseen => {
            let new = || Value::from(&*format!("new-{:x}", rustc_hash::FxBuildHasher.hash_one(name)));
            let [likely, least] = match (foreseen, another(before)) {
                (Value::Unknown, other) if other.has_unknown() || before.is_blank() => {
                    let stand_in = if before.is_null() { new() } else { before.clone() };
                    [stand_in.clone(), stand_in]
                }
                (Value::Unknown, other) => [other, before.clone()],
                _ => [foreseen.clone(), foreseen.clone()],
            };
            if !likely.same_as(before) {
                likely.each_text(&mut |text| made_up.extend((text.len() > SHORTEST).then(|| text.into())));
            }
            [likely, least]
        }
    };
    both.map(|value| if matches!(shape, Value::Secret(_)) { value.into_secret() } else { value })
}

/// A shorter text could stand anywhere by chance.
const SHORTEST: usize = 5;

pub fn as_unknown(mut value: Value, made_up: &FxHashSet<Str>) -> Value {
    fn hide(value: &mut Value, made_up: &FxHashSet<Str>) {
        let holds = |text: &str| made_up.iter().any(|it| text.contains(it.as_str()));
        match value.exposed_mut() {
            Value::List(items) => items.iter_mut().for_each(|item| hide(item, made_up)),
            Value::Map(map) if !map.iter().any(|(key, _)| holds(key)) => {
                map.iter_mut().for_each(|(_, it)| hide(it, made_up))
            }
            Value::String(text) | Value::Number(text) if !holds(text) => {}
            place @ (Value::String(_) | Value::Number(_) | Value::Map(_)) => *place = Value::Unknown,
            _ => {}
        }
    }
    hide(&mut value, made_up);
    value
}

pub fn hidden(mut plan: Plan, made_up: &FxHashSet<Str>) -> Plan {
    let mut count = 0;
    for instance in plan.instances.iter_mut().filter(|_| !made_up.is_empty()) {
        let is_read = instance.address.mode() == whyplan_model::Mode::Data;
        if instance.is_changing() || is_read {
            instance.after = as_unknown(instance.after.get().clone(), made_up).into();
            instance.before =
                if is_read && !instance.is_changing() { instance.after.clone() } else { instance.before.clone() };
        }
        if let Some(key) = made_up.iter().find(|key| instance.address.as_str().contains(key.as_str())) {
            count += 1;
            let unknown = if count == 1 { UNKNOWN_KEY.into() } else { format!("{UNKNOWN_KEY} {count}") };
            let renamed = Address::parse(&instance.address.as_str().replace(key.as_str(), &unknown));
            instance.address = renamed.unwrap_or(instance.address.clone());
        }
    }
    plan.outputs.iter_mut().for_each(|output| output.after = as_unknown(output.after.clone(), made_up));
    plan
}
