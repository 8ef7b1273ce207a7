//! The instances of resources and module calls.

use whyplan_model::{Access, Fidelity, InstanceId, Key, ModuleStep, Path, Repeat, Resource, Str, qualified};

use super::expr::truth_of;
use super::{Env, Evaluator, Name, Outcome, ScopeId};
use crate::value::{Mark, Origin};
use crate::{Agreement, Data, Fault, HopKind, Object, Type, Val, agreement};

/// Bounds the instances that are taken to exist although nothing lists them.
const MOST_EXPANDED: usize = 100_000;

type Keys = Vec<Option<Key>>;

impl<'c> Evaluator<'c> {
    /// The keys of a block's instances, in order. None if they are unknown.
    pub fn expansion(&mut self, scope: ScopeId, repeat: Option<&'c Repeat>) -> Result<Option<Keys>, Fault> {
        let Some(repeat) = repeat else { return Ok(Some(vec![None])) };
        let over = self.repeated_over(scope, repeat)?;
        let refused = |message| Fault::new(message).because([over.clone()]);
        let keys: Option<Keys> = match (repeat, over.data()) {
            (_, Data::Unknown(_)) => None,
            (Repeat::Enabled(_), _) => truth_of(&over)?.map(|is_on| vec![None; usize::from(is_on)]),
            (Repeat::Count(_), _) => match over.convert(&Type::Number)?.as_number().and_then(|it| it.as_index()) {
                Some(count) if count > MOST_EXPANDED => return Err(Fault::Exhausted),
                Some(count) => Some((0..count).map(|index| Some(Key::Index(index))).collect()),
                None => return Err(refused("A count must be a whole number, and not negative.")),
            },
            (_, Data::Map(_, members) | Data::Object(members)) => {
                Some(members.iter().map(|(name, _)| Some(Key::Name(name.clone()))).collect())
            }
            (_, Data::Set(..) | Data::List(..) | Data::Tuple(_)) if over.has_unknown() => None,
            // Only a provider's schema tells its sets from its lists.
            (_, data) if matches!(data, Data::Set(..)) || over.has_guessed_type() => {
                let names: Option<Keys> =
                    data.parts().map(|item| Some(Some(Key::Name(item.as_str()?.into())))).collect();
                Some(names.ok_or_else(|| refused("A set in for_each must hold strings."))?)
            }
            _ => return Err(refused("A for_each must be a map or a set of strings.")),
        };
        self.spend(keys.as_ref().map_or(0, Vec::len))?;
        Ok(keys)
    }

    pub(super) fn resource(&mut self, scope: ScopeId, block: &str) -> Outcome {
        let here = self.scope(scope);
        let (resource, steps) = (here.module.and_then(|module| module.resources.get(block)), here.steps.clone());
        let repeat = resource.and_then(|resource| resource.repeat.as_ref());
        let Some(listing) = self.world.block(&steps, block) else {
            let resource = resource.ok_or_else(|| Fault::new(format!("The module has no block {block}.")))?;
            return self.configured(scope, block, resource, self.world.stand_in(&steps, block));
        };
        self.spend(listing.present.len())?;
        let mut instances = Vec::with_capacity(listing.present.len());
        for object in &listing.present {
            instances.push((object.key.clone(), self.instance(scope, block, resource, object)));
        }
        if listing.is_guess {
            let choices: Vec<_> = instances.into_iter().map(|(_, instance)| instance).collect();
            return Ok(Val::unknown(Type::Any).with_origin(Origin::Either(choices.into())));
        }
        if !self.world.is_complete() {
            let expanded = if resource.is_some() { self.expansion(scope, repeat).ok().flatten() } else { None };
            if instances.is_empty() && expanded.is_none() {
                return Ok(Val::unknown(Type::Any));
            }
            let listed: rustc_hash::FxHashSet<_> = instances.iter().map(|(key, _)| key.clone()).collect();
            let unlisted = expanded.into_iter().flatten().filter(|key| !listed.contains(key));
            instances.extend(unlisted.map(|key| (key, Val::unknown_not_null(Type::Any))));
            whyplan_sort::Sort::order_by(&mut instances[..], |a, b| a.0.cmp(&b.0));
        }
        Ok(collection(repeat, instances, members(&listing.moving)))
    }

    fn instance(&mut self, scope: ScopeId, block: &str, resource: Option<&'c Resource>, object: &Object) -> Val {
        let program = self.program;
        let stored = |values: &whyplan_model::LazyValue, is_complete| {
            Val::stored(object.id, program.with_secrets_marked(values), Path::default(), is_complete)
        };
        let is_complete = self.world.is_complete();
        if object.is_open {
            return Val::configured(Some(object.id), stored(&object.values, true).members().unwrap_or_default());
        }
        let Some(resource) = resource.filter(|_| object.is_lookup) else { return stored(&object.values, is_complete) };
        let arguments =
            self.arguments(&resource.body, &Env::within(scope, resource.repeat.as_ref(), object.key.clone()));
        let is_checked = resource.fidelity == Fidelity::Source && !object.answers.is_empty();
        let fits =
            object.answers.iter().filter(|_| is_checked).map(|answer| (agreement(&arguments, answer.get()), answer));
        let answer = match fits.min_by_key(|(fit, _)| *fit) {
            None => stored(&object.values, is_complete),
            Some((Agreement::Differs, _)) => Val::configured(Some(object.id), Vec::new()),
            Some((_, answer)) => stored(answer, is_complete),
        };
        let label = qualified(&self.scope(scope).call_path, block);
        answer.marked(Mark::Asked(arguments)).via(HopKind::Lookup, &label, resource.span)
    }

    /// Without a plan, a resource has what its block sets.
    fn configured(&mut self, scope: ScopeId, block: &str, resource: &'c Resource, id: Option<InstanceId>) -> Outcome {
        let repeat = resource.repeat.as_ref();
        let keys = self.expansion(scope, repeat)?;
        let mut instances = Vec::new();
        for key in keys.clone().unwrap_or_else(|| vec![None]) {
            let arguments = self.arguments(&resource.body, &Env::within(scope, repeat, key.clone()));
            let set = arguments.peek_members().into_iter().flatten().filter(|(_, value)| !value.is_null());
            // Terraform's own resource is the one whose id is known not to be null.
            let own_id = block.starts_with("terraform_data.").then(|| {
                let origin = id.map_or(Origin::None, |id| Origin::Attribute(id, Path::attribute("id")));
                ("id".into(), Val::unknown_not_null(Type::String).with_origin(origin))
            });
            instances.push((key, Val::configured(id, set.cloned().chain(own_id).collect())));
        }
        if let (None, Some(repeat)) = (keys, repeat) {
            let any = instances.into_iter().map(|(_, instance)| instance.loose());
            let whole = id.map(|id| Val::unknown(Type::Any).with_origin(Origin::Attribute(id, Path::default())));
            let inputs: Vec<_> = whole.into_iter().chain(any).chain([self.repeated_over(scope, repeat)?]).collect();
            return Ok(Val::unknown(Type::Any).made_from(&inputs));
        }
        Ok(collection(repeat, instances, Vec::new()))
    }

    /// The instances of a module call, and what decides which there are. None if nothing tells.
    fn module_instances(&mut self, scope: ScopeId, name: &Str) -> Result<(Option<Keys>, Vec<Val>), Fault> {
        let here = self.scope(scope);
        let (call, steps) = (here.module.and_then(|module| module.calls.get(name)), here.steps.clone());
        if call.is_none() && self.is_whole(scope) {
            return Err(Fault::new(format!("There is no module call {name}.")));
        }
        let repeat = call.and_then(|call| call.repeat.as_ref());
        if call.is_some() && repeat.is_none() {
            return Ok((Some(vec![None]), Vec::new()));
        }
        let listing = self.world.call(&steps, name);
        let mut outline: Vec<_> = members(&listing.moving).into_iter().map(Val::loose).collect();
        let expanded = if call.is_some() { self.expansion(scope, repeat)? } else { None };
        if let Some(repeat) = repeat {
            let over = self.repeated_over(scope, repeat)?;
            outline.push(Val::null(Type::Any).chosen_by(&if over.width() > 0 { over.outline() } else { over }));
        }
        let listed =
            Some(listing.present).filter(|keys| !keys.is_empty()).or_else(|| call.is_none().then(|| vec![None]));
        Ok((expanded.or(listed), outline))
    }

    /// The instances of a module call. Where they are unknown, one without a key stands for them.
    pub fn instances_of_call(&mut self, scope: ScopeId, name: &Str) -> Vec<ScopeId> {
        let keys =
            self.module_instances(scope, name).map_or(Vec::new(), |(keys, _)| keys.unwrap_or_else(|| vec![None]));
        keys.into_iter().map(|key| self.child(scope, &ModuleStep { name: name.clone(), key })).collect()
    }

    fn repeat_of_call(&self, scope: ScopeId, name: &Str) -> Option<&'c Repeat> {
        self.scope(scope).module?.calls.get(name)?.repeat.as_ref()
    }

    pub(super) fn module(&mut self, scope: ScopeId, name: &Str) -> Outcome {
        let (keys, outline) = self.module_instances(scope, name)?;
        let mut instances = Vec::new();
        for key in keys.clone().unwrap_or_else(|| vec![None]) {
            let child = self.child(scope, &ModuleStep { name: name.clone(), key: key.clone() });
            instances.push((key, self.outputs(child)?));
        }
        if keys.is_none() {
            let inputs: Vec<_> = instances.into_iter().map(|(_, any)| any.loose()).chain(outline).collect();
            return Ok(Val::unknown(Type::Any).with_origin(Origin::Made(inputs.into())));
        }
        Ok(collection(self.repeat_of_call(scope, name), instances, outline))
    }

    fn outputs(&mut self, scope: ScopeId) -> Outcome {
        self.remembered(scope, Name::Outputs, &mut |this| {
            let Some(module) =
                this.scope(scope).module.filter(|it| it.fidelity != Fidelity::Excerpt || !it.outputs.is_empty())
            else {
                return Ok(super::mentions::hidden(scope, None));
            };
            let output = |name: &Str| (name.clone(), this.output(scope, name).unwrap_or_else(Fault::into_unknown));
            Ok(Val::object(module.outputs.keys().map(output).collect()))
        })
    }

    /// Evaluates only the output that is read, as Terraform does: two modules may each read one of the other's.
    /// Returns the accesses that are left.
    pub(super) fn module_output<'a>(
        &mut self,
        name: &Str,
        accesses: &'a [Access],
        env: &mut Env<'c>,
    ) -> Result<(Val, &'a [Access]), Fault> {
        let scope = env.scope;
        let found = match (self.repeat_of_call(scope, name), accesses) {
            (None, [Access::Attribute(output), rest @ ..]) => Some((None, None, output, rest)),
            (Some(repeat), [Access::Index(key), Access::Attribute(output), rest @ ..]) => {
                let (key, over) = (self.eval(key, env)?, self.repeated_over(scope, repeat)?);
                existing_key(repeat, &over, &key).map(|found| (Some(found), Some(key), output, rest))
            }
            _ => None,
        };
        let Some((key, chooser, output, rest)) = found else {
            return Ok((self.named(&whyplan_model::Target::Module(name.clone()), env)?, accesses));
        };
        if self.is_whole(scope) && self.scope(scope).module.is_some_and(|it| !it.calls.contains_key(name)) {
            return Err(Fault::new(format!("There is no module call {name}.")));
        }
        let child = self.child(scope, &ModuleStep { name: name.clone(), key });
        Ok((chooser.iter().fold(self.output(child, output)?, Val::chosen_by), rest))
    }
}

/// The instance that `key` names, if the `count` or `for_each` is known to make it.
fn existing_key(repeat: &Repeat, over: &Val, key: &Val) -> Option<Key> {
    match (repeat, over.data()) {
        (Repeat::Count(_), Data::Number(count)) => {
            key.as_number().filter(|index| *index < count)?.as_index().map(Key::Index)
        }
        (Repeat::ForEach(_), Data::Set(_, items)) => {
            items.binary_search_by(|it| it.order(key)).ok().and(key.to_text()).map(Key::Name)
        }
        (Repeat::ForEach(_), _) => key.to_text().filter(|name| over.member(name).is_some()).map(Key::Name),
        _ => None,
    }
}

fn members(moving: &[InstanceId]) -> Vec<Val> {
    moving.iter().map(|&id| Val::null(Type::Any).with_origin(Origin::Member(id))).collect()
}

/// One object, a tuple or an object of objects, as the keys ask. `instances` are in the order of their keys.
fn collection(repeat: Option<&Repeat>, mut instances: Vec<(Option<Key>, Val)>, outline: Vec<Val>) -> Val {
    let whole = match (repeat, instances.first().map(|(key, _)| key)) {
        (None | Some(Repeat::Enabled(_)), Some(None)) => return instances.swap_remove(0).1,
        (Some(Repeat::Enabled(_)), None) => Val::null(Type::Any),
        (None, None) => Val::unknown(Type::Any),
        (Some(Repeat::ForEach(_)), None) | (_, Some(Some(Key::Name(_)))) => {
            let named = instances.into_iter().filter_map(|(key, instance)| match key? {
                Key::Name(name) => Some((name, instance)),
                Key::Index(_) => None,
            });
            Val::object(named.collect())
        }
        _ => Val::tuple(by_position(instances)),
    };
    whole.outlined_by(outline)
}

/// Text and targeted plans leave instances out, so positions can have gaps.
fn by_position(instances: Vec<(Option<Key>, Val)>) -> Vec<Val> {
    let (mut items, gap) = (Vec::new(), Val::unknown_not_null(Type::Any));
    for (key, instance) in instances {
        let index = if let Some(Key::Index(index)) = key { index } else { items.len() };
        if (items.len()..MOST_EXPANDED).contains(&index) {
            items.resize(index, gap.clone());
            items.push(instance);
        }
    }
    items
}
