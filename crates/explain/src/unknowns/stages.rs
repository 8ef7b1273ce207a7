//! The plan's new side, with some of what is unknown filled in.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use whyplan_lang::{Listing, Object, World};
use whyplan_model::{InstanceId, Key, LazyValue, ModuleStep, Step, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Nothing is filled in. Previews are made here.
    Planned,
    /// What is sure to come is filled in. Only this can show that a value stays the same.
    Sure,
    /// Besides, a made-up value stands for each one that is sure to be new. What depends on it enough to change here
    /// will change; `split(":", arn)[4]` does not.
    Trial,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Planned, Stage::Sure, Stage::Trial];
}

/// An evaluator remembers what it has read, so an instance is filled in before anything that reads it is evaluated.
pub struct Filled<'w> {
    planned: &'w dyn World,
    values: RefCell<FxHashMap<InstanceId, LazyValue>>,
}

impl<'w> Filled<'w> {
    pub fn new(planned: &'w dyn World) -> Filled<'w> {
        Filled { planned, values: RefCell::default() }
    }

    pub fn set(&self, id: InstanceId, values: Value) {
        self.values.borrow_mut().insert(id, values.into());
    }

    pub fn get(&self, id: InstanceId) -> Option<LazyValue> {
        self.values.borrow().get(&id).cloned()
    }
}

impl World for Filled<'_> {
    fn block(&self, module: &[ModuleStep], block: &str) -> Option<Listing<Object>> {
        let mut listing = self.planned.block(module, block)?;
        for object in &mut listing.present {
            if let Some(values) = self.get(object.id) {
                object.values = values;
            }
        }
        Some(listing)
    }

    fn call(&self, module: &[ModuleStep], call: &str) -> Listing<Option<Key>> {
        self.planned.call(module, call)
    }

    fn stand_in(&self, module: &[ModuleStep], block: &str) -> Option<InstanceId> {
        self.planned.stand_in(module, block)
    }

    fn is_complete(&self) -> bool {
        self.planned.is_complete()
    }
}

/// One instance while it is being filled in.
pub struct Filling {
    pub sure: Value,
    pub trial: Value,
}

impl Filling {
    pub fn settle(&mut self, path: &[Step], value: &Value) {
        put(&mut self.sure, path, value.clone());
        put(&mut self.trial, path, value.clone());
    }

    /// Notes that what was `old` will be something else.
    pub fn renew(&mut self, path: &[Step], old: &Value) {
        if !old.is_blank() {
            put(&mut self.trial, path, another(old));
        }
    }
}

/// What was marked as sensitive stays so.
pub fn put(whole: &mut Value, path: &[Step], part: Value) {
    match (whole.exposed_mut(), path.split_first()) {
        (place, None) => *place = part,
        (Value::Map(map), Some((Step::Key(key), rest))) => put(map.entry(key), rest, part),
        (Value::List(items), Some((&Step::Index(at), rest))) if at < items.len() => put(&mut items[at], rest, part),
        _ => {}
    }
}

/// Each text with another last letter or digit, which is the least that a new id changes.
pub fn another(old: &Value) -> Value {
    let changed = |text: &str| match text.rfind(|each: char| each.is_ascii_alphanumeric()) {
        Some(at) => [&text[..at], if text[at..].starts_with('7') { "8" } else { "7" }, &text[at + 1..]].concat().into(),
        None => text.into(),
    };
    match old.exposed() {
        Value::String(text) => Value::String(changed(text)),
        Value::Number(digits) => Value::Number(changed(digits)),
        Value::List(items) => Value::List(items.iter().map(another).collect()),
        Value::Map(map) => Value::Map(map.iter().map(|(key, member)| (key.clone(), another(member))).collect()),
        _ => Value::Unknown,
    }
}
