//! A value as `terraform console` prints it, and as plan JSON spells it.

use serde_json::json;
use whyplan_lang::{Data, Piece, Type, Val};
use whyplan_model::{MASK, Secrets, quoted};
use whyplan_protocol::{Capped, UnknownPart};

const UNKNOWN: &str = "(known after apply)";

/// With no secrets, it reveals what is marked too.
pub fn text(value: &Val, secrets: Option<&Secrets>) -> String {
    let mut out = String::new();
    write(value, secrets, "\n", &mut out);
    out
}

/// `line` starts a line at the value's own indent.
fn write(value: &Val, masking: Option<&Secrets>, line: &str, out: &mut String) {
    let (inner, none) = (format!("{line}  "), Secrets::default());
    let secrets = masking.unwrap_or(&none);
    let (open, close) = match value.data() {
        _ if value.is_sensitive() && masking.is_some() => return *out += MASK,
        Data::Unknown(unknown) if value.known_parts().is_none() && unknown.pieces.len() > 1 => {
            let piece = |piece: &Piece| match piece {
                Piece::Text(text) => {
                    let quoted = quoted(&secrets.mask(text));
                    quoted[1..quoted.len() - 1].to_owned()
                }
                Piece::Hole(_) => format!("${{{UNKNOWN}}}"),
            };
            return *out += &format!("\"{}\"", unknown.pieces.iter().map(piece).collect::<String>());
        }
        Data::Unknown(_) => return *out += UNKNOWN,
        Data::Null(_) => return *out += "null",
        Data::String(text)
            if text.contains('\n') && !text.contains(|it: char| it.is_control() && !"\n\t".contains(it)) =>
        {
            let lines: String = secrets.mask(text).split('\n').flat_map(|each| [line, each]).collect();
            return *out += &format!("<<{}EOT{lines}{line}EOT", if line.len() > 1 { "-" } else { "" });
        }
        Data::String(text) => return *out += &quoted(&secrets.mask(text)),
        Data::Bool(_) | Data::Number(_) => return *out += &secrets.mask(&value.to_text().unwrap_or_default()),
        // Only a provider's schema tells which kind of collection a resource holds.
        Data::List(element, _) if !value.has_guessed_type() && *element != Type::Any => ("tolist([", "])"),
        Data::Set(..) => ("toset([", "])"),
        Data::Map(..) => ("tomap({", "})"),
        Data::List(..) | Data::Tuple(_) => ("[", "]"),
        Data::Object(_) => ("{", "}"),
    };
    *out += open;
    for item in value.peek_items().unwrap_or_default() {
        *out += &inner;
        write(item, masking, &inner, out);
        out.push(',');
    }
    for (name, member) in value.peek_members().unwrap_or_default() {
        *out += &format!("{inner}{} = ", quoted(&secrets.mask_key(name)));
        write(member, masking, &inner, out);
    }
    out.extend([if value.width() > 0 { line } else { "" }, close]);
}

/// Written by hand, since a number may have more digits than the library keeps.
pub fn json(value: &Val, unknowns: &Capped<UnknownPart>, secrets: &Secrets) -> String {
    let origins: Vec<_> =
        unknowns.items.iter().map(|it| json!({ "path": it.path, "origin": it.origin.to_string() })).collect();
    let mut out = format!(
        "{{\"value\":{},\"unknown\":{}",
        known(value, secrets),
        mask(value, secrets, |it| it.is_unknown() && !it.is_sensitive())
    );
    if value.has_sensitive() {
        out += &format!(",\"sensitive\":{}", mask(value, secrets, Val::is_sensitive));
    }
    if !origins.is_empty() {
        out += &format!(",\"origins\":{}", json!(origins));
    }
    out + "}"
}

fn known(value: &Val, secrets: &Secrets) -> String {
    match (value.data(), value.to_text().map(|text| secrets.mask(&text).into_owned())) {
        _ if value.is_sensitive() => json!(MASK).to_string(),
        (Data::Bool(_) | Data::Number(_), Some(text)) if !text.contains(MASK) => text,
        (_, Some(text)) => json!(text).to_string(),
        _ => {
            let part = |part: &Val| (part.is_sensitive() || !part.is_unknown()).then(|| known(part, secrets));
            collection(value, secrets, "null", &part)
        }
    }
}

/// True for each part that passes the test. Nothing is told of what is inside a secret.
fn mask(value: &Val, secrets: &Secrets, test: fn(&Val) -> bool) -> String {
    if value.is_sensitive() || test(value) {
        return test(value).to_string();
    }
    collection(value, secrets, "false", &|part| Some(mask(part, secrets, test)).filter(|it| it != "false"))
}

/// An object leaves out the parts that give nothing. In a list, and for what is no collection, `blank` stands in.
fn collection(value: &Val, secrets: &Secrets, blank: &str, part: &dyn Fn(&Val) -> Option<String>) -> String {
    let member =
        |(name, it): &(whyplan_model::Str, Val)| Some(format!("{}:{}", json!(secrets.mask_key(name)), part(it)?));
    match (value.peek_items(), value.peek_members()) {
        (Some(items), _) => {
            format!("[{}]", items.iter().map(|it| part(it).unwrap_or(blank.into())).collect::<Vec<_>>().join(","))
        }
        (_, Some(members)) => format!("{{{}}}", members.iter().filter_map(member).collect::<Vec<_>>().join(",")),
        _ => blank.into(),
    }
}
