//! State files of version 4, which Terraform has written since 0.12.

use whyplan_json::{Cursor, Malformed, Parsed, decode};
use whyplan_model::{Action, Instance, Path, Step, Value};
use whyplan_secrets::SecretsBuilder;

use super::Source;
use super::dependencies::{DependencyLists, RelativeLists};
use super::fields::{self, items, text};
use super::flat::unflatten;
use super::naming::Naming;
use crate::sweep;

/// Each field but `naming` is raw JSON, or empty if absent.
#[derive(Default)]
struct Object<'a> {
    naming: Naming<'a>,
    attributes: &'a str,
    attributes_flat: &'a str,
    sensitive_attributes: &'a str,
    dependencies: &'a str,
    /// Before 0.12.14, in place of `dependencies`.
    depends_on: &'a str,
    tainted: bool,
    create_before_destroy: bool,
}

pub fn instances(resources: &str, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Vec<Instance>> {
    let (mut instances, mut lists, mut relative) = (Vec::new(), DependencyLists::default(), RelativeLists::default());
    Cursor::new(resources).items(|cursor| {
        let (mut naming, mut objects) = (Naming::default(), "[]");
        cursor.members(|cursor, key| match key {
            "instances" => cursor.raw().map(|raw| objects = raw),
            _ => naming.read_member(cursor, key),
        })?;
        Cursor::new(objects).items(|cursor| {
            let object = Object::read(cursor)?;
            let address = naming.address_of_parts(object.naming.key.clone()).ok_or(Malformed::Shape)?;
            let mut instance = Instance::new(address, Action::NoOp);
            instance.deposed = object.naming.deposed();
            (instance.tainted, instance.create_before_destroy) = (object.tainted, object.create_before_destroy);
            instance.dependencies = Some(lists.get(object.dependencies)?);
            if object.dependencies.is_empty() {
                relative.add(instances.len(), &decode(object.depends_on)?);
            }
            object.set_values(&mut instance, source, secrets)?;
            instances.push(instance);
            Ok(())
        })
    })?;
    relative.resolve(&mut instances);
    Ok(instances)
}

impl<'a> Object<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Parsed<Object<'a>> {
        let mut object = Object::default();
        cursor.members(|cursor, key| {
            match key {
                "attributes" => object.attributes = cursor.raw()?,
                "attributes_flat" => object.attributes_flat = cursor.raw()?,
                "sensitive_attributes" => object.sensitive_attributes = cursor.raw()?,
                "dependencies" => object.dependencies = cursor.raw()?,
                "depends_on" => object.depends_on = cursor.raw()?,
                "status" => object.tainted = cursor.string()? == "tainted",
                "create_before_destroy" => object.create_before_destroy = cursor.is_true()?,
                _ => object.naming.read_member(cursor, key)?,
            }
            Ok(())
        })?;
        Ok(object)
    }

    fn set_values(&self, instance: &mut Instance, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<()> {
        let (address, marks) = (&instance.address, decode(self.sensitive_attributes)?);
        let is_flat = !self.attributes_flat.is_empty();
        instance.before = if is_flat || !items(&marks).is_empty() || sweep::is_needed(address, self.attributes) {
            let mut value = match is_flat {
                true => unflatten(&decode(self.attributes_flat)?),
                false => without_types(decode(self.attributes)?),
            };
            items(&marks).iter().for_each(|steps| value.mark_secret(&sensitive_path(steps)));
            sweep::sides(address, &mut value, &mut Value::Null, secrets);
            value.into()
        } else {
            source.lazy(self.attributes, without_types)
        };
        instance.after = instance.before.clone();
        Ok(())
    }
}

fn sensitive_path(steps: &Value) -> Path {
    let step = |step: &Value| {
        let value = step.attribute("value");
        fields::key(if text(step, "type") == "index" { value.attribute("value") } else { value }).map(Step::from)
    };
    items(steps).iter().map_while(step).collect()
}

/// An attribute of no fixed type is stored as `{"value": ..., "type": ...}`.
fn without_types(mut attributes: Value) -> Value {
    fn unwrap_members(value: &mut Value) {
        match value {
            Value::List(items) => items.iter_mut().for_each(unwrap_members),
            Value::Map(map) => map.iter_mut().for_each(|(_, member)| match typed_content(member) {
                Some(content) => *member = content,
                None => unwrap_members(member),
            }),
            _ => {}
        }
    }
    unwrap_members(&mut attributes);
    attributes
}

fn typed_content(value: &mut Value) -> Option<Value> {
    let Value::Map(map) = value else { return None };
    let is_type = match map.get("type").filter(|_| map.len() == 2)? {
        Value::String(name) => matches!(name.as_str(), "string" | "number" | "bool" | "dynamic"),
        Value::List(parts) => {
            matches!(parts.first().and_then(Value::as_str), Some("object" | "tuple" | "list" | "set" | "map"))
        }
        _ => false,
    };
    map.get_mut("value").filter(|_| is_type).map(std::mem::take)
}
