//! Asks the evaluator which files a configuration needs.

use std::cell::RefCell;
use std::collections::BTreeSet;

use whyplan_lang::{Env, Evaluator, FileRequest, Graph, Part, Patches, Program, ScopeId};
use whyplan_model::{Expr, Repeat};

use crate::{Side, Worlds};

/// What the functions of a configuration, and `asked` in any of its modules, need and do not have.
/// An answer may lead to more requests, as when one file names another.
pub fn unread_files(worlds: &Worlds, side: Side, program: Program, asked: &[Expr]) -> BTreeSet<FileRequest> {
    let requests = RefCell::new(BTreeSet::new());
    let hear = |request| _ = requests.borrow_mut().insert(request);
    let (mut program, patches): (Program, _) = (program, Patches::default());
    (program.workspace, program.on_unread) = (worlds.program.workspace.clone(), Some(&hear as _));
    let (graph, mut evaluator) = (Graph::new(program.config), worlds.evaluator_of(&program, side, &patches));
    let mut has_text = vec![false; graph.nodes.len()];
    for &node in &graph.order {
        let (call, part) = (graph.nodes[node].call, graph.nodes[node].part);
        let reads_files = graph.nodes[node].reads_files;
        // The content of a file may be decoded where another value passes it on.
        has_text[node] = reads_files && !matches!(part, Part::Resource(_));
        if !reads_files && !graph.nodes[node].needs.iter().any(|&need| has_text[need]) {
            continue;
        }
        has_text[node] |= matches!(part, Part::Variable(_) | Part::Output(_));
        for scope in scopes(&graph, call, &mut evaluator) {
            if let (Part::Resource(name), Some(module)) = (part, graph.calls[call].module) {
                let resource = &module.resources[name];
                for env in instances(scope, resource.repeat.as_ref(), &mut evaluator) {
                    evaluator.arguments(&resource.body, &env);
                }
                continue;
            }
            let (here, caller) = (evaluator.scope(scope), graph.calls[call].caller);
            let key = here.steps.last().and_then(|step| step.key.clone());
            let outer = here.parent.map(|it| Env::within(it, caller.and_then(|it| it.block.repeat.as_ref()), key));
            for (written_in, expr) in graph.expressions(node) {
                let env = outer.clone().filter(|_| written_in != call).unwrap_or_else(|| Env::of(scope));
                _ = evaluator.evaluate(expr, &env);
            }
        }
    }
    for call in (0..graph.calls.len()).filter(|_| !asked.is_empty()) {
        for scope in scopes(&graph, call, &mut evaluator) {
            asked.iter().for_each(|expr| _ = evaluator.evaluate(expr, &Env::of(scope)));
        }
    }
    requests.take()
}

fn scopes(graph: &Graph, call: usize, evaluator: &mut Evaluator) -> Vec<ScopeId> {
    let Some(caller) = graph.calls[call].caller else { return vec![ScopeId::ROOT] };
    let parents = scopes(graph, caller.parent, evaluator);
    parents.into_iter().flat_map(|parent| evaluator.instances_of_call(parent, caller.name)).collect()
}

fn instances<'c>(scope: ScopeId, repeat: Option<&'c Repeat>, evaluator: &mut Evaluator<'c>) -> Vec<Env<'c>> {
    let keys = evaluator.expansion(scope, repeat).ok().flatten().unwrap_or_else(|| vec![None]);
    keys.into_iter().map(|key| Env::within(scope, repeat, key)).collect()
}
