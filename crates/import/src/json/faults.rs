//! Says what is wrong with a JSON file, quoting nothing of it.

use serde::de::IgnoredAny;
use serde_json::error::Category;
use whyplan_json::{Cursor, Malformed};
use whyplan_model::{code, counted, prose};

use crate::Refusal;
use crate::refusals::{json_too_deep, not_a_plan};

/// Other JSON that gets dropped by mistake, by a member that gives it away.
const LOOKALIKES: [(&str, &str); 8] = [
    ("provider_schemas", "seems to be the output of terraform providers schema"),
    ("provider_selections", "seems to be the output of terraform version"),
    ("error_count", "seems to be the output of terraform validate"),
    (
        "backend",
        "seems to record which backend holds the state, and is not the state (terraform state pull gives that)",
    ),
    ("AWSTemplateFormatVersion", "seems to be a CloudFormation template"),
    ("apiVersion", "seems to be a Kubernetes object"),
    ("devDependencies", "seems to describe an npm package"),
    ("findings", "seems to be a report about a plan, and not the plan"),
];

/// `json` starts with the object that is at fault, and `before` is the text before it.
pub fn malformed(name: &str, fault: Malformed, before: &str, json: &str) -> Refusal {
    if fault == Malformed::TooDeep {
        return json_too_deep(name);
    }
    // A string that is cut off must not seem to hold the last line end.
    let json = json.trim_end().replace('\u{a0}', " ");
    let Some(Err(error)) = serde_json::Deserializer::from_str(&json).into_iter::<IgnoredAny>().next() else {
        return not_a_plan(
            name,
            "looks like a plan or a state, but an entry in it lacks its address or has the wrong shape",
        );
    };
    let place = format!("line {}, column {}", before.matches('\n').count() + error.line(), error.column());
    let what = match error.classify() {
        Category::Eof => format!(" is cut off: its JSON ends at {place}, after {}.", counted(json.len(), "byte")),
        _ => format!(" is not valid JSON at {place}. It may be cut off, wrapped or edited there."),
    };
    Refusal(prose![
        code(name),
        what,
        " Write it to a file again: ",
        code("terraform show -json tfplan > plan.json"),
        "."
    ])
}

pub fn unsupported_state(name: &str) -> Refusal {
    let advice = prose!["Use the output of ", code("terraform show -json"), " instead."];
    Refusal(prose![code(name), " is a state of a version other than 3 and 4. ", advice])
}

/// What a text seems to be, if it is one JSON value, whole or cut off.
pub fn foreign(name: &str, text: &str) -> Option<Refusal> {
    match serde_json::from_str::<IgnoredAny>(text.trim_end()) {
        Err(error) if error.is_eof() => return Some(malformed(name, Malformed::Syntax, "", text)),
        Err(_) => return None,
        Ok(_) => {}
    }
    let mut what = "is JSON, but neither a plan nor a state";
    let (mut outputs, mut others) = (0, 0);
    let walked = Cursor::new(text).members(|cursor, key| {
        what = LOOKALIKES.iter().find(|(member, _)| *member == key).map_or(what, |(_, kind)| kind);
        let raw = cursor.raw()?;
        *(if ["\"sensitive\"", "\"value\""].iter().all(|member| raw.contains(member)) {
            &mut outputs
        } else {
            &mut others
        }) += 1;
        Ok(())
    });
    Some(match walked {
        Err(Malformed::TooDeep) => json_too_deep(name),
        _ if outputs > 0 && others == 0 => not_a_plan(name, "seems to be the output of terraform output"),
        _ => not_a_plan(name, what),
    })
}
