//! Finds the comments of a source file. Nothing tells whether what is in one is a secret.

use std::ops::Range;

use whyplan_hcl::Literals;

/// In order, with their signs. A sign inside a string starts none.
pub fn comments(text: &str, literals: &Literals) -> Vec<Range<usize>> {
    let mut strings = literals.iter().map(|(span, _)| span.start..span.end).peekable();
    let (mut found, mut done) = (Vec::new(), 0);
    for at in memchr::memchr2_iter(b'#', b'/', text.as_bytes()) {
        while strings.next_if(|string| string.end <= at).is_some() {}
        let rest = &text[at..];
        if at < done || strings.peek().is_some_and(|string| string.start <= at) {
            continue;
        }
        let length = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.find(['\r', '\n']),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|inside| inside + 4),
            _ => continue,
        };
        done = at + length.unwrap_or(rest.len());
        found.push(at..done);
    }
    found
}

#[test]
fn signs_inside_strings_start_no_comment() {
    let text = "# one\na = \"http://x/#y/*\" // two\nb = <<-EOT\n  #!/bin/sh ${c} # no\n  EOT\nd = 4 / 2 /* three\n*/\ne = \"\\\"#${f}#\"\n";
    let mut literals = Literals::default();
    whyplan_hcl::parse(whyplan_model::DocumentId(0), 0, text, whyplan_hcl::Syntax::Native, &mut literals).unwrap();
    let found: Vec<_> = comments(text, &literals).into_iter().map(|comment| &text[comment]).collect();
    assert_eq!(found, ["# one", "// two", "/* three\n*/"]);
}
