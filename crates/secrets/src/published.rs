//! Values that a provider marks whatever they hold, and that the plan shows to be no secrets. They keep their mark, but
//! their copies are not masked.

use whyplan_model::{Instance, Plan, Value};

use crate::{SecretsBuilder, name_means_secret, sweep};

/// Providers give what is not secret a second time, under a name that starts so.
const PLAIN_TWINS: [&str; 2] = ["insecure_", "nonsensitive_"];

/// Unchanged instances that are decoded to look for ids. An id that only a later one has stays masked.
const MOST_UNCHANGED: usize = 500;

/// Call it before the variables and the files add their secrets, which then count whatever else holds them.
pub fn forget(plan: &Plan, secrets: &mut SecretsBuilder) {
    if secrets.is_empty() {
        return;
    }
    let mut decoded = 0;
    for instance in &plan.instances {
        decoded += usize::from(!instance.is_changing());
        if instance.is_changing() || decoded <= MOST_UNCHANGED || is_parameter(instance) {
            let sides = [&instance.before, &instance.after].into_iter().chain(&instance.last_read);
            for value in sides.flat_map(|side| published(instance, side.get())) {
                value.each_text(&mut |text| {
                    if secrets.contains(text) {
                        secrets.forget(text);
                        sweep::text(text, secrets);
                    }
                });
            }
        }
    }
}

fn published<'a>(instance: &Instance, values: &'a Value) -> Vec<&'a Value> {
    let Value::Map(attributes) = values else { return Vec::new() };
    let is_named_secret = values.attribute("name").as_str().is_some_and(|name| name.split('/').any(name_means_secret));
    let is_plain_parameter =
        is_parameter(instance) && matches!(values.attribute("type").as_str(), Some("String" | "StringList"));
    // The id of something in a cloud is no secret. That of `random_string` is its result.
    let is_remote =
        attributes.get("arn").or(attributes.get("self_link")).or(attributes.get("resource_group_name")).is_some();
    let is_published = |name: &str, value: &Value| match name {
        _ if is_named_secret => false,
        "value" => is_plain_parameter,
        _ if matches!(value, Value::Secret(_)) => false,
        "id" | "arn" | "self_link" => is_remote,
        _ => PLAIN_TWINS.iter().any(|start| name.starts_with(start)),
    };
    attributes.iter().filter(|(name, value)| is_published(name, value)).map(|(_, value)| value).collect()
}

fn is_parameter(instance: &Instance) -> bool {
    instance.address.type_name() == "aws_ssm_parameter"
}
