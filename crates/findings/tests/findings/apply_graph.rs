//! The apply order beside `terraform graph -type=apply`. scripts/order-cases.js makes the cases.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use whyplan_findings::{OperationKind, apply_order};
use whyplan_import::{File, load};

/// The wave of each address's destroy (`true`) and of its create or update.
type Waves = BTreeMap<(String, bool), usize>;

fn ours(plan: &Path) -> Waves {
    let bundle = load(vec![File::new("tfplan", fs::read(plan).unwrap())]).unwrap();
    let plan = &bundle.plans[0];
    let order = apply_order(plan, &whyplan_explain::explain(&bundle, plan));
    let numbered = order.waves.iter().enumerate().flat_map(|(wave, all)| all.iter().map(move |it| (wave, it)));
    numbered
        .map(|(wave, it)| ((plan[it.instance].address.to_string(), it.kind == OperationKind::Destroy), wave))
        .collect()
}

fn terraforms(dot: &str) -> Waves {
    let (mut graph, mut nodes) = (DiGraph::<&str, ()>::new(), BTreeMap::new());
    for (later, first) in dot.lines().filter_map(|line| line.trim().split_once(" -> ")) {
        let [first, later] = [first, later].map(|name| *nodes.entry(name).or_insert_with(|| graph.add_node(name)));
        graph.add_edge(first, later, ());
    }
    let (mut waves, mut earliest) = (Waves::new(), vec![0; graph.node_count()]);
    for node in toposort(&graph, None).unwrap() {
        let name = graph[node].trim_matches('"').trim_start_matches("[root] ");
        let (address, note) = name.split_once(' ').unwrap_or((name, ""));
        let (wave, is_operation) =
            (earliest[node.index()], address.starts_with("terraform_data.") && note != "(expand)");
        if is_operation {
            waves.insert((address.to_owned(), note.starts_with("(destroy")), wave);
        }
        for later in graph.neighbors(node) {
            earliest[later.index()] = earliest[later.index()].max(wave + usize::from(is_operation));
        }
    }
    waves
}

#[test]
fn each_wave_agrees_with_terraform() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/order");
    let folder = std::env::var_os("WHYPLAN_ORDER_CASES").map_or(PathBuf::from(fixtures), PathBuf::from);
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let plans: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "tfplan")).collect();
    let waves = |plan: &PathBuf| (ours(plan), terraforms(&fs::read_to_string(plan.with_extension("dot")).unwrap()));
    let wrong: Vec<_> =
        plans.iter().map(|plan| (plan, waves(plan))).filter(|(_, (ours, theirs))| ours != theirs).collect();
    assert!(!plans.is_empty() && wrong.is_empty(), "{} of {} differ: {wrong:?}", wrong.len(), plans.len());
}
