//! Tells a file's form and reads it into the model.

mod amend;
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
mod terragrunt;
mod tree;
mod unplanned_readers;

use whyplan_model::{Bundle, Form, Outcome, Plan};
pub use whyplan_secrets::Intake;
use whyplan_secrets::{sources as hcl, sweep};

pub use crate::amend::{Rejection, amend, can_amend};
pub use crate::base::is_base;
pub use crate::intake::{File, Origin, Refusal};
pub use crate::limits::MOST_BYTES;
use crate::progress::Progress;
pub use crate::proposal::{PlanFlags, load_predicted};
use crate::recognise::Contents;
use crate::sources::Sources;
use crate::tree::Tree;
pub use crate::tree::{Checkout, Disk};

/// Reads the files of one drop or one command, which belong together.
pub fn load(files: Vec<File>) -> Result<Bundle, Refusal> {
    load_with_progress(files, &Checkout::default(), &mut |_| {})
}

/// [`load`], which takes from the checkout what the files need, and tells now and then what fraction has been read.
pub fn load_with_progress(
    files: Vec<File>,
    checkout: &Checkout,
    progress: &mut dyn FnMut(f32),
) -> Result<Bundle, Refusal> {
    let (mut intake, mut progress, tree) = (Intake::default(), Progress::new(progress), Tree::now(checkout));
    let (earlier, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_base);
    if files.is_empty() && !earlier.is_empty() {
        return Err(Refusal(
            "A diff, or the sources from before, can only be added to a plan. Give the plan too.".into(),
        ));
    }
    let is_order_chosen =
        files.iter().all(|file| matches!(file.origin, Origin::Named | Origin::AmongSources | Origin::Unstated));
    let Contents { plans, sources, other_runs, leftovers } =
        recognise::read(files, (&tree, checkout), &mut intake, &mut progress)?;
    let (mut plans, has_sources) =
        (joining::join(plans, &other_runs, is_order_chosen, &mut intake), !sources.is_empty());
    add_sources(sources, (&tree, checkout), &mut plans, &mut intake);
    let asked: Vec<_> = checkout.expressions.iter().filter_map(|it| whyplan_hcl::parse_expression(it).ok()).collect();
    sources::complete(&tree, &mut plans, &checkout.var_file_paths(), &asked, &mut intake);
    let stray = leftovers.settle(&tree, &mut intake)?;
    if plans.is_empty() {
        return Err(stray.filter(|_| !has_sources).unwrap_or_else(|| fault::nothing_to_explain(intake.warnings)));
    }
    plans.iter_mut().for_each(destroy_plan::detect);
    plans.iter_mut().for_each(error_places::settle);
    base::attach(earlier, (&tree, checkout), &mut plans, &mut intake)?;
    unplanned_readers::warn(&tree, &plans, &mut intake);
    gaps::note(&plans, &mut intake.ledger);
    let bundle = intake.into_bundle(plans);
    progress.finish();
    Ok(bundle)
}

/// A saved plan that was found among the files needs none of them parsed.
fn add_sources(files: Vec<File>, (tree, checkout): (&Tree, &Checkout), plans: &mut Vec<Plan>, intake: &mut Intake) {
    let is_placed = |plan: &Plan| plan.config.as_ref().is_some_and(|config| config.whereabouts.is_exact);
    if !plans.is_empty() && plans.iter().all(is_placed) {
        return;
    }
    let names: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
    let Some(sources) = Sources::read(files, tree, intake) else {
        let in_checkout =
            plans.iter_mut().filter(|it| checkout.is_repository && it.form == Form::Json && it.conclusions.is_none());
        return in_checkout.for_each(|plan| Sources::attach_beside(tree, plan, intake));
    };
    sources.warn_of_syntax_errors(intake);
    if plans.is_empty() {
        return plans.extend(Some(sources.plan_alone(tree, intake)).filter(|plan| !plan.instances.is_empty()));
    }
    if plans.iter_mut().map(|plan| is_placed(plan) || sources.attach(tree, plan, intake)).filter(|&fits| fits).count()
        == 0
    {
        intake.ledger.amend_all(&names, Outcome::Unused, "has nothing in common with the plan.".into());
    }
}
