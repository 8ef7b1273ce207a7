use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

fn tar(members: &[File]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for member in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(member.bytes.len() as u64);
        archive.append_data(&mut header, &member.name, &member.bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn saved_otherwise(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    let resource_fork = File::new("__MACOSX/._plan", &b"\0\x05\x16\x07"[..]);
    vec![
        ("byte order mark", marked.clone().into()),
        ("UTF-16", utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16, big-endian", utf16(&marked, u16::to_be_bytes)),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("spaces at line ends", text.replace('\n', "  \n").into()),
        ("tar.gz", gzip(&tar(&[file("./out/plan", text)]))),
        (
            "gzip in wrapped base64",
            STANDARD.encode(gzip(text.as_bytes())).as_bytes().chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..]),
        ),
        ("no-break spaces", text.replace("  ", "\u{a0}\u{a0}").into()),
        ("gzip", gzip(text.as_bytes())),
        ("zip from a Mac", zip(&[file("plan", text), resource_fork])),
        ("gzip in a zip", zip(&[File::new("out/plan.gz", gzip(text.as_bytes()))])),
        ("fence", format!("See {{this}}:\n\n```json\n{text}\n```\nThanks!\n").into()),
        ("timestamps", text.lines().map(|line| format!("2025-01-01T10:00:00Z {line}\n")).collect::<String>().into()),
    ]
}

#[test]
fn every_way_of_saving_a_file_gives_the_same() {
    let indented = [small_plan(), small_state()].map(|json| format!("{json:#}"));
    for text in [&small_plan().to_string(), &indented[0], &indented[1], SMALL_TEXT] {
        let expected = shown(&load(vec![file("input", text)]).unwrap());
        for (way, bytes) in saved_otherwise(text) {
            let bundle = load(vec![File::new("input", bytes)]).unwrap_or_else(|refusal| panic!("{way}: {refusal}"));
            assert_eq!(shown(&bundle), expected, "{way}");
        }
    }
}

#[test]
fn a_stream_and_sources_are_saved_in_those_ways_too() {
    let stream = include_str!("../../../../tests/fixtures/versions/terraform-1.15.5/stream.jsonl");
    let source = "resource \"net\" \"main\" {\n  note = \"café\"\n}\n";
    for (name, text, ways) in [("input", stream, 11), ("main.tf", source, 4)] {
        let expected = shown(&load(vec![file(name, text)]).unwrap());
        for (way, bytes) in saved_otherwise(text).into_iter().take(ways) {
            let bundle = load(vec![File::new(name, bytes)]).unwrap_or_else(|refusal| panic!("{way}: {refusal}"));
            assert_eq!(shown(&bundle), expected, "{name}, {way}");
        }
    }
}

#[test]
fn an_encoding_that_no_mark_names_is_never_misread_in_silence() {
    let text = SMALL_TEXT.replace("\"a\"", "\"café\"");
    let source = "resource \"net\" \"main\" {\n  note = \"café\"\n}\n";
    for (name, text) in [("input", &*small_plan().to_string()), ("input", &text), ("main.tf", source)] {
        let windows_1252 = text.chars().map(|each| each as u8).collect();
        for bytes in [windows_1252, utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)] {
            let said = load(vec![File::new(name, bytes)]).map_or_else(|refusal| refusal.to_string(), |it| shown(&it));
            assert!(said.contains("UTF-8"), "{said}");
        }
    }
}

#[test]
fn a_huge_log_gives_what_its_plan_gives() {
    let noise = "10:00:00Z compiling a crate that has nothing to do with infrastructure\n".repeat(40_000);
    let plan: String = SMALL_TEXT.lines().map(|line| format!("10:00:01Z {line}\n")).collect();
    let bundle = load(vec![file("log", [&*noise, &plan, &noise].concat())]).unwrap();
    assert_eq!(shown(&bundle), shown(&load(vec![file("log", SMALL_TEXT)]).unwrap()));
    assert_eq!(bundle.documents.locate(bundle.plans[0].instances[0].span.unwrap()).unwrap(), "log:40003");
}

#[test]
fn a_wrappers_echo_is_no_second_plan() {
    let json = small_plan();
    let log = format!("[command]/bin/terraform show -json\n{json}\n::debug::stdout: {json}%0A\n::debug::exitcode: 0\n");
    assert_eq!(shown(&load(vec![file("log", log)]).unwrap()), shown(&read(&json)));
}

#[test]
fn a_plan_is_told_by_its_content_whatever_its_name() {
    for name in ["main.tf", "main.tf.json", "x.zip", "terraform.tfstate"] {
        assert_eq!(shown(&load(vec![file(name, small_plan())]).unwrap()), shown(&read(&small_plan())), "{name}");
    }
}

#[test]
fn a_report_that_quotes_part_of_a_state_is_read_as_text() {
    let report = format!("My state:\n{{\"terraform_version\": \"1.9.0\", ... }}\n\n{SMALL_TEXT}");
    assert_eq!(load(vec![file("report", report)]).unwrap().plans[0].counts().change, 1);
}
