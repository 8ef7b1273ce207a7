use expect_test::expect;

use super::*;

fn unchanged(address: &str, values: Json) -> Json {
    entry(address, "no-op", json!({"before": values, "after": values}))
}

/// Each `canary-` is a secret by another right, and `copy.all` holds unmarked copies.
pub fn plan_full_of_secrets() -> Json {
    let copies: Vec<_> = (0..12).map(|number| format!("<canary-{number:02}>")).collect();
    let one_sided = json!({"before": {"x": "canary-00"}, "after": {"x": "canary-01"}, "before_sensitive": {"x": true}});
    let mut plan = plan_of(&[
        entry("one.sided", "update", one_sided),
        unchanged("by.name", json!({"admin_password": "canary-02"})),
        unchanged("random_password.by_type", json!({"result": "canary-03"})),
        unchanged("in.text", json!({"url": "amqp://app:canary-04@host"})),
        entry("from.variable", "update", json!({"before": {"x": "canary-05"}, "after": {"x": "canary-06"}})),
        unchanged("copy.all", json!({"all": copies})),
    ]);
    let constant = |text: &str| json!({"constant_value": text});
    plan["variables"] = json!({"pin": {"value": "canary-06"}});
    plan["planned_values"] = json!({"outputs": {"old": {"sensitive": true, "value": "canary-07"}}});
    let call =
        json!({"expressions": {"pin": constant("canary-10")}, "module": {"variables": {"pin": {"sensitive": true}}}});
    plan["configuration"] = json!({
        "provider_config": {"aws": {"expressions": {"secret_key": constant("canary-08")}}},
        "root_module": {
            "variables": {"pin": {"sensitive": true, "default": "canary-09"}},
            "module_calls": {"m": call},
            "resources": [{"address": "write.only", "expressions": {"password_wo": constant("canary-11")}}],
        },
    });
    plan
}

#[test]
fn every_kind_of_secret_is_masked_wherever_it_is_copied() {
    let text = shown(&read(&plan_full_of_secrets()));
    assert!(!text.contains("canary") && text.matches("<••••••>").count() == 12, "{text}");
}

#[test]
fn names_mask_secrets_and_leave_their_settings() {
    let values = json!({
        "password": "pw", "password_length": 16, "secret_id": "s-1", "manage_password": true, "authorization": "AWS_IAM",
        "credentials": "arn:aws:iam::1:role/x", "secret": [{"name": "db", "value": "v1"}], "passwords": {"ada": "p1"},
        "env": [{"name": "API_TOKEN", "value": "t1"}, {"name": "MODE", "value": "fast"}],
    });
    expect![[r#"
        Json
          no-op a.b {authorization: "AWS_IAM", credentials: "arn:aws:iam::1:role/x", env: [{name: "API_TOKEN", value: ••••••}, {name: "MODE", value: "fast"}], manage_password: true, password: ••••••, password_length: 16, passwords: {ada: ••••••}, secret: [{name: "db", value: ••••••}], secret_id: "s-1"}
    "#]].assert_eq(&shown(&read(&plan_of(&[unchanged("a.b", values)]))));
}

#[test]
fn instance_keys_are_masked_and_stay_apart() {
    let user = |key: &str| unchanged(&format!("module.m[\"{key}\"].user.u[\"{key}\"]"), json!({"token": key}));
    expect![[r#"
        Json
          no-op module.m["•••••• 1"].user.u["•••••• 1"] {token: ••••••}
          no-op module.m["•••••• 2"].user.u["•••••• 2"] {token: ••••••}
    "#]]
    .assert_eq(&shown(&read(&plan_of(&[user("canary-1"), user("canary-2")]))));
}

#[test]
fn a_paste_is_swept_like_any_other_form() {
    let paste = SMALL_TEXT.replace("cidr = \"a\" -> \"b\"", "api_key = \"canary-1\" -> \"canary-2\"");
    let bundle = load(vec![file("paste", format!("$ export DB_PASSWORD=canary-3\n{paste}"))]).unwrap();
    let (_, document) = bundle.documents.iter().next().unwrap();
    let text = shown(&bundle) + &bundle.secrets.mask(&document.text);
    assert!(!text.contains("canary") && text.contains("DB_PASSWORD=••••••"), "{text}");
}

#[test]
fn a_generated_value_is_secret_if_its_block_is_named_for_one() {
    let text = shown(&read(&plan_of(&[
        unchanged("random_string.db_password", json!({"id": "canary-1", "result": "canary-1"})),
        unchanged("random_id.each[\"api_token\"]", json!({"hex": "canary-2", "b64_url": "canary-3"})),
        unchanged("random_string.suffix", json!({"result": "plain-1"})),
        unchanged("copy.all", json!({"x": "p=canary-1"})),
    ])));
    assert!(!text.contains("canary") && text.contains("plain-1"), "{text}");
}

#[test]
fn a_token_is_secret_under_any_name_in_json_and_in_text() {
    let json = read(&plan_of(&[unchanged("a.b", json!({"x": "glpat-canary0123456789"}))]));
    let paste = SMALL_TEXT.replace("\"a\" -> \"b\"", "\"SG.canary01234\" -> \"Bearer canary01234\"");
    let text = shown(&json) + &shown(&load(vec![file("paste", paste)]).unwrap());
    assert!(!text.contains("canary") && text.matches("••••••").count() == 3, "{text}");
}
