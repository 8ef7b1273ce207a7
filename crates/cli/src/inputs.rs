//! From arguments to files, and to the checkout that they lie in.

use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use whyplan_session::paths::{self, TERRAGRUNT_CACHE};
use whyplan_session::{Checkout, Disk, File, MOST_BYTES, Origin};

use crate::folder::{Folder, saved_plans};
use crate::git;

/// Reading stops here, so that an endless pipe ends.
const LARGEST_INPUT: u64 = MOST_BYTES as u64;

pub struct Inputs {
    pub files: Vec<File>,
    pub checkout: Checkout,
    /// The folder from which the sources are named: the top of the repository, or else the one that holds all inputs.
    pub top: PathBuf,
    /// The one that holds all inputs, from which a plan is named.
    pub common: PathBuf,
}

/// With no `inputs`, it takes the saved plans below the working folder.
pub fn read(inputs: &[PathBuf], var_files: &[PathBuf], base: Option<&Path>) -> Result<Inputs, String> {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let found = inputs.is_empty().then(|| saved_plans(&here));
    let inputs = found.as_deref().unwrap_or(inputs);
    if inputs.is_empty() {
        let advice = "Make one with terraform plan -out tfplan, or name a file.";
        return Err(format!("There is no saved plan in or below this folder. {advice}"));
    }
    let located: Vec<_> = inputs.iter().map(|input| locate(input)).collect();
    let common = common_folder(located.iter().flatten()).filter(|_| found.is_none()).unwrap_or_else(|| here.clone());
    let is_revision = base.is_some_and(|base| base != "-" && !base.exists());
    let of_sources = common_folder(located.iter().flatten().filter(|path| path.is_dir()));
    let repository = repository_around(of_sources.as_ref().unwrap_or(&common));
    let repository = repository.or_else(|| repository_around(&here).filter(|_| is_revision && of_sources.is_none()));
    let top = repository.clone().unwrap_or_else(|| common.clone());
    let disk = Rc::new(Folder::new(top.clone()));
    let mut checkout = Checkout { now: Some(disk.clone()), is_repository: repository.is_some(), ..Checkout::default() };
    let from_top = |path: &Path| paths::relative(&slashed(&top), &slashed(path));
    checkout.folders.extend(found.is_some().then(|| paths::join("", &from_top(&here))));
    let mut files = Vec::new();
    for (input, located) in inputs.iter().zip(&located) {
        let name = slashed(located.as_ref().and_then(|path| path.strip_prefix(&common).ok()).unwrap_or(input));
        let path = from_top(&located.clone().unwrap_or_else(|| here.join("stdin")));
        if input.is_dir() {
            let folder = paths::join("", &path);
            files.extend(sources_in(&disk, &folder, input)?);
            checkout.folders.push(folder);
        } else if paths::is_source_path(&name) {
            files.push(file(input, if path.starts_with("../") { name } else { path }, Origin::Named)?);
        } else {
            files.push(if input == "-" { standard_input()? } else { file(input, name, Origin::Named)? });
            checkout.paths.extend(files.last().map(|file| (file.name.clone(), path)));
        }
    }
    for var_file in var_files {
        let path = locate(var_file).map(|path| from_top(&path)).filter(|path| !path.starts_with("../"));
        let path = path.unwrap_or_else(|| slashed(Path::new(var_file.file_name().unwrap_or_default())));
        checkout.var_files.push(file(var_file, path, Origin::Named)?);
    }
    if let Some(base) = base {
        files.extend(read_base(base, inputs, repository.as_deref(), &mut checkout)?);
    }
    Ok(Inputs { files, checkout, top, common })
}

/// A file is returned. A folder or a revision goes into the checkout.
fn read_base(
    base: &Path,
    inputs: &[PathBuf],
    repository: Option<&Path>,
    checkout: &mut Checkout,
) -> Result<Option<File>, String> {
    let name = base.to_string_lossy();
    let earlier = if base == "-" && inputs.iter().any(|input| input == "-") {
        return Err("Standard input can be read only once.".into());
    } else if base == "-" {
        standard_input()?
    } else if base.exists() && repository.is_some_and(|top| git::knows(top, &name)) {
        let kind = if base.is_dir() { "folder" } else { "file" };
        return Err(format!(
            "--base {name} is both a {kind} and a git revision. Write ./{name} for the {kind}, or {name}~0 for the revision."
        ));
    } else if base.is_dir() {
        let folder = Folder::new(base.canonicalize().map_err(|error| cannot_read(base, &error))?);
        sources_in_folder(&folder, "", base)?;
        checkout.before = Some(Rc::new(folder));
        return Ok(None);
    } else if base.exists() {
        file(base, slashed(Path::new(base.file_name().unwrap_or_default())), Origin::Base)?
    } else {
        let found =
            repository.ok_or_else(|| "git finds no repository here".into()).and_then(|top| git::revisions(top, &name));
        let found = found.map_err(|why| format!("--base {name} is no file or folder, and {why}."))?;
        (checkout.before, checkout.merge_base) = (Some(found.base), found.merge_base);
        return Ok(None);
    };
    Ok(Some(File { origin: Origin::Base, ..earlier }))
}

fn repository_around(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// The full path of a folder or an ordinary file; a link to a file keeps its own name.
fn locate(input: &Path) -> Option<PathBuf> {
    if input == "-" {
        None
    } else if input.is_file() {
        Some(std::path::absolute(input).ok()?.parent()?.canonicalize().ok()?.join(input.file_name()?))
    } else {
        input.canonicalize().ok().filter(|path| path.is_dir())
    }
}

fn common_folder<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Option<PathBuf> {
    let folders = paths.filter_map(|path| if path.is_dir() { Some(path.as_path()) } else { path.parent() });
    let shared = |a: PathBuf, b: PathBuf| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
    folders.map(Path::to_path_buf).reduce(shared)
}

/// `given` is the folder as the user named it.
fn sources_in(disk: &Folder, folder: &str, given: &Path) -> Result<Vec<File>, String> {
    let sources = sources_in_folder(disk, folder, given)?.into_iter().filter(|path| paths::is_source_path(path));
    sources.map(|path| file(&disk.top.join(&path), path, Origin::AmongSources)).collect()
}

/// The paths of the sources, and of Terragrunt's files. The cache of a unit stands in for a module that is elsewhere.
fn sources_in_folder(disk: &dyn Disk, folder: &str, given: &Path) -> Result<Vec<String>, String> {
    let cache = paths::join(folder, TERRAGRUNT_CACHE);
    let sources = |enters_cache: &dyn Fn(&str) -> bool| {
        let mut found = paths::walk(disk, folder, |inner| enters_cache(inner) || paths::may_hold_sources(inner));
        found.retain(|path| paths::is_source_path(path) || path.ends_with(".hcl"));
        found
    };
    let found = Some(sources(&|inner| inner == cache)).filter(|found| !found.is_empty());
    let found = found.unwrap_or_else(|| sources(&|inner| inner.ends_with(TERRAGRUNT_CACHE)));
    match fs::read_dir(given) {
        Err(error) => Err(cannot_read(given, &error)),
        _ if found.is_empty() => {
            Err(format!("The folder {} holds no .tf files. Name a plan or a state as a file.", given.display()))
        }
        _ => Ok(found),
    }
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn standard_input() -> Result<File, String> {
    if io::stdin().is_terminal() {
        crate::complain("Reading standard input. Paste a plan, then press Ctrl-D.");
    }
    let bytes = read_all(io::stdin().lock(), 0).map_err(|error| cannot_read(Path::new("standard input"), &error))?;
    Ok(File { origin: Origin::Named, ..File::new("stdin", bytes) })
}

fn file(path: &Path, name: String, origin: Origin) -> Result<File, String> {
    let bytes = fs::File::open(path).and_then(|file| read_all(&file, file.metadata()?.len()));
    Ok(File { name, bytes: bytes.map_err(|error| cannot_read(path, &error))?.into(), origin })
}

fn read_all(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MB", LARGEST_INPUT / 1_000_000));
    if expected > LARGEST_INPUT {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize)?;
    let mut reader = reader.take(LARGEST_INPUT);
    reader.read_to_end(&mut bytes)?;
    if reader.limit() == 0 && reader.into_inner().read(&mut [0])? > 0 { Err(too_large()) } else { Ok(bytes) }
}

fn cannot_read(path: &Path, error: &io::Error) -> String {
    format!("Cannot read {}: {error}.", path.display())
}
