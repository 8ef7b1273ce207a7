//! What the configuration gives an instance's attributes, in one evaluation.

use whyplan_lang::{Evaluator, Val, locate};
use whyplan_model::{Address, Path, Str, Value};
use whyplan_plan::attribute;

/// Remembers the last attribute, since leaves come in the order of their paths.
#[derive(Default)]
pub struct Settings {
    last: Option<(Address, Str, Option<Val>)>,
}

impl Settings {
    /// The part of an argument that became the part of `stored`, an instance's value, at `path`. None if nothing sets it.
    pub fn at(&mut self, evaluator: &mut Evaluator, address: &Address, stored: &Value, path: &Path) -> Option<Val> {
        let name = path.top()?;
        if !self.last.as_ref().is_some_and(|(of, top, _)| top == name && of == address) {
            self.last = Some((address.clone(), name.into(), attribute(evaluator, address, name)));
        }
        locate(self.last.as_ref()?.2.as_ref()?, stored.exposed().attribute(name), &path[1..])
    }
}
