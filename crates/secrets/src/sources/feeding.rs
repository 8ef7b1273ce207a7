//! Conceals what feeds a hidden value, unless the plan shows the same text in clear.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{
    Body, Config, DocumentId, Documents, Expr, ExprKind, Instance, Module, Plan, SHORTEST_NEEDLE, Secrets, Span, Str,
    Value,
};
use whyplan_providers::Schemas;

use super::conceal::Role;
use super::upstream::{Reached, Walk, each_within};
use crate::{SecretsBuilder, embedded, looks};

/// A block, and the keys that lead to a part of it that the plan hides.
type Hidden = BTreeSet<(String, Str, Vec<Str>)>;

pub fn conceal(plans: &mut [Plan], schemas: &Schemas, documents: &mut Documents, secrets: &mut SecretsBuilder) {
    let (mut concealer, mut last) = (Concealer { documents, secrets }, None);
    plans.iter_mut().for_each(|plan| conceal_one(plan, schemas, &mut concealer, &mut last));
}

/// The modules of a walk that started at nothing hidden, and what it reached. The plans of one log share both.
type LastWalk = Option<(Vec<Rc<Module>>, Rc<Reached>)>;

fn conceal_one(plan: &mut Plan, schemas: &Schemas, concealer: &mut Concealer, last: &mut LastWalk) {
    let hidden = plan.config.as_ref().map(|_| hidden_parts(plan)).unwrap_or_default();
    if let Some(mut config) = plan.config.take() {
        let modules: Vec<Rc<Module>> = config.modules.values().cloned().collect();
        let is_same = |walked: &[Rc<Module>]| walked.iter().map(Rc::as_ptr).eq(modules.iter().map(Rc::as_ptr));
        let known = last.take().filter(|(walked, _)| hidden.is_empty() && is_same(walked));
        let reached = known.map_or_else(|| Rc::new(reach(&config, &hidden, schemas)), |(_, reached)| reached);
        *last = hidden.is_empty().then(|| (modules, reached.clone()));
        let mut variables = std::mem::take(&mut plan.variables);
        concealer.conceal(&reached, plan, &mut variables, &mut config, |config| config);
        (plan.config, plan.variables) = (Some(config), variables);
    }
    if let Some(mut base) = plan.base.take() {
        let (reached, mut variables) = (reach(&base.config, &hidden, schemas), base.variables.clone());
        concealer.conceal(&reached, plan, &mut variables, &mut base, |base| &mut base.config);
        Rc::make_mut(&mut base).variables = variables;
        plan.base = Some(base);
    }
}

fn hidden_parts(plan: &Plan) -> Hidden {
    fn visit(value: &Value, keys: &mut Vec<Str>, found: &mut dyn FnMut(&[Str])) {
        let mut below = |key: &str, inner| {
            keys.push(key.into());
            visit(inner, keys, found);
            keys.pop();
        };
        match value {
            Value::List(items) => items.iter().for_each(|item| below("", item)),
            Value::Map(map) => map.iter().for_each(|(key, member)| below(key, member)),
            Value::Secret(_) => found(keys),
            _ => {}
        }
    }
    let mut hidden = Hidden::new();
    for (_, Instance { address, before, after, .. }) in plan.changes() {
        let mut found =
            |keys: &[Str]| _ = hidden.insert((address.module_call(), address.local_block().into(), keys.into()));
        [before, after].into_iter().for_each(|side| visit(side.get(), &mut Vec::new(), &mut found));
    }
    hidden
}

fn reach(config: &Config, hidden: &Hidden, schemas: &Schemas) -> Reached {
    let mut walk = Walk::new(config, schemas);
    hidden.iter().for_each(|(call, block, keys)| walk.hidden(call, block, keys));
    walk.finish()
}

struct Concealer<'a> {
    documents: &'a mut Documents,
    secrets: &'a mut SecretsBuilder,
}

impl Concealer<'_> {
    fn conceal<T: Clone>(
        &mut self,
        reached: &Reached,
        plan: &Plan,
        variables: &mut BTreeMap<Str, Value>,
        owner: &mut Rc<T>,
        config_of: fn(&mut T) -> &mut Config,
    ) {
        let mut roles = FxHashMap::<Str, Role>::default();
        let mut note = |text: &str, role: Role| {
            // A comma or a dash beside a secret tells nothing of it.
            if role > Role::Beside || text.len() >= SHORTEST_NEEDLE {
                roles.entry(text.into()).and_modify(|known| *known = role.max(*known)).or_insert(role);
            }
        };
        reached.literals.iter().for_each(|source| note(&source.text, source.role));
        for (name, within, role) in &reached.variables {
            variables.get(name).into_iter().for_each(|value| each_within(value, within, *role, &mut note));
        }
        if reached.is_cut {
            inside_hidden(variables, plan).iter().for_each(|text| note(text, Role::Member));
        }
        drop_shown(&mut roles, plan);
        for (text, &role) in &roles {
            match role {
                Role::Secret => self.secrets.add(text),
                Role::Member => self.secrets.add_member(text),
                Role::Beside | Role::Plain => {}
            }
        }
        for (name, ..) in &reached.variables {
            variables.get_mut(name).into_iter().for_each(|value| mark(value, &roles));
        }
        self.other_settings(
            &reached.variables.iter().filter(|it| it.2 == Role::Secret).map(|it| it.0.as_str()).collect(),
        );

        let mut places = FxHashMap::<&str, FxHashSet<Option<Span>>>::default();
        for source in reached.literals.iter().filter(|source| roles.contains_key(&source.text)) {
            places.entry(&source.call).or_default().insert(source.span);
            source.span.into_iter().for_each(|span| self.hide(span));
        }
        if places.is_empty() && reached.files.is_empty() {
            return;
        }
        let config = config_of(Rc::make_mut(owner));
        for (call, module) in config.modules.iter_mut() {
            let Some(spans) = places.get(call.as_str()) else { continue };
            each_expr(Rc::make_mut(module), &mut |expr| match &mut expr.kind {
                ExprKind::Literal(value) if spans.contains(&expr.span) => mark(value, &roles),
                _ => {}
            });
        }
        let read: FxHashMap<&str, Role> = reached.files.iter().map(|(path, role)| (file_name(path), *role)).collect();
        for (path, &id) in &config.files {
            read.get(file_name(path)).into_iter().for_each(|&role| self.file(id, role));
        }
    }

    /// Inside its quotes.
    fn hide(&mut self, span: Span) {
        let Some(document) = self.documents.get_mut(span.document) else { return };
        let written = document.text.get(span.start..span.end).unwrap_or_default();
        let quotes = usize::from(written.len() > 1 && written.starts_with('"') && written.ends_with('"'));
        document.secret_ranges.push(span.start + quotes..span.end - quotes);
    }

    fn file(&mut self, id: DocumentId, role: Role) {
        let Some(document) = self.documents.get_mut(id) else { return };
        document.secret_ranges.push(0..document.text.len());
        if role > Role::Beside {
            self.secrets.add(&document.text);
        }
    }

    /// What other environments' `.tfvars` files, and lines that are commented out, give to the same variables.
    fn other_settings(&mut self, names: &FxHashSet<&str>) {
        let is_setting =
            |(_, document): &(_, &whyplan_model::Document)| !names.is_empty() && document.name.contains(".tfvars");
        let ids: Vec<_> = self.documents.iter().filter(is_setting).map(|(id, _)| id).collect();
        for id in ids {
            let Some(document) = self.documents.get_mut(id) else { continue };
            let mut end = 0;
            for line in document.text.split_inclusive('\n') {
                end += line.len();
                let rest = line.trim_start_matches([' ', '\t', '#', '/', '"']);
                let name = rest.split([' ', '=', '"']).next().filter(|name| names.contains(name));
                let start = end - rest.len();
                let value = name.and_then(|name| embedded::assigned_to(&document.text, start..start + name.len()));
                if let Some(value) = value.filter(|value| looks::made_up(&document.text[value.clone()])) {
                    self.secrets.add(&document.text[value]);
                }
            }
        }
    }
}

/// The texts of the variables that a hidden value holds.
fn inside_hidden(variables: &BTreeMap<Str, Value>, plan: &Plan) -> FxHashSet<String> {
    fn each_hidden(value: &Value, visit: &mut dyn FnMut(&str)) {
        match value {
            Value::Secret(_) => value.each_text(&mut |text| visit(text)),
            Value::List(items) => items.iter().for_each(|item| each_hidden(item, visit)),
            Value::Map(map) => map.values().for_each(|member| each_hidden(member, visit)),
            _ => {}
        }
    }
    let (mut texts, mut found) = (Vec::new(), FxHashSet::default());
    variables.values().for_each(|value| value.each_text(&mut |text| texts.push(text.to_owned())));
    let search = Secrets::new(FxHashSet::default(), texts.into_iter());
    let mut visit = |text: &str| found.extend(search.ranges(text).into_iter().map(|range| text[range].to_owned()));
    plan.changes().for_each(|(_, change)| each_hidden(change.after.get(), &mut visit));
    found
}

/// Forgets the texts that the plan prints anyway. One that looks made up stays: its copies are Terraform's own leaks.
fn drop_shown(roles: &mut FxHashMap<Str, Role>, plan: &Plan) {
    fn each_shown(value: &Value, visit: &mut dyn FnMut(&str)) {
        match value {
            Value::String(text) | Value::Number(text) => visit(text),
            Value::List(items) => items.iter().for_each(|item| each_shown(item, visit)),
            Value::Map(map) => map.values().for_each(|member| each_shown(member, visit)),
            _ => {}
        }
    }
    let is_in_doubt = |(text, role): &(&Str, &Role)| **role < Role::Secret || !looks::made_up(text);
    let mut doubtful: FxHashSet<Str> = roles.iter().filter(is_in_doubt).map(|(text, _)| text.clone()).collect();
    let search = Secrets::new(FxHashSet::default(), doubtful.iter().map(ToString::to_string));
    let unchanged = plan.all().filter(|(_, instance)| !instance.is_changing()).take(MOST_UNCHANGED);
    for (_, instance) in plan.changes().chain(unchanged) {
        if doubtful.is_empty() {
            break;
        }
        let mut visit = |text: &str| {
            for shown in search.ranges(text).into_iter().map(|range| &text[range]).chain([text]) {
                if doubtful.remove(shown) {
                    roles.remove(shown);
                }
            }
        };
        instance.address.as_str().split('"').skip(1).step_by(2).for_each(&mut visit);
        [&instance.before, &instance.after].into_iter().for_each(|side| each_shown(side.get(), &mut visit));
    }
}

/// Unchanged instances that are decoded for that. A text that only later ones show is hidden needlessly.
const MOST_UNCHANGED: usize = 500;

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn mark(value: &mut Value, hidden: &FxHashMap<Str, Role>) {
    match value {
        Value::String(text) | Value::Number(text) if hidden.contains_key(text) => value.mark_secret(&[]),
        Value::List(items) => items.iter_mut().for_each(|item| mark(item, hidden)),
        Value::Map(map) => map.iter_mut().for_each(|(_, member)| mark(member, hidden)),
        _ => {}
    }
}

fn each_expr(module: &mut Module, visit: &mut dyn FnMut(&mut Expr)) {
    let mut arguments = Vec::new();
    let mut bodies: Vec<&mut Body> = module.providers.values_mut().map(|provider| &mut provider.body).collect();
    for resource in module.resources.values_mut() {
        arguments.extend(resource.repeat.as_mut().map(|repeat| repeat.argument_mut()));
        bodies.push(&mut resource.body);
    }
    while let Some(body) = bodies.pop() {
        arguments.extend(body.arguments.values_mut());
        for block in &mut body.blocks {
            arguments.extend(block.dynamic.as_mut().map(|dynamic| &mut dynamic.for_each));
            bodies.push(&mut block.body);
        }
    }
    for call in module.calls.values_mut() {
        arguments.extend(call.inputs.values_mut().chain(call.repeat.as_mut().map(|repeat| repeat.argument_mut())));
    }
    arguments.extend(module.variables.values_mut().flat_map(|it| it.default.iter_mut().chain(&mut it.setting)));
    arguments.extend(module.locals.values_mut().chain(module.outputs.values_mut().map(|output| &mut output.value)));
    arguments.into_iter().for_each(|argument| argument.expr.walk_mut(visit));
}
