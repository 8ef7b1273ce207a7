//! Finds blocks that need a grant or an enabled API, with nothing to order the two.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{BlockGraph, BlockId};
use whyplan_lang::{Env, Evaluator, NoWorld, Patches, Program};
use whyplan_model::{Action, Address, Documents, InstanceId, Mode, Plan, Str, Target};

use crate::context::{distinct, is_planless, resource};
use crate::facts::{CallerTie, Fact, Need, Tie, known};
use crate::values::{scalar, setting};

pub struct Unmet {
    pub fact: &'static Fact,
    pub consumer: BlockId,
    pub grants: Vec<BlockId>,
    pub moment: Moment,
}

/// When the missing order matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Moment {
    Destroy,
    Create,
    /// The input holds no plan.
    Someday,
}

impl Moment {
    pub fn concerns(self, action: Action) -> bool {
        match self {
            Moment::Destroy => action.destroys(),
            Moment::Create => action.creates(),
            Moment::Someday => true,
        }
    }
}

pub fn unmet(plan: &Plan, graph: &BlockGraph) -> Vec<Unmet> {
    let moments: &[Moment] = if is_planless(plan) { &[Moment::Someday] } else { &[Moment::Destroy, Moment::Create] };
    let mut search = Search {
        plan,
        graph,
        moments,
        relatives: FxHashMap::default(),
        by_type: OnceCell::new(),
        services: RefCell::default(),
    };
    let mut found = Vec::new();
    for consumer in graph.ids() {
        let address = search.address(consumer);
        if address.mode() == Mode::Managed {
            found.extend(
                known!(address.type_name(), Needs).filter_map(|(fact, need)| search.check(consumer, fact, need)),
            );
        }
    }
    found
}

struct Search<'a> {
    plan: &'a Plan,
    graph: &'a BlockGraph,
    moments: &'static [Moment],
    /// What is upstream and downstream of each grant.
    relatives: FxHashMap<BlockId, [FxHashSet<BlockId>; 2]>,
    by_type: OnceCell<FxHashMap<&'a str, Vec<BlockId>>>,
    /// The APIs that each grant enables, where no plan tells.
    services: RefCell<FxHashMap<BlockId, Vec<Str>>>,
}

impl<'a> Search<'a> {
    fn check(&mut self, consumer: BlockId, fact: &'static Fact, need: &Need) -> Option<Unmet> {
        if !self.moments.iter().any(|&moment| self.acts(consumer, moment)) || !self.shows_dependencies(consumer) {
            return None;
        }
        let mut grants = Vec::new();
        for grant in distinct(self.candidates(consumer, need)) {
            let graph = self.graph;
            let [above, below] =
                self.relatives.entry(grant).or_insert_with(|| [graph.upstream(grant), graph.downstream(grant)]);
            if below.contains(&consumer) {
                return None;
            }
            // A grant that needs the consumer cannot be what the consumer needs.
            if !above.contains(&consumer) {
                grants.push(grant);
            }
        }
        self.moments.iter().filter(|&&moment| self.acts(consumer, moment)).find_map(|&moment| {
            let at_once = |&grant: &BlockId| self.acts(grant, moment) && self.matters(grant, need, moment);
            let grants: Vec<_> = grants.iter().copied().filter(at_once).collect();
            (!grants.is_empty()).then_some(Unmet { fact, consumer, grants, moment })
        })
    }

    fn candidates(&self, consumer: BlockId, need: &Need) -> Vec<BlockId> {
        let is_grant = |block: &BlockId| {
            let address = self.address(*block);
            address.mode() == Mode::Managed && need.grants.contains(&address.type_name())
        };
        let shared = |type_name: &'static str| {
            self.graph[consumer].needs.iter().copied().filter(move |&it| self.address(it).type_name() == type_name)
        };
        let sharing = |block: BlockId| self.graph[block].needed_by.iter().copied().filter(is_grant);
        match &need.tie {
            Tie::Shared(type_name) => shared(type_name).flat_map(sharing).collect(),
            Tie::Caller(tie) => {
                let grants_itself = |block: &BlockId| {
                    let body = resource(self.plan, self.first(*block)).map(|resource| &resource.body);
                    tie.inline.is_some_and(|inline| body.is_none_or(|body| body.sets(inline)))
                };
                let grants = shared(tie.shared).filter(|block| !grants_itself(block)).flat_map(sharing);
                grants.filter(|&grant| self.is_for_caller(grant, tie)).collect()
            }
            Tie::Api(service) => {
                let grants = need.grants.iter().flat_map(|type_name| self.of_type(type_name)).copied();
                grants.filter(is_grant).filter(|&grant| self.enables(grant, service, consumer)).collect()
            }
        }
    }

    fn is_for_caller(&self, grant: BlockId, tie: &CallerTie) -> bool {
        let (lookup, attribute) = tie.identity;
        let is_lookup = |block: &str| block.strip_prefix("data.").and_then(|it| it.split('.').next()) == Some(lookup);
        let arguments = resource(self.plan, self.first(grant)).map(|resource| &resource.body.arguments);
        let written = tie.grantee.iter().filter_map(|&name| arguments?.get(name));
        let mut references = written.flat_map(|argument| argument.expr.references());
        if references.any(|reference| matches!(&reference.target, Target::Resource(block) if is_lookup(block))) {
            return true;
        }
        let caller = self.of_type(lookup).iter().find_map(|&it| scalar(setting(self.plan, self.first(it), attribute)));
        let instances = self.graph[grant].instances.iter();
        let mut grantees = instances.flat_map(|&id| tie.grantee.iter().map(move |name| setting(self.plan, id, name)));
        caller.is_some() && grantees.any(|grantee| scalar(grantee) == caller)
    }

    fn enables(&self, grant: BlockId, service: &str, consumer: BlockId) -> bool {
        let project = |id| scalar(setting(self.plan, id, "project"));
        let wanted = project(self.first(consumer));
        let by_value = self.graph[grant].instances.iter().any(|&id| {
            scalar(setting(self.plan, id, "service")) == Some(service)
                && wanted.zip(project(id)).is_none_or(|(wanted, given)| wanted == given)
        });
        by_value
            || is_planless(self.plan) && {
                let mut services = self.services.borrow_mut();
                services.entry(grant).or_insert_with(|| self.configured_services(grant)).iter().any(|it| it == service)
            }
    }

    /// The `service` of each instance that the configuration alone gives a block.
    fn configured_services(&self, grant: BlockId) -> Vec<Str> {
        let Some((config, block)) = self.plan.config.as_deref().zip(resource(self.plan, self.first(grant))) else {
            return Vec::new();
        };
        let (documents, patches) = (Documents::default(), Patches::default());
        let program = Program::new(config, &documents, &self.plan.variables, true);
        let mut evaluator = Evaluator::new(&program, &NoWorld, &patches, 0);
        let (scope, repeat) = (evaluator.scope_at(self.address(grant).module()), block.repeat.as_ref());
        let keys = evaluator.expansion(scope, repeat).ok().flatten().unwrap_or_default();
        let service = |key| evaluator.argument(&block.body, "service", &Env::within(scope, repeat, key))?.to_text();
        keys.into_iter().filter_map(service).collect()
    }

    /// An API is left on by a destroy unless the resource says otherwise.
    fn matters(&self, grant: BlockId, need: &Need, moment: Moment) -> bool {
        !(matches!(need.tie, Tie::Api(_)) && moment == Moment::Destroy)
            || scalar(setting(self.plan, self.first(grant), "disable_on_destroy")) == Some("true")
    }

    fn acts(&self, block: BlockId, moment: Moment) -> bool {
        self.graph[block].instances.iter().any(|&id| moment.concerns(self.plan[id].action))
    }

    /// With neither a configuration nor a state, every dependency looks missing.
    fn shows_dependencies(&self, block: BlockId) -> bool {
        let first = self.first(block);
        resource(self.plan, first).is_some() || self.plan[first].dependencies.is_some()
    }

    fn of_type(&self, type_name: &str) -> &[BlockId] {
        let by_type = self.by_type.get_or_init(|| {
            let mut by_type = FxHashMap::<_, Vec<_>>::default();
            self.graph.ids().for_each(|block| by_type.entry(self.address(block).type_name()).or_default().push(block));
            by_type
        });
        by_type.get(type_name).map_or(&[], Vec::as_slice)
    }

    fn first(&self, block: BlockId) -> InstanceId {
        self.graph[block].instances[0]
    }

    fn address(&self, block: BlockId) -> &'a Address {
        &self.plan[self.first(block)].address
    }
}
