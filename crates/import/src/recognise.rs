//! Tells each file's form from its content, hands it to the reader of that form, and notes in the ledger what came of it.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Form, Outcome, Plan, code, counted, prose};
use whyplan_providers::Schemas;
use whyplan_secrets::sweep;

use crate::archive::{self, Allowance, Packing};
use crate::fault::{Fault, Limit};
use crate::limits::{DEEPEST_ARCHIVE, MOST_BYTES, MOST_MEMBERS};
use crate::progress::Progress;
use crate::tree::{Checkout, Tree};
use crate::{File, Intake, Origin, Refusal, json, paths, saved, sources, terragrunt};

/// Bytes of a text that is tried as HCL though its name does not say so. Trying a huge log would take seconds.
const LARGEST_UNNAMED_SOURCE: usize = 4_000_000;

/// What the files of one drop hold.
#[derive(Default)]
pub struct Contents {
    /// States too, in the order of the files.
    pub plans: Vec<Plan>,
    pub sources: Vec<File>,
    /// The plans, by name, that are no other form of any other plan.
    pub other_runs: FxHashSet<String>,
    pub leftovers: Leftovers,
}

/// The files that are no plan and no source. Whether that matters depends on whether the sources read them.
#[derive(Default)]
pub struct Leftovers {
    /// Each with its name and its path.
    faults: Vec<([String; 2], Origin, Fault)>,
    /// Of the files that held a plan.
    plan_endings: FxHashSet<String>,
    /// What the first of them says that was chosen by itself and is of no use alone.
    stray: Option<Refusal>,
    has_plan: bool,
}

/// Also adds each file to `tree`.
pub fn read(
    mut files: Vec<File>,
    (tree, checkout): (&Tree, &Checkout),
    intake: &mut Intake,
    progress: &mut Progress,
) -> Result<Contents, Refusal> {
    if files.len() > MOST_MEMBERS {
        return Err(Fault::OverLimit(Limit::Members).refusal("The input"));
    }
    settle_origins(&mut files);
    let mut reader =
        Reader { tree, checkout, intake, progress, allowance: Allowance::default(), contents: Contents::default() };
    reader.together(files, 0)?;
    let mut contents = reader.contents;
    contents.leftovers.has_plan = contents.plans.iter().any(|plan| plan.form != Form::State);
    Ok(contents)
}

impl Leftovers {
    /// Call it once the sources have read what they need. Returns the refusal of a file that is nothing of ours.
    pub fn settle(mut self, tree: &Tree, intake: &mut Intake) -> Result<Option<Refusal>, Refusal> {
        for ([name, path], origin, fault) in std::mem::take(&mut self.faults) {
            let may_be_plan = match fault {
                Fault::OtherText | Fault::OtherJson => paths::is_named_plan(&name),
                _ if fault.is_opaque() => self.is_named_like_a_plan(&name),
                _ => !fault.is_foreign(),
            };
            // A path in the sources must not hide a plan from the gate.
            if tree.is_used(&path) && (fault.is_foreign() || fault.is_opaque()) {
                intake.ledger.add(&name, Outcome::Read, "is read by a function in the sources.");
            } else if origin == Origin::AmongSources && !paths::is_source_path(&name) {
                intake.ledger.add(&name, Outcome::Irrelevant, "is no source, in a folder given for its sources.");
            } else if origin == Origin::Named || may_be_plan && !self.has_plan {
                return Err(fault.refusal(&name));
            } else if may_be_plan {
                intake.leave_out(&name, fault.note());
            } else {
                intake.ledger.add(&name, Outcome::Irrelevant, fault.note());
                self.stray = self.stray.or((!origin.is_in_folder()).then(|| fault.refusal(&name)));
            }
        }
        Ok(self.stray)
    }

    /// A redirection leaves an empty file where planning failed. That of standard error is empty where it did not.
    fn is_named_like_a_plan(&self, path: &str) -> bool {
        let name = paths::file_name(path).to_lowercase();
        (name.contains("plan") || self.plan_endings.contains(paths::ending(&name)))
            && !name.starts_with('.')
            && !["stderr", "error", ".err"].iter().any(|word| name.contains(word))
    }
}

fn settle_origins(files: &mut [File]) {
    let folder = |file: &File| file.name.trim_start_matches('/').split_once('/').map(|(top, _)| top.to_owned());
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    files.iter().filter_map(folder).for_each(|top| *counts.entry(top).or_default() += 1);
    for file in files.iter_mut().filter(|file| file.origin == Origin::Unstated) {
        file.origin = if folder(file).is_some_and(|top| counts[&top] > 1) { Origin::Found } else { Origin::Named };
    }
}

struct Reader<'a, 'p> {
    tree: &'a Tree,
    checkout: &'a Checkout,
    intake: &'a mut Intake,
    progress: &'a mut Progress<'p>,
    allowance: Allowance,
    contents: Contents,
}

/// A file's own fault, or one inside it that ends the reading.
enum Stop {
    Fault(Fault),
    Refused(Refusal),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

impl Reader<'_, '_> {
    /// The files of a drop, or the members of an archive. `depth` counts the archives around them.
    fn together(&mut self, files: Vec<File>, depth: usize) -> Result<(), Refusal> {
        let total: f32 = files.iter().map(|file| file.bytes.len() as f32).sum();
        let has_sources = files.iter().any(|file| paths::is_source_path(&file.name));
        let has_units = files
            .iter()
            .any(|file| paths::file_name(&file.name).starts_with("terragrunt.") && file.name.ends_with(".hcl"));
        files
            .iter()
            .for_each(|file| self.tree.add(&self.path_of(&file.name), file.bytes.clone(), file.origin.is_single()));
        for file in files {
            if depth == 0 {
                self.progress.start_file(file.bytes.len() as f32 / total.max(1.0));
            }
            let (name, origin) = (file.name.clone(), file.origin);
            let is_source = paths::is_source_path(&name);
            if origin.is_in_folder() && paths::is_foreign(&name) {
                self.intake.ledger.add(name, Outcome::Irrelevant, "belongs to another tool.");
            } else if !is_source && has_units && name.ends_with(".hcl") && !sources::is_misnamed_plan(&file.bytes) {
                self.intake.ledger.add(name, Outcome::Read, "is one of Terragrunt's files.");
            } else if origin == Origin::AmongSources && !is_source {
                self.leave(name, origin, Fault::OtherText);
            } else if origin.is_in_folder() && is_source && name.contains(terragrunt::CACHE) && has_units {
                self.intake.ledger.add(name, Outcome::Irrelevant, "is a copy in Terragrunt's cache.");
            } else if origin == Origin::Found && has_sources && !is_source && paths::is_aside(&name) {
                self.intake.ledger.add(name, Outcome::Irrelevant, "is a manual, a backup or a cache of the sources.");
            } else {
                match self.file(file, depth) {
                    Ok(()) => {}
                    Err(Stop::Refused(refusal)) => return Err(refusal),
                    Err(Stop::Fault(fault @ Fault::OverLimit(_))) => return Err(fault.refusal(&name)),
                    Err(Stop::Fault(fault)) if origin == Origin::Named && !fault.is_foreign() => {
                        return Err(fault.refusal(&name));
                    }
                    Err(Stop::Fault(fault)) => self.leave(name, origin, fault),
                }
            }
        }
        Ok(())
    }

    fn path_of(&self, name: &str) -> String {
        let known = [name.to_owned(), format!("{name}.gz")].into_iter().find_map(|it| self.checkout.paths.get(&it));
        sources::names::normalise(known.map_or(name, String::as_str))
    }

    fn leave(&mut self, name: String, origin: Origin, fault: Fault) {
        let path = self.path_of(&name);
        self.contents.leftovers.faults.push(([name, path], origin, fault));
    }

    fn file(&mut self, file: File, depth: usize) -> Result<(), Stop> {
        if file.bytes.len() > MOST_BYTES {
            return Err(Fault::OverLimit(Limit::Size).into());
        }
        match Packing::of(&file.bytes) {
            Some(_) if depth >= DEEPEST_ARCHIVE => Err(Fault::OverLimit(Limit::ArchiveDepth).into()),
            Some(Packing::Gzip) => {
                let content = archive::gunzip(&file, &mut self.allowance)?;
                self.file(content, depth + 1)
            }
            Some(Packing::Zip) => {
                let members = archive::unzip(&file, &mut self.allowance)?;
                if !saved::is_saved_plan(&members) {
                    return self.archive(&file, members, depth);
                }
                let plan = saved::read(&file.name, self.path_of(&file.name), members, self.tree, self.intake);
                self.keep(&file, vec![plan.map_err(Fault::SavedPlan)?]);
                Ok(())
            }
            Some(Packing::Tar) => {
                let members = archive::untar(&file, &mut self.allowance)?;
                self.archive(&file, members, depth)
            }
            None if file.bytes.starts_with(b"tfplan\x02") => Err(Fault::OldSavedPlan.into()),
            None => Fault::by_signature(&file.bytes).map_or_else(|| self.decode(&file, depth), |it| Err(it.into())),
        }
    }

    fn archive(&mut self, archive: &File, members: Vec<File>, depth: usize) -> Result<(), Stop> {
        let (count, faults) = (members.len(), self.contents.leftovers.faults.len());
        let held = |reader: &Self| reader.contents.plans.len() + reader.contents.sources.len();
        let before = held(self);
        self.together(members, depth + 1).map_err(Stop::Refused)?;
        let is_idle =
            |([name, _], _, fault): &([String; 2], Origin, Fault)| fault.is_foreign() && !paths::is_named_plan(name);
        if held(self) == before && self.contents.leftovers.faults[faults..].iter().all(is_idle) {
            return Err(Fault::EmptyArchive.into());
        }
        let note = format!("is an archive of {}.", counted(count, "file"));
        self.intake.ledger.add(&archive.name, Outcome::Read, note);
        Ok(())
    }

    fn decode(&mut self, file: &File, depth: usize) -> Result<(), Stop> {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&file.bytes);
        let owned;
        let (bytes, text) = match text {
            Cow::Borrowed(text) => (file.bytes.slice_ref(text.as_bytes()), text),
            Cow::Owned(text) => {
                owned = Bytes::from(text);
                (owned.clone(), str::from_utf8(&owned).unwrap_or_default())
            }
        };
        if let Some(content) = archive::from_base64(text) {
            return self.file(File { bytes: content?.into(), ..file.clone() }, depth + 1);
        }
        match self.text(File { bytes, ..file.clone() }, text) {
            Err(fault) if fault.is_foreign() && (is_damaged || text.contains('\0')) => Err(Fault::NotText.into()),
            Err(fault) => Err(fault.into()),
            Ok(()) => {
                let advice = " holds bytes that are not UTF-8. They are read as �, so a value with one may seem to \
                    differ from itself. Save it as UTF-8.";
                self.intake.warnings.extend(is_damaged.then(|| prose![code(&file.name), advice]));
                Ok(())
            }
        }
    }

    /// `text` is the content of `file`.
    fn text(&mut self, file: File, text: &str) -> Result<(), Fault> {
        if text.trim_start().starts_with("PK\x03\x04") {
            return Err(Fault::DamagedZip);
        }
        if Schemas::is_printed(text) {
            self.intake.schemas.add_printed(text).map_err(|line| Fault::DamagedSchemas { line })?;
            self.intake.ledger.add(&file.name, Outcome::Read, "holds the schemas of providers.");
            self.contents.leftovers.stray.get_or_insert_with(|| {
                Fault::Lookalike("the output of terraform providers schema").refusal(&file.name)
            });
            return Ok(());
        }
        let found = json::search(&file.name, &file.bytes, text, &mut self.intake.secrets, self.progress);
        let plans = if !found.plans.is_empty() {
            // A log may hold a plan's text as well, and the errors of its apply.
            let around = self.paste_with_run(&file.name, &text_around(text, &found.places));
            found.plans.into_iter().chain(around).collect()
        } else if (text.len() <= LARGEST_UNNAMED_SOURCE || paths::is_source_path(&file.name))
            && sources::is_source(&file)
        {
            // UTF-16 with no byte order mark is valid UTF-8, and would be told of as a syntax error.
            if text.contains('\0') {
                return Err(Fault::NotText);
            }
            self.intake.ledger.add(&file.name, Outcome::Read, "is part of the sources.");
            self.contents.sources.push(file);
            return Ok(());
        } else if text.trim_start().is_empty() {
            return Err(Fault::Empty);
        } else if let Some(fault) = found.foreign.or(found.broken.clone().filter(|_| found.is_all_json)) {
            return Err(fault);
        } else if file.origin.is_in_folder() || found.broken.is_some() {
            self.paste_with_run(&file.name, text)
        } else {
            self.paste(&file.name, text)
        };
        if plans.is_empty() {
            return Err(found.broken.unwrap_or(Fault::OtherText));
        }
        found.broken.into_iter().for_each(|fault| self.leave(file.name.clone(), Origin::Found, fault));
        self.keep(&file, plans);
        Ok(())
    }

    fn paste(&mut self, name: &str, text: &str) -> Vec<Plan> {
        let mut plans = whyplan_text::read(name, text, self.intake);
        plans.iter_mut().for_each(|plan| sweep::instances(plan, &mut self.intake.secrets));
        plans
    }

    /// For a text that nobody chose: it counts only if it shows a run, and else leaves no trace but what it lacks.
    fn paste_with_run(&mut self, name: &str, text: &str) -> Vec<Plan> {
        let shows_a_run = |plan: &Plan| plan.form != Form::Sources || !plan.errors.is_empty();
        let mut trial = Intake::default();
        if whyplan_text::read(name, text, &mut trial).iter().any(shows_a_run) {
            return self.paste(name, text);
        }
        // Its secrets are not kept, so neither are words that could quote one.
        if trial.ledger.unread().next().is_some() && whyplan_text::shows_terraform(text) {
            self.intake.leave_out(name, "shows a run of Terraform that did not get to its plan.".into());
        }
        Vec::new()
    }

    fn keep(&mut self, file: &File, plans: Vec<Plan>) {
        let note = match &plans[..] {
            [only] => match only.form {
                Form::Json => "is plan JSON.",
                Form::Saved => "is a saved plan.",
                Form::Text if only.changes().all(|(_, change)| change.implied) && only.status.partial => "is a log.",
                Form::Text => "is plan text.",
                Form::Stream => "is a stream of JSON messages.",
                Form::State => "is a state.",
                Form::Sources => "is text with HCL in it.",
            }
            .to_owned(),
            several => format!("holds {}.", counted(several.len(), "plan")),
        };
        self.intake.ledger.add(&file.name, Outcome::Read, note);
        if plans.iter().any(|plan| !matches!(plan.form, Form::State | Form::Sources)) {
            self.contents.leftovers.plan_endings.insert(paths::ending(&file.name).to_lowercase());
        }
        if file.origin == Origin::AnotherRun {
            self.contents.other_runs.extend(plans.iter().map(|plan| plan.name.clone()));
        }
        let path = self.path_of(&file.name);
        self.contents.plans.extend(plans.into_iter().map(|plan| Plan { path: path.clone(), ..plan }));
    }
}

/// `text` with only the line ends of each place left, so that the other lines keep their numbers.
fn text_around(text: &str, places: &[Range<usize>]) -> String {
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
