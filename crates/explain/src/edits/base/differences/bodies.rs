//! The arguments and nested blocks of a resource or a provider.

use std::collections::{BTreeMap, BTreeSet};

use whyplan_lang::ExprKey;
use whyplan_model::{Argument, Body, Module, NestedBlock, Path, Span, Step, Str, Value};

use super::{Difference, Finder, expr_of, paired};
use crate::HopKind;
use crate::edits::base::undo::Undo;
use crate::edits::{Alteration, What};

/// Finds a body in a copy of its module.
#[derive(Clone)]
pub(super) struct Holder {
    pub block: Str,
    pub is_provider: bool,
    /// The place of a block inside that.
    pub nested: Option<Span>,
}

impl Holder {
    fn kind(&self) -> Option<HopKind> {
        self.is_provider.then_some(HopKind::Provider)
    }

    fn edit(&self, module: &mut Module, edit: impl FnOnce(&mut Body)) {
        fn inside(body: &mut Body, span: Span) -> Option<&mut Body> {
            body.blocks
                .iter_mut()
                .find_map(|it| if it.span == Some(span) { Some(&mut it.body) } else { inside(&mut it.body, span) })
        }
        let top = match self.is_provider {
            true => Some(&mut module.providers.entry(self.block.clone()).or_default().body),
            false => module.resources.get_mut(&self.block).map(|it| &mut it.body),
        };
        if let Some(body) = top.and_then(|top| if let Some(span) = self.nested { inside(top, span) } else { Some(top) })
        {
            edit(body);
        }
    }
}

impl<'c> Finder<'c> {
    /// Inside a nested block, `path` is the way from the block's attribute, which `owner` then names.
    pub(super) fn body(
        &mut self,
        owner: &str,
        holder: &Holder,
        path: &Path,
        old: Option<&'c Body>,
        new: Option<&'c Body>,
    ) {
        const EMPTY: &Body = &Body { arguments: BTreeMap::new(), blocks: Vec::new() };
        let (old, new) = (old.unwrap_or(EMPTY), new.unwrap_or(EMPTY));
        let inner = |name: &Str| match path.split_first() {
            None => (format!("{owner}.{name}"), Path::default()),
            Some((_, rest)) => (owner.to_owned(), rest.iter().cloned().chain([Step::Key(name.clone())]).collect()),
        };
        for (name, before, after) in paired(&old.arguments, &new.arguments) {
            let (label, path) = inner(name);
            let (kind, holder) = (holder.kind(), holder.clone());
            self.argument(&label, kind, &path, [before, after], move |module, old| {
                holder.edit(module, |body| _ = body.arguments.insert(name.clone(), old));
            });
        }
        for name in old.blocks.iter().chain(&new.blocks).map(|block| &block.name).collect::<BTreeSet<_>>() {
            let [mut before, mut after] =
                [old, new].map(|body| body.blocks.iter().filter(|it| it.name == *name).collect::<Vec<_>>());
            // Blocks that are alike pair up first, so that one more in the middle does not shift the rest.
            after.retain(|block| {
                before.iter().take(64).position(|it| self.same_block(it, block)).map(|at| before.remove(at)).is_none()
            });
            let (label, path) = inner(name);
            for at in 0..before.len().max(after.len()) {
                self.nested_block(&label, holder, &path, before.get(at).copied(), after.get(at).copied());
            }
        }
    }

    fn same_block(&self, old: &NestedBlock, new: &NestedBlock) -> bool {
        let same = |old: Option<&Argument>, new: Option<&Argument>| {
            old.zip(new).map_or(old.is_none() && new.is_none(), |(a, b)| self.comparison.are_same(&a.expr, &b.expr))
        };
        same(old.dynamic.as_ref().map(|it| &it.for_each), new.dynamic.as_ref().map(|it| &it.for_each))
            && paired(&old.body.arguments, &new.body.arguments).into_iter().all(|(_, old, new)| same(old, new))
            && old.body.blocks.len() == new.body.blocks.len()
            && old
                .body
                .blocks
                .iter()
                .zip(&new.body.blocks)
                .all(|(old, new)| old.name == new.name && self.same_block(old, new))
    }

    fn nested_block(
        &mut self,
        label: &str,
        holder: &Holder,
        path: &Path,
        old: Option<&'c NestedBlock>,
        new: Option<&'c NestedBlock>,
    ) {
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old.dynamic.is_some() == new.dynamic.is_some()) {
            let [before, after] = [old, new].map(|block| expr_of(block.dynamic.as_ref().map(|it| &it.for_each)));
            self.expression(label, holder.kind(), path, before, after);
            let inside = [Step::Index(0)].into_iter().chain(path.iter().cloned()).collect();
            return self.body(
                label,
                &Holder { nested: new.span, ..holder.clone() },
                &inside,
                Some(&old.body),
                Some(&new.body),
            );
        }
        let alteration = Alteration {
            path: path.clone(),
            old: old.map(|_| Value::Unknown),
            new: new.map(|_| Value::Unknown),
            is_item: false,
        };
        let draft = self.draft(
            What::Altered(vec![alteration]),
            label,
            holder.kind(),
            old.and_then(|it| it.span),
            new.and_then(|it| it.span),
        );
        let [old_keys, new_keys] = [old, new].map(|block| Vec::from_iter(block.map(ExprKey::of_block)));
        let holder = holder.clone();
        let undo = Undo::InModule(Box::new(move |module| {
            holder.edit(module, |body| {
                body.blocks.retain(|it| new.is_none_or(|new| it.span != new.span || it != new));
                body.blocks.extend(old.cloned());
            });
        }));
        self.add(Difference { new_keys, old_keys, ..self.undone_by(draft, undo) });
    }
}
