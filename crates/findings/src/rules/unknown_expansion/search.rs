//! Evaluates each `count` and `for_each`, and finds what makes one unknown.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use whyplan_explain::{Side, Worlds};
use whyplan_lang::{Data, Env, Evaluator, Found, HopKind, ScopeId, Val, trace};
use whyplan_model::{
    Action, Config, Expr, ExprKind, InstanceId, Mode, ModuleStep, Path, Repeat, Str, Value, qualified,
};

use crate::Certainty;
use crate::context::{Context, distinct};
use crate::mentions::{Mention, Node, NodeKind, Tie, Turn, mentions, routes};

/// Module instances that are evaluated, in all and of one call.
const MOST_SCOPES: usize = 2000;
const MOST_OF_A_CALL: usize = 16;

/// Stands for a root variable that has no value, so that a trace finds it.
const UNSET: &Expr = &Expr { kind: ExprKind::Literal(Value::Unknown), span: None };

pub struct Expansion<'a> {
    /// A resource or a module call.
    pub node: Node,
    pub keyword: &'static str,
    pub expr: &'a Expr,
    /// What the expression mentions.
    pub starts: Vec<Mention>,
    /// To each attribute that makes it unknown.
    pub routes: Vec<Vec<Mention>>,
    /// The instances at their ends that the plan shows to be unknown.
    pub pending: Vec<InstanceId>,
    pub impure: Option<&'static str>,
    /// How sure evaluation alone makes it. None if something else could be the reason.
    pub certainty: Option<Certainty>,
    /// Whether the first operand of the expression has a known number of elements, or is a known condition.
    pub has_known_operand: bool,
}

pub fn worlds<'a>(context: &Context<'a>, config: &'a Config) -> Worlds<'a> {
    let mut worlds = Worlds::new(context.bundle, context.plan);
    for name in config.modules.get("").into_iter().flat_map(|root| root.variables.keys()) {
        if worlds.program.root_value(name).is_none() {
            worlds.program.set_root_value(name, UNSET);
        }
    }
    worlds
}

pub struct Search<'s, 'a> {
    context: &'s Context<'a>,
    config: &'a Config,
    evaluator: Evaluator<'s>,
    /// Each block whose instances are unknown, with the module instance in which they are.
    unknown: Vec<(Node, ScopeId, &'a Repeat)>,
}

/// What a value was made from.
#[derive(Default)]
struct Sources {
    attributes: Vec<(InstanceId, Path)>,
    /// The locals, inputs and outputs between those and the value.
    hops: FxHashSet<String>,
    impure: Option<&'static str>,
    /// Something else is unknown too, only because the input lacks it.
    has_gap: bool,
}

impl<'s, 'a: 's> Search<'s, 'a> {
    pub fn new(context: &'s Context<'a>, config: &'a Config, worlds: &'s Worlds<'s>) -> Search<'s, 'a> {
        let (mut evaluator, mut unknown) = (worlds.evaluator(Side::New), Vec::new());
        let (mut pending, mut allowance) = (vec![Vec::<ModuleStep>::new()], 0..MOST_SCOPES);
        while let Some(steps) = pending.pop().filter(|_| allowance.next().is_some()) {
            let scope = evaluator.scope_at(&steps);
            let call = evaluator.scope(scope).call_path.clone();
            let Some(module) = config.modules.get(&*call) else { continue };
            let resources = module.resources.iter().map(|(name, it)| (NodeKind::Resource, name, it.repeat.as_ref()));
            let calls = module.calls.iter().map(|(name, it)| (NodeKind::Call, name, it.repeat.as_ref()));
            for (kind, name, repeat) in resources.chain(calls) {
                let Ok(keys) = evaluator.expansion(scope, repeat) else { continue };
                unknown.extend(repeat.filter(|_| keys.is_none()).map(|it| (Node::new(kind, &call, name), scope, it)));
                let inside = keys.unwrap_or_else(|| vec![None]).into_iter().take(MOST_OF_A_CALL);
                let step = |key| steps.iter().cloned().chain([ModuleStep { name: name.clone(), key }]).collect();
                pending.extend(inside.filter(|_| kind == NodeKind::Call).map(step));
            }
        }
        Search { context, config, evaluator, unknown }
    }

    /// Every block that a resource attribute makes unknown, once.
    pub fn all(&mut self) -> Vec<Expansion<'a>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for (node, scope, repeat) in self.unknown.clone() {
            if !seen.contains(&node) {
                found.extend(self.traced(&node, scope, repeat).inspect(|_| _ = seen.insert(node)));
            }
        }
        found
    }

    /// Those of the blocks that an error may mean which are unknown; failing that, the first as it is written.
    pub fn among(&mut self, nodes: &[Node]) -> Vec<Expansion<'a>> {
        let mut found = Vec::new();
        for node in nodes {
            let places: Vec<_> = self.unknown.iter().filter(|it| it.0 == *node).map(|it| (it.1, it.2)).collect();
            found.extend(places.into_iter().find_map(|(scope, repeat)| self.traced(node, scope, repeat)));
        }
        if found.iter().any(|it| !it.pending.is_empty()) {
            found.retain(|it| !it.pending.is_empty());
        }
        if found.is_empty() {
            let written = nodes.iter().filter_map(|node| self.as_written(node));
            found.extend(written.min_by_key(|it| (it.pending.is_empty(), it.routes.is_empty())));
        }
        found
    }

    fn traced(&mut self, node: &Node, scope: ScopeId, repeat: &'a Repeat) -> Option<Expansion<'a>> {
        let over = self.evaluator.repeated_over(scope, repeat).ok()?;
        let sources = self.sources(over);
        let attributes: FxHashSet<_> = (sources.attributes.iter())
            .map(|(id, path)| {
                (Node::of_resource(&self.context.plan[*id].address), Str::from(path.top().unwrap_or_default()))
            })
            .collect();
        let is_on_the_way = |mention: &Mention| match mention.to.kind {
            NodeKind::Resource => {
                let block = mention.to.resource(self.config);
                attributes.contains(&(mention.to.clone(), mention.attribute.clone()))
                    || block.is_some_and(|block| block.body.sets(&mention.attribute))
            }
            NodeKind::Output => sources.hops.contains(&qualified(&mention.to.call, &mention.to.name)),
            _ => sources.hops.contains(&mention.to.to_string()),
        };
        let mut expansion = self.expansion(node, repeat, &is_on_the_way);
        if expansion.routes.is_empty() && !attributes.is_empty() {
            expansion = self.expansion(node, repeat, &|_| true);
        }
        let shown = sources.attributes.iter().map(|(id, _)| *id).filter(|&id| is_pending(self.context, id));
        let shown = distinct(shown);
        if !shown.is_empty() {
            expansion.pending = shown;
        }
        expansion.impure = sources.impure;
        expansion.certainty = self.certainty(&sources);
        let operand = expansion.expr.parts().first().map(|it| self.evaluator.evaluate(it, &Env::of(scope)));
        expansion.has_known_operand = operand.and_then(Result::ok).is_some_and(|it| match it.data() {
            Data::Set(..) => !it.has_unknown(),
            _ => !it.is_unknown(),
        });
        (!expansion.routes.is_empty() || sources.impure.is_some()).then_some(expansion)
    }

    fn as_written(&self, node: &Node) -> Option<Expansion<'a>> {
        let of_call = || node.module_call(self.config)?.repeat.as_ref();
        let repeat = node.resource(self.config).and_then(|block| block.repeat.as_ref()).or_else(of_call)?;
        Some(self.expansion(node, repeat, &|_| true))
    }

    fn sources(&self, over: Val) -> Sources {
        let (plan, mut sources) = (self.context.plan, Sources::default());
        trace(&[over], usize::MAX, &mut |found, trail| {
            match found {
                Found::Attribute(id, path) if !path.is_empty() => {
                    let value = plan[id].after.get().at(path);
                    if value.has_unknown() || value.is_null() && (plan[id].implied || !plan.capabilities().shows_values)
                    {
                        sources.attributes.push((id, path.clone()));
                        sources
                            .hops
                            .extend(trail.hops().filter(|it| it.kind != HopKind::Lookup).map(|it| it.name.to_string()));
                    }
                }
                Found::Impure(function) => sources.impure = Some(function),
                Found::Written(_, value) => sources.has_gap |= value.is_unknown(),
                Found::Attribute(..) | Found::Hidden(..) | Found::Failed | Found::Exhausted | Found::Outside => {
                    sources.has_gap = true;
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        sources
    }

    fn certainty(&self, sources: &Sources) -> Option<Certainty> {
        let of_attribute = |(id, path): &(InstanceId, Path)| {
            let address = &self.context.plan[*id].address;
            match self.context.bundle.attribute(address, path).map(|attribute| attribute.computed) {
                _ if address.mode() != Mode::Managed => None,
                Some(is_computed) => is_computed.then_some(Certainty::Likely),
                None if path.top().is_some_and(whyplan_providers::is_unique_id) => Some(Certainty::Likely),
                None => Some(Certainty::Possible),
            }
        };
        let each: Option<Vec<_>> = sources.attributes.iter().map(of_attribute).collect();
        each.filter(|_| !sources.has_gap)?.into_iter().chain(sources.impure.map(|_| Certainty::Likely)).min()
    }

    fn expansion(&self, node: &Node, repeat: &'a Repeat, is_on_the_way: &dyn Fn(&Mention) -> bool) -> Expansion<'a> {
        let (context, config) = (self.context, self.config);
        let mut starts = mentions(config, node);
        starts.retain(|mention| mention.tie == Tie::Repeat);
        let mut all = routes(config, starts.clone(), |mention| match mention.to.kind {
            _ if !is_on_the_way(mention) => Turn::Leave,
            NodeKind::Resource if mention.to.name.starts_with("data.") => Turn::Arrive,
            NodeKind::Resource if mention.to.resource(config).is_some_and(|it| it.body.sets(&mention.attribute)) => {
                Turn::GoOn
            }
            NodeKind::Resource => Turn::Arrive,
            NodeKind::Output if mention.to.definition(config).is_none() => Turn::Arrive,
            _ => Turn::GoOn,
        });
        let pending_at = |route: &[Mention]| {
            let ends = route.last().into_iter().flat_map(|end| context.instances_of(&end.to)).copied();
            ends.filter(|&id| is_pending(context, id)).collect::<Vec<_>>()
        };
        // What the plan shows to change comes first; a data source is mostly read in time.
        let rank = |route: &Vec<Mention>| {
            let is_data = route.last().is_some_and(|end| end.to.name.starts_with("data."));
            let is_shown = !pending_at(route).is_empty();
            (!is_shown, !is_shown && is_data)
        };
        let best = all.iter().map(rank).min();
        all.retain(|route| Some(rank(route)) == best);
        Expansion {
            node: node.clone(),
            keyword: repeat.keyword(),
            expr: &repeat.argument().expr,
            starts,
            pending: distinct(all.iter().flat_map(|route| pending_at(route))),
            routes: all,
            impure: None,
            certainty: None,
            has_known_operand: false,
        }
    }
}

fn is_pending(context: &Context, id: InstanceId) -> bool {
    let instance = &context.plan[id];
    instance.action.creates() || instance.action == Action::Read || instance.after.get().has_unknown()
}
