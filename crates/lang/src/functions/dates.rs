//! Functions of dates and times.

use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime};

use super::{Host, Outcome, text};
use crate::{Fault, Number, Type, Val};

const RFC_3339: &str = "YYYY-MM-DD'T'hh:mm:ssZ";
const NANOSECONDS: [(&str, i64); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("m", 60_000_000_000),
    ("h", 3_600_000_000_000),
];

fn moment(timestamp: &Val) -> Result<OffsetDateTime, Fault> {
    let text = text(timestamp);
    // The library is more lenient than Go about these letters.
    let parsed = OffsetDateTime::parse(text, &Rfc3339).ok().filter(|_| text.contains('T') && !text.ends_with('z'));
    parsed.ok_or_else(|| Fault::new("The string is no timestamp in the form of RFC 3339."))
}

/// A date, or a date and a time, as `yamldecode` rewrites it.
pub(super) fn from_yaml(text: &str) -> Option<Val> {
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00:00Z"));
    let [year, month, day] = date.splitn(4, '-').collect::<Vec<_>>()[..] else { return None };
    let zone = if text.contains(' ') { "Z" } else { "" };
    let parsed = OffsetDateTime::parse(&format!("{year}-{month:0>2}-{day:0>2}T{time}{zone}"), &Rfc3339).ok();
    written(RFC_3339, parsed?).ok()
}

pub(super) fn plantimestamp(_: &[Val], host: &mut dyn Host) -> Outcome {
    let changing = Val::impure("plantimestamp", Type::String);
    Ok(match &host.program().timestamp {
        Some(timestamp) => changing.with_content_of(&Val::string(timestamp.clone())),
        None => changing,
    })
}

pub(super) fn timecmp(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::number(moment(&arguments[0])?.cmp(&moment(&arguments[1])?) as i64))
}

pub(super) fn timeadd(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let start = moment(&arguments[0])?;
    let end = duration(text(&arguments[1])).and_then(|duration| start.checked_add(duration));
    written(RFC_3339, end.ok_or_else(|| Fault::new("The string is no duration such as 1h30m."))?)
}

fn duration(text: &str) -> Option<Duration> {
    let (mut rest, mut total) = (text.strip_prefix(['-', '+']).unwrap_or(text), Number::from(0_i64));
    let is_numeric = |it: char| it.is_ascii_digit() || it == '.';
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    loop {
        let (amount, after) = rest.split_at(rest.find(|it| !is_numeric(it))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = NANOSECONDS.iter().find(|(name, _)| *name == unit)?.1;
        total = total.add(&Number::parse(amount)?.multiply(&scale.into()).ok()?).ok()?;
        rest = after;
        if rest.is_empty() {
            let length = Duration::nanoseconds(total.rounded(bigdecimal::RoundingMode::Down).as_i64()?);
            return Some(if text.starts_with('-') { -length } else { length });
        }
    }
}

pub(super) fn formatdate(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    written(text(&arguments[0]), moment(&arguments[1])?)
}

fn written(format: &str, moment: OffsetDateTime) -> Outcome {
    let (mut out, mut is_quoted, mut characters) = (String::new(), false, format.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_some() => out.push('\''),
            '\'' => is_quoted = !is_quoted,
            letter if letter.is_ascii_alphabetic() && !is_quoted => {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
                out +=
                    &field(letter, count, moment).ok_or_else(|| Fault::new("The date format has an unknown verb."))?;
            }
            other => out.push(other),
        }
    }
    if is_quoted { Err(Fault::new("The date format has a quote that is not closed.")) } else { Ok(Val::string(out)) }
}

fn field(letter: char, count: usize, moment: OffsetDateTime) -> Option<String> {
    let padded = |number: i32| format!("{number:0count$}");
    let named = |name: String| if count == 3 { name[..3].to_owned() } else { name };
    let (offset, is_morning) = (moment.offset().whole_minutes(), moment.hour() < 12);
    let zone = |colon| {
        format!("{}{:02}{colon}{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60)
    };
    Some(match (letter, count) {
        ('Y', 2) => padded(moment.year() % 100),
        ('Y', 4) => padded(moment.year()),
        ('M', 1 | 2) => padded(u8::from(moment.month()).into()),
        ('M', 3 | 4) => named(moment.month().to_string()),
        ('D', 1 | 2) => padded(moment.day().into()),
        ('E', 3 | 4) => named(moment.weekday().to_string()),
        ('h', 1 | 2) => padded(moment.hour().into()),
        ('H', 1 | 2) => padded(((moment.hour() + 11) % 12 + 1).into()),
        ('A', 2) => if is_morning { "AM" } else { "PM" }.into(),
        ('a', 2) => if is_morning { "am" } else { "pm" }.into(),
        ('m', 1 | 2) => padded(moment.minute().into()),
        ('s', 1 | 2) => padded(moment.second().into()),
        ('Z', 1) if offset == 0 => "Z".into(),
        ('Z', 3) if offset == 0 => "UTC".into(),
        ('Z', 1 | 5) => zone(":"),
        ('Z', 3 | 4) => zone(""),
        _ => return None,
    })
}
