//! The lists of upstream blocks in a state. Like instances have equal lists, which are decoded and held once.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_json::{Cursor, Parsed};
use whyplan_model::{Address, Instance, ModuleStep, Str, Value, qualified};

use super::fields::items;

/// A dependency on a module stands for at most this many of its blocks, which keeps the lists linear in the input.
const MOST_OF_A_MODULE: usize = 500;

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
            Cursor::new(raw).items(|cursor| cursor.string().map(|entry| blocks.push(without_keys(&entry))))?;
        }
        blocks.dedup();
        Ok(self.0.entry(raw).or_insert(blocks.into()).clone())
    }
}

/// Some releases before 0.14 wrote instance keys.
fn without_keys(entry: &str) -> Str {
    let keyed = entry.contains('[').then(|| Address::parse(entry)).flatten();
    keyed.map_or_else(|| entry.into(), |address| address.block().into())
}

/// The `depends_on` of states before 0.12.14, whose entries are relative to the module and may name a whole one.
#[derive(Default)]
pub struct RelativeLists(Vec<(usize, Vec<Str>)>);

impl RelativeLists {
    pub fn add(&mut self, instance: usize, depends_on: &Value) {
        let entries: Vec<Str> = items(depends_on).iter().filter_map(Value::as_str).map(Str::from).collect();
        if !entries.is_empty() {
            self.0.push((instance, entries));
        }
    }

    pub fn resolve(self, instances: &mut [Instance]) {
        if self.0.is_empty() {
            return;
        }
        let blocks: BTreeSet<String> = instances.iter().map(|instance| instance.address.block()).collect();
        let mut lists: FxHashMap<(String, Vec<Str>), Rc<[Str]>> = FxHashMap::default();
        for (position, entries) in self.0 {
            let Some(instance) = instances.get_mut(position) else { continue };
            let list = lists.entry((instance.address.module_call(), entries)).or_insert_with_key(|(call, entries)| {
                let named: BTreeSet<_> = entries.iter().flat_map(|entry| named_blocks(call, entry, &blocks)).collect();
                named.into_iter().map(Str::from).collect()
            });
            instance.dependencies = Some(list.clone());
        }
    }
}

fn named_blocks<'a>(call: &str, entry: &str, blocks: &'a BTreeSet<String>) -> Vec<&'a String> {
    if let Some(step) = ModuleStep::parse_path(entry).0.first() {
        let prefix = qualified(call, &format!("module.{}.", step.name));
        let inside = blocks.range(prefix.clone()..).take_while(|block| block.starts_with(&prefix));
        return inside.take(MOST_OF_A_MODULE).collect();
    }
    let block =
        Address::parse_prefix(entry).and_then(|(address, _)| blocks.get(&qualified(call, address.local_block())));
    block.into_iter().collect()
}
