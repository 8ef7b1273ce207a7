//! Functions of numbers.

use bigdecimal::num_bigint::{BigInt, Sign};
use bigdecimal::{RoundingMode, ToPrimitive};

use super::{Host, Outcome, number, whole};
use crate::{Fault, Number, Type, Val};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;
const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub(super) fn abs(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Number::new(number(&arguments[0])?.decimal().abs()).map(Val::number)
}

pub(super) fn ceil(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::number(number(&arguments[0])?.rounded(RoundingMode::Ceiling)))
}

pub(super) fn floor(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::number(number(&arguments[0])?.rounded(RoundingMode::Floor)))
}

pub(super) fn signum(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::number(whole(&arguments[0])?.signum()))
}

pub(super) fn log(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    in_floats(arguments, |power, base| power.ln() / base.ln())
}

pub(super) fn pow(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    in_floats(arguments, f64::powf)
}

fn in_floats(arguments: &[Val], work: fn(f64, f64) -> f64) -> Outcome {
    let float = |argument| number(argument).map(|it| it.decimal().to_f64().unwrap_or(f64::NAN));
    match work(float(&arguments[0])?, float(&arguments[1])?) {
        result if result.is_nan() => Err(Fault::new("The result is not a number.")),
        // Infinity is a number to Terraform, though no plan can hold it.
        result => Ok(Number::parse(&result.to_string()).map_or(Val::unknown_not_null(Type::Number), Val::number)),
    }
}

pub(super) fn max(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(arguments.iter().fold(&arguments[0], |most, it| if it.order(most).is_gt() { it } else { most }).clone())
}

pub(super) fn min(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(arguments.iter().fold(&arguments[0], |least, it| if it.order(least).is_lt() { it } else { least }).clone())
}

pub(super) fn sum(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let items = arguments[0].peek_items().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| Fault::new("Only a list or set with at least one number can be summed."))?;
    let add = |total: Number, item: &Val| total.add(number(&item.convert(&Type::Number)?)?);
    items.iter().try_fold(Number::from(0_i64), add).map(Val::number)
}

pub(super) fn parseint(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let text = arguments[0].as_str().ok_or_else(|| Fault::new("Only a string can be parsed."))?;
    let base = u32::try_from(whole(&arguments[1])?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| Fault::new("The base must be between 2 and 62."))?;
    host.spend(text.len().saturating_mul(text.len()) / 64)?;
    let value = |digit: u8| {
        let digit = if base <= 36 { digit.to_ascii_lowercase() } else { digit };
        DIGITS.iter().position(|each| *each == digit).map(|at| at as u8)
    };
    let digits: Option<Vec<u8>> = text.strip_prefix(['-', '+']).unwrap_or(text).bytes().map(value).collect();
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let parsed = digits.filter(|digits| !digits.is_empty()).and_then(|it| BigInt::from_radix_be(sign, &it, base));
    Number::new(parsed.ok_or_else(|| Fault::new("The string is no whole number in this base."))?.into())
        .map(Val::number)
}

pub(super) fn range(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let zero = Number::from(0_i64);
    let (start, end) = match arguments {
        [start, end, ..] => (number(start)?, number(end)?),
        _ => (&zero, number(&arguments[0])?),
    };
    let step = match arguments.get(2) {
        Some(step) => number(step)?.clone(),
        None => Number::from(if end < start { -1_i64 } else { 1 }),
    };
    let direction = zero.cmp(&step);
    if start != end && start.cmp(end) != direction {
        return Err(Fault::new("The step must lead from the start towards the limit."));
    }
    let (mut items, mut next) = (Vec::new(), start.clone());
    while next != *end && next.cmp(end) == direction {
        if items.len() == LONGEST_RANGE {
            return Err(Fault::new("A range can have at most 1024 numbers."));
        }
        host.spend(1)?;
        items.push(Val::number(next.clone()));
        next = next.add(&step)?;
    }
    Ok(Val::list(Type::Number, items))
}
