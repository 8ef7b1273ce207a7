//! Data sources that find what another unit manages: one object by its id, or several by their tags.
//!
//! No provider is asked. A link holds only if this reading of the data source gives its real answer from the other state.

use rustc_hash::FxHashMap;
use whyplan_model::{Action, Address, Instance, InstanceId, Mode, Plan, Value};

use crate::links::{Link, Way};

/// The plans that manage an object, by its type and its id.
pub struct Objects<'p>(FxHashMap<(&'p str, &'p str), Vec<usize>>);

impl<'p> Objects<'p> {
    pub fn new(units: &[(usize, &'p Plan)]) -> Objects<'p> {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        let data = units.iter().flat_map(|(_, plan)| &plan.instances).filter(|it| it.address.mode() == Mode::Data);
        let types: rustc_hash::FxHashSet<_> = data.flat_map(found_types).collect();
        for &(at, plan) in units {
            let managed = plan.instances.iter().filter(|it| it.address.mode() == Mode::Managed);
            for object in managed.filter(|it| types.contains(it.address.type_name())) {
                id_of(object.before.get())
                    .into_iter()
                    .for_each(|id| all.entry((object.address.type_name(), id)).or_default().push(at));
            }
        }
        Objects(all)
    }

    pub fn link(&self, plans: &[Plan], reader: usize, id: InstanceId) -> Option<Link> {
        let data = &plans[reader][id];
        let answers = [Some(data.after.get()), data.last_read.as_ref().map(|it| it.get())];
        let managers = found_types(data)
            .flat_map(|kind| answers.into_iter().flatten().flat_map(found_ids).map(move |id| (kind, id)));
        let mut managers: Vec<_> = managers.filter_map(|object| self.0.get(&object)).flatten().copied().collect();
        managers.dedup();
        // An id that is a name may stand in several accounts.
        let is_fit =
            |answer: Option<&Value>, from: usize| answer.is_some_and(|it| is_answer_of(data, it, &plans[from]));
        managers.retain(|&from| from != reader && answers.iter().any(|&answer| is_fit(answer, from)));
        if managers.len() > 1 {
            managers.retain(|&from| plans[from].workspace == plans[reader].workspace);
        }
        let &from = managers.first().filter(|first| managers.iter().all(|other| other == *first))?;
        // The plan does not know the id of an object that it creates.
        let is_joined = |(now, then): (&Value, &Value)| {
            let mut created =
                plans[from].instances.iter().filter(|it| it.action == Action::Create && finds(data, &it.address));
            found_ids(now).len() > found_ids(then).len() && created.any(|it| matches(now, it.after.get()))
        };
        let is_applied = !is_fit(answers[0], from) || answers[0].zip(answers[1]).is_some_and(is_joined);
        Some(Link { from, way: Way::Lookup(id), is_applied })
    }
}

/// `data.aws_subnet` and `data.aws_subnets` both find an `aws_subnet`.
fn found_types(data: &Instance) -> impl Iterator<Item = &str> {
    let own = data.address.type_name();
    [Some(own), own.strip_suffix('s'), own.strip_suffix("_ids")].into_iter().flatten()
}

fn id_of(object: &Value) -> Option<&str> {
    object.attribute("id").as_str()
}

fn is_plural(answer: &Value) -> bool {
    matches!(answer.attribute("ids"), Value::List(_))
}

fn found_ids(answer: &Value) -> Vec<&str> {
    match answer.attribute("ids") {
        Value::List(ids) => ids.iter().filter_map(Value::as_str).collect(),
        _ => id_of(answer).into_iter().collect(),
    }
}

/// Whether a data source finds objects of this one's type.
pub fn finds(data: &Instance, object: &Address) -> bool {
    object.mode() == Mode::Managed && found_types(data).any(|kind| kind == object.type_name())
}

/// Whether an answer is what the plan's objects give before it is applied.
fn is_answer_of(data: &Instance, answer: &Value, plan: &Plan) -> bool {
    let (ids, mut objects) =
        (found_ids(answer), plan.instances.iter().filter(|it| it.deposed.is_none() && finds(data, &it.address)));
    let is_found = |object: &Instance| id_of(object.before.get()).is_some_and(|id| ids.contains(&id));
    if is_plural(answer) {
        return objects.all(|object| is_found(object) == matches(answer, object.before.get()));
    }
    // A changed attribute is recognised by its old value, since the data source may give it under another name.
    objects.find(|object| is_found(object)).is_some_and(|object| {
        let (Value::Map(old), new) = (object.before.get(), object.after.get()) else { return false };
        let mut changed = old.iter().filter(|(name, old)| !old.is_blank() && !old.same_as(new.attribute(name)));
        changed.all(|(name, old)| answer.attribute(name).is_blank() || answer.attribute(name).same_as(old))
    })
}

/// Whether an object has the tags, and passes the filters, that a data source asks for.
fn matches(answer: &Value, object: &Value) -> bool {
    let tags = Some(object.attribute("tags_all")).filter(|it| !it.is_blank()).unwrap_or(object.attribute("tags"));
    let has_tags = match answer.attribute("tags") {
        Value::Map(wanted) => wanted.iter().all(|(key, value)| tags.attribute(key).same_as(value)),
        _ => true,
    };
    let passes = |filter: &Value| {
        let name = filter.attribute("name").as_str().unwrap_or_default();
        let actual = name
            .strip_prefix("tag:")
            .map_or_else(|| object.attribute(&name.replace('-', "_")), |key| tags.attribute(key));
        matches!(filter.attribute("values"), Value::List(values) if values.iter().any(|value| value.same_as(actual)))
    };
    !object.is_null()
        && has_tags
        && if let Value::List(filters) = answer.attribute("filter") { filters.iter().all(passes) } else { true }
}

/// The answer once the objects have changed, each from the first value to the second. None if the one that it finds is gone.
pub fn answer_after(answer: &Value, objects: &[[&Value; 2]]) -> Option<Value> {
    let (mut after, ids) = (answer.clone(), found_ids(answer));
    let is_found = |old: &Value| id_of(old).is_some_and(|id| ids.contains(&id));
    let Value::Map(attributes) = &mut after else { return Some(after) };
    if is_plural(answer) {
        let heir = |id: &&str| match objects.iter().find(|[old, _]| id_of(old) == Some(id)) {
            Some([_, new]) => matches(answer, new).then(|| new.attribute("id").clone()),
            None => Some((*id).into()),
        };
        let added = objects.iter().filter(|[old, new]| !is_found(old) && matches(answer, new));
        *attributes.entry("ids") =
            Value::List(ids.iter().filter_map(heir).chain(added.map(|[_, new]| new.attribute("id").clone())).collect());
    } else if let Some([Value::Map(old), new]) = objects.iter().find(|[old, _]| is_found(old)) {
        if new.is_null() {
            return None;
        }
        let changed: Vec<_> =
            old.iter().filter(|(name, old)| !old.is_blank() && !old.same_as(new.attribute(name))).collect();
        for (own, value) in attributes.iter_mut() {
            let by_name = changed.iter().find(|(name, old)| *name == own && old.same_as(value));
            // Only a text is distinctive enough to be known under another name.
            let is_copy = |old: &Value| matches!(old.exposed(), Value::String(_)) && old.same_as(value);
            let source = by_name
                .or_else(|| changed.iter().find(|(_, it)| old.get(own).is_none_or(Value::is_blank) && is_copy(it)));
            if let Some((name, _)) = source {
                let (is_secret, new) = (matches!(value, Value::Secret(_)), new.attribute(name).clone());
                *value = if is_secret {
                    new.into_secret()
                } else if old.get(own).is_some_and(Value::is_blank) {
                    new.exposed().clone()
                } else {
                    new
                };
            }
        }
    }
    Some(after)
}
