//! Functions of sets.

use super::lists::element_type;
use super::{Host, Outcome, tested};
use crate::{Data, Fault, Type, Val};

pub(super) fn union(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (element, sets) = alike(arguments)?;
    let items = sets.iter().filter_map(Val::items).flatten().collect();
    Ok(Val::set(element, items).outlined_by(sets.iter().map(Val::outline).collect()))
}

pub(super) fn intersection(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    filtered(arguments, true)
}

pub(super) fn difference(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    filtered(arguments, false)
}

/// The items of the first set that all others hold, or that they lack.
fn filtered(arguments: &[Val], is_held: bool) -> Outcome {
    let (element, sets) = alike(arguments)?;
    if sets.iter().any(Val::has_unknown) {
        return Ok(Val::unknown_not_null(Type::set(element)).made_from(arguments));
    }
    let holds = |set: &Val, item| set.peek_items().unwrap_or_default().binary_search_by(|it| it.order(item)).is_ok();
    let items = sets[0].items().unwrap_or_default();
    let kept = items.iter().filter(|item| sets[1..].iter().all(|set| holds(set, item) == is_held)).cloned().collect();
    Ok(Val::set(element, kept).outlined_by([sets[0].outline()].into_iter().chain(sets.iter().map(tested)).collect()))
}

/// Converts sets to one type of element.
fn alike(sets: &[Val]) -> Result<(Type, Vec<Val>), Fault> {
    let elements: Vec<_> = sets.iter().map(element_type).collect();
    let element = match Type::unify(&elements.iter().collect::<Vec<_>>()) {
        Some(element) => element,
        None if sets.iter().any(Val::has_guessed_type) => Type::Any,
        None => return Err(Fault::new("The sets must have elements of one type.")),
    };
    let converted = sets.iter().map(|set| set.convert(&Type::set(element.clone()))).collect::<Result<_, _>>()?;
    Ok((element, converted))
}

pub(super) fn product(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (mut types, mut factors) = (Vec::new(), Vec::new());
    for argument in arguments {
        host.spend(argument.weight())?;
        let items = argument.items().ok_or_else(|| Fault::new("A set or a list is required."))?;
        let (element, items) = Val::unified(&items, &element_type(argument))?;
        types.push(element);
        factors.push(items);
    }
    let element = Type::Tuple(types.into());
    if arguments.iter().any(Val::has_unknown_length) {
        return Ok(Val::unknown_not_null(Type::set(element)).made_from(arguments));
    }
    let count = factors.iter().map(Vec::len).fold(1, usize::saturating_mul);
    host.spend(count.saturating_mul(4 * factors.len()))?;
    let row = |mut number: usize| {
        let pick = |factor: &Vec<Val>| {
            let item = factor[number % factor.len()].clone();
            number /= factor.len();
            item
        };
        let mut items: Vec<_> = factors.iter().rev().map(pick).collect();
        items.reverse();
        Val::tuple(items)
    };
    let rows: Vec<_> = (0..count).map(row).collect();
    let is_set = arguments.iter().any(|it| matches!(it.data(), Data::Set(..)));
    if is_set {
        host.spend(rows.iter().map(Val::weight).fold(0, usize::saturating_add))?;
    }
    let product = if is_set { Val::set(element, rows) } else { Val::list(element, rows) };
    Ok(product.outlined_by(arguments.iter().map(Val::outline).collect()))
}
