use serde_json::json;
use whyplan_protocol::{EdgeKind, Focus, Scene, SceneSpec, View};
use whyplan_session::Session;
use whyplan_sort::Sort;

use crate::{ask, example, file, find, open, plans};

fn first(session: &mut Session, view: View) -> Scene {
    ask!(session, Scene(SceneSpec { view, ..SceneSpec::default() }))
}

fn titles(scene: &Scene) -> Vec<&str> {
    scene.cards.iter().map(|card| card.title.as_str()).collect()
}

fn held(scene: &Scene) -> usize {
    scene.cards.iter().map(|card| card.count).sum()
}

#[test]
fn like_instances_fold_into_one_card_joined_row_to_row() {
    let scene = first(&mut open([plans::fan(12)]), View::Causes);
    assert_eq!(titles(&scene), ["main", "web × 12"]);
    let [edge] = &scene.edges[..] else { panic!("{:?}", scene.edges) };
    assert_eq!((&*edge.from_attribute, &*edge.to_attribute, edge.kind), ("id", "parent", EdgeKind::Replacement));
    let rows: Vec<_> = scene.cards[0].rows.iter().map(|row| (&*row.name, &*row.note)).collect();
    assert_eq!(rows, [("size", "forces"), ("id", "unknown")]);
}

#[test]
fn a_card_of_thousands_unfolds_in_pages_and_folds_back() {
    let mut session = open([plans::fan(3000)]);
    let mut scene = first(&mut session, View::Causes);
    let (closed, mut clicks) = (scene.clone(), Vec::new());
    while let Some(key) = scene.cards.last().unwrap().unfold {
        clicks.push(key);
        scene.spec.toggle(key);
        scene = ask!(session, Scene(scene.spec));
        assert_eq!(held(&scene), 3001);
    }
    assert_eq!((clicks.len(), scene.cards.len(), titles(&scene).pop()), (4, 31, Some("web[2999]")));
    assert_eq!(scene.cards.last().unwrap().fold, clicks.last().copied());
    scene.spec.toggle(clicks[0]);
    assert_eq!(ask!(session, Scene(scene.spec)).cards, closed.cards);
}

#[test]
fn stories_fold_across_module_instances_and_unfold_by_them() {
    let mut session = open([plans::stacks(3)]);
    let mut scene = first(&mut session, View::Causes);
    assert_eq!((titles(&scene), scene.bands.len()), (vec!["main × 3", "web × 3"], 1));
    assert_eq!(scene.frames[0].label, "module.stack × 3");
    scene.spec.toggle(scene.cards[1].unfold.unwrap());
    let mut frames: Vec<_> = ask!(session, Scene(scene.spec)).frames.into_iter().map(|frame| frame.label).collect();
    frames.order();
    assert_eq!(frames, ["module.stack × 3", "module.stack[0]", "module.stack[1]", "module.stack[2]"]);
}

#[test]
fn any_link_of_a_long_chain_can_be_shown() {
    let mut session = open([plans::chain(2000)]);
    let scene = first(&mut session, View::Causes);
    assert!(scene.cards.len() <= 48 && held(&scene) == 2000, "{:?}", titles(&scene));
    let wanted = find(&mut session, "link.n1234");
    let shown = ask!(session, Scene(SceneSpec { show: Some(wanted), ..scene.spec }));
    assert!(shown.cards.len() < 80 && titles(&shown).contains(&"n1234"));
    assert_eq!(ask!(session, Scene(shown.spec.clone())), shown);
}

#[test]
fn a_fresh_plan_of_hundreds_opens_in_a_few_cards() {
    let created = |at| plans::instance(&format!("kind{}.n{at}", at % 20), json!({"actions": ["create"], "after": {}}));
    let scene = first(&mut open([plans::plan((0..300).map(created), json!({}))]), View::Causes);
    assert_eq!((scene.bands.len(), scene.cards.len(), held(&scene)), (1, 20, 300));
}

#[test]
fn a_module_folds_into_one_card() {
    let mut session = open([plans::stacks(3)]);
    let mut scene = first(&mut session, View::AllResources);
    let key = scene.frames[0].fold.unwrap();
    scene.spec.toggle(key);
    let folded = ask!(session, Scene(scene.spec));
    let [card] = &folded.cards[..] else { panic!("{:?}", folded.cards) };
    assert_eq!((&*card.title, card.count, card.is_group, card.unfold), ("stack[*]", 6, true, Some(key)));
}

#[test]
fn a_selection_lights_what_it_needs_and_leaves_the_rest() {
    let mut session = open([plans::fan(2)]);
    let (scene, host) = (first(&mut session, View::AllResources), find(&mut session, "host.web[1]"));
    let lit = ask!(session, Highlight(scene.spec.clone(), Focus::Resource(host)));
    let named = |cards: &[usize]| cards.iter().map(|&card| titles(&scene)[card]).collect::<Vec<_>>();
    assert_eq!((named(&lit.upstream), named(&[lit.anchor.unwrap()])), (vec!["main"], vec!["web × 2"]));
    assert_eq!((scene.cards.len(), lit.cards.len(), lit.edges.len()), (3, 2, 1));
}

#[test]
fn a_cycle_is_drawn_as_a_cycle() {
    let mut session = open([file("log", "Error: Cycle: aws_security_group.a, aws_security_group.b\n")]);
    let view = ask!(session, Overview).first_view;
    let scene = first(&mut session, view);
    let mut edges: Vec<_> = scene.edges.iter().map(|edge| (edge.from, edge.to, edge.kind)).collect();
    edges.order();
    assert_eq!(edges, [(0, 1, EdgeKind::Cycle), (1, 0, EdgeKind::Cycle)]);
    assert!(scene.cards.iter().all(|card| card.has_error));
}

#[test]
fn whatever_is_toggled_every_instance_stays_on_exactly_one_card() {
    let mut random = fastrand::Rng::with_seed(3);
    for plan in [example("deferred-key-vault"), example("subnet-cascade"), plans::stacks(40), plans::chain(200)] {
        let mut session = open([plan]);
        for view in [View::Causes, View::AllResources] {
            let mut scene = first(&mut session, view);
            let all = held(&scene);
            for _ in 0..12 {
                let on_cards = scene.cards.iter().flat_map(|card| [card.fold, card.unfold]);
                let keys: Vec<_> = on_cards.chain(scene.frames.iter().map(|frame| frame.fold)).flatten().collect();
                let Some(key) = random.choice(keys) else { break };
                let mut spec = scene.spec.clone();
                spec.toggle(key);
                let next = ask!(session, Scene(spec));
                assert!(held(&next) == all && next.cards != scene.cards);
                scene = next;
            }
        }
    }
}
