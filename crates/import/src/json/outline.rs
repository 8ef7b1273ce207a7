//! One pass over a JSON file, which finds its parts whatever their order, and decodes almost nothing.

use rustc_hash::FxHashMap;
use whyplan_model::{Str, Tool, Value};

use super::change::ResourceChange;
use super::cursor::{Cursor, Parsed, decode};
use super::shown_state::ShownState;

#[derive(Default)]
pub struct Outline<'a> {
    pub changes: Vec<ResourceChange<'a>>,
    pub drift: Vec<ResourceChange<'a>>,
    /// A plan's `prior_state`, or all of a shown state.
    pub state: ShownState<'a>,
    /// The raw JSON of each top-level member; empty for those above.
    members: FxHashMap<Str, &'a str>,
}

impl<'a> Outline<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Parsed<Outline<'a>> {
        let mut outline = Outline::default();
        cursor.members(|cursor, key| {
            let mut raw = "";
            match key {
                "resource_changes" => read_changes(cursor, &mut outline.changes)?,
                "resource_drift" => read_changes(cursor, &mut outline.drift)?,
                "values" => outline.state = ShownState::read(cursor)?,
                "prior_state" => cursor.members(|cursor, key| match key {
                    "values" => ShownState::read(cursor).map(|state| outline.state = state),
                    _ => cursor.skip(),
                })?,
                _ => raw = cursor.raw()?,
            }
            outline.members.insert(key.into(), raw);
            Ok(())
        })?;
        Ok(outline)
    }

    pub fn has(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    pub fn raw(&self, name: &str) -> &'a str {
        self.members.get(name).copied().unwrap_or_default()
    }

    pub fn value(&self, name: &str) -> Parsed<Value> {
        decode(self.raw(name))
    }

    /// OpenTofu writes its version under Terraform's name, so only its providers give it away.
    pub fn tool(&self) -> Parsed<Tool> {
        let changes = self.changes.iter().map(|entry| &entry.naming);
        let mut namings = changes.chain(self.state.resources.iter().map(|resource| &resource.naming));
        let is_opentofu = namings.any(|naming| naming.provider.starts_with("registry.opentofu.org"));
        Ok(Tool { is_opentofu, version: self.value("terraform_version")?.as_str().map(Str::from) })
    }
}

fn read_changes<'a>(cursor: &mut Cursor<'a>, changes: &mut Vec<ResourceChange<'a>>) -> Parsed<()> {
    cursor.items(|cursor| ResourceChange::read(cursor).map(|entry| changes.push(entry)))
}
