//! Names the edits behind a plan: what someone changed, where, and from what to what.
//!
//! The edges leave some changes unexplained: the *symptoms*. The sources from before prove which edit is behind each.
//! Without them an old value is worked out and replayed. What is left is grouped by inference.

mod alignment;
mod base;
mod blocks;
mod draft;
mod events;
mod inferred;
mod libraries;
mod probe;
mod replay;
mod suspects;
mod symptoms;
mod syntax;
mod written;

use whyplan_index::{Case, Leaf, Reader};
use whyplan_model::InstanceId;

pub(crate) use base::{Misfit, without as without_differences};
pub(crate) use draft::Draft;
pub(crate) use events::add_events;
pub(crate) use libraries::libraries;

use self::suspects::Suspects;
use self::symptoms::Symptoms;
use crate::linked::Links;
use crate::what::{Alteration, OldPlace, OldValue, What};
use crate::{Cause, Worlds};

#[derive(Default)]
pub(crate) struct Named {
    pub causes: Vec<Cause>,
    /// Set if the sources from before were compared.
    pub compared: Option<base::Compared>,
    /// Set if they are not believed.
    pub misfit: Option<Misfit>,
}

/// Gives every edit of a story, and every instance that comes or goes by itself, its causes.
pub(crate) fn name<'p>(
    case: &Case<'p>,
    worlds: &'p Worlds<'p>,
    reader: &mut Reader<'p>,
    links: &mut Links,
    may_hide_edit: Vec<(InstanceId, &'p Leaf<'p>)>,
) -> Named {
    let (mut symptoms, mut named) = (Symptoms::take(case, links, may_hide_edit), Named::default());
    events::explain_drift(case, &mut symptoms);
    let planner = whyplan_plan::Planner::new(case.bundle, case.plan, worlds);
    if let Some(base) = &case.plan.base {
        match base::explain(case, worlds, &planner, base, &mut symptoms) {
            Ok(compared) => named.compared = Some(compared),
            Err(misfit) => named.misfit = Some(misfit),
        }
    }
    let proven = symptoms.drafts.len();
    if symptoms.has_open() {
        let mut suspects = Suspects::new(case, &worlds.program, reader, &symptoms);
        events::explain_outside(case, &mut suspects, &mut symptoms);
        replay::explain(case, worlds, &planner, &mut suspects, &mut symptoms);
        blocks::explain(case, &mut symptoms);
        inferred::explain(case, &mut suspects, reader, &mut symptoms);
        libraries::gather_rewritten(case, &mut symptoms, proven);
    }
    if let Some(compared) = &named.compared {
        base::set_apart(case, &mut symptoms, proven, compared);
    }
    named.causes = symptoms.finish(case, links);
    named
}
