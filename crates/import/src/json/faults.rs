//! Says what is wrong with a JSON file, quoting nothing of it.

use serde::de::IgnoredAny;
use serde_json::error::Category;
use whyplan_json::{Cursor, Malformed};

use crate::fault::{Fault, Limit};

/// Other JSON that gets dropped by mistake, by a member that gives it away.
const LOOKALIKES: [(&str, &str); 8] = [
    ("provider_schemas", "the output of terraform providers schema"),
    ("provider_selections", "the output of terraform version"),
    ("error_count", "the output of terraform validate"),
    ("backend", "a note of which backend holds the state, and not the state (terraform state pull gives that)"),
    ("AWSTemplateFormatVersion", "a CloudFormation template"),
    ("apiVersion", "a Kubernetes object"),
    ("devDependencies", "the description of an npm package"),
    ("findings", "a report about a plan, and not the plan"),
];

/// `json` starts with the object that is at fault, and `before` is the text before it.
pub fn malformed(fault: Malformed, before: &str, json: &str) -> Fault {
    if fault == Malformed::TooDeep {
        return Fault::OverLimit(Limit::JsonDepth);
    }
    // A string that is cut off must not seem to hold the last line end.
    let json = json.trim_end().replace('\u{a0}', " ");
    let Some(Err(error)) = serde_json::Deserializer::from_str(&json).into_iter::<IgnoredAny>().next() else {
        return Fault::WrongShape;
    };
    let (line, column) = (before.matches('\n').count() + error.line(), error.column());
    match error.classify() {
        Category::Eof => Fault::CutJson { line, column, bytes: json.len() },
        _ => Fault::InvalidJson { line, column },
    }
}

/// Whether a text is the start of a JSON value, and no more.
pub fn is_cut(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text.trim_end()).is_err_and(|error| error.is_eof())
}

/// What a text seems to be, if it is one JSON value, whole or cut off.
pub fn foreign(text: &str) -> Option<Fault> {
    if serde_json::from_str::<IgnoredAny>(text.trim_end()).is_err() {
        return is_cut(text).then(|| malformed(Malformed::Syntax, "", text));
    }
    let (mut lookalike, mut outputs, mut others) = (None, 0, 0);
    let walked = Cursor::new(text).members(|cursor, key| {
        lookalike = LOOKALIKES.iter().find(|(member, _)| *member == key).map(|(_, kind)| *kind).or(lookalike);
        let raw = cursor.raw()?;
        let is_output = ["\"sensitive\"", "\"value\""].iter().all(|member| raw.contains(member));
        *(if is_output { &mut outputs } else { &mut others }) += 1;
        Ok(())
    });
    Some(match walked {
        Err(Malformed::TooDeep) => Fault::OverLimit(Limit::JsonDepth),
        _ if outputs > 0 && others == 0 => Fault::Lookalike("the output of terraform output"),
        _ => lookalike.map_or(Fault::OtherJson, Fault::Lookalike),
    })
}
