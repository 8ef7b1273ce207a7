//! What would be different: if an instance were replaced, or without a cause or a link.

use rustc_hash::FxHashSet;
use whyplan_explain::{Edge, EdgeKind};
use whyplan_model::{Action, InstanceId, Replacement, code, counted, prose};
use whyplan_protocol::{Capped, Fate, Switch, Touched, WhatIf, Without};

use crate::{Explained, names};

const MOST_LISTED: usize = 200;

impl Explained<'_> {
    pub fn what_if(self, id: InstanceId) -> WhatIf {
        let found = self.replacing(id);
        let may_be_replaced: FxHashSet<_> =
            found.touched.iter().filter(|it| it.replaces != Some(false)).map(|it| it.reading.to).collect();
        let touched =
            Capped::new(&found.touched, MOST_LISTED, |it| self.touched(it, !may_be_replaced.contains(&it.reading.to)));
        WhatIf { summary: found.summary.clone(), touched, caveats: found.caveats.clone(), can_try: false }
    }

    fn touched(self, touched: &whyplan_explain::Touched, is_only_updated: bool) -> Touched {
        let reading = &touched.reading;
        let source = match self.secrets().path(&reading.from_path) {
            attribute if attribute.is_empty() => code(&self.plan[reading.from].address),
            attribute => code(format!("{}.{attribute}", self.plan[reading.from].address)),
        };
        let effect = match touched.kind {
            EdgeKind::Deferral => prose!["It would be read only during apply"],
            EdgeKind::Trigger => prose!["It would be replaced by ", code("replace_triggered_by")],
            _ if reading.to_path.is_empty() => prose!["An argument may turn unknown"],
            _ => prose![code(self.secrets().path(&reading.to_path)), " would turn unknown"],
        };
        let effect = match touched.replaces.filter(|_| touched.kind == EdgeKind::Unknown) {
            Some(true) => prose!["It would be replaced: ", effect],
            Some(false) if is_only_updated => prose!["It would be updated: ", effect],
            _ => effect,
        };
        let condition = if touched.conditional { ", if the provider replaces what lies between" } else { "" };
        let doubt = if reading.evidence.is_proven() { "." } else { " (inferred)." };
        let mut resource = self.resource(reading.to);
        if touched.replaces == Some(true) && !self.plan[reading.to].action.is_replace() {
            let supposed = Action::Replace(Replacement::OrderUnknown);
            (resource.action, resource.symbol) = (names::action(supposed), names::symbol(supposed).into());
        }
        Touched {
            resource,
            kind: names::edge_kind(touched.kind),
            how: prose![effect, ", through ", source, condition, doubt],
            place: self.place(reading.span),
        }
    }

    /// None if a switch names nothing in the plan.
    pub fn without(self, switches: &[Switch]) -> Option<Without> {
        let ([gone, updated, stays], is_predicted) = self.split_without(switches)?;
        let all = counted(gone.len() + updated.len() + stays.len(), "change");
        let going = match gone.len() {
            0 if updated.is_empty() => "No change goes: each has another cause as well.".into(),
            0 => "No change goes.".into(),
            1 => format!("1 of {all} goes."),
            many => format!("{} of {all} go.", names::number(many)),
        };
        let turning = match updated.len() {
            0 => String::new(),
            1 => " 1 replacement turns into an update.".into(),
            many => format!(" {} turn into updates.", counted(many, "replacement")),
        };
        let grounds = if is_predicted { " This is a prediction." } else { " This is inferred from the links." };
        let fate =
            |ids: Vec<_>| Fate { tally: self.tally(ids.iter().copied()), resources: self.resources(ids, MOST_LISTED) };
        Some(Without {
            summary: prose![going, turning, grounds],
            gone: fate(gone),
            updated: fate(updated),
            stays: fate(stays),
        })
    }

    /// The changes that go, those that turn into updates, and all that stay; and whether the planner says so.
    pub(crate) fn split_without(self, switches: &[Switch]) -> Option<([Vec<InstanceId>; 3], bool)> {
        let (edges, graph) = (&self.explanation.edges, &self.explanation.graph);
        let line = |edge: &Edge| (graph.block_of(edge.from), graph.block_of(edge.to), edge.to_path.first().cloned());
        let (mut off, mut lines) = (Vec::new(), FxHashSet::default());
        for &switch in switches {
            match switch {
                Switch::Cause(cause) => {
                    off.push(self.explanation.causes.get(cause).map(|_| whyplan_explain::Switch::Cause(cause))?)
                }
                Switch::Link(link) => lines.extend([line(edges.get(link)?)]),
            }
        }
        let on_lines = (0..edges.len()).filter(|&edge| !lines.is_empty() && lines.contains(&line(&edges[edge])));
        off.extend(on_lines.map(whyplan_explain::Switch::Edge));
        let whyplan_explain::Without { gone, updated, mut stays, is_predicted } =
            whyplan_explain::without(self.bundle(), self.plan, self.explanation, &off);
        let told: FxHashSet<_> = [&gone, &updated, &stays].into_iter().flatten().copied().collect();
        stays.extend(self.plan.changes().map(|(id, _)| id).filter(|id| !told.contains(id)));
        Some(([gone, updated, stays], is_predicted))
    }
}
