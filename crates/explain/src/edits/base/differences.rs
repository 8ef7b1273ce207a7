//! The differences between two configurations. Each is a candidate edit.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_lang::{ExprKey, Patch, Program};
use whyplan_model::{
    Argument, Body, Expr, Fidelity, Ignored, Mode, Module, ModuleCall, NestedBlock, Path, Repeat, Resource, Span, Step,
    Str, Target, Value, qualified,
};

use super::places::Places;
use crate::edits::libraries::{is_remote, is_within, library_around, version_of};
use crate::edits::syntax::{Change, Comparison, Entry, entry_span};
use crate::edits::{Alteration, Draft, What};
use crate::{Hop, HopKind, Proof};

/// A vendored module with more differences than this was updated wholesale.
const MOST_PATCHES: usize = 3;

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

    /// Calls of one source, and blocks with one body, that only one side has.
    fn renames(&self, old: &Module, new: &Module) -> FxHashMap<Target, Target> {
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

    fn call(&mut self, name: &str, old: &'c ModuleCall, new: &'c ModuleCall, old_path: &str) {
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

    /// Inside a nested block, `path` is the way from the block's attribute, which `owner` then names.
    fn body(&mut self, owner: &str, kind: Option<HopKind>, path: &Path, old: Option<&'c Body>, new: Option<&'c Body>) {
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

    /// A block or a call that only one side has.
    fn block(&mut self, label: &str, old: Option<Option<Span>>, new: Option<Option<Span>>) {
        let draft = self.draft(What::Blocks { are_added: new.is_some() }, label, None, old.flatten(), new.flatten());
        self.add(Difference::of(draft, Reach::Presence(qualified(&self.path, label))));
    }

    fn renamed(&mut self, old: &str, new: &str, was: Option<Span>, at: Option<Span>) {
        let [was, at] = [was, at].map(|span| span.map(|span| Places::first_line(self.new.documents, span)));
        let mut draft = self.draft(What::Renamed, new, None, was, at);
        draft.names.push(qualified(&self.path, old));
        let reach = draft.names.iter().cloned().map(Reach::Presence).collect();
        self.add(Difference { draft, new_keys: Vec::new(), old_keys: Vec::new(), undo: None, reach });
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
