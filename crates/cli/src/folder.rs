//! A folder on disk, from which the sources take what they read.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use whyplan_session::{Disk, MOST_BYTES, paths};
use whyplan_sort::Sort;

pub struct Folder {
    /// Its real path.
    pub top: PathBuf,
    ignored: OnceCell<HashSet<String>>,
}

impl Folder {
    pub fn new(top: PathBuf) -> Folder {
        Folder { top, ignored: OnceCell::new() }
    }
}

impl Disk for Folder {
    fn entries(&self, folder: &str) -> Option<Vec<String>> {
        let here = self.top.join(folder);
        let name = |entry: fs::DirEntry| {
            let (name, mut kind) = (entry.file_name().into_string().ok()?, entry.file_type().ok()?);
            if kind.is_symlink() {
                let target = entry.path().canonicalize().ok()?;
                // A link to a folder around it would lead in a circle.
                kind = Some(target.metadata().ok()?.file_type())
                    .filter(|_| here.canonicalize().is_ok_and(|it| !it.starts_with(&target)))?;
            }
            if kind.is_dir() { Some(name + "/") } else { kind.is_file().then_some(name) }
        };
        Some(fs::read_dir(&here).ok()?.flatten().filter_map(name).collect())
    }

    /// A change could add a link to any file of the machine that runs whyplan, so only a source may lie elsewhere.
    fn read(&self, path: &str) -> Option<Bytes> {
        let real = self.top.join(path).canonicalize().ok()?;
        let is_inside = real.strip_prefix(&self.top).is_ok_and(|inner| inner.iter().all(|name| name != ".git"));
        let is_source = real.to_str().is_some_and(|real| paths::is_source_path(real) || real.ends_with(".hcl"));
        let is_fit = real.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES as u64);
        ((is_inside || is_source) && is_fit).then(|| fs::read(real).ok())?.map(Bytes::from)
    }

    fn ignores(&self, folder: &str) -> bool {
        self.ignored.get_or_init(|| crate::git::ignored_folders(&self.top)).contains(folder)
    }
}

/// The saved plans below a folder, in order. Terragrunt keeps its own in its cache.
pub fn saved_plans(top: &Path) -> Vec<PathBuf> {
    let enters =
        |folder: &str| ![".git", ".terraform", "node_modules"].contains(&folder.rsplit('/').next().unwrap_or(folder));
    // A saved plan is a zip whose first member is named `tfplan`.
    let is_saved_plan = |path: &PathBuf| {
        let mut start = [0; 36];
        let is_read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        is_read && start.starts_with(b"PK\x03\x04") && start[26..28] == [6, 0] && start.ends_with(b"tfplan")
    };
    let all = paths::walk(&Folder::new(top.into()), "", enters);
    let mut plans: Vec<_> = all.into_iter().map(|path| top.join(path)).filter(is_saved_plan).collect();
    plans.order();
    plans
}
