//! The arguments and nested blocks of a resource or a provider.

use whyplan_model::{Body, NestedBlock, Str, qualified};
use whyplan_sort::Sort;

use super::expr::any_entry;
use super::{Env, Evaluator, ScopeId, watched};
use crate::value::{Mark, Origin};
use crate::{ExprKey, HopKind, Patch, Val};

impl<'c> Evaluator<'c> {
    /// All that a body sets, as a block. What fails to evaluate is unknown.
    pub fn arguments(&mut self, body: &'c Body, env: &Env<'c>) -> Val {
        self.body(body, &mut env.clone())
    }

    /// One argument, or the nested blocks of one name as a tuple. None if the body does not set it.
    pub fn argument(&mut self, body: &'c Body, name: &str, env: &Env<'c>) -> Option<Val> {
        self.setting(body, name, &mut env.clone())
    }

    /// An argument of the provider block that serves `provider` in a module, which a caller may have passed in.
    pub fn provider_argument(&mut self, scope: ScopeId, provider: &str, name: &str) -> Option<Val> {
        let (mut here, mut provider) = (scope, provider);
        loop {
            let scope = self.scope(here);
            let block = scope.module.and_then(|module| module.providers.get(provider));
            if let Some(block) = block.filter(|it| !it.body.arguments.is_empty() || !it.body.blocks.is_empty()) {
                let label = qualified(&scope.call_path, &format!("provider.{provider}.{name}"));
                return Some(self.argument(&block.body, name, &Env::of(here))?.via(
                    HopKind::Provider,
                    &label,
                    block.span,
                ));
            }
            provider = scope.call.and_then(|call| call.providers.get(provider)).map_or(provider, Str::as_str);
            here = scope.parent?;
        }
    }

    fn body(&mut self, body: &'c Body, env: &mut Env<'c>) -> Val {
        let mut names: Vec<_> = body.arguments.keys().chain(body.blocks.iter().map(|block| &block.name)).collect();
        names.order();
        names.dedup();
        Val::block(names.into_iter().filter_map(|name| Some((name.clone(), self.setting(body, name, env)?))).collect())
    }

    fn setting(&mut self, body: &'c Body, name: &str, env: &mut Env<'c>) -> Option<Val> {
        if let Some(argument) = body.arguments.get(name) {
            let value = self.eval_argument(argument, env);
            return Some(argument.span.into_iter().fold(value, |value, span| value.marked(Mark::Placed(span))));
        }
        let mut blocks = body.blocks.iter().filter(|block| block.name == name).peekable();
        blocks.peek()?;
        let (mut items, mut outline, mut is_known) = (Vec::new(), Vec::new(), true);
        for block in blocks {
            let (key, first) = (ExprKey::of_block(block), items.len());
            if !matches!(self.patch(key), Some(Patch::Absent)) {
                is_known &= self.add_blocks(block, env, &mut items, &mut outline);
            }
            if let Some(&Patch::Watch(number)) = self.patch(key) {
                items[first..].iter_mut().for_each(|item| *item = item.clone().marked(Mark::Watched(number)));
                outline.push(watched(number));
            }
        }
        let blocks = Val::blocks(items).outlined_by(outline);
        Some(if is_known { blocks } else { blocks.wholly_unknown() })
    }

    /// Returns whether it is known how many blocks there are.
    fn add_blocks(
        &mut self,
        block: &'c NestedBlock,
        env: &mut Env<'c>,
        items: &mut Vec<Val>,
        outline: &mut Vec<Val>,
    ) -> bool {
        let Some(dynamic) = &block.dynamic else {
            let origin = Origin::Built { written: Some(ExprKey::of_block(block)), outline: Default::default() };
            items.push(self.body(&block.body, env).with_origin(origin));
            return true;
        };
        let collection = self.eval_argument(&dynamic.for_each, env);
        let collection = dynamic.for_each.span.into_iter().fold(collection, |it, span| it.marked(Mark::Placed(span)));
        let entries = self.entries(&collection).unwrap_or_else(|fault| {
            outline.push(fault.into_unknown());
            None
        });
        let (is_known, chooser) = (entries.is_some(), collection.outline());
        outline.push(if is_known { chooser.clone() } else { collection.clone() });
        for (key, value) in entries.unwrap_or_else(|| vec![any_entry(&collection)]) {
            let iterator = Val::object(vec![("key".into(), key), ("value".into(), value)]);
            env.bound.push((dynamic.iterator.clone(), iterator));
            items.push(self.body(&block.body, env).chosen_by(&chooser));
            env.bound.pop();
        }
        is_known
    }
}
