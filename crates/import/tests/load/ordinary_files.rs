use super::*;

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
        ("UTF-16 with no mark", utf16(text, u16::to_le_bytes)),
        ("Windows-1252", text.chars().map(|each| each as u8).collect()),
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
