//! The chain that people read.

use expect_test::expect;
use whyplan_explain::chain;
use whyplan_model::{Action, Bundle, OutputChange, Value};
use whyplan_secrets::SecretsBuilder;

use crate::sketch::{as_json, explained, id, with_sources};

const HCL: &str = r#"
    resource "x_vault" "main" { tags = { team = "b" } }
    data "x_vault" "this" { name = x_vault.main.name }
    locals { vault = data.x_vault.this.id }
    resource "x_secret" "db" { vault_id = local.vault }
    resource "x_app" "api" { settings = { DB = x_secret.db.version } }
    output "version" { value = x_secret.db.version }"#;

const CHANGES: &str = r#"
    ~   x_vault.main | name = "kv" | tags.team = "hunter2-old" -> "b"
    <=  data.x_vault.this read_because_dependency_pending | name = "kv" | id = ?
    -/+ x_secret.db | vault_id = "vault-00000001" -> ?! | version = "b95a" -> ?
    ~   x_app.api | settings.DB = "b95a" -> ?"#;

fn read_out(bundle: &Bundle) -> String {
    let steps = chain(bundle, &bundle.plans[0], &explained(bundle), id(bundle, "x_app.api"));
    let lines = steps.iter().map(|step| {
        let places = step.route.iter().map(|hop| hop.span).chain([step.span]).flatten();
        let places: Vec<_> = places.filter_map(|span| bundle.documents.locate(span)).collect();
        format!("{} {places:?}\n{}", step.text, step.inferred.as_ref().map_or(String::new(), |it| format!("  {it}\n")))
    });
    lines.collect()
}

#[test]
fn with_sources_each_step_has_its_lines() {
    expect![[r#"
        x_vault.main is updated, because tags.team changes from "hunter2-old" to "b". ["main.tf:2"]
        x_vault.main has a change pending, so data.x_vault.this is read only during apply: its name refers directly to that resource. ["main.tf:3"]
        data.x_vault.this.id is unknown until apply and feeds vault_id, which cannot change in place, so x_secret.db is replaced. ["main.tf:4", "main.tf:5"]
        x_secret.db.version is unknown until apply and feeds settings.DB, so x_app.api is updated. ["main.tf:6"]
    "#]].assert_eq(&read_out(&with_sources(HCL, CHANGES)));
}

#[test]
fn with_json_an_inferred_step_names_the_local_and_what_would_help() {
    expect![[r#"
        x_vault.main is updated, because tags.team changes from "hunter2-old" to "b". []
        x_vault.main has a change pending, so data.x_vault.this is read only during apply: its name refers directly to that resource. []
        data.x_vault.this.id is unknown until apply and probably feeds vault_id, which cannot change in place, so x_secret.db is replaced. []
          Inferred from the state's dependencies and from names. This input hides what local.vault reads. Add the saved plan or the .tf files to prove it.
        x_secret.db.version is unknown until apply and feeds settings.DB, so x_app.api is updated. []
    "#]].assert_eq(&read_out(&as_json(HCL, CHANGES)));
}

#[test]
fn a_copy_of_a_secret_is_masked_in_a_sentence() {
    let (mut bundle, mut secrets) = (with_sources(HCL, CHANGES), SecretsBuilder::default());
    secrets.add("hunter2-old");
    bundle.secrets = secrets.build();
    let text = read_out(&bundle) + &explained(&bundle).causes[0].detail.to_string();
    assert!(text.contains("••••••") && !text.contains("hunter2"), "{text}");
}

#[test]
fn a_changed_output_has_its_cause() {
    let mut bundle = with_sources(HCL, CHANGES);
    bundle.plans[0].outputs = vec![OutputChange {
        name: "version".into(),
        action: Action::Update,
        before: "b95a".into(),
        after: Value::Unknown,
    }];
    let output = &explained(&bundle).outputs[0];
    assert_eq!(output.why.to_string(), "It reads x_secret.db.version.");
    assert_eq!(output.roots, [id(&bundle, "x_vault.main")]);
}
