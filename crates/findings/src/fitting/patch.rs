//! The edits of source files that a fix amounts to.

use std::ops::Range;

use whyplan_hcl::{Block, Literals, Syntax};
use whyplan_model::{DocumentId, DocumentKind, Fidelity, Span, Target};

use crate::context::Context;
use crate::snippet::{Edit, EditKind, Header, Line};
use crate::{Finding, Splice};

/// None unless all of the fix can be made.
pub fn of(context: &Context, edits: &[Edit], finding: &Finding) -> Option<Vec<Splice>> {
    let mut splices = Vec::new();
    for Edit { module, kind } in edits {
        match kind {
            EditKind::Amend(header, lines) if lines.iter().all(is_due) => {
                let (real, file) = written_block(context, module, header)?;
                Merge { file, splices: &mut splices }.block(&real, lines)?;
            }
            EditKind::Add(text, names) if parse(DocumentId(0), 0, text).is_some() => {
                let here = context.config()?.modules.get(module)?;
                let is_taken = names.iter().any(|name| match name {
                    Target::Variable(name) => here.variables.contains_key(name),
                    Target::Local(name) => here.locals.contains_key(name),
                    _ => false,
                });
                splices.push(append(context, module, finding, text).filter(|_| !is_taken)?);
            }
            _ => return None,
        }
    }
    Some(splices)
}

/// Whether it leaves its reader nothing to fill in or to choose.
fn is_due(line: &Line) -> bool {
    let is_valid = |value: &String| whyplan_hcl::parse_expression(value).is_ok();
    match line {
        Line::Set(_, value) | Line::Add(_, value) => is_valid(value),
        // To ignore a change is a last resort.
        Line::Extend(name, items) => *name != "ignore_changes" && items.iter().all(is_valid),
        Line::Block(_, lines) => lines.iter().all(is_due),
        Line::Remove(..) | Line::Note(_) => true,
        Line::Entry { .. } | Line::Ask(_) => false,
    }
}

/// A block as its source has it, and the text of that whole file.
pub fn written_block<'a>(context: &Context<'a>, module: &str, header: &Header) -> Option<(Block, &'a str)> {
    let module = context.config()?.modules.get(module)?;
    let Span { document, start, end } = match header {
        Header::Resource(name) => module.resources.get(name).filter(|it| it.fidelity == Fidelity::Source)?.span?,
        Header::Call(name) => module.calls.get(name)?.span?,
        Header::Other(_) => return None,
    };
    let text = &context.bundle.documents.get(document).filter(|it| it.kind == DocumentKind::Source)?.text;
    Some((parse(document, start, text.get(start..end)?)?, text))
}

/// None for anything but one block, so also if it holds a placeholder.
fn parse(document: DocumentId, offset: usize, text: &str) -> Option<Block> {
    let mut body = whyplan_hcl::parse(document, offset, text, Syntax::Native, &mut Literals::default()).ok()?;
    body.blocks.pop().filter(|_| body.blocks.is_empty() && body.attributes.is_empty())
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
    splices: &'a mut Vec<Splice>,
}

impl Merge<'_> {
    fn block(&mut self, real: &Block, lines: &[Line]) -> Option<()> {
        let span_of = |name: &str| real.body.attributes.iter().find(|(it, _)| it == name)?.1.span;
        let mut added = Vec::new();
        for line in lines {
            let (name, value) = match line {
                Line::Set(name, value) | Line::Add(name, value) => (name.as_str(), value.clone()),
                Line::Extend(name, items) => (*name, format!("[{}]", items.join(", "))),
                Line::Remove(name, _) if !lines.iter().any(|it| matches!(it, Line::Add(other, _) if other == name)) => {
                    let lines = self.whole_lines(span_of(name)?, name)?;
                    self.splice(real, lines, String::new());
                    continue;
                }
                Line::Block(name, inner) => {
                    let is_same =
                        |block: &&Block| block.kind == *name || block.labels.first().is_some_and(|it| it == name);
                    match real.body.blocks.iter().filter(is_same).collect::<Vec<_>>()[..] {
                        [] => added.push(line.to_string()),
                        [only] if only.kind == *name => self.block(only, inner)?,
                        _ => return None,
                    }
                    continue;
                }
                _ => continue,
            };
            match span_of(name) {
                Some(span) => self.splice(real, span.start..span.end, value.replace('\n', "\n  ")),
                None => added.push(format!("{name} = {value}")),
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
