//! What a provider will make of the attributes that it computes for a resource.

use whyplan_index::exposed_at;
use whyplan_model::{Action, InstanceId, Path, Step, Value};
use whyplan_providers::results::{copied_from, derived_from, drawn_part, is_file, is_minted};
use whyplan_providers::{is_identity, is_unique_id, known};

use super::Outcome;
use super::apply::Apply;
use super::fit::{Keeping, fit};
use super::stages::{Filling, put};

impl Apply<'_> {
    pub fn fill_computed(&self, id: InstanceId, computed: &[Path], filling: &mut Filling) {
        let instance = &self.plan[id];
        let (type_name, before) = (instance.address.type_name(), instance.before.get());
        for path in computed {
            let (name, old) = (path.top().unwrap_or_default(), exposed_at(before, path));
            if fill_implied(type_name, path, before, filling) || path.len() > 1 {
                continue;
            }
            let keeps_its_id =
                || known!(type_name, MintsVersion).next().is_none() && keeps_its_names(before, &filling.sure);
            let gets_another_id = || self.has_drawn_id(id, name) || is_renamed(before, &filling.trial, old);
            match instance.action {
                Action::Update if is_unique_id(name) && !old.is_blank() && keeps_its_id() => {
                    filling.settle(path, before.at(path));
                }
                Action::Create if is_minted(type_name, name) || is_unique_id(name) && self.draws_ids(id, name) => {
                    filling.renew(path, &format!("new-{}-0", id.0).as_str().into());
                }
                Action::Replace(_) if is_minted(type_name, name) || is_unique_id(name) && gets_another_id() => {
                    filling.renew(path, old);
                }
                _ => {}
            }
        }
    }

    /// Whether the old object's id ends in something random, which no argument gave it.
    fn has_drawn_id(&self, id: InstanceId, name: &str) -> bool {
        let (instance, resource) = (&self.plan[id], self.resource(id));
        let Value::Map(old) = instance.before.get().exposed() else { return false };
        let text = old.get(name).and_then(|id| id.exposed().as_str());
        let Some(drawn) = text.and_then(|text| drawn_part(instance.address.type_name(), text)) else { return false };
        let is_given = |attribute: &str| match resource {
            Some(resource) => resource.body.sets(attribute),
            None => !is_unique_id(attribute),
        };
        let mut is_copied = false;
        for (_, value) in old.iter().filter(|(attribute, _)| is_given(attribute)) {
            value.each_text(&mut |text| is_copied |= text.contains(drawn));
        }
        !is_copied
    }

    /// For a new instance, told from an older one of its type.
    fn draws_ids(&self, id: InstanceId, name: &str) -> bool {
        let of_type = self.by_type().get(self.plan[id].address.type_name()).into_iter().flatten();
        let older = of_type.take(16).find(|&&other| self.plan[other].action != Action::Create);
        older.is_some_and(|&other| self.has_drawn_id(other, name))
    }
}

/// Fills in an attribute that follows from the instance's own arguments. Returns whether it is one.
pub fn fill_implied(type_name: &str, path: &Path, before: &Value, filling: &mut Filling) -> bool {
    let name = path.top().unwrap_or_default();
    if let Some(original) = copied_from(type_name, name) {
        let from: Path = [Step::Key(original.into())].into_iter().chain(path[1..].iter().cloned()).collect();
        for values in [&mut filling.sure, &mut filling.trial] {
            let is_secret = matches!(values.at(&from), Value::Secret(_));
            let copy = exposed_at(values, &from).clone();
            put(values, path, if is_secret { copy.into_secret() } else { copy });
        }
        return true;
    }
    let outcome = |values: &Value| {
        let given = derived_from(type_name, name).iter().filter(|name| !before.attribute(name).is_blank());
        given.map(|name| fit(values.attribute(name), before.attribute(name), Keeping::Verbatim)).max()
    };
    match (outcome(&filling.sure), outcome(&filling.trial)) {
        // A signature is not repeatable, as a digest is.
        (Some(Outcome::Same), _) if is_file(type_name) => filling.settle(path, before.at(path)),
        (_, Some(Outcome::Differs)) => filling.renew(path, before.at(path)),
        _ => return false,
    }
    true
}

/// An id may be built from a name, and some services rename in place.
pub fn keeps_its_names(before: &Value, after: &Value) -> bool {
    let Value::Map(old) = before.exposed() else { return false };
    let is_name = |name: &str| is_identity(name) && !is_unique_id(name) || name.ends_with("name") || name == "path";
    old.iter().all(|(name, value)| !is_name(name) || value.same_as(after.attribute(name)))
}

/// Whether an id ends in a name that changes.
fn is_renamed(before: &Value, trial: &Value, id: &Value) -> bool {
    let end = id.as_str().and_then(|id| id.rsplit(['/', ':']).next());
    ["name", "bucket", "identifier", "function_name"].iter().any(|name| {
        let [old, new] = [before, trial].map(|side| side.attribute(name).exposed().as_str());
        old == end && old.zip(new).is_some_and(|(old, new)| !old.eq_ignore_ascii_case(new))
    })
}
