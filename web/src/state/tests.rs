use whyplan_protocol::{Focus, FoldKey, Switch};

use super::*;

fn after(events: impl IntoIterator<Item = Event>) -> State {
    let mut state = State::default();
    [Event::Began, Event::Opened(0)].into_iter().chain(events).for_each(|event| state.apply(event));
    state
}

fn select(id: u32) -> Event {
    Event::Select(Subject::Resource(ResourceId(id)))
}

fn focus(state: &State) -> Option<Focus> {
    state.spot().and_then(Spot::focus)
}

fn unfolded() -> SceneSpec {
    SceneSpec { toggled: vec![FoldKey(1, 2)], ..SceneSpec::default() }
}

#[test]
fn a_refusal_keeps_what_was_open() {
    let state = after([select(3), Event::Began, Event::Refused("That is a picture.".into())]);
    assert_eq!((state.load, focus(&state)), (1, Some(Focus::Resource(ResourceId(3)))));
    assert_eq!((state.progress, state.alert.is_some()), (None, true));
}

#[test]
fn back_returns_to_the_last_selection() {
    let mut state = after([select(1), select(2), select(2)]);
    state.apply(Event::Return(state.visit - 1));
    assert_eq!(focus(&state), Some(Focus::Resource(ResourceId(1))));
}

#[test]
fn back_never_reaches_into_an_earlier_load() {
    let state = after([select(1), Event::Opened(0), Event::Return(1), Event::Return(99)]);
    assert_eq!((state.spot(), state.is_first_visit()), (Some(Spot::default()), true));
}

#[test]
fn nothing_is_selected_while_nothing_is_open() {
    assert_eq!(after([Event::Closed, select(1), Event::Return(0)]).spot(), None);
}

#[test]
fn a_probe_lasts_until_it_is_toggled_or_the_selection_changes() {
    let (cause, probe) = (Event::Select(Subject::Cause(0)), Event::Toggle(Probe::Without(Switch::Cause(0))));
    assert_eq!(focus(&after([cause.clone(), probe.clone()])), Some(Focus::Without(vec![Switch::Cause(0)])));
    assert_eq!(focus(&after([cause.clone(), probe.clone(), probe.clone()])), Some(Focus::Cause(0)));
    assert_eq!(focus(&after([cause, probe, select(4)])), Some(Focus::Resource(ResourceId(4))));
}

#[test]
fn folds_outlast_a_change_of_view_but_not_of_plan() {
    let folds = |then| after([Event::Fold(unfolded()), then]).spec(View::Causes);
    assert_eq!(folds(Event::ShowTabIn(0, Tab::Table)), unfolded());
    assert_eq!(folds(Event::ShowPlan(1)), SceneSpec::default());
}

#[test]
fn finding_what_does_not_change_opens_all_resources() {
    let find = |action| {
        after([Event::Find(Resource { id: ResourceId(7), address: "a.b".into(), action, symbol: String::new() })])
    };
    assert_eq!(find(Action::NoOp).spot().and_then(|spot| spot.tab), Some(Tab::Graph(View::AllResources)));
    assert_eq!(find(Action::Update).spot().and_then(|spot| spot.tab), None);
    assert_eq!(find(Action::Update).spec(View::Causes).path_to, Some(ResourceId(7)));
}

#[test]
fn added_files_keep_the_view() {
    let added = Event::Added { plan: 0, subject: Some(Subject::Resource(ResourceId(9))) };
    let state = after([Event::ShowTabIn(0, Tab::Table), select(2), added]);
    assert_eq!(state.spot().map(|spot| (spot.tab, spot.resource())), Some((Some(Tab::Table), Some(ResourceId(9)))));
}

#[test]
fn a_chosen_change_shows_its_path_unless_the_whole_is_asked_for() {
    let path = |events: Vec<Event>| after(events).spec(View::Causes).path_to;
    assert_eq!(path(vec![select(4)]), Some(ResourceId(4)));
    assert_eq!(path(vec![select(4), Event::ShowPath(false)]), None);
    assert_eq!(path(vec![select(4), Event::Toggle(Probe::WhatIf(ResourceId(4)))]), None);
    assert_eq!(path(vec![select(4), Event::Deselect]), None);
}

#[test]
fn the_table_follows_the_chosen_cause_and_lets_it_go() {
    let (cause, table) = (Event::Select(Subject::Cause(2)), Event::ShowTabIn(0, Tab::Table));
    let filter = |events: &[Event]| after(events.to_vec()).table.cause;
    assert_eq!(filter(&[cause.clone(), table.clone(), select(1)]), Some(2));
    assert_eq!(filter(&[cause.clone(), table.clone(), Event::Deselect]), None);
    assert_eq!(filter(&[cause.clone(), select(1), table.clone()]), None);
    assert_eq!(filter(&[cause, table, Event::Filter(TableQuery::default()), Event::List(2)]), Some(2));
}

#[test]
fn only_an_example_leads_back_to_the_empty_page() {
    let mut state = State::default();
    [Event::ChoseExample, Event::Began, Event::Opened(0)].into_iter().for_each(|event| state.apply(event));
    assert!(state.leaves_example(0) && !state.leaves_example(state.visit) && !state.is_first_visit());
    state.apply(Event::Opened(0));
    assert!(!state.leaves_example(0));
}
