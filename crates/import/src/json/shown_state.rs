//! The `values` of a state from `show -json`, which are also a plan's `prior_state`.

use std::borrow::Cow;

use whyplan_model::{Action, Address, Instance};

use super::Source;
use super::cursor::{Cursor, Parsed};
use super::masks::{decode_masked, marks_any};
use super::naming::Naming;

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
    pub fn read(cursor: &mut Cursor<'a>) -> Parsed<ShownState<'a>> {
        let mut state = ShownState::default();
        cursor.members(|cursor, key| match key {
            "root_module" => state.read_module(cursor),
            "outputs" => cursor.raw().map(|outputs| state.outputs = outputs),
            _ => cursor.skip(),
        })?;
        Ok(state)
    }

    fn read_module(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (mut module, mut own) = (Cow::default(), 0..0);
        cursor.members(|cursor, key| match key {
            "address" => cursor.string().map(|address| module = address),
            "child_modules" => cursor.items(|cursor| self.read_module(cursor)),
            "resources" => {
                let first = self.resources.len();
                cursor.items(|cursor| ShownResource::read(cursor).map(|resource| self.resources.push(resource)))?;
                own = first..self.resources.len();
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
        Ok(resource)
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

    pub fn instance(&self, address: Address, source: &Source) -> Parsed<Instance> {
        let mut instance = Instance::new(address, Action::NoOp);
        instance.deposed = self.naming.deposed();
        instance.before = match marks_any(self.sensitive_values) {
            true => decode_masked(self.values, "", self.sensitive_values)?.into(),
            false => source.lazy(self.values),
        };
        instance.after = instance.before.clone();
        Ok(instance)
    }
}
