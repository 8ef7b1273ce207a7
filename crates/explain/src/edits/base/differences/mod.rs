//! The differences between two configurations. Each is a candidate edit.

mod blocks;
mod bodies;
mod files;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{ExprKey, Program};
use whyplan_model::{
    Argument, Expr, Fidelity, Mode, Module, Path, Resource, Span, Str, Target, local_label, qualified,
};

use self::bodies::Holder;
pub(super) use self::files::other_sources;
use super::places::Places;
use super::undo::Undo;
use crate::edits::syntax::{Change, Comparison, Entry, entry_span};
use crate::edits::{Draft, What};
use crate::{Hop, HopKind, Proof};

pub(super) struct Difference<'c> {
    pub draft: Draft,
    /// What to watch in the new configuration, and in the old.
    pub new_keys: Vec<ExprKey>,
    pub old_keys: Vec<ExprKey>,
    /// Makes the new side like the old in just this. Each step is in the module of a call.
    pub undo: Vec<(String, Undo<'c>)>,
    /// What it bears on in ways that no value shows.
    pub reach: Vec<Reach>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// The instances of a call or a block that only one side has, or has with other keys.
    Presence(String),
    /// Whatever else changes inside a call or a block.
    Inside(String),
    File(String),
    /// Whatever changes.
    Everything,
}

pub(super) fn differences<'c>(old: &'c Program<'c>, new: &'c Program<'c>) -> Vec<Difference<'c>> {
    let mut finder = Finder {
        old,
        new,
        found: Vec::new(),
        comparison: Comparison::default(),
        path: String::new(),
        seen: FxHashMap::default(),
    };
    finder.module("", "");
    finder.files();
    finder.terragrunt();
    let (mut found, places) = (finder.found, Places::new(new));
    for draft in found.iter_mut().map(|it| &mut it.draft).filter(|it| it.at.is_empty()) {
        draft.at.extend(draft.was.first().and_then(|&was| places.gap_of(was)));
    }
    found
}

struct Finder<'c> {
    old: &'c Program<'c>,
    new: &'c Program<'c>,
    found: Vec<Difference<'c>>,
    comparison: Comparison<'c>,
    /// The call that is being compared, by its new name.
    path: String,
    /// The position in `found` by place, since several calls may share a folder.
    seen: FxHashMap<(Vec<Span>, Vec<Span>), usize>,
}

/// Every name of either map, with what each has under it.
fn paired<'c, T>(old: &'c BTreeMap<Str, T>, new: &'c BTreeMap<Str, T>) -> Vec<(&'c Str, Option<&'c T>, Option<&'c T>)> {
    old.keys()
        .chain(new.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|name| (name, old.get(name), new.get(name)))
        .collect()
}

fn expr_of(argument: Option<&Argument>) -> Option<&Expr> {
    argument.map(|argument| &argument.expr)
}

impl<'c> Finder<'c> {
    fn module(&mut self, old_path: &str, new_path: &str) {
        let Some((old, new)) = self.old.config.modules.get(old_path).zip(self.new.config.modules.get(new_path)) else {
            return;
        };
        if old.fidelity != Fidelity::Source || new.fidelity != Fidelity::Source {
            return;
        }
        self.path = new_path.into();
        let renames = self.renames(old, new);
        self.comparison.renames.clone_from(&renames);
        if !Rc::ptr_eq(old, new) {
            self.values(old, new);
            self.resources(old, new);
            self.statements(old, new);
        }
        for (name, before, after) in paired(&old.calls, &new.calls) {
            let (target, call) = (Target::Module(name.clone()), format!("module.{name}"));
            (self.path, self.comparison.renames) = (new_path.into(), renames.clone());
            match (before, after, renames.get(&target)) {
                (Some(before), Some(after), _) => self.call(name, before, after, &qualified(old_path, &call)),
                (Some(before), None, Some(Target::Module(heir))) => {
                    self.renamed(target.clone(), Target::Module(heir.clone()), before.span, new.calls[heir].span);
                    self.call(heir, before, &new.calls[heir], &qualified(old_path, &call));
                }
                _ if renames.values().any(|heir| *heir == target) => {}
                _ => {
                    let undo = self.call_restored(name, before, &qualified(old_path, &call));
                    self.block(&call, before.map(|it| it.span), after.map(|it| it.span), undo);
                }
            }
        }
    }

    /// A variable, local or output that only one side has is no edit: the references to it are.
    fn values(&mut self, old: &'c Module, new: &'c Module) {
        let is_root = self.path.is_empty();
        for (name, before, after) in paired(&old.variables, &new.variables) {
            let (Some(before), Some(after), label) = (before, after, format!("var.{name}")) else { continue };
            let (kind, values) = match is_root {
                true => (HopKind::RootVariable, self.old.root_value(name).zip(self.new.root_value(name))),
                false => (HopKind::Default, expr_of(before.default.as_ref()).zip(expr_of(after.default.as_ref()))),
            };
            let first = self.found.len();
            values
                .into_iter()
                .for_each(|(old, new)| self.expression(&label, Some(kind), &Path::default(), Some(old), Some(new)));
            for difference in &mut self.found[first..] {
                // No source writes the value, or it is merged from several of Terragrunt's inputs.
                if let (Some((old, _)), [(_, Undo::Impossible)]) = (values.filter(|_| is_root), &difference.undo[..]) {
                    difference.undo = vec![(String::new(), Undo::RootValue(name, old))];
                }
                if difference.draft.at.is_empty() && values.is_some_and(|(_, new)| new.span.is_none()) {
                    difference.draft.at.extend(after.setting.as_ref().and_then(|it| it.span).or(after.span));
                }
                if before.sensitive || after.sensitive {
                    difference.draft.conceal();
                }
            }
            if let Some((old, new)) =
                before.constraint.as_ref().zip(after.constraint.as_ref()).filter(|(old, new)| old != new)
            {
                let change = Change {
                    path: Path::attribute("type"),
                    old: Some(old.into()),
                    new: Some(new.into()),
                    lists: None,
                    map: None,
                };
                self.add_change(&label, Some(kind), change);
            }
            self.variable_settings(name, before, after, kind);
        }
        for (name, before, after) in
            paired(&old.locals, &new.locals).into_iter().filter(|it| it.1.is_some() && it.2.is_some())
        {
            self.expression(
                &local_label(name),
                Some(HopKind::Local),
                &Path::default(),
                expr_of(before),
                expr_of(after),
            );
        }
        for (name, before, after) in
            paired(&old.outputs, &new.outputs).into_iter().filter(|it| it.1.is_some() && it.2.is_some() && !is_root)
        {
            let [before, after] = [before, after].map(|output| expr_of(output.map(|it| &it.value)));
            self.expression(&format!("output.{name}"), Some(HopKind::Output), &Path::default(), before, after);
        }
        for (name, before, after) in paired(&old.providers, &new.providers) {
            let [before, after] = [before, after].map(|provider| provider.map(|it| &it.body));
            let holder = Holder { block: name.clone(), is_provider: true, nested: None };
            self.body(&format!("provider.{name}"), &holder, &Path::default(), before, after);
        }
    }

    fn resources(&mut self, old: &'c Module, new: &'c Module) {
        for (name, before, after) in paired(&old.resources, &new.resources) {
            let target = Target::Resource(name.clone());
            match (before, after, self.comparison.renames.get(&target).cloned()) {
                (Some(before), Some(after), _) => self.resource(name, before, after),
                _ if name.starts_with(Mode::Data.prefix()) || name.starts_with(Mode::Ephemeral.prefix()) => {}
                (Some(before), None, Some(Target::Resource(heir))) => {
                    let after = &new.resources[&heir];
                    self.renamed(target, Target::Resource(heir.clone()), before.span, after.span);
                    self.resource(&heir, before, after);
                }
                _ if self.comparison.renames.values().any(|heir| *heir == target) => {}
                _ => {
                    let undo = Undo::InModule(Box::new(move |module| match before {
                        Some(before) => _ = module.resources.insert(name.clone(), before.clone()),
                        None => _ = module.resources.remove(name),
                    }));
                    self.block(name, before.map(|it| it.span), after.map(|it| it.span), undo);
                }
            }
        }
    }

    fn resource(&mut self, name: &str, old: &'c Resource, new: &'c Resource) {
        let holder = Holder { block: name.into(), is_provider: false, nested: None };
        self.body(name, &holder, &Path::default(), Some(&old.body), Some(&new.body));
        self.resource_settings(name, old, new);
    }

    fn expression(
        &mut self,
        label: &str,
        kind: Option<HopKind>,
        path: &Path,
        old: Option<&'c Expr>,
        new: Option<&'c Expr>,
    ) {
        self.comparison.entries(path, old.map(Entry::from), new.map(Entry::from));
        let mut lists = FxHashMap::default();
        for change in std::mem::take(&mut self.comparison.changes) {
            // The items of a list shift each other, so all that it gains and loses are one edit.
            match change.lists.and_then(|(_, new)| lists.get(&ExprKey::of(new))) {
                Some(&at) => {
                    let more = self.difference(label, kind, &change).draft;
                    let first: &mut Difference = &mut self.found[at];
                    first.draft.absorb(more);
                }
                None => {
                    let at = self.add_change(label, kind, Change { path: change.path.clone(), ..change });
                    lists.extend(change.lists.map(|(_, new)| (ExprKey::of(new), at)));
                }
            }
        }
    }

    fn add_change(&mut self, label: &str, kind: Option<HopKind>, change: Change<'c>) -> usize {
        self.add(self.difference(label, kind, &change))
    }

    fn difference(&self, label: &str, kind: Option<HopKind>, change: &Change<'c>) -> Difference<'c> {
        let [was, at] = [change.old, change.new].map(|entry| entry.and_then(|it| entry_span(it.key, it.value)));
        let at = was.zip(at).map(|(was, at)| Places::first_change(self.new.documents, was, at)).or(at);
        let draft = self.draft(What::Altered(vec![change.alteration()]), label, kind, was, at);
        let (old, new) =
            change.lists.map_or((change.old, change.new), |(old, new)| (Some(old.into()), Some(new.into())));
        // A key is watched only where the entry comes or goes, since it then decides what there is.
        let keys = |entry: Option<Entry>| {
            entry
                .into_iter()
                .flat_map(|it| [Some(it.value), it.key.filter(|_| old.is_none() || new.is_none())])
                .flatten()
                .map(ExprKey::of)
                .collect()
        };
        let undo = match (old, new.map(|it| it.value.span), change.map.and_then(|it| it.span)) {
            (Some(old), Some(Some(span)), _) => Undo::Replace(span, old.value),
            (None, Some(Some(span)), _) => Undo::Remove(span),
            (Some(Entry { key: Some(key), value }), None, Some(map)) => Undo::AddEntry(map, key, value),
            _ => Undo::Impossible,
        };
        Difference { new_keys: keys(new), old_keys: keys(old), ..self.undone_by(draft, undo) }
    }

    fn undone_by(&self, draft: Draft, undo: Undo<'c>) -> Difference<'c> {
        let (new_keys, old_keys, reach) = Default::default();
        Difference { draft, new_keys, old_keys, undo: vec![(self.path.clone(), undo)], reach }
    }

    /// An argument of a block or a call. `put_back` is for one that only the old side has.
    fn argument(
        &mut self,
        label: &str,
        kind: Option<HopKind>,
        path: &Path,
        sides: [Option<&'c Argument>; 2],
        put_back: impl Fn(&mut Module, Argument) + 'c,
    ) {
        let [Some(old), None] = sides else {
            return self.expression(label, kind, path, expr_of(sides[0]), expr_of(sides[1]));
        };
        let change = Change { path: path.clone(), old: Some((&old.expr).into()), new: None, lists: None, map: None };
        let undo = Undo::InModule(Box::new(move |module| put_back(module, old.clone())));
        self.add(Difference { undo: vec![(self.path.clone(), undo)], ..self.difference(label, kind, &change) });
    }

    fn draft(&self, what: What, label: &str, kind: Option<HopKind>, was: Option<Span>, at: Option<Span>) -> Draft {
        let name = qualified(&self.path, label);
        let hop = kind.map(|kind| Hop { kind, name: name.as_str().into(), span: at });
        Draft { at: Vec::from_iter(at), was: Vec::from_iter(was), hop, ..Draft::new(what, vec![name], Proof::Proven) }
    }

    fn add(&mut self, mut difference: Difference<'c>) -> usize {
        let place = (difference.draft.at.clone(), difference.draft.was.clone());
        // In the root module, only what one of Terragrunt's files or a YAML alias writes can stand in two values.
        let is_shared = !self.path.is_empty()
            || matches!(difference.undo[..], [(_, Undo::Replace(..) | Undo::Remove(_) | Undo::AddEntry(..))]);
        let is_placed = is_shared && !matches!(difference.draft.what, What::Suspected);
        let at = if is_placed { *self.seen.entry(place).or_insert(self.found.len()) } else { self.found.len() };
        match self.found.get_mut(at) {
            Some(first) => {
                first.reach.append(&mut difference.reach);
                first.undo.append(&mut difference.undo);
            }
            None => self.found.push(difference),
        }
        at
    }
}
