//! Arguments that call a function whose result differs in each run.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use whyplan_explain::{BlockId, Side, Worlds};
use whyplan_lang::{Env, Evaluator, Found, ScopeId, trace};
use whyplan_model::{Fidelity, Ignored, InstanceId, Path, Prose, Resource, Str, code, prose};

use super::sign::Sign;
use crate::context::{Context, distinct, is_planless};
use crate::snippet::Snippet;
use crate::{Certainty, Fix, hcl};

#[derive(Clone)]
struct Call {
    function: &'static str,
    /// The local or input in which it is written, if not in the argument itself.
    written_in: Option<Str>,
    /// It is on a branch that may not be taken.
    is_doubtful: bool,
}

pub struct Impurities<'c, 'a> {
    context: &'c Context<'a>,
    is_planless: bool,
    evaluator: Evaluator<'c>,
    /// Instances of one block whose argument is alike known or unknown take the same branch.
    known: FxHashMap<(BlockId, &'c str, bool), Option<Call>>,
}

impl<'c, 'a: 'c> Impurities<'c, 'a> {
    pub fn new(context: &'c Context<'a>, worlds: &'c Worlds<'c>) -> Impurities<'c, 'a> {
        Impurities {
            context,
            is_planless: is_planless(context.plan),
            evaluator: worlds.evaluator(Side::New),
            known: FxHashMap::default(),
        }
    }

    pub fn sign(&mut self, id: InstanceId) -> Option<Sign> {
        let (context, instance) = (self.context, &self.context.plan[id]);
        let block = context.resource(id).filter(|block| block.fidelity != Fidelity::References)?;
        let names = distinct(block.body.arguments.keys().chain(block.body.blocks.iter().map(|it| &it.name)));
        let (name, call) = names.into_iter().find_map(|name| {
            let (old, new) = (instance.before.get().attribute(name), instance.after.get().attribute(name));
            let is_changing = self.is_planless || !old.same_as(new);
            let call =
                (is_changing && !is_ignored(block, name)).then(|| self.call(id, block, name, new.has_unknown()))??;
            // What is known in the plan has not used the call, unless that is known there too.
            (self.is_planless || new.has_unknown() || call.function == "plantimestamp").then_some((name, call))
        })?;
        Some(worded(context, id, Path::attribute(name), &call))
    }

    fn call(&mut self, id: InstanceId, block: &'c Resource, name: &'c str, is_unknown: bool) -> Option<Call> {
        let (context, address) = (self.context, &self.context.plan[id].address);
        let found = self.known.entry((context.block(id), name, is_unknown)).or_insert_with(|| {
            let evaluator = &mut self.evaluator;
            let scope = evaluator.scope_at(address.module());
            if self.is_planless && is_switched_off(evaluator, scope, block) {
                return None;
            }
            let env = Env::within(scope, block.repeat.as_ref(), address.key().cloned());
            let mut call = None;
            trace(&[evaluator.argument(&block.body, name, &env)?], usize::MAX, &mut |found, trail| {
                let Found::Impure(function) = found else { return ControlFlow::Continue(()) };
                let written_in = trail.hops().next().map(|hop| hop.name.clone());
                call = Some(Call { function, written_in, is_doubtful: trail.loose });
                ControlFlow::Break(())
            });
            call
        });
        found.clone()
    }
}

/// Whether the block, or a module around it, has no instance.
fn is_switched_off<'c>(evaluator: &mut Evaluator<'c>, scope: ScopeId, block: &'c Resource) -> bool {
    let around = evaluator.lineage(scope).map(|it| evaluator.scope(it));
    let mut repeats: Vec<_> = around.filter_map(|it| Some((it.parent?, it.call?.repeat.as_ref()))).collect();
    repeats.push((scope, block.repeat.as_ref()));
    repeats
        .into_iter()
        .any(|(scope, repeat)| matches!(evaluator.expansion(scope, repeat), Ok(Some(keys)) if keys.is_empty()))
}

fn is_ignored(block: &Resource, name: &str) -> bool {
    match &block.lifecycle.ignore_changes {
        Ignored::Nothing => false,
        Ignored::Paths(paths) => paths.iter().any(|path| path.top() == Some(name)),
        Ignored::All => true,
    }
}

fn worded(context: &Context, id: InstanceId, path: Path, call: &Call) -> Sign {
    let address = &context.plan[id].address;
    let name = address.name();
    let (keeper, attribute) = match call.function {
        "uuid" => ("random_uuid", "result"),
        "bcrypt" => ("random_password", "bcrypt_hash"),
        _ => ("time_static", "rfc3339"),
    };
    let arguments = if keeper == "random_password" { " length = 24 " } else { "" };
    let kept = format!(
        "resource \"{keeper}\" \"{name}\" {{{arguments}}}\n\n# In place of {}():\n{keeper}.{name}.{attribute}",
        call.function
    );
    let advice = prose![
        "Unless it is meant to run each time, pass the value in as a variable, or keep it in a ",
        code(keeper),
        " resource. Failing that, add ",
        context.path(&path),
        " to ",
        code("ignore_changes"),
        "."
    ];
    let place = call.written_in.as_ref().map_or_else(Prose::default, |name| prose![" in ", code(name)]);
    let why = prose![
        context.path(&path),
        " calls ",
        code(format!("{}()", call.function)),
        place,
        ", which gives a new value in each run."
    ];
    let hcl =
        Some(if call.written_in.is_none() { hcl::within(&address.module_call(), kept) } else { Snippet::text(kept) });
    let certainty = if call.is_doubtful { Certainty::Possible } else { Certainty::Likely };
    Sign { path, why, fix: Fix { advice, hcl, ..Fix::default() }, certainty }
}
