//! What "All resources" shows: every instance, or one with its neighbours.

use rustc_hash::FxHashMap;
use whyplan_model::{InstanceId, Mode};

use crate::Explained;
use crate::stories::sort_by_keys;

/// From so many readers on, a kind of data source says nothing about how the rest hangs together.
const FEWEST_READERS: usize = 3;

/// Every instance, and apart from them the data sources that everything reads, such as the caller's identity.
pub fn everything(it: Explained) -> (Vec<InstanceId>, Vec<InstanceId>) {
    let (plan, graph) = (it.plan, &it.explanation.graph);
    let is_given = |id: InstanceId| {
        plan[id].address.mode() == Mode::Data && !plan[id].is_changing() && graph[graph.block_of(id)].needs.is_empty()
    };
    let (mut all, mut readers) = (Vec::new(), FxHashMap::<&str, usize>::default());
    for block in &graph.blocks {
        let start = all.len();
        all.extend(&block.instances);
        sort_by_keys(plan, &mut all[start..]);
        if let Some(&id) = block.instances.first().filter(|&&id| is_given(id)) {
            *readers.entry(plan[id].address.type_name()).or_default() += block.needed_by.len().max(1);
        }
    }
    let is_shared =
        |&id: &InstanceId| is_given(id) && readers.get(plan[id].address.type_name()) >= Some(&FEWEST_READERS);
    let (shared, own): (Vec<_>, Vec<_>) = all.iter().partition(|id| is_shared(id));
    if shared.len() > 1 && !own.is_empty() { (own, shared) } else { (all, Vec::new()) }
}

/// The file of the root module that declares an instance or, where all are in one, its service: `aws_iam_*`.
pub fn areas(it: Explained) -> impl Fn(InstanceId) -> String {
    let root = it.plan.config.as_ref().and_then(|config| config.modules.get(""));
    let mut files = root.into_iter().flat_map(|root| root.resources.values()).filter_map(|it| Some(it.span?.document));
    let has_files = files.next().is_some_and(|first| files.any(|other| other != first));
    move |id| {
        let address = &it.plan[id].address;
        let resource = root
            .filter(|_| has_files && address.module().is_empty())
            .and_then(|root| root.resources.get(address.local_block()));
        match resource.and_then(|resource| it.bundle().documents.get(resource.span?.document)) {
            Some(file) => it.secrets().mask(file.name.rsplit('/').next().unwrap_or_default()).into_owned(),
            None => format!("{}*", address.type_name().split_inclusive('_').take(2).collect::<String>()),
        }
    }
}

/// Leaves out each edge that a longer way implies. `needs` lists, for each card, the cards that it needs.
pub fn without_implied(needs: &mut [Vec<usize>]) {
    // Only edges from earlier cards count as a way, so that modules that need each other keep their edges.
    let mut above: Vec<Vec<bool>> = Vec::new();
    for (card, needed) in needs.iter_mut().enumerate() {
        let mut reached = vec![false; card];
        for &need in needed.iter().filter(|&&need| need < card) {
            reached.iter_mut().zip(&above[need]).for_each(|(own, theirs)| *own |= theirs);
        }
        needed.retain(|&need| reached.get(need) != Some(&true));
        needed.iter().filter(|&&need| need < card).for_each(|&need| reached[need] = true);
        above.push(reached);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_edge_that_others_imply_goes_and_one_that_leads_back_stays() {
        let mut needs = [vec![2], vec![0], vec![0, 1], vec![0, 2]];
        super::without_implied(&mut needs);
        assert_eq!(needs, [vec![2], vec![0], vec![1], vec![2]]);
    }
}
