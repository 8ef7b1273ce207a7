//! Explains the changed leaves of an instance by evaluating its arguments against both sides of the plan.
//!
//! On the new side an argument must give the planned value, or nothing that it shows is proven. On the old side it
//! gives the old value if all of the change comes from upstream, and another if the configuration was edited.

use std::ops::ControlFlow;

use whyplan_index::{Case, Doubt, HiddenUse, Lead, Leaf, NewValue, Reader, Upstream};
use whyplan_infer::{Basis, LinkSearch};
use whyplan_lang::{Agreement, Val, agreement, trace};
use whyplan_model::{Action, InstanceId, Span, Value};

use super::Settings;
use crate::Evidence;
use crate::linked::{Linked, Unexplained, Writer};
use crate::own_edits::is_mirror;

pub fn link_arguments<'p>(
    case: &Case<'p>,
    reader: &mut Reader<'p>,
    id: InstanceId,
    leaves: Vec<&'p Leaf<'p>>,
) -> Linked<'p> {
    let (instance, mut linked) = (&case.plan[id], Linked::default());
    let (mut new_side, mut old_side) = (Settings::default(), Settings::default());
    let has_old_side = matches!(instance.action, Action::Update | Action::Replace(_));
    for leaf in leaves {
        let is_set = case.resource(id).is_some_and(|it| leaf.path.top().is_some_and(|name| it.body.sets(name)));
        let may_inherit = || NewValue::of(leaf.after) != NewValue::Unknown && !is_mirror(case.leaves(id), leaf);
        let new = (is_set || may_inherit())
            .then(|| new_side.at(&mut reader.new, &instance.address, instance.after.get(), &leaf.path));
        let Some(new) = new.flatten() else {
            linked.unexplained.push(Unexplained { leaf, writer: Writer::Provider, span: None });
            continue;
        };
        let old =
            has_old_side.then(|| old_side.at(&mut reader.old, &instance.address, instance.before.get(), &leaf.path));
        link_leaf(LinkSearch::new(case, id, vec![leaf]), reader, &new, old.flatten().as_ref(), &mut linked);
    }
    linked
}

fn link_leaf<'p>(
    mut search: LinkSearch<'_, 'p>,
    reader: &mut Reader<'p>,
    new: &Val,
    old: Option<&Val>,
    linked: &mut Linked<'p>,
) {
    let (case, leaf) = (search.case, search.leaves[0].leaf);
    let name = || leaf.path.top().unwrap_or_default().into();
    let compare = |evaluated: &Val, stored: &Value| match stored.exposed() {
        // A partial input hides the elements that do not change.
        Value::List(_) | Value::Map(_) if !case.plan.capabilities().lists_unchanged => Agreement::Unsure,
        _ => agreement(evaluated, stored),
    };
    let as_before = old.map_or(Agreement::Unsure, |old| compare(old, leaf.before));
    let mut upstream = reader.upstream(case, std::slice::from_ref(new));
    if upstream.is_exhausted {
        let scope = reader.new.scope_at(case.plan[search.to].address.module());
        upstream.hidden.push(HiddenUse { scope, reference: None, trail: Default::default() });
        search.doubt(Doubt::Exhausted(name()));
    }
    let is_reproduced = compare(new, leaf.after) != Agreement::Differs;
    // A null argument leaves the attribute to the provider, whatever made it null.
    let is_left_out = new.is_null() && leaf.after.is_unknown();
    if !is_left_out {
        let former = old.map(|old| reader.upstream(case, std::slice::from_ref(old)));
        connect_certain(&mut search, &upstream, |_| true);
        let is_gone =
            |lead: &Lead| matches!(case.plan[lead.candidate.instance].action, Action::Delete | Action::Forget);
        former.iter().for_each(|former| connect_certain(&mut search, former, is_gone));
        let is_own_edit = as_before == Agreement::Differs
            && NewValue::of(leaf.after) == NewValue::Known
            && !reads_moving(case, &upstream);
        if !is_own_edit {
            connect_uncertain(
                &mut search,
                reader,
                upstream.clone(),
                former.filter(|_| as_before <= Agreement::Normalised),
            );
        }
    }
    if !is_reproduced && !search.links.is_empty() {
        search.doubt(Doubt::NotReproduced(name()));
    }
    let follows_instances = search.links.iter().any(|link| is_moving(case, link.from)) && reads_moving(case, &upstream);
    let is_explained =
        linked.take(search, if is_reproduced { Evidence::Proven } else { Evidence::Reference }).is_empty();
    if !is_explained {
        let writer = match as_before {
            _ if upstream.is_impure => Writer::ImpureArgument,
            _ if is_left_out || new.is_null() && !leaf.after.is_null() => Writer::Provider,
            Agreement::Same | Agreement::Normalised if old.is_some_and(|old| is_same(old, new)) => {
                Writer::UnchangedArgument
            }
            _ => Writer::Argument,
        };
        linked.unexplained.push(Unexplained { leaf, writer, span: place_of(new) });
    }
    if (is_explained || NewValue::of(leaf.after) == NewValue::Unknown)
        && !is_left_out
        && !follows_instances
        && as_before >= Agreement::Unsure
        && old.is_some()
    {
        linked.may_hide_edit.push(leaf);
    }
}

fn is_moving(case: &Case, id: InstanceId) -> bool {
    matches!(case.plan[id].action, Action::Create | Action::Delete | Action::Forget)
}

/// Whether a collection of module instances is read that gains or loses some. The old side has only those that the new
/// configuration makes, so it cannot give the old value.
fn reads_moving(case: &Case, upstream: &Upstream) -> bool {
    upstream.reached.iter().any(|group| {
        let moving = group
            .pool
            .leavers(case.plan)
            .iter()
            .chain(group.pool.newcomers(case.plan))
            .take(256)
            .map(|&at| group.lead(at));
        moving.into_iter().any(|it| {
            !it.is_steering()
                && is_moving(case, it.candidate.instance)
                && !case.plan[it.candidate.instance].address.module().is_empty()
        })
    })
}

fn is_same(one: &Val, other: &Val) -> bool {
    one.to_plain().same_as(&other.to_plain())
}

/// Whatever changes and flows into the value is a cause of its change.
fn connect_certain<'p>(search: &mut LinkSearch<'_, 'p>, upstream: &Upstream<'p>, wanted: impl Fn(&Lead) -> bool) {
    let (open, to) = (search.leaves[0].leaf, search.to);
    for group in upstream.reached.iter().filter(|group| !group.trail.loose && !group.trail.steering) {
        let leads = group.pool.certain().iter().map(|&at| group.lead(at));
        let fitting = leads.filter(|lead| {
            lead.candidate.instance != to
                && NewValue::of(open.after).can_come_from(lead.candidate.new_value)
                && wanted(lead)
        });
        for lead in search.within_budget(group, fitting) {
            search.connect(open.path.clone(), lead, Basis::OnlyReference);
            search.leaves[0].explained = true;
        }
    }
}

/// Conditions, sizes, lookups and what cannot be evaluated are left to inference. If `former` is given, the old side
/// gives the old value, so what it read counts too.
fn connect_uncertain<'p>(
    search: &mut LinkSearch<'_, 'p>,
    reader: &mut Reader<'p>,
    mut upstream: Upstream<'p>,
    former: Option<Upstream<'p>>,
) {
    let is_certain = |group: &whyplan_index::Reached| {
        !group.trail.loose && !group.trail.steering && group.pool.certain().len() == group.pool.candidates.len()
    };
    let is_all_upstream = former.is_some();
    upstream.reached.extend(former.into_iter().flat_map(|former| former.reached));
    upstream.reached.retain(|group| !is_certain(group));
    if search.leaves[0].explained && is_all_upstream && upstream.reached.iter().all(|it| it.pool.candidates.len() > 200)
    {
        return;
    }
    search.infer(reader, &upstream, false);
    if !search.leaves[0].explained && is_all_upstream && !search.leaves[0].leaf.is_noise() {
        let (path, to) = (&search.leaves[0].leaf.path, search.to);
        for group in &upstream.reached {
            let mut last = None;
            let leads = group
                .leads()
                .filter(|lead| lead.candidate.instance != to && last.replace(lead.candidate.instance) != last);
            for lead in search.within_budget(group, leads) {
                search.connect(path.clone(), lead, Basis::Reference);
                search.leaves[0].explained = true;
            }
        }
    }
}

/// The argument that a value stands in.
fn place_of(value: &Val) -> Option<Span> {
    let mut span = None;
    trace(std::slice::from_ref(value), usize::MAX, &mut |_, trail| {
        span = trail.span;
        ControlFlow::Break(())
    });
    span
}
