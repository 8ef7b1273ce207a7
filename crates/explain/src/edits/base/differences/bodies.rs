//! The arguments and nested blocks of a resource or a provider.

use std::collections::{BTreeMap, BTreeSet};

use whyplan_lang::{ExprKey, Patch};
use whyplan_model::{Argument, Body, NestedBlock, Path, Step, Str, Value};

use super::{Difference, Finder, Undo, expr_of, paired};
use crate::HopKind;
use crate::edits::{Alteration, What};

impl<'c> Finder<'c> {
    /// Inside a nested block, `path` is the way from the block's attribute, which `owner` then names.
    pub(super) fn body(
        &mut self,
        owner: &str,
        kind: Option<HopKind>,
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
            self.expression(&label, kind, &path, expr_of(before), expr_of(after));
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
                self.nested_block(&label, kind, &path, before.get(at).copied(), after.get(at).copied());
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
        kind: Option<HopKind>,
        path: &Path,
        old: Option<&'c NestedBlock>,
        new: Option<&'c NestedBlock>,
    ) {
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old.dynamic.is_some() == new.dynamic.is_some()) {
            self.comparison.anchors.extend(old.span.zip(new.span));
            let [before, after] = [old, new].map(|block| expr_of(block.dynamic.as_ref().map(|it| &it.for_each)));
            self.expression(label, kind, path, before, after);
            let inside = [Step::Index(0)].into_iter().chain(path.iter().cloned()).collect();
            return self.body(label, kind, &inside, Some(&old.body), Some(&new.body));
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
            kind,
            old.and_then(|it| it.span),
            new.and_then(|it| it.span),
        );
        let [old_keys, new_keys] = [old, new].map(|block| Vec::from_iter(block.map(ExprKey::of_block)));
        let undo = new_keys
            .first()
            .map(|&it| Undo::InNew(it, Patch::Absent))
            .or(old_keys.first().map(|&it| Undo::InOld(it, Patch::Absent)));
        self.add(Difference { draft, new_keys, old_keys, undo, reach: Vec::new() });
    }
}
