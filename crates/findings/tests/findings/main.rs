//! Each rule on a plan that sets it off, and on one that nearly does.

mod apply_graph;
mod case;
mod comparing;
mod destroying;
mod failing;
mod harming;
mod judging;
mod moving;
mod ordering;
mod patching;
mod phantoms;
mod recurring;
mod safety;
mod settling;
mod versions;

#[test]
fn the_manual_is_current() {
    expect_test::expect_file!["../../../../docs/rules.md"].assert_eq(&whyplan_findings::manual());
    expect_test::expect_file!["../../../../docs/facts.md"].assert_eq(&whyplan_findings::table_of_facts());
}
