//! The changes of a band of causes, each under the one that leads to it.

use std::cmp::Reverse;

use whyplan_explain::{Edge, Origin};
use whyplan_model::{Action, InstanceId, Part, Path, Prose, code, counted, prose};
use whyplan_protocol::{Diff, DiffEntry, Forces, Sign, number};

use super::{Block, Branch, Code, Label, Line, more};
use crate::brevity::under_heading;
use crate::diff::Reveal;
use crate::forms::diff_lines::diff_lines;
use crate::minor::Minor;
use crate::stories::Band;
use crate::{Explained, names};

const MOST_BRANCHES: usize = 300;
/// In a larger tree, sentences would hide the shape.
const MOST_IN_SENTENCES: usize = 6;
const MOST_DIFF_LINES: usize = 16;
const MOST_DIFFS: usize = 12;

impl<'a> Explained<'a> {
    /// `caused` counts all that the band's causes lead to, also what stands in another band.
    pub(super) fn tree(self, band: &Band, caused: usize) -> Vec<Block> {
        let groups = &self.stories().groups;
        let (told, minor) = self.without_minor(band);
        let (shown, rest) = told.split_at(told.len().min(MOST_BRANCHES));
        let mut branches = self.branches(shown);
        for (kind, members) in minor {
            let named = Prose::list(members.iter().map(|&id| code(&self.plan[id].address)), 1);
            branches
                .push(Branch { line: Line::plain(prose![kind.told(members.len()), ": ", named]), ..Branch::default() });
        }
        let omitted = more(rest.iter().map(|&at| groups[at].members.len()).sum(), "change");
        let elsewhere = caused.saturating_sub(groups[band.groups.clone()].iter().map(|it| it.members.len()).sum());
        let elsewhere =
            (elsewhere > 0).then(|| format!("… and {} shown under another cause", counted(elsewhere, "change")));
        let ends = omitted.into_iter().chain(elsewhere.map(Line::plain));
        branches.extend(ends.map(|line| Branch { line, ..Branch::default() }));
        vec![Block::Tree(branches)]
    }

    /// The band's groups that get a branch, and the minor changes that lead to none of those, where there are several.
    fn without_minor(self, band: &Band) -> (Vec<usize>, Vec<(Minor, Vec<InstanceId>)>) {
        let (groups, first) = (&self.stories().groups, band.groups.start);
        let mut kinds = vec![None; band.groups.len()];
        let mut is_parent = vec![false; band.groups.len()];
        for position in band.groups.clone().rev() {
            let members = &groups[position].members;
            let kind = self.minor(members[0]).filter(|_| !is_parent[position - first]);
            kinds[position - first] = kind.filter(|_| members[1..].iter().all(|&id| self.minor(id) == kind));
            if kinds[position - first].is_none()
                && let Some((parent, _)) = self.link_from_parent(position, |source| source >= first)
            {
                is_parent[parent - first] = true;
            }
        }
        if kinds.iter().flatten().count() < 2 {
            return (band.groups.clone().collect(), Vec::new());
        }
        let of_kind = |kind: Option<Minor>| {
            band.groups.clone().zip(&kinds).filter(move |(_, each)| **each == kind).map(|(position, _)| position)
        };
        let minor = Minor::ALL
            .map(|kind| (kind, of_kind(Some(kind)).flat_map(|at| &groups[at].members).copied().collect::<Vec<_>>()));
        (of_kind(None).collect(), minor.into_iter().filter(|(_, members)| !members.is_empty()).collect())
    }

    fn branches(self, positions: &[usize]) -> Vec<Branch> {
        // The last list holds those with no parent.
        let mut children = vec![Vec::new(); positions.len() + 1];
        for (own, &position) in positions.iter().enumerate() {
            let link = self.link_from_parent(position, |source| positions.binary_search(&source).is_ok());
            let parent = link.and_then(|(parent, _)| positions.binary_search(&parent).ok());
            children[parent.unwrap_or(positions.len())].push((own, link.map(|(_, edge)| edge)));
        }
        let below = |parent: usize, level| children[parent].iter().rev().map(move |&child| (child, level));
        let (mut branches, mut pending) = (Vec::new(), below(positions.len(), 0).collect::<Vec<_>>());
        while let Some(((own, link), level)) = pending.pop() {
            let link = link.filter(|_| positions.len() > MOST_IN_SENTENCES);
            branches.push(Branch { level, ..self.branch(positions[own], link) });
            pending.extend(below(own, level + 1));
        }
        say_once(&mut branches);
        branches
    }

    /// Of the earlier groups that are shown, the one with the strongest link to this one.
    fn link_from_parent(self, position: usize, is_shown: impl Fn(usize) -> bool) -> Option<(usize, &'a Edge)> {
        let stories = self.stories();
        let edges = self.explanation.incoming(stories.groups[position].members[0]).filter(|edge| edge.causal);
        let links = edges.filter_map(|edge| Some((stories.position_of(edge.from)?, edge)));
        let earlier = links.filter(|&(source, _)| source < position && is_shown(source));
        earlier.min_by_key(|&(source, edge)| (edge.kind, edge.evidence, Reverse(source)))
    }

    pub(super) fn why(self, id: InstanceId) -> Prose {
        whyplan_explain::why(self.bundle(), self.plan, self.explanation, id)
    }

    /// Given the link from its parent, it names only the attributes: the tree shows the rest.
    fn branch(self, position: usize, link: Option<&Edge>) -> Branch {
        let members = &self.stories().groups[position].members;
        let example = members[0];
        let (instance, story) = (&self.plan[example], self.explanation.story(example));
        let causal = self.explanation.incoming(example).filter(|edge| edge.causal);
        let strongest = link.or(causal.min_by_key(|edge| (edge.kind, edge.evidence)));
        let why = match (story.origin, link) {
            (Some(Origin::Added | Origin::DestroyPlan), _) if strongest.is_none() => Prose::default(),
            (None, Some(link)) => self.in_brief(link),
            _ if members.len() > 1 => {
                let is_one_module =
                    members.iter().all(|&id| self.plan[id].address.module() == instance.address.module());
                let name = if is_one_module { instance.address.relative() } else { instance.address.as_str() };
                prose!["For example, ", code(name), ": ", under_heading(&instance.address, &self.why(example))]
            }
            _ => under_heading(&instance.address, &self.why(example)),
        };
        let span = strongest.map_or_else(|| story.edits.iter().find_map(|edit| edit.span), |edge| edge.span);
        let place = self.place(span).filter(|_| self.library_of(example).is_none());
        let is_inferred = story.forces_inferred || strongest.is_some_and(|edge| !edge.evidence.is_proven());
        let aside = place.map(|place| code(place.label)).into_iter().chain(is_inferred.then(|| "inferred".into()));
        let line = Line {
            label: Some(Label::Action(names::action(instance.action), names::symbol(instance.action))),
            aside: aside.reduce(|place, remark| prose![place, ", ", remark]).unwrap_or_default(),
            ..Line::strong(code(names::label(self.plan, members)))
        };
        let notes = [why].into_iter().chain(story.doubts.iter().cloned()).filter(|note| !note.is_empty()).collect();
        Branch { level: 0, line, notes, diff: self.edits_inside(example) }
    }

    /// "`id` → `subnet_id`: forces replacement"
    fn in_brief(self, link: &Edge) -> Prose {
        let end = |path: &Path| if path.is_empty() { "the change".into() } else { code(self.secrets().path(path)) };
        prose![end(&link.from_path), " → ", end(&link.to_path), ": ", names::edge_kind(link.kind).legend()]
    }

    fn is_edited(self, id: InstanceId, entry: &DiffEntry) -> bool {
        self.explanation.story(id).edits.iter().any(|edit| edit.path.top() == Some(&entry.name))
    }

    /// A sentence can quote a short value, but not what changed inside a document.
    fn edits_inside(self, id: InstanceId) -> Code {
        if self.explanation.story(id).edits.is_empty() {
            return Code::default();
        }
        let mut entries = self.diff(id, Reveal::Never).0;
        entries.retain(|entry| matches!(entry.diff, Diff::Text(_) | Diff::Nested(..)) && self.is_edited(id, entry));
        Some(diff(&entries)).filter(|diff| diff.lines.len() > 1).unwrap_or_default()
    }

    /// Of the first updates and replacements that are not minor.
    pub(super) fn attribute_changes(self, bands: &[&Band]) -> Vec<Block> {
        let groups = bands.iter().flat_map(|band| &self.stories().groups[band.groups.clone()]);
        let is_altered = |id: InstanceId| matches!(self.plan[id].action, Action::Update | Action::Replace(_));
        let mut altered = groups.filter(|group| is_altered(group.members[0]) && self.minor(group.members[0]).is_none());
        let mut blocks = Vec::new();
        for group in altered.by_ref().take(MOST_DIFFS) {
            let (id, others) = (group.members[0], group.members.len() - 1);
            let like = if others > 0 { format!(", and {} like it", number(others)) } else { String::new() };
            let title = Line::plain(prose![code(names::address(&self.plan[id])), like]);
            let diff = self.attribute_diff(id);
            blocks.extend(
                (!diff.lines.is_empty()).then_some([Block::Paragraph(title), Block::Code(diff)]).into_iter().flatten(),
            );
        }
        blocks.extend(more(altered.map(|group| group.members.len()).sum(), "change").map(Block::Paragraph));
        blocks
    }

    /// What the provider will compute anew is noise here, and its old value may be a hash of a secret.
    fn attribute_diff(self, id: InstanceId) -> Code {
        let fed: Vec<_> = self.explanation.incoming(id).filter_map(|edge| edge.to_path.top()).collect();
        let (computed, entries): (Vec<_>, Vec<_>) =
            self.previewed_diff(Default::default(), id, Reveal::Never).into_iter().partition(|entry| {
                matches!(entry.diff, Diff::Unknown { .. })
                    && entry.forces == Forces::No
                    && !self.is_edited(id, entry)
                    && !fed.contains(&&*entry.name)
            });
        let mut diff = diff(&entries);
        let names = Prose::list(computed.into_iter().map(|entry| entry.name.into()), 4);
        diff.lines.extend((!names.is_empty()).then(|| (Some(Sign::Same), format!("# known after apply: {names}"))));
        diff
    }
}

fn diff(entries: &[DiffEntry]) -> Code {
    let lines = diff_lines(entries, MOST_DIFF_LINES).into_iter();
    Code {
        lines: lines.map(|line| (Some(line.sign), "  ".repeat(line.depth) + &line.text)).collect(),
        language: "diff",
    }
}

/// Neighbours with the same reason stand together above it.
fn say_once(branches: &mut [Branch]) {
    let is_about_it = |note: &Prose| matches!(note.0.first(), Some(Part::Words(words)) if words.starts_with("It "));
    let are_alike = |a: &Branch, b: &Branch| {
        (a.level, &a.notes) == (b.level, &b.notes)
            && matches!(&a.notes[..], [note] if is_about_it(note))
            && a.diff.lines == b.diff.lines
    };
    for run in branches.chunk_by_mut(are_alike).filter(|run| run.len() > 1) {
        let count = number(run.len());
        let Some((last, others)) = run.split_last_mut() else { continue };
        others.iter_mut().for_each(|branch| (branch.notes, branch.diff) = Default::default());
        if let Some(Part::Words(words)) = last.notes[0].0.first_mut() {
            words.replace_range(.."It".len(), &format!("Each of these {count}"));
        }
    }
}
