//! Module instances, and the place in one at which an expression is evaluated.

use std::rc::Rc;

use whyplan_model::{Key, Module, ModuleCall, ModuleStep, Repeat, Str, qualified};

use super::Evaluator;
use crate::Val;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub(super) usize);

impl ScopeId {
    pub const ROOT: ScopeId = ScopeId(0);
}

/// One instance of a module.
pub struct Scope<'c> {
    pub parent: Option<ScopeId>,
    pub steps: Rc<[ModuleStep]>,
    /// As [`whyplan_model::Address::module_call`] spells it.
    pub call_path: Rc<str>,
    pub call: Option<&'c ModuleCall>,
    pub module: Option<&'c Module>,
}

/// Where an expression is evaluated.
#[derive(Clone)]
pub struct Env<'c> {
    pub(super) scope: ScopeId,
    /// With no key, any instance of the block.
    pub(super) repeat: Option<(&'c Repeat, Option<Key>)>,
    pub(super) bound: Vec<(Str, Val)>,
    /// The expression does not outlive the evaluator, so its results cannot be remembered by its address.
    pub(super) is_transient: bool,
}

impl<'c> Env<'c> {
    pub fn of(scope: ScopeId) -> Env<'c> {
        Env { scope, repeat: None, bound: Vec::new(), is_transient: false }
    }

    /// Inside one instance of a block with `count` or `for_each`.
    pub fn within(scope: ScopeId, repeat: Option<&'c Repeat>, key: Option<Key>) -> Env<'c> {
        Env { repeat: repeat.map(|repeat| (repeat, key)), ..Env::of(scope) }
    }

    pub fn scope(&self) -> ScopeId {
        self.scope
    }
}

impl<'c> Evaluator<'c> {
    pub fn scope(&self, id: ScopeId) -> &Scope<'c> {
        &self.scopes[id.0]
    }

    /// The module instance at an address, whether or not the configuration makes it.
    pub fn scope_at(&mut self, steps: &[ModuleStep]) -> ScopeId {
        steps.iter().fold(ScopeId::ROOT, |scope, step| self.child(scope, step))
    }

    /// `scope`, then its parents up to the root.
    pub fn lineage(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&each| self.scope(each).parent)
    }

    pub(super) fn child(&mut self, parent: ScopeId, step: &ModuleStep) -> ScopeId {
        *self.children.entry((parent, step.clone())).or_insert_with(|| {
            let above = &self.scopes[parent.0];
            let call_path = qualified(&above.call_path, &format!("module.{}", step.name));
            self.scopes.push(Scope {
                parent: Some(parent),
                steps: above.steps.iter().chain([step]).cloned().collect(),
                call: above.module.and_then(|module| module.calls.get(&step.name)),
                module: self.program.config.modules.get(&call_path).map(|module| &**module),
                call_path: call_path.into(),
            });
            ScopeId(self.scopes.len() - 1)
        })
    }
}
