//! HCL's native syntax, as in a `.tf` file.

use hcl_edit::Span as _;
use hcl_edit::structure;
use whyplan_model::{Argument, DocumentId, Str};

use super::expr::Reader;
use super::tree::{Block, Body, holds_keywords, iterator};
use super::{BLOCK_KINDS, Literals, SyntaxError, repair};

pub fn parse(document: DocumentId, offset: usize, text: &str, literals: &mut Literals) -> Result<Body, SyntaxError> {
    let mut reader = Reader::new(document, text, literals);
    reader.offset = offset;
    Ok(body(&repair::parse_body(text)?, "", &[], &mut reader))
}

pub fn is_configuration(text: &str) -> bool {
    let is_known =
        |each: &structure::Structure| each.as_block().is_some_and(|block| BLOCK_KINDS.contains(&block.ident.as_str()));
    repair::parse_body(text).is_ok_and(|body| !body.is_empty() && body.iter().all(is_known))
}

fn body(parsed: &structure::Body, kind: &str, labels: &[Str], reader: &mut Reader) -> Body {
    let attributes = parsed.attributes().map(|each| (each.key.as_str().into(), argument(each, kind, reader)));
    let mut body = Body { attributes: attributes.collect(), blocks: Vec::new() };
    body.blocks = reader
        .binding(iterator(kind, labels, &body), |reader| parsed.blocks().map(|each| block(each, reader)).collect());
    body
}

fn argument(attribute: &structure::Attribute, block: &str, reader: &mut Reader) -> Argument {
    reader.keywords = holds_keywords(block, &attribute.key);
    Argument { expr: reader.expr(&attribute.value), span: Some(reader.span(attribute.value.span())) }
}

fn block(parsed: &structure::Block, reader: &mut Reader) -> Block {
    let kind = parsed.ident.as_str();
    let labels: Vec<Str> = parsed.labels.iter().map(|label| label.as_str().into()).collect();
    let body = body(&parsed.body, kind, &labels, reader);
    Block { kind: kind.into(), labels, body, span: reader.span(parsed.span()) }
}
