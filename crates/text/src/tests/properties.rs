use std::collections::BTreeSet;

use fastrand::Rng;
use whyplan_model::{Action, Instance, Plan, Value};

use super::{headline, outline, read};

macro_rules! fixture {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/versions/", $path))
    };
}

const TEXT: &str = fixture!("terraform-1.15.5/plan.txt");
const FLAT_TEXT: &str = fixture!("terraform-0.11.14/plan.txt");
const STREAM: &str = fixture!("terraform-1.15.5/stream.jsonl");
const JSON: &str = fixture!("terraform-1.15.5/plan.json");

const REPORT: &str = r#"It happens on every apply.
module "site" {
  password = "é" # …
  zone     = { for each in var.zones : each => "${upper("${each}")}" }
}
resource "net_host" "example" {
  ...
  /* old */ script = <<-EOT
    é
  EOT
}
[a/b] 1:00 # module.site.net_host.web["é"] must be replaced
[a/b] 1:00 -/+ resource "net_host" "web" {
[a/b] 1:00       ~ script = <<-EOT
[a/b] 1:00           - é
[a/b] 1:00         EOT -> jsonencode(
[a/b] 1:00             [ "\u00e9", ]
[a/b] 1:00         )
│ Error: Provider produced inconsistent final plan
│ When expanding the plan for a_b.c to an invalid new value for .d["é"]: was cty.StringVal("1"), but now null.
* a_b.c: 1 error(s) occurred:
* Cycle: a_b.c, a_b.d (destroy)
~ resource "a_b" "c" { ~ token = "é" -> "b" }
"#;

fn from_json() -> Plan {
    whyplan_import::load(vec![whyplan_import::File::new("plan.json", JSON)]).unwrap().plans.remove(0)
}

fn listed(plan: &Plan) -> impl Iterator<Item = &Instance> {
    plan.instances
        .iter()
        .filter(|each| each.is_changing() || each.previous_address.is_some() || each.importing.is_some())
}

/// Whether all that the text shows of a value is in the JSON too.
fn shows_part_of(shown: &Value, whole: &Value) -> bool {
    match (shown, whole) {
        (Value::Secret(_), _) => matches!(whole, Value::Secret(_)),
        (Value::Map(shown), Value::Map(whole)) => {
            shown.join(whole).all(|(_, shown, whole)| shown.is_null() || shows_part_of(shown, whole))
        }
        _ => shown == whole.exposed(),
    }
}

#[test]
fn text_agrees_with_json() {
    let (text, json) = (read(TEXT).0.remove(0), from_json());
    // The text does not give the id of an import.
    let headlines =
        |plan| listed(plan).map(|each| headline(each).replace("8080,1024,9000", "")).collect::<BTreeSet<_>>();
    assert_eq!(headlines(&text), headlines(&json));
    assert_eq!((text.status.stated_counts, text.status.partial), (Some(json.counts()), false));
    for shown in listed(&text) {
        let whole = json.instances.iter().find(|each| each.address == shown.address).unwrap();
        assert!(shows_part_of(shown.before.get(), whole.before.get()), "before {}", shown.address);
        assert!(shows_part_of(shown.after.get(), whole.after.get()), "after {}", shown.address);
    }
}

#[test]
fn stream_agrees_with_json() {
    let (stream, json) = (read(STREAM).0.remove(0), from_json());
    let facts =
        |each: &Instance| format!("{} {} {:?} {:?}", each.address, each.action.name(), each.reason, each.importing);
    let all = |plan| listed(plan).map(facts).collect::<BTreeSet<_>>();
    assert_eq!(all(&stream), all(&json));
    assert_eq!((stream.drift.len(), stream.status.partial), (json.drift.len(), false));
}

fn log_prefix(style: usize, rng: &mut Rng) -> String {
    let (minute, second, fraction) = (rng.u8(..60), rng.u8(..60), rng.u32(..));
    match style {
        0 => format!("2024-03-01T10:{minute:02}:{second:02}.{fraction}Z "),
        1 => format!("[10:{minute:02}:{second:02}] "),
        2 => format!(
            "{} 10:{minute:02} {} runner-3 - ",
            ["Mar 31", "Apr  1"][rng.usize(..2)],
            ["INFO ", "DEBUG"][rng.usize(..2)]
        ),
        3 => "Step #2 - \"plan\": ".into(),
        4 => format!("#12 {second}.{minute} "),
        5 => format!("deploy\tTerraform Plan\t2024-03-01T10:{minute:02}:{second:02}Z "),
        6 => "infra_1  | ".into(),
        7 => format!("{:>5} ", fraction % 5000),
        8 => format!("{fraction:08x} [+{second}ms] "),
        _ => String::new(),
    }
}

fn coloured(line: &str, rng: &mut Rng) -> String {
    let words = line
        .split_inclusive(' ')
        .map(|word| if rng.u8(..4) == 0 { format!("\x1b[1;3{}m{word}\x1b[0m", rng.u8(..8)) } else { word.into() });
    words.collect()
}

fn mangled(plan: &str, rng: &mut Rng) -> String {
    let (style, has_colour, is_flush, drops_blanks) = (rng.usize(..12), rng.bool(), rng.bool(), rng.bool());
    let (quoting, ending) = (["", "", "> ", ">> ", "> > "][rng.usize(..5)], ["\n", "\r\n", "\n\n"][rng.usize(..3)]);
    let space = [" ", " ", "\u{a0}"][rng.usize(..3)];
    let lines = plan.lines().filter(|line| !(drops_blanks && line.is_empty())).map(|line| {
        let indent = if is_flush { String::new() } else { space.repeat(line.len() - line.trim_start().len()) };
        let text = if has_colour { coloured(line.trim_start(), rng) } else { line.trim_start().into() };
        [quoting, &log_prefix(style, rng), &indent, &text, ending].concat()
    });
    format!("Hello, this is what I get:\n```\n{}```\nAny idea?\n", lines.collect::<String>())
}

#[test]
fn prefixes_colours_quoting_and_lost_indentation_change_nothing() {
    for plan in [TEXT, FLAT_TEXT] {
        assert!(read(plan).0[0].instances.iter().any(|each| each.action == Action::Delete));
        let expected = outline(plan, true);
        for seed in 0..60 {
            let paste = mangled(plan, &mut Rng::with_seed(seed));
            assert_eq!(outline(&paste, true), expected, "seed {seed}");
        }
    }
}

fn mutated(text: &str, rng: &mut Rng) -> String {
    const PIECES: [&str; 16] =
        ["\n", "\"", "{", "}", "[", "]", " -> ", "é", "\\", "<<EOT\n", "...", " = ", "#", "│", "\u{2003}", "`"];
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..24) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..40));
        match rng.u8(..3) {
            0 => text.replace_range(start..end, ""),
            1 => text.insert_str(start, PIECES[rng.usize(..PIECES.len())]),
            _ => {
                let piece = text[start..end].to_owned();
                text.insert_str(text.floor_char_boundary(rng.usize(..=text.len())), &piece);
            }
        }
    }
    text
}

#[test]
fn whatever_is_done_to_a_paste_its_spans_stay_inside_it() {
    for seed in 0..600 {
        let original = [TEXT, FLAT_TEXT].get(seed as usize % 12).unwrap_or(&REPORT);
        let (plans, intake) = read(&mutated(original, &mut Rng::with_seed(seed)));
        let (_, document) = intake.documents.iter().next().unwrap();
        let instances = plans.iter().flat_map(|plan| &plan.instances).map(|instance| instance.span);
        let spans = instances.chain(plans.iter().flat_map(|plan| &plan.errors).map(|error| error.span)).flatten();
        for range in spans.map(|span| span.start..span.end).chain(document.secret_ranges.iter().cloned()) {
            assert!(document.text.get(range.clone()).is_some(), "seed {seed}: {range:?}");
        }
    }
}

#[test]
fn deep_nesting_is_cut_off() {
    for (open, close) in [("~ a = {\n", "}\n"), ("~ a = jsonencode(\n{\n", "}\n)\n")] {
        let paste =
            format!("~ resource \"a_b\" \"c\" {{\n{}{}~ last = 1 -> 2\n}}", open.repeat(20_000), close.repeat(20_000));
        let plan = read(&paste).0.remove(0);
        assert_eq!(plan.instances[0].after.get().attribute("last").as_str(), Some("2"));
        assert!(plan.status.partial);
    }
}
