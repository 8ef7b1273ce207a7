//! Regular expressions, which Terraform writes in RE2's syntax.

use regex_lite::{Captures, Regex, RegexBuilder};

use super::{Host, Outcome, text};
use crate::{Fault, Type, Val};

const LARGEST_PROGRAM: usize = 2_000_000;

/// None for a pattern that Terraform may well accept, but that cannot be run here.
pub(super) fn compile(pattern: &str, subject_length: usize, host: &mut dyn Host) -> Result<Option<Regex>, Fault> {
    host.spend(pattern.len().saturating_mul(1 + subject_length / 64))?;
    let Some(translated) = translated(pattern).filter(|_| pattern.is_ascii() || !folds_case(pattern)) else {
        return Ok(None);
    };
    match RegexBuilder::new(&translated).size_limit(LARGEST_PROGRAM).build() {
        Ok(regex) => Ok(Some(regex)),
        Err(error) if error.to_string().contains("limit") => Err(Fault::Exhausted),
        Err(_) => Err(Fault::new("The regular expression is not valid.")),
    }
}

/// The library folds the case of ASCII letters only.
fn folds_case(pattern: &str) -> bool {
    pattern.split("(?").skip(1).any(|rest| rest.chars().take_while(|it| "imsU".contains(*it)).any(|it| it == 'i'))
}

/// Escapes what RE2 takes literally and the library does not. None if it names a Unicode class.
fn translated(pattern: &str) -> Option<String> {
    let (mut out, mut rest) = (String::new(), pattern);
    // Where the items of the open character class start, and whether the last item was one such as `\w`.
    let (mut class, mut follows_class) = (None, false);
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        let was_class = std::mem::take(&mut follows_class);
        match (first, class) {
            ('\\', _) => {
                let escaped = rest[1..].chars().next();
                taken += escaped.map_or(0, char::len_utf8);
                follows_class = escaped.is_some_and(|it| "dDsSwW".contains(it));
                match escaped {
                    Some('p' | 'P') => return None,
                    Some('Q') => {
                        let literal = rest[2..].split("\\E").next().unwrap_or_default();
                        out += &regex_lite::escape(literal);
                        taken = rest.len().min(literal.len() + 4);
                    }
                    Some(plain @ ('<' | '>' | '_')) => out.push(plain),
                    _ => out += &rest[..taken],
                }
            }
            ('[', None) => {
                taken += usize::from(rest[1..].starts_with('^'));
                out += &rest[..taken];
                class = Some(out.len());
            }
            ('[', Some(_))
                if rest.starts_with("[:")
                    && let Some(end) = rest.find(":]") =>
            {
                (taken, follows_class) = (end + 2, true);
                out += &rest[..taken];
            }
            (']', Some(start)) if out.len() > start => {
                out.push(']');
                class = None;
            }
            ('[' | ']' | '&' | '~', Some(_)) => out.extend(['\\', first]),
            ('-', Some(_)) if was_class || out.ends_with('-') => out += "\\-",
            ('{', None) if !starts_repetition(rest) && !out.ends_with("\\x") => out += "\\{",
            _ => out.push(first),
        }
        rest = &rest[taken..];
    }
    Some(out)
}

fn starts_repetition(rest: &str) -> bool {
    let after = rest[1..].trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    rest[1..].starts_with(|it: char| it.is_ascii_digit()) && after.starts_with('}')
}

pub(super) fn regex(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let subject = text(&arguments[1]);
    let Some(regex) = compile(text(&arguments[0]), subject.len(), host)? else { return Ok(Val::unknown(Type::Any)) };
    let captures = regex.captures(subject).ok_or_else(|| Fault::new("The pattern matches no part of the string."))?;
    found(&regex, Some(&captures))
}

pub(super) fn regexall(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let subject = text(&arguments[1]);
    let Some(regex) = compile(text(&arguments[0]), subject.len(), host)? else { return Ok(Val::unknown(Type::Any)) };
    let (element, mut items) = (found(&regex, None)?.ty().clone(), Vec::new());
    for captures in regex.captures_iter(subject) {
        host.spend(captures.len())?;
        items.push(found(&regex, Some(&captures))?);
    }
    Ok(Val::list(element, items))
}

/// The match, or a tuple of its groups, or an object if they have names.
fn found(regex: &Regex, captures: Option<&Captures>) -> Outcome {
    let group = |at| captures.and_then(|it| it.get(at)).map_or(Val::null(Type::String), |it| Val::string(it.as_str()));
    let names = regex.capture_names().enumerate();
    let named: Vec<_> = names.filter_map(|(at, name)| Some((name?.into(), group(at)))).collect();
    match regex.captures_len() - 1 {
        0 => Ok(group(0)),
        groups if named.is_empty() => Ok(Val::tuple((1..=groups).map(group).collect())),
        groups if named.len() == groups => Ok(Val::object(named)),
        _ => Err(Fault::new("A pattern cannot have both named and unnamed groups.")),
    }
}

pub(super) fn replace(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (subject, sought, replacement) = (text(&arguments[0]), text(&arguments[1]), text(&arguments[2]));
    let Some(pattern) = sought.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        host.spend_on_text(subject.matches(sought).count().saturating_mul(replacement.len()))?;
        return Ok(Val::string(subject.replace(sought, replacement)));
    };
    let Some(regex) = compile(pattern, subject.len(), host)? else { return Ok(Val::unknown_not_null(Type::String)) };
    let mentions = replacement.matches('$').count();
    let added = |found: regex_lite::Match| found.len().saturating_mul(mentions).saturating_add(replacement.len());
    host.spend_on_text(regex.find_iter(subject).map(added).fold(0, usize::saturating_add))?;
    Ok(Val::string(regex.replace_all(subject, replacement)))
}
