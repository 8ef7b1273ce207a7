//! What a card says: its header, and a row for each attribute that matters.

use rustc_hash::FxHashMap;
use whyplan_explain::{Edge, Origin};
use whyplan_model::{InstanceId, Path, Step, counted};
use whyplan_protocol::{CARD_WIDTH, Card, EdgeKind, HEADER_HEIGHT, ROW_HEIGHT, Rect, ResourceId, Row};
use whyplan_sort::Sort;

use super::fold::Held;
use crate::names::{self, Pattern, number, shortened};
use crate::{Explained, inert};

const MOST_ROWS: usize = 6;
const BOTTOM_PADDING: f32 = 6.0;

/// Characters that fit.
const CAPTION: usize = 32;
const TITLE: usize = 23;
const ROW: usize = 31;

/// A card before it is placed.
pub struct Draft<'a> {
    pub card: Card,
    /// The labels of its frames, outermost first.
    pub modules: Vec<String>,
    rows: FxHashMap<&'a [Step], usize>,
}

/// The attributes of one card that suffer a change, then those that only pass one on.
#[derive(Default)]
pub struct Attributes<'a>(FxHashMap<&'a [Step], (Role, EdgeKind)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Suffers,
    Causes,
}

impl<'a> Attributes<'a> {
    pub fn add_incoming(&mut self, edge: &'a Edge) {
        self.add(trimmed(&edge.to_path), Role::Suffers, names::edge_kind(edge.kind));
    }

    pub fn add_outgoing(&mut self, it: Explained, edge: &'a Edge) {
        if !self.0.contains_key(trimmed(&edge.from_path)) {
            let is_unknown = it.plan[edge.from].after.get().at(&edge.from_path).has_unknown();
            self.add(
                trimmed(&edge.from_path),
                Role::Causes,
                if is_unknown { EdgeKind::Unknown } else { EdgeKind::Value },
            );
        }
    }

    fn add_own(&mut self, it: Explained<'a>, id: InstanceId) {
        let story = it.explanation.story(id);
        for edit in &story.edits {
            let kind = if edit.forces { EdgeKind::Replacement } else { EdgeKind::Value };
            self.add(trimmed(&edit.path), Role::Suffers, kind);
        }
        let is_told = self.0.values().take(4 * MOST_ROWS).any(|&(_, kind)| kind == EdgeKind::Replacement);
        for path in story.forces.iter().filter(|_| !is_told) {
            self.add(trimmed(path), Role::Suffers, EdgeKind::Replacement);
        }
    }

    fn add(&mut self, path: &'a [Step], role: Role, kind: EdgeKind) {
        if !path.is_empty() {
            let note = self.0.entry(path).or_insert((role, kind));
            *note = (*note).min((role, kind));
        }
    }

    /// Where there are too many, those inside one attribute share its row.
    fn sorted(self) -> Vec<(Role, EdgeKind, &'a [Step])> {
        let mut few = Attributes::default();
        let steps = if self.0.len() > MOST_ROWS { 1 } else { usize::MAX };
        self.0.into_iter().for_each(|(path, (role, kind))| few.add(&path[..steps.min(path.len())], role, kind));
        let mut rows: Vec<_> = few.0.into_iter().map(|(path, (role, kind))| (role, kind, path)).collect();
        rows.order();
        rows
    }
}

impl<'a> Draft<'a> {
    pub fn new(it: Explained<'a>, held: &Held, mut attributes: Attributes<'a>) -> Draft<'a> {
        let mut pattern = Pattern::of(it.plan, &held.members);
        let card = header(it, held, &mut pattern);
        let mut draft = Draft { card, modules: pattern.modules, rows: FxHashMap::default() };
        let tally = it.tally(held.members.iter().copied());
        if !draft.card.is_group {
            held.members.iter().for_each(|&id| attributes.add_own(it, id));
            draft.add_attributes(it, attributes);
            draft.add_remarks(it, held);
        } else if let (None, [first, .., last]) = (held.module_depth, &held.members[..]) {
            draft.add_range(it.plan[*first].address.name(), it.plan[*last].address.name());
        }
        if tally.len() > 1 {
            draft.add_row(names::tally_text(&tally), "", EdgeKind::Dependency);
        }
        let rows = draft.card.rows.len() as f32;
        draft.card.rect.height = HEADER_HEIGHT + if rows > 0.0 { rows * ROW_HEIGHT + BOTTOM_PADDING } else { 0.0 };
        draft
    }

    /// None where an edge meets the card as a whole.
    pub fn row_of(&self, path: &Path) -> Option<usize> {
        let path = trimmed(path);
        self.rows.get(path).or_else(|| self.rows.get(path.get(..1)?)).copied()
    }

    fn add_attributes(&mut self, it: Explained, attributes: Attributes<'a>) {
        let all = attributes.sorted();
        let shown = if all.len() > MOST_ROWS { MOST_ROWS - 1 } else { all.len() };
        for (position, &(_, kind, path)) in all.iter().enumerate() {
            self.rows.insert(path, position.min(shown));
            if position < shown {
                self.add_row(it.secrets().path(&Path(path.to_vec())), note(kind), kind);
            }
        }
        if shown < all.len() {
            self.add_row(counted(all.len() - shown, "more attribute"), "", EdgeKind::Dependency);
        }
    }

    fn add_remarks(&mut self, it: Explained, held: &Held) {
        let origin = |&id: &InstanceId| it.explanation.story(id).origin;
        let shared = origin(&held.members[0]).filter(|first| held.members.iter().all(|id| origin(id) == Some(*first)));
        if let Some(remark) = shared.and_then(remark) {
            self.add_row(remark.into(), "", EdgeKind::Dependency);
        }
        if let (Some(_), [first, .., last]) = (held.parent, &held.members[..]) {
            let (first, last) = (names::keys(&it.plan[*first].address), names::keys(&it.plan[*last].address));
            if let Some((first, last)) = first.into_iter().zip(last).find(|(first, last)| first != last) {
                self.add_range(first, last);
            }
        }
    }

    fn add_range(&mut self, first: &str, last: &str) {
        self.add_row(format!("{} … {}", shortened(first, 14), shortened(last, 14)), "", EdgeKind::Dependency);
    }

    fn add_row(&mut self, name: String, note: &str, kind: EdgeKind) {
        let room = ROW - (note.len() * 4).div_ceil(5);
        self.card.rows.push(Row { name: fitted(&name, room), path: name, note: note.into(), kind });
    }
}

/// Leaves in `pattern` the modules that frame the card.
fn header(it: Explained, held: &Held, pattern: &mut Pattern) -> Card {
    let (plan, count) = (it.plan, held.members.len());
    let first = &plan[held.members[0]];
    let worst = held.members.iter().copied().min_by_key(|&id| names::action(plan[id].action));
    let worst = worst.unwrap_or(held.members[0]);
    let type_name = format!("{}{}", first.address.mode().prefix(), first.address.type_name());
    let times = if count > 1 { format!(" × {}", number(count)) } else { String::new() };
    let mut address = names::label(plan, &held.members);
    let (caption, title) = if let Some(depth) = held.module_depth {
        pattern.modules.truncate(depth + 1);
        address = pattern.modules.join(".");
        let name = pattern.modules.pop().unwrap_or_default();
        (format!("module, {}", counted(count, "resource")), fitted(name.trim_start_matches("module."), TITLE))
    } else if let Some(key) = &pattern.key {
        let key = if key == "[*]" { "" } else { key };
        let deposed = if count == 1 && first.deposed.is_some() { " (deposed)" } else { "" };
        let name = format!("{}{key}{deposed}", first.address.name());
        (type_name, fitted(&name, TITLE - times.chars().count()) + &times)
    } else {
        let is_one_type = held.members.iter().all(|&id| plan[id].address.type_name() == first.address.type_name());
        (if is_one_type { type_name } else { "several types".into() }, counted(count, "resource"))
    };
    Card {
        key: held.key,
        rect: Rect { width: CARD_WIDTH, ..Rect::default() },
        action: names::action(plan[worst].action),
        symbol: names::symbol(plan[worst].action).into(),
        caption: fitted(&caption, CAPTION),
        title,
        address,
        rows: Vec::new(),
        count,
        resource: ResourceId(worst.0),
        is_group: held.module_depth.is_some() || pattern.block.is_none(),
        has_error: false,
        finding: None,
        unfold: (count > 1 || held.module_depth.is_some()).then_some(held.key),
        fold: held.parent,
    }
}

pub fn fitted(text: &str, room: usize) -> String {
    shortened(&inert(text), room).into_owned()
}

/// The items of a list share its row.
fn trimmed(path: &Path) -> &[Step] {
    &path[..path.iter().rposition(|step| step.key().is_some()).map_or(0, |last| last + 1)]
}

fn note(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Replacement => "forces",
        EdgeKind::Trigger => "triggers",
        EdgeKind::Deferral => "read at apply",
        EdgeKind::Unknown => "unknown",
        EdgeKind::Value | EdgeKind::Cycle | EdgeKind::Dependency => "changed",
    }
}

/// For an origin that neither the symbol nor a row tells.
fn remark(origin: Origin) -> Option<&'static str> {
    match origin {
        Origin::Drifted => Some("changed outside Terraform"),
        Origin::Vanished => Some("deleted outside Terraform"),
        Origin::Removed => Some("no longer configured"),
        Origin::Tainted => Some("tainted"),
        Origin::Requested => Some("replaced by request"),
        Origin::Checked => Some("in a check block"),
        Origin::Unsettled => Some("cause not shown"),
        _ => None,
    }
}
