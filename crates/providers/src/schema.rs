//! What providers say of the attributes of their types.
//!
//! When an argument is taken out of a configuration, its [`Attribute`] tells what Terraform plans:
//!
//! | `has_default` | `computed` | The planned value |
//! |---|---|---|
//! | yes | either | the default, which [`Schemas::default_value`] gives if it is known |
//! | no | yes | the value in the state, so there is no change |
//! | no | no | null. To the older SDK that is no change from `""`, `0`, `false` or an empty collection |

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::table;

/// The built-in tables, and the schemas that came with the input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schemas {
    pub(crate) resources: BTreeMap<String, Schema>,
    pub(crate) data: BTreeMap<String, Schema>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type<'a> {
    /// Without `data.`.
    pub name: &'a str,
    pub is_data: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attribute {
    /// Terraform's own text hides it.
    pub sensitive: bool,
    /// The provider sets it, at least where the configuration does not.
    pub computed: bool,
    /// No configuration can set it.
    pub computed_only: bool,
    /// None if that is not known, or depends on the values, as with a disk that can grow but not shrink.
    ///
    /// Of a block, this tells whether adding or removing one does. For an edit inside a block, ask for the member
    /// that is edited: its answer takes the blocks around it into account.
    pub forces_replacement: Option<bool>,
    /// It is a set of values or of blocks, so that their order and their repeats mean nothing.
    pub is_set: bool,
    /// The provider gives it a fixed value where the configuration does not set it.
    pub has_default: bool,
    /// Where the configuration does not set it, an update in place may make it unknown, as it does a Lambda
    /// function's `version`. That can depend on which argument changes. Other computed attributes keep their values.
    pub recomputed: bool,
}

/// A type, or one of its attributes or blocks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Schema {
    pub(crate) attribute: Attribute,
    /// In JSON.
    pub(crate) default: Option<Box<str>>,
    holds_sensitive: bool,
    /// The member without a name stands for all that are not listed, as for the keys of a map of blocks.
    pub(crate) members: BTreeMap<String, Schema>,
}

impl Schemas {
    /// What is known of a type: first the schema that came with the input, then the table's.
    pub fn of(&self, of: Type) -> impl Iterator<Item = &Schema> + use<'_> {
        let given = if of.is_data { &self.data } else { &self.resources };
        given.get(of.name).into_iter().chain(table::schema(of))
    }

    pub fn knows(&self, of: Type) -> bool {
        self.of(of).next().is_some()
    }

    /// The attribute that `keys` lead to or into. They are the steps of a path, without positions in lists.
    pub fn attribute<'k>(&self, of: Type, keys: impl Iterator<Item = &'k str> + Clone) -> Option<Attribute> {
        self.of(of).filter_map(|schema| schema.at(keys.clone())).reduce(|given, table| Attribute {
            sensitive: given.sensitive || table.sensitive,
            forces_replacement: given.forces_replacement.or(table.forces_replacement),
            has_default: table.has_default,
            recomputed: table.recomputed,
            ..given
        })
    }

    /// The default of the argument that `keys` lead to, if it has one that is known: a string, a number or a bool.
    pub fn default_value<'k>(&self, of: Type, mut keys: impl Iterator<Item = &'k str>) -> Option<serde_json::Value> {
        let argument = keys.try_fold(table::schema(of)?, Schema::member)?;
        serde_json::from_str(argument.default.as_ref()?).ok()
    }

    /// Without the schemas of types that nothing uses, which can be thousands.
    pub fn retain(&mut self, is_used: impl Fn(Type) -> bool) {
        self.resources.retain(|name, _| is_used(Type { name, is_data: false }));
        self.data.retain(|name, _| is_used(Type { name, is_data: true }));
    }
}

impl Schema {
    pub(crate) fn new(attribute: Attribute, members: BTreeMap<String, Schema>) -> Schema {
        let holds_sensitive = attribute.sensitive || members.values().any(Schema::holds_sensitive);
        Schema { attribute, default: None, holds_sensitive, members }
    }

    pub fn is_sensitive(&self) -> bool {
        self.attribute.sensitive
    }

    /// Whether it is sensitive, or anything in it is.
    pub fn holds_sensitive(&self) -> bool {
        self.holds_sensitive
    }

    pub fn member(&self, name: &str) -> Option<&Schema> {
        self.members.get(name).or_else(|| self.members.get(""))
    }

    fn at<'k>(&self, keys: impl Iterator<Item = &'k str>) -> Option<Attribute> {
        let (mut schema, mut found) = (self, None::<Attribute>);
        for key in keys {
            if found.is_some() && schema.members.is_empty() {
                break;
            }
            schema = schema.member(key)?;
            let sensitive = schema.attribute.sensitive || found.is_some_and(|outer| outer.sensitive);
            found = Some(Attribute { sensitive, ..schema.attribute });
        }
        found
    }
}
