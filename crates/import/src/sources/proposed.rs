//! Links the edited side of a prediction, and tells which values its variables have.

use std::rc::Rc;

use whyplan_lang::writes;
use whyplan_model::{Config, Form, Plan, Prose, Str, Value, Whereabouts, code, prose};
use whyplan_plan::Side;

use super::data_files::{self, Given};
use super::values::{self, ValueFile, Wanted};
use super::{MOST_LISTED, Sources, earlier, locate, names, root};
use crate::Intake;
use crate::tree::Tree;

/// The baseline with the edited sources, and with the values that no file of those gives.
/// Without `sources` they are the baseline's own. `var_files` are paths in the tree.
pub fn of(
    baseline: &Plan,
    sources: Option<&Sources>,
    tree: &Tree,
    var_files: &[String],
    intake: &mut Intake,
) -> Result<Plan, Prose> {
    let own = baseline.config.as_deref().filter(|_| baseline.form == Form::Saved);
    let mut config = match (sources, own) {
        (None, Some(own)) => own.clone(),
        _ => edited(sources.unwrap_or(&Sources::default()), tree, baseline, intake)?,
    };
    let unread = |path| prose![code(path), " is no .tfvars file."];
    let named = config.whereabouts.var_files.iter().chain(var_files);
    let named = named.map(|path| ValueFile::read(tree, path, intake).ok_or_else(|| unread(path)));
    let mut named = named.collect::<Result<Vec<_>, _>>()?;
    let folders = values::own_folders(&config, names::split(&baseline.path).0);
    let has_files = |file: &ValueFile| sources.is_some() || tree.is_single(&file.path);
    let mut files: Vec<_> = values::automatic(tree, &folders, intake).into_iter().filter(has_files).collect();
    if let Some(module) = config.modules.get("").filter(|_| named.is_empty()) {
        let wanted = Wanted { module, plan: baseline };
        let open = wanted.unexplained(&files);
        let paths = if open.is_empty() { Vec::new() } else { values::candidates(tree, &folders) };
        let all = paths.iter().filter_map(|path| ValueFile::read(tree, path, intake)).filter(has_files).collect();
        named = wanted.choose(all, open, true).0;
    }
    config.whereabouts.var_files = named.iter().map(|file| file.path.clone()).collect();
    files.extend(named);
    values::apply_as_written(&files, &mut config, intake)?;

    let (was, now) = (own.and_then(|own| own.modules.get("")), config.modules.get(""));
    let had_default = |name: &Str, value: &Value| {
        let variable = was.and_then(|was| was.variables.get(name));
        variable.is_some_and(|it| it.default.as_ref().is_some_and(|default| writes(it, &default.expr, value)))
    };
    let is_unset = |name: &Str| now.and_then(|now| now.variables.get(name)).is_some_and(|it| it.setting.is_none());
    let mut plan = Plan { base: None, ..baseline.clone() };
    plan.variables.retain(|name, value| is_unset(name) && !had_default(name, value));
    if sources.is_some() {
        let given = Given { plan: baseline, side: Side::New, variables: &plan.variables, asked: &[] };
        data_files::read(tree, &mut config, given, intake);
    }
    Ok(Plan { config: Some(Rc::new(config)), ..plan })
}

fn edited(all: &Sources, tree: &Tree, baseline: &Plan, intake: &mut Intake) -> Result<Config, Prose> {
    let own = baseline.config.as_ref().map(|config| config.whereabouts.clone()).unwrap_or_default();
    let in_unit =
        own.unit.or_else(|| locate::unit_around(tree, &baseline.path)).map(|it| earlier::in_unit(tree, it, intake));
    let (of_root, whereabouts) = match (in_unit, &root::edited(all, baseline)[..]) {
        (Some(in_unit), _) => in_unit,
        (None, []) => {
            return Err(prose![
                "The input holds no sources that have anything in common with ",
                code(&baseline.name),
                "."
            ]);
        }
        (None, &[root]) => (
            Sources::of_root(root, None, tree, intake),
            Whereabouts { root: Some(root.into()), ..Whereabouts::default() },
        ),
        (None, several) => {
            let folders = Prose::list(several.iter().map(code), MOST_LISTED);
            let advice = prose![" could be the root module. Put ", code(&baseline.name), " into the right one."];
            return Err(prose!["Each of ", folders, advice]);
        }
    };
    if whereabouts.source != own.source {
        return Err(prose!["The unit of ", code(&baseline.name), " has another source now, which is not at hand."]);
    }
    let sources = if of_root.folders.is_empty() && whereabouts.unit.is_none() { all } else { &of_root };
    let linked = sources.link_like((tree, whereabouts), baseline, false, intake);
    Ok(linked.map_err(|why| prose!["Terraform could not plan these sources: ", why])?.config)
}
