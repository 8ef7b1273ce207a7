//! What a plan tells that plan JSON has no place for. A redacted plan carries it in a member that other tools ignore.
//!
//! Users keep redacted plans. So a field that is added to a type in here needs a default, and none may be renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Address, Background, Diagnostic, Form, Instance, LazyValue, Plan, Remark, Replacement, Secret, Span,
    Status, Str, Value,
};

/// Of the run.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Carried {
    form: Form,
    is_opentofu: bool,
    status: Status,
    errors: Vec<Diagnostic>,
    said_to_recur: Option<Span>,
    background: Background,
    instances: Vec<CarriedInstance>,
}

#[derive(Serialize, Deserialize)]
struct CarriedInstance {
    address: Address,
    is_deposed: bool,
    has_unknown_order: bool,
    implied: bool,
    create_before_destroy: bool,
    last_read: Option<LazyValue>,
    remarks: Vec<Remark>,
}

impl Carried {
    /// The top-level member, and the names of its own members.
    pub const MEMBER: &str = "whyplan";
    pub const RUN: &str = "run";
    pub const CONCLUSIONS: &str = "conclusions";

    /// With its number, it stands for a [`Secret::Withheld`].
    pub const WITHHELD: &str = "not printed by Terraform ";

    /// `lacks_changes` if the input may hold changes that the plan does not show.
    pub fn of(plan: &Plan, lacks_changes: bool) -> Carried {
        let carried = |it: &Instance| CarriedInstance {
            address: it.address.clone(),
            is_deposed: it.deposed.is_some(),
            has_unknown_order: it.action == Action::Replace(Replacement::OrderUnknown),
            implied: it.implied,
            create_before_destroy: it.create_before_destroy,
            last_read: it.last_read.clone(),
            remarks: it.remarks.clone(),
        };
        let tells_more = |it: &CarriedInstance| {
            it.has_unknown_order
                || it.implied
                || it.create_before_destroy
                || it.last_read.is_some()
                || !it.remarks.is_empty()
        };
        Carried {
            // Its marks are all there, as they are in plan JSON.
            form: if plan.form == Form::Saved { Form::Json } else { plan.form },
            is_opentofu: plan.tool.as_ref().is_some_and(|tool| tool.is_opentofu),
            status: Status { partial: plan.status.partial || lacks_changes, ..plan.status.clone() },
            errors: plan.errors.clone(),
            said_to_recur: plan.said_to_recur,
            background: plan.background,
            instances: plan.instances.iter().map(carried).filter(tells_more).collect(),
        }
    }

    /// Takes no change away, and no doubt: a gate reads the result.
    pub fn restore(mut self, plan: &mut Plan) {
        if plan.changes().next().is_none() || !matches!(self.form, Form::State | Form::Sources) {
            plan.form = self.form;
        }
        plan.tool.iter_mut().for_each(|tool| tool.is_opentofu = self.is_opentofu);
        let Status { errored, partial, .. } = plan.status;
        let incomplete = self.status.incomplete || (plan.status.incomplete && !self.status.targeted);
        let deferred = std::mem::take(&mut plan.status.deferred);
        plan.status = Status {
            errored: errored || self.status.errored,
            partial: partial || self.status.partial,
            incomplete,
            deferred,
            ..self.status
        };
        let key = |address: &Address, is_deposed: bool| (Str::from(address.as_str()), is_deposed);
        let mut more: BTreeMap<_, _> =
            self.instances.into_iter().map(|it| (key(&it.address, it.is_deposed), it)).collect();
        for instance in &mut plan.instances {
            let Some(it) = more.remove(&key(&instance.address, instance.deposed.is_some())) else { continue };
            if it.has_unknown_order && instance.action.is_replace() {
                instance.action = Action::Replace(Replacement::OrderUnknown);
            }
            (instance.implied, instance.create_before_destroy) = (it.implied, it.create_before_destroy);
            (instance.last_read, instance.remarks) = (it.last_read, it.remarks);
        }
        if plan.form == Form::Text {
            let instances = plan.instances.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]);
            for side in instances.chain(plan.drift.iter_mut().flat_map(|it| [&mut it.before, &mut it.after])) {
                let mut value = side.get().clone();
                withhold(&mut value);
                *side = value.into();
            }
            plan.outputs.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]).for_each(withhold);
        }
        if !self.errors.is_empty() {
            let listed: rustc_hash::FxHashSet<&Address> = plan.instances.iter().map(|it| &it.address).collect();
            self.errors.iter_mut().for_each(|error| error.addresses.retain(|address| listed.contains(address)));
        }
        (plan.errors, plan.said_to_recur, plan.background) = (self.errors, self.said_to_recur, self.background);
    }
}

fn withhold(value: &mut Value) {
    let side = value.exposed().as_str().and_then(|text| text.strip_prefix(Carried::WITHHELD)?.parse().ok());
    if let Some(side) = side {
        *value = Value::Secret(Secret::Withheld(side));
    }
    match value.exposed_mut() {
        Value::List(items) => items.iter_mut().for_each(withhold),
        Value::Map(map) => map.iter_mut().for_each(|(_, member)| withhold(member)),
        _ => {}
    }
}
