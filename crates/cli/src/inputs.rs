//! From arguments to files: folders, pipes and standard input.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use whyplan_session::paths::{self, Companions, LARGEST_COMPANION};
use whyplan_session::{File, MOST_BYTES, Origin};
use whyplan_sort::Sort;

/// Reading stops here, so that an endless pipe ends.
const LARGEST_INPUT: u64 = MOST_BYTES as u64;

/// Where Terragrunt copies the sources of a unit.
const TERRAGRUNT_CACHE: &str = ".terragrunt-cache";

/// Files are named from the folder that holds all the inputs, so no report shows the path to it.
/// A folder also gives the files that `expressions` read.
pub fn read(inputs: &[PathBuf], expressions: &[String]) -> Result<Vec<File>, String> {
    let located: Vec<_> = inputs.iter().map(|input| locate(input)).collect();
    let base = common_folder(located.iter().flatten());
    let mut files = Vec::new();
    for (input, located) in inputs.iter().zip(&located) {
        let name = located.as_ref().and_then(|path| path.strip_prefix(&base).ok()).unwrap_or(input);
        if input == "-" {
            files.push(standard_input()?);
        } else if input.is_dir() {
            files.extend(sources_in(input, name, expressions)?);
        } else {
            files.push(file(input, name, Origin::Named)?);
        }
    }
    Ok(files)
}

/// The `.tfvars` files beside a plan that is given alone. A saved plan holds all its sources but these.
pub fn value_files_beside(inputs: &[PathBuf]) -> Vec<PathBuf> {
    let [plan] = inputs else { return Vec::new() };
    let folder = locate(plan).filter(|path| path.is_file()).and_then(|path| fs::read_dir(path.parent()?).ok());
    let is_value_file = |path: &PathBuf| [".tfvars", ".tfvars.json"].iter().any(|end| slashed(path).ends_with(end));
    let listed = folder.into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = listed.filter(|path| is_value_file(path) && path.is_file()).collect();
    found.order();
    found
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

fn common_folder<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let folders = paths.filter_map(|path| if path.is_dir() { Some(path.as_path()) } else { path.parent() });
    let shared = |a: PathBuf, b: PathBuf| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
    folders.map(Path::to_path_buf).reduce(shared).unwrap_or_default()
}

/// The sources in a folder, and the files that their functions read, each named as if the folder were `name`.
fn sources_in(folder: &Path, name: &Path, expressions: &[String]) -> Result<Vec<File>, String> {
    let is_source = |path: &PathBuf| paths::is_source_path(&slashed(path));
    let mut found = files_in(folder, |cache| cache == TERRAGRUNT_CACHE)?;
    if !found.iter().any(is_source) {
        found = files_in(folder, |_| true)?;
    }
    let (sources, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_source);
    if sources.is_empty() {
        return Err(format!("The folder {} holds no .tf files. Name a plan or a state as a file.", folder.display()));
    }
    let read = |path: &PathBuf| file(&folder.join(path), &name.join(path), Origin::AmongSources);
    let mut files = sources.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let typed = [File::new("expressions.tf", expressions.join("\n"))];
    let (companions, asked) = (Companions::named_in(&files), Companions::named_in(&typed));
    let lists = |file: &File| {
        ["fileset(", "fileexists("].iter().any(|call| String::from_utf8_lossy(&file.bytes).contains(call))
    };
    if files.iter().chain(&typed).any(lists) {
        let listing: String = sources.iter().chain(&others).map(|path| slashed(path) + "\n").collect();
        files.push(File { origin: Origin::Listing, ..File::new(slashed(name), listing) });
    }
    let is_small = |path: &PathBuf| folder.join(path).metadata().is_ok_and(|it| it.len() <= LARGEST_COMPANION as u64);
    for path in &others {
        let is_read = companions.includes(&slashed(path));
        if (is_read || asked.includes(&slashed(path))) && is_small(path) {
            files.extend(read(path).map(|file| if is_read { file } else { File { origin: Origin::Asked, ..file } }));
        }
    }
    Ok(files)
}

/// Paths from `folder`, in order. Each of Terragrunt's caches may hold a whole repository, so only some are entered.
fn files_in(folder: &Path, enters_cache: fn(&Path) -> bool) -> Result<Vec<PathBuf>, String> {
    let (mut files, mut pending, mut seen) = (Vec::new(), vec![PathBuf::new()], HashSet::new());
    while let Some(inner) = pending.pop() {
        let here = folder.join(&inner);
        // Links may lead in a circle.
        if !seen.insert(here.canonicalize().map_err(|error| cannot_read(&here, &error))?) {
            continue;
        }
        let entries = match fs::read_dir(&here) {
            Ok(entries) => entries,
            Err(error) if inner.as_os_str().is_empty() => return Err(cannot_read(folder, &error)),
            Err(_) => continue,
        };
        for entry in entries.flatten() {
            let path = inner.join(entry.file_name());
            if entry.path().is_dir() {
                let is_wanted =
                    if path.ends_with(TERRAGRUNT_CACHE) { enters_cache(&path) } else { may_hold_sources(&path) };
                pending.extend(is_wanted.then_some(path));
            } else if entry.path().is_file() {
                files.push(path);
            }
        }
    }
    files.order();
    Ok(files)
}

fn may_hold_sources(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let in_cache = folder.parent().is_some_and(|parent| parent.ends_with(".terraform"));
    if in_cache {
        name == "modules"
    } else {
        name == ".terraform" || !(name.starts_with('.') || name == "node_modules")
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

fn file(path: &Path, name: &Path, origin: Origin) -> Result<File, String> {
    let bytes = fs::File::open(path).and_then(|file| read_all(&file, file.metadata()?.len()));
    Ok(File { name: slashed(name), bytes: bytes.map_err(|error| cannot_read(path, &error))?.into(), origin })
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
