//! What `--base` names: a file, a folder, or a revision of the git repository that holds the inputs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use whyplan_session::paths::{self, Companions, LARGEST_COMPANION};
use whyplan_session::{File, MOST_BYTES, Origin};

use crate::inputs;

pub fn read(base: &Path, inputs: &[PathBuf]) -> Result<Vec<File>, String> {
    let files = match base.to_str() {
        Some("-") if inputs.iter().any(|input| input == "-") => {
            return Err("Standard input can be read only once.".into());
        }
        Some(revision) if revision != "-" && !base.exists() => at_revision(revision, inputs)?,
        _ => inputs::read(&[base.to_owned()], &[])?,
    };
    let as_base = |origin| if origin == Origin::Listing { Origin::BaseListing } else { Origin::Base };
    Ok(files.into_iter().map(|file| File { origin: as_base(file.origin), ..file }).collect())
}

/// The sources of a revision, named from the first folder of the inputs that git knows.
fn at_revision(revision: &str, inputs: &[PathBuf]) -> Result<Vec<File>, String> {
    let unknown = |why: &str| format!("--base {revision} is no file or folder, and {why}.");
    if revision.is_empty() || revision.starts_with('-') {
        return Err(unknown("no git revision"));
    }
    let folders = inputs.iter().filter(|input| input.is_dir()).map(PathBuf::as_path);
    let parents = inputs.iter().filter(|input| input.is_file()).filter_map(|input| input.parent());
    let mut places =
        folders.chain(parents).map(|it| if it == "" { Path::new(".") } else { it }).chain([Path::new(".")]);
    let folder = places.find(|folder| git(folder, &["rev-parse", "--git-dir"], "").is_some());
    let folder = folder.ok_or_else(|| unknown("git finds no repository here"))?;
    // In two steps, since `REVISION:FOLDER` can take no suffix.
    let object = |name: &str| git(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", name], "");
    let named = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim().to_owned();
    let tree = object(revision).and_then(|found| object(&format!("{}^{{tree}}", named(found)))).map(named);
    let tree = tree.ok_or_else(|| unknown("git knows no such revision. A shallow clone may have to fetch it first"))?;
    let failed = || format!("git cannot read the files of {revision}.");
    let here = git(folder, &["rev-parse", "--show-prefix"], "").map(named).ok_or_else(failed)?;
    let listing = git(folder, &["ls-tree", "-r", "-z", "--long", "--full-tree", &tree], "").ok_or_else(failed)?;
    let listing = String::from_utf8_lossy(&listing);
    let entries = listing.split('\0').filter_map(|entry| {
        let (facts, path) = entry.split_once('\t')?;
        Some((path, facts.rsplit(' ').next()?.parse::<usize>().ok()?))
    });
    let entries = entries.filter(|(path, _)| !path.contains('\n') && !paths::is_foreign(path));
    let (sources, others): (Vec<_>, Vec<_>) = entries.partition(|(path, _)| paths::is_source_path(path));
    if sources.iter().map(|(_, size)| size).sum::<usize>() > MOST_BYTES {
        return Err(format!("The revision {revision} holds too many .tf files."));
    }
    // Before a repository's first Terraform, its configuration was empty.
    if sources.is_empty() {
        return Ok(vec![File::new("main.tf", "")]);
    }
    let mut files = contents(folder, &tree, &sources).ok_or_else(failed)?;
    let companions = Companions::named_in(&files);
    let wanted: Vec<_> =
        others.into_iter().filter(|(path, size)| companions.includes(path) && *size <= LARGEST_COMPANION).collect();
    files.extend(contents(folder, &tree, &wanted).ok_or_else(failed)?);
    files.iter_mut().for_each(|file| file.name = paths::relative(&here, &file.name));
    Ok(files)
}

/// Without links that lead out of the revision.
fn contents(folder: &Path, tree: &str, entries: &[(&str, usize)]) -> Option<Vec<File>> {
    let request: String = entries.iter().map(|(path, _)| format!("{tree}:{path}\n")).collect();
    let answer = git(folder, &["cat-file", "--batch", "--follow-symlinks"], &request)?;
    let (mut rest, mut files) = (&answer[..], Vec::new());
    for (path, _) in entries {
        let (header, body) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
        let header = str::from_utf8(header).ok()?.trim_end();
        let size: usize = header.rsplit(' ').next()?.parse().ok()?;
        files.extend(header.contains(" blob ").then_some(File::new(*path, body.get(..size)?.to_vec())));
        rest = body.get(size + 1..)?;
    }
    Some(files)
}

/// What git prints, if it succeeds.
fn git(folder: &Path, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let mut stdin = child.stdin.take()?;
    // git answers while it reads, so one thread would block on a full pipe.
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    });
    output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
