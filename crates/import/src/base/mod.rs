//! The sources from before the edit: a folder, an archive, an earlier saved plan, or a diff that leads to the plan's own.

mod diff;
mod values;

use std::rc::Rc;

use whyplan_model::{Base, DocumentId, Fidelity, Form, Outcome, Plan, Prose, code, prose};
use whyplan_secrets::sweep;

use crate::progress::Progress;
use crate::recognise::{self, Contents};
use crate::sources::earlier::EarlierTree;
use crate::sources::warn;
use crate::tree::{Checkout, Tree};
use crate::{File, Intake, Origin, Refusal, paths};

/// Whether a file is part of the base. A diff is, even if nobody says so.
pub fn is_base(file: &File) -> bool {
    file.origin == Origin::Base || !file.origin.is_in_folder() && diff::text_of(file).is_some()
}

/// Gives each plan its base, or a warning that says why it has none. Only a base that cannot be read is refused.
pub fn attach(
    files: Vec<File>,
    now: (&Tree, &Checkout),
    plans: &mut [Plan],
    intake: &mut Intake,
) -> Result<(), Refusal> {
    let name = if let [only] = &files[..] { only.name.clone() } else { "The folder of earlier sources".into() };
    let Some(earlier) = Earlier::read(files, now, intake)? else { return Ok(()) };
    let of_disk = |disk| Earlier::Tree(EarlierTree::new(now.0.beside(Some(disk), Default::default()), Vec::new()));
    let merge_base = now.1.merge_base.clone().map(of_disk);
    let mut is_used = false;
    for plan in plans.iter_mut().filter(|plan| plan.form != Form::State) {
        match earlier.base_of(now.0, plan, intake) {
            Ok(base) => {
                let merge_base = merge_base.as_ref().filter(|_| plan.changes().next().is_some());
                let merge_base = merge_base.and_then(|it| apart(intake, |intake| it.base_of(now.0, plan, intake).ok()));
                (plan.base, is_used) = (Some(Rc::new(Base { merge_base: merge_base.map(Box::new), ..base })), true);
            }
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
    Tree(EarlierTree),
    Plan(Base),
    Diff(String),
}

impl Earlier {
    /// None if there is no base.
    pub fn read(
        files: Vec<File>,
        (now, checkout): (&Tree, &Checkout),
        intake: &mut Intake,
    ) -> Result<Option<Earlier>, Refusal> {
        let tree = now.beside(checkout.before.clone(), Default::default());
        match files.is_empty() {
            true => Ok(checkout.before.as_ref().map(|_| Earlier::Tree(EarlierTree::new(tree, files)))),
            false => Earlier::of_files(files, tree, intake).map(Some),
        }
    }

    fn of_files(mut files: Vec<File>, tree: Tree, intake: &mut Intake) -> Result<Earlier, Refusal> {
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
            let Contents { plans, sources, leftovers, .. } =
                recognise::read(files, (&tree, &Checkout::default()), intake, &mut Progress::new(&mut |_| {}))?;
            leftovers.settle(&tree, intake)?;
            if !sources.is_empty() || tree.everywhere().iter().any(|path| path.ends_with(crate::terragrunt::FILE)) {
                return Ok(Some(Earlier::Tree(EarlierTree::new(tree, sources))));
            }
            Ok(plans.into_iter().rfind(|plan| plan.form == Form::Saved).and_then(|mut plan| {
                sweep::surroundings(&mut plan, &mut intake.secrets);
                Some(Earlier::Plan(Base {
                    config: Rc::unwrap_or_clone(plan.config?),
                    variables: plan.variables,
                    merge_base: None,
                }))
            }))
        })?;
        let forms = " holds no sources. The base must be a folder or an archive of .tf files, a saved plan, or a diff.";
        found.ok_or_else(|| Refusal(prose![code(name), forms]))
    }

    /// The sources that a state was applied from, with a value for each variable that they give one.
    pub fn applied(&self, now: &Tree, edited: &mut Plan, intake: &mut Intake) -> Result<Base, Prose> {
        let mut base = self.base_of(now, edited, intake)?;
        for (name, variable) in base.config.modules.get("").into_iter().flat_map(|root| &root.variables) {
            let written = variable.setting.as_ref().or(variable.default.as_ref());
            if let Some(value) = written.and_then(|it| whyplan_lang::constant(&it.expr)) {
                base.variables.entry(name.clone()).or_insert(value);
            }
        }
        Ok(base)
    }

    pub fn base_of(&self, now: &Tree, plan: &mut Plan, intake: &mut Intake) -> Result<Base, Prose> {
        let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
        if root.is_none_or(|root| root.fidelity != Fidelity::Source) {
            return Err("it comes without the sources that it was made from. Add them, or give a saved plan.".into());
        }
        if plan.config.as_ref().is_some_and(|config| config.whereabouts.lacks_unit_file) {
            return Err("not all of its unit's files could be read.".into());
        }
        let mut warnings = Vec::new();
        let base = match self {
            Earlier::Tree(tree) => apart(intake, |intake| tree.base_of(now, plan, &mut warnings, intake)),
            Earlier::Plan(base) => Ok(base.clone()),
            Earlier::Diff(text) => diff::base_of(text, now, plan, &mut warnings, intake),
        };
        warnings.into_iter().for_each(|warning| warn(intake, warning));
        base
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
        if !document.name.ends_with(whyplan_model::BASE_SUFFIX) {
            document.name += whyplan_model::BASE_SUFFIX;
        }
    }
    result
}
