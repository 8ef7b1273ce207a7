//! The tree of causes that the text and the Markdown both print.

use std::cmp::Reverse;

use whyplan_explain::Origin;
use whyplan_model::{Action, InstanceId, Prose};
use whyplan_protocol::{self as wire, Capped, Cause, Tally};

use crate::stories::{Band, causes_label};
use crate::{Explained, names};

const MOST_SECTIONS: usize = 100;
const MOST_CAUSES: usize = 5;
const MOST_NODES: usize = 300;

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

impl Explained<'_> {
    pub(super) fn outline(self) -> Capped<Section> {
        Capped::new(&self.stories().bands, MOST_SECTIONS, |band| self.section(band))
    }

    fn section(self, band: &Band) -> Section {
        let (causes, groups) = (&self.explanation.causes, &self.stories().groups[band.groups.clone()]);
        let mut caused: Vec<_> = band.causes.iter().flat_map(|&cause| &causes[cause].changes).copied().collect();
        caused.sort_unstable();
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
            children[self.parent(first, position).map_or(count, |parent| parent - first)].push(position);
        }
        let below = |parent: usize, level| {
            let children: &Vec<usize> = &children[parent];
            children.iter().rev().enumerate().map(move |(from_end, &child)| (child, level, from_end == 0))
        };
        let (mut nodes, mut pending) = (Vec::new(), below(count, 0).collect::<Vec<_>>());
        while let Some((position, level, is_last)) = pending.pop() {
            nodes.push(Node {
                level,
                is_last,
                has_children: !children[position - first].is_empty(),
                ..self.node(position)
            });
            pending.extend(below(position - first, level + 1));
        }
        nodes
    }

    /// Of the earlier groups of the band, the one with the strongest link to this one.
    fn parent(self, first: usize, position: usize) -> Option<usize> {
        let stories = self.stories();
        let edges = self.explanation.incoming(stories.groups[position].members[0]).filter(|edge| edge.causal);
        let sources =
            edges.filter_map(|edge| Some((edge.kind, edge.evidence, Reverse(stories.position_of(edge.from)?))));
        sources.filter(|(.., Reverse(source))| (first..position).contains(source)).min().map(|(.., source)| source.0)
    }

    fn node(self, position: usize) -> Node {
        let members = &self.stories().groups[position].members;
        let example = members[0];
        let (action, story) = (self.plan[example].action, self.explanation.story(example));
        let causal = || self.explanation.incoming(example).filter(|edge| edge.causal);
        let strongest = causal().min_by_key(|edge| (edge.kind, edge.evidence));
        let is_plain =
            matches!((action, story.origin), (Action::Create, Some(Origin::Added)) | (_, Some(Origin::DestroyPlan)));
        let span = strongest.map_or_else(|| story.edits.iter().find_map(|edit| edit.span), |edge| edge.span);
        Node {
            level: 0,
            is_last: true,
            has_children: false,
            action: names::action(action),
            symbol: names::symbol(action),
            label: names::label(self.plan, members),
            example,
            count: members.len(),
            why: match is_plain && strongest.is_none() {
                true => Prose::default(),
                false => whyplan_explain::why(self.bundle(), self.plan, self.explanation, example),
            },
            is_inferred: story.forces_inferred || strongest.is_some_and(|edge| !edge.evidence.is_proven()),
            doubts: story.doubts.clone(),
            place: self.place(span).map(|place| place.label),
        }
    }
}
