//! What a card says: its header, and a row for each attribute that matters. Nothing is cut to fit yet.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use whyplan_explain::{Edge, Library, Origin, noun, nouns};
use whyplan_model::{InstanceId, Path, Step, counted};
use whyplan_protocol::{
    Action, CARD_WIDTH, Card, EdgeKind, Focus, HEADER_HEIGHT, Look, ROW_HEIGHT, Rect, ResourceId, Row, Tally,
};
use whyplan_sort::Sort;

use super::edits;
use super::fold::{Held, Holding, partition};
use super::shown::Shown;
use crate::Explained;
use crate::names::{self, Pattern, number, shortened};

const BOTTOM_PADDING: f32 = 4.0;
pub const GROUP_HEIGHT: f32 = 52.0;
const MOST_KINDS: usize = 6;

/// Which attributes get a row.
#[derive(Clone, Copy, PartialEq)]
pub struct Rows {
    most: usize,
    /// Whether those that only pass a change on get one too.
    has_sources: bool,
}

impl Rows {
    pub const BOTH_ENDS: Rows = Rows { most: 6, has_sources: true };
    pub const OWN_END: Rows = Rows { most: 3, has_sources: false };
    pub const ONE: Rows = Rows { most: 1, has_sources: false };
}

/// A card before it is placed.
pub struct Draft<'a> {
    pub card: Card,
    /// The labels of the modules around it, outermost first.
    pub modules: Vec<String>,
    pub tally: Tally,
    rows: FxHashMap<&'a [Step], usize>,
}

/// The attributes of one card that suffer a change, then those that only pass one on.
pub struct Attributes<'a> {
    rows: Rows,
    all: FxHashMap<&'a [Step], (Role, EdgeKind)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Suffers,
    Causes,
}

impl<'a> Attributes<'a> {
    pub fn new(rows: Rows) -> Attributes<'a> {
        Attributes { rows, all: FxHashMap::default() }
    }

    pub fn add_incoming(&mut self, edge: &'a Edge) {
        self.add(trimmed(&edge.to_path), Role::Suffers, names::edge_kind(edge.kind));
    }

    pub fn add_outgoing(&mut self, it: Explained, edge: &'a Edge) {
        if self.rows.has_sources && !self.all.contains_key(trimmed(&edge.from_path)) {
            let is_unknown = it.plan[edge.from].after.get().at(&edge.from_path).has_unknown();
            let kind = if is_unknown { EdgeKind::Unknown } else { EdgeKind::Value };
            self.add(trimmed(&edge.from_path), Role::Causes, kind);
        }
    }

    fn add_own(&mut self, it: Explained<'a>, shown: &Shown, id: InstanceId) {
        for start in shown.starts(it, id) {
            start.path.into_iter().for_each(|path| self.add(trimmed(path), Role::Suffers, start.kind));
        }
        let is_told = self.all.values().take(4 * self.rows.most).any(|&(_, kind)| kind == EdgeKind::Replacement);
        for path in it.explanation.story(id).forces.iter().filter(|_| !is_told) {
            self.add(trimmed(path), Role::Suffers, EdgeKind::Replacement);
        }
    }

    fn add(&mut self, path: &'a [Step], role: Role, kind: EdgeKind) {
        if !path.is_empty() {
            let note = self.all.entry(path).or_insert((role, kind));
            *note = (*note).min((role, kind));
        }
    }

    /// Where there are too many, those inside one attribute share its row.
    fn sorted(self) -> Vec<(Role, EdgeKind, &'a [Step])> {
        let mut few = Attributes::new(self.rows);
        let steps = if self.all.len() > self.rows.most { 1 } else { usize::MAX };
        self.all.into_iter().for_each(|(path, (role, kind))| few.add(&path[..steps.min(path.len())], role, kind));
        let mut rows: Vec<_> = few.all.into_iter().map(|(path, (role, kind))| (role, kind, path)).collect();
        rows.order();
        rows
    }
}

impl<'a> Draft<'a> {
    pub fn new(it: Explained<'a>, shown: &Shown, held: &Held, mut attributes: Attributes<'a>) -> Draft<'a> {
        let (pattern, tally) = (Pattern::of(it.plan, &held.members), it.tally(held.members.iter().copied()));
        let mut draft = Draft { card: blank(it, held), modules: pattern.modules, tally, rows: FxHashMap::default() };
        match (&held.holding, pattern.key) {
            (Holding::Causes(causes), _) => {
                draft.card.look = Look::Edit;
                edits::word(it, causes, &mut draft.card);
            }
            (Holding::Instances, Some(key)) => {
                draft.word_instances(it, &held.members, &key);
                held.members.iter().for_each(|&id| attributes.add_own(it, shown, id));
                draft.add_attributes(it, attributes);
                draft.add_remarks(it, held);
                let rows = draft.card.rows.len() as f32;
                draft.card.rect.height += if rows > 0.0 { rows * ROW_HEIGHT + BOTTOM_PADDING } else { 0.0 };
            }
            _ => draft.word_group(it, shown, held),
        }
        draft
    }

    /// None where an edge meets the card as a whole.
    pub fn row_of(&self, path: &Path) -> Option<usize> {
        let path = trimmed(path);
        self.rows.get(path).or_else(|| self.rows.get(path.get(..1)?)).copied()
    }

    fn word_instances(&mut self, it: Explained, members: &[InstanceId], key: &str) {
        let first = &it.plan[members[0]];
        let suffix = match members.len() {
            1 if first.deposed.is_some() => " (deposed)".into(),
            1 => String::new(),
            many => format!(" × {}", number(many)),
        };
        self.card.caption = format!("{}{}", first.address.mode().prefix(), first.address.type_name());
        self.card.title = format!("{}{}{suffix}", first.address.name(), if key == "[*]" { "" } else { key });
        self.card.choice = worst(it, members).map(|id| Focus::Resource(ResourceId(id.0)));
    }

    fn word_group(&mut self, it: Explained, shown: &Shown, held: &Held) {
        let (plan, members, card) = (it.plan, &held.members, &mut self.card);
        let mut kinds = partition(members, |id| plan[id].address.type_name());
        kinds.order_by_cached_key(|kind| (!kind.iter().any(|&id| plan[id].action.destroys()), Reverse(kind.len())));
        let (first, last) = (&plan[members[0]].address, &plan[members[members.len() - 1]].address);
        (card.look, card.unfold, card.rect.height) = (Look::Group, Some(held.key), GROUP_HEIGHT);
        // Where the title names their type, their names tell more.
        card.caption = match kinds.len() {
            1 if held.holding == Holding::Instances || !is_telling(first.type_name()) => {
                listed(partition(members, |id| plan[id].address.name()), &|same| {
                    let name = plan[same[0]].address.name();
                    if same.len() > 1 { format!("{name} × {}", number(same.len())) } else { name.into() }
                })
            }
            _ => listed(kinds.clone(), &|same| match (same.len(), plan[same[0]].address.type_name()) {
                (1, type_name) => noun(type_name),
                (many, type_name) => nouns(many, type_name),
            }),
        };
        if let Holding::Module(depth) = held.holding {
            self.modules.truncate(depth + 1);
            card.address = self.modules.join(".");
            card.detail = library(it, members[0], depth);
            card.title = module_label(it, &self.modules.pop().unwrap_or_default(), depth, members.iter());
        } else if held.holding == Holding::Quiet && shown.is_map {
            self.modules.clear();
            card.title = counted(members.len(), "shared data source");
            card.address = card.title.clone();
        } else if held.holding == Holding::Quiet {
            self.modules.clear();
            card.title = counted(
                members.len(),
                if members.iter().any(|&id| it.explanation.story(id).changes_nothing) {
                    "minor change"
                } else {
                    "tag-only update"
                },
            );
            card.address = card.title.clone();
        } else if kinds.len() == 1 {
            card.title = nouns(members.len(), first.type_name());
            if held.parent.is_some() && !names::same_block(first, last) {
                card.caption = range(first.name(), last.name());
            }
        } else if let Some([area]) = shown.is_map.then(|| partition(members, super::map::areas(it))).as_deref() {
            card.title = super::map::areas(it)(area[0]);
        } else if held.parent.is_none() && members.iter().all(|&id| plan[id].address.module().is_empty()) {
            card.title = format!("{} in the root module", counted(members.len(), "resource"));
        } else {
            card.title = counted(members.len(), if held.parent.is_some() { "resource" } else { "other resource" });
            let call =
                |id: InstanceId| plan[id].address.module().get(self.modules.len()).map(|step| step.name.as_str());
            let modules = partition(members, call);
            if modules.len() > 1 {
                card.caption = format!(
                    "in {}",
                    listed(modules, &|same| call(same[0])
                        .or(self.modules.last().map(String::as_str))
                        .unwrap_or("root")
                        .into())
                );
            }
        }
    }

    fn add_attributes(&mut self, it: Explained, attributes: Attributes<'a>) {
        let most = attributes.rows.most;
        let all = attributes.sorted();
        let shown = if all.len() > most { (most - 1).max(1) } else { all.len() };
        for (position, &(_, kind, path)) in all.iter().enumerate().filter(|&(at, _)| at.min(shown) < most) {
            self.rows.insert(path, position.min(shown));
            if position < shown {
                self.add_row(it.secrets().path(&Path(path.to_vec())), note(kind), kind);
            }
        }
        if shown < all.len().min(most) {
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
            let (first, last) = (it.plan[*first].address.spelt_keys(), it.plan[*last].address.spelt_keys());
            if let Some((first, last)) = first.into_iter().zip(last).find(|(first, last)| first != last) {
                self.add_row(range(first, last), "", EdgeKind::Dependency);
            }
        }
        if self.tally.len() > 1 {
            self.add_row(names::tally_text(&self.tally), "", EdgeKind::Dependency);
        }
    }

    fn add_row(&mut self, name: String, note: &str, kind: EdgeKind) {
        self.card.rows.push(Row { name: name.clone(), path: name, source: String::new(), note: note.into(), kind });
    }
}

/// With all but its words.
fn blank(it: Explained, held: &Held) -> Card {
    let action = worst(it, &held.members).map(|id| it.plan[id].action);
    Card {
        key: held.key,
        rect: Rect { width: CARD_WIDTH, height: HEADER_HEIGHT, ..Rect::default() },
        look: Look::Instances,
        is_quiet: held.members.iter().all(|id| it.quiet()[id.index()]),
        action: action.map_or(Action::NoOp, names::action),
        symbol: action.map_or("", names::symbol).into(),
        address: names::label(it.plan, &held.members),
        count: held.members.len(),
        unfold: (held.members.len() > 1).then_some(held.key),
        fold: held.parent,
        ..Card::default()
    }
}

fn worst(it: Explained, members: &[InstanceId]) -> Option<InstanceId> {
    members.iter().copied().min_by_key(|&id| {
        let action = it.plan[id].action;
        (names::action(action), action == whyplan_model::Action::Replace(whyplan_model::Replacement::CreateFirst))
    })
}

/// `module.stack × 30` for `module.stack[*]`, which lies so many modules deep.
pub fn module_label<'m>(
    it: Explained,
    name: &str,
    depth: usize,
    members: impl Iterator<Item = &'m InstanceId>,
) -> String {
    let Some(call) = name.strip_suffix("[*]") else { return name.into() };
    let instances: rustc_hash::FxHashSet<_> = members.map(|&id| it.plan[id].address.module().get(..=depth)).collect();
    format!("{call} × {}", number(instances.len()))
}

/// The name and version of the module around an instance, so many modules deep, if that is someone else's.
pub fn library(it: Explained, id: InstanceId, depth: usize) -> String {
    let steps = it.plan[id].address.module().iter().take(depth + 1);
    let call = steps.map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".");
    it.explanation.libraries.iter().find(|library| library.call == call).map(library_label).unwrap_or_default()
}

/// `acme/network/aws 5.8.1`, without the host that it is fetched from.
pub fn library_label(library: &Library) -> String {
    let (address, query) = library.source.split_once('?').unwrap_or((&library.source, ""));
    let located = address.split_once("://").map_or(address, |(_, rest)| rest);
    let path = located.split_once(['/', ':']).filter(|(host, _)| host.contains('.')).map_or(located, |(_, path)| path);
    let version = library.version.as_deref().or_else(|| query.split('&').find_map(|it| it.strip_prefix("ref=")));
    let name = path.replace(".git", "").replace("//", "/");
    version.map_or(name.clone(), |version| format!("{name} {version}"))
}

/// Of `terraform_data` and its like, only the names say anything.
fn is_telling(type_name: &str) -> bool {
    noun(type_name) != type_name.replace('_', " ")
}

fn listed(parts: Vec<Vec<InstanceId>>, word: &dyn Fn(&[InstanceId]) -> String) -> String {
    let words =
        parts.iter().take(MOST_KINDS).map(|part| word(part)).chain((parts.len() > MOST_KINDS).then(|| "…".into()));
    words.collect::<Vec<_>>().join(", ")
}

fn range(first: &str, last: &str) -> String {
    format!("{} … {}", shortened(first, 14), shortened(last, 14))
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
        EdgeKind::Value | EdgeKind::Event | EdgeKind::Cycle | EdgeKind::Dependency => "changed",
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
