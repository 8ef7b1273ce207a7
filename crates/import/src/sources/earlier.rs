//! Links the sources from before an edit as the plan's own are linked.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_lang::writes;
use whyplan_model::{
    Action, Argument, Base, Config, Documents, Fidelity, Mode, Module, ModuleCall, Plan, Prose, Str, Whereabouts, code,
    is_added_local, prose,
};
use whyplan_plan::Side;
use whyplan_sort::Sort;

use super::data_files::{self, Given};
use super::link::{self, is_terraform};
use super::{MOST_LISTED, Sources, is_source_path, locate, names, root, values, warn};
use crate::terragrunt::{self, Source};
use crate::tree::Tree;
use crate::{File, Intake};

/// The files from before. They are parsed as a whole only if a plan's root module is not where it is now.
pub struct EarlierTree {
    pub tree: Tree,
    all: OnceCell<Sources>,
    /// The sources among the files that were given.
    given: Vec<File>,
}

/// A plan's configuration in another tree.
pub struct Linked {
    pub config: Config,
    /// The variables whose inputs are unedited, and cannot be worked out.
    pub kept: Vec<Str>,
}

impl EarlierTree {
    pub fn new(tree: Tree, given: Vec<File>) -> EarlierTree {
        EarlierTree { tree, all: OnceCell::new(), given }
    }

    /// An error goes on from "They are not used:". `warnings` gets what is said of a base that is used.
    pub fn base_of(
        &self,
        now: &Tree,
        plan: &Plan,
        warnings: &mut Vec<Prose>,
        intake: &mut Intake,
    ) -> Result<Base, Prose> {
        let (tree, own) = (&self.tree, plan.config.clone().unwrap_or_default());
        let nothing = || {
            let config = Config { modules: [(String::new(), empty_module())].into(), ..Config::default() };
            Base { config, ..Base::default() }
        };
        if let Some(unit) = &own.whereabouts.unit {
            let same = Some(names::join(&tree.top(), &names::relative(&now.top(), unit)))
                .filter(|it| terragrunt::is_unit(tree, it));
            let Some(former) =
                same.or_else(|| locate::unit_like(tree, unit).filter(|it| names::is_same_place(it, unit)))
            else {
                return if only_creates(plan) {
                    Ok(nothing())
                } else {
                    Err(prose!["they have no unit ", code(unit), "."])
                };
            };
            let (sources, whereabouts) = in_unit(tree, former, intake);
            return base_at(&sources, whereabouts, (now, tree), plan, warnings, intake);
        }
        let at = |root: &str| Whereabouts { root: Some(root.into()), ..Whereabouts::default() };
        if let Some(root) = own.whereabouts.root.as_ref().filter(|_| self.given.is_empty()) {
            let sources = Sources::of_root(root, None, tree, intake);
            let shared = sources.folders.get(root).map_or(0, |it| shared_names(it.module(is_terraform(plan)), plan));
            if shared * 2 > names_of(plan).len() {
                return base_at(&sources, at(root), (now, tree), plan, warnings, intake);
            }
        }
        let sources = self.all.get_or_init(|| {
            let on_disk = || tree.everywhere().iter().filter(|it| is_source_path(it) && !values::is_value_file(it));
            let files = if self.given.is_empty() {
                on_disk().filter_map(|it| tree.file(it.clone())).collect()
            } else {
                self.given.clone()
            };
            Sources::read(files, tree, intake).unwrap_or_default()
        });
        let roots = sources.former_roots(tree, plan, intake);
        if is_new_root(plan, roots.first().copied(), &intake.documents) {
            return Ok(nothing());
        }
        let (root, rivals) = roots.split_first().ok_or("they have nothing in common with its sources.")?;
        if !rivals.is_empty() {
            let rivals = Prose::list(rivals.iter().map(code), MOST_LISTED);
            let start = "In the sources from before, the root module is taken to be ";
            warnings.push(prose![start, code(root), ", though ", rivals, " would fit as well."]);
        }
        base_at(sources, at(root), (now, tree), plan, warnings, intake)
    }
}

/// The sources of a unit. They are empty if its module is in another repository.
pub fn in_unit(tree: &Tree, unit: String, intake: &mut Intake) -> (Sources, Whereabouts) {
    let (root, source) = match terragrunt::source(tree, &unit, intake) {
        Source::Folder(root) => (Some(root), None),
        Source::Remote(source) => (None, Some(source)),
    };
    let sources = root.as_ref().map(|root| Sources::of_root(root, Some(&unit), tree, intake)).unwrap_or_default();
    (sources, Whereabouts { root, source, unit: Some(unit), ..Whereabouts::default() })
}

impl Sources {
    /// The modules at a place, with Terragrunt's inputs. What is not in the repository is borrowed from the plan.
    /// An error is a syntax error, or says what cannot be worked out. See [`terragrunt::add_to_other_side`] for `is_base`.
    pub(super) fn link_like(
        &self,
        (tree, whereabouts): (&Tree, Whereabouts),
        plan: &Plan,
        is_base: bool,
        intake: &mut Intake,
    ) -> Result<Linked, Prose> {
        let (own, root) = (plan.config.clone().unwrap_or_default(), whereabouts.root.clone().unwrap_or_default());
        let fit = link::link(self, &root, self.manifests.get(&root), plan);
        let mut config = Config { whereabouts, ..fit.config };
        let folders = config.folders.values().filter_map(|folder| self.folders.get(&names::join(&root, folder)));
        if let Some((_, error)) = folders.flat_map(|folder| &folder.syntax_errors).next() {
            return Err(prose!["there is a syntax error at ", error.clone(), "."]);
        }
        if fit.is_cut {
            warn(intake, prose!["The modules call each other in a circle, or too often to follow: some are left out."]);
        }
        if config.whereabouts.source.is_some() {
            (config.modules, config.folders) = (own.modules.clone(), own.folders.clone());
            config.provider_versions.clone_from(&own.provider_versions);
            let root = Rc::make_mut(config.modules.get_mut("").ok_or("the unit's module is in another repository.")?);
            root.locals.retain(|name, _| !is_added_local(name));
            root.variables.values_mut().for_each(|it| (it.setting, it.is_setting_checked) = (None, false));
        }
        config.modules.entry(String::new()).or_insert_with(empty_module);
        fit.absent.iter().for_each(|call| borrow_installed(call, &mut config, &own));
        let kept = terragrunt::add_to_other_side(tree, &own, &mut config, is_base, intake)?;
        link::conceal_inputs(&mut config, intake);
        Ok(Linked { config, kept })
    }

    /// The likeliest folder, and then those that are as likely.
    fn former_roots(&self, tree: &Tree, plan: &Plan, intake: &mut Intake) -> Vec<&str> {
        let Some(new) = plan.config.as_ref().and_then(|config| config.modules.get("")) else { return Vec::new() };
        let (wanted, is_terraform) = (names_of(plan), is_terraform(plan));
        let shared =
            |module: &Module| root::declared(module).iter().flatten().filter(|it| wanted.contains(*it)).count();
        let modules = self.folders.iter().map(|(path, folder)| (path.as_str(), folder.module(is_terraform)));
        let modules: Vec<_> = modules.map(|(path, module)| (path, module, shared(module))).collect();
        let most = modules.iter().map(|(.., shared)| *shared).max().unwrap_or(0);
        let own = names::folder_of(new, &intake.documents).unwrap_or_default().to_owned();
        let places = [&own, names::split(&plan.path).0];
        // An edit may make one environment more like another than like its former self, so the path counts first.
        let mut likeness = |&(path, module, shared): &(&str, &Rc<Module>, usize)| {
            let alike = |place: &&str| names::shared_end(place, path);
            let by_path = (!path.is_empty() && places.contains(&path), path.is_empty(), places.iter().map(alike).max());
            (by_path, values::matching(tree, path, plan, intake) + equal_arguments(module, new) + shared)
        };
        let resembling = modules.iter().filter(|(.., shared)| *shared > 0 && shared * 2 >= most);
        let mut ranked: Vec<_> = resembling.map(|each| (Reverse(likeness(each)), each.0)).collect();
        ranked.order();
        ranked.chunk_by(|a, b| a.0 == b.0).next().into_iter().flatten().map(|(_, path)| *path).collect()
    }
}

pub fn base_at(
    sources: &Sources,
    whereabouts: Whereabouts,
    (now, tree): (&Tree, &Tree),
    plan: &Plan,
    warnings: &mut Vec<Prose>,
    intake: &mut Intake,
) -> Result<Base, Prose> {
    let own = plan.config.clone().unwrap_or_default();
    let Linked { mut config, kept } = sources.link_like((tree, whereabouts), plan, true, intake)?;
    let calls = config
        .modules
        .iter()
        .flat_map(|(path, it)| it.calls.iter().map(move |(name, call)| (names::child_call(path, name), call)));
    let unseen = calls
        .filter(|(path, call)| !config.modules.contains_key(path) && link::local_folder("", &call.source).is_some());
    let unseen = Prose::list(unseen.map(|(path, _)| code(path)), MOST_LISTED);
    if !unseen.is_empty() {
        warnings.push(prose!["The sources from before lack the folder of ", unseen, ", so edits there are not seen."]);
    }
    let [then, here] = [&config, &own].map(|it| values::own_folders(it, names::split(&plan.path).0));
    let moved = |path: &str| names::join(then[0], &names::relative(here[0], path));
    let mut files = values::automatic(tree, &then, intake);
    files.extend(config.whereabouts.var_files.iter().filter_map(|path| values::ValueFile::read(tree, path, intake)));
    files.extend(values::named_on_other_side((now, tree), &then, plan, &moved, intake));
    values::apply_as_written(&files, &mut config, intake)?;

    let (old_root, new_root) = (config.modules[""].clone(), own.modules.get("").cloned().unwrap_or_default());
    // The text is hidden, but the value stays unmarked: that the variable becomes sensitive may be the edit.
    for (_, variable) in
        old_root.variables.iter().filter(|it| new_root.variables.get(it.0).is_some_and(|it| it.sensitive))
    {
        variable.setting.iter().chain(&variable.default).for_each(|it| crate::hcl::conceal(&mut it.clone(), intake));
    }
    let is_unset = |name: &Str| old_root.variables.get(name).is_some_and(|it| it.setting.is_none());
    let is_from_outside = |name: &Str, value: &whyplan_model::Value| {
        let is_default =
            |it: &whyplan_model::Variable| it.default.as_ref().is_some_and(|default| writes(it, &default.expr, value));
        !new_root.variables.get(name).is_some_and(is_default)
    };
    let mut variables = plan.variables.clone();
    variables.retain(|name, value| is_unset(name) && is_from_outside(name, value));
    data_files::read(tree, &mut config, Given { plan, side: Side::Old, variables: &variables, asked: &[] }, intake);
    let variables =
        kept.into_iter().filter(is_unset).filter_map(|name| Some((name.clone(), plan.variables.get(&name)?.clone())));
    Ok(Base { config, variables: variables.collect(), merge_base: None })
}

/// Of the blocks, calls, variables and outputs that the root module has, or that its state shows it to have had.
fn names_of(plan: &Plan) -> FxHashSet<String> {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    let mut names: FxHashSet<_> = root.into_iter().flat_map(|it| root::declared(it)).flatten().collect();
    names.extend(plan.instances.iter().map(|instance| match instance.address.module().first() {
        Some(step) => names::child_call("", &step.name),
        None => instance.address.local_block().to_owned(),
    }));
    names
}

fn shared_names(module: &Module, plan: &Plan) -> usize {
    let wanted = names_of(plan);
    root::declared(module).iter().flatten().filter(|it| wanted.contains(*it)).count()
}

fn only_creates(plan: &Plan) -> bool {
    plan.capabilities().lists_unchanged
        && plan.instances.iter().all(|it| it.action == Action::Create || it.address.mode() != Mode::Managed)
}

/// Nothing was applied yet, and the folder that is most like the root module is another one, or there is none.
fn is_new_root(plan: &Plan, likeliest: Option<&str>, documents: &Documents) -> bool {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    let places = [root.and_then(|it| names::folder_of(it, documents)).unwrap_or_default(), names::split(&plan.path).0];
    let is_elsewhere = |former: &str| {
        let differs = |place: &&str| names::split(place).1 != names::split(former).1;
        !former.is_empty() && places.iter().any(|place| !place.is_empty()) && places.iter().all(differs)
    };
    only_creates(plan) && likeliest.is_none_or(is_elsewhere)
}

fn empty_module() -> Rc<Module> {
    Module { fidelity: Fidelity::Source, ..Module::default() }.into()
}

fn equal_arguments(old: &Module, new: &Module) -> usize {
    type Arguments = std::collections::BTreeMap<whyplan_model::Str, Argument>;
    let equal = |old: &Arguments, new: &Arguments| {
        old.iter().filter(|(name, old)| new.get(*name).is_some_and(|new| new.expr == old.expr)).count()
    };
    let calls = old.calls.iter().filter_map(|(name, old)| Some(equal(&old.inputs, &new.calls.get(name)?.inputs)));
    let resources = old.resources.iter();
    let resources =
        resources.filter_map(|(name, old)| Some(equal(&old.body.arguments, &new.resources.get(name)?.body.arguments)));
    calls.chain(resources).sum::<usize>() + equal(&old.locals, &new.locals)
}

/// No repository holds what `init` installs. A call with the same source and version is taken to install the same.
fn borrow_installed(path: &str, old: &mut Config, new: &Config) {
    let Some(call) = old.call(path).filter(|call| link::local_folder("", &call.source).is_none()) else {
        return;
    };
    let is_same = |other: &ModuleCall| {
        other.source == call.source
            && other.version.as_ref().map(|it| &it.expr) == call.version.as_ref().map(|it| &it.expr)
    };
    let mut others = new.modules.get_key_value(path).into_iter().chain(&new.modules).map(|(other, _)| other);
    let Some(same) = others.find(|other| new.call(other).is_some_and(is_same)) else { return };
    for (inner, module) in new.modules.range(same.clone()..).take_while(|(inner, _)| inner.starts_with(same)) {
        let rest = &inner[same.len()..];
        if rest.is_empty() || rest.starts_with('.') {
            old.modules.insert(format!("{path}{rest}"), module.clone());
            old.folders.extend(new.folders.get(inner).map(|folder| (format!("{path}{rest}"), folder.clone())));
        }
    }
    if let Some(folder) = new.folders.get(same) {
        let inside = new.files.range(folder.clone()..).take_while(|(file, _)| file.starts_with(folder));
        old.files.extend(inside.map(|(file, id)| (file.clone(), *id)));
        let inside = new.searches.iter().filter(|(pattern, _)| pattern.starts_with(folder));
        old.searches.extend(inside.map(|(pattern, paths)| (pattern.clone(), paths.clone())));
    }
}
