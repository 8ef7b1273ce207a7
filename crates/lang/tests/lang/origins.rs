//! Where each part of a value comes from.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use whyplan_lang::{Found, trace};

use crate::Sources;

const LOCALS: &str = r#"
    variable "unset" {}
    locals {
      a     = "a"
      b     = "b"
      blank = ""
      one   = 1
    }
"#;

/// The locals that an expression is made from. One that only chooses stands in parentheses.
#[track_caller]
fn check(expression: &str, wanted: &str) {
    let value = Sources::new(LOCALS).with_file("t.tftpl", "${x}!").evaluate(expression).unwrap();
    let mut steers = BTreeMap::new();
    trace(&[value], usize::MAX, &mut |found, trail| {
        if let (Found::Written(..) | Found::Outside, Some(hop)) = (found, trail.hops().next()) {
            *steers.entry(hop.name.trim_start_matches("local.").to_owned()).or_insert(true) &= trail.steering;
        }
        ControlFlow::Continue(())
    });
    let names: Vec<_> =
        steers.into_iter().map(|(name, steers)| if steers { format!("({name})") } else { name }).collect();
    assert_eq!(names.join(" "), wanted, "{expression}");
}

#[test]
fn a_function_that_rearranges_hands_out_the_parts_that_it_was_given() {
    check("merge({ x = local.a }, { y = local.b }).y", "b");
    check("values(merge({ x = local.a }, { x = local.b }))", "b");
    check("concat([local.a], [local.b])[0]", "a");
    check("flatten([[local.a], [[local.b]]])[1]", "b");
    check("reverse(tolist([local.a, local.b]))[0]", "b");
    check("slice([local.a, local.b], local.one, 2)", "b (one)");
    check("chunklist([local.a, local.b], 1)[1]", "b");
    check("setproduct([local.a, local.b], [local.one])[1]", "b one");
    check("one([local.a])", "a");
}

#[test]
fn what_picks_a_part_only_steers() {
    check("element([local.a, local.b], local.one)", "b (one)");
    check("lookup({ a = local.b, x = local.one }, local.a, local.blank)", "(a) b");
    check("lookup({ x = local.one }, local.a, local.b)", "(a) b");
    check("coalesce(local.blank, local.a, local.b)", "a (blank)");
    check("compact([local.blank, local.a])", "a (blank)");
    check("sort([local.b, local.a])[0]", "a (b)");
    check("setsubtract([local.a], [local.b])", "a (b)");
    check("try(tonumber(local.a), local.b)", "(a) b");
}

#[test]
fn a_length_and_keys_do_not_depend_on_the_parts() {
    check("length([local.a, local.b])", "");
    check("keys({ x = local.a, (local.b) = 1 })", "b");
    check("length(local.a)", "a");
    check("length(toset([local.a, local.b]))", "(a) (b)");
}

#[test]
fn parts_stay_apart_beside_an_unknown_argument() {
    check("merge(var.unset, { x = local.a, y = local.b }).x", "a");
    check("concat([local.a, local.b], var.unset)[1]", "b");
}

#[test]
fn what_is_computed_is_made_from_all_its_arguments() {
    check("replace(local.a, local.b, local.blank)", "a b blank");
    check("templatefile(\"t.tftpl\", { x = local.a, y = local.b })", "a t.tftpl");
}
