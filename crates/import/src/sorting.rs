//! Tells each file's form from its content, and hands it to the reader of that form.

use rustc_hash::FxHashMap;
use whyplan_model::{Form, Plan, prose};

use crate::archive::{self, Allowance};
use crate::limits::{DEEPEST_ARCHIVE, MOST_BYTES, MOST_MEMBERS};
use crate::progress::Progress;
use crate::{File, Intake, Refusal, encoding, json, refusals, saved, sources, sweep};

/// Folders that hold nothing of ours, however large they are.
const FOREIGN_FOLDERS: [&str; 5] =
    ["__MACOSX/", ".git/", "node_modules/", ".terraform/providers/", ".terraform/plugins/"];

/// What the files of one drop hold.
#[derive(Default)]
pub struct Sorted {
    /// States too, in the order of the files.
    pub plans: Vec<Plan>,
    pub sources: Vec<File>,
}

pub fn sort(files: Vec<File>, intake: &mut Intake, progress: &mut Progress) -> Result<Sorted, Refusal> {
    if files.len() > MOST_MEMBERS {
        return Err(refusals::too_many_members("The input"));
    }
    let mut sorter =
        Sorter { intake, progress, allowance: Allowance::default(), sorted: Sorted::default(), broken: Vec::new() };
    let total: f32 = files.iter().map(|file| file.bytes.len() as f32).sum();
    let in_folder = folder_members(&files);
    let has_sources = files.iter().any(|file| file.name.ends_with(".tf"));
    for (file, in_folder) in files.into_iter().zip(in_folder) {
        sorter.progress.start_file(file.bytes.len() as f32 / total.max(1.0));
        if in_folder { sorter.member(file, has_sources, 0)? } else { sorter.given(file)? }
    }
    sorter.finish()
}

/// Whether each file came with others in a folder, and so was not chosen by itself.
fn folder_members(files: &[File]) -> Vec<bool> {
    fn folder(file: &File) -> Option<&str> {
        file.name.trim_start_matches('/').split_once('/').map(|(top, _)| top)
    }
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    files.iter().filter_map(folder).for_each(|top| *counts.entry(top).or_default() += 1);
    files.iter().map(|file| folder(file).is_some_and(|top| counts[top] > 1)).collect()
}

fn is_wanted(path: &str) -> bool {
    let is_inside = |folder: &&str| path.starts_with(*folder) || path.contains(&format!("/{folder}"));
    !FOREIGN_FOLDERS.iter().any(is_inside) && !path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
}

/// Beside sources lie examples of plans in their manuals, and older states: neither is what the user means.
fn is_stray(path: &str) -> bool {
    path.contains(".terraform/")
        || path.contains(".terragrunt-cache/")
        || [".md", ".backup"].iter().any(|ending| path.ends_with(ending))
}

enum Unread {
    /// Nothing of ours: refused if it was given by itself, else skipped.
    Foreign(Refusal),
    /// A plan or a state that cannot be read.
    Broken(Refusal),
    OverLimit(Refusal),
}

#[derive(Clone, Copy)]
struct Place {
    is_member: bool,
    /// Archives around the file.
    depth: usize,
}

struct Sorter<'a, 'p> {
    intake: &'a mut Intake,
    progress: &'a mut Progress<'p>,
    allowance: Allowance,
    sorted: Sorted,
    /// Of members, which need not stop the rest from being read.
    broken: Vec<Refusal>,
}

impl Sorter<'_, '_> {
    fn given(&mut self, file: File) -> Result<(), Refusal> {
        let read = self.file(file, Place { is_member: false, depth: 0 });
        read.map_err(|(Unread::Foreign(refusal) | Unread::Broken(refusal) | Unread::OverLimit(refusal))| refusal)
    }

    fn member(&mut self, file: File, has_sources: bool, depth: usize) -> Result<(), Refusal> {
        if !is_wanted(&file.name) || (has_sources && is_stray(&file.name) && !sources::is_source(&file)) {
            return Ok(());
        }
        match self.file(file, Place { is_member: true, depth }) {
            Ok(()) | Err(Unread::Foreign(_)) => {}
            Err(Unread::Broken(refusal)) => self.broken.push(refusal),
            Err(Unread::OverLimit(refusal)) => return Err(refusal),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Sorted, Refusal> {
        if !self.broken.is_empty() && self.sorted.plans.iter().all(|plan| plan.form == Form::State) {
            return Err(self.broken.swap_remove(0));
        }
        self.intake.warnings.extend(self.broken.into_iter().map(|refusal| prose!["Left out: ", refusal.0]));
        Ok(self.sorted)
    }

    fn file(&mut self, file: File, place: Place) -> Result<(), Unread> {
        let (name, bytes) = (&file.name, &file.bytes);
        let inside = Place { depth: place.depth + 1, ..place };
        if bytes.len() > MOST_BYTES {
            Err(Unread::OverLimit(refusals::too_large(name)))
        } else if place.depth == DEEPEST_ARCHIVE && (archive::is_gzip(bytes) || archive::is_zip(bytes)) {
            Err(Unread::OverLimit(refusals::archives_too_deep(name)))
        } else if archive::is_gzip(bytes) {
            let content = archive::gunzip(&file, &mut self.allowance).map_err(|refusal| unpacking(refusal, name))?;
            self.file(content, inside)
        } else if archive::is_zip(bytes) {
            self.zip(&file, inside.depth)
        } else if bytes.starts_with(b"tfplan\x02") {
            Err(Unread::Broken(refusals::old_saved_plan(name)))
        } else if let Some(refusal) = refusals::known_binary(name, bytes) {
            Err(Unread::Foreign(refusal))
        } else if let Some(bytes) = encoding::narrow(bytes) {
            self.text(File { bytes, ..file }, place)
        } else {
            Err(Unread::Foreign(refusals::not_a_plan(name, "is a binary file of a kind that whyplan does not read")))
        }
    }

    fn zip(&mut self, zip: &File, depth: usize) -> Result<(), Unread> {
        let members =
            archive::unzip(zip, is_wanted, &mut self.allowance).map_err(|refusal| unpacking(refusal, &zip.name))?;
        // The protobuf starts with the number of its format. Any other member of that name is a file like the rest.
        if members.iter().any(|member| member.name == "tfplan" && member.bytes.starts_with(b"\x08")) {
            let plan = saved::read(&zip.name, members, self.intake).map_err(Unread::Broken)?;
            self.sorted.plans.push(plan);
            return Ok(());
        }
        let counts = |sorter: &Self| (sorter.sorted.plans.len(), sorter.sorted.sources.len(), sorter.broken.len());
        let (before, has_sources) = (counts(self), members.iter().any(|member| member.name.ends_with(".tf")));
        for member in members {
            self.member(member, has_sources, depth).map_err(Unread::OverLimit)?;
        }
        if counts(self) == before {
            let what = "is a zip, but no saved plan, and holds no plan, state or sources";
            return Err(Unread::Foreign(refusals::not_a_plan(&zip.name, what)));
        }
        Ok(())
    }

    fn text(&mut self, file: File, place: Place) -> Result<(), Unread> {
        let Ok(content) = str::from_utf8(&file.bytes) else {
            return self.text(File { bytes: encoding::mend(&file.bytes).into(), ..file }, place);
        };
        if content.trim_start().starts_with("PK\x03\x04") {
            return Err(Unread::Broken(refusals::mangled_saved_plan(&file.name)));
        }
        let found = json::search(&file.name, &file.bytes, content, &mut self.intake.secrets, self.progress);
        if !found.plans.is_empty() {
            // A log may hold a plan's text as well, and the errors of its apply.
            let around = text_around(content, &found.places);
            self.sorted.plans.extend(found.plans);
            self.broken.extend(found.broken);
            let _ = self.paste_with_changes(&file.name, &around);
            return Ok(());
        }
        if sources::is_source(&file) {
            self.sorted.sources.push(file);
            return Ok(());
        }
        if content.trim_start().is_empty() {
            return Err(Unread::Foreign(refusals::not_a_plan(&file.name, "is empty")));
        }
        let read = match (&found.broken, found.foreign) {
            (None, Some(refusal)) => Err(refusal),
            (Some(refusal), _) if found.is_all_json => Err(refusal.clone()),
            (None, None) if !place.is_member => self.paste(&file.name, content),
            _ => self.paste_with_changes(&file.name, content),
        };
        read.map_err(|refusal| found.broken.map_or(Unread::Foreign(refusal), Unread::Broken))
    }

    fn paste(&mut self, name: &str, content: &str) -> Result<(), Refusal> {
        let plans = whyplan_text::read(name, content, self.intake);
        if plans.is_empty() {
            let what = "is text, but holds no plan, no configuration and no error that names a resource";
            return Err(refusals::not_a_plan(name, what));
        }
        for mut plan in plans {
            sweep::instances(&mut plan, &mut self.intake.secrets);
            self.sorted.plans.push(plan);
        }
        Ok(())
    }

    /// For a text that nobody chose: it counts only if it shows a plan or an error, and else must leave no trace.
    fn paste_with_changes(&mut self, name: &str, content: &str) -> Result<(), Refusal> {
        let shows_a_run = |plan: &Plan| {
            plan.changes().any(|(_, change)| !change.implied)
                || plan.status.stated_counts.is_some()
                || !plan.errors.is_empty()
        };
        let trial = whyplan_text::read(name, content, &mut Intake::default());
        if trial.iter().any(shows_a_run) {
            self.paste(name, content)
        } else {
            Err(refusals::not_a_plan(name, "shows no plan"))
        }
    }
}

fn unpacking(refusal: Refusal, name: &str) -> Unread {
    let is_over_limit = refusal == refusals::unpacks_too_large(name) || refusal == refusals::too_many_members(name);
    if is_over_limit { Unread::OverLimit(refusal) } else { Unread::Broken(refusal) }
}

/// `text` with only the line ends of each place left, so that the other lines keep their numbers.
fn text_around(text: &str, places: &[std::ops::Range<usize>]) -> String {
    let (mut around, mut done) = (String::new(), 0);
    for place in places {
        around.push_str(&text[done..place.start]);
        done = place.end;
        if !text[done..].trim_start().is_empty() {
            around.extend(text[place.clone()].matches('\n'));
        }
    }
    around + &text[done..]
}
