//! Groups symptoms that look like the work of one edit, where no expression says so.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{BlockId, Case, NewValue, key_names};
use whyplan_model::{InstanceId, Key, Str, Value};

use crate::edits::alignment::Alignment;
use crate::edits::symptoms::{Symptom, Symptoms, Weight};

/// Keys of instances that come or go which are looked for in values.
const MOST_KEYS: usize = 16;

/// What symptoms of one edit may have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Trait<'a> {
    /// These words turn into those. A small change counts only in attributes of one name.
    Substitution(String, String, Option<&'a str>),
    /// Something that has no such words changes in this attribute of this block.
    Attribute(BlockId, Option<&'a str>),
    /// Instances come or go in this call of the root module, or else in this block.
    Reshaped(Option<&'a Str>, Option<BlockId>),
    /// An instance with this key comes or goes, or a value gains or loses the key.
    Key(&'a Str),
    /// It shares nothing with other instances, so it goes with the rest of its own.
    Instance(InstanceId),
}

/// Each group has a sure symptom.
pub(super) fn groups(case: &Case, symptoms: &Symptoms, open: &[usize]) -> Vec<Vec<usize>> {
    let reshaped = |id: InstanceId| {
        let call = case.plan[id].address.module().first().map(|step| &step.name);
        Trait::Reshaped(call, call.is_none().then(|| case.graph.block_of(id)))
    };
    let moving = open.iter().map(|&at| &symptoms[at]).filter(|symptom| symptom.edit.is_none());
    let mut keys: Vec<_> =
        moving.flat_map(|symptom| key_names(&case.plan[symptom.id].address)).filter(|key| key.len() > 2).collect();
    keys.dedup();
    keys.truncate(MOST_KEYS);
    let traits: Vec<Vec<Trait>> =
        open.iter().map(|&at| traits(case, &symptoms[at], reshaped(symptoms[at].id), &keys)).collect();
    let mut holders: FxHashMap<&Trait, FxHashSet<InstanceId>> = FxHashMap::default();
    open.iter()
        .zip(&traits)
        .for_each(|(&at, all)| all.iter().for_each(|it| _ = holders.entry(it).or_default().insert(symptoms[at].id)));
    let (mut sets, mut first_with) = (UnionFind::new(open.len()), FxHashMap::default());
    let mut join = |position: usize, shared| _ = sets.union(position, *first_with.entry(shared).or_insert(position));
    // Whether a symptom shares a substitution with an instance outside its own module call or block.
    let spread: FxHashSet<&Trait> = holders
        .iter()
        .filter(|(_, ids)| ids.iter().any(|&id| ids.iter().take(1).any(|&first| reshaped(first) != reshaped(id))))
        .map(|it| *it.0)
        .collect();
    let is_counted =
        |it: &&Symptom| it.edit.is_none() && matches!(case.plan[it.id].address.key(), Some(Key::Index(1..)));
    let resized: FxHashSet<_> =
        open.iter().map(|&at| &symptoms[at]).filter(is_counted).map(|it| case.graph.block_of(it.id)).collect();
    let anchor: FxHashMap<InstanceId, usize> = (0..open.len())
        .rev()
        .filter(|&it| traits[it].iter().any(|each| holders[each].len() > 1))
        .map(|it| (symptoms[open[it]].id, it))
        .collect();
    for (position, &at) in open.iter().enumerate() {
        let id = symptoms[at].id;
        traits[position].iter().for_each(|each| join(position, each.clone()));
        let is_alone = traits[position].iter().all(|each| holders[each].len() == 1);
        if symptoms[at].weight != Weight::Sure {
            continue;
        }
        // A list that slides changes the instances that stay, and so does a flag that removes others.
        let is_local = || traits[position].iter().all(|each| !spread.contains(each) || matches!(each, Trait::Key(_)));
        if holders.contains_key(&reshaped(id)) && (resized.contains(&case.graph.block_of(id)) || is_local()) {
            join(position, reshaped(id));
        }
        if is_alone || anchor.get(&id) == Some(&position) {
            join(position, Trait::Instance(id));
        }
    }
    let (mut groups, mut positions) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for (position, &at) in open.iter().enumerate() {
        let group = *positions.entry(sets.find_mut(position)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(at);
    }
    groups.retain(|group| group.iter().any(|&at| symptoms[at].weight == Weight::Sure));
    joined_by_reach(symptoms, groups)
}

/// Two edits seldom change exactly the same several instances.
fn joined_by_reach(symptoms: &Symptoms, groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let (mut joined, mut positions) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for group in groups {
        let mut reach: Vec<_> = group.iter().map(|&at| symptoms[at].id).collect();
        reach.dedup();
        let position = *positions.entry(reach).or_insert(joined.len());
        joined.resize_with(joined.len().max(position + 1), Vec::new);
        joined[position].extend(group);
    }
    joined
}

fn traits<'a, 'p: 'a>(case: &Case<'p>, symptom: &'a Symptom, reshaped: Trait<'a>, keys: &[&'a Str]) -> Vec<Trait<'a>> {
    let (address, block) = (&case.plan[symptom.id].address, case.graph.block_of(symptom.id));
    let Some(edit) = &symptom.edit else {
        let rekeyed = rekeying(case, symptom.id).into_iter().flat_map(|it| substitutions(&it, None));
        return [reshaped].into_iter().chain(key_names(address).map(Trait::Key)).chain(rekeyed).collect();
    };
    let name = edit.path.last_key();
    let mut found: Vec<_> = match (NewValue::of(&edit.after), edit.before.exposed(), edit.after.exposed()) {
        (NewValue::Known, Value::Bool(_), _) | (NewValue::Known, _, Value::Bool(_)) => {
            vec![Trait::Substitution(String::new(), edit.after.is_blank().to_string(), name)]
        }
        (NewValue::Known, old, new) => {
            Alignment::all(old, new).iter().flat_map(|it| substitutions(it, name)).take(16).collect()
        }
        _ => Vec::new(),
    };
    let holds = |value: &Value, key: &str| {
        let mut found = false;
        value.each_text(&mut |text| found |= text.contains(key));
        found
    };
    let comes_or_goes = |key: &&&Str| !edit.after.has_unknown() && holds(&edit.before, key) != holds(&edit.after, key);
    found.extend(keys.iter().filter(comes_or_goes).map(|&key| Trait::Key(key)));
    let is_repeated = case.graph[block].instances.len() > crate::edits::blocks::MOST_SEPARATE + 1;
    found.extend((found.is_empty() || is_repeated).then_some(Trait::Attribute(block, name)));
    found
}

/// How the key of an instance that goes turns into that of one that comes, where its block has just those two.
fn rekeying(case: &Case, id: InstanceId) -> Option<Alignment> {
    let instances = case.graph[case.graph.block_of(id)].instances.iter().take(64).map(|&it| &case.plan[it]);
    let key = |action| match instances.clone().find(|it| it.action == action)?.address.key()? {
        Key::Name(name) => Some(name),
        Key::Index(_) => None,
    };
    Some(Alignment::new(key(whyplan_model::Action::Delete)?, key(whyplan_model::Action::Create)?))
}

fn substitutions<'a>(alignment: &Alignment, attribute: Option<&'a str>) -> Vec<Trait<'a>> {
    let one = |(old, new): (&str, &str)| {
        let is_inside = old.len() < alignment.old.len();
        let is_telling = is_inside || old.len().max(new.len()) > 3;
        // A version may be glued to a name, as in `postgres15`.
        let letters = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b && a.is_ascii_alphabetic()).count();
        let is_number = |text: &str| text[letters..].parse::<u64>().is_ok();
        let (old, new) = if is_number(old) && is_number(new) { (&old[letters..], &new[letters..]) } else { (old, new) };
        let plain = |text: &str| {
            if text.contains(char::is_alphanumeric) {
                text.trim_matches(|it: char| !it.is_alphanumeric())
            } else {
                text
            }
            .to_lowercase()
        };
        Trait::Substitution(plain(old), plain(new), attribute.filter(|_| !is_telling))
    };
    alignment.substitutions().take(8).map(one).collect()
}

/// An example of the substitution that most of these symptoms show, if more than one does.
pub(super) fn commonest(symptoms: &Symptoms, group: &[usize]) -> Option<(Value, Value)> {
    let mut counts: Vec<((String, String), usize)> = Vec::new();
    let edits: Vec<_> = group.iter().filter_map(|&at| symptoms[at].edit.as_ref()).take(64).collect();
    for alignment in edits.iter().filter_map(|edit| Alignment::all(&edit.before, &edit.after).into_iter().next()) {
        let Some((old, new)) = alignment.substitutions().next().filter(|(old, new)| !old.is_empty() && !new.is_empty())
        else {
            continue;
        };
        match counts.iter_mut().find(|(pair, _)| pair.0 == old && pair.1 == new) {
            Some((_, count)) => *count += 1,
            None => counts.push(((old.into(), new.into()), 1)),
        }
    }
    let ((old, new), count) = counts.into_iter().rev().max_by_key(|(_, count)| *count)?;
    // A whole value says more than the word in it, where one is short.
    let whole = edits.iter().filter_map(|edit| edit.before.as_str().zip(edit.after.as_str()));
    let shortest = whole
        .filter(|(before, after)| before.contains(&old) && after.contains(&new))
        .min_by_key(|(_, after)| after.len());
    let (old, new) = shortest.filter(|(_, after)| after.len() <= 32).unwrap_or((&old, &new));
    (count > 1 && 2 * count > edits.len()).then(|| (old.into(), new.into()))
}
