//! A revision of a git repository, whose files are read one by one as they are asked for.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use bytes::Bytes;
use whyplan_session::Disk;

/// What `--base` names in a repository.
pub struct Revisions {
    pub base: Rc<dyn Disk>,
    /// The commit from which HEAD branched off, if the base has moved on since.
    pub merge_base: Option<Rc<dyn Disk>>,
}

pub fn knows(top: &Path, name: &str) -> bool {
    resolve(top, name).is_ok()
}

/// None outside the top of a repository. A folder that holds only ignored files is not itself ignored.
pub fn ignored_folders(top: &Path) -> HashSet<String> {
    let arguments =
        ["status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules"];
    let listed = top.join(".git").exists().then(|| git(top, &[&["--no-optional-locks"][..], &arguments].concat()).ok());
    let listed = listed.flatten().unwrap_or_default();
    listed.split('\0').filter_map(|entry| entry.strip_prefix("!! ")?.strip_suffix('/')).map(String::from).collect()
}

/// An error says why there is none, to follow "and".
pub fn revisions(top: &Path, name: &str) -> Result<Revisions, String> {
    let or_head = |name: &'_ str| resolve(top, if name.is_empty() { "HEAD" } else { name });
    let open = |id: &str| Revision::open(top, id).map(|revision| Rc::new(revision) as Rc<dyn Disk>);
    let (base, merge_base) = match (name.split_once("..."), name.split_once("..")) {
        (Some((one, other)), _) => {
            let shared = git(top, &["merge-base", &or_head(one)?, &or_head(other)?]);
            (
                shared.map_err(
                    |_| "git finds no commit that the two share. A shallow clone may have to fetch it first",
                )?,
                None,
            )
        }
        (None, range) => {
            let base = range.map_or_else(|| resolve(top, name), |(first, _)| or_head(first))?;
            (base.clone(), git(top, &["merge-base", &base, "HEAD"]).ok().filter(|shared| *shared != base))
        }
    };
    Ok(Revisions { base: open(&base)?, merge_base: merge_base.and_then(|id| open(&id).ok()) })
}

/// The id of the commit, or of the tree if it is no commit.
fn resolve(top: &Path, name: &str) -> Result<String, String> {
    if name.is_empty() || name.starts_with('-') {
        return Err("no git revision".into());
    }
    let object = |name: &str| git(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    // In two steps, since `REVISION:FOLDER` can take no suffix.
    let found =
        object(name).and_then(|id| object(&format!("{id}^{{commit}}")).or_else(|_| object(&format!("{id}^{{tree}}"))));
    found.map_err(|complaint| match complaint.contains("safe.directory") {
        true => {
            "git refuses the repository, since another user owns it. Add it to safe.directory in git's configuration"
                .into()
        }
        false if complaint.is_empty() => {
            "git knows no such revision. A shallow clone may have to fetch it first".into()
        }
        false => format!("git fails: {}", complaint.lines().next().unwrap_or_default().trim_end_matches('.')),
    })
}

struct Revision {
    top: PathBuf,
    id: String,
    /// For each folder, its names as [`Disk::entries`] gives them.
    folders: HashMap<String, Vec<String>>,
    /// Each with its commit, and itself once it was opened.
    submodules: Vec<(String, String, std::cell::OnceCell<Option<Revision>>)>,
    links: Vec<String>,
    reader: RefCell<Option<Child>>,
}

impl Revision {
    /// It lists the names alone, so that a partial clone fetches no file for it.
    fn open(top: &Path, id: &str) -> Result<Revision, String> {
        let listing =
            git(top, &["ls-tree", "-r", "-t", "-z", "--full-tree", id]).map_err(|_| "git cannot read its files")?;
        let (mut folders, mut submodules, mut links) = (HashMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        folders.insert(String::new(), Vec::new());
        for (facts, path) in
            listing.split('\0').filter_map(|entry| entry.split_once('\t')).filter(|it| !it.1.contains('\n'))
        {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let [mode, kind, object] = facts.split(' ').collect::<Vec<_>>()[..] else { continue };
            submodules.extend((kind == "commit").then(|| (path.to_owned(), object.to_owned(), Default::default())));
            links.extend((mode == "120000").then(|| path.to_owned()));
            folders.entry(folder.into()).or_default().push(if kind == "blob" {
                name.into()
            } else {
                format!("{name}/")
            });
        }
        Ok(Revision { top: top.into(), id: id.into(), folders, submodules, links, reader: RefCell::default() })
    }

    /// The submodule that holds a path, if it is checked out and has the commit, and the path inside it.
    fn submodule<'p>(&self, path: &'p str) -> Option<(Option<&Revision>, &'p str)> {
        self.submodules.iter().find_map(|(folder, commit, opened)| {
            let (inner, top) = (inside(path, folder)?, self.top.join(folder));
            let open = || top.join(".git").exists().then(|| Revision::open(&top, commit).ok()).flatten();
            Some((opened.get_or_init(open).as_ref(), inner))
        })
    }

    /// The path with the first link in it followed. None if it has no link, or that leads out of the revision.
    fn followed(&self, path: &str) -> Option<String> {
        let (link, rest) = self.links.iter().find_map(|link| Some((link, inside(path, link)?)))?;
        let (target, folder) = (self.blob(link)?, link.rsplit_once('/').map_or("", |(folder, _)| folder));
        let target = whyplan_session::paths::join(folder, &format!("{}/{rest}", str::from_utf8(&target).ok()?));
        Some(target).filter(|target| !target.starts_with(['/']) && !target.starts_with(".."))
    }

    fn real(&self, path: &str) -> String {
        const MOST_LINKS: usize = 8;
        std::iter::successors(Some(path.to_owned()), |path| self.followed(path))
            .take(MOST_LINKS)
            .last()
            .unwrap_or_default()
    }

    fn blob(&self, path: &str) -> Option<Vec<u8>> {
        let mut reader = self.reader.borrow_mut();
        if reader.is_none() {
            *reader =
                command(&self.top, &["cat-file", "--batch"]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().ok();
        }
        let child = reader.as_mut()?;
        writeln!(child.stdin.as_mut()?, "{}:{path}", self.id).ok()?;
        // git says nothing more until it is asked again, so no byte is left in the buffer.
        let (mut answer, mut header) = (BufReader::new(child.stdout.as_mut()?), String::new());
        answer.read_line(&mut header).ok()?;
        let size: usize = header.trim_end().rsplit(' ').next()?.parse().ok()?;
        let mut content = Vec::new();
        answer.take(size as u64 + 1).read_to_end(&mut content).ok()?;
        content.pop();
        header.contains(" blob ").then_some(content)
    }
}

impl Disk for Revision {
    fn entries(&self, folder: &str) -> Option<Vec<String>> {
        let folder = self.real(folder);
        self.submodule(&folder).map_or_else(|| self.folders.get(&folder).cloned(), |(it, inner)| it?.entries(inner))
    }

    fn read(&self, path: &str) -> Option<Bytes> {
        let path = self.real(path);
        if let Some((submodule, inner)) = self.submodule(&path) {
            return submodule?.read(inner);
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let is_file = self.folders.get(folder)?.iter().any(|entry| entry == name) && !self.links.contains(&path);
        is_file.then(|| self.blob(&path))?.map(Bytes::from)
    }
}

fn inside<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    path.strip_prefix(folder).and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })
}

fn command(top: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(top).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

/// What git prints, or else its complaint.
fn git(top: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = command(top, arguments).output().map_err(|error| format!("it cannot be started ({error})"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
