//! Builds both sides of a value as its brackets open and close.

use std::collections::BTreeMap;

use whyplan_model::{Path, Step, Str, Value};

use super::entry::{Sign, Slot};
use super::token::{Bracket, WITHHELD, WITHHELD_NEW};

/// Both sides of a value, and the paths inside it that force replacement.
#[derive(Default)]
pub struct Sides {
    pub before: Value,
    pub after: Value,
    pub forcing: Vec<Path>,
}

impl Sides {
    pub fn same(value: Value) -> Sides {
        Sides { before: value.clone(), after: value, forcing: Vec::new() }
    }
}

/// A value whose closing bracket is still to come.
pub struct Frame {
    pub bracket: Bracket,
    /// Has content that Terraform does not print.
    pub is_sensitive: bool,
    before: Vec<(Str, Value)>,
    after: Vec<(Str, Value)>,
    blocks: BTreeMap<Str, Repeats>,
    forcing: Vec<Path>,
}

#[derive(Default)]
struct Repeats {
    before: Vec<Value>,
    after: Vec<Value>,
    is_unknown: bool,
}

impl Frame {
    pub fn new(bracket: Bracket) -> Frame {
        let (before, after, forcing) = Default::default();
        Frame { bracket, is_sensitive: false, before, after, blocks: BTreeMap::new(), forcing }
    }

    pub fn add(&mut self, slot: Slot, Sides { before, mut after, mut forcing }: Sides) {
        let is_one_sided = matches!(slot.sign, Sign::Add | Sign::Remove);
        if after == WITHHELD && slot.sign != Sign::None {
            after = WITHHELD_NEW;
        }
        let (before, after) =
            ((slot.sign != Sign::Add).then_some(before), (slot.sign != Sign::Remove).then_some(after));
        let key = slot.key.unwrap_or_default();
        let mut steps = if self.bracket == Bracket::Brace { vec![Step::Key(key.clone())] } else { Vec::new() };
        let position = if slot.is_block {
            Some(self.blocks.entry(key).or_default().add(before, after))
        } else {
            let position = if after.is_some() { self.after.len() } else { self.before.len() };
            self.before.extend(before.map(|value| (key.clone(), value)));
            self.after.extend(after.map(|value| (key, value)));
            (self.bracket == Bracket::Square).then_some(position)
        };
        // An element that comes or goes has no position that holds on both sides.
        if slot.forces && is_one_sided && position.is_some() {
            return self.forcing.push(Path(steps));
        }
        steps.extend(position.map(Step::Index));
        if slot.forces {
            forcing = vec![Path::default()];
        }
        self.forcing.extend(forcing.into_iter().map(|inner| steps.iter().cloned().chain(inner.0).collect()));
    }

    pub fn finish(mut self) -> Sides {
        if self.is_sensitive {
            return Sides::same(WITHHELD);
        }
        for (name, Repeats { before, after, is_unknown }) in self.blocks {
            self.before.push((name.clone(), Value::List(before)));
            self.after.push((name, if is_unknown { Value::Unknown } else { Value::List(after) }));
        }
        let join = |members: Vec<(Str, Value)>| match self.bracket {
            Bracket::Brace => Value::Map(members.into()),
            Bracket::Square => Value::List(members.into_iter().map(|(_, value)| value).collect()),
            Bracket::Json => members.last().map_or(Value::Null, |(_, value)| encoded(value)),
        };
        if self.bracket == Bracket::Json {
            self.forcing.truncate(1);
            self.forcing.iter_mut().for_each(|path| path.0.clear());
        }
        Sides { before: join(self.before), after: join(self.after), forcing: self.forcing }
    }
}

impl Repeats {
    /// Returns the position of the new block.
    fn add(&mut self, before: Option<Value>, after: Option<Value>) -> usize {
        let position = if after.is_some() { self.after.len() } else { self.before.len() };
        if after == Some(Value::Unknown) {
            self.is_unknown = true;
            self.before.extend(before.filter(|value| !value.is_null()));
        } else {
            self.before.extend(before);
            self.after.extend(after);
        }
        position
    }
}

/// The string that `jsonencode(...)` stands for, less the members that the plan hides.
fn encoded(value: &Value) -> Value {
    if value.has_unknown() {
        return Value::Unknown;
    }
    json(value).to_string().as_str().into()
}

fn json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Number(digits) => digits.parse().map_or_else(|_| digits.as_str().into(), serde_json::Value::Number),
        Value::String(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect(),
        Value::Map(map) => map.iter().map(|(key, member)| (key.as_str(), json(member))).collect(),
        Value::Null | Value::Unknown | Value::Secret(_) => serde_json::Value::Null,
    }
}
