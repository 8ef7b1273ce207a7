//! Finds which old index each instance takes its values from.

use rustc_hash::FxHashMap;
use whyplan_explain::Leaf;
use whyplan_model::{Action, Address, InstanceId, Key, Mode, Path, Plan, Value};
use whyplan_sort::Sort;

use crate::context::{Context, distinct, grouped};
use crate::values::changes_of;

/// Attributes that are tried as the one that tells instances apart.
const MOST_PATHS: usize = 12;

/// One `count` of one module instance, along which values slide.
pub struct Slide {
    /// Which of the address's modules has the `count`; `None` for the resource itself.
    pub depth: Option<usize>,
    /// By index, with those that do not change.
    pub members: Vec<Member>,
    /// The attribute that tells them apart.
    pub path: Path,
    /// Never empty.
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub id: InstanceId,
    pub index: usize,
}

pub struct Move {
    pub from: Member,
    pub to: Member,
}

impl Slide {
    /// The resource or module block that has the `count`.
    pub fn repeated_block(&self, plan: &Plan) -> String {
        let address = &plan[self.members[0].id].address;
        let Some(depth) = self.depth else { return address.block() };
        let calls: Vec<_> = address.module()[..=depth].iter().map(|step| format!("module.{}", step.name)).collect();
        calls.join(".")
    }

    /// The call of the module in which that block is written.
    pub fn container(&self, plan: &Plan) -> String {
        let steps = plan[self.members[0].id].address.module();
        let calls = steps[..self.depth.unwrap_or(steps.len())].iter().map(|step| format!("module.{}", step.name));
        calls.collect::<Vec<_>>().join(".")
    }

    /// The address of its members, up to their index.
    pub fn name(&self, plan: &Plan) -> String {
        let address = plan[self.members[0].id].address.as_str();
        let indexed =
            self.depth.map_or_else(|| address.to_owned(), |depth| crate::hcl::module_instance(address, depth));
        indexed.rsplit_once('[').map_or(indexed.as_str(), |(name, _)| name).to_owned()
    }
}

pub fn in_block(context: &Context, instances: &[InstanceId]) -> Vec<Slide> {
    let plan = context.plan;
    let changing = || instances.iter().copied().filter(|&id| plan[id].is_changing() && plan[id].deposed.is_none());
    let Some(sample) = changing().nth(1).and(changing().find(|&id| gets_known_values(context, id))) else {
        return Vec::new();
    };
    let address = &plan[sample].address;
    let depths = [None].into_iter().chain((0..address.module().len()).rev().map(Some));
    let slides_at = |depth| {
        let members = instances.iter().filter(|&&id| plan[id].deposed.is_none());
        let members = members.filter_map(|&id| Some(Member { id, index: index_at(&plan[id].address, depth)? }));
        let families = grouped(members, |member| other_keys(&plan[member.id].address, depth));
        families.into_iter().filter_map(|members| slide(context, depth, members)).collect::<Vec<_>>()
    };
    let counted = depths.filter(|&depth| address.mode() == Mode::Managed && index_at(address, depth).is_some());
    counted.map(slides_at).find(|slides| !slides.is_empty()).unwrap_or_default()
}

fn gets_known_values(context: &Context, id: InstanceId) -> bool {
    let instance = &context.plan[id];
    let is_rewritten = instance.action == Action::Update || instance.action.is_replace();
    is_rewritten && changes_of(instance).iter().any(|leaf| !leaf.after.has_unknown() && !leaf.after.is_blank())
}

fn index_at(address: &Address, depth: Option<usize>) -> Option<usize> {
    match depth.map_or(address.key(), |depth| address.module().get(depth)?.key.as_ref()) {
        Some(&Key::Index(index)) => Some(index),
        _ => None,
    }
}

fn other_keys(address: &Address, depth: Option<usize>) -> Vec<Option<&Key>> {
    let modules = address.module().iter().enumerate().map(|(at, step)| (Some(at), step.key.as_ref()));
    modules.chain([(None, address.key())]).filter(|(at, _)| *at != depth).map(|(_, key)| key).collect()
}

fn slide(context: &Context, depth: Option<usize>, mut members: Vec<Member>) -> Option<Slide> {
    let plan = context.plan;
    members.order_by_key(|member| member.index);
    let changing: Vec<_> = members.iter().copied().filter(|member| plan[member.id].is_changing()).collect();
    if changing.len() < 2 {
        return None;
    }
    let rewritten = changing.iter().filter(|member| gets_known_values(context, member.id));
    let known_changes = |member: &Member| {
        let mut leaves = changes_of(&plan[member.id]);
        leaves.retain(|leaf| !leaf.after.has_unknown() && !leaf.after.is_blank());
        (member.index, leaves)
    };
    let changes: FxHashMap<_, _> = rewritten.map(known_changes).collect();
    let leaves = changing.iter().filter_map(|member| changes.get(&member.index)).flatten();
    let mut paths = distinct(leaves.filter(|leaf| name_in(leaf.after).is_some()).map(|leaf| &leaf.path));
    paths.order_by_key(|path| (path.last_key().is_none_or(|key| !key.eq_ignore_ascii_case("name")), path.len()));
    paths.truncate(MOST_PATHS);
    let tried = paths.into_iter().rev().map(|path| (path, moves_along(plan, &changing, path, &changes)));
    let (path, moves) = tried.max_by_key(|(_, moves)| moves.len()).filter(|(_, moves)| !moves.is_empty())?;
    Some(Slide { depth, path: path.clone(), members, moves })
}

/// Numbers step along by themselves, as priorities and ports do.
fn name_in(value: &Value) -> Option<&str> {
    match value.exposed() {
        Value::String(text) if text.parse::<f64>().is_err() && !text.is_empty() => Some(text),
        _ => None,
    }
}

fn moves_along(plan: &Plan, members: &[Member], path: &Path, changes: &FxHashMap<usize, Vec<Leaf>>) -> Vec<Move> {
    let old = members.iter().filter_map(|&member| Some((name_in(plan[member.id].before.get().at(path))?, member)));
    let old: Vec<_> = old.collect();
    let mut by_old_name: FxHashMap<_, _> = old.iter().copied().collect();
    if by_old_name.len() < old.len() {
        return Vec::new();
    }
    let mut moves = Vec::new();
    for &to in members {
        let Some(from) = name_in(plan[to.id].after.get().at(path)).and_then(|name| by_old_name.remove(name)) else {
            continue;
        };
        // Most of what changes must come from there too.
        let leaves = changes.get(&to.index).map_or(&[][..], Vec::as_slice);
        let agreeing = leaves.iter().filter(|leaf| plan[from.id].before.get().at(&leaf.path).same_as(leaf.after));
        if from.index != to.index && agreeing.count() * 2 >= leaves.len() {
            moves.push(Move { from, to });
        }
    }
    moves.extend(into_unprinted_tail(plan, members, &moves));
    moves
}

/// Terraform 0.11 prints no values for a destroy, so the last steps of a slide are taken to be like the one before.
fn into_unprinted_tail(plan: &Plan, members: &[Member], moves: &[Move]) -> Vec<Move> {
    let Some(last) = moves.last() else { return Vec::new() };
    let Some(step) = last.from.index.checked_sub(last.to.index) else { return Vec::new() };
    let at = |index| members.binary_search_by_key(&index, |member| member.index).ok().map(|found| members[found]);
    let is_unprinted = |member: &Member| {
        let old = plan[member.id].before.get();
        plan[member.id].action == Action::Delete && old.is_blank()
    };
    let rest = members.iter().filter(|to| to.index > last.to.index && plan[to.id].action != Action::Delete);
    rest.filter_map(|&to| Some(Move { from: at(to.index.checked_add(step)?).filter(is_unprinted)?, to })).collect()
}
