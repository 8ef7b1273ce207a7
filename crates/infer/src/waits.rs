//! Guesses what puts off a read, or fires a trigger, where the input holds no configuration that says.

use whyplan_index::{Case, Doubt, Flows, Matcher, is_distinctive};
use whyplan_model::{Action, InstanceId, Mode};
use whyplan_plan::fires_trigger;

use crate::merit::{Merit, best};

/// The pending changes that an instance is taken to follow as a whole, and what is left open.
pub struct Awaited {
    pub changes: Vec<InstanceId>,
    pub doubt: Option<Doubt>,
}

/// Whether all these changes have one cause.
type HaveOneCause<'a> = &'a dyn Fn(&[InstanceId]) -> bool;

/// The change that the read looks up by name, or else the only one that it could wait for.
pub fn guess_pending(case: &Case, id: InstanceId, flows: &Flows, have_one_cause: HaveOneCause) -> Awaited {
    let (read, in_source, downstream) = (&case.plan[id], case.has_source(id), flows.downstream(id, case));
    let follows_a_read =
        |each: InstanceId| flows.sources[each.index()].iter().any(|&it| case.plan[it].action == Action::Read);
    let others = case.plan.changes().take_while(|_| !in_source && case.afford(1)).map(|(each, _)| each);
    let is_possible = |&each: &InstanceId| {
        case.plan[each].address.mode() == Mode::Managed && !downstream.contains(&each) && case.may_depend(id, each)
    };
    let suspects: Vec<_> = others.filter(is_possible).collect();
    let arguments = Matcher::new([(0, read.after.get())]);
    let is_looked_up = |each: InstanceId| {
        let names = whyplan_providers::IDENTITIES
            .map(|name| case.plan[each].after.get().attribute(name).as_str().unwrap_or_default());
        let same_type = case.plan[each].address.type_name() == read.address.type_name();
        names.iter().any(|name| (same_type || is_distinctive(name)) && arguments.find_whole(name).is_some())
    };
    let looked_up: Vec<_> = suspects.iter().copied().filter(|&each| is_looked_up(each)).collect();
    let topmost: Vec<_> = suspects
        .iter()
        .copied()
        .filter(|&each| flows.sources[each.index()].is_empty() && !follows_a_read(each))
        .collect();
    let is_one_block = topmost.iter().all(|&each| case.graph.block_of(each) == case.graph.block_of(topmost[0]));
    // A paste that is cut may have lost the real one.
    let changes = if !looked_up.is_empty() {
        looked_up
    } else if is_one_block && !case.plan.status.partial {
        topmost.clone()
    } else {
        Vec::new()
    };
    if !changes.is_empty() {
        return Awaited { changes, doubt: None };
    }
    let changes = Vec::from_iter(likeliest_pending(case, id, &suspects, &topmost, have_one_cause(&topmost)));
    Awaited { changes, doubt: Some(Doubt::UnseenWait(topmost)) }
}

/// The nearest pending change, if it is in the read's own module, or if the many that are pending have one cause anyway.
fn likeliest_pending(
    case: &Case,
    id: InstanceId,
    suspects: &[InstanceId],
    topmost: &[InstanceId],
    has_one_cause: bool,
) -> Option<InstanceId> {
    let merit = |&each: &InstanceId| Merit {
        nearness: case.nearness(id, each),
        detail: topmost.contains(&each).into(),
        ..Merit::default()
    };
    let nearest = *best(suspects.iter().copied().take(512), merit).first()?;
    let module = case.plan[id].address.module();
    let is_neighbour = !module.is_empty() && case.plan[nearest].address.module() == module;
    (!case.plan.status.partial && (has_one_cause || is_neighbour)).then_some(nearest)
}

/// A trigger can name only a resource of its own module, and the state lists it among the dependencies.
pub fn guess_trigger(case: &Case, id: InstanceId, flows: &Flows) -> Awaited {
    let (plan, graph, key) = (case.plan, case.graph, case.plan[id].address.key());
    let neighbours = &case.inventory[case.inventory.of(id)].resources;
    let partners = neighbours.values().take_while(|_| case.afford(1)).flat_map(|instances| {
        let partner = instances.binary_search_by_key(&key, |&each| plan[each].address.key()).ok();
        partner.map_or(&instances[..instances.len().min(8)], |at| &instances[at..=at])
    });
    let downstream = flows.downstream(id, case);
    let is_possible = |&each: &InstanceId| {
        fires_trigger(&plan[each], &[]) && case.may_depend(id, each) && !downstream.contains(&each)
    };
    let mut suspects: Vec<_> = partners.copied().filter(is_possible).collect();
    whyplan_sort::Sort::order(&mut suspects[..]);
    let winners = best(suspects.iter().copied(), |&each| Merit {
        is_referenced: case.is_hidden_need(id, each),
        agrees: graph[graph.block_of(id)].needs.binary_search(&graph.block_of(each)).is_ok(),
        // These types exist to stand for a value that others are replaced with.
        names: matches!(plan[each].address.type_name(), "terraform_data" | "null_resource" | "time_rotating").into(),
        ..Merit::default()
    });
    let block = winners.first().map(|&first| graph.block_of(first));
    // A dependency that arguments already account for may be the trigger too, but so may any other.
    let tied = if winners.first().is_some_and(|&each| case.is_hidden_need(id, each)) { winners } else { suspects };
    let is_settled = tied.iter().all(|&each| Some(graph.block_of(each)) == block);
    let is_told = is_settled || graph[graph.block_of(id)].recorded.is_some();
    let changes = tied.iter().copied().filter(|&each| is_told && Some(graph.block_of(each)) == block).collect();
    Awaited { changes, doubt: (!is_settled || tied.is_empty()).then_some(Doubt::UnseenTrigger(tied)) }
}
