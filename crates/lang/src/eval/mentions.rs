//! Expressions of which only the references are known, as in plan JSON.

use std::rc::Rc;

use whyplan_model::{ModuleStep, Reference, Step, Target, qualified};
use whyplan_sort::Sort;

use super::{Env, Evaluator, Outcome, ScopeId};
use crate::value::{Mark, Origin};
use crate::{Fault, HopKind, Type, Val};

impl<'c> Evaluator<'c> {
    /// Plan JSON drops a computed index, but lists the `each` or `count` that was probably in it.
    pub(super) fn mentions(&mut self, references: &[Reference], env: &Env<'c>) -> Val {
        let by_key = |each: &Reference| matches!(each.target, Target::EachKey | Target::EachValue | Target::CountIndex);
        let key = env.repeat.as_ref().and_then(|(_, key)| key.clone()).filter(|_| references.iter().any(by_key));
        let mut inputs: Vec<_> = references
            .iter()
            .map(|reference| self.mention(reference, env).unwrap_or_else(Fault::into_unknown))
            .collect();
        if matches!(&inputs[..], [only] if only.is_unopened_instance()) {
            return inputs.remove(0);
        }
        key.into_iter().fold(made_from(inputs), |all, key| all.marked(Mark::Paired(key)))
    }

    fn mention(&mut self, reference: &Reference, env: &Env<'c>) -> Outcome {
        let here = self.scope(env.scope);
        let is_single = |call| here.module.and_then(|it| it.calls.get(call)).is_some_and(|it| it.repeat.is_none());
        let (mut value, steps) = match (&reference.target, &reference.path[..]) {
            (Target::Local(name), _) if here.module.is_none_or(|module| !module.locals.contains_key(name)) => {
                let label = qualified(&here.call_path, &whyplan_model::local_label(name));
                return Ok(hidden(env.scope, Some(reference)).via(HopKind::HiddenLocal, &label, None));
            }
            (Target::Module(name), [Step::Key(output), rest @ ..]) if is_single(name) => {
                let child = self.child(env.scope, &ModuleStep { name: name.clone(), key: None });
                (self.output(child, output)?, rest)
            }
            (target, steps) => (self.named(target, env)?, steps),
        };
        for step in steps {
            value = self.part(&value, step.clone())?;
        }
        Ok(if value.width() > 0 && !value.is_from_resource() { value.loose() } else { value })
    }

    /// Everything that a local of this module could read. `blocks` are the resources that the module is seen to have.
    pub fn everything_in(&mut self, scope: ScopeId, blocks: &[&str]) -> Val {
        let here = self.scope(scope);
        let mut targets: Vec<_> = blocks.iter().map(|&block| Target::Resource(block.into())).collect();
        targets.extend(here.module.iter().flat_map(|module| module.calls.keys()).cloned().map(Target::Module));
        targets.extend(here.call.iter().flat_map(|call| call.inputs.keys()).cloned().map(Target::Variable));
        if here.parent.is_none() {
            targets.extend(self.program.root_values().map(|(name, _)| Target::Variable(name.clone())));
        }
        targets.order();
        made_from(targets.iter().filter_map(|target| self.named(target, &Env::of(scope)).ok()).collect())
    }
}

/// Unlike [`Val::made_from`], it does not decode resources to look for marks: nothing of the result is known.
fn made_from(inputs: Vec<Val>) -> Val {
    Val::unknown(Type::Any).with_origin(Origin::Made(inputs.into()))
}

pub(super) fn hidden(scope: ScopeId, reference: Option<&Reference>) -> Val {
    Val::unknown(Type::Any).with_origin(Origin::Hidden(scope, reference.cloned().map(Rc::new)))
}
