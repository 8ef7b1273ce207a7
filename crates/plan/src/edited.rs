//! Which nodes of the supposed sources are written otherwise than the baseline's.

use whyplan_lang::{ExprKey, Graph, Node, Part, Program};
use whyplan_model::{Body, Expr, Module, ModuleCall};

use crate::{Planner, Supposition};

pub fn nodes(planner: &Planner, graph: &Graph, supposed: Supposition) -> Vec<bool> {
    let (old, new) = (&planner.worlds.program, supposed.program);
    let files_differ = have_other_files(old, new);
    let befores: Vec<(Option<&Module>, Option<&ModuleCall>)> = (graph.calls.iter())
        .map(|call| {
            let module = |path: &str| old.config.modules.get(path).map(|module| &**module);
            (module(&call.path), call.caller.and_then(|it| module(&graph.calls[it.parent].path)?.calls.get(it.name)))
        })
        .collect();
    let is_patched = |expr: &Expr| expr.walk().any(|part| supposed.patches.contains_key(&ExprKey::of(part)));
    let is_edited = |(position, node): (usize, &Node)| {
        let (call, (before, old_block)) = (&graph.calls[node.call], befores[node.call]);
        let block = call.caller.map(|caller| caller.block);
        let root_value = match node.part {
            Part::Variable(name) if block.is_none() => (new.root_value(name), old.root_value(name)),
            _ => (None, None),
        };
        let is_same_call = match node.part {
            Part::Expansion => {
                block.map(|it| (&it.repeat, &it.depends_on, &it.providers))
                    == old_block.map(|it| (&it.repeat, &it.depends_on, &it.providers))
                    && new.config.folders.get(&call.path) == old.config.folders.get(&call.path)
            }
            Part::Outputs if call.module.is_none() => {
                block.map(|it| (&it.source, &it.version, &it.inputs))
                    == old_block.map(|it| (&it.source, &it.version, &it.inputs))
            }
            Part::Variable(name) => {
                block.and_then(|it| it.inputs.get(name)) == old_block.and_then(|it| it.inputs.get(name))
            }
            _ => true,
        };
        let written = || graph.expressions(position).into_iter().map(|(_, expr)| expr).chain(root_value.0);
        let body = call.module.and_then(|module| match node.part {
            Part::Resource(name) => Some(&module.resources[name].body),
            Part::Provider(name) => Some(&module.providers[name].body),
            _ => None,
        });
        !is_same_call
            || root_value.0 != root_value.1
            || !is_declared_alike(node.part, call.module, before)
            || node.reads_files && files_differ
            // A real plan of the same sources would not be empty.
            || node.is_impure && planner.is_state()
            || !supposed.patches.is_empty() && (written().any(is_patched) || body.is_some_and(|it| has_patched_block(it, supposed)))
    };
    graph.nodes.iter().enumerate().map(is_edited).collect()
}

fn has_patched_block(body: &Body, supposed: Supposition) -> bool {
    body.blocks
        .iter()
        .any(|it| supposed.patches.contains_key(&ExprKey::of_block(it)) || has_patched_block(&it.body, supposed))
}

fn is_declared_alike(part: Part, new: Option<&Module>, old: Option<&Module>) -> bool {
    let Some((new, old)) = new.zip(old) else { return new.is_none() && old.is_none() };
    std::ptr::eq(new, old)
        || match part {
            Part::Variable(name) => new.variables.get(name) == old.variables.get(name),
            Part::Local(name) => new.locals.get(name) == old.locals.get(name),
            Part::Output(name) => new.outputs.get(name) == old.outputs.get(name),
            Part::Resource(name) => new.resources.get(name) == old.resources.get(name),
            Part::Provider(name) => {
                new.providers.get(name).map(|it| &it.body) == old.providers.get(name).map(|it| &it.body)
            }
            Part::Outputs => new.outputs.keys().eq(old.outputs.keys()),
            Part::Expansion => new.providers.keys().eq(old.providers.keys()),
            Part::Whole => new.resources.keys().eq(old.resources.keys()),
        }
}

fn have_other_files(old: &Program, new: &Program) -> bool {
    let text = |id| old.documents.get(id).map(|document| &document.text);
    let (before, now) = (&old.config.files, &new.config.files);
    before.len() != now.len()
        || before.iter().zip(now).any(|(a, b)| a.0 != b.0 || a.1 != b.1 && text(*a.1) != text(*b.1))
        || old.config.searches != new.config.searches
}
