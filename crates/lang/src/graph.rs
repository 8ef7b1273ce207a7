//! What refers to what in a configuration, and an order in which Terraform could evaluate it.

use rustc_hash::FxHashMap;
use whyplan_model::{
    Access, Argument, Body, Condition, Config, Expr, ExprKind, Fidelity, Module, ModuleCall, Repeat, Span, Str, Target,
    is_decoded_local, qualified,
};

use crate::functions::{is_impure, reads_files};

/// Something of one module call. All instances of the call share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part<'c> {
    /// The call's `count`, `for_each` and `depends_on`. All else in the module needs it.
    Expansion,
    Variable(&'c str),
    Local(&'c str),
    Output(&'c str),
    Resource(&'c str),
    Provider(&'c str),
    /// The object of all outputs.
    Outputs,
    /// Everything in the module, as `depends_on` means it.
    Whole,
}

pub struct Node<'c> {
    /// A position in [`Graph::calls`].
    pub call: usize,
    pub part: Part<'c>,
    pub needs: Vec<usize>,
    pub reads_files: bool,
    pub is_impure: bool,
}

pub struct Call<'c> {
    /// As [`whyplan_model::Address::module_call`] spells it.
    pub path: String,
    /// None if it is not at hand.
    pub module: Option<&'c Module>,
    pub caller: Option<Caller<'c>>,
    nodes: FxHashMap<Part<'c>, usize>,
    children: FxHashMap<&'c str, usize>,
}

#[derive(Clone, Copy)]
pub struct Caller<'c> {
    pub parent: usize,
    pub name: &'c Str,
    pub block: &'c ModuleCall,
}

pub struct Graph<'c> {
    /// The root's is the first, and each comes after its parent.
    pub calls: Vec<Call<'c>>,
    pub nodes: Vec<Node<'c>>,
    /// Each node after those that it needs, as far as there is no cycle.
    pub order: Vec<usize>,
    /// The nodes of one cycle, if there is any.
    pub cycle: Vec<usize>,
    /// References to what a whole module does not declare, each with its node.
    pub undeclared: Vec<(usize, &'c Target, Option<Span>)>,
}

impl<'c> Graph<'c> {
    pub fn new(config: &'c Config) -> Graph<'c> {
        let (calls, nodes, order, cycle, undeclared) = Default::default();
        let mut graph = Graph { calls, nodes, order, cycle, undeclared };
        graph.add_call(config, String::new(), None);
        let mut next = 0;
        while let Some(call) = graph.calls.get(next) {
            let path = call.path.clone();
            for (name, block) in call.module.into_iter().flat_map(|module| &module.calls) {
                let child = graph.add_call(
                    config,
                    qualified(&path, &format!("module.{name}")),
                    Some(Caller { parent: next, name, block }),
                );
                graph.calls[next].children.insert(name, child);
            }
            next += 1;
        }
        let may_read: Vec<_> = (0..graph.nodes.len()).map(|node| graph.link(node)).collect();
        // An index that misses evaluates all outputs of a module, so they come first unless that makes a cycle.
        if !graph.arrange(&may_read) {
            graph.arrange(&[]);
        }
        graph
    }

    pub fn find(&self, call: usize, part: Part) -> Option<usize> {
        self.calls[call].nodes.get(&part).copied()
    }

    pub fn child(&self, call: usize, name: &str) -> Option<usize> {
        self.calls[call].children.get(name).copied()
    }

    /// The node that an entry of `depends_on` names.
    pub fn awaited(&self, call: usize, entry: &Expr) -> Option<usize> {
        let (target, accesses) = reference(entry)?;
        match (target, self.resolve(call, target, accesses)?) {
            (Target::Module(_), node) if self.nodes[node].part == Part::Outputs => {
                self.find(self.nodes[node].call, Part::Whole)
            }
            (_, node) => Some(node),
        }
    }

    /// What is written for a node, each with the call in whose module it is evaluated.
    pub fn expressions(&self, node: usize) -> Vec<(usize, &'c Expr)> {
        let (Node { call, part, .. }, mut own) = (&self.nodes[node], Vec::<&Expr>::new());
        let (Call { module, caller, .. }, mut outer) = (&self.calls[*call], Vec::<&Argument>::new());
        let of_conditions = |all: &'c [Condition]| all.iter().map(|it| &it.condition.expr);
        match (*part, *module) {
            (Part::Expansion, _) => outer.extend(caller.and_then(|it| it.block.repeat.as_ref()).map(Repeat::argument)),
            (Part::Outputs, None) => outer.extend(caller.iter().flat_map(|it| it.block.inputs.values())),
            (Part::Variable(name), Some(module)) => {
                outer.extend(caller.and_then(|it| it.block.inputs.get(name)));
                let variable = &module.variables[name];
                own.extend(variable.default.iter().chain(&variable.setting).map(|it| &it.expr));
            }
            (Part::Local(name), Some(module)) => own.push(&module.locals[name].expr),
            (Part::Output(name), Some(module)) => {
                let output = &module.outputs[name];
                own.extend([&output.value.expr].into_iter().chain(of_conditions(&output.preconditions)));
            }
            (Part::Provider(name), Some(module)) => add_body(&module.providers[name].body, &mut own),
            (Part::Resource(name), Some(module)) => {
                let (resource, lifecycle) = (&module.resources[name], &module.resources[name].lifecycle);
                add_body(&resource.body, &mut own);
                let repeat = resource.repeat.iter().map(Repeat::argument);
                own.extend(repeat.chain(&lifecycle.replace_triggered_by).map(|it| &it.expr));
                own.extend(of_conditions(&lifecycle.preconditions));
            }
            _ => {}
        }
        let outer = caller.iter().flat_map(|caller| outer.iter().map(|it| (caller.parent, &it.expr)));
        outer.chain(own.into_iter().map(|expr| (*call, expr))).collect()
    }

    fn add_call(&mut self, config: &'c Config, path: String, caller: Option<Caller<'c>>) -> usize {
        let (call, module) = (self.calls.len(), config.modules.get(&path).map(|module| &**module));
        let declared = module.into_iter().flat_map(|it| {
            (it.variables.keys().map(|name| Part::Variable(name)))
                .chain(it.locals.keys().map(|name| Part::Local(name)))
                .chain(it.providers.keys().map(|name| Part::Provider(name)))
                .chain(it.resources.keys().map(|name| Part::Resource(name)))
                .chain(it.outputs.keys().map(|name| Part::Output(name)))
        });
        let mut nodes = FxHashMap::default();
        for part in [Part::Expansion, Part::Outputs, Part::Whole].into_iter().chain(declared) {
            nodes.insert(part, self.nodes.len());
            self.nodes.push(Node { call, part, needs: Vec::new(), reads_files: false, is_impure: false });
        }
        self.calls.push(Call { path, module, caller, nodes, children: FxHashMap::default() });
        call
    }

    /// Returns the nodes that it does not need, but that evaluating it may touch.
    fn link(&mut self, node: usize) -> Vec<usize> {
        let (mut needs, mut may_read) = (self.implied_needs(node), Vec::new());
        let mut pending = self.expressions(node);
        while let Some((call, expr)) = pending.pop() {
            if let ExprKind::Call { name, .. } = &expr.kind {
                self.nodes[node].reads_files |= reads_files(name);
                self.nodes[node].is_impure |= is_impure(name);
            }
            if let ExprKind::Mentions(references) = &expr.kind {
                needs.extend(references.iter().filter_map(|it| self.resolve(call, &it.target, &[])));
            }
            let Some((target, accesses)) = reference(expr) else {
                pending.extend(expr.parts().into_iter().map(|part| (call, part)));
                continue;
            };
            pending.extend(expr.parts().into_iter().skip(1).map(|key| (call, key)));
            let found = self.resolve(call, target, accesses);
            let is_declared =
                matches!(target, Target::EachKey | Target::EachValue | Target::CountIndex | Target::Environment(_));
            if found.is_none()
                && !is_declared
                && self.calls[call].module.is_some_and(|it| it.fidelity == Fidelity::Source)
            {
                self.undeclared.push((node, target, expr.span));
            }
            let of_module = found.filter(|_| matches!(target, Target::Module(_)));
            may_read.extend(of_module.and_then(|output| self.find(self.nodes[output].call, Part::Outputs)));
            needs.extend(found);
        }
        if self.nodes[node].reads_files {
            let locals = self.calls[0].module.into_iter().flat_map(|root| root.locals.keys());
            needs.extend(locals.filter(|it| is_decoded_local(it)).filter_map(|it| self.find(0, Part::Local(it))));
        }
        self.nodes[node].needs = needs;
        may_read
    }

    /// Those that no expression of the node names.
    fn implied_needs(&self, node: usize) -> Vec<usize> {
        let Node { call, part, .. } = self.nodes[node];
        let here = &self.calls[call];
        let awaited = |call, entries: &[Argument]| {
            entries.iter().filter_map(|it| self.awaited(call, &it.expr)).collect::<Vec<_>>()
        };
        let own =
            |is_meant: fn(&Part) -> bool| here.nodes.iter().filter(move |(part, _)| is_meant(part)).map(|(_, &it)| it);
        let mut needs = match (part, here.module) {
            (Part::Expansion, _) => {
                let of_caller =
                    |it: Caller| awaited(it.parent, &it.block.depends_on).into_iter().chain(self.find(it.parent, part));
                return here.caller.into_iter().flat_map(of_caller).collect();
            }
            (Part::Outputs, _) => own(|it| matches!(it, Part::Output(_))).collect(),
            (Part::Whole, _) => {
                let children = here.children.values().filter_map(|&child| self.find(child, Part::Whole));
                own(|it| *it != Part::Whole).chain(children).collect()
            }
            (Part::Output(name), Some(module)) => awaited(call, &module.outputs[name].depends_on),
            (Part::Resource(name), Some(module)) => {
                let resource = &module.resources[name];
                let type_name = name.rsplit('.').nth(1).unwrap_or_default();
                let provider = resource.provider.as_deref().or(type_name.split('_').next()).unwrap_or_default();
                let others = resource.other_references.iter().filter_map(|it| {
                    let accesses: Vec<_> =
                        it.path.iter().filter_map(|step| Some(Access::Attribute(step.key()?.into()))).collect();
                    self.resolve(call, &it.target, &accesses[accesses.len().saturating_sub(1)..])
                });
                // A postcondition or a provisioner may name its own block, and so may a destroy that runs later.
                let others = others.filter(|&other| other != node);
                awaited(call, &resource.depends_on)
                    .into_iter()
                    .chain(self.provider(call, provider))
                    .chain(others)
                    .collect()
            }
            _ => Vec::new(),
        };
        needs.extend(self.find(call, Part::Expansion));
        needs
    }

    /// The block that configures a provider, which a caller may have passed in.
    fn provider(&self, mut call: usize, mut name: &'c str) -> Option<usize> {
        loop {
            let block = self.calls[call].module.and_then(|module| module.providers.get(name));
            if block.is_some_and(|it| !it.body.arguments.is_empty() || !it.body.blocks.is_empty()) {
                return self.find(call, Part::Provider(name));
            }
            let caller = self.calls[call].caller?;
            (call, name) = (caller.parent, caller.block.providers.get(name).map_or(name, Str::as_str));
        }
    }

    fn resolve(&self, call: usize, target: &Target, accesses: &[Access]) -> Option<usize> {
        match target {
            Target::Variable(name) => self.find(call, Part::Variable(name)),
            Target::Local(name) => self.find(call, Part::Local(name)),
            Target::Resource(name) => self.find(call, Part::Resource(name)),
            Target::Module(name) => {
                let child = self.child(call, name)?;
                let output = match accesses {
                    [Access::Attribute(output), ..] if self.calls[child].caller?.block.repeat.is_none() => Some(output),
                    [Access::Index(_), Access::Attribute(output), ..]
                        if self.calls[child].caller?.block.repeat.is_some() =>
                    {
                        Some(output)
                    }
                    _ => None,
                };
                output.and_then(|name| self.find(child, Part::Output(name))).or(self.find(child, Part::Outputs))
            }
            _ => None,
        }
    }

    /// Returns whether there is no cycle. It does not recurse, since chains of resources can be long.
    fn arrange(&mut self, more_needs: &[Vec<usize>]) -> bool {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Unseen,
            Open,
            Done,
        }
        let mut visits = vec![Visit::Unseen; self.nodes.len()];
        (self.order, self.cycle) = Default::default();
        let mut path: Vec<(usize, usize)> = Vec::new();
        for start in 0..self.nodes.len() {
            path.extend((visits[start] == Visit::Unseen).then_some((start, 0)));
            while let Some((node, taken)) = path.pop() {
                visits[node] = Visit::Open;
                let needs = &self.nodes[node].needs;
                let Some(&next) = needs.get(taken).or_else(|| more_needs.get(node)?.get(taken - needs.len())) else {
                    visits[node] = Visit::Done;
                    self.order.push(node);
                    continue;
                };
                path.push((node, taken + 1));
                match visits[next] {
                    Visit::Unseen => path.push((next, 0)),
                    Visit::Open if self.cycle.is_empty() => {
                        self.cycle = path.iter().map(|(node, _)| *node).skip_while(|&it| it != next).collect();
                    }
                    _ => {}
                }
            }
        }
        self.cycle.is_empty()
    }
}

/// What an expression names, and what is then taken from that.
pub fn reference(expr: &Expr) -> Option<(&Target, &[Access])> {
    match &expr.kind {
        ExprKind::Named(target) => Some((target, &[])),
        ExprKind::Access(base, accesses) if let ExprKind::Named(target) = &base.kind => Some((target, accesses)),
        _ => None,
    }
}

fn add_body<'c>(body: &'c Body, all: &mut Vec<&'c Expr>) {
    all.extend(body.arguments.values().map(|argument| &argument.expr));
    for block in &body.blocks {
        all.extend(block.dynamic.iter().map(|dynamic| &dynamic.for_each.expr));
        add_body(&block.body, all);
    }
}
