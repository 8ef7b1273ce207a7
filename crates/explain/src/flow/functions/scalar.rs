//! Computes known values, as far as conditions, indexes and instance keys need them.

use whyplan_model::{Operator, Str, Value};

/// Longer results are left unknown: they are no keys, and repeated doubling would exhaust memory.
const LONGEST_TEXT: usize = 16 * 1024;
/// Terraform's own limit on `range`.
const LONGEST_RANGE: usize = 1024;

pub fn is_computable(name: &str) -> bool {
    const NAMES: [&str; 27] = [
        "abs",
        "alltrue",
        "anytrue",
        "ceil",
        "contains",
        "endswith",
        "floor",
        "format",
        "index",
        "join",
        "length",
        "lower",
        "max",
        "min",
        "range",
        "replace",
        "split",
        "startswith",
        "strcontains",
        "substr",
        "tobool",
        "tonumber",
        "tostring",
        "trimprefix",
        "trimspace",
        "trimsuffix",
        "upper",
    ];
    NAMES.contains(&name)
}

pub fn compute(name: &str, arguments: &[Value]) -> Option<Value> {
    on_collections(name, arguments).or_else(|| on_numbers(name, arguments)).or_else(|| on_strings(name, arguments))
}

fn on_collections(name: &str, arguments: &[Value]) -> Option<Value> {
    match (name, arguments) {
        ("contains", [Value::List(items), wanted]) => Some(Value::Bool(items.contains(wanted))),
        ("index", [Value::List(items), wanted]) => Some(number(items.iter().position(|it| it == wanted)? as f64)),
        ("alltrue", [Value::List(items)]) => Some(Value::Bool(items.iter().all(|it| as_bool(it) == Some(true)))),
        ("anytrue", [Value::List(items)]) => Some(Value::Bool(items.iter().any(|it| as_bool(it) == Some(true)))),
        ("join", [Value::String(separator), Value::List(items)]) => joined(items, separator),
        ("format", [Value::String(pattern), values @ ..]) => format(pattern, values),
        ("tobool", [value]) => as_bool(value).map(Value::Bool),
        _ => None,
    }
}

fn on_numbers(name: &str, arguments: &[Value]) -> Option<Value> {
    let numbers: Vec<f64> = arguments.iter().map(as_number).collect::<Option<_>>()?;
    let range = |from: f64, to: f64, step: f64| {
        let all = (0..=LONGEST_RANGE).map(|at| from + at as f64 * step);
        let items: Vec<_> =
            all.take_while(|&each| if step > 0.0 { each < to } else { each > to }).map(number).collect();
        (items.len() <= LONGEST_RANGE).then_some(Value::List(items))
    };
    Some(number(match (name, &numbers[..]) {
        ("range", &[to]) => return range(0.0, to, to.signum()),
        ("range", &[from, to]) => return range(from, to, (to - from).signum()),
        ("range", &[from, to, step]) => return range(from, to, step),
        ("min", _) => numbers.into_iter().reduce(f64::min)?,
        ("max", _) => numbers.into_iter().reduce(f64::max)?,
        ("abs", [only]) => only.abs(),
        ("ceil", [only]) => only.ceil(),
        ("floor", [only]) => only.floor(),
        ("tonumber", &[only]) => only,
        _ => return None,
    }))
}

fn on_strings(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts: Vec<Str> = arguments.iter().map(as_text).collect::<Option<_>>()?;
    let texts: Vec<&str> = texts.iter().map(Str::as_str).filter(|text| text.len() <= LONGEST_TEXT).collect();
    Some(match (name, &texts[..]) {
        _ if texts.len() != arguments.len() => return None,
        ("tostring", &[text]) => text.into(),
        ("length", [text]) => number(text.chars().count() as f64),
        ("lower", [text]) => text.to_lowercase().as_str().into(),
        ("upper", [text]) => text.to_uppercase().as_str().into(),
        ("trimspace", [text]) => text.trim().into(),
        ("trimprefix", [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimsuffix", [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        ("startswith", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        ("endswith", [text, suffix]) => Value::Bool(text.ends_with(suffix)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("split", [separator, text]) if !separator.is_empty() => {
            Value::List(text.split(separator).map(Value::from).collect())
        }
        // Between slashes, the pattern is a regular expression.
        ("replace", [text, old, new]) if !(old.len() > 1 && old.starts_with('/') && old.ends_with('/')) => {
            let fits = text.matches(old).count().saturating_mul(new.len()) <= LONGEST_TEXT;
            fits.then(|| text.replace(old, new))?.as_str().into()
        }
        ("substr", [text, from, length]) => {
            let length = if *length == "-1" { usize::MAX } else { length.parse().ok()? };
            Value::String(text.chars().skip(from.parse().ok()?).take(length).collect())
        }
        _ => return None,
    })
}

/// `%s`, `%v` and `%d`, with a width.
fn format(pattern: &str, values: &[Value]) -> Option<Value> {
    let (mut result, mut rest, mut values) = (String::new(), pattern, values.iter());
    while let Some((plain, spec)) = rest.split_once('%') {
        let (width, verb) = spec.split_at(spec.find(|each: char| !each.is_ascii_digit())?);
        let text = match verb.bytes().next()? {
            b'%' => "%".into(),
            b's' | b'v' | b'd' => as_text(values.next()?)?,
            _ => return None,
        };
        let padding = usize::from(width.parse::<u8>().unwrap_or(0)).saturating_sub(text.chars().count());
        result.extend([plain, &if width.starts_with('0') { "0" } else { " " }.repeat(padding), &text]);
        rest = &verb[1..];
    }
    (result.len() <= LONGEST_TEXT).then(|| (result + rest).as_str().into())
}

pub fn concatenate(parts: &[Value]) -> Option<Value> {
    joined(parts, "")
}

fn joined(parts: &[Value], separator: &str) -> Option<Value> {
    let texts: Vec<Str> = parts.iter().map(as_text).collect::<Option<_>>()?;
    let length: usize = texts.iter().map(|text| text.len() + separator.len()).sum();
    (length <= LONGEST_TEXT).then(|| texts.join(separator).as_str().into())
}

pub fn operate(operator: Operator, operands: &[Value]) -> Option<Value> {
    let truth = match (operator, operands) {
        (Operator::Not, [only]) => !as_bool(only)?,
        (Operator::Negate, [only]) => return Some(number(-as_number(only)?)),
        (Operator::And, [left, right]) => as_bool(left)? && as_bool(right)?,
        (Operator::Or, [left, right]) => as_bool(left)? || as_bool(right)?,
        (Operator::Equal, [left, right]) => equal(left, right)?,
        (Operator::NotEqual, [left, right]) => !equal(left, right)?,
        (_, [left, right]) => return arithmetic(operator, as_number(left)?, as_number(right)?),
        _ => return None,
    };
    Some(Value::Bool(truth))
}

/// Unknown where a variable's type, which is not kept, may have converted one side to the other's.
fn equal(left: &Value, right: &Value) -> Option<bool> {
    (left == right || as_text(left).is_none() || as_text(left) != as_text(right)).then(|| left == right)
}

fn arithmetic(operator: Operator, left: f64, right: f64) -> Option<Value> {
    let result = match operator {
        Operator::Less => return Some(Value::Bool(left < right)),
        Operator::LessOrEqual => return Some(Value::Bool(left <= right)),
        Operator::Greater => return Some(Value::Bool(left > right)),
        Operator::GreaterOrEqual => return Some(Value::Bool(left >= right)),
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Modulo => left % right,
        _ => return None,
    };
    result.is_finite().then(|| number(result))
}

pub fn number(value: f64) -> Value {
    // Adding zero turns -0 into 0.
    Value::Number((value + 0.0).to_string().into())
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_str()?.parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn as_index(value: &Value) -> Option<usize> {
    value.as_str()?.parse().ok()
}

pub fn as_bool(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(truth) => Some(*truth),
        Value::String(text) => text.parse().ok(),
        _ => None,
    }
}

pub fn as_text(value: &Value) -> Option<Str> {
    match value {
        Value::Bool(truth) => Some(truth.to_string().into()),
        _ => value.as_str().map(Str::from),
    }
}
