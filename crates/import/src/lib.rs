//! Tells a file's form and reads it into the model.

mod archive;
mod base;
mod destroy_plan;
mod error_places;
mod fault;
mod gaps;
mod intake;
mod joining;
mod json;
mod limits;
pub mod paths;
mod progress;
mod proposal;
mod recognise;
mod saved;
mod sources;

use whyplan_model::{Bundle, Outcome};
pub use whyplan_secrets::Intake;
use whyplan_secrets::{sources as hcl, sweep};

pub use crate::base::is_base;
pub use crate::intake::{File, Origin, Refusal};
pub use crate::limits::MOST_BYTES;
use crate::progress::Progress;
pub use crate::proposal::{PlanFlags, load_predicted};
use crate::recognise::Contents;
use crate::sources::Sources;

/// Reads the files of one drop or one command, which belong together.
pub fn load(files: Vec<File>) -> Result<Bundle, Refusal> {
    load_with_progress(files, &mut |_| {})
}

/// [`load`], which also tells now and then what fraction of the input has been read.
pub fn load_with_progress(files: Vec<File>, progress: &mut dyn FnMut(f32)) -> Result<Bundle, Refusal> {
    let (mut intake, mut progress) = (Intake::default(), Progress::new(progress));
    let (earlier, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_base);
    if files.is_empty() && !earlier.is_empty() {
        return Err(Refusal(
            "A diff, or the sources from before, can only be added to a plan. Give the plan too.".into(),
        ));
    }
    let (listings, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.origin == Origin::Listing);
    let is_order_chosen = files
        .iter()
        .all(|file| matches!(file.origin, Origin::Named | Origin::AmongSources | Origin::Asked | Origin::Unstated));
    let Contents { plans, sources, companions, other_runs, stray } =
        recognise::read(files, &mut intake, &mut progress)?;
    let mut plans = joining::join(plans, &other_runs, is_order_chosen, &mut intake);
    let source_names: Vec<String> = sources.iter().map(|file| file.name.clone()).collect();
    let sources = Sources::read(sources, &mut intake);
    match sources.map(|sources| sources.with_companions(companions, &mut intake).with_listings(&listings)) {
        Some(sources) if plans.is_empty() => {
            plans.extend(Some(sources.plan_alone(&mut intake)).filter(|plan| !plan.instances.is_empty()));
        }
        Some(sources) => {
            let fitted = plans.iter_mut().map(|plan| sources.attach(plan, &mut intake)).filter(|&fits| fits).count();
            let unused = if fitted == 0 { &source_names[..] } else { &[] };
            intake.ledger.amend_all(unused, Outcome::Unused, "has nothing in common with the plan.".into());
        }
        None => {}
    }
    if plans.is_empty() {
        let stray = stray.filter(|_| source_names.is_empty());
        return Err(stray.unwrap_or_else(|| fault::nothing_to_explain(intake.warnings)));
    }
    plans.iter_mut().for_each(destroy_plan::detect);
    plans.iter_mut().for_each(error_places::settle);
    base::attach(earlier, &mut plans, &mut intake)?;
    gaps::note(&plans, &mut intake.ledger);
    let bundle = intake.into_bundle(plans);
    progress.finish();
    Ok(bundle)
}
