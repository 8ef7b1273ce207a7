use whyplan_protocol::Stage;
use whyplan_session::Session;

use crate::{ask, file, find, open, plans};

#[test]
fn progress_only_goes_forward() {
    let mut stages = Vec::new();
    Session::open(vec![plans::fan(3)], &mut |stage| stages.push(stage)).unwrap();
    assert!(stages.is_sorted_by_key(|stage| stage.percent()) && stages.ends_with(&[Stage::Checking]));
}

#[test]
fn a_refused_file_leaves_what_was_loaded() {
    let mut session = open([plans::fan(3)]);
    let before = ask!(session, Overview);
    assert!(
        session
            .add(vec![file("cut.json", r#"{"format_version": "1.2", "resource_changes": [{"#)], &mut |_| {})
            .is_err()
    );
    assert_eq!(ask!(session, Overview), before);
}

#[test]
fn added_sources_refine_the_open_plan() {
    let [plan, source] = plans::with_secret();
    let mut session = open([plan.clone()]);
    let db = find(&mut session, "db.main");
    assert_eq!(ask!(session, Inspector(db)).declared_at, None);
    session.add(vec![source, plan], &mut |_| {}).unwrap();
    assert_eq!(ask!(session, Inspector(db)).declared_at.unwrap().label, "main.tf:2");
    assert_eq!(ask!(session, Overview).plans.len(), 1);
}

#[test]
fn another_plan_of_the_same_name_comes_after_the_first() {
    let mut session = open([plans::fan(3)]);
    session.add(vec![plans::fan(4)], &mut |_| {}).unwrap();
    let follows: Vec<_> = ask!(session, Overview).plans.iter().map(|plan| plan.follows).collect();
    assert_eq!(follows, [None, Some(0)]);
}
