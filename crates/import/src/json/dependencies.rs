//! The lists of upstream blocks in a state. Like instances have equal lists, which are decoded and held once.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::Str;

use super::cursor::{Cursor, Parsed};

#[derive(Default)]
pub struct DependencyLists<'a>(FxHashMap<&'a str, Rc<[Str]>>);

impl<'a> DependencyLists<'a> {
    /// A state leaves out an empty list.
    pub fn get(&mut self, raw: &'a str) -> Parsed<Rc<[Str]>> {
        if let Some(list) = self.0.get(raw) {
            return Ok(list.clone());
        }
        let mut blocks = Vec::new();
        if !raw.is_empty() {
            Cursor::new(raw).items(|cursor| cursor.string().map(|block| blocks.push(Str::from(block))))?;
        }
        Ok(self.0.entry(raw).or_insert(blocks.into()).clone())
    }
}
