//! Follows each hidden value back through locals, variables and modules, to what was written for it.
//!
//! Terraform prints `(sensitive value)` for an attribute, and says nothing of the line in a `.tfvars` file that fills it.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{Access, Body, Config, Expr, ExprKind, Module, Repeat, Span, Step, Str, Target, Value, qualified};
use whyplan_providers::{Schema, Schemas, Type};

use super::conceal::{Role, argument_role};
use crate::name_means_secret;

/// Steps into a value that are told apart. Below them, all of it counts.
const LONGEST_PATH: usize = 8;

/// After so many steps no parts of a value are told apart, which keeps the walk linear and hides more, never less.
const PRECISE_STEPS: usize = 200_000;

/// Functions whose result has the parts of their arguments in the same places.
const KEEP_SHAPE: [&str; 11] = [
    "merge",
    "try",
    "coalesce",
    "coalescelist",
    "concat",
    "tomap",
    "tolist",
    "toset",
    "sensitive",
    "compact",
    "distinct",
];

/// Keys, innermost first. None is any key or position.
pub type Within = Vec<Option<Str>>;

/// A text that was written, and is part of a hidden value.
pub struct Source {
    pub text: Str,
    pub role: Role,
    pub span: Option<Span>,
    pub call: Rc<str>,
}

#[derive(Default)]
pub struct Reached {
    pub literals: Vec<Source>,
    /// Root variables, and which parts of them.
    pub variables: Vec<(Str, Within, Role)>,
    pub files: Vec<(Str, Role)>,
    /// The way went through a local that the input lacks, as plan JSON lacks them all.
    pub is_cut: bool,
}

/// What `each`, and the names of `for` and `dynamic`, stand for.
#[derive(Clone)]
struct Scope<'a> {
    call: Rc<str>,
    repeat: Option<&'a Repeat>,
    bound: Vec<(&'a str, &'a Expr, bool)>,
}

pub struct Walk<'a> {
    config: &'a Config,
    pending: Vec<(Scope<'a>, &'a Expr, Within, Role)>,
    seen: FxHashSet<(Rc<str>, *const Expr, Within, Role)>,
    reached: Reached,
}

impl<'a> Walk<'a> {
    /// Starts at all that the configuration and the schemas call sensitive, or whose name means a secret.
    pub fn new(config: &'a Config, schemas: &Schemas) -> Walk<'a> {
        let mut walk = Walk { config, pending: Vec::new(), seen: FxHashSet::default(), reached: Reached::default() };
        for (call, module) in &config.modules {
            let scope = Scope::of(call, None);
            for (block, resource) in &module.resources {
                let of =
                    Type { name: block.rsplit('.').nth(1).unwrap_or_default(), is_data: block.starts_with("data.") };
                let scope = Scope { repeat: resource.repeat.as_ref(), ..scope.clone() };
                walk.declared(&scope, &resource.body, &schemas.of(of).collect::<Vec<_>>());
            }
            module.providers.values().for_each(|provider| walk.declared(&scope, &provider.body, &[]));
            for (name, _) in module.variables.iter().filter(|(_, variable)| variable.sensitive) {
                walk.variable(&scope, module, name, Vec::new(), Role::Secret);
            }
            for output in module.outputs.values().filter(|output| output.sensitive) {
                walk.push(&scope, &output.value.expr, Vec::new(), Role::Member);
            }
        }
        walk
    }

    /// Also starts at what the plan hides of a block. `keys` lead there from its top.
    pub fn hidden(&mut self, call: &str, block: &str, keys: &[Str]) {
        let Some(resource) = self.config.modules.get(call).and_then(|module| module.resources.get(block)) else {
            return;
        };
        self.body(&Scope::of(call, resource.repeat.as_ref()), &resource.body, keys);
    }

    pub fn finish(mut self) -> Reached {
        while let Some((scope, expr, within, role)) = self.pending.pop() {
            self.expr(&scope, expr, within, role);
        }
        self.reached
    }

    fn declared(&mut self, scope: &Scope<'a>, body: &'a Body, schemas: &[&Schema]) {
        let members =
            |name: &str| -> Vec<&Schema> { schemas.iter().filter_map(|schema| schema.member(name)).collect() };
        for (name, argument) in &body.arguments {
            let inner = members(name);
            if inner.iter().any(|schema| schema.is_sensitive()) || (inner.is_empty() && name_means_secret(name)) {
                self.push(scope, &argument.expr, Vec::new(), Role::Secret);
            } else if inner.iter().any(|schema| schema.holds_sensitive()) {
                self.push(scope, &argument.expr, Vec::new(), Role::Member);
            }
        }
        for block in &body.blocks {
            self.declared(&scope.inside(block), &block.body, &members(&block.name));
        }
    }

    fn body(&mut self, scope: &Scope<'a>, body: &'a Body, keys: &[Str]) {
        let is_meant = |name: &Str| keys.first().is_none_or(|key| key == name || key.is_empty());
        let rest = keys.get(1..).unwrap_or_default();
        for (_, argument) in body.arguments.iter().filter(|(name, _)| is_meant(name)) {
            let within = rest.iter().rev().map(|key| (!key.is_empty()).then(|| key.clone())).collect();
            self.push(scope, &argument.expr, within, if keys.is_empty() { Role::Member } else { Role::Secret });
        }
        // A position in a list of blocks is an empty key.
        let rest = rest.split_first().filter(|(key, _)| key.is_empty()).map_or(rest, |(_, below)| below);
        for block in body.blocks.iter().filter(|block| is_meant(&block.name)) {
            self.body(&scope.inside(block), &block.body, rest);
        }
    }

    fn push(&mut self, scope: &Scope<'a>, expr: &'a Expr, mut within: Within, role: Role) {
        let kept = if self.seen.len() < PRECISE_STEPS { LONGEST_PATH } else { 0 };
        within.drain(..within.len().saturating_sub(kept));
        if role != Role::Plain && self.seen.insert((scope.call.clone(), expr, within.clone(), role)) {
            self.pending.push((scope.clone(), expr, within, role));
        }
    }

    fn expr(&mut self, scope: &Scope<'a>, expr: &'a Expr, mut within: Within, role: Role) {
        let part = role.min(Role::Member);
        match &expr.kind {
            ExprKind::Literal(value) => each_within(value, &within, role, &mut |text, role| {
                self.reached.literals.push(Source {
                    text: text.into(),
                    role,
                    span: expr.span,
                    call: scope.call.clone(),
                });
            }),
            ExprKind::Named(target) => self.target(scope, target, within, role),
            ExprKind::Mentions(references) => {
                for reference in references {
                    let path = reference.path.iter().rev().map(|step| step.key().map(Str::from));
                    self.target(scope, &reference.target, path.collect(), part);
                }
            }
            ExprKind::Bound(name) => {
                let Some(&(_, collection, is_iterator)) = scope.bound.iter().rev().find(|(bound, ..)| bound == name)
                else {
                    return;
                };
                if !is_iterator || within.pop().flatten().is_none_or(|member| member == "value") {
                    within.push(None);
                    self.push(scope, collection, within, role);
                }
            }
            ExprKind::Access(base, accesses) => {
                within.extend(steps(accesses).into_iter().rev());
                self.push(scope, base, within, role);
            }
            ExprKind::Tuple(items) => {
                let role = if within.pop().is_some() { role } else { part };
                items.iter().for_each(|item| self.push(scope, item, within.clone(), role));
            }
            ExprKind::Object(members) => {
                let wanted = within.pop();
                for (key, member) in members {
                    let key = key.as_literal().and_then(Value::as_str);
                    if key.zip(wanted.as_ref().and_then(Option::as_ref)).is_none_or(|(key, wanted)| key == wanted) {
                        self.push(scope, member, within.clone(), if wanted.is_some() { role } else { part });
                    }
                }
            }
            ExprKind::Conditional(parts) => {
                parts[1..].iter().for_each(|each| self.push(scope, each, within.clone(), role))
            }
            ExprKind::Template(parts) | ExprKind::Operation(_, parts) => {
                for each in parts {
                    self.push(scope, each, Vec::new(), if each.as_literal().is_some() { Role::Beside } else { part });
                }
            }
            ExprKind::For(each) => {
                let mut inner = scope.clone();
                inner.bound.push((each.value_name.as_str(), &each.collection, false));
                let role = if within.pop().is_some() { role } else { part };
                self.push(&inner, &each.value, within, role);
            }
            ExprKind::Call { name, arguments, .. } => self.call(scope, name, arguments, within, role),
            ExprKind::Elided => {}
        }
    }

    fn call(&mut self, scope: &Scope<'a>, function: &str, arguments: &'a [Expr], within: Within, role: Role) {
        if matches!(function, "file" | "filebase64" | "templatefile")
            && let Some(path) = arguments.first()
        {
            let end = path.parts().pop().filter(|_| matches!(path.kind, ExprKind::Template(_))).unwrap_or(path);
            let role = if function == "templatefile" { Role::Beside } else { role };
            self.reached.files.extend(end.as_literal().and_then(Value::as_str).map(|end| (end.into(), role)));
        }
        for (position, argument) in arguments.iter().enumerate() {
            let within = match (function, position) {
                ("lookup" | "element", 0) => {
                    let key = arguments
                        .get(1)
                        .and_then(Expr::as_literal)
                        .and_then(Value::as_str)
                        .filter(|_| function == "lookup");
                    within.iter().cloned().chain([key.map(Str::from)]).collect()
                }
                _ if KEEP_SHAPE.contains(&function) => within.clone(),
                _ => Vec::new(),
            };
            self.push(scope, argument, within, argument_role(function, position, role));
        }
    }

    fn target(&mut self, scope: &Scope<'a>, target: &Target, mut within: Within, role: Role) {
        let Some(module) = self.config.modules.get(&*scope.call) else { return };
        let outside = Scope { call: scope.call.clone(), repeat: None, bound: Vec::new() };
        match target {
            Target::Local(name) if !module.locals.contains_key(name) => self.reached.is_cut = true,
            Target::Local(name) => {
                module.locals.get(name).into_iter().for_each(|it| self.push(&outside, &it.expr, within.clone(), role))
            }
            Target::Variable(name) => self.variable(&outside, module, name, within, role),
            Target::EachValue => {
                within.push(None);
                scope.repeat.into_iter().for_each(|it| self.push(&outside, &it.argument().expr, within.clone(), role));
            }
            Target::Module(name) => {
                let call = qualified(&scope.call, &format!("module.{name}"));
                let Some(child) = self.config.modules.get(&call) else { return };
                if module.calls.get(name).is_some_and(|call| call.repeat.is_some()) {
                    within.pop();
                }
                let (wanted, inner) = (within.pop().flatten(), Scope::of(&call, None));
                for (_, output) in child.outputs.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|it| it == *name))
                {
                    self.push(&inner, &output.value.expr, within.clone(), role);
                }
            }
            // The plan itself shows or hides what another resource holds.
            _ => {}
        }
    }

    fn variable(&mut self, scope: &Scope<'a>, module: &'a Module, name: &Str, within: Within, role: Role) {
        let declared = module.variables.get(name).into_iter();
        for given in declared.flat_map(|variable| variable.default.iter().chain(&variable.setting)) {
            self.push(scope, &given.expr, within.clone(), role);
        }
        let Some((parent, own)) = scope.call.rsplit_once('.') else {
            return self.reached.variables.push((name.clone(), within, role));
        };
        let parent = parent.strip_suffix("module").unwrap_or(parent).trim_end_matches('.');
        if let Some(call) = self.config.modules.get(parent).and_then(|module| module.calls.get(own))
            && let Some(input) = call.inputs.get(name)
        {
            self.push(&Scope::of(parent, call.repeat.as_ref()), &input.expr, within, role);
        }
    }
}

impl<'a> Scope<'a> {
    fn of(call: &str, repeat: Option<&'a Repeat>) -> Scope<'a> {
        Scope { call: call.into(), repeat, bound: Vec::new() }
    }

    fn inside(&self, block: &'a whyplan_model::NestedBlock) -> Scope<'a> {
        let mut inner = self.clone();
        inner
            .bound
            .extend(block.dynamic.iter().map(|dynamic| (dynamic.iterator.as_str(), &dynamic.for_each.expr, true)));
        inner
    }
}

fn steps(accesses: &[Access]) -> Within {
    let of = |access: &Access| match (access, access.literal_step()) {
        (Access::Splat(each), _) => [vec![None], steps(each)].concat(),
        (_, Some(Step::Key(key))) => vec![Some(key)],
        _ => vec![None],
    };
    accesses.iter().flat_map(of).collect()
}

/// Visits the texts in a part of a value. A member of a secret collection may be an ordinary word.
pub fn each_within(value: &Value, within: &[Option<Str>], role: Role, visit: &mut dyn FnMut(&str, Role)) {
    let (wanted, rest, inner) = match within.split_last() {
        Some((wanted, rest)) => (wanted.as_ref(), rest, role),
        None => (None, within, role.min(Role::Member)),
    };
    match value {
        Value::String(text) | Value::Number(text) if !text.is_empty() => visit(text, role),
        Value::List(items) => items.iter().for_each(|item| each_within(item, rest, inner, visit)),
        Value::Map(map) => {
            let members = map.iter().filter(|(key, _)| wanted.is_none_or(|wanted| wanted == *key));
            members.for_each(|(_, member)| each_within(member, rest, inner, visit));
        }
        _ => {}
    }
}
