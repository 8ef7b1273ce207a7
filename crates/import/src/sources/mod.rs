//! Configuration files that come beside a plan, inside a saved plan, or alone.

pub(crate) mod agree;
pub(crate) mod data_files;
pub(crate) mod earlier;
mod folder;
mod instances;
mod link;
pub(crate) mod locate;
pub(crate) mod lock;
pub(crate) mod names;
mod overrides;
pub(crate) mod proposed;
mod reconcile;
mod root;
pub(crate) mod shelf;
#[cfg(test)]
mod tests;
pub(crate) mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{
    Action, Address, Expr, Fidelity, Form, Instance, Outcome, Plan, Prose, Str, Whereabouts, code, prose, qualified,
};
use whyplan_plan::Side;
use whyplan_sort::Sort;

use self::data_files::Given;
use self::folder::Folder;
use self::link::Manifest;
use self::names::Role;
use self::root::Fit;
use crate::terragrunt::{self, Source};
use crate::tree::{Disk, Tree};
use crate::{File, Intake, hcl};

pub(crate) use self::link::{conceal_inputs, installed_modules};
pub(crate) use self::names::is_misnamed_plan;
pub(crate) use self::shelf::Shelf;

/// Items that a warning names before it counts the rest.
pub(crate) const MOST_LISTED: usize = 5;

/// Whether a file belongs to a configuration: by the ending of its name, or else by its content.
pub fn is_source(file: &File) -> bool {
    Role::of(file).is_some()
}

/// Whether the name alone makes a file part of a configuration.
pub fn is_source_path(path: &str) -> bool {
    Role::by_name(&names::normalise(path)).is_some()
}

/// Folders of configuration.
#[derive(Default)]
pub struct Sources {
    /// By path, as [`names::normalise`] spells it.
    folders: BTreeMap<String, Rc<Folder>>,
    /// What `init` installed, by the folder of the root module.
    manifests: BTreeMap<String, Manifest>,
    /// The versions of providers, by the folder of the root module.
    locks: BTreeMap<String, BTreeMap<Str, Str>>,
}

impl Sources {
    /// None if no file holds configuration. One that does not parse is left out.
    pub fn read(mut files: Vec<File>, tree: &Tree, intake: &mut Intake) -> Option<Sources> {
        let (mut sources, mut by_folder) = (Sources::default(), BTreeMap::<String, Vec<File>>::new());
        files.order_by(|a, b| a.name.cmp(&b.name));
        let named = files.iter().map(|file| names::normalise(&file.name)).filter(|path| Role::by_name(path).is_some());
        let with_named_files: FxHashSet<String> = named.map(|path| names::split(&path).0.into()).collect();
        for file in files {
            let path = names::normalise(&file.name);
            // Terraform would not read a backup, or Terragrunt's `env.hcl`. A paste is in no folder.
            let is_stray = Role::by_name(&path).is_none()
                && (file.name.contains('/') || path.ends_with(".hcl"))
                && with_named_files.contains(names::split(&path).0);
            match Role::of(&file).filter(|_| !is_stray) {
                Some(Role::Configuration(_)) => {
                    by_folder.entry(names::split(&path).0.into()).or_default().push(File { name: path, ..file });
                }
                Some(Role::Manifest) => sources.add_manifest(names::manifest_root(&path), &file.bytes),
                Some(Role::Lock) => sources.add_lock(names::split(&path).0, &file.bytes),
                _ => {}
            }
        }
        by_folder.into_iter().for_each(|(path, files)| sources.add_folder(&path, files, tree, intake));
        (!sources.folders.is_empty()).then_some(sources)
    }

    /// Only the root module at a place, and what it calls.
    pub(crate) fn of_root(root: &str, unit: Option<&str>, tree: &Tree, intake: &mut Intake) -> Sources {
        let mut sources = Sources::default();
        tree.read(&names::join(root, names::MANIFEST)).inspect(|bytes| sources.add_manifest(root, bytes));
        tree.read(&names::join(unit.unwrap_or(root), lock::NAME)).inspect(|bytes| sources.add_lock(root, bytes));
        let installed = sources.manifests.values().flat_map(|it| it.values().map(|folder| names::join(root, folder)));
        let (mut pending, mut seen): (Vec<_>, _) = (installed.chain([root.into()]).collect(), FxHashSet::default());
        while let Some(path) = pending.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            // Terragrunt copies the files of the unit's folder over those of the module.
            let folders = [&*path].into_iter().chain(unit.filter(|_| path == root));
            let files = folders.flat_map(|folder| tree.files_in(folder, locate::is_configuration));
            let files = files.filter(|it| !names::is_misnamed_plan(&it.bytes) && !terragrunt::is_generated(it));
            let by_name: BTreeMap<_, _> = files.map(|file| (names::split(&file.name).1.to_owned(), file)).collect();
            sources.add_folder(&path, by_name.into_values().collect(), tree, intake);
            let calls = sources.folders.get(&path).into_iter().flat_map(|it| [true, false].map(|is| it.module(is)));
            pending
                .extend(calls.flat_map(|it| it.calls.values()).filter_map(|it| link::local_folder(&path, &it.source)));
        }
        sources
    }

    pub(crate) fn add_folder(&mut self, path: &str, files: Vec<File>, tree: &Tree, intake: &mut Intake) {
        if !files.is_empty() {
            self.folders.insert(path.into(), tree.shelf.folder(files, intake));
        }
    }

    fn add_manifest(&mut self, root: &str, bytes: &[u8]) {
        self.manifests.insert(root.into(), installed_modules(bytes));
    }

    pub(crate) fn add_lock(&mut self, root: &str, bytes: &[u8]) {
        self.locks.insert(root.into(), lock::versions(String::from_utf8_lossy(bytes).lines()));
    }

    pub fn warn_of_syntax_errors(&self, intake: &mut Intake) {
        let errors = self.folders.values().flat_map(|folder| folder.syntax_errors.iter().cloned());
        let (broken, told): (Vec<_>, Vec<_>) = errors.unzip();
        if !broken.is_empty() {
            intake.ledger.amend_all(&broken, Outcome::Unused, "has a syntax error.".into());
            let files = Prose::list(told, MOST_LISTED);
            warn(intake, prose!["Left out of the sources, because of a syntax error: ", files, "."]);
        }
    }

    /// Gives the plan the configuration that fits it best. Where the two disagree the plan wins, with a warning.
    /// Returns whether any fits.
    pub fn attach(&self, tree: &Tree, plan: &mut Plan, intake: &mut Intake) -> bool {
        let Some(mut fit) = root::best_fit(self, tree, plan, intake) else {
            let outcome = ", so they are not used.";
            warn(intake, prose!["The sources have nothing in common with ", code(&plan.name), outcome]);
            return false;
        };
        if !fit.disagreements.is_empty() {
            let places = Prose::list(fit.disagreements.drain(..).map(code), MOST_LISTED);
            let outcome = ". They may have been edited since it was made; the plan is believed.";
            warn(intake, prose!["The sources disagree with ", code(&plan.name), " at ", places, outcome]);
        }
        if let Some(own) = plan.config.as_deref().filter(|_| plan.form == Form::Saved) {
            fit.config = own.clone();
            fit.rivals.clear();
        }
        fit.config.whereabouts.root.get_or_insert(fit.root.clone());
        fit.config.whereabouts.unit = fit.config.whereabouts.unit.or_else(|| locate::unit_around(tree, &plan.path));
        settle(fit, plan, intake);
        true
    }

    /// Gives plan JSON the sources of the folder that it lies in, if they are just what it was made from.
    pub fn attach_beside(tree: &Tree, plan: &mut Plan, intake: &mut Intake) {
        let unit = locate::unit_around(tree, &plan.path);
        let root = match unit.as_ref().map(|unit| terragrunt::source(tree, unit, intake)) {
            Some(Source::Folder(root)) => root,
            Some(Source::Remote(_)) => return,
            None => names::split(&plan.path).0.into(),
        };
        let sources = Sources::of_root(&root, unit.as_deref(), tree, intake);
        let fit =
            root::best_fit(&sources, tree, plan, intake).filter(|it| it.root == root && it.disagreements.is_empty());
        if fit.is_some_and(|it| it.config.modules.get("").is_some_and(|root| root.fidelity == Fidelity::Source)) {
            sources.attach(tree, plan, intake);
        }
    }

    /// The configuration as a plan without changes: one instance for each block of each module call.
    pub fn plan_alone(&self, tree: &Tree, intake: &mut Intake) -> Plan {
        let mut plan = Plan { name: "sources".into(), form: Form::Sources, ..Plan::default() };
        let roots = root::likeliest(self);
        let Some((&root, rivals)) = roots.split_first() else { return plan };
        if !root.is_empty() {
            plan.name = root.into();
        }
        let selected = tree.read(&names::join(root, names::WORKSPACE));
        plan.workspace = selected.map(|name| String::from_utf8_lossy(&name).trim().into());
        let rivals = rivals.iter().map(ToString::to_string).collect();
        let mut fit = Fit { rivals, ..link::link(self, root, self.manifests.get(root), &plan) };
        for (call, module) in &fit.config.modules {
            let addresses = module.resources.keys().filter_map(|block| Address::parse(&qualified(call, block)));
            plan.instances.extend(addresses.map(|address| Instance::new(address, Action::NoOp)));
        }
        if !fit.absent.is_empty() {
            let calls = Prose::list(fit.absent.iter().map(code), MOST_LISTED);
            let advice = prose![". Run ", code("terraform init"), " and include ", code(".terraform/modules"), "."];
            warn(intake, prose!["The sources do not hold what is inside ", calls, advice]);
        }
        fit.config.whereabouts.root = Some(root.into());
        settle(fit, &mut plan, intake);
        plan
    }

    /// Gives a saved plan the configuration that it carries, whose manifest names the folder of every module.
    /// `generated` are the paths of the files that Terragrunt wrote.
    pub(crate) fn attach_snapshot(
        &self,
        (root, manifest): (&str, &Manifest),
        (whereabouts, generated): (Whereabouts, &[String]),
        plan: &mut Plan,
        intake: &mut Intake,
    ) {
        let mut fit = link::link(self, root, Some(manifest), plan);
        let documents = self.folders.get(root).into_iter().flat_map(|folder| &folder.documents);
        let generated = documents.filter(|(path, _)| generated.contains(path)).map(|(_, id)| *id).collect();
        fit.config.whereabouts = Whereabouts { generated, ..whereabouts };
        self.warn_of_syntax_errors(intake);
        settle(fit, plan, intake);
    }
}

fn settle(Fit { root, config, is_cut, rivals, .. }: Fit, plan: &mut Plan, intake: &mut Intake) {
    if !rivals.is_empty() {
        let rivals = Prose::list(rivals.iter().map(code), MOST_LISTED);
        let advice = " would fit as well. If that is wrong, give only the right folder and its modules.";
        warn(intake, prose!["The root module is taken to be ", code(&root), ", though ", rivals, advice]);
    }
    if is_cut {
        warn(intake, prose!["The modules call each other in a circle, or too often to follow: some are left out."]);
    }
    plan.config = Some(Rc::new(config));
    plan.config.iter_mut().for_each(|config| link::conceal_inputs(Rc::make_mut(config), intake));
}

/// Gives each plan what no `.tf` file holds: Terragrunt's inputs, the files of variables, and what its functions read.
pub(crate) fn complete(tree: &Tree, plans: &mut [Plan], var_files: &[String], asked: &[Expr], intake: &mut Intake) {
    terragrunt::add_to_plans(tree, plans, intake);
    for plan in plans.iter_mut().filter(|plan| plan.conclusions.is_none()) {
        let is_whole = |config: &mut Rc<whyplan_model::Config>| {
            config.modules.get("").is_some_and(|it| it.fidelity > Fidelity::Excerpt)
        };
        let Some(mut config) = plan.config.take_if(is_whole).map(Rc::unwrap_or_clone) else { continue };
        values::apply(tree, &[&config.whereabouts.var_files, var_files].concat(), &mut config, plan, intake);
        data_files::read(tree, &mut config, Given { plan, side: Side::New, variables: &plan.variables, asked }, intake);
        plan.config = Some(Rc::new(config));
    }
}

/// `main.tf:2 (expected a value)`
pub(crate) fn told(path: &str, error: &hcl::SyntaxError) -> Prose {
    prose![code(format!("{path}:{}", error.line)), " (", error.message.clone(), ")"]
}

/// Plans that share their sources would repeat each other's warnings.
pub(crate) fn warn(intake: &mut Intake, warning: Prose) {
    if !intake.warnings.contains(&warning) {
        intake.warnings.push(warning);
    }
}
