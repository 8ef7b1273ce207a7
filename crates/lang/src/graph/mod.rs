//! What refers to what in a configuration, and an order in which Terraform could evaluate it.

mod mentions;

use rustc_hash::FxHashMap;
use whyplan_model::{Config, Expr, Fidelity, Module, ModuleCall, Str, is_decoded_local, qualified};

pub use self::mentions::{
    Level, Mention, Part, Tie, Use, declared_in, default_provider, levels, mentions, provider_of, reference,
};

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
    levels: Vec<Level<'c>>,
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
    /// Mentions of what is not declared, each with the node that holds it.
    pub undeclared: Vec<(usize, Mention<'c>)>,
    by_path: FxHashMap<String, usize>,
}

impl<'c> Graph<'c> {
    pub fn new(config: &'c Config) -> Graph<'c> {
        let (calls, nodes, order, cycle, undeclared, by_path) = Default::default();
        let mut graph = Graph { calls, nodes, order, cycle, undeclared, by_path };
        graph.add_calls(config, "");
        // A paste may hold the blocks of a module, and not the call of it.
        if graph.calls[0].module.is_none_or(|root| root.fidelity == Fidelity::Excerpt) {
            config.modules.keys().for_each(|path| graph.add_calls(config, path));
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

    pub fn call(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// A call, then those around it.
    pub fn lineage(&self, call: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(call), |&it| self.calls[it].caller.map(|caller| caller.parent))
    }

    /// The call in whose module something of this call is evaluated.
    pub fn written_in(&self, call: usize, at: Use) -> Option<usize> {
        self.lineage(call).find(|&it| self.calls[it].levels.len() == at.depth + 1)
    }

    pub fn mentions(&self, call: usize, part: Part<'c>) -> Vec<Mention<'c>> {
        mentions(&self.calls[call].levels, part).all
    }

    /// The node that a mention in a call leads to. For an output that is not at hand, all of its module stands.
    pub fn target(&self, call: usize, mention: &Mention) -> Option<usize> {
        let call = self.written_in(call, mention.at)?;
        let Some(name) = mention.child else { return self.find(call, mention.to) };
        let child = self.child(call, name)?;
        self.find(child, mention.to).or_else(|| self.find(child, Part::Whole))
    }

    /// What is evaluated for a node, each with the call in whose module that happens.
    pub fn expressions(&self, node: usize) -> Vec<(usize, &'c Expr)> {
        let Node { call, part, .. } = self.nodes[node];
        let all = mentions::written(&self.calls[call].levels, part).into_iter();
        let evaluated = all.filter(|(at, _)| at.tie != Tie::DependsOn);
        evaluated.filter_map(|(at, expr)| Some((self.written_in(call, at)?, expr))).collect()
    }

    /// The call at `path` and all within it, unless it is there already.
    fn add_calls(&mut self, config: &'c Config, path: &str) {
        let mut next = self.calls.len();
        if !self.by_path.contains_key(path) {
            self.add_call(config, path.into(), None);
        }
        while let Some(call) = self.calls.get(next) {
            let path = call.path.clone();
            for (name, block) in call.module.into_iter().flat_map(|module| &module.calls) {
                self.add_call(
                    config,
                    qualified(&path, &format!("module.{name}")),
                    Some(Caller { parent: next, name, block }),
                );
                let child = self.calls.len() - 1;
                self.calls[next].children.insert(name, child);
            }
            next += 1;
        }
    }

    fn add_call(&mut self, config: &'c Config, path: String, caller: Option<Caller<'c>>) {
        let (call, levels, mut nodes) = (self.calls.len(), levels(config, &path), FxHashMap::default());
        let module = levels[levels.len() - 1].module;
        for part in
            [Part::Expansion, Part::Outputs, Part::Whole].into_iter().chain(module.into_iter().flat_map(declared_in))
        {
            nodes.insert(part, self.nodes.len());
            self.nodes.push(Node { call, part, needs: Vec::new(), reads_files: false, is_impure: false });
        }
        self.by_path.insert(path.clone(), call);
        self.calls.push(Call { path, module, caller, levels, nodes, children: FxHashMap::default() });
    }

    /// Returns the nodes that it does not need, but that evaluating it may touch.
    fn link(&mut self, node: usize) -> Vec<usize> {
        let Node { call, part, .. } = self.nodes[node];
        let (found, mut needs, mut may_read) = (mentions(&self.calls[call].levels, part), Vec::new(), Vec::new());
        for mention in found.all {
            let Some(target) = self.target(call, &mention) else {
                self.undeclared.push((node, mention));
                continue;
            };
            let reads_output = matches!((mention.child, mention.to), (Some(_), Part::Output(_)));
            may_read.extend(self.find(self.nodes[target].call, Part::Outputs).filter(|_| reads_output));
            needs.push(target);
        }
        if found.reads_files {
            let locals = self.calls[0].module.into_iter().flat_map(|root| root.locals.keys());
            needs.extend(locals.filter(|it| is_decoded_local(it)).filter_map(|it| self.find(0, Part::Local(it))));
        }
        self.nodes[node] = Node { call, part, needs, reads_files: found.reads_files, is_impure: found.is_impure };
        may_read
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
