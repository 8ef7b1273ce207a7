//! Tells the values and keys of a file from its structure. Whatever is not known to be structure is a value.

use std::ops::Range;

use whyplan_hcl::{Block, Body, Literals, Syntax};
use whyplan_model::{Access, Document, DocumentId, Expr, ExprKind, Span, Str, Target};
use whyplan_sort::Sort;

use crate::comments::comments;

/// Of templates, of types, and of `.tf.json`, where they stand among the values.
const KEYWORDS: &str = "for in if else endif endfor var local module each key value count index";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A key of an object, which is a name if some expression reads it as one.
    Key,
    /// Of a file that is no HCL: a value, a key or a reference.
    Word,
}

pub struct Piece {
    pub bytes: Range<usize>,
    pub text: Str,
    pub role: Role,
}

/// An expression in a place that Terraform never prints and the model has no field for, such as a provisioner.
pub struct Unprinted {
    /// The top-level block that holds it.
    pub block: Span,
    pub expr: Expr,
}

#[derive(Default)]
pub struct Written {
    /// In order. Only those of one template with directives may overlap.
    pieces: Vec<Piece>,
    pub comments: Vec<Range<usize>>,
    pub names: Vec<Str>,
    /// The literals in the conditions of what is not sensitive.
    pub compared: Vec<Str>,
    pub unprinted: Vec<Unprinted>,
    /// The bytes of the arguments that are structure.
    structure: Vec<Range<usize>>,
    is_native: bool,
}

impl Written {
    pub fn read(id: DocumentId, document: &Document, is_companion: bool) -> Written {
        let (text, mut written, mut literals) = (&document.text, Written::default(), Literals::default());
        let syntax = match text.trim_start().starts_with('{') {
            true if whyplan_model::is_tfvars(&document.name) => Syntax::JsonValues,
            true => Syntax::Json,
            false => Syntax::Native,
        };
        let parsed = (!is_companion).then(|| whyplan_hcl::parse(id, 0, text, syntax, &mut literals).ok()).flatten();
        if let Some(file) = &parsed {
            written.body(file, &mut Vec::new());
            written.structure.order_by_key(|bytes| bytes.start);
        }
        written.is_native = parsed.is_some() && syntax == Syntax::Native;
        let mut pieces = match written.is_native {
            true => with_literals(std::mem::take(&mut written.pieces), &literals),
            false => words(text),
        };
        pieces.retain(|piece| !piece.bytes.is_empty() && !is_inside(&written.structure, &piece.bytes));
        written.comments = if written.is_native { comments(text, &literals) } else { Vec::new() };
        written.names.extend(KEYWORDS.split(' ').map(Str::from));
        Written { pieces, ..written }
    }

    pub fn pieces_at(&self, span: Span) -> impl Iterator<Item = &Piece> {
        let later = &self.pieces[self.pieces.partition_point(|piece| piece.bytes.end <= span.start)..];
        later.iter().take_while(move |piece| piece.bytes.start < span.end)
    }

    /// `around` are the blocks that hold the body, the outermost first.
    fn body<'b>(&mut self, body: &'b Body, around: &mut Vec<&'b Block>) {
        let kinds: Vec<&str> = around.iter().map(|block| block.kind.as_str()).collect();
        for (name, argument) in &body.attributes {
            self.names.push(name.clone());
            let is_type = kinds == ["variable"] && name == "type";
            self.expr(&argument.expr, is_type);
            if is_structure(&kinds, name) || is_type && argument.expr.as_literal().is_some() {
                add_literals(&argument.expr, &mut self.names);
                self.structure.extend(argument.span.map(|span| span.start..span.end));
            } else if is_condition(&kinds, name) {
                if !["sensitive", "ephemeral"].iter().any(|flag| around[0].body.is_true(flag)) {
                    add_literals(&argument.expr, &mut self.compared);
                }
            } else if is_unprinted(&kinds) {
                self.unprinted.push(Unprinted { block: around[0].span, expr: argument.expr.clone() });
            }
        }
        for block in &body.blocks {
            self.names.extend([&block.kind].into_iter().chain(&block.labels).cloned());
            around.push(block);
            self.body(&block.body, around);
            around.pop();
        }
    }

    /// Notes its names and its keys. In a type and in the variables of a template, the keys are names.
    fn expr(&mut self, expr: &Expr, has_names_as_keys: bool) {
        match &expr.kind {
            ExprKind::Named(Target::Resource(name) | Target::Environment(name)) => {
                self.names.extend(name.split('.').map(Str::from));
            }
            ExprKind::Named(Target::Variable(name) | Target::Local(name) | Target::Module(name))
            | ExprKind::Bound(name) => self.names.push(name.clone()),
            ExprKind::Access(_, accesses) => self.accesses(accesses),
            ExprKind::For(each) => self.names.extend(each.key_name.iter().chain([&each.value_name]).cloned()),
            ExprKind::Call { name, arguments, .. } => {
                self.names.push(name.clone());
                for (position, argument) in arguments.iter().enumerate() {
                    let has_names = match name.as_str() {
                        "optional" => has_names_as_keys && position == 0,
                        "templatefile" | "templatestring" => position == 1,
                        _ => has_names_as_keys && ["object", "map", "list", "set", "tuple"].contains(&name.as_str()),
                    };
                    self.expr(argument, has_names);
                }
                return;
            }
            ExprKind::Object(members) => {
                for (key, _) in members {
                    let Some(text) = whyplan_hcl::text(key).map(Str::from) else { continue };
                    self.names.extend(has_names_as_keys.then(|| text.clone()));
                    self.pieces.extend(key.span.map(|span| Piece {
                        bytes: span.start..span.end,
                        text,
                        role: Role::Key,
                    }));
                }
            }
            _ => {}
        }
        let is_type = |part: &Expr| matches!(part.kind, ExprKind::Call { .. });
        expr.parts().into_iter().for_each(|part| self.expr(part, has_names_as_keys && is_type(part)));
    }

    fn accesses(&mut self, accesses: &[Access]) {
        for access in accesses {
            match access {
                Access::Attribute(name) => self.names.push(name.clone()),
                Access::Splat(each) => self.accesses(each),
                Access::Index(_) => {}
            }
        }
    }
}

/// Names, descriptions, versions and addresses. The credentials in a module's source are known secrets.
fn is_structure(blocks: &[&str], argument: &str) -> bool {
    matches!(
        (blocks, argument),
        (["variable" | "output"], "description" | "deprecated")
            | (["module"], "source" | "version" | "providers")
            | (["terraform"], "required_version" | "experiments" | "required_providers")
            | (["terraform", "required_providers"], _)
            | (["provider"], "alias" | "version")
            | (["resource" | "data" | "ephemeral" | "action" | "import"], "provider")
            | ([_], "depends_on")
            | ([_, "lifecycle"], "ignore_changes" | "replace_triggered_by")
            | ([.., "dynamic"], "iterator")
            | (["moved" | "removed" | "import"], "from" | "to")
    )
}

fn is_condition(blocks: &[&str], argument: &str) -> bool {
    let holds_one = matches!(
        blocks,
        ["variable", "validation"] | ["check", "assert"] | ["output", "precondition"] | [_, "lifecycle", ..]
    );
    holds_one && argument == "condition"
}

fn is_unprinted(blocks: &[&str]) -> bool {
    match blocks {
        ["resource", "provisioner" | "connection", ..] => true,
        [] | ["resource" | "data" | "ephemeral" | "module" | "variable" | "locals" | "output" | "check", ..] => false,
        ["provider", "default_tags", ..] => false,
        _ => true,
    }
}

fn add_literals(expr: &Expr, texts: &mut Vec<Str>) {
    texts.extend(whyplan_hcl::text(expr).map(Str::from));
    expr.parts().into_iter().for_each(|part| add_literals(part, texts));
}

/// The keys, and the literals that are none. A key in quotes is among the literals too, without its quotes.
fn with_literals(mut keys: Vec<Piece>, literals: &Literals) -> Vec<Piece> {
    keys.order_by_key(|key| key.bytes.start);
    let mut pieces = Vec::new();
    for (span, text) in literals.iter() {
        let bytes = span.start..span.end;
        let around = keys.partition_point(|key| key.bytes.start <= bytes.start).checked_sub(1);
        match around.map(|at| &mut keys[at]).filter(|key| bytes.end <= key.bytes.end) {
            Some(key) => key.bytes = bytes,
            None => pieces.push(Piece { bytes, text: text.clone(), role: Role::Value }),
        }
    }
    pieces.extend(keys);
    pieces.order_by_key(|piece| piece.bytes.start);
    pieces
}

/// What stands between white space and the signs of JSON, YAML and templates.
fn words(text: &str) -> Vec<Piece> {
    let parts = text.split(|each: char| each.is_whitespace() || "\"',:=[]{}()$%~".contains(each));
    let piece = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Piece { bytes: start..start + word.len(), text: word.into(), role: Role::Word }
    };
    parts.filter(|word| !word.is_empty()).map(piece).collect()
}

/// `ranges` are in order and apart.
fn is_inside(ranges: &[Range<usize>], bytes: &Range<usize>) -> bool {
    ranges[..ranges.partition_point(|range| range.start <= bytes.start)].last().is_some_and(|it| bytes.end <= it.end)
}
