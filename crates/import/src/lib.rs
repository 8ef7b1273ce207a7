//! Tells a file's form and reads it into the model.

mod archive;
mod encoding;
mod intake;
mod joining;
mod json;
mod limits;
mod progress;
mod refusals;
mod saved;
mod sorting;
mod sources;

use whyplan_model::Bundle;
pub use whyplan_secrets::Intake;
use whyplan_secrets::{sources as hcl, sweep};

pub use crate::intake::{File, Origin, Refusal};
pub use crate::limits::MOST_BYTES;
use crate::progress::Progress;
use crate::sorting::Sorted;
use crate::sources::Sources;

/// Reads the files of one drop or one command, which belong together.
pub fn load(files: Vec<File>) -> Result<Bundle, Refusal> {
    load_with_progress(files, &mut |_| {})
}

/// [`load`], which also tells now and then what fraction of the input has been read.
pub fn load_with_progress(files: Vec<File>, progress: &mut dyn FnMut(f32)) -> Result<Bundle, Refusal> {
    let (mut intake, mut progress) = (Intake::default(), Progress::new(progress));
    let Sorted { plans, sources } = sorting::sort(files, &mut intake, &mut progress)?;
    let mut plans = joining::join(plans, &mut intake);
    match Sources::read(sources, &mut intake) {
        Some(sources) if plans.is_empty() => {
            plans.extend(Some(sources.plan_alone(&mut intake)).filter(|plan| !plan.instances.is_empty()));
        }
        Some(sources) => plans.iter_mut().for_each(|plan| sources.attach(plan, &mut intake)),
        None => {}
    }
    if plans.is_empty() {
        return Err(refusals::nothing_to_explain(intake.warnings));
    }
    let bundle = intake.into_bundle(plans);
    progress.finish();
    Ok(bundle)
}
