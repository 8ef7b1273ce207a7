use whyplan_protocol::{Action, Column, Diff, Operation, Question, ResourceId, SecretChange, Switch, TableQuery};

use crate::plans::{self, SECRET};
use crate::{ask, fails, find, open};

#[test]
fn the_overview_counts_each_cause_by_action() {
    let overview = ask!(open([plans::fan(12)]), Overview);
    assert_eq!((overview.resources, overview.tool.as_deref()), (14, Some("Terraform 1.9.0")));
    let [cause] = &overview.causes.items[..] else { panic!("{:?}", overview.causes) };
    assert_eq!((&*cause.subject, &cause.tally), ("net.main", &vec![(Action::Replace, 13)]));
}

#[test]
fn nothing_is_green_beside_a_destroy_an_error_a_recurring_change_or_an_unread_file() {
    let update = |name: &str| {
        format!(
            "  # disk.{name} will be updated in-place\n  ~ resource \"disk\" \"{name}\" {{\n      ~ size = 1 -> 2\n    }}\n\n\
            Plan: 0 to add, 1 to change, 0 to destroy.\n"
        )
    };
    let is_clear = |others: &[(&str, &str)]| {
        let mut files = vec![whyplan_session::File::new("app/plan.txt", update("app"))];
        files.extend(others.iter().map(|&(name, text)| whyplan_session::File::new(name, text.to_owned())));
        let session = whyplan_session::Session::open(files, &mut |_| {}).unwrap();
        session.analysis().plans().any(|plan| plan.overview().is_clear)
    };
    assert!(is_clear(&[]) && is_clear(&[("db/plan.txt", &update("db"))]));
    assert!(!is_clear(&[("db/plan.txt", &(update("db") + "\nError: no quota\n\n  with disk.db,\n"))]));
    assert!(!is_clear(&[("db/plan.txt", &format!("This comes back after every apply:\n\n{}", update("db")))]));
    assert!(!is_clear(&[("db/plan.txt", update("db").split("Plan:").next().unwrap())]));
    assert!(!ask!(open([plans::fan(1)]), Overview).is_clear);
}

#[test]
fn the_table_filters_sorts_and_pages() {
    let mut session = open([plans::fan(12)]);
    let query = TableQuery {
        type_name: Some("host".into()),
        sort: Column::Address,
        descending: true,
        offset: 1,
        limit: 3,
        ..TableQuery::default()
    };
    let page = ask!(session, Table(query));
    let addresses: Vec<_> = page.rows.iter().map(|row| &row.resource.address).collect();
    assert_eq!(addresses, ["host.web[10]", "host.web[9]", "host.web[8]"]);
    assert_eq!((page.matching, page.total, page.facets.types.len()), (12, 13, 2));
}

#[test]
fn search_takes_words_in_any_case_and_finds_the_unchanged_too() {
    let mut session = open([plans::fan(60)]);
    assert_eq!(ask!(session, Search("SPARE disk".into())).items[0].address, "disk.spare");
    assert_eq!(ask!(session, Search("web".into())).total(), 60);
}

#[test]
fn the_inspector_steps_through_a_folded_card() {
    let mut session = open([plans::fan(12)]);
    let (root, first, last) =
        (find(&mut session, "net.main"), find(&mut session, "host.web[0]"), find(&mut session, "host.web[11]"));
    let inspector = ask!(session, Inspector(last));
    let siblings = inspector.siblings.unwrap();
    assert_eq!((siblings.position, siblings.count, siblings.next), (12, 12, first));
    assert_eq!((inspector.chain[0].resource, &*inspector.flags.unwrap().target), (root, "-target='host.web[11]'"));
    assert_eq!(ask!(session, Neighbours(last)).needs.instances.items[0].id, root);
}

#[test]
fn a_long_chain_is_told_by_its_ends() {
    let mut session = open([plans::chain(400)]);
    let last = find(&mut session, "link.n399");
    let chain = ask!(session, Inspector(last)).chain;
    assert_eq!((chain.len(), chain[50].resource), (51, last));
}

#[test]
fn a_secret_shows_only_when_revealed() {
    let mut session = open(plans::with_secret());
    let db = find(&mut session, "db.main");
    let inspector = ask!(session, Inspector(db));
    let excerpt = ask!(session, Excerpt(inspector.declared_at.clone().unwrap()));
    let table = ask!(session, Table(TableQuery { limit: 9, ..TableQuery::default() }));
    let shown = format!("{inspector:?} {excerpt:?} {table:?} {:?}", ask!(session, Overview));
    assert!(shown.contains("@host/orders") && !shown.contains(SECRET));
    assert_eq!(inspector.diff[0].diff, Diff::Secret(SecretChange::Differs));
    assert_eq!(ask!(session, Reveal(db, inspector.diff[0].reveal.unwrap())).after, Some(format!("\"{SECRET}\"")));
}

#[test]
fn switching_off_one_link_switches_off_its_line_for_all_instances() {
    let mut session = open([plans::fan(12)]);
    let host = find(&mut session, "host.web[3]");
    let link = ask!(session, Inspector(host)).chain.iter().find_map(|step| step.link).unwrap();
    let summary = ask!(session, Without(vec![Switch::Link(link.id)])).summary.to_string();
    assert_eq!(summary, "12 of 13 changes go. This is inferred from the links.");
    assert_eq!(ask!(session, Without(vec![Switch::Cause(0)])).stays.tally, []);
}

#[test]
fn what_if_lists_the_readers() {
    let mut session = open([plans::fan(3)]);
    let net = find(&mut session, "net.main");
    let touched = ask!(session, WhatIf(net)).touched;
    assert_eq!(touched.total(), 3);
    assert_eq!(touched.items[0].how.to_string(), "parent would turn unknown, through net.main.id.");
}

#[test]
fn the_apply_order_folds_like_steps() {
    let order = ask!(open([plans::fan(12)]), ApplyOrder);
    let steps = order.waves.items.iter().flat_map(|wave| &wave.steps.items);
    let steps: Vec<_> = steps.map(|step| (step.operation, &*step.label, step.back_in_wave)).collect();
    let (destroy, create, hosts) = (Operation::Destroy, Operation::Create, "host.web[*] × 12");
    assert_eq!(
        steps,
        [(destroy, hosts, Some(4)), (destroy, "net.main", Some(3)), (create, "net.main", None), (create, hosts, None)]
    );
}

#[test]
fn a_question_about_what_is_not_loaded_fails_without_a_panic() {
    let mut session = open([plans::fan(1)]);
    assert!(fails(&mut session, 1, Question::Overview));
    let gone = ResourceId(99);
    for question in [
        Question::Inspector(gone),
        Question::WhatIf(gone),
        Question::Comparison(0),
        Question::Without(vec![Switch::Link(99)]),
    ] {
        assert!(fails(&mut session, 0, question));
    }
}

#[test]
fn a_module_filter_takes_in_the_modules_inside_and_each_count_heeds_the_other_filters() {
    let addresses = ["module.a[0].x.own", "module.a[0].module.b.y.inner", "module.a[1].module.b.y.inner", "x.root"];
    let mut session = open([plans::plan(addresses.map(|it| plans::resized(it, it)), serde_json::json!({}))]);
    let mut table =
        |module: &str| ask!(session, Table(TableQuery { module: Some(module.into()), ..TableQuery::default() }));
    assert_eq!(["module.a", "module.a.module.b", "module.a[1]", ""].map(|it| table(it).matching), [3, 2, 1, 1]);
    let facets = table("module.a[1]").facets;
    let modules: Vec<_> = facets.modules.iter().map(|it| (&*it.value, it.count)).collect();
    assert!(modules.contains(&("module.a[0]", 2)) && modules.contains(&("module.a", 3)), "{modules:?}");
    assert_eq!((facets.actions[0].count, facets.types.len()), (1, 1));
}

#[test]
fn without_a_cause_each_change_goes_or_turns_into_an_update_or_stays() {
    let mut edited = plans::dragged("host.edited", "host-00000002", "net-0a1b2c3d");
    edited["change"]["before"]["note"] = "a".into();
    edited["change"]["after"]["note"] = "b".into();
    let changes = [
        plans::resized("net.main", "net-0a1b2c3d"),
        plans::dragged("host.plain", "host-00000001", "net-0a1b2c3d"),
        edited,
        plans::instance(
            "disk.apart",
            serde_json::json!({"actions": ["update"], "before": {"days": 7}, "after": {"days": 30}}),
        ),
    ];
    let mut session = open([plans::plan(changes, serde_json::json!({}))]);
    let root = find(&mut session, "net.main");
    let cause = ask!(session, Inspector(root)).causes[0];
    let without = ask!(session, Without(vec![Switch::Cause(cause)]));
    let fates = [without.gone, without.updated, without.stays];
    let counts = fates.each_ref().map(|fate| fate.resources.total());
    assert_eq!((counts, &*fates[1].resources.items[0].address), ([2, 1, 1], "host.edited"));
}

#[test]
fn a_state_pairs_instances_by_their_values_and_says_where_only_the_block_is_known() {
    let resource = |name: &str, parents: &[&str]| {
        let instance = |(at, parent): (usize, &&str)| {
            let needs = if name == "net" { vec![] } else { vec!["net.a"] };
            let attributes = serde_json::json!({"id": format!("{name}-0a1b2c3{at}"), "parent": parent});
            serde_json::json!({"index_key": at, "attributes": attributes, "dependencies": needs})
        };
        let instances: Vec<_> = parents.iter().enumerate().map(instance).collect();
        serde_json::json!({"mode": "managed", "type": name, "name": "a", "instances": instances})
    };
    let hosts = resource("host", &["net-0a1b2c31", "net-0a1b2c30", "net-0a1b2c31"]);
    let resources = [resource("net", &["", ""]), hosts, resource("job", &["", ""])];
    let state = serde_json::json!({"version": 4, "serial": 1, "lineage": "a", "resources": resources});
    let mut session = open([crate::file("terraform.tfstate", state.to_string())]);
    let (net, host) = (find(&mut session, "net.a[1]"), find(&mut session, "host.a[0]"));
    let readers = ask!(session, Neighbours(net)).needed_by;
    let addresses: Vec<_> = readers.instances.items.iter().map(|it| &it.address).collect();
    assert_eq!(addresses, ["host.a[0]", "host.a[2]"]);
    assert_eq!(readers.blocks.items, ["job.a[*] × 2"]);
    assert_eq!(ask!(session, Neighbours(host)).needs.instances.items[0].id, net);
}
