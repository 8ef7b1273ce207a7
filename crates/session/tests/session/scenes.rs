use serde_json::json;
use whyplan_protocol::{Action, Card, EdgeKind, Focus, Lens, Look, Room, Scene, SceneSpec, View};
use whyplan_session::Session;
use whyplan_sort::Sort;

use crate::{ask, example, file, find, open, plans};

fn first(session: &mut Session, view: View) -> Scene {
    ask!(session, Scene(SceneSpec { view, ..SceneSpec::default() }))
}

fn changes(scene: &Scene) -> Vec<&Card> {
    scene.cards.iter().filter(|card| card.look != Look::Edit).collect()
}

fn fits(scene: &Scene) -> bool {
    scene.width <= scene.spec.room.width.into() && scene.height <= scene.spec.room.height.into()
}

fn titles(scene: &Scene) -> Vec<&str> {
    changes(scene).into_iter().map(|card| card.title.as_str()).collect()
}

fn held(scene: &Scene) -> usize {
    scene.cards.iter().map(|card| card.count).sum()
}

#[test]
fn like_instances_fold_into_one_card_joined_row_to_row() {
    let scene = first(&mut open([plans::fan(12)]), View::Causes);
    assert_eq!(titles(&scene), ["main", "web × 12"]);
    let [start, edge] = &scene.edges[..] else { panic!("{:?}", scene.edges) };
    assert_eq!((scene.cards[start.from].choice.clone(), &*start.to_attribute), (Some(Focus::Cause(0)), "size"));
    assert_eq!((&*edge.from_attribute, &*edge.to_attribute, edge.kind), ("id", "parent", EdgeKind::Replacement));
    let rows: Vec<_> = scene.cards[1].rows.iter().map(|row| (&*row.name, &*row.note)).collect();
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
    assert_eq!((clicks.len(), scene.cards.len(), titles(&scene).pop()), (4, 32, Some("web[2999]")));
    assert_eq!(scene.cards.last().unwrap().fold, clicks.last().copied());
    scene.spec.toggle(clicks[0]);
    assert_eq!(ask!(session, Scene(scene.spec)).cards, closed.cards);
}

#[test]
fn stories_fold_across_module_instances_and_unfold_by_them() {
    let mut session = open([plans::stacks(3)]);
    let mut scene = first(&mut session, View::Causes);
    assert_eq!(titles(&scene), ["main × 3", "web × 3"]);
    assert_eq!(scene.frames[0].label, "module.stack × 3");
    scene.spec.toggle(scene.cards.last().unwrap().unfold.unwrap());
    let mut frames: Vec<_> = ask!(session, Scene(scene.spec)).frames.into_iter().map(|frame| frame.label).collect();
    frames.order();
    assert_eq!(frames, ["module.stack × 3", "module.stack[0]", "module.stack[1]", "module.stack[2]"]);
}

#[test]
fn any_link_of_a_long_chain_can_be_shown() {
    let mut session = open([plans::chain(2000)]);
    let scene = first(&mut session, View::Causes);
    assert!(fits(&scene) && held(&scene) == 2000, "{:?}", titles(&scene));
    let wanted = find(&mut session, "link.n1234");
    let shown = ask!(session, Scene(SceneSpec { show: Some(wanted), ..scene.spec }));
    assert!(shown.cards.len() < 80 && titles(&shown).contains(&"n1234"));
    assert_eq!(ask!(session, Scene(shown.spec.clone())), shown);
}

#[test]
fn a_fresh_plan_of_hundreds_opens_in_a_few_cards() {
    let created = |at| plans::instance(&format!("kind{}.n{at}", at % 20), json!({"actions": ["create"], "after": {}}));
    let scene = first(&mut open([plans::plan((0..300).map(created), json!({}))]), View::Causes);
    assert!(fits(&scene) && changes(&scene).len() > 5 && held(&scene) == 300, "{:?}", titles(&scene));
}

#[test]
fn the_map_opens_whole_and_a_resource_shows_its_neighbours_by_instance() {
    for plan in [plans::stacks(400), plans::chain(200), modules(7, 5), modules(40, 9), example("subnet-cascade")] {
        let scene = first(&mut open([plan]), View::AllResources);
        assert!(fits(&scene), "{:?}", titles(&scene));
    }
    let mut session = open([example("deferred-key-vault")]);
    let path_to = Some(find(&mut session, "module.app_secrets.data.azurerm_key_vault.target"));
    let scene = ask!(session, Scene(SceneSpec { view: View::AllResources, path_to, ..SceneSpec::default() }));
    let centre = titles(&scene).iter().position(|title| *title == "target").unwrap();
    assert!(
        fits(&scene) && scene.is_path && centre > 0 && titles(&scene)[centre + 1..] == ["entry × 3"],
        "{:?}",
        titles(&scene)
    );
    assert!(scene.edges.iter().all(|edge| edge.from == centre || edge.to == centre));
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
    for plan in
        [example("deferred-key-vault"), example("subnet-cascade"), plans::stacks(40), plans::chain(200), modules(7, 5)]
    {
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

/// A chain that runs through `count` modules, with `each` links in every one.
fn modules(count: usize, each: usize) -> whyplan_session::File {
    let (name, id) = (|at| format!("module.m{}.link.n{at}", at / each), |at| format!("link-{at:08}"));
    let changes = (1..count * each).map(|at| plans::dragged(&name(at), &id(at), &id(at - 1)));
    plans::plan(changes.chain([plans::resized(&name(0), &id(0))]), json!({}))
}

#[test]
fn every_shape_of_plan_opens_whole_in_every_room() {
    let shapes =
        [plans::fan(3000), plans::chain(300), plans::stacks(40), modules(7, 5), modules(40, 3), modules(1, 60)];
    for (shape, plan) in shapes.into_iter().chain([example("subnet-cascade")]).enumerate() {
        let mut session = open([plan]);
        for (width, height) in [(970, 620), (636, 620), (1500, 880), (350, 460)] {
            let scene = ask!(session, Scene(SceneSpec { room: Room { width, height }, ..SceneSpec::default() }));
            assert!(fits(&scene), "shape {shape} takes {} by {} of {width} by {height}", scene.width, scene.height);
            assert_eq!(scene.cards[0].look, Look::Edit);
        }
    }
}

#[test]
fn modules_are_cards_with_counted_edges_and_open_in_place() {
    let mut session = open([modules(7, 9)]);
    let mut scene = first(&mut session, View::Causes);
    assert_eq!(titles(&scene), Vec::from_iter((0..7).map(|at| format!("module.m{at}"))));
    assert_eq!(scene.cards[3].counts, [(Action::Replace, "9 replace".into())]);
    assert!(scene.edges.len() == 7 && scene.edges.iter().all(|edge| edge.count == 1 && edge.badge.is_some()));
    scene.spec.toggle(scene.cards[3].unfold.unwrap());
    let scene = ask!(session, Scene(scene.spec));
    assert!(scene.width <= scene.spec.room.width.into(), "what is opened stays within the width");
    assert_eq!((titles(&scene)[2], held(&scene)), ("n18", 63));
}

#[test]
fn a_path_shows_only_what_leads_to_one_change_and_fits_beside_the_inspector() {
    let mut session = open([plans::chain(300)]);
    let room = Room { width: 636, height: 620 };
    for (end, count) in [("n3", 4), ("n200", 201)] {
        let path_to = Some(find(&mut session, &format!("link.{end}")));
        let scene = ask!(session, Scene(SceneSpec { room, path_to, ..SceneSpec::default() }));
        assert!(scene.is_path && fits(&scene) && scene.cards[0].look == Look::Edit);
        assert_eq!((titles(&scene)[0], titles(&scene).pop(), held(&scene)), ("n0", Some(end), count));
    }
}

#[test]
fn updates_of_tags_alone_share_one_quiet_card_and_a_lens_leaves_them_out() {
    let update = |name: &str, attribute: &str| {
        let change =
            json!({"actions": ["update"], "before": {attribute: {"a": "1"}}, "after": {attribute: {"a": "2"}}});
        plans::instance(name, change)
    };
    let all = [update("a.x", "tags"), update("b.y", "tags"), update("c.z", "limits"), plans::resized("d.w", "d-1")];
    let mut session = open([plans::plan(all, json!({}))]);
    let scene = first(&mut session, View::Causes);
    let quiet: Vec<_> = changes(&scene).into_iter().filter(|card| card.is_quiet).map(|card| &card.title).collect();
    assert_eq!((quiet, &scene.lenses[..]), (vec![&"2 tag-only updates".to_owned()], &[Lens::Replacements][..]));
    let only = ask!(session, Scene(SceneSpec { only: Some(Lens::Replacements), ..scene.spec }));
    assert_eq!((titles(&only), only.cards.len()), (vec!["w"], 2));
}
