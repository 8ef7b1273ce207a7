//! The dependencies that a configuration shows, followed through locals, inputs and outputs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whyplan_model::{Argument, Config, ModuleCall, Plan, Reference, Repeat, Resource, Target, qualified};
use whyplan_sort::Sort;

use super::{BlockGraph, BlockId, closure};

/// A named thing in one module call.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Mentioned(String, Reference),
    /// What every block of a module call waits for.
    Gate(String),
}

pub struct Resolver<'a> {
    config: &'a Config,
    blocks: BTreeMap<&'a str, BlockId>,
    resolved: FxHashMap<Name, Vec<BlockId>>,
}

/// Each block's direct dependencies.
pub fn needs(plan: &Plan, graph: &BlockGraph) -> Vec<Vec<BlockId>> {
    let Some(mut resolver) = Resolver::new(plan, graph) else { return vec![Vec::new(); graph.blocks.len()] };
    let of_block = |id: BlockId| {
        let address = &plan[graph[id].instances[0]].address;
        let call_path = address.module_call();
        let Some(resource) = resolver.config.resource(address) else { return Vec::new() };
        let mut needs = resolver.mentioned(&call_path, mentions(resource));
        needs.retain(|&need| need != id);
        // A block that needs a neighbour in its module waits for the module's gate through that neighbour.
        let neighbours = format!("{call_path}.");
        if !needs.iter().any(|&need| graph[need].address.starts_with(&neighbours)) {
            needs.extend(resolver.resolve(Name::Gate(call_path)).into_iter().filter(|&need| need != id));
        }
        needs.order();
        needs.dedup();
        needs
    };
    graph.ids().map(of_block).collect()
}

fn mentions(resource: &Resource) -> Vec<Reference> {
    let meta = (resource.repeat.iter().map(Repeat::argument))
        .chain(&resource.depends_on)
        .chain(&resource.lifecycle.replace_triggered_by);
    let mut found = resource.body.references();
    found.extend(references(meta).chain(resource.other_references.iter().cloned()));
    found
}

fn references<'a>(arguments: impl IntoIterator<Item = &'a Argument>) -> impl Iterator<Item = Reference> {
    arguments.into_iter().flat_map(|argument| argument.expr.references())
}

impl<'a> Resolver<'a> {
    pub fn new(plan: &'a Plan, graph: &'a BlockGraph) -> Option<Resolver<'a>> {
        let blocks = graph.ids().map(|id| (graph[id].address.as_str(), id)).collect();
        Some(Resolver { config: plan.config.as_deref()?, blocks, resolved: FxHashMap::default() })
    }

    /// The blocks that these references, made in the module call `call_path`, lead to.
    pub fn mentioned(&mut self, call_path: &str, references: impl IntoIterator<Item = Reference>) -> Vec<BlockId> {
        let names = references.into_iter().map(|reference| Name::Mentioned(call_path.to_owned(), reference));
        names.flat_map(|name| self.resolve(name)).collect()
    }

    /// Depth first with a stack of its own, since chains of locals can be long.
    fn resolve(&mut self, wanted: Name) -> Vec<BlockId> {
        let mut stack = vec![(wanted.clone(), None)];
        while let Some((name, expansion)) = stack.pop() {
            match expansion {
                None if self.resolved.contains_key(&name) => {}
                None => {
                    let (blocks, names) = self.expand(&name);
                    self.resolved.insert(name.clone(), blocks);
                    stack.push((name, Some(names.clone())));
                    stack.extend(names.into_iter().map(|each| (each, None)));
                }
                Some(names) => {
                    let all = names.iter().chain([&name]).filter_map(|each| self.resolved.get(each));
                    let mut blocks: Vec<_> = all.flatten().copied().collect();
                    blocks.order();
                    blocks.dedup();
                    self.resolved.insert(name, blocks);
                }
            }
        }
        self.resolved.get(&wanted).cloned().unwrap_or_default()
    }

    /// The blocks that a name stands for itself, and the further names that it leads to.
    fn expand(&self, name: &Name) -> (Vec<BlockId>, Vec<Name>) {
        let within = |call_path: &str, arguments: Vec<&Argument>| -> Vec<Name> {
            references(arguments).map(|reference| Name::Mentioned(call_path.to_owned(), reference)).collect()
        };
        let (call_path, reference) = match name {
            Name::Mentioned(call_path, reference) => (call_path, reference),
            Name::Gate(call_path) => {
                let Some((parent, call)) = self.caller(call_path) else { return Default::default() };
                let mut names =
                    within(parent, call.depends_on.iter().chain(call.repeat.iter().map(Repeat::argument)).collect());
                names.push(Name::Gate(parent.to_owned()));
                return (Vec::new(), names);
            }
        };
        let module = self.config.modules.get(call_path);
        match &reference.target {
            Target::Resource(block) => match self.blocks.get(qualified(call_path, block).as_str()) {
                Some(&id) => (vec![id], Vec::new()),
                // A block with no instances still orders what is above it before what is below it.
                None => {
                    let above = module.and_then(|module| module.resources.get(block)).map(mentions).unwrap_or_default();
                    (Vec::new(), above.into_iter().map(|each| Name::Mentioned(call_path.clone(), each)).collect())
                }
            },
            Target::Local(local) => (
                Vec::new(),
                within(call_path, module.and_then(|module| module.locals.get(local)).into_iter().collect()),
            ),
            Target::Variable(variable) => {
                let input =
                    self.caller(call_path).and_then(|(parent, call)| Some((parent, call.inputs.get(variable)?)));
                (Vec::new(), input.map(|(parent, input)| within(parent, vec![input])).unwrap_or_default())
            }
            Target::Module(call) => {
                let child = qualified(call_path, &format!("module.{call}"));
                let outputs = self.config.modules.get(&child).map(|module| &module.outputs);
                let named = reference.path.iter().take(2).find_map(|step| outputs?.get(step.key()?));
                if let Some(output) = named {
                    return (Vec::new(), within(&child, output.depends_on.iter().chain([&output.value]).collect()));
                }
                let inputs = module.and_then(|module| module.calls.get(call)).map(|call| call.inputs.values());
                let mut names = within(call_path, inputs.into_iter().flatten().collect());
                names.push(Name::Gate(child.clone()));
                (self.blocks_within(&child), names)
            }
            _ => Default::default(),
        }
    }

    pub fn blocks_within(&self, call_path: &str) -> Vec<BlockId> {
        let prefix = format!("{call_path}.");
        let from_prefix = self.blocks.range(prefix.as_str()..);
        from_prefix.take_while(|(address, _)| address.starts_with(&prefix)).map(|(_, &id)| id).collect()
    }

    fn caller<'c>(&self, call_path: &'c str) -> Option<(&'c str, &'a ModuleCall)> {
        let (above, name) = call_path.rsplit_once('.')?;
        let parent = above.strip_suffix("module")?.trim_end_matches('.');
        Some((parent, self.config.modules.get(parent)?.calls.get(name)?))
    }
}

impl BlockGraph {
    /// These blocks, and all that the configuration itself shows them to need.
    pub(crate) fn declared_closure(&self, blocks: &[BlockId]) -> rustc_hash::FxHashSet<BlockId> {
        closure(blocks.iter().copied(), |id| {
            let block = &self[id];
            block.needs.iter().copied().filter(|need| block.hidden_needs.binary_search(need).is_err())
        })
    }
}
