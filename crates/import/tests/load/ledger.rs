use expect_test::expect;
use whyplan_import::Origin;
use whyplan_model::{Action, PlanMode, Trigger};

use super::*;

fn from(origin: Origin, file: File) -> File {
    File { origin, ..file }
}

fn ledger(bundle: &Bundle) -> String {
    bundle.ledger.entries.iter().map(|entry| format!("{:?}: {}\n", entry.outcome, entry.sentence())).collect()
}

#[test]
fn every_file_and_member_is_accounted_for() {
    let source = "resource \"net\" \"main\" {\n  cidr = file(\"${path.module}/cidr.txt\")\n}\n";
    let members = [
        file("app/main.tf", source),
        file("app/broken.tf", "resource {{"),
        file("app/cidr.txt", "b"),
        file("app/.terraform.lock.hcl", "provider \"example.com/acme/net\" {\n  version = \"1.2.3\"\n}\n"),
        file("app/id_rsa", "key"),
        file("app/README.md", SMALL_TEXT),
        file("app/.gitkeep", ""),
        file("app/other.json", ""),
    ];
    let files = [
        file("plan.json", small_plan()),
        file("plan.txt", SMALL_TEXT),
        File::new("shot.png", &b"\x89PNG\r\n"[..]),
        file("old.tfstate", small_state().to_string().replace("-1", "-2")),
        File::new("src.zip", zip(&members)),
    ];
    let bundle = load(files.map(|file| from(Origin::Dropped, file)).into()).unwrap();
    expect![[r#"
        Read: plan.json is plan JSON.
        Joined: plan.txt has the same changes as plan.json, and is taken for the same plan.
        Unused: old.tfstate is a state, but its objects have other ids than the plan starts from.
        Read: app/main.tf is part of the sources.
        Unused: app/broken.tf has a syntax error.
        Read: app/.terraform.lock.hcl is part of the sources.
        Irrelevant: app/README.md is a manual, a backup or a cache of the sources.
        Read: src.zip is an archive of 8 files.
        Irrelevant: shot.png seems to be a picture.
        Read: app/cidr.txt is read by a function in the sources.
        Irrelevant: app/id_rsa is text, but holds no plan, no configuration and no error that names a resource.
        Irrelevant: app/.gitkeep is empty.
        Unread: app/other.json is empty.
    "#]]
    .assert_eq(&ledger(&bundle));
    let config = bundle.plans[0].config.as_ref().unwrap();
    assert_eq!(config.files.keys().collect::<Vec<_>>(), ["cidr.txt"]);
    assert_eq!(config.provider_versions["acme/net"], "1.2.3");
}

#[test]
fn a_stray_by_itself_is_refused_as_what_it_is() {
    let picture = from(Origin::Dropped, File::new("shot.png", &b"\x89PNG\r\n"[..]));
    assert!(refusal(vec![picture]).starts_with("shot.png seems to be a picture"));
}

#[test]
fn the_log_of_an_apply_joins_the_plan_that_it_applied() {
    let log = "net.main: Destroying... [id=n-1]\n\nError: in use\n\n  with net.main,\n  on main.tf line 1:\n";
    let (plan, log) = (small_plan().to_string().replace("net.", "a_net."), log.replace("net.", "a_net."));
    let bundle = load(vec![file("apply.txt", &log), file("plan.json", &plan)]).unwrap();
    let [only] = &bundle.plans[..] else { panic!("{}", shown(&bundle)) };
    assert_eq!((only.errors[0].addresses[0].as_str(), bundle.ledger.unread().count()), ("a_net.main", 0));
    let of_another = log.replace("a_net.main", "a_net.other");
    assert_eq!(load(vec![file("apply.txt", of_another), file("plan.json", plan)]).unwrap().plans.len(), 2);
}

#[test]
fn a_cut_text_is_no_form_of_a_plan_that_destroys_less() {
    let cut = SMALL_TEXT.replace("1 to destroy", "2 to destroy");
    assert_eq!(load(vec![file("a", small_plan()), file("b", cut)]).unwrap().plans.len(), 2);
}

#[test]
fn every_form_tells_the_same_of_an_action() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/actions");
    let triggered = ["before terraform_data.a", "after terraform_data.a"];
    for (case, expected) in [("invoked", &["command"][..]), ("triggered", &triggered)] {
        for form in ["tfplan", "plan.json", "plan.txt", "stream.jsonl"] {
            let bundle =
                load(vec![File::new(form, std::fs::read(format!("{fixtures}/{case}/{form}")).unwrap())]).unwrap();
            let actions: Vec<_> = bundle.plans[0].instances.iter().filter(|it| it.action == Action::Invoke).collect();
            let [action] = actions[..] else { panic!("{case}/{form}: {}", shown(&bundle)) };
            let spelt = action.triggers.iter().map(|trigger| match trigger {
                Trigger::Command => "command".to_owned(),
                Trigger::Before(resource) => format!("before {resource}"),
                Trigger::After(resource) => format!("after {resource}"),
            });
            assert_eq!(spelt.collect::<Vec<_>>(), expected, "{case}/{form}");
            assert_eq!(action.address.as_str(), "action.local_command.wipe");
            let command = action.after.get().attribute("command").as_str();
            assert_eq!(command, (form != "stream.jsonl").then_some("echo"), "{case}/{form}");
        }
    }
}

#[test]
fn a_deferred_change_is_a_plan() {
    let text = "No current changes. This plan requires another plan to be applied first.\n
  # a_host.web[*] was deferred
  # (because the number of resource instances is unknown)
  + resource \"a_host\" \"web\" {
      + id = (known after apply)
    }\n";
    let status = load(vec![file("plan", text)]).unwrap().plans.remove(0).status;
    assert_eq!((status.deferred[0].as_str(), status.partial), ("a_host.web", false));
}

#[test]
fn only_deleting_what_is_still_configured_shows_a_destroy_plan() {
    let mode = |address: &str, source: &str| {
        let plan = plan_of(&[entry(address, "delete", json!({"before": {"id": "n-1"}}))]);
        load(vec![file("plan", plan), file("main.tf", source)]).unwrap().plans[0].status.mode
    };
    assert_eq!(mode("net.main", "resource \"net\" \"main\" {}"), PlanMode::Destroy);
    assert_eq!(mode("net.main[0]", "resource \"net\" \"main\" { count = 0 }"), PlanMode::Normal);
    let deletion = |name| format!("  # a_net.{name} will be destroyed\n  - resource \"a_net\" \"{name}\" {{\n    }}\n");
    let text = ["Terraform will perform the following actions:\n", &deletion("a"), &deletion("b")].concat();
    let modes = ["", "Plan: 0 to add, 0 to change, 2 to destroy.\n"]
        .map(|end| load(vec![file("plan", text.clone() + end)]).unwrap().plans[0].status.mode);
    assert_eq!(modes, [PlanMode::Normal, PlanMode::Destroy]);
}
