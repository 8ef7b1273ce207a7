//! Holds what was loaded, and answers questions about it. The worker and the program are both thin shells over this.

mod answer;
mod conclude;
mod desk;
mod export;
mod files;
mod fixes;
mod snapshot;
mod supposed;
mod trial;

use std::rc::Rc;

use whyplan_disclosure::AllowList;
pub use whyplan_import::{Checkout, Disk, File, MOST_BYTES, Origin, PlanFlags, Refusal, paths};
use whyplan_model::Bundle;
use whyplan_protocol::Stage;
use whyplan_report::{Analysis, Drawing};

pub use crate::desk::Desk;

pub struct Session {
    /// Kept to be read again with any that are added.
    files: Vec<File>,
    /// Pairs of plans that the user exchanged, in that order.
    swaps: Vec<(usize, usize)>,
    analysis: Analysis,
    /// The latest scenes, each with its plan: highlights are asked of them, and users come back to them.
    drawings: Vec<(usize, Drawing)>,
}

impl Session {
    /// Reads and explains the files of one drop or one command.
    pub fn open(files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<Session, Refusal> {
        Session::open_in(&Checkout::default(), files, progress)
    }

    /// The same, with what their sources read taken from a checkout.
    pub fn open_in(checkout: &Checkout, files: Vec<File>, progress: &mut dyn FnMut(Stage)) -> Result<Session, Refusal> {
        Session::read(checkout, files, Vec::new(), progress)
    }

    fn read(
        checkout: &Checkout,
        files: Vec<File>,
        swaps: Vec<(usize, usize)>,
        progress: &mut dyn FnMut(Stage),
    ) -> Result<Session, Refusal> {
        progress(Stage::Reading(0));
        let is_snapshot = files.iter().any(|file| snapshot::is_snapshot(&file.bytes));
        let mut bundle = match &files[..] {
            [only] if is_snapshot => snapshot::read(&only.bytes)?,
            _ if is_snapshot => return Err(Refusal(snapshot::STANDS_ALONE.into())),
            _ => whyplan_import::load_with_progress(files::named_from_top(&files, checkout), checkout, &mut |read| {
                progress(Stage::Reading((read * 100.0) as u8))
            })?,
        };
        let count = bundle.plans.len();
        swaps.iter().filter(|&&(a, b)| a.max(b) < count).for_each(|&(a, b)| bundle.plans.swap(a, b));
        let purpose = if is_snapshot { Purpose::Snapshot } else { Purpose::Report };
        Ok(Session { files, swaps, ..Session::of(analyse(bundle, purpose, progress)) })
    }

    /// Predicts and explains the plan of edited sources, from a saved plan or a state among the files.
    pub fn predict(checkout: &Checkout, files: Vec<File>, flags: &PlanFlags) -> Result<Session, Refusal> {
        let bundle = whyplan_import::load_predicted(files, checkout, flags, whyplan_plan::predict)?;
        Ok(Session::of(analyse(bundle, Purpose::Report, &mut |_| {})))
    }

    fn of(analysis: Analysis) -> Session {
        Session { files: Vec::new(), swaps: Vec::new(), analysis, drawings: Vec::new() }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Report,
    /// Its secrets were taken out before it was stored.
    Snapshot,
    /// It is made again at each keystroke, so its fixes are not planned, and are no patches.
    Trial,
}

fn analyse(mut bundle: Bundle, purpose: Purpose, progress: &mut dyn FnMut(Stage)) -> Analysis {
    let is_snapshot = purpose == Purpose::Snapshot;
    if purpose == Purpose::Report {
        let rule = Rc::new(AllowList::new(&bundle));
        bundle.secrets.disclose_by(rule);
    }
    progress(Stage::Explaining);
    let (explanations, mut findings) = conclude::all(&mut bundle, progress);
    match purpose {
        Purpose::Trial => findings.iter_mut().for_each(|finding| finding.patch.clear()),
        _ => fixes::check(&bundle, &explanations, &mut findings),
    }
    Analysis::new(bundle, explanations, findings, is_snapshot)
}
