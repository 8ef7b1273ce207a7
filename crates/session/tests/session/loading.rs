use whyplan_protocol::wire::{Intent, Reply};
use whyplan_protocol::{Rearrangement, Remedy, Stage};
use whyplan_session::{Desk, File, Session};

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

fn take(desk: &mut Desk, intent: Intent, file: File) -> Reply {
    desk.take(intent, vec![file], &mut |_| {}).unwrap_or_else(|refusal| Reply::Refused(refusal.0))
}

fn changes(desk: &Desk) -> Vec<usize> {
    desk.open.iter().flat_map(|open| &open.analysis().bundle().plans).map(|plan| plan.changes().count()).collect()
}

#[test]
fn a_second_plan_joins_the_first_only_on_request_and_each_step_can_be_taken_back() {
    let mut desk = Desk::default();
    assert_eq!(take(&mut desk, Intent::OpenOrRefine, plans::fan(3)), Reply::Opened(0, None));
    let first = changes(&desk)[0];
    let Reply::Opened(0, Some(notice)) = take(&mut desk, Intent::OpenOrRefine, plans::fan(4)) else { panic!() };
    assert!(notice.remedies.contains(&Remedy::Rearrange(Rearrangement::Undo)) && changes(&desk) != [first]);
    desk.rearrange(Rearrangement::Undo, &mut |_| {}).unwrap();
    assert_eq!(changes(&desk), [first]);
    assert!(desk.rearrange(Rearrangement::Undo, &mut |_| {}).is_err());
    assert_eq!(take(&mut desk, Intent::Add, plans::fan(4)), Reply::Added(None));
    desk.rearrange(Rearrangement::Swap(0, 1), &mut |_| {}).unwrap();
    assert_eq!(changes(&desk)[1], first);
}

#[test]
fn only_its_own_sources_refine_a_plan_and_none_replace_it() {
    let ([plan, source], mut desk) = (plans::with_secret(), Desk::default());
    take(&mut desk, Intent::OpenOrRefine, plan);
    let before = changes(&desk);
    let unrelated = || file("main.tf", "resource \"disk\" \"b\" {}\n");
    assert!(matches!(take(&mut desk, Intent::OpenOrRefine, unrelated()), Reply::Declined(_)));
    assert!(matches!(take(&mut desk, Intent::Add, unrelated()), Reply::Refused(_)));
    assert_eq!(take(&mut desk, Intent::OpenOrRefine, file("locals.tf", "locals {\n  a = 1\n}\n")), Reply::Added(None));
    assert_eq!(take(&mut desk, Intent::OpenOrRefine, source), Reply::Added(None));
    assert_eq!(changes(&desk), before);
}
