//! Links a replacement to what set off its `replace_triggered_by`.

use std::cmp::Reverse;

use whyplan_model::{Action, InstanceId, Reason, code, prose};
use whyplan_sort::Sort;

use super::Linker;
use super::deferral::Flows;
use crate::leaves::exposed_at;
use crate::{Edge, EdgeKind, Evidence};

const ARGUMENT: &str = "replace_triggered_by";

impl<'p> Linker<'p> {
    pub(super) fn link_triggers(&mut self) {
        let plan = self.plan;
        let mut triggered =
            plan.changes().filter(|(_, instance)| instance.reason == Some(Reason::Triggered)).peekable();
        let Some(flows) = triggered.peek().map(|_| Flows::new(plan, &self.edges)) else { return };
        for (id, _) in triggered {
            if !self.link_declared_triggers(id) {
                self.guess_trigger(id, &flows);
            }
        }
    }

    /// Only an update or a replacement fires a trigger.
    fn fires(&self, id: InstanceId) -> bool {
        matches!(self.plan[id].action, Action::Update | Action::Replace(_))
    }

    fn link_declared_triggers(&mut self, id: InstanceId) -> bool {
        let (plan, first_edge) = (self.plan, self.edges.len());
        for trigger in self.flow.scopes.resource(id).into_iter().flat_map(|it| &it.lifecycle.replace_triggered_by) {
            let mut env = self.flow.env_of(id);
            let target = self.flow.eval(&trigger.expr, &mut env);
            if !self.afford(target.width()) && target.width() > 1 {
                continue;
            }
            for source in self.flow.reach_all(&[target], &|each| plan[each].is_changing()).sources {
                let (before, after) = (plan[source.instance].before.get(), plan[source.instance].after.get());
                let differs = source.path.is_empty()
                    || !exposed_at(before, &source.path).same_as(exposed_at(after, &source.path));
                if self.fires(source.instance) && differs {
                    let evidence = if source.trail.loose { Evidence::Reference } else { Evidence::Proven };
                    let edge = Edge::from_change(source.instance, id, ARGUMENT, EdgeKind::Trigger, evidence);
                    self.edges.push(Edge { from_path: source.path, span: trigger.span, ..edge });
                }
            }
        }
        self.edges.len() > first_edge
    }

    /// A trigger can name only a resource of its own module, and the state lists it among the dependencies.
    fn guess_trigger(&mut self, id: InstanceId, flows: &Flows) {
        let neighbours = &self.flow.scopes[self.flow.scopes.of(id)].resources;
        let key = self.plan[id].address.key();
        let partners = neighbours.values().take_while(|_| self.afford(1)).flat_map(|instances| {
            let partner = instances.binary_search_by_key(&key, |&each| self.plan[each].address.key()).ok();
            partner.map_or(&instances[..instances.len().min(8)], |at| &instances[at..=at])
        });
        let downstream = flows.downstream(id, self);
        let mut suspects: Vec<_> = partners
            .copied()
            .filter(|&each| self.fires(each) && self.may_depend(id, each) && !downstream.contains(&each))
            .collect();
        let needs = &self.graph[self.graph.block_of(id)].needs;
        let rank = |&each: &InstanceId| {
            let is_needed = needs.binary_search(&self.graph.block_of(each)).is_ok();
            // These types exist to stand for a value that others are replaced with.
            let is_marker =
                matches!(self.plan[each].address.type_name(), "terraform_data" | "null_resource" | "time_rotating");
            Reverse((self.is_hidden_need(id, each), is_needed, is_marker))
        };
        suspects.order_by_key(|each| (rank(each), *each));
        let best: Vec<_> = suspects.iter().copied().take_while(|each| rank(each) == rank(&suspects[0])).collect();
        let has_record = self.graph[self.graph.block_of(id)].recorded.is_some();
        // A dependency that arguments already account for may be the trigger too, but so may any other.
        let best = if best.first().is_some_and(|&each| self.is_hidden_need(id, each)) { &best } else { &suspects };
        let is_settled = best.iter().all(|&each| self.graph.block_of(each) == self.graph.block_of(best[0]));
        if !is_settled || best.is_empty() {
            let names = whyplan_model::Prose::list(best.iter().map(|&each| code(&self.plan[each].address)), 3);
            let suspects = if best.is_empty() { prose![] } else { prose![" The candidates are ", names, "."] };
            self.doubt(
                id,
                prose![
                    "No plan records which trigger fired.",
                    suspects,
                    " Drop the saved plan or the .tf files to settle it."
                ],
            );
        }
        if is_settled || has_record {
            let chosen = best.iter().filter(|&&each| self.graph.block_of(each) == self.graph.block_of(best[0]));
            self.edges
                .extend(chosen.map(|&from| Edge::from_change(from, id, ARGUMENT, EdgeKind::Trigger, Evidence::Hint)));
        }
    }
}
