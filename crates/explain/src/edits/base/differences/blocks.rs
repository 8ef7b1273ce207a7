//! Blocks and module calls that come, go, are renamed or are upgraded as a whole.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::Program;
use whyplan_model::{Argument, Config, Module, ModuleCall, Path, Span, Str, Target, is_within, qualified};

use super::{Difference, Finder, Reach, paired};
use crate::HopKind;
use crate::edits::What;
use crate::edits::base::places::Places;
use crate::edits::base::undo::{Undo, rename_references};
use crate::edits::libraries::version_of;

/// A local module with more differences than this changed throughout, which is told as one cause.
const MOST_SEPARATE_EDITS: usize = 24;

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
        let whole = |it: &Argument| {
            whyplan_lang::reference(&it.expr).filter(|(_, rest)| rest.is_empty()).map(|it| it.0.clone())
        };
        let moved: FxHashMap<Target, Target> =
            new.moves.iter().filter_map(|it| whole(&it.from).zip(whole(&it.to))).collect();
        let calls = heirs(&old.calls, &new.calls, |(old_name, before), (new_name, after)| {
            if let Some(heir) = moved.get(&Target::Module(old_name.clone())) {
                return *heir == Target::Module(new_name.clone());
            }
            let (same, all) = shared(&before.inputs, &after.inputs);
            before.source == after.source && 4 * same >= 3 * all
        });
        let blocks = heirs(&old.resources, &new.resources, |(old_name, before), (new_name, after)| {
            if let Some(heir) = moved.get(&Target::Resource(old_name.clone())) {
                return *heir == Target::Resource(new_name.clone());
            }
            let (same, all) = shared(&before.body.arguments, &after.body.arguments);
            old_name.rsplit_once('.').map(|it| it.0) == new_name.rsplit_once('.').map(|it| it.0) && same == all
        });
        let calls = calls.into_iter().map(|(old, new)| (Target::Module(old), Target::Module(new)));
        calls.chain(blocks.into_iter().map(|(old, new)| (Target::Resource(old), Target::Resource(new)))).collect()
    }

    pub(super) fn call(&mut self, name: &str, old: &'c ModuleCall, new: &'c ModuleCall, old_path: &str) {
        let (label, first) = (format!("module.{name}"), self.found.len());
        let path = qualified(&self.path, &label);
        let declares = |program: &Program, path: &str, input: &Str| {
            program.config.modules.get(path).is_none_or(|it| it.variables.contains_key(input))
        };
        let (kept, renamed): (Vec<_>, Vec<_>) = paired(&old.inputs, &new.inputs)
            .into_iter()
            .partition(|it| declares(self.old, old_path, it.0) && declares(self.new, &path, it.0));
        let inputs = |this: &mut Self, inputs: Vec<(&'c Str, Option<&'c Argument>, Option<&'c Argument>)>| {
            for (input, before, after) in inputs {
                let (call, label) = (Str::from(name), format!("{label}.var.{input}"));
                this.argument(&label, Some(HopKind::Input), &Path::default(), [before, after], move |module, old| {
                    module
                        .calls
                        .get_mut(&call)
                        .into_iter()
                        .for_each(|it| _ = it.inputs.insert(input.clone(), old.clone()));
                });
            }
        };
        inputs(self, kept);
        self.repeat(&label, name, Some(HopKind::Input), [&old.repeat, &new.repeat], |it, name| {
            Some(&mut it.calls.get_mut(name)?.repeat)
        });
        self.references(&format!("{label}.depends_on"), name, [&old.depends_on, &new.depends_on], |it, name| {
            Some(&mut it.calls.get_mut(name)?.depends_on)
        });
        let (outer, inside) = (self.path.clone(), self.found.len().max(first));
        inputs(self, renamed);
        self.module(old_path, &path);
        self.path = outer;
        let is_other_version = old.source != new.source || version_of(old) != version_of(new);
        let is_rewritten = self.found.len() - inside > if new.is_third_party() { 0 } else { MOST_SEPARATE_EDITS };
        if is_other_version || is_rewritten {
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
            let (old_config, from, to) = (self.old.config, old_path.to_owned(), path.clone());
            let undo = match old_config.modules.contains_key(old_path) {
                true => Undo::InConfig(Box::new(move |config| copy_modules(old_config, &from, config, &to))),
                false => Undo::Impossible,
            };
            let mut upgrade = Difference { reach: vec![Reach::Inside(path.clone())], ..self.undone_by(draft, undo) };
            self.seen.retain(|_, at| *at < inside);
            for part in self.found.split_off(inside) {
                upgrade.new_keys.extend(part.new_keys);
                upgrade.old_keys.extend(part.old_keys);
                upgrade.reach.extend(part.reach);
                upgrade.undo.extend(part.undo.into_iter().filter(|(call, _)| *call == self.path));
            }
            // Every call of a vendored folder is updated with it.
            let folders = &self.new.config.folders;
            let is_twin = |it: &&mut Difference| {
                matches!(it.draft.what, What::Upgraded { .. })
                    && !new.is_third_party()
                    && folders.get(&it.draft.names[0]) == folders.get(&path)
            };
            match self.found.iter_mut().find(is_twin) {
                Some(twin) => {
                    twin.draft.names.push(path);
                    twin.reach.append(&mut upgrade.reach);
                    twin.undo.append(&mut upgrade.undo);
                }
                None => self.found.push(upgrade),
            }
        }
    }

    /// A block or a call that only one side has.
    pub(super) fn block(&mut self, label: &str, old: Option<Option<Span>>, new: Option<Option<Span>>, undo: Undo<'c>) {
        let draft = self.draft(What::Blocks { are_added: new.is_some() }, label, None, old.flatten(), new.flatten());
        self.add(Difference {
            reach: vec![Reach::Presence(qualified(&self.path, label))],
            ..self.undone_by(draft, undo)
        });
    }

    /// Takes a new call out, or puts an old one back with its modules.
    pub(super) fn call_restored(&self, name: &'c Str, old: Option<&'c ModuleCall>, old_path: &str) -> Undo<'c> {
        let (caller, from, old_config) = (self.path.clone(), old_path.to_owned(), self.old.config);
        Undo::InConfig(Box::new(move |config| {
            let Some(calls) = config.modules.get_mut(&caller).map(|it| &mut Rc::make_mut(it).calls) else { return };
            let Some(old) = old else { return drop(calls.remove(name)) };
            calls.insert(name.clone(), old.clone());
            copy_modules(old_config, &from, config, &qualified(&caller, &format!("module.{name}")));
        }))
    }

    pub(super) fn renamed(&mut self, old: Target, new: Target, was: Option<Span>, at: Option<Span>) {
        let [was, at] = [was, at].map(|span| span.map(|span| Places::first_line(self.new.documents, span)));
        let [old_label, label] = [&old, &new].map(|it| match it {
            Target::Module(name) => format!("module.{name}"),
            Target::Resource(block) => block.to_string(),
            _ => String::new(),
        });
        let mut draft = self.draft(What::Renamed, &label, None, was, at);
        draft.names.push(qualified(&self.path, &old_label));
        let (caller, paths) = (self.path.clone(), draft.names.clone());
        let reach = paths.iter().cloned().map(Reach::Presence).collect();
        let undo = Undo::InConfig(Box::new(move |config| {
            let Some(module) = config.modules.get_mut(&caller).map(Rc::make_mut) else { return };
            rename_references(module, &new, &old);
            match (&new, &old) {
                (Target::Module(new), Target::Module(old)) => {
                    let call = module.calls.remove(new);
                    module.calls.extend(call.map(|call| (old.clone(), call)));
                    copy_modules(&config.clone(), &paths[0], config, &paths[1]);
                }
                (Target::Resource(new), Target::Resource(old)) => {
                    let block = module.resources.remove(new);
                    module.resources.extend(block.map(|block| (old.clone(), block)));
                }
                _ => {}
            }
        }));
        self.add(Difference { reach, ..self.undone_by(draft, undo) });
    }
}

/// Gives the call at `to` the modules that the call at `from` has in `source`.
fn copy_modules(source: &Config, from: &str, config: &mut Config, to: &str) {
    config.modules.retain(|path, _| !is_within(path, to));
    for (path, module) in source.modules.iter().filter(|(path, _)| is_within(path, from)) {
        let moved = format!("{to}{}", &path[from.len()..]);
        config.folders.extend(source.folders.get(path).map(|folder| (moved.clone(), folder.clone())));
        config.modules.insert(moved, module.clone());
    }
}
