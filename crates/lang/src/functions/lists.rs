//! Functions of lists and tuples.

use whyplan_sort::Sort;

use super::strings::characters;
use super::{COMPARISONS_IN_A_STEP, Host, Kind, Outcome, natural, tested, whole};
use crate::{Data, Fault, Type, Val};

pub(super) fn length(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let of = &arguments[0];
    let length = match (of.data(), of.ty_if_unknown()) {
        (Data::String(text), _) => {
            host.spend(of.weight())?;
            return Ok(Val::number(characters(text).count()).made_from(arguments));
        }
        (Data::Null(_) | Data::Bool(_) | Data::Number(_), _) | (_, Some(Type::Bool | Type::Number)) => {
            return Err(Fault::new("Only a string or a collection has a length."));
        }
        (_, Some(ty @ (Type::Tuple(_) | Type::Object(_)))) => Val::number(ty.parts().len()),
        _ if of.has_unknown_length() => return Ok(Kind::Number.unknown().made_from(arguments)),
        // Equal items are one item, so the length of a set depends on them.
        (Data::Set(_, items), _) => return Ok(Val::number(items.len()).made_from(&[of.outline(), tested(of)])),
        _ => Val::number(of.width()),
    };
    Ok(length.made_from(&[of.outline()]))
}

pub(super) fn alltrue(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let Some(items) = arguments[0].peek_items() else { return Ok(Kind::Bool.unknown()) };
    Ok(match items.iter().find(|item| item.as_bool() != Some(true)) {
        Some(item) if item.is_unknown() => Kind::Bool.unknown(),
        found => Val::bool(found.is_none()),
    })
}

pub(super) fn anytrue(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let is_true = arguments[0].data().parts().any(|item| item.as_bool() == Some(true));
    Ok(if !is_true && arguments[0].has_unknown() { Kind::Bool.unknown() } else { Val::bool(is_true) })
}

pub(super) fn contains(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    if arguments.iter().any(Val::is_unknown) {
        return Ok(Kind::Bool.unknown());
    }
    let items = arguments[0].peek_items().ok_or_else(no_list)?;
    let verdicts: Vec<_> = items.iter().map(|item| item.equals(&arguments[1])).collect();
    let is_found = verdicts.contains(&Some(true));
    Ok(if !is_found && verdicts.contains(&None) { Kind::Bool.unknown() } else { Val::bool(is_found) })
}

pub(super) fn index(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    if arguments.iter().any(Val::is_unknown) {
        return Ok(Kind::Number.unknown());
    }
    let verdicts = ordered(&arguments[0])?.iter().map(|item| item.equals(&arguments[1]));
    match verdicts.enumerate().find(|(_, verdict)| *verdict != Some(false)) {
        Some((at, Some(_))) => Ok(Val::number(at)),
        Some(_) => Ok(Kind::Number.unknown()),
        None => Err(Fault::new("The list does not hold the value.")),
    }
}

pub(super) fn element(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (list, index) = (&arguments[0], &arguments[1]);
    let at = whole(index)?.checked_rem_euclid(ordered(list)?.len() as i64);
    let item = at.and_then(|at| list.item(at as usize)).ok_or_else(|| Fault::new("An empty list has no elements."))?;
    Ok(item.chosen_by(index).chosen_by(&list.outline()).sensitive_if(index.is_sensitive()))
}

pub(super) fn one(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let list = &arguments[0];
    match (list.peek_items().ok_or_else(no_list)?.len(), list.item(0)) {
        _ if list.has_unknown_length() => Ok(Val::unknown(element_type(list)).made_from(arguments)),
        (_, None) => Ok(Val::null(element_type(list)).made_from(&[list.outline()])),
        (1, Some(only)) => Ok(only.chosen_by(&list.outline())),
        _ => Err(Fault::new("The list has more than one element.")),
    }
}

pub(super) fn coalesce(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    host.spend(arguments.iter().map(Val::weight).fold(0, usize::saturating_add))?;
    let is_untyped = |it: &Val| it.is_unknown() && *it.ty() == Type::Any;
    let common = match Type::unify(&arguments.iter().map(Val::ty).collect::<Vec<_>>()) {
        Some(common) if common == Type::String || !arguments.iter().any(is_untyped) => common,
        None if !arguments.iter().any(Val::has_guessed_type) => {
            return Err(Fault::new("All arguments must have the same type."));
        }
        _ => Type::Any,
    };
    let at = arguments.iter().position(|it| !it.is_null() && it.as_str() != Some(""));
    let at = at.ok_or_else(|| Fault::new("Every argument is null or an empty string."))?;
    let taken = match &arguments[at..] {
        [first, _, ..] if first.is_unknown() && first.known_start().is_empty() => {
            // It may yet be empty, but it is what is most probably taken.
            let others = arguments[at + 1..].iter().map(|other| other.clone().loose());
            let inputs: Vec<_> = [first.clone()].into_iter().chain(others).collect();
            Val::unknown_not_null(common).made_from(&inputs)
        }
        _ => arguments[at].convert(&common)?.promising(0),
    };
    Ok(arguments[..at].iter().fold(taken, Val::chosen_by).sensitive_if(arguments.iter().any(Val::has_sensitive)))
}

pub(super) fn coalescelist(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    for list in arguments.iter().take_while(|it| !it.is_unknown()).filter(|it| !it.is_null()) {
        ordered(list)?;
    }
    let at = arguments.iter().position(|it| it.is_unknown() || it.width() > 0);
    let at = at.ok_or_else(|| Fault::new("Every argument is null or an empty list."))?;
    let taken = match &arguments[at] {
        first if first.is_unknown() && first.known_parts().is_none_or(|inner| inner.width() == 0) => {
            let others = arguments[at + 1..].iter().map(|other| other.clone().loose());
            Val::unknown(Type::Any).made_from(&[first.clone()].into_iter().chain(others).collect::<Vec<_>>())
        }
        first => first.clone(),
    };
    let chosen = arguments[..at].iter().fold(taken, |taken, empty| taken.chosen_by(&empty.outline()));
    Ok(chosen.sensitive_if(arguments.iter().any(Val::has_sensitive)))
}

pub(super) fn compact(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let mut items = arguments[0].items().unwrap_or_default();
    items.retain(|item| !item.is_null() && item.as_str() != Some(""));
    Ok(selection(&arguments[0], items))
}

pub(super) fn distinct(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let mut numbered: Vec<_> = arguments[0].items().into_iter().flatten().enumerate().collect();
    numbered.order_by(|a, b| a.1.order(&b.1));
    numbered.dedup_by(|a, b| !a.1.has_unknown() && a.1.order(&b.1).is_eq());
    numbered.order_by_key(|(at, _)| *at);
    Ok(selection(&arguments[0], numbered.into_iter().map(|(_, item)| item).collect()))
}

pub(super) fn sort(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (list, mut items) = (&arguments[0], arguments[0].items().unwrap_or_default());
    if list.has_unknown() {
        return Ok(Val::list(Type::String, vec![Val::unknown(Type::String); items.len()]).made_from(arguments));
    }
    if items.iter().any(Val::is_null) {
        return Err(Fault::new("A null value cannot be sorted."));
    }
    items.order_by(Val::order);
    Ok(selection(list, items))
}

/// Items of `list`, which were picked or ordered by their values.
fn selection(list: &Val, items: Vec<Val>) -> Val {
    let selected = Val::list(element_type(list), items).outlined_by(vec![list.outline(), tested(list)]);
    if list.has_unknown() { selected.unknown_like(&Val::unknown_not_null(list.ty().clone())) } else { selected }
}

pub(super) fn matchkeys(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (values, keys, sought) = (&arguments[0], &arguments[1], &arguments[2]);
    let common = Type::unify(&[keys.ty(), sought.ty()]);
    let common = common.ok_or_else(|| Fault::new("The keys and the search set must have the same type."))?;
    let (keys, sought) = (keys.convert(&common)?, sought.convert(&common)?);
    if values.data().parts().count() != keys.data().parts().count() {
        return Err(Fault::new("There must be as many keys as values."));
    }
    host.spend(keys.width().saturating_mul(sought.weight()) / COMPARISONS_IN_A_STEP)?;
    let verdict = |key: &Val| sought.data().parts().map(|it| it.equals(key)).find(|it| *it != Some(false));
    let verdicts: Vec<_> = keys.data().parts().map(verdict).collect();
    let kept = values.items().into_iter().flatten().zip(&verdicts).filter(|(_, verdict)| verdict.is_some());
    let is_unknown = sought.width() > 0 && (values.has_unknown() || keys.has_unknown());
    // Terraform gives an empty list if only the search set has an unknown part.
    let is_given_up = !is_unknown && verdicts.contains(&Some(None));
    let kept = kept.filter(|_| !is_given_up).map(|(value, _)| value).collect();
    let list =
        Val::list(element_type(values), kept).outlined_by(vec![values.outline(), tested(&keys), tested(&sought)]);
    Ok(if is_unknown { list.unknown_like(&Val::unknown_not_null(values.ty().clone())) } else { list })
}

pub(super) fn reverse(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let list = &arguments[0];
    host.spend(list.peek_items().ok_or_else(no_list)?.len())?;
    Ok(like(list, list.items().into_iter().flatten().rev().collect()).outlined_by(vec![list.outline()]))
}

pub(super) fn slice(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (list, range) = (&arguments[0], natural(&arguments[1])?..natural(&arguments[2])?);
    let items =
        ordered(list)?.get(range).ok_or_else(|| Fault::new("The indexes must lie in order within the list."))?;
    host.spend(items.len())?;
    let outline = vec![list.outline(), tested(&arguments[1]), tested(&arguments[2])];
    Ok(like(list, items.iter().map(|item| list.hand_out(item)).collect()).outlined_by(outline))
}

pub(super) fn chunklist(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (list, size) = (&arguments[0], natural(&arguments[1])?);
    let (items, outline) = (list.items().unwrap_or_default(), vec![list.outline(), tested(&arguments[1])]);
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    let chunks = chunks.map(|chunk| like(list, chunk.to_vec()).outlined_by(outline.clone())).collect();
    Ok(Val::list(list.ty().clone(), chunks).outlined_by(outline))
}

pub(super) fn concat(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let is_list = |it: &Val| matches!(it.data(), Data::List(..)) || matches!(it.ty_if_unknown(), Some(Type::List(_)));
    let types = arguments.iter().all(is_list).then(|| arguments.iter().map(Val::ty).collect::<Vec<_>>());
    let common = types.and_then(|types| Type::unify(&types));
    let mut gathered = Gathered::default();
    for argument in arguments {
        let list = argument.convert(common.as_ref().unwrap_or(&Type::Any))?;
        match list.ty_if_unknown() {
            Some(ty) if ty.is_primitive() || ty.is_mapping() => return Err(no_list()),
            Some(_) => {}
            None => host.spend(ordered(&list)?.len())?,
        }
        let items = gathered.open(&list);
        items.into_iter().for_each(|item| gathered.add(item));
    }
    Ok(gathered.finish(common))
}

pub(super) fn flatten(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    arguments[0].peek_items().ok_or_else(no_list)?;
    let (mut gathered, mut pending) = (Gathered::default(), vec![arguments[0].clone()]);
    while let Some(value) = pending.pop() {
        host.spend(1)?;
        let is_sequence = match value.ty_if_unknown() {
            Some(ty) => ty.is_sequence() || *ty == Type::Any,
            None => !value.is_unopened_instance() && value.peek_items().is_some(),
        };
        match value.known_parts() {
            _ if !is_sequence => gathered.add(value),
            None if value.is_unknown() => gathered.open(&value).into_iter().for_each(|item| gathered.add(item)),
            Some(inner) => {
                gathered.is_unknown = true;
                pending.push(inner);
            }
            None => pending.extend(gathered.open(&value).into_iter().rev()),
        }
    }
    Ok(gathered.finish(None))
}

/// The items of several lists, of which some may be unknown.
#[derive(Default)]
struct Gathered {
    items: Vec<Val>,
    outline: Vec<Val>,
    is_unknown: bool,
    /// The last list of unknown length, which decides where later items stand.
    shifter: Option<Val>,
}

impl Gathered {
    /// The items of a list. One stands for all of those that are unknown.
    fn open(&mut self, list: &Val) -> Vec<Val> {
        self.is_unknown |= list.has_unknown_length();
        let list = list.known_parts().unwrap_or_else(|| list.clone());
        self.outline.push(list.outline());
        list.items().unwrap_or_else(|| {
            self.add(Val::unknown(Type::Any).made_from(std::slice::from_ref(&list)));
            self.shifter = Some(list);
            Vec::new()
        })
    }

    fn add(&mut self, item: Val) {
        self.items.push(self.shifter.iter().fold(item, Val::chosen_by));
    }

    fn finish(self, list_type: Option<Type>) -> Val {
        let whole = match &list_type {
            Some(Type::List(element)) if !self.is_unknown => Val::list(Type::clone(element), self.items),
            _ => Val::tuple(self.items),
        };
        let whole = whole.outlined_by(self.outline);
        match list_type {
            _ if !self.is_unknown => whole,
            Some(ty) => whole.unknown_like(&Val::unknown_not_null(ty)),
            None => whole.wholly_unknown(),
        }
    }
}

fn no_list() -> Fault {
    Fault::new("A list is required.")
}

/// The items of a list or a tuple.
fn ordered(list: &Val) -> Result<&[Val], Fault> {
    match list.data() {
        Data::List(_, items) | Data::Tuple(items) => Ok(items),
        Data::Set(..) => Err(Fault::new("A list is required, and a set has no order. Convert it with tolist.")),
        _ => Err(no_list()),
    }
}

pub(super) fn element_type(collection: &Val) -> Type {
    match collection.data() {
        Data::List(element, _) | Data::Set(element, _) | Data::Map(element, _) => element.clone(),
        _ => Type::Any,
    }
}

/// A tuple if `model` is one, else a list.
fn like(model: &Val, items: Vec<Val>) -> Val {
    if matches!(model.data(), Data::Tuple(_)) { Val::tuple(items) } else { Val::list(element_type(model), items) }
}
