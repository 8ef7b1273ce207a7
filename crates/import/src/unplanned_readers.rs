//! Warns of units that read a changed output, and whose plan was not given.

use std::collections::BTreeSet;

use whyplan_model::{Action, Form, Outcome, Plan, Prose, code, prose};

use crate::sources::locate::is_configuration;
use crate::sources::names;
use crate::tree::{Disk, Tree};
use crate::{Intake, terragrunt};

const MOST_NAMED: usize = 5;

pub fn warn(tree: &Tree, plans: &[Plan], intake: &mut Intake) {
    let whereabouts = |plan: &Plan| plan.config.as_ref().map(|config| config.whereabouts.clone()).unwrap_or_default();
    let changed = |plan: &Plan| -> Vec<String> {
        let outputs = plan.outputs.iter().filter(|it| !matches!(it.action, Action::NoOp | Action::Create));
        outputs.map(|output| output.name.to_string()).collect()
    };
    let is_placed = |plan: &Plan| whereabouts(plan).root.or(whereabouts(plan).unit).is_some();
    for plan in plans.iter().filter(|it| it.form == Form::Saved && !is_placed(it) && !changed(it).is_empty()) {
        if tree.everywhere().iter().any(|path| names::split(path).1 == terragrunt::FILE) {
            let advice = " changes outputs, but its unit cannot be told, so the units that read them are not checked. Put the plan in its unit's folder.";
            intake.warnings.push(prose![code(&plan.name), advice]);
            intake.ledger.add("The later plans", Outcome::Unused, "are not checked.");
        }
    }
    let upstream: Vec<_> = plans.iter().filter(|it| whereabouts(it).is_exact && !changed(it).is_empty()).collect();
    if upstream.is_empty() {
        return;
    }
    let planned: BTreeSet<_> = plans.iter().map(whereabouts).filter_map(|it| it.unit.or(it.root)).collect();
    let unplanned = tree
        .everywhere()
        .iter()
        .filter(|path| !planned.contains(names::split(path).0) && !path.contains(".terraform/"));
    // What is read here is no part of the report.
    let (scratch, mut unused, mut readers) = (tree.apart(), Intake::default(), BTreeSet::new());
    let text_of = |folder: &str| {
        let files = tree.files_in(folder, |path| is_configuration(path) || path.ends_with(".hcl"));
        files.iter().map(|file| String::from_utf8_lossy(&file.bytes).into_owned()).collect::<String>()
    };
    for path in unplanned {
        let (folder, name) = names::split(path);
        let reads: Vec<&&Plan> = if name == terragrunt::FILE {
            let units = terragrunt::dependencies(&scratch, folder, &mut unused);
            upstream.iter().filter(|it| whereabouts(it).unit.is_some_and(|unit| units.contains(&unit))).collect()
        } else if is_configuration(path)
            && tree.read(path).is_some_and(|it| memchr::memmem::find(&it, b"\"terraform_remote_state\"").is_some())
        {
            let text = text_of(folder);
            let is_named = |plan: &Plan| {
                let key = plan.backend.as_ref().and_then(|it| it.key());
                key.is_some_and(|key| text.contains(&format!("\"{key}\"")))
                    && changed(plan).iter().any(|name| text.contains(name))
            };
            upstream.iter().filter(|it| is_named(it)).collect()
        } else {
            continue;
        };
        readers.extend((!reads.is_empty()).then_some(folder));
    }
    if !readers.is_empty() {
        let (list, is_one) = (Prose::list(readers.iter().map(code), MOST_NAMED), readers.len() == 1);
        let (reads, their) = if is_one { (" reads", "its plan") } else { (" read", "their plans") };
        intake.warnings.push(prose![
            list,
            reads,
            " a unit whose outputs change. That is not checked: add ",
            their,
            "."
        ]);
        readers
            .into_iter()
            .for_each(|folder| intake.ledger.add(folder, Outcome::Unused, "reads changed outputs, and has no plan."));
    }
}
