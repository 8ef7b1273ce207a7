//! The unknown values of the JSON report.

use serde::Serialize;
use whyplan_explain::Foresight;
use whyplan_model::{Action, InstanceId};

use crate::Explained;

#[derive(Serialize)]
pub struct UnknownReport {
    attribute: String,
    outcome: &'static str,
    preview: String,
}

/// For the changes that have old values.
pub fn foresee(it: Explained) -> Foresight {
    let altered = it.plan.changes().filter(|(_, each)| matches!(each.action, Action::Update | Action::Replace(_)));
    it.foresee(&altered.map(|(id, _)| id).collect::<Vec<_>>())
}

pub fn unknowns(it: Explained, foresight: &Foresight, id: InstanceId) -> Vec<UnknownReport> {
    let reports = foresight.of(id).iter().filter_map(|unknown| {
        Some(UnknownReport {
            outcome: unknown.outcome?.name(),
            attribute: it.secrets().path(&unknown.path),
            preview: it.preview_pieces(foresight, unknown).into_iter().map(|piece| piece.text).collect(),
        })
    });
    reports.collect()
}
