//! Tells apart the runs that write to one log at once, by the names in their prefixes.

use rustc_hash::FxHashMap;

use super::prefix::holds_a_name;
use super::{Channel, Line};
use crate::diff::Header;
use crate::landmark::Landmark;
use crate::stream;

/// Words of a prefix that name a step or a program, and so no unit.
const STEPS: [&str; 13] = [
    "terraform",
    "tofu",
    "opentofu",
    "terragrunt",
    "tf",
    "init",
    "plan",
    "show",
    "apply",
    "destroy",
    "run",
    "command",
    "output",
];

/// The lines whose prefixes hold the same names.
struct Group<'a> {
    names: Vec<&'a str>,
    /// A path in brackets, or any name that Terragrunt puts there, names a unit even if it is the only one.
    path: Option<&'a str>,
    prints_plan: bool,
}

#[derive(Default)]
pub struct Sorter<'a> {
    groups: Vec<Group<'a>>,
    by_names: FxHashMap<Vec<&'a str>, usize>,
    /// The group of each line noted.
    membership: Vec<usize>,
}

impl<'a> Sorter<'a> {
    pub fn note(&mut self, prefix: &'a str, line: &Line) {
        let position = *self.by_names.entry(names(prefix)).or_insert_with_key(|names| {
            let bracketed = prefix.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
            let is_terragrunt = ["STDOUT [", "STDERR ["].iter().any(|level| prefix.contains(level));
            let path = bracketed.filter(|it| is_terragrunt || it.contains('/')).find(|inside| names.contains(inside));
            self.groups.push(Group { names: names.clone(), path, prints_plan: false });
            self.groups.len() - 1
        });
        let group = &mut self.groups[position];
        group.prints_plan = group.prints_plan || !group.names.is_empty() && belongs_to_plan(line.trimmed());
        self.membership.push(position);
    }

    pub fn into_channels(self, lines: Vec<Line<'a>>) -> Vec<Channel<'a>> {
        let mut channels = vec![Channel { unit: None, lines: Vec::new() }];
        let mut by_unit = FxHashMap::default();
        let units = self.units().into_iter().map(|unit| {
            unit.map_or(0, |unit| {
                *by_unit.entry(unit).or_insert_with_key(|unit: &String| {
                    channels.push(Channel { unit: Some(unit.clone()), lines: Vec::new() });
                    channels.len() - 1
                })
            })
        });
        let channel_of_group: Vec<usize> = units.collect();
        if let [only] = &mut channels[..] {
            only.lines = lines;
            return channels;
        }
        for (line, group) in lines.into_iter().zip(self.membership) {
            channels[channel_of_group[group]].lines.push(line);
        }
        channels
    }

    /// For each group, the names that set it apart from the other groups that print a plan.
    fn units(&self) -> Vec<Option<String>> {
        let planning = self.groups.iter().filter(|group| group.prints_plan);
        let (count, mut uses) = (planning.clone().count(), FxHashMap::<&str, usize>::default());
        planning.flat_map(|group| &group.names).for_each(|name| *uses.entry(name).or_default() += 1);
        let units = self.groups.iter().map(|group| {
            let telling = group.names.iter().filter(|name| uses.get(*name).is_some_and(|used| *used < count));
            let unit = telling.copied().collect::<Vec<_>>().join(" ");
            let unit = if unit.is_empty() { group.path?.to_owned() } else { unit };
            Some(unit.trim_start_matches("./").to_owned())
        });
        units.collect()
    }
}

fn names(prefix: &str) -> Vec<&str> {
    let words = prefix.split(|each: char| !(each.is_alphanumeric() || "_-/.".contains(each)));
    let mut names: Vec<&str> = Vec::new();
    for word in words.filter(|word| holds_a_name(word) && !STEPS.iter().any(|step| step.eq_ignore_ascii_case(word))) {
        if !names.contains(&word) {
            names.push(word);
        }
    }
    names
}

fn belongs_to_plan(text: &str) -> bool {
    Header::parse(text).is_some()
        || stream::starts_message(text)
        || matches!(Landmark::parse(text), Some(Landmark::Heading { .. } | Landmark::NoChanges | Landmark::NoDrift))
}
