//! The differences between two configurations. Each is a candidate edit.

mod blocks;
mod bodies;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{ExprKey, Patch, Program};
use whyplan_model::{
    Argument, Expr, Fidelity, Ignored, Mode, Module, Path, Repeat, Resource, Span, Str, Target, Value, qualified,
};

use super::places::Places;
use crate::edits::libraries::is_within;
use crate::edits::syntax::{Change, Comparison, Entry, entry_span};
use crate::edits::{Alteration, Draft, What};
use crate::{Hop, HopKind, Proof};

pub(super) struct Difference {
    pub draft: Draft,
    /// What to watch in the new configuration, and in the old.
    pub new_keys: Vec<ExprKey>,
    pub old_keys: Vec<ExprKey>,
    /// Makes one side like the other in just this.
    pub undo: Option<Undo>,
    /// What it bears on in ways that no value shows.
    pub reach: Vec<Reach>,
}

pub(super) enum Undo {
    InNew(ExprKey, Patch),
    InOld(ExprKey, Patch),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// The instances of a call or a block that only one side has, or has with other keys.
    Presence(String),
    /// Whatever else changes inside a call or a block.
    Inside(String),
    File(String),
}

pub(super) fn differences<'c>(old: &'c Program<'c>, new: &'c Program<'c>) -> Vec<Difference> {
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
    let Finder { mut found, comparison, .. } = finder;
    let places = Places::new(new.documents, comparison.anchors);
    for draft in found.iter_mut().map(|it| &mut it.draft).filter(|it| it.at.is_empty()) {
        draft.at.extend(draft.was.first().and_then(|&was| places.gap_of(was)));
    }
    found
}

struct Finder<'c> {
    old: &'c Program<'c>,
    new: &'c Program<'c>,
    found: Vec<Difference>,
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
        }
        for (name, before, after) in paired(&old.calls, &new.calls) {
            let (target, call) = (Target::Module(name.clone()), format!("module.{name}"));
            (self.path, self.comparison.renames) = (new_path.into(), renames.clone());
            match (before, after, renames.get(&target)) {
                (Some(before), Some(after), _) => self.call(name, before, after, &qualified(old_path, &call)),
                (Some(before), None, Some(Target::Module(heir))) => {
                    self.renamed(&call, &format!("module.{heir}"), before.span, new.calls[heir].span);
                    self.call(heir, before, &new.calls[heir], &qualified(old_path, &call));
                }
                _ if renames.values().any(|heir| *heir == target) => {}
                _ => self.block(&call, before.map(|it| it.span), after.map(|it| it.span)),
            }
        }
    }

    /// A variable, local or output that only one side has is no edit: the references to it are.
    fn values(&mut self, old: &'c Module, new: &'c Module) {
        let is_root = self.path.is_empty();
        for (name, before, after) in paired(&old.variables, &new.variables) {
            let (Some(before), Some(after), label) = (before, after, format!("var.{name}")) else { continue };
            self.comparison.anchors.extend(before.span.zip(after.span));
            let (kind, values) = match is_root {
                true => (HopKind::RootVariable, self.old.root_value(name).zip(self.new.root_value(name))),
                false => (HopKind::Default, expr_of(before.default.as_ref()).zip(expr_of(after.default.as_ref()))),
            };
            let first = self.found.len();
            values
                .into_iter()
                .for_each(|(old, new)| self.expression(&label, Some(kind), &Path::default(), Some(old), Some(new)));
            for difference in &mut self.found[first..] {
                let is_unwritten = values.is_some_and(|(_, new)| new.span.is_none());
                difference.draft.at.extend(after.span.filter(|_| is_unwritten));
                if before.sensitive || after.sensitive {
                    difference.draft.conceal();
                }
            }
            if let Some((old, new)) =
                before.constraint.as_ref().zip(after.constraint.as_ref()).filter(|(old, new)| old != new)
            {
                let change =
                    Change { path: Path::attribute("type"), old: Some(old.into()), new: Some(new.into()), lists: None };
                self.add_change(&label, Some(kind), change);
            }
        }
        for (name, before, after) in
            paired(&old.locals, &new.locals).into_iter().filter(|it| it.1.is_some() && it.2.is_some())
        {
            self.expression(
                &format!("local.{name}"),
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
            self.body(&format!("provider.{name}"), Some(HopKind::Provider), &Path::default(), before, after);
        }
    }

    fn resources(&mut self, old: &'c Module, new: &'c Module) {
        for (name, before, after) in paired(&old.resources, &new.resources) {
            let target = Target::Resource(name.clone());
            match (before, after, self.comparison.renames.get(&target).cloned()) {
                (Some(before), Some(after), _) => self.resource(name, before, after),
                _ if name.starts_with(Mode::Data.prefix()) || name.starts_with(Mode::Ephemeral.prefix()) => {}
                (Some(before), None, Some(Target::Resource(heir))) => {
                    self.renamed(name, &heir, before.span, new.resources[&heir].span)
                }
                _ if self.comparison.renames.values().any(|heir| *heir == target) => {}
                _ => self.block(name, before.map(|it| it.span), after.map(|it| it.span)),
            }
        }
    }

    fn resource(&mut self, name: &str, old: &'c Resource, new: &'c Resource) {
        self.comparison.anchors.extend(old.span.zip(new.span));
        self.body(name, None, &Path::default(), Some(&old.body), Some(&new.body));
        self.repeat(name, None, old.repeat.as_ref(), new.repeat.as_ref());
        self.references(&format!("{name}.depends_on"), &old.depends_on, &new.depends_on);
        self.references(
            &format!("{name}.replace_triggered_by"),
            &old.lifecycle.replace_triggered_by,
            &new.lifecycle.replace_triggered_by,
        );
        let ignored = |it: &Resource| match &it.lifecycle.ignore_changes {
            Ignored::Paths(paths) => Some(paths.clone()),
            Ignored::All => None,
            Ignored::Nothing => Some(Vec::new()),
        };
        for (part, differs) in
            [("ignore_changes", ignored(old) != ignored(new)), ("provider", old.provider != new.provider)]
        {
            if differs {
                let draft = self.draft(What::Suspected, &format!("{name}.{part}"), None, old.span, new.span);
                self.add(Difference::of(draft, Reach::Inside(qualified(&self.path, name))));
            }
        }
    }

    fn repeat(&mut self, block: &str, kind: Option<HopKind>, old: Option<&'c Repeat>, new: Option<&'c Repeat>) {
        let Some(keyword) = new.or(old).map(Repeat::keyword) else { return };
        let (label, [before, after]) =
            (format!("{block}.{keyword}"), [old, new].map(|it| expr_of(it.map(Repeat::argument))));
        if old.map(Repeat::keyword) == new.map(Repeat::keyword) {
            return self.expression(&label, kind, &Path::default(), before, after);
        }
        let change =
            Change { path: Path::default(), old: before.map(Entry::from), new: after.map(Entry::from), lists: None };
        let mut difference = self.difference(&label, kind, &change);
        (difference.undo, difference.reach) = (None, vec![Reach::Presence(qualified(&self.path, block))]);
        self.add(difference);
    }

    /// Only an entry that is added can have an effect in the plan.
    fn references(&mut self, label: &str, old: &'c [Argument], new: &'c [Argument]) {
        for (entries, others, is_added) in [(new, old, true), (old, new, false)] {
            let is_kept = |entry: &Argument| {
                others.iter().take(256).any(|it| {
                    if is_added {
                        self.comparison.are_same(&it.expr, &entry.expr)
                    } else {
                        self.comparison.are_same(&entry.expr, &it.expr)
                    }
                })
            };
            let spans: Vec<_> = entries
                .iter()
                .filter(|entry| !is_kept(entry))
                .filter_map(|entry| entry.expr.span.or(entry.span))
                .collect();
            if !spans.is_empty() {
                let entry = Some(Value::Unknown);
                let (old, new) = if is_added { (None, entry) } else { (entry, None) };
                let mut draft = self.draft(
                    What::Altered(vec![Alteration { path: Path::default(), old, new, is_item: true }]),
                    label,
                    None,
                    None,
                    None,
                );
                *(if is_added { &mut draft.at } else { &mut draft.was }) = spans;
                self.add(Difference {
                    draft,
                    new_keys: Vec::new(),
                    old_keys: Vec::new(),
                    undo: None,
                    reach: Vec::new(),
                });
            }
        }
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

    fn add_change(&mut self, label: &str, kind: Option<HopKind>, change: Change) -> usize {
        self.add(self.difference(label, kind, &change))
    }

    fn difference(&self, label: &str, kind: Option<HopKind>, change: &Change) -> Difference {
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
        let undo = match (old, new) {
            (old, Some(new)) => Some(Undo::InNew(
                ExprKey::of(new.value),
                old.map_or(Patch::Absent, |it| Patch::Replace(it.value.clone())),
            )),
            (old, None) => old.map(|old| Undo::InOld(ExprKey::of(old.value), Patch::Absent)),
        };
        Difference { draft, new_keys: keys(new), old_keys: keys(old), undo, reach: Vec::new() }
    }

    fn files(&mut self) {
        let text = |id| self.new.documents.get(id).map_or("", |document| &document.text);
        let in_upgrade: FxHashSet<_> = self
            .found
            .iter()
            .filter(|it| matches!(it.draft.what, What::Upgraded { .. }))
            .map(|it| it.draft.names[0].clone())
            .collect();
        let folders: Vec<_> = in_upgrade.iter().filter_map(|call| self.new.config.folders.get(call)).collect();
        self.path.clear();
        for (path, &new) in &self.new.config.files {
            let Some(&old) = self.old.config.files.get(path).filter(|&&old| !text(old).lines().eq(text(new).lines()))
            else {
                continue;
            };
            if folders.iter().any(|folder| is_within(&path.replace('/', "."), &folder.replace('/', "."))) {
                continue;
            }
            let [was, at] = [old, new].map(|document| Span { document, start: 0, end: text(document).len() });
            let (was, at) =
                (Places::first_change(self.new.documents, at, was), Places::first_change(self.new.documents, was, at));
            let draft = self.draft(What::Suspected, path, Some(HopKind::File), Some(was), Some(at));
            self.add(Difference::of(draft, Reach::File(path.clone())));
        }
    }

    fn draft(&self, what: What, label: &str, kind: Option<HopKind>, was: Option<Span>, at: Option<Span>) -> Draft {
        let name = qualified(&self.path, label);
        let hop = kind.map(|kind| Hop { kind, name: name.as_str().into(), span: at });
        Draft { at: Vec::from_iter(at), was: Vec::from_iter(was), hop, ..Draft::new(what, vec![name], Proof::Proven) }
    }

    fn add(&mut self, mut difference: Difference) -> usize {
        let place = (difference.draft.at.clone(), difference.draft.was.clone());
        let is_placed = !self.path.is_empty() && !matches!(difference.draft.what, What::Suspected);
        let at = if is_placed { *self.seen.entry(place).or_insert(self.found.len()) } else { self.found.len() };
        match self.found.get_mut(at) {
            Some(first) => first.reach.append(&mut difference.reach),
            None => self.found.push(difference),
        }
        at
    }
}

impl Difference {
    fn of(draft: Draft, reach: Reach) -> Difference {
        Difference { draft, new_keys: Vec::new(), old_keys: Vec::new(), undo: None, reach: vec![reach] }
    }
}
