//! A source file in the page's editor. The editor holds no secret, so what is typed is read as edits of lines.

use diffy::DiffOptions;
use whyplan_findings::Splice;
use whyplan_model::{DocumentId, MASK, Span};
use whyplan_sort::Sort;

use crate::Analysis;
use crate::excerpt::masked;

impl Analysis {
    /// With those of the splices that are in it. A text area ends every line with a line feed.
    pub fn editable(&self, id: DocumentId, splices: &[Splice]) -> Option<String> {
        let old = &self.bundle().documents.get(id)?.text;
        let whole = Span { document: id, start: 0, end: old.len() };
        let hidden = self.hidden_in(whole, self.bundle().withheld(whole));
        let mut own: Vec<_> = splices.iter().filter(|splice| splice.span.document == id).collect();
        own.order_by_key(|splice| splice.span);
        let (mut text, mut done) = (String::new(), 0);
        for Splice { span, text: new } in own {
            old.get(done..span.start)?;
            text.extend([&masked(old, done..span.start, &hidden), new.as_str()]);
            done = span.end;
        }
        Some((text + &masked(old, done..old.len(), &hidden)).replace("\r\n", "\n"))
    }

    /// Also gives the numbers of typed lines that still hold a mask, and so have no value to plan with.
    pub fn typed(&self, id: DocumentId, typed: &str) -> (Vec<Splice>, Vec<usize>) {
        let Some((document, shown)) = self.bundle().documents.get(id).zip(self.editable(id, &[])) else {
            return Default::default();
        };
        let start_of = |line: usize| document.line_range(line).map_or(document.text.len(), |it| it.start);
        let lines: Vec<_> = typed.split_inclusive('\n').collect();
        // An empty range names the line before it.
        let from_one = |range: diffy::HunkRange| {
            let start = range.start() + usize::from(range.is_empty());
            start..start + range.len()
        };
        let splice = |hunk: &diffy::Hunk<str>| {
            let (old, new) = (from_one(hunk.old_range()), from_one(hunk.new_range()));
            let written = lines.get(new.start - 1..new.end - 1).unwrap_or_default();
            if let Some(at) = written.iter().position(|line| line.contains(MASK)) {
                return Err(new.start + at);
            }
            let span = Span { document: id, start: start_of(old.start), end: start_of(old.end) };
            Ok(Splice { span, text: written.concat() })
        };
        let all: Vec<_> =
            DiffOptions::new().set_context_len(0).create_patch(&shown, typed).hunks().iter().map(splice).collect();
        let masked = all.iter().filter_map(|it| it.as_ref().err().copied()).collect();
        (all.into_iter().flatten().collect(), masked)
    }
}
