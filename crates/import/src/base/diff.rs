//! Takes a unified diff back from the plan's own sources.
//!
//! A diff names its files from the top of a repository, and a plan names them from its root module. Where one lies in
//! the other is learnt from the files to which the diff applies.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Line, Patch};
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Base, Config, Documents, Plan, Prose, Whereabouts, code, prose, shown_path};
use whyplan_sort::Sort;

use super::{apart, values};
use crate::sources::locate::is_configuration;
use crate::sources::{Sources, earlier, is_misnamed_plan, lock, names};
use crate::tree::{Disk, Tree};
use crate::{File, Intake, paths};

pub(super) const DAMAGED: &str = " is a diff, but it is cut off or damaged. Save it again with git diff.";

/// How the first line of a diff starts.
const STARTS: [&str; 5] = ["diff -", "--- ", "Index: ", "From ", "commit "];

/// The file's text with plain line ends, if it is a diff.
pub(super) fn text_of(file: &File) -> Option<String> {
    let start = &file.bytes[..file.bytes.len().min(4096)];
    let start = encoding_rs::UTF_8.decode(start).0;
    // `git diff --color` starts with a colour. In any other diff an escape belongs to the sources.
    let is_coloured = start.starts_with('\x1b');
    let plain = |text: &str| if is_coloured { anstream::adapter::strip_str(text).collect() } else { text.to_owned() };
    let start = plain(&start);
    // With `--stat`, a line for each file comes first.
    let is_stat = |line: &str| {
        line.split_once(" | ")
            .is_some_and(|(_, rest)| rest.trim_start().starts_with(|it: char| it.is_ascii_digit() || it == 'B'))
    };
    let has_stat = start.lines().next().is_some_and(|line| line.starts_with(' ') && is_stat(line));
    STARTS.iter().find(|each| has_stat || start.trim_start().starts_with(**each))?;
    let text = plain(&encoding_rs::UTF_8.decode(&file.bytes).0).trim_start().replace("\r\n", "\n");
    let is_diff = text.starts_with("diff --git ") || text.contains("\n+++ ") && text.contains("\n@@ -");
    // A plan after a diff must not be hidden from the gate.
    let holds_a_plan = is_misnamed_plan(text.as_bytes()) || text.contains("\nPlan: ") || text.contains("\n{\"");
    (is_diff && !holds_a_plan).then(|| if text.ends_with('\n') { text } else { text + "\n" })
}

fn patches(diff: &str) -> Result<Vec<FilePatch<'_, str>>, ()> {
    let is_git = diff.starts_with("diff --git ") || diff.contains("\ndiff --git ");
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    PatchSet::parse(diff, options).collect::<Result<_, _>>().map_err(drop)
}

pub(super) fn check(diff: &str) -> Result<(), ()> {
    patches(diff).map(drop)
}

/// All that a diff does to one file.
pub(super) struct Change<'d> {
    /// After the change, unless it is deleted.
    pub path: String,
    /// None if it is created.
    old_path: Option<String>,
    is_deleted: bool,
    /// One for each commit, oldest first.
    pub patches: Vec<&'d Patch<'d, str>>,
}

impl Change<'_> {
    fn undone(&self, text: &str) -> Option<String> {
        let undo = |text: String, patch: &&Patch<str>| diffy::apply(&text, &patch.reverse()).ok();
        let old = self.patches.iter().rev().try_fold(text.replace("\r\n", "\n"), undo)?;
        let old = Some(old).filter(|old| self.old_path.is_some() || old.is_empty())?;
        Some(if text.contains("\r\n") { old.replace('\n', "\r\n") } else { old })
    }

    fn is_submodule(&self) -> bool {
        self.old_lines().next().is_some_and(|line| line.starts_with("Subproject commit "))
    }

    /// The lines that it shows of the file as it was.
    fn old_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.patches.iter().rev().flat_map(|patch| patch.hunks()).flat_map(|hunk| hunk.lines());
        lines.filter_map(|line| if let Line::Context(text) | Line::Delete(text) = line { Some(*text) } else { None })
    }
}

fn changes<'d>(patches: &'d [FilePatch<'d, str>]) -> Vec<Change<'d>> {
    let mut changes: BTreeMap<String, Change> = BTreeMap::new();
    for patch in patches {
        let plain = |path: &str| names::normalise(path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path));
        let (old_path, path) = match patch.operation() {
            FileOperation::Create(path) => (None, plain(path)),
            FileOperation::Copy { to, .. } => (Some(String::new()), names::normalise(to)),
            FileOperation::Rename { from, to } => (Some(names::normalise(from)), names::normalise(to)),
            FileOperation::Delete(path) | FileOperation::Modify { modified: path, .. } => {
                (Some(plain(path)), plain(path))
            }
        };
        let first = Change { path: path.clone(), old_path, is_deleted: false, patches: Vec::new() };
        let change = changes.entry(path).or_insert(first);
        change.is_deleted = patch.operation().is_delete();
        change.patches.extend(patch.patch().as_text());
    }
    changes.into_values().collect()
}

pub(super) fn base_of(
    diff: &str,
    now: &Tree,
    plan: &mut Plan,
    warnings: &mut Vec<Prose>,
    intake: &mut Intake,
) -> Result<Base, Prose> {
    let (patches, config) = (patches(diff).unwrap_or_default(), plan.config.clone().unwrap_or_default());
    let (changes, mut files) = (changes(&patches), own_files(&config, now, &intake.documents));
    let (map, root) = (Map::learn(&changes, &files, &config), config.whereabouts.root.clone().unwrap_or_default());
    let mut absent = FxHashSet::default();
    let folders: FxHashSet<&str> = config.folders.values().map(|it| it.trim_end_matches('.')).collect();
    let (mut versions, mut restored, mut misfits) = (config.provider_versions.clone(), Vec::new(), Vec::new());
    for change in &changes {
        let place = map.place(&change.path);
        let is_ours = place.as_ref().is_some_and(|place| folders.contains(names::split(place).0));
        let is_values = whyplan_model::is_tfvars(&change.path);
        let in_tree = place.as_ref().filter(|_| config.whereabouts.is_exact).map(|place| names::join(&root, place));
        absent.extend(in_tree.clone());
        let is_read = |path: &String| shared_end(shown_path(path), &change.path).is_some();
        let holds = |folder: &&str| folder.split('/').any(|name| name == paths::file_name(&change.path));
        if change.is_submodule() && folders.iter().any(holds) {
            return Err(prose![
                "the diff moves the submodule ",
                code(&change.path),
                ", and does not show what that changes."
            ]);
        }
        match place.as_ref().and_then(|place| files.remove(place)) {
            Some(text) => match change.undone(&text).filter(|_| !change.is_deleted) {
                Some(old) => restored.extend(map.old_place(change).map(|place| (place, old))),
                None => misfits.push(code(&change.path)),
            },
            None if change.is_deleted => restored.extend(map.old_place(change).zip(change.undone(""))),
            None if let Some(old) = in_tree.and_then(|it| change.undone(str::from_utf8(&now.read(&it)?).ok()?)) => {
                restored.extend(map.old_place(change).map(|place| (place, old)));
            }
            None if is_values => restored.extend(values::from_hunks(change, now, plan, intake)?),
            None if change.path.ends_with(lock::NAME) && (is_ours || place.is_none()) => {
                versions.extend(lock::versions(change.old_lines()));
            }
            None if paths::is_source_path(&change.path) && !change.path.ends_with("tpl") => {
                let is_namesake = place.is_none() && files.keys().any(|path| shared_end(path, &change.path).is_some());
                let is_hidden = change.path.contains(".tftest.") || paths::file_name(&change.path).starts_with('.');
                misfits.extend(((is_ours || is_namesake) && !is_hidden).then(|| code(&change.path)));
            }
            None if config.whereabouts.unread.iter().any(is_read) => {
                let advice = ", which the sources read, but which was not given. Add the folder of the sources.";
                return Err(prose!["the diff changes ", code(&change.path), advice]);
            }
            None => {}
        }
    }
    if !misfits.is_empty() {
        return Err(prose!["the diff does not lead to its sources, at ", Prose::list(misfits, 5), "."]);
    }
    if restored.is_empty() && map.anchors.is_empty() && versions == config.provider_versions {
        warnings.push(prose!["The diff changes none of the sources of ", code(&plan.name), "."]);
    }
    // What the diff leaves alone is as it is now.
    let tree = now.beside(config.whereabouts.is_exact.then(|| std::rc::Rc::new(now.apart()) as _), absent);
    files.into_iter().chain(restored).for_each(|(path, text)| tree.add(&names::join(&root, &path), text.into(), false));
    let mut base = apart(intake, |intake| {
        let (sources, whereabouts) = match config.whereabouts.unit.clone() {
            Some(unit) if !crate::terragrunt::is_unit(&tree, &unit) => {
                return earlier::EarlierTree::new(tree, Vec::new()).base_of(now, plan, warnings, intake);
            }
            Some(unit) => earlier::in_unit(&tree, unit, intake),
            None => (
                Sources::of_root(&root, None, &tree, intake),
                Whereabouts { root: Some(root), ..Whereabouts::default() },
            ),
        };
        earlier::base_at(&sources, whereabouts, (now, &tree), plan, warnings, intake)
    })?;
    base.config.provider_versions = versions;
    Ok(base)
}

/// The texts of a configuration, by their paths from its root module. Installed modules are in no diff.
fn own_files(config: &Config, now: &Tree, documents: &Documents) -> BTreeMap<String, String> {
    let mut places = FxHashMap::default();
    for (call, folder) in config.folders.iter().filter(|(_, folder)| !folder.contains(".terraform/")) {
        let named = config.modules.get(call).and_then(|module| names::folder_of(module, documents));
        places.extend(named.map(|named| (named, folder)));
    }
    let mut files = BTreeMap::new();
    let of_modules = config.modules.values().flat_map(|module| module.documents()).collect::<FxHashSet<_>>();
    let mut all: Vec<_> = documents
        .iter()
        .filter(|(id, it)| is_configuration(&it.name) && !config.whereabouts.generated.contains(id))
        .collect();
    // Another plan may hold another file of the same name.
    all.order_by_key(|(id, _)| !of_modules.contains(id));
    for (_, document) in all {
        let (folder, name) = names::split(&document.name);
        if let Some(place) = places.get(folder) {
            files.entry(names::join(place, name)).or_insert_with(|| document.text.clone());
        }
    }
    let root = config.whereabouts.root.as_deref();
    for document in config.whereabouts.documents.iter().filter_map(|&id| documents.get(id)) {
        let is_placed = root.is_some() || config.whereabouts.unit.is_some();
        let path = if is_placed {
            names::relative(root.unwrap_or_default(), &document.name)
        } else {
            paths::file_name(&document.name).into()
        };
        files.entry(path).or_insert_with(|| document.text.clone());
    }
    for (path, document) in config.files.iter().filter_map(|(path, id)| Some((path, documents.get(*id)?))) {
        let from_top = || names::relative(root.unwrap_or_default(), &names::join(&now.top(), shown_path(path)));
        files.insert(if path.starts_with('/') { from_top() } else { path.clone() }, document.text.clone());
    }
    files
}

/// How many names two paths end in alike, if one is the end of the other.
fn shared_end(ours: &str, theirs: &str) -> Option<usize> {
    let mut pairs = ours.rsplit('/').take_while(|name| *name != "..").zip(theirs.rsplit('/'));
    pairs.try_fold(0, |count, (one, other)| (one == other).then_some(count + 1))
}

/// From the paths of a diff to paths from the root module.
struct Map {
    /// Folders that are one and the same, as the diff names them and as we do.
    anchors: Vec<(String, String)>,
}

impl Map {
    fn learn(changes: &[Change], files: &BTreeMap<String, String>, config: &Config) -> Map {
        let mut by_name: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        files.iter().for_each(|file| by_name.entry(paths::file_name(file.0)).or_default().push(file));
        let mut fits = Vec::new();
        for change in changes.iter().filter(|change| !change.is_deleted) {
            for (path, text) in by_name.get(paths::file_name(&change.path)).into_iter().flatten() {
                let is_values = whyplan_model::is_tfvars(path);
                let depth = shared_end(path, &change.path).or(is_values.then_some(0));
                let depth = depth.filter(|_| change.undone(text).is_some());
                fits.extend(depth.map(|depth| (Reverse(depth), names::split(&change.path).0, names::split(path).0)));
            }
        }
        // A deleted file applies to nothing, but its folder may have a name that tells.
        for folder in changes.iter().filter(|it| it.is_deleted).map(|change| names::split(&change.path).0) {
            let named = config.folders.values().filter(|ours| *ours != "." && !folder.is_empty());
            fits.extend(
                named.filter_map(|ours| {
                    Some((Reverse(shared_end(ours, folder).filter(|it| *it > 0)?), folder, &ours[..]))
                }),
            );
        }
        fits.order();
        let mut map = Map { anchors: Vec::new() };
        let (mut theirs, mut ours) = (FxHashSet::default(), FxHashSet::default());
        for (_, their, our) in fits {
            if !theirs.contains(their) && !ours.contains(our) {
                theirs.insert(their);
                ours.insert(our);
                map.anchors.push((their.into(), our.into()));
            }
        }
        // With nothing else to go by, the topmost configuration that only loses files is the root module.
        let mut sources: Vec<_> = changes.iter().filter(|change| paths::is_source_path(&change.path)).collect();
        sources.order_by_key(|change| (change.path.matches('/').count(), change.is_deleted));
        let emptied = sources.first().filter(|change| change.is_deleted && map.anchors.is_empty());
        map.anchors.extend(emptied.map(|change| (names::split(&change.path).0.into(), String::new())));
        map
    }

    /// By the nearest anchor. None if there is none.
    fn place(&self, path: &str) -> Option<String> {
        let ways = self.anchors.iter().map(|(their, our)| (names::relative(their, path), our));
        let (way, our) = ways.min_by_key(|(way, _)| (way.matches("../").count(), way.matches('/').count()))?;
        Some(names::join(our, &way))
    }

    /// None if the change makes the file.
    fn old_place(&self, change: &Change) -> Option<String> {
        self.place(change.old_path.as_ref().filter(|path| !path.is_empty())?)
    }
}
