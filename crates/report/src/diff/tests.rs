use expect_test::{Expect, expect};
use serde_json::json;
use whyplan_secrets::SecretsBuilder;

use super::*;
use crate::forms::diff_lines::diff_lines;

/// In these fixtures `"?"` is unknown, and a string that starts with `!` is marked as sensitive.
fn value(json: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::String(text) if text == "?" => Value::Unknown,
        Json::String(text) if text.starts_with('!') => Value::from(&text[1..]).into_secret(),
        Json::Array(items) => Value::List(items.into_iter().map(value).collect()),
        Json::Object(map) => Value::Map(map.into_iter().map(|(key, member)| (key.into(), value(member))).collect()),
        plain => strings::from_json(plain),
    }
}

fn diff(before: serde_json::Value, after: serde_json::Value, reveal: Reveal) -> (Vec<DiffEntry>, Option<Revealed>) {
    let (before, after, mut secrets) = (value(before), value(after), SecretsBuilder::default());
    [&before, &after].into_iter().for_each(|side| secrets.add_marked(side));
    let (secrets, forces) = (secrets.build(), [Path::attribute("zone")].into_iter().collect());
    let mut differ = Differ::new(&secrets, &forces, Forces::Yes, reveal);
    (differ.attributes(&before, &after), differ.revealed())
}

fn check(before: serde_json::Value, after: serde_json::Value, expected: Expect) {
    let lines = diff_lines(&diff(before, after, Reveal::Never).0, 100);
    let lines = lines.iter().map(|line| format!("{} {}{}\n", line.sign.symbol(), "  ".repeat(line.depth), line.text));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn what_forces_comes_first_and_the_unchanged_is_folded() {
    check(
        json!({"id": "i-1", "name": "a", "size": 1, "tags": {"a b": "x", "team": "red"}, "zone": "1", "none": null}),
        json!({"id": "?", "name": "a", "size": 2, "tags": {"team": "blue", "tier": "web"}, "zone": "2"}),
        expect![[r#"
            ~ zone = "1" → "2"  # forces replacement
            ~ size = 1 → 2
            ~ tags:
            -   "a b" = "x"
            ~   team = "red" → "blue"
            +   tier = "web"
            ~ id = "i-1" → (known after apply)
              # 1 unchanged attribute
        "#]],
    );
}

#[test]
fn an_item_taken_from_a_list_does_not_shift_the_others() {
    check(
        json!({"ports": [22, 80, 443, 8080]}),
        json!({"ports": [22, 443, 8080, 9090]}),
        expect![[r#"
        ~ ports:
        -   [1] = 80
        +   [3] = 9090
            # 3 unchanged items
    "#]],
    );
}

#[test]
fn json_is_compared_inside() {
    check(
        json!({"policy": r#"{"Allow":["get","put"],"Version":1}"#, "spaced": r#"{"a":1,"b":2}"#}),
        json!({"policy": r#"{"Allow":["get"],"Version":1}"#, "spaced": r#"{ "b": 2, "a": 1 }"#}),
        expect![[r#"
            ~ policy (JSON):
            -   Allow[1] = "put"
                # 1 unchanged attribute
            ~ spaced (JSON):
                # the same JSON, written differently
                # 2 unchanged attributes
        "#]],
    );
}

#[test]
fn yaml_is_compared_line_by_line() {
    let yaml = |tag| format!("a: 1\nb: 2\nc: 3\nd: 4\nimage:\n  tag: {tag}\ne: 5\n");
    check(
        json!({"values": yaml("v1")}),
        json!({"values": yaml("v2")}),
        expect![[r#"
        ~ values:
            … 3 unchanged lines
            d: 4
            image:
        -     tag: v1
        +     tag: v2
            e: 5
    "#]],
    );
}

#[test]
fn secrets_are_told_apart_without_being_shown() {
    check(
        json!({"a": "!hunter2-one", "b": "!hunter2-two", "url": "db://hunter2-one@h", "doc": r#"{"k":"hunter2-one","n":1}"#}),
        json!({"a": "!hunter2-new", "b": "!hunter2-two\n", "url": "db://hunter2-new@h", "doc": r#"{"k":"hunter2-new","n":2}"#}),
        expect![[r#"
            ~ a = •••••• differs
            ~ b = •••••• differs only in white space
            ~ doc (JSON):
            ~   k = •••••• → "•••••• (differs)"
            ~   n = 1 → 2
            ~ url = •••••• differs
        "#]],
    );
}

#[test]
fn a_secret_escaped_inside_json_is_masked() {
    let (secret, document) = ("!say \"sesame\" twice", json!({"motto": "say \"sesame\" twice"}).to_string());
    let (entries, _) = diff(json!({}), json!({"key": secret, "doc": document}), Reveal::Never);
    assert!(!format!("{entries:?}").contains("sesame"));
}

#[test]
fn only_the_secret_asked_for_is_revealed() {
    let sides = || (json!({"a": "!first-old", "b": "!second-old"}), json!({"a": "!first-new", "b": "!second-new"}));
    let (entries, nothing) = diff(sides().0, sides().1, Reveal::Offer);
    let (_, revealed) = diff(sides().0, sides().1, Reveal::Find(entries[1].reveal.unwrap()));
    assert_eq!(nothing, None);
    assert_eq!(
        revealed,
        Some(Revealed { before: Some(r#""second-old""#.into()), after: Some(r#""second-new""#.into()) })
    );
}

#[test]
fn a_huge_string_shows_only_what_changed() {
    let text = |middle| format!("{}-{middle}-{}", "é".repeat(2_500_000), "z".repeat(5_000_000));
    let (entries, _) = diff(json!({"blob": text("old")}), json!({"blob": text("new")}), Reveal::Never);
    let Diff::Text(lines) = &entries[0].diff else { panic!("not diffed as text") };
    let marked: Vec<_> = lines.iter().flat_map(|line| &line.pieces).filter(|piece| piece.marked).collect();
    assert_eq!([&marked[0].text, &marked[1].text], ["old", "new"]);
    assert!(format!("{entries:?}").len() < 2000);
}

#[test]
fn changes_far_apart_in_a_long_text_are_both_found() {
    let text = |end| format!("{end}\n{}{end}\n", (0..50_000).map(|line| format!("line {line}\n")).collect::<String>());
    check(
        json!({"script": text("old")}),
        json!({"script": text("new")}),
        expect![[r#"
            ~ script:
            -   old
            +   new
                line 0
                line 1
                … 49,996 unchanged lines
                line 49998
                line 49999
            -   old
            +   new
        "#]],
    );
}

#[test]
fn the_pieces_of_a_short_changed_line_spell_that_line() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut line = || {
            (0..random.usize(1..14))
                .map(|_| random.choice(['a', 'b', 'é', '日', ' ', '-', '/']).unwrap())
                .collect::<String>()
        };
        let (old, new) = (line(), line());
        let spelt: Vec<String> = text::lines(&old, &new, &Extent::default())
            .into_iter()
            .map(|line| line.pieces.into_iter().map(|piece| piece.text).collect())
            .collect();
        assert_eq!(spelt, if old == new { vec![old] } else { vec![old, new] });
    }
}

#[test]
fn empty_values_that_turn_null_are_folded_unless_they_force() {
    let before = json!({ "tags": {}, "note": "", "zone": "", "open": false, "size": 2 });
    let shown = |is_replaced| {
        let (secrets, forces) = (SecretsBuilder::default().build(), [Path::attribute("zone")].into_iter().collect());
        let mut differ = Differ::new(&secrets, &forces, Forces::Yes, Reveal::Never);
        differ.is_replaced = is_replaced;
        let entries = fold_noise(differ.attributes(&value(before.clone()), &value(json!({ "size": 3 }))));
        let name = |entry: DiffEntry| if let Diff::Unchanged { label, .. } = entry.diff { label } else { entry.name };
        entries.into_iter().map(name).collect::<Vec<_>>()
    };
    assert_eq!(shown(false), ["zone", "open", "size", "2 empty attributes"]);
    assert_eq!(shown(true), ["zone", "size", "3 empty attributes"]);
}
