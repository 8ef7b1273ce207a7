//! The sources from before the edit: a folder, an archive, an earlier saved plan, or a diff that leads to the plan's own.

mod diff;
mod values;

use std::rc::Rc;

use whyplan_model::{Base, DocumentId, Fidelity, Form, Outcome, Plan, Prose, code, prose};
use whyplan_secrets::sweep;

use crate::progress::Progress;
use crate::recognise::{self, Contents};
use crate::sources::{Sources, warn};
use crate::{File, Intake, Origin, Refusal, paths};

/// Ends the name of each of its documents.
const BEFORE: &str = " (before)";

/// Whether a file is part of the base. A diff is, even if nobody says so.
pub fn is_base(file: &File) -> bool {
    matches!(file.origin, Origin::Base | Origin::BaseListing)
        || !file.origin.is_in_folder() && diff::text_of(file).is_some()
}

/// Gives each plan its base, or a warning that says why it has none. Only a base that cannot be read is refused.
pub fn attach(files: Vec<File>, plans: &mut [Plan], intake: &mut Intake) -> Result<(), Refusal> {
    let Some(first) = files.first() else { return Ok(()) };
    let name = if files.len() == 1 { first.name.clone() } else { "The folder of earlier sources".into() };
    let earlier = Earlier::read(files, intake)?;
    let mut is_used = false;
    for plan in plans.iter_mut().filter(|plan| plan.form != Form::State) {
        match earlier.base_of(plan, intake) {
            Ok(base) => (plan.base, is_used) = (Some(Rc::new(base)), true),
            Err(reason) => {
                warn(intake, prose!["The sources from before are not used for ", code(&plan.name), ": ", reason])
            }
        }
    }
    let outcome = if is_used { Outcome::Read } else { Outcome::Unused };
    intake.ledger.add(name, outcome, if is_used { "gives the sources from before." } else { "does not fit the plan." });
    Ok(())
}

pub enum Earlier {
    Sources(Sources),
    Plan(Base),
    Diff(String),
}

impl Earlier {
    pub fn read(files: Vec<File>, intake: &mut Intake) -> Result<Earlier, Refusal> {
        let (listings, mut files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| it.origin == Origin::BaseListing);
        // This is what `git diff` writes when nothing differs.
        if matches!(&files[..], [only] if only.bytes.is_empty() && !paths::is_source_path(&only.name)) {
            return Ok(Earlier::Diff(String::new()));
        }
        // Of several diffs, the last one given corrects the others.
        if let Some(diff) = files.iter().rev().filter(|it| !paths::is_source_path(&it.name)).find_map(diff::text_of)
            && !files.iter().any(|file| paths::is_source_path(&file.name))
        {
            diff::check(&diff).map_err(|()| Refusal(prose![code(&files[0].name), diff::DAMAGED]))?;
            return Ok(Earlier::Diff(diff));
        }
        let origin = if files.len() == 1 { Origin::Named } else { Origin::AmongSources };
        files.iter_mut().for_each(|file| file.origin = origin);
        let name = files[0].name.clone();
        let found = apart(intake, |intake| {
            let Contents { plans, sources, companions, .. } =
                recognise::read(files, intake, &mut Progress::new(&mut |_| {}))?;
            let sources = Sources::read(sources, intake)
                .map(|it| Earlier::Sources(it.with_companions(companions, intake).with_listings(&listings)));
            Ok(sources.or_else(|| {
                let mut plan = plans.into_iter().rfind(|plan| plan.form == Form::Saved)?;
                sweep::surroundings(&mut plan, &mut intake.secrets);
                Some(Earlier::Plan(Base { config: Rc::unwrap_or_clone(plan.config?), variables: plan.variables }))
            }))
        })?;
        let forms = " holds no sources. The base must be a folder or an archive of .tf files, a saved plan, or a diff.";
        found.ok_or_else(|| Refusal(prose![code(name), forms]))
    }

    /// The sources that a state was applied from, with a value for each variable that they give one.
    pub fn applied(&self, edited: &mut Plan, var_files: &[String], intake: &mut Intake) -> Result<Base, Prose> {
        let mut base = self.base_of(edited, intake)?;
        if let Earlier::Sources(sources) = self {
            sources.set_earlier_variables(edited, &mut base.config, var_files, intake)?;
        }
        for (name, variable) in base.config.modules.get("").into_iter().flat_map(|root| &root.variables) {
            let written = variable.setting.as_ref().or(variable.default.as_ref());
            if let Some(value) = written.and_then(|it| whyplan_lang::constant(&it.expr)) {
                base.variables.entry(name.clone()).or_insert(value);
            }
        }
        Ok(base)
    }

    pub fn base_of(&self, plan: &mut Plan, intake: &mut Intake) -> Result<Base, Prose> {
        let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
        if root.is_none_or(|root| root.fidelity != Fidelity::Source) {
            return Err("it comes without the sources that it was made from. Add them, or give a saved plan.".into());
        }
        match self {
            Earlier::Sources(sources) => sources.base_of(plan, intake),
            Earlier::Plan(base) => Ok(base.clone()),
            Earlier::Diff(text) => diff::base_of(text, plan, intake),
        }
    }
}

/// Reads what is no part of the plan: its documents are named as earlier ones, and nothing else is said of it.
fn apart<T>(intake: &mut Intake, read: impl FnOnce(&mut Intake) -> T) -> T {
    let first = intake.documents.iter().count() as u32;
    let (warnings, ledger) = (std::mem::take(&mut intake.warnings), std::mem::take(&mut intake.ledger));
    let result = read(intake);
    (intake.warnings, intake.ledger) = (warnings, ledger);
    for id in (first..).map(DocumentId) {
        let Some(document) = intake.documents.get_mut(id) else { break };
        document.name += BEFORE;
    }
    result
}
