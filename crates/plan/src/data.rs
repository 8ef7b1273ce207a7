//! Whether a data source is read during the plan or deferred until apply, and what it answers.

use serde_json::Value as Json;
use whyplan_lang::{Agreement, Node, Part, Respect, Val, agreement, difference};
use whyplan_model::{Action, Instance, InstanceId, LazyValue, Reason, Secret, Value};
use whyplan_providers::policy::{DOCUMENT_TEXTS, DOCUMENT_TYPE, Document};

use crate::unknowns::{Attributes, are_identical};
use crate::waits::waits;
use crate::walk::{Planned, Site, Walk};

impl<'a> Walk<'a, '_> {
    /// None if it is as the baseline has it.
    pub fn data(&mut self, site: &Site<'a>, id: InstanceId) -> Option<Planned> {
        let old = site.baseline.map(|id| &self.planner.plan[id]);
        let (arguments, is_same) = self.arguments(site, id);
        let reason = match self.settled.unknown_parts(&arguments).0 {
            true => Some(Reason::ConfigUnknown),
            false => self.waits(site).then_some(Reason::DependencyPending),
        };
        let given =
            self.supposed.answers.iter().find(|(other, _)| *other == id && is_same).map(|(_, it)| it.clone().into());
        let is_same = is_same && given.is_none();
        let was_deferred = old.is_some_and(|old| old.action == Action::Read);
        if old.is_some_and(|old| old.reason == Some(Reason::CheckNested) || is_same && was_deferred == reason.is_some())
        {
            return None;
        }
        let last_read = old.and_then(|old| old.last_read.clone().or((!was_deferred).then(|| old.after.clone())));
        let answer = if reason.is_none() { given.or_else(|| self.answer(site, &arguments, old)) } else { None };
        if answer.as_ref().zip(old).is_some_and(|(answer, old)| !was_deferred && answer.get() == old.after.get()) {
            return None;
        }
        let gaps = (answer.is_some() || reason.is_some()).then(Vec::new);
        let after = answer.unwrap_or_else(|| self.as_written(&site.address, &arguments).into());
        let (action, before) =
            if reason.is_some() { (Action::Read, LazyValue::default()) } else { (Action::NoOp, after.clone()) };
        Some(Planned {
            instance: Instance { reason, before, after, last_read, ..Instance::new(site.address.clone(), action) },
            gaps,
        })
    }

    /// Whether a change of a resource defers the read.
    fn waits(&self, site: &Site) -> bool {
        let Node { call, part: Part::Resource(block), .. } = self.graph.nodes[site.node] else { return false };
        waits(self.planner.plan, self.graph, call, Some(block)).iter().any(|wait| match wait.node {
            Some(node) if wait.with_upstream => self.is_pending[node],
            node => node.and_then(|it| self.pending_in.get(&it)).is_some_and(|all| all.contains(site.address.module())),
        })
    }

    /// None if only the provider can tell.
    fn answer(&self, site: &Site, arguments: &Val, old: Option<&Instance>) -> Option<LazyValue> {
        let earlier =
            old.into_iter().flat_map(|old| old.last_read.iter().chain((!old.is_changing()).then_some(&old.after)));
        if site.address.type_name() == DOCUMENT_TYPE {
            let texts = policy_document(&arguments.to_plain(), &|text| serde_json::from_str(text).ok())?;
            let is_same = |answer: &&LazyValue| {
                let old = answer.get().attribute(DOCUMENT_TEXTS[0]);
                old.same_as(&texts[0]) || difference(old, &texts[0]) == Some(Respect::Json)
            };
            let Value::Map(mut all) = self.as_written(&site.address, arguments) else { return None };
            let known = earlier.clone().find(is_same).cloned();
            all.iter_mut().filter(|(_, it)| it.is_unknown()).for_each(|(_, it)| *it = Value::Null);
            DOCUMENT_TEXTS.iter().zip(texts).for_each(|(name, text)| *all.entry(name) = text);
            return Some(known.unwrap_or_else(|| Value::Map(all).into()));
        }
        // The same question gets the same answer, whichever block of the same provider asks it.
        let asks_the_same = |&other: &InstanceId| {
            let (instance, config) = (&self.planner.plan[other], self.planner.worlds.program.config);
            !instance.is_changing()
                && config.resource(&instance.address).is_some_and(|it| it.provider == site.resource.provider)
                && self
                    .planner
                    .evaluated(other)
                    .is_some_and(|it| are_identical(Some(arguments), Some(&it.arguments), [self.settled, self.planner]))
        };
        let is_of_other_arguments =
            |answer: &LazyValue| old.is_some_and(|old| !old.is_changing() && old.after.get() == answer.get());
        let last = old.and_then(|old| old.last_read.as_ref()).filter(|it| !is_of_other_arguments(it));
        let others = site.baseline.into_iter().chain(self.planner.of_type(&site.address));
        (others.into_iter().find(asks_the_same).map(|other| &self.planner.plan[other].after))
            .or(last.filter(|it| agreement(arguments, it.get()) <= Agreement::Normalised))
            .cloned()
    }
}

/// The [`DOCUMENT_TEXTS`] of an `aws_iam_policy_document` with these arguments. None if one is unknown.
pub fn policy_document(arguments: &Value, parse: &dyn Fn(&str) -> Option<Json>) -> Option<[Value; 2]> {
    let mut is_secret = false;
    let document = Document::of(&json_of(arguments, &mut is_secret)?, parse)?;
    Some(document.texts().map(|text| if is_secret { Value::from(&*text).into_secret() } else { Value::from(&*text) }))
}

fn json_of(value: &Value, is_secret: &mut bool) -> Option<Json> {
    *is_secret |= matches!(value, Value::Secret(Secret::Held(_)));
    match value.exposed() {
        Value::Null => Some(Json::Null),
        Value::Bool(truth) => Some((*truth).into()),
        Value::Number(text) | Value::String(text) => Some(text.as_str().into()),
        Value::List(items) => items.iter().map(|item| json_of(item, is_secret)).collect(),
        Value::Map(map) => map.iter().map(|(key, it)| Some((key.to_string(), json_of(it, is_secret)?))).collect(),
        Value::Unknown | Value::Secret(_) => None,
    }
}

pub fn value_of(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => Value::Number(number.to_string().into()),
        Json::String(text) => Value::String(text.into()),
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect()),
        Json::Object(members) => Value::Map(members.into_iter().map(|(key, it)| (key.into(), value_of(it))).collect()),
    }
}
