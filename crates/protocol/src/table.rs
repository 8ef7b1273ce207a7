//! The table of changes, and search.

use serde::{Deserialize, Serialize};

use crate::{Action, Capped, Prose, Resource, ResourceId};

/// An empty filter lets everything through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableQuery {
    pub actions: Vec<Action>,
    /// Values of [`Facets`]. A module's call or one instance of it, with all the modules inside.
    pub module: Option<String>,
    pub type_name: Option<String>,
    pub cause: Option<usize>,
    /// Words that must all be in the address, in any case.
    pub text: String,
    pub sort: Column,
    pub descending: bool,
    /// The window of rows that is wanted, of at most 500.
    pub offset: usize,
    pub limit: usize,
    /// The row whose position is wanted.
    pub seek: Option<ResourceId>,
}

impl TableQuery {
    pub fn unfiltered(&self) -> TableQuery {
        TableQuery { sort: self.sort, descending: self.descending, ..TableQuery::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Column {
    /// The most harmful first.
    #[default]
    Action,
    Address,
    Module,
    Type,
    Cause,
}

/// Rows are the changes, moves and imports; or every instance, where there are none of those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TablePage {
    /// How many rows pass the filters, and how many there are without them.
    pub matching: usize,
    pub total: usize,
    /// The position of the first of `rows` among those that pass.
    pub offset: usize,
    pub rows: Vec<TableRow>,
    /// The position of [`TableQuery::seek`], if it passes.
    pub found: Option<usize>,
    pub facets: Facets,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub resource: Resource,
    /// The module call; empty at the root.
    pub module: String,
    pub type_name: String,
    /// [`crate::Cause::id`]s.
    pub causes: Vec<usize>,
    /// Its own step of its chain.
    pub why: Prose,
}

/// What the filters offer, each counted over the rows that pass the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facets {
    pub actions: Vec<Facet<Action>>,
    pub modules: Vec<Facet<String>>,
    pub types: Vec<Facet<String>>,
    pub causes: Vec<Facet<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facet<T> {
    pub value: T,
    pub label: String,
    pub count: usize,
}

/// An exact match first, then changes, then unchanged instances.
pub type SearchResults = Capped<Resource>;
