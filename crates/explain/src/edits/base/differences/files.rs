//! Differences outside the `.tf` files: in what functions read, and in what Terragrunt does.

use rustc_hash::FxHashSet;
use whyplan_model::{Argument, Config, Span, Str, Target, decoded_local, is_within, local_label, shown_path};

use super::{Difference, Finder, Reach};
use crate::HopKind;
use crate::edits::What;
use crate::edits::base::places::Places;
use crate::edits::base::undo::Undo;
use crate::edits::libraries::version_in;

impl<'c> Finder<'c> {
    pub(super) fn files(&mut self) {
        let (old, new) = (self.old.config, self.new.config);
        let text = |id| self.new.documents.get(id).map_or("", |document| &document.text);
        let upgrades = self.found.iter().filter(|it| matches!(it.draft.what, What::Upgraded { .. }));
        let folders: Vec<_> = upgrades.filter_map(|it| new.folders.get(&it.draft.names[0])).collect();
        let is_upgraded =
            |path: &str| folders.iter().any(|it| is_within(&path.replace('/', "."), &it.replace('/', ".")));
        self.path.clear();
        for (path, &now) in new.files.iter().filter(|(path, _)| !is_upgraded(path)) {
            let Some(&then) = old.files.get(path).filter(|&&then| !text(then).lines().eq(text(now).lines())) else {
                continue;
            };
            let [was, at] = [then, now].map(|document| Span { document, start: 0, end: text(document).len() });
            let [was, at] = [(at, was), (was, at)].map(|(from, to)| Places::first_change(self.new.documents, from, to));
            let mut draft = self.draft(What::Suspected, shown_path(path), Some(HopKind::File), Some(was), Some(at));
            draft.is_told_by_parts = [old, new].iter().all(|config| is_decoded(config, path));
            let undo = Undo::InConfig(Box::new(move |config| _ = config.files.insert(path.clone(), then)));
            self.add(Difference { reach: vec![Reach::File(shown_path(path).into())], ..self.undone_by(draft, undo) });
        }
        for (pattern, now) in new.searches.iter().filter(|(pattern, _)| !is_upgraded(pattern)) {
            let Some(then) = old.searches.get(pattern).filter(|then| *then != now) else { continue };
            let (added, gone): (Vec<_>, Vec<_>) = (now.difference(then).collect(), then.difference(now).collect());
            let start =
                |config: &Config, path: &&String| Some(Span { document: *config.files.get(*path)?, start: 0, end: 0 });
            let what = match (&added[..], &gone[..]) {
                ([_], [_]) => What::Renamed,
                (_, []) | ([], _) => What::Blocks { are_added: gone.is_empty() },
                _ => What::Suspected,
            };
            let mut draft = self.draft(what, shown_path(pattern), None, None, None);
            if !matches!(draft.what, What::Suspected) {
                draft.names = added.iter().chain(&gone).map(|path| shown_path(path).into()).collect();
            }
            draft.at = added.iter().filter_map(|path| start(new, path)).collect();
            draft.was = gone.iter().filter_map(|path| start(old, path)).collect();
            let undo =
                Undo::InConfig(Box::new(move |config| _ = config.searches.insert(pattern.clone(), then.clone())));
            self.add(Difference {
                reach: vec![Reach::File(shown_path(pattern).into())],
                ..self.undone_by(draft, undo)
            });
        }
    }

    pub(super) fn terragrunt(&mut self) {
        self.join_generated();
        if let Some((old, new)) = other_sources(self.old.config, self.new.config) {
            let version = |source: &Argument| version_in(source.expr.as_literal()?.as_str()?).map(Str::from);
            let versions = version(old).zip(version(new)).filter(|(old, new)| old != new);
            let draft = self.draft(What::Upgraded { versions }, "terraform.source", None, old.span, new.span);
            self.found.push(Difference { reach: vec![Reach::Everything], ..self.undone_by(draft, Undo::Impossible) });
        }
    }

    /// Nobody edits a file that Terragrunt generates: what differs in it follows from the edits that it is made from.
    fn join_generated(&mut self) {
        let generated = [self.old, self.new].map(|program| &program.config.whereabouts.generated);
        let is_generated = |it: &mut Difference| {
            it.draft.at.iter().chain(&it.draft.was).any(|span| generated.iter().any(|all| all.contains(&span.document)))
        };
        let Some(locals) = self.new.config.modules.get("").map(|root| &root.locals) else { return };
        let mut pending: Vec<_> = locals.keys().filter(|name| name.starts_with("generate.")).cloned().collect();
        let mut labels = FxHashSet::default();
        while let Some(name) = pending.pop() {
            let references = locals.get(&name).filter(|_| labels.insert(name.clone())).map(|it| it.expr.references());
            pending.extend(references.into_iter().flatten().filter_map(|it| match it.target {
                Target::Local(name) => Some(name),
                _ => None,
            }));
        }
        let is_maker = |it: &Difference| {
            let holds = |name: &Str| {
                locals[name].span.or(locals[name].expr.span).is_some_and(|whole| {
                    it.draft
                        .at
                        .iter()
                        .any(|at| at.document == whole.document && (whole.start..=whole.end).contains(&at.start))
                })
            };
            labels.iter().any(|name| it.draft.names[0] == local_label(name) || holds(name))
        };
        if !self.found.iter().any(is_maker) || !self.found.iter_mut().any(is_generated) {
            return;
        }
        let effects: Vec<_> = self.found.extract_if(.., is_generated).collect();
        let makers: Vec<_> = self.found.extract_if(.., |it| is_maker(it)).collect();
        let is_own_line = makers.iter().all(|it| it.draft.names[0].starts_with("generate."));
        let told = effects.first().filter(|_| is_own_line && effects.len() == 1).map(|it| it.draft.clone());
        let count = makers.len();
        let joined = makers.into_iter().chain(effects).enumerate().reduce(|(_, mut first), (at, mut next)| {
            first.draft.at.extend(next.draft.at.iter().filter(|_| at < count));
            first.new_keys.append(&mut next.new_keys);
            first.old_keys.append(&mut next.old_keys);
            first.undo.append(&mut next.undo);
            first.reach.append(&mut next.reach);
            (0, first)
        });
        self.found.extend(joined.map(|(_, mut joined)| {
            if let Some(told) = told {
                (joined.draft.what, joined.draft.names) = (told.what, told.names);
            }
            joined
        }));
    }
}

/// Terragrunt's `terraform.source` on both sides, if it names another module there, which is not at hand.
pub(in crate::edits::base) fn other_sources<'c>(
    old: &'c Config,
    new: &'c Config,
) -> Option<(&'c Argument, &'c Argument)> {
    let old = old.whereabouts.source.as_ref()?;
    Some((old, new.whereabouts.source.as_ref().unwrap_or(old))).filter(|_| new.whereabouts.source.as_ref() != Some(old))
}

fn is_decoded(config: &Config, path: &str) -> bool {
    let has = |function: &&str| {
        config.modules.get("").is_some_and(|it| it.locals.contains_key(&decoded_local(path, function)))
    };
    ["yamldecode", "jsondecode", "csvdecode"].iter().any(has)
}
