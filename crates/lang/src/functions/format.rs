//! `format` and `formatlist`, with the verbs of cty.

use std::num::NonZeroU64;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};

use super::strings::characters;
use super::{Host, Kind, Outcome, json, number, promising, text};
use crate::{Data, Fault, Type, Val};

/// No number is written with more digits after its point.
const MOST_PRECISION: usize = 2_000;
const BITS: u64 = 512;

pub(super) fn format(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let Some(pattern) = arguments[0].as_str() else { return Ok(Kind::Text.unknown()) };
    let formatted = match formatted(pattern, &arguments[1..], host) {
        Err(Fault::Error { .. }) if arguments.iter().any(Val::has_unknown) => Kind::Text.unknown(),
        result => result?,
    };
    Ok(promising(pattern.find('%').unwrap_or(0), formatted, arguments))
}

pub(super) fn formatlist(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let values = &arguments[1..];
    let lists: Vec<_> = values.iter().map(Val::items).collect();
    let mut lengths = lists.iter().flatten().map(Vec::len);
    let length = lengths.next().unwrap_or(1);
    let has_unknown_length = |it: &Val| it.has_unknown_length() && (it.ty().is_sequence() || *it.ty() == Type::Any);
    if arguments[0].is_unknown() || values.iter().any(has_unknown_length) {
        return Ok(Kind::Texts.unknown());
    }
    if lengths.any(|other| other != length) {
        return Err(Fault::new("All lists must have the same length."));
    }
    let line = |at: usize| {
        let pick = |(value, list): (&Val, &Option<Vec<Val>>)| list.as_ref().map_or(value, |list| &list[at]).clone();
        let row: Vec<_> = values.iter().zip(&lists).map(pick).collect();
        match formatted(text(&arguments[0]), &row, host) {
            Err(Fault::Error { .. }) if row.iter().any(Val::has_unknown) => Ok(Kind::Text.unknown()),
            result => Ok(promising(0, result?, &row)),
        }
    };
    Ok(Val::list(Type::String, (0..length).map(line).collect::<Result<_, Fault>>()?))
}

fn formatted(mut pattern: &str, values: &[Val], host: &mut dyn Host) -> Outcome {
    host.spend_on_text(pattern.len())?;
    let (mut parts, mut next, mut used) = (Vec::new(), 0, 0);
    while let Some((literal, rest)) = pattern.split_once('%') {
        parts.push(Val::string(literal));
        if let Some(rest) = rest.strip_prefix('%') {
            parts.push(Val::string("%"));
            pattern = rest;
            continue;
        }
        let (verb, rest) = Verb::read(rest).ok_or_else(|| Fault::new("The format has a verb that is not valid."))?;
        let position = verb.position.unwrap_or(next);
        let value = values.get(position).ok_or_else(|| Fault::new("The format needs more arguments."))?;
        host.spend(value.weight())?;
        host.spend_on_text(verb.width)?;
        parts.push(verb.apply(value)?);
        (pattern, next, used) = (rest, position + 1, used.max(position + 1));
    }
    if used < values.len() {
        return Err(Fault::new("The format does not use all of its arguments."));
    }
    parts.push(Val::string(pattern));
    Ok(Val::joined(parts))
}

struct Verb<'p> {
    flags: &'p str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'p> Verb<'p> {
    /// Reads what follows a `%`.
    fn read(text: &'p str) -> Option<(Verb<'p>, &'p str)> {
        let digits = |text: &'p str| {
            let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
            (if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }, rest)
        };
        let (flags, rest) = text.split_at(text.bytes().take_while(|it| b"0#-+ ".contains(it)).count());
        let (width, rest) = digits(rest);
        let (precision, rest) = rest.strip_prefix('.').map(digits).map_or((None, rest), |(it, rest)| (Some(it), rest));
        let (position, rest) = match rest.strip_prefix('[').map(digits) {
            Some((number, rest)) => (Some(number.checked_sub(1)?), rest.strip_prefix(']')?),
            None => (None, rest),
        };
        let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter))?;
        Some((Verb { flags, width, precision, position, letter }, &rest[1..]))
    }

    fn apply(&self, value: &Val) -> Outcome {
        let is_json = self.letter == 'v' && (self.has('#') || !value.ty().is_primitive() || value.is_null());
        if value.has_unknown() {
            let is_quoted = self.letter == 'q' || is_json && !value.is_unknown();
            return Ok(if is_quoted { json::encoded(value) } else { value.clone() });
        }
        if value.is_null() && !is_json {
            return Err(Fault::new("A null value cannot be formatted."));
        }
        Ok(Val::string(match (self.letter, value.data()) {
            _ if is_json => self.padded(text(&json::encoded(value))),
            ('v', Data::Number(it)) => self.padded(&format!("{}{}", minus(it.decimal()), general(it.decimal(), None))),
            ('v', _) => self.padded(&value.to_text().unwrap_or_default()),
            ('t', _) => value.convert(&Type::Bool)?.to_text().unwrap_or_default().into(),
            ('s' | 'q', _) => {
                let most = self.precision.filter(|most| *most > 0).unwrap_or(usize::MAX);
                let cut: String = characters(text(&value.convert(&Type::String)?)).take(most).collect();
                self.padded(&if self.letter == 'q' { format!("\"{}\"", json::escaped(&cut)) } else { cut })
            }
            _ if self.precision.is_some_and(|digits| digits > MOST_PRECISION) => return Err(Fault::Exhausted),
            _ => self.number(number(&value.convert(&Type::Number)?)?.decimal())?,
        }))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn padded(&self, text: &str) -> String {
        let missing = if self.width == 0 { 0 } else { self.width.saturating_sub(characters(text).count()) };
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        if self.has('-') { text.to_owned() + &padding } else { padding + text }
    }

    fn number(&self, number: &BigDecimal) -> Result<String, Fault> {
        let flagged = ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or_default();
        let mut start = if number.is_negative() { "-" } else { flagged }.to_owned();
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'x' => (16, "0x"),
            'X' => (16, "0X"),
            _ => (10, ""),
        };
        let is_whole = "bdoxX".contains(self.letter);
        let digits = match self.letter {
            'e' | 'E' => scientific(number, self.precision.unwrap_or(6)),
            'f' => fixed(number, self.precision.unwrap_or(6)),
            'g' | 'G' => general(number, self.precision),
            _ if !number.is_integer() => return Err(Fault::new("The format needs a whole number.")),
            _ => {
                let digits = number.with_scale(0).into_bigint_and_scale().0.magnitude().to_str_radix(radix);
                "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits
            }
        };
        let digits = if self.letter.is_ascii_uppercase() { digits.to_ascii_uppercase() } else { digits };
        start += if self.has('#') { prefix } else { "" };
        let missing = self.width.saturating_sub(start.len() + digits.len());
        let pads_with_zeros = self.has('0') && !(is_whole && (self.has('-') || self.precision.is_some()));
        Ok(match (pads_with_zeros, self.has('-')) {
            (true, _) => start + &"0".repeat(missing) + &digits,
            (_, true) => start + &digits + &" ".repeat(missing),
            _ => " ".repeat(missing) + &start + &digits,
        })
    }
}

fn minus(number: &BigDecimal) -> &'static str {
    if number.is_negative() { "-" } else { "" }
}

/// This and the next two leave the sign out.
fn fixed(number: &BigDecimal, places: usize) -> String {
    let rounded = number.abs().with_scale_round(places as i64, rounding(number));
    let digits = rounded.into_bigint_and_scale().0.to_string();
    let mut digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    if places > 0 {
        digits.insert(digits.len() - places, '.');
    }
    digits
}

fn scientific(number: &BigDecimal, places: usize) -> String {
    let (digits, exponent) = significant(number, Some(places + 1));
    let (first, rest) = digits.split_at(1);
    format!("{first}{}{rest:0<places$}e{exponent:+03}", if places > 0 { "." } else { "" })
}

fn general(number: &BigDecimal, precision: Option<usize>) -> String {
    let precision = precision.map(|digits| digits.max(1));
    let (digits, exponent) = significant(number, precision);
    if exponent < -4 || exponent >= precision.unwrap_or(6) as i64 {
        scientific(number, digits.len() - 1)
    } else {
        fixed(number, usize::try_from(digits.len() as i64 - 1 - exponent).unwrap_or(0))
    }
}

/// At most so many digits, with no zero at their end, and the power of ten of the first.
fn significant(number: &BigDecimal, most: Option<usize>) -> (String, i64) {
    if number.is_zero() {
        return ("0".into(), 0);
    }
    let most = most.and_then(|most| NonZeroU64::new(most as u64));
    let rounded = most.map_or_else(|| number.clone(), |most| number.abs().with_precision_round(most, rounding(number)));
    let (digits, scale) = rounded.abs().normalized().into_bigint_and_scale();
    let digits = digits.to_string();
    let exponent = digits.len() as i64 - 1 - scale;
    (digits, exponent)
}

/// Terraform holds a fraction in 512 bits, so what is a tie in decimal lies a little to one side of it.
fn rounding(number: &BigDecimal) -> RoundingMode {
    let (digits, scale) = number.abs().into_bigint_and_scale();
    let power = BigInt::from(10).pow(u32::try_from(scale).unwrap_or(0));
    let wide = digits << (BITS + power.bits());
    let (quotient, remainder) = (&wide / &power, &wide % &power);
    match quotient.bits().checked_sub(BITS + 1) {
        Some(first_dropped) if !remainder.is_zero() && quotient.bit(first_dropped) => RoundingMode::HalfUp,
        Some(_) if !remainder.is_zero() => RoundingMode::HalfDown,
        _ => RoundingMode::HalfEven,
    }
}
