//! What a replacement would touch.

use expect_test::expect;
use whyplan_explain::what_if;
use whyplan_model::{Bundle, Form};

use crate::sketch::{as_json, explained, id, with_sources};

const HCL: &str = r#"
    resource "x_net" "n" { name = "shop" }
    resource "x_subnet" "s" {
      count  = 2
      net_id = x_net.n.id
    }
    resource "x_vm" "v" { subnet_id = x_subnet.s[1].id }
    resource "x_dns" "by_name" { label = x_net.n.name }
    data "x_net" "lookup" { name = x_net.n.name }
    resource "x_job" "j" {
      lifecycle { replace_triggered_by = [x_net.n] }
    }"#;

const STATE: &str = r#"
    = x_net.n | name = "shop" | id = "net-00000001"
    = x_subnet.s[0] | net_id = "net-00000001" | id = "subnet-00000000"
    = x_subnet.s[1] | net_id = "net-00000001" | id = "subnet-00000001"
    = x_vm.v | subnet_id = "subnet-00000001" | id = "vm-00000001"
    = x_dns.by_name | label = "shop"
    = data.x_net.lookup | name = "shop"
    = x_job.j | id = "j""#;

fn replacing(bundle: &Bundle, address: &str) -> String {
    let plan = &bundle.plans[0];
    let answer = what_if(bundle, plan, &explained(bundle), id(bundle, address));
    let touched = answer.touched.iter().map(|it| {
        let (reading, maybe) = (&it.reading, if it.conditional { ", conditional" } else { "" });
        format!(
            "{} > {} {} ({}{maybe})\n",
            plan[reading.from].address,
            plan[reading.to].address,
            reading.to_path,
            it.kind.name()
        )
    });
    let caveats: String = answer.caveats.iter().map(|caveat| format!("? {caveat}\n")).collect();
    format!("{}\n{}{caveats}", answer.summary, touched.collect::<String>())
}

#[test]
fn only_attributes_that_would_turn_unknown_spread() {
    let bundle = with_sources(HCL, STATE);
    expect![[r#"
        Replacing x_net.n would touch 4 resources, and up to 1 more if those are replaced in turn.
        x_net.n > x_subnet.s[0] net_id (unknown)
        x_net.n > x_subnet.s[1] net_id (unknown)
        x_net.n > data.x_net.lookup depends_on (deferral)
        x_net.n > x_job.j replace_triggered_by (trigger)
        x_subnet.s[1] > x_vm.v subnet_id (unknown, conditional)
        ? Only the provider knows which of these arguments force a replacement in turn, and which computed attributes it can still tell in advance.
    "#]].assert_eq(&replacing(&bundle, "x_net.n"));
    assert!(replacing(&bundle, "x_subnet.s[0]").starts_with("Replacing x_subnet.s[0] is not seen to touch"));
}

#[test]
fn a_state_alone_answers_by_matching_values() {
    let mut bundle = as_json(HCL, STATE);
    (bundle.plans[0].form, bundle.plans[0].config) = (Form::State, None);
    expect![[r#"
        Replacing x_net.n would touch 2 resources, and up to 1 more if those are replaced in turn.
        x_net.n > x_subnet.s[0] net_id (unknown)
        x_net.n > x_subnet.s[1] net_id (unknown)
        x_subnet.s[1] > x_vm.v subnet_id (unknown, conditional)
        ? Only the provider knows which of these arguments force a replacement in turn, and which computed attributes it can still tell in advance.
        ? Without the configuration, readers are found by matching values, so some may be missed. Add the .tf files to see them.
    "#]].assert_eq(&replacing(&bundle, "x_net.n"));
}
