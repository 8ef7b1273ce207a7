//! Works out `aws_iam_policy_document` from its arguments, holes and all.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use whyplan_model::{InstanceId, Path, Secret, Value};
use whyplan_providers::policy::{DOCUMENT_TEXTS, Document, canonical};

use super::Stage;
use super::sketch::parse_json;

/// For each stage, the [`DOCUMENT_TEXTS`] of the documents whose reads are put off.
#[derive(Default)]
pub struct Documents([FxHashMap<InstanceId, [Value; 2]>; 3]);

impl Documents {
    pub fn add(&mut self, stage: Stage, id: InstanceId, arguments: &Value) {
        let mut is_secret = false;
        let document = json_of(arguments, &mut is_secret).and_then(|arguments| Document::of(&arguments, &parse_json));
        let marked = |text: String| if is_secret { Value::from(&*text).into_secret() } else { Value::from(&*text) };
        self.0[stage as usize].extend(document.map(|document| (id, document.texts().map(marked))));
    }

    pub fn text(&self, stage: Stage, id: InstanceId, path: &Path) -> Option<&Value> {
        let at = DOCUMENT_TEXTS.iter().position(|&name| path.top() == Some(name))?;
        Some(&self.0[stage as usize].get(&id)?[at])
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(FxHashMap::is_empty)
    }
}

/// None if a part is unknown, and no hole stands for it.
fn json_of(value: &Value, is_secret: &mut bool) -> Option<Json> {
    *is_secret |= matches!(value, Value::Secret(Secret::Held(_)));
    match value.exposed() {
        Value::Null => Some(Json::Null),
        Value::Bool(truth) => Some((*truth).into()),
        Value::Number(text) | Value::String(text) => Some(text.as_str().into()),
        Value::List(items) => items.iter().map(|item| json_of(item, is_secret)).collect(),
        Value::Map(map) => map.iter().map(|(key, it)| Some((key.to_string(), json_of(it, is_secret)?))).collect(),
        Value::Unknown | Value::Secret(_) => None,
    }
}

pub fn value_of(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => Value::Number(number.to_string().into()),
        Json::String(text) => Value::String(text.into()),
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect()),
        Json::Object(members) => Value::Map(members.into_iter().map(|(key, it)| (key.into(), value_of(it))).collect()),
    }
}

/// Spells two versions of a JSON text so that a diff shows only what changes in their meaning. Other values stay.
pub fn spelt_alike(values: [Value; 2]) -> [Value; 2] {
    let parsed = values.each_ref().map(|value| parse_json(value.as_str()?));
    let [Some(old), Some(new)] = parsed else { return values };
    let [old, new] = canonical(&old).zip(canonical(&new)).map_or([old, new], <[Json; 2]>::from);
    [old, new].map(|json| json.to_string().as_str().into())
}
