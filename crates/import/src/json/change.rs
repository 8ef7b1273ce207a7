//! An entry of `resource_changes`, `resource_drift` or `output_changes`.

use std::borrow::Cow;

use whyplan_json::{Cursor, Malformed, Parsed, decode};
use whyplan_model::{Action, Address, Instance, OutputChange, Reason, Replacement, Value};
use whyplan_secrets::SecretsBuilder;

use super::Source;
use super::fields::{items, path, text};
use super::masks::{decode_masked, marks_any};
use super::naming::Naming;
use crate::sweep;

#[derive(Default)]
pub struct ResourceChange<'a> {
    pub naming: Naming<'a>,
    previous_address: Cow<'a, str>,
    reason: Cow<'a, str>,
    pub change: Change<'a>,
}

/// Each field is raw JSON, or empty if absent.
#[derive(Default)]
pub struct Change<'a> {
    actions: &'a str,
    before: &'a str,
    after: &'a str,
    after_unknown: &'a str,
    pub before_sensitive: &'a str,
    after_sensitive: &'a str,
    replace_paths: &'a str,
    importing: &'a str,
}

impl<'a> ResourceChange<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Parsed<ResourceChange<'a>> {
        let mut entry = ResourceChange::default();
        cursor.members(|cursor, key| {
            match key {
                "change" => entry.change = Change::read(cursor)?,
                "previous_address" => entry.previous_address = cursor.string()?,
                "action_reason" => entry.reason = cursor.string()?,
                _ => entry.naming.read_member(cursor, key)?,
            }
            Ok(())
        })?;
        if entry.naming.is_given() { Ok(entry) } else { Err(Malformed::Shape) }
    }

    pub fn instance(&self, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Instance> {
        let change = &self.change;
        let mut instance = Instance::new(self.naming.address().ok_or(Malformed::Shape)?, change.action()?);
        instance.deposed = self.naming.deposed();
        instance.reason = Reason::from_name(&self.reason);
        instance.previous_address = Address::parse(&self.previous_address).filter(|old| *old != instance.address);
        instance.replace_paths = items(&decode(change.replace_paths)?).iter().map(path).collect();
        instance.create_before_destroy = instance.action == Action::Replace(Replacement::CreateFirst);
        instance.importing = match decode(change.importing)? {
            Value::Null => None,
            importing => Some(text(&importing, "id").into()),
        };
        change.set_values(&mut instance, source, secrets)?;
        Ok(instance)
    }
}

impl<'a> Change<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Parsed<Change<'a>> {
        let mut change = Change::default();
        cursor.members(|cursor, key| {
            match key {
                "actions" => change.actions = cursor.raw()?,
                "before" => change.before = cursor.raw_like(change.after)?,
                "after" => change.after = cursor.raw_like(change.before)?,
                "after_unknown" => change.after_unknown = cursor.raw()?,
                "before_sensitive" => change.before_sensitive = cursor.raw()?,
                "after_sensitive" => change.after_sensitive = cursor.raw_like(change.before_sensitive)?,
                "replace_paths" => change.replace_paths = cursor.raw()?,
                "importing" => change.importing = cursor.raw()?,
                _ => cursor.skip()?,
            }
            Ok(())
        })?;
        Ok(change)
    }

    pub fn output(&self, name: &str) -> Parsed<OutputChange> {
        let (before, after) = self.values()?;
        Ok(OutputChange { name: name.into(), action: self.action()?, before, after })
    }

    fn set_values(&self, instance: &mut Instance, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<()> {
        let address = &instance.address;
        let has_secrets = marks_any(self.before_sensitive)
            || marks_any(self.after_sensitive)
            || sweep::is_needed(address, self.before)
            || (self.after != self.before && sweep::is_needed(address, self.after));
        if has_secrets || instance.is_changing() {
            let (mut before, mut after) = self.values()?;
            if has_secrets {
                sweep::sides(address, &mut before, &mut after, secrets);
            }
            (instance.before, instance.after) = (before.into(), after.into());
        } else {
            let raw = if self.after.starts_with('{') { self.after } else { self.before };
            instance.after = source.lazy(raw, std::convert::identity);
        }
        if !instance.is_changing() {
            instance.before = instance.after.clone();
        }
        Ok(())
    }

    fn values(&self) -> Parsed<(Value, Value)> {
        let before = decode_masked(self.before, "", self.before_sensitive)?;
        Ok((before, decode_masked(self.after, self.after_unknown, self.after_sensitive)?))
    }

    fn action(&self) -> Parsed<Action> {
        let actions = decode(self.actions)?;
        let names: Vec<&str> = items(&actions).iter().filter_map(Value::as_str).collect();
        Ok(match names[..] {
            // Opening an ephemeral resource changes nothing.
            ["no-op" | "open"] => Action::NoOp,
            ["create"] => Action::Create,
            ["read"] => Action::Read,
            ["update"] => Action::Update,
            ["delete"] => Action::Delete,
            ["forget"] => Action::Forget,
            ["delete", "create"] => Action::Replace(Replacement::DestroyFirst),
            ["create", "delete"] => Action::Replace(Replacement::CreateFirst),
            ["create", "forget"] | ["forget", "create"] => Action::Replace(Replacement::ForgetOld),
            _ => Action::Unrecognised,
        })
    }
}
