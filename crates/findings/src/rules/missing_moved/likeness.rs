//! How far a planned object is like one in the state.

use whyplan_model::{Path, Secret, Step, Value};

use crate::values::{dotted, fingerprint, is_label};

/// The attributes that say where it lives, besides those that end in `_id` or `_name`.
const PLACES: &[&str] = &["bucket", "key", "location", "namespace", "project", "region", "role", "type", "zone"];

/// Longer than `enabled`, `default` or `ED25519`.
const SHORTEST_TELLING: usize = 8;

#[derive(Default)]
pub struct Likeness {
    /// Known, non-blank values that are equal.
    pub agreements: usize,
    /// One of them is a text that two objects would hardly share by chance or by default.
    pub shares_text: bool,
    pub differences: Vec<Path>,
    pub has_same_name: bool,
}

impl Likeness {
    /// With `may_be_cut`, what either side lacks says nothing.
    pub fn of(type_name: &str, old: &Value, new: &Value, may_be_cut: bool) -> Likeness {
        let mut names = whyplan_providers::naming_arguments(type_name).map(|it| (dotted(old, &it), dotted(new, &it)));
        let name = names.find(|(_, new)| new.as_str().is_some());
        let has_same_name = name.is_some_and(|(old, new)| !new.is_blank() && old.same_as(new));
        let mut likeness = Likeness { has_same_name, ..Likeness::default() };
        if !old.is_blank() && !new.is_blank() {
            likeness.compare(old, new, &mut Vec::new(), may_be_cut);
        }
        likeness
    }

    /// Whether the differences could be an edit made along with the move.
    pub fn is_close(&self) -> bool {
        let weighty: Vec<_> = self.differences.iter().filter(|path| !is_label(path)).collect();
        let is_place = |name: &str| PLACES.contains(&name) || name.ends_with("_id") || name.ends_with("_name");
        weighty.len() * 3 <= self.agreements && !weighty.iter().any(|path| path.last_key().is_some_and(is_place))
    }

    fn compare(&mut self, old: &Value, new: &Value, path: &mut Vec<Step>, may_be_cut: bool) {
        let mut enter = |likeness: &mut Likeness, step, old, new| {
            path.push(step);
            likeness.compare(old, new, path, may_be_cut);
            path.pop();
        };
        match (old, new) {
            (Value::Secret(Secret::Withheld(_)), _) | (_, Value::Secret(Secret::Withheld(_))) => {}
            (Value::Null, _) | (_, Value::Null) if may_be_cut => {}
            (Value::Map(old), Value::Map(new)) => {
                old.join(new).for_each(|(key, old, new)| enter(self, Step::Key(key.clone()), old, new));
            }
            _ if fingerprint(old) == fingerprint(new) => {
                self.agreements += usize::from(!new.is_blank());
                new.each_text(&mut |text| self.shares_text |= text.len() >= SHORTEST_TELLING);
            }
            (Value::List(old), Value::List(new)) if old.len() == new.len() => {
                old.iter().zip(new).enumerate().for_each(|(at, (old, new))| enter(self, Step::Index(at), old, new));
            }
            // A service fills in blocks that the configuration leaves out.
            (Value::List(_), _) if new.is_blank() => {}
            _ if new.has_unknown() => {}
            _ => self.differences.push(Path(path.clone())),
        }
    }
}
