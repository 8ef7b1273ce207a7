//! Links an instance that comes or goes to the one that its `count` or `for_each` follows.

use whyplan_model::{Action, InstanceId, Key, PlanMode, Reason, Repeat};

use super::Linker;
use crate::scopes::ScopeId;
use crate::{Edge, EdgeKind, Evidence};

impl<'p> Linker<'p> {
    pub(super) fn link_repeat(&mut self, id: InstanceId) {
        let instance = &self.plan[id];
        let block_is_gone =
            matches!(instance.reason, Some(Reason::NoResourceConfig | Reason::WrongRepetition | Reason::NoMoveTarget));
        if block_is_gone
            || self.plan.status.mode == PlanMode::Destroy
            || self.drift.get(instance.address.as_str()).is_some_and(|it| it.deleted)
        {
            return;
        }
        for (scope, repeat, key) in self.repeats_around(id) {
            let over = [self.flow.repeated_over(scope, repeat)];
            let supply = self.supply(&over);
            let partners = supply
                .offers
                .iter()
                .flat_map(|offer| offer.pool.with_key(self.plan, &key).iter().map(|&at| offer.pick(at)));
            let mut leaders = partners.filter(|pick| {
                self.plan[pick.candidate.instance].action == instance.action && pick.candidate.instance != id
            });
            if let Some(leader) = leaders.next() {
                let from = leader.candidate.instance;
                let is_direct = self.plan[from].address.key() == Some(&key) && supply.hidden.is_empty();
                let evidence = if is_direct { Evidence::Proven } else { Evidence::Reference };
                let route = self.flow.hops.route(&leader.offer.trail.then(&leader.candidate.trail).hops);
                let edge = Edge::from_change(from, id, repeat.keyword(), EdgeKind::Value, evidence);
                return self.edges.push(Edge { route, span: repeat.argument().span, ..edge });
            }
            // If all of a block is new, the block was probably added rather than its collection edited.
            let neighbours = &self.graph[self.graph.block_of(id)].instances;
            let others_stay = neighbours.iter().take(64).any(|&other| self.plan[other].action != instance.action);
            if (others_stay || instance.action == Action::Delete) && self.stories[id.index()].settings.is_empty() {
                self.stories[id.index()].settings = self.settings_of_repeat(&over);
            }
        }
    }

    /// The repeats that give an instance its keys: those of module instances that come or go whole, then its own.
    fn repeats_around(&self, id: InstanceId) -> Vec<(ScopeId, &'p Repeat, Key)> {
        let (scopes, action) = (&self.flow.scopes, self.plan[id].action);
        let moves_whole = |scope: ScopeId| {
            let mut managed = scopes[scope]
                .resources
                .values()
                .flatten()
                .filter(|&&each| self.plan[each].address.mode() == whyplan_model::Mode::Managed);
            managed.by_ref().take(64).all(|&each| self.plan[each].action == action)
        };
        let modules = scopes.lineage(scopes.of(id)).take_while(|&scope| moves_whole(scope));
        let mut repeats: Vec<_> = modules
            .filter_map(|scope| {
                Some((scopes[scope].parent?, scopes[scope].call?.repeat.as_ref()?, scopes[scope].key.clone()?))
            })
            .collect();
        repeats.reverse();
        let own =
            scopes.resource(id).and_then(|resource| resource.repeat.as_ref()).zip(self.plan[id].address.key().cloned());
        repeats.extend(own.map(|(repeat, key)| (scopes.of(id), repeat, key)));
        repeats
    }
}
