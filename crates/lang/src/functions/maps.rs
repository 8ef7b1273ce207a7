//! Functions of maps and objects.

use std::collections::BTreeMap;

use whyplan_model::Str;

use super::lists::element_type;
use super::{Host, Kind, Outcome, string_list, tested, text};
use crate::{Data, Fault, Type, Val};

pub(super) fn keys(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let map = &arguments[0];
    let names: Vec<_> = match map.ty_if_unknown() {
        Some(Type::Object(attributes)) => attributes.iter().map(|(name, _)| name).collect(),
        Some(Type::Map(_)) => return Ok(Kind::Texts.unknown().made_from(&[map.outline()])),
        Some(Type::Any) => return Ok(Kind::Any.unknown().made_from(&[map.outline()])),
        _ => map.peek_members().ok_or_else(no_map)?.iter().map(|(name, _)| name).collect(),
    };
    host.spend(names.len())?;
    Ok(sequence(map, Type::String, names.into_iter().cloned().map(Val::string).collect()).made_from(&[map.outline()]))
}

pub(super) fn values(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let map = &arguments[0];
    host.spend(map.peek_members().ok_or_else(no_map)?.len())?;
    let items = map.members().into_iter().flatten().map(|(_, member)| member).collect();
    Ok(sequence(map, element_type(map), items).outlined_by(vec![map.outline()]))
}

/// A list for a map, and a tuple for an object.
fn sequence(map: &Val, element: Type, items: Vec<Val>) -> Val {
    if matches!(map.data(), Data::Map(..)) { Val::list(element, items) } else { Val::tuple(items) }
}

pub(super) fn lookup(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (map, key) = (&arguments[0], &arguments[1]);
    let mut default = arguments.get(2).cloned();
    if !map.is_unopened_instance() {
        map.peek_members().ok_or_else(no_map)?;
        default = default.map(|default| default.convert(&element_type(map))).transpose()?;
    }
    let found = match (map.member(text(key)), default) {
        (Some(member), _) => member,
        (None, Some(default)) => default.chosen_by(&map.outline()).sensitive_if(map.is_sensitive()),
        (None, None) => return Err(Fault::new("The map has no such key, and no default is given.")),
    };
    Ok(found.chosen_by(key).sensitive_if(key.is_sensitive()))
}

pub(super) fn merge(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (mut members, mut outline) = (Vec::new(), Vec::new());
    // From the last map to the first, since an unknown one may override any member before it.
    let mut overrider: Option<Val> = None;
    for argument in arguments.iter().rev() {
        let map = argument.known_parts().unwrap_or_else(|| argument.clone());
        outline.push(map.outline());
        match map.data() {
            Data::Null(ty) if ty.is_mapping() || *ty == Type::Any => {}
            Data::Unknown(unknown) if unknown.ty.is_mapping() || unknown.ty == Type::Any => overrider = Some(map),
            _ => {
                host.spend(map.peek_members().ok_or_else(no_map)?.len())?;
                let steered = |(name, member)| (name, overrider.iter().fold(member, Val::chosen_by));
                members.extend(map.members().into_iter().flatten().map(steered));
            }
        }
    }
    members.reverse();
    let map_type = |it: &Val| match it.data() {
        Data::Map(element, _) => Some(element.clone()),
        Data::Null(Type::Map(element)) => Some(Type::clone(element)),
        _ => {
            if let Some(Type::Map(element)) = it.ty_if_unknown() {
                Some(Type::clone(element))
            } else {
                None
            }
        }
    };
    let element = arguments.first().and_then(map_type);
    let element = element.filter(|first| arguments.iter().all(|it| map_type(it).as_ref() == Some(first)));
    Ok(match (element, arguments.iter().any(Val::is_unknown)) {
        (Some(element), false) => Val::map(element, members).outlined_by(outline),
        (None, false) => Val::object(members).outlined_by(outline),
        (element, true) => {
            let unknown = element.map_or(Val::unknown(Type::Any), |it| Val::unknown_not_null(Type::map(it)));
            Val::object(members).outlined_by(outline).unknown_like(&unknown)
        }
    })
}

pub(super) fn zipmap(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (keys, values) = (&arguments[0], &arguments[1]);
    let items = values.items().filter(|_| !matches!(values.data(), Data::Set(..)));
    let items = items.ok_or_else(|| Fault::new("The values must be a list."))?;
    if keys.has_unknown() {
        return Ok(Val::unknown(Type::Any).made_from(arguments));
    }
    let names = keys.items().unwrap_or_default();
    if names.len() != items.len() || names.iter().any(Val::is_null) {
        return Err(Fault::new("There must be one key for each value, and none can be null."));
    }
    let members = names.iter().zip(items).map(|(name, item)| (text(name).into(), item.chosen_by(name))).collect();
    let map = if let Data::List(element, _) = values.data() {
        Val::map(element.clone(), members)
    } else {
        Val::object(members)
    };
    Ok(map.outlined_by(vec![keys.clone().sensitive_if(keys.has_sensitive()), values.outline()]))
}

pub(super) fn transpose(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let mut owners: BTreeMap<Str, Vec<&str>> = BTreeMap::new();
    let refused = || Fault::new("Neither a list nor a string in it can be null.");
    for (name, list) in arguments[0].peek_members().unwrap_or_default() {
        for item in list.peek_items().ok_or_else(refused)? {
            owners.entry(item.to_text().ok_or_else(refused)?).or_default().push(name);
        }
    }
    Ok(Val::map(Kind::Texts.ty(), owners.into_iter().map(|(item, names)| (item, string_list(names))).collect()))
}

/// `map("a", 1, "b", 2)`.
pub(super) fn of_pairs(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (pairs, []) = arguments.as_chunks::<2>() else { return Err(Fault::new("Each key needs a value.")) };
    let member = |[key, value]: &[Val; 2]| Some((key.to_text()?, value.clone().chosen_by(key)));
    let Some(members) = pairs.iter().map(member).collect() else {
        return Ok(Val::unknown(Type::Any).made_from(arguments));
    };
    Val::object(members).outlined_by(pairs.iter().map(|[key, _]| tested(key)).collect()).convert(&Type::map(Type::Any))
}

fn no_map() -> Fault {
    Fault::new("A map or an object is required.")
}
