use std::collections::BTreeSet;

use expect_test::expect;
use prost::Message;
use whyplan_model::{Bundle, Fidelity, Instance, Plan, Value};
use whyplan_sort::Sort;

use super::{msgpack, proto};
use crate::archive::{self, Allowance};
use crate::fault::Fault;
use crate::{File, Intake, Refusal, load};

const CANARY: &str = "canary-7f3a-not-a-real-secret";

fn fixture(path: &str) -> File {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/versions");
    File::new("plan", std::fs::read(format!("{folder}/{path}")).unwrap())
}

fn bundle(path: &str) -> Bundle {
    load(vec![fixture(path)]).unwrap()
}

fn members(path: &str) -> Vec<File> {
    archive::unzip(&fixture(path), &mut Allowance::default()).unwrap()
}

/// Reads a saved plan after an edit to its changes.
fn read_edited(path: &str, edit: impl FnOnce(&mut proto::Plan)) -> Result<Plan, Refusal> {
    let mut members = members(path);
    let member = members.iter_mut().find(|member| member.name == "tfplan").unwrap();
    let mut saved = proto::Plan::decode(member.bytes.clone()).unwrap();
    edit(&mut saved);
    member.bytes = saved.encode_to_vec().into();
    super::read("tfplan", "tfplan".into(), members, &Default::default(), &mut Intake::default())
        .map_err(|damage| Fault::SavedPlan(damage).refusal("tfplan"))
}

/// Without marks and null members, in which the two forms may differ.
fn bare(value: &Value) -> String {
    match value.exposed() {
        Value::List(items) => format!("[{}]", items.iter().map(bare).collect::<Vec<_>>().join(",")),
        Value::Map(map) => {
            let members = map.iter().filter(|(_, each)| !each.is_null());
            format!("{{{}}}", members.map(|(key, each)| format!("{key}:{}", bare(each))).collect::<Vec<_>>().join(","))
        }
        other => format!("{other:?}{}", other.as_str().unwrap_or_default()),
    }
}

fn describe(plan: &Plan) -> Vec<String> {
    let instance = |each: &Instance| {
        let paths: BTreeSet<_> = each.replace_paths.iter().collect();
        let dependencies = each.dependencies.as_deref().unwrap_or_default();
        let facts = (&each.deposed, each.action, each.reason, paths, &each.importing, each.tainted, dependencies);
        let values = [&each.before, &each.after].map(|side| bare(side.get()));
        format!("{} {:?} {facts:?} {values:?}", each.address, each.previous_address)
    };
    let drift = plan
        .drift
        .iter()
        .map(|each| format!("{} {:?}", each.address, [&each.before, &each.after].map(|side| bare(side.get()))));
    let outputs = plan
        .outputs
        .iter()
        .map(|each| format!("{} {:?} {:?}", each.name, each.action, [&each.before, &each.after].map(bare)));
    let relevant = plan.relevant_attributes.iter().flatten().map(|(address, path)| format!("{address} {path}"));
    let mut lines: Vec<_> = plan.instances.iter().map(instance).chain(drift).chain(outputs).chain(relevant).collect();
    lines.push(format!("{:?} {:?} {:?}", plan.tool, plan.status, plan.failed_checks));
    lines.order();
    lines
}

#[test]
fn a_saved_plan_tells_what_its_json_tells() {
    let releases = ["terraform-0.12.31", "terraform-1.15.5", "opentofu-1.11.5"];
    let releases = releases.map(|release| (format!("{release}/tfplan"), format!("{release}/plan.json")));
    let odd =
        ["deposed", "errored", "unmarked-after"].map(|name| (format!("odd/{name}.tfplan"), format!("odd/{name}.json")));
    for (saved, json) in releases.iter().chain(&odd) {
        let (ours, theirs) = (bundle(saved), bundle(json));
        assert!(ours.warnings.is_empty() && ours.plans[0].changes().count() > 0, "{saved}");
        assert_eq!(describe(&ours.plans[0]), describe(&theirs.plans[0]), "{saved}");
    }
}

#[test]
fn its_sources_are_named_as_on_disk() {
    let bundle = bundle("terraform-1.15.5/tfplan");
    let modules = &bundle.plans[0].config.as_ref().unwrap().modules;
    assert!(modules.values().all(|module| module.fidelity == Fidelity::Source));
    let spans = [modules[""].locals["label"].span, modules["module.app"].resources["null_resource.server"].span];
    expect!["main.tf:11 modules/app/main.tf:3"]
        .assert_eq(&spans.map(|span| bundle.documents.locate(span.unwrap()).unwrap()).join(" "));
}

#[test]
fn the_new_side_of_a_replacement_takes_the_old_sides_marks() {
    let bundle = bundle("odd/unmarked-after.tfplan");
    // A marked value prints as `..`.
    assert!(!format!("{:?}", bundle.plans[0].instances).contains(CANARY));
    assert_eq!(bundle.secrets.mask(&format!("{CANARY}-new")), whyplan_model::MASK);
}

#[test]
fn drift_is_found_from_the_two_states_where_the_plan_lists_none() {
    let plan = read_edited("terraform-1.15.5/tfplan", |saved| {
        saved.terraform_version = "1.0.11".into();
        saved.drift.clear();
    });
    let drift = plan.unwrap().drift;
    let deleted: Vec<_> = drift.iter().filter(|each| each.deleted).map(|each| each.address.as_str()).collect();
    assert!(deleted.contains(&"local_file.drifted") && !drift.iter().any(|each| each.address.name() == "steady"));
}

#[test]
fn a_newer_format_is_refused_with_the_command_that_helps() {
    let refusal = read_edited("odd/deposed.tfplan", |saved| saved.version = 4).unwrap_err();
    expect!["tfplan is a saved plan, but its format is number 4, and whyplan knows only number 3. Make it again, or try terraform show -json tfplan > plan.json."].assert_eq(&refusal.to_string());
}

fn unpack(bytes: &[u8], like: &Value) -> Value {
    msgpack::decode_like(&proto::Packed { msgpack: bytes.to_vec().into() }, like).unwrap()
}

#[test]
fn a_number_packed_as_a_string_is_told_by_its_type_or_its_state() {
    let (number, string) = (Value::Number("0.1".into()), Value::from("0.1"));
    assert_eq!(
        unpack(b"\x92\xc4\x11[\"list\",\"number\"]\x91\xa30.1", &Value::Null),
        Value::List(vec![number.clone()])
    );
    assert_eq!(unpack(b"\x92\xc4\x08\"string\"\xa30.1", &number), string);
    assert_eq!(unpack(b"\xa30.1", &Value::Number("2".into())), number);
    assert_eq!(unpack(b"\xa30.1", &Value::Null), string);
}

#[test]
fn the_known_start_of_an_unknown_is_discarded() {
    assert_eq!(unpack(b"\xc7\x09\x0c\x81\x02\xa6secret", &Value::Null), Value::Unknown);
}

#[test]
fn deep_and_overlong_values_are_refused() {
    for (bytes, cause) in [(vec![0x91; 100_000], "nested over 200 deep"), (b"\xdd\xff\xff\xff\xff".to_vec(), "damaged")]
    {
        let refusal = read_edited("odd/deposed.tfplan", |saved| {
            saved.resource_changes[0].change.values[0].msgpack = bytes.into()
        });
        assert!(refusal.unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_damaged_member_is_read_or_refused_without_quoting_it() {
    let (intact, mut random) = (members("terraform-1.15.5/tfplan"), fastrand::Rng::with_seed(3));
    let mut refused = 0;
    for _ in 0..200 {
        let mut members = intact.clone();
        // Half of the damage goes to the changes.
        let position = if random.bool() { 0 } else { random.usize(..members.len()) };
        let mut bytes = members[position].bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        members[position].bytes = bytes.into();
        let mut intake = Intake::default();
        let refusal = super::read("tfplan", "tfplan".into(), members, &Default::default(), &mut intake).err();
        refused += usize::from(refusal.is_some());
        assert!(!format!("{refusal:?} {:?}", intake.warnings).contains(CANARY));
    }
    assert!((1..200).contains(&refused));
}
