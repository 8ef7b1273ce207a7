//! Links the two sides of a prediction, and tells which values their variables have.

use std::collections::BTreeMap;
use std::rc::Rc;

use whyplan_lang::{constant, writes};
use whyplan_model::{Argument, Config, Form, Module, Plan, Prose, Str, Value, code, prose};

use super::folder::ValueFile;
use super::{MOST_LISTED, Sources, earlier, link, names, root, values, warn};
use crate::{Intake, hcl};

impl Sources {
    /// The baseline with the edited sources, and with the values that no file of those gives. The paths of the
    /// `-var-file`s come back as they lead from the root module.
    pub(crate) fn proposed_for(
        &self,
        baseline: &Plan,
        var_files: &[String],
        intake: &mut Intake,
    ) -> Result<(Plan, Vec<String>), Prose> {
        let has_configuration = self.folders.values().any(|folder| folder.size > 0 || folder.has_unreadable_file);
        let (own, name) =
            (baseline.config.as_deref().filter(|_| baseline.form == Form::Saved), names::normalise(&baseline.name));
        let (root, mut config) = match own.filter(|_| !has_configuration) {
            Some(own) => (names::split(&name).0, own.clone()),
            None => self.edited(baseline, intake)?,
        };
        config.files.extend(self.files.iter().map(|(path, id)| (names::relative(root, path), *id)));
        config.listing.extend(self.listed_below(root));
        config.provider_versions.extend(self.locks.get(root).cloned().unwrap_or_default());
        let paths: Vec<_> = var_files.iter().map(|path| names::normalise(path)).collect();
        let unread = |path| prose![code(path), " is no .tfvars file, or has a syntax error."];
        let mut named = paths
            .iter()
            .map(|path| self.value_file(path).ok_or_else(|| unread(path)))
            .collect::<Result<Vec<_>, _>>()?;
        let mut plan = Plan { base: None, ..baseline.clone() };
        if let Some(module) = config.modules.get_mut("").map(Rc::make_mut) {
            named.extend(self.likeliest_var_file(root, module, &baseline.variables).filter(|_| paths.is_empty()));
            self.set_variables(root, module, &named, intake)?;
            let was = own.and_then(|own| own.modules.get(""));
            let had_default = |name: &Str, value: &Value| {
                let variable = was.and_then(|was| was.variables.get(name));
                variable.is_some_and(|it| it.default.as_ref().is_some_and(|default| writes(it, &default.expr, value)))
            };
            let is_unset = |name: &Str| module.variables.get(name).is_some_and(|it| it.setting.is_none());
            plan.variables.retain(|name, value| is_unset(name) && !had_default(name, value));
        }
        link::conceal_inputs(&mut config, intake);
        plan.config = Some(Rc::new(config));
        Ok((plan, paths.iter().map(|path| names::relative(root, path)).collect()))
    }

    /// Gives the sources from before the values of their own copies of the files. One that is new sets nothing there.
    pub(crate) fn set_earlier_variables(
        &self,
        edited: &Plan,
        config: &mut Config,
        var_files: &[String],
        intake: &mut Intake,
    ) -> Result<(), Prose> {
        let root = self.former_roots(edited, &intake.documents).first().copied().unwrap_or_default();
        let named: Vec<_> = var_files.iter().filter_map(|path| self.value_file(&names::join(root, path))).collect();
        config
            .modules
            .get_mut("")
            .map_or(Ok(()), |module| self.set_variables(root, Rc::make_mut(module), &named, intake))
    }

    fn set_variables(
        &self,
        root: &str,
        module: &mut Module,
        named: &[&ValueFile],
        intake: &mut Intake,
    ) -> Result<(), Prose> {
        if let Some(broken) = values::broken_automatic(&self.folders, root) {
            return Err(prose![code(names::join(root, broken)), " has a syntax error."]);
        }
        module.variables.values_mut().for_each(|variable| variable.setting = None);
        for (name, setting) in
            values::automatic(&self.folders, root).chain(named.iter().copied()).flat_map(|file| &file.values)
        {
            let Some(variable) = module.variables.get_mut(name) else { continue };
            let setting = variable.setting.insert(setting.clone());
            if variable.sensitive {
                hcl::conceal(setting, intake);
            }
        }
        Ok(())
    }

    fn edited(&self, baseline: &Plan, intake: &mut Intake) -> Result<(&str, Config), Prose> {
        let root = match &root::edited(self, baseline)[..] {
            [] => {
                return Err(prose![
                    "The input holds no sources that have anything in common with ",
                    code(&baseline.name),
                    "."
                ]);
            }
            &[only] => only,
            several => {
                let folders = Prose::list(several.iter().map(code), MOST_LISTED);
                return Err(prose![
                    "Each of ",
                    folders,
                    " could be the root module. Put ",
                    code(&baseline.name),
                    " into the right one."
                ]);
            }
        };
        let fit = link::link(self, root, self.manifests.get(root), baseline);
        let mut config = fit.config;
        let mut folders = config.folders.values().filter_map(|folder| self.folders.get(&names::join(root, folder)));
        if let Some(error) = folders.find_map(|folder| folder.syntax_error.clone()) {
            return Err(prose!["Terraform could not plan these sources, because of a syntax error: ", error, "."]);
        }
        if fit.is_cut {
            warn(intake, prose!["The modules call each other in a circle, or too often to follow: some are left out."]);
        }
        let own = baseline.config.clone().unwrap_or_default();
        fit.absent.iter().for_each(|call| _ = earlier::borrow_installed(call, &mut config, &own));
        Ok((root, config))
    }

    fn value_file(&self, path: &str) -> Option<&ValueFile> {
        let (folder, name) = names::split(path);
        self.folders.get(folder)?.value_files.iter().find(|file| file.name == name)
    }

    /// The one that `-var-file` named for the baseline. It may have been edited since, so it need not give all values.
    fn likeliest_var_file<'a>(
        &'a self,
        root: &'a str,
        module: &Module,
        values: &BTreeMap<Str, Value>,
    ) -> Option<&'a ValueFile> {
        let gives = |(name, setting): &(Str, Argument)| {
            let (variable, value) = module.variables.get(name).zip(values.get(name))?;
            constant(&setting.expr).map(|_| writes(variable, &setting.expr, value))
        };
        let automatic: Vec<_> = values::automatic(&self.folders, root).flat_map(|file| &file.values).collect();
        let is_needed = |name: &Str| {
            let by_default = |it: &whyplan_model::Variable| {
                it.default
                    .as_ref()
                    .zip(values.get(name))
                    .is_some_and(|(default, value)| writes(it, &default.expr, value))
            };
            !automatic.iter().any(|it| it.0 == *name && gives(it) == Some(true))
                && !module.variables.get(name).is_some_and(by_default)
        };
        // More of its values must be the baseline's than not, or it is the file of another environment.
        let merit = |file: &ValueFile| -> isize {
            let own = file.values.iter().filter_map(|it| gives(it).filter(|&gives| !gives || is_needed(&it.0)));
            own.map(|gives| if gives { 1 } else { -1 }).sum()
        };
        values::named(&self.folders, root)
            .map(|file| (merit(file), file))
            .filter(|it| it.0 > 0)
            .max_by_key(|it| it.0)
            .map(|it| it.1)
    }
}
