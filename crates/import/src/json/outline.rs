//! One pass over a JSON file, which finds its parts whatever their order, and decodes almost nothing.

use rustc_hash::FxHashMap;
use whyplan_json::{Cursor, Malformed, Parsed, decode};
use whyplan_model::{Str, Tool, Value};

use super::change::ResourceChange;
use super::shown_state::ShownState;
use crate::progress::Progress;

#[derive(Default)]
pub struct Outline<'a> {
    pub changes: Vec<ResourceChange<'a>>,
    pub drift: Vec<ResourceChange<'a>>,
    /// A plan's `prior_state`, or all of a shown state.
    pub state: ShownState<'a>,
    pub planned_outputs: &'a str,
    /// The text from `planned_values` on; empty if there is none.
    from_planned_values: &'a str,
    /// `resource_changes` is a list, if an empty one.
    pub lists_changes: bool,
    /// The raw JSON of each top-level member; empty for those above.
    members: FxHashMap<Str, &'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plan,
    ShownState,
    RawState,
    OldState,
    /// A state of another version.
    Unsupported,
    Encrypted,
}

const OPENTOFU_REGISTRY: &str = "registry.opentofu.org/";

/// The share of the time to read a plan that goes into its outline.
pub const OUTLINE_SHARE: f32 = 0.6;

impl<'a> Outline<'a> {
    /// After a fault, it still tells which members were met.
    pub fn read(&mut self, cursor: &mut Cursor<'a>, progress: &mut Progress) -> Parsed<()> {
        let length = cursor.rest().len() as f32;
        let mut advance = |cursor: &Cursor| progress.reach(OUTLINE_SHARE * (1.0 - cursor.rest().len() as f32 / length));
        cursor.members(|cursor, key| {
            let raw = self.members.entry(key.into()).or_default();
            match key {
                "resource_changes" => {
                    self.lists_changes = cursor.rest().trim_start().starts_with('[');
                    read_changes(cursor, &mut self.changes, &mut advance)
                }
                "resource_drift" => read_changes(cursor, &mut self.drift, &mut advance),
                "values" => self.state.read(cursor, &mut advance),
                "prior_state" => cursor.members(|cursor, key| match key {
                    "values" => self.state.read(cursor, &mut advance),
                    _ => cursor.skip(),
                }),
                // All else in it repeats `resource_changes`.
                "planned_values" => {
                    self.from_planned_values = cursor.rest();
                    cursor.members(|cursor, key| match key {
                        "outputs" => cursor.raw().map(|outputs| self.planned_outputs = outputs),
                        _ => cursor.skip(),
                    })
                }
                _ => cursor.raw().map(|value| *raw = value),
            }
        })
    }

    /// People trim these files, so each kind is told by as little as possible.
    pub fn kind(&self) -> Option<Kind> {
        let has_any = |names: &[&str]| names.iter().any(|name| self.has(name));
        let is_list = |name| self.raw(name).starts_with('[');
        let is_of_terraform = has_any(&["terraform_version", "lineage", "serial"]);
        let is_versioned = self.raw("format_version").starts_with('"');
        Some(match self.raw("version") {
            _ if self.has("encrypted_data") && self.has("encryption_version") => Kind::Encrypted,
            _ if has_any(&["resource_changes", "planned_values", "resource_drift", "output_changes"]) => Kind::Plan,
            _ if is_versioned && has_any(&["prior_state", "configuration"]) => Kind::Plan,
            _ if self.has("values") && (is_versioned || !self.state.resources.is_empty()) => Kind::ShownState,
            // That of an empty state has nothing else.
            _ if is_versioned && self.members.len() == 1 => Kind::ShownState,
            // `init` notes the backend in a file that looks like an empty state.
            "3" if self.has("backend") && !self.raw("modules").contains("\"primary\"") => return None,
            "3" if is_list("modules") => Kind::OldState,
            "4" if is_list("resources") => Kind::RawState,
            "" => return None,
            _ if is_of_terraform => Kind::Unsupported,
            _ => return None,
        })
    }

    /// Whether what was read before a fault shows a plan or a state.
    pub fn has_telltale(&self) -> bool {
        let members =
            ["format_version", "terraform_version", "resource_changes", "planned_values", "lineage", "applyable"];
        members.iter().any(|name| self.has(name))
    }

    /// Reads `planned_values` in full, which only a plan that seems to lack changes needs.
    pub fn planned(&self) -> Parsed<ShownState<'a>> {
        let mut planned = ShownState::default();
        if !self.from_planned_values.is_empty() {
            planned.read(&mut Cursor::new(self.from_planned_values), &mut |_| {})?;
        }
        Ok(planned)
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
        let mut tool = Tool { is_opentofu: false, version: self.value("terraform_version")?.as_str().map(Str::from) };
        // Both write `errored`, but from 1.8 only Terraform writes `applyable`.
        let is_unlike_terraform =
            tool.release() >= Some((1, 8)) && !self.raw("errored").is_empty() && self.raw("applyable").is_empty();
        tool.is_opentofu = is_unlike_terraform
            || namings.any(|naming| naming.provider.starts_with(OPENTOFU_REGISTRY))
            || self.raw("resources").contains(OPENTOFU_REGISTRY);
        Ok(tool)
    }
}

/// An entry that cannot be read must not pass for no change.
fn read_changes<'a>(
    cursor: &mut Cursor<'a>,
    changes: &mut Vec<ResourceChange<'a>>,
    advance: &mut impl FnMut(&Cursor),
) -> Parsed<()> {
    if !cursor.rest().trim_start().starts_with(['[', 'n']) {
        return Err(Malformed::Shape);
    }
    cursor.items(|cursor| {
        changes.push(ResourceChange::read(cursor)?);
        advance(cursor);
        Ok(())
    })
}
