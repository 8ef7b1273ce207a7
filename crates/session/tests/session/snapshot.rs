use std::io::{Read, Write};

use base64::prelude::*;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde_json::json;
use whyplan_protocol::{Diff, Format, SecretChange};
use whyplan_session::Session;

use crate::plans::{self, SECRET};
use crate::{ask, example, export, file, find, open};

fn payload(session: &Session) -> Vec<u8> {
    BASE64_STANDARD.decode(session.html_payload()).unwrap()
}

/// The first line, and the rest unpacked.
fn unpack(payload: &[u8]) -> (&[u8], Vec<u8>) {
    let (head, packed) = payload.split_at(payload.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let mut body = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut body).unwrap();
    (head, body)
}

#[test]
fn it_is_explained_as_the_original_is() {
    for name in ["deferred-key-vault", "subnet-cascade", "automation-certificate"] {
        let original = open([example(name)]);
        let copy = open([file("payload", payload(&original))]);
        assert_eq!(export(&copy, Format::Markdown), export(&original, Format::Markdown));
    }
}

#[test]
fn it_holds_no_secret_and_still_points_at_the_same_text() {
    let mut original = open(plans::with_secret());
    let payload = payload(&original);
    let body = String::from_utf8_lossy(&unpack(&payload).1).into_owned();
    assert!(body.contains("@host/orders") && !body.contains(SECRET) && !body.contains("Passw0rd"));

    let [(diff, copied), (_, excerpt)] = [&mut open([file("payload", payload)]), &mut original].map(|session| {
        let db = find(session, "db.main");
        let inspector = ask!(session, Inspector(db));
        (inspector.diff, ask!(session, Excerpt(inspector.declared_at.unwrap())))
    });
    assert!(copied.lines[0].pieces.is_empty() && !excerpt.lines[0].pieces.is_empty(), "a comment is left out");
    assert_eq!((copied.name, &copied.lines[1..]), (excerpt.name, &excerpt.lines[1..]));
    assert_eq!((&diff[0].diff, diff[0].reveal), (&Diff::Secret(SecretChange::Differs), None));
}

#[test]
fn secrets_that_hold_the_same_edited_secret_stay_one_cause() {
    let edited = |name: &str, lead: &str| {
        let (marks, side) = (json!({name: true}), |secret| json!({name: format!("{lead}{secret}")}));
        let change = json!({
            "actions": ["update"], "before": side("0ld-Passw0rd-9"), "after": side(SECRET),
            "before_sensitive": marks, "after_sensitive": marks,
        });
        let mut block = plans::block(&format!("file.{name}"), None);
        block["expressions"] = json!({name: {"references": ["local.pin"]}});
        (plans::instance(&format!("file.{name}"), change), block)
    };
    let (changes, blocks): (Vec<_>, Vec<_>) = [edited("bare", ""), edited("line", "pin=")].into_iter().unzip();
    let mut original = open([plans::plan(changes, json!({"resources": blocks}))]);
    let mut copy = open([file("payload", payload(&original))]);
    assert_eq!((ask!(original, Overview).causes.total(), ask!(copy, Overview).causes.total()), (1, 1));
}

#[test]
fn it_holds_no_hash_of_a_secret() {
    // The MD5 of "abc", from RFC 1321.
    let (of_secret, other) = ("900150983cd24fb0d6963f7d28e17f72", "0cc175b9c0f1b6a831c399e269772661");
    let before = json!({"content": "abc", "md5": of_secret, "etag": other});
    let change = json!({"actions": ["delete"], "before": before, "before_sensitive": {"content": true}});
    let payload = payload(&open([plans::plan([plans::instance("file.key", change)], json!({}))]));
    let body = String::from_utf8_lossy(&unpack(&payload).1).into_owned();
    assert!(body.contains(other) && !body.contains(of_secret));
}

#[test]
fn a_damaged_one_is_refused_or_read_but_never_panics() {
    let payload = payload(&open(plans::with_secret()));
    let (head, body) = unpack(&payload);
    let mut random = fastrand::Rng::with_seed(11);
    let is_refused = |_: &usize| {
        let mut body = body.clone();
        let at = random.usize(..body.len());
        body[at] = random.u8(..12);
        let mut packed = GzEncoder::new(head.to_vec(), Compression::fast());
        packed.write_all(&body).unwrap();
        let read = Session::open(vec![file("payload", packed.finish().unwrap())], &mut |_| {});
        read.map(|session| export(&session, Format::Text)).is_err()
    };
    assert!((10..400).contains(&(0..400).filter(is_refused).count()));
    let cut = Session::open(vec![file("payload", &payload[..payload.len() - 9])], &mut |_| {});
    assert!(cut.err().unwrap().to_string().contains("damaged"));
}

#[test]
fn it_holds_no_setting_of_either_variable_file_that_the_configuration_does_not_use() {
    let change = json!({"actions": ["update"], "before": {"size": "small"}, "after": {"size": "large"}});
    let plan = json!({"format_version": "1.2", "variables": {"size": {"value": "large"}},
        "resource_changes": [{"address": "acme_disk.main", "change": change}]});
    let side = |size: &str, origin| {
        let source = "variable \"size\" {}\nresource \"acme_disk\" \"main\" {\n  size = var.size\n}\n";
        let values = format!("size = \"{size}\"\nunused_{size}_setting = 1\n");
        [file("main.tf", source), file("terraform.tfvars", values)].map(|it| whyplan_session::File { origin, ..it })
    };
    let (now, before) = (side("large", whyplan_session::Origin::Dropped), side("small", whyplan_session::Origin::Base));
    let session = open([&[file("plan.json", plan.to_string())][..], &now, &before].concat());
    let body = String::from_utf8_lossy(&unpack(&payload(&session)).1).into_owned();
    assert!(body.contains("size = \"small\"") && !body.contains("unused_"), "{body}");
}
