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
use crate::paths::{self, Companions, LARGEST_COMPANION};
use crate::progress::Progress;
use crate::{File, Intake, Origin, Refusal, json, saved, sources};

/// Bytes of a text that is tried as HCL though its name does not say so. Trying a huge log would take seconds.
const LARGEST_UNNAMED_SOURCE: usize = 4_000_000;

/// What the files of one drop hold.
#[derive(Default)]
pub struct Contents {
    /// States too, in the order of the files.
    pub plans: Vec<Plan>,
    pub sources: Vec<File>,
    /// Files that the sources read.
    pub companions: Vec<File>,
    /// The plans, by name, that are no other form of any other plan.
    pub other_runs: FxHashSet<String>,
    /// Of the first file that was chosen by itself and is nothing of ours.
    pub stray: Option<Refusal>,
}

pub fn read(mut files: Vec<File>, intake: &mut Intake, progress: &mut Progress) -> Result<Contents, Refusal> {
    if files.len() > MOST_MEMBERS {
        return Err(Fault::OverLimit(Limit::Members).refusal("The input"));
    }
    settle_origins(&mut files);
    let mut reader = Reader {
        intake,
        progress,
        allowance: Allowance::default(),
        contents: Contents::default(),
        faults: Vec::new(),
        plan_endings: FxHashSet::default(),
    };
    reader.together(files, 0)?;
    reader.finish()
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
    intake: &'a mut Intake,
    progress: &'a mut Progress<'p>,
    allowance: Allowance,
    contents: Contents,
    /// Of files that need not stop the rest from being read.
    faults: Vec<(String, Origin, Fault)>,
    /// Of the files that held a plan.
    plan_endings: FxHashSet<String>,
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
        let companions = if files.len() > 1 { Companions::named_in(&files) } else { Companions::default() };
        for file in files {
            if depth == 0 {
                self.progress.start_file(file.bytes.len() as f32 / total.max(1.0));
            }
            let (name, origin) = (file.name.clone(), file.origin);
            let is_source = paths::is_source_path(&name);
            if origin.is_in_folder() && paths::is_foreign(&name) {
                self.intake.ledger.add(name, Outcome::Irrelevant, "belongs to another tool.");
            } else if !is_source && (origin == Origin::Asked || companions.includes(&name)) && self.companion(&file) {
                self.intake.ledger.add(name, Outcome::Read, "is read by a function in the sources.");
            } else if matches!(origin, Origin::AmongSources | Origin::Asked) && !is_source {
                self.intake.ledger.add(name, Outcome::Irrelevant, "is no source, in a folder given for its sources.");
            } else if origin == Origin::Found && has_sources && !is_source && paths::is_aside(&name) {
                self.intake.ledger.add(name, Outcome::Irrelevant, "is a manual, a backup or a cache of the sources.");
            } else {
                match self.file(file, depth) {
                    Ok(()) => {}
                    Err(Stop::Refused(refusal)) => return Err(refusal),
                    Err(Stop::Fault(fault)) if origin == Origin::Named || matches!(fault, Fault::OverLimit(_)) => {
                        return Err(fault.refusal(&name));
                    }
                    Err(Stop::Fault(fault)) => self.faults.push((name, origin, fault)),
                }
            }
        }
        Ok(())
    }

    /// A path in the sources must not hide a plan from the gate.
    fn companion(&mut self, file: &File) -> bool {
        let is_fit = file.bytes.len() <= LARGEST_COMPANION
            && str::from_utf8(&file.bytes).is_ok()
            && (file.origin == Origin::AmongSources || !sources::is_misnamed_plan(&file.bytes));
        self.contents.companions.extend(is_fit.then(|| file.clone()));
        is_fit
    }

    fn finish(mut self) -> Result<Contents, Refusal> {
        let has_plan = self.contents.plans.iter().any(|plan| plan.form != Form::State);
        for (name, origin, fault) in std::mem::take(&mut self.faults) {
            let may_be_plan = match fault {
                Fault::OtherText | Fault::OtherJson => paths::is_named_plan(&name),
                _ if fault.is_opaque() => self.is_named_like_a_plan(&name),
                _ => !fault.is_foreign(),
            };
            if may_be_plan && !has_plan {
                return Err(fault.refusal(&name));
            } else if may_be_plan {
                self.intake.leave_out(&name, fault.note());
            } else {
                self.intake.ledger.add(&name, Outcome::Irrelevant, fault.note());
                self.contents.stray = self.contents.stray.or((!origin.is_in_folder()).then(|| fault.refusal(&name)));
            }
        }
        Ok(self.contents)
    }

    /// A redirection leaves an empty file where planning failed. That of standard error is empty where it did not.
    fn is_named_like_a_plan(&self, path: &str) -> bool {
        let name = paths::file_name(path).to_lowercase();
        (name.contains("plan") || self.plan_endings.contains(paths::ending(&name)))
            && !name.starts_with('.')
            && !["stderr", "error", ".err"].iter().any(|word| name.contains(word))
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
                let plan = saved::read(&file.name, members, self.intake).map_err(Fault::SavedPlan)?;
                self.keep(&file, vec![plan]);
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
        let (count, faults) = (members.len(), self.faults.len());
        let held = |reader: &Self| reader.contents.plans.len() + reader.contents.sources.len();
        let before = held(self);
        self.together(members, depth + 1).map_err(Stop::Refused)?;
        let is_idle = |(name, _, fault): &(String, Origin, Fault)| fault.is_foreign() && !paths::is_named_plan(name);
        if held(self) == before && self.faults[faults..].iter().all(is_idle) {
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
            self.contents.stray.get_or_insert_with(|| {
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
        self.faults.extend(found.broken.map(|fault| (file.name.clone(), file.origin, fault)));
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
            self.plan_endings.insert(paths::ending(&file.name).to_lowercase());
        }
        if file.origin == Origin::AnotherRun {
            self.contents.other_runs.extend(plans.iter().map(|plan| plan.name.clone()));
        }
        self.contents.plans.extend(plans);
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
