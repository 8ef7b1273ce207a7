//! Reads what `terraform providers schema -json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::{Attribute, Schema, Schemas};

#[derive(Deserialize)]
struct Printed {
    provider_schemas: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    resource_schemas: BTreeMap<String, Member>,
    data_source_schemas: BTreeMap<String, Member>,
}

/// A type, a block or an attribute: each has some of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Member {
    #[serde(alias = "nested_type")]
    block: Option<Box<Member>>,
    attributes: BTreeMap<String, Member>,
    block_types: BTreeMap<String, Member>,
    nesting_mode: String,
    #[serde(rename = "type")]
    value_type: serde_json::Value,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
}

impl Schemas {
    /// Whether a text starts as the output of `terraform providers schema -json` does.
    pub fn is_printed(text: &str) -> bool {
        let start = text[..text.floor_char_boundary(200)].trim_start_matches(|each: char| each != '{');
        text.trim_start().starts_with('{') && start.contains("\"provider_schemas\"")
    }

    /// Adds the types of that output. An error gives the line at which it is damaged.
    pub fn add_printed(&mut self, json: &str) -> Result<(), usize> {
        let printed: Printed = serde_json::from_str(json).map_err(|error| error.line())?;
        for provider in printed.provider_schemas.into_values() {
            self.resources.extend(provider.resource_schemas.into_iter().map(named));
            self.data.extend(provider.data_source_schemas.into_iter().map(named));
        }
        Ok(())
    }
}

fn named((name, member): (String, Member)) -> (String, Schema) {
    let inner = member.block.map_or_else(Member::default, |inner| *inner);
    // A block tells its nesting beside its members, and an attribute among them.
    let is_nested_as = |mode| member.nesting_mode == mode || inner.nesting_mode == mode;
    let (is_set, is_map) = (is_nested_as("set"), is_nested_as("map"));
    let mut members: BTreeMap<_, _> = inner.attributes.into_iter().chain(inner.block_types).map(named).collect();
    let computed_only = member.computed && !member.optional;
    let attribute = Attribute {
        // Terraform hides a whole set for one sensitive attribute in it.
        sensitive: member.sensitive || member.write_only || (is_set && members.values().any(Schema::holds_sensitive)),
        computed: member.computed,
        computed_only,
        forces_replacement: computed_only.then_some(false),
        is_set: is_set || member.value_type[0] == "set",
        ..Attribute::default()
    };
    if is_map {
        members = [(String::new(), Schema::new(attribute, members))].into();
    }
    (name, Schema::new(attribute, members))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    #[test]
    fn serves_for_another_provider_and_adds_to_the_tables() {
        let json = r#"{"format_version": "1.0", "provider_schemas": {"example.test/acme/acme": {"resource_schemas": {
            "acme_agent": {"version": 0, "block": {
                "attributes": {
                    "serial": {"type": "string", "computed": true},
                    "peers": {"nested_type": {"nesting_mode": "map", "attributes": {"pin": {"sensitive": true}, "host": {}}}}
                },
                "block_types": {"login": {"nesting_mode": "set", "block": {"attributes": {"user": {}, "pin": {"sensitive": true}}}}}
            }},
            "aws_subnet": {"block": {"attributes": {"vpc_id": {"sensitive": true}}}}
        }}}}"#;
        let mut schemas = Schemas::default();
        assert!(Schemas::is_printed(json) && schemas.add_printed(json).is_ok());
        let ask = |name, path: &str| schemas.attribute(Type { name, is_data: false }, path.split('.'));
        let hidden = ["peers.a.pin", "peers.pin.host", "login.user", "serial", "other"]
            .map(|path| ask("acme_agent", path).map(|attribute| attribute.sensitive));
        assert_eq!(hidden, [Some(true), Some(false), Some(true), Some(false), None]);
        assert!(ask("acme_agent", "serial").unwrap().computed_only);
        let both = ask("aws_subnet", "vpc_id").unwrap();
        assert_eq!((both.sensitive, both.forces_replacement), (true, Some(true)));
        assert_eq!(schemas.add_printed(&json[..120]), Err(2));
    }
}
