//! `.tfvars` files: which of them a plan was made with, and where they set the root module's variables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use whyplan_lang::{constant, writes};
use whyplan_model::{
    Argument, Config, Expr, ExprKind, Fidelity, Form, Module, Outcome, Plan, Prose, Str, Value, code, prose,
};
use whyplan_sort::Sort;

use super::locate::is_configuration;
use super::names::{self, Role};
use super::shelf::Parsed;
use super::{MOST_LISTED, agree, warn};
use crate::tree::{Disk, Tree};
use crate::{Intake, hcl};

#[derive(Clone)]
pub struct ValueFile {
    pub path: String,
    parsed: Rc<Parsed>,
}

impl ValueFile {
    pub fn read(tree: &Tree, path: &str, intake: &mut Intake) -> Option<ValueFile> {
        let syntax = if path.ends_with(".json") { hcl::Syntax::JsonValues } else { hcl::Syntax::Native };
        Some(ValueFile { path: path.into(), parsed: tree.shelf.parsed(tree.file(path.into())?, syntax, intake) })
    }

    fn settings(&self) -> Vec<(Str, Argument)> {
        let mut body = self.parsed.body.clone().unwrap_or_default();
        body.blocks_to_attributes();
        body.attributes
    }

    /// Its place and its message.
    pub fn syntax_error(&self) -> Option<Prose> {
        self.parsed.body.as_ref().err().map(|error| super::told(&self.path, error))
    }
}

pub fn is_value_file(path: &str) -> bool {
    matches!(Role::by_name(path), Some(Role::Values(_)))
}

/// The files that Terraform loads unasked, in its order. Terragrunt copies those of a unit's folder beside the module.
pub fn automatic(tree: &Tree, folders: &[&str], intake: &mut Intake) -> Vec<ValueFile> {
    let mut by_name = BTreeMap::new();
    for folder in folders {
        let names = tree.entries(folder).into_iter().flatten().filter(|name| is_automatic(name));
        by_name.extend(names.map(|name| ((name.contains(".auto."), name.clone()), names::join(folder, &name))));
    }
    by_name.into_values().filter_map(|path| ValueFile::read(tree, &path, intake)).collect()
}

fn is_automatic(name: &str) -> bool {
    let name = name.trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars") && !name.starts_with("._")
}

/// The folders whose files Terraform loads unasked. `fallback` stands in for a root module that was not found.
pub fn own_folders<'c>(config: &'c Config, fallback: &'c str) -> Vec<&'c str> {
    let found = [config.whereabouts.root.as_deref(), config.whereabouts.unit.as_deref()];
    if found == [None, None] { vec![fallback] } else { found.into_iter().flatten().collect() }
}

/// The paths that `-var-file` could have named. A file in another configuration's folder belongs to that.
pub fn candidates(tree: &Tree, own: &[&str]) -> Vec<String> {
    let beside = own.iter().flat_map(|it| tree.entries(it).into_iter().flatten().map(|name| names::join(it, &name)));
    let is_candidate = |path: &String| {
        let (folder, name) = names::split(path);
        let is_of_another = || tree.entries(folder).into_iter().flatten().any(|name| is_configuration(&name));
        is_value_file(path)
            && !["example", "sample"].iter().any(|word| name.contains(word))
            && if own.contains(&folder) { !is_automatic(name) } else { tree.is_single(path) || !is_of_another() }
    };
    let all: BTreeSet<_> = beside.chain(tree.everywhere().iter().filter(|it| is_value_file(it)).cloned()).collect();
    all.into_iter().filter(is_candidate).collect()
}

/// The values that a plan was made with, to which files are fitted.
pub struct Wanted<'p> {
    pub module: &'p Module,
    pub plan: &'p Plan,
}

/// How a file fits, among the variables that no stronger file sets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Merit {
    /// Values that it gives, and that nothing else does.
    pub explained: usize,
    pub wrong: usize,
    /// Settings of variables that the module declares.
    pub declared: usize,
    /// Those among them whose value nothing else gives.
    open: usize,
}

impl Wanted<'_> {
    fn value(&self, name: &str) -> Option<Value> {
        let default = || constant(&self.module.variables.get(name)?.default.as_ref()?.expr);
        self.plan.variables.get(name).cloned().or_else(|| default().filter(|_| records_values(self.plan)))
    }

    /// Whether a setting gives a variable the plan's value. None if that cannot be told.
    fn is_given_by(&self, name: &str, setting: &Argument) -> Option<bool> {
        let (variable, value, written) =
            (self.module.variables.get(name)?, self.value(name)?, constant(&setting.expr)?);
        let gives = agree::values(&written, &value) || writes(variable, &setting.expr, &value);
        // Plan JSON does not have the variable's type.
        (gives || self.module.fidelity == Fidelity::Source || !agree::typed_values(&written, &value)).then_some(gives)
    }

    /// The variables whose value neither these files, nor Terragrunt, nor a default gives.
    pub fn unexplained(&self, files: &[ValueFile]) -> BTreeSet<Str> {
        let last: BTreeMap<_, _> = files.iter().flat_map(ValueFile::settings).collect();
        let is_open = |(name, variable): &(&Str, &whyplan_model::Variable)| {
            let written = last.get(*name).or(variable.default.as_ref());
            self.plan.variables.contains_key(*name)
                && (last.contains_key(*name) || !variable.is_setting_checked)
                && written.is_none_or(|written| self.is_given_by(name, written) == Some(false))
        };
        self.module.variables.iter().filter(is_open).map(|(name, _)| name.clone()).collect()
    }

    pub fn merit(&self, file: &ValueFile, open: &BTreeSet<Str>, taken: &BTreeSet<Str>) -> Merit {
        let mut merit = Merit::default();
        for (name, setting) in file.settings().iter().filter(|(name, _)| !taken.contains(name)) {
            let gives = self.is_given_by(name, setting);
            merit.declared += usize::from(self.module.variables.contains_key(name));
            merit.open += usize::from(open.contains(name));
            merit.explained += usize::from(gives == Some(true) && open.contains(name));
            merit.wrong += usize::from(gives == Some(false));
        }
        merit
    }

    /// The files that give the values of `open`, the weakest first, and those that would do as well as one of them.
    /// Files that `may_be_edited` are of another commit than the plan, so they need not fit exactly.
    pub fn choose(
        &self,
        mut files: Vec<ValueFile>,
        mut open: BTreeSet<Str>,
        may_be_edited: bool,
    ) -> (Vec<ValueFile>, Vec<[String; 2]>) {
        let (mut chosen, mut rivals, mut taken, is_alone) = (Vec::new(), Vec::new(), BTreeSet::new(), files.len() == 1);
        let is_fit = |it: Merit| {
            it.explained > it.wrong
                || may_be_edited && (it.explained == it.wrong && it.wrong > 0 || is_alone && it.open > 0)
        };
        let words = |path: &'_ str| path.split(['/', '.']).map(str::to_owned).collect::<BTreeSet<_>>();
        let mut named = words(&self.plan.path);
        named.extend(self.plan.workspace.as_deref().map(String::from));
        while !open.is_empty() {
            let rank = |(at, file): (usize, &ValueFile)| {
                let merit = Some(self.merit(file, &open, &taken)).filter(|merit| is_fit(*merit))?;
                let fit = (merit.wrong == 0, merit.explained as isize - merit.wrong as isize);
                Some((Reverse((fit, words(&file.path).intersection(&named).count())), at))
            };
            let mut ranked: Vec<_> = files.iter().enumerate().filter_map(rank).collect();
            ranked.order();
            let Some(&(best, at)) = ranked.first() else { break };
            let equals = ranked[1..].iter().take_while(|(rank, _)| *rank == best);
            let sets = |file: &ValueFile| file.settings().into_iter().map(|(name, _)| name).collect::<BTreeSet<_>>();
            let own = sets(&files[at]);
            let equals = equals.map(|(_, other)| &files[*other]).filter(|other| !sets(other).is_disjoint(&own));
            rivals.extend(equals.map(|other| [files[at].path.clone(), other.path.clone()]));
            open.retain(|name| !own.contains(name));
            taken.extend(own);
            chosen.insert(0, files.remove(at));
        }
        (chosen, rivals)
    }
}

fn records_values(plan: &Plan) -> bool {
    matches!(plan.form, Form::Json | Form::Saved)
}

/// How many of the plan's variables have the value that a file in a folder gives them.
pub fn matching(tree: &Tree, folder: &str, plan: &Plan, intake: &mut Intake) -> usize {
    let paths = tree.entries(folder).into_iter().flatten().filter(|name| is_value_file(name));
    let files = paths.filter_map(|name| ValueFile::read(tree, &names::join(folder, &name), intake));
    let gives = |(name, setting): &(Str, Argument)| {
        constant(&setting.expr).zip(plan.variables.get(name)).is_some_and(|(it, value)| agree::values(&it, value))
    };
    files.map(|file| file.settings().into_iter().filter(gives).count()).sum()
}

/// Points each root variable at the line that sets it, and gives it that value if the plan has none.
/// `named` are the files that `-var-file` is known to have named.
pub fn apply(tree: &Tree, named: &[String], config: &mut Config, plan: &mut Plan, intake: &mut Intake) {
    let Some(module) = config.modules.get("").filter(|root| !root.variables.is_empty()) else { return };
    let (own, wanted) = (own_folders(config, names::split(&plan.path).0), Wanted { module, plan });
    let mut files = automatic(tree, &own, intake);
    let mut var_files: Vec<_> = named.iter().filter_map(|path| ValueFile::read(tree, path, intake)).collect();
    let open = wanted.unexplained(&[&files[..], &var_files].concat());
    if !open.is_empty() || !records_values(plan) {
        let mut paths = candidates(tree, &own);
        paths.retain(|path| !named.contains(path) && (records_values(plan) || tree.is_single(path)));
        let all: Vec<_> = paths.iter().filter_map(|path| ValueFile::read(tree, path, intake)).collect();
        let (chosen, rivals) = match records_values(plan) {
            true => wanted.choose(all, open, false),
            // Nothing tells which of several was used.
            false => (if all.len() == 1 { all } else { Vec::new() }, Vec::new()),
        };
        for [file, rival] in rivals.iter().take(1) {
            let advice =
                prose![" would fit as well. If that is wrong, pass the right one with ", code("--var-file"), "."];
            let start = prose![code(&plan.name), " is taken to be made with ", code(file)];
            warn(intake, prose![start, ", though ", code(rival), advice]);
        }
        var_files.extend(chosen);
    }
    files.extend(var_files.iter().cloned());
    for (file, error) in files.iter().filter_map(|file| Some((file, file.syntax_error()?))) {
        intake.ledger.amend(&file.path, Outcome::Unused, "has a syntax error.");
        warn(intake, prose!["Left out of the sources, because of a syntax error: ", error, "."]);
    }
    let (mut settings, mut overruled) = (BTreeMap::new(), BTreeSet::new());
    for (name, setting) in files.iter().flat_map(ValueFile::settings) {
        if wanted.is_given_by(&name, &setting) == Some(false) {
            conceal_if_sensitive(module, &name, &mut setting.clone(), intake);
            overruled.insert(name);
        } else {
            overruled.remove(&name);
            settings.insert(name, setting);
        }
    }
    if !overruled.is_empty() {
        let variables = Prose::list(overruled.iter().map(|name| code(format!("var.{name}"))), MOST_LISTED);
        let start = prose![code(&plan.name), " was made with other values than the .tfvars files give to "];
        warn(intake, prose![start, variables, "; the plan is believed."]);
    }
    for (name, setting) in settings.iter().filter(|(name, _)| module.variables.contains_key(*name)) {
        let value = constant(&setting.expr).filter(|_| !plan.variables.contains_key(name));
        let is_sensitive = module.variables[name].sensitive;
        plan.variables.extend(value.map(|it| (name.clone(), if is_sensitive { it.into_secret() } else { it })));
    }
    config.whereabouts.var_files = var_files.into_iter().map(|file| file.path).collect();
    config.whereabouts.documents.extend(files.iter().map(|file| file.parsed.document));
    set(settings, config, intake);
}

/// Points each root variable at the last of these files that sets it. An error is that of an invalid file.
pub fn apply_as_written(files: &[ValueFile], config: &mut Config, intake: &mut Intake) -> Result<(), Prose> {
    if let Some((path, error)) = files.iter().find_map(|file| Some((&file.path, file.parsed.body.as_ref().err()?))) {
        return Err(prose![code(path), format!(" has a syntax error on line {}.", error.line)]);
    }
    let mut settings = BTreeMap::new();
    for file in files {
        for (name, setting) in file.settings() {
            if !is_written_out(&setting.expr) {
                return Err(prose![code(&file.path), " is not valid. ", not_written_out(&name)]);
            }
            settings.insert(name, setting);
        }
    }
    config.whereabouts.documents.extend(files.iter().map(|file| file.parsed.document));
    set(settings, config, intake);
    Ok(())
}

/// A variable file may name nothing and call nothing.
pub fn is_written_out(expr: &Expr) -> bool {
    let is_forbidden = |part: &Expr| matches!(part.kind, ExprKind::Call { .. } | ExprKind::Named(_) | ExprKind::Elided);
    let may_fail = |part: &Expr| matches!(part.kind, ExprKind::Bound(_) | ExprKind::Access(..));
    !expr.walk().any(is_forbidden) && (!expr.walk().any(may_fail) || constant(expr).is_some())
}

pub fn not_written_out(name: &str) -> Prose {
    prose!["The value of ", code(name), " must be written out, with no names or calls. A text needs quotes."]
}

fn set(settings: BTreeMap<Str, Argument>, config: &mut Config, intake: &mut Intake) {
    // Plans share a module until one of them changes it.
    let Some(module) = config.modules.get_mut("").filter(|_| !settings.is_empty()).map(Rc::make_mut) else { return };
    for (name, mut setting) in settings {
        conceal_if_sensitive(module, &name, &mut setting, intake);
        config.whereabouts.unsettled_inputs.remove(&name);
        if let Some(variable) = module.variables.get_mut(&name) {
            (variable.setting, variable.is_setting_checked) = (Some(setting), false);
        }
    }
}

fn conceal_if_sensitive(module: &Module, name: &str, setting: &mut Argument, intake: &mut Intake) {
    if module.variables.get(name).is_some_and(|variable| variable.sensitive) {
        hcl::conceal(setting, intake);
    }
}

/// The files that `-var-file` would name for the same plan in another tree. `moved` gives a path's place there.
pub fn named_on_other_side(
    (now, other): (&Tree, &Tree),
    own: &[&str],
    plan: &Plan,
    moved: &dyn Fn(&str) -> String,
    intake: &mut Intake,
) -> Vec<ValueFile> {
    let Some((config, module)) = plan.config.as_deref().and_then(|it| Some((it, it.modules.get("")?))) else {
        return Vec::new();
    };
    let used = &config.whereabouts.var_files;
    if !used.is_empty() || module.variables.is_empty() {
        let namesake = |path: &str| {
            let mut all = candidates(other, own);
            all.retain(|it| names::shared_end(it, path) > 0 && !now.has(it));
            all.into_iter().max_by_key(|it| names::shared_end(it, path))
        };
        let paths =
            used.iter().filter_map(|path| Some(moved(path)).filter(|it| other.has(it)).or_else(|| namesake(path)));
        return paths.filter_map(|path| ValueFile::read(other, &path, intake)).collect();
    }
    let (wanted, none) = (Wanted { module, plan }, BTreeSet::new());
    let here = candidates(now, &own_folders(config, names::split(&plan.path).0));
    let here: BTreeMap<_, _> = here.into_iter().map(|path| (moved(&path), path)).collect();
    let (mut unseen, mut emptied) = (Vec::new(), Vec::new());
    for path in candidates(other, own) {
        let Some(file) = ValueFile::read(other, &path, intake) else { continue };
        match here.get(&path).and_then(|path| ValueFile::read(now, path, intake)) {
            None => unseen.push(file),
            // A file that now gives only defaults leaves no trace in the plan, but its edit may be the cause.
            Some(twin) if twin.parsed.document != file.parsed.document && twin.parsed.body.is_ok() => {
                let is_possible =
                    wanted.merit(&twin, &none, &none).wrong == 0 && wanted.merit(&file, &none, &none).wrong > 0;
                emptied.extend((is_possible && records_values(plan)).then_some(file));
            }
            Some(_) => {}
        }
    }
    let mut open = wanted.unexplained(&[]);
    open.retain(|name| module.variables[name].setting.is_none());
    let (chosen, _) = wanted.choose(unseen, open, true);
    if chosen.is_empty() && emptied.len() == 1 { emptied } else { chosen }
}
