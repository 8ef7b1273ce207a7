//! The members by which every JSON form names an instance.

use std::borrow::Cow;

use whyplan_json::{Cursor, Parsed};
use whyplan_model::{Address, Key, Mode, ModuleStep, Str};

use super::fields;

#[derive(Default)]
pub struct Naming<'a> {
    pub address: Cow<'a, str>,
    pub module: Cow<'a, str>,
    mode: Cow<'a, str>,
    type_name: Cow<'a, str>,
    name: Cow<'a, str>,
    pub key: Option<Key>,
    deposed: Cow<'a, str>,
    pub provider: Cow<'a, str>,
}

impl<'a> Naming<'a> {
    /// Passes over a member that names nothing.
    pub fn read_member(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Parsed<()> {
        match key {
            "address" => self.address = cursor.string()?,
            "module_address" | "module" => self.module = cursor.string()?,
            "mode" => self.mode = cursor.string()?,
            "type" => self.type_name = cursor.string()?,
            "name" => self.name = cursor.string()?,
            "index" | "index_key" => self.key = fields::key(&cursor.value()?),
            "deposed" | "deposed_key" => self.deposed = cursor.string()?,
            "provider_name" | "provider" => self.provider = cursor.string()?,
            _ => cursor.skip()?,
        }
        Ok(())
    }

    pub fn is_given(&self) -> bool {
        !self.address.is_empty() || !self.name.is_empty()
    }

    pub fn deposed(&self) -> Option<Str> {
        (!self.deposed.is_empty()).then(|| self.deposed.as_ref().into())
    }

    /// The address as it is spelt, else as its parts give it.
    pub fn address(&self) -> Option<Address> {
        Address::parse(&self.address).or_else(|| self.address_of_parts(self.key.clone()))
    }

    pub fn address_of_parts(&self, key: Option<Key>) -> Option<Address> {
        let mode = match self.mode.as_ref() {
            "data" => Mode::Data,
            "ephemeral" => Mode::Ephemeral,
            _ => Mode::Managed,
        };
        let is_named = !self.type_name.is_empty() && !self.name.is_empty();
        is_named.then(|| Address::new(ModuleStep::parse_path(&self.module).0, mode, &self.type_name, &self.name, key))
    }
}
