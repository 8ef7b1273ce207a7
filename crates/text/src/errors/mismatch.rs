//! A planned value against the one that came, as Terraform prints the two in Go.

use whyplan_model::{Map, Path, Reference, Secret, Value};

use crate::diff::take_string;

/// Both values are null where Terraform describes the difference, and gives no values.
pub struct Mismatch {
    pub path: Path,
    pub planned: Value,
    pub actual: Value,
}

impl Mismatch {
    /// Reads `.a["b"]: was cty.StringVal("1"), but now cty.StringVal("2")`.
    pub fn parse(text: &str) -> Option<Mismatch> {
        let (path, rest) = text.split_once(": ").filter(|_| text.starts_with('.'))?;
        let (planned, actual) = match rest.strip_prefix("was ").and_then(|values| values.split_once(", but now ")) {
            Some((planned, actual)) => (go_value(planned), go_value(actual)),
            None if rest.starts_with("inconsistent values for sensitive") => {
                (Value::Secret(Secret::Withheld(0)), Value::Secret(Secret::Withheld(1)))
            }
            None => (Value::Null, Value::Null),
        };
        Some(Mismatch { path: attribute_path(path), planned, actual })
    }
}

/// Reads `.a[0].b`. Of a path through a set, whose elements are spelt out in Go, only the attribute is kept.
pub fn attribute_path(path: &str) -> Path {
    let leading = || Path::attribute(path.trim_start_matches('.').split(['.', '[']).next().unwrap_or_default());
    Reference::parse(&format!("var.resource{path}")).map_or_else(leading, |reference| reference.path)
}

/// A value that is not a scalar, a list of strings or an empty collection stays text.
fn go_value(text: &str) -> Value {
    let (constructor, argument) = text.split_once('(').unwrap_or((text, ""));
    let number = || argument.split(')').next().unwrap_or_default().trim_matches('"');
    let as_text = || text.split(". ").next().unwrap_or(text).trim_end_matches('.').into();
    match constructor {
        "cty.StringVal" => take_string(argument).map_or(Value::Null, |(string, _)| Value::String(string)),
        "cty.NumberIntVal" | "cty.NumberFloatVal" | "cty.MustParseNumberVal" => Value::Number(number().into()),
        "cty.ListVal" | "cty.SetVal" => strings(argument).unwrap_or_else(as_text),
        "cty.ListValEmpty" | "cty.SetValEmpty" => Value::List(Vec::new()),
        "cty.MapValEmpty" => Value::Map(Map::default()),
        "cty.NullVal" => Value::Null,
        "cty.UnknownVal" => Value::Unknown,
        _ if text.starts_with("cty.True") => Value::Bool(true),
        _ if text.starts_with("cty.False") => Value::Bool(false),
        _ if text.starts_with("null") || text.starts_with("absent") => Value::Null,
        _ if text.starts_with("unknown") => Value::Unknown,
        _ => as_text(),
    }
}

/// Reads `[]cty.Value{cty.StringVal("a"), cty.StringVal("b")}`.
fn strings(text: &str) -> Option<Value> {
    let (mut rest, mut items) = (text.strip_prefix("[]cty.Value{")?, Vec::new());
    while !rest.starts_with('}') {
        let (item, after) = take_string(rest.strip_prefix("cty.StringVal(")?)?;
        items.push(Value::String(item));
        rest = after.trim_start_matches([')', ',', ' ']);
    }
    Some(Value::List(items))
}
