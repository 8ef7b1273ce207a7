//! The files of one side of a change, by path: those that were given, and those of a checkout, read when asked for.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_sort::Sort;

use crate::File;
use crate::sources::names::{self, join};
use crate::sources::{Shelf, is_source_path};

/// Folders that one walk enters. Links may lead in a circle.
const MOST_FOLDERS: usize = 200_000;

/// A folder on disk, or a git revision. Its paths are normalised, and `""` is its top.
pub trait Disk {
    /// The names in a folder, with a `/` after each that is a folder. None if there is no such folder.
    fn entries(&self, folder: &str) -> Option<Vec<String>>;

    fn read(&self, path: &str) -> Option<Bytes>;

    /// Whether git ignores a folder, as it does the products of a build. Nothing is looked for there.
    fn ignores(&self, _folder: &str) -> bool {
        false
    }
}

/// What the program can read beyond the files that it was given.
#[derive(Clone, Default)]
pub struct Checkout {
    pub now: Option<Rc<dyn Disk>>,
    /// The sources from before.
    pub before: Option<Rc<dyn Disk>>,
    /// The commit from which the branch started, if `before` has moved on since.
    pub merge_base: Option<Rc<dyn Disk>>,
    /// `now` is a git repository, all of which belongs to the user's sources.
    pub is_repository: bool,
    /// The folders of `now` that were given as inputs.
    pub folders: Vec<String>,
    /// Where a file lies in `now`, if that is not what it is named.
    pub paths: FxHashMap<String, String>,
    /// What `-var-file` named, the weakest first. Each is named by its path.
    pub var_files: Vec<File>,
    /// Expressions that the user will ask the values of, and whose files are read too.
    pub expressions: Vec<String>,
}

impl Checkout {
    pub(crate) fn var_file_paths(&self) -> Vec<String> {
        self.var_files.iter().map(|file| names::normalise(&file.name)).collect()
    }
}

#[derive(Default)]
pub struct Tree {
    given: RefCell<BTreeMap<String, Bytes>>,
    /// Those of `given` that were chosen by themselves, so that their folders may hold more.
    singles: RefCell<BTreeSet<String>>,
    disk: Option<Rc<dyn Disk>>,
    /// Files of `disk` that this side does not have.
    absent: FxHashSet<String>,
    /// The folders in which to look for what may lie anywhere.
    searched: Vec<String>,
    everywhere: OnceCell<Vec<String>>,
    /// The paths of what the sources turned out to read.
    used: RefCell<FxHashSet<String>>,
    pub shelf: Rc<Shelf>,
}

impl Tree {
    pub fn now(checkout: &Checkout) -> Tree {
        let is_whole = checkout.is_repository || checkout.now.is_none();
        let searched = if is_whole { vec![String::new()] } else { checkout.folders.clone() };
        let tree = Tree { disk: checkout.now.clone(), searched, ..Tree::default() };
        checkout.var_files.iter().for_each(|file| tree.add(&file.name, file.bytes.clone(), true));
        tree
    }

    /// Another side, which shares what has been parsed.
    pub fn beside(&self, disk: Option<Rc<dyn Disk>>, absent: FxHashSet<String>) -> Tree {
        Tree { disk, absent, searched: vec![String::new()], shelf: self.shelf.clone(), ..Tree::default() }
    }

    /// The same files, of which nothing has been parsed.
    pub fn apart(&self) -> Tree {
        Tree { given: self.given.clone(), disk: self.disk.clone(), ..Tree::default() }
    }

    pub fn add(&self, path: &str, bytes: Bytes, is_single: bool) {
        let path = names::normalise(path);
        self.singles.borrow_mut().extend(is_single.then(|| path.clone()));
        self.given.borrow_mut().insert(path, bytes);
    }

    pub fn is_single(&self, path: &str) -> bool {
        self.singles.borrow().contains(path)
    }

    pub fn has(&self, path: &str) -> bool {
        let (folder, name) = names::split(path);
        self.given.borrow().contains_key(path)
            || self.disk_entries(folder).is_some_and(|entries| entries.iter().any(|entry| entry == name))
    }

    pub fn note_use(&self, path: &str) {
        self.used.borrow_mut().insert(path.into());
    }

    pub fn is_used(&self, path: &str) -> bool {
        self.used.borrow().contains(&names::normalise(path))
    }

    /// Whether a file that it lacks in this folder does not exist.
    pub fn is_whole(&self, folder: &str) -> bool {
        let is_given = || {
            let given = self.given.borrow();
            let mut in_folders = given.keys().filter(|path| !self.is_single(path)).peekable();
            in_folders.peek().is_some() && is_below(folder, &common_folder(in_folders))
        };
        is_inside(folder) && (self.disk.is_some() || is_given())
    }

    /// What Terragrunt's `get_repo_root` gives.
    pub fn top(&self) -> String {
        let given = self.given.borrow();
        let sources = given.keys().filter(|path| is_source_path(path) || path.ends_with(".hcl"));
        if self.disk.is_some() { String::new() } else { common_folder(sources) }
    }

    /// The files directly in a folder that pass a test of their path, in order.
    pub fn files_in(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<File> {
        let paths = self.entries(folder).into_iter().flatten().filter(|name| !name.ends_with('/'));
        paths.map(|name| join(folder, &name)).filter(|it| is_wanted(it)).filter_map(|it| self.file(it)).collect()
    }

    pub fn file(&self, path: String) -> Option<File> {
        let bytes = self.read(&path)?;
        Some(File::new(path, bytes))
    }

    /// The paths of all files in the folders that hold the user's sources.
    pub fn everywhere(&self) -> &[String] {
        self.everywhere.get_or_init(|| {
            let is_ignored =
                |it: &str| !it.contains(".terra") && self.disk.as_ref().is_some_and(|disk| disk.ignores(it));
            let enters = |folder: &str| may_hold_sources(folder) && !is_ignored(folder);
            let mut all: Vec<_> = self.searched.iter().flat_map(|it| walk(self, it, enters)).collect();
            all.extend(self.singles.borrow().iter().cloned());
            all.order();
            all.dedup();
            all
        })
    }

    fn disk_entries(&self, folder: &str) -> Option<Vec<String>> {
        let mut entries = self.disk.as_ref().filter(|_| is_inside(folder))?.entries(folder)?;
        entries.retain(|name| self.absent.is_empty() || !self.absent.contains(&join(folder, name)));
        Some(entries)
    }
}

impl Disk for Tree {
    fn entries(&self, folder: &str) -> Option<Vec<String>> {
        let (given, start) =
            (self.given.borrow(), if folder.is_empty() { String::new() } else { format!("{folder}/") });
        let (mut entries, mut next) = (Vec::new(), start.clone());
        while let Some(rest) = given.range(next..).next().and_then(|(path, _)| path.strip_prefix(&start)) {
            let name = rest.split_inclusive('/').next().unwrap_or(rest);
            // `0` follows `/`, so this passes over all that a folder holds.
            next = name.strip_suffix('/').map_or(format!("{start}{name}\0"), |name| format!("{start}{name}0"));
            entries.extend((!["/", "../"].contains(&name)).then(|| name.to_owned()));
        }
        let on_disk = self.disk_entries(folder);
        let exists = on_disk.is_some() || !entries.is_empty();
        entries.extend(on_disk.into_iter().flatten());
        entries.order();
        entries.dedup();
        exists.then_some(entries)
    }

    fn read(&self, path: &str) -> Option<Bytes> {
        let on_disk = || self.disk.as_ref().filter(|_| is_inside(path) && !self.absent.contains(path))?.read(path);
        self.given.borrow().get(path).cloned().or_else(on_disk)
    }
}

/// The sources of a change may name any path, but must get nothing from outside the checkout, or from git's own files.
fn is_inside(path: &str) -> bool {
    !path.starts_with('/') && !path.contains(':') && path.split('/').all(|name| name != ".." && name != ".git")
}

fn is_below(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn common_folder<'p>(paths: impl Iterator<Item = &'p String>) -> String {
    let shared = |common: Vec<&'p str>, next: Vec<&str>| {
        common.into_iter().zip(next).take_while(|(a, b)| a == b).map(|(name, _)| name).collect()
    };
    paths.map(|path| names::split(path).0.split('/').collect()).reduce(shared).unwrap_or_default().join("/")
}

/// The paths of the files below a folder, in order. `enters` is given the path of each folder inside it.
pub fn walk(disk: &dyn Disk, folder: &str, enters: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = pending.pop() else { break };
        for name in disk.entries(&folder).into_iter().flatten() {
            let path = join(&folder, &name);
            match name.ends_with('/') {
                true => pending.extend(Some(path).filter(|path| enters(path))),
                false => files.push(path),
            }
        }
    }
    files.order();
    files
}

/// Each of Terragrunt's caches may hold a whole repository, so none is entered.
pub fn may_hold_sources(folder: &str) -> bool {
    let (parent, name) = names::split(folder);
    match names::split(parent).1 {
        ".terraform" => name == "modules",
        _ => [".terraform", ".terragrunt-stack"].contains(&name) || !(name.starts_with('.') || name == "node_modules"),
    }
}
