//! The `values` of a state from `show -json`, which are also a plan's `prior_state`.

use std::borrow::Cow;

use whyplan_json::{Cursor, Malformed, Parsed};
use whyplan_model::{Action, Address, Instance, Mode, Value};
use whyplan_secrets::SecretsBuilder;

use super::Source;
use super::dependencies::DependencyLists;
use super::masks::{decode_masked, marks_any};
use super::naming::Naming;
use crate::sweep;

#[derive(Default)]
pub struct ShownState<'a> {
    pub resources: Vec<ShownResource<'a>>,
    pub outputs: &'a str,
}

#[derive(Default)]
pub struct ShownResource<'a> {
    pub naming: Naming<'a>,
    pub values: &'a str,
    pub sensitive_values: &'a str,
    pub depends_on: &'a str,
    pub tainted: bool,
}

impl<'a> ShownState<'a> {
    pub fn read(&mut self, cursor: &mut Cursor<'a>, advance: &mut impl FnMut(&Cursor)) -> Parsed<()> {
        cursor.members(|cursor, key| match key {
            "root_module" => self.read_module(cursor, advance),
            "outputs" => cursor.raw().map(|outputs| self.outputs = outputs),
            _ => cursor.skip(),
        })
    }

    pub fn instances(&self, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Vec<Instance>> {
        let mut lists = DependencyLists::default();
        let instance = |resource: &ShownResource<'a>| {
            let mut instance = resource.instance(source, secrets)?;
            resource.describe(&mut instance, &mut lists).map(|()| instance)
        };
        self.resources.iter().map(instance).collect()
    }

    fn read_module(&mut self, cursor: &mut Cursor<'a>, advance: &mut impl FnMut(&Cursor)) -> Parsed<()> {
        let (mut module, mut own) = (Cow::default(), 0..0);
        cursor.members(|cursor, key| match key {
            "address" => cursor.string().map(|address| module = address),
            "child_modules" => cursor.items(|cursor| self.read_module(cursor, advance)),
            "resources" => {
                let first = self.resources.len();
                cursor.items(|cursor| ShownResource::read(cursor).map(|resource| self.resources.push(resource)))?;
                own = first..self.resources.len();
                advance(cursor);
                Ok(())
            }
            _ => cursor.skip(),
        })?;
        self.resources[own].iter_mut().for_each(|resource| resource.naming.module = module.clone());
        Ok(())
    }
}

impl<'a> ShownResource<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Parsed<ShownResource<'a>> {
        let mut resource = ShownResource::default();
        cursor.members(|cursor, key| {
            match key {
                "values" => resource.values = cursor.raw()?,
                "sensitive_values" => resource.sensitive_values = cursor.raw()?,
                "depends_on" => resource.depends_on = cursor.raw()?,
                "tainted" => resource.tainted = cursor.is_true()?,
                _ => resource.naming.read_member(cursor, key)?,
            }
            Ok(())
        })?;
        if resource.naming.is_given() { Ok(resource) } else { Err(Malformed::Shape) }
    }

    /// Terraform 0.12 leaves the module and the key out of `address`, so the parts come first.
    pub fn address(&self) -> Option<Address> {
        self.naming.address_of_parts(self.naming.key.clone()).or_else(|| self.naming.address())
    }

    /// Whether `address` is the whole address.
    pub fn is_spelt_in_full(&self) -> bool {
        let Naming { address, module, key, .. } = &self.naming;
        !address.is_empty() && address.starts_with(module.as_ref()) && key.is_some() == address.ends_with(']')
    }

    pub fn instance(&self, source: &Source, secrets: &mut SecretsBuilder) -> Parsed<Instance> {
        let mut instance = Instance::new(self.address().ok_or(Malformed::Shape)?, Action::NoOp);
        let address = &instance.address;
        instance.deposed = self.naming.deposed();
        instance.before = if marks_any(self.sensitive_values) || sweep::is_needed(address, self.values) {
            let mut value = self.decode()?;
            sweep::sides(address, &mut value, &mut Value::Null, secrets);
            value.into()
        } else {
            source.lazy(self.values, std::convert::identity)
        };
        instance.after = instance.before.clone();
        Ok(instance)
    }

    pub fn decode(&self) -> Parsed<Value> {
        decode_masked(self.values, "", self.sensitive_values)
    }

    /// Adds what only a state tells.
    pub fn describe(&self, instance: &mut Instance, lists: &mut DependencyLists<'a>) -> Parsed<()> {
        instance.tainted = self.tainted;
        // A data source that lists none may well have some.
        if instance.address.mode() == Mode::Managed || !self.depends_on.is_empty() {
            instance.dependencies = Some(lists.get(self.depends_on)?);
        }
        Ok(())
    }
}
