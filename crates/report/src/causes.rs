//! A cause as every medium tells it: the edit, its evidence, and what it does.

use whyplan_explain::{Outside, Proof};
use whyplan_model::diff::{RunKind, runs};
use whyplan_model::{Instance, InstanceId, Prose, Span, counted};
use whyplan_protocol::{Action, Capped, Cause, Hop, IdleEdit, Piece, Sign, Tally, TextLine, number};

use crate::brevity::Named;
use crate::overview::MOST_LISTED;
use crate::{Explained, names};

const MOST_PLACES: usize = 20;
const MOST_EDIT_LINES: usize = 14;
/// Of each side of an edit.
const MOST_COMPARED_LINES: usize = 200;

impl<'a> Explained<'a> {
    pub(crate) fn cause(self, id: usize, cause: &whyplan_explain::Cause) -> Cause {
        let tally = |is_counted: fn(bool) -> bool| {
            names::tally(cause.effects.iter().filter(|it| is_counted(it.is_shared)).map(|it| it.action))
        };
        let (all, alone, shared) = (tally(|_| true), tally(|is_shared| !is_shared), tally(|is_shared| is_shared));
        let rivals = cause.rivals.iter().take(MOST_PLACES);
        let mut named = Named::default();
        Cause {
            id,
            title: named.shorten(&cause.title),
            detail: named.shorten(&cause.detail),
            subject: cause
                .setting
                .as_ref()
                .map_or_else(|| names::label(self.plan, &cause.roots), |hop| hop.name.to_string()),
            root: cause.roots.iter().min_by_key(|&&id| self.explanation.is_led_to(id)).map(|&root| self.resource(root)),
            place: self.place(self.edit_span(cause)),
            places: cause.at.iter().take(MOST_PLACES).filter_map(|&span| self.place(Some(span))).collect(),
            edit: if is_shown_by_sources(cause) { self.edit_lines(&cause.was, &cause.at) } else { Vec::new() },
            written: None,
            evidence: cause.evidence.name().into(),
            grounds: match self.lacks_new_side(&cause.was, &cause.at) {
                true => whyplan_model::prose![
                    grounds(cause),
                    " It is in a ",
                    whyplan_model::code(".tfvars"),
                    " file, which a saved plan does not hold: add that file to see its line."
                ],
                false => grounds(cause).into(),
            },
            rivals: rivals.map(|rival| Hop { name: rival.name.clone(), place: self.place(rival.at) }).collect(),
            outside: cause.outside.map(|outside| {
                let root = cause.roots.first().filter(|_| outside == Outside::ProviderUpgrade);
                let versions = root.and_then(|&root| self.plan.provider_upgrade(&self.plan[root].address));
                versions.map_or_else(
                    || reason(outside).into(),
                    |[old, new]| format!("{}, from {old} to {new}", reason(outside)).into(),
                )
            }),
            effect: doings(&all).into(),
            sharing: sharing(&alone, &shared),
            tally: all,
            alone,
            shared,
        }
    }

    pub(crate) fn idle_edits(self) -> Capped<IdleEdit> {
        Capped::new(&self.explanation.idle_edits, MOST_LISTED, |edit| IdleEdit {
            title: edit.title.clone(),
            place: self.place(edit.at.first().copied()),
            edit: self.edit_lines(&edit.was, &edit.at),
        })
    }

    /// The changes to which something other than an edit leads.
    pub fn not_from_this_change(self) -> impl Iterator<Item = &'a Instance> {
        self.changes_of(|cause| cause.outside.is_some())
    }

    /// The changes of which it is not proven whether an edit leads to them.
    pub fn unproven(self) -> impl Iterator<Item = &'a Instance> {
        self.changes_of(|cause| cause.outside.is_none() && !is_shown_by_sources(cause))
    }

    /// The sources from before were given, and fit the plan. An explanation warns only of those that do not.
    pub fn uses_base(self) -> bool {
        self.plan.base.is_some() && self.explanation.warnings.is_empty()
    }

    fn changes_of(self, is_chosen: fn(&whyplan_explain::Cause) -> bool) -> impl Iterator<Item = &'a Instance> {
        let causes = self.explanation.causes.iter().filter(move |cause| is_chosen(cause));
        causes.flat_map(|cause| &cause.changes).map(move |&id| &self.plan[id])
    }

    pub(crate) fn edit_span(self, cause: &whyplan_explain::Cause) -> Option<Span> {
        let of_root = || {
            let root = *cause.roots.first()?;
            let chain = || whyplan_explain::chain(self.bundle(), self.plan, self.explanation, root);
            let written = || chain().iter().find(|step| step.instance == root && step.edge.is_none())?.span;
            self.library_of(root).map_or_else(written, |library| library.span)
        };
        cause.at.first().copied().or(cause.setting.as_ref().and_then(|hop| hop.span)).or_else(of_root)
    }

    /// Of an instance's causes, one that alone would do to it what the plan does; an edit before any other.
    pub(crate) fn main_cause(self, id: InstanceId) -> Option<&'a whyplan_explain::Cause> {
        let causes = self.explanation.story(id).causes.iter().take(MOST_PLACES).map(|&at| &self.explanation.causes[at]);
        causes.min_by_key(|cause| {
            let effect = cause.changes.binary_search(&id).ok().and_then(|at| cause.effects.get(at));
            (effect.is_some_and(|effect| effect.action != self.plan[id].action), cause.outside.is_some())
        })
    }

    pub(crate) fn library_of(self, id: InstanceId) -> Option<&'a whyplan_explain::Library> {
        self.library_around(&self.plan[id].address.module_call())
    }

    pub(crate) fn library_around(self, call: &str) -> Option<&'a whyplan_explain::Library> {
        self.explanation.libraries.iter().find(|library| whyplan_model::is_within(call, &library.call))
    }

    /// A saved plan holds no `.tfvars` file, so the new side of an edit there is only the variable's declaration.
    fn lacks_new_side(self, was: &[Span], at: &[Span]) -> bool {
        let is_tfvars = |span: &Span| {
            self.bundle().documents.get(span.document).is_some_and(|it| whyplan_model::is_tfvars(&it.name))
        };
        was.iter().any(is_tfvars) && !at.is_empty() && !at.iter().any(is_tfvars)
    }

    /// Empty unless the sources from before are known.
    fn edit_lines(self, was: &[Span], at: &[Span]) -> Vec<TextLine> {
        let is_unseen = was.is_empty() && self.plan.base.is_none() || self.lacks_new_side(was, at);
        if is_unseen || self.secrets().hides_all_values() {
            return Vec::new();
        }
        let (old, new) = (self.side_of_edit(was, at), self.side_of_edit(at, was));
        let texts = |lines: &[Vec<Piece>]| -> Vec<String> {
            lines.iter().map(|line| line.iter().map(|piece| piece.text.as_str()).collect()).collect()
        };
        let (old_texts, new_texts) = (texts(&old), texts(&new));
        let line = |sign, pieces: &Vec<Piece>| TextLine { sign, pieces: pieces.clone() };
        // Two secrets read alike once they are masked.
        let mut lines: Vec<_> = if old_texts == new_texts {
            old.iter().map(|it| line(Sign::Removed, it)).chain(new.iter().map(|it| line(Sign::Added, it))).collect()
        } else {
            let changed = runs(&old_texts, &new_texts).into_iter().filter(|run| run.kind != RunKind::Same);
            let sides = changed.flat_map(|run| [(Sign::Removed, &old[run.before]), (Sign::Added, &new[run.after])]);
            sides.flat_map(|(sign, lines)| lines.iter().map(move |it| line(sign, it))).collect()
        };
        if lines.len() > MOST_EDIT_LINES + 1 {
            lines.truncate(MOST_EDIT_LINES);
            lines.push(line(Sign::Same, &vec![Piece { text: "… and more lines".into(), marked: false }]));
        }
        lines
    }

    /// An empty span stands for its line only where the other side is part of a line, such as one item of a list.
    fn side_of_edit(self, spans: &[Span], others: &[Span]) -> Vec<Vec<Piece>> {
        let is_inside_a_line = others.first().is_some_and(|other| {
            let before = self.bundle().documents.get(other.document).and_then(|it| it.text.get(..other.start));
            before.and_then(|text| text.rsplit('\n').next()).is_some_and(|start| !start.trim().is_empty())
        });
        let shown = spans.iter().take(MOST_PLACES).filter(|span| span.start < span.end || is_inside_a_line);
        let mut seen = rustc_hash::FxHashSet::default();
        let lines = shown.flat_map(|&span| self.analysis.lines_at(span).map(move |line| (span.document, line)));
        let distinct = lines.filter(|(document, line)| seen.insert((*document, line.number)));
        distinct.take(MOST_COMPARED_LINES).map(|(_, line)| line.pieces).collect()
    }
}

/// Any other cause has a place too, but nothing was edited there.
fn is_shown_by_sources(cause: &whyplan_explain::Cause) -> bool {
    cause.evidence == Proof::Proven && cause.outside.is_none()
}

fn grounds(cause: &whyplan_explain::Cause) -> &'static str {
    match cause.evidence {
        Proof::Proven if cause.outside.is_some() => "Proven: no edit of the sources leads to it.",
        Proof::Proven if !cause.was.is_empty() => "Proven: the sources from before show this edit.",
        Proof::Proven => "Proven: the input shows it.",
        Proof::Replayed => "Replayed: the old value was worked out, and with it the configuration gives the old state.",
        Proof::Inferred => "Inferred: this fits the changes, but the input does not prove it.",
    }
}

fn reason(outside: Outside) -> &'static str {
    match outside {
        Outside::Drift => "drift",
        Outside::Lookup => "a data source has a new answer",
        Outside::ProviderUpgrade => "likely from a provider upgrade",
        Outside::Unapplied => "likely an earlier change that was never applied",
        Outside::Behind => "the branch is behind its base, and would undo a later edit there",
        Outside::Run => "from this run, not from the code",
    }
}

/// `replaces 47 resources and updates 8`
pub fn doings(tally: &Tally) -> String {
    let doing = |(position, &(action, count)): (usize, &(Action, usize))| {
        let needs_noun = position == 0 || matches!(tally[position - 1].0, Action::Read | Action::Invoke);
        let resources = if needs_noun { counted(count, "resource") } else { number(count) };
        Prose::from(match action {
            Action::Delete => format!("destroys {resources}"),
            Action::Replace => format!("replaces {resources}"),
            Action::Forget => format!("forgets {resources}"),
            Action::Update => format!("updates {resources}"),
            Action::Create => format!("creates {resources}"),
            Action::Read => format!("defers {}", counted(count, "read")),
            Action::Invoke => format!("invokes {}", counted(count, "action")),
            Action::Unrecognised => format!("does something unknown to {resources}"),
            Action::NoOp => format!("moves or imports {resources}"),
        })
    };
    Prose::list(tally.iter().enumerate().map(doing), tally.len()).to_string()
}

fn sharing(alone: &Tally, shared: &Tally) -> Option<Prose> {
    let sentence = match (alone.is_empty(), shared.is_empty()) {
        (_, true) => return None,
        (true, _) => "Each of its changes has another cause too.".to_owned(),
        _ => format!("Alone, it {}. With other causes, it {}.", doings(alone), doings(shared)),
    };
    Some(sentence.into())
}
