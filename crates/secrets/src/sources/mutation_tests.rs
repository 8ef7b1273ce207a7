//! Seeded mutations of valid sources.

use whyplan_model::{DocumentKind, Module};

use super::{Syntax, add_blocks, parse};
use crate::Intake;

const NATIVE: &str = r#"variable "pin" {
  type      = object({ a = optional(string) })
  default   = { a = "é\u00e9", "a" = 2 }
  sensitive = true
}
resource "a" "b" {
  count    = length(var.zones) > 1 ? 2 : -1.5e3
  password = sensitive("hunter2-hunter2")
  ids      = { for k, v in c.d.*.id[0] : k => v.0... if !v[*].on }
  text     = <<-EOT
    %{ for x in local.xs ~} ü ${x} $${y} %{~ endfor }
  EOT
  tags {
    "k" = "${var.a}-%{ if var.b }\"%{ else }n%{ endif }"
  }
  dynamic "rule" {
    for_each = provider::a::f(var.rules...)
    content { port = rule.value }
  }
  lifecycle { ignore_changes = [tags["a"], "b.%"] }
}
"#;

const JSON: &str = r#"{"variable": {"pin": {"type": "map(string)", "default": {"a": "é"}, "sensitive": true}},
"resource": {"a": {"b": [{"password": "hunter2-hunter2", "n": [1, null, {"${var.k}": "%{ if a.b }\"%{ endif }"}],
"dynamic": {"rule": {"for_each": "${var.rules}", "content": {"port": "${rule.value}"}}},
"lifecycle": {"replace_triggered_by": ["c.d[count.index]"]}}]}}}"#;

const PIECES: [&str; 20] = [
    "\"", "{", "}", "[", "]", "(", "${", "%{", "~}", "\\", "\n", "\r\n", "é", "\u{feff}", "<<-X\n", ".*", ",", "=",
    "#", "9e999",
];

fn mutated(original: &str, random: &mut fastrand::Rng) -> String {
    let mut text = original.to_owned();
    for _ in 0..random.usize(1..3) {
        let start = text.floor_char_boundary(random.usize(..text.len()));
        let end = text.floor_char_boundary(start + random.usize(..6));
        let piece = match random.u8(..3) {
            0 => PIECES[random.usize(..PIECES.len())].to_owned(),
            1 => text[start..end].repeat(2),
            _ => String::new(),
        };
        text.replace_range(start..end, &piece);
    }
    text
}

#[test]
fn a_mutated_file_gives_spans_inside_it_or_an_error_that_quotes_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    for (original, syntax) in [(NATIVE, Syntax::Native), (JSON, Syntax::Json)] {
        let mut read = 0;
        for _ in 0..1000 {
            let (text, mut intake, mut module) = (mutated(original, &mut random), Intake::default(), Module::default());
            let id = intake.documents.add("main.tf".into(), DocumentKind::Source, text.clone());
            match parse(id, &text, syntax, &mut intake) {
                Ok(body) => add_blocks(body.blocks, &mut module),
                Err(error) => {
                    assert!(error.line <= text.lines().count() + 1 && !error.message.contains("hunter"), "{text}")
                }
            }
            read += module.resources.len();
            let arguments = module.resources.values().flat_map(|resource| resource.body.arguments.values());
            let mut ranges: Vec<_> = arguments.flat_map(|each| each.span).map(|span| span.start..span.end).collect();
            ranges.extend_from_slice(&intake.documents.get(id).unwrap().secret_ranges);
            assert!(ranges.into_iter().all(|range| text.get(range).is_some_and(|part| !part.is_empty())), "{text}");
        }
        assert!(read > 100, "too few mutations parse to show anything");
    }
}
