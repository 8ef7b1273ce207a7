//! Works out `aws_iam_policy_document` from its arguments, holes and all.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use whyplan_model::{InstanceId, Path, Value};
use whyplan_providers::policy::{DOCUMENT_TEXTS, canonical};

use super::Stage;
use super::holes::parse_json;

/// For each stage, the [`DOCUMENT_TEXTS`] of the documents whose reads are put off.
#[derive(Default)]
pub struct Documents([FxHashMap<InstanceId, [Value; 2]>; 3]);

impl Documents {
    pub fn add(&mut self, stage: Stage, id: InstanceId, arguments: &Value) {
        self.0[stage as usize].extend(whyplan_plan::policy_document(arguments, &parse_json).map(|texts| (id, texts)));
    }

    pub fn text(&self, stage: Stage, id: InstanceId, path: &Path) -> Option<&Value> {
        let at = DOCUMENT_TEXTS.iter().position(|&name| path.top() == Some(name))?;
        Some(&self.0[stage as usize].get(&id)?[at])
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(FxHashMap::is_empty)
    }
}

/// Spells two versions of a JSON text so that a diff shows only what changes in their meaning. Other values stay.
pub fn spelt_alike(values: [Value; 2]) -> [Value; 2] {
    let parsed = values.each_ref().map(|value| parse_json(value.as_str()?));
    let [Some(old), Some(new)] = parsed else { return values };
    let [old, new] = canonical(&old).zip(canonical(&new)).map_or([old, new], <[Json; 2]>::from);
    [old, new].map(|json| json.to_string().as_str().into())
}
