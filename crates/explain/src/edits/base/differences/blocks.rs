//! Blocks and module calls that come, go, are renamed or are upgraded as a whole.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whyplan_lang::Program;
use whyplan_model::{Argument, Module, ModuleCall, Path, Span, Str, Target, qualified};

use super::{Difference, Finder, Reach, expr_of, paired};
use crate::HopKind;
use crate::edits::What;
use crate::edits::base::places::Places;
use crate::edits::libraries::{is_remote, library_around, version_of};

/// A vendored module with more differences than this was updated wholesale.
const MOST_PATCHES: usize = 3;

impl<'c> Finder<'c> {
    /// Calls of one source, and blocks with one body, that only one side has.
    pub(super) fn renames(&self, old: &Module, new: &Module) -> FxHashMap<Target, Target> {
        fn heirs<'m, T>(
            old: &'m BTreeMap<Str, T>,
            new: &'m BTreeMap<Str, T>,
            same: impl Fn((&Str, &T), (&Str, &T)) -> bool,
        ) -> Vec<(Str, Str)> {
            let mut added: Vec<_> = new.iter().filter(|(name, _)| !old.contains_key(*name)).take(200).collect();
            let gone = old.iter().filter(|(name, _)| !new.contains_key(*name));
            gone.filter_map(|before| {
                Some((before.0.clone(), added.remove(added.iter().position(|&after| same(before, after))?).0.clone()))
            })
            .collect()
        }
        let shared = |old: &BTreeMap<Str, Argument>, new: &BTreeMap<Str, Argument>| {
            let same = old.iter().filter(|(name, it)| {
                new.get(*name).is_some_and(|other| self.comparison.are_same(&it.expr, &other.expr))
            });
            (same.count(), old.len().max(new.len()))
        };
        let calls = heirs(&old.calls, &new.calls, |(_, before), (_, after)| {
            let (same, all) = shared(&before.inputs, &after.inputs);
            before.source == after.source && 4 * same >= 3 * all
        });
        let blocks = heirs(&old.resources, &new.resources, |(old_name, before), (new_name, after)| {
            let (same, all) = shared(&before.body.arguments, &after.body.arguments);
            old_name.rsplit_once('.').map(|it| it.0) == new_name.rsplit_once('.').map(|it| it.0) && same == all
        });
        let calls = calls.into_iter().map(|(old, new)| (Target::Module(old), Target::Module(new)));
        calls.chain(blocks.into_iter().map(|(old, new)| (Target::Resource(old), Target::Resource(new)))).collect()
    }

    pub(super) fn call(&mut self, name: &str, old: &'c ModuleCall, new: &'c ModuleCall, old_path: &str) {
        let (label, first) = (format!("module.{name}"), self.found.len());
        let path = qualified(&self.path, &label);
        self.comparison.anchors.extend(old.span.zip(new.span));
        let declares = |program: &Program, path: &str, input: &Str| {
            program.config.modules.get(path).is_none_or(|it| it.variables.contains_key(input))
        };
        let (kept, renamed): (Vec<_>, Vec<_>) = paired(&old.inputs, &new.inputs)
            .into_iter()
            .partition(|it| declares(self.old, old_path, it.0) && declares(self.new, &path, it.0));
        let inputs = |this: &mut Self, inputs: Vec<(&Str, Option<&'c Argument>, Option<&'c Argument>)>| {
            for (input, before, after) in inputs {
                this.expression(
                    &format!("{label}.var.{input}"),
                    Some(HopKind::Input),
                    &Path::default(),
                    expr_of(before),
                    expr_of(after),
                );
            }
        };
        inputs(self, kept);
        self.repeat(&label, Some(HopKind::Input), old.repeat.as_ref(), new.repeat.as_ref());
        self.references(&format!("{label}.depends_on"), &old.depends_on, &new.depends_on);
        let (outer, inside) = (self.path.clone(), self.found.len().max(first));
        inputs(self, renamed);
        self.module(old_path, &path);
        self.path = outer;
        let is_other_version = old.source != new.source || version_of(old) != version_of(new);
        let is_copy = library_around(self.new.config, &path) == Some(&path);
        let differs_inside = self.found.len() - inside > if is_remote(new) { 0 } else { MOST_PATCHES };
        if is_other_version || is_copy && differs_inside {
            let place = |call: &ModuleCall| match old.source == new.source {
                true => call.version.as_ref().and_then(|it| it.span).or(call.source_span),
                false => call.source_span,
            };
            let versions = version_of(old)
                .zip(version_of(new))
                .filter(|(old, new)| old != new)
                .map(|(old, new)| (old.into(), new.into()));
            let draft = self.draft(
                What::Upgraded { versions },
                &label,
                None,
                place(old).filter(|_| is_other_version),
                place(new),
            );
            let mut upgrade = Difference::of(draft, Reach::Inside(path.clone()));
            self.seen.retain(|_, at| *at < inside);
            for part in self.found.split_off(inside) {
                upgrade.new_keys.extend(part.new_keys);
                upgrade.old_keys.extend(part.old_keys);
                upgrade.reach.extend(part.reach);
            }
            // Every call of a vendored folder is updated with it.
            let folders = &self.new.config.folders;
            let is_twin = |it: &&mut Difference| {
                matches!(it.draft.what, What::Upgraded { .. })
                    && !is_remote(new)
                    && folders.get(&it.draft.names[0]) == folders.get(&path)
            };
            match self.found.iter_mut().find(is_twin) {
                Some(twin) => {
                    twin.draft.names.push(path);
                    twin.reach.append(&mut upgrade.reach);
                }
                None => self.found.push(upgrade),
            }
        }
    }

    /// A block or a call that only one side has.
    pub(super) fn block(&mut self, label: &str, old: Option<Option<Span>>, new: Option<Option<Span>>) {
        let draft = self.draft(What::Blocks { are_added: new.is_some() }, label, None, old.flatten(), new.flatten());
        self.add(Difference::of(draft, Reach::Presence(qualified(&self.path, label))));
    }

    pub(super) fn renamed(&mut self, old: &str, new: &str, was: Option<Span>, at: Option<Span>) {
        let [was, at] = [was, at].map(|span| span.map(|span| Places::first_line(self.new.documents, span)));
        let mut draft = self.draft(What::Renamed, new, None, was, at);
        draft.names.push(qualified(&self.path, old));
        let reach = draft.names.iter().cloned().map(Reach::Presence).collect();
        self.add(Difference { draft, new_keys: Vec::new(), old_keys: Vec::new(), undo: None, reach });
    }
}
