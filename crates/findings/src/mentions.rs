//! Who mentions whom in a configuration, and on which line. Nothing is evaluated, so it holds where no plan can be made.

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashSet;
use whyplan_model::{
    Access, Address, Argument, Body, Config, Expr, ExprKind, Module, ModuleCall, Reference, Resource, Span, Step, Str,
    Target, qualified,
};

/// A named thing of one module call, without instance keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    /// As [`Address::module_call`] spells it.
    pub call: Str,
    pub name: Str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    Value,
    /// `count` or `for_each`.
    Repeat,
    DependsOn,
    /// A condition, a provisioner or a trigger, or a module that is read as a whole: it orders, and carries no value.
    Order,
    Provider,
    /// Between a module call and what is inside it.
    Nesting,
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
        let calls = std::iter::successors(Node::of_call(&self.written_in()), |call| Node::of_call(&call.call));
        let mut sources = calls.filter_map(|call| call.module_call(config)).map(|call| &call.source);
        sources.any(|source| !source.is_empty() && !source.starts_with('.'))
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
    let named = |kind| move |name: &Str| Node::new(kind, call, name);
    (module.resources.keys().map(named(NodeKind::Resource)))
        .chain(module.locals.keys().map(named(NodeKind::Local)))
        .chain(module.outputs.keys().map(named(NodeKind::Output)))
        .chain(module.variables.keys().map(named(NodeKind::Input)))
        .chain(module.calls.keys().map(named(NodeKind::WholeModule)))
        .collect()
}

/// All that Terraform has a node wait for.
pub fn mentions(config: &Config, node: &Node) -> Vec<Mention> {
    let mut reader = Reader { config, from: node, scope: node.written_in(), found: Vec::new() };
    if let Some(definition) = node.definition(config) {
        reader.argument(if node.kind == NodeKind::Output { "value" } else { &node.name }, definition, Tie::Value);
    }
    match node.kind {
        NodeKind::Resource => reader.resource(),
        NodeKind::Provider => node
            .module(config)
            .and_then(|it| it.providers.get(&node.name))
            .into_iter()
            .for_each(|it| reader.body(&it.body)),
        NodeKind::Output => {
            let output = node.module(config).and_then(|module| module.outputs.get(&node.name));
            output.into_iter().for_each(|output| reader.depends_on(&output.depends_on));
        }
        NodeKind::Call => {
            if let Some(call) = node.module_call(config) {
                call.repeat.iter().for_each(|it| reader.argument(it.keyword(), it.argument(), Tie::Repeat));
                reader.depends_on(&call.depends_on);
            }
        }
        NodeKind::WholeModule => {
            let inside = nodes_in(config, &node.inside()).into_iter().chain(Node::of_call(&node.inside()));
            reader.found.extend(inside.map(|to| Mention::unwritten(node, to, Tie::Nesting)));
        }
        NodeKind::Local | NodeKind::Input => {}
    }
    let around = Node::of_call(&node.call).filter(|_| node.kind != NodeKind::Provider);
    reader.found.extend(around.map(|call| Mention::unwritten(node, call, Tie::Nesting)));
    reader.found
}

/// The `provider` block that configures a resource, if the configuration has one.
pub fn provider_of(config: &Config, resource: &Node) -> Option<Node> {
    let chosen = resource.resource(config).and_then(|block| block.provider.clone());
    let (mut call, mut name) = (resource.call.clone(), chosen.unwrap_or_else(|| default_provider(resource).into()));
    loop {
        let block = config.modules.get(call.as_str()).and_then(|module| module.providers.get(&name));
        let caller = Node::of_call(&call);
        // An empty block in a called module only stands for the one that is passed in.
        if block.is_some_and(|it| caller.is_none() || !(it.body.arguments.is_empty() && it.body.blocks.is_empty())) {
            return Some(Node::new(NodeKind::Provider, &call, &name));
        }
        let caller = caller?;
        name = caller.module_call(config).and_then(|it| it.providers.get(&name)).cloned().unwrap_or(name);
        call = caller.call;
    }
}

/// The first word of a resource's type.
pub fn default_provider(resource: &Node) -> &str {
    resource.name.rsplit('.').nth(1).and_then(|type_name| type_name.split('_').next()).unwrap_or_default()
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

struct Reader<'a> {
    config: &'a Config,
    from: &'a Node,
    scope: Str,
    found: Vec<Mention>,
}

impl Reader<'_> {
    fn resource(&mut self) {
        if let Some(block) = self.from.resource(self.config) {
            self.body(&block.body);
            block.repeat.iter().for_each(|repeat| self.argument(repeat.keyword(), repeat.argument(), Tie::Repeat));
            self.depends_on(&block.depends_on);
            let triggers = block.lifecycle.replace_triggered_by.iter();
            triggers.for_each(|trigger| self.argument("replace_triggered_by", trigger, Tie::Order));
            let template = Mention { span: block.span, ..Mention::unwritten(self.from, self.from.clone(), Tie::Order) };
            block.other_references.iter().for_each(|reference| self.reference(reference, None, &template));
        }
        let provider = provider_of(self.config, self.from);
        self.found.extend(provider.map(|provider| Mention::unwritten(self.from, provider, Tie::Provider)));
    }

    fn body(&mut self, body: &Body) {
        body.arguments.iter().for_each(|(name, argument)| self.argument(name, argument, Tie::Value));
        for block in &body.blocks {
            let start = self.found.len();
            block.dynamic.iter().for_each(|dynamic| self.argument(&block.name, &dynamic.for_each, Tie::Value));
            self.body(&block.body);
            for mention in &mut self.found[start..] {
                (mention.argument, mention.holder, mention.is_in_block) = (block.name.clone(), block.span, true);
            }
        }
    }

    fn depends_on(&mut self, entries: &[Argument]) {
        entries.iter().for_each(|entry| self.argument("depends_on", entry, Tie::DependsOn));
    }

    fn argument(&mut self, name: &str, argument: &Argument, tie: Tie) {
        let blank = Mention::unwritten(self.from, self.from.clone(), tie);
        self.expr(&argument.expr, &Mention { argument: name.into(), holder: argument.span, ..blank });
    }

    fn expr(&mut self, expr: &Expr, template: &Mention) {
        let here = || Mention { span: expr.span.or(template.holder), ..template.clone() };
        match &expr.kind {
            ExprKind::Named(_) | ExprKind::Mentions(_) => {
                expr.references().iter().for_each(|reference| self.reference(reference, None, &here()));
            }
            ExprKind::Access(base, accesses) if matches!(base.kind, ExprKind::Named(_)) => {
                let own = expr.references().into_iter().take(1);
                own.for_each(|reference| self.reference(&reference, first_attribute(accesses), &here()));
                expr.parts().into_iter().skip(1).for_each(|key| self.expr(key, template));
            }
            _ => expr.parts().into_iter().for_each(|part| self.expr(part, template)),
        }
    }

    /// `attribute` is the first that is read, also behind a splat or a computed key, where `reference` ends.
    fn reference(&mut self, reference: &Reference, attribute: Option<&str>, template: &Mention) {
        let (config, scope) = (self.config, self.scope.clone());
        let named = |is_repeated: bool| reference.path.get(usize::from(is_repeated)).and_then(Step::key);
        let mut add = |kind, call: &str, name: &str, attribute: &str, tie| {
            self.found.push(Mention {
                to: Node::new(kind, call, name),
                attribute: attribute.into(),
                tie,
                ..template.clone()
            })
        };
        match &reference.target {
            Target::Local(name) => add(NodeKind::Local, &scope, name, "", template.tie),
            Target::Variable(name) => add(NodeKind::Input, &scope, name, "", template.tie),
            Target::Resource(name) => {
                let block = Node::new(NodeKind::Resource, &scope, name).resource(config);
                let attribute = attribute.or_else(|| named(block.is_some_and(|it| it.repeat.is_some())));
                add(NodeKind::Resource, &scope, name, attribute.unwrap_or_default(), template.tie);
            }
            Target::Module(name) => {
                let call = Node::new(NodeKind::Call, &scope, name);
                let (inside, literal) =
                    (call.inside(), named(call.module_call(config).is_some_and(|it| it.repeat.is_some())));
                match attribute.or(literal) {
                    Some(output) => add(NodeKind::Output, &inside, output, "", template.tie),
                    None if template.tie == Tie::DependsOn => {
                        return add(NodeKind::WholeModule, &scope, name, "", template.tie);
                    }
                    None => {
                        let outputs = config.modules.get(&inside).into_iter().flat_map(|module| module.outputs.keys());
                        outputs.for_each(|output| add(NodeKind::Output, &inside, output, "", template.tie));
                    }
                }
                // Terraform tells the output only from literal steps, and else waits for all of the module.
                if !reference.path.iter().any(|step| step.key().is_some() && step.key() == attribute.or(literal)) {
                    add(NodeKind::WholeModule, &scope, name, "", Tie::Order);
                }
            }
            _ => {}
        }
    }
}

fn first_attribute(accesses: &[Access]) -> Option<&str> {
    accesses.iter().find_map(|access| match access {
        Access::Attribute(name) => Some(name.as_str()),
        Access::Splat(each) => first_attribute(each),
        Access::Index(_) => None,
    })
}
