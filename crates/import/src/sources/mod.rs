//! Configuration files that come beside a plan, inside a saved plan, or alone.

pub(crate) mod agree;
mod earlier;
mod folder;
mod instances;
mod link;
pub(crate) mod lock;
pub(crate) mod names;
mod overrides;
mod proposed;
mod reconcile;
mod root;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{
    Action, Address, DocumentId, DocumentKind, Form, Instance, Outcome, Plan, Prose, Str, code, prose, qualified,
};
use whyplan_sort::Sort;

use self::folder::Folder;
use self::link::Manifest;
use self::names::Role;
use self::root::Fit;
use crate::{File, Intake, Origin};

pub(crate) use self::link::installed_modules;
pub(crate) use self::names::is_misnamed_plan;

/// Items that a warning names before it counts the rest.
const MOST_LISTED: usize = 5;

const SHOWN_COMPANIONS: [&str; 12] =
    ["json", "yaml", "yml", "toml", "csv", "xml", "sh", "ps1", "py", "js", "sql", "hcl"];

/// Whether a file belongs to a configuration: by the ending of its name, or else by its content.
pub fn is_source(file: &File) -> bool {
    Role::of(file).is_some()
}

/// Whether the name alone makes a file part of a configuration.
pub fn is_source_path(path: &str) -> bool {
    Role::by_name(&names::normalise(path)).is_some()
}

/// The source files of one drop.
#[derive(Default)]
pub struct Sources {
    /// By path, as [`names::normalise`] spells it.
    folders: BTreeMap<String, Folder>,
    /// What `init` installed, by the folder of the root module.
    manifests: BTreeMap<String, Manifest>,
    /// The versions of providers, by the folder of the root module.
    locks: BTreeMap<String, BTreeMap<Str, Str>>,
    /// What functions may read, by path.
    files: Vec<(String, DocumentId)>,
    /// The paths of all files, read or not, in the folders that were listed.
    listing: Vec<String>,
}

impl Sources {
    /// None if no file holds configuration or variable values. One that does not parse is left out, with a warning.
    pub fn read(mut files: Vec<File>, intake: &mut Intake) -> Option<Sources> {
        let (mut sources, mut unreadable, mut broken) = (Sources::default(), Vec::new(), Vec::new());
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
                None | Some(Role::Unused) => {}
                Some(Role::Manifest) => {
                    sources.manifests.insert(names::manifest_root(&path).into(), installed_modules(&file.bytes));
                }
                Some(Role::Lock) => {
                    let versions = lock::versions(String::from_utf8_lossy(&file.bytes).lines());
                    sources.locks.insert(names::split(&path).0.into(), versions);
                }
                Some(Role::Template) => {
                    let text = String::from_utf8_lossy(&file.bytes).into_owned();
                    sources.files.push((path.clone(), intake.documents.add(path, DocumentKind::Source, text)));
                }
                Some(role) => {
                    let folder = sources.folders.entry(names::split(&path).0.into()).or_default();
                    folder.may_lack_files |= matches!(file.origin, Origin::Named | Origin::Dropped);
                    if let Err(error) = folder.add(&path, role, &file.bytes, intake) {
                        broken.push(file.name);
                        let told = prose![code(format!("{path}:{}", error.line)), " (", error.message, ")"];
                        if folder.has_unreadable_file {
                            folder.syntax_error.get_or_insert_with(|| told.clone());
                        }
                        unreadable.push(told);
                    }
                }
            }
        }
        if !unreadable.is_empty() {
            intake.ledger.amend_all(&broken, Outcome::Unused, "has a syntax error.".into());
            let files = Prose::list(unreadable, MOST_LISTED);
            warn(intake, prose!["Left out of the sources, because of a syntax error: ", files, "."]);
        }
        sources.folders.values_mut().for_each(Folder::build);
        values::conceal(&mut sources.folders, intake);
        (!sources.folders.is_empty()).then_some(sources)
    }

    /// Adds files that `file` and the like read. One that is no script and no data may be a key, so none of it is shown.
    /// Plain text is shown too if it is asked for.
    pub fn with_companions(mut self, companions: Vec<File>, intake: &mut Intake) -> Sources {
        for file in companions {
            let (path, text) = (names::normalise(&file.name), String::from_utf8_lossy(&file.bytes).into_owned());
            let ending = crate::paths::ending(&path);
            let is_plain =
                SHOWN_COMPANIONS.contains(&ending) || file.origin == Origin::Asked && ["txt", "md"].contains(&ending);
            let is_shown = is_plain && !path.contains(".tfstate");
            let (length, id) = (text.len(), intake.documents.add(path.clone(), DocumentKind::Source, text));
            if let Some(document) = intake.documents.get_mut(id).filter(|_| !is_shown) {
                document.secret_ranges.push(0..length);
            }
            self.files.push((path, id));
        }
        self
    }

    pub fn with_listings(mut self, listings: &[File]) -> Sources {
        for File { name, bytes, .. } in listings {
            self.listing.extend(String::from_utf8_lossy(bytes).lines().map(|path| names::join(name, path)));
        }
        self
    }

    /// Gives the plan the configuration that fits it best. Where the two disagree the plan wins, with a warning.
    /// Returns whether any fits.
    pub fn attach(&self, plan: &mut Plan, intake: &mut Intake) -> bool {
        let is_own = plan.form == Form::Saved && plan.config.is_some();
        let Some(mut fit) = root::best_fit(self, plan) else {
            if self.folders.values().all(|folder| folder.size == 0) {
                return self.attach_values_alone(plan, intake);
            }
            let outcome = ", so they are not used.";
            warn(intake, prose!["The sources have nothing in common with ", code(&plan.name), outcome]);
            return false;
        };
        if !fit.disagreements.is_empty() {
            let places = Prose::list(fit.disagreements.drain(..).map(code), MOST_LISTED);
            let outcome = ". They may have been edited since it was made; the plan is believed.";
            warn(intake, prose!["The sources disagree with ", code(&plan.name), " at ", places, outcome]);
        }
        if let Some(own) = plan.config.as_deref().filter(|_| is_own) {
            fit.config = own.clone();
            fit.rivals.clear();
        }
        self.settle(fit, plan, intake);
        true
    }

    /// The configuration as a plan without changes: one instance for each block of each module call.
    pub fn plan_alone(&self, intake: &mut Intake) -> Plan {
        let mut plan = Plan { name: "sources".into(), form: Form::Sources, ..Plan::default() };
        let roots = root::likeliest(self);
        let Some((&root, rivals)) = roots.split_first() else { return plan };
        if !root.is_empty() {
            plan.name = root.into();
        }
        let rivals = rivals.iter().map(ToString::to_string).collect();
        let fit = Fit { rivals, ..link::link(self, root, self.manifests.get(root), &plan) };
        for (call, module) in &fit.config.modules {
            let addresses = module.resources.keys().filter_map(|block| Address::parse(&qualified(call, block)));
            plan.instances.extend(addresses.map(|address| Instance::new(address, Action::NoOp)));
        }
        if !fit.absent.is_empty() {
            let calls = Prose::list(fit.absent.iter().map(code), MOST_LISTED);
            let advice = prose![". Run ", code("terraform init"), " and include ", code(".terraform/modules"), "."];
            warn(intake, prose!["The sources do not hold what is inside ", calls, advice]);
        }
        self.settle(fit, &mut plan, intake);
        plan
    }

    /// Gives a saved plan the configuration that it carries, whose manifest names the folder of every module.
    pub(crate) fn attach_snapshot(&self, manifest: &Manifest, plan: &mut Plan, intake: &mut Intake) {
        let root = names::normalise(manifest.get("").map_or("", String::as_str));
        let fit = link::link(self, &root, Some(manifest), plan);
        self.settle(fit, plan, intake);
    }

    pub(crate) fn attach_values_alone(&self, plan: &mut Plan, intake: &mut Intake) -> bool {
        if let (Some(config), Some(root)) = (plan.config.as_deref(), self.folders.keys().next()) {
            let fit = Fit { root: root.clone(), config: config.clone(), ..Fit::default() };
            self.settle(fit, plan, intake);
        }
        plan.config.is_some()
    }

    fn listed_below(&self, root: &str) -> impl Iterator<Item = String> {
        self.listing.iter().map(move |path| names::relative(root, path)).filter(|path| !path.starts_with("../"))
    }

    fn settle(&self, Fit { root, mut config, is_cut, rivals, .. }: Fit, plan: &mut Plan, intake: &mut Intake) {
        if !rivals.is_empty() {
            let rivals = Prose::list(rivals.iter().map(code), MOST_LISTED);
            let advice = " would fit as well. If that is wrong, give only the right folder and its modules.";
            warn(intake, prose!["The root module is taken to be ", code(&root), ", though ", rivals, advice]);
        }
        if is_cut {
            warn(intake, prose!["The modules call each other in a circle, or too often to follow: some are left out."]);
        }
        if let Some(versions) = self.locks.get(&root).filter(|_| config.provider_versions.is_empty()) {
            config.provider_versions = versions.clone();
        }
        config.files.extend(self.files.iter().map(|(path, id)| (names::relative(&root, path), *id)));
        config.listing.extend(self.listed_below(&root));
        values::apply(&self.folders, &root, &mut config, plan, intake);
        link::conceal_inputs(&mut config, intake);
        plan.config = Some(Rc::new(config));
    }
}

/// Plans that share their sources would repeat each other's warnings.
pub(crate) fn warn(intake: &mut Intake, warning: Prose) {
    if !intake.warnings.contains(&warning) {
        intake.warnings.push(warning);
    }
}
