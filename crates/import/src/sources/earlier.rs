//! Links the sources from before an edit as the plan's own are linked.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{
    Action, Argument, Base, Config, Documents, Fidelity, Mode, Module, ModuleCall, Plan, Prose, code, prose,
};
use whyplan_sort::Sort;

use super::link::{self, is_terraform};
use super::{MOST_LISTED, Sources, names, root, values, warn};
use crate::Intake;

impl Sources {
    /// From the folder that was the plan's root module. An error goes on from "They are not used:".
    pub(crate) fn base_of(&self, plan: &Plan, intake: &mut Intake) -> Result<Base, Prose> {
        let roots = self.former_roots(plan, &intake.documents);
        if is_new_root(plan, roots.first().copied(), &intake.documents) {
            let config = Config { modules: [(String::new(), empty_module())].into(), ..Config::default() };
            return Ok(Base { config, ..Base::default() });
        }
        let (root, rivals) = roots.split_first().ok_or("they have nothing in common with its sources.")?;
        if !rivals.is_empty() {
            let rivals = Prose::list(rivals.iter().map(code), MOST_LISTED);
            let start = "In the sources from before, the root module is taken to be ";
            warn(intake, prose![start, code(root), ", though ", rivals, " would fit as well."]);
        }
        self.base_at(root, plan, intake)
    }

    pub(crate) fn base_at(&self, root: &str, plan: &Plan, intake: &mut Intake) -> Result<Base, Prose> {
        let fit = link::link(self, root, self.manifests.get(root), plan);
        let (mut config, new) = (fit.config, plan.config.clone().unwrap_or_default());
        let folders = config.folders.values().map(|folder| names::join(root, folder));
        if let Some(broken) =
            folders.into_iter().find(|it| self.folders.get(it).is_some_and(|it| it.has_unreadable_file))
        {
            return Err(prose![
                "a file in ",
                code(if broken.is_empty() { "." } else { &broken }),
                " has a syntax error."
            ]);
        }
        if let Some(broken) = values::broken_earlier(&self.folders, root, plan, intake) {
            return Err(prose![code(broken), " has a syntax error."]);
        }
        config.modules.entry(String::new()).or_insert_with(empty_module);
        config.files.extend(self.files.iter().map(|(path, id)| (names::relative(root, path), *id)));
        config.listing.extend(self.listed_below(root));
        config.provider_versions = self.locks.get(root).cloned().unwrap_or_default();
        let lacking: Vec<_> = fit.absent.iter().filter(|call| !borrow_installed(call, &mut config, &new)).collect();
        let is_local =
            |call: &&&String| call_at(&config, call).is_some_and(|it| link::local_folder("", &it.source).is_some());
        let unseen: Vec<_> = lacking.iter().filter(is_local).map(code).collect();
        if !unseen.is_empty() {
            let calls = Prose::list(unseen, MOST_LISTED);
            warn(
                intake,
                prose!["The sources from before lack the folder of ", calls, ", so edits there are not seen."],
            );
        }
        values::apply_earlier(&self.folders, root, &mut config, plan, intake);
        link::conceal_inputs(&mut config, intake);
        Ok(Base { config, ..Base::default() })
    }

    /// The likeliest folder, and then those that are as likely.
    pub(super) fn former_roots(&self, plan: &Plan, documents: &Documents) -> Vec<&str> {
        let Some(new) = plan.config.as_ref().and_then(|config| config.modules.get("")) else { return Vec::new() };
        let mut wanted: FxHashSet<_> = root::declared(new).into_iter().flatten().collect();
        wanted.extend(plan.instances.iter().map(|instance| match instance.address.module().first() {
            Some(step) => names::child_call("", &step.name),
            None => instance.address.local_block().to_owned(),
        }));
        let shared =
            |module: &Module| root::declared(module).iter().flatten().filter(|it| wanted.contains(*it)).count();
        let modules = self.folders.iter().map(|(path, folder)| (path.as_str(), folder.module(is_terraform(plan))));
        let modules: Vec<_> = modules.map(|(path, module)| (path, module, shared(module))).collect();
        let most = modules.iter().map(|(.., shared)| *shared).max().unwrap_or(0);
        let plan_name = names::normalise(&plan.name);
        let places = [names::folder_of(new, documents).unwrap_or_default(), names::split(&plan_name).0];
        // An edit may make one environment more like another than like its former self, so the path counts first.
        let likeness = |&(path, module, shared): &(&str, &Rc<Module>, usize)| {
            let alike = |place: &&str| place.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
            let by_path = (!path.is_empty() && places.contains(&path), path.is_empty(), places.iter().map(alike).max());
            (by_path, values::matching(&self.folders, path, plan) + equal_arguments(module, new) + shared)
        };
        let resembling = modules.iter().filter(|(.., shared)| *shared > 0 && shared * 2 >= most);
        let mut ranked: Vec<_> = resembling.map(|each| (Reverse(likeness(each)), each.0)).collect();
        ranked.order();
        ranked.chunk_by(|a, b| a.0 == b.0).next().into_iter().flatten().map(|(_, path)| *path).collect()
    }
}

/// Nothing was applied yet, and the folder that is most like the root module is another one, or there is none.
fn is_new_root(plan: &Plan, likeliest: Option<&str>, documents: &Documents) -> bool {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    let plan_name = names::normalise(&plan.name);
    let places = [root.and_then(|it| names::folder_of(it, documents)).unwrap_or_default(), names::split(&plan_name).0];
    let is_elsewhere = |former: &str| {
        let differs = |place: &&str| names::split(place).1 != names::split(former).1;
        !former.is_empty() && places.iter().any(|place| !place.is_empty()) && places.iter().all(differs)
    };
    plan.capabilities().lists_unchanged
        && plan.instances.iter().all(|it| it.action == Action::Create || it.address.mode() != Mode::Managed)
        && likeliest.is_none_or(is_elsewhere)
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

fn call_at<'c>(config: &'c Config, path: &str) -> Option<&'c ModuleCall> {
    let (caller, name) =
        path.rsplit_once("module.").filter(|(caller, _)| caller.is_empty() || caller.ends_with('.'))?;
    config.modules.get(caller.trim_end_matches('.'))?.calls.get(name)
}

/// No repository holds what `init` installs. A call with the same source and version is taken to install the same.
pub(super) fn borrow_installed(path: &str, old: &mut Config, new: &Config) -> bool {
    let Some(call) = call_at(old, path).filter(|call| link::local_folder("", &call.source).is_none()) else {
        return false;
    };
    let is_same = |other: &ModuleCall| {
        other.source == call.source
            && other.version.as_ref().map(|it| &it.expr) == call.version.as_ref().map(|it| &it.expr)
    };
    let mut others = new.modules.get_key_value(path).into_iter().chain(&new.modules).map(|(other, _)| other);
    let Some(same) = others.find(|other| call_at(new, other).is_some_and(is_same)) else { return false };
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
    }
    true
}
