//! Explains the changed leaves of an instance whose expressions are not at hand, argument by argument.

use std::collections::BTreeMap;

use whyplan_index::{Case, HiddenUse, Leaf, NewValue, Reader, Upstream};
use whyplan_infer::LinkSearch;
use whyplan_lang::{Trail, Val};
use whyplan_model::{Action, Body, ExprKind, Fidelity, InstanceId, Resource, Span, Step, Value};
use whyplan_plan::site;

use crate::Evidence;
use crate::linked::{Linked, Unexplained, Writer};

pub fn link_references<'p>(
    case: &Case<'p>,
    reader: &mut Reader<'p>,
    id: InstanceId,
    leaves: Vec<&'p Leaf<'p>>,
) -> Linked<'p> {
    let (mut linked, mut unset) = (Linked::default(), Vec::new());
    let mut by_argument: BTreeMap<Vec<&str>, Vec<&'p Leaf<'p>>> = BTreeMap::new();
    let resource = case.resource(id);
    for leaf in leaves {
        let mut keys: Vec<&str> = leaf.path.iter().filter_map(Step::key).collect();
        match resource.and_then(|resource| argument_depth(&resource.body, &keys)) {
            Some(depth) => {
                keys.truncate(depth);
                by_argument.entry(keys).or_default().push(leaf);
            }
            None => unset.push(leaf),
        }
    }
    for (keys, leaves) in by_argument {
        unset.extend(link_argument(case, reader, id, &keys, leaves, &mut linked));
    }
    let is_listed = resource.is_some_and(|resource| resource.fidelity > Fidelity::Excerpt);
    let (blocks, mut rest) = if is_listed {
        unset.into_iter().partition(|leaf| may_be_dynamic(case, id, leaf))
    } else {
        (unset, Vec::new())
    };
    let mut search = LinkSearch::new(case, id, blocks);
    if !is_listed {
        search.link_unaided();
    } else if !search.leaves.is_empty() {
        let scope = reader.new.scope_at(case.plan[id].address.module());
        let hidden = vec![HiddenUse { scope, reference: None, trail: Trail::default() }];
        search.infer(reader, &Upstream { hidden, ..Upstream::default() }, true);
    }
    rest.extend(linked.take(search, Evidence::Proven));
    let writer = if is_listed { Writer::Provider } else { Writer::Unseen };
    linked.unexplained.extend(rest.into_iter().map(|leaf| Unexplained { leaf, writer, span: None }));
    linked
}

/// Returns the leaves that an excerpt fails to explain, since the real configuration may differ from it.
fn link_argument<'p>(
    case: &Case<'p>,
    reader: &mut Reader<'p>,
    id: InstanceId,
    keys: &[&str],
    leaves: Vec<&'p Leaf<'p>>,
    linked: &mut Linked<'p>,
) -> Vec<&'p Leaf<'p>> {
    let Some((resource, env)) = site(&mut reader.new, &case.plan[id].address) else { return leaves };
    let is_excerpt = resource.fidelity == Fidelity::Excerpt;
    let mut values = Vec::new();
    if let Some((first, rest)) = keys.split_first() {
        reader.new.argument(&resource.body, first, &env).into_iter().for_each(|it| descend(it, rest, &mut values));
    }
    let (span, is_flat) = spelling(resource, keys);
    let mut upstream = reader.upstream(case, &values);
    let mut search = LinkSearch::new(case, id, leaves);
    search.span = span;
    if is_excerpt {
        // A paste shows too little of a module to narrow down what a missing local reads.
        upstream.hidden.clear();
    }
    search.infer(reader, &upstream, is_flat);
    let is_passed_on = |leaf: &&Leaf| is_excerpt && NewValue::of(leaf.after) != NewValue::Known && !upstream.is_impure;
    let ceiling = if is_excerpt { Evidence::Reference } else { Evidence::Proven };
    let (passed_on, own): (Vec<_>, Vec<_>) = linked.take(search, ceiling).into_iter().partition(is_passed_on);
    let writer = if upstream.is_impure { Writer::ImpureArgument } else { Writer::Argument };
    linked.unexplained.extend(own.into_iter().map(|leaf| Unexplained { leaf, writer, span }));
    passed_on
}

/// How many of `keys` the configuration tells apart. `None` if it does not set the attribute.
fn argument_depth(body: &Body, keys: &[&str]) -> Option<usize> {
    let Some((first, rest)) = keys.split_first() else { return Some(0) };
    if let Some(argument) = body.arguments.get(*first) {
        return Some(if matches!(argument.expr.kind, ExprKind::Mentions(_)) { 1 } else { keys.len() });
    }
    let blocks = body.blocks.iter().filter(|block| block.name == *first);
    blocks.filter_map(|block| argument_depth(&block.body, rest)).min().map(|depth| depth + 1)
}

/// Where the attribute is first written, and whether only its references are known.
fn spelling(resource: &Resource, keys: &[&str]) -> (Option<Span>, bool) {
    let (mut bodies, mut span, mut is_flat) = (vec![(&resource.body, keys)], None, false);
    while let Some((body, keys)) = bodies.pop() {
        let (is_wanted, rest) =
            (|name: &str| keys.first().is_none_or(|first| name == *first), keys.get(1..).unwrap_or_default());
        for (_, argument) in body.arguments.iter().filter(|(name, _)| is_wanted(name)) {
            span = span.or(argument.span);
            is_flat |= matches!(argument.expr.kind, ExprKind::Mentions(_));
        }
        bodies.extend(body.blocks.iter().rev().filter(|block| is_wanted(&block.name)).map(|block| (&block.body, rest)));
    }
    (span, is_flat)
}

/// A plan orders sets by value and the configuration does not, so every element at a level counts.
fn descend(value: Val, keys: &[&str], found: &mut Vec<Val>) {
    let value = value.known_parts().unwrap_or(value);
    match (keys.split_first(), value.items()) {
        (Some(_), Some(items)) => items.into_iter().for_each(|item| descend(item, keys, found)),
        (Some((first, rest)), None) if !value.is_unknown() => {
            value.member(first).into_iter().for_each(|it| descend(it, rest, found))
        }
        (Some(_), None) => found.push(value.loose()),
        (None, _) => found.push(value),
    }
}

/// Plan JSON omits dynamic blocks, so a block that changes without being set may be one.
fn may_be_dynamic(case: &Case, id: InstanceId, leaf: &Leaf) -> bool {
    let instance = &case.plan[id];
    let holds_blocks =
        |value: &Value| matches!(value.exposed(), Value::List(items) if matches!(items.first(), Some(Value::Map(_))));
    let is_block =
        matches!(leaf.path.get(1), Some(Step::Index(_))) || holds_blocks(leaf.before) || holds_blocks(leaf.after);
    let is_forcing = instance.replace_paths.overlaps(&leaf.path);
    // A provider's single nested block is an object, with no list around it.
    (is_block || leaf.path.len() > 1) && is_forcing
        || is_block && matches!(instance.action, Action::Update | Action::Read)
}
