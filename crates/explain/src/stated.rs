//! The reasons that Terraform itself gives for a change.

use whyplan_index::Case;
use whyplan_model::{Action, InstanceId, Reason};

use crate::Origin;

/// Terraform's own reason for a change, if that has nothing to do with arguments.
pub fn stated_origin(case: &Case, id: InstanceId) -> Option<Origin> {
    let instance = &case.plan[id];
    Some(match (instance.action, instance.reason) {
        _ if instance.deposed.is_some() => Origin::Deposed,
        (Action::Forget, _) => Origin::Forgotten,
        (Action::Replace(_), Some(Reason::Requested)) => Origin::Requested,
        (Action::Invoke, _) if instance.triggers.iter().any(|it| it.resource().is_none()) => Origin::Requested,
        (Action::Replace(_), reason) if instance.tainted || reason == Some(Reason::Tainted) => Origin::Tainted,
        (Action::Read, Some(Reason::CheckNested)) => Origin::Checked,
        (Action::Create, _) if case.drift(id).is_some_and(|drift| drift.deleted) => Origin::Vanished,
        _ => return None,
    })
}
