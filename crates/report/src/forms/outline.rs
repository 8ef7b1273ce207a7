//! The tree of causes that the text and the Markdown both print.

use std::cmp::Reverse;

use whyplan_explain::{Edge, Origin};
use whyplan_model::{InstanceId, Path, Prose, code, prose};
use whyplan_protocol::{self as wire, Capped, Cause, Tally};
use whyplan_sort::Sort;

use crate::stories::{Band, causes_label};
use crate::{Explained, names};

const MOST_SECTIONS: usize = 100;
const MOST_CAUSES: usize = 5;
const MOST_NODES: usize = 300;

/// In a larger tree, sentences would hide the shape.
const MOST_IN_SENTENCES: usize = 6;

/// Deeper levels are drawn at this one.
pub const DEEPEST: usize = 8;

/// A band of like causes.
pub struct Section {
    pub label: String,
    pub causes: Capped<Cause>,
    /// Of all that the causes lead to, also what stands in another section.
    pub tally: Tally,
    /// Each parent before its children.
    pub nodes: Vec<Node>,
    /// Changes of this section that no node holds.
    pub omitted: usize,
    /// Changes that these causes lead to, but that stand with another cause.
    pub elsewhere: usize,
}

/// Instances with the same story.
pub struct Node {
    pub level: usize,
    /// No later node has the same parent.
    pub is_last: bool,
    pub has_children: bool,
    pub action: wire::Action,
    pub symbol: &'static str,
    pub label: String,
    /// The member that `why` is about.
    pub example: InstanceId,
    pub count: usize,
    /// Empty where the cause says it all.
    pub why: Prose,
    pub is_inferred: bool,
    pub doubts: Vec<Prose>,
    /// `main.tf:41`
    pub place: Option<String>,
}

impl<'a> Explained<'a> {
    pub(super) fn outline(self) -> Capped<Section> {
        Capped::new(&self.stories().bands, MOST_SECTIONS, |band| self.section(band))
    }

    /// Among several plans, an all-clear must not pass for a verdict on the others.
    pub(super) fn all_clear(self, remark: &Prose) -> Prose {
        let plans = self.bundle().plans.len();
        if plans == 1 {
            return remark.clone();
        }
        let mut named = prose![format!("Plan {} of {plans}: ", self.index + 1), remark.clone()];
        if let Some(worst) = self.analysis.findings().first() {
            named.push(format!(" See the findings of plan {}.", worst.plan + 1));
        }
        named
    }

    fn section(self, band: &Band) -> Section {
        let (causes, groups) = (&self.explanation.causes, &self.stories().groups[band.groups.clone()]);
        let mut caused: Vec<_> = band.causes.iter().flat_map(|&cause| &causes[cause].changes).copied().collect();
        caused.order();
        caused.dedup();
        let (own, nodes) = (groups.iter().map(|group| group.members.len()).sum::<usize>(), self.nodes(band));
        Section {
            label: causes_label(&band.causes),
            causes: Capped::new(&band.causes, MOST_CAUSES, |&cause| self.cause(cause, &causes[cause])),
            omitted: own - nodes.iter().map(|node| node.count).sum::<usize>(),
            elsewhere: caused.len().saturating_sub(own),
            tally: self.tally(caused),
            nodes,
        }
    }

    /// If there are too many, those nearest the roots are kept.
    fn nodes(self, band: &Band) -> Vec<Node> {
        let (first, count) = (band.groups.start, band.groups.len().min(MOST_NODES));
        // The last list holds those with no parent.
        let mut children = vec![Vec::new(); count + 1];
        for position in first..first + count {
            let link = self.link_from_parent(first, position);
            children[link.map_or(count, |(parent, _)| parent - first)].push((position, link.map(|(_, edge)| edge)));
        }
        let below = |parent: usize, level| {
            let children: &Vec<_> = &children[parent];
            children.iter().rev().enumerate().map(move |(from_end, &child)| (child, level, from_end == 0))
        };
        let (mut nodes, mut pending) = (Vec::new(), below(count, 0).collect::<Vec<_>>());
        while let Some(((position, link), level, is_last)) = pending.pop() {
            let has_children = !children[position - first].is_empty();
            nodes.push(Node {
                level,
                is_last,
                has_children,
                ..self.node(position, link.filter(|_| count > MOST_IN_SENTENCES))
            });
            pending.extend(below(position - first, level + 1));
        }
        nodes
    }

    /// Of the earlier groups of the band, the one with the strongest link to this one.
    fn link_from_parent(self, first: usize, position: usize) -> Option<(usize, &'a Edge)> {
        let stories = self.stories();
        let edges = self.explanation.incoming(stories.groups[position].members[0]).filter(|edge| edge.causal);
        let links = edges.filter_map(|edge| Some((stories.position_of(edge.from)?, edge)));
        let earlier = links.filter(|(source, _)| (first..position).contains(source));
        earlier.min_by_key(|&(source, edge)| (edge.kind, edge.evidence, Reverse(source)))
    }

    /// Given the link from its parent, it names only the attributes: the tree shows the rest.
    fn node(self, position: usize, link: Option<&Edge>) -> Node {
        let members = &self.stories().groups[position].members;
        let example = members[0];
        let (action, story) = (self.plan[example].action, self.explanation.story(example));
        let causal = self.explanation.incoming(example).filter(|edge| edge.causal);
        let strongest = link.or(causal.min_by_key(|edge| (edge.kind, edge.evidence)));
        let span = strongest.map_or_else(|| story.edits.iter().find_map(|edit| edit.span), |edge| edge.span);
        let lead = if members.len() > 1 { "For example: " } else { "" };
        let why = match (story.origin, link) {
            (Some(Origin::Added | Origin::DestroyPlan), _) if strongest.is_none() => Prose::default(),
            (None, Some(link)) => self.in_brief(link),
            _ => prose![lead, whyplan_explain::why(self.bundle(), self.plan, self.explanation, example)],
        };
        Node {
            level: 0,
            is_last: true,
            has_children: false,
            action: names::action(action),
            symbol: names::symbol(action),
            label: names::label(self.plan, members),
            example,
            count: members.len(),
            why,
            is_inferred: story.forces_inferred || strongest.is_some_and(|edge| !edge.evidence.is_proven()),
            doubts: story.doubts.clone(),
            place: self.place(span).map(|place| place.label),
        }
    }

    /// "`id` → `subnet_id`: forces replacement"
    fn in_brief(self, link: &Edge) -> Prose {
        let end = |path: &Path| if path.is_empty() { "the change".into() } else { code(self.secrets().path(path)) };
        prose![end(&link.from_path), " → ", end(&link.to_path), ": ", names::edge_kind(link.kind).legend()]
    }
}
