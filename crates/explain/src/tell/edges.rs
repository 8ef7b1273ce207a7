//! Sentences for edges.

use whyplan_index::exposed_at;
use whyplan_model::{Action, Prose, code, prose};

use super::doubts::advice;
use super::{Teller, fate};
use crate::{Edge, EdgeKind, Evidence, HopKind};

impl Teller<'_> {
    /// `alike` counts further instances of the same block that have the same effect.
    pub(super) fn edge(self, edge: &Edge, alike: usize) -> Prose {
        let (from, to, argument) = (self.address(edge.from), self.address(edge.to), self.path(&edge.to_path));
        let more = if alike > 0 { format!(" (and {alike} more like it)") } else { String::new() };
        let upstream = prose![from.clone(), more.clone(), " ", fate(self.plan[edge.from].action)];
        let is_repeat = matches!(edge.to_path.top(), Some("count" | "for_each")) && edge.from_path.is_empty();
        match edge.kind {
            EdgeKind::Trigger if self.plan[edge.to].action == Action::Invoke => {
                prose![upstream, ", which invokes ", to, "."]
            }
            EdgeKind::Trigger => prose![upstream, ", and ", to, " has it in ", argument, ", so it is replaced."],
            EdgeKind::Deferral if edge.from_path.is_empty() => {
                prose![
                    from,
                    more,
                    " has a change pending, so ",
                    to,
                    " is read only during apply: ",
                    self.wait(edge),
                    "."
                ]
            }
            _ if is_repeat => prose![upstream, ", and the ", argument, " of ", to, " follows it."],
            kind => {
                let effect = match (kind, self.plan[edge.to].action) {
                    (EdgeKind::Replacement, _) if self.explanation.story(edge.to).forces_inferred => {
                        prose![", which is probably why ", to, " is replaced."]
                    }
                    (EdgeKind::Replacement, _) => prose![", which cannot change in place, so ", to, " is replaced."],
                    (_, action @ (Action::Update | Action::Read)) => prose![", so ", to, " ", fate(action), "."],
                    _ => prose![" of ", to, "."],
                };
                let feeds = if edge.evidence == Evidence::Hint { " and probably feeds " } else { " and feeds " };
                prose![self.news(edge, more), feeds, argument, effect]
            }
        }
    }

    fn news(self, edge: &Edge, more: String) -> Prose {
        let upstream = &self.plan[edge.from];
        let attribute = prose![self.attribute(edge.from, &edge.from_path), more];
        match upstream.action {
            Action::Delete | Action::Forget => prose![attribute, " goes away"],
            _ if exposed_at(upstream.after.get(), &edge.from_path).has_unknown() || upstream.action == Action::Read => {
                prose![attribute, " is unknown until apply"]
            }
            Action::Create => prose![attribute, " is new"],
            _ => prose![attribute, " changes"],
        }
    }

    /// How a data source comes to wait for a pending change.
    fn wait(self, edge: &Edge) -> Prose {
        let depends_on = code("depends_on");
        match (edge.route.first(), edge.to_path.top()) {
            (Some(hop), _) => prose![code(&hop.name), " waits for that change through ", depends_on],
            _ if edge.evidence == Evidence::Hint => "it probably depends on that resource".into(),
            (_, Some("depends_on")) => prose!["it waits for that change through ", depends_on],
            (_, Some("lifecycle")) => "with a condition, it waits for all that is upstream".into(),
            _ => prose!["its ", self.path(&edge.to_path), " refers directly to that resource"],
        }
    }

    /// The grounds for an inferred edge, and which input would prove it.
    pub(super) fn grounds(self, edge: &Edge) -> Option<Prose> {
        let grounds = match (edge.evidence, edge.kind) {
            (Evidence::Proven, _) => return None,
            (Evidence::MatchingValue, _) => "Inferred: the old values match.",
            (Evidence::Reference, _) => {
                "Inferred: a reference leads there, but not certainly to this instance and attribute."
            }
            (Evidence::Hint, _) if self.plan[edge.to].dependencies.is_some() => {
                "Inferred from the state's dependencies and from names."
            }
            (Evidence::Hint, _) => "Inferred from names and from what else changes.",
        };
        let hidden = edge
            .route
            .iter()
            .rev()
            .find(|hop| hop.kind == HopKind::HiddenLocal && self.plan.capabilities().lists_unchanged);
        let why = hidden.map_or(prose![], |hop| prose![" This input hides what ", code(&hop.name), " reads."]);
        Some(prose![grounds, why, advice(self.plan, "prove")])
    }
}
