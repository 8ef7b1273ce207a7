//! The files of a session: adding more, and telling what became of each.

use std::collections::{HashMap, HashSet};

use whyplan_import::is_base;
use whyplan_model::{LedgerEntry, Outcome, Prose, code, counted, prose};
use whyplan_protocol::{Capped, FileGroup, FileRow, Notice, Rearrangement, Remedy, Stage, Tone};

use crate::{Checkout, File, Origin, Refusal, Session, paths};

const MOST_ROWS: usize = 200;

/// Files that a notice tells of before it counts the rest.
const MOST_TOLD: usize = 2;

const GROUPS: [(Outcome, &str, Option<Tone>); 5] = [
    (Outcome::Unread, "Not read in full", Some(Tone::Danger)),
    (Outcome::Unused, "Not used", Some(Tone::Warning)),
    (Outcome::Joined, "Taken for a copy", Some(Tone::Note)),
    (Outcome::Read, "Read", None),
    (Outcome::Irrelevant, "Passed over", None),
];

impl Session {
    /// Reads more files together with those that are loaded. It refuses them if none is of use, and then nothing has
    /// changed.
    pub fn add(&mut self, files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<Option<Notice>, Refusal> {
        self.add_undoably(files, progress).map(|(notice, _)| notice)
    }

    /// Also gives the session as it was, if one of its files had to give way to a different one.
    pub(crate) fn add_undoably(
        &mut self,
        files: Vec<File>,
        progress: &mut dyn FnMut(Stage),
    ) -> Result<(Option<Notice>, Option<Session>), Refusal> {
        let kept: HashSet<_> =
            self.kept_beside(&files).into_iter().map(|file| (file.name, file.origin == Origin::Base)).collect();
        let gone: Vec<_> =
            self.files.iter().filter(|old| !kept.contains(&(old.name.clone(), old.origin == Origin::Base))).collect();
        let replaces = self.kept_beside(&files).len() < self.files.len();
        let lost = gone.iter().filter(|old| !files.iter().any(|new| new.bytes == old.bytes));
        let lost = Prose::list(lost.map(|old| code(self.analysis.bundle().secrets.mask(&old.name))), MOST_TOLD);
        // A diff can be judged only beside the sources, which may come next.
        let awaits_sources =
            files.iter().all(is_base) && !self.analysis.bundle().plans.iter().any(crate::supposed::is_plannable);
        let joined = self.with(files, progress)?;
        let known: HashSet<_> = self.entries().iter().map(|entry| (&entry.name, &entry.note)).collect();
        let fresh: Vec<_> = joined.entries().iter().filter(|it| !known.contains(&(&it.name, &it.note))).collect();
        let has = |outcomes: &[Outcome]| fresh.iter().any(|entry| outcomes.contains(&entry.outcome));
        let is_of_use = joined.plan_count() > self.plan_count()
            || has(&[Outcome::Read, Outcome::Joined])
            || fresh.is_empty()
            || awaits_sources && !replaces && !has(&[Outcome::Unread])
            || replaces && !has(&[Outcome::Unread, Outcome::Unused]);
        if !is_of_use {
            return Err(Refusal(prose![told(&fresh), " What was open stays as it was."]));
        }
        let notice = joined.notice(&fresh);
        let before = std::mem::replace(self, joined);
        if lost.is_empty() {
            return Ok((notice, None));
        }
        let text = prose!["The new files took the place of ", lost, ". ", notice.map(|it| it.text).unwrap_or_default()];
        Ok((Some(Notice { text, remedies: vec![Remedy::Rearrange(Rearrangement::Undo)] }), Some(before)))
    }

    /// A session of these files and those that are loaded.
    pub fn with(&self, files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<Session, Refusal> {
        Session::open([self.kept_beside(&files), files].concat(), progress)
    }

    /// A second `plan.json` is another plan, but a second `main.tf` is the same file, edited.
    fn kept_beside(&self, files: &[File]) -> Vec<File> {
        let (earlier, own): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_base(file));
        let by_name: HashMap<&str, &File> = own.into_iter().map(|file| (file.name.as_str(), file)).collect();
        let is_superseded = |old: &File| {
            if is_base(old) {
                return !earlier.is_empty();
            }
            let is_source = old.origin == Origin::AmongSources || paths::is_source_path(&old.name);
            by_name.get(old.name.as_str()).is_some_and(|new| {
                is_source || new.bytes == old.bytes && !matches!(new.origin, Origin::AmongSources | Origin::AnotherRun)
            })
        };
        self.files.iter().filter(|old| !is_superseded(old)).cloned().collect()
    }

    pub(crate) fn holds(&self, file: &File) -> bool {
        self.files.iter().any(|own| own.bytes == file.bytes)
    }

    /// Takes the last file of this name for a plan of its own.
    pub fn take_for_another_run(&mut self, name: &str, progress: &mut dyn FnMut(Stage)) -> Result<(), Refusal> {
        let mut files = self.files.clone();
        files
            .iter_mut()
            .rev()
            .filter(|file| known_names(file).any(|own| own == name))
            .take(1)
            .for_each(|it| it.origin = Origin::AnotherRun);
        *self = Session::open(files, progress)?;
        Ok(())
    }

    /// It refuses if the other files are nothing without that one, and then nothing has changed.
    pub fn remove(&mut self, name: &str, progress: &mut dyn FnMut(Stage)) -> Result<(), Refusal> {
        let named = self.files.iter().zip(named_from_top(&self.files, &Checkout::default()));
        *self =
            Session::open(named.filter(|(_, it)| it.name != name).map(|(file, _)| file.clone()).collect(), progress)?;
        Ok(())
    }

    /// Exchanges two plans in time, until files are added.
    pub fn swap(&mut self, plans: (usize, usize), progress: &mut dyn FnMut(Stage)) -> Result<(), Refusal> {
        *self =
            Session::read(&Checkout::default(), self.files.clone(), [&self.swaps[..], &[plans]].concat(), progress)?;
        Ok(())
    }

    pub fn plan_count(&self) -> usize {
        self.analysis.bundle().plans.len()
    }

    /// About the files that it was opened with, if some were passed over or joined.
    pub fn opening_notice(&self) -> Option<Notice> {
        self.notice(&self.entries().iter().collect::<Vec<_>>())
    }

    pub(crate) fn file_groups(&self) -> Vec<FileGroup> {
        let group = |(outcome, title, tone): (Outcome, &str, Option<Tone>)| {
            let entries = self.entries().iter().filter(|entry| entry.outcome == outcome);
            let row = |entry: &LedgerEntry| FileRow {
                text: entry.sentence(),
                remedy: self.remedy(entry).or_else(|| self.removal(entry)),
            };
            FileGroup { title: title.into(), tone, files: Capped::new(entries, MOST_ROWS, row) }
        };
        GROUPS.into_iter().map(group).filter(|group| group.files.total() > 0).collect()
    }

    fn entries(&self) -> &[LedgerEntry] {
        &self.analysis.bundle().ledger.entries
    }

    /// What is unread or unused has a warning of its own.
    fn notice(&self, fresh: &[&LedgerEntry]) -> Option<Notice> {
        if let Some((entry, remedy)) = fresh.iter().find_map(|entry| Some((entry, self.remedy(entry)?))) {
            return Some(Notice { text: entry.sentence(), remedies: vec![remedy] });
        }
        let chosen = self.files.iter().filter(|file| matches!(file.origin, Origin::Dropped | Origin::AmongSources));
        let chosen: HashSet<&str> = chosen.flat_map(known_names).collect();
        let is_stray = |entry: &&LedgerEntry| entry.outcome == Outcome::Irrelevant && chosen.contains(&*entry.name);
        let strays: Vec<_> = fresh.iter().copied().filter(is_stray).collect();
        (!strays.is_empty())
            .then(|| Notice { text: prose!["Passed over: ", told(&strays)], remedies: vec![Remedy::ShowFiles] })
    }

    fn removal(&self, entry: &LedgerEntry) -> Option<Remedy> {
        let is_one_of_several =
            self.files.len() > 1 && self.files.iter().flat_map(known_names).any(|name| name == entry.name);
        is_one_of_several.then(|| Remedy::Rearrange(Rearrangement::Remove(entry.name.clone())))
    }

    fn remedy(&self, entry: &LedgerEntry) -> Option<Remedy> {
        let is_own_file = || self.files.iter().flat_map(known_names).any(|name| name == entry.name);
        let remedy = || Remedy::Rearrange(Rearrangement::AnotherRun(entry.name.clone()));
        (entry.outcome == Outcome::Joined && is_own_file()).then(remedy)
    }
}

/// Without the name of a dropped folder that holds all the others, so that a patch applies inside it.
pub(crate) fn named_from_top(files: &[File], checkout: &Checkout) -> Vec<File> {
    let is_in_folder = |file: &File| matches!(file.origin, Origin::Found | Origin::AmongSources);
    let mut tops = files.iter().filter(|it| is_in_folder(it)).map(|it| it.name.split_once('/').map(|(top, _)| top));
    // Beside loose sources, a folder is one of their modules.
    let is_alone = !files.iter().any(|file| file.origin == Origin::Dropped && paths::is_source_path(&file.name));
    let top =
        tops.next().flatten().filter(|&top| checkout.now.is_none() && is_alone && tops.all(|other| other == Some(top)));
    let named = |file: &File| match top.filter(|_| is_in_folder(file)) {
        Some(top) => File { name: file.name[top.len() + 1..].into(), ..file.clone() },
        None => file.clone(),
    };
    files.iter().map(named).collect()
}

/// The ledger may have a file's name without its top folder.
fn known_names(file: &File) -> impl Iterator<Item = &str> {
    [file.name.as_str()].into_iter().chain(file.name.split_once('/').map(|(_, inside)| inside))
}

/// The gravest few, and a count of the rest.
fn told(entries: &[&LedgerEntry]) -> Prose {
    let gravest = entries.iter().map(|entry| entry.outcome).min();
    let shown = entries.iter().filter(|entry| Some(entry.outcome) == gravest).take(MOST_TOLD);
    let sentences: Vec<Prose> = shown.map(|entry| entry.sentence()).collect();
    let rest = Some(entries.len() - sentences.len()).filter(|&more| more > 0);
    let rest = rest.map(|more| prose!["And ", counted(more, "more file"), "."]);
    sentences.into_iter().chain(rest).reduce(|first, next| prose![first, " ", next]).unwrap_or_default()
}
