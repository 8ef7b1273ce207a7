//! Reads back what [`crate::hcl`] writes, so that a patch does exactly what its fix shows.

use whyplan_hcl::{Block, Literals, Syntax};
use whyplan_model::{DocumentId, DocumentKind, Fidelity, Span};

use crate::context::Context;

/// One top-level block of a fix, with the comments above it.
pub struct Piece<'a> {
    pub text: &'a str,
    /// The call of the module that it belongs in.
    pub module: &'a str,
}

pub fn pieces(hcl: &str) -> Vec<Piece<'_>> {
    let gaps = hcl.match_indices("\n\n").map(|(at, _)| at).filter(|&at| !hcl[at + 2..].starts_with("  "));
    let mut start = 0;
    let texts = gaps.chain([hcl.len()]).map(|end| &hcl[std::mem::replace(&mut start, end + 2).min(end)..end]);
    let mut pieces: Vec<Piece> = Vec::new();
    for text in texts {
        let named = text
            .lines()
            .find_map(|line| line.strip_prefix("# In ")?.strip_suffix(':').filter(|it| it.starts_with("module.")));
        // A block that is added in a diff serves the one before it.
        let inherited = pieces.last().filter(|_| text.starts_with("+ ")).map(|before| before.module);
        pieces.push(Piece { text, module: named.or(inherited).unwrap_or_default() });
    }
    pieces
}

impl Piece<'_> {
    /// Whether it shows only some lines of a block that exists.
    pub fn is_partial(&self) -> bool {
        self.text.contains("{\n  # ...")
    }

    /// Any other comment asks something of its reader.
    pub fn is_complete(&self) -> bool {
        let mut comments = self.text.lines().map(str::trim).filter(|line| line.starts_with('#'));
        comments.all(|line| line == "# ..." || line.starts_with("# In module.") || line.starts_with("# Note: "))
    }

    /// As plain HCL, without the lines that have this sign.
    pub fn without(&self, sign: &str) -> String {
        let kept = self.text.lines().filter(|line| !line.starts_with(sign) && !line.starts_with('#'));
        let margin = if self.is_partial() { "  " } else { "" };
        let unsigned = kept.map(|line| match line.strip_prefix("+ ").or_else(|| line.strip_prefix("- ")) {
            Some(rest) => format!("{margin}{rest}\n"),
            None => format!("{line}\n"),
        });
        unsigned.collect()
    }
}

/// None for anything but one block, so also if it holds a placeholder.
pub fn parse(document: DocumentId, offset: usize, text: &str) -> Option<Block> {
    let mut body = whyplan_hcl::parse(document, offset, text, Syntax::Native, &mut Literals::default()).ok()?;
    body.blocks.pop().filter(|_| body.blocks.is_empty() && body.attributes.is_empty())
}

/// The block in the sources that a partial piece is about.
pub struct Source<'a> {
    pub block: Block,
    /// Of its whole file.
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn of(context: &Context<'a>, piece: &Piece) -> Option<Source<'a>> {
        let module = context.plan.config.as_deref()?.modules.get(piece.module).filter(|_| piece.is_partial())?;
        let header = piece.text.lines().find(|line| !line.starts_with('#'))?;
        let resource =
            |name: String| module.resources.get(name.as_str()).filter(|it| it.fidelity == Fidelity::Source)?.span;
        let Span { document, start, end } =
            match header.split([' ', '"']).filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
                ["resource", kind, name, "{"] => resource(format!("{kind}.{name}")),
                ["data", kind, name, "{"] => resource(format!("data.{kind}.{name}")),
                ["module", name, "{"] => module.calls.get(name)?.span,
                _ => None,
            }?;
        let text = &context.bundle.documents.get(document).filter(|it| it.kind == DocumentKind::Source)?.text;
        Some(Source { block: parse(document, start, text.get(start..end)?)?, text })
    }
}
