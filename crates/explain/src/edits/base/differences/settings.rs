//! Meta-arguments, the settings of variables, and `moved`, `import` and `removed` blocks.

use whyplan_model::{Argument, Expr, Module, Path, Repeat, Resource, Span, Str, Value, Variable, qualified};

use super::{Difference, Finder, Reach, expr_of};
use crate::HopKind;
use crate::edits::base::undo::Undo;
use crate::edits::syntax::{Change, Entry};
use crate::edits::{Alteration, What};

/// Entries of a list of references that one entry is looked for among.
const MOST_COMPARED: usize = 256;

/// Finds a part of a block or a call, by the name of that, in a copy of its module.
pub(super) type Locate<T> = for<'m> fn(&'m mut Module, &str) -> Option<&'m mut T>;

/// Puts the old value back into such a part.
fn restored<'c, T: Clone + 'c>(name: &str, locate: Locate<T>, old: &'c T) -> Undo<'c> {
    let name = Str::from(name);
    Undo::InModule(Box::new(move |module| locate(module, &name).into_iter().for_each(|part| part.clone_from(old))))
}

impl<'c> Finder<'c> {
    pub(super) fn resource_settings(&mut self, name: &str, old: &'c Resource, new: &'c Resource) {
        self.repeat(name, name, None, [&old.repeat, &new.repeat], |it, name| {
            Some(&mut it.resources.get_mut(name)?.repeat)
        });
        self.references(&format!("{name}.depends_on"), name, [&old.depends_on, &new.depends_on], |it, name| {
            Some(&mut it.resources.get_mut(name)?.depends_on)
        });
        let (before, after) = (&old.lifecycle, &new.lifecycle);
        let triggers = [&before.replace_triggered_by[..], &after.replace_triggered_by];
        self.references(&format!("{name}.replace_triggered_by"), name, triggers, |it, name| {
            Some(&mut it.resources.get_mut(name)?.lifecycle.replace_triggered_by)
        });
        let ignored = (before.ignore_changes != after.ignore_changes).then(|| {
            restored(
                name,
                |it, name| Some(&mut it.resources.get_mut(name)?.lifecycle.ignore_changes),
                &before.ignore_changes,
            )
        });
        let provider = (old.provider != new.provider)
            .then(|| restored(name, |it, name| Some(&mut it.resources.get_mut(name)?.provider), &old.provider));
        for (part, undo) in [("ignore_changes", ignored), ("provider", provider)] {
            let Some(undo) = undo else { continue };
            let draft = self.draft(What::Suspected, &format!("{name}.{part}"), None, old.span, new.span);
            self.add(Difference {
                reach: vec![Reach::Inside(qualified(&self.path, name))],
                ..self.undone_by(draft, undo)
            });
        }
    }

    pub(super) fn variable_settings(&mut self, name: &str, old: &'c Variable, new: &'c Variable, kind: HopKind) {
        let flags: [(_, _, _, Locate<bool>); 2] = [
            ("sensitive", [old.sensitive, new.sensitive], &old.sensitive, |it, name| {
                Some(&mut it.variables.get_mut(name)?.sensitive)
            }),
            ("nullable", [!old.refuses_null, !new.refuses_null], &old.refuses_null, |it, name| {
                Some(&mut it.variables.get_mut(name)?.refuses_null)
            }),
        ];
        for (flag, sides, stored, locate) in flags.into_iter().filter(|(_, [old, new], ..)| old != new) {
            let [before, after] = sides.map(|it| Some(Value::Bool(it)));
            let what = What::Altered(vec![Alteration {
                path: Path::attribute(flag),
                old: before,
                new: after,
                is_item: false,
            }]);
            let draft = self.draft(what, &format!("var.{name}"), Some(kind), old.span, new.span);
            let mut difference = self.undone_by(draft, restored(name, locate, stored));
            // The value of a sensitive root variable is marked too.
            let mut unmarked =
                self.old.root_values().filter(|it| it.0 == name && flag == "sensitive" && self.path.is_empty());
            let is_same = |old: &Expr| self.new.root_value(name).is_some_and(|new| self.comparison.are_same(old, new));
            let unmarked = unmarked.next().filter(|(_, old)| is_same(old));
            difference.undo.extend(unmarked.map(|(name, old)| (String::new(), Undo::RootValue(name, old))));
            self.add(difference);
        }
    }

    /// `label` names the block or the call, and `name` is its key in the module.
    pub(super) fn repeat(
        &mut self,
        label: &str,
        name: &str,
        kind: Option<HopKind>,
        sides: [&'c Option<Repeat>; 2],
        locate: Locate<Option<Repeat>>,
    ) {
        let [old, new] = sides.map(Option::as_ref);
        let Some(keyword) = new.or(old).map(Repeat::keyword) else { return };
        let (inner, [before, after]) =
            (format!("{label}.{keyword}"), [old, new].map(|it| expr_of(it.map(Repeat::argument))));
        if old.map(Repeat::keyword) == new.map(Repeat::keyword) {
            return self.expression(&inner, kind, &Path::default(), before, after);
        }
        let change = Change {
            path: Path::default(),
            old: before.map(Entry::from),
            new: after.map(Entry::from),
            lists: None,
            map: None,
        };
        let (undo, reach) = (
            vec![(self.path.clone(), restored(name, locate, sides[0]))],
            vec![Reach::Presence(qualified(&self.path, label))],
        );
        self.add(Difference { undo, reach, ..self.difference(&inner, kind, &change) });
    }

    /// The entries that a `depends_on` or a `replace_triggered_by` gains are one difference, and those that it loses another.
    pub(super) fn references(
        &mut self,
        label: &str,
        name: &str,
        [old, new]: [&'c [Argument]; 2],
        locate: Locate<Vec<Argument>>,
    ) {
        let are_same = |old: &Argument, new: &Argument| self.comparison.are_same(&old.expr, &new.expr);
        let added: Vec<_> =
            new.iter().filter(|new| !old.iter().take(MOST_COMPARED).any(|old| are_same(old, new))).collect();
        let gone: Vec<_> =
            old.iter().filter(|old| !new.iter().take(MOST_COMPARED).any(|new| are_same(old, new))).collect();
        for (entries, is_added) in [(added, true), (gone, false)].into_iter().filter(|(entries, _)| !entries.is_empty())
        {
            let (old, new) = if is_added { (None, Some(Value::Unknown)) } else { (Some(Value::Unknown), None) };
            let mut draft = self.draft(
                What::Altered(vec![Alteration { path: Path::default(), old, new, is_item: true }]),
                label,
                None,
                None,
                None,
            );
            *(if is_added { &mut draft.at } else { &mut draft.was }) =
                entries.iter().filter_map(|it| it.expr.span.or(it.span)).collect();
            let name = Str::from(name);
            let undo = Undo::InModule(Box::new(move |module| match locate(module, &name) {
                Some(list) if is_added => list.retain(|entry| !entries.contains(&entry)),
                Some(list) => list.extend(entries.iter().copied().cloned()),
                None => {}
            }));
            self.add(self.undone_by(draft, undo));
        }
    }

    /// A `moved` block that is taken out while the state still has the old address, and a new `import` block.
    pub(super) fn statements(&mut self, old: &'c Module, new: &'c Module) {
        for gone in old.moves.iter().filter(|old| new.moves.iter().take(MOST_COMPARED).all(|new| new.from != old.from))
        {
            self.statement("moved", Some(gone.span), None, move |module| module.moves.push(gone.clone()));
        }
        for added in new.imports.iter().filter(|new| old.imports.iter().take(MOST_COMPARED).all(|old| old.to != new.to))
        {
            self.statement("import", None, Some(added.span), move |module| {
                module.imports.retain(|it| it.span != added.span)
            });
        }
    }

    fn statement(&mut self, keyword: &str, was: Option<Span>, at: Option<Span>, undo: impl Fn(&mut Module) + 'c) {
        let draft = self.draft(What::Blocks { are_added: at.is_some() }, keyword, None, was, at);
        self.add(self.undone_by(draft, Undo::InModule(Box::new(undo))));
    }
}
