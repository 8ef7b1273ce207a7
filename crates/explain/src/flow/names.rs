//! What resources, variables, locals, modules, `each` and `count` stand for.

use whyplan_model::{
    Action, Argument, Fidelity, Form, InstanceId, Key, Mode, Module, Repeat, Span, Step, Str, Target, Value, qualified,
};
use whyplan_sort::Sort;

use super::functions::scalar::{as_index, number};
use super::sym::{Mark, Shape, Sym};
use super::{Env, Flow};
use crate::scopes::ScopeId;
use crate::{Hop, HopKind};

/// Bounds the instances that are taken to exist although the plan does not list them.
const MOST_MADE_UP: usize = 10_000;

impl<'p> Flow<'p> {
    pub(super) fn named(&mut self, target: &Target, env: &mut Env<'p>) -> Sym<'p> {
        if matches!(target, Target::EachKey | Target::EachValue | Target::CountIndex) {
            self.outermost_read = 0;
            return self.of_instance_key(target, env);
        }
        let (scope, slot) = (env.scope, (env.scope, target.clone()));
        if let Some(known) = self.named.get(&slot) {
            return known.clone();
        }
        // Stands in while the name is worked out, which ends a cycle.
        self.named.insert(slot.clone(), Shape::Hidden(scope, None).into());
        let found = self.apart(|flow| match target {
            Target::Resource(block) => flow.resource(scope, block),
            Target::Variable(name) => flow.variable(scope, name),
            Target::Local(name) => flow.local(scope, name),
            Target::Module(name) => flow.module(scope, name),
            _ => Sym::opaque(Vec::new()),
        });
        self.named.insert(slot, found.clone());
        found
    }

    /// Everything that a local of this module could read.
    pub fn everything_in(&mut self, scope: ScopeId) -> Sym<'p> {
        let here = &self.scopes[scope];
        let mut targets: Vec<_> = here.resources.keys().map(|&block| Target::Resource(block.into())).collect();
        targets.extend(here.module.iter().flat_map(|module| module.calls.keys()).cloned().map(Target::Module));
        targets.extend(here.call.iter().flat_map(|call| call.inputs.keys()).cloned().map(Target::Variable));
        targets.order();
        Sym::opaque(targets.iter().map(|target| self.named(target, &mut Env::of_scope(scope))).collect())
    }

    /// Runs an evaluation whose bindings are not those of the one under way.
    fn apart(&mut self, evaluate: impl FnOnce(&mut Self) -> Sym<'p>) -> Sym<'p> {
        let read = self.outermost_read;
        let result = evaluate(self);
        self.outermost_read = read;
        result
    }

    /// The value of a `count` or `for_each` argument.
    pub fn repeated_over(&mut self, scope: ScopeId, repeat: &'p Repeat) -> Sym<'p> {
        let expr = &repeat.argument().expr;
        let slot = (scope, std::ptr::from_ref(expr));
        if let Some(known) = self.shared.get(&slot) {
            return known.clone();
        }
        let found = self.apart(|flow| flow.eval(expr, &mut Env::of_scope(scope)));
        self.shared.insert(slot, found.clone());
        found
    }

    fn of_instance_key(&mut self, target: &Target, env: &Env<'p>) -> Sym<'p> {
        let Some((repeat, key)) = env.repeat.clone() else { return Sym::opaque(Vec::new()) };
        let itself = Sym::constant(match &key {
            Key::Index(index) => number(*index as f64),
            Key::Name(name) => Value::String(name.clone()),
        });
        if *target != Target::EachValue {
            return itself;
        }
        let collection = self.repeated_over(env.scope, repeat);
        if self.is_list(&collection) {
            return itself;
        }
        let entry = self.part(&collection, &key.clone().into());
        if entry.is_failed() { collection.loose() } else { entry }.marked(Mark::Paired(key))
    }

    fn resource(&mut self, scope: ScopeId, block: &str) -> Sym<'p> {
        let module = self.scopes[scope].module;
        let Some(instances) = self.scopes[scope].resources.get(block) else {
            return match module.and_then(|module| module.resources.get(block)) {
                _ if module.is_some_and(|module| module.fidelity == Fidelity::Excerpt) => self.elsewhere(block),
                Some(resource) if self.lists_unchanged() => {
                    collection(resource.repeat.as_ref(), Vec::new(), Vec::new())
                }
                _ => Sym::opaque(Vec::new()),
            };
        };
        let plan = self.plan;
        let is_gone = |id: InstanceId| matches!(plan[id].action, Action::Delete | Action::Forget);
        let moving = instances.iter().filter(|&&id| is_gone(id) || plan[id].action == Action::Create);
        let outline = moving.map(|&id| Shape::Member(id).into()).collect();
        let staying = instances.iter().filter(|&&id| !is_gone(id));
        let members =
            staying.map(|&id| (plan[id].address.key().cloned(), Shape::Attribute(id, Default::default()).into()));
        collection(module.and_then(|module| module.resources.get(block)?.repeat.as_ref()), members.collect(), outline)
    }

    /// Pasted HCL does not say which module it is from, so a name may be found in another.
    fn elsewhere(&mut self, block: &str) -> Sym<'p> {
        if !self.spend(self.plan.instances.len()) {
            return Sym::opaque(Vec::new());
        }
        let same_name = self.plan.changes().filter(|(_, instance)| instance.address.local_block() == block);
        Shape::Either(same_name.map(|(id, _)| Shape::Attribute(id, Default::default()).into()).collect()).into()
    }

    fn variable(&mut self, scope: ScopeId, name: &Str) -> Sym<'p> {
        let here = &self.scopes[scope];
        let declared = here.module.and_then(|module| module.variables.get(name));
        let label = qualified(&here.call_path, &format!("var.{name}"));
        let (parent, call, key) = (here.parent, here.call, here.key.clone());
        let (value, kind, span) = match (parent, call.and_then(|call| call.inputs.get(name))) {
            (Some(parent), Some(input)) => {
                let repeat = call.and_then(|call| call.repeat.as_ref()).zip(key);
                (self.eval(&input.expr, &mut Env { repeat, ..Env::of_scope(parent) }), HopKind::Input, input.span)
            }
            (Some(parent), None) if self.scopes[parent].module.is_none_or(|it| it.fidelity == Fidelity::Excerpt) => {
                return Shape::Hidden(parent, None).into();
            }
            _ => {
                let given = self.plan.variables.get(name).filter(|_| parent.is_none());
                // Text and streams do not tell whether a default was overridden.
                let default =
                    declared.and_then(|it| it.default.as_ref()).filter(|_| parent.is_some() || self.lists_variables());
                let value = match (given, default) {
                    (Some(it), _) => Shape::Literal(it).into(),
                    (_, Some(it)) => self.eval(&it.expr, &mut Env::of_scope(scope)),
                    _ => Sym::opaque(Vec::new()),
                };
                let kind = if parent.is_some() { HopKind::Input } else { HopKind::RootVariable };
                let span = declared.and_then(|it| it.setting.as_ref().map_or(it.span, |it| it.span));
                self.left_at_default.insert(self.hops.add(Hop { kind, name: label.as_str().into(), span }));
                (value, kind, span)
            }
        };
        let has_defaults = declared.is_some_and(|it| format!("{:?}", it.constraint).contains("optional"));
        self.via(if has_defaults { value.marked(Mark::Defaulted) } else { value }, kind, &label, span)
    }

    fn local(&mut self, scope: ScopeId, name: &Str) -> Sym<'p> {
        let here = &self.scopes[scope];
        let label = qualified(&here.call_path, &format!("local.{name}"));
        match here.module.and_then(|module| module.locals.get(name)) {
            Some(Argument { expr, span }) => {
                let value = self.eval(expr, &mut Env::of_scope(scope));
                self.via(value, HopKind::Local, &label, *span)
            }
            None => self.via(Shape::Hidden(scope, None).into(), HopKind::HiddenLocal, &label, None),
        }
    }

    fn module(&mut self, scope: ScopeId, name: &Str) -> Sym<'p> {
        let repeat = self.scopes[scope].module.and_then(|module| module.calls.get(name)?.repeat.as_ref());
        let wanted = match repeat {
            Some(repeat) => self.keys_of(scope, repeat),
            None if self.scopes[scope].children.contains_key(name) => Vec::new(),
            None => vec![None],
        };
        wanted.into_iter().for_each(|key| _ = self.scopes.child(scope, name, key));
        let mut children = self.scopes[scope].children.get(name).cloned().unwrap_or_default();
        children.order_by_key(|&child| &self.scopes[child].key);

        let (mut members, mut outline) = (Vec::new(), Vec::new());
        for child in children {
            let inside = if repeat.is_some() { self.scopes.instances_within(child) } else { Vec::new() };
            let managed = || inside.iter().filter(|&&id| self.plan[id].address.mode() == Mode::Managed);
            let all = |action| managed().next().is_some() && managed().all(|&id| self.plan[id].action == action);
            if all(Action::Delete) || all(Action::Create) {
                outline.extend(managed().map(|&id| Sym::from(Shape::Member(id)).loose()));
            }
            if !all(Action::Delete) {
                members.push((self.scopes[child].key.clone(), Shape::Module(child).into()));
            }
        }
        collection(repeat, members, outline)
    }

    /// The instance keys that a `count` or `for_each` gives, if they can be worked out.
    fn keys_of(&mut self, scope: ScopeId, repeat: &'p Repeat) -> Vec<Option<Key>> {
        let over = self.repeated_over(scope, repeat);
        let keys: Option<Vec<Key>> = match repeat {
            Repeat::Enabled(_) => return vec![None],
            Repeat::Count(_) => {
                let count = self.value(&over).as_ref().and_then(as_index);
                count.filter(|&count| count <= MOST_MADE_UP).map(|count| (0..count).map(Key::Index).collect())
            }
            Repeat::ForEach(_) => self.entries(&over).and_then(|entries| {
                let is_set = self.is_list(&over);
                let names = entries.iter().map(|(key, value)| self.value(if is_set { value } else { key }));
                names.map(|name| Some(Key::Name(name?.as_str()?.into()))).collect()
            }),
        };
        let keys = keys.unwrap_or_default();
        if self.spend(10 * keys.len()) { keys.into_iter().map(Some).collect() } else { Vec::new() }
    }

    pub(super) fn output(&mut self, scope: ScopeId, step: &Step) -> Sym<'p> {
        let module: Option<&'p Module> = self.scopes[scope].module;
        let Some((name, output)) = module.and_then(|module| module.outputs.get_key_value(step.key()?)) else {
            let is_whole = module.is_some_and(|module| module.fidelity != Fidelity::Excerpt);
            return if is_whole { Shape::Failed(Vec::new()) } else { Shape::Hidden(scope, None) }.into();
        };
        if let Some(known) = self.outputs.get(&(scope, name.as_str())) {
            return known.clone();
        }
        self.outputs.insert((scope, name), Shape::Hidden(scope, None).into());
        let value = self.apart(|flow| flow.eval(&output.value.expr, &mut Env::of_scope(scope)));
        let label = qualified(&self.scopes[scope].call_path, name);
        let found = self.via(value, HopKind::Output, &label, output.value.span);
        self.outputs.insert((scope, name), found.clone());
        found
    }

    fn via(&mut self, value: Sym<'p>, kind: HopKind, name: &str, span: Option<Span>) -> Sym<'p> {
        let hop = self.hops.add(Hop { kind, name: name.into(), span });
        if let Shape::Literal(whole) = value.core() {
            self.literal_settings.insert((hop, *whole));
        }
        value.marked(Mark::Via(hop))
    }

    fn lists_variables(&self) -> bool {
        matches!(self.plan.form, Form::Json | Form::Saved)
    }

    /// Whether an instance or attribute that the input lacks does not exist.
    pub(super) fn lists_unchanged(&self) -> bool {
        self.lists_variables() || self.plan.form == Form::State
    }
}

/// One object, a list or a map, as the members' keys ask. `members` are in the order of their keys.
fn collection<'p>(repeat: Option<&Repeat>, members: Vec<(Option<Key>, Sym<'p>)>, outline: Vec<Sym<'p>>) -> Sym<'p> {
    match (&members[..], repeat.filter(|it| !matches!(it, Repeat::Enabled(_)))) {
        ([(None, only), ..], None) => only.clone(),
        // Sources alone do not tell the instances, so one stands for all.
        ([(None, only), ..], Some(_)) => Sym::opaque(vec![only.clone()]),
        ([], None) => Sym::opaque(outline),
        ([], Some(Repeat::ForEach(_))) | ([(Some(Key::Name(_)), _), ..], _) => {
            let named = members.into_iter().filter_map(|(key, member)| match key? {
                Key::Name(name) => Some((name, member)),
                Key::Index(_) => None,
            });
            Sym::map(named.collect(), outline)
        }
        _ => Sym::list(by_position(members), outline),
    }
}

/// Text and targeted plans leave instances out, so positions can have gaps.
fn by_position<'p>(members: Vec<(Option<Key>, Sym<'p>)>) -> Vec<Sym<'p>> {
    let (mut items, gap) = (Vec::new(), Sym::opaque(Vec::new()));
    for (key, member) in members {
        if let Some(Key::Index(index)) = key
            && (items.len()..items.len() + MOST_MADE_UP).contains(&index)
        {
            items.resize(index, gap.clone());
            items.push(member);
        }
    }
    items
}
