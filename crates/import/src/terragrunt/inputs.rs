//! Gives a root module what its unit sets, as far as that is seen to give the plan's own values.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_hcl::{Syntax, text};
use whyplan_lang::{expression_of, value_of, writes};
use whyplan_model::{
    Access, Argument, Config, Dependency, Expr, ExprKind, Module, Plan, Prose, Span, Step, Str, Target, Value,
    added_local, code, counted, is_decoded_local, prose,
};

use super::reader::{Layer, Reader, Settings, call, reference};
use super::{Source, literal};
use crate::sources::names::{self, join};
use crate::sources::{shelf, warn};
use crate::tree::Tree;
use crate::{File, Intake, hcl};

/// What a unit's state holds before its plan is applied, and after.
type Outputs = [Value; 2];

/// For each plan that was made by Terragrunt. A `dependency` has the outputs that its unit's plan or state shows.
pub fn add_to_plans(tree: &Tree, plans: &mut [Plan], intake: &mut Intake) {
    let unit_of = |plan: &Plan| plan.config.as_ref()?.whereabouts.unit.clone();
    let outputs = |plan: &Plan| -> Outputs {
        [|it: &whyplan_model::OutputChange| it.before.clone(), |it: &whyplan_model::OutputChange| it.after.clone()].map(
            |side| {
                Value::Map(
                    plan.outputs.iter().map(|it| (it.name.clone(), side(it))).filter(|it| !it.1.is_null()).collect(),
                )
            },
        )
    };
    let whole = plans.iter().filter(|plan| plan.capabilities().lists_unchanged && !plan.status.errored);
    let known: FxHashMap<_, _> = whole.filter_map(|plan| Some((unit_of(plan)?, outputs(plan)))).collect();
    let mut unread = Vec::new();
    for plan in plans {
        let Some(folder) = unit_of(plan) else { continue };
        let Some(config) = plan.config.as_mut().map(Rc::make_mut) else { continue };
        let mut unit = Unit::read(tree, &folder, intake);
        let before = |unit: &str| known.get(unit).map(|[before, _]| before.clone());
        let mut dependencies = unit.add_dependencies(&before);
        let Some(root) = config.modules.get("") else { continue };
        let inputs = unit.inputs(root);
        for dependency in &mut dependencies {
            let Some([before, after]) = known.get(&dependency.unit).filter(|[before, after]| before != after) else {
                continue;
            };
            let mut misfits = |outputs: &Value| {
                unit.reader.add_local(dependency.local.clone(), expression_of(outputs).into());
                inputs.iter().filter(|(name, it)| unit.gives(root, name, it, &plan.variables) == Some(false)).count()
            };
            let (if_applied, if_pending) = (misfits(after), misfits(before));
            dependency.is_applied = if_applied < if_pending;
            if dependency.is_applied {
                let read = inputs.iter().filter_map(|(name, it)| {
                    Some((unit.read_from(&dependency.local, &it.expr)?, plan.variables.get(name)?))
                });
                let after = read.fold(after.clone(), |outputs, (path, value)| with_known(outputs, &path, value));
                unit.reader.add_local(dependency.local.clone(), expression_of(&after).into());
            }
        }
        let is_settled = |unit: &mut Unit, name: &Str, input: &Argument| match plan.variables.contains_key(name) {
            true => unit.gives(root, name, input, &plan.variables) == Some(true),
            false => unit.reader.value(&input.expr).is_some_and(|value| !value.has_unknown()),
        };
        let settled =
            inputs.iter().filter(|(name, it)| is_settled(&mut unit, name, it)).map(|it| it.0.clone()).collect();
        config.whereabouts.dependencies = dependencies;
        let faults = std::mem::take(&mut unit.reader.faults);
        unit.add_to(config, inputs, &settled);
        config.whereabouts.lacks_unit_file = !faults.is_empty();
        unread.extend(faults.into_iter().take(1));
    }
    if let Some(first) = unread.first() {
        let more = if unread.len() > 1 {
            format!(", and the like in {}", counted(unread.len() - 1, "more unit"))
        } else {
            String::new()
        };
        warn(
            intake,
            prose![
                "Not all of Terragrunt's files could be read: ",
                first.clone(),
                more,
                ". Add the top folder of the repository."
            ],
        );
    }
}

/// For the unit of `own` in another tree, whose `config` has the modules. Returns the variables that stay as the plan has
/// them. An error says why the unit cannot be told there.
///
/// A tree that `is_base` is of another commit than the plan was read with. Otherwise it is that tree, and an input
/// which does not give the plan's value was edited since.
pub fn add_to_other_side(
    tree: &Tree,
    own: &Config,
    config: &mut Config,
    is_base: bool,
    intake: &mut Intake,
) -> Result<Vec<Str>, Prose> {
    let Some(folder) = config.whereabouts.unit.clone() else { return Ok(Vec::new()) };
    let mut unit = Unit::read(tree, &folder, intake);
    let outputs = |unit: &str| {
        let all = own.whereabouts.dependencies.iter().filter(|it| names::is_same_place(&it.unit, unit));
        let same = all.max_by_key(|it| names::shared_end(&it.unit, unit))?;
        value_of(&own.modules.get("")?.locals.get(&same.local)?.expr)
    };
    config.whereabouts.dependencies = unit.add_dependencies(&outputs);
    unit.generate(own, config)?;
    let mut inputs = config.modules.get("").map(|root| unit.inputs(root)).unwrap_or_default();
    let is_unedited = |name: &Str, input: &mut Argument| {
        let is_unknown = unit.reader.value(&input.expr).is_none_or(|value| value.has_unknown());
        let parts = unit.made_from(&input.expr).1;
        let has_same_files =
            || unit.reader.config.files.iter().all(|(path, id)| own.files.get(path).is_none_or(|it| it == id));
        (is_base || is_unknown) && own.whereabouts.unsettled_inputs.get(name) == Some(&parts) && has_same_files()
    };
    let kept = inputs.extract_if(.., is_unedited).map(|(name, _)| name).collect();
    if let Some(fault) = unit.reader.faults.pop() {
        return Err(prose![fault, "."]);
    }
    let all = inputs.keys().cloned().collect();
    unit.add_to(config, inputs, &all);
    Ok(kept)
}

/// The folders of the units that one reads.
pub fn dependencies(tree: &Tree, folder: &str, intake: &mut Intake) -> Vec<String> {
    Unit::read(tree, folder, intake).add_dependencies(&|_| None).into_iter().map(|it| it.unit).collect()
}

/// Fills in what the upstream plan does not know, from the value that an input took from there.
fn with_known(mut outputs: Value, path: &[Step], value: &Value) -> Value {
    let place = path.iter().try_fold(&mut outputs, |whole, step| match (whole.exposed_mut(), step) {
        (Value::Map(map), Step::Key(key)) => map.get_mut(key),
        (Value::List(items), Step::Index(at)) => items.get_mut(*at),
        _ => None,
    });
    place.into_iter().filter(|place| place.has_unknown()).for_each(|place| place.clone_from(value));
    outputs
}

struct Unit<'a> {
    reader: Reader<'a>,
    settings: Settings,
    /// Counts the maps of inputs that are worked out, to name them.
    merged: usize,
}

impl<'a> Unit<'a> {
    fn read(tree: &'a Tree, folder: &str, intake: &'a mut Intake) -> Unit<'a> {
        let mut reader = Reader::new(tree, folder, intake);
        let settings = reader.unit();
        Unit { reader, settings, merged: 0 }
    }

    /// `outputs` gives those of the unit in a folder, if they are known.
    fn add_dependencies(&mut self, outputs: &dyn Fn(&str) -> Option<Value>) -> Vec<Dependency> {
        let (reader, mut all) = (&mut self.reader, Vec::new());
        for (name, block) in std::mem::take(&mut reader.other_dependencies).iter().chain(&self.settings.dependencies) {
            let argument = |name: &str| block.arguments.get(name);
            let mut value = |name: &str| argument(name).and_then(|it| reader.value(it)).unwrap_or_default();
            let is_skipped = value("enabled") == Value::Bool(false) || value("skip_outputs") == Value::Bool(true);
            let allows_mocks = match value("mock_outputs_allowed_terraform_commands") {
                Value::List(commands) => commands.is_empty() || commands.contains(&"plan".into()),
                _ => true,
            };
            let strategy =
                match (value("mock_outputs_merge_strategy_with_state"), value("mock_outputs_merge_with_state")) {
                    (Value::String(strategy), _) => strategy,
                    (_, merges) => if merges == Value::Bool(true) { "shallow" } else { "no_merge" }.into(),
                };
            let path = value("config_path");
            let unit = path.as_str().map(|path| reader.place(&block.folder, path.trim_end_matches(super::FILE)));
            let state =
                if is_skipped { Some(Value::Map(Default::default())) } else { unit.as_deref().and_then(outputs) };
            let local = Str::from(format!("{name} in the state"));
            let state = reader.add_local(local.clone(), expression_of(&state.unwrap_or(Value::Unknown)).into());
            let mocks = argument("mock_outputs").filter(|_| allows_mocks).cloned();
            let mocks = mocks.unwrap_or_else(|| ExprKind::Literal(Value::Null).into());
            reader.add_local(name.clone(), call("terragrunt::outputs", vec![state, mocks, literal(&strategy)]).into());
            all.extend(unit.filter(|_| !is_skipped).map(|unit| Dependency { unit, local, is_applied: false }));
        }
        all
    }

    /// For each variable that an input sets, or may set.
    fn inputs(&mut self, root: &Module) -> BTreeMap<Str, Argument> {
        let mut inputs = BTreeMap::<Str, Argument>::new();
        for Layer { expr, is_deep } in self.settings.inputs.clone().iter().rev() {
            for (name, weak) in self.members(expr, root, 0) {
                let Some(strong) = inputs.get_mut(&name) else {
                    inputs.insert(name, weak);
                    continue;
                };
                if *is_deep {
                    strong.expr = call("terragrunt::deep_merge", vec![weak.expr, strong.expr.clone()]);
                }
            }
        }
        inputs
    }

    /// Each is the entry itself where that can be found, so that it has its own line.
    fn members(&mut self, map: &Expr, root: &Module, depth: usize) -> BTreeMap<Str, Argument> {
        let is_declared = |(name, _): &(Str, Argument)| root.variables.contains_key(name);
        match &self.reader.resolved(map).kind {
            ExprKind::Object(members) if members.iter().all(|(key, _)| text(key).is_some()) => {
                let entry = |(key, value): &(Expr, Expr)| {
                    let span = value.span.map(|it| Span { start: key.span.map_or(it.start, |key| key.start), ..it });
                    Some((text(key)?.into(), Argument { expr: value.clone(), span }))
                };
                members.iter().filter_map(entry).filter(is_declared).collect()
            }
            ExprKind::Call { name, arguments, spread: false } if name == "merge" && depth < 8 => {
                arguments.clone().iter().flat_map(|it| self.members(it, root, depth + 1)).collect()
            }
            _ => {
                let span = self.reader.resolved(map).span;
                self.merged += 1;
                let local = added_local("inputs", &format!("merged {}", self.merged));
                let map = match &map.kind {
                    ExprKind::Named(_) => map.clone(),
                    _ => self.reader.add_local(local, map.clone().into()),
                };
                let value = self.reader.value(&map).unwrap_or(Value::Unknown);
                let names = root.variables.keys().filter(|name| value.is_unknown() || !value.attribute(name).is_null());
                let access = |name: &Str| ExprKind::Access(map.clone().into(), vec![Access::Attribute(name.clone())]);
                names.map(|name| (name.clone(), Argument { expr: access(name).into(), span })).collect()
            }
        }
    }

    /// The part of a dependency's outputs that an expression is, if it is nothing else.
    fn read_from(&self, state: &str, expr: &Expr) -> Option<Vec<Step>> {
        let (Target::Local(name), accesses) = whyplan_lang::reference(expr)? else { return None };
        state.strip_prefix(name.as_str()).and_then(|_| accesses.iter().map(Access::literal_step).collect())
    }

    /// Whether an input gives its variable the plan's value. None if what is known of it fits.
    fn gives(&mut self, root: &Module, name: &str, input: &Argument, values: &BTreeMap<Str, Value>) -> Option<bool> {
        let (variable, planned) = (root.variables.get(name)?, values.get(name)?);
        let Some(value) = self.reader.value(&input.expr) else { return Some(false) };
        (!value.has_unknown()).then(|| writes(variable, &expression_of(&value), planned.exposed()))
    }

    /// The names of the locals that an expression needs, and it with their expressions.
    fn made_from(&self, expr: &Expr) -> (BTreeSet<Str>, Vec<Expr>) {
        let (mut names, mut parts, mut next) = (BTreeSet::new(), vec![expr.clone()], 0);
        while let Some(part) = parts.get(next) {
            for reference in part.references() {
                if let Target::Local(name) = reference.target
                    && names.insert(name.clone())
                {
                    parts.extend(self.reader.locals().get(&name).map(|local| local.expr.clone()));
                }
            }
            next += 1;
        }
        (names, parts)
    }

    /// The files that Terragrunt would write there. One whose block is unedited is as the plan has it.
    fn generate(&mut self, own: &Config, config: &mut Config) -> Result<(), Prose> {
        let mut blocks = Vec::new();
        for (label, [path, contents]) in self.settings.generated.clone() {
            let Some(path) = self.reader.text(&path).filter(|path| path.ends_with(".tf")) else { continue };
            let local = reference(self.add_generator(&label, &contents));
            let in_plan = |name: &Str| own.modules.get("").and_then(|root| root.locals.get(name));
            let is_unedited =
                self.made_from(&local).0.iter().all(|name| in_plan(name) == self.reader.locals().get(name));
            let documents = &self.reader.intake.documents;
            let mut own_texts = own.whereabouts.generated.iter().filter_map(|&id| documents.get(id));
            let own_text = own_texts.find(|it| names::split(&it.name).1 == path).map(|it| it.text.clone());
            let unknown = || prose!["whyplan cannot work out the ", code(&path), " that Terragrunt would generate."];
            let text = self.reader.text(&contents).or(own_text.filter(|_| is_unedited)).ok_or_else(unknown)?;
            let parsed =
                shelf::parse(&File::new(join(&self.reader.unit, &path), text), Syntax::Native, self.reader.intake);
            config.whereabouts.generated.push(parsed.document);
            blocks.extend(parsed.body.map_err(|_| unknown())?.blocks);
        }
        config
            .modules
            .get_mut("")
            .into_iter()
            .for_each(|root| hcl::add_blocks(std::mem::take(&mut blocks), Rc::make_mut(root)));
        Ok(())
    }

    fn add_generator(&mut self, label: &str, contents: &Expr) -> Str {
        let name = added_local(&format!("generate.{label}"), "");
        self.reader.add_local(name.clone(), contents.clone().into());
        name
    }

    /// The paths that `extra_arguments` gives to `-var-file`.
    fn var_files(&mut self) -> Vec<String> {
        let (reader, mut paths) = (&mut self.reader, Vec::new());
        for block in self.settings.extra_arguments.values() {
            let mut texts = |name: &str| {
                let mut texts = Vec::new();
                block
                    .get(name)
                    .and_then(|it| reader.value(it))
                    .unwrap_or_default()
                    .each_text(&mut |it| texts.push(it.to_owned()));
                texts
            };
            if texts("commands").iter().any(|command| command == "plan") {
                let flags = texts("arguments").join("=");
                paths.extend(flags.split("-var-file=").skip(1).filter_map(|it| it.split('=').next()).map(String::from));
                paths.extend(texts("required_var_files").into_iter().chain(texts("optional_var_files")));
            }
        }
        paths.iter().map(|path| reader.place(&reader.unit, path)).filter(|path| reader.tree.has(path)).collect()
    }

    /// An input that is not `settled` keeps only its place.
    fn add_to(mut self, config: &mut Config, inputs: BTreeMap<Str, Argument>, settled: &BTreeSet<Str>) {
        let generated = self.settings.generated.clone();
        let generators: Vec<_> =
            generated.iter().map(|(label, [_, contents])| self.add_generator(label, contents)).collect();
        let states = config.whereabouts.dependencies.iter().map(|it| it.local.clone());
        let mut needed: BTreeSet<_> =
            generators.into_iter().chain(states).flat_map(|it| self.made_from(&reference(it)).0).collect();
        config.whereabouts.var_files = self.var_files();
        if let Source::Remote(source) = self.reader.source(&self.settings) {
            config.whereabouts.source = Some(source);
        }
        let Some(root) = config.modules.get_mut("").map(Rc::make_mut) else { return };
        for (name, mut input) in inputs {
            let Some(variable) = root.variables.get_mut(&name) else { continue };
            self.reader.value(&input.expr);
            let (locals, parts) = self.made_from(&input.expr);
            if variable.sensitive {
                hcl::conceal(&mut input, self.reader.intake);
            }
            variable.is_setting_checked = settled.contains(&name);
            if variable.is_setting_checked {
                needed.extend(locals);
            } else {
                config.whereabouts.unsettled_inputs.insert(name, parts);
                input.expr.kind = ExprKind::Elided;
            }
            variable.setting = Some(input);
        }
        let Config { mut modules, files, searches, whereabouts, .. } = self.reader.config;
        let locals = modules.remove("").map(Rc::unwrap_or_clone).unwrap_or_default().locals;
        root.locals.extend(locals.into_iter().filter(|(name, _)| needed.contains(name) || is_decoded_local(name)));
        config.files.extend(files);
        config.searches.extend(searches);
        config.whereabouts.documents.extend(whereabouts.documents);
        config.whereabouts.unread.extend(whereabouts.unread);
    }
}
