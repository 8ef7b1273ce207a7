//! The parts of a configuration by name, as errors list them, and the routes of values between them.

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashSet;
pub use whyplan_lang::Tie;
use whyplan_lang::{Part, Use, declared_in, levels};
use whyplan_model::{Address, Argument, Config, Module, ModuleCall, Resource, Span, Str, qualified};
use whyplan_sort::Sort;

/// A named thing of one module call, without instance keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    /// As [`Address::module_call`] spells it.
    pub call: Str,
    pub name: Str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NodeKind {
    Resource,
    Local,
    Input,
    Output,
    Provider,
    /// A module call's `count`, `for_each` and `depends_on`, for which all inside it wait.
    Call,
    /// All that is inside a module call.
    WholeModule,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub from: Node,
    pub to: Node,
    pub tie: Tie,
    /// The argument or nested block that holds it; empty where nothing is written.
    pub argument: Str,
    /// The attribute of a resource that is read; empty for all of it.
    pub attribute: Str,
    /// The reference itself.
    pub span: Option<Span>,
    /// The value of the argument, or all of the nested block.
    pub holder: Option<Span>,
    pub is_in_block: bool,
}

impl Node {
    pub fn new(kind: NodeKind, call: &str, name: &str) -> Node {
        Node { kind, call: call.into(), name: name.into() }
    }

    pub fn of_resource(address: &Address) -> Node {
        Node::new(NodeKind::Resource, &address.module_call(), address.local_block())
    }

    /// The call that leads to the module at `path`. None for the root.
    pub fn of_call(path: &str) -> Option<Node> {
        let (caller, name) = path.rsplit_once('.')?;
        Some(Node::new(NodeKind::Call, caller.strip_suffix("module")?.trim_end_matches('.'), name))
    }

    /// The module that a call leads to.
    pub fn inside(&self) -> String {
        qualified(&self.call, &format!("module.{}", self.name))
    }

    pub fn resource<'c>(&self, config: &'c Config) -> Option<&'c Resource> {
        self.module(config).filter(|_| self.kind == NodeKind::Resource)?.resources.get(&self.name)
    }

    pub fn module_call<'c>(&self, config: &'c Config) -> Option<&'c ModuleCall> {
        let is_call = matches!(self.kind, NodeKind::Call | NodeKind::WholeModule);
        self.module(config).filter(|_| is_call)?.calls.get(&self.name)
    }

    /// What gives a local, an input or an output its value.
    pub fn definition<'c>(&self, config: &'c Config) -> Option<&'c Argument> {
        match self.kind {
            NodeKind::Local => self.module(config)?.locals.get(&self.name),
            NodeKind::Output => Some(&self.module(config)?.outputs.get(&self.name)?.value),
            NodeKind::Input => Node::of_call(&self.call)?.module_call(config)?.inputs.get(&self.name),
            _ => None,
        }
    }

    /// The module in whose files it is set. That of an input is the caller.
    pub fn written_in(&self) -> Str {
        let caller = Node::of_call(&self.call).filter(|_| self.kind == NodeKind::Input);
        caller.map_or_else(|| self.call.clone(), |caller| caller.call)
    }

    /// Whether it is set inside a module from a registry or a repository, which is no place for a fix.
    pub fn is_borrowed(&self, config: &Config) -> bool {
        config.library_around(&self.written_in()).is_some()
    }

    /// None for the object of all outputs, and for the root as a whole.
    fn of_part(call: &str, part: Part) -> Option<Node> {
        let (kind, name) = match part {
            Part::Resource(name) => (NodeKind::Resource, name),
            Part::Local(name) => (NodeKind::Local, name),
            Part::Variable(name) => (NodeKind::Input, name),
            Part::Output(name) => (NodeKind::Output, name),
            Part::Provider(name) => (NodeKind::Provider, name),
            Part::Expansion => return Node::of_call(call),
            Part::Whole => return Node::of_call(call).map(|call| Node { kind: NodeKind::WholeModule, ..call }),
            Part::Outputs => return None,
        };
        Some(Node::new(kind, call, name))
    }

    /// With the path of the module that it is a part of.
    fn part(&self) -> (Str, Part<'_>) {
        let part = match self.kind {
            NodeKind::Resource => Part::Resource(&self.name),
            NodeKind::Local => Part::Local(&self.name),
            NodeKind::Input => Part::Variable(&self.name),
            NodeKind::Output => Part::Output(&self.name),
            NodeKind::Provider => Part::Provider(&self.name),
            NodeKind::Call => return (self.inside().into(), Part::Expansion),
            NodeKind::WholeModule => return (self.inside().into(), Part::Whole),
        };
        (self.call.clone(), part)
    }

    fn module<'c>(&self, config: &'c Config) -> Option<&'c Module> {
        config.modules.get(self.call.as_str()).map(|module| &**module)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.kind {
            NodeKind::Resource => "",
            NodeKind::Local => "local.",
            NodeKind::Input => "var.",
            NodeKind::Output => "output.",
            NodeKind::Provider => "provider.",
            NodeKind::Call | NodeKind::WholeModule => "module.",
        };
        out.write_str(&qualified(&self.call, &format!("{prefix}{}", self.name)))
    }
}

impl Mention {
    pub fn unwritten(from: &Node, to: Node, tie: Tie) -> Mention {
        let (argument, attribute) = (Str::default(), Str::default());
        Mention { from: from.clone(), to, tie, argument, attribute, span: None, holder: None, is_in_block: false }
    }

    /// `aws_vpc.main.id`, or the name alone where no attribute is read.
    pub fn target(&self) -> String {
        if self.attribute.is_empty() { self.to.to_string() } else { format!("{}.{}", self.to, self.attribute) }
    }
}

/// Everything in one module that can wait for something.
pub fn nodes_in(config: &Config, call: &str) -> Vec<Node> {
    let Some(module) = config.modules.get(call) else { return Vec::new() };
    let calls = module.calls.keys().map(|name| Node::new(NodeKind::WholeModule, call, name));
    let mut nodes: Vec<_> = declared_in(module).filter_map(|part| Node::of_part(call, part)).chain(calls).collect();
    nodes.order_by_key(|node| node.kind);
    nodes
}

/// All that Terraform has a node wait for.
pub fn mentions(config: &Config, node: &Node) -> Vec<Mention> {
    let ((path, part), mut found) = (node.part(), Vec::new());
    for mention in whyplan_lang::mentions(&levels(config, &path), part).all {
        let Use { depth, tie, argument, holder, is_in_block } = mention.at;
        let here = outer_call(&path, depth);
        let call = mention.child.map_or_else(|| here.to_owned(), |name| qualified(here, &format!("module.{name}")));
        let outputs = config.modules.get(&call).into_iter().flat_map(|it| it.outputs.keys());
        let outputs = outputs.take_while(|_| mention.to == Part::Outputs).map(|name| Part::Output(name));
        found.extend(outputs.chain([mention.to]).filter_map(|to| Node::of_part(&call, to)).map(|to| {
            let (from, argument, attribute) = (node.clone(), argument.into(), mention.attribute.into());
            Mention { from, to, tie, argument, attribute, span: mention.span, holder, is_in_block }
        }));
    }
    found
}

/// The start of a module's path, so many calls deep.
fn outer_call(path: &str, depth: usize) -> &str {
    let end = (2 * depth).checked_sub(1).map(|dots| path.match_indices('.').nth(dots).map_or(path.len(), |it| it.0));
    &path[..end.unwrap_or(0)]
}

/// The `provider` block that configures a resource, if the configuration has one.
pub fn provider_of(config: &Config, resource: &Node) -> Option<Node> {
    let (depth, name) = whyplan_lang::provider_of(&levels(config, &resource.call), &resource.name)?;
    Some(Node::new(NodeKind::Provider, outer_call(&resource.call, depth), name))
}

pub fn default_provider(resource: &Node) -> &str {
    whyplan_lang::default_provider(&resource.name)
}

/// What to do at a mention, on the way from a use to where its value comes from.
pub enum Turn {
    Arrive,
    GoOn,
    Leave,
}

/// The shortest route to each place at which `turn` arrives, nearest first. A route starts at one of `starts`.
/// It goes through a resource by the argument that is read, and through a data source by all that it waits for.
pub fn routes(config: &Config, starts: Vec<Mention>, mut turn: impl FnMut(&Mention) -> Turn) -> Vec<Vec<Mention>> {
    /// Routes that are returned, and mentions that are looked at.
    const MOST_ROUTES: usize = 16;
    const MOST_VISITED: usize = 20_000;
    let mut pending: VecDeque<_> = starts.into_iter().map(|mention| (mention, None)).collect();
    let (mut visited, mut seen, mut ends) = (Vec::<(Mention, Option<usize>)>::new(), FxHashSet::default(), Vec::new());
    while let Some((mention, parent)) = pending.pop_front().filter(|_| visited.len() < MOST_VISITED) {
        if !seen.insert((mention.to.clone(), mention.attribute.clone())) {
            continue;
        }
        match turn(&mention) {
            Turn::Arrive => ends.push(visited.len()),
            Turn::GoOn => {
                let onward = mentions(config, &mention.to).into_iter().filter(|next| carries_on(&mention, next));
                pending.extend(onward.map(|next| (next, Some(visited.len()))));
            }
            Turn::Leave => {}
        }
        visited.push((mention, parent));
    }
    let route = |end: usize| {
        let steps = std::iter::successors(Some(end), |&at| visited[at].1);
        let mut route: Vec<_> = steps.map(|at| visited[at].0.clone()).collect();
        route.reverse();
        route
    };
    ends.into_iter().take(MOST_ROUTES).map(route).collect()
}

fn carries_on(arrival: &Mention, next: &Mention) -> bool {
    match arrival.to.kind {
        NodeKind::Resource if arrival.to.name.starts_with("data.") => next.tie != Tie::Provider,
        NodeKind::Resource => {
            next.tie == Tie::Value && (arrival.attribute.is_empty() || next.argument == arrival.attribute)
        }
        NodeKind::Call => next.tie != Tie::Repeat,
        NodeKind::WholeModule => arrival.tie != Tie::Order && next.to.kind != NodeKind::Call,
        _ => next.tie == Tie::Value,
    }
}
