//! Evaluates every place at which a value ends up, and follows the value back, as one that is shown or hidden there.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{Side, Worlds};
use whyplan_lang::{Data, Env, Evaluator, Flows, Patches, Program, ScopeId, Val, Way};
use whyplan_model::{
    Address, Base, Bundle, Expr, ExprKind, Fidelity, Instance, Module, ModuleCall, ModuleStep, Plan, Repeat, Resource,
    Span, Str, Target, Value,
};
use whyplan_providers::Schema;
use whyplan_secrets::name_means_secret;

use crate::printed::is_write_only;
use crate::texts::words;
use crate::written::{Unprinted, Written};

/// For each plan, its sources with the planned values, and those from before with the old values.
pub fn follow_all(bundle: &Bundle, files: &[&Written]) -> Flows {
    let mut flows = Flows::default();
    let mut unprinted = FxHashMap::<&str, Vec<&Unprinted>>::default();
    for each in files.iter().flat_map(|file| &file.unprinted) {
        unprinted.entry(folder_of(bundle, each.block)).or_default().push(each);
    }
    for plan in bundle.plans.iter().filter(|plan| plan.config.is_some()) {
        let (worlds, no_patches) = (Worlds::new(bundle, plan), Patches::default());
        let before = plan.base.as_deref().map(|base| program_before(bundle, base, &worlds.program));
        for (program, side) in [(&worlds.program, Side::New)].into_iter().chain(before.iter().map(|it| (it, Side::Old)))
        {
            let evaluator = worlds.evaluator_of(program, side, &no_patches);
            let (instances, unprinted) = (by_block(plan, side), &unprinted);
            Sinks { bundle, plan, evaluator, instances, unprinted, flows: &mut flows }.all_modules();
        }
    }
    flows
}

/// A variable that was not set by the sources is taken to be unchanged.
fn program_before<'c>(bundle: &'c Bundle, base: &'c Base, now: &'c Program<'c>) -> Program<'c> {
    let mut before = Program::new(&base.config, &bundle.documents, &base.variables, true);
    before.workspace.clone_from(&now.workspace);
    for (name, value) in now.root_values().filter(|(name, _)| !base.variables.contains_key(*name)) {
        let declared = base.config.modules.get("").and_then(|root| root.variables.get(name));
        if declared.is_some_and(|it| it.setting.is_none() && (value.span.is_none() || it.default.is_none())) {
            before.set_root_value(name, value);
        }
    }
    before
}

type Instances<'p> = FxHashMap<(&'p [ModuleStep], &'p str), Vec<(&'p Address, &'p Value)>>;

fn by_block(plan: &Plan, side: Side) -> Instances<'_> {
    let mut blocks = Instances::default();
    for Instance { address, previous_address, before, after, .. } in &plan.instances {
        let (address, values) = match side {
            Side::New => (address, after.get()),
            Side::Old => (previous_address.as_ref().unwrap_or(address), before.get()),
        };
        if !values.is_null() {
            blocks.entry((address.module(), address.local_block())).or_default().push((address, values));
        }
    }
    blocks
}

fn folder_of(bundle: &Bundle, span: Span) -> &str {
    bundle.documents.get(span.document).and_then(|it| it.name.rsplit_once('/')).map_or("", |(folder, _)| folder)
}

struct Sinks<'a, 'c> {
    bundle: &'c Bundle,
    plan: &'c Plan,
    evaluator: Evaluator<'c>,
    instances: Instances<'c>,
    /// By the folder of their file.
    unprinted: &'a FxHashMap<&'c str, Vec<&'c Unprinted>>,
    flows: &'a mut Flows,
}

/// What is known of the attribute at which a value arrives.
struct Attribute<'a> {
    /// What the plan holds there. Blocks of one name may be in any order, so all of them count.
    planned: Vec<&'a Value>,
    schemas: Vec<&'a Schema>,
    /// The way of a value for which the plan holds nothing.
    unlisted: Way,
    is_sensitive: bool,
    /// Each is worked out once for all the items of a list.
    members: RefCell<FxHashMap<Str, Rc<Attribute<'a>>>>,
    items: OnceCell<Box<Attribute<'a>>>,
}

impl<'c> Sinks<'_, 'c> {
    fn all_modules(mut self) {
        let mut pending = vec![ScopeId::ROOT];
        while let Some(scope) = pending.pop() {
            let Some(module) = self.evaluator.scope(scope).module else { continue };
            self.module(scope, module);
            for (name, call) in &module.calls {
                let children = self.evaluator.instances_of_call(scope, name);
                self.call(scope, call, &children);
                pending.extend(children);
            }
        }
    }

    fn module(&mut self, scope: ScopeId, module: &'c Module) {
        let env = Env::of(scope);
        for (name, _) in module.variables.iter().filter(|(_, variable)| variable.sensitive) {
            self.expr(&ExprKind::Named(Target::Variable(name.clone())).into(), &env, Way::Hidden);
        }
        if module.fidelity != Fidelity::Source {
            return;
        }
        // Other outputs end up where they are read.
        for output in module.outputs.values().filter(|output| output.sensitive || scope == ScopeId::ROOT) {
            self.expr(&output.value.expr, &env, if output.sensitive { Way::Hidden } else { Way::Open });
        }
        let declared = (module.resources.values().map(|it| it.span))
            .chain(module.variables.values().map(|it| it.span))
            .chain(module.calls.values().map(|it| it.span))
            .chain(module.locals.values().map(|it| it.span));
        let folder = declared.flatten().next().map(|span| folder_of(self.bundle, span));
        let mut unprinted = FxHashMap::<Option<Span>, Vec<&Expr>>::default();
        for each in folder.and_then(|folder| self.unprinted.get(folder)).into_iter().flatten() {
            unprinted.entry(Some(each.block)).or_default().push(&each.expr);
        }
        for (block, resource) in &module.resources {
            self.resource(scope, block, resource, &unprinted.remove(&resource.span).unwrap_or_default());
        }
        unprinted.into_values().flatten().for_each(|expr| self.expr(expr, &env, Way::Hidden));
    }

    /// What is given to a module that cannot be evaluated may end up anywhere.
    fn call(&mut self, scope: ScopeId, call: &'c ModuleCall, children: &[ScopeId]) {
        self.repeat(scope, call.repeat.as_ref());
        let module = children.first().and_then(|&child| self.evaluator.scope(child).module);
        if module.is_none_or(|module| module.fidelity != Fidelity::Source) {
            let env = Env::within(scope, call.repeat.as_ref(), None);
            call.inputs.values().for_each(|input| self.expr(&input.expr, &env, Way::Hidden));
        }
    }

    fn repeat(&mut self, scope: ScopeId, repeat: Option<&'c Repeat>) {
        let Some((repeat, Ok(value))) = repeat.map(|it| (it, self.evaluator.repeated_over(scope, it))) else { return };
        match repeat {
            Repeat::ForEach(_) => self.flows.follow_outline(&value, Way::Open),
            Repeat::Count(_) | Repeat::Enabled(_) => self.flows.follow(&value, Way::Open),
        }
    }

    fn resource(&mut self, scope: ScopeId, block: &str, resource: &'c Resource, unprinted: &[&Expr]) {
        let Some(address) = Address::parse(block) else { return };
        let (repeat, steps) = (resource.repeat.as_ref(), self.evaluator.scope(scope).steps.clone());
        self.repeat(scope, repeat);
        let listed = self.instances.get(&(&steps[..], block)).into_iter().flatten();
        let mut instances: Vec<_> = listed.map(|(address, values)| (address.key().cloned(), vec![*values])).collect();
        let is_whole = self.plan.capabilities().lists_unchanged;
        if !is_whole {
            let known: FxHashSet<_> = instances.iter().map(|(key, _)| key.clone()).collect();
            let keys = self.evaluator.expansion(scope, repeat).ok().flatten().unwrap_or_default();
            instances.extend(keys.into_iter().filter(|key| !known.contains(key)).map(|key| (key, Vec::new())));
        }
        let schemas: Vec<_> = self.bundle.schemas.of(address.kind()).collect();
        let is_vouched = !schemas.is_empty() && !block.starts_with("ephemeral.");
        let unlisted = match (is_vouched, instances.is_empty(), is_whole) {
            (true, true, _) => Way::Doubtful,
            (true, false, false) => Way::Open,
            // Of an instance in a whole plan, only a write-only argument is missing.
            _ => Way::Hidden,
        };
        if instances.is_empty() {
            instances.push((None, Vec::new()));
        }
        for (key, planned) in instances {
            let env = Env::within(scope, repeat, key);
            let arguments = self.evaluator.arguments(&resource.body, &env);
            match resource.fidelity {
                Fidelity::Source => self.arrive(&arguments, &Attribute::new(planned, schemas.clone(), unlisted)),
                _ => self.flows.follow(&arguments, Way::Hidden),
            }
            unprinted.iter().for_each(|expr| self.expr(expr, &env, Way::Hidden));
        }
    }

    fn arrive(&mut self, value: &Val, at: &Attribute) {
        if at.is_sensitive || value.is_sensitive() {
            return self.flows.follow(value, Way::Hidden);
        }
        let value = &value.known_parts().unwrap_or_else(|| value.clone());
        let way = if at.planned.is_empty() { at.unlisted } else { Way::Open };
        if let Some(members) = value.members() {
            self.flows.follow_outline(value, way);
            for (name, member) in &members {
                self.flows.note(name, way);
                self.arrive(member, &at.member(name));
            }
        } else if let Some(items) = value.items() {
            // The outline of a set is its items, which are judged one by one.
            self.flows.follow_outline(value, if matches!(value.data(), Data::Set(..)) { Way::Doubtful } else { way });
            items.iter().for_each(|item| self.arrive(item, at.items()));
        } else {
            self.flows.follow(value, if at.keeps(value) { way } else { Way::Hidden });
        }
    }

    fn expr(&mut self, expr: &Expr, env: &Env<'c>, way: Way) {
        match self.evaluator.evaluate(expr, env) {
            Ok(value) => self.flows.follow(&value, way),
            Err(_) => {
                let mentioned = self.evaluator.evaluate(&ExprKind::Mentions(expr.references()).into(), env);
                self.flows.follow(&mentioned.unwrap_or_else(whyplan_lang::Fault::into_unknown), way.max(Way::Doubtful));
            }
        }
    }
}

impl<'a> Attribute<'a> {
    fn new(planned: Vec<&'a Value>, schemas: Vec<&'a Schema>, unlisted: Way) -> Attribute<'a> {
        let is_marked = planned.iter().any(|planned| matches!(planned, Value::Secret(_)));
        let is_sensitive = is_marked || schemas.iter().any(|schema| schema.is_sensitive());
        Attribute { planned, schemas, unlisted, is_sensitive, members: RefCell::default(), items: OnceCell::new() }
    }

    fn member(&self, name: &Str) -> Rc<Attribute<'a>> {
        let member = || {
            let planned = self.planned.iter().map(|it| it.attribute(name)).filter(|it| !it.is_null()).collect();
            let schemas = self.schemas.iter().filter_map(|schema| schema.member(name)).collect();
            let member =
                Attribute::new(planned, schemas, if name_means_secret(name) { Way::Hidden } else { self.unlisted });
            Rc::new(Attribute { is_sensitive: member.is_sensitive || is_write_only(name), ..member })
        };
        self.members.borrow_mut().entry(name.clone()).or_insert_with(member).clone()
    }

    /// A block that can stand only once may be planned as an object.
    fn items(&self) -> &Attribute<'a> {
        let items = |planned: &&'a Value| match planned {
            Value::List(items) => items.iter(),
            other => std::slice::from_ref(*other).iter(),
        };
        self.items.get_or_init(|| {
            Attribute::new(self.planned.iter().flat_map(items).collect(), self.schemas.clone(), self.unlisted).into()
        })
    }

    /// Whether the plan has the value's words. A provider may store a hash instead, and `ignore_changes` the old value.
    fn keeps(&self, value: &Val) -> bool {
        let (Some(text), [planned]) = (value.as_str(), &self.planned[..]) else { return true };
        let Some(planned) = planned.as_str().filter(|planned| *planned != text).map(str::to_lowercase) else {
            return true;
        };
        let known: FxHashSet<&str> = words(&planned).collect();
        words(&text.to_lowercase()).all(|word| known.contains(word))
    }
}
