//! The edits of source files that a fix amounts to.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use whyplan_hcl::{Block, Body};
use whyplan_model::{DocumentId, DocumentKind, Fidelity, Span};

use super::snippet::{Piece, Source, parse};
use crate::Finding;
use crate::context::Context;

/// Text to stand in place of a span. Its lines end in a bare line feed, whatever the file's do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Splice {
    pub span: Span,
    #[serde(serialize_with = "whyplan_model::store::fields::hcl")]
    pub text: String,
}

/// None unless all of the fix can be made.
pub fn of(context: &Context, pieces: &[Piece], finding: &Finding) -> Option<Vec<Splice>> {
    let mut splices = Vec::new();
    for piece in pieces {
        // To ignore a change is a last resort, which someone has to choose.
        let is_due = piece.is_complete() && !piece.text.contains("ignore_changes = ");
        let new_text = is_due.then(|| piece.without("- "))?;
        let new = parse(DocumentId(0), 0, &new_text)?;
        if piece.is_partial() {
            let (real, old) = (Source::of(context, piece)?, parse(DocumentId(0), 0, &piece.without("+ "))?);
            Merge { file: real.text, fix: &new_text, splices: &mut splices }.block(
                &real.block,
                Some(&old.body),
                &new,
            )?;
        } else if ["moved", "removed", "import", "locals", "variable"].contains(&new.kind.as_str()) {
            let is_taken = is_declared(context, piece.module, &new);
            splices.push(append(context, piece.module, finding, &new_text).filter(|_| !is_taken)?);
        } else {
            return None;
        }
    }
    Some(splices)
}

fn is_declared(context: &Context, module: &str, block: &Block) -> bool {
    let Some(module) = context.plan.config.as_deref().and_then(|config| config.modules.get(module)) else {
        return true;
    };
    match block.kind.as_str() {
        "variable" => block.labels.iter().any(|name| module.variables.contains_key(name)),
        "locals" => block.body.attributes.iter().any(|(name, _)| module.locals.contains_key(name)),
        _ => false,
    }
}

/// Adds blocks to a module, at the end of the file that declares what the finding is about.
pub fn append(context: &Context, call: &str, finding: &Finding, blocks: &str) -> Option<Splice> {
    let module = context.plan.config.as_deref()?.modules.get(call).filter(|it| it.fidelity == Fidelity::Source)?;
    let depth = call.matches("module.").count();
    let concerned = finding.subjects.iter().chain(&finding.related).filter_map(|&id| {
        let address = &context.plan[id].address;
        match address.module().get(depth) {
            Some(step) => module.calls.get(&step.name)?.span,
            None => module.resources.get(address.local_block())?.span,
        }
    });
    let any = module.resources.values().filter_map(|it| it.span).chain(module.calls.values().filter_map(|it| it.span));
    let (document, text) = concerned.chain(any).find_map(|span| {
        let file = context.bundle.documents.get(span.document)?;
        (file.kind == DocumentKind::Source && !file.name.ends_with(".json")).then_some((span.document, &file.text))
    })?;
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    Some(Splice {
        span: Span { document, start: text.len(), end: text.len() },
        text: format!("{gap}{}\n", blocks.trim_end()),
    })
}

struct Merge<'a> {
    file: &'a str,
    fix: &'a str,
    splices: &'a mut Vec<Splice>,
}

impl Merge<'_> {
    /// `old` is the fix's block before its edit: what only that holds is to go.
    fn block(&mut self, real: &Block, old: Option<&Body>, new: &Block) -> Option<()> {
        let span_of = |body: &Body, name: &str| body.attributes.iter().find(|(it, _)| it == name)?.1.span;
        let mut added = Vec::new();
        for (name, _) in old.iter().flat_map(|old| &old.attributes).filter(|(name, _)| new.body.get(name).is_none()) {
            let lines = self.whole_lines(span_of(&real.body, name)?, name)?;
            self.splice(real, lines, String::new());
        }
        for (name, argument) in &new.body.attributes {
            let value =
                argument.span.and_then(|span| self.fix.get(span.start..span.end)).filter(|it| !it.contains("# ..."))?;
            match span_of(&real.body, name) {
                Some(span) => self.splice(real, span.start..span.end, value.to_owned()),
                None => added.push(format!("{name} = {value}")),
            }
        }
        for inner in &new.body.blocks {
            let is_same = |block: &&Block| block.kind == inner.kind || block.labels.first() == Some(&inner.kind);
            match real.body.blocks.iter().filter(is_same).collect::<Vec<_>>()[..] {
                [] => added.push(self.fix.get(inner.span.start..inner.span.end)?.replace("\n  ", "\n")),
                [only] if only.kind == inner.kind => {
                    self.block(only, old.and_then(|old| old.blocks.iter().find(is_same)).map(|it| &it.body), inner)?
                }
                _ => return None,
            }
        }
        if added.is_empty() { Some(()) } else { self.add_at_end(real, &added.join("\n")) }
    }

    fn add_at_end(&mut self, real: &Block, lines: &str) -> Option<()> {
        let (start, close) = (real.span.start, real.span.end.checked_sub(1)?);
        let margin = &self.file[self.line_start(start)..start];
        let indented = |lines: &str| lines.lines().map(|line| format!("{margin}  {line}\n")).collect::<String>();
        let last_line = self.line_start(close);
        if self.file[last_line..close].trim().is_empty() {
            let is_last_removal =
                |it: &&Splice| it.text.is_empty() && it.span.document == real.span.document && it.span.end == last_line;
            let kept = self.splices.iter().find(is_last_removal).map_or(last_line, |it| it.span.start);
            let has_gap = self.file[..kept].lines().next_back().is_some_and(|line| line.trim().is_empty());
            self.splice(real, last_line..last_line, format!("{}{}", if has_gap { "" } else { "\n" }, indented(lines)));
            return Some(());
        }
        // A block on one line holds one argument at most.
        let open =
            start + self.file[start..close].find('{').filter(|_| last_line <= start && margin.trim().is_empty())?;
        let inside = &self.file[open + 1..close];
        if !inside.trim().is_empty() {
            self.splice(real, open + 1..close - inside.trim_start().len(), format!("\n{margin}  "));
        }
        self.splice(real, open + 1 + inside.trim_end().len()..close, format!("\n{}{margin}", indented(lines)));
        Some(())
    }

    /// The lines of an argument, if nothing else stands on them.
    fn whole_lines(&self, value: Span, name: &str) -> Option<Range<usize>> {
        let start = self.line_start(value.start);
        let end = value.end + self.file[value.end..].find('\n')? + 1;
        let rest = self.file[value.end..end].trim();
        let is_alone = self.file[start..].trim_start().starts_with(name) && (rest.is_empty() || rest.starts_with('#'));
        is_alone.then_some(start..end)
    }

    fn line_start(&self, at: usize) -> usize {
        self.file[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn splice(&mut self, real: &Block, Range { start, end }: Range<usize>, text: String) {
        self.splices.push(Splice { span: Span { document: real.span.document, start, end }, text });
    }
}
