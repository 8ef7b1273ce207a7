//! Matches the names in pasted HCL to a plan's. People rename things as they write a report.

use std::collections::{BTreeMap, BTreeSet};

use whyplan_model::{Instance, Str, Target};
use whyplan_sort::Sort;

use super::references::{Content, Item};

/// Blocks of one type among which a similar name is looked for.
const MOST_COMPARED: usize = 32;

/// Instances of the plan whose blocks have no HCL yet, by type and then by block.
pub type Unmatched<'p> = BTreeMap<&'p str, BTreeMap<&'p str, &'p Instance>>;

/// `data.aws_vpc` of `data.aws_vpc.main`, and `main`.
pub fn split(block: &str) -> (&str, &str) {
    block.rsplit_once('.').unwrap_or((block, ""))
}

/// Gives blocks the names that the plan has for them, and mends references to blocks that are not there.
pub fn rename(items: &mut [Item], unmatched: &Unmatched, is_in_plan: impl Fn(&str) -> bool) {
    let mut mentioned = BTreeSet::new();
    for item in items.iter_mut() {
        item.each_target(&mut |target| {
            if let Target::Resource(block) = target {
                mentioned.insert(block.clone());
            }
        });
    }
    let mut by_type: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    for item in items.iter().filter(|item| matches!(item.content, Content::Resource(_))) {
        by_type.entry(split(&item.name).0).or_default().push(item);
    }
    let mut renames: BTreeMap<Str, Str> = BTreeMap::new();
    for (type_name, blocks) in &by_type {
        let spare: Vec<&Item> =
            blocks.iter().copied().filter(|item| !is_in_plan(&item.name)).take(MOST_COMPARED).collect();
        let wanted = unmatched.get(type_name).filter(|wanted| wanted.len() <= MOST_COMPARED);
        for (name, instance) in wanted.into_iter().flatten() {
            // A sample that mentions both names has two blocks in mind.
            let is_alone =
                spare.len() == 1 && wanted.is_some_and(|wanted| wanted.len() == 1) && !mentioned.contains(*name);
            let fits = |item: &&&Item| match same_label(item, instance) {
                Some(is_same) => is_same || is_alone && are_similar(&item.name, name),
                None => is_alone || are_similar(&item.name, name),
            };
            if let Some(item) = only(spare.iter().filter(fits)) {
                renames.entry(item.name.clone()).or_insert_with(|| (*name).into());
            }
        }
    }
    for block in mentioned.iter().filter(|block| !is_in_plan(block)) {
        let blocks =
            by_type.get(split(block).0).filter(|blocks| blocks.len() <= MOST_COMPARED).map_or(&[][..], Vec::as_slice);
        if blocks.iter().all(|item| item.name != block) {
            let planned =
                unmatched.get(split(block).0).into_iter().flat_map(BTreeMap::keys).take(MOST_COMPARED).copied();
            let pasted = blocks.iter().map(|item| item.name.as_str());
            let meant = only(pasted.filter(|name| are_similar(name, block)))
                .or_else(|| only(planned.filter(|name| are_similar(name, block))));
            let meant = meant.map(|name| renames.get(name).cloned().unwrap_or_else(|| name.into()));
            renames.extend(meant.map(|name| (block.clone(), name)));
        }
    }
    apply(items, &renames);
}

fn apply(items: &mut [Item], renames: &BTreeMap<Str, Str>) {
    let rename = |name: &mut Str| *name = renames.get(name).unwrap_or(name).clone();
    for item in items {
        rename(&mut item.name);
        item.each_target(&mut |target| {
            if let Target::Resource(block) = target {
                rename(block);
            }
        });
    }
}

pub fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

/// Whether a block and an instance have the same `name` argument, if both show one.
fn same_label(item: &Item, instance: &Instance) -> Option<bool> {
    let Content::Resource(block) = &item.content else { return None };
    let written = block.body.arguments.get("name")?.expr.as_literal()?;
    let written = written.as_str().filter(|name| name.contains(char::is_alphanumeric))?;
    let sides = [instance.after.get(), instance.before.get()].map(|side| side.attribute("name").as_str());
    sides.iter().any(Option::is_some).then(|| sides.contains(&Some(written)))
}

/// Whether one name is the other, but for case, separators, a word more or an abbreviation. Numbers must agree.
fn are_similar(block: &str, other: &str) -> bool {
    let letters = |block| {
        split(block).1.chars().filter(|each| each.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
    };
    let mut names = [letters(block), letters(other)];
    names.order_by_key(String::len);
    let [short, long] = &names;
    let mut rest = long.chars();
    let abbreviates =
        short.chars().next() == long.chars().next() && short.chars().all(|letter| rest.any(|each| each == letter));
    let same_numbers = short.chars().filter(char::is_ascii_digit).eq(long.chars().filter(char::is_ascii_digit));
    short.len() >= 2 && same_numbers && (long.contains(short.as_str()) || abbreviates)
}
