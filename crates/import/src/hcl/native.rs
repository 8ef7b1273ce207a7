//! HCL's native syntax, as in a `.tf` file.

use hcl_edit::Span as _;
use hcl_edit::structure;
use whyplan_model::{Argument, DocumentId, Str};

use super::expr::Reader;
use super::tree::{Block, Body, holds_keywords, iterator};
use super::{Literals, SyntaxError};

pub fn parse(document: DocumentId, text: &str, literals: &mut Literals) -> Result<Body, SyntaxError> {
    let parsed = hcl_edit::parser::parse_body(text)
        .map_err(|error| SyntaxError { line: error.location().line(), message: error.message().to_owned() })?;
    Ok(body(&parsed, "", &[], &mut Reader::new(document, text, literals)))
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
