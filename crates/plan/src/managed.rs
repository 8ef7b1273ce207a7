//! The action and the planned value of one resource instance.

use whyplan_lang::{Val, reference};
use whyplan_model::{
    Access, Action, Address, Instance, InstanceId, Map, Path, PathSet, Reason, Replacement, Step, Str, Target, Value,
};
use whyplan_providers::{facts, is_label, results};

use crate::arguments;
use crate::merge::{Merged, Merger};
use crate::moves::key_of;
use crate::unknowns::{Attributes, are_identical, differ_in_type, is_set};
use crate::waits::fires_trigger;
use crate::walk::{Planned, Site, Walk};

impl<'a> Walk<'a, '_> {
    /// None if it is as the baseline has it.
    pub fn managed(&mut self, site: &Site<'a>, id: InstanceId) -> Option<Planned> {
        let old = site.baseline.map(|id| &self.planner.plan[id]);
        let (arguments, is_same) = self.arguments(site, id);
        let planned = match old.filter(|old| old.action != Action::Create) {
            Some(old) => self.existing(site, id, old, &arguments, is_same)?,
            None if is_same && site.importing.is_none() => return None,
            None => self.new_object(site, id, &arguments),
        };
        self.check_destroy(&planned.instance);
        Some(planned)
    }

    /// With whether they are those that the baseline's sources give.
    pub fn arguments(&mut self, site: &Site<'a>, id: InstanceId) -> (Val, bool) {
        let stored = site.baseline.map_or(&Value::Null, |id| self.planner.plan[id].before.get());
        self.evaluator.take_faults();
        let arguments = arguments::all(&mut self.evaluator, site.resource, &site.env, &site.address, stored);
        let old = site.baseline.and_then(|id| self.planner.evaluated(id));
        self.check_instance(site, old.as_ref().map_or(&[], |old| &old.faults));
        let (mut is_after_apply, mut unseen) = (false, Vec::new());
        for (name, value) in arguments.peek_members().into_iter().flatten().filter(|(_, value)| value.has_unknown()) {
            let parts = self.settled.unknown_parts(value);
            is_after_apply |= parts.0;
            unseen.extend(parts.1.then(|| name.clone()));
        }
        self.settled.prediction.borrow_mut().unseen.extend((!unseen.is_empty()).then_some((id, unseen)));
        let is_same = old.is_some_and(|old| {
            are_identical(Some(&arguments), Some(&old.arguments), [self.settled, self.planner])
                && !(facts::keeps_types(site.address.type_name()) && differ_in_type(&arguments, &old.arguments))
        });
        (arguments, is_same && !(is_after_apply && self.planner.is_state()))
    }

    fn new_object(&self, site: &Site, id: InstanceId, arguments: &Val) -> Planned {
        let after = self.as_written(&site.address, arguments);
        let instance = Instance { after: after.into(), ..Instance::new(site.address.clone(), Action::Create) };
        let Some(import_id) = &site.importing else {
            let unseen = self.settled.prediction.borrow().unseen.get(&id).cloned();
            return Planned { instance, gaps: Some(unseen.unwrap_or_default()) };
        };
        // Only the provider can read the object that is imported.
        let action = match self.doubts.changes(false) {
            true if self.doubts.forces(false) => Action::Replace(Replacement::DestroyFirst),
            true => Action::Update,
            false => Action::NoOp,
        };
        Planned {
            instance: Instance {
                action,
                importing: Some(import_id.clone()),
                before: instance.after.clone(),
                ..instance
            },
            gaps: None,
        }
    }

    /// The arguments, and an unknown value for each other attribute that the provider is known to compute.
    pub fn as_written(&self, address: &Address, arguments: &Val) -> Value {
        let mut all = Map::from(vec![("id".into(), Value::Unknown)]);
        let others = self.planner.of_type(address).into_iter().map(|id| &self.planner.plan[id]);
        let like = others
            .flat_map(|it| [it.after.get(), it.before.get()])
            .find_map(|it| if let Value::Map(it) = it { Some(it) } else { None });
        for (name, value) in like.into_iter().flat_map(Map::iter) {
            *all.entry(name) = self.unset(address, name, value, &Value::Null);
        }
        for (name, value) in arguments.peek_members().into_iter().flatten().filter(|(_, value)| is_set(&value)) {
            *all.entry(name) = value.to_plain();
        }
        settle_copies(address, &mut all);
        Value::Map(all)
    }

    /// What a new object has for an attribute that its block does not set. `example` is what another object has there.
    fn unset(&self, address: &Address, name: &str, example: &Value, otherwise: &Value) -> Value {
        let schemas = &self.planner.bundle.schemas;
        match schemas.attribute(address.kind(), [name].into_iter()) {
            Some(it) if it.computed && !it.has_default => Value::Unknown,
            Some(it) if it.has_default => schemas
                .default_value(address.kind(), [name].into_iter())
                .map_or_else(|| otherwise.clone(), crate::value_of),
            _ if name == "id" => Value::Unknown,
            None if !example.is_blank() => Value::Unknown,
            _ => otherwise.clone(),
        }
    }

    fn existing(
        &mut self,
        site: &Site<'a>,
        id: InstanceId,
        old: &Instance,
        arguments: &Val,
        is_same: bool,
    ) -> Option<Planned> {
        let (lifecycle, old_block) =
            (&site.resource.lifecycle, self.planner.worlds.program.config.resource(&old.address));
        let old_lifecycle = old_block.map_or(lifecycle, |block| &block.lifecycle);
        let was_forced = old.reason.filter(|it| matches!(it, Reason::Tainted | Reason::Requested | Reason::Triggered));
        let forced = match was_forced {
            _ if old.tainted => Some(Reason::Tainted),
            Some(Reason::Tainted | Reason::Requested) => was_forced,
            _ if self.supposed.replace.contains(&site.address) => Some(Reason::Requested),
            _ => self.is_triggered(site).then_some(Reason::Triggered),
        };
        let stays = is_same && forced == was_forced && lifecycle.ignore_changes == old_lifecycle.ignore_changes;
        let has_same_order =
            !old.action.is_replace() || lifecycle.create_before_destroy == old_lifecycle.create_before_destroy;
        if stays && has_same_order && old.address == site.address {
            self.check_destroy(old);
            return None;
        }
        let evaluated = self.planner.evaluated(id);
        let Merged { after, changed, forcing, is_remarked, gaps, followers } =
            Merger::new(self, old, [lifecycle, old_lifecycle])
                .merge(arguments, evaluated.as_ref().map(|it| &it.arguments));
        let Value::Map(mut after) = after else { return None };
        // The state notes where Terraform has passed `create_before_destroy` on to what a block needs.
        let is_inherited = (old.create_before_destroy || old.action == Action::Replace(Replacement::CreateFirst))
            && !old_lifecycle.create_before_destroy;
        let action = match lifecycle.create_before_destroy || is_inherited {
            _ if forced.is_none() && forcing.is_empty() => {
                if changed.is_empty() && !is_remarked {
                    Action::NoOp
                } else {
                    Action::Update
                }
            }
            true => Action::Replace(Replacement::CreateFirst),
            false => Action::Replace(Replacement::DestroyFirst),
        };
        match action {
            Action::Replace(_) => self.renew(old, arguments, &mut after),
            Action::Update => self.recompute(old, arguments, &changed, followers, &mut after),
            _ => {}
        }
        let stored = old.previous_address.as_ref().unwrap_or(&old.address);
        let instance = Instance {
            address: site.address.clone(),
            action,
            reason: forced.or(action.is_replace().then_some(Reason::CannotUpdate)),
            after: if action == Action::NoOp { old.before.clone() } else { Value::Map(after).into() },
            replace_paths: PathSet::from_iter(forcing),
            previous_address: (*stored != site.address).then(|| stored.clone()),
            ..old.clone()
        };
        let is_as_before = action == old.action
            && instance.address == old.address
            && instance.after.get() == old.after.get()
            && gaps.is_empty();
        (!is_as_before).then_some(Planned { instance, gaps: Some(gaps) })
    }

    /// The new object of a replacement has only what its block sets.
    fn renew(&self, old: &Instance, arguments: &Val, after: &mut Map) {
        for (name, value) in after.iter_mut() {
            match arguments.member(name).filter(|it| is_set(&it)) {
                None if old.action.is_replace() && old.after.get().attribute(name).is_unknown() => {
                    *value = Value::Unknown
                }
                None => *value = self.unset(&old.address, name, value, value),
                Some(written) if written.peek_items().is_some_and(|items| items.iter().all(Val::is_block)) => {
                    self.renew_blocks(
                        &old.address,
                        &mut vec![name.clone()],
                        written.peek_items().unwrap_or_default(),
                        value,
                    );
                }
                Some(written) if whyplan_lang::agreement(&written, value) != whyplan_lang::Agreement::Same => {
                    *value = written.to_plain()
                }
                Some(_) => {}
            }
        }
        settle_copies(&old.address, after);
    }

    fn renew_blocks(&self, address: &Address, keys: &mut Vec<Str>, written: &[Val], value: &mut Value) {
        let Value::List(blocks) = value else { return };
        for (name, member) in blocks
            .iter_mut()
            .filter_map(|it| if let Value::Map(it) = it { Some(it) } else { None })
            .flat_map(Map::iter_mut)
        {
            keys.push(name.clone());
            let set: Vec<_> = written.iter().filter_map(|block| block.member(name)).filter(|it| is_set(&it)).collect();
            let attribute = self.planner.bundle.schemas.attribute(address.kind(), keys.iter().map(Str::as_str));
            if set.is_empty() && attribute.is_some_and(|it| it.computed && !it.has_default) {
                *member = Value::Unknown;
            } else {
                self.renew_blocks(
                    address,
                    keys,
                    &set.iter().flat_map(Val::items).flatten().collect::<Vec<_>>(),
                    member,
                );
            }
            keys.pop();
        }
    }

    /// An update may make computed attributes unknown. `followers` are those that the baseline's update changes.
    fn recompute(&self, old: &Instance, arguments: &Val, changed: &[Path], followers: Vec<Str>, after: &mut Map) {
        let (kind, planned) = (old.address.kind(), old.after.get());
        let changes = |name: &str| changed.iter().any(|path| path.top() == Some(name));
        let is_weighty = changed.iter().any(|path| path.top().is_none_or(|name| !is_label(name)));
        let was_changed =
            |path: &Path| old.action == Action::Update && !planned.at(path).same_as(old.before.get().at(path));
        let (is_like_baseline, is_within_baseline) = (changed.iter().any(was_changed), changed.iter().all(was_changed));
        for (name, value) in after.iter_mut().filter(|(name, _)| arguments.member(name).is_none_or(|it| !is_set(&&it)))
        {
            let is_recomputed = || {
                self.planner.bundle.schemas.attribute(kind, [name.as_str()].into_iter()).is_some_and(|it| it.recomputed)
            };
            if let Some(original) = results::copied_from(kind.name, name) {
                if changes(original) {
                    *value = Value::Unknown;
                }
            } else if followers.contains(name) && is_like_baseline {
                *value = planned.attribute(name).clone();
            } else if !is_within_baseline && !changes(name) && is_recomputed() && self.doubts.changes(is_weighty) {
                *value = Value::Unknown;
            }
        }
    }

    fn is_triggered(&mut self, site: &Site<'a>) -> bool {
        let steps = site.address.module();
        site.resource.lifecycle.replace_triggered_by.iter().any(|entry| {
            let Some((Target::Resource(block), accesses)) = reference(&entry.expr) else { return false };
            let (key, rest) = match accesses {
                [Access::Index(key), rest @ ..] => {
                    (self.evaluator.evaluate(key, &site.env).ok().and_then(|it| key_of(&it)), rest)
                }
                _ => (None, accesses),
            };
            let path: Vec<Step> = rest.iter().map_while(Access::literal_step).collect();
            let prediction = self.settled.prediction.borrow();
            self.settled
                .instances_of(steps, block, key.as_ref())
                .into_iter()
                .filter_map(|id| prediction.instance(self.planner.plan, id))
                .any(|it| fires_trigger(it, &path))
        })
    }
}

/// A copy of nothing is known at once.
fn settle_copies(address: &Address, attributes: &mut Map) {
    let is_empty_copy = |name: &str| {
        results::copied_from(address.type_name(), name).is_some_and(|it| attributes.get(it).is_none_or(Value::is_null))
    };
    let names: Vec<Str> = attributes.iter().map(|(name, _)| name.clone()).filter(|name| is_empty_copy(name)).collect();
    names.iter().for_each(|name| *attributes.entry(name) = Value::Null);
}
