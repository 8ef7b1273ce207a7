//! Holds what was loaded, and answers questions about it. The worker and the program are both thin shells over this.

mod answer;
mod export;
mod snapshot;

pub use whyplan_import::{File, MOST_BYTES, Origin, Refusal, paths};
use whyplan_protocol::Stage;
use whyplan_report::{Analysis, Drawing};

pub struct Session {
    /// Kept to be read again with any that are added.
    files: Vec<File>,
    analysis: Analysis,
    /// The last scene of each view, and its plan: highlights are asked of it, and users come back to it.
    drawings: [Option<(usize, Drawing)>; 2],
}

impl Session {
    /// Reads and explains the files of one drop or one command.
    pub fn open(files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<Session, Refusal> {
        progress(Stage::Reading(0));
        let is_snapshot = files.iter().any(|file| snapshot::is_snapshot(&file.bytes));
        let bundle = match &files[..] {
            [only] if is_snapshot => snapshot::read(&only.bytes)?,
            _ if is_snapshot => return Err(Refusal(snapshot::STANDS_ALONE.into())),
            _ => whyplan_import::load_with_progress(files.clone(), &mut |read| {
                progress(Stage::Reading((read * 100.0) as u8))
            })?,
        };
        progress(Stage::Explaining);
        let explanations: Vec<_> = bundle.plans.iter().map(|plan| whyplan_explain::explain(&bundle, plan)).collect();
        progress(Stage::Checking);
        let findings = whyplan_findings::find(&bundle, &explanations);
        Ok(Session {
            files,
            analysis: Analysis::new(bundle, explanations, findings, is_snapshot),
            drawings: [None, None],
        })
    }

    /// Reads more files together with those that are loaded. After a refusal, nothing has changed.
    pub fn add(&mut self, files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<(), Refusal> {
        let is_superseded = |old: &File| {
            // A second `plan.json` is another plan, but a second `main.tf` is the same file, edited.
            let is_source =
                [".tf", ".tofu", ".tfvars"].iter().any(|kind| old.name.trim_end_matches(".json").ends_with(kind));
            files.iter().any(|new| new.name == old.name && (is_source || new.bytes == old.bytes))
        };
        let kept: Vec<_> = self.files.iter().filter(|old| !is_superseded(old)).cloned().collect();
        *self = Session::open([kept, files].concat(), progress)?;
        Ok(())
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }
}
