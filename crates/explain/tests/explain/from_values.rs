//! Causes with no configuration, as in pasted text.

use expect_test::expect;

use crate::sketch::{as_text, explained, id, told};

#[test]
fn a_value_comes_from_its_maker_not_from_its_other_readers() {
    let sketch = r#"
        -/+ x_bucket_policy.p | bucket = "logs-20260101" -> ?! | id = "logs-20260101" -> ?
        -/+ x_bucket.b | region = "a" -> "b"! | id = "logs-20260101" -> ?
        -/+ x_bucket_acl.a | bucket = "logs-20260101" -> ?! | id = "logs-20260101" -> ?"#;
    expect![[r#"
        x_bucket_policy.p: x_bucket.b
          x_bucket.b id > bucket (replacement, MatchingValue)
        x_bucket.b: itself
        x_bucket_acl.a: x_bucket.b
          x_bucket.b id > bucket (replacement, MatchingValue)
    "#]]
    .assert_eq(&told(&as_text(sketch)));
}

#[test]
fn readers_of_something_absent_are_not_linked_to_each_other() {
    let sketch = r#"
        -/+ x_secret.a | vault_id = "vault-00000001" -> ?! | id = "s1" -> ?
        -/+ x_secret.b | vault_id = "vault-00000001" -> ?! | id = "s2" -> ?"#;
    expect![[r#"
        x_secret.a: itself
          ? vault_id is unknown until apply, but this input does not show what makes it so. Add the saved plan to settle it.
        x_secret.b: itself
          ? vault_id is unknown until apply, but this input does not show what makes it so. Add the saved plan to settle it.
    "#]].assert_eq(&told(&as_text(sketch)));
}

#[test]
fn common_values_are_no_evidence() {
    let sketch = r#"
        -/+ x_disk.d | size = 1 -> 2! | zone = "eu-west-1" -> ?
        -/+ x_vm.v | image = "a" -> "b"! | zone = "eu-west-1" -> ?
        ~   x_queue.q | tags.env = "staging-0001" -> "staging-0002"
        ~   x_topic.t | tags.env = "staging-0001" -> "staging-0002""#;
    assert_eq!(explained(&as_text(sketch)).edges.len(), 0);
}

#[test]
fn names_lead_to_what_has_no_old_value() {
    let sketch = r#"
        ~   x_key_vault.main | name = "kv-shop" | tags.team = "a" -> "b"
        ~   x_queue.other | size = 1 -> 2
        <=  data.x_key_vault.this read_because_dependency_pending | name = "kv-shop" | id = ? | uri = ?
        -/+ x_secret.s | key_vault_id = "vault-00000001" -> ?! | id = "s1" -> ?
        -   x_topic.old | arn = "arn:x:topic:00000001"
        +   x_topic.new | arn = ?
        ~   x_alarm.a | actions = ["arn:x:topic:00000001"] -> ?"#;
    expect![[r#"
        x_key_vault.main: itself
        x_queue.other: itself
        data.x_key_vault.this: x_key_vault.main
          x_key_vault.main > depends_on (deferral, Hint)
        x_secret.s: x_key_vault.main
          data.x_key_vault.this id > key_vault_id (replacement, Hint)
        x_topic.old: itself
        x_topic.new: itself
        x_alarm.a: x_topic.new
          x_topic.new arn > actions (unknown, Hint)
    "#]]
    .assert_eq(&told(&as_text(sketch)));
}

#[test]
fn the_likely_forcing_attribute_is_named_as_inferred() {
    let bundle = as_text(
        r#"-/+ x_cert.c | blob = hidden-old -> hidden-new | tags.a = "1" -> "2" | note = "" -> null | id = "c" -> ?"#,
    );
    let explanation = explained(&bundle);
    let story = explanation.story(id(&bundle, "x_cert.c"));
    assert_eq!(story.forces.iter().map(ToString::to_string).collect::<Vec<_>>(), ["blob"]);
    assert!(story.forces_inferred);
}

#[test]
fn a_hidden_value_is_not_confidently_an_edit() {
    let sketch = r#"
        -/+ x_db.d | encrypted = false -> true! | id = "db-00000001" -> ?
        ~   x_parameter.url | value = hidden-old -> hidden-new"#;
    expect![[r#"
        x_db.d: itself
        x_parameter.url: itself
          ? Plan text hides a sensitive value, so it may follow from another change rather than an edit. Add the saved plan to settle it.
    "#]].assert_eq(&told(&as_text(sketch)));
}

#[test]
fn a_child_that_adopts_an_id_follows_its_parent() {
    let sketch = r#"
        -/+ x_default_acl.a | default_acl_id = "acl-00000001" -> ?! | id = "acl-00000001" -> ?
        -/+ x_net.n | cidr = "a" -> "b"! | default_acl_id = "acl-00000001" -> ? | id = "net-00000001" -> ?"#;
    expect![[r#"
        x_default_acl.a: x_net.n
          x_net.n default_acl_id > default_acl_id (replacement, MatchingValue)
        x_net.n: itself
    "#]]
    .assert_eq(&told(&as_text(sketch)));
}

#[test]
fn a_read_nearby_is_no_default_culprit() {
    let sketch = r#"
        <=  data.x_file.d | id = ?
        +   x_blob.b | id = ?
        -/+ x_job.j | key = "5d41402a" -> ?!"#;
    assert_eq!(explained(&as_text(sketch)).edges.len(), 0);
}
