//! The blocks of Terraform 0.11, whose attributes are flat: `tags.team: "a" => "b"`.

use std::collections::BTreeMap;

use whyplan_model::{Action, Instance, Path, Reason, Replacement, Step, Str, Value};
use whyplan_sort::Sort;

use super::entry::is_elision;
use super::header::take_marker;
use super::token::{WITHHELD, WITHHELD_NEW, take_string};
use super::{Block, Kind, with_values};
use crate::address::{is_typical, take_address};
use crate::paste::{Line, next_filled};

/// Steps of a key that are told apart. The rest stays one name.
const DEEPEST: usize = 32;

/// Lines onto which one may have been wrapped.
const LONGEST_WRAP: usize = 4;

/// `-/+ a.b (tainted) (new resource required)`
pub struct Header(Instance);

impl Header {
    /// Reads a trimmed line.
    pub fn parse(text: &str) -> Option<Header> {
        let (action, rest) = take_marker(text).filter(|(action, _)| *action != Action::Forget)?;
        let (address, notes) = take_address(rest).filter(|(address, _)| is_typical(address))?;
        let action = if action.is_replace() { Action::Replace(Replacement::OrderUnknown) } else { action };
        let mut instance = Instance::new(address, action);
        for note in notes.trim().split_terminator(')') {
            match note.trim().strip_prefix('(')? {
                "tainted" => (instance.tainted, instance.reason) = (true, Some(Reason::Tainted)),
                "deposed" => instance.deposed = Some(Str::default()),
                "new resource required" => {}
                _ => return None,
            }
        }
        Some(Header(instance))
    }
}

/// Reads the block that starts at the first line, and says how many lines it takes.
pub fn read(lines: &[Line]) -> Option<(Block, usize)> {
    let Header(instance) = Header::parse(lines.first()?.trimmed())?;
    let (mut root, mut used, mut is_cut) = (Node::default(), 1, false);
    while let Some(next) = next_filled(lines, used) {
        let (text, length) = unwrapped(&lines[next..]);
        match Leaf::parse(&text) {
            Some((key, leaf)) => root.insert(key, leaf),
            None if is_elision(&text) || text == "#" => is_cut = true,
            None => break,
        }
        used = next + length;
    }
    if root.children.is_empty() {
        let is_bullet = matches!(instance.action, Action::Create | Action::Delete);
        return Some((Block::without_values(instance, if is_bullet { Kind::Bullet } else { Kind::Flat }), used));
    }
    let mut forcing = Vec::new();
    let (before, after) = root.members(&Path::default(), &mut forcing);
    // Every replacement blames `id`.
    forcing.retain(|path| *path != Path::attribute("id"));
    Some((
        Block { instance: with_values(instance, before, after, forcing), kind: Kind::Flat, is_cut, has_values: true },
        used,
    ))
}

/// The first line, with the next ones if it was wrapped onto them, and how many lines that is.
fn unwrapped(lines: &[Line]) -> (String, usize) {
    let mut texts = lines.iter().map(Line::trimmed);
    let (mut joined, mut length) = (texts.next().unwrap_or_default().to_owned(), 1);
    for text in texts.take(LONGEST_WRAP) {
        let is_unfinished = ["=>", "(forces", "(forces new"].iter().any(|end| joined.ends_with(end))
            || joined.ends_with(':') && text.starts_with(['"', '<']);
        if !is_unfinished && !text.starts_with("=>") && !text.starts_with("(forces") {
            break;
        }
        joined.extend([" ", text]);
        length += 1;
    }
    (joined, length)
}

struct Leaf {
    before: Value,
    after: Value,
    forces: bool,
}

impl Leaf {
    fn parse(text: &str) -> Option<(&str, Leaf)> {
        let colon = [": ", ":\t"].iter().filter_map(|end| text.find(end)).min()?;
        let (key, values) = (&text[..colon], text[colon + 1..].trim_start());
        if key
            .split('.')
            .next()?
            .contains(|each: char| !(each.is_ascii_lowercase() || each.is_ascii_digit() || each == '_'))
        {
            return None;
        }
        let (first, rest) = take_value(values)?;
        let (before, mut after, notes) = match rest.trim_start().strip_prefix("=>") {
            Some(new) => take_value(new.trim_start()).map(|(second, notes)| (first, second, notes))?,
            None => (Value::Null, first, rest),
        };
        let forces = notes.contains("(forces new");
        if after == WITHHELD && (forces || notes.contains("(attribute changed)")) {
            after = WITHHELD_NEW;
        }
        Some((key, Leaf { before, after, forces }))
    }
}

fn take_value(text: &str) -> Option<(Value, &str)> {
    if let Some(rest) = text.strip_prefix("<computed>") {
        return Some((Value::Unknown, rest));
    }
    if let Some(rest) = text.strip_prefix("<sensitive>") {
        return Some((WITHHELD, rest));
    }
    let (string, rest) = take_string(text).or_else(|| Some((text.strip_prefix('"')?.into(), "")))?;
    let value = match string.as_str() {
        "" => Value::Null,
        "<computed>" => Value::Unknown,
        "<sensitive>" => WITHHELD,
        _ if is_interpolation(&string) => Value::Unknown,
        _ => Value::String(string),
    };
    Some((value, rest))
}

/// 0.11 prints the expression of an argument that it cannot evaluate yet. `${aws:username}` is not one.
fn is_interpolation(text: &str) -> bool {
    let mut insides = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    insides.any(|inside| inside.contains('.') && (!inside.contains(':') || inside.contains('?')))
}

#[derive(Default)]
struct Node {
    leaf: Option<Leaf>,
    /// `%` and `#` hold the size of a map and of a list.
    children: BTreeMap<Str, Node>,
}

impl Node {
    fn insert(&mut self, key: &str, leaf: Leaf) {
        let (mut node, mut rest) = (self, key);
        for depth in 0..DEEPEST {
            // What follows a map is one key, dots and all. An update need not print the map's size.
            let is_map = node.children.contains_key("%");
            let Some((step, more)) = rest.split_once('.').filter(|_| !is_map) else { break };
            if depth > 0
                && !is_position(step)
                && !is_position(more.split('.').next().unwrap_or(more))
                && !more.ends_with(['#', '%'])
                && !node.children.contains_key(step)
            {
                break;
            }
            (node, rest) = (node.children.entry(step.into()).or_default(), more);
        }
        node.children.entry(rest.into()).or_default().leaf = Some(leaf);
    }

    fn sides(mut self, path: &Path, forcing: &mut Vec<Path>) -> (Value, Value) {
        if self.children.is_empty() {
            let Some(leaf) = self.leaf else { return Default::default() };
            forcing.extend(leaf.forces.then(|| path.clone()));
            return (leaf.before, leaf.after);
        }
        let (map_size, list_size) = (self.children.remove("%"), self.children.remove("#"));
        let is_list = map_size.is_none() && self.children.keys().all(|step| is_position(step));
        let size = map_size.or(list_size).and_then(|node| node.leaf);
        let mut inside = Vec::new();
        let (before, after) = if is_list { self.elements(path, &mut inside) } else { self.members(path, &mut inside) };
        forcing.extend(if size.as_ref().is_some_and(|size| size.forces) { vec![path.clone()] } else { inside });
        (before, if size.is_some_and(|size| size.after.is_unknown()) { Value::Unknown } else { after })
    }

    fn members(self, path: &Path, forcing: &mut Vec<Path>) -> (Value, Value) {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (key, child) in self.children {
            let (old, new) = child.sides(&path.child(Step::Key(key.clone())), forcing);
            before.extend((!old.is_null()).then(|| (key.clone(), old)));
            after.extend((!new.is_null()).then_some((key, new)));
        }
        (Value::Map(before.into()), Value::Map(after.into()))
    }

    /// The members of a set are listed under hashes, and with zero values on the side that lacks them.
    fn elements(self, path: &Path, forcing: &mut Vec<Path>) -> (Value, Value) {
        let mut children: Vec<_> = self.children.into_iter().collect();
        children.order_by_key(|(step, _)| step.len());
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (_, child) in children {
            let (old, new) = child.sides(&path.child(Step::Index(after.len())), forcing);
            before.extend(Some(old).filter(|value| !is_absent(value)));
            after.extend(Some(new).filter(|value| !is_absent(value)));
        }
        (Value::List(before), Value::List(after))
    }
}

fn is_position(step: &str) -> bool {
    step.trim_start_matches('~').parse::<u64>().is_ok()
}

fn is_absent(element: &Value) -> bool {
    let is_zero = |value: &Value| value.is_blank() || matches!(value.as_str(), Some("0" | "false"));
    element.is_null() || matches!(element, Value::Map(map) if map.values().all(is_zero))
}
