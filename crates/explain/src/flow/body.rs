//! Finds the expressions that feed one attribute of a resource.
//!
//! Attributes are named by their keys alone. A plan orders sets by value and the configuration does not, so
//! list positions cannot be relied on, and every element at a level counts as a possible feed.

use whyplan_model::{Body, ExprKind, NestedBlock, Span, Step, Str};

use super::sym::{Shape, Sym};
use super::{Env, Flow};

#[derive(Default)]
pub struct Feed<'p> {
    pub values: Vec<Sym<'p>>,
    pub span: Option<Span>,
    /// Plan JSON does not tell which part of an argument reads which reference, or whether any does.
    pub is_flat: bool,
}

/// How many of `keys` the configuration tells apart. `None` if it does not set the attribute.
pub fn argument_depth(body: &Body, keys: &[&str]) -> Option<usize> {
    let Some((first, rest)) = keys.split_first() else { return Some(0) };
    if let Some(argument) = body.arguments.get(*first) {
        return Some(if matches!(argument.expr.kind, ExprKind::Mentions(_)) { 1 } else { keys.len() });
    }
    let blocks = body.blocks.iter().filter(|block| block.name == *first);
    blocks.filter_map(|block| argument_depth(&block.body, rest)).min().map(|depth| depth + 1)
}

impl<'p> Flow<'p> {
    pub fn feed(&mut self, body: &'p Body, keys: &[&str], env: &mut Env<'p>) -> Feed<'p> {
        let mut feed = Feed::default();
        self.add_body(body, keys, env, &mut feed);
        feed
    }

    fn add_body(&mut self, body: &'p Body, keys: &[&str], env: &mut Env<'p>, feed: &mut Feed<'p>) {
        let rest = keys.get(1..).unwrap_or_default();
        let wanted = |name: &Str| keys.first().is_none_or(|first| name == first);
        for (_, argument) in body.arguments.iter().filter(|(name, _)| wanted(name)) {
            let value = self.eval(&argument.expr, env);
            feed.values.push(self.descend(value, rest));
            feed.span = feed.span.or(argument.span);
            feed.is_flat |= matches!(argument.expr.kind, ExprKind::Mentions(_));
        }
        for block in body.blocks.iter().filter(|block| wanted(&block.name)) {
            self.add_block(block, rest, env, feed);
        }
    }

    fn add_block(&mut self, block: &'p NestedBlock, keys: &[&str], env: &mut Env<'p>, feed: &mut Feed<'p>) {
        let Some(dynamic) = &block.dynamic else { return self.add_body(&block.body, keys, env, feed) };
        let collection = self.eval(&dynamic.for_each.expr, env);
        let entries = self.entries(&collection);
        if keys.is_empty() {
            feed.span = feed.span.or(dynamic.for_each.span);
            feed.values.extend(if entries.is_some() { self.outline(&collection) } else { vec![collection.clone()] });
        }
        for (key, value) in entries.unwrap_or_else(|| vec![(Sym::opaque(Vec::new()), collection.loose())]) {
            let iterator = Sym::map(vec![("key".into(), key), ("value".into(), value)], Vec::new());
            env.bound.push((&dynamic.iterator, iterator));
            self.add_body(&block.body, keys, env, feed);
            env.bound.pop();
        }
    }

    fn descend(&mut self, value: Sym<'p>, keys: &[&str]) -> Sym<'p> {
        let Some((first, rest)) = keys.split_first() else { return value };
        if !matches!(value.core(), Shape::Literal(_))
            && let Some(items) = self.items(&value)
        {
            return Sym::list(items.into_iter().map(|item| self.descend(item, keys)).collect(), Vec::new());
        }
        let part = self.part(&value, &Step::Key((*first).into()));
        self.descend(part, rest)
    }
}
