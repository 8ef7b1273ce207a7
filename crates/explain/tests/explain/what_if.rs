//! What a replacement would touch.

use std::collections::{BTreeMap, BTreeSet};

use expect_test::expect;
use whyplan_explain::{EdgeKind, Touched, what_if};
use whyplan_import::{File, load};
use whyplan_model::{Bundle, Form};

use crate::sketch::{as_json, as_text, explained, id, with_sources};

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
        Replacing x_net.n would touch 4 resources, and up to 1 more if those are replaced in turn. 1 resource would be replaced with it.
        x_net.n > x_subnet.s[0] net_id (unknown)
        x_net.n > x_subnet.s[1] net_id (unknown)
        x_net.n > x_job.j replace_triggered_by (trigger)
        x_net.n > data.x_net.lookup name (deferral)
        x_subnet.s[1] > x_vm.v subnet_id (unknown, conditional)
        ? This is a prediction. A provider may still tell some computed attributes in advance.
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
        ? This is inferred from what reads what. Only the provider knows which of these arguments force a replacement in turn, and which computed attributes it can still tell in advance.
        ? Without the configuration, readers are found by matching values, so some may be missed. Add the .tf files to see them.
    "#]].assert_eq(&replacing(&bundle, "x_net.n"));
}

fn reached(bundle: &Bundle, address: &str) -> Vec<String> {
    let plan = &bundle.plans[0];
    let answer = what_if(bundle, plan, &explained(bundle), id(bundle, address));
    let told = |it: &Touched| format!("{} {} {:?}", plan[it.reading.to].address, it.reading.to_path, it.replaces);
    answer.touched.iter().map(told).collect()
}

#[test]
fn a_trigger_fires_on_any_update_but_not_on_an_attribute_that_stays() {
    let bundle = with_sources(
        r#"resource "terraform_data" "a" { input = "same" }
        resource "terraform_data" "on_input" {
          lifecycle { replace_triggered_by = [terraform_data.a.input] }
        }
        resource "terraform_data" "b" { input = { a = terraform_data.a.id, name = "b" } }
        resource "terraform_data" "on_b" {
          lifecycle { replace_triggered_by = [terraform_data.b] }
        }
        resource "terraform_data" "passed" { triggers_replace = terraform_data.b.input.a }
        resource "terraform_data" "spared" { triggers_replace = [terraform_data.b.id, terraform_data.b.input.name] }"#,
        r#"= terraform_data.a | id = "1" | input = "same"
        = terraform_data.on_input | id = "2"
        = terraform_data.b | id = "3" | input.a = "1" | input.name = "b"
        = terraform_data.on_b | id = "4"
        = terraform_data.passed | id = "5" | triggers_replace = "1"
        = terraform_data.spared | id = "6" | triggers_replace = ["3", "b"]"#,
    );
    assert_eq!(
        reached(&bundle, "terraform_data.a"),
        [
            "terraform_data.b input.a Some(false)",
            "terraform_data.passed triggers_replace Some(true)",
            "terraform_data.on_b replace_triggered_by Some(true)"
        ]
    );
}

#[test]
fn a_state_takes_no_resource_group_inside_an_id_for_a_read() {
    let group = "/subscriptions/0000/resourceGroups/rg-shop-prod";
    let mut bundle = as_text(&format!(
        r#"= x_group.g | id = "{group}"
        = x_grant.r | id = "grant-00000001" | scope = "{group}" | link = "{group}/grants/grant-00000001"
        = x_nic.n | id = "{group}/providers/Net/nics/n" | subnet_id = "{group}/providers/Net/subnets/elsewhere""#
    ));
    bundle.plans[0].form = Form::State;
    assert_eq!(reached(&bundle, "x_group.g"), ["x_grant.r scope None"]);
}

#[test]
fn it_foresees_what_terraform_plans_with_replace() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/replaced");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (mut checked, mut wrong) = (0, Vec::new());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "tfplan")) {
        let bundle = load(vec![File::new("tfplan", std::fs::read(&path).unwrap())]).unwrap();
        let (plan, explanation) = (&bundle.plans[0], explained(&bundle));
        let truth: BTreeMap<String, BTreeMap<String, Vec<String>>> =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        for (replaced, others) in &truth {
            let planned: BTreeSet<_> = others.iter().map(|(it, actions)| (it.as_str(), actions.len() == 2)).collect();
            let mut foreseen: BTreeMap<&str, bool> = BTreeMap::new();
            for it in what_if(&bundle, plan, &explanation, id(&bundle, replaced)).touched {
                if it.kind != EdgeKind::Deferral {
                    *foreseen.entry(plan[it.reading.to].address.as_str()).or_default() |= it.replaces == Some(true);
                }
            }
            let foreseen: BTreeSet<_> = foreseen.into_iter().collect();
            let misses = planned.symmetric_difference(&foreseen);
            let name = path.file_name().unwrap().display();
            wrong.extend(misses.map(|it| format!("{name} {replaced}: {it:?}, planned: {}", planned.contains(it))));
            checked += 1;
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(checked, 48);
}
